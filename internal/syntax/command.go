package syntax

import "strconv"

// commandLine parses up to a newline. It returns nil at the end of input.
func (p *Parser) commandLine() *List {
	if p.skipNewlinesAfter(commandStart); p.tok.kind == tokEnd {
		return nil
	}
	list := newList()
	for {
		item := p.andOr()
		list.Items = append(list.Items, item)
		separated := p.separator(item)
		if p.tok.kind == tokNewline || p.tok.kind == tokEnd {
			return list
		}
		if !separated {
			p.unexpected()
		}
	}
}

// newList makes one allocation for a list and its first item, as do the other nodes.
func newList() *List {
	node := &struct {
		List
		items [1]*AndOr
	}{}
	node.Items = node.items[:0]
	return &node.List
}

// separator takes the ; or & after item, if there is one.
func (p *Parser) separator(item *AndOr) bool {
	if item.Background = p.at("&"); item.Background || p.at(";") {
		p.advance(commandStart)
		return true
	}
	item.endsLine = p.tok.kind == tokNewline
	return item.endsLine && p.depth > 0
}

// optionalList parses commands from the next token on, up to one that cannot start a command.
func (p *Parser) optionalList() *List {
	p.enter()
	list := newList()
	for p.skipNewlinesAfter(commandStart); p.startsCommand(); p.skipNewlines(commandStart) {
		item := p.andOr()
		if list.Items = append(list.Items, item); !p.separator(item) {
			break
		}
	}
	p.leave()
	return list
}

func (p *Parser) list() *List {
	list := p.optionalList()
	if len(list.Items) == 0 {
		p.unexpected()
	}
	return list
}

// listUntil is list when only closer may follow. It leaves that as the current token.
func (p *Parser) listUntil(closer string) *List {
	list := p.list()
	p.require(closer)
	return list
}

func (p *Parser) require(text string) {
	if !p.at(text) {
		p.unexpected()
	}
}

func (p *Parser) startsCommand() bool {
	return p.tok.kind == tokWord || p.tok.kind == tokRedirect || p.startsCompound() ||
		p.at("!") || p.at("time") || p.at("function") || p.at("coproc")
}

func (p *Parser) andOr() *AndOr {
	node := &struct {
		AndOr
		first     Pipeline
		pipelines [1]*Pipeline
		stages    [1]*Stmt
	}{}
	node.first.Stages = node.stages[:0]
	node.Pipelines = append(node.pipelines[:0], p.pipeline(&node.first))
	for p.at("&&") || p.at("||") {
		next := &Pipeline{Or: p.at("||")}
		p.skipNewlinesAfter(commandStart)
		node.Pipelines = append(node.Pipelines, p.pipeline(next))
	}
	return &node.AndOr
}

func (p *Parser) pipeline(pipeline *Pipeline) *Pipeline {
	p.charge(commandCost)
	if p.prefixes(pipeline) && (p.tok.kind == tokNewline || p.tok.kind == tokEnd || p.at(";")) {
		return pipeline
	}
	for {
		stage := p.command()
		pipeline.Stages = append(pipeline.Stages, stage)
		if p.at("|&") {
			stage.Redirs = append(stage.Redirs, &Redirect{Op: ">&", FD: 2, Word: literalWord("1")})
		} else if !p.at("|") {
			return pipeline
		}
		p.charge(commandCost)
		p.skipNewlinesAfter(commandStart)
	}
}

// prefixes takes any ! and time before a pipeline.
func (p *Parser) prefixes(pipeline *Pipeline) (found bool) {
	for ; p.tok.kind == tokKeyword; found = true {
		switch {
		case p.at("!"):
			pipeline.Negated = !pipeline.Negated
			p.advance(commandStart)
		case p.at("time") && (!p.Posix || p.skipBlanks() != '-'):
			pipeline.Timed = true
			p.advance(commandStart)
			for _, option := range [...]string{"-p", "--"} {
				if p.tok.text == option {
					pipeline.PosixTime = true
					p.advance(commandStart)
				}
			}
		default:
			return found
		}
	}
	return found
}

func (p *Parser) command() *Stmt {
	switch {
	case p.tok.kind == tokWord || p.tok.kind == tokRedirect:
	case p.at("time"):
		p.tok.kind = tokWord // reserved only at the start of a pipeline
	case p.at("function"):
		return p.keywordFunction()
	case p.at("coproc"):
		return p.coproc()
	default:
		return p.compound()
	}
	return p.simple(nil)
}

