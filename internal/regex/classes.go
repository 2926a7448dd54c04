package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// posixClass returns a class such as [:alpha:], as glibc's C.UTF-8 has it.
func posixClass(name string) (charSet, bool) {
	var pairs string
	var wide func(rune) bool
	switch name {
	case "alpha":
		pairs, wide = "AZaz", isAlnum
	case "alnum":
		pairs, wide = "09AZaz", isAlnum
	case "upper":
		pairs, wide = "AZ", isUpper
	case "lower":
		pairs, wide = "az", isLower
	case "digit":
		pairs = "09"
	case "xdigit":
		pairs = "09AFaf"
	case "space":
		pairs, wide = "\t\r  ", isBreakingSpace
	case "blank":
		pairs, wide = "\t\t  ", func(r rune) bool { return isBreakingSpace(r) && unicode.Is(unicode.Zs, r) }
	case "punct":
		pairs, wide = "!/:@[`{~", func(r rune) bool { return isGraph(r) && !isAlnum(r) }
	case "graph":
		pairs, wide = "!~", isGraph
	case "print":
		pairs, wide = " ~", isPrint
	case "cntrl":
		pairs, wide = "\x00\x1f\x7f\x7f", isControl
	default:
		return charSet{}, false
	}
	return charSet{asciiRanges(pairs), wide}, true
}

// wordClass returns \w with that test for the characters beyond ASCII.
func wordClass(wide func(rune) bool) charSet { return charSet{asciiRanges("09AZ__az"), wide} }

func isAlphabetic(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic)
}
func isAlnum(r rune) bool { return isAlphabetic(r) || unicode.IsDigit(r) }
func isUpper(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Lt, unicode.Other_Uppercase) }
func isLower(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) }
func isGraph(r rune) bool { return isPrint(r) && !isBreakingSpace(r) }
func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

func isControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

func isBreakingSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}

// isUnicodeWord is \w as Unicode's regular-expression standard defines it.
func isUnicodeWord(r rune) bool {
	return isAlnum(r) || unicode.In(r, unicode.M, unicode.Pc, unicode.Join_Control)
}

func setOf(has func(rune) bool) charSet {
	s := charSet{wide: has}
	for c := range byte(utf8.RuneSelf) {
		if has(rune(c)) {
			s.ascii.add(c)
		}
	}
	return s
}

// looseName drops what Unicode ignores in a property name.
func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// unicodeClass returns the class \p{name}: a category, a script or a property.
func unicodeClass(name string) (charSet, bool) {
	if i := strings.IndexAny(name, "=:"); i >= 0 {
		switch looseName(name[:i]) {
		case "gc", "generalcategory", "sc", "script":
			name = name[i+1:]
		}
	}
	table := unicode.Categories[name]
	if table == nil {
		name = looseName(name)
		table = unicodeTable(name)
	}
	if table != nil {
		return setOf(func(r rune) bool { return unicode.Is(table, r) }), true
	}
	switch name {
	case "any":
		return setOf(validChar), true
	case "ascii":
		return charSet{ascii: asciiSet{}.not()}, true
	case "alphabetic":
		return setOf(isAlphabetic), true
	case "uppercase":
		return posixClass("upper")
	case "lowercase":
		return posixClass("lower")
	case "l&":
		return unicodeClass("LC")
	case "word", "xwd":
		return wordClass(isUnicodeWord), true
	case "xan":
		return posixClass("alnum")
	}
	return posixClass(name)
}

func unicodeTable(loose string) *unicode.RangeTable {
	for alias, category := range unicode.CategoryAliases {
		if looseName(alias) == loose {
			return unicode.Categories[category]
		}
	}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for name, table := range tables {
			if looseName(name) == loose {
				return table
			}
		}
	}
	return nil
}
