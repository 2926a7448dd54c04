package regex

import "bytes"

// What is built for speed waits until the text searched so far repays it.
const (
	automatonAfter = 96   // bytes
	skippersAfter  = 2048 // bytes
)

// shortText bounds the bytes that a failed guess can waste time on.
const shortText = 4096

// need is how much a caller wants to know of a match.
type need uint8

const (
	needAny    need = iota // some place in the first matching line
	needSpan               // the start and the end
	needGroups             // those, and the groups in the backtracker's registers
)

// search returns the leftmost match, or -1, -1.
func (re *Regexp) search(b []byte, from int, n need) (start, end int) {
	if from > len(b) || re.anchored && from > 0 {
		return -1, -1
	}
	if re.lines != nil {
		return re.lines.find(&re.memory, b, from)
	}
	if re.program == nil {
		if start = re.literal.next(b, from); start < 0 {
			return -1, -1
		}
		return start, start + len(re.literal.text)
	}
	if re.searched < skippersAfter {
		re.warm(len(b) - from)
	}
	for from <= len(b) {
		first, text := re.candidate(b, from)
		if first < 0 {
			break
		}
		if start, end = re.searchFrom(text, first, n); end >= 0 {
			return start, end
		}
		from = len(text) + 1
	}
	return -1, -1
}

func (re *Regexp) warm(size int) {
	re.searched += size + 8
	m, t := &re.memory, re.tree
	if re.searched >= automatonAfter && re.forward == nil {
		re.alphabet = newAlphabet(m, t, re.program)
		re.forward = newDFA(re, re.program, false)
	}
	if re.searched >= skippersAfter {
		re.begin, re.inner = planSkippers(m, t)
		if least, most := t.width(t.root); least == most && least < maxWidth {
			re.width = int(least)
		}
		re.forward.skipper = re.begin
		re.forward.reset()
	}
}

// candidate rules out text by the literals that a match must hold. It returns
// the part of b to search next, or -1.
func (re *Regexp) candidate(b []byte, from int) (first int, text []byte) {
	if re.inner == nil {
		return from, b
	}
	first, text = -1, b
	if at := re.inner.next(b, from); at >= 0 {
		first, text = re.narrow(b, from, at)
	}
	if !re.inner.pays(b, from, first) {
		re.inner = nil
	}
	return first, text
}

// narrow returns the start of the line around at, and b up to its end. It
// leaves all of b without Lines, and the end of a long line unsought: seeking
// it for each of many matches would be quadratic.
func (re *Regexp) narrow(b []byte, from, at int) (first int, text []byte) {
	if !re.tree.Lines {
		return from, b
	}
	terminator := re.tree.terminator()
	if i := bytes.IndexByte(b[at:min(len(b), at+4096)], terminator); i >= 0 {
		b = b[:at+i]
	}
	return from + LineStart(b[from:at], terminator), b
}

func (re *Regexp) searchFrom(b []byte, from int, n need) (start, end int) {
	t := re.tree
	switch {
	case re.forward == nil || t.uses(endLastLine) && bytes.HasSuffix(b, []byte{'\n'}):
		return re.backtrack(b, from, n)
	case t.backtracks:
		return re.confirm(b, from, n)
	}
	grouped := n == needGroups || n == needSpan && t.keeps
	if grouped && !t.longest() && re.begin != nil && len(b)-from <= shortText {
		// The first candidate tends to match, and then one pass finds everything.
		if from = re.begin.next(b, from); from < 0 {
			return -1, -1
		}
		m := &re.backtracker
		m.prepare(b, from, len(b))
		if end = m.attempt(from, firstEnd); end >= 0 {
			return m.registers[0], end
		}
	}
	if end = re.forward.forward(b, from, n == needAny); end < 0 || n == needAny {
		return end, end
	}
	start = re.startOf(b, from, end)
	if m := &re.backtracker; grouped {
		m.prepare(b, start, end)
		m.attempt(start, goal(end))
		start = m.registers[0]
	}
	return start, end
}

// startOf returns where the leftmost match starts, given its end.
func (re *Regexp) startOf(b []byte, from, end int) int {
	switch start := end - re.width; {
	case re.anchored:
		return 0
	case re.width > 0 && (re.tree.Bytes || isASCII(b[start:end])):
		return start
	case re.backward == nil:
		re.backward = newDFA(re, compileTree(&re.memory, re.tree, true), true)
	}
	return re.backward.backward(b, from, end)
}

// confirm runs the backtracker on what the automaton cannot rule out.
func (re *Regexp) confirm(b []byte, from int, n need) (start, end int) {
	for from <= len(b) {
		at := re.forward.forward(b, from, true)
		if at < 0 {
			break
		}
		first, text := re.narrow(b, from, at)
		if start, end = re.backtrack(text, first, n); end >= 0 {
			return start, end
		}
		from = len(text) + 1
	}
	return -1, -1
}

// backtrack tries each start in turn.
func (re *Regexp) backtrack(b []byte, from int, n need) (start, end int) {
	m, g := &re.backtracker, firstEnd
	if n != needAny && re.tree.longest() {
		g = longestEnd
	}
	m.prepare(b, from, len(b))
	for start = from; ; {
		if re.begin != nil {
			if start = re.begin.next(b, start); start < 0 {
				break
			}
		}
		if end = m.attempt(start, g); end >= 0 {
			return min(m.registers[0], end), end
		}
		if start == len(b) || re.anchored {
			break
		}
		re.memory.account.Check()
		_, size := decode(b[start:], re.tree.Bytes)
		start = max(start+size, m.resume)
	}
	return -1, -1
}
