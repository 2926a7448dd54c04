package server

import (
	"context"
	"sync/atomic"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/store"
)

// call is one request that the ceilings have admitted.
type call struct {
	*Server
	ctx  context.Context
	key  store.Key
	mode session.Mode
	// shown caps each text in the answer, which is then for a model. With 0 there is no cap.
	shown int

	cancel   context.CancelCauseFunc
	unwatch  func() bool
	borrowed atomic.Int64
	starved  atomic.Bool
}

// admit starts a call, which the caller finishes. It never waits.
func (s *Server) admit(ctx context.Context, owner string) (*call, *problem) {
	if s.life.Err() != nil {
		return nil, errStopping
	}
	if s.calls.Add(1) > s.MaxCalls {
		s.calls.Add(-1)
		return nil, errTooMany
	}
	c := &call{Server: s, key: store.Key{Owner: owner}}
	c.ctx, c.cancel = context.WithCancelCause(budget.WithLender(ctx, c.borrow))
	c.unwatch = context.AfterFunc(s.life, func() { c.cancel(errStopping) })
	return c, nil
}

func (c *call) finish() {
	c.unwatch()
	c.cancel(nil)
	borrowed := c.borrowed.Swap(0)
	c.leased.Add(-borrowed)
	c.cache.grewBy(borrowed)
	c.calls.Add(-1)
}

// borrow takes memory until the call ends, from the half of the ceiling that is
// not for idle sessions. Small calls always get theirs, so that a few large
// ones cannot shut everyone out.
func (c *call) borrow(bytes int64) bool {
	share := c.MaxMemory / 2
	own, all := c.borrowed.Add(bytes), c.leased.Add(bytes)
	if all <= share || own <= share/8/c.MaxCalls {
		return true
	}
	c.borrowed.Add(-bytes)
	c.leased.Add(-bytes)
	c.starved.Store(true)
	return false
}

// borrowToSend borrows what it takes to put text into an answer.
func (c *call) borrowToSend(text string) bool {
	size := len(text)
	for _, r := range text {
		if r < ' ' && r != '\n' || r == utf8.RuneError {
			size += len(`\u0000`)
		}
	}
	return c.borrow(int64(size) * jsonCopies)
}
