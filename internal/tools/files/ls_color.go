package files

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/tool"
)

const defaultColors = `lc=\e[:rc=m:rs=0:di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:` +
	`su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42:`

// palette is what LS_COLORS says. A nil one colours nothing.
type palette struct {
	byType   map[string]string
	bySuffix []suffixColor
	used     bool
}

type suffixColor struct{ suffix, color string }

// mayShowColors reports whether the environment suggests that colours can be shown.
func mayShowColors(c *tool.Call) bool {
	terminal := c.Getenv("TERM")
	return c.Getenv("LS_COLORS") != "" || c.Getenv("COLORTERM") != "" || slices.ContainsFunc(
		[]string{"color", "xterm", "screen", "tmux", "rxvt", "linux", "ansi", "vt100", "konsole", "putty"},
		func(part string) bool { return strings.Contains(terminal, part) })
}

func readPalette(c *tool.Call) *palette {
	text := c.Getenv("LS_COLORS")
	c.Must(16 * len(text))
	p := &palette{byType: map[string]string{}}
	for setting := range strings.SplitSeq(defaultColors+text, ":") {
		key, value, ok := strings.Cut(setting, "=")
		color, _ := escape.Decode(nil, value, escape.ANSIC, false)
		switch suffix, isSuffix := strings.CutPrefix(key, "*"); {
		case setting == "":
		case ok && isSuffix:
			p.bySuffix = append(p.bySuffix, suffixColor{suffix, string(color)})
		case ok && len(key) == 2:
			p.byType[key] = string(color)
		default:
			c.Warnf("unparsable value for LS_COLORS environment variable")
			return nil
		}
	}
	return p
}

// special returns the colour for a finer type, if the file is of it and it has one.
func (p *palette) special(key string, applies bool) string {
	if color := p.byType[key]; applies && color != "0" && color != "00" {
		return color
	}
	return ""
}

func (p *palette) colorOf(f *lsFile) string {
	switch mode := f.mode(); {
	case mode.IsRegular():
		return cmp.Or(p.special("su", mode&fs.ModeSetuid != 0), p.special("sg", mode&fs.ModeSetgid != 0),
			p.special("ex", mode&0o111 != 0), p.special("mh", f.status().Links > 1), p.colorOfName(f.name))
	case mode.IsDir():
		sticky, open := mode&fs.ModeSticky != 0, mode&0o002 != 0
		return cmp.Or(p.special("tw", sticky && open), p.special("ow", open), p.special("st", sticky), p.byType["di"])
	case isLink(mode):
		broken := f.link == nil || f.link.info == nil
		if p.byType["ln"] != "target" {
			return cmp.Or(p.special("or", broken), p.byType["ln"])
		} else if broken {
			return p.byType["or"]
		}
		return p.colorOf(&lsFile{name: f.name, info: f.link.info})
	case mode&fs.ModeNamedPipe != 0:
		return p.byType["pi"]
	case mode&fs.ModeSocket != 0:
		return p.byType["so"]
	}
	return p.byType["cd"]
}

func (p *palette) colorOfName(name string) string {
	for _, rule := range slices.Backward(p.bySuffix) {
		if start := len(name) - len(rule.suffix); start >= 0 && strings.EqualFold(name[start:], rule.suffix) {
			return rule.color
		}
	}
	return p.byType["fi"]
}

func (p *palette) appendName(b []byte, f *lsFile) []byte {
	if p == nil {
		return append(b, f.shown...)
	}
	return p.paint(b, p.colorOf(f), f.shown)
}

func (p *palette) appendTarget(b []byte, target *lsFile) []byte {
	if p != nil && target.info == nil {
		return p.paint(b, cmp.Or(p.special("mi", true), p.byType["or"]), target.shown)
	}
	return p.appendName(b, target)
}

func (p *palette) paint(b []byte, color, text string) []byte {
	if color == "" {
		return append(b, text...)
	}
	left, right := p.byType["lc"], p.byType["rc"]
	reset := cmp.Or(p.byType["ec"], left+p.byType["rs"]+right)
	if !p.used {
		b, p.used = append(b, reset...), true
	}
	return append(b, left+color+right+text+reset...)
}
