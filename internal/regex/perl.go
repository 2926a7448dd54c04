package regex

import (
	"slices"
	"strings"
)

// This file and perlescape.go read the Perl family: PCRE, Rust and Oniguruma.

func (p *parser) perlPattern() *node {
	for p.Syntax == Perl && p.at("(*") {
		if p.take("(*UCP)") {
			p.flags.unicode = true
		} else if !p.take("(*UTF)") && !p.take("(*UTF8)") && !p.take("(*NO_JIT)") {
			break
		}
	}
	if p.Syntax == Rust && p.at("(?-u)") && p.size == len(p.source)+1 {
		p.Bytes = true
	}
	n := p.perlAlternation(false)
	if p.more() {
		p.fail(unopenedGroup, p.pos, p.pos+1)
	}
	p.resolveReferences(n)
	return n
}

// resolveReferences checks the nodes that name a group, which may come later.
func (p *parser) resolveReferences(whole *node) {
	own := p.groups[p.firstGroup:]
	for _, n := range p.references {
		p.memory.account.Check()
		if n.text != "" {
			n.arg = int32(slices.IndexFunc(own, func(group *node) bool { return group.text == n.text }))
			if n.arg >= 0 {
				n.arg++
			}
		}
		if n.arg < 0 || int(n.arg) > len(own) || n.arg == 0 && n.kind != callNode {
			p.fail(noSuchGroup, 0, 0)
		}
		if n.arg == 0 {
			p.callees = append(p.callees, whole)
		} else if n.arg += int32(p.firstGroup); n.kind == callNode {
			p.callees = append(p.callees, p.groups[n.arg-1])
		}
		if n.kind == callNode {
			n.arg = int32(len(p.callees) - 1)
		}
	}
	p.references = nil
}

func (p *parser) perlAlternation(resetGroups bool) *node {
	return p.alternate(p.perlBranches(resetGroups))
}

// perlBranches reads up to a closing parenthesis. With resetGroups each branch
// numbers its groups from the same start.
func (p *parser) perlBranches(resetGroups bool) (branches []*node) {
	first, most := len(p.groups), len(p.groups)
	for more := true; more; more = p.take("|") {
		if resetGroups {
			p.groups = p.groups[:first]
		}
		branches = append(branches, p.perlBranch())
		if len(p.groups) < most {
			p.groups = p.groups[:most]
		}
		most = len(p.groups)
	}
	return branches
}

func (p *parser) perlBranch() *node {
	s := sequence{p: p}
	repeatable := false
	for p.skipComments(); p.more() && !p.at("|") && !p.at(")"); p.skipComments() {
		start := p.pos
		least, most, ok := p.perlQuantifier(repeatable)
		if !ok {
			repeatable = p.perlAtom(&s)
			continue
		}
		if !repeatable {
			p.fail(nothingToRepeat, start, start+1)
		}
		lazy := p.take("?")
		if !lazy && p.Syntax != Rust && p.take("+") {
			s.add(p.special(atomicNode, p.repeat(s.pop(), least, most, false)))
		} else {
			s.add(p.repeat(s.pop(), least, most, lazy != p.flags.ungreedy))
		}
		repeatable = p.Syntax != Perl
	}
	return s.finish()
}

func (p *parser) skipComments() {
	for {
		end := "\n"
		switch c := p.peek(); {
		case p.flags.freeSpacing && (c == ' ' || '\t' <= c && c <= '\r'):
			p.pos++
			continue
		case p.flags.freeSpacing && c == '#':
		case c == '(' && p.Syntax != Rust && p.at("(?#"):
			end = ")"
		default:
			return
		}
		_, after, closed := strings.Cut(p.rest(), end)
		if !closed && end == ")" {
			p.fail(unclosedGroup, p.pos, p.pos+1)
		}
		p.pos = len(p.source) - len(after)
	}
}

func (p *parser) perlQuantifier(repeatable bool) (least, most int, ok bool) {
	start := p.pos
	switch {
	case p.take("*"):
		return 0, unbounded, true
	case p.take("+"):
		return 1, unbounded, true
	case p.take("?"):
		return 0, 1, true
	case !p.take("{"):
		return 0, 0, false
	case p.Syntax == Rust && !repeatable:
		return 0, 0, true
	}
	least = p.count()
	most = least
	if least >= 0 && p.take(",") {
		most = p.count()
	}
	switch closed := least >= 0 && p.take("}"); {
	case !closed && p.Syntax != Rust:
		p.pos = start
		return 0, 0, false
	case least < 0 && p.more():
		p.fail(missingCount, p.pos, p.pos)
	case !closed:
		p.fail(unclosedCount, start, p.pos)
	case p.Syntax == Perl && max(least, most) > 65535, p.Syntax == Oniguruma && max(least, most) > 100000:
		p.fail(hugeCount, start, p.pos)
	case most != unbounded && most < least:
		p.fail(reversedCount, start, p.pos)
	}
	return least, most, true
}

