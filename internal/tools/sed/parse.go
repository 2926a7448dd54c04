package sed

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// command is one step of a script.
type command struct {
	name     byte
	negated  bool
	from, to *address
	state    rangeState
	lastLine int // where the active range ends, for +N and ~N

	target int    // where a branch goes, or where a block ends
	number int    // of l, q and Q; -1 if absent
	text   string // text, label, file name or shell command
	subst  *substitution
	table  *transliteration
	output *output
}

const eof = -1

// parser reads the pieces of a script into its editor.
type parser struct {
	*editor
	pieces, expressions int
	source, fileName    string
	pos                 int

	labels     map[string]int
	blocks     []openBlock
	unfinished bool   // the last command's text goes on in the next piece
	rawText    string // that text so far
}

type openBlock struct {
	index int
	where string
}

// parse adds one -e script, or the contents of the named file.
func (p *parser) parse(source, fileName string) error {
	p.c.Within(budget.ScriptSize, len(source))
	p.c.Must(len(source)) // for the unescaped copies
	p.source, p.fileName, p.pos = source, fileName, 0
	if p.pieces++; fileName == "" {
		p.expressions++
	}
	if p.pieces == 1 && strings.HasPrefix(source, "#n") {
		p.quiet = true
	}
	return p.c.Guard(func() error {
		if p.unfinished {
			p.readText(&p.commands[len(p.commands)-1])
		}
		for p.skip(" \t\n\v\f\r;"); p.peek() != eof; p.skip(" \t\n\v\f\r;") {
			p.c.Check()
			p.parseCommand()
		}
		return nil
	})
}

// finish resolves the jumps.
func (p *parser) finish() error {
	if n := len(p.blocks); n > 0 {
		return fmt.Errorf("%s: unmatched `{'", p.blocks[n-1].where)
	}
	for i := len(p.commands) - 1; i >= 0; i-- {
		cmd := &p.commands[i]
		if cmd.name != 'b' && cmd.name != 't' && cmd.name != 'T' {
			continue
		}
		var found bool
		if cmd.text == "" {
			cmd.target = len(p.commands)
		} else if cmd.target, found = p.labels[cmd.text]; !found {
			return p.c.Fatalf(statusIO, "can't find label for jump to `%s'", cmd.text)
		}
	}
	p.pos = 0
	p.scriptEnd = p.where()
	return nil
}

func (p *parser) where() string {
	if p.fileName != "" {
		return "file " + p.fileName + " line " + strconv.Itoa(1+strings.Count(p.source[:p.pos], "\n"))
	}
	return "-e expression #" + strconv.Itoa(p.expressions) + ", char " + strconv.Itoa(p.pos)
}

// fail unwinds to parse.
func (p *parser) fail(format string, args ...any) {
	budget.Unwind(fmt.Errorf("%s: %s", p.where(), fmt.Sprintf(format, args...)))
}

func (p *parser) peek() int {
	if p.pos == len(p.source) {
		return eof
	}
	return int(p.source[p.pos])
}

func (p *parser) next() int {
	ch := p.peek()
	if ch != eof {
		p.pos++
	}
	return ch
}

func (p *parser) accept(ch int) bool {
	if p.peek() != ch {
		return false
	}
	p.pos++
	return true
}

func (p *parser) skip(set string) {
	p.pos = len(p.source) - len(strings.TrimLeft(p.source[p.pos:], set))
}

func (p *parser) skipBlanks() { p.skip(" \t") }

// until consumes what comes before any byte of set.
func (p *parser) until(set string) string {
	rest := p.source[p.pos:]
	if i := strings.IndexAny(rest, set); i >= 0 {
		rest = rest[:i]
	}
	p.pos += len(rest)
	return rest
}

func isDigit(ch int) bool { return ch >= '0' && ch <= '9' }

func (p *parser) integer() (n int) {
	for p.skipBlanks(); isDigit(p.peek()); {
		n = min(n, math.MaxInt/40)*10 + p.next() - '0'
	}
	return n
}

func (p *parser) parseCommand() {
	cmd := command{number: -1}
	p.parseAddresses(&cmd)
	if p.skipBlanks(); p.accept('!') {
		cmd.negated = true
		if p.skipBlanks(); p.accept('!') {
			p.fail("multiple `!'s")
		}
	}
	ch := p.next()
	if ch == eof {
		p.fail("missing command")
	}
	cmd.name = byte(ch)
	p.checkAllowed(&cmd)
	if p.parseArguments(&cmd) {
		p.c.Must(2 * int(unsafe.Sizeof(address{})))
		p.commands = budget.Append(&p.c.Account, p.commands, cmd)
	}
}

