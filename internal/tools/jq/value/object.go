package value

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

// Keys is a list of distinct names that objects share. It only ever grows, and
// each object uses as much of it as it has values.
type Keys struct {
	names []string
	// table is an open hash table of positions plus one, made once a long list
	// has been scanned often enough to pay for it.
	table []int32
	seed  maphash.Seed
	scans int32
	mark  uint32
}

const keysSize = 64

func (h *Heap) newKeys(capacity int) *Keys {
	h.Alloc(keysSize + capacity*valueSize)
	return &Keys{names: make([]string, 0, capacity)}
}

// NewKeys returns the keys for objects with these distinct names.
func NewKeys(names ...string) *Keys { return &Keys{names: names} }

// find returns the position of name among the first n names, or -1.
func (k *Keys) find(name string, n int) int {
	if n > 2*small && k.table == nil {
		if k.scans++; k.scans > small {
			k.rehash()
		}
	}
	if n <= 2*small || k.table == nil {
		return slices.Index(k.names[:n], name)
	}
	if i := int(*k.slot(name)) - 1; i < n {
		return i
	}
	return -1
}

func (k *Keys) slot(name string) *int32 {
	for i := maphash.String(k.seed, name); ; i++ {
		slot := &k.table[i&uint64(len(k.table)-1)]
		if *slot == 0 || k.names[*slot-1] == name {
			return slot
		}
	}
}

// rehash makes a table that is no larger than the names, whose charge covers it.
func (k *Keys) rehash() {
	k.seed, k.table = maphash.MakeSeed(), make([]int32, 2<<bits.Len(uint(len(k.names))))
	for i, name := range k.names {
		*k.slot(name) = int32(i + 1)
	}
}

// extend returns keys that are the first n of k and then name.
func (h *Heap) extend(k *Keys, n int, name string) *Keys {
	switch {
	case n == 0:
		k = h.newKeys(4)
	case n < len(k.names) && k.names[n] == name:
		return k
	case n < len(k.names):
		shared := k.names[:n]
		k = h.newKeys(n + 1)
		k.names = append(k.names, shared...)
	}
	k.names = append(Grow(h, k.names, 1), name)
	if k.table != nil {
		if 2*len(k.names) > len(k.table) {
			k.rehash()
		}
		*k.slot(name) = int32(len(k.names))
	}
	return k
}

// Object returns an object with a copy of the values, under the first keys.
func (h *Heap) Object(keys *Keys, values ...Value) Value {
	c := h.newContainer(keys, len(values), len(values))
	copy(c.items, values)
	return c.value(KindObject)
}

// NewObject returns an empty object with room for n entries, to fill with [Heap.Put].
func (h *Heap) NewObject(n int) Value { return h.newContainer(nil, 0, n).value(KindObject) }

// Put sets an entry of an object that nothing else has seen yet.
func (h *Heap) Put(object Value, name string, item Value) {
	c := object.container()
	if i := object.Find(name); i >= 0 {
		c.items[i] = item
		return
	}
	c.keys = h.extend(c.keys, len(c.items), name)
	h.Push(object, item)
}

// Set returns an object with that entry added or replaced.
func (h *Heap) Set(object Value, name string, item Value) Value {
	if i := object.Find(name); i >= 0 {
		return h.SetItem(object, i, item)
	}
	n := object.Len()
	keys := h.extend(object.container().keys, n, name)
	c := h.revise(object, n, n+1)
	c.keys, c.items[n] = keys, item
	return c.value(KindObject)
}

// Key returns the name of an object's entry.
func (v Value) Key(i int) string { return v.container().keys.names[i] }

// Find returns the position of an object's entry, or -1.
func (v Value) Find(name string) int {
	c := v.container()
	if len(c.items) == 0 {
		return -1
	}
	return c.keys.find(name, len(c.items))
}

// Get returns an entry of an object, which is absent if there is none.
func (v Value) Get(name string) Value {
	if i := v.Find(name); i >= 0 {
		return v.Items()[i]
	}
	return Value{}
}

// SortedPositions returns the positions of an object's entries in the order of
// their names, in room if they fit.
func (v Value) SortedPositions(room []int) []int {
	order := slices.Grow(room[:0], v.Len())
	for i := range v.Len() {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(v.Key(a), v.Key(b)) })
	return order
}
