package awk

import (
	"path"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// parser adds one source to the machine's program. It unwinds on an error.
type parser struct {
	lexer
	function        *function
	section         string // BEGIN, END, BEGINFILE or ENDFILE, inside one
	loops, switches int
	depth           int
	inPrint         bool // > and | start a redirection
}

// nodeCost is a node and the closures made from it.
const nodeCost = 256

func (m *machine) parse(name, text string) {
	m.c.Within(budget.ScriptSize, len(text))
	m.c.Must(len(text)) // for the unescaped copies
	p := parser{lexer: lexer{m: m, source: source{name: name, text: text}}}
	if n := len(m.sources); n > 0 {
		p.start = m.sources[n-1].start + len(m.sources[n-1].text) + 1
	}
	m.sources = append(m.sources, p.source)
	p.advance()
	for p.skipTerminators(); p.token.kind != tokenEnd; p.skipTerminators() {
		p.item()
	}
}

// parseFile reads the file of -f or, once only, that of -i or @include.
func (m *machine) parseFile(name string, isLibrary bool) {
	if isLibrary && strings.TrimSuffix(name, ".awk") == "inplace" {
		m.inPlace = true
		return
	}
	if isLibrary && slices.ContainsFunc(m.sources, func(s source) bool { return s.name == name }) {
		return
	}
	m.c.Within(budget.SourceDepth, len(m.sources))
	candidates := []string{name, name + ".awk"}
	if search := m.c.Getenv("AWKPATH"); search != "" && !strings.Contains(name, "/") {
		for directory := range strings.SplitSeq(search, ":") {
			candidates = append(candidates, path.Join(directory, name), path.Join(directory, name+".awk"))
		}
	}
	var first error
	for _, candidate := range candidates {
		text, err := m.c.ReadFile(candidate)
		if err == nil {
			m.parse(name, tool.String(text))
			return
		}
		if first == nil {
			first = err
		}
	}
	m.fatalAt(nowhere, "cannot open source file `%s' for reading: %v", name, first)
}

func (p *parser) pos() int { return p.start + p.token.offset }

func (p *parser) is(symbol string) bool { return p.token.kind == tokenSymbol && p.token.text == symbol }

func (p *parser) isAny(symbols ...string) bool {
	return p.token.kind == tokenSymbol && slices.Contains(symbols, p.token.text)
}

func (p *parser) accept(symbol string) bool {
	if !p.is(symbol) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected()
	}
}

func (p *parser) unexpected() {
	if p.token.kind == tokenEnd || p.is("\n") {
		p.fail(min(p.token.offset, len(strings.TrimSuffix(p.text, "\n"))), "unexpected newline or end of string")
	}
	p.fail(p.token.offset, "syntax error")
}

func (p *parser) skipNewlines() {
	for p.accept("\n") {
	}
}

func (p *parser) skipTerminators() {
	for p.accept("\n") || p.accept(";") {
	}
}

// descend counts a level of recursion, until ascend.
func (p *parser) descend() {
	p.depth++
	p.m.c.Within(budget.NestingDepth, p.depth)
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) node(op op, pos int, text string, kids ...*node) *node {
	p.m.c.Must(nodeCost)
	n := &node{op: op, pos: pos, text: text, local: -1, calls: op == opCall || op == opIndirect}
	return p.adopt(n, kids...)
}

// adopt adds children. It bounds the tree's height, and so every walk of it.
func (p *parser) adopt(n *node, kids ...*node) *node {
	for _, kid := range kids {
		if kid != nil {
			n.height, n.calls = max(n.height, kid.height+1), n.calls || kid.calls
		}
	}
	p.m.c.Within(budget.NestingDepth, n.height)
	n.kids = append(n.kids, kids...)
	return n
}

func (p *parser) item() {
	m := p.m
	switch {
	case p.accept("function") || p.accept("func"):
		p.functionDefinition()
	case p.is("BEGIN"):
		m.begin = append(m.begin, p.specialAction())
	case p.is("END"):
		m.end = append(m.end, p.specialAction())
	case p.is("BEGINFILE"):
		m.beginFile = append(m.beginFile, p.specialAction())
	case p.is("ENDFILE"):
		m.endFile = append(m.endFile, p.specialAction())
	case p.is("@") && p.directive():
	default:
		p.rule()
	}
}

