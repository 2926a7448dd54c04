package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var tailSpec = tool.Spec{
	Name: "tail", Usage: "[OPTION]... [FILE]...", Summary: "Write the end of each file.", Run: tail, Syntax: tool.Raw,
	Flags: `-c, --bytes=[+]NUM  write NUM bytes; after a plus, all from byte NUM on
-n, --lines=[+]NUM  write NUM lines (10); after a plus, all from line NUM on
-f  go on to write what is added to the file
--follow[=HOW]  the same, keeping to the descriptor (as -f does) or to the name
-F  the same as --follow=name --retry
--retry  wait for a file that cannot be opened
--pid=PID  stop following when that process has ended
-s, --sleep-interval=SECONDS  the longest pause between two looks at a file
--max-unchanged-stats=N  has no effect, since names are checked at every look
-q, --quiet, --silent  write no headers
-v, --verbose  write a header even for one file
-z, --zero-terminated  lines end with NUL
NUM may end in b, K, KB, M, MB, G and so on.`,
}

// rewriteTail turns the first argument of "tail -5f FILE" or "tail +2" into
// flags. With more files or other flags those forms mean nothing.
func rewriteTail(args []string) []string {
	switch {
	case len(args) == 0 || args[0] == "" || args[0] == "-" || args[0] == "-c":
		return args
	case len(args) == 1:
	case len(args) == 2 && (len(args[1]) < 2 || args[1][0] != '-'):
	case len(args) > 3 || args[1] != "--":
		return args
	}
	sign := args[0][:1]
	digits, rest := leadingDigits(args[0][1:])
	rest, follows := strings.CutSuffix(rest, "f")
	if sign != "+" && sign != "-" {
		return args
	}
	count := sign + cmp.Or(digits, "10")
	var flags []string
	switch rest {
	case "", "l":
		flags = append(flags, "-n"+count)
	case "c":
		flags = append(flags, "-c"+count)
	case "b":
		flags = append(flags, "-c"+count+"b")
	default:
		return args
	}
	if follows {
		flags = append(flags, "-f")
	}
	return slices.Concat(flags, args[1:])
}

func tail(c *tool.Call) error {
	args := rewriteTail(c.Args)
	if len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && isDigit(args[0][1]) {
		return fmt.Errorf("option used in invalid context -- %c", args[0][1])
	}
	if err := c.Parse(args); err != nil {
		return err
	}
	e, err := parseExtent(c)
	if err != nil {
		return err
	}
	f, err := newFollower(c)
	if err != nil || f == nil && e.count == 0 && e.sign != '+' {
		return err
	}
	headers := newBanners(c)
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err != nil {
			c.Failf("cannot open %s for reading: %v", tool.Quote(name), err)
			f.add(name, nil)
			continue
		}
		headers.write(name)
		if err := writeTail(c, in, e); err != nil {
			return err
		}
		if err := in.Err(); err != nil {
			c.Failf("error reading %s: %v", tool.Quote(displayName(name)), err)
		}
		f.add(name, in.File())
		in.Close()
	}
	return f.follow(&headers)
}

func writeTail(c *tool.Call, in *tool.Input, e extent) (err error) {
	if e.sign == '+' {
		if e.count = max(e.count-1, 0); e.inBytes {
			e.count -= skipBytes(in, e.count)
		}
		err = e.takeFirst(in, discard)
	} else if length, ok := e.lengthBeforeLast(c, in); !ok || skipBytes(in, length) != length {
		err = e.leaveLast(in, discard)
	}
	copyInput(c.Stdout, in)
	return cmp.Or(err, c.Stdout.Err())
}
