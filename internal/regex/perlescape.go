package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// perlEscape reads what follows a backslash outside a class.
func (p *parser) perlEscape(s *sequence) {
	if p.Syntax != Rust && p.take(`Q`) {
		for p.more() && !p.take(`\E`) {
			s.char(p.next())
		}
	} else if p.Syntax != Rust && p.take("E") {
		return
	} else if n := p.perlNodeEscape(); n != nil {
		s.add(n)
	} else if set, ok := p.perlSetEscape(); ok {
		s.add(p.set(set))
	} else {
		p.perlChar(s, p.perlCharEscape())
	}
}

// perlNodeEscape reads an escape that has no meaning in a class, or returns nil.
func (p *parser) perlNodeEscape() *node {
	start := p.pos
	switch {
	case p.take("b"):
		return p.assert(wordBoundary)
	case p.take("B"):
		return p.assert(notWordBoundary)
	case p.take("A"):
		return p.assert(beginText)
	case p.take("z"):
		return p.assert(endText)
	case p.Syntax == Rust:
		if isDigit(p.peek()) {
			p.fail(noBackReference, start-1, start+1)
		}
	case p.take("Z"):
		return p.assert(endLastLine)
	case p.take("G"):
		return p.special(resumeNode)
	case p.take("K"):
		p.keeps = true
		return p.branch(keepNode)
	case p.take("N"):
		return p.dot("\n")
	case p.take("R"):
		return p.special(atomicNode, p.branch(alternateNode, p.literal("\r\n", false), p.set(verticalSpace())))
	case p.take("X"):
		marks, _ := unicodeClass("M")
		cluster := p.branch(concatNode, p.dot(""), p.repeat(p.set(marks), 0, unbounded, false))
		return p.special(atomicNode, p.branch(alternateNode, p.literal("\r\n", false), cluster))
	case p.take("k<"):
		return p.reference(p.special(backrefNode), ">")
	case p.take("k'"):
		return p.reference(p.special(backrefNode), "'")
	case p.take("k{"), p.take("g{"):
		return p.reference(p.special(backrefNode), "}")
	case p.take("g<"):
		return p.reference(p.special(callNode), ">")
	case p.take("g'"):
		return p.reference(p.special(callNode), "'")
	case p.take("g"):
		return p.reference(p.special(backrefNode), "")
	case isDigit(p.peek()) && !p.at("0"):
		if number := p.decimal(); number < 10 || number <= len(p.groups)-p.firstGroup || p.source[start] >= '8' {
			return p.refer(p.special(backrefNode), number, "")
		}
		p.pos = start // an octal escape
	}
	return nil
}

func verticalSpace() charSet {
	return charSet{asciiRanges("\n\r"), func(r rune) bool { return r == 0x85 || r == 0x2028 || r == 0x2029 }}
}

// perlSetEscape reads an escape that stands for a set, if one comes next.
func (p *parser) perlSetEscape() (set charSet, ok bool) {
	c := p.peek()
	switch letter := c | 0x20; {
	case letter == 'w':
		set = p.wordSet()
	case letter == 'd':
		set = charSet{asciiRanges("09"), unicode.IsDigit}
	case letter == 's':
		set = charSet{asciiRanges("\t\r  "), unicode.IsSpace}
	case letter == 'h' && p.Syntax == Perl:
		set = charSet{asciiRanges("\t\t  "), func(r rune) bool { return unicode.Is(unicode.Zs, r) }}
	case letter == 'v' && p.Syntax == Perl:
		set = verticalSpace()
	case letter != 'p':
		return set, false
	}
	switch p.pos++; c | 0x20 {
	case 'p':
		set = p.perlProperty()
	case 'd', 's':
		if !p.flags.unicode {
			set.wide = nil
		}
	}
	if c < 'a' {
		set = p.complement(set)
	}
	return set, true
}

func (p *parser) perlProperty() charSet {
	start := p.pos - 2
	var name string
	if p.take("{") {
		var closed bool
		if name, _, closed = strings.Cut(p.rest(), "}"); !closed {
			p.fail(unknownProperty, start, len(p.source))
		}
		p.pos += len(name) + 1
	} else if p.more() {
		name = string(p.next())
	}
	name, negated := strings.CutPrefix(name, "^")
	p.memory.account.Check()
	set, ok := unicodeClass(name)
	if !ok {
		p.fail(unknownProperty, start, p.pos)
	}
	if p.Syntax == Rust {
		set = p.cased(set)
	}
	if negated {
		return p.complement(set)
	}
	return set
}

// perlCharEscape reads an escape that stands for one character.
func (p *parser) perlCharEscape() rune {
	start := p.pos - 1
	if !p.more() {
		p.fail(trailingBackslash, start, p.pos)
	}
	rust := p.Syntax == Rust
	if value := p.number(8, 3); value >= 0 && !rust {
		return p.codePoint(value, start)
	}
	p.pos = start + 1
	c := p.next()
	if control, ok := controlEscape(c); ok && (c != 'b' || !rust) {
		return control
	}
	switch {
	case c == 'x':
		return p.numericEscape(16, 2, start)
	case c == 'u' && rust:
		return p.numericEscape(16, 4, start)
	case c == 'U' && rust:
		return p.numericEscape(16, 8, start)
	case rust:
		if !strings.ContainsRune(`\.+*?()|[]{}^$#&-~`, c) && (c != ' ' || !p.flags.freeSpacing) {
			p.fail(unknownEscape, start, p.pos)
		}
	case c == 'o' && p.at("{"):
		return p.numericEscape(8, 0, start)
	case c == 'e':
		return 0x1b
	case c == 'c' && p.more():
		return unicode.ToUpper(p.next())&0x7f ^ 0x40
	case isLetter(c) && p.Syntax == Perl:
		p.fail(unknownEscape, start, p.pos)
	}
	return c
}

