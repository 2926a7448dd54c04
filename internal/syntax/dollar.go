package syntax

import (
	"fmt"
	"strings"
)

func isSpecialParam(c int) bool { return c > 0 && strings.IndexByte("@*#?-$!", byte(c)) >= 0 }

// dollar reads what a $ starts. Outside quotes, q is nil.
func (p *Parser) dollar(b *builder, q *quoting) {
	start := p.pos
	p.pos++
	quotesCount := q == nil || q.nestsQuotes() && !q.document && (q.arith || !p.PlainDollarQuotes)
	switch c := p.peek(); {
	case c == '{':
		p.pos++
		p.enter()
		p.addPart(b, p.braced(start, q))
		p.leave()
	case c == '(':
		p.pos++
		p.addPart(b, p.parenthesized(start))
	case c == '[':
		p.pos++
		p.enter()
		p.addPart(b, &Arith{p.arithmetic(']', eof)})
		p.leave()
		p.pos++
	case c == '\'' && quotesCount:
		p.dollarSingle(b, start, q != nil)
	case c == '"' && quotesCount:
		p.addRewrite(rewrite{from: start})
		p.doubleQuoted(b, quoting{})
	case isDigit(c) || isSpecialParam(c):
		p.pos++
		p.addPart(b, &Param{Name: p.window.text[p.pos-1 : p.pos], Raw: p.raw(start, p.pos)})
	case isNameChar(c):
		name := p.readWhile(isNameChar)
		p.addPart(b, &Param{Name: name, Raw: p.raw(start, p.pos)})
	case q == nil:
		p.addText(b, litText, "$")
	default:
		p.addText(b, quotedText, "$")
	}
}

func (p *Parser) readWhile(belongs func(c int) bool) string {
	start := p.pos
	for belongs(p.peek()) {
		p.pos++
	}
	return p.raw(start, p.pos)
}

// parenthesized reads what follows the $( at start.
func (p *Parser) parenthesized(start int) Part {
	if p.peek() != '(' {
		return p.commandSubstitution(start)
	}
	if expr := p.doubleParens(start); expr != nil {
		return &Arith{expr}
	}
	// Bash finds the end of $((…) …) by its parentheses, and parses it only to run it.
	from := p.pos
	var subst CmdSubst
	heredocs, inSubst, inArray := p.heredocs, p.inSubst, p.inArray
	if subst.Err = p.try(func() { subst.Body = p.substitution(start) }); subst.Err != nil {
		if p.subshells[^start] {
			panic(subst.Err) // failing again, for an outer retry, would take exponential time
		}
		p.subshells[^start] = true
		p.heredocs, p.inSubst, p.inArray = heredocs, inSubst, inArray
		p.rewind(from)
		p.enter()
		p.arithmetic(')', eof)
		p.leave()
		p.pos++
		subst.Body = &List{}
	}
	p.dropRewrites(start)
	return &subst
}

func (p *Parser) commandSubstitution(start int) *CmdSubst {
	from, line, alias, heredocs := p.pos, p.lineAt(p.pos), p.Alias, len(p.heredocs)
	if !p.Posix {
		p.Alias = nil
	}
	defer func() { p.Alias = alias }()
	subst := &CmdSubst{Body: p.substitution(start), Line: line}
	if !p.Posix && len(p.heredocs) == heredocs {
		subst.Source = p.window.text[from : p.pos-1]
	}
	return subst
}

// doubleParens reads arithmetic from the second parenthesis of the "((" or
// "$((" at start. If there is no "))" to match, it reads nothing and returns nil.
func (p *Parser) doubleParens(start int) *Word {
	if p.subshells[start] {
		return nil
	}
	second := p.pos
	p.pos++
	p.enter()
	expr := p.arithmetic(')', eof)
	p.leave()
	if p.pos++; p.accept(')') {
		return expr
	}
	if p.subshells == nil {
		p.subshells = map[int]bool{}
	}
	p.subshells[start] = true // so that nested ones are not tried once for each retry
	p.rewind(second)
	return nil
}

// substitution reads the commands and the closing parenthesis of the $(, <( or >( at start.
func (p *Parser) substitution(start int) *List {
	heredocs, inSubst := p.heredocs, p.inSubst
	p.heredocs, p.inSubst = nil, true
	body := p.optionalList()
	p.require(")")
	if n := len(p.heredocs); n > 0 {
		p.warn(p.pos, fmt.Sprintf("command substitution: %d unterminated here-document%s", n, "s"[:min(n-1, 1)]))
	}
	p.heredocs, p.inSubst = append(heredocs, p.heredocs...), inSubst
	p.addRewrite(rewrite{from: start, text: p.window.text[start:start+1] + "(", body: body})
	return body
}

