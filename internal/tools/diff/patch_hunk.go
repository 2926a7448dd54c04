package diff

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
)

// hunk is the old and the new form of some lines. Their context lines pair up in order.
type hunk struct {
	starts   [2]int // counting from 0
	lines    [2][]hunkLine
	function string // what follows the header
}

type hunkLine struct {
	text    string
	changed bool
	paired  bool // marked ! in a context diff
}

func (h hunk) reversed() hunk {
	return hunk{[2]int{h.starts[1], h.starts[0]}, [2][]hunkLine{h.lines[1], h.lines[0]}, h.function}
}

func (h *hunk) spans(shift int) (spans linediff.Change) {
	for i, start := range h.starts {
		spans[i] = linediff.Range{Start: start + shift, End: start + shift + len(h.lines[i])}
	}
	return spans
}

// changes yields each run of changed lines, as ranges of the hunk's lines.
func (h *hunk) changes(yield func(linediff.Change) bool) {
	for at := [2]int{}; at[0] < len(h.lines[0]) || at[1] < len(h.lines[1]); at[0], at[1] = at[0]+1, at[1]+1 {
		var change linediff.Change
		for i, lines := range h.lines {
			for change[i].Start = at[i]; at[i] < len(lines) && lines[at[i]].changed; {
				at[i]++
			}
			change[i].End = at[i]
		}
		if change[0].Len()+change[1].Len() > 0 && !yield(change) {
			return
		}
	}
}

// context counts the lines before the first change and after the last. Leading is -1 without a change.
func (h *hunk) context() (leading, trailing int) {
	leading = -1
	for change := range h.changes {
		if trailing = len(h.lines[0]) - change[0].End; leading < 0 {
			leading = change[0].Start
		}
	}
	return leading, trailing
}

var errPatchEnds = errors.New("unexpected end of file in patch")

// hunkText returns the next line of a hunk, or "" at the end of the patch.
func (r *patchReader) hunkText() string {
	for r.pos < len(r.text) {
		line, _ := cutIndent(r.rawLine(), r.file.indent)
		switch {
		case !strings.HasSuffix(line, "\n"):
			r.file.cutShort = true
			r.line--
		case line[0] == '#':
		case r.file.stripCR && strings.HasSuffix(line, "\r\n"):
			r.account.Must(len(line))
			return line[:len(line)-2] + "\n"
		default:
			return line
		}
	}
	return ""
}

// accept returns the next line if wanted likes it, and otherwise leaves it unread.
func (r *patchReader) accept(wanted func(line string) bool) (string, bool) {
	pos, number, cutShort := r.pos, r.line, r.file.cutShort
	if line := r.hunkText(); line != "" && wanted(line) {
		return line, true
	}
	r.pos, r.line, r.file.cutShort = pos, number, cutShort
	return "", false
}

func (r *patchReader) acceptPrefix(prefix string) (string, bool) {
	return r.accept(func(line string) bool { return strings.HasPrefix(line, prefix) })
}

func (r *patchReader) malformed(line string) error {
	if line == "" {
		return errPatchEnds
	}
	return fmt.Errorf("malformed patch at line %d: %s", r.line, line)
}

