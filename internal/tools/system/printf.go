package system

import (
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

var printfSpec = tool.Spec{
	Name: "printf", Usage: "FORMAT [ARGUMENT]...", Summary: "Print arguments by a format.",
	Flags: `FORMAT takes C's escapes and conversions, and is used again while arguments are left.
%b decodes the escapes in an argument, and %q quotes one for the shell.`,
	Syntax: tool.Raw, Run: runPrintf,
}

func runPrintf(c *tool.Call) error {
	args := operands(c)
	if len(args) == 0 {
		return c.Usagef("missing operand")
	}
	printer := printf.Printer{
		Process: c.Process, UTF8: c.UTF8(), Coreutils: true,
		Warn: func(message string) { c.Warnf("%s", message) },
		Flush: func(out []byte) ([]byte, bool) {
			c.Stdout.Put(out)
			return out[:0], c.Stdout.Err() == nil
		},
	}
	var out []byte
	out, c.Status = printer.Append(nil, args[0], args[1:])
	c.Stdout.Put(out)
	return nil
}
