package awk

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// sortItem is an element with what its comparisons need first.
type sortItem struct {
	index  int32 // in the lists of keys and values
	class  int32
	number float64
}

const sortItemSize = 16

// The classes of values, in ascending order.
const (
	classNumber = iota
	classString
	classArray
)

// sorted returns the keys and the values of an array as two lists, which it
// leaves on the stack, and their order under a name such as "@val_num_desc"
// or that of a function.
func (m *machine) sorted(a *array, how string) (keys, values []value, order []sortItem) {
	keyList, valueList := m.listKeys(a), m.newArray(0)
	m.push(arrayValue(keyList))
	m.push(arrayValue(valueList))
	keys, values = keyList.run, m.resetToList(valueList, a.size)
	for i, k := range keys {
		values[i] = *m.find(a, m.keyOf(k))
		if k.kind() == kindIndex && strings.HasPrefix(how, "@ind_str") {
			keys[i] = text(m.numberString(k.n))
		} else if k.kind() == kindIndex {
			keys[i] = input(m.numberString(k.n))
		}
	}
	m.c.Must(len(keys) * sortItemSize)
	defer m.c.Release(len(keys) * sortItemSize)
	order = make([]sortItem, len(keys))
	for i := range order {
		order[i] = sortItem{index: int32(i)}
	}
	compare := m.comparison(how, keys, values, order)
	slices.SortFunc(order, func(a, b sortItem) int {
		m.c.Check()
		if order := compare(a, b); order != 0 {
			return order
		}
		return int(a.index - b.index)
	})
	return keys, values, order
}

// comparison fills in the items and returns how to compare them.
func (m *machine) comparison(how string, keys, values []value, items []sortItem) func(a, b sortItem) int {
	if how == "@unsorted" {
		return func(_, _ sortItem) int { return 0 }
	}
	by, direction := strings.TrimSuffix(how, "_asc"), 1
	if by == how {
		by, direction = strings.TrimSuffix(how, "_desc"), -1
	}
	if by == how || !slices.Contains([]string{"@ind_str", "@ind_num", "@val_str", "@val_num", "@val_type"}, by) {
		return m.userComparison(how, keys, values)
	}
	if strings.HasPrefix(by, "@ind") {
		values = keys
	}
	textList := m.newArray(0)
	m.push(arrayValue(textList))
	texts := m.resetToList(textList, len(items))
	for i := range items {
		texts[i] = text(m.describe(&items[i], values[i], by[len("@ind_"):]))
	}
	return func(a, b sortItem) int {
		order := int(a.class - b.class)
		if order == 0 {
			order = compareNumbers(a.number, b.number)
		}
		if order == 0 {
			order = strings.Compare(texts[a.index].raw(), texts[b.index].raw())
		}
		if order == 0 {
			order = strings.Compare(keys[a.index].raw(), keys[b.index].raw())
		}
		return direction * order
	}
}

// describe fills in an item, and returns the text that settles a tie.
func (m *machine) describe(item *sortItem, v value, as string) string {
	if v.isArray() {
		item.class = classArray
		return ""
	}
	n, isNumber := v.numeric()
	switch {
	case as == "type" && isNumber:
		item.number = n
		return ""
	case as == "num":
		item.number = v.number()
		return m.string(v)
	}
	if item.class = classString; m.ignoreCase {
		return m.lower(m.string(v))
	}
	return m.string(v)
}

// compareNumbers puts NaN last.
func compareNumbers(a, b float64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return int(truth(math.IsNaN(a)) - truth(math.IsNaN(b)))
}

func (m *machine) userComparison(name string, keys, values []value) func(a, b sortItem) int {
	f := m.functionsByName[name]
	if f == nil {
		m.fatal("sort comparison function `%s' is not defined", name)
	}
	return func(a, b sortItem) int {
		base := len(m.stack)
		for _, i := range [...]int32{a.index, b.index} {
			m.push(keys[i])
			m.push(values[i])
		}
		m.nest(sortFrames)
		defer m.nest(-sortFrames)
		return cmp.Compare(m.call(f, base).number(), 0)
	}
}

// sortFrames bounds the Go stack under a comparison, in frames.
const sortFrames = 64

// traversal returns the list of keys for a for-in loop, and leaves it on the stack.
func (m *machine) traversal(a *array) []value {
	how := ""
	if m.processInfo != nil {
		how = m.string(m.lookup(m.processInfo, "sorted_in"))
	}
	if how == "" {
		list := m.listKeys(a)
		m.push(arrayValue(list))
		return list.run
	}
	keys, list, order := m.sorted(a, how)
	for i := range order {
		list[i] = keys[order[i].index]
	}
	return list
}

// sortInto is asort and asorti.
func (m *machine) sortInto(args []value, byKey bool) value {
	source, destination, how := args[0].array(), args[0].array(), "@val_type_asc"
	if byKey {
		how = "@ind_str_asc"
	}
	if len(args) > 1 {
		destination = args[1].array()
	}
	if len(args) > 2 {
		how = cmp.Or(m.string(args[2]), how)
	}
	keys, values, order := m.sorted(source, how)
	if byKey {
		values = keys
	}
	list := m.resetToList(destination, len(order))
	for i := range order {
		m.copyInto(&list[i], values[order[i].index], destination)
	}
	return integer(len(order))
}

// copyInto sets an element of parent to a deep copy of v.
func (m *machine) copyInto(element *value, v value, parent *array) {
	if v.kind() != kindArray {
		*element = v
	} else if v.isArray() {
		duplicate := m.newArray(parent.depth + 1)
		*element = arrayValue(duplicate)
		for k, inner := range v.array().all() {
			m.copyInto(m.element(duplicate, k), *inner, duplicate)
		}
	}
}
