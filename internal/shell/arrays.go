package shell

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// hole marks a missing element of a dense array. No value holds a NUL.
const hole = "\x00"

// indexed is an indexed array: a slice with holes while that is compact, then a map.
type indexed struct {
	gen    generation
	dense  []string
	sparse map[int64]string
	count  int
	end    int64 // one past the highest index
	first  int   // no element of dense lies before it
	bytes  int
}

func (a *indexed) size() int {
	return 64 + a.bytes + stringCost*cap(a.dense) + mapEntryCost*len(a.sparse)
}

func (a *indexed) clone(gen generation) *indexed {
	b := *a
	b.gen, b.dense, b.sparse = gen, slices.Clone(a.dense), maps.Clone(a.sparse)
	return &b
}

func (a *indexed) get(i int64) (string, bool) {
	if uint64(i) < uint64(len(a.dense)) {
		if s := a.dense[i]; s != hole {
			return s, true
		}
		return "", false
	}
	s, ok := a.sparse[i]
	return s, ok
}

// growth returns how many bytes set(i, …) may allocate, apart from the value.
func (a *indexed) growth(i int64) int {
	switch {
	case a.sparse != nil:
		return mapEntryCost
	case i < int64(cap(a.dense)):
		return 0
	case a.tooSparse(i):
		return mapEntryCost * (a.count + 1)
	}
	return 2 * stringCost * int(i+1)
}

func (a *indexed) tooSparse(i int64) bool { return i > int64(len(a.dense)) && i > 8*int64(a.count)+64 }

func (a *indexed) set(i int64, value string) {
	old, had := a.get(i)
	if !had {
		a.count++
	}
	a.bytes += len(value) - len(old)
	a.end = max(a.end, i+1, i) // i+1 may overflow
	if a.sparse == nil && a.tooSparse(i) {
		sparse := maps.Collect(a.from(0))
		a.sparse, a.dense = sparse, nil
	}
	if a.sparse != nil {
		if a.sparse[i] = value; i < a.end && int64(a.count) > a.end/2 { // it has been filled in
			a.dense, a.first = slices.Repeat([]string{hole}, int(a.end)), 0
			for index, element := range a.sparse {
				a.dense[index] = element
			}
			a.sparse = nil
		}
		return
	}
	for int64(len(a.dense)) <= i {
		a.dense = append(a.dense, hole)
	}
	a.dense[i], a.first = value, min(a.first, int(i))
}

func (a *indexed) remove(i int64) {
	old, had := a.get(i)
	if !had {
		return
	}
	a.count--
	a.bytes -= len(old)
	if a.sparse == nil {
		a.dense[i] = hole
		for n := len(a.dense); n > 0 && a.dense[n-1] == hole; n-- {
			a.dense = a.dense[:n-1]
		}
		a.end, a.first = int64(len(a.dense)), min(a.first, len(a.dense))
		for a.first < len(a.dense) && a.dense[a.first] == hole {
			a.first++
		}
		return
	}
	delete(a.sparse, i)
	if _, next := a.sparse[i-1]; i+1 == a.end && next {
		a.end = i
	} else if i+1 == a.end {
		a.end = 0
		for index := range a.sparse {
			a.end = max(a.end, index+1, index)
		}
	}
}

// from yields the elements whose index is start or more, in order.
func (a *indexed) from(start int64) iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		for i := max(start, int64(a.first)); i < int64(len(a.dense)); i++ {
			if a.dense[i] != hole && !yield(i, a.dense[i]) {
				return
			}
		}
		if a.sparse == nil {
			return
		}
		for _, i := range slices.Sorted(maps.Keys(a.sparse)) {
			if i >= start && !yield(i, a.sparse[i]) {
				return
			}
		}
	}
}

func (a *indexed) values() []string {
	if a.sparse == nil && a.count == len(a.dense)-a.first {
		return a.dense[a.first:]
	}
	values := make([]string, 0, a.count)
	for _, value := range a.from(0) {
		values = append(values, value)
	}
	return values
}

// assoc is an associative array.
type assoc struct {
	gen    generation
	items  map[string]assocItem
	added  int
	most   int // the most items held at once
	bytes  int
	growth []int // the value of added at each rehash that bash would have done
}

type assocItem struct {
	value string
	order int
}

func (a *assoc) size() int { return 64 + a.bytes + mapEntryCost*a.most }

func (a *assoc) clone(gen generation) *assoc {
	b := *a
	b.gen, b.items, b.growth = gen, maps.Clone(a.items), slices.Clip(a.growth)
	return &b
}

func (a *assoc) get(key string) (string, bool) {
	item, ok := a.items[key]
	return item.value, ok
}

func (a *assoc) set(key, value string) {
	item, had := a.items[key]
	if !had {
		if a.items == nil {
			a.items = map[string]assocItem{}
		}
		if len(a.items) >= 2*buckets(len(a.growth)) {
			a.growth = append(a.growth, a.added)
		}
		item.order = a.added
		a.added++
		a.bytes += len(key)
		a.most = max(a.most, len(a.items)+1)
	}
	a.bytes += len(value) - len(item.value)
	item.value = value
	a.items[key] = item
}

func (a *assoc) remove(key string) {
	if item, had := a.items[key]; had {
		a.bytes -= len(key) + len(item.value)
		delete(a.items, key)
	}
}

func buckets(rehashes int) int { return 1024 << (2 * rehashes) }

// keys returns the keys in bash's order, which scripts print and people then
// rely on: by bucket of a chained hash table, where a new key goes to the head
// of its chain and each rehash reverses the chains.
func (a *assoc) keys() []string {
	type place struct {
		key          string
		bucket, rank int
	}
	places := make([]place, 0, len(a.items))
	for key, item := range a.items {
		rank := -item.order
		for _, added := range a.growth {
			if item.order < added {
				rank = -rank
			}
		}
		places = append(places, place{key, int(bashHash(key)) & (buckets(len(a.growth)) - 1), rank})
	}
	slices.SortFunc(places, func(x, y place) int { return cmp.Or(x.bucket-y.bucket, x.rank-y.rank) })
	keys := make([]string, len(places))
	for i, p := range places {
		keys[i] = p.key
	}
	return keys
}

// bashHash is FNV-1 over signed bytes.
func bashHash(key string) uint32 {
	hash := uint32(2166136261)
	for i := range len(key) {
		hash = hash*16777619 ^ uint32(int8(key[i]))
	}
	return hash
}
