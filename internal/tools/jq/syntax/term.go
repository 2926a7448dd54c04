package syntax

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

func literal(v value.Value) *Node { return &Node{Op: Literal, Value: v} }

func text(s string) *Node { return literal(value.String(s)) }

func call(name string, args ...*Node) *Node { return &Node{Op: Call, Name: name, Args: args} }

// term reads an operand with its suffixes.
func (p *parser) term() *Node {
	depth := p.depth
	t := p.primary()
	for {
		switch p.token.kind {
		case field:
			t = p.optional(node(Index, t, text(p.advance().text)))
		case "[":
			t = p.brackets(t)
		case "?":
			p.advance()
			t = node(Try, t)
		case ".":
			if p.advance(); p.token.kind == "[" {
				t = p.brackets(t)
			} else {
				t = p.quotedField(t)
			}
		default:
			p.depth = depth
			return t
		}
		p.deepen()
	}
}

func (p *parser) optional(n *Node) *Node {
	n.Optional = p.accept("?")
	return n
}

func (p *parser) quotedField(subject *Node) *Node {
	if p.token.kind != quote && p.token.kind != format {
		p.unexpected(format, quote, "[")
	}
	return p.optional(node(Index, subject, p.formatted()))
}

func (p *parser) brackets(subject *Node) *Node {
	p.advance()
	if p.accept("]") {
		return p.optional(node(Iterate, subject))
	}
	key, open := literal(value.Null()), p.token.kind == ":"
	if !open {
		key = p.query()
	}
	if p.accept(":") {
		end := literal(value.Null())
		if open || p.token.kind != "]" {
			end = p.query()
		}
		key = node(Object, text("start"), key, text("end"), end)
	}
	p.closing("]")
	return p.optional(node(Index, subject, key))
}

func (p *parser) primary() *Node {
	switch t := p.token; t.kind {
	case field:
		return node(Identity)
	case ".":
		if p.advance(); p.token.kind == quote || p.token.kind == format {
			return p.quotedField(node(Identity))
		}
		return node(Identity)
	case "..":
		p.advance()
		return call("recurse")
	case number:
		return literal(p.heap.ParseNumber(p.advance().text))
	case quote, format:
		return p.formatted()
	case binding:
		return p.variable(p.advance())
	case identifier:
		return p.call(p.advance())
	case "-":
		return p.negation()
	case "(":
		return p.parenthesised()
	case "[":
		if p.advance(); p.accept("]") {
			return node(Array)
		}
		content := p.query()
		p.closing("]")
		return node(Array, content)
	case "{":
		return p.object()
	case "if":
		return p.conditional()
	case "try":
		p.advance()
		p.deepen()
		n := node(Try, p.term())
		if p.accept("catch") {
			n.Args = append(n.Args, p.term())
		}
		return n
	case "reduce", "foreach":
		return p.fold()
	case "break":
		p.advance()
		name := p.expect(binding)
		return &Node{Op: Break, Name: name.text, Span: Span{t.Start, name.End}}
	}
	if p.passedEnd == 0 {
		p.unexpected(endOfFile)
	}
	p.unexpected()
	return nil
}

func (p *parser) negation() *Node {
	p.advance()
	p.deepen()
	operand := p.term()
	if operand.Op == Literal && operand.Value.IsNumber() {
		return literal(p.heap.Negate(operand.Value))
	}
	return node(Pipe, operand, call("_negate"))
}

func (p *parser) parenthesised() *Node {
	p.expect("(")
	inner := p.query()
	p.closing(")")
	return inner
}

func (p *parser) variable(t token) *Node {
	if t.text == "__loc__" {
		return node(Object, text("file"), text(p.File), text("line"), literal(value.Int(p.line(t.Start))))
	}
	return &Node{Op: Variable, Name: t.text, Span: t.Span}
}

func (p *parser) call(name token) *Node {
	n := &Node{Op: Call, Name: name.text, Span: name.Span}
	if p.accept("(") {
		for more := true; more; more = p.accept(";") {
			n.Args = append(n.Args, p.query())
		}
		if !p.accept(")") {
			p.unexpected(";", ")")
		}
		return n
	}
	switch name.text {
	case "null":
		return literal(value.Null())
	case "true", "false":
		return literal(value.Bool(name.text == "true"))
	}
	for _, param := range p.params {
		param.Filter = param.Filter || param.Name == name.text
	}
	return n
}

