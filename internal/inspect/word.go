package inspect

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

// No argument can hold a NUL, so one marks each place in a word's text that is
// known only at run time, and two mark one that can become several words.
const (
	oneWord   = "\x00"
	manyWords = "\x00\x00"
)

func dynamic(text string) bool { return strings.Contains(text, oneWord) }
func splits(text string) bool  { return strings.Contains(text, manyWords) }
func plain(text string) string { return strings.ReplaceAll(text, oneWord, "") }

// text returns a word without its quotes, and with its expansions marked.
func (in *inspector) text(word *syntax.Word) string {
	var out, unquoted strings.Builder
	var write func(parts []syntax.Part, mark string)
	write = func(parts []syntax.Part, mark string) {
		for _, part := range parts {
			switch p := part.(type) {
			case *syntax.Lit:
				out.WriteString(p.Text)
				unquoted.WriteString(p.Text)
			case *syntax.Quoted:
				out.WriteString(p.Text)
			case *syntax.DoubleQuoted:
				write(p.Parts, oneWord)
			case *syntax.Param:
				if out.WriteString(mark); strings.Contains(p.Raw, "@") {
					out.WriteString(oneWord)
				}
				out.WriteString(p.Raw)
			case *syntax.BadSubst:
				out.WriteString(mark + p.Raw)
			case *syntax.Arith:
				out.WriteString(oneWord + "$((" + p.Expr.Raw + "))")
			case *syntax.ProcSubst:
				out.WriteString(oneWord + "<(…)")
			default:
				out.WriteString(mark + "$(…)") // its commands are listed by themselves
			}
		}
	}
	write(word.Parts, manyWords)
	text, bare := out.String(), unquoted.String()
	in.p.Must(3*len(text) + 32)
	_, afterBracket, _ := strings.Cut(bare, "[")
	globs := strings.ContainsAny(bare, "*?(") || strings.Contains(afterBracket, "]")
	isURL := strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") // its ? matches no file
	switch {
	case syntax.HasBraces(word.Raw), globs && !isURL && word.Assign == nil:
		return text + manyWords
	case strings.HasPrefix(word.Raw, "~"):
		return oneWord + text
	}
	return text
}
