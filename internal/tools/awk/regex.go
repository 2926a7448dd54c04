package awk

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

func (m *machine) regexOptions(ignoreCase bool) regex.Options {
	return regex.Options{Syntax: regex.Awk, IgnoreCase: ignoreCase, Bytes: !m.utf8}
}

// regex compiles a pattern that is made at run time.
func (m *machine) regex(pattern string) *regex.Regexp {
	re, err := m.patterns.Compile(&m.c.Account, pattern, m.regexOptions(m.ignoreCase))
	if err != nil {
		m.fatal("invalid regexp: %v: /%s/", err, pattern)
	}
	return re
}

// regexOf is regex for an argument, which may know its literal.
func (m *machine) regexOf(v value) *regex.Regexp {
	if v.kind() == kindRegex && v.n > 0 {
		return m.literals[int(v.n)-1]()
	}
	return m.regex(m.string(v))
}

// literalRegex compiles a constant pattern, and again when IGNORECASE asks for that.
func (m *machine) literalRegex(n *node) func() *regex.Regexp {
	compile := func(ignoreCase bool) *regex.Regexp {
		re, err := regex.Compile(&m.c.Account, n.text, m.regexOptions(ignoreCase))
		if err != nil {
			m.errorAt(n.pos, "%v: /%s/", err, n.text)
		}
		return re
	}
	exact := compile(false)
	var folded *regex.Regexp
	return func() *regex.Regexp {
		if !m.ignoreCase {
			return exact
		}
		if folded == nil {
			folded = compile(true)
		}
		return folded
	}
}

// checkEscapes warns of escapes such as \d, which other dialects have.
func (m *machine) checkEscapes(pattern string, pos int) {
	for i := 0; i+1 < len(pattern); i++ {
		if pattern[i] != '\\' {
			continue
		}
		if i++; strings.IndexByte("abfnrtvx0123456789yBsSwW<>`'{}()|*+?.^$\\[]/-", pattern[i]) < 0 {
			m.warnOnce(pos, "regexp escape sequence `\\"+pattern[i:i+1]+"' is not a known regexp operator")
		}
	}
}

// patternArgument compiles an argument where /re/ means the pattern and not a match of it.
func (m *machine) patternArgument(n *node) valueFunc {
	if n.op != opRegex {
		return m.value(n)
	}
	m.literals = append(m.literals, m.literalRegex(n))
	v := textOf(kindRegex, n.text)
	v.n = float64(len(m.literals))
	return constant(v)
}

func builtinMatch(m *machine, args []value) value {
	s, re := m.string(args[0]), m.regexOf(args[1])
	var start, end int
	if len(args) > 2 {
		start, end = m.matchGroups(re, s, args[2].array())
	} else {
		start, end = re.Find(tool.Bytes(s), 0)
	}
	if m.matchStart == nil {
		m.matchStart, m.matchLength = m.global("RSTART"), m.global("RLENGTH")
	}
	if *m.matchStart, *m.matchLength = number(0), number(-1); start >= 0 {
		*m.matchStart, *m.matchLength = integer(m.length(s[:start])+1), integer(m.length(s[start:end]))
	}
	return *m.matchStart
}

func (m *machine) matchGroups(re *regex.Regexp, s string, groups *array) (start, end int) {
	groups.clear()
	match := re.Submatch(tool.Bytes(s), 0, m.offsets)
	if match == nil {
		return -1, -1
	}
	m.offsets = match
	for i := 0; i < len(match); i += 2 {
		if match[i] < 0 {
			continue
		}
		group := s[match[i]:match[i+1]]
		*m.element(groups, integerKey(i/2)) = input(group)
		describe := func(property string, n int) {
			name := [...]value{text(strconv.Itoa(i / 2)), text(property)}
			m.set(groups, m.concat(name[:], m.subscriptSeparator).raw(), integer(n))
		}
		describe("start", m.length(s[:match[i]])+1)
		describe("length", m.length(group))
	}
	return match[0], match[1]
}