func (p *parser) directive() bool {
	rest := p.text[p.next:]
	name := rest[:nameLength(rest)]
	if name == "load" || name == "namespace" {
		budget.Unwind(p.m.c.Unsupported("@" + name))
	}
	if name != "include" {
		return false
	}
	p.advance()
	if p.advance(); p.token.kind != tokenString {
		p.unexpected()
	}
	p.m.parseFile(p.token.text, true)
	p.advance()
	return true
}

func (p *parser) specialAction() *node {
	p.section = p.token.text
	defer func() { p.section = "" }()
	if p.advance(); p.token.kind == tokenEnd || p.isAny("\n", ";") {
		budget.Unwind(p.m.c.Fatalf(1, "%s%s blocks must have an action part", p.m.where(p.pos()), p.section))
	}
	return p.block()
}

func (p *parser) rule() {
	var r rule
	if !p.is("{") {
		if r.pattern = p.expression(); p.accept(",") {
			p.skipNewlines()
			r.until = p.expression()
		}
	}
	if p.is("{") {
		r.action = p.block()
	} else if r.action = p.node(opPrint, p.pos(), "", nil); p.token.kind != tokenEnd && !p.isAny("\n", ";") {
		p.unexpected()
	}
	p.m.rules = append(p.m.rules, r)
}

func (p *parser) functionDefinition() {
	m, f := p.m, &function{name: p.token.text}
	switch {
	case p.token.kind == tokenBuiltin:
		p.fail(p.token.offset, "`"+f.name+"' is a built-in function, it cannot be redefined")
	case p.token.kind != tokenName && p.token.kind != tokenCall:
		p.unexpected()
	case m.functionsByName[f.name] != nil:
		m.errorAt(p.pos(), "function name `%s' previously defined", f.name)
	case m.functionsByName == nil:
		m.functionsByName = map[string]*function{}
	}
	p.advance()
	for p.expect("("); !p.accept(")"); p.advance() {
		if len(f.parameters) > 0 {
			p.expect(",")
			p.skipNewlines()
		}
		p.parameter(f)
	}
	p.skipNewlines()
	p.function = f
	f.body = p.block()
	p.function = nil
	m.functions, m.functionsByName[f.name] = append(m.functions, f), f
}

func (p *parser) parameter(f *function) {
	name := p.token.text
	if p.token.kind != tokenName {
		p.unexpected()
	}
	if name == f.name {
		p.m.errorAt(p.pos(), "function `%s': cannot use function name as parameter name", name)
	}
	if isSpecial(name) {
		p.m.errorAt(p.pos(), "function `%s': cannot use special variable `%s' as a function parameter", f.name, name)
	}
	if i := slices.Index(f.parameters, name); i >= 0 {
		p.m.errorAt(p.pos(), "function `%s': parameter #%d, `%s', duplicates parameter #%d", f.name, len(f.parameters)+1, name, i+1)
	}
	f.parameters = budget.Append(&p.m.c.Account, f.parameters, name)
}

func (p *parser) block() *node {
	n := p.node(opBlock, p.pos(), "")
	p.expect("{")
	p.statements(n)
	p.expect("}")
	return n
}

func (p *parser) statements(block *node) *node {
	for p.skipTerminators(); !p.isAny("}", "case", "default"); p.skipTerminators() {
		p.adopt(block, p.statement())
	}
	return block
}

func (p *parser) statement() *node {
	p.descend()
	defer p.ascend()
	pos := p.pos()
	switch {
	case p.is("{"):
		return p.block()
	case p.accept(";"):
		return p.node(opBlock, pos, "")
	case p.accept("if"):
		return p.ifStatement(pos)
	case p.accept("while"):
		return p.node(opFor, pos, "", nil, p.condition(), nil, p.loopBody())
	case p.accept("for"):
		return p.forStatement(pos)
	case p.accept("switch"):
		return p.switchStatement(pos)
	case p.accept("do"):
		body := p.loopBody()
		p.skipTerminators()
		p.expect("while")
		return p.node(opDo, pos, "", nil, p.condition(), nil, body)
	}
	n := p.simpleStatement()
	if !p.accept(";") && !p.accept("\n") && !p.is("}") {
		p.unexpected()
	}
	return n
}

