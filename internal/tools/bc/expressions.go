package bc

import "strings"

// The levels of precedence. Unlike in C, an assignment binds tighter than a
// comparison, and ! looser.
const (
	lowest = iota
	orLevel
	andLevel
	compareLevel
	sumLevel
	productLevel
	powerLevel
)

// outcome is what a statement does with the value of its expression.
type outcome uint8

const (
	plain outcome = iota
	assignment
	voidCall
)

func levelOf(t token) int {
	if t.kind != mark {
		return lowest
	}
	switch t.text {
	case "||":
		return orLevel
	case "&&":
		return andLevel
	case "<", "<=", "==", "!=", ">=", ">":
		return compareLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "%":
		return productLevel
	case "^":
		return powerLevel
	}
	return lowest
}

// value compiles an expression that must have one.
func (c *compiler) value(above int) { c.needValue(c.expression(above)) }

func (c *compiler) needValue(o outcome) {
	if o == voidCall {
		c.complain("void expression used as a value")
	}
}

// expression compiles operators that are tighter than above.
func (c *compiler) expression(above int) outcome {
	c.descend()
	result := c.operand()
	for level := levelOf(c.peek()); level > above; level = levelOf(c.peek()) {
		c.needValue(result)
		result = plain
		switch operator := c.next().text; level {
		case orLevel, andLevel:
			c.shortCircuit(level)
		case compareLevel:
			c.value(level)
			c.emit(instruction{op: opCompare, text: strings.Replace(operator, "!=", "<>", 1)})
		default:
			c.value(min(level, productLevel)) // ^ groups from the right
			c.emit(instruction{op: opArithmetic, text: operator})
		}
	}
	c.depth--
	return result
}

func (c *compiler) shortCircuit(level int) {
	decided := "0"
	if level == orLevel {
		decided = "1"
		c.op(opNot)
	}
	skip := c.op(opJumpIfZero)
	c.value(level)
	c.op(opNot)
	c.op(opNot)
	end := c.op(opJump)
	c.land(skip)
	c.emit(instruction{op: opConstant, text: decided})
	c.land(end)
}

func (c *compiler) operand() outcome {
	switch {
	case c.peek().kind == constant:
		c.emit(instruction{op: opConstant, text: c.next().text})
	case c.accept("-"):
		c.value(powerLevel)
		c.op(opNegate)
	case c.accept("!"):
		c.value(andLevel)
		c.op(opNot)
	case c.at("("):
		c.condition()
	case c.at("++"), c.at("--"):
		step := c.next().text[:1]
		target := c.variable()
		target.element = c.subscript(target.symbol)
		c.step(target, step)
	case c.accept("length"):
		c.condition()
		c.op(opLength)
	case c.accept("sqrt"):
		c.condition()
		c.op(opSquareRoot)
	case c.accept("read"):
		c.expect("(")
		c.expect(")")
		c.op(opRead)
	default:
		return c.named()
	}
	return plain
}

// variable takes a name, and returns an instruction that lacks only its opcode.
func (c *compiler) variable() instruction {
	if c.at("scale") || c.at("ibase") || c.at("obase") || c.at("last") {
		return instruction{symbol: c.machine.symbol(c.next().text)}
	}
	return instruction{symbol: c.name()}
}

func (c *compiler) subscript(s *symbol) bool {
	if s.special || !c.accept("[") {
		return false
	}
	c.value(lowest)
	c.expect("]")
	return true
}

func (c *compiler) named() outcome {
	target := c.variable()
	switch s := target.symbol; {
	case s.name == "scale" && c.at("("):
		c.condition()
		c.op(opScale)
		return plain
	case !s.special && c.accept("("):
		return c.functionCall(s)
	case !s.special && c.at("[") && strings.HasPrefix(strings.TrimLeft(c.rest, " \t"), "]") && c.argument == position{c.here(), c.depth}:
		c.next()
		c.next()
		c.access(opArray, target)
		if !c.at(",") && !c.at(")") {
			c.reject()
		}
		return plain
	}
	target.element = c.subscript(target.symbol)
	switch {
	case c.at("++"), c.at("--"): // step, then undo the step in the value
		step := c.next().text[:1]
		c.step(target, step)
		c.emit(instruction{op: opConstant, text: "1"})
		c.emit(instruction{op: opArithmetic, text: strings.Trim("+-", step)})
		return plain
	case c.accept("="):
		c.value(compareLevel)
	case c.at("+="), c.at("-="), c.at("*="), c.at("/="), c.at("%="), c.at("^="):
		operator := c.next().text[:1]
		c.loadToStore(target)
		c.value(compareLevel)
		c.emit(instruction{op: opArithmetic, text: operator})
	default:
		c.access(opLoad, target)
		return plain
	}
	c.access(opStore, target)
	return assignment
}

func (c *compiler) access(op opcode, target instruction) {
	target.op = op
	c.emit(target)
}

// loadToStore loads a variable, and keeps its subscript for a store.
func (c *compiler) loadToStore(target instruction) {
	if target.element {
		c.op(opDuplicate)
	}
	c.access(opLoad, target)
}

func (c *compiler) step(target instruction, operator string) {
	c.loadToStore(target)
	c.emit(instruction{op: opConstant, text: "1"})
	c.emit(instruction{op: opArithmetic, text: operator})
	c.access(opStore, target)
}

func (c *compiler) functionCall(s *symbol) outcome {
	count := 0
	for more := !c.at(")"); more; more = c.accept(",") {
		c.argument = position{c.here(), c.depth + 1}
		c.value(lowest)
		count++
	}
	c.argument = position{}
	c.expect(")")
	c.emit(instruction{op: opCall, symbol: s, n: count})
	if s.function != nil && s.function.void || c.function.void && c.function.name == s.name {
		return voidCall
	}
	return plain
}
