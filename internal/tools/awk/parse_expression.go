package awk

import (
	"slices"
	"strconv"
	"strings"
)

const (
	precedenceNone = iota
	precedenceTernary
	precedenceOr
	precedenceAnd
	precedenceIn
	precedenceMatch
	precedenceCompare
	precedencePipe
	precedenceConcat
	precedenceSum
	precedenceProduct
)

func (p *parser) expression() *node { return p.binary(precedenceTernary) }

func (p *parser) expressions() []*node {
	list := []*node{p.expression()}
	for p.accept(",") {
		p.skipNewlines()
		list = append(list, p.expression())
	}
	return list
}

// enclosed reads a list up to and including its closing bracket.
func (p *parser) enclosed(closing string, mayBeEmpty bool) (list []*node) {
	inPrint := p.inPrint
	if p.inPrint = false; !mayBeEmpty || !p.is(closing) {
		list = p.expressions()
	}
	p.inPrint = inPrint
	p.expect(closing)
	return list
}

// operator classifies the token that follows an operand.
func (p *parser) operator() (precedence int, kind op) {
	if p.token.kind > tokenSymbol {
		return precedenceConcat, opConcat
	}
	if p.inPrint && p.isAny(">", "|", "|&") {
		return precedenceNone, 0
	}
	switch p.token.text {
	case "?":
		return precedenceTernary, opTernary
	case "||":
		return precedenceOr, opOr
	case "&&":
		return precedenceAnd, opAnd
	case "in":
		return precedenceIn, opIn
	case "~", "!~":
		return precedenceMatch, opMatch
	case "<", "<=", "==", "!=", ">=", ">":
		return precedenceCompare, opCompare
	case "|", "|&":
		return precedencePipe, opGetline
	case "$", "(", "!", "++", "--", "@", "getline":
		return precedenceConcat, opConcat
	case "+", "-":
		return precedenceSum, opArithmetic
	case "*", "/", "%":
		return precedenceProduct, opArithmetic
	}
	return precedenceNone, 0
}

func (p *parser) binary(lowest int) *node {
	left := p.unary()
	for {
		precedence, kind := p.operator()
		if precedence < lowest {
			return left
		}
		pos, text := p.pos(), p.token.text
		if kind == opCompare && left.op == opCompare && !left.parenthesized {
			p.unexpected()
		}
		if kind != opConcat {
			p.advance()
		}
		switch kind {
		case opTernary:
			left = p.ternary(left)
		case opIn:
			left = p.node(opIn, pos, "", p.variable(), left)
		case opGetline:
			p.expect("getline")
			left = p.node(opGetline, pos, text, p.getlineTarget(), left)
		case opOr, opAnd, opConcat:
			p.skipNewlines()
			if left.op != kind || left.parenthesized {
				left = p.node(kind, pos, "", left)
			}
			p.adopt(left, p.binary(precedence+1))
		default:
			left = p.node(kind, pos, text, left, p.binary(precedence+1))
		}
	}
}

func (p *parser) ternary(condition *node) *node {
	p.descend()
	defer p.ascend()
	p.skipNewlines()
	yes := p.expression()
	p.expect(":")
	p.skipNewlines()
	return p.node(opTernary, condition.pos, "", condition, yes, p.expression())
}

func (p *parser) unary() *node {
	p.descend()
	defer p.ascend()
	if p.isAny("!", "-", "+") {
		return p.signed(p.unary)
	}
	n := p.primary()
	pos, text := p.pos(), p.token.text
	if n.isAssignable() && p.isAny("=", "+=", "-=", "*=", "/=", "%=", "^=") {
		p.advance()
		return p.node(opAssign, pos, strings.TrimSuffix(text, "="), n, p.expression())
	}
	if n.isAssignable() && p.isAny("++", "--") {
		p.advance()
		n = p.step(opPostStep, text, n)
	}
	if p.accept("^") {
		return p.node(opArithmetic, pos, "^", n, p.unary())
	}
	return n
}

func (p *parser) signed(operand func() *node) *node {
	pos, sign := p.pos(), p.token.text
	p.advance()
	n := operand()
	switch {
	case sign == "!":
		return p.node(opNot, pos, "", n)
	case n.op == opNumber && sign == "-":
		n.number = -n.number
	case sign == "-":
		return p.node(opNegate, pos, "", n)
	case n.op != opNumber:
		return p.node(opPlus, pos, "", n)
	}
	return n
}

