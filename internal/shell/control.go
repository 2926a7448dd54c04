package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/syntax"
)

func (c *compiler) ifCommand(cmd *syntax.If) command {
	type branch struct{ cond, body command }
	branches := make([]branch, len(cmd.Branches))
	for i, b := range cmd.Branches {
		branches[i] = branch{c.list(b.Cond), c.list(b.Body)}
	}
	otherwise := c.list(cmd.Else)
	return func(sh *Shell) {
		for _, b := range branches {
			if sh.test(b.cond); sh.flow != flowOn {
				return
			}
			if sh.status == 0 {
				b.body(sh)
				return
			}
		}
		otherwise(sh)
	}
}

// loop runs body while next says so, and leaves the status of the last turn.
func (sh *Shell) loop(next func(turn int) bool, body command) {
	status, transient := 0, sh.transient
	sh.loops++
	for turn := 0; ; turn++ {
		more := next(turn)
		if sh.flow == flowOn {
			if !more {
				break
			}
			if turn >= sh.rt.maxTurns {
				sh.p.Exceed(budget.LoopTurns)
			}
			body(sh)
		}
		status, sh.transient = sh.status, transient
		if sh.flow != flowOn && sh.leavesLoop() || sh.opts[optNoExec] {
			break
		}
		sh.p.Check()
	}
	sh.loops--
	sh.status = status
}

// leavesLoop lets the innermost loop take its part of a break or continue.
func (sh *Shell) leavesLoop() bool {
	flow := sh.flow
	if flow != flowBreak && flow != flowContinue {
		return true
	}
	if sh.skips--; sh.skips > 0 {
		return true
	}
	sh.flow = flowOn
	return flow == flowBreak
}

func (c *compiler) while(cmd *syntax.While) command {
	cond, body, until := c.list(cmd.Cond), c.list(cmd.Body), cmd.Until
	return func(sh *Shell) {
		sh.loop(func(int) bool {
			sh.test(cond)
			return (sh.status == 0) != until
		}, body)
	}
}

func (c *compiler) forCommand(stmt *syntax.Stmt, cmd *syntax.For) command {
	if !syntax.IsName(cmd.Name) {
		return func(sh *Shell) {
			sh.line = stmt.Line
			sh.warnf("`%s': not a valid identifier", cmd.Name)
			if sh.setStatus(1); sh.opts[optPosix] {
				sh.status = sh.specialFailure(2)
			}
		}
	}
	sym, words, body := c.sh.intern(cmd.Name), c.words(cmd.Words), c.list(cmd.Body)
	return func(sh *Shell) {
		base, transient := len(sh.args), sh.transient
		sh.line = stmt.Line
		if sh.expandWords(words); !cmd.In {
			sh.pushAll(sh.params)
		}
		values, failed := sh.args[base:], false
		menu := true
		sh.loop(func(turn int) bool {
			if len(values) == 0 || !cmd.Select && turn == len(values) || !sh.begin(stmt) {
				return false
			}
			if sh.opts[optXTrace] {
				sh.trace(commandText(stmt))
			}
			value, ok := "", true
			if cmd.Select {
				value, ok = sh.choose(values, &menu)
			} else {
				value = values[turn]
			}
			failed = !ok || !sh.setLoopVariable(sym, value)
			return !failed
		}, body)
		sh.popArgs(base)
		if sh.transient = transient; failed {
			sh.status = 1
		}
	}
}

// setLoopVariable points a nameref at each word in turn, instead of assigning through it.
func (sh *Shell) setLoopVariable(sym *symbol, value string) bool {
	if v := sh.peek(sym); v.is(attrNameref) && !v.is(attrReadonly) {
		sh.store(sh.edit(sym), position{}, value, false)
		return true
	}
	return sh.set(sym, value)
}

// choose asks for one of the items of a select loop. It reports false at the end of input.
func (sh *Shell) choose(items []string, showMenu *bool) (string, bool) {
	for {
		if *showMenu {
			sh.stderr(sh.menu(items))
		}
		prompt, ok := sh.named("PS3")
		if !ok {
			prompt = "#? "
		}
		sh.stderr(prompt)
		if builtinRead(sh, nil) != 0 {
			sh.print("\n")
			return "", false
		}
		reply := sh.value(symReply)
		if *showMenu = reply == ""; *showMenu {
			continue
		}
		if n, err := strconv.Atoi(strings.TrimSpace(reply)); err == nil && n >= 1 && n <= len(items) {
			return items[n-1], true
		}
		return "", true
	}
}

