package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whelk-sh/whelk/internal/session"
)

// sessionOverhead is about what an empty session holds.
const sessionOverhead = 16 << 10

// cache decides which idle sessions stay in memory. The others are only in the store.
type cache struct {
	sessions *session.Manager
	limit    int64
	// bound is never less than what the sessions hold, which takes long to add up.
	bound    atomic.Int64
	evicted  atomic.Int64
	trimming sync.Mutex
}

func (c *cache) size() (sessions int, bytes int64) {
	sessions, bytes = c.sessions.Cached()
	return sessions, bytes + int64(sessions)*sessionOverhead
}

// grewBy notes the most that a call can have left behind, and drops the
// sessions that were unused for longest if there are too many.
func (c *cache) grewBy(bytes int64) {
	if c.bound.Add(bytes+sessionOverhead) <= c.limit || !c.trimming.TryLock() {
		return
	}
	defer c.trimming.Unlock()
	c.bound.Store(0)
	_, held := c.size()
	for idle := time.Hour; held > c.limit/4*3 && idle > 0; {
		if idle /= 2; idle < time.Millisecond {
			idle = 0
		}
		if c.evict(idle) > 0 {
			_, held = c.size()
		}
	}
	c.bound.Add(held)
}

func (c *cache) evict(idle time.Duration) int {
	n := c.sessions.Evict(idle)
	c.evicted.Add(int64(n))
	return n
}

// expire drops the sessions that have been idle for too long, until ctx ends.
func (c *cache) expire(ctx context.Context, idle time.Duration) {
	ticker := time.NewTicker(max(idle/4, 10*time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.evict(idle)
		case <-ctx.Done():
			return
		}
	}
}
