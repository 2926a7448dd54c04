// Package awk is GNU awk.
//
// A program is parsed to a tree and compiled to closures over one machine,
// with variables resolved to cells and numbers unboxed. Strings are immutable
// views that the garbage collector owns; memory.go says how they are metered.
package awk

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	gawkVersion = "5.2.1"
	usage       = "[OPTION]... {PROGRAM | -f FILE} [FILE | NAME=VALUE]..."
	summary     = "Run a program of patterns and actions over the records of files."
	differs     = "Has --csv from gawk 5.3. Lacks -M, --lint, the debugger and profiler, @load, @namespace, " +
		"SYMTAB, FUNCTAB, the gettext functions and /inet files. The order of for-in may differ once elements were deleted and others added. " +
		"After an empty match, gsub moves on by a character, where gawk splits one of several bytes. length(x) leaves an untyped x untyped. " +
		"--posix and --traditional only free the names of gawk's additions."
	flags = `-F, --field-separator=FS  split fields at FS
-v, --assign=NAME=VALUE  set a variable before the program starts
-f, --file=FILE  read the program from FILE
-e, --source=TEXT  add TEXT to the program
-E, --exec=FILE  like -f, for a script's first line
-i, --include=FILE  add a library once; "inplace" replaces each file with its output
-k, --csv  read comma-separated values
-b, --characters-as-bytes  count bytes, whatever the locale
-c, --traditional  treat the names of gawk's additions as ordinary
-P, --posix  the same
-S, --sandbox  refuse system and redirections
-r, --re-interval  accepted; intervals always work
-O, --optimize  accepted
-s, --no-optimize  accepted
-N, --use-lc-numeric  accepted; the decimal point is always a dot
-V, --version  print the version
-h, --help  print this text`
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	{Name: "awk", Usage: usage, Summary: summary, Flags: flags, Differs: differs, Version: "GNU Awk " + gawkVersion, Banner: "GNU Awk " + gawkVersion + tool.OwnWork, Syntax: tool.InOrder, Trouble: 2, Rewrite: rewrite, Run: run},
	{Name: "gawk", Usage: usage, Summary: summary, Flags: flags, Differs: differs, Version: "GNU Awk " + gawkVersion, Banner: "GNU Awk " + gawkVersion + tool.OwnWork, Syntax: tool.InOrder, Trouble: 2, Rewrite: rewrite, Run: run},
}

// rewrite turns a leading "-W option" into "--option".
func rewrite(args []string) []string {
	if len(args) > 1 && args[0] == "-W" {
		return append([]string{"--" + args[1]}, args[2:]...)
	}
	return args
}

func run(c *tool.Call) error {
	m := newMachine(c)
	m.utf8 = c.UTF8() && !c.Has("characters-as-bytes")
	m.csv, m.sandboxed = c.Has("csv"), c.Has("sandbox")
	m.traditional = c.Has("traditional") || c.Has("posix")
	if !m.parseSources() {
		c.Stderrf("Usage: %s %s\n", c.Spec.Name, usage)
		return tool.Exit(1)
	}
	arguments := m.makeArray(m.global("ARGV"), 0)
	*m.element(arguments, integerKey(0)) = text(c.Spec.Name)
	for i, argument := range c.Args {
		*m.element(arguments, integerKey(i+1)) = input(argument)
	}
	*m.global("ARGC") = integer(arguments.size)
	program := m.compile()
	if err := m.assignOptions(); err != nil {
		return err
	}
	m.run(program)
	return nil
}

// parseSources reports whether the command line has a program.
func (m *machine) parseSources() (found bool) {
	const commandLine = "cmd. line"
	for _, option := range m.c.Options {
		switch option.Name {
		case "file", "exec":
			m.parseFile(option.Value, false)
			found = true
		case "source":
			m.parse(commandLine, option.Value)
			found = true
		case "include":
			m.parseFile(option.Value, true)
		}
	}
	if found || len(m.c.Args) == 0 {
		return found
	}
	m.parse(commandLine, m.c.Args[0])
	m.c.Args = m.c.Args[1:]
	return true
}

func (m *machine) assignOptions() error {
	for _, option := range m.c.Options {
		switch name, _, isAssignment := strings.Cut(option.Value, "="); {
		case option.Name == "field-separator":
			m.assignArgument("FS=" + option.Value)
		case option.Name != "assign" || m.assignArgument(option.Value):
		case isAssignment:
			m.fatalAt(nowhere, "`%s' is not a legal variable name", name)
		default:
			return m.c.Fatalf(1, "`%s' argument to `-v' not in `var=value' form", name)
		}
	}
	return nil
}
