package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
)

const inspectUsage = `Usage: whelk inspect [--json] -c SCRIPT
       whelk inspect [--json] [FILE]

Lists the commands, redirections and URLs of a script without running it, and
says what only running it would tell. Without a FILE, reads standard input.

Flags:
`

// inspect is whelk inspect.
func (a *app) inspect(args []string) int {
	set := pflag.NewFlagSet("whelk inspect", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.BoolVarP(&a.command, "command", "c", false, "the operand is the script")
	set.BoolVar(&a.json, "json", false, "print one JSON object")
	switch err := set.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		a.print(inspectUsage + set.FlagUsages())
		return 0
	case err != nil:
		return a.fail(fmt.Errorf("%w; see whelk inspect --help", err))
	case set.NArg() > 1:
		return a.fail(errors.New("inspect takes one script; see whelk inspect --help"))
	}
	script, err := a.wholeScript(set.Args())
	if err != nil {
		return a.fail(err)
	}
	report, err := whelk.Inspect(script)
	if err != nil {
		return a.fail(errors.New(escapeHidden(err.Error(), goEscape)))
	}
	text := describe(report)
	if a.json {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(report) // it holds only strings and numbers
		text = escapeHidden(strings.TrimSpace(encoded.String()), jsonEscape) + "\n"
	}
	if _, err := a.stdout.WriteString(text); err != nil {
		return a.fail(err)
	}
	return 0
}

// wholeScript is [app.script], but reads standard input to its end.
func (a *app) wholeScript(args []string) (string, error) {
	const maxInput = 64 << 20
	if a.command || len(args) > 0 && args[0] != "-" {
		script, _, err := a.script(args)
		return script, err
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, maxInput+1))
	if len(data) > maxInput {
		err = fmt.Errorf("a script on standard input cannot be larger than %s", budget.Memory.Format(maxInput))
	}
	return string(data), err
}

func describe(report *whelk.Inspection) string {
	var out strings.Builder
	heading := ""
	item := func(section string, line int, text string) {
		if section != heading {
			heading = section
			out.WriteString(section + ":\n")
		}
		fmt.Fprintf(&out, "%5d  %s\n", line, escapeHidden(text, goEscape))
	}
	for _, c := range report.Commands {
		words := make([]string, len(c.Args))
		for i, arg := range c.Args {
			words[i] = showWord(arg)
		}
		if c.Via != "" { // first, where no argument can imitate it
			words[0] = "(via " + c.Via + ") " + words[0]
		}
		item("Commands", c.Line, strings.Join(words, " "))
	}
	for _, r := range report.Redirections {
		item("Redirections", r.Line, r.Op+" "+showWord(r.Target))
	}
	for _, u := range report.URLs {
		item("URLs", u.Line, showWord(u.URL))
	}
	for _, u := range report.Unknown {
		item("Cannot be known without running it", u.Line, showWord(u.Text)+": "+u.Reason)
	}
	if heading == "" {
		return "The script runs no commands and opens no files.\n"
	}
	return out.String()
}

// showWord quotes a word whose ends would not be clear.
func showWord(word string) string {
	if word == "" || strings.ContainsAny(word, ` "\`) {
		return strconv.Quote(word)
	}
	return word
}

// escapeHidden rewrites each character that a terminal would act on or not
// show, such as controls, bidi overrides and bytes that are not UTF-8.
func escapeHidden(text string, escape func(char string) string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if strconv.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			out.WriteString(escape(text[:size]))
		}
		text = text[size:]
	}
	return out.String()
}

func goEscape(char string) string { return strings.Trim(strconv.Quote(char), `"`) }

func jsonEscape(char string) (escaped string) {
	for _, unit := range utf16.Encode([]rune(char)) {
		escaped += fmt.Sprintf(`\u%04x`, unit)
	}
	return escaped
}
