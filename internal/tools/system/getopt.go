package system

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var getoptSpec = tool.Spec{
	Name: "getopt", Usage: "[OPTION]... -o LETTERS [--] [ARG]...", Summary: "Put a script's arguments in a standard form, for eval set --.",
	Flags: `-o, --options=LETTERS  the short options; : after one that needs a value, :: if it may have one
-l, --longoptions=NAMES  the long options, with commas between
-a, --alternative  long options may start with one dash
-n, --name=NAME  the name in error messages
-q, --quiet  print no error messages
-Q, --quiet-output  print no result
-s, --shell=SHELL  quote for sh, bash, csh or tcsh
-u, --unquoted  do not quote
-T, --test  exit with 4, which shows that this getopt knows long options`,
	Syntax: tool.InOrder, Trouble: 2, Version: "util-linux 2.38.1", Run: getopt,
}

// optionReader is getopt_long over a script's own table of options.
type optionReader struct {
	*tool.Call
	letters      string
	longs        []string // with their colons
	args         []string
	out          []byte
	quiet, plain bool
	cShell       bool
}

func getopt(c *tool.Call) error {
	if c.Has("test") {
		return tool.Exit(4)
	}
	r := optionReader{Call: c, args: c.Args, quiet: c.Has("quiet"), plain: c.Has("unquoted") || len(c.Options) == 0}
	switch c.Value("shell", "sh") {
	case "sh", "bash":
	case "csh", "tcsh":
		r.cShell = true
	default:
		return c.Usagef("unknown shell after -s or --shell argument")
	}
	var given bool
	if r.letters, given = c.Lookup("options"); !given {
		if len(r.args) == 0 {
			return c.Usagef("missing optstring argument")
		}
		r.letters, r.args = r.args[0], r.args[1:]
	}
	for _, list := range c.Values("longoptions") {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(", \t\n", r) }) {
			r.longs = budget.Append(&c.Account, r.longs, name)
		}
	}
	if r.read(); !c.Has("quiet-output") {
		putLine(c, tool.String(r.out))
	}
	return nil
}

func (r *optionReader) read() {
	_, stopAtOperand := r.Env.Lookup("POSIXLY_CORRECT")
	stopAtOperand = stopAtOperand || strings.HasPrefix(r.letters, "+")
	inPlace, alternative := strings.HasPrefix(r.letters, "-"), r.Has("alternative")
	r.letters = strings.TrimLeft(r.letters, "+-")
	r.quiet = r.quiet || strings.HasPrefix(r.letters, ":")
	var operands []string
	for ended := false; len(r.args) > 0; {
		r.Check()
		arg := r.args[0]
		switch r.args = r.args[1:]; {
		case ended || len(arg) < 2 || arg[0] != '-':
			if inPlace && !ended {
				r.value(arg)
			} else {
				operands, ended = budget.Append(&r.Account, operands, arg), ended || stopAtOperand
			}
		case arg == "--":
			ended = true
		case arg[1] == '-':
			r.long("--", arg[2:], false)
		default:
			known := strings.Contains(r.letters, arg[1:2])
			if !alternative || known && len(arg) == 2 || !r.long("-", arg[1:], known) {
				r.short(arg[1:])
			}
		}
	}
	r.emit(" --")
	for _, operand := range operands {
		r.value(operand)
	}
}

func (r *optionReader) emit(text string) {
	r.out = budget.Append(&r.Account, r.out, tool.Bytes(text)...)
}

func (r *optionReader) value(text string) {
	if r.plain {
		r.emit(" " + text)
		return
	}
	r.emit(" '")
	for i := range len(text) {
		switch b := text[i : i+1]; {
		case r.cShell && b == "\n":
			r.emit(`\n`)
		case r.cShell && b == `\`:
			r.emit(`\\`)
		case b == "'" || r.cShell && strings.Contains("! \t\v\f\r", b):
			r.emit(`'\` + b + "'")
		default:
			r.emit(b)
		}
	}
	r.emit("'")
}

func (r *optionReader) complain(message string) {
	if r.Status = 1; !r.quiet {
		r.Stderrf("%s: %s\n", r.Value("name", "getopt"), message)
	}
}

// accept emits an option, given the colons of its definition. It reports false
// if the value that it needs is missing.
func (r *optionReader) accept(option, colons, value string, hasValue bool) bool {
	if colons == ":" && !hasValue {
		if len(r.args) == 0 {
			return false
		}
		value, r.args = r.args[0], r.args[1:]
	}
	if r.emit(" " + option); colons != "" {
		r.value(value)
	}
	return true
}

func (r *optionReader) short(cluster string) {
	for ; cluster != ""; cluster = cluster[1:] {
		r.Check()
		letter := cluster[:1]
		_, after, known := strings.Cut(r.letters, letter)
		colons := after[:min(len(after)-len(strings.TrimLeft(after, ":")), 2)]
		if !known || letter == ":" || letter == ";" {
			r.complain("invalid option -- '" + letter + "'")
			continue
		}
		if !r.accept("-"+letter, colons, cluster[1:], len(cluster) > 1) {
			r.complain("option requires an argument -- '" + letter + "'")
		}
		if colons != "" {
			return
		}
	}
}

// long reads a long option. If it is unknown and may be short ones, it reports false.
func (r *optionReader) long(dashes, text string, mayBeShort bool) bool {
	const maxChoices = 100 // that a message lists
	typed, value, hasValue := strings.Cut(text, "=")
	var name, colons string
	var choices []string
	for _, definition := range r.longs {
		if other := strings.TrimRight(definition, ":"); strings.HasPrefix(other, typed) {
			name, colons = other, definition[len(other):]
			if other == typed {
				choices = []string{other}
				break
			}
			if len(choices) < maxChoices {
				choices = append(choices, dashes+other)
			}
		}
	}
	switch {
	case choices == nil && mayBeShort:
		return false
	case choices == nil:
		r.complain("unrecognized option '" + dashes + text + "'")
	case len(choices) > 1:
		r.complain("option '" + dashes + text + "' is ambiguous; possibilities: '" + strings.Join(choices, "' '") + "'")
	case hasValue && colons == "":
		r.complain("option '" + dashes + name + "' doesn't allow an argument")
	case !r.accept("--"+name, colons, value, hasValue):
		r.complain("option '" + dashes + name + "' requires an argument")
	}
	return true
}