// lineText returns the text of a line, less its newline if the patch goes on to say that it has none.
func (r *patchReader) lineText(text string) string {
	if rest, _ := cutIndent(r.text[r.pos:], r.file.indent); strings.HasPrefix(rest, `\`) {
		r.rawLine()
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

func (r *patchReader) add(h *hunk, side int, line hunkLine) {
	h.lines[side] = budget.Append(r.account, h.lines[side], line)
}

func (r *patchReader) readHunks() error {
	f := r.file
	for {
		var h hunk
		var found bool
		var err error
		switch f.style {
		case unifiedStyle:
			found, err = r.readUnified(&h)
		case contextStyle:
			found, err = r.readContext(&h)
		case normalStyle:
			found, err = r.readNormal(&h)
		}
		if !found && len(f.hunks) == 0 {
			return errPatchEnds
		}
		if !found || err != nil {
			return err
		}
		for i := range f.versions {
			if v := &f.versions[i]; len(f.hunks) == 0 && h.starts[i] == 0 && len(h.lines[i]) == 0 {
				if v.presence = max(v.presence, isEmpty); v.null {
					v.presence = isAbsent
				}
			}
		}
		f.hunks = budget.Append(r.account, f.hunks, h)
	}
}

// cutNumbers reads "N" or "N,M". Without an M, second is -1.
func cutNumbers(text string) (first, second int, rest string, ok bool) {
	number := func() int {
		rest = strings.TrimLeft(text, "0123456789")
		n, err := strconv.ParseInt(text[:len(text)-len(rest)], 10, 32)
		ok = ok && err == nil
		return int(n)
	}
	ok, second = true, -1
	if first = number(); strings.HasPrefix(rest, ",") {
		text = rest[1:]
		second = number()
	}
	return first, second, rest, ok
}

func (r *patchReader) readUnified(h *hunk) (bool, error) {
	line, found := r.acceptPrefix("@@ -")
	if !found {
		return false, nil
	}
	var missing [2]int
	rest := line[len("@@"):]
	for i, sign := range [...]string{"-", "+"} {
		var ok bool
		if rest, ok = strings.CutPrefix(strings.TrimPrefix(rest, " "), sign); !ok {
			return true, r.malformed(line)
		}
		if h.starts[i], missing[i], rest, ok = cutNumbers(rest); !ok {
			return true, fmt.Errorf("missing line number at line %d: %s", r.line, line)
		}
		if missing[i] != 0 {
			h.starts[i], missing[i] = h.starts[i]-1, max(missing[i], 1)
		}
	}
	if rest = strings.TrimPrefix(rest, " "); !strings.HasPrefix(rest, "@") {
		return true, r.malformed(line)
	}
	if strings.HasPrefix(rest, "@@ ") {
		h.function = rest[2 : len(rest)-1]
	}
	for missing[0]+missing[1] > 0 {
		// Editors and mailers drop blank lines at the end, and the blank before an empty line.
		if line = r.hunkText(); line == "" && missing[1] <= 3 {
			line = " \n"
		} else if line == "" {
			return true, errPatchEnds
		}
		sign, text := line[0], line[1:]
		if sign == '\n' || sign == '\t' {
			sign, text = ' ', line
		}
		in := [2]bool{sign == ' ' || sign == '-', sign == ' ' || sign == '+'}
		if !in[0] && !in[1] || in[0] && missing[0] == 0 || in[1] && missing[1] == 0 {
			return true, r.malformed(line)
		}
		if in[0] && missing[0] == 1 || in[1] && missing[1] == 1 {
			text = r.lineText(text)
		}
		for i := range in {
			if in[i] {
				r.add(h, i, hunkLine{text: text, changed: sign != ' '})
				missing[i]--
			}
		}
	}
	if leading, _ := h.context(); leading < 0 {
		return true, r.malformed(line)
	}
	return true, nil
}

// cutSign splits a line of a context or normal diff.
func cutSign(line string) (sign byte, text string, ok bool) {
	switch {
	case line == "":
		return 0, "", false
	case line == "\n":
		return ' ', line, true
	case line[1] == '\n':
		return line[0], "\n", true
	}
	return line[0], line[2:], line[1] == ' ' || line[1] == '\t'
}

func (r *patchReader) readContext(h *hunk) (bool, error) {
	line, found := r.acceptPrefix(contextHunkStart[:8])
	if !found {
		return false, nil
	}
	h.function = strings.TrimSuffix(strings.TrimLeft(line, "*"), "\n")
	var firsts, shared [2]int
	for side, header := range [...]string{"*** ", "--- "} {
		line = r.hunkText()
		first, last, _, ok := cutNumbers(strings.TrimPrefix(line, header))
		if !ok || !strings.HasPrefix(line, header) {
			return true, r.malformed(line)
		}
		firsts[side] = first
		count := max(last, first) - max(first, 1) + 1
		belongs := func(line string) bool {
			sign, _, ok := cutSign(line)
			// An omitted side must not take the blank line after its hunk.
			omitted := line == "\n" && side == 1 && len(h.lines[1]) == 0 && shared[0] == count && !hasPaired(h.lines[0])
			return ok && !omitted && (sign == ' ' || sign == '!' || sign == "-+"[side])
		}
		for len(h.lines[side]) < count {
			if line, ok = r.accept(belongs); !ok && len(h.lines[side]) > 0 {
				return true, r.malformed(r.hunkText())
			} else if !ok {
				break
			}
			sign, text, _ := cutSign(line)
			if r.add(h, side, hunkLine{r.lineText(text), sign != ' ', sign == '!'}); sign == ' ' {
				shared[side]++
			}
		}
	}
	for side := range h.lines {
		if len(h.lines[side]) == 0 && !hasPaired(h.lines[1-side]) {
			for _, line := range h.lines[1-side] {
				if !line.changed {
					r.add(h, side, line)
					shared[side]++
				}
			}
		}
		if h.starts[side] = firsts[side]; len(h.lines[side]) > 0 {
			h.starts[side]--
		}
	}
	if leading, _ := h.context(); leading < 0 || shared[0] != shared[1] || hasPaired(h.lines[0]) != hasPaired(h.lines[1]) {
		return true, fmt.Errorf("context mangled in hunk at line %d", r.line)
	}
	return true, nil
}

func hasPaired(lines []hunkLine) bool {
	return slices.ContainsFunc(lines, func(line hunkLine) bool { return line.paired })
}

// parseNormalHeader reads a command such as 3,4c3.
func parseNormalHeader(line string) (spans linediff.Change, ok bool) {
	if line == "" || !isDigit(line[0]) {
		return spans, false
	}
	var letter byte
	for i := range spans {
		first, last, rest, ok := cutNumbers(line)
		if i == 0 && rest != "" {
			letter, line = rest[0], rest[1:]
		}
		if !ok || strings.IndexByte("acd", letter) < 0 || i == 1 && strings.TrimSpace(rest) != "" {
			return spans, false
		}
		if spans[i] = (linediff.Range{Start: first - 1, End: max(first, last)}); letter == "ad"[i] {
			spans[i] = linediff.Range{Start: first, End: first}
		}
	}
	return spans, true
}

func (r *patchReader) readNormal(h *hunk) (bool, error) {
	var spans linediff.Change
	if _, found := r.accept(func(line string) (ok bool) {
		spans, ok = parseNormalHeader(line)
		return ok
	}); !found {
		return false, nil
	}
	for side, span := range spans {
		if h.starts[side] = span.Start; side == 1 && commandLetter(spans) == 'c' {
			if _, ok := r.acceptPrefix("---"); !ok {
				return true, fmt.Errorf("'---' expected at line %d of patch", r.line+1)
			}
		}
		for range span.Len() {
			line := r.hunkText()
			sign, text, ok := cutSign(line)
			if line == "" {
				return true, fmt.Errorf("%w at line %d", errPatchEnds, r.line)
			} else if !ok || sign != "<>"[side] {
				return true, fmt.Errorf("'%c' followed by space or tab expected at line %d of patch", "<>"[side], r.line)
			}
			r.add(h, side, hunkLine{text: r.lineText(text), changed: true})
		}
	}
	return true, nil
}
