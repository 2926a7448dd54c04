package text

import (
	"fmt"
	"math"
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
	value            printf.Long
}

// powerOf returns base to the n, multiplied up one factor at a time.
func powerOf(base int64, n int) printf.Long {
	result, factor := printf.LongInt(1), printf.LongInt(base)
	for range n {
		result = result.Mul(factor)
	}
	return result
}

func (s *scaling) reaches(limit int64) bool { return s.value.Reaches(printf.LongInt(limit)) }

func fromDigits(digits string) printf.Long {
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return printf.LongInt(n)
	}
	x, _, _ := printf.ParseLong(digits)
	return x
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
	if s.value = fromDigits(whole); pointed {
		s.value = s.value.Extend(fromDigits(fraction).Quo(powerOf(10, len(fraction))))
	}
	if negative {
		s.value = s.value.Neg()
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
		s.value = s.value.Mul(powerOf(base, power))
	}
	if s.fromUnit != 1 || s.toUnit != 1 {
		s.value = s.value.Mul(printf.LongInt(s.fromUnit))
		s.value = s.value.Quo(printf.LongInt(s.toUnit))
	}
	return precision, nil
}

// roundTo rounds the value to that many digits behind the point.
func (s *scaling) roundTo(digits int) {
	scale, one := powerOf(10, digits), printf.LongInt(1)
	x := s.value.Mul(scale)
	whole, exact := x.Trunc()
	switch sign := x.Sign(); {
	case exact:
	case s.round == "nearest":
		whole, _ = x.Extend(one.Quo(printf.LongInt(2))).Trunc()
	case s.round == "from-zero", s.round == "up" && sign > 0, s.round == "down" && sign < 0:
		whole = printf.LongInt(int64(sign)).Extend(whole)
	}
	s.value = whole.Quo(scale)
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
		return spec.AppendLong(dst, s.value), nil
	}
	base, power := int64(1024), 0
	if s.to == "si" {
		base = 1000
	}
	for ; s.reaches(base); power++ {
		s.value = s.value.Quo(printf.LongInt(base))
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
		s.value = s.value.Quo(printf.LongInt(base))
		power++
	}
	if !given {
		if spec.Precision = 0; power > 0 && !s.reaches(10) {
			spec.Precision = 1
		}
	}
	if dst = spec.AppendLong(dst, s.value); power > 0 {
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
	shown := func() []byte { return printf.Spec{Verb: 'g', Precision: -1}.AppendLong(nil, s.value) }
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
