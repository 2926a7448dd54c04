package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// rawByte plus a byte stands for one that is not part of a character.
const rawByte = unicode.MaxRune + 1

func firstChar(s string, f Flags) (c rune, size int) {
	if s[0] < utf8.RuneSelf {
		return rune(s[0]), 1
	}
	if c, size = utf8.DecodeRuneInString(s); size == 1 || f&Bytes != 0 {
		return rawByte + rune(s[0]), 1
	}
	return c, size
}

func lastChar(s string, f Flags) (c rune, size int) {
	b := s[len(s)-1]
	if b < utf8.RuneSelf {
		return rune(b), 1
	}
	if c, size = utf8.DecodeLastRuneInString(s); size == 1 || f&Bytes != 0 {
		return rawByte + rune(b), 1
	}
	return c, size
}

func fold(c rune, f Flags) rune {
	if f&FoldCase != 0 {
		return unicode.ToLower(c)
	}
	return c
}

// charSet is a bracket expression.
type charSet struct {
	ascii   [2]uint64 // the answers for ASCII
	ranges  [][2]rune
	classes []func(rune) bool
	negated bool
	flags   Flags
}

func (set *charSet) has(c rune) bool {
	if c < utf8.RuneSelf {
		return set.ascii[c>>6&1]>>(c&63)&1 != 0
	}
	return set.search(c)
}

func (set *charSet) search(c rune) bool {
	folded := fold(c, set.flags)
	for _, r := range set.ranges {
		if r[0] <= folded && folded <= r[1] {
			return !set.negated
		}
	}
	for _, class := range set.classes {
		if c < rawByte && class(c) {
			return !set.negated
		}
	}
	return set.negated
}

// parseSet parses the bracket expression that s starts with. It returns nil if there is none.
func parseSet(s string, f Flags) (*charSet, int) {
	set := charSet{flags: f}
	i := 1
	if i < len(s) && (s[i] == '!' || s[i] == '^') {
		set.negated = true
		i++
	}
	for first := i; i < len(s); {
		if s[i] == ']' && i > first {
			return set.finished(), i + 1
		}
		if name, ok := enclosed(s[i:], "[:", ":]"); ok {
			if class := namedClass(Unquote(name)); class != nil {
				set.classes = append(set.classes, class)
			}
			i += len(name) + 4
			continue
		}
		low, size := setMember(s[i:], f)
		high := low
		if i += size; i+1 < len(s) && s[i] == '-' && s[i+1] != ']' {
			high, size = setMember(s[i+1:], f)
			i += 1 + size
		}
		if low >= 0 {
			set.ranges = append(set.ranges, [2]rune{fold(low, f), fold(high, f)})
		}
	}
	return nil, 0
}

func (set charSet) finished() *charSet {
	for c := range rune(utf8.RuneSelf) {
		if set.search(c) {
			set.ascii[c>>6] |= 1 << (c & 63)
		}
	}
	return &set
}

// enclosed returns the short name between the delimiters that s starts with.
func enclosed(s, opening, closing string) (name string, ok bool) {
	const longestName = 32
	if s, ok = strings.CutPrefix(s, opening); ok {
		name, _, ok = strings.Cut(s[:min(len(s), longestName)], closing)
	}
	return name, ok
}

// setMember reads one character of a set. It is -1 for an unknown collating symbol.
func setMember(s string, f Flags) (c rune, size int) {
	name, ok := enclosed(s, "[.", ".]")
	if !ok {
		name, ok = enclosed(s, "[=", "=]")
	}
	switch {
	case ok:
		return collatingSymbol(name, f), len(name) + 4
	case s[0] == '\\' && len(s) > 1 && f&NoEscape == 0:
		c, size = firstChar(s[1:], f)
		return c, size + 1
	}
	return firstChar(s, f)
}

func collatingSymbol(name string, f Flags) rune {
	switch name {
	case "":
		return -1
	case "space":
		return ' '
	case "tab":
		return '\t'
	case "newline":
		return '\n'
	case "hyphen", "hyphen-minus":
		return '-'
	case "period", "full-stop":
		return '.'
	case "underscore":
		return '_'
	}
	if c, size := firstChar(name, f); size == len(name) {
		return c
	}
	return -1
}

func namedClass(name string) func(rune) bool {
	switch name {
	case "alnum":
		return isAlnum
	case "alpha":
		return func(c rune) bool { return isAlnum(c) && !isDigit(c) }
	case "ascii":
		return func(c rune) bool { return c < utf8.RuneSelf }
	case "blank":
		return func(c rune) bool { return c == '\t' || isSpace(c) && unicode.Is(unicode.Zs, c) }
	case "cntrl":
		return unicode.IsControl
	case "digit":
		return isDigit
	case "graph":
		return isGraph
	case "lower":
		return unicode.IsLower
	case "print":
		return unicode.IsGraphic
	case "punct":
		return func(c rune) bool { return isGraph(c) && !isAlnum(c) }
	case "space":
		return isSpace
	case "upper":
		return unicode.IsUpper
	case "word":
		return func(c rune) bool { return c == '_' || isAlnum(c) }
	case "xdigit":
		return func(c rune) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
	}
	return nil
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
func isAlnum(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
func isGraph(c rune) bool { return unicode.IsGraphic(c) && !isSpace(c) }

// isSpace leaves out the no-break spaces and NEL, as glibc does.
func isSpace(c rune) bool {
	return unicode.IsSpace(c) && c != 0x85 && c != 0xa0 && c != 0x2007 && c != 0x202f
}
