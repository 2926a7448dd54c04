package syntax

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
)

// quoting describes text that is read as inside double quotes.
type quoting struct {
	closer    int  // '"', '}', ')', ']' or eof
	separator int  // also ends arithmetic: ';' or ':'
	document  bool // in a here-document
	arith     bool
	inOperand bool // double quotes inside "${x-…}", where a backslash quotes anything
}

// nestsQuotes reports whether quotes inside the text come in pairs.
func (q *quoting) nestsQuotes() bool { return q.arith || q.closer == '}' }

func (q *quoting) escapes(c int) bool {
	return c == '$' || c == '`' || c == '\\' || q.inOperand && c != eof ||
		c == '"' && (q.closer != eof || q.arith) || c == '}' && q.closer == '}'
}

// quoted reads up to the closer, and leaves that unread.
func (p *Parser) quoted(b *builder, q quoting) {
	start := p.pos
	stops := "$`\\\""
	if q.nestsQuotes() {
		stops = "$`\\\"'()[]}?:;"
	}
	singleQuote := -1     // where one opened: it stays in the text, but hides closers
	open, choices := 0, 0 // parentheses or brackets, and ?: operators
	for {
		c := p.peek()
		switch {
		case c == eof && q.closer == eof:
			return
		case c == eof && singleQuote >= 0:
			p.unclosed(singleQuote, '\'')
		case c == eof:
			p.unclosed(start, q.closer)
		case c == '\\':
			p.pos++
			next := p.peekRaw()
			if !q.escapes(next) {
				p.addText(b, quotedText, `\`)
			}
			if next != eof && (next != '\'' || singleQuote < 0) {
				p.take(b, quotedText, 1)
			}
			continue
		case c == '$' && (singleQuote < 0 || p.peekSecond() != '\''):
			b.substitutionStart = p.pos
			p.dollar(b, &q)
			continue
		case c == '`':
			b.substitutionStart = p.pos
			p.backquoted(b, q.closer == '"')
			continue
		case c == '\'' && q.nestsQuotes() && (q.arith || !p.Posix):
			if singleQuote < 0 {
				singleQuote = p.pos
			} else {
				singleQuote = -1
			}
		case singleQuote >= 0 && c == '"':
			p.pos++
			continue
		case singleQuote >= 0:
		case c == q.closer && (open == 0 || c == '}'), c == q.separator && open == 0 && choices == 0:
			return
		case c == '"' && q.nestsQuotes():
			p.doubleQuoted(b, quoting{document: q.document, inOperand: !q.arith})
			continue
		case !q.arith:
		case c == '(' && q.closer != ']', c == '[' && q.closer == ']':
			open++
		case c == q.closer, c == ')' && q.closer == '}' && open > 0:
			open--
		case c == '?' && q.separator == ':':
			choices++
		case c == ':' && choices > 0:
			choices--
		}
		p.take(b, quotedText, p.runLength(stops))
	}
}

func (p *Parser) doubleQuoted(b *builder, q quoting) {
	var inner builder
	p.pos++
	q.closer = '"'
	p.quoted(&inner, q)
	p.pos++
	p.addPart(b, &DoubleQuoted{p.finish(&inner)})
}

// arithmetic reads an expression up to the closer or separator, and leaves that unread.
func (p *Parser) arithmetic(closer, separator int) *Word {
	var b builder
	start := p.pos
	p.quoted(&b, quoting{closer: closer, separator: separator, arith: true})
	word := p.finishWord(&b, start)
	p.attachRewrites(word, start)
	return word
}

// dollarSingle reads the '…' of a $'…' that began at start.
func (p *Parser) dollarSingle(b *builder, start int, inDouble bool) {
	p.pos++
	from := p.pos
	for c := p.peekRaw(); c != '\''; c = p.peekRaw() {
		if c == eof {
			p.unclosed(start, '\'')
		}
		if p.pos++; c == '\\' && p.peekRaw() != eof {
			p.pos++
		}
	}
	p.charge(3 * (p.pos - from))
	decoded, _ := escape.Decode(nil, p.window.text[from:p.pos], escape.ANSIC, true)
	p.pos++
	text := string(decoded)
	p.addText(b, quotedText, text)
	if !inDouble {
		text = escape.PlainSingle(text)
	}
	p.addRewrite(rewrite{from: start, text: text})
}

// backquoted reads `…`, whose text is parsed once its backslashes are removed.
func (p *Parser) backquoted(b *builder, inDouble bool) {
	start := p.pos
	p.pos++
	var text strings.Builder
	for c := p.peek(); c != '`'; c = p.peek() {
		if c == eof {
			p.unclosed(start, '`')
		}
		if p.pos++; c == '\\' {
			if next := p.peekRaw(); next == '$' || next == '`' || next == '\\' || next == '"' && inDouble {
				c = next
				p.pos++
			}
		}
		p.charge(2)
		text.WriteByte(byte(c))
	}
	p.pos++
	p.addPart(b, p.deferredCommands(text.String(), p.lineAt(start)))
}