func (p *parser) step(kind op, operator string, target *node) *node {
	if !target.isAssignable() {
		p.unexpected()
	}
	n := p.node(kind, target.pos, "", target)
	if n.number = 1; operator == "--" {
		n.number = -1
	}
	return n
}

// fieldNumber reads what follows a $, which binds tighter than any operator.
func (p *parser) fieldNumber() *node {
	p.descend()
	defer p.ascend()
	if p.isAny("!", "-", "+") {
		return p.signed(p.fieldNumber)
	}
	return p.primary()
}

func (p *parser) primary() *node {
	pos, t := p.pos(), p.token
	switch {
	case t.kind == tokenName:
		return p.variable()
	case p.isAny("/", "/="):
		return p.node(opRegex, pos, p.scanRegex())
	case t.kind == tokenEnd, t.kind == tokenSymbol && !p.isAny("$", "(", "++", "--", "@", "getline"):
		p.unexpected()
	}
	p.advance()
	switch t.kind {
	case tokenNumber:
		n := p.node(opNumber, pos, "")
		n.number = t.number
		return n
	case tokenString:
		return p.node(opString, pos, t.text)
	case tokenCall:
		p.expect("(")
		return p.node(opCall, pos, t.text, p.enclosed(")", true)...)
	case tokenBuiltin:
		return p.builtinCall(t.text, pos)
	}
	switch t.text {
	case "$":
		return p.node(opField, pos, "", p.fieldNumber())
	case "(":
		n := p.list(")")
		n.parenthesized = true
		return n
	case "@":
		return p.afterAt(pos)
	case "getline":
		if target := p.getlineTarget(); p.accept("<") {
			return p.node(opGetline, pos, "<", target, p.binary(precedenceSum))
		} else {
			return p.node(opGetline, pos, "", target, nil)
		}
	}
	return p.step(opPreStep, t.text, p.fieldNumber())
}

// list reads one expression, or several as one subscript.
func (p *parser) list(closing string) *node {
	parts := p.enclosed(closing, false)
	if len(parts) == 1 {
		return parts[0]
	}
	return p.node(opList, parts[0].pos, "", parts...)
}

func (p *parser) name() *node {
	n := p.node(opVariable, p.pos(), p.token.text)
	if p.function != nil {
		n.local = slices.Index(p.function.parameters, n.text)
	}
	p.advance()
	return n
}

func (p *parser) variable() *node {
	if p.token.kind != tokenName {
		p.unexpected()
	}
	n := p.name()
	for p.accept("[") {
		n = p.node(opElement, n.pos, "", n, p.list("]"))
	}
	return n
}

func (p *parser) getlineTarget() *node {
	if p.token.kind == tokenName || p.is("$") {
		return p.primary()
	}
	return nil
}

// afterAt reads a typed regular expression or an indirect call.
func (p *parser) afterAt(pos int) *node {
	if p.isAny("/", "/=") {
		return p.node(opTypedRegex, pos, p.scanRegex())
	}
	if p.token.kind != tokenCall {
		p.unexpected()
	}
	n := p.node(opIndirect, pos, "", p.name())
	p.expect("(")
	return p.adopt(n, p.enclosed(")", true)...)
}

func (p *parser) builtinCall(name string, pos int) *node {
	n, b := p.node(opBuiltin, pos, name), findBuiltin(name)
	if name == "length" && !p.is("(") {
		return n
	}
	p.expect("(")
	p.adopt(n, p.enclosed(")", true)...)
	n.calls = n.calls || name == "asort" || name == "asorti"
	closing := strings.LastIndexByte(p.text[:p.token.offset], ')')
	if !b.accepts(len(n.kids)) {
		p.fail(closing, strconv.Itoa(len(n.kids))+" is invalid as number of arguments for "+name)
	}
	if name == "index" && n.kids[1].op == opRegex {
		p.m.fatalAt(pos, "index: regexp constant as second argument is not allowed")
	}
	if name != "sub" && name != "gsub" {
		return n
	}
	if len(n.kids) == 3 && !n.kids[2].isName() && n.kids[2].op != opField && n.kids[2].op > opString {
		p.fail(closing, name+" third parameter is not a changeable object")
	}
	return n
}
