package eval

import (
	"strconv"

	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
)

// scope is a chain of the names that are visible at a place in a program.
type scope struct {
	parent  *scope
	program *syntax.Program
	depth   int // the length of the env chain here

	name  string
	arity int // or isVariable
	// A name that is neither a function nor a constant lives in the env at depth.
	function *function
	constant Value
}

const isVariable = -1

// function is a definition. Its body is compiled once something calls it.
type function struct {
	*syntax.Function
	scope  *scope // which includes the function itself
	body   code
	called bool
}

func (s *scope) extend(name string, arity, slots int) *scope {
	return &scope{parent: s, program: s.program, depth: s.depth + slots, name: name, arity: arity}
}

func (s *scope) variable(name string) *scope { return s.extend(name, isVariable, 1) }

func (s *scope) withConstant(name string, v Value) *scope {
	s = s.extend(name, isVariable, 0)
	s.constant = v
	return s
}

func (s *scope) define(functions []*syntax.Function) *scope {
	for _, f := range functions {
		s = s.extend(f.Name, len(f.Params), 0)
		s.function = &function{Function: f, scope: s}
	}
	return s
}

func (s *scope) lookup(name string, arity int) *scope {
	for s != nil && (s.arity != arity || s.name != name) {
		s = s.parent
	}
	return s
}

func (c *compiler) variable(name string, at syntax.Span, s *scope) expr {
	found := s.lookup(name, isVariable)
	switch {
	case found == nil && name == "ENV":
		return nullary(environ)
	case found == nil:
		return c.fault(s, at, "$"+name+" is not defined")
	case found.constant.Present():
		return c.constant(found.constant)
	}
	return slot(s.depth - found.depth)
}

func slot(hops int) expr {
	return expr{run: func(_ *Machine, e *env, _ Value, _ *frame) (Value, error) { return e.up(hops).value, nil }, direct: true}
}

func (c *compiler) call(n *syntax.Node, s *scope, tail bool) expr {
	found := s.lookup(n.Name, len(n.Args))
	if found != nil && found.function != nil {
		return c.callFunction(found.function, n.Args, s, tail)
	}
	if found != nil {
		hops := s.depth - found.depth
		return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
			param := e.up(hops)
			return m.enter(param.filter, param.closure, in, out, tail)
		}}
	}
	if builtin, ok := c.builtin(n, s, tail); ok {
		return builtin
	}
	return c.fault(s, n.Span, n.Name+"/"+strconv.Itoa(len(n.Args))+" is not defined")
}

func (m *Machine) enter(body code, e *env, in Value, out *frame, tail bool) (Value, error) {
	if !tail {
		return m.invoke(body, e, in, out)
	}
	m.tail.body, m.tail.env, m.tail.in = body, e, in
	return none, errTail
}

// argument is one binding that a call adds to its function's env.
type argument struct {
	filter code // nil to copy the binding that is hops up
	hops   int
}

func (c *compiler) callFunction(f *function, args []*syntax.Node, s *scope, tail bool) expr {
	if !f.called {
		f.called, c.pending = true, append(c.pending, f)
	}
	// The values of $ parameters are first bound on the caller's side, without names.
	var sources []expr
	for i, param := range f.Params {
		if param.Value {
			sources, s = append(sources, c.compile(args[i], s, false)), s.variable("")
		}
	}
	var arguments []argument
	unused := len(sources)
	for i, param := range f.Params {
		if param.Filter {
			arguments = append(arguments, c.filterArgument(args[i], s))
		}
		if param.Value {
			unused--
			arguments = append(arguments, argument{hops: unused})
		}
	}
	hops := s.depth - f.scope.depth
	call := expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		callee := e.up(hops)
		m.Alloc(len(arguments) * envSize)
		for _, arg := range arguments {
			if arg.filter != nil {
				callee = &env{parent: callee, filter: arg.filter, closure: e}
			} else {
				from := e.up(arg.hops)
				callee = &env{parent: callee, value: from.value, filter: from.filter, closure: from.closure}
			}
		}
		return m.enter(f.body, callee, in, out, tail)
	}}
	for i := len(sources) - 1; i >= 0; i-- {
		call = bind(sources[i], call)
	}
	return call
}

// filterArgument hands a parameter on as it is, so that recursion does not wrap it again and again.
func (c *compiler) filterArgument(n *syntax.Node, s *scope) argument {
	if n.Op == syntax.Call {
		if found := s.lookup(n.Name, len(n.Args)); found != nil && found.function == nil {
			return argument{hops: s.depth - found.depth}
		}
	}
	return argument{filter: c.compile(n, s, true).run}
}

// finish compiles the functions that are called. A list keeps a long chain of
// definitions from becoming a deep recursion.
func (c *compiler) finish() {
	for i := 0; i < len(c.pending); i++ {
		f := c.pending[i]
		s := f.scope
		for _, param := range f.Params {
			if param.Filter {
				s = s.extend(param.Name, 0, 1)
			}
			if param.Value {
				s = s.variable(param.Name)
			}
		}
		f.body = c.compile(f.Body, s, true).run
	}
}
