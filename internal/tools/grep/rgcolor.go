package grep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rgColors is the styles of rg's output; the zero value has none.
type rgColors struct{ path, line, column, match style }

// pen is one style while --colors is read.
type pen struct {
	foreground, background   string
	bold, underline, intense bool
}

var colorNames = [...]string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}

func parseColors(specs []string) (rgColors, error) {
	pens := [...]pen{{foreground: "magenta"}, {foreground: "green"}, {}, {foreground: "red", bold: true}}
	for _, spec := range specs {
		kind, setting, _ := strings.Cut(strings.ToLower(spec), ":")
		i := slices.Index([]string{"path", "line", "column", "match"}, kind)
		if i < 0 || !pens[i].set(setting) {
			return rgColors{}, fmt.Errorf("invalid color spec format: '%s'. Valid format is '(path|line|column|match):(fg|bg|style):(value)'.", spec)
		}
	}
	return rgColors{pens[0].style(), pens[1].style(), pens[2].style(), pens[3].style()}, nil
}

func (p *pen) set(setting string) bool {
	attribute, value, _ := strings.Cut(setting, ":")
	switch attribute {
	case "none":
		*p = pen{}
		return true
	case "fg":
		p.foreground = value
		return p.color(value, '3') != ""
	case "bg":
		p.background = value
		return p.color(value, '4') != ""
	}
	value, off := strings.CutPrefix(value, "no")
	flag := map[string]*bool{"bold": &p.bold, "underline": &p.underline, "intense": &p.intense}[value]
	if flag == nil || attribute != "style" {
		return false
	}
	*flag = !off
	return true
}

// color returns the sequence for a name, a number or three numbers, or "".
func (p *pen) color(value string, layer byte) string {
	if i := slices.Index(colorNames[:], value); i >= 0 && p.intense {
		value = strconv.Itoa(i + 8)
	} else if i >= 0 {
		return "\x1b[" + string([]byte{layer, '0' + byte(i), 'm'})
	}
	parts := strings.Split(value, ",")
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 0, 8)
		if err != nil || len(parts) != 1 && len(parts) != 3 {
			return ""
		}
		parts[i] = strconv.FormatUint(n, 10)
	}
	depth := "8;5;"
	if len(parts) == 3 {
		depth = "8;2;"
	}
	return "\x1b[" + string(rune(layer)) + depth + strings.Join(parts, ";") + "m"
}

func (p *pen) style() style {
	const reset = "\x1b[0m"
	on := reset
	if p.bold {
		on += "\x1b[1m"
	}
	if p.underline {
		on += "\x1b[4m"
	}
	if p.foreground != "" {
		on += p.color(p.foreground, '3')
	}
	if p.background != "" {
		on += p.color(p.background, '4')
	}
	return style{on, reset}
}
