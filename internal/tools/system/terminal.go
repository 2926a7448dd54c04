package system

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var clearSpec = tool.Spec{
	Name: "clear", Usage: "[-x] [-T TYPE]", Summary: "Clear the screen.",
	Flags: `-x  keep the lines that have scrolled off
-T TYPE  the terminal's type, in place of TERM`,
	Differs: "Every terminal but `dumb` is taken for an xterm.",
	Version: "ncurses 6.4", Run: clearScreen,
}

var ttySpec = tool.Spec{
	Name: "tty", Usage: "[-s]", Summary: "Name the terminal on standard input.",
	Flags:   `-s, --silent, --quiet  give only the status`,
	Trouble: 2, Run: tty,
}

const pagerDiffers = "Copies its input, as the real one does when it is not on a terminal."

var lessSpec = tool.Spec{
	Name: "less", Usage: "[OPTION]... [FILE]...", Summary: "Copy files to standard output.",
	Flags:   "Options and +commands concern the screen, and have no effect.",
	Differs: pagerDiffers, Syntax: tool.Raw, Version: "less 590", Run: page,
}

var moreSpec = tool.Spec{
	Name: "more", Usage: "[OPTION]... [FILE]...", Summary: "Copy files to standard output, each under its name.",
	Flags:   "Options that concern the screen have no effect.",
	Differs: pagerDiffers + " No `-s` or `+LINE`.", Syntax: tool.Raw, Version: "util-linux 2.38.1", Run: page,
}

func clearScreen(c *tool.Call) error {
	switch c.Value("T", c.Getenv("TERM")) {
	case "":
		c.Stderrf("TERM environment variable not set.\n")
		return tool.Exit(1)
	case "dumb":
		return tool.Exit(1)
	}
	if c.Stdout.WriteString("\x1b[H\x1b[2J"); !c.Has("x") {
		c.Stdout.WriteString("\x1b[3J")
	}
	return nil
}

func tty(c *tool.Call) error {
	name := "/dev/tty"
	if !c.FD(0).IsTerminal() {
		name, c.Status = "not a tty", 1
	}
	if c.Has("silent") {
		return atMost(c, 0)
	}
	return answer(c, name)
}

// page is less and more. Neither fails over a file that it cannot read.
func page(c *tool.Call) error {
	more := c.Spec.Name == "more"
	files, err := pagerFiles(c, more)
	if err != nil {
		return err
	}
	for _, name := range files {
		in, err := c.Open(name)
		if err == nil {
			if more && name != "-" && (len(files) > 1 || !c.FD(0).IsTerminal()) {
				c.Stdout.Printf("::::::::::::::\n%s\n::::::::::::::\n", name)
			}
			for chunk := in.Chunk(); len(chunk) > 0 && c.Stdout.Err() == nil; chunk = in.Chunk() {
				c.Stdout.Put(chunk)
			}
			err = in.Err()
			in.Close()
		}
		if err != nil && more {
			c.Warnf("cannot open %s: %v", name, err)
		} else if err != nil {
			c.Stderrf("%s: %v\n", name, err)
		}
	}
	return nil
}

func pagerFiles(c *tool.Call, more bool) ([]string, error) {
	valued, args := "bhjkoOpPtTxyz#", c.Args
	if more {
		valued = "n"
	}
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+') {
		flag := args[0]
		if args = args[1:]; flag == "--" {
			break
		}
		if more && (flag[0] == '+' || flag == "--squeeze" || flag[1] != '-' && strings.Contains(flag, "s")) {
			return nil, c.Unsupported(flag)
		}
		if flag[0] == '-' && flag[1] != '-' && strings.IndexAny(flag, valued) == len(flag)-1 && len(args) > 0 {
			args = args[1:]
		}
	}
	c.Args = args
	return c.Files(), nil
}