// numericEscape reads that many digits, or any number of them in braces.
func (p *parser) numericEscape(base, digits, start int) rune {
	if p.take("{") {
		value := p.number(base, len(p.source))
		if value < 0 || !p.take("}") {
			p.fail(badCodePoint, start, p.pos)
		}
		return p.codePoint(value, start)
	}
	first := p.pos
	value := max(p.number(base, digits), 0)
	if p.Syntax == Rust && p.pos-first < digits {
		p.fail(badCodePoint, start, p.pos)
	}
	return p.codePoint(value, start)
}

func (p *parser) codePoint(value, start int) rune {
	bytewise := p.Bytes || p.Syntax == Rust && !p.flags.unicode
	if !utf8.ValidRune(rune(value)) || bytewise && value > 0xff {
		p.fail(badCodePoint, start, p.pos)
	}
	if bytewise {
		return byteChar(rune(value))
	}
	return rune(value)
}

// perlClass reads what follows an opening bracket.
func (p *parser) perlClass() charSet {
	open := p.pos - 1
	if name, _ := p.className(open); name != "" && p.Syntax == Perl {
		p.fail(classOutsideBrackets, open, p.pos)
	}
	outerDepth := p.depth
	p.enter()
	negated := p.take("^")
	set := p.perlUnion(open, p.pos)
	for !p.take("]") {
		p.enter() // each operation wraps the test of the last
		operator := p.source[p.pos]
		p.pos += 2
		switch other := p.perlUnion(open, 0); operator {
		case '&':
			set = set.intersect(other)
		case '-':
			set = set.intersect(other.complement(anyChar))
		default:
			set = set.symmetricDifference(other)
		}
	}
	if p.depth = outerDepth; negated {
		return p.complement(set)
	}
	return set
}

// perlUnion reads members up to the closing bracket or a set operator. The one
// at first may be a bracket.
func (p *parser) perlUnion(open, first int) charSet {
	var b, uncased setBuilder
	for p.pos == first || !p.at("]") && !p.atSetOperator() {
		if p.Syntax != Rust && p.take(`\Q`) {
			for p.more() && !p.take(`\E`) {
				p.memory.charge(16)
				c := p.next()
				b.addRange(c, c)
			}
			continue
		}
		start := p.pos
		low := p.perlMember(&uncased, open)
		high := low
		if p.at("-") && !p.at("-]") && !p.atSetOperator() && (low != noChar || p.Syntax != Oniguruma) {
			p.pos++
			if high = p.perlMember(&uncased, open); low == noChar || high == noChar {
				p.fail(classInRange, start, p.pos)
			} else if high < low {
				p.fail(reversedRange, start, p.pos)
			}
		}
		if low != noChar {
			p.noteLiteral(low)
			p.noteLiteral(high)
			b.addRange(low, high)
		}
	}
	uncased.addSet(p.cased(b.build()))
	return uncased.build()
}

func (p *parser) atSetOperator() bool {
	return p.Syntax == Rust && (p.at("&&") || p.at("--") || p.at("~~"))
}

// className returns the name in a [:name:] that starts at that position.
func (p *parser) className(at int) (name string, negated bool) {
	rest, ok := strings.CutPrefix(p.source[at:], "[:")
	rest, negated = strings.CutPrefix(rest, "^")
	if end := strings.IndexFunc(rest, func(r rune) bool { return !isLetter(r) }); ok && end > 0 && strings.HasPrefix(rest[end:], ":]") {
		return rest[:end], negated
	}
	return "", false
}

// perlMember reads a character of a class, or adds a set to b and returns noChar.
func (p *parser) perlMember(b *setBuilder, open int) rune {
	if p.Syntax == Rust {
		p.skipComments()
	}
	if !p.more() {
		p.fail(unclosedClass, open, open+1)
	}
	p.memory.charge(64)
	if set, ok := p.perlNamedClass(); ok {
		b.addSet(set)
		return noChar
	}
	switch c := p.next(); {
	case c == '[' && p.Syntax == Rust:
		b.addSet(p.perlClass())
		return noChar
	case c != '\\':
		return c
	}
	if set, ok := p.perlSetEscape(); ok {
		b.addSet(set)
		return noChar
	}
	return p.perlCharEscape()
}

func (p *parser) perlNamedClass() (charSet, bool) {
	name, negated := p.className(p.pos)
	set, ok := posixClass(name)
	if name == "word" || name == "ascii" {
		set, ok = unicodeClass(name)
	}
	if !ok {
		if name != "" && p.Syntax != Rust {
			p.fail(unknownClass, p.pos, p.pos)
		}
		return set, false
	}
	p.pos += strings.Index(p.rest(), ":]") + 2
	if !p.flags.unicode || p.Syntax == Rust {
		set.wide = nil
	}
	if set = p.cased(set); negated {
		set = p.complement(set)
	}
	return set, true
}
