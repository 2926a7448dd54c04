// Package printf formats as the C library does, and holds the shell's printf.
//
// [ParseSpec] reads one conversion, and the Append methods of [Spec] carry it
// out without allocating. They do not charge a budget: where a script controls
// the format, charge [Spec.Room] first. [Printer] is the printf command.
package printf

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Flags is a set of the characters that may follow the percent sign.
type Flags uint8

// The flags.
const (
	Left      Flags = 1 << iota // -
	Plus                        // +
	Space                       // a blank
	Alternate                   // #
	Zero                        // 0
	Group                       // ', which does nothing in the C locales
)

const flagLetters = "-+ #0'"

// Spec is one conversion, such as %-8.3f.
type Spec struct {
	Width     int
	Precision int // negative if there is none
	Flags     Flags
	// StarWidth and StarPrecision mean that an argument holds the value.
	// Pass it to [Spec.SetWidth] or [Spec.SetPrecision].
	StarWidth, StarPrecision bool
	// Verb is the byte that ended the conversion, valid or not; 0 if the format did.
	Verb byte
}

// ParseSpec reads the conversion at the start of s, which is what follows a
// percent sign, and returns its length. Length modifiers (hjlLtz) are skipped.
func ParseSpec(s string) (Spec, int) {
	spec, n := ParseLayout(s)
	for ; n < len(s); n++ {
		switch s[n] {
		case 'h', 'j', 'l', 'L', 't', 'z':
		default:
			spec.Verb = s[n]
			return spec, n + 1
		}
	}
	return spec, n
}

// ParseLayout is [ParseSpec] for the flags, width and precision alone, for
// formats with verbs of their own.
func ParseLayout(s string) (spec Spec, n int) {
	for ; n < len(s) && s[n] <= '0'; n++ {
		i := strings.IndexByte(flagLetters, s[n])
		if i < 0 {
			break
		}
		spec.Flags |= 1 << i
	}
	spec.Width, spec.StarWidth, n = parseCount(s, n)
	spec.Precision = -1
	if n < len(s) && s[n] == '.' {
		spec.Precision, spec.StarPrecision, n = parseCount(s, n+1)
	}
	return spec, n
}

func parseCount(s string, i int) (count int, star bool, end int) {
	if i < len(s) && s[i] == '*' {
		return 0, true, i + 1
	}
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		count = int(min(int64(count)*10+int64(s[i]-'0'), math.MaxInt32))
	}
	return count, false, i
}

// SetWidth sets the width from an argument. A negative one aligns left.
func (s *Spec) SetWidth(width int64) {
	if width < 0 {
		s.Flags |= Left
		width = -max(width, -math.MaxInt32)
	}
	s.Width = int(min(width, math.MaxInt32))
}

// SetPrecision sets the precision from an argument. A negative one means none.
func (s *Spec) SetPrecision(precision int64) {
	s.Precision = int(max(min(precision, math.MaxInt32), -1))
}

// Room returns the most bytes that the conversion appends, leaving aside the
// text of a string and the digits (5,000 at most) that a number has by itself.
func (s Spec) Room() int {
	if s.Verb == 's' || s.Verb == 'c' || s.Verb|' ' == 'g' && s.Flags&Alternate == 0 {
		return s.Width
	}
	return max(s.Width, s.Precision)
}

// AppendString appends text, cut to the precision and padded, counting bytes.
func (s Spec) AppendString(dst []byte, text string) []byte {
	if uint(s.Precision) < uint(len(text)) {
		text = text[:s.Precision]
	}
	return s.AppendPadded(dst, text, len(text))
}

// AppendRunes is [Spec.AppendString] counting UTF-8 characters, as awk does.
func (s Spec) AppendRunes(dst []byte, text string) []byte {
	if uint(s.Precision) < uint(len(text)) {
		count := 0
		for i := range text {
			if count++; count > s.Precision {
				text = text[:i]
				break
			}
		}
	}
	if s.Width == 0 {
		return append(dst, text...)
	}
	return s.AppendPadded(dst, text, utf8.RuneCountInString(text))
}

// AppendPadded appends text, whose length counts as given, and blanks up to
// the width. It ignores the precision.
func (s Spec) AppendPadded(dst []byte, text string, length int) []byte {
	if s.Flags&Left != 0 {
		return repeat(append(dst, text...), ' ', s.Width-length)
	}
	return append(repeat(dst, ' ', s.Width-length), text...)
}

// AppendInt appends n. For the verbs o, u, x and X it is taken as unsigned;
// every other verb acts as d.
func (s Spec) AppendInt(dst []byte, n int64) []byte {
	switch s.Verb {
	case 'o', 'u', 'x', 'X':
		return s.AppendUint(dst, uint64(n))
	}
	magnitude := uint64(n)
	if n < 0 {
		magnitude = -magnitude
	}
	return s.appendDigits(s.appendSign(dst, n < 0), len(dst), magnitude, 10)
}

// AppendUint appends n in octal for the verb o, in hexadecimal for x and X,
// and otherwise in decimal.
func (s Spec) AppendUint(dst []byte, n uint64) []byte {
	start, base := len(dst), 10
	switch s.Verb {
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if s.Flags&Alternate != 0 && n != 0 {
			dst = append(dst, '0', s.Verb)
		}
	}
	return s.appendDigits(dst, start, n, base)
}

// appendDigits completes an integer whose sign or prefix is at dst[start:].
func (s Spec) appendDigits(dst []byte, start int, n uint64, base int) []byte {
	digits := len(dst)
	if n != 0 || s.Precision != 0 {
		dst = strconv.AppendUint(dst, n, base)
	}
	if s.Verb == 'X' {
		upper(dst[digits:])
	}
	zeros := s.Precision - (len(dst) - digits)
	if base == 8 && s.Flags&Alternate != 0 && (n != 0 || s.Precision == 0) {
		zeros = max(zeros, 1)
	}
	return s.justify(insert(dst, digits, '0', zeros), start, digits, s.Precision < 0)
}

func (s Spec) appendSign(dst []byte, negative bool) []byte {
	switch {
	case negative:
		return append(dst, '-')
	case s.Flags&Plus != 0:
		return append(dst, '+')
	case s.Flags&Space != 0:
		return append(dst, ' ')
	}
	return dst
}

// justify pads the field at dst[start:] to the width. Zeros go in at digits.
func (s Spec) justify(dst []byte, start, digits int, zerosAllowed bool) []byte {
	switch missing := s.Width - (len(dst) - start); {
	case missing <= 0:
		return dst
	case s.Flags&Left != 0:
		return repeat(dst, ' ', missing)
	case s.Flags&Zero != 0 && zerosAllowed:
		return insert(dst, digits, '0', missing)
	default:
		return insert(dst, start, ' ', missing)
	}
}

func repeat(dst []byte, b byte, n int) []byte { return insert(dst, len(dst), b, n) }

// insert puts n copies of b before dst[at].
func insert(dst []byte, at int, b byte, n int) []byte {
	if n <= 0 {
		return dst
	}
	dst = slices.Grow(dst, n)[:len(dst)+n]
	copy(dst[at+n:], dst[at:])
	gap := dst[at : at+n]
	filled := min(n, 32)
	for i := range filled {
		gap[i] = b
	}
	for filled < n {
		filled += copy(gap[filled:], gap[:filled])
	}
	return dst
}

func upper(text []byte) {
	for i, b := range text {
		if b-'a' < 26 {
			text[i] = b - ' '
		}
	}
}
