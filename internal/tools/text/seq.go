package text

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

var seqSpec = tool.Spec{
	Name: "seq", Usage: "[OPTION]... [FIRST [STEP]] LAST", Summary: "Count from FIRST to LAST.", Run: seq,
	Syntax: tool.InOrder, Rewrite: rewriteSeq,
	Flags: `-f, --format=FORMAT  write each number with a floating-point conversion of printf
-s, --separator=TEXT  write TEXT between the numbers, not a newline
-w, --equal-width  pad with zeros to one width`,
}

// rewriteSeq keeps a negative number from being read as a flag.
func rewriteSeq(args []string) []string {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i][0] == '-' && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case isDigit(arg[1]) || arg[1] == '.':
			return slices.Concat(args[:i], []string{"--"}, args[i:])
		case strings.HasPrefix("--format", arg), strings.HasPrefix("--separator", arg), arg[1] != '-' && strings.IndexAny(arg, "fs") == len(arg)-1:
			i++
		}
	}
	return args
}

// sequence is what seq is asked for.
type sequence struct {
	first, step, last string
	separator         string
	prefix, suffix    string
	spec              printf.Spec
}

func seq(c *tool.Call) error {
	s := sequence{first: "1", step: "1", separator: c.Value("separator", "\n")}
	switch len(c.Args) {
	case 0:
		return c.Usagef("missing operand")
	case 1:
		s.last = c.Args[0]
	case 2:
		s.first, s.last = c.Args[0], c.Args[1]
	case 3:
		s.first, s.step, s.last = c.Args[0], c.Args[1], c.Args[2]
	default:
		return atMostOperands(c, 3)
	}
	format, formatted := c.Lookup("format")
	if !formatted {
		s.chooseFormat(c.Has("equal-width"))
		if done := s.countExactly(c.Stdout); done {
			return c.Stdout.Err()
		}
	} else if err := s.parseFormat(c, format); err != nil {
		return err
	} else if c.Has("equal-width") {
		return c.Usagef("format string may not be specified when printing equal width strings")
	}
	return s.countInLongDoubles(c)
}

// cutConversion splits a format at its first percent sign that is not doubled.
func cutConversion(format string) (literal, rest string, found bool) {
	for i := 0; i < len(format); i++ {
		if format[i] == '%' {
			if i++; i == len(format) || format[i] != '%' {
				return strings.ReplaceAll(format[:i-1], "%%", "%"), format[i:], true
			}
		}
	}
	return strings.ReplaceAll(format, "%%", "%"), "", false
}

func (s *sequence) parseFormat(c *tool.Call, format string) error {
	quoted := c.QuoteValue(format)
	prefix, rest, found := cutConversion(format)
	if !found {
		return fmt.Errorf("format %s has no %% directive", quoted)
	}
	spec, n := printf.ParseLayout(rest)
	if spec.StarWidth || spec.StarPrecision {
		n = strings.IndexByte(rest, '*')
	}
	rest = strings.TrimPrefix(rest[n:], "L")
	if rest == "" {
		return fmt.Errorf("format %s ends in %%", quoted)
	}
	if spec.Verb = rest[0]; strings.IndexByte("efgaEFGA", spec.Verb) < 0 {
		return fmt.Errorf("format %s has unknown %%%s directive", quoted, rest[:1])
	}
	if s.suffix, _, found = cutConversion(rest[1:]); found {
		return fmt.Errorf("format %s has too many %% directives", quoted)
	}
	s.prefix, s.spec = prefix, spec
	return nil
}

