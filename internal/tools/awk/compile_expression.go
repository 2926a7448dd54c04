package awk

import "github.com/whelk-sh/whelk/internal/tool"

// An expression compiles to the type that its user wants. Each kind of node is
// written once, in its natural type, and converted to the others.
type (
	valueFunc     func() value
	numberFunc    func() float64
	conditionFunc func() bool
)

func isCondition(n *node) bool {
	switch n.op {
	case opRegex, opOr, opAnd, opIn, opMatch, opCompare, opNot:
		return true
	}
	return false
}

// isNumeric reports whether n is compiled as a number or a condition.
func isNumeric(n *node) bool {
	switch n.op {
	case opNumber, opArithmetic, opNegate, opPlus, opPreStep, opPostStep, opGetline:
		return true
	case opAssign:
		return n.text != ""
	case opBuiltin:
		return n.text == "length" || n.text == "sub" || n.text == "gsub" || findBuiltin(n.text).math != nil
	}
	return isCondition(n) || n.isGlobal("NF")
}

// isHeavy reports whether n may make so many strings that what is held while it
// runs must be rooted. Anything else holds only a few.
func isHeavy(n *node) bool { return n.calls || n.height > 4 }

// pair compiles two operands that are evaluated one after the other.
func (m *machine) pair(first, second *node) (valueFunc, valueFunc) {
	a, b := m.comparand(first), m.comparand(second)
	if !isHeavy(second) {
		return a, b
	}
	return func() value { return m.hold(a()) }, func() value {
		v := b()
		m.popTo(len(m.stack) - 1)
		return v
	}
}

// comparand is value, but for what [kindIndex] says.
func (m *machine) comparand(n *node) valueFunc {
	if n.op != opVariable || n.isGlobal("NF") {
		return m.value(n)
	}
	slow := func(cell *value) value {
		index := *cell
		if v := m.asScalar(cell, n); index.kind() != kindIndex {
			return v
		}
		return number(index.n)
	}
	return m.load(n, slow)
}

func (m *machine) values(nodes []*node) []valueFunc {
	list := make([]valueFunc, len(nodes))
	for i, n := range nodes {
		list[i] = m.value(n)
	}
	return list
}

// pushAll evaluates onto the stack, and returns where the values start.
func (m *machine) pushAll(list []valueFunc) (base int) {
	base = len(m.stack)
	for _, compute := range list {
		m.push(compute())
	}
	return base
}

func constant(v value) valueFunc {
	v.meta |= flagOwned * uint64(truth(v.kind() != kindNumber)) // the program's text is charged already
	return func() value { return v }
}

func (m *machine) value(n *node) valueFunc {
	if n.op == opNumber {
		return constant(number(n.number))
	}
	if isNumeric(n) {
		compute := m.number(n)
		return func() value { return number(compute()) }
	}
	switch n.op {
	case opString:
		return constant(text(n.text))
	case opTypedRegex:
		m.literalRegex(n)
		return constant(textOf(kindRegex, n.text))
	case opVariable, opElement:
		return m.load(n, func(cell *value) value { return m.asScalar(cell, n) })
	case opField:
		if number := n.kids[0]; number.op == opNumber && number.number >= 0 {
			i := toInt(number.number)
			return func() value { return m.field(i) }
		}
		index := m.fieldIndex(n)
		return func() value { return m.field(index()) }
	case opAssign:
		return m.assignment(n)
	case opTernary:
		condition, yes, no := m.condition(n.kids[0]), m.value(n.kids[1]), m.value(n.kids[2])
		return func() value {
			if condition() {
				return yes()
			}
			return no()
		}
	case opConcat:
		parts := m.values(n.kids)
		return func() value {
			base := m.pushAll(parts)
			v := m.concat(m.stack[base:], "")
			m.popTo(base)
			return v
		}
	case opBuiltin:
		return m.builtinCall(n)
	case opCall:
		return m.functionCall(n)
	case opIndirect:
		return m.indirectCall(n)
	}
	s, offset := m.locate(n.pos) // a list, where one value belongs
	(&lexer{m: m, source: s}).fail(offset, "syntax error")
	return nil
}

// load compiles reading a variable or element, through convert unless it is a scalar.
func (m *machine) load(n *node, convert func(*value) value) valueFunc {
	switch i := n.local; {
	case n.isPlainGlobal():
		cell := m.variable(n)
		return func() value {
			if !cell.isScalar() {
				v := convert(cell)
				if !cell.isScalar() {
					*cell = v
				}
				return v
			}
			return *cell
		}
	case i >= 0:
		return func() value {
			if cell := &m.stack[m.base+i]; !cell.isScalar() {
				return convert(cell)
			}
			return m.stack[m.base+i]
		}
	}
	locate := m.cell(n)
	return func() value {
		cell := locate()
		if !cell.isScalar() {
			return convert(cell)
		}
		return *cell
	}
}

func (m *machine) number(n *node) numberFunc {
	switch {
	case isCondition(n):
		condition := m.condition(n)
		return func() float64 { return truth(condition()) }
	case n.isGlobal("NF"):
		return func() float64 { return float64(m.fieldCount()) }
	case n.isPlainGlobal():
		cell := m.variable(n)
		return func() float64 {
			if cell.meta == plainNumber {
				return cell.n
			}
			return m.asNumber(cell, n)
		}
	case n.local >= 0:
		i := n.local
		return func() float64 {
			cell := &m.stack[m.base+i]
			if cell.meta == plainNumber {
				return cell.n
			}
			return m.asNumber(cell, n)
		}
	case !isNumeric(n):
		compute := m.value(n)
		return func() float64 { return compute().number() }
	}
	switch n.op {
	case opNumber:
		x := n.number
		return func() float64 { return x }
	case opArithmetic:
		return m.operation(n)
	case opNegate:
		operand := m.number(n.kids[0])
		return func() float64 { return -operand() }
	case opPlus:
		return m.number(n.kids[0])
	case opGetline:
		return m.getline(n)
	case opBuiltin:
		return m.numericBuiltin(n)
	}
	return m.update(n)
}

