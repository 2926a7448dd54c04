package budget

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"sync/atomic"
)

// Account is one process's share of a run. It is safe for concurrent use.
type Account struct {
	budget  *Budget
	stopped atomic.Pointer[cause]
	held    atomic.Int64

	// OnBlock, if set, runs whenever this account or a descendant is about to
	// wait. A pipeline uses it to start its later stages only when needed.
	// Set it before the account is used.
	OnBlock interface{ Blocked() }

	// Guarded by budget.mu.
	done                      chan struct{}
	parent, child, prev, next *Account
}

// Unlimited returns an account that belongs to no sandbox and has only the
// default depth limits, for work on behalf of the host.
func Unlimited() *Account {
	b := &Budget{Limits: Default()}
	b.Limits[Memory] = 0
	b.root = &Account{budget: b}
	return b.root
}

// Open makes the zero account a into a child of parent: it stops when parent does.
func (a *Account) Open(parent *Account) {
	b := parent.budget
	a.budget, a.parent = b, parent
	b.mu.Lock()
	if a.next = parent.child; a.next != nil {
		a.next.prev = a
	}
	parent.child = a
	if c := parent.stopped.Load(); c != nil {
		a.stopped.Store(c)
	}
	b.mu.Unlock()
}

// Close returns all that the account holds and takes it out of the tree.
func (a *Account) Close() {
	b := a.budget
	if a.held.Load() != 0 {
		b.Release(a.held.Swap(0))
	}
	b.mu.Lock()
	if a.prev != nil {
		a.prev.next = a.next
	} else if a.parent != nil && a.parent.child == a {
		a.parent.child = a.next
	}
	if a.next != nil {
		a.next.prev = a.prev
	}
	a.prev, a.next = nil, nil
	b.mu.Unlock()
}

// Budget returns the budget that the account draws on.
func (a *Account) Budget() *Budget { return a.budget }

// Stopped reports whether the process must end. It is one atomic load.
func (a *Account) Stopped() bool { return a.stopped.Load() != nil }

// Err returns why the process must end, or nil.
func (a *Account) Err() error {
	if c := a.stopped.Load(); c != nil {
		return c.err
	}
	return nil
}

// Check unwinds if the process must end. Call it in every loop.
func (a *Account) Check() {
	if c := a.stopped.Load(); c != nil {
		panic(c)
	}
}

// Stop ends this account and its descendants, but not the run.
func (a *Account) Stop(err error) {
	a.budget.mu.Lock()
	a.stopTree(&cause{err}, false)
	a.budget.mu.Unlock()
}

func (a *Account) stopTree(c *cause, override bool) {
	first := a.stopped.Load() == nil
	if first || override {
		a.stopped.Store(c)
	}
	if first && a.done != nil {
		close(a.done)
	}
	for child := a.child; child != nil; child = child.next {
		child.stopTree(c, override)
	}
}

// Resume undoes [Account.Stop] so that a killed shell can run its EXIT trap.
// It reports false once the run itself has ended.
func (a *Account) Resume() bool {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if a.budget.ended.Load() != nil {
		return false
	}
	if a.stopped.Swap(nil) != nil {
		a.done = nil
	}
	return true
}

// Done returns a channel that closes when the process must end. Every wait
// selects on it. Call it only when about to wait, as it also calls [Account.Yield].
func (a *Account) Done() <-chan struct{} {
	a.Yield()
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if a.done == nil {
		a.done = make(chan struct{})
		if a.Stopped() {
			close(a.done)
		}
	}
	return a.done
}

// Yield starts the pipeline stages that have been waiting for this process to block.
func (a *Account) Yield() {
	for ; a != nil; a = a.parent {
		if a.OnBlock != nil {
			a.OnBlock.Blocked()
		}
	}
}

// Charge takes n bytes, or ends the run. Call it before allocating them.
func (a *Account) Charge(n int) error {
	if !a.TryCharge(n) {
		return a.budget.Exceed(Memory)
	}
	return nil
}

// TryCharge takes n bytes if they are there, for a caller that can do without.
func (a *Account) TryCharge(n int) bool {
	if !a.budget.tryCharge(int64(n)) {
		return false
	}
	a.held.Add(int64(n))
	return true
}

// Must is [Account.Charge] that unwinds.
func (a *Account) Must(n int) {
	if err := a.Charge(n); err != nil {
		Unwind(err)
	}
}

// Release returns n charged bytes.
func (a *Account) Release(n int) {
	a.held.Add(-int64(n))
	a.budget.Release(int64(n))
}

// Held returns the bytes that the account holds: none once it is closed.
func (a *Account) Held() int { return int(a.held.Load()) }

// Max returns the value of a limit, or [math.MaxInt] if it is lifted.
// A hot loop reads it once and calls [Account.Exceed] itself.
func (a *Account) Max(limit Limit) int {
	value := a.budget.Limits[limit]
	if ceiling := hardCeiling(limit); value <= 0 || value > ceiling {
		return int(ceiling)
	}
	return int(value)
}

// hardCeiling bounds the depths whatever the settings, because overflowing a
// Go stack kills the host.
func hardCeiling(limit Limit) int64 {
	switch limit {
	case CallDepth:
		return 100_000
	case SourceDepth, SubstitutionDepth, NestingDepth:
		return 10_000
	}
	return math.MaxInt
}

// Within ends the run and unwinds if n is past the limit.
func (a *Account) Within(limit Limit, n int) {
	if n > a.Max(limit) {
		a.Exceed(limit)
	}
}

// Exceed ends the run with a breach of the limit, and unwinds.
func (a *Account) Exceed(limit Limit) { a.ExceedAt(limit, 0) }

// ExceedAt is [Account.Exceed] for a parser, which knows the line.
func (a *Account) ExceedAt(limit Limit, line int) {
	breach := &Breach{limit, int64(a.Max(limit)), line}
	a.budget.End(breach)
	Unwind(breach)
}

// Unwind makes the nearest [Account.Guard] return err.
func Unwind(err error) { panic(&cause{err}) }

// Unwound returns the error in a recovered value that came from [Unwind], or nil.
func Unwound(recovered any) error {
	if c, ok := recovered.(*cause); ok {
		return c.err
	}
	return nil
}

// ErrInternal matches every [InternalError].
var ErrInternal = errors.New("internal error")

// InternalError is a panic in a goroutine of a run. Its message leaves out
// the value and the stack, which may hold host paths.
type InternalError struct {
	Value any
	Stack []byte
}

func (e *InternalError) Error() string {
	return fmt.Sprintf("internal error (%T); please report it", e.Value)
}

// Is makes the error match [ErrInternal].
func (e *InternalError) Is(target error) bool { return target == ErrInternal }

// Guard calls f and returns its error, or the one it unwound with. Any other
// panic ends the run as an internal error. Every goroutine of a run starts here.
func (a *Account) Guard(f func() error) (err error) {
	defer func() {
		recovered := recover()
		if recovered == nil {
			return
		}
		if err = Unwound(recovered); err == nil {
			err = &InternalError{recovered, debug.Stack()}
			a.budget.End(err)
		}
	}()
	return f()
}
