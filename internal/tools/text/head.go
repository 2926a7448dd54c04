package text

import (
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var headSpec = tool.Spec{
	Name: "head", Usage: "[OPTION]... [FILE]...", Summary: "Write the start of each file.", Run: head, Rewrite: rewriteHead,
	Flags: `-c, --bytes=[-]NUM  write NUM bytes; after a minus, all but the last NUM
-n, --lines=[-]NUM  write NUM lines (10); after a minus, all but the last NUM
-q, --quiet, --silent  write no headers
-v, --verbose  write a header even for one file
-z, --zero-terminated  lines end with NUL
NUM may end in b, K, KB, M, MB, G and so on.`,
}

// rewriteHead turns a first argument such as -5 or -2kq into flags.
func rewriteHead(args []string) []string {
	if len(args) == 0 || len(args[0]) < 2 || args[0][0] != '-' || !isDigit(args[0][1]) {
		return args
	}
	digits, letters := leadingDigits(args[0][1:])
	count := "-n" + digits
	var flags []string
	for letter := range strings.SplitSeq(letters, "") {
		switch letter {
		case "c":
			count = "-c" + digits
		case "b", "k", "m":
			count = "-c" + digits + letter
		case "l":
			count = "-n" + count[2:]
		case "q", "v", "z":
			flags = append(flags, "-"+letter)
		default:
			return args
		}
	}
	return slices.Concat([]string{count}, flags, args[1:])
}

func head(c *tool.Call) error {
	e, err := parseExtent(c)
	if err != nil {
		return err
	}
	headers, write := newBanners(c), writeTo(c.Stdout)
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err != nil {
			c.Failf("cannot open %s for reading: %v", tool.Quote(name), err)
			continue
		}
		headers.write(name)
		if e.sign != '-' {
			err = e.takeFirst(in, write)
		} else if length, ok := e.lengthBeforeLast(c, in); ok {
			err = extent{count: length, inBytes: true}.takeFirst(in, write)
		} else {
			err = e.leaveLast(in, write)
		}
		if err != nil {
			return err
		}
		if err := in.Err(); err != nil {
			c.Failf("error reading %s: %v", tool.Quote(displayName(name)), err)
		}
		in.Close()
	}
	return nil
}