func (p *parser) checkAllowed(cmd *command) {
	is := func(names string) bool { return strings.IndexByte(names, cmd.name) >= 0 }
	if from := cmd.from; from != nil && from.kind == atLine && from.line == 0 {
		if p.strict || cmd.to == nil && cmd.name != 'r' || cmd.to != nil && cmd.to.kind != atPattern {
			p.fail("invalid usage of line address 0")
		}
	}
	switch {
	case p.strict && is("eFvzQTRW"):
		p.fail("unknown command: `%c'", cmd.name)
	case cmd.to != nil && (is("qQ") || p.strict && is("ail=r")):
		p.fail("command only uses one address")
	case p.sandbox && is("erRwW"):
		p.failSandboxed()
	case cmd.from == nil:
	case cmd.name == '#':
		p.fail("comments don't accept any addresses")
	case cmd.name == ':':
		p.fail(": doesn't want any addresses")
	case cmd.name == '}' && len(p.blocks) > 0:
		p.fail("`}' doesn't want any addresses")
	}
}

func (p *parser) failSandboxed() { p.fail("e/r/w commands disabled in sandbox mode") }

// parseArguments reports whether the command does anything when it runs.
func (p *parser) parseArguments(cmd *command) bool {
	switch cmd.name {
	case '#':
		p.until("\n")
		return false
	case 'v':
		if version := p.label(); version > "4.9" {
			p.fail("expected newer version of sed")
		}
		return false
	case ':':
		p.defineLabel()
		return false
	case '{':
		p.openBlock()
	case '}':
		p.closeBlock()
		return false
	case 'a', 'i', 'c':
		p.parseText(cmd)
	case 'e':
		if p.skipBlanks(); p.peek() != eof && p.peek() != '\n' {
			p.parseText(cmd)
		}
	case 'b', 't', 'T':
		cmd.text = p.label()
	case 'l', 'q', 'Q':
		if p.skipBlanks(); isDigit(p.peek()) && !p.strict {
			cmd.number = p.integer()
		}
		p.endCommand()
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		p.endCommand()
	case 'r', 'R':
		cmd.text = p.fileOperand()
		if cmd.from != nil && cmd.from.kind == atLine && cmd.from.line == 0 && cmd.to == nil {
			cmd.name, cmd.from.line = prependFile, 1
		}
	case 'w', 'W':
		cmd.output = p.openOutput(p.fileOperand())
	case 's':
		cmd.subst = p.parseSubstitution()
	case 'y':
		cmd.table = p.parseTransliteration()
		p.endCommand()
	default:
		p.fail("unknown command: `%s'", []byte{cmd.name})
	}
	return true
}

// prependFile is the name of the command "0r".
const prependFile = '0'

func (p *parser) openBlock() {
	p.c.Within(budget.NestingDepth, len(p.blocks))
	block := openBlock{index: len(p.commands)}
	// GNU names the line of a file, but no position in an expression.
	pos := p.pos
	if p.fileName == "" {
		p.pos = 0
	}
	block.where, p.pos = p.where(), pos
	p.blocks = append(p.blocks, block)
}

func (p *parser) closeBlock() {
	last := len(p.blocks) - 1
	if last < 0 {
		p.fail("unexpected `}'")
	}
	p.endCommand()
	p.commands[p.blocks[last].index].target = len(p.commands)
	p.blocks = p.blocks[:last]
}

func (p *parser) label() string {
	p.skipBlanks()
	return p.until(" \t\n\v\f\r;}#")
}

func (p *parser) defineLabel() {
	label := p.label()
	if label == "" {
		p.fail(`":" lacks a label`)
	}
	if p.labels == nil {
		p.labels = map[string]int{}
	}
	p.c.Must(64)
	p.labels[label] = len(p.commands)
}

func (p *parser) atCommandEnd() bool {
	p.skipBlanks()
	ch := p.peek()
	return ch == eof || ch == '\n' || ch == ';' || ch == '}' || ch == '#'
}

func (p *parser) endCommand() {
	if !p.atCommandEnd() {
		p.next()
		p.fail("extra characters after command")
	}
}

func (p *parser) fileOperand() string {
	p.skipBlanks()
	name := p.until("\n")
	if name == "" {
		p.next()
		p.fail("missing filename in r/R/w/W commands")
	}
	return name
}

// parseText reads the operand of a, c, e or i, in its one-line or classic form.
func (p *parser) parseText(cmd *command) {
	p.skipBlanks()
	switch {
	case p.accept('\\'):
		if p.peek() == eof {
			p.unfinished = true
			return
		}
		p.accept('\n')
	case p.peek() == eof || p.strict:
		p.next()
		p.fail("expected \\ after `a', `c' or `i'")
	}
	p.readText(cmd)
}

func (p *parser) readText(cmd *command) {
	start := p.pos
	p.unfinished = false
	for p.until("\\\n"); p.accept('\\'); p.until("\\\n") {
		p.unfinished = p.next() == eof
	}
	raw := p.source[start:p.pos]
	if p.unfinished {
		raw = raw[:len(raw)-1]
	}
	p.c.Must(len(p.rawText))
	raw = p.rawText + raw + "\n"
	if p.rawText = ""; p.unfinished {
		p.rawText = raw
	}
	cmd.text = p.unescapeText(raw)
}
