package regex

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

const cacheEntries = 64

// Cache keeps the most recently used patterns. Its zero value is ready, and it
// serves one goroutine. A Regexp stays usable after it has been evicted.
type Cache struct {
	entries []*cacheEntry // the latest first
}

type cacheEntry struct {
	pattern string
	options Options
	re      *Regexp
}

// Compile is [Compile] through the cache. The account may differ between calls.
func (c *Cache) Compile(a *budget.Account, pattern string, o Options) (*Regexp, error) {
	for i, entry := range c.entries {
		if entry.pattern == pattern && entry.options == o {
			entry.re.memory.moveTo(a)
			c.promote(i)
			return entry.re, nil
		}
	}
	pattern = strings.Clone(pattern) // it may be a view, or part of a large string
	re, err := Compile(a, pattern, o)
	if err != nil {
		return nil, err
	}
	c.trim(a.Max(budget.Memory) / 8)
	c.entries = append(c.entries, &cacheEntry{pattern, o, re})
	c.promote(len(c.entries) - 1)
	return re, nil
}

func (c *Cache) promote(i int) {
	if i > 0 {
		entry := c.entries[i]
		copy(c.entries[1:], c.entries[:i])
		c.entries[0] = entry
	}
}

// trim makes room for an entry, and evicts those that hold more than limit bytes.
func (c *Cache) trim(limit int) {
	keep := 0
	for ; keep < min(len(c.entries), cacheEntries-1); keep++ {
		if limit -= c.entries[keep].re.memory.held; limit < 0 {
			break
		}
	}
	for _, entry := range c.entries[keep:] {
		entry.re.Release()
	}
	clear(c.entries[keep:])
	c.entries = c.entries[:keep]
}
