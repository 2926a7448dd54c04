package value

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
)

// exactDigits is how many decimal digits always survive a trip through a float.
const exactDigits = 15

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// ParseNumber reads a number as jq does, or returns an absent value. The number
// keeps its literal wherever a float would print differently.
func (h *Heap) ParseNumber(text string) Value {
	unsigned, negative := strings.CutPrefix(text, "-")
	if f, ok := shortDecimal(unsigned); ok {
		if negative {
			f = -f
		}
		return Float(f)
	}
	d, ok := parseDecimal(text)
	if !ok {
		return specialNumber(text)
	}
	const maxExponent = 999_999_999
	if adjusted := d.exponent + len(d.digits) - 1; adjusted > maxExponent || adjusted < -maxExponent {
		return Float(textual(KindNumber, text).literalFloat())
	}
	h.AllocText(len(text) + 8)
	return textual(KindNumber, d.String())
}

// shortDecimal reads the common numbers that print the same from a float.
func shortDecimal(text string) (float64, bool) {
	if text == "" || len(text) > exactDigits {
		return 0, false
	}
	digits, point := int64(0), -1
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if point < 0 {
		return float64(digits), true
	}
	f := float64(digits) / powersOfTen[len(text)-1-point]
	return f, digits%10 != 0 && f >= 1e-4
}

func specialNumber(text string) Value {
	sign := 1
	if text != "" && (text[0] == '-' || text[0] == '+') {
		sign, text = int(','-int8(text[0])), text[1:]
	}
	switch {
	case strings.EqualFold(text, "nan"):
		return Float(math.NaN())
	case strings.EqualFold(text, "inf"), strings.EqualFold(text, "infinity"):
		return Float(math.Inf(sign))
	}
	return Value{}
}

// decimal is digits times ten to the exponent.
type decimal struct {
	negative bool
	digits   string // without leading zeros, so empty for zero
	exponent int
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

func parseDecimal(text string) (d decimal, ok bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		d.negative, text = text[0] == '-', text[1:]
	}
	whole, text := cutDigits(text)
	fraction := ""
	if text != "" && text[0] == '.' {
		fraction, text = cutDigits(text[1:])
	}
	if whole == "" && fraction == "" {
		return d, false
	}
	if text != "" {
		exponent, err := strconv.ParseInt(text[1:], 10, 31)
		if text[0]|0x20 != 'e' || err != nil && exponent == 0 {
			return d, false
		}
		d.exponent = int(exponent)
	}
	d.digits = strings.TrimLeft(whole+fraction, "0")
	d.exponent -= len(fraction)
	return d, true
}

// String is the "scientific string" of the General Decimal Arithmetic specification.
func (d decimal) String() string {
	out, digits := make([]byte, 0, 32), cmp.Or(d.digits, "0")
	if d.negative {
		out = append(out, '-')
	}
	point := len(digits) + d.exponent
	if d.exponent <= 0 && point > -6 {
		return string(appendPlain(out, digits, point))
	}
	out = append(appendPlain(out, digits, 1), 'E')
	if point > 0 {
		out = append(out, '+')
	}
	return string(strconv.AppendInt(out, int64(point-1), 10))
}

// appendPlain writes digits with the decimal point after that many of them.
func appendPlain(out []byte, digits string, point int) []byte {
	const zeros = "0000000000000000"
	switch {
	case point <= 0:
		return append(append(append(out, "0."...), zeros[:-point]...), digits...)
	case point >= len(digits):
		return append(append(out, digits...), zeros[:point-len(digits)]...)
	}
	return append(append(append(out, digits[:point]...), '.'), digits[point:]...)
}

func (v Value) literalFloat() float64 {
	f, _ := strconv.ParseFloat(v.Text(), 64) // out of range, it is the infinity that jq uses
	return f
}

// appendFloat writes the shortest digits that read back as f, laid out as jq does.
func appendFloat(out []byte, f float64) []byte {
	if n := int64(f); float64(n) == f && n != 0 && n < 1e15 && n > -1e15 {
		return strconv.AppendInt(out, n, 10)
	}
	if math.IsNaN(f) {
		return append(out, "null"...)
	}
	if size := math.Abs(f); size >= 1e-4 && size < 1e15 {
		return strconv.AppendFloat(out, f, 'f', -1, 64)
	}
	f = max(min(f, math.MaxFloat64), -math.MaxFloat64)
	var room [32]byte
	scientific := strconv.AppendFloat(room[:0], f, 'e', -1, 64)
	mantissa, power, _ := bytes.Cut(bytes.TrimPrefix(scientific, []byte("-")), []byte("e"))
	exponent, _ := strconv.Atoi(string(power)) // AppendFloat wrote it
	if digits := max(len(mantissa)-1, 1); exponent < -4 || exponent >= digits+15 {
		return append(out, scientific...)
	}
	return strconv.AppendFloat(out, f, 'f', -1, 64)
}

// Negate returns a number with the other sign, keeping its literal.
func (h *Heap) Negate(v Value) Value {
	if v.IsFloat() {
		return Float(0 - v.Float())
	}
	text, negative := strings.CutPrefix(v.Text(), "-")
	if d, _ := parseDecimal(text); !negative && d.digits != "" {
		h.AllocText(len(text) + 1)
		text = "-" + text
	}
	return textual(KindNumber, text)
}

// compareNumbers puts NaN below everything, itself included, and tells apart
// literals that round to the same float.
func compareNumbers(a, b Value) int {
	x, y := a.Float(), b.Float()
	switch {
	case x < y || x != x:
		return -1
	case x > y || y != y:
		return 1
	case a.IsFloat() || b.IsFloat() || a.Text() == b.Text():
		return 0
	}
	p, _ := parseDecimal(a.Text())
	q, _ := parseDecimal(b.Text())
	if order := cmp.Compare(p.sign(), q.sign()); order != 0 {
		return order
	}
	return p.sign() * cmp.Or(
		cmp.Compare(len(p.digits)+p.exponent, len(q.digits)+q.exponent),
		strings.Compare(strings.TrimRight(p.digits, "0"), strings.TrimRight(q.digits, "0")))
}

func (d decimal) sign() int {
	switch {
	case d.digits == "":
		return 0
	case d.negative:
		return -1
	}
	return 1
}
