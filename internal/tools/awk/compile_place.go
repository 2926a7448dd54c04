package awk

// This file compiles what names storage: variables, elements and fields.

// variable returns the cell of a global that the program names.
func (m *machine) variable(n *node) *value {
	if m.functionsByName[n.text] != nil {
		m.errorAt(n.pos, "function `%s' called with space between name and `(',\nor used as a variable or an array", n.text)
	}
	return m.global(n.text)
}

// cell compiles a variable or element to where it is stored. The pointer holds
// until more of the program runs.
func (m *machine) cell(n *node) func() *value {
	switch {
	case n.op == opElement && n.kids[0].isPlainGlobal():
		parent, subscript := m.variable(n.kids[0]), m.key(n.kids[1])
		return func() *value {
			k := subscript()
			if !parent.isArray() {
				m.asArray(parent, n.kids[0], 0)
			}
			return m.element(parent.array(), k)
		}
	case n.op == opElement:
		locate := m.subscripted(n.kids[0], n.kids[1])
		return func() *value { return m.element(locate()) }
	case n.local >= 0:
		i := n.local
		return func() *value { return &m.stack[m.base+i] }
	}
	cell := m.variable(n)
	return func() *value { return cell }
}

// subscripted compiles an array and a subscript.
func (m *machine) subscripted(arrayNode, subscriptNode *node) func() (*array, key) {
	parent := m.array(arrayNode)
	if arrayNode.op == opVariable || !isHeavy(subscriptNode) {
		subscript := m.key(subscriptNode)
		return func() (*array, key) {
			a := parent()
			return a, subscript()
		}
	}
	subscript := m.key(subscriptNode)
	return func() (*array, key) {
		base, a := len(m.stack), parent()
		m.push(arrayValue(a)) // the subscript may delete it
		k := subscript()
		m.popTo(base)
		return a, k
	}
}

// array compiles a variable or element that must be an array.
func (m *machine) array(n *node) func() *array {
	if n.op == opElement {
		locate := m.subscripted(n.kids[0], n.kids[1])
		return func() *array {
			parent, k := locate()
			return m.asArray(m.element(parent, k), n, parent.depth+1)
		}
	}
	cell := m.cell(n)
	return func() *array { return m.asArray(cell(), n, 0) }
}

func (m *machine) asArray(cell *value, n *node, depth int) *array {
	if a := cell.array(); a != nil {
		a.tentative = false
		return a
	}
	if cell.kind() != kindUntyped || n.isGlobal("NF") {
		what := "scalar"
		if n.local >= 0 {
			what = "scalar parameter"
		}
		m.fatalAt(n.pos, "attempt to use %s `%s' as an array", what, m.nameOf(n))
	}
	return m.makeArray(cell, depth)
}

// nameOf names a variable or element for a message.
func (m *machine) nameOf(n *node) string {
	if n.op != opElement {
		return n.text
	}
	subscript := "..."
	switch k := n.kids[1]; k.op {
	case opNumber:
		subscript = `"` + m.numberString(k.number) + `"`
	case opString:
		subscript = `"` + k.text + `"`
	case opVariable:
		subscript = `"` + m.string(*m.cell(k)()) + `"`
	}
	return m.nameOf(n.kids[0]) + "[" + subscript + "]"
}

// asScalar reads a cell that is not known to hold a scalar.
func (m *machine) asScalar(cell *value, n *node) value {
	if cell.isArray() {
		m.fatalAt(n.pos, "attempt to use array `%s' in a scalar context", m.nameOf(n))
	}
	if cell.kind() == kindIndex {
		*cell = text(m.numberString(cell.n))
	}
	if cell.isScalar() {
		return *cell
	}
	return ofKind(kindUnassigned)
}

// asNumber reads a cell that is not known to hold a number.
func (m *machine) asNumber(cell *value, n *node) float64 {
	if cell.kind() == kindIndex {
		return cell.n
	}
	return m.asScalar(cell, n).number()
}

// argument compiles an expression that may be an array, or may become one.
func (m *machine) argument(n *node) valueFunc {
	if !n.isName() || n.isGlobal("NF") {
		return m.value(n)
	}
	share := func(cell *value, depth int) value {
		if cell.kind() == kindUntyped {
			m.makeArray(cell, depth).tentative = true
		}
		return *cell
	}
	if n.op == opElement {
		locate := m.subscripted(n.kids[0], n.kids[1])
		return func() value {
			parent, k := locate()
			return share(m.element(parent, k), parent.depth+1)
		}
	}
	cell := m.cell(n)
	return func() value { return share(cell(), 0) }
}

