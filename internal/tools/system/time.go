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
-v, --verbose  every figure, on a line of its own
-o, --output=FILE  report to FILE, not to standard error
-a, --append  add to FILE
-q, --quiet  do not mention a failure`,
	Differs: "Only elapsed time is measured; processor time, memory and the other counts are 0.",
	Syntax:  tool.InOrder, Trouble: cannotRun, Version: "GNU Time 1.9", Run: timeCommand,
}

// verboseTime has the labels that scripts look for in the report of -v.
const verboseTime = `\tCommand being timed: "%C"
\tUser time (seconds): %U
\tSystem time (seconds): %S
\tPercent of CPU this job got: %P
\tElapsed (wall clock) time (h:mm:ss or m:ss): %E
\tAverage shared text size (kbytes): %X
\tAverage unshared data size (kbytes): %D
\tAverage stack size (kbytes): %p
\tAverage total size (kbytes): %K
\tMaximum resident set size (kbytes): %M
\tAverage resident set size (kbytes): %t
\tMajor (requiring I/O) page faults: %F
\tMinor (reclaiming a frame) page faults: %R
\tVoluntary context switches: %w
\tInvoluntary context switches: %c
\tSwaps: %W
\tFile system inputs: %I
\tFile system outputs: %O
\tSocket messages sent: %s
\tSocket messages received: %r
\tSignals delivered: %k
\tPage size (bytes): %Z
\tExit status: %x`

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
	if c.Has("verbose") {
		format = verboseTime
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
