package pattern

import "strings"

// HasMeta reports whether the pattern has an unquoted wildcard.
func HasMeta(pattern string, f Flags) bool {
	open := false
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '*', '?':
			return true
		case '[':
			open = true
		case ']':
			if open {
				return true
			}
		case '/':
			open = open && f&Pathname == 0
		case '+', '@', '!':
			if f&Extended != 0 && strings.HasPrefix(pattern[i+1:], "(") {
				return true
			}
		case '\\':
			if f&NoEscape == 0 {
				i++
			}
		}
	}
	return false
}

// special is what has a meaning somewhere in a pattern, brackets included.
const special = `\*?[]()|!@+^-`

// Quote returns pattern text that matches s alone, wherever it is put.
func Quote(s string) string {
	i := strings.IndexAny(s, special)
	if i < 0 {
		return s
	}
	var quoted strings.Builder
	quoted.Grow(len(s) + 8)
	for ; i >= 0; i = strings.IndexAny(s, special) {
		quoted.WriteString(s[:i])
		quoted.WriteByte('\\')
		quoted.WriteByte(s[i])
		s = s[i+1:]
	}
	quoted.WriteString(s)
	return quoted.String()
}

// Unquote removes the backslashes that quote. A last, lone one stays.
func Unquote(pattern string) string {
	if strings.IndexByte(pattern, '\\') < 0 {
		return pattern
	}
	var text strings.Builder
	text.Grow(len(pattern))
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text.WriteByte(pattern[i])
	}
	return text.String()
}
