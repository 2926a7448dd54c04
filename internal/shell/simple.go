package shell

import (
	"slices"
	"strconv"

	"github.com/whelk-sh/whelk/internal/syntax"
)

// simple is a compiled simple command.
type simple struct {
	stmt      *syntax.Stmt
	assigns   []*assignment
	words     []*word
	redirects []*redirect
	name      string   // if the first word is constant
	builtin   *builtin // of that name
	// keywords is the same command with every assignment moved to the front, for set -k.
	keywords command
	negated  bool
	// volatile is set if expanding the redirections may do more than read variables.
	volatile bool
}

func (c *compiler) simple(stmt *syntax.Stmt, cmd *syntax.Simple) *simple {
	s := &simple{stmt: stmt, redirects: c.redirects(stmt.Redirs)}
	s.volatile = slices.ContainsFunc(s.redirects, (*redirect).hasEffects)
	for _, a := range cmd.Assigns {
		s.assigns = append(s.assigns, c.assignment(a))
	}
	declares := isDeclaration(cmd.Words)
	s.words = make([]*word, len(cmd.Words))
	for i, w := range cmd.Words {
		if w.Assign != nil && declares {
			s.words[i] = c.declarationWord(w, cmd.Words[:i])
			continue
		}
		s.words[i] = c.commandWord(w)
		if w.Assign != nil && s.keywords == nil {
			s.keywords = func(sh *Shell) { sh.compiler().stmt(withKeywords(stmt, cmd))(sh) }
		}
	}
	if len(s.words) > 0 && s.words[0].isConstant {
		s.name = s.words[0].constant
		s.builtin = findBuiltin(s.name)
	}
	return s
}

// isDeclaration reports whether arguments that look like assignments are expanded like them.
func isDeclaration(words []*syntax.Word) bool {
	if len(words) == 0 {
		return false
	}
	switch words[0].Raw {
	case "declare", "typeset", "local", "export", "readonly", "alias":
		return true
	}
	return false
}

func withKeywords(stmt *syntax.Stmt, cmd *syntax.Simple) *syntax.Stmt {
	moved := &syntax.Simple{Assigns: slices.Clone(cmd.Assigns)}
	for _, w := range cmd.Words {
		if w.Assign != nil {
			moved.Assigns = append(moved.Assigns, w.Assign)
		} else {
			moved.Words = append(moved.Words, w)
		}
	}
	return &syntax.Stmt{Line: stmt.Line, Cmd: moved, Redirs: stmt.Redirs}
}

func (s *simple) run(sh *Shell) {
	if s.keywords != nil && sh.opts[optKeyword] {
		s.keywords(sh)
		return
	}
	if !sh.begin(s.stmt) {
		return
	}
	base, saved, transient := len(sh.args), len(sh.saved), sh.transient
	// Like bash, ignore an ERR trap that the command itself sets.
	errTrap := sh.watchful && sh.traps[trapErr] != "" && sh.quiet != s.stmt
	sh.substituted = false
	sh.expandWords(s.words)
	var status int
	if len(sh.args) == base {
		status = s.assignOnly(sh)
	} else {
		status = s.execute(sh, sh.args[base:])
		sh.lastArg = sh.args[len(sh.args)-1]
		sh.popArgs(base)
	}
	if len(sh.saved) > saved {
		sh.restoreFDs(saved)
	}
	sh.transient = transient
	if sh.flow >= flowReturn {
		sh.status = status
	} else if sh.setStatus(status); (status != 0 || sh.watchful) && !s.negated {
		sh.judge(errTrap)
	}
}

func (s *simple) assignOnly(sh *Shell) int {
	for _, a := range s.assigns {
		if !a.run(sh) {
			sh.abort()
		}
	}
	if sh.lastArg != "" {
		sh.lastArg = ""
	}
	if s.redirects != nil && !sh.redirect(s.redirects) {
		return 1
	}
	if sh.substituted {
		return sh.status
	}
	return 0
}

func (s *simple) execute(sh *Shell, argv []string) int {
	b := s.builtin
	if argv[0] != s.name {
		b = findBuiltin(argv[0])
	}
	special := b != nil && sh.opts[optPosix] && isSpecialBuiltin(argv[0])
	var bindings []binding
	if s.assigns != nil {
		bindings = s.evaluatePrefix(sh)
	}
	if sh.opts[optXTrace] {
		sh.traceCommand(argv)
	}
	if s.redirects != nil && b == nil && (s.volatile || sh.opts[optNoUnset]) && s.stmt != sh.tail && sh.functions.value[argv[0]] == nil {
		return s.performApart(sh, argv, bindings)
	}
	return s.perform(sh, b, argv, bindings, special)
}

