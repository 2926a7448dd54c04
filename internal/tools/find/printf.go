package find

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// segment is some text of a -printf format, and the directive after it.
type segment struct {
	text       []byte
	verb, part byte // 0 for none; part is the k of %Tk
	layout     printf.Spec
}

const (
	verbsOfPath   = "dfhHlpPyYFZ"
	verbsOfStatus = "abcDgGikmMnsStuU"
	verbsOfTime   = "ABCT"
)

func (p *parser) formatter(format string, out *tool.Writer) (test, error) {
	segments, err := p.parseFormat(format)
	f := p.finder
	var scratch []byte
	return func(n *walk.Node) bool {
		for i := range segments {
			f.c.Check()
			s := &segments[i]
			if out.Put(s.text); s.verb != 0 {
				scratch = f.printDirective(out, s, n, scratch[:0])
			}
		}
		return true
	}, err
}

func (p *parser) parseFormat(format string) (segments []segment, err error) {
	c := p.c
	c.Must(2 * len(format))
	var s segment
	widest := 0
	for size := 0; format != "" && !strings.HasPrefix(format, `\c`); format = format[size:] {
		switch c.Check(); format[0] {
		case '\\':
			s.text, size = p.appendEscape(s.text, format)
		case '%':
			if size, err = p.readDirective(&s, format); err != nil {
				return nil, err
			}
			if s.verb != 0 {
				widest = max(widest, s.layout.Room())
				segments, s = budget.Append(&c.Account, segments, s), segment{}
			}
		default:
			s.text, size = append(s.text, format[0]), 1
		}
	}
	c.Must(widest)
	return budget.Append(&c.Account, segments, s), nil
}

func (p *parser) appendEscape(b []byte, text string) (out []byte, size int) {
	switch {
	case len(text) == 1:
		p.c.Warnf("warning: escape `\\' followed by nothing at all")
		return append(b, text...), 1
	case strings.IndexByte(`abfnrtv\01234567`, text[1]) < 0:
		p.c.Warnf("warning: unrecognized escape `%s'", text[:2])
		return append(b, text[:2]...), 2
	}
	out, size, _ = escape.DecodeOne(b, text, escape.PrintfFormat, false)
	return out, size
}

// readDirective completes s with the directive that text starts with, or adds
// to its text what turns out to be none.
func (p *parser) readDirective(s *segment, text string) (size int, err error) {
	layout, n := printf.ParseLayout(text[1:])
	if size = n + 2; size > len(text) {
		return 0, errors.New("error: % at end of format string")
	}
	switch verb := text[size-1]; {
	case verb == '%':
		s.text = append(s.text, text[:size-1]...)
	case strings.IndexByte(verbsOfPath+verbsOfStatus, verb) >= 0:
		s.verb, s.layout = verb, layout
	case strings.IndexByte(verbsOfTime, verb) >= 0 && size < len(text):
		s.verb, s.layout, s.part = verb, layout, text[size]
		size++
	case strings.IndexByte("{[(", verb) >= 0:
		return 0, fmt.Errorf("error: the format directive `%%%c' is reserved for future use", verb)
	default:
		p.c.Warnf("warning: unrecognized format directive `%%%c'", verb)
		s.text = append(s.text, text[:size]...)
	}
	if s.verb == 'B' || s.verb == 'Z' {
		return 0, p.c.Unsupported("-printf %" + string(s.verb))
	}
	return size, nil
}

// printDirective returns the scratch space that it used.
func (f *finder) printDirective(out *tool.Writer, s *segment, n *walk.Node, scratch []byte) []byte {
	var info *vfs.Info
	if strings.IndexByte(verbsOfPath, s.verb) < 0 {
		if info = f.status(n); info == nil {
			return scratch
		}
	}
	switch layout := s.layout; {
	case s.verb == 'd':
		out.Put(layout.AppendInt(out.Spare(), int64(n.Depth)))
	case info == nil:
		text := f.pathFact(s.verb, n)
		if out.File().IsTerminal() {
			text = strings.Map(maskControl, text)
		}
		out.Put(layout.AppendString(out.Spare(), text))
	case s.verb == 'm':
		layout.Verb = 'o'
		out.Put(layout.AppendUint(out.Spare(), uint64(filemode.Bits(info.Mode))))
	case s.verb == 'S':
		sparseness := 1.0
		if info.Size > 0 {
			sparseness = float64(info.Allocated) / float64(info.Size)
		}
		out.Put(layout.AppendFloat(out.Spare(), sparseness))
	default:
		scratch = f.appendStatusFact(scratch, s, info)
		out.Put(layout.AppendString(out.Spare(), tool.String(scratch)))
	}
	return scratch
}

func (f *finder) pathFact(verb byte, n *walk.Node) string {
	root := n
	for (verb == 'H' || verb == 'P') && root.Parent != nil {
		root = root.Parent
	}
	switch verb {
	case 'f':
		_, name := splitPath(n)
		return name
	case 'h':
		return leadingDirectories(n.Path)
	case 'H':
		return root.Path
	case 'P':
		return strings.TrimPrefix(n.Path[len(root.Path):], "/")
	case 'l':
		return f.linkTarget(n)
	case 'y':
		return string(filemode.KindOf(n.Type).Letter)
	case 'Y':
		return f.targetType(n)
	case 'F':
		return units.VolumeType
	}
	return n.Path
}

func leadingDirectories(path string) string {
	// GNU leaves the slashes on a name of one letter.
	if trimmed := strings.TrimRight(path, "/"); len(trimmed) > 1 {
		path = trimmed
	}
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		return path[:i]
	}
	return "."
}

func (f *finder) targetType(n *walk.Node) string {
	if n.Type != fs.ModeSymlink {
		return f.pathFact('y', n)
	}
	switch target, err := f.c.Stat(n.Abs); {
	case err == nil:
		return string(filemode.KindOf(target.Mode).Letter)
	case errors.Is(err, vfs.ENOENT), errors.Is(err, vfs.ENOTDIR):
		return "N"
	case errors.Is(err, vfs.ELOOP):
		return "L"
	}
	return "?"
}

func (f *finder) appendStatusFact(b []byte, s *segment, info *vfs.Info) []byte {
	var n uint64
	switch s.verb {
	case 'M':
		return filemode.Append(b, info.Mode)
	case 'u':
		return append(b, owner.Users(f.c.Sys).Label(info.UID)...)
	case 'g':
		return append(b, owner.Groups(f.c.Sys).Label(info.GID)...)
	case 'b':
		n = uint64(info.Allocated / 512)
	case 'k':
		n = uint64(info.Allocated / 1024)
	case 's':
		n = uint64(info.Size)
	case 'D':
		n = info.Dev
	case 'i':
		n = info.Ino
	case 'n':
		n = uint64(info.Links)
	case 'U':
		n = uint64(info.UID)
	case 'G':
		n = uint64(info.GID)
	default:
		return f.appendTime(b, s.part, timeOf(info, s.verb|0x20))
	}
	return strconv.AppendUint(b, n, 10)
}
