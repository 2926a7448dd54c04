package printf

import (
	"math"
	"math/big"
	"math/bits"
	"strings"
)

// Long is an x86-64 long double, in which printf and seq hold their numbers.
// Its 64-bit mantissa decides how a tie such as 2.675 is rounded.
type Long struct {
	mantissa uint64 // has its top bit set, unless the number is tiny or zero
	exponent int    // the value is mantissa × 2^exponent
	negative bool
	class    class
}

type class uint8

const (
	finite class = iota
	infinite
	notANumber
)

const minExponent, maxExponent = -16445, 16320

const maxPower = 19

var powersOfTen = [maxPower + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// IsNaN reports whether x is not a number.
func (x Long) IsNaN() bool { return x.class == notANumber }

// Float64 returns x as a double, and whether that lost nothing.
func (x Long) Float64() (f float64, exact bool) {
	switch x.class {
	case notANumber:
		f, exact = math.NaN(), true
	case infinite:
		f, exact = math.Inf(1), true
	case finite:
		f = math.Ldexp(float64(x.mantissa), x.exponent)
		lowest, top := x.exponent+bits.TrailingZeros64(x.mantissa), x.exponent+bits.Len64(x.mantissa)
		exact = x.mantissa == 0 || top-lowest <= 53 && lowest >= -1074 && top <= 1024
	}
	if x.negative {
		f = -f
	}
	return f, exact
}

// Big returns x, which must be a number, with the precision of a long double.
// Arithmetic on the result rounds as the processor's does.
func (x Long) Big() *big.Float {
	f := new(big.Float).SetUint64(x.mantissa)
	if f.SetMantExp(f, x.exponent); x.class == infinite {
		f.SetInf(false)
	}
	if x.negative {
		f.Neg(f)
	}
	return f
}

// LongOf rounds f to a long double.
func LongOf(f *big.Float) Long {
	x := Long{negative: f.Signbit()}
	rounded := new(big.Float).SetPrec(64).Abs(f)
	if x.exponent = max(rounded.MantExp(nil)-64, minExponent); f.IsInf() || x.exponent > maxExponent {
		return Long{negative: x.negative, class: infinite}
	}
	rounded.SetMantExp(rounded, -x.exponent)
	if x.exponent == minExponent {
		rounded.Add(rounded, big.NewFloat(0.5))
	}
	x.mantissa, _ = rounded.Uint64()
	return x
}

// ParseLong is strtold: it reads the longest prefix of s that is a number and
// returns its length, which is 0 if there is none.
func ParseLong(s string) (x Long, n int, inRange bool) {
	i, negative := skipSign(s)
	switch rest := s[i:]; {
	case hasPrefixFold(rest, "infinity"):
		x.class, n, inRange = infinite, len("infinity"), true
	case hasPrefixFold(rest, "inf"):
		x.class, n, inRange = infinite, len("inf"), true
	case hasPrefixFold(rest, "nan"):
		x.class, n, inRange = notANumber, len("nan"), true
	case hasPrefixFold(rest, "0x"):
		if x, n, inRange = parseDigits(rest[2:], 16); n > 0 {
			n++
		}
		n++
	default:
		if x, n, inRange = parseDigits(rest, 10); n == 0 {
			return x, 0, true
		}
	}
	x.negative = negative
	return x, i + n, inRange
}

func hasPrefixFold(s, lower string) bool {
	return len(s) >= len(lower) && s[0]|' ' == lower[0] && strings.EqualFold(s[:len(lower)], lower)
}

// skipSign passes the blanks and the sign that may start a number.
func skipSign(s string) (i int, negative bool) {
	for i < len(s) && (s[i] == ' ' || s[i]-'\t' < 5) {
		i++
	}
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		return i + 1, s[i] == '-'
	}
	return i, false
}

func digitValue(b byte) uint64 {
	switch {
	case b-'0' < 10:
		return uint64(b - '0')
	case (b|' ')-'a' < 6:
		return uint64((b|' ')-'a') + 10
	}
	return 16
}

func skipDigits(s string, i int, base uint64) int {
	for i < len(s) && digitValue(s[i]) < base {
		i++
	}
	return i
}

// parseDigits reads digits, a fraction and an exponent.
func parseDigits(s string, base uint64) (x Long, n int, inRange bool) {
	n = skipDigits(s, 0, base)
	whole, fraction := s[:n], ""
	if n < len(s) && s[n] == '.' {
		n = skipDigits(s, n+1, base)
		fraction = s[len(whole)+1 : n]
	}
	if whole == "" && fraction == "" {
		return x, 0, true
	}
	exponent, marker := 0, byte('e')
	if base == 16 {
		marker = 'p'
	}
	if n+1 < len(s) && s[n]|' ' == marker {
		first := n + 1
		if s[first] == '-' || s[first] == '+' {
			first++
		}
		if count, star, end := parseCount(s, first); !star && end > first {
			if exponent = count; s[n+1] == '-' {
				exponent = -count
			}
			n = end
		}
	}
	if scale := len(fraction) - exponent; base == 10 && len(whole)+len(fraction) <= maxPower && uint(scale) <= maxPower {
		var value uint64
		for _, part := range [...]string{whole, fraction} {
			for i := range len(part) {
				value = value*10 + uint64(part[i]-'0')
			}
		}
		return quotient(value, powersOfTen[scale]), n, true
	}
	x, inRange = fromDigits(whole+fraction, int(base), len(fraction), exponent)
	return x, n, inRange
}

// quotient returns a/b, correctly rounded.
func quotient(a, b uint64) Long {
	if a == 0 {
		return Long{}
	}
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	high, low, divisor := a<<shiftA, uint64(0), b<<shiftB
	x := Long{exponent: shiftB - shiftA - 64}
	if high >= divisor {
		high, low = high>>1, high<<63
		x.exponent++
	}
	var rest uint64
	x.mantissa, rest = bits.Div64(high, low, divisor)
	if short := divisor - rest; rest > short || rest == short && x.mantissa&1 != 0 {
		if x.mantissa++; x.mantissa == 0 {
			x.mantissa, x.exponent = 1<<63, x.exponent+1
		}
	}
	return x
}

// fromDigits converts digits, of which the last scale follow the point.
func fromDigits(digits string, base, scale, exponent int) (x Long, inRange bool) {
	if digits = strings.TrimLeft(digits, "0"); digits == "" {
		return x, true
	}
	if excess := len(digits) - exactDigits; excess > 1 { // the rest can only break a tie
		sticky := "0"
		if strings.Trim(digits[exactDigits:], "0") != "" {
			sticky = "1"
		}
		digits, scale = digits[:exactDigits]+sticky, scale-excess+1
	}
	integer, _ := new(big.Int).SetString(digits, base) // the caller checked them
	value := new(big.Float).SetInt(integer)
	if base == 16 {
		value.SetMantExp(value, max(min(exponent-4*scale, 1<<20), -1<<20))
	} else {
		const beyondRange = 5000
		exponent = max(min(exponent-scale, beyondRange), -beyondRange-len(digits))
		power := new(big.Float).SetInt(integer.Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
		if result := new(big.Float).SetPrec(64); exponent < 0 {
			value = result.Quo(value, power)
		} else {
			value = result.Mul(value, power)
		}
	}
	x = LongOf(value)
	return x, x.class == finite && x.mantissa >= 1<<63
}
