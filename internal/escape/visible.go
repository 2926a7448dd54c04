package escape

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Visible rewrites, as Go would quote it, each character that a terminal would
// act on or not show: controls, bidi overrides and bytes that are not UTF-8.
func Visible(text string) string {
	return replaceHidden(text, func(char string) string { return strings.Trim(strconv.Quote(char), `"`) })
}

// VisibleLines is [Visible] for text that keeps its tabs and newlines.
func VisibleLines(text string) string {
	return replaceHidden(text, func(char string) string {
		if char == "\t" || char == "\n" {
			return char
		}
		return Visible(char)
	})
}

// WriteJSON writes value as one line of JSON that is safe to show on a terminal.
func WriteJSON(w io.Writer, value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, replaceHidden(line.String(), func(char string) (escaped string) {
		if char == "\n" { // the one that ends the line
			return char
		}
		for _, unit := range utf16.Encode([]rune(char)) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}))
	return err
}

func replaceHidden(text string, replace func(char string) string) string {
	var out strings.Builder
	done := 0
	for i, r := range text {
		if ' ' <= r && r <= '~' {
			continue
		}
		if _, size := utf8.DecodeRuneInString(text[i:]); size == 1 || !strconv.IsPrint(r) {
			out.WriteString(text[done:i])
			out.WriteString(replace(text[i : i+size]))
			done = i + size
		}
	}
	out.WriteString(text[done:])
	return out.String()
}
