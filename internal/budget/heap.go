package budget

import "unsafe"

// Heap meters values that are left to the garbage collector. It counts the
// bytes allocated and, when they pile up, measures what is still alive, so a
// long job with little live data is never stopped. One goroutine uses it.
type Heap struct {
	account *Account
	roots   Roots
	credit  int // charged, and not yet allocated
	charged int
	live    int // at the last measurement
}

// Roots finds the bytes that are still alive.
type Roots interface {
	// LiveBytes walks every root, temporaries included.
	LiveBytes() int
}

const minRefill, maxRefill = 1 << 10, 256 << 10

// Bind makes the heap draw on account. A heap that outlives its process, like
// the shell's, binds again to the next one, which takes over the charge.
func (h *Heap) Bind(account *Account, roots Roots) {
	h.account, h.roots = account, roots
	if h.charged > 0 && !account.TryCharge(h.charged) {
		// Go on uncharged, so that the next script can free something. Its
		// first refill measures again.
		h.live, h.charged, h.credit = -1, 0, minRefill
	}
}

// Unbind lets go of a closed account, which has given the charge back.
func (h *Heap) Unbind() { h.account, h.roots = nil, nil }

// Alloc counts n bytes that are about to be allocated. It unwinds on a breach.
func (h *Heap) Alloc(n int) {
	if uint(n) > uint(h.credit) {
		h.refill(n)
	}
	h.credit -= n
}

func (h *Heap) refill(n int) {
	a := h.account
	a.Check()
	want := n + min(max(h.charged, minRefill), maxRefill)
	if n >= 0 && h.live >= 0 && h.charged-h.live < h.garbageAllowed() && a.TryCharge(want) {
		h.charged += want
		h.credit += want
		return
	}
	live := h.roots.LiveBytes()
	a.Release(h.charged)
	h.live, h.charged, h.credit = -1, 0, 0
	if n < 0 {
		a.Exceed(Memory)
	}
	// Insisting on headroom keeps a nearly full heap from measuring at every step.
	credit := n + max(minRefill, live/32)
	a.Must(live + credit)
	h.live, h.charged, h.credit = live, live+credit, credit
}

// garbageAllowed grows with the live data, which makes measuring linear
// overall, but leaves room under the ceiling for the run's other processes.
func (h *Heap) garbageAllowed() int {
	b := h.account.budget
	ceiling := b.Limits[Memory]
	if ceiling == 0 {
		return max(h.live, 64*mib)
	}
	free := ceiling - b.Used() + int64(h.charged-h.live)
	return int(min(max(int64(h.live), ceiling/16), free/2))
}

// Grow returns s with room for n more elements, charging a for the new
// capacity and releasing the old. Use it from the first element of s.
// It unwinds on a breach.
func Grow[T any](a *Account, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	size := int(unsafe.Sizeof(*new(T)))
	if n > maxCharge/max(size, 1) {
		a.Exceed(Memory)
	}
	need := len(s) + n
	capacity := max(need, 2*cap(s), 8)
	if !a.TryCharge(capacity * size) {
		capacity = max(need, cap(s)+cap(s)/8)
		a.Must(capacity * size)
	}
	grown := make([]T, len(s), capacity)
	copy(grown, s)
	a.Release(cap(s) * size)
	return grown
}

// Append is the built-in append on top of [Grow].
func Append[T any](a *Account, s []T, elements ...T) []T {
	return append(Grow(a, s, len(elements)), elements...)
}
