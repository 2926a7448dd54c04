// Package regex is the regular-expression engine of every tool and the shell.
//
// Start with [Compile]. A [Regexp] serves one goroutine. Its methods charge
// the account for their memory, and unwind through it on a breach or with
// [ErrBacktrack].
package regex

import (
	"errors"

	"github.com/whelk-sh/whelk/internal/budget"
)

// ErrBacktrack is what a search unwinds with when a pattern with
// back-references or look-around takes too many steps.
var ErrBacktrack = errors.New("regular expression exceeded the backtracking limit")

// Regexp is a compiled pattern.
type Regexp struct{ groups int }

// Compile reads a pattern. The text of an error is the real library's, such as
// "Unmatched ( or \(", for the caller to put its own prefix on.
func Compile(a *budget.Account, pattern string, o Options) (*Regexp, error) {
	return nil, errors.ErrUnsupported
}

// Match reports whether b holds a match.
func (re *Regexp) Match(b []byte) bool { start, _ := re.Find(b, 0); return start >= 0 }

// Find returns the leftmost match that starts at or after from, or -1, -1.
// The text before from is context for ^, \b and look-behind. After an empty
// match, the caller moves on by one character.
func (re *Regexp) Find(b []byte, from int) (start, end int) { return -1, -1 }

// Submatch is [Regexp.Find] with groups. It returns dst[:0] extended by the
// start and end of the match and then of each group, -1 for a group that took
// no part, or nil if there is no match.
func (re *Regexp) Submatch(b []byte, from int, dst []int) []int { return nil }

// NumGroups counts the capturing groups, without the match itself.
func (re *Regexp) NumGroups() int { return re.groups }

// GroupNames returns NumGroups+1 names, indexed by group number; an unnamed
// group and the match itself have "".
func (re *Regexp) GroupNames() []string { return make([]string, re.groups+1) }

// Clone returns a Regexp for another goroutine, on the same account.
func (re *Regexp) Clone() *Regexp { clone := *re; return &clone }

// Release gives back what the Regexp holds charged. Closing the account does
// that too, so only code that compiles without bound needs it.
func (re *Regexp) Release() {}

// Bytes views s as bytes without copying, to search it. Never write to them.
func Bytes(s string) []byte { return []byte(s) }

// Cache keeps the most recently used patterns. Its zero value is ready, and it
// serves one goroutine. A Regexp stays usable after it has been evicted.
type Cache struct{}

// Compile is [Compile] through the cache. The account may differ between calls.
func (c *Cache) Compile(a *budget.Account, pattern string, o Options) (*Regexp, error) {
	return Compile(a, pattern, o)
}
