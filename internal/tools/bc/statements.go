package bc

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// compiler turns statements into instructions in one pass.
type compiler struct {
	lexer
	machine  *machine
	function *function // being compiled; the machine's main outside a definition
	loop     *loop
	depth    int
	argument position // where an argument starts, which alone may be a whole array
}

type position struct{ instruction, depth int }

type loop struct {
	again  int   // where continue goes
	breaks []int // the jumps that await the loop's end
}

// interpret compiles and runs a file, line by line. A fault costs only its line.
func (m *machine) interpret(file string, in *tool.Input) error {
	c := compiler{lexer: lexer{call: m.Call, heap: &m.heap, in: in, file: file, line: 1}, machine: m}
	for m.Stdout.Err() == nil && c.peek().kind != endOfFile {
		const reusable = 64 // instructions
		if cap(m.main.code) > reusable {
			m.main.code = nil
		}
		clear(m.main.code)
		m.main.code, m.main.size = m.main.code[:0], 0
		c.function, c.loop, c.depth, c.argument = &m.main, nil, 0, position{}
		err := m.Guard(c.compileLine)
		if errors.Is(err, errSyntax) {
			err = nil
			c.skipLine()
		}
		if err == nil && !c.spoilt {
			err = m.runMain()
		}
		if c.spoilt, m.compiling = false, nil; err != nil {
			return err
		}
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// skipLine passes the rest of a faulty line, and of any block that it is in.
func (c *compiler) skipLine() {
	for c.peek().kind != endOfFile && (c.next() != token{mark, "\n"} || c.braces > 0) {
	}
}

func (c *compiler) compileLine() error {
	for c.accept("define") {
		c.definition()
	}
	for {
		if !c.at(";") && !c.at("\n") {
			c.statement()
		}
		if !c.accept(";") {
			c.expect("\n")
			return nil
		}
	}
}

func (c *compiler) emit(in instruction) int {
	const instructionCost = 192 // with the slack of a growing slice
	c.heap.Alloc(instructionCost)
	c.function.code, c.function.size = append(c.function.code, in), c.function.size+instructionCost+2*len(in.text)
	return len(c.function.code) - 1
}

func (c *compiler) op(op opcode) int { return c.emit(instruction{op: op}) }

func (c *compiler) here() int { return len(c.function.code) }

// land makes a jump lead to the next instruction.
func (c *compiler) land(jump int) { c.function.code[jump].n = c.here() }

func (c *compiler) descend() {
	c.depth++
	c.call.Within(budget.NestingDepth, c.depth)
}

func (c *compiler) name() *symbol {
	if c.peek().kind != name {
		c.reject()
	}
	return c.machine.symbol(c.next().text)
}

func (c *compiler) definition() {
	f := &function{void: c.accept("void")}
	target := c.name()
	target.function, f.name = nil, target.name
	c.function, c.machine.compiling = f, f
	if c.expect("("); !c.at(")") {
		c.locals("parameter")
	}
	f.parameters = len(f.locals)
	c.expect(")")
	c.accept("\n")
	for c.expect("{"); c.accept("\n"); {
	}
	if c.accept("auto") {
		c.locals("auto variable")
	}
	c.block()
	c.emit(instruction{op: opConstant, text: "0"})
	c.op(opReturn)
	if c.function = &c.machine.main; !c.spoilt {
		target.function = f
	}
}

func (c *compiler) locals(what string) {
	const localCost = 128
	f, seen := c.function, map[local]bool{}
	for more := true; more; more = c.accept(",") {
		shared := c.accept("*") || c.accept("&")
		l := local{symbol: c.name()}
		if l.isArray = c.accept("["); l.isArray || shared {
			c.expect("]")
		}
		if seen[l] {
			c.complain("duplicate %s names", what)
		}
		c.heap.Alloc(localCost)
		seen[l], l.shared = true, shared
		f.locals, f.size = append(f.locals, l), f.size+localCost
	}
}

// block compiles statements up to the closing brace.
func (c *compiler) block() {
	for !c.accept("}") {
		if c.accept(";") || c.accept("\n") {
			continue
		}
		if c.statement(); !c.at(";") && !c.at("\n") && !c.at("}") {
			c.reject()
		}
	}
}

func (c *compiler) statement() {
	c.descend()
	switch {
	case c.peek().kind == quoted:
		c.emit(instruction{op: opText, text: c.next().text})
	case c.accept("{"):
		c.block()
	case c.accept("if"):
		c.conditional()
	case c.accept("while"):
		again := c.here()
		c.condition()
		c.loopBody(&loop{again: again, breaks: []int{c.op(opJumpIfZero)}})
	case c.accept("for"):
		c.forLoop()
	case c.accept("print"):
		c.printList()
	case c.at("break"), c.at("continue"):
		c.leave(c.next().text)
	case c.accept("return"):
		c.returnStatement()
	case c.accept("halt"):
		c.op(opHalt)
	case c.accept("quit"): // acts when it is read, not when it is reached
		budget.Unwind(tool.Exit(0))
	case c.accept("limits"):
		c.call.Stdout.Printf("BC_BASE_MAX     = %d\nBC_DIM_MAX      = %d\nBC_SCALE_MAX    = %d\n", math.MaxInt32, maxSubscript, maxDigits)
	case c.accept("warranty"):
		budget.Unwind(c.call.Unsupported("warranty"))
	default:
		switch c.expression(lowest) {
		case assignment, voidCall:
			c.op(opDrop)
		case plain:
			c.op(opPrint)
			c.emit(instruction{op: opText, text: "\n"})
		}
	}
	c.depth--
}

func (c *compiler) condition() {
	c.expect("(")
	c.value(lowest)
	c.expect(")")
}

func (c *compiler) body() {
	c.accept("\n")
	c.statement()
}

func (c *compiler) conditional() {
	c.condition()
	skip := c.op(opJumpIfZero)
	if c.body(); c.accept("else") {
		end := c.op(opJump)
		c.land(skip)
		c.body()
		skip = end
	}
	c.land(skip)
}

func (c *compiler) forLoop() {
	effect := func(end string) {
		if !c.at(end) {
			c.expression(lowest)
			c.op(opDrop)
		}
		c.expect(end)
	}
	c.expect("(")
	effect(";")
	l, test := &loop{}, c.here()
	if !c.at(";") {
		c.value(lowest)
		l.breaks = []int{c.op(opJumpIfZero)}
	}
	c.expect(";")
	enter := c.op(opJump)
	l.again = c.here()
	effect(")")
	c.emit(instruction{op: opJump, n: test})
	c.land(enter)
	c.loopBody(l)
}

func (c *compiler) loopBody(l *loop) {
	outer := c.loop
	c.loop = l
	c.body()
	c.emit(instruction{op: opJump, n: l.again})
	for _, jump := range l.breaks {
		c.land(jump)
	}
	c.loop = outer
}

func (c *compiler) leave(keyword string) {
	switch {
	case c.loop == nil && keyword == "break":
		c.complain("Break outside a for/while")
	case c.loop == nil:
		c.complain("Continue outside a for")
	case keyword == "break":
		c.loop.breaks = append(c.loop.breaks, c.op(opJump))
	default:
		c.emit(instruction{op: opJump, n: c.loop.again})
	}
}

func (c *compiler) returnStatement() {
	if c.at(";") || c.at("\n") || c.at("}") || c.at("else") {
		c.emit(instruction{op: opConstant, text: "0"})
	} else if c.value(lowest); c.function.void {
		c.complain("Return expression in a void function.")
	}
	if c.op(opReturn); c.function == &c.machine.main {
		c.complain("Return outside of a function.")
	}
}

func (c *compiler) printList() {
	for more := true; more; more = c.accept(",") {
		if c.peek().kind == quoted {
			c.emit(instruction{op: opText, text: unescape(c.next().text)})
		} else {
			c.value(lowest)
			c.op(opPrint)
		}
	}
}

// unescape decodes a string of print, in which an unknown escape stands for nothing.
func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if out.WriteString(before); after == "" {
			return out.String()
		}
		if i := strings.IndexByte(`abfnqrt\`, after[0]); i >= 0 {
			out.WriteByte("\a\b\f\n\"\r\t\\"[i])
		}
		text = after[1:]
	}
}