// simple parses a simple command, or name() and its body. The caller may have taken the first word.
func (p *Parser) simple(first *Word) *Stmt {
	node := &struct {
		Stmt
		Simple
		words [3]*Word
	}{}
	stmt, cmd := &node.Stmt, &node.Simple
	stmt.Cmd, cmd.Words = cmd, node.words[:0]
	start, ctx := p.tok.start, afterAssign
	if first != nil {
		cmd.Words, ctx = append(cmd.Words, first), plain
	}
	// Bash numbers a command once it knows that it is no function definition.
	stmt.Line = p.lineAt(p.tok.end)
	for count := len(cmd.Words); ; count++ {
		switch word := p.tok.word; {
		case p.tok.kind == tokRedirect:
			stmt.Redirs = append(stmt.Redirs, p.redirect())
			if len(cmd.Assigns)+len(cmd.Words) > 0 {
				ctx = plain
			}
		case p.tok.kind != tokWord:
			if count == 1 && len(cmd.Words) == 1 && p.at("(") {
				p.advance(plain)
				p.require(")")
				p.advance(commandStart)
				return p.functionBody(cmd.Words[0], start)
			}
			return stmt
		case len(cmd.Words) > 0:
			cmd.Words = append(cmd.Words, word)
		case word.Assign != nil:
			cmd.Assigns = append(cmd.Assigns, word.Assign)
		default:
			cmd.Words, ctx = append(cmd.Words, word), argumentContext(word.Raw)
		}
		if p.advance(ctx); count == 0 && len(cmd.Words) == 1 {
			stmt.Line = p.lineAt(p.tok.end)
		}
	}
}

func argumentContext(command string) context {
	switch command {
	case "alias", "declare", "export", "local", "readonly", "typeset", "eval", "let":
		return arrays
	}
	return plain
}

// redirect parses a redirection, and leaves its target as the current token.
func (p *Parser) redirect() *Redirect {
	r := &Redirect{Op: p.tok.text, FD: -1}
	if d := p.tok.descriptor; isNumber(d) {
		r.FD, _ = strconv.Atoi(d)
	} else if d != "" {
		r.Var = d[1 : len(d)-1]
	}
	ctx := plain
	if r.Op == "<&" || r.Op == ">&" {
		if ctx = noDescriptor; p.skipBlanks() == '-' {
			p.pos++
			r.Word = literalWord("-")
			return r
		}
	}
	r.Word = p.nextWord(ctx)
	if r.Op == "<<" || r.Op == "<<-" {
		r.Body = &Word{}
		p.heredocs = append(p.heredocs, r)
	}
	return r
}

// nextWord moves to the next token, which must be a word.
func (p *Parser) nextWord(ctx context) *Word {
	if p.advance(ctx); p.tok.kind != tokWord {
		p.unexpected()
	}
	return p.tok.word
}

func (p *Parser) keywordFunction() *Stmt {
	start := p.tok.start
	name := p.nextWord(plain)
	if p.advance(keywords); p.at("(") && p.skipBlanks() == ')' {
		p.advance(plain)
		p.advance(commandStart)
	}
	return p.functionBody(name, start)
}

func (p *Parser) functionBody(name *Word, start int) *Stmt {
	line := p.lineAt(start)
	p.skipNewlines(commandStart)
	body := p.compound()
	return &Stmt{Line: line, Cmd: &FuncDef{Name: name, Body: body, Size: p.pos - start}}
}

func (p *Parser) coproc() *Stmt {
	coproc := &Coproc{Name: "COPROC"}
	stmt := &Stmt{Line: p.lineAt(p.tok.start), Cmd: coproc}
	p.advance(commandStart)
	if p.at("time") {
		p.tok.kind = tokWord
	}
	switch first := p.tok.word; {
	case p.tok.kind == tokWord && first.Assign == nil:
		if p.advance(keywords); p.startsCompound() {
			coproc.Name, coproc.Body = first.Raw, p.compound()
			break
		}
		if p.at("time") {
			p.tok.kind = tokWord
		}
		coproc.Body = p.simple(first)
	case p.tok.kind == tokWord || p.tok.kind == tokRedirect:
		coproc.Body = p.simple(nil)
	default:
		coproc.Body = p.compound()
	}
	return stmt
}
