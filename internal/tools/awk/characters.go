package awk

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/tool"
)

// charPosition remembers a long string's length in characters and one place
// in it, so that walking it with length and substr is not quadratic.
type charPosition struct {
	text          string
	length        int
	index, offset int // of one character
}

const (
	minRemembered = 128
	lowBits       = 0x0101010101010101
	highBits      = 0x8080808080808080
)

func word(s string) uint64 { return binary.LittleEndian.Uint64(tool.Bytes(s)) }

func isASCII(s string) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		all |= word(s)
	}
	for _, b := range []byte(s) {
		all |= uint64(b)
	}
	return all&highBits == 0
}

func countChars(s string) int {
	if isASCII(s) {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}

// charSize returns the length of the first character, or 1 if there is none.
func (m *machine) charSize(s string) int {
	if !m.utf8 || s == "" {
		return 1
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

func (m *machine) position(s string) *charPosition {
	for i := range m.positions {
		p := &m.positions[i]
		// Strings never change, so one that ends at the same place is a suffix,
		// and one that starts there has the same beginning.
		shift := uintptr(unsafe.Pointer(unsafe.StringData(s))) - uintptr(unsafe.Pointer(unsafe.StringData(p.text)))
		switch {
		case shift == 0 && len(s) == len(p.text):
		case shift == 0 && len(s) > len(p.text) && utf8.RuneStart(s[len(p.text)]):
			p.text, p.length = s, p.length+countChars(s[len(p.text):])
		case shift < uintptr(len(p.text)) && int(shift)+len(s) == len(p.text) && utf8.RuneStart(s[0]):
			*p = charPosition{text: s, length: p.length - countChars(p.text[:shift])}
		default:
			continue
		}
		return p
	}
	m.c.Check()
	m.nextPosition = (m.nextPosition + 1) % len(m.positions)
	p := &m.positions[m.nextPosition]
	*p = charPosition{text: s, length: countChars(s)}
	return p
}

func (m *machine) length(s string) int {
	switch {
	case !m.utf8:
		return len(s)
	case len(s) < minRemembered:
		return countChars(s)
	}
	return m.position(s).length
}

// skipChars returns the offset behind the first n characters.
func (m *machine) skipChars(s string, n int) (offset int) {
	if n = min(n, len(s)); !m.utf8 || isASCII(s[:n]) {
		return n
	}
	for ; n > 0 && offset < len(s); n-- {
		offset += m.charSize(s[offset:])
	}
	return offset
}

// substring returns up to count characters, after the first skip.
func (m *machine) substring(s string, skip, count int) string {
	if m.utf8 && len(s) >= minRemembered && max(skip, count) >= minRemembered {
		p := m.position(s)
		if p.length == len(s) {
			s = s[min(skip, len(s)):]
			return s[:min(count, len(s))]
		}
		s = s[m.seek(p, min(skip, p.length)):]
		if count >= p.length-skip {
			return s
		}
	} else {
		s = s[m.skipChars(s, skip):]
	}
	return s[:m.skipChars(s, count)]
}

func (m *machine) seek(p *charPosition, index int) int {
	if index < p.index/2 {
		p.index, p.offset = 0, 0
	}
	for ; p.index > index; p.index-- {
		_, size := utf8.DecodeLastRuneInString(p.text[:p.offset])
		p.offset -= size
	}
	p.offset += m.skipChars(p.text[p.offset:], index-p.index)
	p.index = index
	return p.offset
}

func (m *machine) lower(s string) string { return m.changeCase(s, 'A', unicode.LowerCase) }

func (m *machine) upper(s string) string { return m.changeCase(s, 'a', unicode.UpperCase) }

// changeCase converts the letters of one case, whose first is given. Bytes
// that are no characters stay.
func (m *machine) changeCase(s string, first byte, to int) string {
	if !m.utf8 || isASCII(s) {
		v, out := m.newString(len(s))
		for i, b := range []byte(s) {
			if b-first < 26 {
				b ^= 0x20
			}
			out[i] = b
		}
		return v.raw()
	}
	out := m.reserve(nil, len(s)+len(s)/2)
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError {
			out = append(out, s[:size]...)
		} else {
			out = utf8.AppendRune(out, unicode.To(to, r))
		}
		s = s[size:]
	}
	return tool.String(out)
}
