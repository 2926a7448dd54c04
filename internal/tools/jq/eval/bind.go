package eval

import (
	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// bind runs body for each output of source, in an env that starts with it.
func bind(source, body expr) expr {
	if !source.direct {
		return with(source, func(m *Machine, f *frame, v Value) (Value, error) { return m.runBound(body.run, f.env, v, f.in, f.out) })
	}
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		v, err := m.operand(source.run, e, in)
		if err != nil {
			return none, err
		}
		return m.runBound(body.run, e, v, in, out)
	}}
}

func (m *Machine) runBound(body code, e *env, v, in Value, out *frame) (Value, error) {
	f := m.push(nil, m.bind(e, v), in, out)
	last, err := body(m, f.env, in, out)
	m.pop(f)
	return last, err
}

// bodyIn compiles what a pattern's names are bound for.
type bodyIn func(s *scope, tail bool) expr

// patterns returns code that expects the value to match at the start of its env.
func (c *compiler) patterns(alternatives []*syntax.Pattern, s *scope, tail bool, body bodyIn) expr {
	if len(alternatives) == 1 {
		return c.pattern(alternatives[0], s, func(s *scope) expr { return body(s, tail) })
	}
	for _, p := range alternatives {
		s = c.nullNames(p, s)
	}
	attempts := make([]code, len(alternatives))
	for i, p := range alternatives {
		attempts[i] = c.pattern(p, s, func(s *scope) expr { return body(s, false) }).run
	}
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (v Value, err error) {
		for _, attempt := range attempts {
			var caught *Error
			if v, caught, err = m.attempt(attempt, e, in, out); caught == nil {
				break
			}
			err = caught
		}
		return v, err
	}}
}

// nullNames gives null to the names of a pattern, for when another alternative matches.
func (c *compiler) nullNames(p *syntax.Pattern, s *scope) *scope {
	c.m.Must(nodeCost)
	if p.Name != "" {
		s = s.withConstant(p.Name, value.Null())
	}
	for _, part := range p.Parts {
		s = c.nullNames(part, s)
	}
	return s
}

func (c *compiler) pattern(p *syntax.Pattern, s *scope, body func(*scope) expr) expr {
	whole := s.variable(p.Name)
	var from func(i int, s *scope) expr
	from = func(i int, s *scope) expr {
		if i == len(p.Parts) {
			return body(s)
		}
		part := slot(s.depth - whole.depth)
		if p.Keys[i] != nil {
			part = pipe(part, index(expr{run: identity, direct: true}, c.compile(p.Keys[i], s, false), false))
		}
		return bind(part, c.pattern(p.Parts[i], s, func(s *scope) expr { return from(i+1, s) }))
	}
	return from(0, whole)
}

// loop runs body for each output of source, with the state as its input. The
// state is in a slot of the stack, whose number is bound for source and body.
func loop(start, source, body expr, givesState bool) expr {
	turn := func(m *Machine, f *frame, v Value) (Value, error) {
		state := m.stack[f.base]
		m.stack[f.base] = value.Null()
		return m.runBound(body.run, f.env, v, state, f.out)
	}
	return then(start, func(m *Machine, outer *frame, state Value) (Value, error) {
		base, path := m.reserve(1), m.path
		m.stack[base], outer.current = state, none
		f := m.push(turn, m.bind(outer.env, value.Int(base)), outer.in, outer.out)
		f.base = base
		v, err := m.feed(f, source.run)
		if givesState && err == nil {
			v, m.path = m.stack[base], path
		}
		m.stack = m.stack[:base]
		return v, err
	})
}

// updating compiles the update of a loop, which stores each output as the state
// and passes it to next, if there is one.
func (c *compiler) updating(n *syntax.Node, s *scope, next *syntax.Node) expr {
	inner := s.variable("")
	body := c.patterns(n.Patterns, inner, false, func(s *scope, _ bool) expr {
		hops, extract := s.depth-inner.depth, code(empty)
		update := c.compile(n.Args[2], s, false)
		if next != nil {
			extract = c.compile(next, s, false).run
		}
		return then(update, func(m *Machine, f *frame, state Value) (Value, error) {
			m.stack[int(f.env.up(hops).value.Float())] = state
			return extract(m, f.env, state, f.out)
		})
	})
	source := c.compile(n.Args[0], inner, false)
	return loop(c.compile(n.Args[1], s, false), source, body, next == nil)
}

func (c *compiler) reduce(n *syntax.Node, s *scope) expr { return c.updating(n, s, nil) }

func (c *compiler) foreach(n *syntax.Node, s *scope) expr { return c.updating(n, s, n.Args[3]) }
