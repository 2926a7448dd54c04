package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// packer adds files to an archive.
type packer struct {
	*tarRun
	overrides
	out      *tarOutput
	format   tar.Format
	header   bytes.Buffer
	linked   map[[2]uint64]string // the first names of files that have several
	archived map[string]time.Time // for -u
	added    []string             // for --remove-files
}

func (t *tarRun) create() error {
	if len(t.operands) == 0 && !t.Has("files-from") {
		return t.Usagef("Cowardly refusing to create an empty archive")
	}
	p, err := t.newPacker()
	if err == nil {
		p.out, err = t.openOutput()
	}
	if err != nil {
		return err
	}
	return p.packAll()
}

func (t *tarRun) newPacker() (p *packer, err error) {
	p = &packer{tarRun: t, linked: map[[2]uint64]string{}}
	format := t.Value("format", "gnu")
	if last := t.Last("format", "posix", "xattrs"); last != "" && last != "format" {
		format = "posix"
	}
	switch format {
	case "gnu", "oldgnu":
		p.format = tar.FormatGNU
	case "ustar":
		p.format = tar.FormatUSTAR
	case "pax", "posix":
		p.format = tar.FormatPAX
	case "v7":
		return nil, t.Unsupported("--format=v7")
	default:
		return nil, t.Usagef("%s: Invalid archive format", format)
	}
	for _, option := range t.Options {
		if err := p.applyOverride(option.Name, option.Value); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *packer) packAll() error {
	start := p.Sys.Now()
	for i := range p.operands {
		if err := p.packOperand(&p.operands[i]); err != nil {
			return err
		}
	}
	p.reportUnused()
	if err := cmp.Or(p.endArchive(p.out), p.out.close()); err != nil {
		return err
	}
	p.reportTotal("written", p.out.n, start)
	for _, name := range slices.Backward(p.added) {
		err := p.Unlink(name)
		if errors.Is(err, vfs.EISDIR) {
			err = p.Rmdir(name)
		}
		if !errors.Is(err, vfs.ENOENT) {
			p.cannot("remove", name, err)
		}
	}
	return nil
}

func (t *tarRun) endArchive(out *tarOutput) error {
	return t.writeZeros(out, roundUp(out.n+2*tarBlock, t.recordSize)-out.n)
}

var zeroBlock [tarBlock]byte

func (t *tarRun) writeZeros(out *tarOutput, n int64) error {
	for ; n > 0; n -= tarBlock {
		t.Check()
		if _, err := out.Write(zeroBlock[:min(n, tarBlock)]); err != nil {
			return t.writeFailed(err)
		}
	}
	return nil
}

func (p *packer) packOperand(o *operand) error {
	if err := p.enter(&o.scope); err != nil {
		return err
	}
	root := under(o.dir, o.text)
	nameOf := func(n *walk.Node) string { return n.Path[len(root)-len(o.text):] }
	w := walk.Walker{Process: p.Process, OneFileSystem: p.Has("one-file-system")}
	if p.Has("dereference") {
		w.Follow = walk.Always
	}
	var above []dirRules
	w.Visit = func(n *walk.Node) error {
		name := nameOf(n)
		if p.excluded(name, o.numExcludes) || p.leftOut(above[:n.Depth], name) {
			return fs.SkipDir
		}
		if n.IsDir() {
			rules, wanted, err := p.rulesOf(n)
			if !wanted {
				return cmp.Or(err, fs.SkipDir)
			}
			above = append(above[:n.Depth], rules)
		}
		if err := p.pack(n, name); err != nil || !o.scope.flat {
			return err
		}
		return fs.SkipDir
	}
	w.Fail = func(n *walk.Node, err error) error {
		if verb := "stat"; !p.excluded(nameOf(n), o.numExcludes) {
			if n.IsDir() {
				verb = "open"
			}
			p.unreadable(verb, nameOf(n), err)
		}
		return nil
	}
	return w.Walk(root)
}

func (p *packer) unreadable(verb, name string, err error) {
	if p.Has("ignore-failed-read") {
		p.warn("failed-read", name, fmt.Sprintf("Warning: Cannot %s: %v", verb, err))
	} else {
		p.cannot(verb, name, err)
	}
}

func (p *packer) pack(n *walk.Node, name string) error {
	info, err := n.Stat()
	switch {
	case err != nil:
		p.unreadable("stat", name, err)
		return fs.SkipDir
	case info.Mode.IsRegular() && info.SameFile(p.out.self):
		p.warn("ignore-archive", name, "file is the archive; not dumped")
		return nil
	case info.Mode&fs.ModeSocket != 0:
		p.warn("file-ignored", name, "socket ignored")
		return nil
	case !info.IsDir() && (info.Mtime.Before(p.modifiedSince) || info.Mtime.Before(p.changedSince) && info.Ctime.Before(p.changedSince)):
		return nil
	}
	h, err := p.describe(n, name, info)
	if err != nil || h == nil {
		return err
	}
	if when, ok := p.archived[h.Name]; ok && !info.Mtime.Truncate(time.Second).After(when) {
		return nil
	}
	var content *tool.Input
	if h.Typeflag == tar.TypeReg {
		if content, err = p.Open(n.Abs); err != nil {
			p.unreadable("open", name, err)
			return nil
		}
		defer content.Close()
	}
	if !p.encode(h) {
		p.Failf("%s: name or attributes do not fit the archive format; not dumped", p.quote(name))
		return nil
	}
	if p.Has("show-transformed-names") {
		name = h.Name
	}
	p.show(h, withSlash(name, info.IsDir()))
	if _, err := p.out.Write(p.header.Bytes()); err != nil {
		return p.writeFailed(err)
	}
	whole := true
	if content != nil {
		whole, err = p.copyContent(content, name, h.Size)
	}
	if whole {
		p.noteAdded(n, h, info)
	}
	return err
}

func (p *packer) noteAdded(n *walk.Node, h *tar.Header, info *vfs.Info) {
	if !info.IsDir() && h.Typeflag != tar.TypeLink && (info.Links > 1 || p.Has("dereference") || len(p.operands) > 1) && !p.Has("hard-dereference") {
		p.Must(len(h.Name) + len(n.Path) + 96)
		p.linked[[2]uint64{info.Dev, info.Ino}] = h.Name
	}
	if p.Has("remove-files") {
		p.Must(len(n.Abs))
		p.added = budget.Append(&p.Account, p.added, n.Abs)
	}
}

// copyContent stores exactly size bytes, and reports whether they were the whole file.
func (p *packer) copyContent(content *tool.Input, name string, size int64) (whole bool, err error) {
	var n int64
	for n < size && content.Fill() {
		chunk := content.Take(int(min(int64(len(content.Buffered())), size-n)))
		if _, err := p.out.Write(chunk); err != nil {
			p.Check()
			return false, p.writeFailed(err)
		}
		n += int64(len(chunk))
	}
	switch p.Check(); {
	case content.Err() != nil:
		p.unreadable("read", name, content.Err())
	case n < size:
		p.warn("file-shrank", name, fmt.Sprintf("File shrank by %d bytes; padding with zeros", size-n))
		p.Status = 1
	case len(content.Peek(1)) > 0:
		p.warn("file-changed", name, "file changed as we read it")
		p.Status = 1
	default:
		whole = true
	}
	return whole, p.writeZeros(p.out, roundUp(size, tarBlock)-n)
}
