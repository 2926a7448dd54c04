package datetime

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Dialect is a set of strftime conversions.
type Dialect uint8

const (
	// Libc is the C library's, which bash, awk, jq and find use.
	Libc Dialect = iota
	// Coreutils adds %N, %q, %:z and the + flag, for date, ls and diff.
	Coreutils
)

// Append is strftime in the C locale, for t in its own zone. If the result may
// be large, it is charged to a until Append returns; a breach unwinds.
func Append(a *budget.Account, dst []byte, format string, t time.Time, dialect Dialect) []byte {
	if size := maxSize(format); size > 4096 {
		a.Must(size)
		defer a.Release(size)
		dst = slices.Grow(dst, size)
	}
	f := formatter{t: t, dialect: dialect}
	f.year, f.month, f.day = t.Date()
	f.hour, f.minute, f.second = t.Clock()
	return f.format(dst, format, field{width: -1})
}

// maxSize bounds the length of a format's result.
func maxSize(format string) int {
	size := len(format)
	for {
		i := strings.IndexByte(format, '%')
		if i < 0 {
			return size
		}
		conversion, n := parseField(format[i+1:])
		if format = format[i+1+n:]; strings.HasPrefix(format, "Z") {
			size += 255
		}
		size += max(conversion.width, 32)
	}
}

type formatter struct {
	t                               time.Time
	dialect                         Dialect
	month                           time.Month
	year, day, hour, minute, second int
}

// field is what may stand between the percent sign and the verb.
type field struct {
	width           int  // -1 if there is none
	pad             byte // one of _ - 0 +, or 0
	modifier        byte // E, O or 0
	upper, swapCase bool
	colons          int
}

func parseField(s string) (f field, n int) {
	for ; n < len(s) && !isLetter(s[n]) && strings.IndexByte("_-+0^#", s[n]) >= 0; n++ {
		switch s[n] {
		case '^':
			f.upper = true
		case '#':
			f.swapCase = true
		default:
			f.pad = s[n]
		}
	}
	for f.width = -1; n < len(s) && isDigit(s[n]); n++ {
		f.width = int(min(int64(max(f.width, 0))*10+int64(s[n]-'0'), math.MaxInt32))
	}
	if n < len(s) && (s[n] == 'E' || s[n] == 'O') {
		f.modifier = s[n]
		n++
	}
	if colons := span(s[n:], func(b byte) bool { return b == ':' }); colons > 0 && strings.HasPrefix(s[n+colons:], "z") {
		f.colons, n = colons, n+colons
	}
	return f, n
}

// format expands a format. A conversion made of others passes its layout on to their year.
func (f *formatter) format(dst []byte, format string, year field) []byte {
	for {
		i := strings.IndexByte(format, '%')
		if i < 0 {
			return append(dst, format...)
		}
		dst = append(dst, format[:i]...)
		conversion, n := parseField(format[i+1:])
		end := min(i+n+2, len(format))
		var verb byte
		if i+n+1 < len(format) {
			verb = format[end-1]
		}
		if verb|' ' == 'y' && year.pad != 0 {
			conversion = year
		}
		if verb == '%' && n > 0 && f.dialect == Coreutils {
			verb, end = 0, end-1
		}
		out, ok := f.convert(dst, conversion, verb)
		if !ok {
			out = f.text(dst, conversion, format[i:end])
		}
		dst, format = out, format[end:]
	}
}

func (f *formatter) accepts(c field, verb byte) bool {
	switch {
	case f.dialect == Libc && (verb == 'N' || verb == 'q' || c.pad == '+' || c.colons > 0):
		return false
	case c.modifier == 'E':
		return strings.IndexByte("cCnpPqrRstTuxXyYzZ", verb) >= 0
	case c.modifier == 'O':
		return strings.IndexByte("aAcDFqxXY", verb) < 0
	}
	return true
}

