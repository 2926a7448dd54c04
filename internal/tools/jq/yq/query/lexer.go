package query

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

type tokenKind uint8

const (
	endToken    tokenKind = iota
	symbolToken           // punctuation, or an operator with its flags
	wordToken
	keyToken
	variableToken
	stringToken
	numberToken
)

type token struct {
	kind     tokenKind
	text     string
	optional bool // a key or "]" has a ? after it
	offset   int
}

// Longer symbols come before their prefixes.
var symbols = [...]string{
	"...", "..", ".[", "//", "==", "!=", ">=", "<=", "|=", "+=", "-=", "*=",
	"(", ")", "[", "]", "{", "}", ":", ";", ",", "|", ".", "=", "<", ">", "+", "-", "*", "/", "%",
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	// endsKey leaves operators out, so .a+1 is one key, as in yq.
	endsKey = " ;}{:[],|.()=!\n\r\t"
)

func span(text, set string) int { return len(text) - len(strings.TrimLeft(text, set)) }

func (p *parser) advance() token {
	passed := p.token
	p.Check()
	p.tokens++
	p.Within(budget.ScriptTokens, p.tokens)
	p.Must(tokenCost)
	p.charged += tokenCost
	for p.rest = strings.TrimLeft(p.rest, " \t\r\n"); strings.HasPrefix(p.rest, "#"); {
		_, p.rest, _ = strings.Cut(p.rest, "\n")
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	}
	offset := len(p.source) - len(p.rest)
	var length int
	p.token, length = scan(p.rest)
	if p.token.offset = offset; length == 0 && p.rest != "" {
		p.invalid(offset)
	}
	p.rest = p.rest[length:]
	if p.token.kind == keyToken || p.token.kind == symbolToken && p.token.text == "]" {
		if p.rest, p.token.optional = strings.CutPrefix(p.rest, "?"); !p.token.optional && p.token.kind == keyToken && p.source[offset+1] != '"' {
			p.token.text, p.token.optional = strings.CutSuffix(p.token.text, "?")
		}
	}
	return passed
}

func (p *parser) invalid(offset int) {
	before, sample := p.source[:offset], p.source[offset:]
	if len(sample) > 16 {
		sample = sample[:16] + "..."
	}
	tree.Failf("%d:%d: lexer: invalid input text %q", 1+strings.Count(before, "\n"), offset-strings.LastIndexByte(before, '\n'), sample)
}

// scan returns the token that starts text, and its length, which is zero if there is none.
func scan(text string) (token, int) {
	if n := numberLength(text); n > 0 {
		return token{kind: numberToken, text: text[:n]}, n
	}
	switch {
	case text == "":
		return token{}, 0
	case text[0] == '"':
		n := stringLength(text)
		return token{kind: stringToken, text: text[1:max(n-1, 1)]}, n
	case strings.HasPrefix(text, `."`):
		name, _, closed := strings.Cut(text[2:], `"`)
		if closed {
			return token{kind: keyToken, text: name}, len(name) + 3
		}
	case text[0] == '.':
		n := strings.IndexAny(text[1:], endsKey)
		if n < 0 {
			n = len(text) - 1
		}
		if n > 0 {
			return token{kind: keyToken, text: text[1 : n+1]}, n + 1
		}
	case text[0] == '$':
		if n := span(text[1:], letters+digits+"-"); n > 0 {
			return token{kind: variableToken, text: text[1 : n+1]}, n + 1
		}
	case text[0] == '~':
		return token{kind: wordToken, text: "~"}, 1
	case text[0] == '@' || span(text[:1], letters) > 0:
		n := 1 + span(text[1:], letters+digits)
		return token{kind: wordToken, text: text[:n]}, n
	}
	for _, symbol := range symbols {
		if rest, ok := strings.CutPrefix(text, symbol); ok {
			n := len(symbol) + flagsLength(symbol, rest)
			return token{kind: symbolToken, text: text[:n]}, n
		}
	}
	return token{}, 0
}

// flagsLength finds the flags after an operator. Letters that begin a word are none.
func flagsLength(symbol, rest string) int {
	n := 0
	switch symbol {
	case "*", "*=":
		n = span(rest, "+?cdn")
	case "=", "|=":
		n = span(rest, "c")
	}
	if span(rest[n:], letters) > 0 {
		return span(rest[:n], "+?")
	}
	return n
}

func numberLength(text string) int {
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		return 2 + span(text[2:], digits+"abcdefABCDEF")
	}
	n := len(text) - len(strings.TrimPrefix(text, "-"))
	whole := span(text[n:], digits)
	if whole == 0 {
		return 0
	}
	if n += whole; strings.HasPrefix(text[n:], ".") && span(text[n+1:], digits) > 0 {
		n += 1 + span(text[n+1:], digits)
	}
	if span(text[n:], "eE") == 1 {
		sign := min(span(text[n+1:], "+-"), 1)
		if exponent := span(text[n+1+sign:], digits); exponent > 0 {
			n += 1 + sign + exponent
		}
	}
	return n
}

// stringLength finds the closing quote, or returns zero.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}
