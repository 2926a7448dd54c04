package shell

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
)

// trapID is a signal number, or one of the conditions below.
type trapID int

const (
	trapExit  trapID = 0
	trapDebug        = trapID(proc.MaxSignal) + iota
	trapErr
	trapReturn
)

const sigKill = proc.SIGKILL

func (id trapID) isSignal() bool { return id > trapExit && id < trapDebug }

// bit returns the trap's place in Shell.running. All signals share one.
func (id trapID) bit() uint8 {
	if id.isSignal() {
		return 2
	} else if id == trapExit {
		return 1
	}
	return 4 << (id - trapDebug)
}

func (id trapID) String() string {
	if id.isSignal() {
		return "SIG" + proc.Signal(id).Name()
	} else if id == trapExit {
		return "EXIT"
	}
	return [...]string{"DEBUG", "ERR", "RETURN"}[id-trapDebug]
}

func parseTrapID(text string) (trapID, bool) {
	for _, id := range [...]trapID{trapExit, trapDebug, trapErr, trapReturn} {
		if strings.EqualFold(text, id.String()) {
			return id, true
		}
	}
	signal, ok := proc.ParseSignal(strings.TrimSpace(text))
	return trapID(signal), ok
}

func (sh *Shell) setTrap(id trapID, action string) {
	if sh.traps == nil {
		sh.traps = map[trapID]string{}
	}
	sh.traps[id], sh.watchful = action, true
	if id.isSignal() && action == "" {
		sh.p.Handle(proc.Signal(id), proc.Ignore)
	} else if id.isSignal() {
		sh.p.Handle(proc.Signal(id), proc.Catch)
	}
}

func (sh *Shell) clearTrap(id trapID) {
	delete(sh.traps, id)
	if sh.updateWatch(); id.isSignal() {
		sh.p.Handle(proc.Signal(id), proc.Default)
	}
}

// dropTraps forgets the traps that do not survive exec.
func (sh *Shell) dropTraps() {
	for id, action := range sh.traps {
		if action != "" {
			sh.clearTrap(id)
		}
	}
}

func (sh *Shell) inherits(id trapID) bool {
	return id == trapErr && sh.opts[optErrTrace] || (id == trapDebug || id == trapReturn) && sh.opts[optFuncTrace]
}

// inheritTraps gives a subshell the traps that stay in force. Until it sets
// one, it lists its parent's, so that $(trap) works.
func (sh *Shell) inheritTraps(parent *Shell) {
	if len(parent.traps) == 0 {
		return
	}
	sh.shownTraps = maps.Clone(parent.traps)
	for id, action := range parent.traps {
		if sh.inherits(id) || action == "" && id.isSignal() {
			sh.setTrap(id, action)
		}
	}
}

// silenceStage keeps a pipeline's simple command from running again the traps
// that its parent runs for it.
func (sh *Shell) silenceStage() {
	if sh.watchful {
		sh.quiet = sh.tail
	}
}

// hideTraps takes away, until the newest frame ends, the traps that a function
// or sourced file does not inherit.
func (sh *Shell) hideTraps(traced, function bool) {
	f := &sh.frames[len(sh.frames)-1]
	for _, id := range [...]trapID{trapDebug, trapErr, trapReturn} {
		action, set := sh.traps[id]
		if set && !sh.inherits(id) && (id == trapErr || !traced) && (function || id == trapDebug) {
			if f.hiddenTraps == nil {
				f.hiddenTraps = map[trapID]string{}
			}
			f.hiddenTraps[id] = action
			delete(sh.traps, id)
		}
	}
}

// runTrap runs an action and returns its status. $? is left as it was.
func (sh *Shell) runTrap(id trapID, action string) int {
	if sh.running&id.bit() != 0 {
		return 0
	}
	status, last, pipe, lastArg, outer := sh.status, sh.lastStatus, sh.pipeStatus, sh.lastArg, sh.statusBeforeTrap
	line, label := sh.line, "trap"
	if id <= trapID(proc.MaxSignal) {
		line = 1
	}
	if id == trapExit {
		label = "exit trap"
	}
	sh.running |= id.bit()
	sh.statusBeforeTrap = status
	sh.evaluate(text{source: action, line: line, label: label})
	sh.running &^= id.bit()
	result := sh.status
	if sh.statusBeforeTrap = outer; sh.flow < flowReturn {
		sh.status, sh.lastStatus, sh.pipeStatus, sh.lastArg = status, last, pipe, lastArg
	}
	return result
}

// debugTrap runs the DEBUG trap and reports whether the command should follow.
func (sh *Shell) debugTrap() bool {
	action := sh.traps[trapDebug]
	if action == "" || sh.quiet != nil && sh.quiet == sh.stmt {
		return true
	}
	return (sh.runTrap(trapDebug, action) == 0 || !sh.opts[optExtDebug]) && sh.flow == flowOn
}