// menu lays items out in columns, as bash does.
func (sh *Shell) menu(items []string) string {
	columns, _ := sh.named("COLUMNS")
	screen, err := strconv.Atoi(columns)
	if err != nil || screen <= 0 {
		screen = 80
	}
	digits := len(strconv.Itoa(len(items)))
	cell := digits + 4 + sh.length(slices.MaxFunc(items, func(a, b string) int { return sh.length(a) - sh.length(b) }))
	perRow := max(screen/cell, 1)
	rows := (len(items) + perRow - 1) / perRow
	if rows == 1 {
		rows = len(items)
	}
	var out []byte
	for row := range rows {
		for i, column := row, 0; i < len(items); i += rows {
			width := digits
			if i == row {
				width = len(strconv.Itoa(rows))
			}
			text := fmt.Sprintf("%*d) %s", width, i+1, items[i])
			out = sh.appendString(out, text)
			at := column + sh.length(text)
			for column += cell; at < column && i+rows < len(items); at++ {
				if out = sh.appendString(out, " "); column/8 > at/8 {
					out[len(out)-1], at = '\t', at|7
				}
			}
		}
		out = sh.appendString(out, "\n")
	}
	return string(out)
}

func (c *compiler) arithFor(stmt *syntax.Stmt, cmd *syntax.ArithFor) command {
	first, cond, step := c.arithClause(cmd.Init), c.arithClause(cmd.Cond), c.arithClause(cmd.Step)
	body := c.list(cmd.Body)
	// To traps, each clause is a command of its own.
	var clauses [3]syntax.Stmt
	for i, w := range [...]*syntax.Word{cmd.Init, cmd.Step, cmd.Cond} {
		clauses[i] = syntax.Stmt{Line: stmt.Line, Cmd: &syntax.ArithCommand{Expr: cmp.Or(w, &syntax.Word{Raw: "1"})}}
	}
	return func(sh *Shell) {
		failed := false
		sh.loop(func(turn int) bool {
			advance := step
			if turn == 0 {
				advance = first
			}
			if sh.begin(&clauses[min(turn, 1)]) && advance(sh) == arithFailed {
				failed = true
				return false
			}
			if len(sh.traps) > 0 && !sh.begin(&clauses[2]) {
				return false
			}
			outcome := cond(sh)
			failed = outcome == arithFailed
			return outcome == arithTrue
		}, body)
		if failed {
			sh.status = 1
		}
	}
}

type arithOutcome uint8

const (
	arithTrue arithOutcome = iota
	arithFalse
	arithFailed
)

// arithClause compiles the inside of (( )), where an error is only a failure.
func (c *compiler) arithClause(w *syntax.Word) func(*Shell) arithOutcome {
	if w == nil {
		return func(*Shell) arithOutcome { return arithTrue }
	}
	a := c.arithmetic(w)
	return func(sh *Shell) arithOutcome {
		base := a.expand(sh)
		if sh.opts[optXTrace] {
			sh.trace("(( " + a.spell(sh, base, true) + " ))")
		}
		n, ok := sh.attempt("((", a.expression(sh, base), base)
		if sh.holes = sh.holes[:base]; !ok {
			return arithFailed
		} else if n == 0 {
			return arithFalse
		}
		return arithTrue
	}
}

func (c *compiler) arithCommand(stmt *syntax.Stmt, cmd *syntax.ArithCommand) command {
	clause := c.arithClause(cmd.Expr)
	return func(sh *Shell) {
		if sh.begin(stmt) {
			transient := sh.transient
			outcome := clause(sh)
			sh.transient = transient
			sh.finish(min(int(outcome), 1))
		}
	}
}

func (c *compiler) caseCommand(stmt *syntax.Stmt, cmd *syntax.Case) command {
	type arm struct {
		patterns []*patternWord
		body     command
		end      string
	}
	subject := c.word(cmd.Word, tildeAtStart)
	arms := make([]arm, len(cmd.Items))
	for i, item := range cmd.Items {
		arms[i] = arm{body: c.list(item.Body), end: item.End}
		for _, p := range item.Patterns {
			arms[i].patterns = append(arms[i].patterns, c.pattern(p))
		}
	}
	return func(sh *Shell) {
		if !sh.begin(stmt) {
			return
		}
		if sh.opts[optXTrace] {
			sh.trace("case " + cmd.Word.Raw + " in")
		}
		transient := sh.transient
		text := subject.text(sh)
		matches := func(p *patternWord) bool { return p.compile(sh, sh.matchFlags()).Match(&sh.p.Account, text) }
		status, falling := 0, false
		for i := range arms {
			a := &arms[i]
			if !falling && !slices.ContainsFunc(a.patterns, matches) {
				continue
			}
			a.body(sh)
			status, falling = sh.status, a.end == ";&"
			if sh.flow != flowOn || !falling && a.end != ";;&" {
				break
			}
		}
		sh.status, sh.transient = status, transient
	}
}
