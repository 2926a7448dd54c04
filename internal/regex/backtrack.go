package regex

import (
	"bytes"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
)

const (
	// maxSteps bounds one attempt, beyond a share for each byte of the text.
	maxSteps, stepsPerByte = 50_000_000, 100
	pollSteps              = 1 << 14
)

type frameKind uint8

const (
	frameRetry   frameKind = iota // go on at pc and pos
	frameRestore                  // put pos back into register pc
	frameShorter                  // give back a character of the opStar at pc, down to floor
	frameFurther                  // step back once more for the opBack at pc, up to floor times
	frameTurn                     // take another turn of the lazy opLoop at pc
	frameCall                     // the opCall at pc; the registers follow as frameRestore
	frameSkip                     // give up this start, and resume at pos
)

type frame struct {
	kind       frameKind
	pc         int32
	pos, floor int
}

// backtracker tries the ways through a program in order of preference. It
// finds the groups of a match, decides what an automaton cannot, and spares
// short texts the building of one.
//
// Once a search has taken too many steps, a memo keeps it from trying anything
// twice, so a program that an automaton could run takes linear time. The memo
// is no use inside look-around or with back-references; maxSteps holds those.
type backtracker struct {
	*tree
	program *program
	memory  *memory

	text       []byte
	from, stop int // the search began at from, and takes no character past stop
	resume     int // the next start, if (*SKIP) moved it
	registers  []int
	best       []int // the registers of the longest match so far
	stack      []frame
	depth      int

	steps, nextPoll         int
	memoAfter, attemptBegan int      // counts of steps
	memo                    []uint64 // empty until it is needed
}

func (m *backtracker) prepare(text []byte, from, stop int) {
	m.text, m.from, m.stop = text, from, stop
	if m.registers == nil {
		m.registers = grow(m.memory, m.registers, int(m.program.registers))[:m.program.registers]
	}
	for i := range m.registers {
		m.registers[i] = -1
	}
	m.stack, m.memo, m.depth = m.stack[:0], m.memo[:0], 0
	span := stop - from + 1
	m.steps, m.memoAfter = 0, 64+8*span+span*int(m.program.branches)/64
	m.nextPoll = min(m.memoAfter, pollSteps)
}

// A goal says which way through the program ends a run.
type goal int

const (
	firstEnd   goal = -1 - iota // a goal of zero or more is the place to end at
	longestEnd                  // try every way
)

// attempt matches at start and returns the end, or -1. A match leaves its
// groups in the registers.
func (m *backtracker) attempt(start int, g goal) int {
	m.registers[0], m.resume, m.attemptBegan = start, 0, m.steps
	end := m.run(m.program.start, start, g)
	if end >= 0 && g == longestEnd {
		copy(m.registers, m.best)
	}
	m.registers[1] = end
	return end
}

func (m *backtracker) poll() {
	m.memory.account.Check()
	m.nextPoll = m.steps + pollSteps
	span := m.stop - m.from + 1
	if m.backtracks && m.steps-m.attemptBegan > maxSteps+stepsPerByte*span {
		budget.Unwind(ErrBacktrack)
	}
	if m.steps >= m.memoAfter && len(m.memo) == 0 && !m.stateful {
		m.memo = zeroed(m.memory, m.memo, span*int(m.program.branches)/64+1)
	}
}

func (m *backtracker) remembers() bool { return len(m.memo) > 0 && m.depth == 0 }

// seen notes a visit to a branch in the memo, and reports an earlier one.
func (m *backtracker) seen(in *inst, pos int) bool {
	i := int(in.extra)*(m.stop-m.from+1) + pos - m.from
	seen := m.memo[i/64]>>(i%64)&1 != 0
	m.memo[i/64] |= 1 << (i % 64)
	return seen
}

func (m *backtracker) push(f frame) {
	if len(m.stack) == cap(m.stack) {
		m.stack = grow(m.memory, m.stack, 1)
	}
	m.stack = append(m.stack, f)
}

func (m *backtracker) set(register int32, value int) {
	m.push(frame{kind: frameRestore, pc: register, pos: m.registers[register]})
	m.registers[register] = value
}

