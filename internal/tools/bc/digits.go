package bc

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	wordDigits   = 11   // make a small integer in every base
	directDigits = 4096 // are written by one call into math/big
)

const digitNames = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// parse reads a constant. A lone digit has its own value in every base; in
// longer constants a digit that is too large counts as the largest.
func (c *calculator) parse(text string, base int) number {
	whole, fraction, _ := strings.Cut(text, ".")
	if trimmed := strings.TrimLeft(whole, "0"); len(trimmed) == 1 && fraction == "" {
		return decimal(strings.Index(digitNames, trimmed), 0)
	}
	n := number{c.parseDigits(whole+fraction, base), len(fraction)}
	if base != 10 && n.scale > 0 {
		n.digits = c.quotient(c.product(n.digits, c.ten(n.scale)), c.power(small(base), int64(n.scale)))
	}
	return n
}

func (c *calculator) parseDigits(text string, base int) integer {
	c.room(len(text) * (bits.Len(uint(base)) - 1))
	if len(text) > wordDigits {
		high, low := text[:len(text)/2], text[len(text)/2:]
		return c.sum(c.product(c.parseDigits(high, base), c.power(small(base), int64(len(low)))), c.parseDigits(low, base))
	}
	var n int64
	for i := range len(text) {
		n = n*int64(base) + int64(min(strings.IndexByte(digitNames, text[i]), base-1))
	}
	return integer{small: n}
}

// output breaks long lines with a backslash.
type output struct {
	*tool.Writer
	width, column int    // a width of 0 means no breaks
	digits        []byte // scratch
}

func newOutput(c *tool.Call) output {
	length, err := strconv.Atoi(c.Getenv("BC_LINE_LENGTH"))
	if err != nil || length < 3 && length != 0 {
		length = 70
	}
	return output{Writer: c.Stdout, width: max(length-len("\\\n"), 0)}
}

func (o *output) write(text string) {
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		for o.width > 0 && o.column+len(line) > o.width {
			o.WriteString(line[:o.width-o.column])
			o.WriteString("\\\n")
			line, o.column = line[o.width-o.column:], 0
		}
		o.WriteString(line)
		if o.column += len(line); ended {
			o.PutByte('\n')
			o.column = 0
		}
	}
}

// numeral writes one number. Above base 16, each digit is a decimal number after a blank.
type numeral struct {
	*calculator
	out     *output
	base    int
	powers  map[int]integer
	leading bool // zeros are being left out
	joined  bool // the next digit has no blank before it
}

func (c *calculator) print(out *output, n number, base int) {
	if n.sign() == 0 {
		out.write("0")
		return
	}
	if n.sign() < 0 {
		out.write("-")
		n = c.negate(n)
	}
	w := numeral{calculator: c, out: out, base: base, leading: true}
	whole, fraction := c.split(n.digits, c.ten(n.scale))
	w.digits(whole, whole.bitLen()/(bits.Len(uint(base))-1)+1)
	if n.scale == 0 {
		return
	}
	count := n.scale
	if base != 10 { // as many digits as make the step no coarser than the decimal one
		count = int(float64(n.scale) / math.Log10(float64(base)))
		for c.order(w.weight(count), c.ten(n.scale)) < 0 {
			count++
		}
		fraction = c.quotient(c.product(fraction, w.weight(count)), c.ten(n.scale))
	}
	out.write(".")
	w.leading, w.joined = false, true
	w.digits(fraction, count)
}

func (w *numeral) weight(place int) integer {
	if w.powers == nil {
		w.powers = map[int]integer{}
	}
	if w.powers[place] == (integer{}) {
		w.powers[place] = w.power(small(w.base), int64(place))
	}
	return w.powers[place]
}

// digits writes n as count digits.
func (w *numeral) digits(n integer, count int) {
	switch {
	case w.leading && n.sign() == 0:
		return
	case w.base <= 16 && count <= directDigits:
		if w.out.digits = n.append(w.out.digits[:0], w.base); !w.leading {
			w.out.write(strings.Repeat("0", count-len(w.out.digits)))
		}
		w.out.write(strings.ToUpper(tool.String(w.out.digits)))
	case count == 1:
		if !w.joined {
			w.out.write(" ")
		}
		w.out.write(string(printf.Spec{Precision: len(strconv.Itoa(w.base - 1))}.AppendInt(nil, n.small)))
	default:
		high, low := w.split(n, w.weight(count/2))
		w.digits(high, count-count/2)
		w.digits(low, count/2)
	}
	w.leading, w.joined = false, false
}
