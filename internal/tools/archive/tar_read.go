package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/filemode"
)

// member is an entry of an archive that is being read.
type member struct {
	*tar.Header
	content io.Reader
	in      *tarInput
	name    string // after all renaming, without a final slash; empty if nothing is left
	scope   *scope
}

func (m *member) path() string { return under(m.scope.dir, m.name) }

// eachMember reads the headers of an archive up to its end.
func (t *tarRun) eachMember(in *tarInput, visit func(*member) error) error {
	const headerCost = 4 << 20 // the library's limits on long names and pax records
	t.Must(headerCost)
	defer t.Release(headerCost)
	if head, err := in.Peek(tarBlock); len(head) < tarBlock {
		if !errors.Is(err, io.EOF) && !errors.Is(err, compress.ErrTrailing) {
			return t.readFailed(in, err)
		}
		if len(head) > 0 || in.format == compress.None && in.child == nil {
			t.Failf("This does not look like a tar archive")
		}
		return nil
	}
	readOn, skipping := t.Has("ignore-zeros"), false
	for reader := tar.NewReader(in); ; {
		t.Check()
		before := in.offset
		h, err := reader.Next()
		switch {
		case err == io.EOF && readOn && in.skipZeros():
			reader = tar.NewReader(in)
		case err == io.EOF, skipping && errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case errors.Is(err, tar.ErrHeader), errors.Is(err, tar.ErrFieldTooLong):
			if before == 0 {
				t.Failf("This does not look like a tar archive")
			}
			if !skipping {
				t.Failf("Skipping to next header")
			}
			_, _ = io.CopyN(io.Discard, in, -in.offset&(tarBlock-1)) // the next read meets the error
			reader, skipping = tar.NewReader(in), true
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return t.readFailed(in, err)
		case h.Typeflag != tar.TypeXGlobalHeader && h.Typeflag != 'V': // a volume's label
			skipping = false
			if err := visit(&member{Header: h, content: reader, in: in}); err != nil {
				return err
			}
		}
	}
}

// skipZeros skips empty blocks, and reports whether anything follows them.
func (in *tarInput) skipZeros() bool {
	for {
		block, _ := in.Peek(tarBlock) // the next read meets the error
		if len(block) < tarBlock || len(bytes.Trim(block, "\x00")) > 0 {
			return len(block) == tarBlock
		}
		_, _ = in.Discard(tarBlock) // it is buffered
		in.offset += tarBlock
	}
}

// eachSelected lists and visits the members that the command line asks for.
func (t *tarRun) eachSelected(visit func(*member) error) error {
	start := t.Sys.Now()
	in, err := t.openInput()
	if err != nil {
		return err
	}
	top, showRenamed := t.topLevel(), t.Has("show-transformed-names")
	var entered *scope
	err = t.eachMember(in, func(m *member) error {
		if m.scope = t.choose(m.Name); m.scope == nil {
			return nil
		}
		if m.scope != entered && t.operation != "list" {
			if err := t.enter(m.scope); err != nil {
				return err
			}
			entered = m.scope
		}
		if err := t.rename(m, top); err != nil {
			return err
		}
		shown := m.Name
		if showRenamed {
			shown = withSlash(m.name, strings.HasSuffix(m.Name, "/"))
		}
		if m.name == "" && t.operation != "list" {
			return nil
		}
		if t.operation == "extract" && !t.absolute && hasDotDot(m.Name) {
			t.Failf("%s: Member name contains '..'", t.quote(m.Name))
			return nil
		}
		t.show(m.Header, shown)
		return visit(m)
	})
	if err == nil {
		err = t.finishInput(in)
	}
	if err == nil {
		t.reportMissing()
		t.reportTotal("read", roundUp(in.offset, t.recordSize), start)
	}
	return err
}

func withSlash(name string, slash bool) string {
	if slash && !strings.HasSuffix(name, "/") {
		return name + "/"
	}
	return name
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// topLevel returns the directory of --one-top-level, or "".
func (t *tarRun) topLevel() string {
	dir, ok := t.Lookup("one-top-level")
	if !ok || dir != "" {
		return dir
	}
	name := path.Base(t.archive)
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".tar")
}

// rename works out where a member, and the target of a hard link, belong.
func (t *tarRun) rename(m *member, top string) (err error) {
	place := func(name, what string, kind int) (string, error) {
		if name = t.stripComponents(t.relative(name, what)); name == "" {
			return "", nil
		}
		if name != "/" {
			name = strings.TrimRight(name, "/")
		}
		name, err := t.transform(name, kind)
		if top != "" && name != top && !strings.HasPrefix(strings.TrimPrefix(name, "./"), top+"/") {
			name = top + "/" + name
		}
		return name, err
	}
	if m.name, err = place(m.Name, "member names", memberName); err != nil {
		return err
	}
	switch m.Typeflag {
	case tar.TypeLink:
		m.Linkname, err = place(m.Linkname, "hard link targets", hardLinkTarget)
	case tar.TypeSymlink:
		m.Linkname, err = t.transform(m.Linkname, symlinkTarget)
	}
	return err
}

// compare is tar -d for one member.
func (t *tarRun) compare(m *member) error {
	differs := func(condition bool, text string) bool {
		if condition {
			t.Stdout.Printf("%s: %s\n", t.quote(m.name), text)
			t.Status = 1
		}
		return condition
	}
	info, err := t.Lstat(m.path())
	switch kind := headerType(m.Header); {
	case err != nil:
		t.Warnf("%s: Warning: Cannot stat: %v", t.quote(m.name), err)
		t.Status = 1
	case m.Typeflag == tar.TypeLink:
		other, err := t.Lstat(under(m.scope.dir, m.Linkname))
		differs(err != nil || !other.SameFile(info), "Not linked to "+t.quote(m.Linkname))
	case differs(info.Mode.Type() != kind, "File type differs"):
	case kind == fs.ModeSymlink:
		target, _ := t.Readlink(m.path())
		differs(target != m.Linkname, "Symlink differs")
	default:
		if differs(int64(filemode.Bits(info.Mode)&0o7777) != m.Mode&0o7777, "Mode differs"); kind != 0 {
			break
		}
		differs(info.UID != m.Uid, "Uid differs")
		differs(info.GID != m.Gid, "Gid differs")
		differs(!info.Mtime.Truncate(time.Second).Equal(m.ModTime.Truncate(time.Second)), "Mod time differs")
		if !differs(info.Size != m.Size, "Size differs") {
			same, err := t.sameContent(m)
			differs(!same && err == nil, "Contents differ")
			return err
		}
	}
	return nil
}

func (t *tarRun) sameContent(m *member) (bool, error) {
	file, err := t.Open(m.path())
	if err != nil {
		t.cannot("open", m.name, err)
		return true, nil
	}
	defer file.Close()
	stored := t.WrapInput(m.content)
	defer stored.Close()
	for chunk := stored.Chunk(); len(chunk) > 0; chunk = stored.Chunk() {
		if !slices.Equal(chunk, file.Peek(len(chunk))) {
			return false, nil
		}
		file.Take(len(chunk))
	}
	if err := stored.Err(); err != nil {
		return false, t.readFailed(m.in, err)
	}
	return true, nil
}
