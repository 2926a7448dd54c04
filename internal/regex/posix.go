package regex

import "strings"

// The messages of glibc.
const (
	badPattern    = "Invalid regular expression"
	badCollation  = "Invalid collation character"
	badClass      = "Invalid character class name"
	badEscape     = "Trailing backslash"
	badReference  = "Invalid back reference"
	openBracket   = "Unmatched [, [^, [:, [., or [="
	openParen     = `Unmatched ( or \(`
	closeParen    = `Unmatched ) or \)`
	openBrace     = `Unmatched \{`
	badInterval   = `Invalid content of \{\}`
	badRange      = "Invalid range end"
	badRepetition = "Invalid preceding regular expression"
	tooBig        = "Regular expression too big"
	bareClass     = "character class syntax is [[:space:]], not [:space:]"
)

const maxPosixCount = 32767

// extended reports whether ( ) | and { are operators without a backslash.
func (p *parser) extended() bool { return p.Syntax == Extended || p.Syntax == Awk }

// operator returns the operator at the cursor, under its Extended spelling,
// and its length. It returns 0 for anything else.
func (p *parser) operator() (op rune, size int) {
	op, size = p.peek(), 1
	if op == '\\' && p.pos+1 < len(p.source) {
		op, size = rune(p.source[p.pos+1]), 2
	}
	bare := p.extended()
	switch op {
	case '*':
		bare = true
	case '+', '?':
		bare = p.Syntax != Basic
	case '{', '}':
		if p.Syntax == Emacs {
			return 0, 0
		}
	case '(', ')', '|':
	default:
		return 0, 0
	}
	if bare != (size == 1) {
		return 0, 0
	}
	return op, size
}

func (p *parser) takeOperator(want rune) bool {
	op, size := p.operator()
	if op == want {
		p.pos += size
	}
	return op == want
}

func (p *parser) posixAlternation() *node {
	before := p.closed
	first := p.posixBranch()
	if op, _ := p.operator(); op != '|' {
		return first
	}
	branches := []*node{first}
	for p.takeOperator('|') {
		// A back-reference cannot name a group of another branch.
		others := p.closed
		p.closed = before
		branches = append(branches, p.posixBranch())
		p.closed |= others
	}
	return p.alternate(branches)
}

// What came last in a branch decides what a repetition operator means.
type precedent uint8

const (
	afterNothing precedent = iota
	afterAnchor
	afterAtom
	afterRepetition
)

func (p *parser) posixBranch() *node {
	s := sequence{p: p}
	last := afterNothing
	for start := p.pos; p.more(); {
		op, size := p.operator()
		if op == '|' || op == ')' && p.depth > 0 {
			break
		}
		atStart := p.pos == start
		p.pos += size
		switch op {
		case 0:
			last = p.posixAtom(&s, atStart, last)
		case '*', '+', '?', '{':
			last = p.posixRepetition(&s, op, last)
		case '(':
			s.add(p.posixGroup())
			last = afterAtom
		default:
			if op == ')' && (!p.extended() || p.Sed) {
				reject(closeParen)
			}
			s.char(op)
			last = afterAtom
		}
	}
	return s.finish()
}

func (p *parser) posixGroup() *node {
	p.enter()
	number := p.openGroup()
	body := p.posixAlternation()
	if !p.takeOperator(')') {
		reject(openParen)
	}
	p.depth--
	p.closed |= 1 << (number - p.firstGroup)
	return p.closeGroup(number, "", body)
}

func (p *parser) posixRepetition(s *sequence, op rune, last precedent) precedent {
	leading := last <= afterAnchor
	switch {
	case p.Syntax == Basic && p.Sed && (leading && op == '{' || last == afterRepetition && (op == '*' || op == '{')),
		p.Syntax == Extended && !p.Grep && leading:
		reject(badRepetition)
	case leading && p.Syntax != Extended:
		s.char(op)
		return afterAtom
	case leading && p.GrepExtents:
		return last
	}
	least, most, name := 0, unbounded, string(op)
	switch op {
	case '+':
		least = 1
	case '?':
		most = 1
	case '{':
		var ok bool
		if least, most, ok = p.posixInterval(leading); !ok {
			s.char(op)
			return afterAtom
		}
		name = "{...}"
	}
	s.add(p.repeat(s.pop(), least, most, false))
	if last == afterNothing {
		p.warnings = append(p.warnings, name+" at start of expression")
		if op != '{' {
			return afterNothing
		}
	}
	return afterRepetition
}

// posixInterval reads the rest of {m,n}. Where a malformed one is plain text,
// it reports false and leaves the cursor.
func (p *parser) posixInterval(leading bool) (least, most int, ok bool) {
	start := p.pos
	least = p.decimal()
	most = least
	if p.take(",") {
		least, most = max(least, 0), p.decimal()
	}
	closed := p.takeOperator('}')
	switch valid := closed && least >= 0 && (most == unbounded || least <= most); {
	case valid && max(least, most) > maxPosixCount:
		reject(tooBig)
	case valid:
		return least, most, true
	case (p.Syntax == Awk || p.Syntax == Extended && p.Grep) && (leading || !closed && !p.at(",")):
		p.pos = start
		return 0, 0, false
	case !closed && !strings.Contains(p.rest(), ",") && !strings.Contains(p.rest(), p.intervalEnd()):
		reject(openBrace)
	}
	reject(badInterval)
	return
}

