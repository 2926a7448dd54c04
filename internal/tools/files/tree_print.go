package files

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/quoting"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
)

// treeLines is the pieces that a tree is drawn with.
type treeLines struct{ branch, last, trunk, blank string }

type treePrinter struct {
	c          *tool.Call
	out        *tool.Writer
	lines      treeLines
	facts      []string // the flags of the facts to show, in order
	base       int64    // of human-readable sizes, or 0
	timeStyle  timeStyle
	indicators string
	palette    *palette
	style      quoting.Style

	json, fullPaths, factsFirst, quotes bool

	dirs, files, size int64
}

func newTreePrinter(c *tool.Call) (p *treePrinter, err error) {
	p = &treePrinter{
		c: c, out: c.Stdout, lines: treeLines{"|-- ", "`-- ", "|   ", "    "},
		json: c.Has("J"), fullPaths: c.Has("f"), factsFirst: c.Has("metafirst"), quotes: c.Has("Q"),
		style: quoting.Style{Name: c.Last("q", "N"), UTF8: c.UTF8()},
	}
	switch charset := strings.ToLower(c.Value("charset", "")); {
	case c.Has("i"):
		p.lines = treeLines{}
	case charset == "utf-8", charset == "utf8", charset == "" && c.UTF8():
		p.lines = treeLines{"├── ", "└── ", "│\u00a0\u00a0 ", "    "}
	}
	for _, flags := range [...][]string{{"inodes"}, {"device"}, {"p"}, {"u"}, {"g"}, {"s", "h", "si", "du"}, {"D", "timefmt"}} {
		if c.Last(flags...) != "" {
			p.facts = append(p.facts, flags[0])
		}
	}
	if c.Has("si") {
		p.base = 1000
	} else if c.Has("h") {
		p.base = 1024
	}
	p.timeStyle = newTimeStyle(c, c.Value("timefmt", "%b %e  %Y"), c.Value("timefmt", "%b %e %H:%M"))
	if c.Has("F") {
		p.indicators = "classify"
	}
	if c.Has("C") && mayShowColors(c) {
		if p.palette = readPalette(c); p.palette != nil {
			p.palette.used = true // unlike ls, tree starts with no reset
		}
	}
	if name, given := c.Lookup("o"); given {
		if p.out, err = c.Create(name); err != nil {
			return nil, fmt.Errorf("invalid filename %s: %w", tool.Quote(name), err)
		}
	}
	return p, nil
}

func (p *treePrinter) needsStatus() bool {
	return p.facts != nil || p.indicators != "" || p.palette != nil
}

func (p *treePrinter) printRoot(root *treeNode, first bool) {
	p.size += root.size
	switch {
	case root.problem == cannotOpen && root.info != nil:
		p.files++
	case len(root.children) > 0, root.problem != "" && root.info != nil:
		p.dirs++
	}
	if !p.json {
		p.printText(root, "", nil)
		return
	}
	if first {
		p.out.WriteString("[")
	} else {
		p.out.WriteString(",")
	}
	p.printJSON(root, 1)
}

func (p *treePrinter) count(n *treeNode) {
	if p.c.Check(); n.isDir {
		p.dirs++
	} else {
		p.files++
	}
}

func (p *treePrinter) nameOf(n *treeNode) string {
	if p.fullPaths {
		return n.path
	}
	return n.name
}

// printText draws n at the end of joint, and what it holds after the indent.
func (p *treePrinter) printText(n *treeNode, joint string, indent []byte) {
	b := p.out.Spare()
	if p.factsFirst {
		b = p.appendFacts(b, n)
	}
	if b = append(append(b, indent...), joint...); !p.factsFirst {
		b = p.appendFacts(b, n)
	}
	n.shown = p.quote(p.nameOf(n))
	b = p.palette.appendName(b, &n.lsFile)
	marked := &n.lsFile
	if n.link != nil {
		marked, n.link.shown = n.link, p.quote(n.link.name)
		b = p.palette.appendTarget(append(b, " -> "...), n.link)
	}
	if b = append(b, indicator(p.indicators, marked.mode())...); n.problem != "" {
		b = append(b, "  ["+n.problem+"]"...)
	}
	p.out.Put(append(b, '\n'))
	switch joint {
	case p.lines.last:
		indent = append(indent, p.lines.blank...)
	case p.lines.branch:
		indent = append(indent, p.lines.trunk...)
	}
	for i, child := range n.children {
		if p.count(child); i+1 < len(n.children) {
			p.printText(child, p.lines.branch, indent)
		} else {
			p.printText(child, p.lines.last, indent)
		}
	}
}

func (p *treePrinter) quote(name string) string {
	switch style := p.style; {
	case style.Name == "N":
	case style.Name == "q":
		name = style.MapUnprintable(name, func(string) string { return "?" })
	case style.UTF8:
		name = style.MapUnprintable(name, quoting.OctalEscapes)
	case p.quotes:
		return quoting.Style{Name: "c"}.Quote(name)
	default:
		return quoting.Style{Name: "escape"}.Quote(name)
	}
	if p.quotes {
		return `"` + name + `"`
	}
	return name
}

