package grep

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// grepColors is what GREP_COLORS sets.
type grepColors struct {
	selectedMatch, contextMatch, selectedLine, contextLine style
	name, number, offset, separator                        style
	reversed                                               bool // -v swaps the styles of the lines
}

var noColors grepColors

func (f *grepFormat) palette() *grepColors {
	if f.colors == nil {
		return &noColors
	}
	return f.colors
}

func (k *grepColors) match(selected bool) style {
	if selected {
		return k.selectedMatch
	}
	return k.contextMatch
}

// showsColor reports whether output goes to a terminal that has colours.
func showsColor(c *tool.Call) bool { return c.FD(1).IsTerminal() && termHasColor(c) }

func termHasColor(c *tool.Call) bool { return c.Getenv("TERM") != "" && c.Getenv("TERM") != "dumb" }

func (g *grep) chooseColor(o tool.Option) error {
	g.colors = nil
	switch when := strings.ToLower(o.Value); {
	case when == "never" || when == "no" || when == "none":
	case when == "always" || when == "yes" || when == "force":
		g.colors = readGrepColors(g.c)
	case when == "auto" || when == "tty" || when == "if-tty" || !o.HasValue:
		if showsColor(g.c) {
			g.colors = readGrepColors(g.c)
		}
	default:
		return g.c.Parse([]string{"--help"}) // as GNU does
	}
	return nil
}

func isSGR(value string) bool { return strings.Trim(value, "0123456789;") == "" }

func readGrepColors(c *tool.Call) *grepColors {
	settings, custom := "mt=01;31:fn=35:ln=32:bn=32:se=36:", c.Getenv("GREP_COLORS")
	if old := c.Getenv("GREP_COLOR"); old != "" && isSGR(old) {
		if settings += "mt=" + old + ":"; !strings.Contains(custom, "mt=") {
			c.Warnf("warning: GREP_COLOR='%s' is deprecated; use GREP_COLORS='mt=%s'", old, old)
		}
	}
	erase := "\x1b[K"
	if strings.Contains(":"+custom+":", ":ne:") {
		erase = ""
	}
	k := &grepColors{}
	styles := map[string]*style{
		"ms": &k.selectedMatch, "mc": &k.contextMatch, "sl": &k.selectedLine, "cx": &k.contextLine,
		"fn": &k.name, "ln": &k.number, "bn": &k.offset, "se": &k.separator,
	}
	for setting := range strings.SplitSeq(settings+custom, ":") {
		name, value, _ := strings.Cut(setting, "=")
		var s style
		if !isSGR(value) {
			break
		} else if value != "" {
			s = style{"\x1b[" + value + "m" + erase, "\x1b[m" + erase}
		}
		switch {
		case name == "mt":
			k.selectedMatch, k.contextMatch = s, s
		case name == "rv":
			k.reversed = true
		case styles[name] != nil:
			*styles[name] = s
		}
	}
	return k
}