func (p *parser) intervalEnd() string {
	if p.extended() {
		return "}"
	}
	return `\}`
}

func (p *parser) posixAtom(s *sequence, atStart bool, last precedent) precedent {
	anchor := func(n *node) precedent {
		s.add(n)
		return min(last, afterAnchor)
	}
	switch c := p.next(); {
	case c == '.':
		s.add(p.dot(p.posixExcluded()))
	case c == '[':
		s.add(p.set(p.posixBracket()))
	case c == '^' && (atStart || p.extended()):
		return anchor(p.lineAssert(beginLine, beginText))
	case c == '$' && (p.extended() || p.atBranchEnd()):
		return anchor(p.lineAssert(endLine, endText))
	case c != '\\':
		s.char(c)
	case !p.more():
		reject(badEscape)
	default:
		if a, ok := p.posixAssertion(); ok {
			return anchor(p.assert(a))
		}
		p.posixEscape(s)
	}
	return afterAtom
}

// posixExcluded returns what . and [^a] do not match.
func (p *parser) posixExcluded() string {
	if p.Multiline {
		return "\n"
	}
	return ""
}

func (p *parser) atBranchEnd() bool {
	op, _ := p.operator()
	return !p.more() || op == '|' || op == ')'
}

func (p *parser) posixAssertion() (assertion, bool) {
	letters := "`'bB<>"
	if p.Syntax == Awk {
		letters = "`'yB<>"
	}
	i := strings.IndexByte(letters, p.source[p.pos])
	if i < 0 {
		return 0, false
	}
	p.pos++
	return [...]assertion{beginText, endText, wordBoundary, notWordBoundary, wordStart, wordEnd}[i], true
}

func (p *parser) posixEscape(s *sequence) {
	switch c := p.peek(); {
	case c|0x20 == 'w' || c|0x20 == 's':
		p.pos++
		set := p.wordSet()
		if c|0x20 == 's' {
			set, _ = posixClass("space")
		}
		if c < 'a' {
			set = p.complement(set)
		}
		s.add(p.set(set))
	case p.Syntax == Awk:
		s.char(p.awkEscape())
	case '1' <= c && c <= '9':
		p.pos++
		if p.closed>>(c-'0')&1 == 0 {
			reject(badReference)
		}
		n := p.special(backrefNode)
		n.arg = int32(p.firstGroup) + c - '0'
		s.add(n)
	default:
		s.char(p.next())
	}
}

// awkEscape reads what follows a backslash as in an awk string.
func (p *parser) awkEscape() rune {
	if value := p.number(8, 3); value >= 0 {
		return byteChar(rune(value & 0xff))
	}
	c := p.next()
	if control, ok := controlEscape(c); ok {
		return control
	}
	if c == 'x' {
		if value := p.number(16, 2); value >= 0 {
			return byteChar(rune(value))
		}
	}
	return c
}

func (p *parser) posixBracket() charSet {
	negated := p.take("^")
	if !p.more() {
		reject(badPattern)
	}
	var b setBuilder
	start, simple := p.pos, true
	for p.pos == start || !p.take("]") {
		if p.at("-") && p.pos > start && !p.at("-]") && len(p.rest()) > 1 {
			reject(badRange)
		}
		first := p.posixMember(&b)
		last := first
		if first != noChar && p.at("-") && !p.at("-]") {
			p.pos++
			if last = p.posixMember(&b); last == noChar || last < first && p.Syntax != Emacs {
				reject(badRange)
			}
		}
		if simple = simple && first == last && first != noChar; first != noChar && first <= last {
			b.addRange(first, last)
		}
	}
	if body := p.source[start : p.pos-1]; simple && (p.Grep || p.Sed) &&
		body[0] == ':' && body[len(body)-1] == ':' && strings.Trim(body, ":") != "" {
		reject(bareClass)
	}
	set := p.cased(b.build())
	if !negated {
		return set
	}
	if p.Multiline {
		set.ascii.add('\n')
	}
	return p.complement(set)
}

// posixMember reads a character of a bracket expression, or adds a class to b
// and returns noChar.
func (p *parser) posixMember(b *setBuilder) rune {
	if !p.more() {
		reject(openBracket)
	}
	p.memory.charge(16)
	if !p.at("[.") && !p.at("[=") && (!p.at("[:") || p.Syntax == Emacs) {
		c := p.next()
		if c == '\\' && p.Syntax == Awk && p.more() {
			return p.awkEscape()
		}
		return c
	}
	kind := p.source[p.pos+1]
	name, _, closed := strings.Cut(p.source[p.pos+2:], string(kind)+"]")
	if !closed {
		reject(openBracket)
	}
	p.pos += len(name) + 4
	if kind == ':' {
		set, ok := posixClass(name)
		if !ok {
			reject(badClass)
		}
		b.addSet(set)
		return noChar
	}
	if len(name) != 1 {
		reject(badCollation)
	}
	c := byteChar(rune(name[0]))
	if kind == '=' {
		b.addRange(c, c)
		return noChar
	}
	return c
}
