package awk

import (
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// memory makes strings and meters them.
//
// Fields and substrings are views of larger strings, and short new strings are
// carved from a shared chunk, so the common case allocates nothing. Whenever
// the heap is measured, the views that are still alive are copied out, which
// frees what they pinned.
type memory struct {
	heap      budget.Heap
	chunk     []byte
	maxString int
	epoch     uint32 // of the latest measurement
}

const (
	maxChunk    = 32 << 10
	maxCarved   = 512
	minGrowable = 128
	headerSize  = 8 // of a growable string: how many bytes of it are in use
	valueSize   = int(unsafe.Sizeof(value{}))
)

// newString returns a string of size bytes, and those bytes to fill in.
func (m *machine) newString(size int) (value, []byte) {
	if size > m.maxString {
		m.c.Exceed(budget.StringSize)
	}
	if size > maxCarved {
		m.heap.Alloc(size)
		b := make([]byte, size)
		v := text(tool.String(b))
		v.meta |= flagOwned
		return v, b
	}
	if size > cap(m.chunk)-len(m.chunk) {
		next := min(max(2*cap(m.chunk), size, 128), maxChunk)
		m.heap.Alloc(next)
		m.chunk = make([]byte, 0, next)
	}
	start := len(m.chunk)
	m.chunk = m.chunk[:start+size]
	b := m.chunk[start:]
	return text(tool.String(b)), b
}

// keep copies bytes into a new string.
func (m *machine) keep(b []byte) value {
	v, space := m.newString(len(b))
	copy(space, b)
	return v
}

// concat joins scalars, with a separator between them. When the first is most
// of the result, it leaves room to grow, which makes "s = s x" amortised: the
// string that ends where the buffer's used part does may be extended in place.
func (m *machine) concat(parts []value, separator string) value {
	size := len(separator) * (len(parts) - 1)
	for i := range parts {
		if parts[i].kind() == kindNumber {
			parts[i] = text(m.numberString(parts[i].n))
		}
		size += len(parts[i].raw())
	}
	var result value
	var space []byte
	if first := parts[0]; len(first.raw()) >= max(minGrowable, size/2+1) {
		result, space = m.extend(first, size)
	} else {
		result, space = m.newString(size)
		space = space[copy(space, parts[0].raw()):]
	}
	for _, part := range parts[1:] {
		if separator != "" {
			space = space[copy(space, separator):]
		}
		space = space[copy(space, part.raw()):]
	}
	return result
}

func usedBytes(growable value) *uint64 { return (*uint64)(unsafe.Add(growable.data, -headerSize)) }

// extend returns a string of size bytes that starts with v, and the rest of it to fill in.
func (m *machine) extend(v value, size int) (value, []byte) {
	m.c.Within(budget.StringSize, size)
	start := v.raw()
	if v.meta&flagGrowable == 0 || *usedBytes(v) != uint64(len(start)) || float64(size) > v.n {
		capacity := size + size/4 + minGrowable
		m.heap.Alloc(headerSize + capacity)
		words := make([]uint64, capacity/8+2)
		v.data, v.n = unsafe.Pointer(&words[1]), float64(capacity)
		copy(unsafe.Slice((*byte)(v.data), size), start)
	}
	*usedBytes(v) = uint64(size)
	v.meta = uint64(size)<<lengthShift | uint64(kindString) | flagOwned | flagGrowable
	return v, unsafe.Slice((*byte)(v.data), size)[len(start):]
}

// reserve makes room in a working buffer, which stays charged.
func (m *machine) reserve(buffer []byte, n int) []byte {
	if n <= cap(buffer)-len(buffer) {
		return buffer
	}
	m.c.Within(budget.StringSize, len(buffer))
	return grow(m, buffer, n)
}

func (m *machine) appendString(buffer []byte, s string) []byte {
	return append(m.reserve(buffer, len(s)), s...)
}

// grow returns s with room for n more, counted on the heap.
func grow[T any](m *machine, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	capacity := max(len(s)+n, cap(s)+cap(s)/2, 4)
	size := int(unsafe.Sizeof(*new(T)))
	if capacity > toInt(1<<40)/size {
		m.c.Exceed(budget.Memory)
	}
	m.heap.Alloc(capacity * size)
	return append(make([]T, 0, capacity), s...)
}

// push roots a temporary.
func (m *machine) push(v value) {
	if len(m.stack) == cap(m.stack) {
		m.growStack()
	}
	m.stack = append(m.stack, v)
}

func (m *machine) growStack() { m.stack = budget.Grow(&m.c.Account, m.stack, 1) }

// hold roots a temporary that its caller also keeps, and so must pin nothing.
func (m *machine) hold(v value) value {
	if v.meta&flagOwned == 0 && v.raw() != "" {
		m.heap.Alloc(len(v.raw()))
		v = v.detached()
	}
	m.push(v)
	return v
}

func (m *machine) popTo(size int) { m.stack = m.stack[:size] }

func (v value) detached() value {
	v.data = unsafe.Pointer(unsafe.StringData(strings.Clone(v.raw())))
	v.meta |= flagOwned
	return v
}

// census is one measurement of the heap.
type census struct {
	m              *machine
	total, ceiling int
	large          map[stringID]unsafe.Pointer // so that copies of one value count once
}

type stringID struct {
	data unsafe.Pointer
	size int
}

// LiveBytes implements [budget.Roots].
func (m *machine) LiveBytes() int {
	m.epoch++
	m.positions = [len(m.positions)]charPosition{}
	clear(m.stack[len(m.stack):cap(m.stack)])
	s := census{m: m, ceiling: m.c.Max(budget.Memory), large: map[stringID]unsafe.Pointer{}}
	s.total = cap(m.chunk) + cap(m.buffer) + cap(m.digits) + (cap(m.record.spans)+cap(m.pieces.spans))*spanSize
	for _, cell := range m.globals {
		s.count(cell)
	}
	s.countAll(m.stack)
	s.countAll(m.record.fields)
	s.total += cap(m.record.fields)*valueSize + len(m.record.text)
	s.count(&m.result)
	s.count(&m.proxy)
	for _, stream := range m.streams {
		s.total += stream.reader.size()
	}
	return s.total + m.main.reader.size()
}

func (s *census) countAll(values []value) {
	for i := range values {
		s.count(&values[i])
	}
}

func (s *census) count(v *value) {
	if a := v.array(); a != nil {
		s.countArray(a)
		return
	}
	size := len(v.raw())
	if size == 0 {
		return
	}
	if v.meta&flagGrowable != 0 {
		size = int(v.n)
	}
	id := stringID{v.data, size}
	if size > maxCarved {
		if data, seen := s.large[id]; seen {
			if v.meta&flagOwned == 0 {
				v.data, v.meta = data, v.meta|flagOwned
			}
			return
		}
	}
	if s.total += size + 8; s.total > s.ceiling {
		return // the run is about to end
	}
	if v.meta&flagOwned == 0 {
		*v = v.detached()
	}
	if size > maxCarved {
		s.large[id] = v.data
	}
}

func (s *census) countArray(a *array) {
	if a.epoch == s.m.epoch {
		return
	}
	a.epoch = s.m.epoch
	s.m.c.Check()
	s.total += arraySize + (a.dropped+cap(a.run))*valueSize + cap(a.entries)*entrySize + len(a.slots)*slotSize
	s.countAll(a.run)
	for i := range a.entries {
		s.total += len(a.entries[i].key.text)
		s.count(&a.entries[i].value)
	}
}
