package query

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// Expr is a parsed expression.
type Expr struct {
	run  operator
	name string // an operator with its flags, a key, a variable or a literal's text
	args []*Expr
	// optional silences an error of indexing.
	optional bool
	symbol   bool // name is that of a binary operator
}

// operator maps the nodes of a scope to other nodes.
type operator func(q *Query, s scope, e *Expr) []*tree.Node

const tokenCost = 128

type parser struct {
	*Query
	source, rest    string
	token           token
	tokens, charged int
}

// Parse reads an expression. An empty one is the identity.
func (q *Query) Parse(source string) *Expr {
	e, _ := q.parse(source)
	return e
}

func (q *Query) parse(source string) (e *Expr, charged int) {
	q.Within(budget.ScriptSize, len(source))
	p := &parser{Query: q, source: source, rest: source}
	if p.advance(); p.token.kind == endToken {
		return &Expr{run: self}, p.charged
	}
	if e = p.expression(0); p.token.kind != endToken {
		p.bad()
	}
	return e, p.charged
}

func (p *parser) bad() {
	if p.token.kind == wordToken {
		p.invalid(p.token.offset)
	}
	tree.Failf("bad expression, please check expression syntax")
}

func (p *parser) at(symbol string) bool { return p.token.kind == symbolToken && p.token.text == symbol }

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) closing(symbol string) token {
	if p.token.kind == endToken {
		tree.Failf("bad expression, could not find matching `%s`", symbol)
	} else if !p.at(symbol) {
		p.bad()
	}
	return p.advance()
}

// The levels of the binary operators, loosest first. They are yq's, in which
// "and" binds less than "|", and all arithmetic alike.
const (
	unionLevel = iota + 1
	logicLevel
	pipeLevel
	reduceLevel
	assignLevel
	arithmeticLevel
)

func binaryOperator(t token) (run operator, level int) {
	if t.kind != symbolToken && t.kind != wordToken {
		return nil, 0
	}
	switch name := t.text; name {
	case ",":
		return union, unionLevel
	case "and", "or":
		return logic, logicLevel
	case "|":
		return pipe, pipeLevel
	case "ireduce":
		return reduce, reduceLevel
	case "as", "ref":
		return strayBinding, assignLevel
	case "==", "!=":
		return equals, assignLevel
	case "<", "<=", ">", ">=":
		return compare, assignLevel
	case "+=", "-=":
		return compound, assignLevel
	case "//":
		return alternative, arithmeticLevel
	case "+", "-", "/", "%":
		return arithmetic, arithmeticLevel
	}
	switch {
	case strings.HasPrefix(t.text, "*="):
		return compound, arithmeticLevel
	case t.text[0] == '*':
		return arithmetic, arithmeticLevel
	case t.text[0] == '=' || strings.HasPrefix(t.text, "|="):
		return assign, assignLevel
	case t.kind == wordToken && attributeNamed(canonical(t.text)) != nil:
		return assignAttribute, assignLevel
	}
	return nil, 0
}

// expression reads operators of that level and tighter ones. All group to the right.
func (p *parser) expression(least int) *Expr {
	p.Enter()
	defer p.Leave()
	left := p.term()
	for {
		run, level := binaryOperator(p.token)
		if level == 0 || level < least {
			return left
		}
		t := p.advance()
		e := &Expr{run: run, name: t.text, symbol: true, args: []*Expr{left}}
		if t.kind == wordToken && attributeNamed(canonical(t.text)) != nil {
			if !p.at("=") && !p.at("|=") {
				p.bad()
			}
			e.name = canonical(t.text) + p.advance().text
		}
		switch {
		case p.token.kind == endToken:
			tree.Failf("'%s' expects 2 args but there is 1", t.text)
		case t.text == "ireduce":
			e.args = append(e.args, p.arguments()...)
		case t.text == ",":
			for more := true; more; more = p.accept(",") {
				e.args = append(e.args, p.expression(level+1))
			}
		default:
			e.args = append(e.args, p.expression(level))
		}
		left = e
	}
}

func piped(left, right *Expr) *Expr { return &Expr{run: pipe, args: []*Expr{left, right}} }

// term reads an operand with the keys and indices after it.
func (p *parser) term() *Expr {
	e := p.primary()
	for {
		switch {
		case p.token.kind == keyToken:
			e = piped(e, p.primary())
		case p.accept("[") || p.accept(".["):
			e = p.brackets(e)
		default:
			return e
		}
	}
}

