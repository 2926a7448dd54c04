package query

import (
	"math/rand/v2"
	"slices"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

func length(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	count := len(n.Target().Values())
	if n.Target().IsScalar() && !n.Target().IsNull() {
		count = len(n.Target().Value)
	}
	return q.Int(count).PlaceAt(n)
}

// keyFor returns a copy of the key or index of a collection's item.
func (q *Query) keyFor(item *tree.Node) *tree.Node {
	if item.Key != nil {
		return q.Clone(item.Key)
	}
	return q.Int(int(item.Index))
}

func keys(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	if n.Target().IsScalar() {
		tree.Failf("cannot get keys of %s, keys only works for maps and arrays", n.Target().Tag)
	}
	all := q.Seq()
	for _, item := range n.Target().Values() {
		q.Add(all, q.keyFor(item))
	}
	return all
}

// item returns what a collection has under a key or index, or nil.
func (q *Query) item(n *tree.Node, key string) *tree.Node {
	if n.IsMap() {
		return q.Find(n, key)
	}
	if i, _, err := tree.ParseInt(key); err == nil && i >= 0 && i < int64(len(n.Content)) {
		return n.Content[i]
	}
	return nil
}

func has(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	return q.verdict(q.item(n.Target(), q.argument(s, e.args[0])) != nil, n)
}

// refill returns a node like n, with copies of some of its values.
func (q *Query) refill(n *tree.Node, items []*tree.Node) *tree.Node {
	return q.AddCopies(q.Shell(n), withKeys(n, items)...)
}

// pick is pick and omit.
func pick(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	wanted := q.first(s.reading(), e.args[0])
	if n = n.Target(); n.IsScalar() && e.name == "pick" {
		tree.Failf("cannot pick indices from type %s (%s)", n.Tag, n.Where())
	} else if n.IsScalar() || wanted == nil {
		return n
	}
	var items []*tree.Node
	named := map[*tree.Node]bool{}
	for _, key := range wanted.Content {
		if item := q.item(n, key.Value); item != nil {
			items, named[item] = append(items, item), true
		}
	}
	if e.name == "omit" {
		items = slices.DeleteFunc(slices.Clone(n.Values()), func(item *tree.Node) bool { return named[item] })
	}
	return q.refill(n, items)
}

func mapItems(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	if n.IsScalar() && !n.IsNull() {
		return n
	}
	items := q.values(nil, n)
	mapped := q.Seq().PlaceAt(n)
	if mapped.Style = n.Style; n.Parent == nil && n.Source != nil {
		mapped.Source = &tree.Source{Name: n.Source.Name, File: n.Source.File, Document: n.Source.Document}
	}
	if len(items) == 0 {
		return mapped
	}
	return q.AddCopies(mapped, q.eval(s.on(items...), e.args[0])...)
}

func mapValues(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	assign(q, s.on(q.values(nil, n)...), &Expr{name: "|=", args: []*Expr{{run: self}, e.args[0]}})
	return n
}

func filter(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	kept := q.Seq().PlaceAt(n)
	kept.Style = n.Style
	return q.AddCopies(kept, q.each(s.on(q.values(nil, n)...), e, selectNodes)...)
}

func firstItem(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	for _, item := range q.values(nil, n) {
		if len(e.args) == 0 || q.holds(s.on(item), e.args[0]) {
			return item
		}
	}
	return nil
}

// quantify is any, all, any_c and all_c.
func quantify(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	name := e.name[:3]
	if !n.Target().IsSeq() {
		tree.Failf("%s only supports arrays, was %s", name, n.Tag)
	}
	decisive := name == "any"
	found := slices.ContainsFunc(n.Target().Content, func(item *tree.Node) bool {
		if len(e.args) > 0 {
			item = q.first(s.on(item).reading(), e.args[0])
		}
		return item != nil && item.Truthy() == decisive
	})
	return q.verdict(found == decisive, n)
}

func toEntries(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	if n = n.Target(); n.IsNull() {
		return nil
	} else if n.IsScalar() {
		tree.Failf("%s has no keys", n.Tag)
	}
	entries := q.Seq().PlaceAt(n)
	entries.Comments, entries.Source = n.Comments, n.Source
	for _, item := range n.Values() {
		q.Add(entries, q.Map(q.Text("key"), q.keyFor(item), q.Text("value"), q.Clone(item)))
	}
	return entries
}

func fromEntries(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	if !n.IsSeq() {
		tree.Failf("from entries only runs against arrays")
	}
	m := q.Map().PlaceAt(n)
	m.Comments, m.Source = n.Comments, n.Source
	for i, entry := range n.Content {
		for _, name := range [...]string{"key", "value"} {
			if !entry.IsMap() || q.Find(entry, name) == nil {
				tree.Failf("expected to find one '%s' entry but found 0 in position %d", name, i)
			}
		}
		q.Put(m, q.Clone(q.Find(entry, "key")), q.Clone(q.Find(entry, "value")))
	}
	return m
}

func withEntries(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	entries := toEntries(q, s, e, n)
	if entries == nil {
		return nil
	}
	changed := q.Shell(entries)
	for _, entry := range entries.Content {
		q.AddCopies(changed, q.eval(s.on(entry), e.args[0])...)
	}
	changed.Parent = nil
	return fromEntries(q, s, e, changed)
}

func arrayToMap(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	m := q.Map().PlaceAt(n)
	for _, item := range n.Values() {
		if !item.IsNull() {
			q.Add(m, q.keyFor(item), q.Clone(item))
		}
	}
	return m
}

func needSeq(n *tree.Node, purpose string) *tree.Node {
	if n = n.Target(); !n.IsSeq() {
		tree.Failf("only arrays are supported for %s", purpose)
	}
	return n
}

func flatten(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	flat := q.Shell(needSeq(n, "flatten"))
	var add func(seq *tree.Node, levels int)
	add = func(seq *tree.Node, levels int) {
		q.Enter()
		defer q.Leave()
		for _, item := range seq.Content {
			if item.IsSeq() && levels != 0 {
				add(item, levels-1)
			} else {
				q.AddCopies(flat, item)
			}
		}
	}
	add(n.Target(), q.intArgument(s, e, -1))
	return flat
}

// reorder is reverse and shuffle.
func reorder(q *Query, _ scope, e *Expr, n *tree.Node) *tree.Node {
	if n = n.Target(); !n.IsSeq() {
		tree.Failf("node at path [%s] is not an array (it's a %s)", n.Where(), n.Tag)
	}
	items := slices.Clone(n.Content)
	if slices.Reverse(items); e.name == "shuffle" {
		rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
	return q.refill(n, items)
}

// sortKeysOf returns the results of an operator's argument for an item, or else the item.
func (q *Query) sortKeysOf(s scope, e *Expr, item *tree.Node) []*tree.Node {
	if len(e.args) == 0 {
		return []*tree.Node{item}
	}
	return q.eval(s.on(item).reading(), e.args[0])
}

func sortItems(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	if n = n.Target(); n.IsScalar() {
		tree.Failf("node at path [%s] is not an array or map (it's a %s)", n.Where(), n.Tag)
	}
	items, by := slices.Clone(n.Values()), make([][]*tree.Node, len(n.Content))
	for _, item := range items {
		by[item.Index] = q.sortKeysOf(s, e, item)
	}
	slices.SortStableFunc(items, func(a, b *tree.Node) int {
		q.Check()
		return slices.CompareFunc(by[a.Index], by[b.Index], s.sortOrder)
	})
	return q.refill(n, items)
}

// groups returns the items of a sequence by key, in the order of first sight.
func (q *Query) groups(s scope, e *Expr, seq *tree.Node) (groups [][]*tree.Node) {
	places := map[string]int{}
	for _, item := range seq.Content {
		name := "null"
		if by := q.sortKeysOf(s, e, item); len(by) > 0 {
			name = q.Scalar(tree.Str, q.stringOf(by[0])).Value
		}
		if _, seen := places[name]; !seen {
			places[name], groups = len(groups), append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], item)
	}
	return groups
}

func unique(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	distinct := q.Shell(needSeq(n, "unique"))
	for _, group := range q.groups(s, e, n.Target()) {
		q.AddCopies(distinct, group[0])
	}
	return distinct
}

func groupBy(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	all := q.Seq().PlaceAt(n)
	for _, group := range q.groups(s, e, needSeq(n, "group by")) {
		q.Add(all, q.AddCopies(q.Seq(), group...))
	}
	return all
}

// extreme is min and max.
func extreme(q *Query, s scope, e *Expr, n *tree.Node) (best *tree.Node) {
	for _, item := range q.values(nil, n) {
		if best == nil {
			best = item
		} else if order := s.order(item, best); order != 0 && order < 0 == (e.name == "min") {
			best = item
		}
	}
	return best
}

// pivot swaps the rows and columns of a sequence of sequences or of mappings.
func pivot(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	rows, columns := needSeq(n, "pivot").Content, q.Map()
	for _, row := range rows {
		if row.IsScalar() || row.Kind != rows[0].Kind {
			tree.Failf("can only pivot elements of !!seq or !!map types, received %s", row.Tag)
		}
		for _, item := range row.Values() {
			q.Put(columns, q.keyFor(item), q.Seq())
		}
	}
	for key, column := range columns.Pairs {
		for _, row := range rows {
			if item := q.item(row, key.Value); item != nil {
				q.AddCopies(column, item)
			} else {
				q.Add(column, q.Scalar(tree.Null, ""))
			}
		}
	}
	if len(rows) > 0 && rows[0].IsMap() {
		return columns.PlaceAt(n)
	}
	return q.Seq(columns.Values()...).PlaceAt(n)
}
