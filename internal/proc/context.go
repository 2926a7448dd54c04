package proc

import (
	"context"
	"time"
)

// Context returns a context that ends when the process is stopped, and has the
// values of the run's.
func (p *Process) Context() context.Context {
	return processContext{p, context.WithoutCancel(p.Sys.ctx)}
}

type processContext struct {
	p      *Process
	values context.Context
}

func (processContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c processContext) Done() <-chan struct{}     { return c.p.Done() }
func (c processContext) Value(key any) any         { return c.values.Value(key) }

func (c processContext) Err() error {
	if c.p.Stopped() {
		return context.Canceled
	}
	return nil
}