// substitution compiles sub and gsub.
func (m *machine) substitution(n *node) numberFunc {
	subject := &node{op: opField, local: -1, kids: []*node{{op: opNumber, local: -1}}}
	if len(n.kids) > 2 {
		subject = n.kids[2]
	}
	args, t, global := []valueFunc{m.patternArgument(n.kids[0]), m.value(n.kids[1])}, m.target(subject), n.text == "gsub"
	return func() float64 {
		base := m.pushAll(args)
		cell := t.open()
		m.at = n.pos
		result, count := m.substitute(m.stack[base], m.stack[base+1], m.string(*cell), global)
		if count > 0 {
			t.store(cell, result)
		}
		m.popTo(base)
		return float64(count)
	}
}

func (m *machine) substitute(pattern, replacement value, s string, global bool) (value, int) {
	r := replacer{re: m.regexOf(pattern), template: m.string(replacement), occurrence: 1}
	if global {
		r.occurrence = 0
	}
	return m.replace(&r, s)
}

func builtinGensub(m *machine, args []value) value {
	r := replacer{re: m.regexOf(args[0]), template: m.string(args[1]), hasGroups: true}
	if how := m.string(args[2]); how == "" || how[0]|0x20 != 'g' {
		if r.occurrence = args[2].int(); r.occurrence < 1 {
			m.warnAt(m.at, "gensub: third argument `%s' treated as 1", how)
			r.occurrence = 1
		}
	}
	var s string
	if len(args) > 3 {
		s = m.string(args[3])
	} else {
		s = m.recordText()
	}
	result, _ := m.replace(&r, s)
	return result
}

// replacer is one call of sub, gsub or gensub.
type replacer struct {
	re         *regex.Regexp
	template   string
	occurrence int  // the match to replace; 0 for all
	hasGroups  bool // the template follows gensub's rules
}

func (m *machine) replace(r *replacer, s string) (result value, replaced int) {
	literal := strings.IndexByte(r.template, '&') < 0 && strings.IndexByte(r.template, '\\') < 0
	out, copied, seen, lastEnd := m.buffer[:0], 0, 0, -1
	for from := 0; from <= len(s); {
		m.c.Check()
		match := m.findMatch(r.re, s, from, r.hasGroups && !literal)
		if match == nil {
			break
		}
		start, end := match[0], match[1]
		if from = end; start == end {
			if from += m.charSize(s[end:]); start == lastEnd {
				continue
			}
		}
		if seen, lastEnd = seen+1, end; seen < r.occurrence {
			continue
		}
		if out = m.appendString(out, s[copied:start]); literal {
			out = m.appendString(out, r.template)
		} else {
			out = m.expand(out, r, s, match)
		}
		if copied, replaced = end, replaced+1; r.occurrence > 0 {
			break
		}
	}
	if replaced == 0 {
		return text(s), 0
	}
	m.buffer = out
	result, space := m.newString(len(out) + len(s) - copied)
	copy(space[copy(space, out):], s[copied:])
	return result, replaced
}

func (m *machine) findMatch(re *regex.Regexp, s string, from int, groups bool) (match []int) {
	if groups {
		match = re.Submatch(tool.Bytes(s), from, m.offsets)
	} else if start, end := re.Find(tool.Bytes(s), from); start >= 0 {
		match = append(m.offsets[:0], start, end)
	}
	if cap(match) > cap(m.offsets) {
		m.offsets = match
	}
	return match
}

// expand appends the template for one match.
func (m *machine) expand(out []byte, r *replacer, s string, match []int) []byte {
	for t := r.template; t != ""; {
		part, size := t[:1], 1
		switch {
		case t[0] == '&':
			part = s[match[0]:match[1]]
		case t[0] != '\\' || len(t) == 1:
		case r.hasGroups && isDigit(t[1]):
			part, size = "", 2
			if g := 2 * int(t[1]-'0'); g < len(match) && match[g] >= 0 {
				part = s[match[g]:match[g+1]]
			}
		case r.hasGroups || t[1] == '&':
			part, size = t[1:2], 2
		case strings.HasPrefix(t, `\\\&`), strings.HasPrefix(t, `\\\\`):
			part, size = t[2:4], 4
		case strings.HasPrefix(t, `\\&`):
			size = 2
		}
		out, t = m.appendString(out, part), t[size:]
	}
	return out
}
