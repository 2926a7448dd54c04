package awk

import (
	"math"
	"strconv"
	"strings"
)

func isSpace(b byte) bool { return b == ' ' || b-'\t' < 5 }

// toNumber reads the number at the start of s, or gives zero.
func toNumber(s string) float64 {
	n, _ := parseNumber(s)
	return n
}

// wholeNumber reads a string that is one number, apart from white space.
func wholeNumber(s string) (float64, bool) {
	n, size := parseNumber(s)
	for size > 0 && size < len(s) && isSpace(s[size]) {
		size++
	}
	return n, size > 0 && size == len(s)
}

// parseNumber reads a decimal number and returns where it ends, or zero.
func parseNumber(s string) (n float64, end int) {
	for end < len(s) && isSpace(s[end]) {
		end++
	}
	start, sign := end, 1.0
	if end < len(s) && (s[end] == '-' || s[end] == '+') {
		if s[end] == '-' {
			sign = -1
		}
		end++
	}
	mantissa, digits, scale := int64(0), 0, 1.0
	for ; end < len(s) && isDigit(s[end]); end++ {
		mantissa, digits = mantissa*10+int64(s[end]-'0'), digits+1
	}
	if end < len(s) && s[end] == '.' {
		for end++; end < len(s) && isDigit(s[end]); end++ {
			mantissa, digits, scale = mantissa*10+int64(s[end]-'0'), digits+1, scale*10
		}
	}
	if digits == 0 {
		return parseNonFinite(s, start, sign)
	}
	exponent := exponentLength(s[end:])
	if digits <= 15 && exponent == 0 {
		if n = sign * float64(mantissa); scale > 1 {
			n /= scale // both are exact, so the quotient is rounded once
		}
		return n, end
	}
	n, _ = strconv.ParseFloat(s[start:end+exponent], 64) // out of range gives infinity, as in C
	return n, end + exponent
}

func exponentLength(s string) int {
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return 0
	}
	n := 1
	if s[1] == '+' || s[1] == '-' {
		n++
	}
	if digits := leading(s[n:], "0123456789", len(s)); digits != "" {
		return n + len(digits)
	}
	return 0
}

// parseNonFinite accepts only the four signed spellings, so that a word such
// as "nancy" or "info" is no number.
func parseNonFinite(s string, start int, sign float64) (float64, int) {
	if len(s)-start < 4 || s[start] != '+' && s[start] != '-' {
		return 0, 0
	}
	switch word := strings.TrimRight(s[start+1:], " \t\n"); {
	case strings.EqualFold(word, "inf"):
		return math.Inf(int(sign)), start + 4
	case strings.EqualFold(word, "nan"):
		return math.Copysign(math.NaN(), sign), start + 4
	}
	return 0, 0
}

// parseLiteral is parseNumber for program text and strtonum, where a number
// may also be octal or hexadecimal.
func parseLiteral(s string) (n float64, end int) {
	n, end = parseNumber(s)
	base, digits := 8.0, s[:end]
	if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' && leading(s[2:], hexDigits, 1) != "" {
		base, digits = 16, leading(s[2:], hexDigits, len(s))
		end = 2 + len(digits)
	} else if end < 2 || s[0] != '0' || leading(digits, octalDigits, end) != digits {
		return n, end
	}
	n = 0
	for _, digit := range []byte(digits) {
		n = n*base + float64(strings.IndexByte(hexDigits, digit|0x20))
	}
	return n, end
}

// asInt64 converts a number that is an integer and fits.
func asInt64(n float64) (int64, bool) {
	i := int64(n)
	return i, float64(i) == n && n < 1<<63
}

// appendNumber appends an integer in full, and any other number by the format.
func (m *machine) appendNumber(dst []byte, n float64, f *format) []byte {
	if i, ok := asInt64(n); ok {
		return strconv.AppendInt(dst, i, 10)
	}
	if name := nonFiniteName(n); name != "" {
		return append(dst, name...)
	}
	if n == math.Trunc(n) {
		return strconv.AppendFloat(dst, n, 'f', 0, 64)
	}
	if m.converting { // the format has a %s
		return strconv.AppendFloat(dst, n, 'g', 6, 64)
	}
	m.converting = true
	m.digits = m.appendFormat(m.digits[:0], f, []value{number(n)})
	m.converting = false
	return append(dst, m.digits...)
}

func nonFiniteName(n float64) string {
	name := "-inf+inf"
	if math.IsNaN(n) {
		name = "-nan+nan"
	} else if !math.IsInf(n, 0) {
		return ""
	}
	if math.Signbit(n) {
		return name[:4]
	}
	return name[4:]
}

// power multiplies out an integer exponent, which rounds as gawk does.
func power(base, exponent float64) float64 {
	count, ok := asInt64(math.Abs(exponent))
	if !ok {
		return invalidAsC(math.Pow(base, exponent), base+exponent)
	}
	result := 1.0
	for ; count > 0; count >>= 1 {
		if count&1 != 0 {
			result *= base
		}
		base *= base
	}
	if exponent < 0 {
		return 1 / result
	}
	return result
}

// invalidAsC gives the NaN of an invalid operation the sign that it has on x86-64.
func invalidAsC(result, argument float64) float64 {
	if math.IsNaN(argument) {
		return argument
	}
	if math.IsNaN(result) {
		return math.Copysign(result, -1)
	}
	return result
}

func remainder(a, b float64) float64 {
	if x, ok := asInt64(a); ok && x > 0 {
		if y, ok := asInt64(b); ok {
			return float64(x % y)
		}
	}
	return invalidAsC(math.Mod(a, b), a)
}
