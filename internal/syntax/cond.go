package syntax

import "strings"

func (p *Parser) condCommand() *CondCommand {
	start := p.tok.start
	expr := p.condChain("||")
	switch {
	case p.tok.text == "]]":
	case p.tok.kind == tokEnd:
		p.tok.start = start
		p.fail("unexpected EOF while looking for `]]'")
	case p.tok.kind == tokWord:
		p.fail("syntax error in conditional expression")
	default:
		p.fail("syntax error in conditional expression: unexpected token `" + p.tok.String() + "'")
	}
	return &CondCommand{expr}
}

// condChain parses terms joined by op, from the next token on.
func (p *Parser) condChain(op string) *Cond {
	var terms []*Cond
	for len(terms) == 0 || p.at(op) {
		if op == "||" {
			terms = append(terms, p.condChain("&&"))
		} else {
			terms = append(terms, p.condTerm())
		}
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return &Cond{Op: op, Terms: terms}
}

func (p *Parser) condTerm() *Cond {
	p.enter()
	defer p.leave()
	p.skipNewlinesAfter(plain)
	term := &Cond{Op: p.tok.text}
	switch {
	case p.at("("):
		if term.Terms = []*Cond{p.condChain("||")}; !p.at(")") {
			p.fail("unexpected token `" + p.tok.String() + "', expected `)'")
		}
	case p.tok.kind != tokWord || term.Op == "]]":
		p.fail("unexpected token `" + p.tok.String() + "' in conditional command")
	case term.Op == "!":
		term.Terms = []*Cond{p.condTerm()}
		return term
	case isUnaryTest(term.Op):
		term.Left = p.condOperand(plain, "unary")
	default:
		term.Left = p.tok.word
		if p.advance(plain); p.tok.text == "]]" || p.at("&&") || p.at("||") || p.at(")") {
			term.Op = "-n"
			return term
		}
		term.Op = p.tok.text
		term.Right = p.condOperand(p.rightContext(), "binary")
	}
	p.skipNewlinesAfter(plain)
	return term
}

func isUnaryTest(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", op[1]) >= 0
}

// rightContext checks that the current token is a binary test, and says how to read its operand.
func (p *Parser) rightContext() context {
	switch op := p.tok.text; {
	case p.tok.descriptor != "":
	case op == "=" || op == "==" || op == "!=":
		return extglob
	case op == "=~":
		return regex
	case op == "<" || op == ">" || len(op) == 3 && op[0] == '-' && strings.Contains("-nt-ot-ef-eq-ne-lt-le-gt-ge", op):
		return plain
	case p.tok.kind == tokWord:
		p.fail("conditional binary operator expected")
	}
	p.fail("unexpected token `" + p.tok.String() + "', conditional binary operator expected")
	return plain
}

func (p *Parser) condOperand(ctx context, arity string) *Word {
	if p.advance(ctx); p.tok.kind != tokWord || p.tok.text == "]]" {
		p.fail("unexpected argument `" + p.tok.String() + "' to conditional " + arity + " operator")
	}
	return p.tok.word
}
