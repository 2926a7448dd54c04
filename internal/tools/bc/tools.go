// Package bc is GNU bc, the calculator.
//
// Each line is compiled to the code of a stack machine and then run, so that
// every live number is where the budget can find it. Package math/big cannot be
// interrupted; numbers are therefore bounded, and long jobs are done in steps.
package bc

import (
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{&spec}

var spec = tool.Spec{
	Name: "bc", Usage: "[OPTION]... [FILE]...", Summary: "Calculate with any number of digits, from the files and then standard input.",
	Flags: `-l, --mathlib  define s, c, a, l, e and j, and set scale to 20
-q, --quiet  no effect, since there is no greeting
-v, --version  print the version
-h, --help  print this text`,
	Differs: "A number has at most a million digits. No `--standard`, `--warn` or `--interactive`. " +
		"The `adr=` in a message counts other instructions.",
	Version: "GNU bc 1.07.1", Syntax: tool.Raw, Run: run,
}

func run(c *tool.Call) error {
	if err := c.Parse(slices.Concat(strings.Fields(c.Getenv("BC_ENV_ARGS")), c.Args)); err != nil {
		return err
	}
	m := newMachine(c)
	if c.Has("mathlib") {
		m.loadLibrary()
	}
	for _, name := range c.Args {
		in, err := c.Open(name)
		if err != nil {
			c.Stderrf("File %s is unavailable.\n", name)
			return tool.Exit(1)
		}
		if err := m.interpret(name, in); err != nil {
			return err
		}
		in.Close()
	}
	return m.interpret("(standard_in)", c.Stdin())
}
