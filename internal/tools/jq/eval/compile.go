package eval

import (
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// expr is a compiled filter and what is known about it.
type expr struct {
	run code
	// direct means exactly one output or an error, with no frame and nothing
	// allocated: what it returns is already reachable.
	direct bool
	// bare counts the Go calls that may nest in run before a frame is pushed.
	bare     int
	constant Value // if it is one
}

type compiler struct {
	m       *Machine
	depth   int
	faults  []error
	pending []*function // called, and not yet compiled
	prelude []*function // those of the prelude that are in use
	globals *scope
	modules map[string]*module
}

const (
	nodeCost  = 128
	maxFaults = 100
	// nodesPerLevel allows for the pipes and commas in one pair of brackets.
	nodesPerLevel = 4
)

func (c *compiler) fault(s *scope, at syntax.Span, message string) expr {
	if len(c.faults) < maxFaults {
		c.faults = append(c.faults, &syntax.Error{Program: s.program, Span: at, Message: message})
	}
	return expr{run: empty}
}

func identity(_ *Machine, _ *env, in Value, _ *frame) (Value, error) { return in, nil }

func empty(*Machine, *env, Value, *frame) (Value, error) { return none, nil }

func (c *compiler) constant(v Value) expr {
	if v.IsContainer() {
		c.m.constants = append(c.m.constants, v)
	}
	return expr{run: func(*Machine, *env, Value, *frame) (Value, error) { return v, nil }, direct: true, constant: v}
}

// over describes code that calls its parts without pushing a frame. Every few
// such layers get a frame anyway, so that counting frames bounds the Go stack.
func over(run code, parts ...expr) expr {
	whole := expr{run: run}
	for _, part := range parts {
		whole.bare = max(whole.bare, part.bare+1)
	}
	if whole.bare < 3 {
		return whole
	}
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		f := m.push(nil, e, in, out)
		v, err := run(m, e, in, out)
		m.pop(f)
		return v, err
	}}
}

// passive is [over] for code that only chooses among the results of its parts.
func passive(run code, parts ...expr) expr {
	if allDirect(parts) {
		return expr{run: run, direct: true}
	}
	return over(run, parts...)
}

func allDirect(parts []expr) bool {
	for _, part := range parts {
		if !part.direct {
			return false
		}
	}
	return true
}

// then passes each output of first to next.
func then(first expr, next step) expr {
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		return m.feed(m.push(next, e, in, out), first.run)
	}}
}

// with is [then] for an operand, which is no part of the path.
func with(operand expr, next step) expr {
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		f := m.push(next, e, in, out)
		m.detach(f)
		return m.feed(f, operand.run)
	}}
}

func (c *compiler) all(nodes []*syntax.Node, s *scope, lastInTail bool) []expr {
	parts := make([]expr, len(nodes))
	for i, n := range nodes {
		parts[i] = c.compile(n, s, lastInTail && i == len(nodes)-1)
	}
	return parts
}

// compile translates a node. If it is in tail position, its code may return errTail.
func (c *compiler) compile(n *syntax.Node, s *scope, tail bool) expr {
	c.m.Check()
	c.m.Must(nodeCost)
	c.depth++
	defer func() { c.depth-- }()
	c.m.Within(budget.NestingDepth, c.depth/nodesPerLevel)
	switch n.Op {
	case syntax.Literal:
		return c.constant(n.Value)
	case syntax.Variable:
		return c.variable(n.Name, n.Span, s)
	case syntax.Call:
		return c.call(n, s, tail)
	case syntax.Index:
		return index(c.compile(n.Args[0], s, false), c.compile(n.Args[1], s, false), n.Optional)
	case syntax.Iterate:
		return iterate(c.compile(n.Args[0], s, false), n.Optional)
	case syntax.Pipe:
		return pipe(c.all(n.Args, s, tail)...)
	case syntax.Comma:
		return comma(c.all(n.Args, s, tail))
	case syntax.Binary:
		return binary(n.Name, c.compile(n.Args[0], s, false), c.compile(n.Args[1], s, false))
	case syntax.Assign:
		return assignment(n.Name, c.compile(n.Args[0], s, false), c.compile(n.Args[1], s, false))
	case syntax.And:
		return branch(c.compile(n.Args[0], s, false), c.truth(n.Args[1], s), c.constant(value.Bool(false)))
	case syntax.Or:
		return branch(c.compile(n.Args[0], s, false), c.constant(value.Bool(true)), c.truth(n.Args[1], s))
	case syntax.Alternative:
		return alternative(c.compile(n.Args[0], s, false), c.compile(n.Args[1], s, tail))
	case syntax.If:
		return branch(c.compile(n.Args[0], s, false), c.compile(n.Args[1], s, tail), c.compile(n.Args[2], s, tail))
	case syntax.Try:
		if len(n.Args) == 1 {
			return try(c.compile(n.Args[0], s, false), expr{run: empty})
		}
		return try(c.compile(n.Args[0], s, false), c.compile(n.Args[1], s, tail))
	case syntax.Array:
		return c.array(n, s)
	case syntax.Object:
		return c.object(c.all(n.Args, s, false))
	case syntax.Interpolate:
		return interpolation(c.all(n.Args, s, false))
	case syntax.Bind:
		source := c.compile(n.Args[0], s, false)
		return bind(source, c.patterns(n.Patterns, s, tail, func(s *scope, tail bool) expr { return c.compile(n.Args[1], s, tail) }))
	case syntax.Reduce:
		return c.reduce(n, s)
	case syntax.Foreach:
		return c.foreach(n, s)
	case syntax.Label:
		return label(c.compile(n.Args[0], s.variable("*label-"+n.Name), false))
	case syntax.Break:
		return pipe(c.variable("*label-"+n.Name, n.Span, s), nullary(raise))
	case syntax.Define:
		return c.compile(n.Args[0], s.define(n.Functions), tail)
	}
	return expr{run: identity, direct: true}
}

func (c *compiler) truth(n *syntax.Node, s *scope) expr {
	return branch(c.compile(n, s, false), c.constant(value.Bool(true)), c.constant(value.Bool(false)))
}