func (p *parser) condition() *node {
	p.expect("(")
	n := p.expression()
	p.expect(")")
	return n
}

func (p *parser) body() *node {
	p.skipNewlines()
	return p.statement()
}

func (p *parser) loopBody() *node {
	p.loops++
	n := p.body()
	p.loops--
	return n
}

func (p *parser) ifStatement(pos int) *node {
	for n := p.node(opIf, pos, ""); ; {
		p.adopt(n, p.condition(), p.body())
		if p.skipNewlines(); !p.accept("else") {
			return n
		}
		if p.skipNewlines(); !p.accept("if") {
			return p.adopt(n, p.statement())
		}
	}
}

func (p *parser) forStatement(pos int) *node {
	var start, condition, step *node
	if p.expect("("); !p.is(";") {
		start = p.simpleStatement()
		if start.op == opIn && start.kids[1].op == opVariable && p.accept(")") {
			n := p.node(opForIn, pos, "", start.kids[1], start.kids[0], p.loopBody())
			n.calls = true
			return n
		}
	}
	p.expect(";")
	if p.skipNewlines(); !p.is(";") {
		condition = p.expression()
	}
	p.expect(";")
	if p.skipNewlines(); !p.is(")") {
		step = p.simpleStatement()
	}
	p.expect(")")
	return p.node(opFor, pos, "", start, condition, step, p.loopBody())
}

func (p *parser) switchStatement(pos int) *node {
	n := p.node(opSwitch, pos, "", p.condition())
	p.skipNewlines()
	p.expect("{")
	p.switches++
	for p.skipNewlines(); !p.accept("}"); {
		var label *node
		if !p.accept("default") {
			p.expect("case")
			offset := p.token.offset
			if label = p.unary(); label.op > opTypedRegex {
				p.fail(offset, "syntax error")
			}
		}
		p.expect(":")
		p.adopt(n, label, p.statements(p.node(opBlock, pos, "")))
	}
	p.switches--
	return n
}

func (p *parser) simpleStatement() *node {
	pos, word := p.pos(), p.token.text
	switch {
	case p.accept("print"):
		return p.printStatement(opPrint, pos)
	case p.accept("printf"):
		return p.printStatement(opPrintf, pos)
	case p.accept("delete"):
		target := p.primary()
		if target.op == opElement {
			return p.node(opDelete, pos, "", target.kids...)
		} else if target.op != opVariable {
			p.unexpected()
		}
		return p.node(opDelete, pos, "", target, nil)
	case p.isAny("break", "continue", "next", "nextfile"):
		p.checkJump(word)
		p.advance()
		return p.node(opJump, pos, word)
	case p.is("return") && p.function == nil:
		p.fail(p.token.offset, "`return' used outside function context")
	case p.accept("return"):
		return p.node(opReturn, pos, "", p.optionalExpression())
	case p.accept("exit"):
		return p.node(opExit, pos, "", p.optionalExpression())
	}
	return p.expression()
}

func (p *parser) checkJump(word string) {
	switch {
	case word == "break" && p.loops+p.switches == 0:
		p.m.errorAt(p.pos(), "`break' is not allowed outside a loop or switch")
	case word == "continue" && p.loops == 0:
		p.m.errorAt(p.pos(), "`continue' is not allowed outside a loop")
	case p.section != "" && (word == "next" || word == "nextfile" && p.section != "BEGINFILE"):
		p.m.errorAt(p.pos(), "`%s' used in %s action", word, p.section)
	}
}

func (p *parser) optionalExpression() *node {
	if p.isAny(";", "\n", "}") {
		return nil
	}
	return p.expression()
}

func (p *parser) printStatement(op op, pos int) *node {
	var arguments []*node
	p.inPrint = true
	if !p.isAny(";", "\n", "}", ")", ">", ">>", "|", "|&") {
		arguments = p.expressions()
	}
	if len(arguments) == 1 && arguments[0].op == opList {
		arguments = arguments[0].kids
	}
	var destination *node
	operator := ""
	if p.isAny(">", ">>", "|", "|&") {
		operator = p.token.text
		p.advance()
		destination = p.binary(precedenceConcat)
	}
	p.inPrint = false
	return p.adopt(p.node(op, pos, operator, destination), arguments...)
}