// measure returns the columns before the point, and the digits after it, of a
// number written out in full. The precision is negative if that is not known.
func measure(number string) (whole, precision int) {
	number = strings.TrimLeft(number, " \t\n+")
	if strings.ContainsAny(number, "xX") && strings.ContainsAny(number, ".pP") {
		return 0, -1
	}
	if strings.ContainsAny(number, "xXnN") {
		return 0, 0
	}
	exponent := 0
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		n, _ := strconv.ParseInt(number[at+1:], 10, 30) // a bad number is reported later
		number, exponent = number[:at], int(n)
	}
	before, after, _ := strings.Cut(number, ".")
	if whole = len(before); before == "" || before == "-" {
		whole++
	}
	return whole + max(exponent, 0), max(len(after)-exponent, 0)
}

func (s *sequence) chooseFormat(equalWidth bool) {
	firstWhole, firstPrecision := measure(s.first)
	_, stepPrecision := measure(s.step)
	lastWhole, lastPrecision := measure(s.last)
	if min(firstPrecision, stepPrecision, lastPrecision) < 0 {
		s.spec = printf.Spec{Verb: 'g', Precision: -1}
		return
	}
	s.spec = printf.Spec{Verb: 'f', Precision: max(firstPrecision, stepPrecision)}
	if equalWidth {
		s.spec.Flags, s.spec.Width = printf.Zero, max(firstWhole, lastWhole)+s.spec.Precision+min(s.spec.Precision, 1)
	}
}

// scaled returns a plain decimal times a power of ten, if that has few enough
// digits for a long double to give the same sequence. rest is the digits that
// the scaling left behind the point.
func scaled(number string, power int) (n int64, rest string, ok bool) {
	const maxDigits = 17
	whole, fraction, _ := strings.Cut(number, ".")
	if len(whole)+max(power, len(fraction)) > maxDigits || strings.Trim(fraction, digitBytes) != "" {
		return 0, "", false
	}
	kept := min(power, len(fraction))
	n, err := strconv.ParseInt(whole+fraction[:kept]+strings.Repeat("0", power-kept), 10, 64)
	return n, strings.Trim(fraction[kept:], "0"), err == nil && strings.Trim(number, "+-.") != "" && (n != 0 || number[0] != '-')
}

// countExactly writes a sequence of short decimals, or reports that it is not one.
func (s *sequence) countExactly(out *tool.Writer) bool {
	precision := s.spec.Precision
	if precision < 0 || s.spec.Width > 64 {
		return false
	}
	x, _, firstOK := scaled(s.first, precision)
	step, _, stepOK := scaled(s.step, precision)
	last, inexact, lastOK := scaled(s.last, precision)
	// Rounding decides the sign of a zero that fractions add up to.
	if !firstOK || !stepOK || !lastOK || step == 0 || inexact != "" || precision > 0 && x != 0 && (x < 0) != (step < 0) && x%step == 0 && last/step >= 0 {
		return false
	}
	if step > 0 && x > last || step < 0 && x < last {
		return true
	}
	spec := printf.Spec{Verb: 'd', Precision: -1}
	var buffer [96]byte
	for left := (last-x)/step + 1; out.Err() == nil; {
		spec.Precision = max(precision+1, s.spec.Width-min(precision, 1))
		if x < 0 {
			spec.Precision = max(precision+1, spec.Precision-1)
		}
		text := spec.AppendInt(buffer[:0], x)
		if precision > 0 {
			text = slices.Insert(text, len(text)-precision, '.')
		}
		if out.Put(text); left == 1 {
			out.PutByte('\n')
			break
		}
		out.WriteString(s.separator)
		n := 1 + s.varyLastDigits(out, text, x, step, left-2)
		x, left = x+n*step, left-n
	}
	return true
}