func (sh *Shell) runSignalTraps() {
	for sh.flow == flowOn && sh.running&trapID(proc.SIGHUP).bit() == 0 {
		signal := sh.p.Pending()
		if signal == 0 {
			return
		}
		sh.p.Handled(signal)
		if action := sh.traps[trapID(signal)]; action != "" {
			sh.runTrap(trapID(signal), action)
		}
	}
}

func builtinTrap(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "lp")
	switch {
	case !ok:
		return 2
	case f.has('l'):
		return sh.listSignals()
	case f.has('p') || len(args) == 0:
		return sh.printTraps(args)
	}
	action, names := args[0], args[1:]
	if _, isID := parseTrapID(action); isID && (len(names) == 0 || isDigits(action)) {
		action, names = "-", args
	} else if len(names) == 0 {
		return sh.usage()
	}
	sh.shownTraps = nil
	for _, name := range names {
		switch id, ok := parseTrapID(name); {
		case !ok:
			status = sh.failf("%s: invalid signal specification", name)
		case action == "-":
			sh.clearTrap(id)
		default:
			sh.heap.Alloc(len(action))
			sh.setTrap(id, action)
		}
	}
	return status
}

func (sh *Shell) printTraps(names []string) (status int) {
	traps := sh.traps
	if sh.shownTraps != nil {
		traps = sh.shownTraps
	}
	var ids []trapID
	for _, name := range names {
		if id, ok := parseTrapID(name); ok {
			ids = append(ids, id)
		} else {
			status = sh.failf("%s: invalid signal specification", name)
		}
	}
	if len(names) == 0 {
		ids = slices.Sorted(maps.Keys(traps))
	}
	for _, id := range ids {
		if action, ok := traps[id]; ok {
			name := id.String()
			if sh.opts[optPosix] {
				name = strings.TrimPrefix(name, "SIG")
			}
			status |= sh.printf("trap -- %s %s\n", singleQuoted(action), name)
		}
	}
	return status
}

func singleQuoted(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func (sh *Shell) listSignals() int {
	var out []byte
	listed := 0
	for signal := proc.SIGHUP; signal <= proc.MaxSignal; signal++ {
		if signal.Name() != "" {
			listed++
			out = fmt.Appendf(out, "%2d) SIG%s\t", int(signal), signal.Name())
			if listed%5 == 0 {
				out[len(out)-1] = '\n'
			}
		}
	}
	return sh.write(append(out, '\n'))
}

func builtinKill(sh *Shell, args []string) (status int) {
	name := "TERM"
	for named := false; len(args) > 0 && strings.HasPrefix(args[0], "-") && !named; named = true {
		switch flag := args[0]; {
		case flag == "-l" || flag == "-L":
			return sh.nameSignals(args[1:])
		case flag == "--":
		case (flag == "-s" || flag == "-n") && len(args) == 1:
			return sh.failf("%s: option requires an argument", flag)
		case flag == "-s" || flag == "-n":
			name, args = args[1], args[2:]
		default:
			name, args = flag[1:], args[1:]
		}
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	id, ok := parseTrapID(name)
	signal := proc.Signal(id)
	switch {
	case !ok || signal > proc.MaxSignal:
		return sh.failf("%s: invalid signal specification", name)
	case len(args) == 0:
		return sh.usage()
	case signal.Stops():
		return sh.unsupported("suspending a process")
	}
	for _, target := range args {
		status |= sh.kill(target, signal)
	}
	sh.p.Check()
	return status
}

func (sh *Shell) kill(target string, signal proc.Signal) int {
	if strings.HasPrefix(target, "%") {
		j := sh.findJob(sh.jobs, target)
		if j == nil {
			return 1
		}
		j.process.SignalTree(signal)
		return 0
	}
	pid, err := strconv.Atoi(target)
	if err != nil {
		return sh.failf("%s: arguments must be process or job IDs", target)
	}
	if pid == 0 || pid == -1 || pid == -sh.p.Sys.PID { // the whole sandbox is one process group
		for _, other := range slices.Backward(sh.p.Sys.List()) {
			_ = sh.p.Sys.Kill(other.PID, signal) // it may have ended meanwhile
		}
		return 0
	}
	if j := sh.jobOf(-pid); j != nil && sh.opts[optMonitor] {
		j.process.SignalTree(signal)
		return 0
	}
	if err := sh.p.Sys.Kill(pid, signal); err != nil {
		return sh.failf("(%d) - %v", pid, err)
	}
	return 0
}

func (sh *Shell) nameSignals(args []string) (status int) {
	if len(args) == 0 {
		return sh.listSignals()
	}
	for _, arg := range args {
		if n, err := strconv.Atoi(arg); err == nil && n > 128 {
			arg = strconv.Itoa(n - 128)
		}
		switch id, ok := parseTrapID(arg); {
		case !ok:
			status = sh.failf("%s: invalid signal specification", arg)
		case isDigits(arg):
			sh.print(strings.TrimPrefix(id.String(), "SIG") + "\n")
		default:
			sh.printf("%d\n", int(id))
		}
	}
	return status
}
