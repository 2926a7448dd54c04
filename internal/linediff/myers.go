package linediff

import (
	"math"

	"github.com/whelk-sh/whelk/internal/budget"
)

// A search for the middle of a script gives up after so many edits from either
// end, and cuts where it got furthest. Once a comparison has spent its
// patience, counted in diagonals visited, it gives up much sooner.
const (
	patientEdits = 4096
	hastyEdits   = 64
	patience     = 80_000_000
)

// markChanges marks the lines that are outside a long common subsequence.
func markChanges(a *budget.Account, sides *[2]side, classes int, minimal bool) {
	var lines, places [2][]int32
	for i := range sides {
		s := &sides[i]
		if !minimal {
			sift(a, s, &sides[1-i], classes)
		}
		lines[i], places[i] = allocate[int32](a, len(s.lines))[:0], allocate[int32](a, len(s.lines))[:0]
		defer free(a, lines[i])
		defer free(a, places[i])
		for place, class := range s.lines {
			if !s.changed[place] {
				lines[i], places[i] = append(lines[i], class), append(places[i], int32(place))
			}
		}
	}
	s := search{account: a, xs: lines[0], ys: lines[1], minimal: minimal}
	for pending := []Change{{{0, len(s.xs)}, {0, len(s.ys)}}}; len(pending) > 0; {
		box := s.shrink(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if box[0].Len() > 0 && box[1].Len() > 0 {
			x, y := s.middle(box[0], box[1])
			pending = append(pending, Change{{x, box[0].End}, {y, box[1].End}}, Change{{box[0].Start, x}, {box[1].Start, y}})
			continue
		}
		for i, span := range box {
			for _, place := range places[i][span.Start:span.End] {
				sides[i].changed[place] = true
			}
		}
	}
	free(a, s.forward)
	free(a, s.backward)
}

// search explores the edit graph of xs and ys. Diagonal d, on which x-y is
// constant, is numbered x-y+len(ys)+1.
type search struct {
	account           *budget.Account
	xs, ys            []int32
	forward, backward []int32 // the furthest x on each diagonal
	minimal           bool
	work              int
}

// shrink drops the equal lines at both corners of a box.
func (s *search) shrink(box Change) Change {
	x, y := &box[0], &box[1]
	for x.Len() > 0 && y.Len() > 0 && s.xs[x.Start] == s.ys[y.Start] {
		x.Start, y.Start = x.Start+1, y.Start+1
	}
	for x.Len() > 0 && y.Len() > 0 && s.xs[x.End-1] == s.ys[y.End-1] {
		x.End, y.End = x.End-1, y.End-1
	}
	return box
}

// frontier is the diagonals, every second one, that a search has reached.
type frontier struct{ low, high int }

// widen takes in one more edit, and fences the frontier with an x that loses every comparison.
func (f *frontier) widen(bounds frontier, reach []int32, fence int32) {
	if f.low--; f.low < bounds.low {
		f.low += 2
	} else {
		reach[f.low-1] = fence
	}
	if f.high++; f.high > bounds.high {
		f.high -= 2
	} else {
		reach[f.high+1] = fence
	}
}

func (f frontier) holds(d int) bool { return f.low <= d && d <= f.high }

// middle returns a point on a short path through the box, about halfway.
func (s *search) middle(xr, yr Range) (x, y int) {
	if s.forward == nil {
		s.forward = allocate[int32](s.account, len(s.xs)+len(s.ys)+3)
		s.backward = allocate[int32](s.account, len(s.forward))
	}
	forward, backward, bias := s.forward, s.backward, len(s.ys)+1
	xs, ys := s.xs[:xr.End], s.ys[:yr.End]
	bounds := frontier{xr.Start - yr.End + bias, xr.End - yr.Start + bias}
	first, last := xr.Start-yr.Start+bias, xr.End-yr.End+bias
	ahead, behind := frontier{first, first}, frontier{last, last}
	forward[first], backward[last] = int32(xr.Start), int32(xr.End)
	odd := (first-last)&1 != 0
	for edits := 1; ; edits++ {
		s.account.Check()
		ahead.widen(bounds, forward, -1)
		for d := ahead.high; d >= ahead.low; d -= 2 {
			x := int(max(forward[d-1]+1, forward[d+1]))
			y := x - d + bias
			for ; x < len(xs) && y < len(ys) && xs[x] == ys[y]; s.work++ {
				x, y = x+1, y+1
			}
			if forward[d] = int32(x); odd && behind.holds(d) && int(backward[d]) <= x {
				return x, y
			}
		}
		behind.widen(bounds, backward, math.MaxInt32)
		for d := behind.high; d >= behind.low; d -= 2 {
			x := int(min(backward[d-1], backward[d+1]-1))
			y := x - d + bias
			for ; x > xr.Start && y > yr.Start && xs[x-1] == ys[y-1]; s.work++ {
				x, y = x-1, y-1
			}
			if backward[d] = int32(x); !odd && ahead.holds(d) && x <= int(forward[d]) {
				return x, y
			}
		}
		s.work += ahead.high - ahead.low
		if !s.minimal && (edits >= patientEdits || edits >= hastyEdits && s.work > patience) {
			return s.furthest(xr, yr, ahead, behind)
		}
	}
}

// furthest returns the point that is furthest from the corner where its search began.
func (s *search) furthest(xr, yr Range, ahead, behind frontier) (bestX, bestY int) {
	bias, best := len(s.ys)+1, -1
	for d := behind.high; d >= behind.low; d -= 2 {
		x := max(int(s.backward[d]), xr.Start, yr.Start+d-bias)
		if y := x - d + bias; xr.End-x+yr.End-y > best {
			best, bestX, bestY = xr.End-x+yr.End-y, x, y
		}
	}
	for d := ahead.high; d >= ahead.low; d -= 2 {
		x := min(int(s.forward[d]), xr.End, yr.End+d-bias)
		if y := x - d + bias; x-xr.Start+y-yr.Start > best {
			best, bestX, bestY = x-xr.Start+y-yr.Start, x, y
		}
	}
	return bestX, bestY
}
