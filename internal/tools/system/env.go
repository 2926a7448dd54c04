package system

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var envSpec = tool.Spec{
	Name: "env", Usage: "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]",
	Summary: "Run a command in a changed environment, or print the environment.",
	Flags: `-i, --ignore-environment  start with no variables; a lone - does the same
-u, --unset=NAME  remove a variable
-C, --chdir=DIR  run the command in DIR
-S, --split-string=TEXT  split TEXT into arguments, for #! lines
-0, --null  end each printed variable with NUL
--default-signal[=SIG,...]  restore what signals do
--ignore-signal[=SIG,...]  ignore signals`,
	Differs: "No `--debug`, `--block-signal` or `--list-signal-handling`.",
	Syntax:  tool.InOrder, Trouble: cannotRun, Run: env,
	Rewrite: func(args []string) []string { return append([]string{"--"}, args...) }, // env expands -S first
}

var printenvSpec = tool.Spec{
	Name: "printenv", Usage: "[-0] [NAME]...", Summary: "Print environment variables.",
	Flags:  `-0, --null  end each line with NUL`,
	Syntax: tool.InOrder, Trouble: 2, Run: printenv,
}

var whichSpec = tool.Spec{
	Name: "which", Usage: "[-a] NAME...", Summary: "Find commands in PATH.",
	Flags:  `-a  print every match, not only the first`,
	Syntax: tool.InOrder, Trouble: 2, Version: "debianutils 5.7", Run: which,
}

func env(c *tool.Call) error {
	args, err := expandSplitStrings(c, c.Args)
	if err != nil {
		return err
	}
	if err := c.Parse(args); err != nil {
		return err
	}
	command, changed, err := changeEnvironment(c)
	if err != nil {
		return err
	}
	name := "" // quoted while env still has its own locale
	if len(command) > 0 {
		name = c.QuoteValue(command[0])
	}
	c.Env = changed
	dir, changesDir := c.Lookup("chdir")
	switch {
	case len(command) == 0 && changesDir:
		return c.Usagef("must specify command with --chdir (-C)")
	case len(command) == 0:
		printEnvironment(c)
		return nil
	case c.Has("null"):
		return c.Usagef("cannot specify --null (-0) with command")
	}
	if changesDir {
		if err := c.Chdir(dir); err != nil {
			return fmt.Errorf("cannot change directory to %s: %w", tool.Quote(dir), err)
		}
	}
	if err := changeSignals(c); err != nil {
		return err
	}
	return become(c, command, name)
}

// changeEnvironment returns the operands after the assignments, and the environment for them.
func changeEnvironment(c *tool.Call) (command []string, changed proc.EnvList, err error) {
	var pairs []string
	if command = c.Args; len(command) > 0 && command[0] == "-" {
		command = command[1:]
	} else if !c.Has("ignore-environment") {
		pairs = c.Env.All()
	}
	const entryCost = 64
	for _, pair := range pairs {
		c.Must(entryCost + len(pair))
	}
	positions := make(map[string]int, len(pairs))
	for i, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		positions[name] = i
	}
	for _, name := range c.Values("unset") {
		if name == "" || strings.Contains(name, "=") {
			return nil, nil, fmt.Errorf("cannot unset %s: %w", c.QuoteValue(name), vfs.EINVAL)
		}
		if i, ok := positions[name]; ok {
			pairs[i] = ""
			delete(positions, name)
		}
	}
	for ; len(command) > 0 && strings.Contains(command[0], "="); command = command[1:] {
		c.Must(entryCost)
		name, _, _ := strings.Cut(command[0], "=")
		if i, ok := positions[name]; ok {
			pairs[i] = command[0]
		} else {
			positions[name], pairs = len(pairs), append(pairs, command[0])
		}
	}
	return command, slices.DeleteFunc(pairs, func(pair string) bool { return pair == "" }), nil
}

func changeSignals(c *tool.Call) error {
	for _, option := range c.Options {
		how := proc.Default
		if option.Name == "ignore-signal" {
			how = proc.Ignore
		} else if option.Name != "default-signal" {
			continue
		}
		for signal := proc.SIGHUP; !option.HasValue && signal <= proc.MaxSignal; signal++ {
			c.Handle(signal, how)
		}
		for name := range strings.FieldsFuncSeq(option.Value, func(r rune) bool { return r == ',' }) {
			signal, ok := proc.ParseSignal(name)
			if !ok || signal == 0 {
				return c.Usagef("%s: invalid signal", c.QuoteValue(name))
			}
			c.Handle(signal, how)
		}
	}
	return nil
}

func printEnvironment(c *tool.Call) {
	for _, pair := range c.Env.All() {
		c.Stdout.WriteString(pair)
		c.Stdout.PutByte(terminator(c, "null"))
	}
}

func printenv(c *tool.Call) error {
	if len(c.Args) == 0 {
		printEnvironment(c)
	}
	for _, name := range c.Args {
		c.Check()
		if value, ok := c.Env.Lookup(name); ok && !strings.Contains(name, "=") {
			c.Stdout.WriteString(value)
			c.Stdout.PutByte(terminator(c, "null"))
		} else {
			c.Status = 1
		}
	}
	return nil
}

func which(c *tool.Call) error {
	if len(c.Args) == 0 {
		c.Status = 1
	}
	for _, name := range c.Args {
		c.Check()
		paths := slices.DeleteFunc(c.Sys.Loader.LookPath(c.Process, name), func(path string) bool {
			info, err := c.Stat(path)
			return err != nil || info.IsDir() || c.Access(path, vfs.Execute) != nil
		})
		if len(paths) == 0 {
			c.Status = 1
		} else if !c.Has("a") {
			paths = paths[:1]
		}
		for _, path := range paths {
			putLine(c, path)
		}
	}
	return nil
}
