package sed

import (
	"strings"
	"unicode/utf8"
)

// readDelimiter reads the byte that will end a pattern.
func (p *parser) readDelimiter() int {
	ch := p.next()
	if ch >= utf8.RuneSelf && p.utf8 {
		p.fail("delimiter character is not a single-byte character")
	}
	return ch
}

// delimited reads up to the delimiter, and takes the backslash off escaped
// ones. In a pattern, a bracket expression hides the delimiter.
func (p *parser) delimited(delimiter int, isPattern bool, what string) string {
	var text []byte
	for {
		ch := p.peek()
		if ch == eof || ch == '\n' && delimiter != '\n' {
			p.fail("unterminated %s", what)
		}
		p.pos++
		switch {
		case ch == delimiter:
			return string(text)
		case ch == '\\' && p.peek() != eof:
			ch = p.next()
			if ch != '\n' && (ch != delimiter || !isPattern && ch == '&') {
				text = append(text, '\\')
			}
		case ch == '[' && isPattern:
			start := p.pos - 1
			p.skipBracket()
			text = append(text, p.source[start:p.pos]...)
			continue
		}
		text = append(text, byte(ch))
	}
}

// skipBracket moves past a bracket expression, or else to the end of the line.
func (p *parser) skipBracket() {
	p.accept('^')
	p.accept(']')
	for p.until("[]\n"); p.accept('['); p.until("[]\n") {
		if kind := p.peek(); kind == ':' || kind == '.' || kind == '=' {
			p.pos++
			for p.until(string(rune(kind)) + "\n"); p.accept(kind) && !p.accept(']'); {
				p.until(string(rune(kind)) + "\n")
			}
		}
	}
	p.accept(']')
}

// escapedByte decodes an escape that stands for one byte, given what follows
// the backslash. It returns how much of s that took, or zero.
func (p *parser) escapedByte(s string) (value byte, size int) {
	if i := strings.IndexByte("afnrtv", s[0]); i >= 0 {
		return "\a\f\n\r\t\v"[i], 1
	}
	switch s[0] {
	case 'd':
		return numericEscape(s, 10, 3)
	case 'o':
		return numericEscape(s, 8, 3)
	case 'x':
		return numericEscape(s, 16, 2)
	case 'c':
		switch {
		case len(s) == 1:
		case strings.HasPrefix(s, `c\\`):
			return '\\' ^ 0x40, 3
		case s[1] == '\\':
			p.fail(`recursive escaping after \c not allowed`)
		case s[1] >= 'a' && s[1] <= 'z':
			return s[1] - 'a' + 1, 2
		default:
			return s[1] ^ 0x40, 2
		}
	}
	return 0, 0
}

func numericEscape(s string, base, maxDigits int) (value byte, size int) {
	for size = 1; size < len(s) && size <= maxDigits; size++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], s[size]|0x20)
		if digit < 0 || s[size] < '0' {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	if size == 1 {
		return s[0], 1
	}
	return value, size
}

// unescape decodes the escapes that stand for bytes. The others keep their
// backslash or lose it.
func (p *parser) unescape(s string, keepBackslash bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	text := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			text = append(text, s[i])
		} else if value, size := p.escapedByte(s[i+1:]); size > 0 {
			text = append(text, value)
			i += size
		} else {
			if keepBackslash {
				text = append(text, '\\')
			}
			i++
			text = append(text, s[i])
		}
	}
	return string(text)
}

func (p *parser) unescapeText(s string) string { return p.unescape(s, false) }