// fact returns the key in JSON of a fact, its text, and the width of its column.
func (p *treePrinter) fact(flag string, n *treeNode) (key, text string, width int) {
	c, info := p.c, n.info
	switch flag {
	case "inodes":
		return "inode", strconv.FormatUint(info.Ino, 10), 7
	case "device":
		return "dev", strconv.FormatUint(info.Dev, 10), 3
	case "p":
		return "prot", filemode.String(info.Mode), 0
	case "u":
		return "user", owner.Users(c.Sys).Label(info.UID), -8
	case "g":
		return "group", owner.Groups(c.Sys).Label(info.GID), -8
	case "s":
		text, width = p.formatSize(n.size)
		return "size", text, width
	}
	field := modified
	if c.Has("c") {
		field = statusChanged
	}
	return "time", string(p.timeStyle.append(c, nil, field.of(info))), 0
}

// formatSize rounds to the nearest, where GNU's tools round up.
func (p *treePrinter) formatSize(size int64) (text string, width int) {
	if p.base == 0 {
		return strconv.FormatInt(size, 10), 11
	}
	if size < p.base {
		return strconv.FormatInt(size, 10), 4
	}
	power, decimals := 1, 1
	for ; size >= p.base*p.base; power++ {
		size /= p.base
	}
	if size/p.base >= 10 {
		decimals = 0
	}
	return fmt.Sprintf("%.*f%c", decimals, float32(size)/float32(p.base), units.Prefix(power, p.base)), 4
}

func (p *treePrinter) appendFacts(b []byte, n *treeNode) []byte {
	if p.facts == nil || n.info == nil {
		return b
	}
	b = append(b, '[')
	for _, flag := range p.facts {
		_, text, width := p.fact(flag, n)
		b = fmt.Appendf(b, "%*s ", width, text)
	}
	return append(b[:len(b)-1], "]  "...)
}

func (p *treePrinter) breakLine(depth int) {
	if p.lines.blank != "" {
		p.out.Put(appendBlanks(append(p.out.Spare(), '\n'), 2*depth))
	}
}

func (p *treePrinter) printMember(key, text string, isNumber bool) {
	if isNumber {
		p.out.Printf(`,"%s":%s`, key, text)
		return
	}
	b := append(p.out.Spare(), `,"`+key+`":"`...)
	for _, char := range []byte(text) {
		if i := strings.IndexByte("\"\\\b\t\n\f\r", char); i >= 0 {
			b = append(b, '\\', `"\btnfr`[i])
		} else if char < ' ' {
			b = fmt.Appendf(b, `\u%04x`, char)
		} else {
			b = append(b, char)
		}
	}
	p.out.Put(append(b, '"'))
}

func jsonType(kind fs.FileMode) string {
	letters := "fdlpscb?"
	names := [...]string{"file", "directory", "link", "fifo", "socket", "char", "block", "unknown"}
	return names[strings.IndexByte(letters, filemode.KindOf(kind).Letter)]
}

func (p *treePrinter) printJSON(n *treeNode, depth int) {
	p.breakLine(depth)
	p.out.Printf(`{"type":"%s"`, jsonType(n.kind))
	if p.printMember("name", p.nameOf(n), false); n.link != nil {
		p.printMember("target", n.link.name, false)
	}
	for i := 0; i < len(p.facts) && n.info != nil; i++ {
		key, text, width := p.fact(p.facts[i], n)
		if key == "prot" {
			p.printMember("mode", fmt.Sprintf("%04o", filemode.Bits(n.info.Mode)), false)
		}
		p.printMember(key, text, width > 0 && (key != "size" || p.base == 0))
	}
	if n.problem != "" {
		p.out.Printf(`,"contents":[{"error": "%s"}]`, n.problem)
	}
	separator := `,"contents":[`
	for _, child := range n.children {
		p.count(child)
		p.out.WriteString(separator)
		p.printJSON(child, depth+1)
		separator = ","
	}
	if len(n.children) > 0 {
		p.breakLine(depth)
		p.out.PutByte(']')
	}
	p.out.PutByte('}')
}

func (p *treePrinter) finish() error {
	switch {
	case p.json:
		p.finishJSON()
	case !p.c.Has("noreport"):
		p.out.PutByte('\n')
		if text, width := p.formatSize(p.size); p.c.Has("du") && p.base == 0 {
			p.out.Printf(" %*s bytes used in ", width, text)
		} else if p.c.Has("du") {
			p.out.Printf(" %*s used in ", width, text)
		}
		if p.out.WriteString(plural(p.dirs, "directory", "directories")); !p.c.Has("d") {
			p.out.WriteString(", " + plural(p.files, "file", "files"))
		}
	default:
		return p.out.Close()
	}
	p.out.PutByte('\n')
	return p.out.Close()
}

func (p *treePrinter) finishJSON() {
	if p.breakLine(0); !p.c.Has("noreport") {
		p.out.PutByte(',')
		p.breakLine(1)
		if p.out.WriteString(`{"type":"report"`); p.c.Has("du") {
			p.out.Printf(`,"size":%d`, p.size)
		}
		if p.out.Printf(`,"directories":%d`, p.dirs); !p.c.Has("d") {
			p.out.Printf(`,"files":%d`, p.files)
		}
		p.out.PutByte('}')
	}
	p.breakLine(0)
	p.out.PutByte(']')
}