// performApart runs a program from a subshell, since bash expands its
// redirections after the fork: their errors and assignments stay there.
func (s *simple) performApart(sh *Shell, argv []string, bindings []binding) int {
	child := sh.subshell(sh.p.Fork())
	child.tail, child.subshells = s.stmt, sh.subshells
	status := child.run(func(child *Shell) { child.status = s.perform(child, nil, argv, bindings, false) })
	sh.announceDeath(child.p, argv)
	sh.reap(child)
	sh.p.Check()
	return status
}

func (s *simple) perform(sh *Shell, b *builtin, argv []string, bindings []binding, special bool) int {
	redirected := len(sh.saved)
	if s.redirects != nil && !sh.redirect(s.redirects) {
		if special && !sh.origin.interactive {
			sh.flow = flowExit
		}
		return 1
	}
	if f := sh.functions.value[argv[0]]; f != nil && !special {
		return sh.call(f, argv, bindings...)
	}
	if bindings != nil {
		sh.pushScope(false)
		for _, b := range bindings {
			sh.bindTemporary(b, special)
		}
	}
	status := sh.dispatch(b, argv, s.stmt == sh.tail)
	if isBareExec(argv) {
		sh.keepFDs(redirected)
	}
	if bindings != nil {
		sh.popScope()
	}
	return status
}

// isBareExec reports whether the command is there to make its redirections last.
func isBareExec(argv []string) bool {
	if argv[0] == "command" && len(argv) > 1 {
		argv = argv[1:]
	}
	return argv[0] == "exec" && (len(argv) == 1 || len(argv) == 2 && argv[1] == "--")
}

// dispatch runs a builtin, if b is one that is enabled, or else a program.
func (sh *Shell) dispatch(b *builtin, argv []string, last bool) int {
	reviewed := sh.rt.gated && b != nil && !sh.disabled.value[b.name]
	if reviewed {
		sh.alloc(stringsSize(argv))
		rewritten, err := sh.p.Review(argv)
		if err == nil {
			if b = findBuiltin(rewritten[0]); b != nil && !sh.disabled.value[b.name] {
				err = sh.p.Admit(rewritten, isLanguage(b.name))
			}
		}
		if err != nil {
			return sh.refused(argv[0], err)
		}
		argv = rewritten
	}
	if b == nil || sh.disabled.value[b.name] {
		return sh.runProgram(launch{path: sh.locateProgram(argv[0]), argv: argv, reviewed: reviewed}, last && len(sh.traps) == 0)
	}
	outer := sh.caller
	sh.caller = b.name
	var status int
	if len(argv) == 2 && argv[1] == "--help" && !b.takesAnything {
		status = b.help(sh)
	} else {
		status = b.run(sh, argv[1:])
	}
	if sh.caller = outer; sh.misused {
		if sh.misused = false; isSpecialBuiltin(b.name) {
			return sh.specialFailure(status)
		}
	}
	return status
}

// binding is an assignment before a command.
type binding struct {
	sym   *symbol
	value string
}

// evaluatePrefix expands the assignments before a command. Each sees those
// before it, but the command's redirections see none of them.
func (s *simple) evaluatePrefix(sh *Shell) []binding {
	bindings := make([]binding, 0, len(s.assigns))
	sh.pushScope(false)
	for i, a := range s.assigns {
		if a.ref.sub != nil {
			sh.warnf("`%s[%s]': not a valid identifier", a.ref.sym.name, a.ref.sub.raw)
			continue
		}
		value := a.prefixValue(sh)
		ref, ok := sh.writable(a.ref)
		if !ok {
			if sh.opts[optPosix] && isSpecialBuiltin(s.name) {
				sh.die()
			} else if sh.opts[optPosix] {
				sh.dropLine()
			}
			continue
		}
		if a.add && sh.peek(ref.sym).is(attrInteger) {
			value = strconv.FormatInt(sh.number(ref.sym)+sh.evalText(value), 10)
		} else if a.add {
			old := sh.value(ref.sym)
			sh.allocString(len(old) + len(value))
			value = old + value
		}
		if sh.opts[optXTrace] {
			sh.traceAssignment(a.ref.sym.name+"=", value)
		}
		if bindings = append(bindings, binding{ref.sym, value}); i+1 < len(s.assigns) {
			sh.bindTemporary(binding{ref.sym, value}, false)
		}
	}
	sh.popScope()
	return bindings
}

func (sh *Shell) bindTemporary(b binding, lasting bool) {
	v := sh.bind(b.sym, len(sh.scopes))
	if v.attrs |= attrExport | attrTemporary; lasting {
		v.attrs |= attrLasting
	}
	sh.store(v, position{}, b.value, false)
}
