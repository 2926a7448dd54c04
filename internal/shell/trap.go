package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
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

// keepIgnoring notes the signals that a new shell finds ignored. No trap changes those.
func (sh *Shell) keepIgnoring() {
	for signal := proc.SIGHUP; signal <= proc.MaxSignal; signal++ {
		if sh.p.Ignores(signal) {
			sh.deaf |= 1 << (signal - 1)
			sh.setTrap(trapID(signal), "")
		}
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
	frames := sh.trapFrames
	sh.statusBeforeTrap, sh.trapFrames = status, len(sh.frames)
	sh.evaluate(text{source: action, line: line, label: label})
	sh.running &^= id.bit()
	result := sh.status
	if sh.statusBeforeTrap, sh.trapFrames = outer, frames; sh.flow < flowReturn {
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
		case id.isSignal() && sh.deaf&(1<<(id-1)) != 0:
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
			status |= sh.printf("trap -- %s %s\n", escape.PlainSingle(action), name)
		}
	}
	return status
}
