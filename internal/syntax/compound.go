package syntax

import "strings"

func (p *Parser) startsCompound() bool {
	switch p.tok.text {
	case "{", "(", "if", "while", "until", "for", "select", "case", "[[":
		return p.tok.kind != tokWord
	}
	return p.tok.kind == tokArith
}

// compound parses a compound command and its redirections. The functions that
// it calls leave the command's last token as the current one.
func (p *Parser) compound() *Stmt {
	if !p.startsCompound() {
		p.unexpected()
	}
	stmt := &Stmt{Line: p.lineAt(p.tok.end)}
	ownLine := false
	switch p.tok.text {
	case "{":
		stmt.Cmd = &Group{p.listUntil("}")}
	case "(":
		stmt.Cmd = &Subshell{p.listUntil(")")}
		stmt.Line = p.lineAt(p.tok.end)
	case "if":
		stmt.Cmd = p.ifCommand()
	case "while", "until":
		loop := &While{Until: p.at("until")}
		loop.Cond = p.listUntil("do")
		loop.Body = p.listUntil("done")
		stmt.Cmd = loop
	case "for", "select":
		stmt.Cmd, ownLine = p.forCommand(), true
	case "case":
		stmt.Cmd, ownLine = p.caseCommand(stmt), true
	case "[[":
		stmt.Cmd = p.condCommand()
		stmt.Line = p.lineAt(p.tok.end)
	default:
		stmt.Cmd = &ArithCommand{p.tok.word}
	}
	for p.advance(commandStart); p.tok.kind == tokRedirect; p.advance(plain) {
		if !ownLine {
			stmt.Line = p.lineAt(p.tok.end)
		}
		stmt.Redirs = append(stmt.Redirs, p.redirect())
	}
	return stmt
}

func (p *Parser) ifCommand() *If {
	cmd := &If{}
	for len(cmd.Branches) == 0 || p.at("elif") {
		cond := p.listUntil("then")
		cmd.Branches = append(cmd.Branches, Branch{cond, p.list()})
	}
	if p.at("else") {
		cmd.Else = p.list()
	}
	p.require("fi")
	return cmd
}

func (p *Parser) forCommand() Command {
	cmd := &For{Select: p.at("select")}
	if !cmd.Select && p.skipBlanks() == '(' && p.peekSecond() == '(' {
		return p.arithFor()
	}
	cmd.Name = p.nextWord(plain).Raw
	if p.advance(plain); p.at(";") {
		p.advance(commandStart)
	} else if p.skipNewlines(commandStart); p.tok.text == "in" {
		cmd.In = true
		for p.advance(plain); p.tok.kind == tokWord; p.advance(plain) {
			cmd.Words = append(cmd.Words, p.tok.word)
		}
		if p.tok.kind != tokNewline {
			p.require(";")
		}
		p.advance(commandStart)
	}
	cmd.Body = p.loopBody()
	return cmd
}

func (p *Parser) loopBody() *List {
	if p.skipNewlines(commandStart); p.tok.text == "do" {
		return p.listUntil("done")
	}
	p.require("{")
	return p.listUntil("}")
}

func (p *Parser) arithFor() *ArithFor {
	start := p.pos
	p.accept('(')
	p.accept('(')
	var exprs []*Word
	for len(exprs) == 0 || p.accept(';') {
		p.skipBlanks()
		expr := p.arithmetic(')', ';')
		if strings.Trim(expr.Raw, " \t\n") == "" {
			expr = nil
		}
		p.countToken()
		exprs = append(exprs, expr)
	}
	p.accept(')')
	switch {
	case !p.accept(')'):
		p.advance(plain)
		p.unexpected()
	case len(exprs) < 3:
		panic(p.errorAt(start, "syntax error: arithmetic expression required"))
	case len(exprs) > 3:
		panic(p.errorAt(start, "syntax error: `;' unexpected"))
	}
	if p.advance(commandStart); p.at(";") {
		p.advance(commandStart)
	}
	return &ArithFor{Init: exprs[0], Cond: exprs[1], Step: exprs[2], Body: p.loopBody()}
}

func (p *Parser) caseCommand(stmt *Stmt) *Case {
	cmd := &Case{Word: p.nextWord(plain)}
	stmt.Line = p.lineAt(p.tok.end)
	if p.skipNewlinesAfter(plain); p.tok.text != "in" {
		p.unexpected()
	}
	for p.skipNewlinesAfter(plain); p.tok.text != "esac"; p.skipNewlinesAfter(plain) {
		item := CaseItem{Patterns: p.casePatterns(), End: ";;"}
		item.Body = p.optionalList()
		if p.at("esac") {
			cmd.Items = append(cmd.Items, item)
			break
		}
		if !p.at(";&") && !p.at(";;&") {
			p.require(";;")
		}
		item.End = p.tok.text
		cmd.Items = append(cmd.Items, item)
	}
	return cmd
}

func (p *Parser) casePatterns() []*Word {
	if p.at("(") {
		p.advance(plain)
	}
	if p.tok.kind != tokWord {
		p.unexpected()
	}
	patterns := []*Word{p.tok.word}
	for p.advance(plain); p.at("|"); p.advance(plain) {
		patterns = append(patterns, p.nextWord(plain))
	}
	p.require(")")
	return patterns
}
