// Package syntax parses and prints the language of bash 5.2.
//
// Start with [NewParser], and call [Parser.Next] for each command, because one
// command may change how the next is read. A tree never changes once returned.
// Parsing draws on an account, and unwinds when that is stopped or a limit is passed.
package syntax

import (
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Parser reads commands from a script. Its fields may change between commands.
type Parser struct {
	Extglob, Posix bool
	// PlainDollarQuotes makes $'…' ordinary text inside "${x-…}".
	PlainDollarQuotes bool
	// Alias looks up an alias. Nil turns aliases off.
	Alias func(name string) (string, bool)
	// More supplies a further line. It is asked only when one is needed.
	More func() (line string, ok bool)
	// Warn receives bash's warnings, without the "warning: " before them.
	Warn func(line int, message string)

	input
	meter
	tok       token
	started   bool
	inSubst   bool         // directly inside $(…)
	inArray   bool         // inside an array literal
	heredocs  []*Redirect  // whose bodies start after the next newline
	rewrites  []rewrite    // in the words being read
	subshells map[int]bool // where "((" turned out to open two parentheses
}

// meter is the share of the budget that one parse uses.
type meter struct {
	account       *budget.Account
	depth, tokens int
	charged, owed int
}

// What the nodes of a tree cost, roughly.
const (
	tokenCost   = 128
	partCost    = 64
	commandCost = 320
	chargeBatch = 16 << 10
)

// NewParser returns a parser of src, whose first line has the given number.
func NewParser(a *budget.Account, src string, firstLine int) *Parser {
	p := &Parser{}
	p.account, p.line, p.lowestLine = a, firstLine, firstLine
	p.script.text = dropNULs(src)
	p.size = len(src)
	return p
}

// Next parses one complete command line, skipping blank ones. The error is
// [io.EOF] at the end and otherwise an [*Error], after which the parser stands
// at the next line.
func (p *Parser) Next() (*List, error) {
	p.within(budget.ScriptSize, p.size)
	p.startCommand()
	p.charged, p.started = 0, false
	var list *List
	if err := p.try(func() { list = p.commandLine() }); err != nil {
		p.dropLine()
		return nil, err
	}
	if list == nil {
		return nil, io.EOF
	}
	return list, nil
}

// Charged returns the bytes that the last [Parser.Next] charged to the account.
func (p *Parser) Charged() int { return p.charged }

// Started tells More whether its line continues a command, and so which prompt to show.
func (p *Parser) Started() bool { return p.started }

// Exhausted reports whether nothing but blank lines is left of the source.
func (p *Parser) Exhausted() bool {
	return p.More == nil && len(p.aliases) == 0 && strings.TrimLeft(p.script.text[p.offset():], " \t\n") == ""
}

// Line returns the number of the line that the parser stands at.
func (p *Parser) Line() int { return p.lineAt(p.pos) }

// try runs parse and returns the syntax error that it stopped with.
func (p *Parser) try(parse func()) (err *Error) {
	depth := p.depth
	defer func() {
		if recovered := recover(); recovered != nil {
			var ok bool
			if err, ok = recovered.(*Error); !ok {
				panic(recovered)
			}
			p.depth, p.heredocs, p.inSubst, p.inArray = depth, nil, false, false
		}
		p.settle()
	}()
	parse()
	return nil
}

func (m *meter) charge(n int) {
	if m.owed += n; m.owed > chargeBatch {
		m.settle()
	}
}

func (m *meter) settle() {
	m.account.Check()
	if m.owed > 0 {
		m.account.Must(m.owed)
		m.charged, m.owed = m.charged+m.owed, 0
	}
}

func (p *Parser) countToken() {
	p.tokens++
	p.within(budget.ScriptTokens, p.tokens)
	p.charge(tokenCost)
}

func (p *Parser) enter() {
	p.depth++
	p.within(budget.NestingDepth, p.depth)
}

// within is [budget.Account.Within] that says where the parser is.
func (p *Parser) within(limit budget.Limit, n int) {
	if n > p.account.Max(limit) {
		p.account.ExceedAt(limit, p.lineAt(p.pos))
	}
}

func (m *meter) leave() { m.depth-- }

// nested runs parse on a parser of text, which bash reads only when it is used.
func (p *Parser) nested(text string, line int, parse func(*Parser)) *Error {
	inner := &Parser{Extglob: p.Extglob, Posix: p.Posix, Alias: p.Alias, Warn: p.Warn, meter: p.meter}
	inner.script.text, inner.line, inner.lowestLine = text, line, line
	inner.startCommand()
	inner.enter()
	err := inner.try(func() { parse(inner) })
	inner.leave()
	p.meter = inner.meter
	return err
}

// fragment parses text that is less than a command. Its caller keeps the tree
// briefly, so the charge lasts only while the tree grows.
func fragment[T any](a *budget.Account, text string, parse func(*Parser) T) (result T, err error) {
	p := NewParser(a, text, 1)
	p.Extglob = true
	p.startCommand()
	failure := p.try(func() { result = parse(p) })
	a.Release(p.charged)
	if failure != nil {
		return result, failure
	}
	return result, nil
}

// ParseWord parses one word in which blanks and operators are plain text, as in a subscript.
func ParseWord(a *budget.Account, raw string) (*Word, error) {
	return fragment(a, raw, func(p *Parser) *Word { return p.bareWord(untilEnd) })
}

// ParseQuoted parses text as the body of a here-document with an unquoted delimiter.
func ParseQuoted(a *budget.Account, text string) (*Word, error) {
	return fragment(a, text, (*Parser).document)
}

// ParseArith parses text as what stands between (( and )).
func ParseArith(a *budget.Account, text string) (*Word, error) {
	return fragment(a, text, func(p *Parser) *Word { return p.arithmetic(eof, eof) })
}

// ParseArray parses an array literal, parentheses included.
func ParseArray(a *budget.Account, text string) ([]Element, error) {
	return fragment(a, text, func(p *Parser) []Element {
		if !p.accept('(') {
			p.advance(plain)
			p.unexpected()
		}
		elements := p.elements()
		if p.skipNewlinesAfter(plain); p.tok.kind != tokEnd {
			p.unexpected()
		}
		return elements
	})
}

// IsName reports whether s can name a variable.
func IsName(s string) bool { return s != "" && nameLength(s) == len(s) }

// nameLength returns the length of the identifier that s starts with.
func nameLength(s string) int {
	if s == "" || isDigit(int(s[0])) {
		return 0
	}
	n := 0
	for n < len(s) && isNameChar(int(s[n])) {
		n++
	}
	return n
}

func isDigit(c int) bool    { return '0' <= c && c <= '9' }
func isNameChar(c int) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) }

func isNumber(s string) bool { return s != "" && strings.TrimLeft(s, "0123456789") == "" }

// IsKeyword reports whether s is a reserved word.
func IsKeyword(s string) bool {
	switch s {
	case "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until",
		"do", "done", "in", "function", "time", "{", "}", "!", "[[", "]]", "coproc":
		return true
	}
	return false
}

// SplitSubscript splits name[subscript]. The subscript is not empty, and its
// closing bracket ends the text.
func SplitSubscript(text string) (name, subscript string, ok bool) {
	n := nameLength(text)
	if n == 0 || len(text) < n+3 || text[n] != '[' {
		return "", "", false
	}
	var quote byte
	for i, depth := n, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == '[':
			depth++
		case c == ']':
			if depth--; depth == 0 && i == len(text)-1 {
				return text[:n], text[n+1 : i], true
			} else if depth == 0 {
				return "", "", false
			}
		}
	}
	return "", "", false
}
