package regex

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// parser holds what the dialects share: the cursor and the making of nodes.
type parser struct {
	*tree
	memory *memory
	source string
	pos    int
	depth  int
	flags  flags

	firstGroup int     // the groups of earlier patterns
	closed     uint16  // the groups from 1 to 9 that a POSIX pattern may refer to
	references []*node // to be checked once every group is known
	spare      []node

	sawLiteral, sawUpper bool
}

// flags are the settings that a pattern can change as it goes.
type flags struct {
	fold, multiline, dotAll, freeSpacing, ungreedy, noCapture, unicode bool
}

// rejection carries an error out of the parser and the compiler.
type rejection struct{ error }

func reject(message string) { panic(rejection{errors.New(message)}) }

func catchRejection(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case rejection:
		*err = recovered.error
	default:
		panic(recovered)
	}
}

// parse reads patterns as the alternatives of one.
func parse(m *memory, patterns []string, o Options) *tree {
	p := parser{tree: &tree{Options: o}, memory: m}
	branches := make([]*node, len(patterns))
	for i, pattern := range patterns {
		m.account.Check()
		m.charge(len(pattern) + 8)
		p.size += len(pattern) + 1
		branches[i] = p.pattern(pattern)
	}
	if o.SmartCase && !o.IgnoreCase && p.sawLiteral && !p.sawUpper {
		o.IgnoreCase = true
		return parse(m, patterns, o)
	}
	switch p.root = p.alternate(branches); {
	case o.Whole:
		p.root = p.branch(concatNode, p.assert(beginText), p.root, p.assert(endText))
	case o.Word:
		p.root = p.branch(concatNode, p.assert(notAfterWord), p.root, p.assert(notBeforeWord))
	}
	return p.tree
}

func (p *parser) pattern(source string) *node {
	p.source, p.pos, p.firstGroup, p.closed = source, 0, len(p.groups), 0
	p.flags = flags{
		fold: p.IgnoreCase, multiline: p.Multiline, dotAll: p.DotAll, freeSpacing: p.FreeSpacing,
		unicode: (p.Syntax != Perl || p.Unicode) && !p.Bytes,
	}
	switch {
	case isPlain(source, &p.Options) && !p.SmartCase:
		return p.literal(source, p.IgnoreCase)
	case p.Syntax == Fixed:
		s := sequence{p: p}
		for p.more() {
			s.char(p.next())
		}
		return s.finish()
	case p.Syntax < Perl:
		return p.posixAlternation()
	}
	return p.perlPattern()
}

// isPlain reports whether a pattern surely stands for itself.
func isPlain(pattern string, o *Options) bool {
	if o.Syntax == Fixed {
		return true
	}
	for i := range len(pattern) {
		switch pattern[i] {
		case '\\', '.', '[', '*', '^', '$':
			return false
		case '(', ')', '{', '|', '+', '?', '\n':
			if o.Syntax != Basic {
				return false
			}
		}
	}
	return !o.FreeSpacing
}

func (p *parser) more() bool            { return p.pos < len(p.source) }
func (p *parser) rest() string          { return p.source[p.pos:] }
func (p *parser) at(prefix string) bool { return strings.HasPrefix(p.rest(), prefix) }

func (p *parser) take(prefix string) bool {
	if !p.at(prefix) {
		return false
	}
	p.pos += len(prefix)
	return true
}

// peek returns the next byte, or noChar.
func (p *parser) peek() rune {
	if !p.more() {
		return noChar
	}
	return rune(p.source[p.pos])
}

func (p *parser) next() rune {
	r, size := decode(Bytes(p.rest()), p.Bytes)
	p.pos += size
	return r
}

// number reads up to limit digits, and returns -1 if there are none.
func (p *parser) number(base, limit int) int {
	value := -1
	for ; limit > 0; limit-- {
		digit := base
		if c := p.peek(); isDigit(c) {
			digit = int(c - '0')
		} else if isLetter(c) {
			digit = int(c|0x20-'a') + 10
		}
		if digit >= base {
			break
		}
		value = min(max(value, 0)*base+digit, 1<<26)
		p.pos++
	}
	return value
}

func (p *parser) decimal() int { return p.number(10, len(p.source)) }

// controlEscape returns the character that C writes as a backslash and letter.
func controlEscape(letter rune) (rune, bool) {
	i := strings.IndexRune("abtnvfr", letter)
	return '\a' + rune(i), i >= 0
}

// enter counts a level of nesting; the caller takes it off p.depth again.
func (p *parser) enter() {
	p.depth++
	p.memory.account.Within(budget.NestingDepth, p.depth)
}

func (p *parser) node(n node) *node {
	if len(p.spare) == 0 {
		count := min(len(p.source)-p.pos+4, 16)
		p.memory.account.Check()
		p.memory.charge(count * int(unsafe.Sizeof(n)+2*unsafe.Sizeof(&n)))
		p.spare = make([]node, count)
	}
	made := &p.spare[0]
	*made, p.spare = n, p.spare[1:]
	return made
}

// branch makes a node with children. Bounding the height here makes every
// later walk of the tree safe.
func (p *parser) branch(kind nodeKind, subs ...*node) *node {
	n := p.node(node{kind: kind, subs: subs})
	nullable := 0
	for _, sub := range subs {
		n.height = max(n.height, sub.height+1)
		if sub.nullable {
			nullable++
		}
	}
	n.nullable = nullable == len(subs) || nullable > 0 && kind != concatNode
	p.memory.account.Within(budget.NestingDepth, int(n.height)/4)
	return n
}

func (p *parser) literal(text string, fold bool) *node {
	return p.node(node{kind: literalNode, text: text, fold: fold, nullable: text == ""})
}

