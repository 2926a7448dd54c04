package files

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/width"
)

// quoting is a --quoting-style.
type quoting struct {
	style        string
	utf8         bool
	hideControls bool
}

// varies reports whether the style puts quotes around only some names.
func (q quoting) varies() bool {
	return q.style == "shell" || q.style == "shell-escape" || q.style == "c-maybe"
}

func (q quoting) quote(name string) string {
	switch q.style {
	case "shell", "shell-always":
		name = q.shellQuote(name)
	case "shell-escape":
		return tool.QuoteWord(name)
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
		if q.utf8 {
			return "‘" + q.backslash(name, "") + "’"
		}
		mark := `"`
		if q.style == "locale" {
			mark = "'"
		}
		return mark + q.backslash(name, mark) + mark
	}
	if q.hideControls {
		return q.mapUnprintable(name, func(string) string { return "?" })
	}
	return name
}

// shellQuote quotes for the styles that leave unprintable characters as they are.
func (q quoting) shellQuote(name string) string {
	likeness := q.mapUnprintable(name, func(raw string) string {
		if strings.ContainsAny(raw, "\n\r\t") {
			return " "
		}
		return "_"
	})
	switch {
	case q.style == "shell" && tool.QuoteWord(likeness) == likeness:
		return name
	case tool.Quote(name)[0] == '"':
		return `"` + name + `"`
	}
	return escape.PlainSingle(name)
}

// quoteHeading quotes a name that a colon will follow.
func (q quoting) quoteHeading(name string) string {
	switch {
	case !strings.Contains(name, ":"), q.style == "literal":
	case q.style == "shell", q.style == "shell-escape":
		q.style += "-always"
	case !strings.HasPrefix(q.style, "shell"):
		return strings.ReplaceAll(q.quote(name), ":", `\:`)
	}
	return q.quote(name)
}

// backslash escapes, as C does, backslashes, what cannot be printed, and special.
func (q quoting) backslash(name, special string) string {
	name = strings.ReplaceAll(name, `\`, `\\`)
	if special != "" {
		name = strings.ReplaceAll(name, special, `\`+special)
	}
	return q.mapUnprintable(name, func(raw string) string {
		if i := strings.Index("\a\b\t\n\v\f\r", raw); i >= 0 {
			return `\` + "abtnvfr"[i:i+1]
		}
		return octalEscapes(raw)
	})
}

func octalEscapes(raw string) (text string) {
	for _, b := range []byte(raw) {
		text += fmt.Sprintf(`\%03o`, b)
	}
	return text
}

// mapUnprintable replaces each character of name that cannot be printed.
func (q quoting) mapUnprintable(name string, replace func(raw string) string) string {
	var out strings.Builder
	done := 0
	for i, size := 0, 0; i < len(name); i += size {
		var r rune
		if r, size = utf8.DecodeRuneInString(name[i:]); !q.utf8 && r >= utf8.RuneSelf {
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
