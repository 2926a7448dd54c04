package value

import (
	"cmp"
	"strings"
)

// TooDeep is what [Heap.Compare] and [Heap.Equal] give for values that are
// nested past [MaxDepth].
const TooDeep = 2

// Compare returns -1, 0 or 1 by jq's order of all values, or [TooDeep].
func (h *Heap) Compare(a, b Value) int { return h.compare(a, b, 0) }

// Equal returns 0 for equal values, [TooDeep], or else 1 or -1.
func (h *Heap) Equal(a, b Value) int { return h.equal(a, b, 0) }

func (h *Heap) compare(a, b Value, depth int) int {
	kind := a.Kind()
	switch {
	case kind != b.Kind():
		return cmp.Compare(kind, b.Kind())
	case kind == KindNumber:
		return compareNumbers(a, b)
	case kind == KindString:
		return strings.Compare(a.Text(), b.Text())
	case kind < KindArray:
		return 0
	case depth > MaxDepth:
		return TooDeep
	}
	h.Check()
	if kind == KindObject {
		return h.compareObjects(a, b, depth)
	}
	x, y := a.Items(), b.Items()
	for i := range min(len(x), len(y)) {
		if order := h.compare(x[i], y[i], depth+1); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(x), len(y))
}

func (h *Heap) compareObjects(a, b Value, depth int) int {
	var room [2][small]int
	x := a.SortedPositions(room[0][:])
	y := x
	if a.container().keys != b.container().keys || a.Len() != b.Len() {
		y = b.SortedPositions(room[1][:])
		for i := range min(len(x), len(y)) {
			if order := strings.Compare(a.Key(x[i]), b.Key(y[i])); order != 0 {
				return order
			}
		}
		if len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
	}
	for i := range x {
		if order := h.compare(a.Items()[x[i]], b.Items()[y[i]], depth+1); order != 0 {
			return order
		}
	}
	return 0
}

func (h *Heap) equal(a, b Value, depth int) int {
	switch {
	case !a.IsContainer() || a.Kind() != b.Kind():
		return h.compare(a, b, depth)
	case a == b:
		return 0
	case a.Len() != b.Len():
		return 1
	case depth > MaxDepth:
		return TooDeep
	}
	h.Check()
	aligned := a.container().keys == b.container().keys
	for i, item := range a.Items() {
		j := i
		if !aligned {
			if j = b.Find(a.Key(i)); j < 0 {
				return 1
			}
		}
		if order := h.equal(item, b.Items()[j], depth+1); order != 0 {
			return order
		}
	}
	return 0
}
