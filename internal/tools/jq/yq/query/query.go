// Package query evaluates yq's expressions on trees.
//
// They look like jq's but mean something else, which is why they do not run on
// jq's machine: an operator takes the whole list of current nodes at once, and
// assignment and even indexing change those nodes in place.
//
// Start with [New], [Query.Parse] and [Query.Run]. Faults unwind, as in package tree.
package query

import (
	"slices"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// Query evaluates expressions for one command.
type Query struct {
	*tree.Arena
	Interpolation          bool
	NoEnvironment, NoFiles bool

	call    *tool.Call
	formats codec.Options
	regexes regex.Cache
}

// New returns a query whose conversions and loads use those options.
func New(c *tool.Call, a *tree.Arena, formats codec.Options) *Query {
	return &Query{Arena: a, call: c, formats: formats}
}

// scope is what an operator works on.
type scope struct {
	nodes     []*tree.Node
	variables *binding
	// readOnly keeps indexing from making the entries that it does not find.
	readOnly bool
	layout   string // of dates, if it is not RFC 3339
}

type binding struct {
	name  string
	node  *tree.Node
	outer *binding
}

// Run evaluates an expression on documents. It may see a result counter as $index.
func (q *Query) Run(e *Expr, documents []*tree.Node, index int) []*tree.Node {
	s := scope{nodes: documents}
	if index >= 0 {
		s = s.bind("index", q.Int(index))
	}
	return q.eval(s, e)
}

// eval keeps only its results charged, of all that the operator made.
func (q *Query) eval(s scope, e *Expr) []*tree.Node {
	q.Enter()
	mark := q.Held()
	results := e.run(q, s, e)
	q.Forget(mark, results...)
	q.Leave()
	return results
}

// first returns the first result of an expression, or nil.
func (q *Query) first(s scope, e *Expr) *tree.Node {
	if results := q.eval(s, e); len(results) > 0 {
		return results[0]
	}
	return nil
}

// argument returns the text of the first result of an expression, or "".
func (q *Query) argument(s scope, e *Expr) string {
	if n := q.first(s.reading(), e); n != nil {
		return n.Value
	}
	return ""
}

func (q *Query) holds(s scope, e *Expr) bool {
	defer q.Forget(q.Held())
	return slices.ContainsFunc(q.eval(s.reading(), e), (*tree.Node).Truthy)
}

func (s scope) on(nodes ...*tree.Node) scope {
	s.nodes = nodes
	return s
}

func (s scope) reading() scope {
	s.readOnly = true
	return s
}

func (s scope) writing() scope {
	s.readOnly = false
	return s
}

func (s scope) bind(name string, n *tree.Node) scope {
	s.variables = &binding{name, n, s.variables}
	return s
}

// together reports whether the nodes are the documents of eval-all, or none at all.
func (s scope) together() bool {
	return !slices.ContainsFunc(s.nodes, func(n *tree.Node) bool { return n.Source == nil || !n.Source.Together || n.Parent != nil })
}

// groups yields a scope for each node, unless they are to be taken together.
func (s scope) groups(yield func(scope) bool) {
	if s.together() {
		yield(s)
		return
	}
	for i := range s.nodes {
		if !yield(s.on(s.nodes[i : i+1]...)) {
			return
		}
	}
}

// list is append that charges.
func (q *Query) list(results []*tree.Node, more ...*tree.Node) []*tree.Node {
	return append(value.Grow(q.Heap, results, len(more)), more...)
}

// mapping is an operator that takes one node at a time. It may give nil.
type mapping func(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node

func (q *Query) each(s scope, e *Expr, f mapping) (results []*tree.Node) {
	for i, n := range s.nodes {
		q.Check()
		if result := f(q, s.on(s.nodes[i:i+1]...), e, n); result != nil {
			results = q.list(results, result)
		}
	}
	return results
}

func self(_ *Query, s scope, _ *Expr) []*tree.Node { return s.nodes }

func isBinding(e *Expr) bool { return e.symbol && (e.name == "as" || e.name == "ref") }

func strayBinding(*Query, scope, *Expr) []*tree.Node {
	tree.Failf("must use variable with a pipe, e.g. `exp as $x | ...`")
	return nil
}

func pipe(q *Query, s scope, e *Expr) (results []*tree.Node) {
	left, right := e.args[0], e.args[1]
	if !isBinding(left) {
		return q.eval(s.on(q.eval(s, left)...), right)
	}
	for group := range s.groups {
		values := q.eval(group.reading(), left.args[0])
		if len(values) == 0 {
			results = q.list(results, q.eval(group, right)...)
		}
		for _, n := range values {
			if left.name == "as" {
				n = q.Clone(n)
			}
			results = q.list(results, q.eval(group.bind(left.args[1].name, n), right)...)
		}
	}
	return results
}

func variable(_ *Query, s scope, e *Expr) []*tree.Node {
	for b := s.variables; b != nil; b = b.outer {
		if b.name == e.name {
			return []*tree.Node{b.node}
		}
	}
	return nil
}

func reduce(q *Query, s scope, e *Expr) []*tree.Node {
	if !isBinding(e.args[0]) || len(e.args) != 3 {
		tree.Failf("reduce must be given a variables assignment and a block, as in `.[] as $x ireduce (0; . + $x)`")
	}
	source := e.args[0]
	items, state := q.eval(s, source.args[0]), q.eval(s, e.args[1])
	mark := q.Held()
	for _, item := range items {
		state = q.eval(s.on(state...).bind(source.args[1].name, item), e.args[2])
		q.Forget(mark, state...)
	}
	return state
}

// union leaves out a branch that gives back its very input after another did,
// so that ".a = 1, .b = 2" gives one document.
func union(q *Query, s scope, e *Expr) (results []*tree.Node) {
	passed := false
	for _, branch := range e.args {
		nodes := q.eval(s, branch)
		same := len(nodes) > 0 && len(nodes) == len(s.nodes) && &nodes[0] == &s.nodes[0]
		if !same || !passed {
			results = q.list(results, nodes...)
		}
		passed = passed || same
	}
	return results
}

func selectNodes(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	if q.holds(s, e.args[0]) {
		return n
	}
	return nil
}

func with(q *Query, s scope, e *Expr) []*tree.Node {
	for _, n := range q.eval(s, e.args[0]) {
		q.eval(s.on(n), e.args[1])
	}
	return s.nodes
}

func evalText(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for _, source := range q.eval(s.reading(), e.args[0]) {
		inner, charged := q.parse(source.Value)
		results = q.list(results, q.eval(s, inner)...)
		q.Release(charged)
	}
	return results
}

func raise(q *Query, s scope, e *Expr) []*tree.Node {
	message := "aborted"
	if len(e.args) > 0 {
		message = q.argument(s, e.args[0])
	}
	if len(s.nodes) > 0 {
		tree.Failf("%s", message)
	}
	return nil
}
