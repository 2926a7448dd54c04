package text

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

const unitLetters = "KMGTPEZY"

// scaling is numfmt's arithmetic. It rounds at each step as long doubles do,
// since that decides whether 1.1K counts as more than 1100.
type scaling struct {
	from, to, round  string
	fromUnit, toUnit int64
	spec             printf.Spec
	// Kept from number to number, to save allocating them.
	value, operand, result, fraction big.Float
}

// long sets z, a long double, to n.
func long(z *big.Float, n int64) *big.Float { return z.SetPrec(64).SetInt64(n) }

// apply replaces the value with op(value, operand).
func (s *scaling) apply(op func(z, x, y *big.Float) *big.Float, operand *big.Float) {
	s.value.Set(op(s.result.SetPrec(64), &s.value, operand))
}

// power returns base to the n, multiplied up one factor at a time.
func (s *scaling) power(base int64, n int) *big.Float {
	exact := int64(1)
	for ; n > 0 && exact <= math.MaxInt64/base; n-- {
		exact *= base
	}
	for long(&s.operand, exact); n > 0; n-- {
		s.operand.Mul(&s.operand, long(new(big.Float), base))
	}
	return &s.operand
}

func (s *scaling) reaches(limit int64) bool {
	if s.value.Sign() < 0 {
		return s.value.Cmp(long(&s.operand, -limit)) <= 0
	}
	return s.value.Cmp(long(&s.operand, limit)) >= 0
}

func setDigits(z *big.Float, digits string) {
	if n, err := strconv.ParseUint(cmp.Or(digits, "0"), 10, 64); err == nil {
		z.SetPrec(64).SetUint64(n)
	} else {
		z.SetPrec(64).SetString(digits)
	}
}

// parse sets the value, and returns how many digits it had behind the point.
func (s *scaling) parse(c *tool.Call, text string) (precision int, err error) {
	const maxDigits, maxFraction = 27, 1000
	unsigned, negative := strings.CutPrefix(text, "-")
	whole, rest := leadingDigits(unsigned)
	fraction := ""
	rest, pointed := strings.CutPrefix(rest, ".")
	if pointed {
		fraction, rest = leadingDigits(rest)
	}
	switch {
	case pointed && fraction == "", !pointed && whole == "":
		return 0, fmt.Errorf("invalid number: %s", c.QuoteValue(text))
	case len(strings.TrimLeft(whole, "0")) > maxDigits, len(strings.TrimLeft(fraction, "0")) > maxDigits, len(fraction) > maxFraction:
		return 0, fmt.Errorf("value too large to be converted: %s", c.QuoteValue(text))
	}
	if setDigits(&s.value, strings.TrimLeft(whole, "0")); pointed {
		setDigits(&s.fraction, fraction)
		s.apply((*big.Float).Add, s.fraction.Quo(&s.fraction, s.power(10, len(fraction))))
	}
	if negative {
		s.value.Neg(&s.value)
	}
	base, power := int64(1000), 0
	if precision = len(fraction); rest != "" {
		if rest = strings.TrimLeft(rest, " \t"); rest != "" {
			if power = strings.IndexByte(unitLetters, rest[0]) + 1; power == 0 {
				return 0, fmt.Errorf("invalid suffix in input: %s", c.QuoteValue(text))
			}
			rest = rest[1:]
		}
		if precision = 0; s.from == "none" {
			return 0, fmt.Errorf("rejecting suffix in input: %s (consider using --from)", c.QuoteValue(text))
		}
	}
	marked := false
	if s.from == "auto" || s.from == "iec-i" {
		rest, marked = strings.CutPrefix(rest, "i")
	}
	switch {
	case s.from == "iec-i" && !marked:
		return 0, fmt.Errorf("missing 'i' suffix in input: %s (e.g Ki/Mi/Gi)", c.QuoteValue(text))
	case rest != "":
		return 0, fmt.Errorf("invalid suffix in input %s: %s", c.QuoteValue(text), c.QuoteValue(rest))
	case marked || s.from == "iec":
		base = 1024
	}
	if power > 0 {
		s.apply((*big.Float).Mul, s.power(base, power))
	}
	if s.fromUnit != 1 || s.toUnit != 1 {
		s.apply((*big.Float).Mul, long(&s.operand, s.fromUnit))
		s.apply((*big.Float).Quo, long(&s.operand, s.toUnit))
	}
	return precision, nil
}

// roundTo rounds the value to that many digits behind the point.
func (s *scaling) roundTo(digits int) {
	s.apply((*big.Float).Mul, s.power(10, digits))
	sign := int64(s.value.Sign())
	if s.round == "nearest" && !s.value.IsInt() {
		s.apply((*big.Float).Add, s.operand.SetFloat64(float64(sign)/2))
	}
	if sign == 0 || !s.value.IsInt() {
		n, accuracy := s.value.Int64() // what has a fraction fits
		if accuracy != big.Exact && (s.round == "from-zero" || s.round == "up" && sign > 0 || s.round == "down" && sign < 0) {
			n += sign
		}
		long(&s.value, n)
	}
	if digits > 0 {
		s.apply((*big.Float).Quo, s.power(10, digits))
	}
}

// convert appends the number that text stands for, in the unit wanted.
func (s *scaling) convert(c *tool.Call, dst []byte, text string) ([]byte, error) {
	precision, err := s.parse(c, text)
	if err != nil {
		return dst, err
	}
	spec, given := s.spec, s.spec.Precision >= 0
	if !given {
		spec.Precision = precision
	}
	if err := s.checkSize(spec.Precision); err != nil {
		return dst, err
	}
	if s.to == "none" {
		s.roundTo(spec.Precision)
		return spec.AppendLong(dst, printf.LongOf(&s.value)), nil
	}
	base, power := int64(1024), 0
	if s.to == "si" {
		base = 1000
	}
	for ; s.reaches(base); power++ {
		s.apply((*big.Float).Quo, long(&s.operand, base))
	}
	switch {
	case given:
		s.roundTo(min(3*power, spec.Precision))
	case s.reaches(10):
		s.roundTo(0)
	default:
		s.roundTo(1)
	}
	if s.reaches(base) {
		s.apply((*big.Float).Quo, long(&s.operand, base))
		power++
	}
	if !given {
		if spec.Precision = 0; power > 0 && !s.reaches(10) {
			spec.Precision = 1
		}
	}
	if dst = spec.AppendLong(dst, printf.LongOf(&s.value)); power > 0 {
		if dst = append(dst, unitLetters[min(power, len(unitLetters))-1]); s.to == "iec-i" {
			dst = append(dst, 'i')
		}
	}
	return dst, nil
}

// checkSize refuses a value with more digits than a long double or the units cover.
func (s *scaling) checkSize(precision int) error {
	const exactDigits, largestExponent = 18, 26
	size, _ := s.value.Float64()
	exponent := 0
	for size = math.Abs(size); size >= 10; size /= 10 {
		exponent++
	}
	shown := func() []byte { return printf.Spec{Verb: 'g', Precision: -1}.AppendLong(nil, printf.LongOf(&s.value)) }
	switch {
	case s.to == "none" && exponent+precision > exactDigits && precision > 0:
		return fmt.Errorf("value/precision too large to be printed: '%s/%d' (consider using --to)", shown(), precision)
	case s.to == "none" && exponent > exactDigits:
		return fmt.Errorf("value too large to be printed: '%s' (consider using --to)", shown())
	case exponent > largestExponent:
		return fmt.Errorf("value too large to be printed: '%s' (cannot handle values > 999Y)", shown())
	}
	return nil
}
