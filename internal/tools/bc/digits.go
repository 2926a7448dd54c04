package bc

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

// directDigits is how many digits math/big converts in one call.
const directDigits = 4096

const digitNames = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// parse reads a constant. A lone digit has its own value in every base; in
// longer constants a digit that is too large counts as the largest.
func (c *calculator) parse(text string, base int) number {
	whole, fraction, _ := strings.Cut(text, ".")
	if trimmed := strings.TrimLeft(whole, "0"); len(trimmed) == 1 && fraction == "" {
		return c.integer(strings.Index(digitNames, trimmed))
	}
	n := number{c.parseDigits(whole+fraction, base), len(fraction)}
	if base != 10 && n.scale > 0 {
		n.digits = c.quotient(c.product(n.digits, c.ten(n.scale)), c.power(big.NewInt(int64(base)), int64(n.scale)))
	}
	return n
}

func (c *calculator) parseDigits(text string, base int) *big.Int {
	n := c.room(int(float64(len(text)) * math.Log2(float64(base))))
	if len(text) > directDigits {
		low := len(text) / 2
		high := c.product(c.parseDigits(text[:len(text)-low], base), c.power(big.NewInt(int64(base)), int64(low)))
		return n.Add(high, c.parseDigits(text[len(text)-low:], base))
	}
	n.SetString("0"+strings.Map(func(r rune) rune { return min(r, rune(digitNames[base-1])) }, text), base)
	return n
}

// output breaks long lines with a backslash.
type output struct {
	*tool.Writer
	width, column int // a width of 0 means no breaks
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
	powers  map[int]*big.Int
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
	whole := c.rescale(n, 0)
	w.digits(whole.digits, int(float64(whole.digits.BitLen())/math.Log2(float64(base)))+2)
	if n.scale == 0 {
		return
	}
	fraction, count := c.subtract(n, whole).digits, n.scale
	if base != 10 { // as many digits as make the step no coarser than the decimal one
		count = int(float64(n.scale) / math.Log10(float64(base)))
		for w.weight(count).Cmp(c.ten(n.scale)) < 0 {
			count++
		}
		fraction = c.quotient(c.product(fraction, w.weight(count)), c.ten(n.scale))
	}
	out.write(".")
	w.leading, w.joined = false, true
	w.digits(fraction, count)
}

func (w *numeral) weight(place int) *big.Int {
	if w.powers == nil {
		w.powers = map[int]*big.Int{}
	}
	if w.powers[place] == nil {
		w.powers[place] = w.power(big.NewInt(int64(w.base)), int64(place))
	}
	return w.powers[place]
}

// digits writes n as count digits.
func (w *numeral) digits(n *big.Int, count int) {
	switch {
	case w.leading && n.Sign() == 0:
		return
	case w.base <= 16 && count <= directDigits:
		text := n.Append(nil, w.base)
		if !w.leading {
			w.out.write(strings.Repeat("0", count-len(text)))
		}
		w.out.write(tool.String(bytes.ToUpper(text)))
	case count == 1:
		if !w.joined {
			w.out.write(" ")
		}
		w.out.write(string(printf.Spec{Precision: len(strconv.Itoa(w.base - 1))}.AppendInt(nil, n.Int64())))
	default:
		high, low := w.room(n.BitLen()).QuoRem(n, w.weight(count/2), new(big.Int))
		w.digits(high, count-count/2)
		w.digits(low, count/2)
	}
	w.leading, w.joined = false, false
}
