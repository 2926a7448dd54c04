package shell

import (
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// command is compiled code. It leaves its status in Shell.status.
type command func(*Shell)

// compiler turns syntax into closures. They must not keep it or its shell.
type compiler struct {
	sh             *Shell
	depth, deepest int
	// source is the evaluated or sourced text that the tree points into, and keeps alive.
	source string
	// density is the bytes of tree and closures for one byte of the text being compiled.
	density int
	// substitutes is set once the current statement has a process substitution.
	substitutes bool
	negated     *syntax.Stmt // the statement after the latest !
	document    *syntax.Word // the here-document being compiled
}

func (sh *Shell) compiler() *compiler { return &compiler{sh: sh} }

// literal returns text in a form that a variable can hold without holding the source.
func (c *compiler) literal(text string) string {
	if len(c.source) > 256 {
		return trimmed(text, c.source)
	}
	return text
}

func (c *compiler) enter() {
	c.depth++
	c.deepest = max(c.deepest, c.depth)
}

func (c *compiler) leave() { c.depth-- }

func (c *compiler) list(list *syntax.List) command {
	if list == nil || len(list.Items) == 0 {
		return func(sh *Shell) { sh.status = 0 }
	}
	if len(list.Items) == 1 {
		return c.item(list.Items[0])
	}
	items := make([]command, len(list.Items))
	for i, item := range list.Items {
		items[i] = c.item(item)
	}
	return func(sh *Shell) {
		for _, item := range items {
			if item(sh); sh.flow != flowOn {
				return
			}
		}
	}
}

func (c *compiler) item(item *syntax.AndOr) command {
	run := c.andOr(item)
	if !item.Background {
		return run
	}
	return func(sh *Shell) { sh.startJob(item, run) }
}

func (c *compiler) andOr(item *syntax.AndOr) command {
	pipelines := item.Pipelines
	if len(pipelines) == 1 {
		return c.pipeline(pipelines[0])
	}
	runs := make([]command, len(pipelines))
	for i, pipeline := range pipelines {
		runs[i] = c.pipeline(pipeline)
	}
	last := len(runs) - 1
	return func(sh *Shell) {
		for i, run := range runs {
			switch {
			case i > 0 && (sh.flow != flowOn || pipelines[i].Or == (sh.status == 0)):
			case i == last:
				run(sh)
			default:
				sh.test(run)
			}
		}
	}
}

// test runs a command whose failure is no error.
func (sh *Shell) test(run command) {
	sh.tested++
	run(sh)
	sh.tested--
}

// soleStmt returns the command that is all of item, or nil.
func soleStmt(item *syntax.AndOr) *syntax.Stmt {
	if p := item.Pipelines[0]; len(item.Pipelines) == 1 && len(p.Stages) == 1 && !p.Negated && !p.Timed {
		return p.Stages[0]
	}
	return nil
}

// soleCommand is soleStmt for a simple command.
func soleCommand(item *syntax.AndOr) *syntax.Stmt {
	if stmt := soleStmt(item); stmt != nil {
		if _, ok := stmt.Cmd.(*syntax.Simple); ok {
			return stmt
		}
	}
	return nil
}

func lastCommand(list *syntax.List) *syntax.Stmt {
	if list == nil || len(list.Items) == 0 || list.Items[len(list.Items)-1].Background {
		return nil
	}
	return soleCommand(list.Items[len(list.Items)-1])
}

func (c *compiler) stmt(stmt *syntax.Stmt) command {
	c.enter()
	defer c.leave()
	if simple, ok := stmt.Cmd.(*syntax.Simple); ok {
		s := c.simple(stmt, simple)
		s.negated = stmt == c.negated
		return s.run
	}
	outer := c.substitutes
	c.substitutes = false
	if subshell, ok := stmt.Cmd.(*syntax.Subshell); ok {
		defer func() { c.substitutes = outer }()
		return c.subshell(stmt, subshell)
	}
	run := c.compound(stmt)
	redirects := c.redirects(stmt.Redirs)
	needsUndo := c.substitutes || redirects != nil
	if c.substitutes = outer; !needsUndo {
		return run
	}
	return func(sh *Shell) {
		saved, transient := len(sh.saved), sh.transient
		sh.line = stmt.Line
		redirected := sh.redirect(redirects)
		if redirected {
			run(sh)
		}
		sh.restoreFDs(saved)
		if sh.transient = transient; !redirected {
			sh.finish(1)
		}
	}
}

func (c *compiler) compound(stmt *syntax.Stmt) command {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Group:
		return c.list(cmd.Body)
	case *syntax.If:
		return c.ifCommand(cmd)
	case *syntax.While:
		return c.while(cmd)
	case *syntax.For:
		return c.forCommand(stmt, cmd)
	case *syntax.ArithFor:
		return c.arithFor(stmt, cmd)
	case *syntax.Case:
		return c.caseCommand(stmt, cmd)
	case *syntax.ArithCommand:
		return c.arithCommand(stmt, cmd)
	case *syntax.CondCommand:
		return c.condCommand(stmt, cmd)
	case *syntax.FuncDef:
		return c.funcDef(stmt, cmd)
	case *syntax.Coproc:
		return c.coproc(stmt, cmd)
	}
	panic("shell: unknown command type")
}

