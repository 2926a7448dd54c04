package syntax

import (
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	tokEnd tokenKind = iota
	tokNewline
	tokWord
	tokKeyword
	tokOperator
	tokRedirect
	tokArith // ((…)), whose expression is the token's word
)

type token struct {
	kind       tokenKind
	text       string
	descriptor string // the digits or {name} before a redirection
	word       *Word
	start, end int
}

// context tells the lexer what the grammar allows next.
type context uint16

const (
	keywords     context = 1 << iota // reserved words and ((
	aliases                          // the word may be an alias
	subscripts                       // name[…] may hold blanks
	arrays                           // name=(…)
	keys                             // […]=value, in an array literal
	extglob                          // whatever the option says
	regex                            // after =~
	noDescriptor                     // digits are a word even before < or >

	plain        context = 0
	afterAssign          = aliases | subscripts | arrays
	commandStart         = afterAssign | keywords
)

func isMeta(c int) bool {
	switch c {
	case ' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>', eof:
		return true
	}
	return false
}

// at reports whether the current token is the given operator or reserved word.
func (p *Parser) at(text string) bool { return p.tok.text == text && p.tok.kind != tokWord }

func (p *Parser) skipBlanks() int {
	for {
		c := p.peek()
		if c != ' ' && c != '\t' {
			return c
		}
		p.pos++
	}
}

// advance reads the next token.
func (p *Parser) advance(ctx context) {
	for {
		c := p.skipBlanks()
		if c == '#' {
			p.readUntil('\n')
			c = p.peekRaw()
		}
		if len(p.aliases) > 0 && p.leaveAliases() {
			ctx |= aliases
		}
		start := p.pos
		if c == '\n' || c == eof {
			p.endLine(c)
			return
		}
		p.started = true
		p.countToken()
		if isMeta(c) && !p.startsWord(c, ctx) {
			p.operator(ctx)
			return
		}
		word := p.word(ctx)
		if ctx&aliases != 0 && p.Alias != nil && len(word.Parts) == 1 && (!p.Posix || ctx&keywords == 0 || !IsKeyword(word.Raw)) {
			if _, unquoted := word.Parts[0].(*Lit); unquoted && p.expandAlias(word.Raw, start) {
				ctx |= aliases
				continue
			}
		}
		if c = p.peek(); (c == '<' || c == '>') && ctx&noDescriptor == 0 && isDescriptor(word.Raw) {
			p.operator(ctx)
			p.tok.descriptor, p.tok.start = word.Raw, start
			return
		}
		p.tok = token{kind: tokWord, text: word.Raw, word: word, start: start, end: p.pos}
		if ctx&keywords != 0 && IsKeyword(word.Raw) {
			p.tok.kind = tokKeyword
		}
		return
	}
}

// startsWord reports whether the metacharacter c begins a word here.
func (p *Parser) startsWord(c int, ctx context) bool {
	return (c == '<' || c == '>') && p.peekSecond() == '(' || ctx&regex != 0 && (c == '(' || c == '|')
}

func (p *Parser) endLine(c int) {
	p.tok = token{kind: tokNewline, start: p.pos, end: p.pos}
	switch {
	case c == '\n':
		p.pos++
	case !p.closed && p.pos > 0 && p.window.text[p.pos-1] != '\n':
		p.closed = true
	default:
		p.tok.kind = tokEnd
	}
	if len(p.heredocs) > 0 {
		p.readHeredocs()
	}
}

func isDescriptor(word string) bool {
	if isNumber(word) {
		_, err := strconv.ParseInt(word, 10, 32)
		return err == nil
	}
	if len(word) < 3 || word[0] != '{' || !strings.HasSuffix(word, "}") {
		return false
	}
	name := word[1 : len(word)-1]
	_, _, element := SplitSubscript(name)
	return element || IsName(name)
}

func (p *Parser) operator(ctx context) {
	start := p.pos
	c := p.peek()
	p.pos++
	kind := tokOperator
	switch c {
	case ';':
		p.accept(';')
		p.accept('&')
	case '|':
		_ = p.accept('|') || p.accept('&')
	case '&':
		if !p.accept('&') && p.accept('>') {
			p.accept('>')
			kind = tokRedirect
		}
	case '<':
		if kind = tokRedirect; p.accept('<') {
			_ = p.accept('<') || p.accept('-')
		} else {
			_ = p.accept('&') || p.accept('>')
		}
	case '>':
		kind = tokRedirect
		_ = p.accept('>') || p.accept('&') || p.accept('|')
	case '(':
		if ctx&keywords != 0 && p.peek() == '(' {
			if expr := p.doubleParens(start); expr != nil {
				p.tok = token{kind: tokArith, text: expr.Raw + " ", word: expr, start: start, end: p.pos}
				return
			}
		}
	}
	p.tok = token{kind: kind, text: p.raw(start, p.pos), start: start, end: p.pos}
}

// skipNewlines moves to the first token that is not a newline.
func (p *Parser) skipNewlines(ctx context) {
	for p.tok.kind == tokNewline {
		p.account.Check()
		p.advance(ctx)
	}
}

// skipNewlinesAfter is skipNewlines from the next token on.
func (p *Parser) skipNewlinesAfter(ctx context) {
	p.advance(ctx)
	p.skipNewlines(ctx)
}
