package shell

import "strconv"

// countArgument reads the optional number of break, return, exit or shift.
// Too many arguments drop the command line, and end a script given with -c.
func (sh *Shell) countArgument(args []string, fallback int64) (int64, bool) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return fallback, true
	}
	n, ok := parseInteger(args[0])
	if !ok {
		sh.failf("%s: numeric argument required", args[0])
	} else if len(args) > 1 {
		sh.setStatus(sh.failf("too many arguments"))
		panic(jump{fatal: sh.origin.command})
	}
	return n, ok
}

// builtinBreak is break and continue.
func builtinBreak(sh *Shell, args []string) int {
	if sh.loops == 0 {
		if !sh.opts[optPosix] {
			sh.failf("only meaningful in a `for', `while', or `until' loop")
		}
		return 0
	}
	n, ok := sh.countArgument(args, 1)
	switch {
	case !ok:
		sh.setStatus(sh.status | 128)
		panic(jump{fatal: true})
	case n < 1:
		sh.flow, sh.skips = flowBreak, sh.loops
		return sh.failf("%s: loop count out of range", args[len(args)-1])
	case sh.caller == "break":
		sh.flow = flowBreak
	default:
		sh.flow = flowContinue
	}
	sh.skips = int(min(n, int64(sh.loops)))
	return 0
}

func builtinReturn(sh *Shell, args []string) int {
	sh.statusBeforeReturn = sh.status
	status := sh.status
	if sh.running&^trapDebug.bit() != 0 && len(sh.frames) == sh.trapFrames {
		status = sh.statusBeforeTrap
	}
	n, ok := sh.countArgument(args, int64(status))
	if len(sh.frames) == 0 || len(sh.frames) == 1 && sh.frames[0].line == 0 && !sh.frames[0].ownParams {
		sh.failf("can only `return' from a function or sourced script")
		return sh.specialFailure(2)
	}
	if sh.flow = flowReturn; !ok {
		return 2
	}
	return int(n & 0xff)
}

func builtinExit(sh *Shell, args []string) int {
	status := sh.status
	if sh.running&trapExit.bit() != 0 && sh.trapFrames >= 0 {
		status = sh.statusBeforeTrap
	}
	n, ok := sh.countArgument(args, int64(status))
	if sh.flow, sh.status = flowExit, int(n&0xff); !ok {
		sh.status = 2
	}
	// The trap still sees the function's variables and the redirections, though
	// bash -c undoes those of a mere compound command.
	if sh.traps[trapExit] != "" && (sh.localScope() > 0 || !sh.origin.command || sh.subshells > 0) {
		sh.runExitTrap()
	}
	return sh.status
}

func builtinShift(sh *Shell, args []string) int {
	n, ok := sh.countArgument(args, 1)
	switch {
	case !ok:
		return 1
	case n < 0 || n > int64(len(sh.params)) && (sh.opts[optShiftVerbose] || sh.opts[optPosix]):
		return sh.failf("%d: shift count out of range", n)
	case n > int64(len(sh.params)):
		return 1
	}
	sh.params = sh.params[n:]
	return 0
}

func builtinLet(sh *Shell, args []string) int {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return sh.failf("expression expected")
	}
	var n int64
	for _, arg := range args {
		var ok bool
		if n, ok = sh.tryText("let", arg); !ok {
			return 1
		}
	}
	return statusOf(n != 0)
}

func builtinCaller(sh *Shell, args []string) int {
	n, ok := sh.countArgument(args, 0)
	if !ok {
		return sh.usage()
	}
	i := len(sh.frames) - 1 - int(n)
	switch {
	case i < 0 || i >= len(sh.frames) || i == 0 && len(args) > 0:
		return 1
	case i == 0:
		return sh.print(strconv.Itoa(sh.frames[0].line) + " NULL\n")
	case len(args) == 0:
		return sh.printf("%d %s\n", sh.frames[i].line, sh.frames[i-1].source)
	}
	return sh.printf("%d %s %s\n", sh.frames[i].line, sh.frames[i-1].name, sh.frames[i-1].source)
}