func (c *compiler) subshell(stmt *syntax.Stmt, cmd *syntax.Subshell) command {
	body, tail := c.list(cmd.Body), lastCommand(cmd.Body)
	if redirects, commands := c.redirects(stmt.Redirs), body; redirects != nil {
		body = func(sh *Shell) {
			if !sh.redirect(redirects) {
				sh.status = 1
				return
			}
			sh.keepFDs(0)
			commands(sh)
		}
	}
	return func(sh *Shell) {
		sh.line = stmt.Line
		if sh.tail == stmt { // a stage or job has its own process already
			sh.tail, sh.loops, sh.replaceable = tail, 0, true
			body(sh)
			return
		}
		child := sh.subshell(sh.p.Fork())
		child.tail, child.loops, child.replaceable = tail, 0, true
		status := child.run(body)
		sh.announceDeath(child.p, []string{"( … )"})
		sh.reap(child)
		sh.p.Check()
		sh.finish(status)
	}
}

// run makes body the life of a subshell and its process.
func (sh *Shell) run(body command) int {
	return sh.p.Run(func() int { return sh.live(body) })
}

// begin starts a command, and reports false if a trap ruled that it must not run.
func (sh *Shell) begin(stmt *syntax.Stmt) bool {
	if sh.line = stmt.Line; sh.running == 0 {
		sh.stmt = stmt
	}
	sh.ticks++
	if sh.ticks == 0 || sh.watchful || sh.p.Stopped() {
		return sh.attend()
	}
	return true
}

func (sh *Shell) attend() bool {
	sh.p.Check()
	if sh.ticks == 0 {
		sh.p.Yield() // a busy stage must not keep the rest of its pipeline from starting
	}
	if sh.rt.maxCommands > 0 && sh.rt.commands.Add(1) > sh.rt.maxCommands {
		sh.p.Exceed(budget.Commands)
	}
	if sh.opts[optNoExec] && !sh.origin.interactive {
		return false
	}
	sh.runSignalTraps()
	return sh.flow == flowOn && sh.debugTrap()
}

func (sh *Shell) updateWatch() {
	sh.watchful = len(sh.traps) > 0 || sh.rt.maxCommands > 0 || sh.opts[optNoExec]
}

func (sh *Shell) setStatus(status int) {
	sh.status, sh.lastStatus = status, status
	if sh.pipeStatus != nil {
		sh.pipeStatus = nil
	}
}

// finish ends a command whose failure counts for the ERR trap and errexit.
func (sh *Shell) finish(status int) {
	if sh.flow == flowExit || sh.flow == flowReturn {
		sh.status = status
		return
	}
	if sh.setStatus(status); status != 0 || sh.watchful {
		sh.judge(true)
	}
}

// judge acts on the status of a command that has ended.
func (sh *Shell) judge(errTrap bool) {
	sh.runSignalTraps()
	if sh.status == 0 || sh.tested > 0 || sh.flow != flowOn {
		return
	}
	if action := sh.traps[trapErr]; action != "" && errTrap {
		sh.runTrap(trapErr, action)
	}
	if sh.opts[optErrExit] && sh.flow == flowOn {
		sh.flow = flowExit
	}
}