// run matches from pc at pos and returns the end, or -1. A failure leaves the
// stack and the registers as they were.
func (m *backtracker) run(pc int32, pos int, g goal) int {
	insts, text, base, longest := m.program.insts, m.text[:m.stop], len(m.stack), -1
	for {
		if m.steps++; m.steps >= m.nextPoll {
			m.poll()
		}
		in := &insts[pc]
		next, ok := in.next, true
		switch in.op {
		case opChar:
			if in.arg < utf8.RuneSelf {
				// A literal goes round this loop, which is tighter than the outer one.
				for ; ; in, m.steps = &insts[next], m.steps+1 {
					ok, next = pos < len(text) && rune(text[pos]) == in.arg, in.next
					if pos++; !ok || insts[next].op != opChar || insts[next].arg >= utf8.RuneSelf {
						break
					}
				}
				break
			}
			fallthrough
		case opFold, opSet:
			if ok = pos < len(text); ok {
				r, size := decode(text[pos:], m.Bytes)
				pos += size
				switch in.op {
				case opSet:
					ok = m.sets[in.arg].has(r)
				case opFold:
					ok = foldChar(r) == in.arg
				default:
					ok = r == in.arg
				}
			}
		case opStar:
			pos, ok = m.star(pc, pos)
		case opSplit:
			if ok = !m.remembers() || !m.seen(in, pos); ok {
				m.push(frame{kind: frameRetry, pc: in.arg, pos: pos})
			}
		case opSave:
			m.set(in.arg, pos)
		case opAssert:
			ok = m.holds(assertion(in.arg), pos)
		case opMatch:
			switch {
			case m.depth == 0 && m.NotEmpty && pos == m.registers[0]:
			case g == firstEnd || goal(pos) == g:
				return pos
			case g == longestEnd && pos > longest:
				m.best = append(grow(m.memory, m.best[:0], len(m.registers)), m.registers...)
				if longest = pos; pos == len(text) {
					return pos
				}
			}
			ok = false
		default:
			next, pos, ok = m.rare(pc, pos)
		}
		if pc = next; !ok {
			if pc, pos, ok = m.retreat(base); !ok {
				return longest
			}
		}
	}
}

func (m *backtracker) holds(a assertion, pos int) bool {
	if a == endLastLine && pos == len(m.text)-1 && m.text[pos] == '\n' {
		return true
	}
	return a.holds(m.sideOf(m.charBefore(m.text, pos)), m.sideOf(m.charAt(m.text, pos)))
}

// star takes all that it can, and leaves one frame to give characters back.
func (m *backtracker) star(pc int32, start int) (int, bool) {
	in := &m.program.insts[pc]
	set, text, memo := &m.sets[in.arg], m.text[:m.stop], m.remembers()
	if memo && m.seen(in, start) {
		return start, false
	}
	pos := start
	for pos < len(text) {
		size := 1
		if c := text[pos]; c >= utf8.RuneSelf {
			m.memory.account.Check()
			var r rune
			if r, size = decode(text[pos:], m.Bytes); !set.has(r) {
				break
			}
		} else if !set.ascii.has(c) {
			break
		}
		if memo && m.seen(in, pos+size) {
			break
		}
		pos += size
	}
	if pos > start {
		m.steps += (pos - start) / 4
		m.push(frame{kind: frameShorter, pc: pc, pos: pos, floor: start})
	}
	return pos, true
}

// retreat returns to the latest choice above base that has another way left.
func (m *backtracker) retreat(base int) (pc int32, pos int, ok bool) {
	for len(m.stack) > base {
		f := &m.stack[len(m.stack)-1]
		switch f.kind {
		case frameShorter:
			if next := m.program.insts[f.pc].next; m.shorten(f, next) {
				return next, f.pos, true
			}
		case frameFurther:
			if f.floor > 0 && f.pos > 0 {
				_, size := decodeLast(m.text[:f.pos], m.Bytes)
				f.pos, f.floor = f.pos-size, f.floor-1
				return m.program.insts[f.pc].next, f.pos, true
			}
		}
		m.stack = m.stack[:len(m.stack)-1]
		switch f.kind {
		case frameRetry:
			return f.pc, f.pos, true
		case frameRestore:
			m.registers[f.pc] = f.pos
		case frameTurn:
			loop, pos := &m.program.insts[f.pc], f.pos
			m.set(loop.extra, pos<<1)
			return loop.next, pos, true
		case frameSkip:
			m.resume = f.pos
			m.undo(base)
		}
	}
	return 0, 0, false
}

// shorten gives back at least one character, and as many more as it takes to
// reach the one that must come next.
func (m *backtracker) shorten(f *frame, next int32) bool {
	in := &m.program.insts[next]
	for range 4 {
		if in.op == opSave || in.op == opClose {
			in = &m.program.insts[in.next]
		}
	}
	taken := m.text[f.floor:f.pos]
	if in.op == opChar && in.arg < utf8.RuneSelf {
		i := bytes.LastIndexByte(taken, byte(in.arg))
		f.pos = f.floor + i
		return i >= 0
	}
	if len(taken) == 0 {
		return false
	}
	_, size := decodeLast(taken, m.Bytes)
	f.pos -= size
	return true
}

// undo drops every choice above base, and puts the registers back.
func (m *backtracker) undo(base int) {
	for i := len(m.stack) - 1; i >= base; i-- {
		if f := m.stack[i]; f.kind == frameRestore {
			m.registers[f.pc] = f.pos
		}
	}
	m.stack = m.stack[:base]
}
