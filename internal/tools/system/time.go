package system

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var timeSpec = tool.Spec{
	Name: "time", Usage: "[OPTION]... COMMAND [ARG]...", Summary: "Run a command and report how long it took.",
	Flags: `-f, --format=FORMAT  %e or %E is the elapsed time, %x the status, %C the command
-p, --portability  the three lines of POSIX
-o, --output=FILE  report to FILE, not to standard error
-a, --append  add to FILE
-q, --quiet  do not mention a failure`,
	Differs: "Only elapsed time is measured; processor time, memory and the other counts are 0. No `--verbose`.",
	Syntax:  tool.InOrder, Trouble: cannotRun, Version: "GNU Time 1.9", Run: timeCommand,
}

func timeCommand(c *tool.Call) (err error) {
	if len(c.Args) == 0 {
		return c.Usagef("missing program to run")
	}
	format, ok := c.Env.Lookup("TIME")
	if !ok {
		format = "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata %Mmaxresident)k\n%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps"
	}
	if format = c.Value("format", format); c.Last("format", "portability") == "portability" {
		format = "real %e\nuser %U\nsys %S"
	}
	out := c.NewWriter(c.FD(2).Dup())
	if name, ok := c.Lookup("output"); ok {
		flag := vfs.Create | vfs.Truncate
		if c.Has("append") {
			flag = vfs.Create | vfs.Append
		}
		if out, err = c.OpenWriter(name, flag, 0o666); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	start := c.Sys.Now()
	if c.Status, err = c.Fork().Exec(c.Args); err != nil {
		c.Warnf("cannot run %s: %v", c.Args[0], err)
	}
	if c.Status != 0 && !c.Has("quiet") && !c.Has("portability") {
		out.Printf("Command exited with non-zero status %d\n", c.Status)
	}
	reportTime(c, out, format, c.Sys.Now().Sub(start))
	return out.Close()
}

func reportTime(c *tool.Call, out *tool.Writer, format string, elapsed time.Duration) {
	for i := 0; i < len(format) && out.Err() == nil; i++ {
		switch {
		case i+1 == len(format) || format[i] != '%' && format[i] != '\\':
			out.PutByte(format[i])
			continue
		case format[i] == '%':
			out.WriteString(timeField(c, format[i+1], elapsed))
		case strings.IndexByte(`tn\`, format[i+1]) >= 0:
			out.PutByte("\t\n\\"[strings.IndexByte(`tn\`, format[i+1])])
		default:
			out.WriteString("?" + format[i:i+2])
		}
		i++
	}
	out.PutByte('\n')
}

func timeField(c *tool.Call, letter byte, elapsed time.Duration) string {
	seconds, hundredths := int(elapsed/time.Second), elapsed.Milliseconds()%1000/10
	switch letter {
	case '%':
		return "%"
	case 'C':
		return strings.Join(c.Args, " ")
	case 'e':
		return fmt.Sprintf("%d.%02d", seconds, hundredths)
	case 'E':
		if elapsed >= time.Hour {
			return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
		}
		return fmt.Sprintf("%d:%02d.%02d", seconds/60, seconds%60, hundredths)
	case 'x':
		return strconv.Itoa(c.Status)
	case 'S', 'U':
		return "0.00"
	case 'P':
		return "0%"
	case 'Z':
		return "4096"
	case 'D', 'F', 'I', 'K', 'M', 'O', 'R', 'W', 'X', 'c', 'k', 'p', 'r', 's', 't', 'w':
		return "0"
	}
	return "?" + string([]byte{letter})
}
