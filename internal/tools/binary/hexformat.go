package binary

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

// unit is one COUNT/BYTES "text" of a format of hexdump.
type unit struct {
	count    int
	hasCount bool
	size     int // the bytes that one repetition takes
	pieces   []piece
}

// piece is a conversion and the text that follows it.
type piece struct {
	kind   conversion
	layout printf.Spec
	size   int
	after  string
}

type conversion uint8

const (
	literal conversion = iota
	offset
	signed
	unsigned
	floating
	terminated // %s
	raw        // %c
	escaped    // %_c
	printable  // %_p
	named      // %_u
)

// add reads one format.
func (d *hexDump) add(format string) error {
	const blanks = " \t\n"
	var units []unit
	total, final := 0, false
	for rest := strings.TrimLeft(format, blanks); rest != ""; rest = strings.TrimLeft(rest, blanks) {
		head, text, opened := strings.Cut(rest, `"`)
		var closed bool
		text, rest, closed = strings.Cut(text, `"`)
		countText, sizeText, _ := strings.Cut(head, "/")
		count, badCount := parseRepeat(countText)
		size, badSize := parseRepeat(sizeText)
		if !opened || !closed || badCount || badSize {
			return fmt.Errorf("bad format {%s}", format)
		}
		u := unit{count: max(count, 1), hasCount: count > 0}
		if err := d.parsePieces(&u, d.unescape(text), size); err != nil {
			return err
		}
		if total += u.count * u.size; total > 1<<40 {
			d.Exceed(budget.Memory)
		}
		if strings.Contains(text, "_A") {
			d.last, final = u.pieces, true
		}
		if !final {
			units = budget.Append(&d.Account, units, u)
		}
	}
	d.formats, d.blockSize = budget.Append(&d.Account, d.formats, units), max(d.blockSize, total)
	return nil
}

func parseRepeat(text string) (n int, bad bool) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, false
	}
	value, err := strconv.ParseUint(text, 10, 31)
	return int(value), err != nil
}

func (d *hexDump) unescape(text string) string {
	d.Must(len(text))
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '\\' && i+1 < len(text) {
			if i, b = i+1, text[i+1]; strings.IndexByte("abtnvfr", b) >= 0 {
				b = '\a' + byte(strings.IndexByte("abtnvfr", b))
			}
		}
		out = append(out, b)
	}
	return tool.String(out)
}

func (d *hexDump) parsePieces(u *unit, text string, size int) error {
	before, text, more := strings.Cut(text, "%")
	if before != "" {
		u.pieces = budget.Append(&d.Account, u.pieces, piece{after: before})
	}
	for widest := 0; more; {
		layout, n := printf.ParseLayout(text)
		p := piece{layout: layout}
		rest, err := p.parseVerb(text[n:], size)
		if err != nil {
			return err
		}
		if size > 0 && u.size > 0 && p.size > 0 {
			return errors.New("byte count with multiple conversion characters")
		}
		if room := p.layout.Room() + p.size; room > widest {
			d.Must(2 * (room - widest))
			widest = room
		}
		p.after, text, more = strings.Cut(rest, "%")
		u.pieces, u.size = budget.Append(&d.Account, u.pieces, p), u.size+p.size
	}
	if size > 0 && u.size == 0 {
		u.size = size
	}
	return nil
}

// parseVerb reads the verb that text starts with. A size of 0 means its usual one.
func (p *piece) parseVerb(text string, size int) (rest string, err error) {
	padded, n, sizes := text[:min(len(text), 3)]+"   ", 1, []int{1}
	switch verb := padded[0]; {
	case verb == 'd' || verb == 'i':
		p.kind, sizes = signed, []int{4, 1, 2, 8}
	case strings.IndexByte("ouxX", verb) >= 0:
		p.kind, sizes = unsigned, []int{4, 1, 2, 8}
	case strings.IndexByte("eEfgG", verb) >= 0:
		p.kind, sizes = floating, []int{8, 4}
	case verb == 'c':
		p.kind, p.layout.Precision = raw, -1
	case verb == 's' && size == 0 && p.layout.Precision < 0:
		return "", errors.New("%s requires a precision or a byte count")
	case verb == 's':
		p.kind, sizes = terminated, []int{p.layout.Precision, size}
	case verb == '_' && strings.IndexByte("cpu", padded[1]) >= 0:
		p.kind, n = escaped+conversion(strings.IndexByte("cpu", padded[1])), 2
	case verb == '_' && padded[1]|' ' == 'a' && strings.IndexByte("dox", padded[2]) >= 0:
		p.kind, p.layout.Verb = offset, padded[2]
		return text[3:], nil
	default:
		return "", fmt.Errorf("bad conversion character %%%s", strings.TrimSpace(padded[:1]))
	}
	if p.layout.Verb, p.size = text[0], size; size == 0 {
		p.size = sizes[0]
	} else if !slices.Contains(sizes, size) {
		return "", fmt.Errorf("bad byte count for conversion character %s", text[:n])
	}
	return text[n:], nil
}

// stretch repeats the last unit of a short format over the rest of the block.
func (d *hexDump) stretch() {
	for _, format := range d.formats {
		total := 0
		for _, u := range format {
			total += u.count * u.size
		}
		if last := len(format) - 1; last >= 0 && !format[last].hasCount && format[last].size > 0 {
			format[last].count += (d.blockSize - total) / format[last].size
		}
	}
}
