package bc

import (
	"errors"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

type opcode uint8

const (
	opConstant opcode = iota
	opLoad            // of an element, it takes the subscript
	opStore           // takes the value and any subscript below it, and leaves the value
	opArray
	opDrop
	opDuplicate
	opArithmetic
	opCompare // the text lists the signs of the orders that make it true
	opNegate
	opNot
	opLength
	opScale
	opSquareRoot
	opRead
	opJump
	opJumpIfZero
	opCall
	opReturn
	opPrint
	opText
	opHalt
)

type instruction struct {
	op      opcode
	element bool
	n       int // where to jump; how many arguments; the base in which value was read
	text    string
	symbol  *symbol
	value   number
}

// operand is a number or, as an argument, an array.
type operand struct {
	number
	array array
}

type machine struct {
	*tool.Call
	calculator
	out          output
	ibase, obase int
	zero, one    number
	symbols      map[string]*symbol
	last         *symbol
	main         function
	compiling    *function

	stack  []operand
	saved  []operand // the values that locals hide
	frames []frame   // of the callers
	frame
}

// frame is a function and the next instruction in it.
type frame struct {
	function *function
	next     int
	ibase    int // of its constants
}

func newMachine(c *tool.Call) *machine {
	m := &machine{
		Call: c, out: newOutput(c), ibase: 10, obase: 10, zero: decimal(0, 0), one: decimal(1, 0),
		symbols: map[string]*symbol{}, main: function{name: "(main)"},
	}
	m.account = &c.Account
	m.heap.Bind(m.account, m)
	m.last = m.symbol("last")
	return m
}

// runtimeError ends the line that is running.
type runtimeError string

func (e runtimeError) Error() string { return string(e) }

func fail(message string) { budget.Unwind(runtimeError(message)) }

func (m *machine) report(severity, message string) {
	m.Stderrf("Runtime %s (func=%s, adr=%d): %s\n", severity, m.function.name, m.next, message)
}

func (m *machine) runMain() error {
	m.frame = frame{function: &m.main}
	err := m.Guard(m.execute)
	fault, ok := errors.AsType[runtimeError](err)
	if !ok {
		return err
	}
	m.report("error", string(fault))
	for len(m.frames) > 0 {
		m.leave()
	}
	m.drop(len(m.stack))
	return nil
}

func (m *machine) push(n number) {
	if len(m.stack) == cap(m.stack) {
		m.stack = budget.Grow(m.account, m.stack, 1)
	}
	m.stack = append(m.stack, operand{number: n})
}

func (m *machine) top() *number { return &m.stack[len(m.stack)-1].number }

func (m *machine) drop(count int) {
	clear(m.stack[len(m.stack)-count:])
	m.stack = m.stack[:len(m.stack)-count]
}

func (m *machine) pop() number {
	last := len(m.stack) - 1
	n := m.stack[last].number
	m.stack[last], m.stack = operand{}, m.stack[:last]
	return n
}

func (m *machine) truth(b bool) number {
	if b {
		return m.one
	}
	return m.zero
}

func (m *machine) execute() error {
	for m.next < len(m.function.code) {
		m.Check()
		in := &m.function.code[m.next]
		switch m.next++; in.op {
		case opConstant:
			m.push(m.constant(in))
		case opLoad:
			m.push(m.load(in))
		case opStore:
			m.push(m.store(in))
		case opArray:
			m.push(m.zero)
			m.stack[len(m.stack)-1].array = in.symbol.elements()
		case opDrop:
			m.pop()
		case opDuplicate:
			m.push(*m.top())
		case opArithmetic:
			right := m.pop()
			*m.top() = m.arithmetic(in.text[0], *m.top(), right)
		case opCompare:
			right := m.pop()
			*m.top() = m.truth(strings.IndexByte(in.text, "<=>"[m.compare(*m.top(), right)+1]) >= 0)
		case opNegate:
			*m.top() = m.negate(*m.top())
		case opNot:
			*m.top() = m.truth(m.top().sign() == 0)
		case opLength:
			*m.top() = decimal(m.length(*m.top()), 0)
		case opScale:
			*m.top() = decimal(m.top().scale, 0)
		case opSquareRoot:
			*m.top() = m.squareRoot(*m.top())
		case opRead:
			m.push(m.read())
		case opJump:
			m.next = in.n
		case opJumpIfZero:
			if m.pop().sign() == 0 {
				m.next = in.n
			}
		case opCall:
			m.enter(in.symbol, in.n)
		case opReturn:
			m.leave()
		case opPrint:
			m.last.number = m.pop()
			m.print(&m.out, m.last.number, m.obase)
		case opText:
			m.out.write(in.text)
		case opHalt:
			return tool.Exit(0)
		}
		if in.op >= opPrint && m.Stdout.Err() != nil {
			return m.Stdout.Err()
		}
	}
	return nil
}

// constant reads a constant in the ibase of the moment or, in a function, of its call.
func (m *machine) constant(in *instruction) number {
	base := m.frame.ibase
	if base == 0 {
		base = m.ibase
	}
	if in.n != base {
		in.value, in.n = m.parse(in.text, base), base
	}
	return in.value
}

func (m *machine) arithmetic(operator byte, a, b number) number {
	switch operator {
	case '+':
		return m.add(a, b)
	case '-':
		return m.subtract(a, b)
	case '*':
		return m.multiply(a, b)
	case '/':
		return m.divide(a, b)
	case '%':
		return m.modulo(a, b)
	}
	if b.scale > 0 {
		m.report("warning", "non-zero scale in exponent")
	}
	return m.raise(a, m.whole(b))
}

// read takes the number on the next line of standard input that has one.
func (m *machine) read() number {
	for in := m.Stdin(); in.Scan(); {
		text, negative := strings.CutPrefix(strings.TrimLeft(tool.String(in.Text()), " \t+"), "-")
		text = text[:len(text)-len(strings.TrimLeft(text, digitNames+"."))]
		if text == "" || strings.Count(text, ".") > 1 {
			continue
		}
		if negative {
			return m.negate(m.parse(text, m.ibase))
		}
		return m.parse(text, m.ibase)
	}
	fail("read() found no number")
	return m.zero
}