// key compiles a subscript.
func (m *machine) key(n *node) func() key {
	switch {
	case n.op == opString:
		k := stringKey(n.text)
		return func() key { return k }
	case n.op == opList:
		return m.joinedKey(n)
	case n.op == opVariable && !n.isGlobal("NF"):
		locate := m.cell(n)
		return func() key {
			cell := locate()
			if cell.kind() == kindArray {
				return m.keyOf(m.asScalar(cell, n))
			}
			return m.keyOf(*cell)
		}
	case isNumeric(n):
		number := m.number(n)
		return func() key { return m.numberKey(number()) }
	}
	v := m.value(n)
	return func() key { return m.keyOf(v()) }
}

func (m *machine) joinedKey(n *node) func() key {
	parts := m.values(n.kids)
	return func() key {
		base := m.pushAll(parts)
		joined := m.concat(m.stack[base:], m.subscriptSeparator)
		m.popTo(base)
		return stringKey(joined.raw())
	}
}

// fieldIndex compiles the number of a field.
func (m *machine) fieldIndex(n *node) func() int {
	index := m.number(n.kids[0])
	return func() int {
		i := toInt(index())
		if i < 0 {
			m.fatalAt(n.pos, "attempt to access field %d", i)
		}
		return i
	}
}

// target is something to assign to. No user code runs between finding its cell
// and committing it.
type target struct {
	m      *machine
	node   *node
	cell   func() *value
	commit func() // nil if storing in the cell is all
}

func (m *machine) target(n *node) *target {
	t := &target{m: m, node: n}
	switch {
	case n.op == opField:
		index := m.fieldIndex(n)
		t.cell = func() *value {
			m.proxyField = index()
			m.proxy = m.field(m.proxyField)
			return &m.proxy
		}
		t.commit = func() { m.setField(m.proxyField, m.proxy) }
	case n.isGlobal("NF"):
		t.cell = func() *value {
			m.proxy = integer(m.fieldCount())
			return &m.proxy
		}
		t.commit = func() { m.setFieldCount(m.proxy.int()) }
	case n.isName():
		if t.cell = m.cell(n); n.isPlainGlobal() {
			t.commit = m.onAssignment(n.text)
		}
	default: // a constant, as the last argument of sub
		v := m.value(n)
		t.cell = func() *value {
			m.proxy = v()
			return &m.proxy
		}
	}
	return t
}

// open returns the cell, holding a scalar.
func (t *target) open() *value {
	cell := t.cell()
	if !cell.isScalar() {
		*cell = t.m.asScalar(cell, t.node)
	}
	return cell
}

func (t *target) store(cell *value, v value) {
	if *cell = v; t.commit != nil {
		t.m.at = t.node.pos
		t.commit()
	}
}

func (t *target) set(v value) { t.store(t.open(), v) }

func (m *machine) assignment(n *node) valueFunc {
	t, compute := m.target(n.kids[0]), m.value(n.kids[1])
	if isHeavy(n.kids[0]) {
		return func() value {
			v := compute()
			base := len(m.stack)
			v = m.hold(v)
			t.set(v)
			m.popTo(base)
			return v
		}
	}
	return func() value {
		v := compute()
		t.store(t.open(), v)
		return v
	}
}

// update compiles ++, -- and the assignments that take an operator.
func (m *machine) update(n *node) numberFunc {
	t := m.target(n.kids[0])
	if n.op != opAssign {
		step, lag := n.number, n.op == opPostStep
		return func() float64 {
			cell := t.cell()
			old := cell.n
			if cell.meta == plainNumber && t.commit == nil {
				cell.n += step
			} else {
				old = m.asNumber(cell, t.node)
				t.store(cell, number(old+step))
			}
			if lag {
				return old
			}
			return old + step
		}
	}
	operand, operator := m.number(n.kids[1]), n.text[0]
	return func() float64 {
		x := operand()
		cell := t.cell()
		if cell.meta == plainNumber && t.commit == nil && operator == '+' {
			cell.n += x
			return cell.n
		}
		x = m.arithmetic(n, m.asNumber(cell, t.node), x)
		t.store(cell, number(x))
		return x
	}
}
