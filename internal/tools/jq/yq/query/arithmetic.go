package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

func arithmetic(q *Query, s scope, e *Expr) []*tree.Node {
	return q.cross(s.reading(), e, pairing{whenEmpty: e.name == "+", combine: func(a, b *tree.Node) *tree.Node {
		if a == nil || b == nil {
			return cmp.Or(a, b)
		}
		return q.calculate(s, e.name, a, b)
	}})
}

// calculate applies an operator, which for * may have flags. The result is a new
// node that looks like the left one.
func (q *Query) calculate(s scope, operator string, a, b *tree.Node) *tree.Node {
	a, b = a.Target(), b.Target()
	sign := operator[0]
	switch {
	case sign == '*':
		return q.multiply(a, b, operator[1:])
	case a.IsNull() && (sign == '+' || sign == '-'):
		return q.Clone(b).PlaceAt(a)
	case a.IsNumber() && b.IsNumber():
		return q.numeric(sign, a, b)
	case (sign == '+' || sign == '-') && s.isTime(a) && b.IsScalar():
		return q.shift(s, a, b, sign == '-')
	case sign == '+':
		return q.add(a, b)
	case sign == '-' && a.IsSeq() && b.IsSeq():
		rest := q.Shell(a)
		for _, item := range a.Content {
			if !slices.ContainsFunc(b.Content, func(n *tree.Node) bool { return q.identical(item, n) }) {
				q.AddCopies(rest, item)
			}
		}
		return rest
	case sign == '/' && a.Type() == tree.Str && b.Type() == tree.Str:
		return q.split(a, b.Value)
	case sign == '/':
		tree.Failf("%s cannot be divided by %s", a.Tag, b.Tag)
	case sign == '%':
		tree.Failf("%s cannot modulo by %s", a.Tag, b.Tag)
	}
	tree.Failf("%s (%s) cannot be subtracted from %s", b.Tag, b.Where(), a.Tag)
	return nil
}

// restated returns a scalar like n with another value, and a tag unless n's is custom.
func (q *Query) restated(n *tree.Node, tag, text string) *tree.Node {
	result := q.Shell(n)
	if result.Value, result.IsKey = text, false; strings.HasPrefix(n.Tag, "!!") {
		result.Tag = tag
	}
	return result
}

func (q *Query) numeric(sign byte, a, b *tree.Node) *tree.Node {
	x, format, errX := tree.ParseInt(a.Value)
	y, _, errY := tree.ParseInt(b.Value)
	if errX == nil && errY == nil && sign != '/' {
		if sign == '%' && y == 0 {
			tree.Failf("cannot modulo by 0")
		}
		return q.restated(a, tree.Int, fmt.Sprintf(format, apply(sign, x, y, func() int64 { return x % y })))
	}
	f, g := a.Float(), b.Float()
	text := strconv.FormatFloat(apply(sign, f, g, func() float64 { return math.Mod(f, g) }), 'g', -1, 64)
	return q.restated(a, tree.Float, text)
}

func apply[T int64 | float64](sign byte, x, y T, modulo func() T) T {
	switch sign {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	case '/':
		return x / y
	}
	return modulo()
}

func (q *Query) add(a, b *tree.Node) *tree.Node {
	switch {
	case b.IsNull():
		return q.Clone(a)
	case a.IsSeq():
		return q.append(q.Clone(a), b)
	case a.IsMap() && b.IsMap():
		sum := q.Clone(a)
		if len(sum.Content) == 0 {
			sum.Style = 0
		}
		for key, item := range b.Pairs {
			q.Put(sum, q.Clone(key), q.Clone(item))
		}
		return sum
	case a.IsScalar() && b.IsScalar() && (a.Type() == tree.Str || b.Type() == tree.Str):
		return q.restated(a, tree.Str, q.concat(a.Value, b.Value))
	}
	tree.Failf("%s (%s) cannot be added to a %s (%s)", b.Tag, b.Where(), a.Tag, a.Where())
	return nil
}

// append adds to a sequence the items of another, or one item in the style of the first.
func (q *Query) append(seq, more *tree.Node) *tree.Node {
	if len(seq.Content) == 0 {
		seq.Style = 0
	}
	if more.IsSeq() {
		return q.AddCopies(seq, more.Content...)
	}
	item := q.Clone(more)
	if len(seq.Content) > 0 && seq.Content[0].Tag == item.Tag {
		item.Style = seq.Content[0].Style
	}
	return q.Add(seq, item)
}

func (q *Query) multiply(a, b *tree.Node, flags string) *tree.Node {
	switch {
	case b.IsNull():
		return q.Clone(a)
	case !b.IsScalar() && (a.Kind == b.Kind || a.IsNull()):
		merged := q.Clone(a)
		merged.SetLeading(cmp.Or(b.Leading(), a.Leading()))
		if q.merge(merged, b, flags); !strings.Contains(flags, "n") {
			merged.Anchor = b.Anchor
		}
		return merged
	case a.IsNumber() && b.IsNumber():
		return q.numeric('*', a, b)
	case a.Type() == tree.Int && b.Type() == tree.Str:
		return q.repeat(b, a.Int())
	case a.Type() == tree.Str && b.Type() == tree.Int:
		return q.repeat(a, b.Int())
	}
	tree.Failf("cannot multiply %s with %s", a.Tag, b.Tag)
	return nil
}

func (q *Query) repeat(n *tree.Node, times int) *tree.Node {
	const most = 10_000_000
	if times < 0 {
		tree.Failf("cannot repeat string by a negative number (%d)", times)
	} else if times > most {
		tree.Failf("cannot repeat string by more than %d times", most)
	}
	q.AllocText(times * len(n.Value))
	return q.restated(n, tree.Str, strings.Repeat(n.Value, times))
}

// merge brings the content of from into n. The flags are + to append sequences,
// d to merge them by position, ? for existing keys only, n for new keys only,
// and c to replace custom tags.
func (q *Query) merge(n, from *tree.Node, flags string) {
	q.Enter()
	defer q.Leave()
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	writes := !has("n") || n.IsNull()
	switch {
	case from.IsSeq() && has("+") && n.IsSeq():
		q.append(n, from)
		return
	case !from.IsMap() && !(from.IsSeq() && has("d") && !has("+")):
		if writes {
			q.update(n, from, has("c"))
			n.Anchor = cmp.Or(from.Anchor, n.Anchor)
		}
		return
	case writes:
		q.updateAttributes(n, from, has("c"))
		n.Anchor = cmp.Or(from.Anchor, n.Anchor)
	case n.Kind != from.Kind:
		return
	}
	for i, item := range from.Values() {
		by, count := lookup{key: strconv.Itoa(i), exact: true}, len(n.Content)
		if from.IsMap() {
			by.key = item.Key.Value
		}
		for _, child := range q.children(nil, scope{readOnly: has("?")}, n, by) {
			if from.IsMap() && (writes || len(n.Content) > count) {
				q.updateAttributes(child.Key, item.Key, false)
			}
			q.merge(child, item, flags)
		}
	}
}
