package awk

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenSymbol           // an operator, a keyword or a newline
	tokenNumber
	tokenString
	tokenName
	tokenCall // a name with ( right behind it
	tokenBuiltin
)

type token struct {
	kind   tokenKind
	text   string
	number float64
	offset int
}

// lexer cuts one source into tokens. The parser tells it where a regular
// expression starts.
type lexer struct {
	m *machine
	source
	next   int // the offset behind token
	token  token
	tokens int
}

// fail reports a syntax error under the line that holds it, and unwinds.
func (l *lexer) fail(offset int, message string) {
	start := strings.LastIndexByte(l.text[:offset], '\n') + 1
	line, _, _ := strings.Cut(l.text[start:], "\n")
	indent := []byte(l.text[start:offset])
	for i, b := range indent {
		if b != '\t' {
			indent[i] = ' '
		}
	}
	where := l.m.where(l.start + offset)
	l.m.c.Warnf("%s%s", where, line)
	budget.Unwind(l.m.c.Fatalf(1, "%s%s^ %s", where, indent, message))
}

func isDigit(b byte) bool { return b-'0' < 10 }

func isNameByte(b byte) bool { return b|0x20-'a' < 26 || b == '_' || isDigit(b) }

// nameLength measures the name at the start of s, with its namespace.
func nameLength(s string) (n int) {
	for n < len(s) && isNameByte(s[n]) && !isDigit(s[0]) {
		if n++; strings.HasPrefix(s[n:], "::") && n+2 < len(s) && isNameByte(s[n+2]) {
			n += 2
		}
	}
	return n
}

func (l *lexer) skipSpace() {
	for l.next < len(l.text) {
		switch rest := l.text[l.next:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.next++
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			l.next += strings.IndexByte(rest, '\n') + 1
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			l.next += len(comment)
		default:
			return
		}
	}
}

func (l *lexer) advance() {
	l.m.c.Check()
	l.tokens++
	l.m.c.Within(budget.ScriptTokens, l.tokens)
	l.skipSpace()
	l.token = token{offset: l.next}
	switch rest := l.text[l.next:]; {
	case rest == "":
	case rest[0] == '"':
		l.scanString()
	case isDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		number, size := parseLiteral(rest)
		l.take(tokenNumber, size)
		l.token.number = number
	case isNameByte(rest[0]):
		l.scanName(rest)
	default:
		l.scanOperator(rest)
	}
}

func (l *lexer) take(kind tokenKind, size int) {
	l.token.kind, l.token.text = kind, l.text[l.next:l.next+size]
	l.next += size
}

func (l *lexer) scanName(rest string) {
	l.take(tokenName, nameLength(rest))
	name := l.token.text
	switch b := findBuiltin(name); {
	case l.m.isKeyword(name):
		l.token.kind = tokenSymbol
	case b != nil && !(b.extension && l.m.traditional):
		l.token.kind = tokenBuiltin
	case strings.HasPrefix(rest[len(name):], "("):
		l.token.kind = tokenCall
	}
	l.token.text = strings.TrimPrefix(name, "awk::")
}

func (m *machine) isKeyword(name string) bool {
	switch name {
	case "BEGIN", "END", "function", "func", "if", "else", "while", "for", "do", "break", "continue",
		"next", "nextfile", "exit", "return", "delete", "in", "getline", "print", "printf":
		return true
	case "BEGINFILE", "ENDFILE", "switch", "case", "default":
		return !m.traditional
	}
	return false
}

func (l *lexer) scanOperator(rest string) {
	switch rest[:min(2, len(rest))] {
	case "**":
		if l.take(tokenSymbol, 2); strings.HasPrefix(rest, "**=") {
			l.token.text = "^="
			l.next++
		} else {
			l.token.text = "^"
		}
	case "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~", "++", "--", "&&", "||", ">>", "|&":
		l.take(tokenSymbol, 2)
	default:
		if rest[0] == '\\' {
			l.fail(l.next, "backslash not last character on line")
		}
		if strings.IndexByte("\n{}()[];,+-*/%^!<>|?:~$=@", rest[0]) < 0 {
			l.fail(l.next, "invalid char '"+rest[:1]+"' in expression")
		}
		l.take(tokenSymbol, 1)
	}
}

func (l *lexer) scanString() {
	end := l.next + 1
	for ; end < len(l.text) && l.text[end] != '"' && l.text[end] != '\n'; end++ {
		if strings.HasPrefix(l.text[end:], "\\\r\n") {
			end += 2
		} else if l.text[end] == '\\' {
			end++
		}
	}
	if end >= len(l.text) || l.text[end] != '"' {
		l.fail(l.next, "unterminated string")
	}
	l.token.kind, l.token.text = tokenString, l.m.unescape(l.text[l.next+1:end], l.start+l.next)
	l.next = end + 1
}

// scanRegex reads the current token again, as the start of a regular expression.
func (l *lexer) scanRegex() string {
	var pattern []byte
	start := l.token.offset + 1
	bracket, classes := -1, 0 // where the members of the open bracket start
	for i := start; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch b, rest := l.text[i], l.text[i+1:]; {
		case b == '\\' && rest != "":
			if i++; rest[0] != '/' && rest[0] != '\n' {
				pattern = append(pattern, b)
			} else if rest[0] == '\n' {
				continue
			}
		case b == '/' && bracket < 0:
			l.m.checkEscapes(string(pattern), l.start+i)
			l.next = i + 1
			l.advance()
			return string(pattern)
		case b == '[' && bracket < 0:
			bracket = len(l.text) - len(strings.TrimPrefix(rest, "^"))
		case b == '[' && strings.HasPrefix(rest, ":"):
			classes++
		case b == ']' && classes > 0:
			classes--
		case b == ']' && i > bracket:
			bracket = -1
		}
		pattern = append(pattern, l.text[i])
	}
	l.fail(start, "unterminated regexp")
	return ""
}

// unescape decodes the escapes of a string constant or a command-line value.
func (m *machine) unescape(s string, pos int) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	text := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			text = append(text, s[i])
			continue
		}
		i++
		if simple := strings.IndexByte(`abfnrtv\"`, s[i]); simple >= 0 {
			text = append(text, "\a\b\f\n\r\t\v\\\""[simple])
		} else if octal := leading(s[i:], octalDigits, 3); octal != "" {
			code, _ := strconv.ParseUint(octal, 8, 16)
			text, i = append(text, byte(code)), i+len(octal)-1
		} else if hex := leading(s[i+1:], hexDigits, 2); s[i] == 'x' && hex != "" {
			code, _ := strconv.ParseUint(hex, 16, 8)
			text, i = append(text, byte(code)), i+len(hex)
		} else if strings.HasPrefix(s[i:], "\r\n") {
			i++
		} else if s[i] != '\n' {
			m.warnOnce(pos, "escape sequence `\\"+s[i:i+1]+"' treated as plain `"+s[i:i+1]+"'")
			text = append(text, s[i])
		}
	}
	return tool.String(text)
}

const octalDigits, hexDigits = "01234567", "0123456789abcdefABCDEF"

// leading returns the start of s that is made of set, up to limit bytes.
func leading(s, set string, limit int) string {
	s = s[:min(limit, len(s))]
	return s[:len(s)-len(strings.TrimLeft(s, set))]
}
