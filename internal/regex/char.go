package regex

import (
	"unicode"
	"unicode/utf8"
)

// A character is a rune, or rawByte plus a byte above ASCII that stands alone:
// any such byte under Options.Bytes, and otherwise one that is not valid UTF-8.
const (
	rawByte rune = unicode.MaxRune + 1
	noChar  rune = -1 // past either end of the text
)

// decode returns the first character of b, which is not empty, and its size.
func decode(b []byte, bytewise bool) (rune, int) {
	if b[0] < utf8.RuneSelf {
		return rune(b[0]), 1
	}
	if !bytewise {
		if r, size := utf8.DecodeRune(b); size > 1 {
			return r, size
		}
	}
	return rawByte + rune(b[0]), 1
}

// decodeLast is decode for the last character.
func decodeLast(b []byte, bytewise bool) (rune, int) {
	if !bytewise && b[len(b)-1] >= utf8.RuneSelf {
		if r, size := utf8.DecodeLastRune(b); size > 1 {
			return r, size
		}
	}
	return decode(b[len(b)-1:], true)
}

func appendChar(b []byte, r rune) []byte {
	if r >= rawByte {
		return append(b, byte(r-rawByte))
	}
	return utf8.AppendRune(b, r)
}

// byteChar returns the character for a byte given by its value.
func byteChar(value rune) rune {
	if value >= utf8.RuneSelf {
		return rawByte + value
	}
	return value
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }

// otherCase steps through the cases of r, and in the end comes back to it.
// ASCII letters fold only with each other, never with the Kelvin sign or the
// long s, which lets a literal be found by its bytes.
func otherCase(r rune) rune {
	switch {
	case isLetter(r):
		return r ^ 0x20
	case r < utf8.RuneSelf || r >= rawByte:
		return r
	}
	if other := unicode.SimpleFold(r); other >= utf8.RuneSelf {
		return other
	}
	return r
}

// foldChar returns the same character for every case of r.
func foldChar(r rune) rune {
	least := r
	for other := otherCase(r); other != r; other = otherCase(other) {
		least = min(least, other)
	}
	return least
}

// An assertion tests the characters on both sides of a position.
type assertion uint8

const (
	beginText assertion = iota
	endText
	beginLine
	endLine
	wordBoundary
	notWordBoundary
	wordStart
	wordEnd
	notAfterWord
	notBeforeWord
	endLastLine // the end of the text, or before a newline that ends it
)

// A side is all that assertions need to know of a neighbouring character.
type side uint8

const (
	sideOther side = iota
	sideWord
	sideTerminator
	sideEdge
	numSides
)

func (t *tree) sideOf(r rune) side {
	switch {
	case r == noChar:
		return sideEdge
	case r == rune(t.terminator()):
		return sideTerminator
	case t.word != nil && t.word.has(r):
		return sideWord
	}
	return sideOther
}

func (t *tree) charBefore(b []byte, at int) rune {
	if at == 0 {
		return noChar
	}
	r, _ := decodeLast(b[:at], t.Bytes)
	return r
}

func (t *tree) charAt(b []byte, at int) rune {
	if at == len(b) {
		return noChar
	}
	r, _ := decode(b[at:], t.Bytes)
	return r
}

func (a assertion) holds(before, after side) bool {
	switch a {
	case beginText:
		return before == sideEdge
	case endText, endLastLine:
		return after == sideEdge
	case beginLine:
		return before >= sideTerminator
	case endLine:
		return after >= sideTerminator
	case wordBoundary:
		return (before == sideWord) != (after == sideWord)
	case notWordBoundary:
		return (before == sideWord) == (after == sideWord)
	case wordStart:
		return before != sideWord && after == sideWord
	case wordEnd:
		return before == sideWord && after != sideWord
	case notAfterWord:
		return before != sideWord
	}
	return after != sideWord
}
