package bc

import (
	"errors"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

type tokenKind uint8

const (
	unread tokenKind = iota
	endOfFile
	mark // an operator, a keyword or a newline
	name
	constant
	quoted
)

type token struct {
	kind tokenKind
	text string
}

// lexer reads no further than it is asked to, since a line runs as soon as it is complete.
type lexer struct {
	call   *tool.Call
	heap   *budget.Heap
	in     *tool.Input
	file   string
	rest   string // of the line; valid until the next is read
	line   int
	braces int // that are open
	ahead  token
	spoilt bool // something is wrong with the current statements
	text   []byte
}

// errSyntax unwinds the parser, after the message has been written.
var errSyntax = errors.New("syntax error")

func (l *lexer) complain(format string, args ...any) {
	l.call.Stderrf("%s %d: %s\n", l.file, l.line, fmt.Sprintf(format, args...))
	l.spoilt = true
}

func (l *lexer) reject() {
	l.complain("%v", errSyntax)
	budget.Unwind(errSyntax)
}

func (l *lexer) more() bool {
	if l.rest == "" && l.in.Scan() {
		l.rest = tool.String(l.in.Line())
	}
	return l.rest != ""
}

func (l *lexer) peek() token {
	if l.ahead.kind == unread {
		l.advance()
	}
	return l.ahead
}

func (l *lexer) advance() {
	for l.ahead.kind == unread {
		l.call.Check()
		l.ahead = l.scan()
	}
}

func (l *lexer) next() token {
	t := l.peek()
	l.ahead = token{}
	return t
}

func (l *lexer) at(text string) bool { return l.peek() == token{mark, text} }

func (l *lexer) accept(text string) bool {
	if !l.at(text) {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.reject()
	}
}

func (l *lexer) skip(prefix string) (found bool) {
	l.rest, found = strings.CutPrefix(l.rest, prefix)
	return found
}

func isDigit(b byte) bool { return b-'0' < 10 || b-'A' < 26 }

func inName(b byte) bool { return b-'0' < 10 || b-'a' < 26 || b == '_' }

// take moves the longest prefix of a class to l.text.
func (l *lexer) take(class func(byte) bool) {
	n := 0
	for n < len(l.rest) && class(l.rest[n]) {
		n++
	}
	l.text, l.rest = budget.Append(&l.call.Account, l.text, tool.Bytes(l.rest[:n])...), l.rest[n:]
}

func (l *lexer) taken(kind tokenKind) token {
	l.heap.Alloc(len(l.text))
	return token{kind, string(l.text)}
}

var marks = [...]string{
	"++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "&&", "||",
	"+", "-", "*", "/", "%", "^", "=", "<", ">", "!", "(", ")", "[", "]", "{", "}", ",", ";", "&",
}

// scan returns the next token, or an unread one if it only passed over something.
func (l *lexer) scan() token {
	if !l.more() {
		return token{kind: endOfFile}
	}
	l.text = l.text[:0]
	switch b := l.rest[0]; {
	case l.skip(" "), l.skip("\t"):
	case l.skip("\\\n"):
		l.line++
	case l.skip("\n"):
		l.line++
		return token{mark, "\n"}
	case b == '#':
		l.rest = l.rest[len(strings.TrimSuffix(l.rest, "\n")):]
	case l.skip("/*"):
		if !l.through("*/", false) {
			l.call.Stderrf("EOF encountered in a comment.\n")
		}
	case l.skip(`"`):
		if l.through(`"`, true) {
			return l.taken(quoted)
		}
		l.complain(`illegal character: "`)
	case b == '.' || isDigit(b):
		return l.number()
	case b-'a' < 26:
		l.take(inName)
		return l.word()
	default:
		return l.operator()
	}
	return token{}
}

// through passes lines up to and including end, and reports whether it came.
func (l *lexer) through(end string, keep bool) (found bool) {
	for !found && l.more() {
		var part string
		if part, l.rest, found = strings.Cut(l.rest, end); !found {
			l.line++
		}
		if keep {
			l.text = budget.Append(&l.call.Account, l.text, tool.Bytes(part)...)
		}
	}
	return found
}

func (l *lexer) number() token {
	for point := false; l.more(); {
		if l.take(isDigit); l.skip("\\\n") {
			l.line++
		} else if !point && l.skip(".") {
			l.text, point = budget.Append(&l.call.Account, l.text, '.'), true
		} else {
			break
		}
	}
	if string(l.text) == "." {
		return token{mark, "last"}
	}
	return l.taken(constant)
}

func (l *lexer) word() token {
	switch string(l.text) {
	case "auto", "break", "continue", "define", "else", "for", "halt", "ibase", "if", "last", "length",
		"limits", "obase", "print", "quit", "read", "return", "scale", "sqrt", "void", "warranty", "while":
		return l.taken(mark)
	}
	return l.taken(name)
}

func (l *lexer) operator() token {
	for _, text := range &marks {
		if l.rest[0] != text[0] || !l.skip(text) {
			continue
		}
		switch text {
		case "{":
			l.braces++
		case "}":
			l.braces = max(l.braces-1, 0)
		}
		return token{mark, text}
	}
	switch b := l.rest[0]; {
	case b < ' ':
		l.complain("illegal character: ^%c", b+'@')
	case b > '~':
		l.complain(`illegal character: \%03o`, b)
	default:
		l.complain("illegal character: %c", b)
	}
	l.rest = l.rest[1:]
	return token{}
}
