package linediff

import "github.com/whelk-sh/whelk/internal/budget"

// slider moves a run of changed lines, which means the same wherever the line
// that it gains equals the line that it loses.
type slider struct {
	*side
	other      *side
	start, end int
	partner    int // the unchanged line of the other side that pairs with end
}

// slideRuns tidies the changes of s: each run joins its neighbours where it
// can, and then rests opposite a change of the other side, or else as far down as it goes.
func slideRuns(a *budget.Account, s, other *side) {
	r := slider{side: s, other: other, partner: other.runEnd(0)}
	for r.end < len(s.lines) {
		if !s.changed[r.end] {
			r.end, r.partner = r.end+1, other.runEnd(r.partner+1)
			continue
		}
		r.start, r.end = r.end, s.runEnd(r.end)
		opposite := -1
		for length := 0; length != r.end-r.start; {
			a.Check()
			length, opposite = r.end-r.start, -1
			for r.start > 0 && s.lines[r.start-1] == s.lines[r.end-1] {
				r.up()
				r.start = s.runStart(r.start)
			}
			for {
				if r.partner > 0 && other.changed[r.partner-1] {
					opposite = r.end
				}
				if r.end == len(s.lines) || s.lines[r.start] != s.lines[r.end] {
					break
				}
				r.down()
			}
		}
		for opposite >= 0 && r.end > opposite {
			r.up()
		}
	}
}

func (r *slider) up() {
	r.start, r.end = r.start-1, r.end-1
	r.changed[r.start], r.changed[r.end] = true, false
	r.partner = r.other.runStart(r.partner) - 1
}

func (r *slider) down() {
	r.changed[r.start], r.changed[r.end] = false, true
	r.start, r.end = r.start+1, r.runEnd(r.end)
	r.partner = r.other.runEnd(r.partner + 1)
}
