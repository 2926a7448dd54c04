// Package quoting writes file names in the styles of GNU's --quoting-style.
package quoting

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/width"
)

// Style is a way to quote.
type Style struct {
	Name string // as --quoting-style takes it; any other is "literal"
	UTF8 bool
	// HideControls writes ? for what cannot be printed and would be left as it is.
	HideControls bool
}

// Varies reports whether the style puts quotes around only some names.
func (q Style) Varies() bool {
	return q.Name == "shell" || q.Name == "shell-escape" || q.Name == "c-maybe"
}

// Quote returns name written in the style.
func (q Style) Quote(name string) string {
	switch q.Name {
	case "shell", "shell-always":
		name = q.shellQuote(name)
	case "shell-escape":
		if shellNeedsQuotes(name) {
			return tool.Quote(name)
		}
	case "shell-escape-always":
		return tool.Quote(name)
	case "escape":
		return q.backslash(name, ` `)
	case "c-maybe":
		if len(q.backslash(strings.ReplaceAll(name, `\`, ""), `"`)) == len(name)-strings.Count(name, `\`) {
			return name
		}
		fallthrough
	case "c":
		return `"` + q.backslash(name, `"`) + `"`
	case "locale", "clocale":
		if q.UTF8 {
			return "‘" + q.backslash(name, "") + "’"
		}
		mark := `"`
		if q.Name == "locale" {
			mark = "'"
		}
		return mark + q.backslash(name, mark) + mark
	}
	if q.HideControls {
		return q.MapUnprintable(name, func(string) string { return "?" })
	}
	return name
}

// shellQuote quotes for the styles that leave unprintable characters as they are.
func (q Style) shellQuote(name string) string {
	likeness := q.MapUnprintable(name, func(raw string) string {
		if strings.ContainsAny(raw, "\n\r\t") {
			return " "
		}
		return "_"
	})
	switch {
	case q.Name == "shell" && !shellNeedsQuotes(likeness):
		return name
	case tool.Quote(name)[0] == '"':
		return `"` + name + `"`
	}
	return escape.PlainSingle(name)
}

// QuoteHeading quotes a name that a colon will follow.
func (q Style) QuoteHeading(name string) string {
	switch {
	case !strings.Contains(name, ":"), q.Name == "literal":
	case q.Name == "shell", q.Name == "shell-escape":
		q.Name += "-always"
	case !strings.HasPrefix(q.Name, "shell"):
		return strings.ReplaceAll(q.Quote(name), ":", `\:`)
	}
	return q.Quote(name)
}

// shellNeedsQuotes is the test of [tool.QuoteIfNeeded], but a colon is harmless here.
func shellNeedsQuotes(name string) bool {
	name = strings.ReplaceAll(name, ":", "_")
	return tool.QuoteIfNeeded(name) != name
}

// backslash escapes, as C does, backslashes, what cannot be printed, and special.
func (q Style) backslash(name, special string) string {
	name = strings.ReplaceAll(name, `\`, `\\`)
	if special != "" {
		name = strings.ReplaceAll(name, special, `\`+special)
	}
	return q.MapUnprintable(name, func(raw string) string {
		if i := strings.Index("\a\b\t\n\v\f\r", raw); i >= 0 {
			return `\` + "abtnvfr"[i:i+1]
		}
		return OctalEscapes(raw)
	})
}

// OctalEscapes writes each byte as a backslash and three digits.
func OctalEscapes(raw string) (text string) {
	for _, b := range []byte(raw) {
		text += fmt.Sprintf(`\%03o`, b)
	}
	return text
}

// MapUnprintable replaces each character of name that cannot be printed.
func (q Style) MapUnprintable(name string, replace func(raw string) string) string {
	var out strings.Builder
	done := 0
	for i, size := 0, 0; i < len(name); i += size {
		var r rune
		if r, size = utf8.DecodeRuneInString(name[i:]); !q.UTF8 && r >= utf8.RuneSelf {
			r, size = utf8.RuneError, 1
		}
		if r == utf8.RuneError && size == 1 || width.Rune(r) < 0 {
			out.WriteString(name[done:i] + replace(name[i:i+size]))
			done = i + size
		}
	}
	if done == 0 {
		return name
	}
	return out.String() + name[done:]
}
