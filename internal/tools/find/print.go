package find

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

// output compiles -printf and the actions that write to a file.
func (p *parser) output(name, value string) (t test, err error) {
	out := p.c.Stdout
	action, toFile := strings.CutPrefix(name[1:], "f")
	if toFile {
		if out, err = p.create(value); err != nil {
			return nil, err
		}
	}
	if action != "printf" {
		return p.printer(action, out), nil
	}
	if toFile {
		if value, err = p.value(name); err != nil {
			return nil, err
		}
	}
	p.hasAction = true
	return p.formatter(value, out)
}

// create opens an output once, however many actions name it.
func (f *finder) create(name string) (*tool.Writer, error) {
	if name == "/dev/stdout" {
		return f.c.Stdout, nil
	}
	if out := f.outputs[name]; out != nil {
		return out, nil
	}
	out, err := f.c.Create(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.c.QuoteValue(name), err)
	}
	if f.outputs == nil {
		f.outputs = map[string]*tool.Writer{}
	}
	f.outputs[name] = out
	return out, nil
}

func (p *parser) printer(action string, out *tool.Writer) test {
	p.hasAction = true
	switch action {
	case "print":
		return printPath(out, '\n')
	case "print0":
		return printPath(out, 0)
	}
	return (&longLister{finder: p.finder, out: out, widths: [...]int{9, 6, 3, 8, 8, 8}}).list
}

func printPath(out *tool.Writer, end byte) test {
	masks := end != 0 && out.File().IsTerminal()
	return func(n *walk.Node) bool {
		if masks {
			out.WriteString(strings.Map(maskControl, n.Path))
		} else {
			out.WriteString(n.Path)
		}
		out.PutByte(end)
		return true
	}
}

// maskControl keeps a file's name from steering a terminal.
func maskControl(r rune) rune {
	if unicode.IsControl(r) {
		return '?'
	}
	return r
}

// longLister is -ls. A column that had to grow stays that wide.
type longLister struct {
	*finder
	out    *tool.Writer
	widths [6]int
}

func (l *longLister) list(n *walk.Node) bool {
	info := l.status(n)
	if info == nil {
		return true
	}
	size := strconv.FormatInt(info.Size, 10)
	if info.Mode&fs.ModeDevice != 0 {
		size = fmt.Sprintf("%3d, %3d", info.Major, info.Minor)
	}
	cells := [...]string{
		strconv.FormatUint(info.Ino, 10), strconv.FormatInt(info.Allocated/1024, 10), strconv.Itoa(info.Links),
		owner.Users(l.c.Sys).Label(info.UID), owner.Groups(l.c.Sys).Label(info.GID), size,
	}
	w := &l.widths
	for i, cell := range cells {
		w[i] = max(w[i], len(cell))
	}
	b := fmt.Appendf(l.out.Spare(), "%*s %*s %s %*s %-*s %-*s %*s ",
		w[0], cells[0], w[1], cells[1], filemode.String(info.Mode), w[2], cells[2], w[3], cells[3], w[4], cells[4], w[5], cells[5])
	format := "%b %e  %Y "
	if age := l.now.Sub(info.Mtime); age >= -time.Hour && age <= 180*oneDay {
		format = "%b %e %H:%M "
	}
	l.out.Put(appendEscaped(l.strftime(b, format, info.Mtime), n.Path))
	if target := l.linkTarget(n); target != "" {
		l.out.Put(appendEscaped(append(l.out.Spare(), " -> "...), target))
	}
	l.out.PutByte('\n')
	return true
}

func appendEscaped(b []byte, name string) []byte {
	for _, char := range []byte(name) {
		if i := strings.IndexByte("\\\n\b\r\t\f \"", char); i >= 0 {
			b = append(b, '\\', `\nbrtf "`[i])
		} else if char < ' ' || char > '~' {
			b = fmt.Appendf(b, `\%03o`, char)
		} else {
			b = append(b, char)
		}
	}
	return b
}
