package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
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

// overrides is what the flags store in place of a file's own attributes, and their limits on age.
type overrides struct {
	user, group                 *account
	mode                        *filemode.Change
	mtime                       time.Time
	modifiedSince, changedSince time.Time
}

type account struct {
	name string
	id   int
}

func (t *tarRun) create() error {
	if len(t.operands) == 0 && !t.Has("files-from") {
		return t.usagef("Cowardly refusing to create an empty archive")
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
	if t.Last("format", "posix") == "posix" {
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
		return nil, t.usagef("%s: Invalid archive format", format)
	}
	for _, option := range t.Options {
		if err := p.applyOverride(option.Name, option.Value); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *packer) applyOverride(flag, value string) (err error) {
	switch flag {
	case "owner":
		p.user = parseAccount(owner.Users(p.Sys), value, p.Sys.UID)
	case "group":
		p.group = parseAccount(owner.Groups(p.Sys), value, p.Sys.GID)
	case "mode":
		change, ok := filemode.Parse(value)
		if p.mode = &change; !ok {
			err = p.fatalf("Invalid mode given on option")
		}
	case "mtime":
		p.mtime, err = p.parseDate(value)
	case "newer-mtime":
		p.modifiedSince, err = p.parseDate(value)
	case "newer":
		p.changedSince, err = p.parseDate(value)
	case "sort":
		if order, err := p.Choose("sort", value, "none", "name", "inode"); err != nil || order != "inode" {
			return err
		}
		err = p.Unsupported("--sort=inode")
	case "pax-option":
		for item := range strings.SplitSeq(value, ",") {
			if item != "delete=atime" && item != "delete=ctime" && !strings.HasPrefix(item, "exthdr.name=") {
				return p.Unsupported("--pax-option=" + item)
			}
		}
	}
	return err
}

// parseAccount reads NAME, ID or NAME:ID. An unknown name goes with one's own id.
func parseAccount(table owner.Table, text string, own int) *account {
	name, number, both := strings.Cut(text, ":")
	if both {
		id, _ := table.Parse(number)
		return &account{name, id}
	}
	if id, ok := table.Parse(text); ok {
		return &account{table.Name(id), id}
	}
	return &account{name, own}
}

func (p *packer) parseDate(text string) (time.Time, error) {
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, ".") {
		info, err := p.Stat(text)
		if err != nil {
			p.cannot("stat", text, err)
			err = p.usagef("Date sample file not found")
		}
		return info.Mtime, err
	}
	date, ok := datetime.Parse(text, p.Sys.Now().In(zone(p.Call)))
	if !ok {
		return date, p.usagef("Unknown date format %s", p.QuoteValue(text))
	}
	return date, nil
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
	cache, skipCaches := "", p.Has("exclude-caches")
	w.Visit = func(n *walk.Node) error {
		name := nameOf(n)
		if p.excluded(name, o.numExcludes) || n.Parent != nil && n.Parent.Path == cache && n.Name != cacheTag {
			return fs.SkipDir
		}
		if skipCaches && n.IsDir() && p.isCache(n.Path) {
			cache = n.Path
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

const cacheTag = "CACHEDIR.TAG"

func (p *packer) isCache(dir string) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	in, err := p.Open(dir + "/" + cacheTag)
	if err != nil {
		return false
	}
	defer in.Close()
	return string(in.Peek(len(signature))) == signature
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
		p.Failf("%s: file cannot be stored in this format; not dumped", p.quote(name))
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

// describe returns nil for a file that cannot be read.
func (p *packer) describe(n *walk.Node, name string, info *vfs.Info) (h *tar.Header, err error) {
	h = &tar.Header{Format: p.format}
	if h.Name, err = p.transform(p.relative(name, "member names"), memberName); err != nil {
		return nil, err
	}
	first, seen := p.linked[[2]uint64{info.Dev, info.Ino}]
	switch kind := info.Mode.Type(); {
	case kind == fs.ModeDir:
		h.Typeflag, h.Name = tar.TypeDir, withSlash(cmp.Or(h.Name, "."), true)
	case seen:
		h.Typeflag, h.Linkname = tar.TypeLink, first
	case kind == 0:
		h.Typeflag, h.Size = tar.TypeReg, info.Size
	case kind == fs.ModeSymlink:
		target, err := p.Readlink(n.Abs)
		if err != nil {
			p.unreadable("readlink", name, err)
			return nil, nil
		}
		h.Typeflag = tar.TypeSymlink
		if h.Linkname, err = p.transform(target, symlinkTarget); err != nil {
			return nil, err
		}
	case kind == fs.ModeNamedPipe:
		h.Typeflag = tar.TypeFifo
	default:
		if h.Typeflag, h.Devmajor, h.Devminor = tar.TypeBlock, int64(info.Major), int64(info.Minor); kind&fs.ModeCharDevice != 0 {
			h.Typeflag = tar.TypeChar
		}
	}
	p.setAttributes(h, info)
	return h, nil
}

func (p *packer) setAttributes(h *tar.Header, info *vfs.Info) {
	mode := info.Mode
	if p.mode != nil {
		mode = p.mode.Apply(mode, p.Umask)
	}
	h.Mode = int64(filemode.Bits(mode) & 0o7777)
	user := cmp.Or(p.user, &account{owner.Users(p.Sys).Name(info.UID), info.UID})
	group := cmp.Or(p.group, &account{owner.Groups(p.Sys).Name(info.GID), info.GID})
	if h.Uid, h.Gid = user.id, group.id; !p.numeric {
		h.Uname, h.Gname = user.name, group.name
	}
	if h.ModTime = info.Mtime; !p.mtime.IsZero() && (info.Mtime.After(p.mtime) || !p.Has("clamp-mtime")) {
		h.ModTime = p.mtime
	}
	if p.format != tar.FormatPAX {
		h.ModTime = h.ModTime.Truncate(time.Second)
	}
}

// encode puts the blocks of a header in p.header, if its format can hold it.
func (p *packer) encode(h *tar.Header) bool {
	p.header.Reset()
	if tar.NewWriter(&p.header).WriteHeader(h) != nil {
		return false
	}
	// GNU leaves the device numbers of other files empty. Doing the same gives
	// a reproducible archive the same checksum.
	if h.Typeflag != tar.TypeChar && h.Typeflag != tar.TypeBlock {
		block := p.header.Bytes()[p.header.Len()-tarBlock:]
		clear(block[329:345])
		copy(block[148:], "        ")
		sum := 0
		for _, b := range block {
			sum += int(b)
		}
		_ = fmt.Appendf(block[:148], "%06o\x00", sum)
	}
	return true
}

// copyContent stores exactly size bytes, and reports whether they were the whole file.
func (p *packer) copyContent(content *tool.Input, name string, size int64) (whole bool, err error) {
	n, readErr, writeErr := pump(p.Call, p.out, io.LimitReader(content, size))
	switch {
	case writeErr != nil:
		return false, p.writeFailed(writeErr)
	case readErr != nil:
		p.unreadable("read", name, readErr)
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
