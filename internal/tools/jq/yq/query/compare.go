package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// pairing says how a binary operator treats its sides.
type pairing struct {
	// whenEmpty puts nil in the place of a side without results.
	whenEmpty bool
	// decide, if set, may give the result from the left side alone.
	decide  func(left *tree.Node) *tree.Node
	combine func(left, right *tree.Node) *tree.Node
}

// cross combines each result of the left side with each of the right.
func (q *Query) cross(s scope, e *Expr, p pairing) (results []*tree.Node) {
	side := func(s scope, e *Expr) []*tree.Node {
		nodes := q.eval(s, e)
		if len(nodes) == 0 && p.whenEmpty && len(s.nodes) > 0 {
			return []*tree.Node{nil}
		}
		return nodes
	}
	for group := range s.groups {
		for _, left := range side(group, e.args[0]) {
			if p.decide != nil {
				if result := p.decide(left); result != nil {
					results = q.list(results, result)
					continue
				}
			}
			for _, right := range side(group, e.args[1]) {
				if result := p.combine(left, right); result != nil {
					results = q.list(results, result)
				}
			}
		}
	}
	return results
}

func (q *Query) verdict(holds bool, about *tree.Node) *tree.Node {
	if about == nil {
		return q.Bool(holds)
	}
	return q.Bool(holds).PlaceAt(about)
}

func logic(q *Query, s scope, e *Expr) []*tree.Node {
	decisive := e.name == "or"
	return q.cross(s.reading(), e, pairing{true, func(left *tree.Node) *tree.Node {
		if left.Truthy() != decisive {
			return nil
		}
		return q.verdict(decisive, left)
	}, func(left, right *tree.Node) *tree.Node { return q.verdict(right.Truthy(), left) }})
}

func alternative(q *Query, s scope, e *Expr) []*tree.Node {
	return q.cross(s, e, pairing{true, func(left *tree.Node) *tree.Node {
		if !left.Truthy() {
			return nil
		}
		return left
	}, func(left, right *tree.Node) *tree.Node { return cmp.Or(right, left) }})
}

func isNull(n *tree.Node) bool { return n == nil || n.IsNull() }

func equals(q *Query, s scope, e *Expr) []*tree.Node {
	if e.name == "!=" {
		s = s.reading()
	}
	return q.cross(s, e, pairing{whenEmpty: true, combine: func(a, b *tree.Node) *tree.Node {
		same := isNull(a) && isNull(b)
		if !isNull(a) && b != nil {
			same = a.IsScalar() && b.IsScalar() && q.matches(a.Value, b.Value)
		}
		return q.verdict(same == (e.name == "=="), a)
	}})
}

func compare(q *Query, s scope, e *Expr) []*tree.Node {
	return q.cross(s, e, pairing{whenEmpty: true, combine: func(a, b *tree.Node) *tree.Node {
		orEqual := len(e.name) == 2
		if isNull(a) || isNull(b) {
			return q.verdict(orEqual && isNull(a) && isNull(b), a)
		}
		order := s.order(a, b)
		return q.verdict(order == 0 && orEqual || order != 0 && order < 0 == (e.name[0] == '<'), a)
	}})
}

// order compares two numbers, times or strings, and refuses anything else.
func (s scope) order(a, b *tree.Node) int {
	for _, n := range [...]*tree.Node{a, b} {
		if n.IsMap() {
			tree.Failf("maps not yet supported for comparison")
		} else if n.IsSeq() {
			tree.Failf("arrays not yet supported for comparison")
		}
	}
	textual := func(n *tree.Node) bool { return n.Type() == tree.Str || n.Type() == tree.Timestamp }
	if !(a.IsNumber() && b.IsNumber()) && !(textual(a) && textual(b)) {
		tree.Failf("%s not yet supported for comparison", a.Tag)
	}
	return s.sortOrder(a, b)
}

// sortOrder compares any two nodes: null, booleans, numbers, and then the rest by their text.
func (s scope) sortOrder(a, b *tree.Node) int {
	const boolean, number, other = 1, 2, 3
	rank := func(n *tree.Node) int {
		switch n.Type() {
		case tree.Null:
			return 0
		case tree.Bool:
			return boolean
		case tree.Int, tree.Float:
			return number
		}
		return other
	}
	switch class := rank(a); {
	case class != rank(b) || a.IsNull():
		return cmp.Compare(class, rank(b))
	case class == boolean:
		return strings.Compare(strings.ToLower(a.Value), strings.ToLower(b.Value))
	case class == number:
		x, _, errX := tree.ParseInt(a.Value)
		if y, _, errY := tree.ParseInt(b.Value); errX == nil && errY == nil {
			return cmp.Compare(x, y)
		}
		return cmp.Compare(a.Float(), b.Float())
	case s.isTime(a) && s.isTime(b):
		return s.time(a).Compare(s.time(b))
	}
	return strings.Compare(a.Value, b.Value)
}

// identical compares two nodes in depth.
func (q *Query) identical(a, b *tree.Node) bool {
	q.Enter()
	defer q.Leave()
	switch {
	case a.Kind != b.Kind || len(a.Content) != len(b.Content) || a.Type() != b.Type():
		return false
	case a.IsMap():
		for key, item := range a.Pairs {
			if other := q.Find(b, key.Value); other == nil || !q.identical(item, other) {
				return false
			}
		}
		return true
	}
	return (a.IsNull() || a.Value == b.Value) && slices.EqualFunc(a.Content, b.Content, q.identical)
}

func contains(q *Query, s scope, e *Expr) []*tree.Node {
	return q.cross(s.reading(), &Expr{args: []*Expr{{run: self}, e.args[0]}}, pairing{combine: func(whole, part *tree.Node) *tree.Node {
		if whole.Kind != part.Kind {
			tree.Failf("%s cannot check contained in %s", part.Tag, whole.Tag)
		}
		return q.verdict(q.contains(whole, part), whole)
	}})
}

func (q *Query) contains(whole, part *tree.Node) bool {
	q.Enter()
	defer q.Leave()
	switch {
	case whole.Kind != part.Kind:
		return false
	case whole.Tag == tree.Str:
		return strings.Contains(whole.Value, part.Value)
	}
	for _, wanted := range part.Values() {
		candidates := whole.Content
		if whole.IsMap() {
			candidates = []*tree.Node{q.Find(whole, wanted.Key.Value)}
		}
		if !slices.ContainsFunc(candidates, func(n *tree.Node) bool { return n != nil && q.contains(n, wanted) }) {
			return false
		}
	}
	return whole.Value == part.Value
}