// deferredCommands parses a script whose syntax error matters only if it runs.
func (p *Parser) deferredCommands(text string, line int) *CmdSubst {
	subst := &CmdSubst{Body: &List{}, Source: text, Line: line}
	subst.Err = p.nested(text, line, func(inner *Parser) {
		inner.Alias = nil
		for list := inner.commandLine(); list != nil; list = inner.commandLine() {
			subst.Body.Items = append(subst.Body.Items, list.Items...)
		}
	})
	return subst
}

// braced reads what follows the ${ at start.
func (p *Parser) braced(start int, q *quoting) Part {
	param := &Param{}
	if !p.paramName(param) || !p.paramOperator(param, q) {
		p.operand(q)
		p.pos++
		return &BadSubst{p.raw(start, p.pos)}
	}
	p.pos++
	param.Raw = p.raw(start, p.pos)
	return param
}

// paramName reads up to the operator, and reports whether all is well so far.
func (p *Parser) paramName(param *Param) bool {
	switch c := p.peek(); c {
	case '#':
		at := p.pos
		p.pos++
		next := p.peek()
		if param.Length = isNameChar(next) || isSpecialParam(next) && p.peekSecond() == '}'; !param.Length {
			p.pos = at
		}
	case '!':
		next := p.peekSecond()
		if param.Indirect = isNameChar(next) || next == '#' || next == '?' || next == '@' || next == '*'; param.Indirect {
			p.pos++
		}
	}
	switch c := p.peek(); {
	case isDigit(c):
		param.Name = p.readWhile(isDigit)
	case c == '$' && strings.IndexByte("({'\"", byte(p.peekSecond())) >= 0:
		return false
	case isSpecialParam(c):
		param.Name = p.window.text[p.pos : p.pos+1]
		p.pos++
	case isNameChar(c):
		param.Name = p.readWhile(isNameChar)
		if p.accept('[') {
			param.Index = p.bareWord(untilBracket)
			return p.accept(']') && param.Index.Raw != ""
		}
		if c = p.peek(); param.Indirect && (c == '@' || c == '*') && p.peekSecond() == '}' {
			param.Indirect, param.Prefix = false, byte(c)
			p.pos++
		}
	}
	return param.Name != ""
}

// paramOperator reads up to the closing brace, unless it reports a malformed operator.
func (p *Parser) paramOperator(param *Param, q *quoting) bool {
	c := p.peek()
	if c == '}' || param.Length || c == eof || strings.IndexByte(":-=?+#%^,~/@", byte(c)) < 0 {
		return c == '}'
	}
	start := p.pos
	p.pos++
	switch next := p.peek(); {
	case c == ':' && next == '}':
		return false
	case c == ':' && (next == '-' || next == '=' || next == '?' || next == '+'),
		c == '/' && (next == '#' || next == '%'),
		c == next && strings.IndexByte("#%^,~/", byte(c)) >= 0:
		p.pos++
	}
	param.Op = p.raw(start, p.pos)
	switch param.Op {
	case ":":
		if param.Arg = p.arithmetic('}', ':'); p.accept(':') {
			param.Arg2 = p.arithmetic('}', eof)
		}
	case "-", ":-", "=", ":=", "?", ":?", "+", ":+":
		param.Arg = p.operand(q)
	case "/", "//", "/#", "/%":
		var b builder
		from := p.pos
		if param.Op == "//" && p.peek() == '/' {
			p.take(&b, litText, 1)
		}
		p.bare(&b, untilSlash)
		if param.Arg = p.finishWord(&b, from); p.accept('/') {
			param.Arg2 = p.bareWord(untilBrace)
		}
	default:
		param.Arg = p.bareWord(untilBrace)
	}
	return true
}

// operand reads the word of ${x-word}, which is as quoted as its surroundings.
func (p *Parser) operand(q *quoting) *Word {
	if q == nil {
		return p.bareWord(untilBrace)
	}
	var b builder
	start := p.pos
	p.quoted(&b, quoting{closer: '}', document: q.document})
	return p.finishWord(&b, start)
}
