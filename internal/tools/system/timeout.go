package system

import (
	"math"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

var sleepSpec = tool.Spec{
	Name: "sleep", Usage: "NUMBER[smhd]...", Summary: "Wait for the sum of the given times.",
	Run: sleep,
}

var timeoutSpec = tool.Spec{
	Name: "timeout", Usage: "[OPTION]... NUMBER[smhd] COMMAND [ARG]...",
	Summary: "Run a command, and signal it if it runs too long. The status is then 124.",
	Flags: `-s, --signal=SIGNAL  send this in place of TERM
-k, --kill-after=TIME  also send KILL this long after the first signal
--preserve-status  exit with the command's status even when it timed out
--foreground  signal only the command, not its children
-v, --verbose  report each signal`,
	Syntax: tool.InOrder, Trouble: cannotRun, Run: timeout,
}

// forever leaves room to add two durations.
const forever = time.Duration(math.MaxInt64 / 4)

func parseDuration(text string) (time.Duration, bool) {
	number, n, _ := printf.ParseLong(text)
	count, _ := number.Float64()
	unit := strings.Index("smhd", text[n:])
	if n == 0 || len(text) > n+1 || unit < 0 || !(count >= 0) {
		return 0, false
	}
	units := [...]time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}
	return time.Duration(min(math.Ceil(count*float64(units[unit])), float64(forever))), true
}

func sleep(c *tool.Call) error {
	if len(c.Args) == 0 {
		return c.Usagef("missing operand")
	}
	var total time.Duration
	for _, arg := range c.Args {
		c.Check()
		d, ok := parseDuration(arg)
		if !ok {
			return c.Usagef("invalid time interval %s", c.QuoteValue(arg))
		}
		total = min(total+d, forever)
	}
	if total == 0 {
		return nil
	}
	return c.Sleep(total)
}

// watchdog is the settings of timeout.
type watchdog struct {
	*tool.Call
	signal       proc.Signal
	limit, grace time.Duration
}

func timeout(c *tool.Call) error {
	w := watchdog{Call: c}
	var ok bool
	if w.signal, ok = proc.ParseSignal(c.Value("signal", "15")); !ok {
		return c.Usagef("%s: invalid signal", c.QuoteValue(c.Value("signal", "")))
	}
	if w.signal.Stops() {
		return c.Unsupported("suspending a process")
	}
	if w.grace, ok = parseDuration(c.Value("kill-after", "0")); !ok {
		return c.Usagef("invalid time interval %s", c.QuoteValue(c.Value("kill-after", "")))
	}
	if len(c.Args) < 2 {
		c.Stderrf("Try 'timeout --help' for more information.\n")
		return tool.Exit(cannotRun)
	}
	if w.limit, ok = parseDuration(c.Args[0]); !ok {
		return c.Usagef("invalid time interval %s", c.QuoteValue(c.Args[0]))
	}
	if w.limit == 0 {
		w.limit = forever
	}
	return w.run(c.Args[1:])
}

func (w *watchdog) run(argv []string) error {
	child := w.Fork()
	for _, signal := range [...]proc.Signal{proc.SIGHUP, proc.SIGINT, proc.SIGQUIT, proc.SIGTERM} {
		w.Handle(signal, proc.Catch)
		child.Handle(signal, proc.Default)
	}
	var loadErr error
	child.Start(func() (status int) {
		status, loadErr = child.Load(argv)
		return status
	})
	timedOut, err := w.watch(child, argv[0])
	if err != nil {
		return err
	}
	if loadErr != nil && !child.Stopped() {
		w.Warnf("%s%s: %v", failedToRun, w.QuoteValue(argv[0]), loadErr)
	}
	if status := child.Status(); !timedOut || w.Has("preserve-status") || status == proc.StatusOf(proc.SIGKILL) {
		return tool.Exit(status)
	}
	return tool.Exit(124)
}

// watch waits for the child to end, passing on the signals that timeout gets.
func (w *watchdog) watch(child *proc.Process, name string) (timedOut bool, err error) {
	timer := time.NewTimer(w.limit)
	defer timer.Stop()
	for {
		signal := w.signal
		select {
		case <-child.Exited():
			return timedOut, nil
		case <-w.Done():
			return false, w.Err()
		case <-timer.C:
			timedOut = true
		case <-w.Signalled():
			if signal = w.Pending(); signal == 0 {
				continue
			}
			w.Handled(signal)
		}
		if w.Has("verbose") {
			w.Warnf("sending signal %s to command %s", signal.Name(), w.QuoteValue(name))
		}
		if w.Has("foreground") {
			child.Signal(signal)
		} else {
			child.SignalTree(signal)
		}
		if w.grace > 0 {
			timer.Reset(w.grace)
			w.signal, w.grace = proc.SIGKILL, 0
		}
	}
}