func (m *machine) operation(n *node) numberFunc {
	a, b := m.number(n.kids[0]), m.number(n.kids[1])
	if right := n.kids[1]; right.op == opNumber {
		switch y := right.number; {
		case n.text == "+":
			return func() float64 { return a() + y }
		case n.text == "-":
			return func() float64 { return a() - y }
		case n.text == "*":
			return func() float64 { return a() * y }
		case n.text == "^":
		case y == 0 && n.text == "/":
			m.errorAt(n.pos, "division by zero attempted")
		case y != 0 && n.text == "%":
			return func() float64 { return remainder(a(), y) }
		}
	}
	switch n.text {
	case "+":
		return func() float64 { return a() + b() }
	case "-":
		return func() float64 { return a() - b() }
	case "*":
		return func() float64 { return a() * b() }
	}
	return func() float64 { return m.arithmetic(n, a(), b()) }
}

// arithmetic applies the operator of an operation or an assignment.
func (m *machine) arithmetic(n *node, a, b float64) float64 {
	switch n.text[0] {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	case '^':
		return power(a, b)
	}
	if b == 0 {
		m.divisionByZero(n)
	}
	if n.text[0] == '/' {
		return a / b
	}
	return remainder(a, b)
}

func (m *machine) divisionByZero(n *node) {
	operator := n.text
	if n.op == opAssign {
		operator += "="
	}
	if operator == "/" {
		m.fatalAt(n.pos, "division by zero attempted")
	}
	m.fatalAt(n.pos, "division by zero attempted in `%s'", operator)
}

func (m *machine) condition(n *node) conditionFunc {
	switch n.op {
	case opRegex:
		re := m.literalRegex(n)
		return func() bool { return re().Match(tool.Bytes(m.recordText())) }
	case opMatch:
		return m.matching(n)
	case opCompare:
		return m.comparing(n)
	case opNot:
		operand := m.condition(n.kids[0])
		return func() bool { return !operand() }
	case opAnd, opOr:
		return m.logical(n.kids, n.op == opOr)
	case opIn:
		locate := m.subscripted(n.kids[0], n.kids[1])
		return func() bool { return m.find(locate()) != nil }
	}
	if isNumeric(n) {
		compute := m.number(n)
		return func() bool { return compute() != 0 }
	}
	compute := m.value(n)
	return func() bool { return compute().isTrue() }
}

// logical compiles a chain of && or ||, which stops at the first decisive operand.
func (m *machine) logical(nodes []*node, decisive bool) conditionFunc {
	operands := make([]conditionFunc, len(nodes))
	for i, n := range nodes {
		operands[i] = m.condition(n)
	}
	return func() bool {
		for _, operand := range operands {
			if operand() == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (m *machine) matching(n *node) conditionFunc {
	want := n.text == "~"
	if n.kids[1].op == opRegex {
		subject, re := m.value(n.kids[0]), m.literalRegex(n.kids[1])
		return func() bool {
			s := m.string(subject())
			return re().Match(tool.Bytes(s)) == want
		}
	}
	subject, pattern := m.pair(n.kids[0], n.kids[1])
	return func() bool {
		s, source := m.string(subject()), m.string(pattern())
		m.at = n.pos
		return m.regex(source).Match(tool.Bytes(s)) == want
	}
}

func (m *machine) comparing(n *node) conditionFunc {
	left, right, accepted := n.kids[0], n.kids[1], orderingsOf(n.text)
	if isNumeric(left) && isNumeric(right) {
		a, b := m.number(left), m.number(right)
		return func() bool { return orderNumbers(a(), b())&accepted != 0 }
	}
	a, b := m.pair(left, right)
	if right.op == opString && (n.text == "==" || n.text == "!=") {
		s, want := right.text, n.text == "=="
		return func() bool {
			subject := m.string(a())
			return (subject == s || m.ignoreCase && m.compareStrings(subject, s) == 0) == want
		}
	}
	return func() bool {
		x, y := a(), b()
		if x.meta == plainNumber && y.meta == plainNumber {
			return orderNumbers(x.n, y.n)&accepted != 0
		}
		return m.order(x, y)&accepted != 0
	}
}

func (m *machine) arguments(nodes []*node) []valueFunc {
	list := make([]valueFunc, len(nodes))
	for i, n := range nodes {
		list[i] = m.argument(n)
	}
	return list
}

func (m *machine) functionCall(n *node) valueFunc {
	f, args := m.functionsByName[n.text], m.arguments(n.kids)
	if f == nil {
		return func() value {
			m.fatalAt(n.pos, "function `%s' not defined", n.text)
			return value{}
		}
	}
	if len(args) > len(f.parameters) {
		m.warnAt(n.pos, "function `%s' called with more arguments than declared", n.text)
	}
	return func() value { return m.call(f, m.pushAll(args)) }
}

func (m *machine) indirectCall(n *node) valueFunc {
	callee, args := m.value(n.kids[0]), m.arguments(n.kids[1:])
	return func() value {
		name := m.string(callee())
		if f := m.functionsByName[name]; f != nil {
			return m.call(f, m.pushAll(args))
		}
		b := findBuiltin(name)
		if b == nil {
			m.fatalAt(n.pos, "`%s' is not a function, so it cannot be called indirectly", name)
		}
		return m.callBuiltinIndirectly(b, n.pos, m.pushAll(args))
	}
}
