package budget

import "context"

// Lender holds the runs of many sandboxes under one ceiling. It is asked, from
// any goroutine, for each rise of a run's peak, and a "no" counts as the run's
// own memory limit. Nothing is returned to it before the run is over.
type Lender func(bytes int64) bool

type lenderKey struct{}

// WithLender returns a context whose runs borrow their memory from lender.
func WithLender(ctx context.Context, lender Lender) context.Context {
	return context.WithValue(ctx, lenderKey{}, &lender)
}

func lenderOf(ctx context.Context) *Lender {
	lender, _ := ctx.Value(lenderKey{}).(*Lender)
	return lender
}

// Borrow asks the run's lender, if it has one. [Budget.Charge] does so by
// itself; this is for memory that the run's own limit does not count.
func (b *Budget) Borrow(bytes int64) bool {
	lender := b.lender.Load()
	return lender == nil || (*lender)(bytes)
}