// count reads a number of repetitions, which Rust lets spaces surround.
func (p *parser) count() int {
	for p.Syntax == Rust && p.take(" ") {
	}
	n := p.decimal()
	for p.Syntax == Rust && p.take(" ") {
	}
	return n
}

// perlAtom adds the next item to s and reports whether it can be repeated.
func (p *parser) perlAtom(s *sequence) bool {
	switch c := p.next(); c {
	case '.':
		if p.flags.dotAll {
			s.add(p.dot(""))
		} else {
			s.add(p.dot("\n"))
		}
	case '[':
		s.add(p.set(p.perlClass()))
	case '^':
		s.add(p.lineAssert(beginLine, beginText))
		return p.Syntax == Rust
	case '$':
		if p.Syntax == Rust {
			s.add(p.lineAssert(endLine, endText))
			return true
		}
		s.add(p.lineAssert(endLine, endLastLine))
		return false
	case '(':
		n := p.perlGroup()
		if n != nil {
			s.add(n)
		}
		return n != nil
	case '\\':
		p.perlEscape(s)
	default:
		p.perlChar(s, c)
	}
	return true
}

func (p *parser) perlChar(s *sequence, c rune) {
	if p.Syntax == Rust && p.Lines && c == rune(p.terminator()) {
		panic(rejection{ErrTerminator})
	}
	s.char(c)
}

// perlGroup reads what follows an opening parenthesis. It returns nil for a
// group that only sets flags.
func (p *parser) perlGroup() *node {
	open := p.pos - 1
	if p.Syntax != Rust && p.take("*") {
		return p.perlVerb(open)
	}
	if !p.take("?") {
		if p.flags.noCapture {
			return p.perlBody(open, p.flags, false)
		}
		return p.perlCapture(open, "")
	}
	for _, opener := range [...]string{"=", "!", "<=", "<!"} {
		if p.take(opener) {
			return p.perlLook(open, opener)
		}
	}
	switch {
	case p.take("P<"):
		return p.perlCapture(open, p.groupName(">"))
	case p.Syntax == Rust:
	case p.take("<"):
		return p.perlCapture(open, p.groupName(">"))
	case p.take("'"):
		return p.perlCapture(open, p.groupName("'"))
	case p.take(">"):
		return p.special(atomicNode, p.perlBody(open, p.flags, false))
	case p.take("|"):
		return p.perlBody(open, p.flags, true)
	case p.take("("):
		return p.perlCondition(open)
	case p.take("P="):
		return p.reference(p.special(backrefNode), ")")
	case p.take("R)"):
		return p.refer(p.special(callNode), 0, "")
	case p.take("&"), p.take("P>"), startsWithNumber(p.rest()):
		return p.reference(p.special(callNode), ")")
	}
	outer := p.flags
	if p.perlFlags(open) == ')' {
		return nil
	}
	return p.perlBody(open, outer, false)
}

func startsWithNumber(s string) bool {
	s = strings.TrimLeft(s, "+-")
	return s != "" && isDigit(rune(s[0]))
}

// perlBody reads the inside of a group, and then puts the outer flags back.
func (p *parser) perlBody(open int, outer flags, resetGroups bool) *node {
	return p.alternate(p.perlBodyBranches(open, outer, resetGroups))
}

func (p *parser) perlBodyBranches(open int, outer flags, resetGroups bool) []*node {
	p.enter()
	branches := p.perlBranches(resetGroups)
	if !p.take(")") {
		p.fail(unclosedGroup, open, open+1)
	}
	p.depth--
	p.flags = outer
	return branches
}

func (p *parser) perlCapture(open int, name string) *node {
	if name != "" && p.Syntax != Oniguruma {
		p.memory.account.Check()
		if slices.ContainsFunc(p.groups[p.firstGroup:], func(n *node) bool { return n != nil && n.text == name }) {
			p.fail(duplicateName, p.pos-1-len(name), p.pos-1)
		}
	}
	number := p.openGroup()
	return p.closeGroup(number, name, p.perlBody(open, p.flags, false))
}