func (p *parser) brackets(subject *Expr) *Expr {
	e := &Expr{run: splat, args: []*Expr{subject}}
	if !p.at("]") {
		from := &Expr{run: number, name: "0"}
		if !p.at(":") {
			from = p.expression(0)
		}
		if e.run, e.args = index, append(e.args, from); p.accept(":") {
			if e.run = slice; !p.at("]") {
				e.args = append(e.args, p.expression(0))
			}
		}
	}
	e.optional = p.closing("]").optional
	return e
}

func (p *parser) primary() *Expr {
	if p.at(".[") {
		return &Expr{run: self}
	}
	switch t := p.advance(); t.kind {
	case keyToken:
		return &Expr{run: field, name: t.text, optional: t.optional}
	case variableToken:
		return &Expr{run: variable, name: t.text}
	case numberToken:
		return &Expr{run: number, name: t.text}
	case stringToken:
		return p.text(t.text)
	case wordToken:
		return p.word(t)
	case endToken:
		p.bad()
	default:
		return p.group(t)
	}
	return nil
}

func (p *parser) group(t token) *Expr {
	e := &Expr{name: t.text}
	switch t.text {
	case ".":
		e.run = self
	case "..", "...":
		e.run = descend
	case "(":
		e = p.expression(0)
		p.closing(")")
	case "[":
		if e.run = collect; !p.at("]") {
			e.args = []*Expr{p.expression(0)}
		}
		p.closing("]")
	case "{":
		e.run = object
		for more := !p.at("}"); more; more = p.accept(",") {
			key := p.expression(unionLevel + 1)
			p.closing(":")
			e.args = append(e.args, key, p.expression(unionLevel+1))
		}
		p.closing("}")
	default:
		if _, level := binaryOperator(t); level > 0 {
			tree.Failf("'%s' expects 2 args but there is 1", t.text)
		}
		p.bad()
	}
	return e
}

func (p *parser) arguments() (args []*Expr) {
	if !p.accept("(") {
		return nil
	}
	for more := true; more; more = p.accept(";") {
		args = append(args, p.expression(0))
	}
	p.closing(")")
	return args
}

// canonical spells a name without underscores or capitals, since yq takes most both ways.
func canonical(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func (p *parser) word(t token) *Expr {
	name := canonical(t.text)
	switch {
	case name == "true" || name == "false" || name == "null" || name == "~":
		return &Expr{run: plain, name: t.text}
	case (name == "env" || name == "strenv") && p.at("("):
		return &Expr{run: environment, name: name, args: []*Expr{{name: p.rawArgument()}}}
	case name == "system":
		tree.Must(p.call.Unsupported("the system operator"))
	case name == "envsubst" && p.at("("):
		return &Expr{run: envsubst, args: []*Expr{{name: p.rawArgument()}}}
	}
	f := functionNamed(name)
	if f == nil {
		p.invalid(t.offset)
	}
	e := &Expr{run: f.run, name: name, args: p.arguments()}
	if len(e.args) == 1 && f.most == 2 && e.args[0].symbol && e.args[0].name == "," {
		e.args = e.args[0].args // yq takes a comma for the semicolon
	}
	if len(e.args) < f.least || len(e.args) > f.most {
		tree.Failf("'%s' expects %d args but there is %d", t.text, max(f.least, min(len(e.args), f.most)), len(e.args))
	}
	return e
}

// rawArgument takes the text up to the next ")" as it is.
func (p *parser) rawArgument() (text string) {
	text, rest, closed := strings.Cut(p.rest, ")")
	if !closed {
		tree.Failf("bad expression, could not find matching `)`")
	}
	p.rest = rest
	p.advance()
	return strings.TrimSpace(text)
}

// text parses what stands between quotes into literals and \(expressions).
func (p *parser) text(raw string) *Expr {
	e := &Expr{run: interpolate}
	var part strings.Builder
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' {
			part.WriteByte(raw[i])
			continue
		}
		if j := strings.IndexByte(`"\abfnrtv`, raw[i+1]); j >= 0 {
			part.WriteByte("\"\\\a\b\f\n\r\t\v"[j])
			i++
			continue
		}
		length := balancedLength(raw[i+1:])
		if length == 0 || !p.Interpolation {
			part.WriteByte('\\')
			continue
		}
		inner, charged := p.parse(strings.ReplaceAll(raw[i+2:i+length], `\"`, `"`))
		p.charged += charged
		e.args = append(e.args, &Expr{run: text, name: part.String()}, inner)
		part.Reset()
		i += length
	}
	last := &Expr{run: text, name: part.String()}
	if e.args == nil {
		return last
	}
	e.args = append(e.args, last)
	return e
}

// balancedLength returns the length of the parentheses that start text, or zero.
func balancedLength(text string) int {
	depth := 0
	for i := 0; i < len(text) && text[0] == '('; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	if depth > 0 {
		tree.Failf("unclosed interpolation string \\(")
	}
	return 0
}
