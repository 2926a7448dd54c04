// Package pattern matches shell patterns: globs, extended globs and fnmatch.
//
// Start with [Compile]. Matching never backtracks: a pattern whose only
// variable-length piece is * is a row of substring searches, and any other runs
// as an automaton. Every method unwinds when its account is stopped.
package pattern

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Flags change what a pattern means.
type Flags uint8

// The flags. Period, Pathname and LeadingDir are meant for [Pattern.Match].
const (
	Extended   Flags = 1 << iota // ?(…) *(…) +(…) @(…) !(…)
	FoldCase                     // letters match in either case
	Bytes                        // a character is a byte, as in the C locale
	Period                       // only a literal dot matches a leading dot
	Pathname                     // only a literal slash matches a slash
	NoEscape                     // a backslash is an ordinary character
	LeadingDir                   // the text may go on with a slash after the match
)

// Pattern is a compiled pattern. It is immutable.
type Pattern struct {
	flags   Flags
	runs    []run         // the pieces between stars, unless there is a program
	program []instruction // for the automaton
	long    string        // a pattern too long to compile without an account
}

const (
	maxUnmetered     = 4096 // bytes of pattern
	compiledByteCost = 256
)

// Compile never fails: as in bash, what is malformed stands for itself.
func Compile(pattern string, f Flags) *Pattern {
	switch {
	case f&(FoldCase|LeadingDir) == 0 && !HasMeta(pattern, f&^Pathname):
		if f&NoEscape == 0 {
			pattern = Unquote(pattern)
		}
		return &Pattern{flags: f, runs: []run{{{text: pattern}}}}
	case len(pattern) > maxUnmetered:
		return &Pattern{flags: f, long: pattern}
	}
	return compile(nil, pattern, f)
}

func compile(a *budget.Account, pattern string, f Flags) *Pattern {
	reader := parser{account: a, flags: f}
	nodes := reader.sequence(pattern, 0)
	if reader.sawGroup || f&(Pathname|LeadingDir) != 0 {
		return &Pattern{flags: f, program: assemble(nodes, f)}
	}
	return &Pattern{flags: f, runs: splitAtStars(nodes)}
}

// metered compiles a long pattern for one use. The caller defers release.
func (p *Pattern) metered(a *budget.Account) *Pattern {
	a.Must(len(p.long) * compiledByteCost)
	return compile(a, p.long, p.flags)
}

func (p *Pattern) release(a *budget.Account) { a.Release(len(p.long) * compiledByteCost) }

// Match reports whether the pattern matches all of s.
func (p *Pattern) Match(a *budget.Account, s string) bool {
	switch {
	case p.long != "":
		defer p.release(a)
		return p.metered(a).Match(a, s)
	case p.program != nil:
		start, _ := p.simulate(a, s, goal{atStart: true, atEnd: true})
		return start >= 0
	}
	first := p.runs[0]
	if p.flags&Period != 0 && strings.HasPrefix(s, ".") && (len(first) == 0 || first[0].kind != literal) {
		return false
	}
	from := first.matchAt(s, 0, p.flags)
	if from < 0 || len(p.runs) == 1 {
		return from == len(s)
	}
	s = s[from:]
	to := p.runs[len(p.runs)-1].matchBefore(s, len(s), p.flags)
	return to >= 0 && p.skipInner(a, s[:to], 0) >= 0
}

// Prefix returns the length of the shortest or longest matching prefix, or -1.
func (p *Pattern) Prefix(a *budget.Account, s string, longest bool) int {
	switch {
	case p.long != "":
		defer p.release(a)
		return p.metered(a).Prefix(a, s, longest)
	case p.program != nil:
		_, end := p.simulate(a, s, goal{atStart: true, shortest: !longest})
		return end
	}
	return p.extend(a, s, p.runs[0].matchAt(s, 0, p.flags), longest)
}

// Suffix returns the start of the shortest or longest matching suffix, or -1.
func (p *Pattern) Suffix(a *budget.Account, s string, longest bool) int {
	switch {
	case p.long != "":
		defer p.release(a)
		return p.metered(a).Suffix(a, s, longest)
	case p.program != nil:
		start, _ := p.simulate(a, s, goal{atEnd: true, shortest: !longest})
		return start
	}
	last := len(p.runs) - 1
	start := p.runs[last].matchBefore(s, len(s), p.flags)
	for i := last - 1; i >= 0 && start >= 0; i-- {
		if i == 0 && longest {
			start, _ = p.runs[i].first(a, s[:start], p.flags)
		} else {
			start, _ = p.runs[i].last(a, s[:start], p.flags)
		}
	}
	return start
}

// Find returns the leftmost, longest match, or -1 twice.
func (p *Pattern) Find(a *budget.Account, s string) (start, end int) {
	switch {
	case p.long != "":
		defer p.release(a)
		return p.metered(a).Find(a, s)
	case p.program != nil:
		return p.simulate(a, s, goal{})
	}
	// If the rest does not fit after the first candidate, it fits after none.
	start, end = p.runs[0].first(a, s, p.flags)
	if end = p.extend(a, s, end, true); end < 0 {
		return -1, -1
	}
	return start, end
}

// extend matches all after the first run, which ended at from.
func (p *Pattern) extend(a *budget.Account, s string, from int, longest bool) int {
	if from < 0 || len(p.runs) == 1 {
		return from
	}
	if from = p.skipInner(a, s, from); from < 0 {
		return -1
	}
	var end int
	if final := p.runs[len(p.runs)-1]; longest {
		_, end = final.last(a, s[from:], p.flags)
	} else {
		_, end = final.first(a, s[from:], p.flags)
	}
	if end < 0 {
		return -1
	}
	return from + end
}

// skipInner places each run that lies between two stars as early as it can.
func (p *Pattern) skipInner(a *budget.Account, s string, from int) int {
	for _, r := range p.runs[1 : len(p.runs)-1] {
		_, end := r.first(a, s[from:], p.flags)
		if end < 0 {
			return -1
		}
		from += end
	}
	return from
}
