package awk

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Scripts print arrays unsorted, so "for (k in a)" must follow gawk's order.
// That is a product of its three layouts, of which the first subscript picks
// one. This file works the order out from the order of insertion.

// listed is a key on its way through a layout.
type listed struct {
	key     *key
	hash    uint32
	deleted bool
	asText  bool // it is in the layout for strings
}

const listingCost = 112 // bytes of working memory for each key

// listKeys returns the keys as a list, in gawk's order.
func (m *machine) listKeys(a *array) *array {
	list := m.newArray(0)
	if len(a.entries) == 0 && a.first+int64(len(a.run)) < 1<<20 {
		keys := m.resetToList(list, a.size)[:0]
		for k := range a.all() {
			keys = append(keys, k.asIndex())
		}
		return list
	}
	count := len(a.run) + len(a.entries)
	m.heap.Alloc(count * listingCost)
	keys, items := make([]key, 0, count), make([]listed, 0, count)
	for k, v := range a.history() {
		keys = append(keys, k)
		items = append(items, listed{key: &keys[len(keys)-1], deleted: v.kind() == kindDeleted})
	}
	result := m.resetToList(list, a.size)[:0]
	for _, item := range m.arrange(items, true) {
		switch {
		case item.deleted:
		case item.asText:
			result = append(result, item.key.asString())
		default:
			result = append(result, item.key.asIndex())
		}
	}
	return list
}

func (k *key) isInt32() bool { return k.n >= math.MinInt32 && k.n <= math.MaxInt32 }

// arrange orders keys. Those that do not suit the layout go to a second array,
// which is listed first.
func (m *machine) arrange(items []listed, outermost bool) []listed {
	if len(items) == 0 {
		return items
	}
	first := items[0].key
	if !first.isInt32() {
		for i := range items {
			items[i].hash, items[i].asText = stringHash(items[i].key.String()), true
		}
		return m.chainOrder(items, 1)
	}
	if first.n < 0 || !outermost {
		own, others := partition(items, (*key).isInt32)
		for i := range own {
			own[i].hash = integerHash(uint32(own[i].key.n))
		}
		return append(m.arrange(others, false), m.chainOrder(own, 2)...)
	}
	tree := integerTree{leaves: map[int64]bool{}}
	own, others := partition(items, tree.admit)
	slices.SortFunc(own, func(a, b listed) int {
		m.c.Check()
		return cmp.Compare(a.key.n, b.key.n)
	})
	return append(m.arrange(others, false), own...)
}

// partition moves the items that do not suit to the front, keeping both orders.
func partition(items []listed, suits func(*key) bool) (own, others []listed) {
	others = items[:0]
	for _, item := range items {
		if suits(item.key) {
			own = append(own, item)
		} else {
			others = append(others, item)
		}
	}
	return own, others
}

// integerTree is the layout for natural numbers. It lists them in order, but
// refuses more once its leaves are too empty.
type integerTree struct {
	leaves map[int64]bool
	spare  int
}

func (t *integerTree) admit(k *key) bool {
	const maxLeafBits, maxSpare = 10, 2048
	if k.n < 0 || !k.isInt32() {
		return false
	}
	magnitude := max(bits.Len64(uint64(k.n))-1, maxLeafBits)
	leafBits := (magnitude + 1) / 2
	for leafBits > maxLeafBits {
		leafBits = (leafBits + 1) / 2
	}
	estimate := leafBits
	if estimate == maxLeafBits {
		estimate /= 2
	}
	if t.spare+1<<estimate > maxSpare {
		return false
	}
	if leaf := k.n >> leafBits << leafBits; !t.leaves[leaf] {
		t.leaves[leaf] = true
		t.spare += 1 << leafBits
	}
	t.spare--
	return true
}

// chainOrder replays a chained hash table that grows through fixed sizes. A
// chain holds its newest group of keys first; a group is one key, or two.
func (m *machine) chainOrder(items []listed, group int) []listed {
	sizes := [...]int{
		13, 127, 1021, 8191, 16381, 32749, 65497, 131101, 262147, 524309, 1048583, 2097169,
		4194319, 8388617, 16777259, 33554467, 67108879, 134217757, 268435459, 536870923,
	}
	spare := make([]listed, len(items))
	for _, size := range sizes {
		m.c.Check()
		held := items[:min(len(items), 3*size-1)]
		ends := make([]int32, size+1)
		for _, item := range held {
			ends[item.hash%uint32(size)+1]++
		}
		for i := range size {
			ends[i+1] += ends[i]
		}
		for _, item := range held {
			end := &ends[item.hash%uint32(size)]
			spare[*end] = item
			*end++
		}
		out, start := held[:0], 0
		for _, end := range ends[:size] {
			for chain := spare[start:end]; len(chain) > 0; {
				newest := (len(chain) - 1) / group * group
				out, chain = append(out, chain[newest:]...), chain[:newest]
			}
			start = int(end)
		}
		if len(held) == len(items) {
			break
		}
	}
	return items
}

// stringHash is sdbm over signed bytes.
func stringHash(s string) (h uint32) {
	for _, b := range []byte(s) {
		h = h*65599 + uint32(int8(b))
	}
	return h
}

// integerHash is the last step of Paul Hsieh's SuperFastHash.
func integerHash(h uint32) uint32 {
	for _, shift := range [...][2]uint{{3, 5}, {4, 17}, {25, 6}} {
		h ^= h << shift[0]
		h += h >> shift[1]
	}
	return h
}
