package shell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// jump unwinds from an error in the middle of a command.
type jump struct {
	// fatal ends a shell that is not interactive. Otherwise the shell drops the
	// command line and reads the next.
	fatal bool
	// arithmetic errors go no further than an enclosing (( )) or let.
	arithmetic bool
}

// mark is the height of the shell's stacks, to roll back to after a jump.
type mark struct {
	args, holes, saved, scopes, frames           int
	transient, stack, loops, tested, evaluations int
	running                                      uint8
	origin                                       origin
}

func (sh *Shell) mark() mark {
	return mark{
		len(sh.args), len(sh.holes), len(sh.saved), len(sh.scopes), len(sh.frames),
		sh.transient, sh.p.Stack, sh.loops, sh.tested, sh.evaluations, sh.running, sh.origin,
	}
}

func (sh *Shell) rollBack(m mark) {
	for len(sh.frames) > m.frames {
		sh.popFrame()
	}
	for len(sh.scopes) > m.scopes {
		sh.popScope()
	}
	sh.restoreFDs(m.saved)
	sh.popArgs(m.args)
	sh.holes = sh.holes[:m.holes]
	sh.transient, sh.p.Stack, sh.loops, sh.tested = m.transient, m.stack, m.loops, m.tested
	sh.evaluations, sh.running, sh.origin = m.evaluations, m.running, m.origin
	sh.arithmeticDepth, sh.strictArithmetic, sh.caller, sh.shielded = 0, 0, "", false
}

// try runs code and returns the jump that ended it, if any.
func (sh *Shell) try(code func(*Shell)) (caught *jump) {
	m := sh.mark()
	defer func() {
		if sh.p.Stopped() { // panicking anew at every level would take quadratic time
			return
		}
		if recovered := recover(); recovered != nil {
			j, ok := recovered.(jump)
			if !ok {
				panic(recovered)
			}
			sh.rollBack(m)
			caught = &j
		}
	}()
	code(sh)
	return nil
}

// live runs body as all that is left of the shell's life, then the EXIT trap,
// and returns the exit status.
func (sh *Shell) live(body func(*Shell)) int {
	killer := sh.survive(body)
	if sh.traps[trapExit] != "" && !errors.Is(killer, proc.SIGKILL) && sh.p.Resume() {
		sh.runExitTrap()
		if killer != nil {
			sh.p.Stop(killer)
		}
	}
	sh.flow = flowOn
	return sh.status
}

// runExitTrap runs the EXIT trap once. The status stays, unless the trap exits.
func (sh *Shell) runExitTrap() {
	action, status, tested, exited := sh.traps[trapExit], sh.status, sh.tested, false
	delete(sh.traps, trapExit)
	sh.flow, sh.tested = flowOn, 0
	if sh.trapFrames < 0 { // what is running is the parent's trap
		sh.running &^= trapExit.bit()
	}
	_ = sh.survive(func(sh *Shell) { // a signal only cuts the trap short
		sh.runTrap(trapExit, action)
		exited = sh.flow == flowExit
	})
	if sh.flow, sh.tested = flowExit, tested; !exited {
		sh.status = status
	}
}

// survive runs body and returns what stopped the process meanwhile, if anything did.
func (sh *Shell) survive(body func(*Shell)) (stopped error) {
	m := sh.mark()
	defer func() {
		if recovered := recover(); recovered != nil {
			sh.rollBack(m)
			if _, ok := recovered.(jump); !ok && budget.Unwound(recovered) == nil {
				panic(recovered)
			}
		}
		stopped = sh.p.Err()
	}()
	body(sh)
	return nil
}

// where returns the start of an error message.
func (sh *Shell) where(label string, line int) string {
	name := sh.name
	if source := sh.source(); source != "" {
		name = source
	}
	if label != "" {
		name += ": " + label
	}
	if sh.origin.prompt {
		return name + ": "
	}
	return fmt.Sprintf("%s: line %d: ", name, line)
}

const crlfAdvice = "the script has CRLF (Windows) line ends, and bash takes each CR as text; convert it with dos2unix"

// warnf writes an error message.
func (sh *Shell) warnf(format string, args ...any) {
	where, message := sh.where("", sh.line), fmt.Sprintf(format, args...)
	sh.stderr(where + message + "\n")
	if sh.origin.crlf && (strings.Contains(message, "\r") || strings.Contains(message, `\r`)) {
		sh.stderr(where + crlfAdvice + "\n")
	}
}

// failf is warnf in the name of the running builtin. It returns status 1.
func (sh *Shell) failf(format string, args ...any) int {
	if sh.caller != "" {
		format = sh.caller + ": " + format
	}
	sh.warnf(format, args...)
	return 1
}

// faultf is warnf for the errors that errexit never lets pass, even in a condition.
func (sh *Shell) faultf(format string, args ...any) {
	if sh.warnf(format, args...); sh.opts[optErrExit] {
		sh.abort()
	}
}

// abortf reports an error and drops the current command line.
func (sh *Shell) abortf(format string, args ...any) {
	sh.warnf(format, args...)
	sh.abort()
}

func (sh *Shell) abort() {
	if sh.opts[optPosix] {
		sh.die()
	}
	sh.dropLine()
}

func (sh *Shell) dropLine() {
	sh.setStatus(1)
	panic(jump{fatal: sh.opts[optErrExit]})
}

// fatalf reports an error that ends a script.
func (sh *Shell) fatalf(format string, args ...any) {
	sh.warnf(format, args...)
	sh.die()
}

func (sh *Shell) die() {
	sh.setStatus(1)
	switch {
	case sh.opts[optErrExit] || sh.origin.interactive:
	case sh.origin.command && sh.subshells == 0:
		sh.status = 127
	case sh.traps[trapExit] != "" && sh.localScope() > 0:
		sh.runExitTrap()
	}
	panic(jump{fatal: true})
}

// syntaxError reports err as bash does. The run's own script also gets the column.
func (sh *Shell) syntaxError(label string, err *syntax.Error, column bool) {
	where := sh.where(label, err.Line)
	message := where + err.Message
	if column {
		message += fmt.Sprintf(" (column %d)", err.Col)
	}
	if message += "\n"; err.Source != "" && !sh.origin.prompt {
		message += where + "`" + err.Source + "'\n"
	}
	sh.stderr(message)
}
