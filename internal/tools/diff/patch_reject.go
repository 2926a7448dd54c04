package diff

import (
	"cmp"
	"fmt"

	"github.com/whelk-sh/whelk/internal/budget"
)

// rejects collects the hunks that did not apply, as a patch.
type rejects struct {
	account *budget.Account
	unified bool
	text    []byte
	count   int
}

func (r *rejects) write(texts ...string) {
	for _, text := range texts {
		r.text = append(budget.Grow(r.account, r.text, len(text)), text...)
	}
}

func (r *rejects) writeLines(sign string, lines []hunkLine) {
	for _, line := range lines {
		if r.write(sign, line.text); !isComplete(r.text) {
			r.write(noNewline)
		}
	}
}

// add takes a hunk, whose numbers are moved by the growth of the file so far.
func (r *rejects) add(j *job, h *hunk, growth int) {
	if r.count++; r.count == 1 {
		signs := [2]string{"*** ", "--- "}
		if r.unified {
			signs = [2]string{"--- ", "+++ "}
		}
		for i, v := range [...]*version{j.before(), j.after()} {
			r.write(signs[i], cmp.Or(v.name, "/dev/null"), v.stamp, "\n")
		}
	}
	if r.unified {
		r.addUnified(h, growth)
	} else {
		r.addContext(h, growth, j.style == normalStyle)
	}
}

func (r *rejects) addUnified(h *hunk, growth int) {
	r.write(string(appendUnifiedHeader(nil, h.spans(growth))), h.function, "\n")
	at := 0
	for change := range h.changes {
		r.writeLines(" ", h.lines[0][at:change[0].Start])
		r.writeLines("-", h.lines[0][change[0].Start:change[0].End])
		r.writeLines("+", h.lines[1][change[1].Start:change[1].End])
		at = change[0].End
	}
	r.writeLines(" ", h.lines[0][at:])
}

func (r *rejects) addContext(h *hunk, growth int, oldStyle bool) {
	headers := [2]string{"*** %s ****\n", "--- %s ----\n"}
	if oldStyle {
		headers = [2]string{"*** %s\n", "--- %s -----\n"}
	}
	r.write(contextHunkStart, h.function, "\n")
	for side, span := range h.spans(growth) {
		numbers := []byte("0")
		if span.Len() > 0 {
			numbers = appendRange(nil, span, ',')
		}
		r.write(fmt.Sprintf(headers[side], numbers))
		for i, line := range h.lines[side] {
			sign := "  "
			if line.paired {
				sign = "! "
			} else if line.changed {
				sign = [...]string{"- ", "+ "}[side]
			}
			r.writeLines(sign, h.lines[side][i:i+1])
		}
	}
}