// conditional reads from "if" or "elif" through "end".
func (p *parser) conditional() *Node {
	opening, outer := p.advance(), p.unclosed
	p.deepen()
	n := node(If, p.query(), nil, node(Identity))
	p.closing("then")
	if opening.kind == "if" {
		p.unclosed = &Error{p.Program, opening.Span, "Possibly unterminated 'if' statement"}
	}
	n.Args[1] = p.query()
	if p.token.kind == "elif" {
		n.Args[2] = p.conditional()
	} else if p.accept("else") {
		n.Args[2] = p.query()
		if !p.accept("end") {
			p.unexpected("end", "|", ",")
		}
	} else if !p.accept("end") {
		p.unexpected()
	}
	p.unclosed = outer
	return n
}

func (p *parser) fold() *Node {
	n := node(Reduce)
	if p.advance().kind == "foreach" {
		n.Op = Foreach
	}
	p.deepen()
	source := p.expression(0)
	p.expect("as")
	n.Patterns = p.patterns()
	p.expect("(")
	start := p.query()
	p.closing(";")
	n.Args = []*Node{source, start, p.query(), node(Identity)}
	if n.Op == Foreach && p.accept(";") {
		n.Args[3] = p.query()
	}
	p.closing(")")
	return n
}

func (p *parser) object() *Node {
	p.advance()
	p.deepen()
	n := node(Object)
	for p.token.kind != "}" {
		if n.Args = append(n.Args, p.entry()...); !p.accept(",") {
			break
		}
	}
	p.expect("}")
	return n
}

// entry returns a key and a value.
func (p *parser) entry() []*Node {
	var key *Node
	if first := p.token; first.kind == binding {
		if key = p.variable(p.advance()); p.token.kind != ":" {
			return []*Node{text(first.text), key}
		}
	} else if key = p.key(); first.kind != "(" && p.token.kind != ":" {
		return []*Node{key, node(Index, node(Identity), key)}
	}
	p.expect(":")
	stages := []*Node{p.expression(0)}
	for p.accept("|") {
		stages = append(stages, p.expression(0))
	}
	return []*Node{key, list(Pipe, stages)}
}

func (p *parser) key() *Node {
	switch t := p.token; {
	case t.kind == identifier || isKeyword(t.kind):
		return text(p.advance().text)
	case t.kind == quote || t.kind == format:
		return p.formatted()
	case t.kind == "(":
		key := p.parenthesised()
		if v := key.Value; key.Op == Literal && !v.IsString() {
			p.fail(Span{t.End, p.passedEnd - 1}, "Cannot use "+v.Kind().String()+" ("+p.heap.Brief(v, 29)+") as object key")
		}
		return key
	case t.kind != endOfFile:
		p.unclosed = &Error{p.Program, t.Span, "May need parentheses around object key expression"}
	}
	p.unexpected()
	return nil
}

// formatted reads a string, a format, or a format with its string.
func (p *parser) formatted() *Node {
	if p.token.kind == quote {
		return p.text("")
	}
	name := p.advance().text
	if p.token.kind == quote {
		return p.text(name)
	}
	return applyFormat(name)
}

func applyFormat(name string) *Node {
	if name == "" {
		return call("_text")
	}
	return call("_format", text(name))
}

// text reads a string whose opening quote is the current token.
func (p *parser) text(format string) *Node {
	n := &Node{Op: Interpolate, Span: p.token.Span}
	var plain strings.Builder
	for i := p.token.End; ; {
		switch c := p.at(i); {
		case i >= len(p.Source):
			p.token = token{kind: endOfFile, Span: Span{min(p.token.End, i-1), i}}
			p.unexpected("QQSTRING_TEXT", "QQSTRING_INTERP_START", "QQSTRING_END")
		case c == '"':
			p.token.End, n.End = i+1, i+1
			p.advance()
			if n.Args = append(n.Args, literal(p.heap.String(plain.String()))); len(n.Args) == 1 {
				return n.Args[0]
			}
			return n
		case c == '\\' && p.at(i+1) == '(':
			p.token.End = i + 2
			p.advance()
			n.Args = append(n.Args, literal(p.heap.String(plain.String())), node(Pipe, p.query(), applyFormat(format)))
			if p.token.kind != ")" {
				p.unexpected("QQSTRING_INTERP_END", "|", ",")
			}
			plain.Reset()
			i = p.token.End
		case c == '\\':
			i = p.escapes(i, &plain)
		default:
			plain.WriteByte(c)
			i++
		}
	}
}

// escapes reads a run of JSON escapes, and returns its end.
func (p *parser) escapes(start int, out *strings.Builder) int {
	end := start
	for p.at(end) == '\\' && p.at(end+1) != '(' {
		if end += 2; p.at(end-1) == 'u' {
			end = min(p.skipName(end, false), end+4)
		}
	}
	end = min(end, len(p.Source))
	v, err := p.heap.Parse(`"` + p.Source[start:end] + `"`)
	if err != nil {
		p.fail(Span{start, end}, err.Error())
	}
	out.WriteString(v.Text())
	return end
}
