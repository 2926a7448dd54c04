package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/escape"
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
		return a.fail(err)
	}
	if a.json {
		err = escape.WriteJSON(a.stdout, report)
	} else {
		_, err = a.stdout.WriteString(describe(report))
	}
	if err != nil {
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
		fmt.Fprintf(&out, "%5d  %s\n", line, escape.Visible(text))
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
