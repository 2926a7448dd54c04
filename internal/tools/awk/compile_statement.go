package awk

import (
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

type statement func() flow

func always(result flow) statement { return func() flow { return result } }

func sequence(list []statement) statement {
	if len(list) == 1 {
		return list[0]
	}
	return func() flow {
		for _, run := range list {
			if result := run(); result != flowOn {
				return result
			}
		}
		return flowOn
	}
}

func (m *machine) block(nodes []*node) statement {
	list := make([]statement, len(nodes))
	for i, n := range nodes {
		list[i] = m.statement(n)
	}
	return sequence(list)
}

func (m *machine) rule(r rule) statement {
	action := m.statement(r.action)
	if r.pattern == nil {
		return action
	}
	selects := m.condition(r.pattern)
	if r.until != nil {
		opens, closes, inside := selects, m.condition(r.until), false
		selects = func() bool {
			if !inside && !opens() {
				return false
			}
			inside = !closes()
			return true
		}
	}
	return func() flow {
		if selects() {
			return action()
		}
		return flowOn
	}
}

func (m *machine) statement(n *node) statement {
	if n == nil {
		return always(flowOn)
	}
	m.c.Check()
	switch n.op {
	case opBlock:
		return m.block(n.kids)
	case opPrint, opPrintf:
		return m.printing(n)
	case opIf:
		return m.branching(n.kids)
	case opFor, opDo:
		return m.loop(n)
	case opForIn:
		return m.arrayLoop(n)
	case opSwitch:
		return m.switching(n)
	case opJump:
		return always(jumpFlow(n.text))
	case opExit:
		return m.exit(n.kids[0])
	case opReturn:
		compute := constant(ofKind(kindUnassigned))
		if n.kids[0] != nil {
			compute = m.value(n.kids[0])
		}
		return func() flow {
			m.result = compute()
			return flowReturn
		}
	case opDelete:
		return m.deletion(n.kids[0], n.kids[1])
	}
	return m.effect(n)
}

// effect compiles an expression whose value is not wanted.
func (m *machine) effect(n *node) statement {
	if n.op == opAssign && n.text == "" && n.kids[0].isPlainGlobal() && m.onAssignment(n.kids[0].text) == nil {
		cell, compute := m.variable(n.kids[0]), m.value(n.kids[1])
		return func() flow {
			v := compute()
			if cell.kind() == kindArray {
				m.asScalar(cell, n.kids[0])
			}
			*cell = v
			return flowOn
		}
	}
	if isNumeric(n) {
		compute := m.number(n)
		return func() flow {
			compute()
			return flowOn
		}
	}
	compute := m.value(n)
	return func() flow {
		compute()
		return flowOn
	}
}

func jumpFlow(word string) flow {
	switch word {
	case "break":
		return flowBreak
	case "continue":
		return flowContinue
	case "next":
		return flowNext
	}
	return flowNextFile
}

func (m *machine) exit(status *node) statement {
	if status == nil {
		return always(flowExit)
	}
	compute := m.number(status)
	return func() flow {
		m.c.Status = toInt(compute()) & 0xff
		return flowExit
	}
}

func (m *machine) deletion(arrayNode, subscript *node) statement {
	if subscript == nil {
		whole := m.array(arrayNode)
		return func() flow {
			whole().clear()
			return flowOn
		}
	}
	locate := m.subscripted(arrayNode, subscript)
	return func() flow {
		m.remove(locate())
		return flowOn
	}
}

func (m *machine) branching(kids []*node) statement {
	type branch struct {
		condition conditionFunc
		body      statement
	}
	var branches []branch
	for ; len(kids) > 1; kids = kids[2:] {
		branches = append(branches, branch{m.condition(kids[0]), m.statement(kids[1])})
	}
	var otherwise statement
	if len(kids) > 0 {
		otherwise = m.statement(kids[0])
	}
	return func() flow {
		for i := range branches {
			if branches[i].condition() {
				return branches[i].body()
			}
		}
		if otherwise != nil {
			return otherwise()
		}
		return flowOn
	}
}

// turn meters a loop.
func (m *machine) turn(count int) {
	if m.c.Check(); count >= m.maxTurns {
		m.c.Exceed(budget.LoopTurns)
	}
}

// endsLoop reports whether a body's flow leaves its loop, and with what.
func endsLoop(body flow) (flow, bool) {
	if body == flowBreak {
		return flowOn, true
	}
	return body, body > flowContinue
}

func (m *machine) loop(n *node) statement {
	start, step, body := m.statement(n.kids[0]), m.statement(n.kids[2]), m.statement(n.kids[3])
	condition := func() bool { return true }
	if n.kids[1] != nil {
		condition = m.condition(n.kids[1])
	}
	bodyFirst := n.op == opDo
	return func() flow {
		start()
		for count, more := 0, bodyFirst || condition(); more; count, more = count+1, condition() {
			m.turn(count)
			if result, ends := endsLoop(body()); ends {
				return result
			}
			step()
		}
		return flowOn
	}
}

func (m *machine) arrayLoop(n *node) statement {
	variable, subject, body := m.target(n.kids[0]), m.array(n.kids[1]), m.statement(n.kids[2])
	return func() flow {
		a := subject()
		defer m.popTo(len(m.stack))
		m.at = n.pos
		keys := m.traversal(a)
		for i := range keys {
			m.turn(i)
			if variable.commit != nil {
				variable.set(m.asScalar(&keys[i], n))
			} else if cell := variable.cell(); cell.kind() != kindArray {
				*cell = keys[i]
			} else {
				*variable.open() = keys[i]
			}
			if result, ends := endsLoop(body()); ends {
				return result
			}
		}
		return flowOn
	}
}

func (m *machine) switching(n *node) statement {
	subject := m.value(n.kids[0])
	var labels []func(value) bool
	var bodies []statement
	fallback := len(n.kids) / 2
	for kids := n.kids[1:]; len(kids) > 0; kids = kids[2:] {
		if kids[0] == nil {
			fallback = len(labels)
		}
		labels, bodies = append(labels, m.caseLabel(kids[0])), append(bodies, m.statement(kids[1]))
	}
	return func() flow {
		v, first := subject(), fallback
		for i, selects := range labels {
			if selects(v) {
				first = i
				break
			}
		}
		for _, body := range bodies[first:] {
			if result := body(); result == flowBreak {
				break
			} else if result != flowOn {
				return result
			}
		}
		return flowOn
	}
}

func (m *machine) caseLabel(n *node) func(value) bool {
	switch {
	case n == nil:
		return func(value) bool { return false }
	case n.op == opRegex || n.op == opTypedRegex:
		re := m.literalRegex(n)
		return func(v value) bool { return re().Match(tool.Bytes(m.string(v))) }
	}
	label := m.value(n)()
	return func(v value) bool { return m.order(v, label) == equal }
}
