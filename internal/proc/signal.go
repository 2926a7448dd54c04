package proc

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Signal is a Linux signal number. As an error, it is what killed a process.
type Signal int

// The signals that code refers to.
const (
	SIGHUP  Signal = 1
	SIGINT  Signal = 2
	SIGQUIT Signal = 3
	SIGKILL Signal = 9
	SIGPIPE Signal = 13
	SIGTERM Signal = 15
	SIGCHLD Signal = 17
	SIGCONT Signal = 18
	SIGSTOP Signal = 19

	// MaxSignal is the highest signal number.
	MaxSignal Signal = 64

	firstRealTime Signal = 34
)

var signalNames = [...]string{
	1: "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
	"PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG",
	"XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS",
}

// Name returns the name without SIG, or "" if the number has none.
func (s Signal) Name() string {
	switch {
	case s > 0 && int(s) < len(signalNames):
		return signalNames[s]
	case s < firstRealTime || s > MaxSignal:
		return ""
	case s == firstRealTime:
		return "RTMIN"
	case s == MaxSignal:
		return "RTMAX"
	case s <= (firstRealTime+MaxSignal)/2:
		return "RTMIN+" + strconv.Itoa(int(s-firstRealTime))
	}
	return "RTMAX-" + strconv.Itoa(int(MaxSignal-s))
}

func (s Signal) Error() string { return "killed by SIG" + s.Name() }

// ParseSignal reads a number, or a name in any case with or without SIG.
func ParseSignal(text string) (Signal, bool) {
	if n, err := strconv.Atoi(text); err == nil {
		return Signal(n), n >= 0 && n <= int(MaxSignal)
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	for s := SIGHUP; s <= MaxSignal && name != ""; s++ {
		if s.Name() == name {
			return s, true
		}
	}
	return 0, false
}

// Stops reports whether the signal would suspend a process. Whelk cannot do
// that, so senders must refuse these.
func (s Signal) Stops() bool { return s >= SIGSTOP && s <= SIGSTOP+3 }

func (s Signal) kills() bool {
	return !s.Stops() && !slices.Contains([]string{"CHLD", "CONT", "URG", "WINCH"}, s.Name())
}

func (s Signal) bit() uint64 { return 1 << (s - 1) }

// Disposition is what a process does with a signal.
type Disposition uint8

// The dispositions. Children inherit only Ignore.
const (
	Default Disposition = iota
	Ignore
	Catch
)

// Handle sets what a signal does to the process.
func (p *Process) Handle(s Signal, how Disposition) {
	if how == Catch && p.signalled == nil {
		p.signalled = make(chan struct{}, 1)
	}
	switch how {
	case Ignore:
		p.ignored.Or(s.bit())
	case Catch:
		p.caught.Or(s.bit())
	case Default:
	}
	if how != Ignore {
		p.ignored.And(^s.bit())
	}
	if how != Catch {
		p.caught.And(^s.bit())
	}
}

// Ignores reports whether the process ignores the signal.
func (p *Process) Ignores(s Signal) bool { return p.ignored.Load()&s.bit() != 0 }

// Signal sends s to the process. One that kills it also ends its foreground children.
func (p *Process) Signal(s Signal) {
	switch {
	case s == 0, s != SIGKILL && p.Ignores(s):
	case s != SIGKILL && p.caught.Load()&s.bit() != 0:
		p.pending.Or(s.bit())
		select {
		case p.signalled <- struct{}{}:
		default:
		}
	case s.kills():
		p.Stop(s)
	}
}

// SignalTree sends s to the process and to every live descendant, as to a
// process group.
func (p *Process) SignalTree(s Signal) {
	group := map[int]bool{p.PID: true}
	list := p.Sys.List()
	p.Signal(s) // parents first, or one would go on to its next command when its child dies
	for _, other := range list {
		if group[other.Parent] {
			group[other.PID] = true
			_ = p.Sys.Kill(other.PID, s) // it may have ended meanwhile
		}
	}
}

// Pending returns the lowest caught signal that awaits its handler, or 0.
func (p *Process) Pending() Signal {
	if set := p.pending.Load(); set != 0 {
		return Signal(bits.TrailingZeros64(set) + 1)
	}
	return 0
}

// Handled clears a pending signal.
func (p *Process) Handled(s Signal) { p.pending.And(^s.bit()) }

// Signalled returns a channel that yields after a caught signal arrives.
// The token may be stale, so check [Process.Pending].
func (p *Process) Signalled() <-chan struct{} { return p.signalled }
