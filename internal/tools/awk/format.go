package awk

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

// format is a parsed printf format.
type format struct {
	source      string
	conversions []conversion
	tail        string
	charged     int
}

type conversion struct {
	before   string
	spec     printf.Spec
	argument int // from 1, if the conversion names it
	offset   int // of the verb
}

// setFormat parses a format, unless f holds it already.
func (m *machine) setFormat(f *format, source string) {
	if source == f.source {
		return
	}
	cost := len(source) + 160*strings.Count(source, "%")
	m.c.Must(cost)
	m.c.Release(f.charged)
	source = strings.Clone(source)
	*f = format{source: source, charged: cost}
	literal := 0
	for i := 0; i < len(source); i++ {
		if source[i] != '%' {
			continue
		}
		next := conversion{before: source[literal:i]}
		rest := source[i+1:]
		if digits := leading(rest, "0123456789", 9); digits != "" && strings.HasPrefix(rest[len(digits):], "$") {
			next.argument, _ = strconv.Atoi(digits)
			rest = rest[len(digits)+1:]
		}
		spec, size := printf.ParseSpec(rest)
		i = len(source) - len(rest) + size - 1
		if spec.Verb != 0 && strings.IndexByte("%csdiouxXeEfFgGaA", spec.Verb) >= 0 { // anything else is text
			next.spec, next.offset, literal = spec, i, i+1
			f.conversions = append(f.conversions, next)
		}
	}
	f.tail = source[literal:]
}

// appendFormat is sprintf.
func (m *machine) appendFormat(dst []byte, f *format, args []value) []byte {
	used := 0
	for i := range f.conversions {
		c := &f.conversions[i]
		dst = m.appendString(dst, c.before)
		spec := c.spec
		if spec.Verb == '%' {
			dst = m.appendString(dst, "%")
			continue
		}
		if c.argument > 0 {
			used = c.argument - 1
		}
		next := func() value {
			if used >= len(args) {
				m.fatal("not enough arguments to satisfy format string\n\t`%s'\n\t%*s^ ran out for this one", f.source, c.offset, "")
			}
			used++
			return args[used-1]
		}
		if spec.StarWidth {
			spec.SetWidth(int64(next().int()))
		}
		if spec.StarPrecision {
			spec.SetPrecision(int64(next().int()))
		}
		dst = m.appendConversion(dst, spec, next())
	}
	return m.appendString(dst, f.tail)
}

func (m *machine) appendConversion(dst []byte, spec printf.Spec, v value) []byte {
	if spec.Verb == 's' || spec.Verb == 'c' {
		var s string
		if spec.Verb == 's' {
			s = m.string(v)
		} else {
			s, spec.Precision = m.character(v), -1
		}
		dst = m.reserve(dst, spec.Width+len(s))
		if m.utf8 {
			return spec.AppendRunes(dst, s)
		}
		return spec.AppendString(dst, s)
	}
	const maxDigits = 330
	dst = m.reserve(dst, spec.Room()+maxDigits)
	n := v.number()
	if name := nonFiniteName(n); name != "" {
		if spec.Verb < 'a' {
			name = strings.ToUpper(name)
		}
		return spec.AppendPadded(dst, name, len(name))
	}
	switch spec.Verb {
	case 'd', 'i':
		if math.Abs(n) < 1<<63 {
			return spec.AppendInt(dst, int64(n))
		}
		spec.Verb, spec.Precision = 'f', 0
	case 'o', 'u', 'x', 'X':
		if n < 0 && n >= -1<<63 {
			return spec.AppendInt(dst, int64(n))
		} else if n >= 0 && n < 1<<64 {
			return spec.AppendUint(dst, uint64(n))
		}
		spec.Verb = 'g'
	}
	return spec.AppendFloat(dst, n)
}

// character is what %c prints.
func (m *machine) character(v value) string {
	n, isNumber := v.numeric()
	if !isNumber {
		if s := v.raw(); s != "" {
			return s[:m.charSize(s)]
		}
		return "\x00"
	}
	var buffer [utf8.UTFMax]byte
	code := toInt(n)
	if m.utf8 && code <= utf8.MaxRune && code >= 0 && utf8.ValidRune(rune(code)) {
		return m.keep(utf8.AppendRune(buffer[:0], rune(code))).raw()
	}
	return tool.String([]byte{byte(code)})
}
