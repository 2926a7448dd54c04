package shell

import (
	"slices"
	"strings"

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
}

func (c *compiler) simple(stmt *syntax.Stmt, cmd *syntax.Simple) *simple {
	s := &simple{stmt: stmt, redirects: c.redirects(stmt.Redirs)}
	for _, a := range cmd.Assigns {
		s.assigns = append(s.assigns, c.assignment(a))
	}
	declares := isDeclaration(cmd.Words)
	s.words = make([]*word, len(cmd.Words))
	for i, w := range cmd.Words {
		if w.Assign != nil && declares {
			s.words[i] = c.declarationWord(w)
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
	base, saved, arrays, transient := len(sh.args), len(sh.saved), len(sh.arrays), sh.transient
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
		sh.arrays = sh.arrays[:arrays]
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
	sh.caller = outer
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
			if sh.opts[optPosix] {
				sh.abort()
			}
			continue
		}
		if a.add {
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

// assignment is a compiled name=value or name=(elements).
type assignment struct {
	ref      reference
	add      bool
	raw      string
	value    *word
	number   *arithmetic // if the value is just $((…))
	suffix   *word       // if the value is the variable itself and then this
	elements []element
}

type element struct {
	word, key, value *word
	add              bool
}

func (c *compiler) assignment(a *syntax.Assign) *assignment {
	out := &assignment{ref: reference{c.sh.intern(a.Name), c.subscript(a.Index)}, add: a.Append, raw: a.Raw}
	if a.Value == nil {
		out.elements = c.elements(a.Elements)
		return out
	}
	out.value = c.word(a.Value, tildeInValue)
	if parts := out.value.parts; a.Index == nil && !a.Append && len(parts) > 0 {
		if len(parts) == 1 {
			out.number = parts[0].number
		} else if parts[0].variable == out.ref.sym && !slices.ContainsFunc(parts[1:], part.hasEffects) {
			out.suffix = newWord(parts[1:])
		}
	}
	return out
}

func (c *compiler) elements(elements []syntax.Element) []element {
	out := make([]element, len(elements))
	for i, e := range elements {
		if e.Key == nil {
			out[i].word = c.commandWord(e.Word)
		} else {
			out[i] = element{key: c.word(e.Key, noTilde), value: c.word(e.Value, tildeInValue), add: e.Append}
			if syntax.HasBraces(e.Word.Raw) {
				out[i].word = &word{raw: e.Word.Raw, custom: func(sh *Shell) { syntax.ExpandBraces(&sh.p.Account, e.Word.Raw, sh.expandBraceResult) }}
			}
		}
	}
	return out
}

// expandElements expands an array literal. The words of an associative one are not split.
func (sh *Shell) expandElements(elements []element, associative bool) []item {
	const itemCost = 40
	items := make([]item, 0, len(elements))
	for _, e := range elements {
		switch {
		case e.key != nil && associative && strings.HasPrefix(e.value.raw, "~") && !strings.ContainsAny(e.value.raw, "$`'\"\\"):
			items = append(items, item{e.key.text(sh), e.value.raw, true, e.add}) // bash 5.2 leaves these tildes
		case e.key != nil && (associative || e.word == nil): // braces make plain words of it
			items = append(items, item{e.key.text(sh), e.value.text(sh), true, e.add})
		case associative:
			items = append(items, item{value: e.word.text(sh)})
		default:
			base := len(sh.args)
			e.word.expand(sh)
			sh.alloc(itemCost * (len(sh.args) - base))
			items = slices.Grow(items, len(sh.args)-base)
			for _, value := range sh.args[base:] {
				items = append(items, item{value: value})
			}
			sh.popArgs(base)
		}
	}
	return items
}

// prefixValue returns the value before a command, where an array literal is only text.
func (a *assignment) prefixValue(sh *Shell) string {
	if a.value != nil {
		return a.value.text(sh)
	}
	_, literal, _ := strings.Cut(a.raw, "=")
	return literal
}

func (a *assignment) run(sh *Shell) bool {
	tracing := sh.opts[optXTrace]
	switch {
	case a.value == nil:
		if tracing {
			sh.trace(a.raw)
		}
		if a.ref.sub != nil {
			sh.warnf("%s[%s]: cannot assign list to array member", a.ref.sym.name, a.ref.sub.raw)
			return false
		}
		v, _ := sh.lookup(a.ref)
		return sh.assignArray(a.ref.sym, sh.expandElements(a.elements, v.is(attrAssoc)), a.add)
	case tracing:
	case a.number != nil:
		return sh.setNumber(a.ref.sym, a.number.eval(sh))
	case a.suffix != nil:
		// s="$s…" in a loop would otherwise be quadratic.
		if v := sh.plain(a.ref.sym); v != nil && v.holds == holdsText && len(v.text) > maxScratch {
			return sh.assign(a.ref, a.suffix.text(sh), true)
		}
	}
	value := a.value.text(sh)
	if tracing {
		sh.traceAssignment(strings.TrimSuffix(a.raw, a.value.raw), value)
	}
	if a.ref.sub == nil && !a.add {
		return sh.set(a.ref.sym, value)
	}
	return sh.assign(a.ref, value, a.add)
}

// arrayArg is an array literal among the arguments of declare and its kin.
// The argument itself is only "name=" or "name+=".
type arrayArg struct {
	position int // in Shell.args
	items    []item
}

func (c *compiler) declarationWord(w *syntax.Word) *word {
	a := w.Assign
	if a.Value != nil {
		out := c.word(w, tildeInAssignment)
		if out.single = true; syntax.HasBraces(w.Raw) {
			out.braces, out.single, out.isConstant = true, false, false
		}
		return out
	}
	head, _, _ := strings.Cut(a.Raw, "=(")
	elements := c.elements(a.Elements)
	return &word{raw: w.Raw, custom: func(sh *Shell) {
		// Keys and values in turn must not be split, but only the flags tell.
		associative := slices.ContainsFunc(sh.args[max(len(sh.args)-8, 0):], func(arg string) bool {
			return strings.HasPrefix(arg, "-") && strings.Contains(arg, "A") && len(arg) < 6
		})
		items := sh.expandElements(elements, associative)
		sh.arrays = append(sh.arrays, arrayArg{len(sh.args), items})
		if sh.opts[optXTrace] {
			sh.traceArray(head, items)
		}
		sh.push(head + "=")
	}}
}

// arrayArgument returns the array literal that belongs to the first of rest,
// the trailing arguments of the running builtin.
func (sh *Shell) arrayArgument(rest []string) ([]item, bool) {
	for _, arg := range sh.arrays {
		if arg.position == len(sh.args)-len(rest) {
			return arg.items, true
		}
	}
	return nil, false
}