func (f *formatter) convert(dst []byte, c field, verb byte) ([]byte, bool) {
	if !f.accepts(c, verb) {
		return dst, false
	}
	if value, digits, pad := f.quantity(verb); digits > 0 {
		c.pad = cmp.Or(c.pad, pad)
		return f.number(dst, c, digits, value, false), true
	}
	if format := expansion(verb); format != "" {
		return f.composite(dst, c, verb, format), true
	}
	switch verb {
	case 'Y', 'y', 'C', 'G', 'g':
		return f.yearPart(dst, c, verb), true
	case 'a', 'A', 'b', 'B', 'h':
		name := f.month.String()
		if verb|' ' == 'a' {
			name = f.t.Weekday().String()
		}
		if verb >= 'a' {
			name = name[:3]
		}
		c.upper = c.upper || c.swapCase
		return f.text(dst, c, name), true
	case 'p', 'P', 'Z':
		name := [...]string{"AM", "PM"}[f.hour/12]
		if verb == 'Z' {
			name, _ = f.t.Zone()
		}
		if verb == 'P' || c.swapCase {
			name, c.upper = strings.ToLower(name), false
		}
		return f.text(dst, c, name), true
	case 'z':
		return f.offset(dst, c), c.colons <= 3
	case 'N':
		return f.nanoseconds(dst, c), true
	case 'n', 't', '%':
		i := strings.IndexByte("nt%", verb)
		return f.text(dst, c, "\n\t%"[i:i+1]), true
	}
	return dst, false
}

// quantity returns the value, usual width and usual padding of a plain number.
func (f *formatter) quantity(verb byte) (value int64, digits int, pad byte) {
	n, digits, pad := 0, 2, byte('0')
	switch verb {
	case 'd':
		n = f.day
	case 'e':
		n, pad = f.day, '_'
	case 'H':
		n = f.hour
	case 'k':
		n, pad = f.hour, '_'
	case 'I':
		n = (f.hour+11)%12 + 1
	case 'l':
		n, pad = (f.hour+11)%12+1, '_'
	case 'j':
		n, digits = f.t.YearDay(), 3
	case 'm':
		n = int(f.month)
	case 'M':
		n = f.minute
	case 'S':
		n = f.second
	case 'q':
		n, digits = (int(f.month)+2)/3, 1
	case 'u':
		n, digits = (int(f.t.Weekday())+6)%7+1, 1
	case 'w':
		n, digits = int(f.t.Weekday()), 1
	case 'U':
		n = (f.t.YearDay() + 6 - int(f.t.Weekday())) / 7
	case 'W':
		n = (f.t.YearDay() + 6 - (int(f.t.Weekday())+6)%7) / 7
	case 'V':
		_, n = f.t.ISOWeek()
	case 's':
		if f.dialect == Libc {
			pad = '_'
		}
		return f.t.Unix(), 1, pad
	default:
		digits = 0
	}
	return int64(n), digits, pad
}

// expansion returns the format that a verb is short for, if any.
func expansion(verb byte) string {
	switch verb {
	case 'c':
		return "%a %b %e %H:%M:%S %-Y"
	case 'D', 'x':
		return "%m/%d/%y"
	case 'F':
		return "%Y-%m-%d"
	case 'r':
		return "%I:%M:%S %p"
	case 'R':
		return "%H:%M"
	case 'T', 'X':
		return "%H:%M:%S"
	}
	return ""
}

func (f *formatter) composite(dst []byte, c field, verb byte, format string) []byte {
	year := field{width: -1}
	switch {
	case f.dialect == Libc:
	case verb == 'D':
		year.pad = c.pad
	case verb == 'F' && c.pad == 0 && c.width < 0:
		year.pad, year.width = '+', 4
	case verb == 'F':
		year.pad, year.width = cmp.Or(c.pad, '0'), max(c.width-len("-mm-dd"), 0)
	}
	return f.finish(f.format(dst, format, year), len(dst), c)
}

