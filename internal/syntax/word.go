package syntax

import (
	"strings"
	"unicode/utf8"
)

// ordinary reports whether c is plain text in every unquoted word.
func ordinary(c byte) bool {
	const low = 1<<'\t' | 1<<'\n' | 1<<' ' | 1<<'"' | 1<<'$' | 1<<'&' | 1<<'\'' | 1<<'(' | 1<<')' | 1<<';' | 1<<'<' | 1<<'>'
	const high = 1<<('['-64) | 1<<('\\'-64) | 1<<(']'-64) | 1<<('`'-64) | 1<<('|'-64)
	if c < 64 {
		return uint64(low)>>c&1 == 0
	}
	return uint64(high)>>(c-64)&1 == 0
}

func ordinaryLength(s string) int {
	n := 0
	for n < len(s) && ordinary(s[n]) {
		n++
	}
	return n
}

// word reads a word of a command.
func (p *Parser) word(ctx context) *Word {
	start := p.pos
	rest := p.window.text[start:]
	n := ordinaryLength(rest)
	var word *Word
	shape := wordShape{subscriptEnd: -1, arrayEnd: -1}
	if n < len(rest) && (rest[n] == ' ' || rest[n] == '\n' || rest[n] == ';') || n == len(rest) && !p.fill() {
		p.pos += n
		word = literalWord(rest[:n])
	} else {
		var b builder
		p.wordParts(&b, ctx, &shape)
		word = p.finishWord(&b, start)
		p.attachRewrites(word, start)
		p.dropRewrites(start)
	}
	if strings.IndexByte(word.Raw, '=') > 0 {
		word.Assign = p.assignment(word, start, &shape, ctx&keys != 0)
	}
	return word
}

// wordShape is what reading a word learned about its being an assignment.
type wordShape struct {
	subscriptEnd int // where the bracket that closes name[ stands
	arrayEnd     int // where an array literal ended
	elements     []Element
}

func (p *Parser) wordParts(b *builder, ctx context, shape *wordShape) {
	start := p.pos
	parens, brackets := 0, 0 // open extended globs, and open brackets of the subscript
	sawBracket, wideSubscript := false, false
	for {
		c := p.peek()
		if n := ordinaryLength(p.window.text[p.pos:]); n > 0 {
			p.take(b, litText, n)
			continue
		}
		enclosed := parens > 0 || brackets > 0 && wideSubscript
		switch {
		case c == eof && parens > 0:
			p.unclosed(start, ')')
		case c == eof && enclosed:
			p.unclosed(start, ']')
		case c == '[' && !sawBracket:
			sawBracket = true
			if first := p.pos == start; first && ctx&keys != 0 || IsName(p.raw(start, p.pos)) {
				brackets, wideSubscript = 1, first || ctx&subscripts != 0
			}
		case c == '[' && brackets > 0:
			brackets++
		case c == ']' && brackets > 0:
			if brackets--; brackets == 0 {
				shape.subscriptEnd = p.pos
			}
		case c == '(' && (parens > 0 || ctx&regex != 0 || !enclosed && p.opensExtglob(b, ctx)):
			parens++
		case c == ')' && parens > 0:
			parens--
		case c == '(' && !enclosed && ctx&arrays != 0 && shape.arrayEnd < 0 && p.opensArray(start, shape):
			p.arrayLiteral(b, shape)
			continue
		case (c == '<' || c == '>') && enclosed, c == '|' && ctx&regex != 0:
		case p.special(b, c):
			continue
		case isMeta(c) && !enclosed:
			return
		}
		p.take(b, litText, 1)
	}
}

// opensExtglob reports whether a parenthesis here belongs to the character before it.
func (p *Parser) opensExtglob(b *builder, ctx context) bool {
	if !p.Extglob && ctx&extglob == 0 || b.pending == quotedText {
		return false
	}
	before := strings.TrimSuffix(p.window.text[:p.pos], "\\\n")
	return strings.IndexByte("?*+@!", before[len(before)-1]) >= 0
}

// special reads the quote or substitution that c starts in unquoted text, if it starts one.
func (p *Parser) special(b *builder, c int) bool {
	start := p.pos
	switch c {
	case '\\':
		if p.pos++; p.peekRaw() == eof {
			p.addText(b, quotedText, `\`)
			break
		}
		_, size := utf8.DecodeRuneInString(p.window.text[p.pos:])
		p.take(b, quotedText, size)
	case '\'':
		p.pos++
		p.addText(b, quotedText, p.readUntil('\''))
		if !p.accept('\'') {
			p.unclosed(start, '\'')
		}
	case '"':
		p.doubleQuoted(b, quoting{})
	case '`':
		p.backquoted(b, false)
	case '$':
		p.dollar(b, nil)
	case '<', '>':
		if p.peekSecond() != '(' {
			return false
		}
		p.pos++
		p.accept('(')
		p.addPart(b, &ProcSubst{Output: c == '>', Body: p.substitution(start)})
	default:
		return false
	}
	return true
}

// bareEnd says where a word that may hold blanks ends.
type bareEnd uint8

const (
	untilEnd     bareEnd = iota
	untilBrace           // of a ${…}
	untilSlash           // or the brace
	untilBracket         // or the brace
)

// bareWord reads unquoted text in which blanks and operators are ordinary.
func (p *Parser) bareWord(end bareEnd) *Word {
	var b builder
	start := p.pos
	p.bare(&b, end)
	return p.finishWord(&b, start)
}

func (p *Parser) bare(b *builder, end bareEnd) {
	start := p.pos
	for brackets := 0; ; {
		c := p.peek()
		switch {
		case c == eof && end != untilEnd:
			p.unclosed(start, '}')
		case c == eof, c == '}' && end != untilEnd, c == '/' && end == untilSlash, c == ']' && end == untilBracket && brackets == 0:
			return
		case c == '[':
			brackets++
		case c == ']':
			brackets--
		case p.special(b, c):
			continue
		}
		p.take(b, litText, p.runLength("[]/}\\'\"`$<>"))
	}
}

// runLength counts the next byte and those after it up to one of stops.
func (p *Parser) runLength(stops string) int {
	rest := p.window.text[p.pos+1:]
	if i := strings.IndexAny(rest, stops); i >= 0 {
		return i + 1
	}
	return len(rest) + 1
}
