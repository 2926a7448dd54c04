package diff

import (
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
)

// quoteName writes a name for the header of a diff, as a C string if it needs to be one.
func quoteName(name string) string {
	var quoted []byte
	for _, c := range []byte(name) {
		switch i := strings.IndexByte("\a\b\t\n\v\f\r\"\\", c); {
		case i >= 0:
			quoted = append(quoted, '\\', `abtnvfr"\`[i])
		case c < ' ' || c >= 0x80:
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	if len(quoted) == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + string(quoted) + `"`
}

// cutQuotedName reads the C string that text starts with, if it does.
func cutQuotedName(text string) (name, rest string, ok bool) {
	for i := 1; i < len(text) && text[0] == '"'; i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == '"' {
			decoded, _ := escape.Decode(nil, text[1:i], escape.ANSIC, false)
			return string(decoded), text[i+1:], true
		}
	}
	return "", text, false
}