// varyLastDigits writes up to limit of the terms after x, whose text is given,
// while they differ from it only in the last three digits. It returns how many.
func (s *sequence) varyLastDigits(out *tool.Writer, text []byte, x, step, limit int64) (n int64) {
	var model [32]byte
	size := len(text) + len(s.separator)
	if x < 0 {
		x, step = -x, -step
	}
	if x < 1000 || size > len(model) {
		return 0
	}
	copy(model[copy(model[:], text):], s.separator)
	places := [3]int{len(text) - 1, len(text) - 2, len(text) - 3}
	for i := s.spec.Precision; i > 0 && i < len(places); i++ {
		places[i]--
	}
	room := out.Spare()
	room = room[:cap(room)]
	at := 0
	for low := uint64(x%1000 + step); low < 1000 && n < limit && at+len(model) <= len(room); low += uint64(step) {
		term := (*[len(model)]byte)(room[at:])
		*term = model
		tens, hundreds := uint32(low)/10, uint32(low)/100
		term[places[0]&31], term[places[1]&31], term[places[2]&31] = '0'+byte(uint32(low)-10*tens), '0'+byte(tens-10*hundreds), '0'+byte(hundreds)
		at += size
		n++
	}
	out.Put(room[:at])
	return n
}

func (s *sequence) countInLongDoubles(c *tool.Call) error {
	var values [3]*big.Float
	for i, text := range [3]string{s.first, s.step, s.last} {
		value, n, inRange := printf.ParseLong(text)
		switch {
		case n == 0 || n < len(text) || !inRange && value.Big().IsInf():
			return c.Usagef("invalid floating point argument: %s", c.QuoteValue(text))
		case value.IsNaN():
			return c.Usagef("invalid %s argument: %s", c.QuoteValue("not-a-number"), c.QuoteValue(text))
		case i == 1 && value.Big().Sign() == 0:
			return c.Usagef("invalid Zero increment value: %s", c.QuoteValue(text))
		}
		values[i] = value.Big()
	}
	if !c.Has("format") && !c.Has("equal-width") && s.countLargeIntegers(c) {
		return c.Stdout.Err()
	}
	first, step, last := values[0], values[1], values[2]
	if first.Cmp(last) == step.Sign() {
		return nil
	}
	c.Must(2 * s.spec.Room())
	out := c.Stdout
	var text, previous []byte
	x, product, index := new(big.Float).Set(first), new(big.Float).SetPrec(64), new(big.Float)
	for i := int64(0); out.Err() == nil; i++ {
		if i > 0 && first.IsInf() && step.IsInf() {
			break
		} else if i > 0 {
			x.Add(first, product.Mul(index.SetInt64(i), step))
		}
		previous, text = text, s.spec.AppendLong(previous[:0], printf.LongOf(x))
		// A term that only rounding put past the end still counts.
		past := x.Cmp(last) == step.Sign()
		if past {
			shown, n, _ := printf.ParseLong(tool.String(text))
			if n < len(text) || shown.Big().Cmp(last) != 0 || bytes.Equal(text, previous) {
				break
			}
		}
		if i > 0 {
			out.WriteString(s.separator)
		}
		out.WriteString(s.prefix)
		out.Put(text)
		if out.WriteString(s.suffix); past {
			break
		}
	}
	out.PutByte('\n')
	return out.Err()
}

// countLargeIntegers writes a rising sequence of whole numbers of any length,
// or reports that it is not one.
func (s *sequence) countLargeIntegers(c *tool.Call) bool {
	x, firstOK := new(big.Int).SetString(s.first, 10)
	step, stepOK := new(big.Int).SetString(s.step, 10)
	last, bounded := new(big.Int).SetString(s.last, 10)
	if !firstOK || !stepOK || !bounded && s.last != "inf" || s.first[0] == '-' || step.Sign() < 0 || bounded && x.Cmp(last) > 0 {
		return false
	}
	for out := c.Stdout; out.Err() == nil; out.WriteString(s.separator) {
		if x.IsUint64() {
			out.Put(strconv.AppendUint(out.Spare(), x.Uint64(), 10))
		} else {
			out.Put(x.Append(out.Spare(), 10))
		}
		if x.Add(x, step); bounded && x.Cmp(last) > 0 {
			break
		}
	}
	c.Stdout.PutByte('\n')
	return true
}
