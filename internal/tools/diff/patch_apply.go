package diff

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/tool"
)

// editor applies hunks to one text, in order.
type editor struct {
	account     *budget.Account
	input       *linediff.Text
	output      []byte
	copied      int // lines of the input that have been dealt with
	offset      int // how far from its stated place the last hunk was found
	growth      int // lines that the applied hunks have added
	looseBlanks bool
	ifdef       string
}

// locate returns the line at which a hunk fits when up to fuzz lines of
// context are overlooked at each end. The place nearest to the expected one wins.
func (e *editor) locate(h *hunk, fuzz int) (at int, found bool) {
	want, guess := h.lines[0], h.starts[0]+e.offset
	if len(want) == 0 {
		return guess, true
	}
	// Less context at one end means that the file ended there.
	leading, trailing := h.context()
	head, tail := fuzz-max(trailing-leading, 0), fuzz-max(leading-trailing, 0)
	lowest, highest := e.copied, e.input.Len()-len(want)+max(tail, 0)
	if head < 0 && h.starts[0] <= 0 {
		lowest, highest = max(e.copied-leading, 0), min(highest, 0)
	} else if tail < 0 {
		lowest = max(lowest, highest)
	} else if guess >= 0 {
		lowest = min(lowest, guess)
	}
	head, tail = max(head, 0), max(tail, 0)
	fits := func(at int) bool {
		e.account.Check()
		return lowest <= at && at <= highest && e.matches(want[head:len(want)-tail], at+head)
	}
	for distance := max(guess-highest, lowest-guess, 0); guess+distance <= highest || guess-distance >= lowest; distance++ {
		for _, at := range [...]int{guess + distance, guess - distance} {
			if fits(at) {
				e.offset = at - h.starts[0]
				return at, true
			}
		}
	}
	return 0, false
}

func (e *editor) matches(want []hunkLine, at int) bool {
	for i := range want {
		if line := tool.String(e.input.Line(at + i)); line != want[i].text && !(e.looseBlanks && similar(line, want[i].text)) {
			return false
		}
	}
	return true
}

// similar reports whether two lines differ only in the length of runs of blanks, or in blanks at the end.
func similar(x, y string) bool {
	x, y = strings.TrimRight(x, " \t\n"), strings.TrimRight(y, " \t\n")
	for x != "" && y != "" {
		restX, restY := strings.TrimLeft(x, " \t"), strings.TrimLeft(y, " \t")
		if (len(restX) < len(x)) != (len(restY) < len(y)) || restX[0] != restY[0] {
			return false
		}
		x, y = restX[1:], restY[1:]
	}
	return x == y
}

// apply makes the changes of a hunk that fits at the given line, unless an earlier hunk has passed them.
func (e *editor) apply(h *hunk, at int) bool {
	for change := range h.changes {
		if at+change[0].Start < e.copied {
			return false
		}
		e.copyTo(at + change[0].Start)
		if e.ifdef != "" && change[0].Len() > 0 {
			e.write("#ifndef " + e.ifdef + "\n")
			if e.copyTo(at + change[0].End); change[1].Len() > 0 {
				e.write("#else\n")
			}
		} else if e.ifdef != "" {
			e.write("#ifdef " + e.ifdef + "\n")
		}
		e.copied = at + change[0].End
		for _, line := range h.lines[1][change[1].Start:change[1].End] {
			e.write(line.text)
		}
		if e.ifdef != "" {
			e.write("#endif\n")
		}
	}
	e.growth += len(h.lines[1]) - len(h.lines[0])
	return true
}

func (e *editor) copyTo(line int) {
	if end := min(line, e.input.Len()); e.copied < end {
		e.write(tool.String(e.input.Lines(e.copied, end)))
	}
	e.copied = line
}

func (e *editor) write(text string) {
	if len(e.output) > 0 && !isComplete(e.output) {
		e.output = budget.Append(e.account, e.output, '\n')
	}
	e.output = append(budget.Grow(e.account, e.output, len(text)), text...)
}

// lineEndsDiffer reports whether a hunk may have failed because only one of patch and file has CRLF.
func (e *editor) lineEndsDiffer(h *hunk, at int) bool {
	if len(h.lines[0]) == 0 || e.input.Len() == 0 {
		return false
	}
	line := e.input.Line(max(min(at, e.input.Len()-1), 0))
	return strings.HasSuffix(h.lines[0][0].text, "\r\n") != strings.HasSuffix(tool.String(line), "\r\n")
}
