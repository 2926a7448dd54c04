// Package escape decodes backslash escapes and quotes text the ways bash does.
package escape

import (
	"fmt"
	"strings"
)

// Dialect is a set of backslash escapes.
type Dialect uint8

// The dialects of bash.
const (
	ANSIC        Dialect = iota // $'…' and ${x@E}: \cX is a control character, and a NUL ends the text
	Echo                        // echo -e: octal needs a leading 0, and \c stops the output
	PrintfB                     // printf %b: like Echo, but the leading 0 is optional
	PrintfFormat                // printf's format: \c means nothing
)

// Decode appends s with its escapes decoded. Stop reports a \c that ends all output.
func Decode(dst []byte, s string, d Dialect, utf8 bool) (out []byte, stop bool) {
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			return append(dst, s...), false
		}
		size, before := 0, len(dst)+i
		if dst, size, stop = DecodeOne(append(dst, s[:i]...), s[i:], d, utf8); stop {
			return dst, true
		}
		if d == ANSIC && len(dst) > before && dst[len(dst)-1] == 0 {
			return dst[:len(dst)-1], false
		}
		s = s[i+size:]
	}
}

// DecodeOne appends the escape that s starts with, and returns its size. Of
// what is no escape it takes the backslash alone, so the size is 1; printf
// complains about that when an x, u or U follows.
func DecodeOne(dst []byte, s string, d Dialect, utf8 bool) (out []byte, size int, stop bool) {
	if len(s) < 2 {
		return append(dst, '\\'), 1, false
	}
	c := s[1]
	if i := strings.IndexByte(`abeEfnrtv\`, c); i >= 0 {
		return append(dst, "\a\b\x1b\x1b\f\n\r\t\v\\"[i]), 2, false
	}
	echoLike := d == Echo || d == PrintfB
	switch {
	case (c == '\'' || c == '"' || c == '?') && !echoLike:
		return append(dst, c), 2, false
	case c == '0' && echoLike:
		value, n := number(s[2:], 8, 3)
		return append(dst, byte(value)), 2 + n, false
	case '0' <= c && c <= '7' && d != Echo:
		value, n := number(s[1:], 8, 3)
		return append(dst, byte(value)), 1 + n, false
	case c == 'x' && d == ANSIC && strings.HasPrefix(s[2:], "{"):
		value, n := number(s[3:], 16, len(s))
		if strings.HasPrefix(s[3+n:], "}") {
			n++
		}
		return append(dst, byte(value)), 3 + n, false
	case c == 'x':
		if value, n := number(s[2:], 16, 2); n > 0 {
			return append(dst, byte(value)), 2 + n, false
		}
	case c == 'u' || c == 'U':
		digits := 4
		if c == 'U' {
			digits = 8
		}
		if value, n := number(s[2:], 16, digits); n > 0 {
			return appendCodePoint(dst, value, utf8), 2 + n, false
		}
	case c == 'c' && echoLike:
		return dst, 2, true
	case c == 'c' && d == ANSIC && len(s) > 2:
		if s[2] == '?' {
			return append(dst, 0x7f), 3, false
		}
		if strings.HasPrefix(s[2:], `\\`) {
			return append(dst, '\\'&0x1f), 4, false
		}
		return append(dst, s[2]&0x1f), 3, false
	}
	return append(dst, '\\'), 1, false
}

// number reads up to limit digits.
func number(s string, base, limit int) (value uint32, size int) {
	for ; size < min(len(s), limit); size++ {
		c := s[size]
		if 'A' <= c && c <= 'F' {
			c += 'a' - 'A'
		}
		digit := strings.IndexByte("0123456789abcdef"[:base], c)
		if digit < 0 {
			break
		}
		value = value*uint32(base) + uint32(digit)
	}
	return value, size
}

// appendCodePoint encodes surrogates and values past Unicode too, as bash does.
func appendCodePoint(dst []byte, c uint32, utf8 bool) []byte {
	switch {
	case c < 0x80:
		return append(dst, byte(c))
	case c >= 1<<31:
		return dst
	case !utf8 && c <= 0xffff:
		return fmt.Appendf(dst, `\u%04X`, c)
	case !utf8:
		return fmt.Appendf(dst, `\U%08X`, c)
	}
	trailing := 1
	for c>>(5*trailing+6) != 0 {
		trailing++
	}
	dst = append(dst, byte(0xff)<<(7-trailing)|byte(c>>(6*trailing)))
	for trailing--; trailing >= 0; trailing-- {
		dst = append(dst, 0x80|byte(c>>(6*trailing))&0x3f)
	}
	return dst
}
