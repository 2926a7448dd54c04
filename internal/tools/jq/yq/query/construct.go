package query

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// literals gives a scalar for each node, and one even if there is none.
func (q *Query) literals(s scope, tag, text string) (results []*tree.Node) {
	for range max(len(s.nodes), 1) {
		results = q.list(results, q.Scalar(tag, text))
	}
	return results
}

func text(q *Query, s scope, e *Expr) []*tree.Node { return q.literals(s, tree.Str, e.name) }

func number(q *Query, s scope, e *Expr) []*tree.Node {
	return q.literals(s, tree.Resolve(e.name), e.name)
}

func plain(q *Query, s scope, e *Expr) []*tree.Node {
	return q.literals(s, tree.Resolve(strings.ToLower(e.name)), e.name)
}

// stringOf returns the text of a scalar, or any other node as YAML.
func (q *Query) stringOf(n *tree.Node) string {
	if n.IsScalar() {
		return n.Value
	}
	return strings.TrimRight(codec.New(q.Arena, q.formats).Format(codec.YAML, n), "\n")
}

func interpolate(q *Query, s scope, e *Expr) []*tree.Node {
	return q.each(s, e, func(q *Query, s scope, e *Expr, _ *tree.Node) *tree.Node {
		result := q.Scalar(tree.Str, "")
		for _, part := range e.args {
			if n := q.first(s, part); n != nil {
				result.Value = q.concat(result.Value, q.stringOf(n))
			}
		}
		return result
	})
}

func (q *Query) concat(a, b string) string { return q.Join(value.String(a), value.String(b)).Text() }

func collect(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for group := range s.groups {
		seq := q.Seq()
		if len(group.nodes) == 1 {
			seq.PlaceAt(group.nodes[0])
		}
		if s.together() {
			group = group.reading()
		}
		for i := 0; i < len(group.nodes) && len(e.args) > 0; i++ {
			q.AddCopies(seq, q.eval(group.on(group.nodes[i]), e.args[0])...)
		}
		results = q.list(results, seq)
	}
	return results
}

// object gives a mapping for each choice among the results of its keys and values.
func object(q *Query, s scope, e *Expr) (results []*tree.Node) {
	if len(e.args) == 0 {
		return []*tree.Node{q.Map()}
	}
	for i := range max(len(s.nodes), 1) {
		one := s.on(s.nodes[i:min(i+1, len(s.nodes))]...)
		choices := []*tree.Node{q.Map()}
		if len(one.nodes) > 0 {
			origin := one.nodes[0].Origin()
			choices[0].Source = &tree.Source{Name: origin.Name, File: origin.File, Document: origin.Document}
		}
		for j := 0; j < len(e.args); j += 2 {
			choices = q.extendChoices(choices, q.eval(one, e.args[j]), q.eval(one, e.args[j+1]))
		}
		results = q.list(results, choices...)
	}
	return results
}

func (q *Query) extendChoices(choices, keys, items []*tree.Node) (extended []*tree.Node) {
	for _, choice := range choices {
		for _, key := range keys {
			for _, item := range items {
				m := choice
				if len(keys)*len(items) > 1 {
					m = q.Clone(choice)
				}
				q.Put(m, q.Clone(key), q.Clone(item))
				extended = q.list(extended, m)
			}
		}
	}
	return extended
}
