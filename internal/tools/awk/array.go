package awk

import (
	"hash/maphash"
	"iter"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// key is a subscript. One that is the decimal form of an integer is held as
// that integer.
type key struct {
	text  string
	n     int64 // notInteger for text
	input bool  // it came from a field, and still compares like one
}

const (
	notInteger    = math.MinInt64
	maxKeyDigits  = 15
	maxIntegerKey = 1e15
)

func integerKey(n int) key { return key{n: int64(n)} }

func stringKey(s string) key {
	if s == "" || s[0] > '9' || len(s) > maxKeyDigits+1 {
		return key{text: s, n: notInteger}
	}
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || len(digits) > maxKeyDigits || digits[0] == '0' && len(s) > 1 {
		return key{text: s, n: notInteger}
	}
	var n int64
	for _, b := range []byte(digits) {
		if !isDigit(b) {
			return key{text: s, n: notInteger}
		}
		n = n*10 + int64(b-'0')
	}
	if s[0] == '-' {
		n = -n
	}
	return key{n: n}
}

func (m *machine) numberKey(n float64) key {
	if i := int64(n); float64(i) == n && math.Abs(n) < maxIntegerKey {
		return key{n: i}
	}
	return stringKey(m.numberString(n))
}

func (m *machine) keyOf(v value) key {
	if v.kind() == kindNumber || v.kind() == kindIndex {
		return m.numberKey(v.n)
	}
	k := stringKey(v.raw())
	k.input = v.kind() == kindInput
	return k
}

func (k key) String() string {
	if k.n == notInteger {
		return k.text
	}
	return strconv.FormatInt(k.n, 10)
}

func (k key) asIndex() value { return value{n: float64(k.n), meta: uint64(kindIndex)} }

func (k key) asString() value {
	v := text(k.String())
	if k.input {
		v = input(v.raw())
	}
	v.meta |= flagOwned
	return v
}

// array is an associative array that remembers the order of insertion, from
// which listing works out gawk's order. Consecutive integers that come first
// need no hashing.
type array struct {
	run     []value // the elements first, first+1, …
	first   int64
	dropped int // elements cut from the front of run, whose memory it still holds

	entries []entry // deleted ones stay until the next rehash
	slots   []slot  // a hash table with linear probing

	size  int
	depth int
	epoch uint32
	// tentative marks what an untyped variable shares with the parameter that it
	// was passed as, until either is used as an array.
	tentative bool
}

type entry struct {
	key   key
	value value
	hash  uint32
}

type slot struct {
	hash  uint32
	entry int32 // from 1
}

const (
	arraySize = int(unsafe.Sizeof(array{}))
	slotSize  = int(unsafe.Sizeof(slot{}))
	entrySize = int(unsafe.Sizeof(entry{}))
)

func (m *machine) newArray(depth int) *array {
	m.c.Within(budget.NestingDepth, depth)
	m.heap.Alloc(arraySize)
	return &array{depth: depth}
}

func (m *machine) hash(k key) uint32 {
	if k.n == notInteger {
		return uint32(maphash.String(m.seed, k.text))
	}
	high, low := bits.Mul64(uint64(k.n)^m.integerSeed, 0x9e3779b97f4a7c15)
	return uint32(high ^ low>>32)
}

// slot returns the key's place in the table, or the empty one where it belongs.
func (a *array) slot(k key, hash uint32) *slot {
	for i, mask := hash, uint32(len(a.slots)-1); ; i++ {
		s := &a.slots[i&mask]
		if s.entry == 0 {
			return s
		}
		if s.hash == hash {
			if e := &a.entries[s.entry-1]; e.key.n == k.n && e.key.text == k.text {
				return s
			}
		}
	}
}

// find returns an element, or nil. The pointer holds until the array changes.
func (m *machine) find(a *array, k key) *value {
	if i := uint64(k.n - a.first); i < uint64(len(a.run)) {
		if v := &a.run[i]; v.kind() != kindDeleted {
			return v
		}
	} else if len(a.entries) > 0 {
		if i := a.slot(k, m.hash(k)).entry; i != 0 && a.entries[i-1].value.kind() != kindDeleted {
			return &a.entries[i-1].value
		}
	}
	return nil
}

// element is find that creates a missing element.
func (m *machine) element(a *array, k key) *value {
	if v := m.find(a, k); v != nil {
		return v
	}
	if a.size >= m.maxElements {
		m.c.Exceed(budget.ArrayLength)
	}
	if a.size == 0 && k.n >= 0 {
		a.first = k.n
	}
	i := uint64(k.n - a.first)
	switch {
	case i < uint64(len(a.run)):
		a.run[i] = value{}
	case i == uint64(len(a.run)) && len(a.entries) == 0:
		if len(a.run) == cap(a.run) {
			a.run, a.dropped = grow(m, a.run, 1), 0
		}
		a.run = append(a.run, value{})
	default:
		return m.insert(a, k)
	}
	a.size++
	return &a.run[i]
}

func (m *machine) insert(a *array, k key) *value {
	if len(a.entries) == cap(a.entries) {
		m.rehash(a)
	}
	m.heap.Alloc(len(k.text))
	k.text = strings.Clone(k.text)
	a.size++
	return a.add(entry{key: k, hash: m.hash(k)})
}

func (a *array) add(e entry) *value {
	*a.slot(e.key, e.hash) = slot{e.hash, int32(len(a.entries) + 1)}
	a.entries = append(a.entries, e)
	return &a.entries[len(a.entries)-1].value
}

// rehash drops the deleted entries and makes room for more.
func (m *machine) rehash(a *array) {
	live := 0
	for i := range a.entries {
		if a.entries[i].value.kind() != kindDeleted {
			live++
		}
	}
	capacity := max(2*live, 4)
	if live > 1<<16 {
		capacity = live + live/2
	}
	if capacity > math.MaxInt32/4 {
		m.c.Exceed(budget.Memory)
	}
	slots := 1 << bits.Len(uint(capacity+capacity/4))
	m.heap.Alloc(capacity*entrySize + slotSize*slots)
	old := a.entries
	a.entries, a.slots = make([]entry, 0, capacity), make([]slot, slots)
	for i := range old {
		if old[i].value.kind() != kindDeleted {
			a.add(old[i])
		}
	}
}

func (m *machine) remove(a *array, k key) {
	v := m.find(a, k)
	if v == nil {
		return
	}
	if a.size--; a.size == 0 {
		a.clear()
		return
	}
	*v = ofKind(kindDeleted)
	if uint64(k.n-a.first) >= uint64(len(a.run)) {
		return
	}
	for len(a.run) > 0 && a.run[0].kind() == kindDeleted {
		a.run, a.first, a.dropped = a.run[1:], a.first+1, a.dropped+1
	}
	for len(a.run) > 0 && a.run[len(a.run)-1].kind() == kindDeleted {
		a.run = a.run[:len(a.run)-1]
	}
	if len(a.run) > 1024+8*a.size {
		m.dissolveRun(a)
	}
}

// dissolveRun hashes a run that has become mostly holes.
func (m *machine) dissolveRun(a *array) {
	sparse := &array{depth: a.depth}
	for k, v := range a.all() {
		*m.insert(sparse, k) = *v
	}
	*a = *sparse
}

// clear empties the array. A small one keeps its memory for the next use.
func (a *array) clear() {
	const small = 256
	clear(a.run)
	if a.run = a.run[:0]; cap(a.run) > small {
		a.run, a.dropped = nil, 0
	}
	if cap(a.entries) > small {
		a.entries, a.slots = nil, nil
	} else if len(a.entries) > 0 {
		clear(a.entries)
		clear(a.slots)
	}
	a.entries, a.size = a.entries[:0], 0
}

// resetToList empties the array and gives it the elements 1 to n, to fill in.
func (m *machine) resetToList(a *array, n int) []value {
	if n > m.maxElements {
		m.c.Exceed(budget.ArrayLength)
	}
	a.clear()
	a.run = grow(m, a.run, n)[:n]
	clear(a.run)
	a.first, a.size = 1, n
	return a.run
}

// history yields the keys in the order of insertion, with some that were deleted.
func (a *array) history() iter.Seq2[key, *value] {
	return func(yield func(key, *value) bool) {
		for i := range a.run {
			if !yield(key{n: a.first + int64(i)}, &a.run[i]) {
				return
			}
		}
		for i := range a.entries {
			if !yield(a.entries[i].key, &a.entries[i].value) {
				return
			}
		}
	}
}

// all yields the elements in the order of insertion.
func (a *array) all() iter.Seq2[key, *value] {
	return func(yield func(key, *value) bool) {
		for k, v := range a.history() {
			if v.kind() != kindDeleted && !yield(k, v) {
				return
			}
		}
	}
}

func (m *machine) set(a *array, name string, v value) { *m.element(a, stringKey(name)) = v }

// lookup returns an element by name, without creating it.
func (m *machine) lookup(a *array, name string) (v value) {
	if found := m.find(a, stringKey(name)); found != nil {
		v = *found
	}
	return v
}
