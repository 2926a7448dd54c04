package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// matches reports whether text fits a pattern in which * and ? are wild.
func (q *Query) matches(text, pattern string) bool {
	star, resume := -1, 0
	t, p := 0, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			t, p = t+1, p+1
		case star < 0:
			return false
		default:
			q.Check()
			resume++
			t, p = resume, star+1
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// become turns null into an empty collection.
func become(n *tree.Node, kind yaml.Kind) {
	if n.Kind, n.Tag, n.Value = kind, tree.Map, ""; n.IsSeq() {
		n.Tag = tree.Seq
	}
}

// adopt adds children. An empty collection was in brackets only for want of any.
func (q *Query) adopt(n *tree.Node, children ...*tree.Node) {
	if len(n.Content) == 0 {
		n.Style = 0
	}
	q.Add(n, children...)
}

// lookup is one step down.
type lookup struct {
	key      string
	tag      string // of the key, if it is no string; an integer makes a sequence of null
	exact    bool   // the key has no wildcards, and merged entries do not count
	optional bool
}

// children appends what a step leads to from n. Unless the scope is read-only,
// it makes what is missing.
func (q *Query) children(results []*tree.Node, s scope, n *tree.Node, by lookup) []*tree.Node {
	if n = n.Target(); n.IsNull() && !s.readOnly {
		if become(n, yaml.MappingNode); by.tag == tree.Int {
			become(n, yaml.SequenceNode)
		}
	}
	switch {
	case n.IsSeq():
		if item := q.element(s, n, by); item != nil {
			return q.list(results, item)
		}
	case n.IsMap():
		found := len(results)
		if results = q.entries(results, n, by); len(results) == found && !s.readOnly {
			q.adopt(n, q.Scalar(cmp.Or(by.tag, tree.Str), by.key), q.Null())
			return q.list(results, n.Content[len(n.Content)-1])
		}
	}
	return results
}

func (q *Query) element(s scope, seq *tree.Node, by lookup) *tree.Node {
	wanted, _, err := tree.ParseInt(by.key)
	switch length := int64(len(seq.Content)); {
	case err != nil && by.optional:
		return nil
	case err != nil:
		tree.Failf("cannot index array with '%s' (%v)", by.key, err)
	case wanted < -length:
		tree.Failf("index [%d] out of range, array size is %d", wanted, length)
	case wanted < 0:
		wanted += length
	case wanted >= length && s.readOnly:
		return q.Null()
	}
	for int64(len(seq.Content)) <= wanted {
		q.adopt(seq, q.Null())
	}
	return seq.Content[wanted]
}

// entries appends the values of a mapping whose keys match.
func (q *Query) entries(results []*tree.Node, m *tree.Node, by lookup) []*tree.Node {
	literal := by.exact || !strings.ContainsAny(by.key, "*?")
	if by.exact || by.key == "<<" || literal && q.Find(m, "<<") == nil {
		if item := q.Find(m, by.key); item != nil {
			return q.list(results, item)
		}
		return results
	}
	places := map[string]int{}
	q.eachEntry(m, func(key, item *tree.Node) {
		if !q.matches(key.Value, by.key) {
			return
		}
		if i, seen := places[key.Value]; seen && key.IsScalar() {
			results[i] = item
		} else {
			places[key.Value], results = len(results), q.list(results, item)
		}
	})
	return results
}

// eachEntry visits a mapping's own and merged entries. Of two with one key, the later counts.
func (q *Query) eachEntry(m *tree.Node, visit func(key, item *tree.Node)) {
	q.Enter()
	defer q.Leave()
	for key, item := range m.Pairs {
		if key.Tag != tree.Merge {
			if !q.MergeToSpec {
				visit(key, item)
			}
			continue
		}
		sources := tree.Merged(item)
		if q.MergeToSpec {
			slices.Reverse(sources)
		}
		for _, source := range sources {
			q.eachEntry(source, visit)
		}
	}
	for key, item := range m.Pairs {
		if q.MergeToSpec && key.Tag != tree.Merge {
			visit(key, item)
		}
	}
}

func field(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for _, n := range s.nodes {
		results = q.children(results, s, n, lookup{key: e.name, optional: e.optional})
	}
	return results
}

func (q *Query) values(results []*tree.Node, n *tree.Node) []*tree.Node {
	if n = n.Target(); n.IsMap() && n.HasMerge() {
		return q.entries(results, n, lookup{key: "*"})
	}
	return q.list(results, n.Values()...)
}

func splat(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for _, n := range q.eval(s, e.args[0]) {
		if n.IsNull() && !s.readOnly {
			become(n, yaml.SequenceNode)
		}
		results = q.values(results, n)
	}
	return results
}

func index(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for group := range s.groups {
		subjects, keys := q.eval(group, e.args[0]), q.eval(group.reading().on(group.nodes[:min(len(group.nodes), 1)]...), e.args[1])
		for _, n := range subjects {
			for _, key := range keys {
				q.Check()
				results = q.children(results, s, n, lookup{key: key.Value, tag: key.Tag, optional: e.optional})
			}
		}
	}
	return results
}

func slice(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for _, n := range q.eval(s, e.args[0]) {
		n = n.Target()
		length := len(n.Content)
		if n.IsScalar() {
			length = utf8.RuneCountInString(n.Value)
		}
		ends := [2]int{0, length}
		for i, bound := range e.args[1:] {
			found := q.first(s.on(n), bound)
			if found == nil {
				tree.Failf("expected to find 1 number, got 0 instead")
			}
			if ends[i] = min(found.Int(), length); ends[i] < 0 {
				ends[i] = max(ends[i]+length, 0)
			}
		}
		start, end := ends[0], max(ends[0], ends[1])
		switch {
		case n.IsSeq():
			results = q.list(results, q.AddCopies(q.Seq(), n.Content[start:end]...).PlaceAt(n))
		case n.Type() == tree.Str:
			q.Alloc(4 * length)
			results = q.list(results, q.Text(string([]rune(n.Value)[start:end])).PlaceAt(n))
		case n.IsNull():
			results = q.list(results, n)
		default:
			tree.Failf("cannot slice %s", n.Tag)
		}
	}
	return results
}

func descend(q *Query, s scope, e *Expr) (results []*tree.Node) {
	for _, n := range s.nodes {
		q.Walk(n, e.name == "...", func(n *tree.Node) { results = q.list(results, n) })
	}
	return results
}

// keyOf returns the key or index that n is under, or nil.
func keyOf(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	if n.Parent != nil && n.Parent.IsSeq() {
		return q.Int(int(n.Index)).PlaceAt(n)
	}
	return n.Key
}

func pathOf(q *Query, s scope, _ *Expr, n *tree.Node) *tree.Node {
	var steps []*tree.Node
	for at := n; at.Parent != nil; at = at.Parent {
		key := at
		if !at.IsKey {
			key = keyOf(q, s, nil, at)
		}
		if key != nil {
			steps = q.list(steps, q.Scalar(key.Tag, key.Value))
		}
	}
	slices.Reverse(steps)
	return q.Seq(steps...).PlaceAt(n)
}

func (q *Query) ancestors(n *tree.Node) (all []*tree.Node) {
	for n = n.Parent; n != nil; n = n.Parent {
		all = q.list(all, n)
	}
	return all
}

func parent(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	if len(e.args) == 0 {
		return n.Parent
	}
	line, levels := append([]*tree.Node{n}, q.ancestors(n)...), q.intArgument(s, e, 1)
	if levels < 0 {
		levels += len(line)
	}
	if levels < 0 || levels >= len(line) {
		return nil
	}
	return line[levels]
}

func parents(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	return q.AddCopies(q.Seq(), q.ancestors(n)...)
}

func (q *Query) intArgument(s scope, e *Expr, fallback int) int {
	if len(e.args) == 0 {
		return fallback
	}
	return q.Scalar(tree.Int, q.argument(s, e.args[0])).Int()
}

// follow returns the nodes at a path.
func (q *Query) follow(s scope, n, path *tree.Node) []*tree.Node {
	if !path.IsSeq() {
		tree.Failf("expected path array, but got %s instead", path.Tag)
	}
	nodes := []*tree.Node{n}
	for _, step := range path.Content {
		if len(nodes) > 0 {
			nodes = q.children(nil, s, nodes[0], lookup{key: step.Value, tag: step.Tag, exact: true})
		}
	}
	return nodes
}
