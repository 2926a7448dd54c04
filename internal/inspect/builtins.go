package inspect

import (
	"slices"
	"strings"
)

// builtinFlags splits off a builtin's flags; those in valued take a value.
func builtinFlags(args []string, valued string) (flags map[byte]string, operands []string) {
	flags = map[byte]string{}
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+') && !dynamic(args[0][:2]) {
		arg := args[0]
		if args = args[1:]; arg == "--" {
			break
		}
		for i := 1; i < len(arg) && !strings.HasPrefix(arg, "--"); i++ {
			if flags[arg[i]] = ""; strings.IndexByte(valued, arg[i]) >= 0 {
				if flags[arg[i]] = arg[i+1:]; i+1 == len(arg) && len(args) > 0 {
					flags[arg[i]], args = args[0], args[1:]
				}
				break
			}
		}
	}
	return flags, args
}

func (in *inspector) builtin(name string, args []string) {
	var flags map[byte]string
	var operands []string
	parse := func(valued string) {
		flags, operands = builtinFlags(args, valued)
		if i := slices.IndexFunc(args[:len(args)-len(operands)], splits); i >= 0 {
			in.unknown("command", args[i], "this can change how "+name+" reads its arguments")
		}
	}
	has := func(letters string) bool {
		return strings.ContainsFunc(letters, func(r rune) bool { _, ok := flags[byte(r)]; return ok })
	}
	switch name {
	case "command", "builtin", "exec":
		if parse("a"); !has("vV") {
			in.command(operands)
		}
	case "eval":
		if len(args) > 0 && args[0] == "--" {
			args = args[1:]
		}
		in.code(strings.Join(args, " "))
	case "trap":
		if parse(""); len(operands) > 0 && !has("lp") && (splits(operands[0]) || len(operands) > 1 && strings.Trim(operands[0], "-"+digits) != "") {
			in.code(operands[0])
		}
	case "source", ".":
		in.unknown("code", strings.Join(args, " "), "the commands in a sourced file are not shown")
	case "bash", "sh":
		in.shell(args)
	case "alias":
		for _, arg := range args {
			if dynamic(arg) || strings.Contains(arg, "=") {
				in.unknown("command", arg, "an alias changes what later commands mean")
			}
		}
	case "hash", "enable", "compgen", "complete", "fc", "jobs":
		if parse(""); name == "fc" || has("pfCFWx") && (name != "jobs" || has("x")) || slices.ContainsFunc(args, dynamic) {
			in.unknown("code", name+" "+strings.Join(args, " "), "this can run commands, or change what their names mean")
		}
	case "let":
		if text := strings.Join(args, " "); readsData(text) {
			in.unknown("arithmetic", text, onData)
		}
	case "declare", "typeset", "local", "export", "readonly":
		if parse(""); has("in") && name != "export" {
			in.unknown("arithmetic", name+" "+strings.Join(args, " "), "values given to this variable are evaluated, and a subscript in one can run commands")
		}
		for _, operand := range operands {
			variable, value, _ := strings.Cut(operand, "=")
			in.variable(strings.TrimSuffix(variable, "+"))
			if has("aA") && dynamic(value) && !strings.HasPrefix(value, "(") || strings.HasPrefix(value, "(") && strings.ContainsAny(value, "`[$") {
				in.unknown("code", operand, "the value is read as an array literal, which can run commands")
			}
		}
	case "read", "mapfile", "readarray", "unset", "printf", "wait":
		parse(map[string]string{"read": "adinNptu", "mapfile": "dnOsuCc", "readarray": "dnOsuCc", "printf": "v", "wait": "p"}[name])
		switch name {
		case "printf":
			operands = []string{flags['v']}
		case "wait":
			operands = []string{flags['p']}
		}
		for _, variable := range append(slices.Clip(operands), flags['a']) {
			in.variable(variable)
		}
		if has("C") {
			in.code(flags['C'] + oneWord)
		}
	case "test", "[":
		if i := slices.Index(args, "-v"); i >= 0 && i+1 < len(args) {
			in.subscripted(args[i+1])
		}
	}
}

func (in *inspector) shell(args []string) {
	hasScript := false
	for len(args) > 0 && !dynamic(args[0]) && strings.IndexAny(args[0], "-+") == 0 {
		arg, skip := args[0], 1
		if arg == "--version" || arg == "--help" {
			return
		} else if arg == "--rcfile" || arg == "--init-file" {
			skip++
		} else if !strings.HasPrefix(arg, "--") {
			hasScript, skip = hasScript || strings.Contains(arg, "c"), 1+strings.Count(arg, "o")+strings.Count(arg, "O")
		}
		if args = args[min(skip, len(args)):]; arg == "--" {
			break
		}
	}
	switch {
	case len(args) == 0:
		in.unknown("code", in.via, "the commands that it reads from its input are not shown")
	case hasScript:
		in.code(args[0])
	default:
		in.unknown("code", args[0], "the commands in this file are not shown")
	}
}
