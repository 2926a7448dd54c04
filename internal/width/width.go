// Package width measures text in terminal columns, as glibc does in C.UTF-8.
package width

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	eastasian "golang.org/x/text/width"
)

// Rune is wcwidth: 0 for NUL and for marks that combine, 2 for wide
// characters, and -1 for what cannot be printed.
func Rune(r rune) int {
	if r >= ' ' && r <= '~' {
		return 1
	}
	return remembered(r)
}

// pages holds the widths of the first two planes, each page worked out when
// first needed, since that takes several searches for each character.
var pages [0x20000 >> pageBits]atomic.Pointer[[1 << pageBits]int8]

const pageBits = 6

func remembered(r rune) int {
	if uint32(r)>>pageBits >= uint32(len(pages)) {
		return lookup(r)
	}
	const inPage = 1<<pageBits - 1
	page := pages[r>>pageBits].Load()
	if page == nil {
		page = new([1 << pageBits]int8)
		for i := range page {
			page[i] = int8(lookup(r&^inPage + rune(i)))
		}
		pages[r>>pageBits].Store(page)
	}
	return int(page[r&inPage])
}

func lookup(r rune) int {
	switch {
	case r == 0:
		return 0
	case r < 0xA0:
		return -1
	case r < 0x300: // includes the soft hyphen, which shows although it is a format character
		return 1
	case r >= 0x3400 && r <= 0x9FFF, r >= 0x3248 && r <= 0x324F:
		return 2
	case r >= 0x1160 && r <= 0x11FF, r >= 0xD7B0 && r <= 0xD7FF: // vowels and finals join a Hangul syllable
		return 0
	case unicode.Is(unicode.Cf, r):
		if unicode.Is(unicode.Prepended_Concatenation_Mark, r) {
			return 1
		}
		return 0
	case unicode.Is(unicode.Mn, r), unicode.Is(unicode.Me, r):
		return 0
	case !unicode.IsGraphic(r) && !unicode.Is(unicode.Co, r):
		return -1
	}
	if kind := eastasian.LookupRune(r).Kind(); kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth {
		return 2
	}
	return 1
}

// String returns the columns that s fills. Control characters take none, and
// each byte that is not UTF-8 takes one.
func String(s string) int {
	columns := 0
	for _, r := range s {
		if w := Rune(r); w >= 0 {
			columns += w
		} else if r >= utf8.RuneSelf && !unicode.IsControl(r) {
			columns++
		}
	}
	return columns
}
