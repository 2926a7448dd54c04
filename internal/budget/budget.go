// Package budget meters a run: one deadline, one memory ceiling, and depths.
//
// A sandbox has one [Budget]. Each run starts a tree of [Account] values, one
// per virtual process. Closing an account returns all that it still holds, so
// error paths need not release anything.
//
// A breach stops every account of the run for good. Code learns of it through
// an error ([Account.Err], [Account.Charge]) or by unwinding ([Account.Check],
// [Account.Must]), which [Account.Guard] ends. Readers and writers never
// unwind, because libraries call them from goroutines that nobody guards.
package budget

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Budget is the limits of one sandbox and the memory that it holds.
// It serves one run at a time.
type Budget struct {
	Limits Limits

	used, peak atomic.Int64
	ended      atomic.Pointer[cause] // why the current run was cut short
	lender     atomic.Pointer[Lender]

	mu   sync.Mutex // guards root and the links between accounts
	root *Account
}

type cause struct{ err error }

// Run is a started run. Its account is the ancestor of all the others.
type Run struct {
	Account
	timer   *time.Timer
	unwatch func() bool
}

// Start begins a run that ends with ctx or at the deadline.
func (b *Budget) Start(ctx context.Context) *Run {
	r := &Run{}
	r.budget = b
	b.mu.Lock()
	b.root = &r.Account
	b.ended.Store(nil)
	b.mu.Unlock()
	b.peak.Store(b.used.Load())
	b.lender.Store(lenderOf(ctx))
	if timeout := b.Limits[Timeout]; timeout > 0 {
		r.timer = time.AfterFunc(time.Duration(timeout), func() { b.end(&r.Account, &Breach{Limit: Timeout, Value: timeout}) })
	}
	if err := ctx.Err(); err != nil {
		b.end(&r.Account, err)
	} else if ctx.Done() != nil {
		r.unwatch = context.AfterFunc(ctx, func() { b.end(&r.Account, ctx.Err()) })
	}
	return r
}

// Idle calls wait with the clock stopped, and then gives the run its full time
// again. A prompt uses it so that the deadline applies to each command.
func (r *Run) Idle(wait func()) {
	if r.timer != nil && r.timer.Stop() {
		defer r.timer.Reset(time.Duration(r.budget.Limits[Timeout]))
	}
	wait()
}

// Finish ends the run and returns what cut it short, if anything did.
func (r *Run) Finish() error {
	if r.timer != nil {
		r.timer.Stop()
	}
	if r.unwatch != nil {
		r.unwatch()
	}
	b := r.budget
	b.lender.Store(nil)
	b.mu.Lock()
	b.root = nil
	b.mu.Unlock()
	r.Close()
	return b.Ended()
}

// Ended returns what cut the current run short, or nil.
func (b *Budget) Ended() error {
	if c := b.ended.Load(); c != nil {
		return c.err
	}
	return nil
}

// End cuts the current run short. The first cause stands.
func (b *Budget) End(err error) { b.end(nil, err) }

// end is End for one run only, since a timer may fire after its run is over.
func (b *Budget) end(run *Account, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.root == nil || run != nil && run != b.root {
		return
	}
	if c := (&cause{err}); b.ended.CompareAndSwap(nil, c) {
		b.root.stopTree(c, true)
	}
}

// Exceed ends the run with a breach of the limit, and returns that breach.
func (b *Budget) Exceed(limit Limit) error {
	breach := &Breach{Limit: limit, Value: b.Limits[limit]}
	b.End(breach)
	return breach
}

// Charge takes n bytes for a store that outlives processes, such as a file.
func (b *Budget) Charge(n int64) error {
	if !b.tryCharge(n) {
		return b.Exceed(Memory)
	}
	return nil
}

// Release returns bytes taken by [Budget.Charge].
func (b *Budget) Release(n int64) { b.used.Add(-n) }

// Used returns the bytes now charged.
func (b *Budget) Used() int64 { return b.used.Load() }

// Peak returns the most bytes charged at once since the run began.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// maxCharge is more than any machine allocates at once. Refusing it even
// without a ceiling keeps the sums from overflowing.
const maxCharge = 1 << 40

func (b *Budget) tryCharge(n int64) bool {
	if n < 0 || n > maxCharge { // a negative size is a product that overflowed
		return false
	}
	used := b.used.Add(n)
	rise := used - b.peak.Load()
	if ceiling := b.Limits[Memory]; ceiling > 0 && used > ceiling || rise > 0 && !b.Borrow(rise) {
		b.used.Add(-n)
		return false
	}
	for peak := b.peak.Load(); used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return true
}