func (p *parser) groupName(closer string) string {
	name, _, closed := strings.Cut(p.rest(), closer)
	word := wordClass(isAlnum)
	if !closed || name == "" || isDigit(rune(name[0])) || strings.ContainsFunc(name, func(r rune) bool { return !word.has(r) }) {
		p.fail(badName, p.pos, p.pos+1)
	}
	p.pos += len(name) + len(closer)
	return name
}

// reference reads the group that n refers to: a name, a number, or a number
// relative to this point.
func (p *parser) reference(n *node, closer string) *node {
	if !startsWithNumber(p.rest()) {
		return p.refer(n, 0, p.groupName(closer))
	}
	var number int
	switch opened := len(p.groups) - p.firstGroup; {
	case p.take("+"):
		number = opened + p.decimal()
	case p.take("-"):
		if number = opened + 1 - p.decimal(); number < 1 {
			number = -1
		}
	default:
		number = p.decimal()
	}
	if !p.take(closer) {
		p.fail(badName, p.pos, p.pos)
	}
	return p.refer(n, number, "")
}

func (p *parser) refer(n *node, number int, name string) *node {
	n.arg, n.text = int32(number), name
	p.references = append(p.references, n)
	return n
}

func (p *parser) perlLook(open int, opener string) *node {
	if p.Syntax == Rust {
		p.fail(noLookAround, open, p.pos)
	}
	branches := p.perlBodyBranches(open, p.flags, false)
	n := p.special(aheadNode, p.alternate(branches))
	n.negated = strings.HasSuffix(opener, "!")
	if opener[0] != '<' {
		return n
	}
	for _, branch := range branches {
		if least, most := p.width(branch); least != most && p.Syntax == Perl {
			p.fail(variableLookBehind, open, p.pos)
		}
	}
	least, most := p.width(n.subs[0])
	n.kind, n.min, n.max = behindNode, int32(least), int32(most)
	return n
}

func (p *parser) perlCondition(open int) *node {
	var look, target *node
	switch define := p.take("DEFINE)"); {
	case define:
		return p.repeat(p.perlBody(open, p.flags, false), 0, 0, false)
	case p.at("?=") || p.at("?!") || p.at("?<=") || p.at("?<!"):
		look = p.perlGroup()
	case p.take("<"):
		target = p.reference(p.special(conditionNode), ">)")
	default:
		target = p.reference(p.special(conditionNode), ")")
	}
	branches := append(p.perlBodyBranches(open, p.flags, false), p.empty())
	if len(branches) > 3 {
		p.fail(badCondition, open, p.pos)
	}
	if look != nil {
		opposite := p.node(*look)
		opposite.negated = !look.negated
		return p.branch(alternateNode, p.branch(concatNode, look, branches[0]), p.branch(concatNode, opposite, branches[1]))
	}
	n := p.special(conditionNode, branches[:2]...)
	n.arg, n.text = target.arg, target.text
	*target = *n
	return target
}

func (p *parser) perlVerb(open int) *node {
	switch {
	case p.take("F)"), p.take("FAIL)"):
		return p.set(charSet{})
	case p.take("SKIP)"):
		return p.special(skipNode)
	case isLetter(p.peek()):
		verb, _, _ := strings.Cut(p.rest(), ")")
		reject("the verb (*" + verb + ") is not supported")
	}
	p.fail(nothingToRepeat, open+1, open+2)
	return nil
}

// perlFlags reads inline flags, and returns the ) or : that ends them.
func (p *parser) perlFlags(open int) rune {
	for on := true; ; {
		if !p.more() {
			p.fail(unclosedGroup, open, open+1)
		}
		switch c := p.next(); {
		case c == ')' || c == ':':
			return c
		case c == '-' && on:
			on = false
		case c == 'i':
			p.flags.fold = on
		case c == 'm':
			p.flags.multiline = on
		case c == 's':
			p.flags.dotAll = on
		case c == 'x':
			p.flags.freeSpacing = on
		case c == 'U' && p.Syntax != Oniguruma:
			p.flags.ungreedy = on
		case c == 'u' && p.Syntax == Rust:
			p.flags.unicode = on
		case c == 'n' && p.Syntax == Perl:
			p.flags.noCapture = on
		case c == '^' && p.Syntax == Perl:
			p.flags = flags{ungreedy: p.flags.ungreedy, unicode: p.flags.unicode}
		default:
			p.fail(badFlag, p.pos-1, p.pos)
		}
	}
}
