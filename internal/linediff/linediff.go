// Package linediff finds the lines in which two texts differ.
//
// [Compare] uses Myers's algorithm in linear space, and breaks ties so that its
// changes are those of GNU diff. On texts with little in common it settles for
// a longer script, so that time stays nearly linear. Functions charge their
// account, and unwind when it is stopped.
package linediff

import (
	"bytes"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Text is bytes cut into lines.
type Text struct {
	Data   []byte
	starts []int // of each line, and then the end
}

// Split finds the lines of data. The index stays charged until [Text.Release].
func Split(a *budget.Account, data []byte) *Text {
	starts := allocate[int](a, bytes.Count(data, []byte{'\n'})+2)[:1]
	for at := 0; at < len(data); starts = append(starts, at) {
		a.Check()
		if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
			at += i + 1
		} else {
			at = len(data)
		}
	}
	return &Text{data, starts}
}

// Release gives back what [Split] charged.
func (t *Text) Release(a *budget.Account) { free(a, t.starts) }

// Len returns the number of lines.
func (t *Text) Len() int { return len(t.starts) - 1 }

// Line returns a line with its newline, which the last may lack. The first is line 0.
func (t *Text) Line(i int) []byte { return t.Lines(i, i+1) }

// Lines returns the lines from one up to another.
func (t *Text) Lines(from, to int) []byte { return t.Data[t.starts[from]:t.starts[to]] }

// Range is the lines from Start up to End.
type Range struct{ Start, End int }

// Len returns the number of lines.
func (r Range) Len() int { return r.End - r.Start }

// Change replaces a range of the first text with one of the second.
type Change [2]Range

// Options refine a comparison.
type Options struct {
	// Key, if set, appends the form in which a line is compared.
	Key func(dst, line []byte) []byte
	// Horizon is how far a change may slide into the texts' common start and end.
	Horizon int
	// Minimal asks for the shortest script, however long that takes.
	Minimal bool
}

// Compare returns the changes that turn one text into the other, in order.
// They stay charged until [Release].
func Compare(a *budget.Account, before, after *Text, o Options) []Change {
	prefix, suffix := commonEnds(a, before, after, o.Horizon)
	spans := Change{{prefix, before.Len() - suffix}, {prefix, after.Len() - suffix}}
	sides, classes := classify(a, [2]*Text{before, after}, spans, o.Key)
	for i := range sides {
		sides[i].changed = allocate[bool](a, len(sides[i].lines))
	}
	markChanges(a, &sides, classes, o.Minimal)
	slideRuns(a, &sides[0], &sides[1])
	slideRuns(a, &sides[1], &sides[0])

	var changes []Change
	for i, j := 0, 0; i < len(sides[0].lines) || j < len(sides[1].lines); i, j = i+1, j+1 {
		if endI, endJ := sides[0].runEnd(i), sides[1].runEnd(j); endI > i || endJ > j {
			changes = budget.Append(a, changes, Change{{prefix + i, prefix + endI}, {prefix + j, prefix + endJ}})
			i, j = endI, endJ
		}
	}
	for _, s := range sides {
		free(a, s.lines)
		free(a, s.changed)
	}
	return changes
}

// Release gives back what [Compare] charged.
func Release(a *budget.Account, changes []Change) { free(a, changes) }

// commonEnds counts the lines at either end that take no part in the comparison.
func commonEnds(a *budget.Account, x, y *Text, horizon int) (prefix, suffix int) {
	shorter := min(x.Len(), y.Len())
	for ; prefix < shorter && bytes.Equal(x.Line(prefix), y.Line(prefix)); prefix++ {
		a.Check()
	}
	prefix = max(prefix-horizon, 0)
	for ; prefix+suffix < shorter && bytes.Equal(x.Line(x.Len()-1-suffix), y.Line(y.Len()-1-suffix)); suffix++ {
		a.Check()
	}
	return prefix, max(suffix-horizon, 0)
}

// side is one text's part in a comparison.
type side struct {
	lines   []int32 // equal lines have equal numbers
	changed []bool
}

// runEnd returns the first unchanged line from i on.
func (s *side) runEnd(i int) int {
	for i < len(s.changed) && s.changed[i] {
		i++
	}
	return i
}

// runStart returns where the changed lines just before i start.
func (s *side) runStart(i int) int {
	for i > 0 && s.changed[i-1] {
		i--
	}
	return i
}

func allocate[T any](a *budget.Account, n int) []T {
	a.Must(n * int(unsafe.Sizeof(*new(T))))
	return make([]T, n)
}

func free[T any](a *budget.Account, s []T) { a.Release(cap(s) * int(unsafe.Sizeof(*new(T)))) }
