package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// flags reads a command line as the tool itself would. It returns nil if the tool would not start.
func (in *inspector) flags(name string, order tool.Syntax, args []string) *tool.Call {
	spec := in.tools(name)
	if spec == nil {
		return nil
	}
	if in.readers[name] == nil {
		in.readers[name] = &tool.Spec{Name: name, Flags: spec.Flags, Syntax: order, Run: func(c *tool.Call) error {
			in.parsed = c
			return nil
		}}
	}
	in.parsed = nil
	if in.readers[name].Main(in.p, slices.Clone(args)) != 0 {
		in.unknown("command", name+" "+strings.Join(args, " "), "its flags could not be read")
	}
	return in.parsed
}

func (in *inspector) program(name string, args []string) {
	switch name {
	case "env", "xargs", "timeout", "nice", "nohup", "stdbuf", "time", "setsid":
		if c := in.flags(name, tool.InOrder, args); c != nil {
			in.wrapper(c, args)
		}
	case "find":
		in.find(args)
	case "curl", "wget":
		if c := in.flags(name, tool.Permuted, args); c != nil {
			in.requests(c)
		}
	case "sed":
		if c := in.flags(name, tool.Permuted, args); c != nil {
			in.sed(c)
		}
	case "awk", "gawk":
		if c := in.flags(name, tool.InOrder, args); c != nil {
			in.awk(c)
		}
	case "tar", "split", "sort", "rg", "install", "diff", "sdiff", "diff3", "zip":
		for _, arg := range args {
			if flag, _, _ := strings.Cut(arg, "="); runsProgram(name, flag) {
				in.unknown("code", name+" "+arg, "this flag runs another program")
			}
		}
	case "flock", "watch", "chroot", "sudo", "su", "ssh", "make", "parallel", "python", "python3", "node", "js", "lua", "perl", "ruby", "sqlite3":
		in.unknown("code", name, "what this program runs is not shown")
	}
}

func runsProgram(name, flag string) bool {
	if name == "tar" && !strings.HasPrefix(flag, "--") && strings.HasPrefix(flag, "-") && strings.Contains(flag, "I") {
		return true
	}
	return len(flag) > 3 && slices.ContainsFunc([]string{
		"--use-compress-program", "--to-command", "--checkpoint-action", "--filter", "--compress-program", "--pre", "--strip-program", "--diff-program",
	}, func(long string) bool { return strings.HasPrefix(long, flag) })
}

// wrapper follows a program whose operands are a command.
func (in *inspector) wrapper(c *tool.Call, args []string) {
	rest := slices.Clone(c.Args)
	switch c.Spec.Name {
	case "timeout":
		rest = rest[min(1, len(rest)):]
	case "env":
		for len(rest) > 0 && (rest[0] == "-" || strings.Contains(rest[0], "=") && !dynamic(rest[0][:strings.IndexByte(rest[0], '=')])) {
			variable, _, _ := strings.Cut(rest[0], "=")
			in.variable(variable)
			rest = rest[1:]
		}
		if text := optionValues(c, "split-string"); len(text) > 0 {
			in.unknown("command", text[0], "env makes a command of this text")
			return
		}
	case "xargs":
		if len(rest) == 0 {
			rest = []string{"echo"}
		}
		marks := optionValues(c, "replace", "I")
		for _, mark := range marks {
			markAll(rest, cmp.Or(mark, "{}"))
		}
		if len(marks) == 0 || c.Last("max-args", "max-lines", "L") != "" {
			rest = append(rest, manyWords+"…")
		}
		if slices.ContainsFunc(marks, dynamic) {
			in.unknown("command", strings.Join(marks, " "), "what xargs replaces is chosen at run time")
		}
	}
	if own := args[:max(len(args)-len(c.Args), 0)]; slices.ContainsFunc(own, splits) || slices.ContainsFunc(c.Args[:max(len(c.Args)-len(rest), 0)], splits) {
		in.unknown("command", c.Spec.Name+" "+strings.Join(args, " "), "an unquoted expansion can change which command it runs")
	}
	in.command(rest)
}

// markAll marks the arguments that hold a placeholder for data.
func markAll(args []string, placeholder string) {
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], placeholder, oneWord+placeholder)
	}
}

func optionValues(c *tool.Call, names ...string) (values []string) {
	for _, option := range c.Options {
		if slices.Contains(names, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

func (in *inspector) find(args []string) {
	for i := 0; i < len(args); i++ {
		if splits(args[i]) {
			in.unknown("command", args[i], "an unquoted expansion can give find an -exec")
		}
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i]) || i > 0 && takesText(args[i-1]) {
			continue
		}
		start := i + 1
		for i++; i < len(args) && args[i] != ";" && (args[i] != "+" || args[i-1] != "{}"); i++ {
			if splits(args[i]) {
				in.unknown("command", args[i], "an unquoted expansion can give find another -exec")
			}
		}
		command := slices.Clone(args[start:i])
		markAll(command, "{}")
		in.command(command)
	}
}

// takesText reports whether a test of find's takes any text as its value.
func takesText(test string) bool {
	return strings.HasPrefix(test, "-") && slices.ContainsFunc([]string{"name", "path", "regex", "printf"}, func(end string) bool { return strings.HasSuffix(test, end) })
}

func (in *inspector) requests(c *tool.Call) {
	for _, address := range append(optionValues(c, "url"), c.Args...) {
		globs := c.Spec.Name == "curl" && !c.Has("globoff") && strings.ContainsAny(address, "{[")
		in.URLs = budget.Append(&in.p.Account, in.URLs, URL{in.line, plain(address), dynamic(address) || globs})
		if dynamic(address) || globs {
			in.unknown("url", address, "the URL is made at run time")
		}
	}
	for _, option := range c.Options {
		if option.Name == "input-file" || option.Name == "config" {
			in.unknown("url", option.Value, "the URLs in this file are not shown")
		} else if splits(option.Value) {
			in.unknown("url", option.Value, "an unquoted expansion can add URLs")
		}
	}
}

// programText returns the program of sed or awk, and reports whether all of it is known.
func (in *inspector) programText(c *tool.Call, flag string, fileFlags ...string) (string, bool) {
	pieces, files := optionValues(c, flag), optionValues(c, fileFlags...)
	if len(pieces)+len(files) == 0 {
		pieces = c.Args[:min(1, len(c.Args))]
	}
	text := strings.Join(pieces, "\n")
	if len(files) > 0 {
		in.unknown("code", files[0], c.Spec.Name+" can run commands from this file")
	} else if dynamic(text) {
		in.unknown("code", text, "this "+c.Spec.Name+" program is made at run time, and can run commands")
	}
	return text, len(files) == 0 && !dynamic(text)
}

func (in *inspector) sed(c *tool.Call) {
	text, known := in.programText(c, "expression", "file")
	args := []string{"--sandbox", "-n", "-e", text}
	if c.Last("regexp-extended") != "" {
		args = append(args, "-E")
	}
	// sed's own parser is the judge: with --sandbox and no input, it only checks the program.
	if known && in.tools("sed").Main(in.p, args) != 0 {
		in.unknown("code", text, "this sed program runs commands, opens files or does not parse")
	}
}

func (in *inspector) awk(c *tool.Call) {
	text, known := in.programText(c, "source", "file", "exec", "include", "load")
	has := func(word string) bool { return strings.Contains(text, word) }
	pipes := strings.Contains(strings.ReplaceAll(text, "||", ""), "|") && (has("print") || has("getline"))
	if known && (pipes || has("system") || has("@")) {
		in.unknown("code", text, "this awk program may run commands")
	}
}
