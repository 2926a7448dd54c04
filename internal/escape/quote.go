package escape

import (
	"strings"
	"unicode"
	encoding "unicode/utf8"
)

// MaxGrowth bounds how many times longer than its text a quoted string is,
// apart from the three bytes around it.
const MaxGrowth = 4

// Backslash quotes s as printf %q does.
func Backslash(s string, utf8 bool) string {
	if s == "" {
		return "''"
	}
	if Unprintable(s, utf8) {
		return DollarSingle(s, utf8)
	}
	quoted := make([]byte, 0, len(s)+8)
	for i := range len(s) {
		if s[i] == ',' || specialAt(s, i) {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, s[i])
	}
	return string(quoted)
}

// Single quotes s as ${x@Q} does.
func Single(s string, utf8 bool) string {
	if Unprintable(s, utf8) {
		return DollarSingle(s, utf8)
	}
	return PlainSingle(s)
}

// PlainSingle puts s in single quotes whatever it holds, as alias and trap do.
func PlainSingle(s string) string {
	if s == "'" {
		return `\'`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Double quotes s as declare -p quotes a value.
func Double(s string, utf8 bool) string {
	if Unprintable(s, utf8) {
		return DollarSingle(s, utf8)
	}
	quoted := append(make([]byte, 0, len(s)+8), '"')
	for i := range len(s) {
		if c := s[i]; c == '"' || c == '\\' || c == '$' || c == '`' {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, s[i])
	}
	return string(append(quoted, '"'))
}

// IfNeeded quotes s, if it is empty or special, as set quotes a value.
func IfNeeded(s string, utf8 bool) string {
	if Unprintable(s, utf8) {
		return DollarSingle(s, utf8)
	}
	return Traced(s, utf8)
}

// Traced is [IfNeeded] as xtrace does it, which keeps tabs and newlines as they are.
func Traced(s string, utf8 bool) string {
	switch {
	case s == "" || HasSpecial(s):
		return PlainSingle(s)
	case Unprintable(s, utf8):
		return DollarSingle(s, utf8)
	}
	return s
}

// HasSpecial reports whether s holds a character that means something to the shell.
func HasSpecial(s string) bool {
	for i := range len(s) {
		if specialAt(s, i) {
			return true
		}
	}
	return false
}

func specialAt(s string, i int) bool {
	switch s[i] {
	case ' ', '\t', '\n', '\'', '"', '\\', '|', '&', ';', '(', ')', '<', '>', '!', '{', '}', '*', '[', '?', ']', '^', '$', '`':
		return true
	case '~':
		return i == 0 || s[i-1] == '=' || s[i-1] == ':'
	case '#':
		return i == 0
	}
	return false
}

// Unprintable reports whether s needs [DollarSingle] to be read back from a screen.
func Unprintable(s string, utf8 bool) bool {
	for s != "" {
		size := printable(s, utf8)
		if size == 0 {
			return true
		}
		s = s[size:]
	}
	return false
}

// printable returns the size of the first character, or 0 if it does not print.
func printable(s string, utf8 bool) int {
	if ' ' <= s[0] && s[0] <= '~' {
		return 1
	}
	c, size := encoding.DecodeRuneInString(s)
	if utf8 && size > 1 && (unicode.IsGraphic(c) || unicode.In(c, unicode.Cf, unicode.Co)) {
		return size
	}
	return 0
}

// DollarSingle quotes s as $'…'.
func DollarSingle(s string, utf8 bool) string {
	quoted := append(make([]byte, 0, len(s)+16), "$'"...)
	for s != "" {
		c, size := s[0], printable(s, utf8)
		if i := strings.IndexByte("\a\b\x1b\f\n\r\t\v\\'", c); i >= 0 {
			quoted = append(quoted, '\\', `abEfnrtv\'`[i])
		} else if size > 0 {
			quoted = append(quoted, s[:size]...)
		} else {
			quoted = append(quoted, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
		s = s[max(size, 1):]
	}
	return string(append(quoted, '\''))
}
