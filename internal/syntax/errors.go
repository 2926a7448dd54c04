package syntax

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
)

const crlfHint = " (the script has CRLF line ends; convert them with tr -d '\\r')"

// errorAt builds the error for a position in the window.
func (p *Parser) errorAt(pos int, message string) *Error {
	text := p.window.text
	if strings.Contains(text[:min(p.pos+1, len(text))], "\r\n") {
		message += crlfHint
	}
	column := pos - strings.LastIndexByte(text[:pos], '\n')
	return &Error{Line: p.lineAt(pos), Col: column, Message: message, InArray: p.inArray}
}

// fail stops the parse of a [[ ]] at the current token.
func (p *Parser) fail(message string) {
	err := p.errorAt(p.tok.start, message)
	err.Incomplete = p.tok.kind == tokEnd
	err.InCond = !err.Incomplete
	panic(err)
}

// unclosed stops the parse because the input ended before the closer of what opened at pos.
func (p *Parser) unclosed(pos, closer int) {
	err := p.errorAt(pos, "unexpected EOF while looking for matching `"+string(rune(closer))+"'")
	err.Incomplete = true
	panic(err)
}

// unexpected stops the parse because the current token does not fit.
func (p *Parser) unexpected() {
	if p.tok.kind != tokEnd {
		err := p.errorAt(p.tok.start, "syntax error near unexpected token `"+p.tok.String()+"'")
		err.Line = p.lineAt(p.tok.end)
		err.Source, _, _ = strings.Cut(p.window.text[strings.LastIndexByte(p.window.text[:p.tok.end], '\n')+1:], "\n")
		panic(err)
	}
	message := "syntax error: unexpected end of file"
	if p.inSubst {
		message = "unexpected EOF while looking for matching `)'"
	}
	err := p.errorAt(p.pos, message)
	if err.Incomplete = true; p.closed {
		err.Line, err.Col = err.Line+1, 1
	}
	panic(err)
}

// String names the token as bash's messages do.
func (t *token) String() string {
	switch {
	case t.kind == tokNewline:
		return "newline"
	case t.kind == tokEnd:
		return "EOF"
	case t.kind == tokRedirect && t.descriptor != "":
		return t.descriptor
	case escape.Unprintable(t.text, true):
		return escape.DollarSingle(t.text, true)
	}
	return t.text
}

func (p *Parser) warn(pos int, message string) {
	if p.Warn != nil {
		p.Warn(p.lineAt(pos), message)
	}
}
