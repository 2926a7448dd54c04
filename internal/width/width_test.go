package width_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/width"
)

func TestRune(t *testing.T) {
	for r, want := range map[rune]int{
		0: 0, '\t': -1, 'a': 1, 0x7F: -1, 0x85: -1, 0xAD: 1, 'é': 1, 0x301: 0, 0x378: -1, 0x600: 1,
		0x1161: 0, 0x200D: 0, 0x2028: -1, '─': 1, '日': 2, '한': 2, 'Ａ': 2, 'ｱ': 1, '🐚': 2, 0xE000: 1, 0xFEFF: 0,
	} {
		if got := width.Rune(r); got != want {
			t.Errorf("Rune(%U) = %d, want %d", r, got, want)
		}
	}
}

func TestString(t *testing.T) {
	for s, want := range map[string]int{"": 0, "abc": 3, "日本a": 5, "e\u0301": 1, "a\x01b": 2, "\xff\xfe": 2} {
		if got := width.String(s); got != want {
			t.Errorf("String(%q) = %d, want %d", s, got, want)
		}
	}
}
