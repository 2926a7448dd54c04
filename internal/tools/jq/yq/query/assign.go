package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// update gives n the value of another node. Its own comments, style and custom
// tag stay where they still fit.
func (q *Query) update(n, from *tree.Node, clobberTag bool) {
	if n == from {
		return
	}
	if !n.IsScalar() && len(n.Content) == 0 || n.Type() != from.Type() {
		n.Style = from.Style
	}
	content := q.Clone(from).Content
	n.Kind = from.Kind
	n.SetValue(from.Value)
	q.SetContent(n, content...)
	q.updateAttributes(n, from, clobberTag)
}

func (q *Query) updateAttributes(n, from *tree.Node, clobberTag bool) {
	if n.Kind != from.Kind {
		n.Kind = from.Kind
		n.SetValue("")
		q.SetContent(n)
	}
	if clobberTag || n.Tag == "" || strings.HasPrefix(n.Tag, "!!") {
		n.Tag = from.Tag
	}
	n.Alias, n.Style = from.Alias, cmp.Or(n.Style, from.Style)
	n.Comments = tree.Comments{Head: cmp.Or(from.Head, n.Head), Trailing: cmp.Or(from.Trailing, n.Trailing), Foot: cmp.Or(from.Foot, n.Foot)}
}

func assign(q *Query, s scope, e *Expr) []*tree.Node {
	clobberTag := strings.HasSuffix(e.name, "c")
	if e.name[0] == '|' {
		// Backward, so that children change before the parents that copy them.
		for _, n := range slices.Backward(q.eval(s, e.args[0])) {
			mark := q.Held()
			if result := q.first(s.on(n), e.args[1]); result != nil {
				q.update(n, result, clobberTag)
			}
			q.Forget(mark)
		}
		return s.nodes
	}
	for group := range s.groups {
		for _, n := range q.eval(group, e.args[0]) {
			mark := q.Held()
			for _, result := range q.eval(group.reading(), e.args[1]) {
				q.update(n, result, clobberTag)
			}
			q.Forget(mark)
		}
	}
	return s.nodes
}

func compound(q *Query, s scope, e *Expr) []*tree.Node {
	name := strings.Replace(e.name, "=", "", 1)
	for group := range s.groups {
		for _, n := range q.eval(group, e.args[0]) {
			mark := q.Held()
			for _, operand := range q.eval(group.reading(), e.args[1]) {
				q.update(n, q.calculate(s, name, n, operand), strings.HasSuffix(name, "c"))
			}
			q.Forget(mark)
		}
	}
	return s.nodes
}

func setPath(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	path, item := q.first(s.reading(), e.args[0]), q.first(s.reading(), e.args[1])
	if path == nil || item == nil {
		tree.Failf("SETPATH: expected a single path and value")
	}
	for _, place := range q.follow(s.writing(), n, path) {
		q.update(place, item, false)
	}
	return n
}

func del(q *Query, s scope, e *Expr) []*tree.Node { return q.remove(s, q.eval(s.reading(), e.args[0])) }

func deletePaths(q *Query, s scope, e *Expr) []*tree.Node {
	paths := q.first(s.reading(), e.args[0])
	if paths == nil || !paths.IsSeq() {
		tree.Failf("DELPATHS: expected a sequence of sequences")
	}
	var doomed []*tree.Node
	for _, n := range s.nodes {
		for _, path := range paths.Content {
			doomed = q.list(doomed, q.follow(s.reading(), n, path)...)
		}
	}
	return q.remove(s, doomed)
}

// remove takes nodes out of their parents, or out of the scope if they have none.
func (q *Query) remove(s scope, nodes []*tree.Node) []*tree.Node {
	q.Alloc(64 * len(nodes))
	doomed, parents := map[*tree.Node]bool{}, map[*tree.Node]bool{}
	for _, n := range nodes {
		doomed[n], parents[n.Parent] = true, true
	}
	for parent := range parents {
		if parent == nil {
			continue
		}
		var kept []*tree.Node
		for _, item := range parent.Values() {
			if !doomed[item] && !doomed[item.Key] {
				if parent.IsMap() {
					kept = append(kept, item.Key)
				}
				kept = append(kept, item)
			}
		}
		q.SetContent(parent, kept...)
	}
	if !parents[nil] {
		return s.nodes
	}
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *tree.Node) bool { return doomed[n] && n.Parent == nil })
}

func explode(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	for _, target := range q.eval(s, e.args[0]) {
		q.Explode(target)
	}
	return n
}

func sortKeys(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	for _, m := range q.eval(s.reading(), e.args[0]) {
		if m.IsMap() {
			items := m.Values()
			slices.SortStableFunc(items, func(a, b *tree.Node) int { return strings.Compare(a.Key.Value, b.Key.Value) })
			q.SetContent(m, withKeys(m, items)...)
		}
	}
	return n
}

// withKeys returns children for a node like parent, from some of its values.
func withKeys(parent *tree.Node, items []*tree.Node) []*tree.Node {
	if !parent.IsMap() {
		return items
	}
	pairs := make([]*tree.Node, 0, 2*len(items))
	for _, item := range items {
		pairs = append(pairs, item.Key, item)
	}
	return pairs
}
