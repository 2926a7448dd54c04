package regex

import (
	"bytes"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
)

// rare runs the instructions that plain patterns seldom or never hold. It
// returns where to go on, and whether the instruction succeeded.
func (m *backtracker) rare(pc int32, pos int) (int32, int, bool) {
	in := &m.program.insts[pc]
	ok := true
	switch in.op {
	case opClose:
		if start := m.registers[in.extra]; !in.flag || start < pos || m.registers[2*in.arg+1] < 0 {
			m.set(2*in.arg, start)
			m.set(2*in.arg+1, pos)
		}
	case opEnter:
		m.set(in.arg, pos<<1|1) // the low bit marks the first turn
	case opLoop:
		return m.loop(pc, pos)
	case opBackref:
		pos, ok = m.backref(in, pos)
	case opLook:
		g, base := firstEnd, len(m.stack)
		if in.extra == 1 {
			g = goal(pos)
		}
		found := m.nested(in.arg, pos, g) >= 0
		if ok = found != in.flag; !ok {
			m.undo(base)
		}
	case opBack:
		for range in.arg {
			if pos == 0 {
				return 0, 0, false
			}
			_, size := decodeLast(m.text[:pos], m.Bytes)
			pos -= size
		}
		m.steps += int(in.arg)
		m.push(frame{kind: frameFurther, pc: pc, pos: pos, floor: int(in.extra - in.arg)})
	case opAtomic:
		pos = m.nested(in.arg, pos, firstEnd)
		ok = pos >= 0
	case opCall:
		m.call(pc)
		return m.program.callees[in.arg], pos, true
	case opReturn:
		return m.leave(), pos, true
	case opIf:
		if m.registers[2*in.extra+1] < 0 {
			return in.arg, pos, true
		}
	case opSkip:
		m.push(frame{kind: frameSkip, pos: pos})
	case opResume:
		ok = pos == m.from || m.Lines && m.holds(beginLine, pos)
	}
	return in.next, pos, ok
}

// loop ends a turn of a repetition whose body may match nothing. An empty turn
// is the last; POSIX allows one only if it is also the first.
func (m *backtracker) loop(pc int32, pos int) (int32, int, bool) {
	in := &m.program.insts[pc]
	switch began := m.registers[in.extra]; {
	case began>>1 == pos:
		return in.arg, pos, began&1 == 1 || m.Syntax >= Perl || m.backtracks
	case in.flag:
		m.push(frame{kind: frameTurn, pc: pc, pos: pos})
		return in.arg, pos, true
	}
	m.push(frame{kind: frameRetry, pc: in.arg, pos: pos})
	m.set(in.extra, pos<<1)
	return in.next, pos, true
}

func (m *backtracker) backref(in *inst, pos int) (int, bool) {
	start, end := m.registers[2*in.arg], m.registers[2*in.arg+1]
	if end < 0 {
		return pos, false
	}
	want, text := m.text[start:end], m.text[pos:m.stop]
	if !in.flag {
		m.steps += min(len(want), len(text)) / 256
		return pos + len(want), bytes.HasPrefix(text, want)
	}
	for len(want) > 0 && len(text) > 0 {
		a, sizeA := decode(want, m.Bytes)
		b, sizeB := decode(text, m.Bytes)
		if m.steps++; foldChar(a) != foldChar(b) {
			break
		}
		want, text = want[sizeA:], text[sizeB:]
	}
	return m.stop - len(text), len(want) == 0
}

// nested runs a part of the program once: its groups stay, but not its choices.
func (m *backtracker) nested(pc int32, pos int, g goal) int {
	if m.depth++; m.depth > m.memory.account.Max(budget.CallDepth) {
		budget.Unwind(ErrBacktrack)
	}
	base := len(m.stack)
	end := m.run(pc, pos, g)
	m.depth--
	m.steps += (len(m.stack) - base) / 4
	kept := slices.DeleteFunc(m.stack[base:], func(f frame) bool { return f.kind != frameRestore })
	m.stack = m.stack[:base+len(kept)]
	return end
}

// call saves every register, since a callee's groups do not outlive it.
func (m *backtracker) call(pc int32) {
	at := len(m.stack)
	if m.steps += len(m.registers); at > maxSteps/32 {
		budget.Unwind(ErrBacktrack)
	}
	m.push(frame{kind: frameCall, pc: pc})
	for register, value := range m.registers {
		m.set(int32(register), value)
	}
	m.registers[m.callRegister()] = at
}

// leave ends the innermost call and returns where its caller goes on.
func (m *backtracker) leave() int32 {
	at := m.registers[m.callRegister()]
	for register := 1; register < len(m.registers); register++ {
		if saved := m.stack[at+1+register].pos; saved != m.registers[register] {
			m.set(int32(register), saved)
		}
	}
	return m.program.insts[m.stack[at].pc].next
}