func (p *parser) empty() *node { return p.literal("", false) }

func (p *parser) alternate(branches []*node) *node {
	switch len(branches) {
	case 0:
		return p.set(charSet{})
	case 1:
		return branches[0]
	}
	return p.branch(alternateNode, branches...)
}

func (p *parser) set(s charSet) *node {
	if p.Lines {
		s.ascii.remove(p.terminator())
		if p.CRLF {
			s.ascii.remove('\r')
		}
	}
	p.memory.charge(128)
	p.sets = append(p.sets, s)
	return p.node(node{kind: setNode, arg: int32(len(p.sets) - 1)})
}

func (p *parser) complement(s charSet) charSet {
	if p.Bytes || p.Syntax == Rust && !p.flags.unicode {
		return s.complement(anyChar)
	}
	return s.complement(validChar)
}

// dot returns a node for any character, with or without the one that ends a line.
func (p *parser) dot(excluded string) *node {
	var s charSet
	for i := range len(excluded) {
		s.ascii.add(excluded[i])
	}
	n := p.set(p.complement(s))
	if excluded == "" {
		n.text = "." // lets a trie see that two such nodes are equal
	}
	return n
}

// cased applies the current case flag to a set.
func (p *parser) cased(s charSet) charSet {
	if p.flags.fold {
		return s.folded()
	}
	return s
}

func (p *parser) wordSet() charSet {
	switch {
	case !p.flags.unicode:
		return wordClass(nil)
	case p.Syntax < Perl:
		return wordClass(isAlnum)
	}
	return wordClass(isUnicodeWord)
}

func (p *parser) assert(a assertion) *node {
	switch {
	case p.Lines && a == beginText:
		a = beginLine
	case p.Lines && (a == endText || a == endLastLine):
		a = endLine
	case a >= wordBoundary && a <= notBeforeWord && p.word == nil:
		p.word = new(p.wordSet())
	}
	p.asserts |= 1 << a
	n := p.node(node{kind: assertNode, arg: int32(a), nullable: true})
	if a == endLine && p.CRLF {
		return p.branch(concatNode, p.branch(alternateNode, p.empty(), p.literal("\r", false)), n)
	}
	return n
}

// lineAssert returns line where ^ and $ match at each line, and otherwise text.
func (p *parser) lineAssert(line, text assertion) *node {
	if !p.flags.multiline {
		return p.assert(text)
	}
	if !p.Lines || !p.Nul {
		return p.assert(line)
	}
	// The lines are within a record, whose end is what the assertion tests for.
	newline := p.special(aheadNode, p.literal("\n", false))
	if line == beginLine {
		newline.kind, newline.min, newline.max = behindNode, 1, 1
	}
	return p.branch(alternateNode, p.assert(line), newline)
}

func (p *parser) repeat(sub *node, least, most int, lazy bool) *node {
	if sub.kind == literalNode && len(sub.text) == 1 && sub.text[0] < 0x80 && most == unbounded {
		var s charSet // a loop over a set has an instruction of its own
		if s.ascii.add(sub.text[0]); sub.fold {
			s = s.folded()
		}
		sub = p.set(s)
	}
	n := p.branch(repeatNode, sub)
	n.min, n.max, n.lazy, n.nullable = int32(least), int32(most), lazy, sub.nullable || least == 0
	return n
}

// openGroup reserves the next group number.
func (p *parser) openGroup() int {
	p.groups = append(p.groups, nil)
	return len(p.groups)
}

func (p *parser) closeGroup(number int, name string, body *node) *node {
	n := p.branch(groupNode, body)
	n.arg, n.text = int32(number), name
	p.groups[number-1] = n
	return n
}

// special makes a node that only the backtracker can decide.
func (p *parser) special(kind nodeKind, subs ...*node) *node {
	p.backtracks = true
	p.stateful = p.stateful || kind == backrefNode || kind == callNode || kind == conditionNode || kind == skipNode
	n := p.branch(kind, subs...)
	n.nullable = n.nullable || kind == aheadNode || kind == behindNode
	n.fold = p.flags.fold
	return n
}

// sequence gathers a concatenation, joining characters into literals.
type sequence struct {
	p     *parser
	items []*node
	text  []byte
	fold  bool // of text
}

func (s *sequence) char(r rune) {
	if s.fold != s.p.flags.fold {
		s.flush()
		s.fold = s.p.flags.fold
	}
	s.p.noteLiteral(r)
	s.text = appendChar(s.text, r)
}

func (p *parser) noteLiteral(r rune) {
	if p.SmartCase {
		p.sawLiteral, p.sawUpper = true, p.sawUpper || isUpper(r)
	}
}

func (s *sequence) flush() {
	if len(s.text) > 0 {
		s.items = append(s.items, s.p.literal(string(s.text), s.fold))
		s.text = s.text[:0]
	}
}

func (s *sequence) add(n *node) {
	s.items = slices.Grow(s.items, 4)
	s.flush()
	s.items = append(s.items, n)
}

// pop takes off the last item, for a repetition to apply to.
func (s *sequence) pop() *node {
	if len(s.text) > 0 {
		_, size := decodeLast(s.text, s.p.Bytes)
		last := string(s.text[len(s.text)-size:])
		s.text = s.text[:len(s.text)-size]
		return s.p.literal(last, s.fold)
	}
	if len(s.items) == 0 {
		return s.p.empty()
	}
	last := s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return last
}

func (s *sequence) finish() *node {
	if s.flush(); len(s.items) <= 1 {
		return s.pop()
	}
	return s.p.branch(concatNode, s.items...)
}
