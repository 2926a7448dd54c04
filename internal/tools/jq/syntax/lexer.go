package syntax

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// The kinds of token that are not spelt out. A keyword or an operator is its own kind.
// The names are those in jq's messages.
const (
	endOfFile  = "end of file"
	identifier = "IDENT"
	field      = "FIELD"
	binding    = "BINDING"
	number     = "LITERAL"
	format     = "FORMAT"
	quote      = "QQSTRING_START"
	invalid    = "INVALID_CHARACTER"
)

type token struct {
	kind string
	text string // without a leading ., $ or @
	Span
}

// Longer operators come before their prefixes.
var operators = [...]string{"?//", "//=", "//", "!=", "==", "<=", ">=", "|=", "+=", "-=", "*=", "/=", "%=", ".."}

func isKeyword(word string) bool {
	switch word {
	case "as", "def", "if", "then", "elif", "else", "end", "and", "or", "reduce", "foreach",
		"try", "catch", "label", "break", "import", "include", "module":
		return true
	}
	return false
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' }

// at returns a byte of the source, or zero past its end.
func (p *parser) at(i int) byte {
	if i < len(p.Source) {
		return p.Source[i]
	}
	return 0
}

func (p *parser) skipDigits(i int) int {
	for isDigit(p.at(i)) {
		i++
	}
	return i
}

func (p *parser) skipName(i int, qualified bool) int {
	for {
		switch c := p.at(i); {
		case isLetter(c) || isDigit(c):
			i++
		case qualified && c == ':' && p.at(i+1) == ':' && isLetter(p.at(i+2)):
			i += 2
		default:
			return i
		}
	}
}

func (p *parser) skipNumber(i int) int {
	if i = p.skipDigits(i); p.at(i) == '.' {
		i = p.skipDigits(i + 1)
	}
	exponent := i + 1
	if c := p.at(exponent); c == '+' || c == '-' {
		exponent++
	}
	if p.at(i)|0x20 == 'e' && isDigit(p.at(exponent)) {
		return p.skipDigits(exponent)
	}
	return i
}

// skipComment returns the end of a comment, which a backslash continues on the next line.
func (p *parser) skipComment(i int) int {
	for ; i < len(p.Source) && p.Source[i] != '\n'; i++ {
		if rest := p.Source[i:]; strings.HasPrefix(rest, "\\\r\n") {
			i += 2
		} else if strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, `\\`) {
			i++
		}
	}
	return i
}

// advance moves to the next token and returns the one before it.
func (p *parser) advance() token {
	passed := p.token
	p.passedEnd = passed.End
	p.heap.Check()
	p.tokens++
	p.heap.Within(budget.ScriptTokens, p.tokens)
	p.charge(tokenCost)
	i, last := passed.End, passed.Span
	for c := p.at(i); c == '#' || c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = p.at(i) {
		if last.Start = i; c == '#' {
			i = p.skipComment(i)
		} else {
			i++
		}
		last.End = i
	}
	if i >= len(p.Source) {
		p.token = token{kind: endOfFile, Span: Span{last.Start, len(p.Source)}}
	} else {
		p.token = p.scan(i)
	}
	return passed
}

func (p *parser) scan(i int) token {
	kind, start, end := invalid, i, i+1
	switch c, next := p.at(i), p.at(i+1); {
	case isLetter(c):
		if kind, end = identifier, p.skipName(i, true); isKeyword(p.Source[i:end]) {
			kind = p.Source[i:end]
		}
	case isDigit(c) || c == '.' && isDigit(next):
		kind, end = number, p.skipNumber(i)
	case c == '.' && isLetter(next):
		kind, start, end = field, i+1, p.skipName(i+1, false)
	case c == '$' && isLetter(next):
		kind, start, end = binding, i+1, p.skipName(i+1, true)
	case c == '@' && (isLetter(next) || isDigit(next)):
		kind, start, end = format, i+1, p.skipName(i+1, false)
	case c == '"':
		kind = quote
	default:
		if strings.IndexByte(".[]{}()|,:;=<>+-*/%?$", c) >= 0 {
			kind = p.Source[i:end]
		}
		if strings.IndexByte("/=.", next) < 0 {
			break
		}
		for _, operator := range operators {
			if strings.HasPrefix(p.Source[i:], operator) {
				kind, end = operator, i+len(operator)
				break
			}
		}
	}
	return token{kind, p.Source[start:end], Span{i, end}}
}
