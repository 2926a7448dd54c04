// Package system holds the tools that ask about the machine, the clock and
// processes, or that run another command. All that they report is virtual.
package system

import "github.com/whelk-sh/whelk/internal/tool"

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	&dateSpec, &printfSpec, &exprSpec, &factorSpec, &getoptSpec,
	&envSpec, &printenvSpec, &whichSpec,
	&whoamiSpec, &lognameSpec, &idSpec, &groupsSpec,
	&hostnameSpec, &unameSpec, &archSpec, &nprocSpec, &getconfSpec,
	&psSpec, &pgrepSpec, &pkillSpec,
	&sleepSpec, &timeoutSpec, &timeSpec, &nohupSpec, &niceSpec, &stdbufSpec,
	&clearSpec, &ttySpec, &lessSpec, &moreSpec,
}

// atMost complains about operands past the first n.
func atMost(c *tool.Call, n int) error {
	if len(c.Args) > n {
		return c.Usagef("extra operand %s", c.QuoteValue(c.Args[n]))
	}
	return nil
}

// answer prints the one line of a tool that takes no operands.
func answer(c *tool.Call, line string) error {
	if err := atMost(c, 0); err != nil {
		return err
	}
	putLine(c, line)
	return nil
}

func putLine(c *tool.Call, line string) {
	c.Stdout.WriteString(line)
	c.Stdout.PutByte('\n')
}

// terminator ends each entry: a NUL if the flag was given, or else a newline.
func terminator(c *tool.Call, flag string) byte {
	if c.Has(flag) {
		return 0
	}
	return '\n'
}

// operands returns the arguments of a tool that has no flags, less a leading "--".
func operands(c *tool.Call) []string {
	if len(c.Args) > 0 && c.Args[0] == "--" {
		return c.Args[1:]
	}
	return c.Args
}
