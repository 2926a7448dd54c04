package diff

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/quoting"
)

// quoteName writes a name for the header of a diff, as a C string if it needs to be one.
func quoteName(name string) string {
	if quoted := (quoting.Style{Name: "c"}).Quote(name); len(quoted) > len(name)+2 || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

// cutQuotedName reads the C string that text starts with, if it does.
func cutQuotedName(text string) (name, rest string, ok bool) {
	for i := 1; i < len(text) && text[0] == '"'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			decoded, _ := escape.Decode(nil, text[1:i], escape.ANSIC, false)
			return string(decoded), text[i+1:], true
		}
	}
	return "", text, false
}
