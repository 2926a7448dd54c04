package sorting

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// decimal is a number of any length: 0.DIGITS times ten to the exponent.
type decimal struct {
	negative bool
	// digits starts with one that is not zero, and may hold the decimal point.
	digits   []byte
	exponent int
}

// parseDecimal reads -?DIGITS[.DIGITS], and returns its length. What is not a
// number is zero.
func parseDecimal(text []byte) (d decimal, length int) {
	i := 0
	if len(text) > 0 && text[0] == '-' {
		d.negative, i = true, 1
	}
	for i < len(text) && text[i] == '0' {
		i++
	}
	start := i
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	if d.exponent = i - start; i < len(text) && text[i] == '.' {
		if i++; d.exponent == 0 {
			for ; i < len(text) && text[i] == '0'; i++ {
				d.exponent--
			}
			start = i
		}
		for i < len(text) && isDigit(text[i]) {
			i++
		}
	}
	d.digits = text[start:i]
	return d, i
}

// appendKey appends the exponent and then the digits, two to a byte, all
// inverted if the number is negative.
func (d *decimal) appendKey(key []byte) []byte {
	const zero, tiny, exponentZero, huge = 0x80, 0x81, 0xA0, 0xFF
	digits := d.digits
	for n := len(digits); n > 0 && digits[n-1] <= '0'; n-- {
		digits = digits[:n-1]
	}
	if len(digits) == 0 {
		return append(key, zero)
	}
	start := len(key)
	header := min(max(exponentZero+d.exponent, tiny), huge)
	if key = append(key, byte(header)); header == tiny || header == huge {
		key = binary.BigEndian.AppendUint64(key, uint64(d.exponent))
	}
	// Digits count from one, so that the zero that ends them comes first.
	var pair byte
	for _, b := range digits {
		switch {
		case b == '.':
		case pair == 0:
			pair = (b - '0' + 1) << 4
		default:
			key, pair = append(key, pair|(b-'0'+1)), 0
		}
	}
	if key = append(key, pair); d.negative {
		for i := start; i < len(key); i++ {
			key[i] = ^key[i]
		}
	}
	return key
}

// appendSizeKey orders by the unit first, so 2000K comes before 1M.
func appendSizeKey(key, text []byte) []byte {
	d, length := parseDecimal(text)
	unit := 0
	if len(d.digits) > 0 && length < len(text) {
		if unit = strings.IndexByte("KMGTPEZY", text[length]) + 1; text[length] == 'k' {
			unit = 1
		}
	}
	if d.negative {
		unit = -unit
	}
	return d.appendKey(append(key, byte(0x80+unit)))
}

// The classes of -g, in order.
const (
	notANumber = iota
	nan
	negativeNaN
	negativeInfinity
	finite
	infinity
)

// appendFloatKey orders what strtold reads. Decimals compare exactly, which
// tells apart all that long doubles do.
func appendFloatKey(key, text []byte) []byte {
	const maxExponent, minExponent = 4933, -4950
	text = bytes.TrimLeft(text, " \t\n\v\f\r")
	negative := len(text) > 0 && text[0] == '-'
	if negative || len(text) > 0 && text[0] == '+' {
		text = text[1:]
	}
	signed := func(plus, minus byte) []byte {
		if negative {
			return append(key, minus)
		}
		return append(key, plus)
	}
	if first := bytes.TrimPrefix(text, []byte{'.'}); len(first) == 0 || !isDigit(first[0]) {
		switch word := tool.String(text[:min(len(text), 3)]); {
		case strings.EqualFold(word, "inf"):
			return signed(infinity, negativeInfinity)
		case strings.EqualFold(word, "nan"):
			return signed(nan, negativeNaN)
		}
		return append(key, notANumber)
	}
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		text = hexToDecimal(text)
	}
	d, length := parseDecimal(text)
	if length < len(text) && text[length]|0x20 == 'e' {
		d.exponent += parseExponent(text[length+1:])
	}
	if d.negative = negative; d.exponent > maxExponent && len(d.digits) > 0 {
		return signed(infinity, negativeInfinity)
	}
	if d.exponent < minExponent {
		d.digits = nil
	}
	return d.appendKey(append(key, finite))
}

func parseExponent(text []byte) int {
	end := 0
	for end < len(text) && (isDigit(text[end]) || end == 0 && (text[0] == '-' || text[0] == '+')) {
		end++
	}
	n, _ := strconv.ParseInt(tool.String(text[:end]), 10, 30) // none is zero, and too much saturates
	return int(n)
}

func hexToDecimal(text []byte) []byte {
	const hexDigits = "0123456789abcdefABCDEF"
	rest := bytes.TrimLeft(text[2:], hexDigits)
	if n, err := strconv.ParseUint(tool.String(text[2:len(text)-len(rest)]), 16, 64); err == nil && (len(rest) == 0 || rest[0] != '.' && rest[0]|0x20 != 'p') {
		return strconv.AppendUint(nil, n, 10)
	}
	rest = bytes.TrimLeft(bytes.TrimPrefix(rest, []byte{'.'}), hexDigits)
	exponent := 0
	if len(rest) > 0 && rest[0]|0x20 == 'p' {
		exponent = parseExponent(rest[1:])
	}
	value, _ := strconv.ParseFloat(string(text[:len(text)-len(rest)])+"p"+strconv.Itoa(exponent), 64) // a bare 0x is zero
	return strconv.AppendFloat(nil, min(value, math.MaxFloat64), 'e', 25, 64)
}
