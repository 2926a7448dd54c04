package value

import (
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Heap makes values and meters them.
type Heap struct {
	*budget.Account
	meter              budget.Heap
	roots              []Root
	maxItems, maxBytes int
	maxDepth           int
	epoch              uint32
	// tails are the buffers of the latest long concatenations, where the next
	// one may find room.
	tails    [4][]byte
	nextTail int
}

// Root is something that keeps values alive.
type Root interface {
	// Mark shows the census all that it holds.
	Mark(c *Census)
}

// NewHeap returns a heap that charges account.
func NewHeap(account *budget.Account) *Heap {
	h := &Heap{Account: account, maxItems: account.Max(budget.ArrayLength), maxBytes: account.Max(budget.StringSize)}
	// Data may nest as deep as in jq, unless the limit was set below its default.
	if h.maxDepth = account.Max(budget.NestingDepth); int64(h.maxDepth) >= budget.Default()[budget.NestingDepth] {
		h.maxDepth = MaxDepth
	}
	h.meter.Bind(account, h)
	return h
}

// AddRoot keeps what r holds charged, until the matching [Heap.DropRoot].
func (h *Heap) AddRoot(r Root) { h.roots = append(h.roots, r) }

// DropRoot forgets the latest root.
func (h *Heap) DropRoot() {
	last := len(h.roots) - 1
	h.roots[last], h.roots = nil, h.roots[:last]
}

// Alloc counts n bytes that are about to be allocated. It unwinds on a breach.
func (h *Heap) Alloc(n int) { h.meter.Alloc(n) }

// Grow returns s with room for n more elements.
func Grow[T any](h *Heap, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return regrow(h, s, n)
}

func regrow[T any](h *Heap, s []T, n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	capacity := max(len(s)+n, 2*cap(s), 64/size)
	if cap(s)*size > 1<<20 {
		capacity = max(len(s)+n, cap(s)+cap(s)/2)
	}
	h.Alloc(capacity * size)
	return append(make([]T, 0, capacity), s...)
}

// Census adds up the memory that is alive.
type Census struct {
	// Epoch differs from that of earlier censuses, for marking what was visited.
	Epoch uint32
	// Bytes is the sum so far.
	Bytes int

	pending [][]Value
	long    map[*byte]int // how much of each long text was counted
}

// LiveBytes implements [budget.Roots].
func (h *Heap) LiveBytes() int {
	h.epoch++
	c := Census{Epoch: h.epoch}
	for _, root := range h.roots {
		root.Mark(&c)
	}
	for i, tail := range h.tails {
		if c.long[unsafe.SliceData(tail)] == 0 {
			h.tails[i] = nil
		}
		c.Text(unsafe.String(unsafe.SliceData(tail), cap(h.tails[i])))
	}
	return c.Bytes
}

// Add counts the values, and what they hold.
func (c *Census) Add(values ...Value) {
	for _, v := range values {
		c.visit(v)
	}
	for len(c.pending) > 0 {
		last := len(c.pending) - 1
		items := c.pending[last]
		if c.pending[last] = items[1:]; len(items) == 1 {
			c.pending = c.pending[:last]
		}
		c.visit(items[0])
	}
}

func (c *Census) later(items []Value) {
	if len(items) > 0 {
		c.pending = append(c.pending, items)
	}
}

func (c *Census) visit(v Value) {
	if !v.IsContainer() {
		if !v.IsFloat() {
			c.Text(v.Text())
		}
		return
	}
	for box := v.container(); box.mark != c.Epoch; box = box.undo.newer {
		box.mark = c.Epoch
		c.Bytes += containerSize
		c.keys(box.keys)
		if box.undo == nil {
			c.Bytes += cap(box.items) * valueSize
			c.later(box.items)
			return
		}
		c.Bytes += undoSize
		c.later(unsafe.Slice(&box.undo.item, 1))
	}
}

func (c *Census) keys(k *Keys) {
	if k == nil || k.mark == c.Epoch {
		return
	}
	k.mark = c.Epoch
	c.Bytes += keysSize + cap(k.names)*valueSize + 4*len(k.table)
	for _, name := range k.names {
		c.Text(name)
	}
}

// Text counts a string. Only long ones are worth recognising when they are shared.
func (c *Census) Text(s string) {
	if len(s) < 128 {
		c.Bytes += textSize(len(s))
		return
	}
	if c.long == nil {
		c.long = map[*byte]int{}
	}
	if counted := c.long[unsafe.StringData(s)]; len(s) > counted {
		c.long[unsafe.StringData(s)] = len(s)
		c.Bytes += len(s) - counted
	}
}

func textSize(n int) int { return (n + 7) &^ 7 }

// Mark makes a variable a [Root].
func (v *Value) Mark(c *Census) { c.Add(*v) }
