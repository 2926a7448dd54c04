package bc

import (
	"maps"
	"math"
	"reflect"
	"strconv"

	"github.com/whelk-sh/whelk/internal/budget"
)

// symbol is the variable, the array and the function of one name.
type symbol struct {
	name string
	operand
	function *function
	special  bool // scale, ibase, obase or last
}

type array map[int64]number

const maxSubscript = 1<<24 - 1

type function struct {
	name       string
	code       []instruction
	size       int // of the code, in bytes
	locals     []local
	parameters int // the first of the locals
	void       bool
	native     func(args []operand) number
}

// local is a parameter or an auto variable. It hides its symbol's value from
// the call until the return, also from the functions called meanwhile.
type local struct {
	*symbol
	isArray, shared bool
}

const symbolCost = 256

func (m *machine) symbol(name string) *symbol {
	s := m.symbols[name]
	if s == nil {
		m.heap.Alloc(symbolCost)
		s = &symbol{name: name, special: name == "scale" || name == "ibase" || name == "obase" || name == "last"}
		s.number, m.symbols[name] = m.zero, s
	}
	return s
}

func (s *symbol) elements() array {
	if s.array == nil {
		s.array = array{}
	}
	return s.array
}

func (m *machine) subscript(s *symbol) int64 {
	i := m.whole(m.pop())
	if i < 0 || i > maxSubscript {
		fail("Array " + s.name + " subscript out of bounds.")
	}
	return i
}

// setting returns where scale, ibase or obase is kept, and its range.
func (m *machine) setting(s *symbol) (value *int, least, most int) {
	switch s.name {
	case "scale":
		return &m.scale, 0, math.MaxInt32
	case "ibase":
		return &m.ibase, 2, len(digitNames)
	}
	return &m.obase, 2, math.MaxInt32
}

func (m *machine) load(in *instruction) number {
	switch s := in.symbol; {
	case in.element:
		if n, ok := s.array[m.subscript(s)]; ok {
			return n
		}
		return m.zero
	case s.special && s != m.last:
		value, _, _ := m.setting(s)
		return decimal(*value, 0)
	default:
		return s.number
	}
}

func (m *machine) store(in *instruction) number {
	n := m.pop()
	switch s := in.symbol; {
	case in.element:
		m.heap.Alloc(numberCost)
		s.elements()[m.subscript(s)] = n
	case s.special && s != m.last:
		value, least, most := m.setting(s)
		wanted := m.whole(n)
		switch *value = int(min(max(wanted, int64(least)), int64(most))); {
		case wanted < 0 && s.name == "scale":
			m.report("warning", "negative scale, set to 0")
		case wanted < int64(least):
			m.report("warning", s.name+" too small, set to 2")
		case wanted > int64(most):
			m.report("warning", s.name+" too large, set to "+strconv.Itoa(most))
		}
	default:
		s.number = n
	}
	return n
}

// enter calls a function whose arguments are on the stack.
func (m *machine) enter(s *symbol, count int) {
	f, args := s.function, m.stack[len(m.stack)-count:]
	switch {
	case f == nil:
		fail("Function " + s.name + " not defined.")
	case count != f.parameters:
		fail("Parameter number mismatch")
	}
	for i, arg := range args {
		if (arg.array != nil) != (f.native == nil && f.locals[i].isArray) {
			fail("Parameter type mismatch in function " + s.name + ".")
		}
	}
	if f.native != nil {
		result := f.native(args)
		m.drop(count)
		m.push(result)
		return
	}
	m.Within(budget.CallDepth, len(m.frames)+1)
	for i, l := range f.locals {
		fresh := operand{number: m.zero}
		if i < count {
			fresh = args[i]
		}
		m.saved = budget.Append(m.account, m.saved, l.operand)
		switch {
		case !l.isArray:
			l.number = fresh.number
		case l.shared:
			l.array = fresh.array
		default:
			m.heap.Alloc(numberCost * (len(fresh.array) + 1))
			l.array = maps.Clone(fresh.array)
		}
	}
	m.drop(count)
	m.frames, m.frame = budget.Append(m.account, m.frames, m.frame), frame{function: f, ibase: m.ibase}
}

// leave returns from a function. Its result stays on the stack.
func (m *machine) leave() {
	locals := m.function.locals
	saved := m.saved[len(m.saved)-len(locals):]
	for i := len(locals) - 1; i >= 0; i-- {
		if l := locals[i]; l.isArray {
			l.array = saved[i].array
		} else {
			l.number = saved[i].number
		}
	}
	clear(saved)
	m.saved = m.saved[:len(m.saved)-len(locals)]
	m.frame, m.frames = m.frames[len(m.frames)-1], m.frames[:len(m.frames)-1]
}

// LiveBytes implements [budget.Roots].
func (m *machine) LiveBytes() (total int) {
	counted := map[uintptr]bool{} // an array is met again wherever it is shared or hidden
	add := func(o operand) {
		m.Check()
		if total += o.size(); len(o.array) > 0 && !counted[o.array.identity()] {
			counted[o.array.identity()] = true
			for _, n := range o.array {
				total += n.size()
			}
		}
	}
	for _, s := range m.symbols {
		add(s.operand)
		total += symbolCost + len(s.name) + s.function.bytes()
	}
	for _, operands := range [...][]operand{m.stack, m.saved} {
		for _, o := range operands {
			add(o)
		}
	}
	return total + m.main.size + m.compiling.bytes()
}

func (a array) identity() uintptr { return reflect.ValueOf(a).Pointer() }

func (f *function) bytes() int {
	if f == nil {
		return 0
	}
	return f.size
}