func (f *formatter) yearPart(dst []byte, c field, verb byte) []byte {
	year, digits := f.year, 2
	if verb|' ' == 'g' {
		year, _ = f.t.ISOWeek()
	}
	switch verb {
	case 'C':
		year /= 100
	case 'y', 'g':
		year = max(year, -year) % 100
	default:
		if digits = 4; f.dialect == Libc {
			digits = 1
		}
	}
	long := year > 9999 || verb == 'C' && year > 99 || c.width > digits
	return f.number(dst, c, digits, int64(year), c.pad == '+' && long)
}

func (f *formatter) number(dst []byte, c field, digits int, value int64, signed bool) []byte {
	start := len(dst)
	if signed && value >= 0 {
		dst = append(dst, '+')
	}
	return f.padNumber(strconv.AppendInt(dst, value, 10), start, c, digits)
}

// padNumber pads the number at dst[start:], putting zeros after its sign.
func (f *formatter) padNumber(dst []byte, start int, c field, digits int) []byte {
	if c.pad != '-' && (c.width < 0 || f.dialect == Libc) {
		c.width = max(c.width, digits)
	}
	if c.pad = cmp.Or(c.pad, '0'); (c.pad == '0' || c.pad == '+') && !isDigit(dst[start]) {
		start, c.width = start+1, c.width-1
	}
	return f.finish(dst, start, c)
}

func (f *formatter) offset(dst []byte, c field) []byte {
	name, seconds := f.t.Zone()
	start := len(dst)
	if seconds < 0 || seconds == 0 && strings.HasPrefix(name, "-") {
		dst, seconds = append(dst, '-'), -seconds
	} else {
		dst = append(dst, '+')
	}
	if c.colons == 0 {
		return f.padNumber(strconv.AppendInt(dst, int64(seconds/3600*100+seconds/60%60), 10), start, c, len("+hhmm"))
	}
	parts := []int{seconds / 60 % 60, seconds % 60}[:min(c.colons, 2)]
	for c.colons == 3 && len(parts) > 0 && parts[len(parts)-1] == 0 {
		parts = parts[:len(parts)-1]
	}
	dst = strconv.AppendInt(dst, int64(seconds/3600), 10)
	for _, part := range parts {
		dst = append(dst, ':', byte('0'+part/10), byte('0'+part%10))
	}
	return f.padNumber(dst, start, c, 3+3*len(parts))
}

// nanoseconds is a fraction: it is cut or padded on the right.
func (f *formatter) nanoseconds(dst []byte, c field) []byte {
	if c.width <= 0 {
		if c.width = 9; c.pad == '-' {
			c.pad = '0'
		}
	}
	start := len(dst)
	dst = f.number(dst, field{width: -1}, 9, int64(f.t.Nanosecond()), false)[:start+min(c.width, 9)]
	for len(dst) > start+1 && dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	c.pad, c.width = cmp.Or(c.pad, '0'), c.width-(len(dst)-start)
	return f.finish(dst, len(dst), c)
}

func (f *formatter) text(dst []byte, c field, text string) []byte {
	return f.finish(append(dst, text...), len(dst), c)
}

// finish gives dst[start:] its case and pads it on the left.
func (f *formatter) finish(dst []byte, start int, c field) []byte {
	for i := start; c.upper && i < len(dst); i++ {
		if isLetter(dst[i]) {
			dst[i] &^= ' '
		}
	}
	missing := c.width - (len(dst) - start)
	if missing <= 0 || c.pad == '-' && f.dialect == Coreutils {
		return dst
	}
	filler := byte(' ')
	if c.pad == '0' || c.pad == '+' {
		filler = '0'
	}
	dst = slices.Grow(dst, missing)[:len(dst)+missing]
	copy(dst[start+missing:], dst[start:])
	for i := range missing {
		dst[start+i] = filler
	}
	return dst
}
