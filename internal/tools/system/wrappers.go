package system

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// cannotRun is the status of a tool that failed before it ran its command.
const cannotRun = 125

// argumentCost is the size of a string header.
const argumentCost = 16

const failedToRun = "failed to run command "

var nohupSpec = tool.Spec{
	Name: "nohup", Usage: "COMMAND [ARG]...", Summary: "Run a command that ignores SIGHUP.",
	Flags:  "Output for a terminal is appended to nohup.out.",
	Syntax: tool.InOrder, Trouble: cannotRun, Run: nohup,
}

var niceSpec = tool.Spec{
	Name: "nice", Usage: "[-n N] [COMMAND [ARG]...]", Summary: "Run a command, or print the niceness.",
	Flags:   `-n, --adjustment=N  accepted; all processes have the same priority`,
	Differs: "The niceness stays 0.",
	Syntax:  tool.InOrder, Trouble: cannotRun, Rewrite: rewriteAdjustment, Run: nice,
}

var stdbufSpec = tool.Spec{
	Name: "stdbuf", Usage: "OPTION... COMMAND [ARG]...", Summary: "Run a command with other buffering.",
	Flags: `-i, --input=MODE  for standard input: 0 or a size
-o, --output=MODE  for standard output: L, 0 or a size
-e, --error=MODE  for standard error: L, 0 or a size`,
	Differs: "The modes change nothing: tools write out what they hold whenever they wait for input.",
	Syntax:  tool.InOrder, Trouble: cannotRun, Run: stdbuf,
}

// become runs a command in the tool's own process, as exec would. The
// complaint starts the message if the command cannot be started.
func become(c *tool.Call, argv []string, complaint string) error {
	c.Must(argumentCost * len(argv)) // every wrapper in a chain may hold a copy of the list
	status, err := c.Load(argv)
	if err != nil && !c.Stopped() {
		c.Warnf("%s: %v", complaint, err)
	}
	return tool.Exit(status)
}

func nohup(c *tool.Call) error {
	if len(c.Args) == 0 {
		return c.Usagef("missing operand")
	}
	var notes []string
	if c.FD(0).IsTerminal() {
		c.SetFD(0, proc.Null.Open())
		notes = append(notes, "ignoring input")
	}
	if c.FD(1).IsTerminal() {
		out, err := c.OpenFile("nohup.out", vfs.WriteOnly|vfs.Create|vfs.Append, 0o600)
		if err != nil {
			return fmt.Errorf("failed to open 'nohup.out': %w", err)
		}
		c.SetFD(1, out)
		notes = append(notes, "appending output to 'nohup.out'")
	} else if c.FD(2).IsTerminal() {
		notes = append(notes, "redirecting stderr to stdout")
	}
	if notes != nil {
		c.Warnf("%s", strings.Join(notes, " and "))
	}
	if c.FD(2).IsTerminal() {
		c.SetFD(2, c.FD(1).Dup())
	}
	c.Handle(proc.SIGHUP, proc.Ignore)
	return become(c, c.Args, failedToRun+tool.Quote(c.Args[0]))
}

// rewriteAdjustment turns "nice -5" into "nice -n 5".
func rewriteAdjustment(args []string) []string {
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if _, err := strconv.Atoi(args[0][1:]); err == nil {
			return slices.Concat([]string{"-n", args[0][1:]}, args[1:])
		}
	}
	return args
}

func nice(c *tool.Call) error {
	text, adjusts := c.Lookup("adjustment")
	adjustment, err := strconv.Atoi(text)
	switch {
	case adjusts && err != nil && adjustment == 0:
		return fmt.Errorf("invalid adjustment %s", c.QuoteValue(text))
	case len(c.Args) == 0 && adjusts:
		return c.Usagef("a command must be given with an adjustment")
	case len(c.Args) == 0:
		return answer(c, "0")
	case adjustment < 0 && c.Sys.UID != 0:
		c.Warnf("cannot set niceness: %v", vfs.EACCES)
	}
	return become(c, c.Args, c.QuoteValue(c.Args[0]))
}

func stdbuf(c *tool.Call) error {
	for _, option := range c.Options {
		if option.Value == "L" && option.Name == "input" {
			return c.Usagef("line buffering stdin is meaningless")
		}
		if _, err := tool.ParseSize(option.Value); err != nil && option.Value != "L" {
			return fmt.Errorf("invalid mode %s", c.QuoteValue(option.Value))
		}
	}
	switch {
	case len(c.Args) == 0:
		return c.Usagef("missing operand")
	case len(c.Options) == 0:
		return c.Usagef("you must specify a buffering mode option")
	}
	return become(c, c.Args, failedToRun+c.QuoteValue(c.Args[0]))
}
