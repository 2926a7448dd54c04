package value

import (
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// container is one version of an array or object.
//
// Changing a large container hands its items to the new version, and leaves the
// old one a note of how to get them back. So a loop that only ever reads the
// newest version takes constant time per change, without reference counts.
type container struct {
	items []Value
	keys  *Keys // of an object, which uses the first len(items) of them
	undo  *undo // if set, items has the right length but a newer version's content
	// edits is how many more versions may take the items over. Running out
	// forces a copy, which bounds the notes that an old version keeps alive.
	edits int32
	mark  uint32
}

type undo struct {
	newer *container
	heap  *Heap
	index int
	item  Value // what was at index; absent if newer only grew
}

const (
	valueSize     = 16
	containerSize = 48
	undoSize      = 48
	// A container up to this size is cheaper to copy or to scan than to be clever about.
	small = 8
)

func (v Value) container() *container { return (*container)(v.pointer) }

func (c *container) value(kind Kind) Value { return Value{unsafe.Pointer(c), uint64(kind)} }

// Len returns the number of items in an array or object.
func (v Value) Len() int { return len(v.container().items) }

// Items returns the elements of an array or the values of an object. They are
// not to be written, nor read after anything may have derived a new version of v.
func (v Value) Items() []Value {
	c := v.container()
	if c.undo != nil {
		c.restore()
	}
	return c.items
}

// restore gives an old version items of its own again.
func (c *container) restore() {
	c.undo.heap.Alloc(len(c.items) * valueSize)
	items := make([]Value, len(c.items))
	newer := c
	for ; newer.undo != nil; newer = newer.undo.newer {
		if u := newer.undo; u.index < len(items) && !items[u.index].Present() {
			items[u.index] = u.item
		}
	}
	for i := range items {
		items[i] = items[i].Or(newer.items[i])
	}
	c.items, c.undo, c.edits = items, nil, 0
}

func (h *Heap) newContainer(keys *Keys, length, capacity int) *container {
	if capacity > h.maxItems {
		h.Within(budget.ArrayLength, length)
	}
	h.Alloc(containerSize + capacity*valueSize)
	// One allocation costs little more than half of two.
	switch {
	case capacity == 0:
	case capacity <= 2:
		both := &struct {
			container
			room [2]Value
		}{}
		both.items, both.keys = both.room[:length], keys
		return &both.container
	case capacity <= 5:
		both := &struct {
			container
			room [5]Value
		}{}
		both.items, both.keys = both.room[:length], keys
		return &both.container
	}
	return &container{items: make([]Value, length, capacity), keys: keys}
}

// Array returns an array of a copy of the items.
func (h *Heap) Array(items ...Value) Value {
	c := h.newContainer(nil, len(items), len(items))
	copy(c.items, items)
	return c.value(KindArray)
}

// NewArray returns an empty array with room for n items, to fill with [Heap.Push].
func (h *Heap) NewArray(n int) Value { return h.newContainer(nil, 0, n).value(KindArray) }

// Push appends to an array that nothing else has seen yet.
func (h *Heap) Push(array, item Value) {
	c := array.container()
	if len(c.items) >= h.maxItems {
		h.Exceed(budget.ArrayLength)
	}
	c.items = append(Grow(h, c.items, 1), item)
}

// Slice returns the items of an array from start to before end.
func (h *Heap) Slice(array Value, start, end int) Value {
	items := array.Items()
	// Sharing only the ends of the original's storage keeps a short slice from pinning it.
	if n := end - start; n <= small || end < len(items) || n < cap(items)/2 || bitsCross(len(items), n) {
		return h.Array(items[start:end]...)
	}
	h.Alloc(containerSize)
	array.container().edits = 0
	return (&container{items: items[start:end:end]}).value(KindArray)
}

// bitsCross reports whether a power of two lies above low and at or below high.
// Copying there bounds what slices of slices can pin, at a linear total cost.
func bitsCross(high, low int) bool { return high^low > low }

// revise returns a new version of v with that length, in which the caller may
// write the item at index and those past the old length.
func (h *Heap) revise(v Value, index, length int) *container {
	c, items := v.container(), v.Items()
	if c.edits > 0 && length <= cap(items) && length <= h.maxItems {
		h.Alloc(containerSize + undoSize)
		newer := &container{items: items[:length], keys: c.keys, edits: c.edits - 1}
		c.undo = &undo{newer: newer, heap: h, index: index}
		if index < len(items) {
			c.undo.item = items[index]
		}
		return newer
	}
	capacity := length
	if length > small && (length > len(items) || length < cap(items)) {
		capacity += len(items) / 2
	}
	newer := h.newContainer(c.keys, length, capacity)
	copy(newer.items, items)
	if length > small {
		newer.edits = int32(min(length/2, 1<<30))
	}
	return newer
}

// SetItem returns v with another item at index. An array grows with nulls to reach it.
func (h *Heap) SetItem(v Value, index int, item Value) Value {
	length := v.Len()
	if index < length && v.Items()[index] == item {
		return v
	}
	c := h.revise(v, index, max(length, index+1))
	for i := length; i < index; i++ {
		c.items[i] = Null()
	}
	c.items[index] = item
	return c.value(v.Kind())
}

// Concat returns the array a followed by the array b.
func (h *Heap) Concat(a, b Value) Value {
	length, more := a.Len(), b.Items()
	if len(more) == 0 {
		return a
	}
	c := h.revise(a, length, length+len(more))
	copy(c.items[length:], more)
	return c.value(KindArray)
}

// Without returns an array or object without the items at the sorted positions.
func (h *Heap) Without(v Value, positions []int) Value {
	if len(positions) == 0 {
		return v
	}
	c := h.newContainer(nil, 0, max(v.Len()-len(positions), 0))
	if v.IsObject() {
		c.keys = h.newKeys(cap(c.items))
	}
	for i, item := range v.Items() {
		if len(positions) > 0 && positions[0] == i {
			positions = positions[1:]
			continue
		}
		if c.items = append(c.items, item); c.keys != nil {
			c.keys.names = append(c.keys.names, v.Key(i))
		}
	}
	return c.value(v.Kind())
}

// Clone returns a copy of an array or object. Its items may be written until
// anything else has seen it.
func (h *Heap) Clone(v Value) Value {
	c := h.newContainer(v.container().keys, v.Len(), v.Len())
	copy(c.items, v.Items())
	return c.value(v.Kind())
}
