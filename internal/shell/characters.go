package shell

import (
	"unicode/utf8"
	"unsafe"
)

// ruler remembers what is known about the long string measured last, so that a
// loop over its characters does not count them from the start each time.
type ruler struct {
	text   string
	length int // in characters
	// A character and the byte where it starts.
	char, offset int
}

// minRuled is the length from which a string is worth remembering.
const minRuled = 128

func (r *ruler) measures(s string) bool {
	return len(s) == len(r.text) && unsafe.StringData(s) == unsafe.StringData(r.text)
}

// asciiPrefix returns how many bytes at the start of s are ASCII, give or take a word.
func asciiPrefix(s string) int {
	const highBits = 0x8080808080808080
	n := 0
	for ; n+8 <= len(s); n += 8 {
		w := s[n : n+8]
		if (uint64(w[0])|uint64(w[1])<<8|uint64(w[2])<<16|uint64(w[3])<<24|
			uint64(w[4])<<32|uint64(w[5])<<40|uint64(w[6])<<48|uint64(w[7])<<56)&highBits != 0 {
			break
		}
	}
	return n
}

// length returns the number of characters in s.
func (sh *Shell) length(s string) int {
	if !sh.utf8() {
		return len(s)
	}
	if sh.ruler.measures(s) {
		return sh.ruler.length
	}
	n := asciiPrefix(s)
	if n += utf8.RuneCountInString(s[n:]); len(s) >= minRuled {
		sh.ruler = ruler{text: s, length: n}
	}
	return n
}

// offset returns the size in bytes of the first n characters of s, or of all.
func (sh *Shell) offset(s string, n int64) int {
	if n >= int64(len(s)) || !sh.utf8() {
		return int(min(n, int64(len(s))))
	}
	if n < minRuled {
		return skipCharacters(s, int(n))
	}
	r, char := &sh.ruler, min(int(n), sh.length(s))
	if r.length == len(s) {
		return char
	}
	if char < r.char/2 {
		r.char, r.offset = 0, 0
	}
	for ; r.char > char; r.char-- {
		_, size := utf8.DecodeLastRuneInString(s[:r.offset])
		r.offset -= size
	}
	r.char, r.offset = char, r.offset+skipCharacters(s[r.offset:], char-r.char)
	return r.offset
}

func skipCharacters(s string, n int) int {
	at := asciiPrefix(s[:min(n, len(s))])
	for n -= at; n > 0 && at < len(s); n-- {
		_, size := utf8.DecodeRuneInString(s[at:])
		at += size
	}
	return at
}
