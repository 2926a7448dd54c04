package grep

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// rgWorker searches files for rg, and reports on each.
type rgWorker struct {
	*ripgrep
	out      *output
	searcher searcher
	digits   digits

	spans    []span // the matches in the current line
	groups   []int
	replaced []byte
	scratch  []byte

	// Of the current file.
	name     string
	file     totals
	begun    bool  // something was printed
	nulAt    int64 // the offset of the first NUL, or -1
	nulQuits bool  // a NUL means that the file is not wanted
	// nulHorizon is how far to look for one outside the printed lines.
	nulHorizon int64
}

func (r *ripgrep) newWorker(out *output, first bool) worker {
	w := &rgWorker{ripgrep: r, out: out}
	w.searcher = searcher{criteria: r.criteria, c: r.c, re: r.re, sink: w, alone: first && r.c.Value("threads", "") != "1"}
	if !first {
		w.searcher.re = r.re.Clone()
	}
	if r.mode != printLines {
		s := &w.searcher
		s.before, s.after, s.passthru, s.numbered = 0, 0, false, false
		if s.silent = !w.countsMatches(); s.silent && r.mode >= printNames {
			s.maxCount = min(s.maxCount, 1)
		}
	}
	return w
}

func (r *ripgrep) countsMatches() bool {
	return r.stats || r.json || r.mode == printCount && (r.countMatches || r.multiline && !r.invert)
}

func (w *rgWorker) setName(t *target) {
	if w.name = t.name; w.pathSeparator != "" {
		w.name = strings.ReplaceAll(t.name, "/", w.pathSeparator)
	}
}

func (w *rgWorker) listFile(t *target) {
	w.matched.Store(true)
	if w.setName(t); w.mode != printNothing {
		w.putName(string(rune(w.terminator)))
	}
}

func (w *rgWorker) searchInput(t *target, in *tool.Input) error {
	w.setName(t)
	w.file, w.begun, w.nulAt, w.nulHorizon = totals{searches: 1}, false, -1, math.MaxInt64
	if w.nulQuits = !t.operand && !w.searchBinary; t.operand && t.path != "-" && in.File().Stored() != nil {
		w.nulHorizon = tool.BlockSize
	}
	var began time.Time
	if w.stats || w.json {
		began = w.c.Sys.Now()
	}
	w.out.written = 0
	if err := w.searcher.search(in); err != nil {
		return err
	}
	found := w.finish()
	if found {
		w.matched.Store(true)
	}
	if w.stats || w.json {
		w.addTotals(w.c.Sys.Now().Sub(began))
	}
	return nil
}

func (w *rgWorker) inspect(fresh []byte, offset int64) bool {
	if !w.text && offset < w.nulHorizon {
		if i := bytes.IndexByte(fresh, 0); i >= 0 {
			if w.nulAt < 0 {
				w.nulAt = offset + int64(i)
			}
			if w.nulQuits {
				return false
			}
			if w.nulHorizon == math.MaxInt64 {
				w.splitAtNul(fresh)
			}
		}
	}
	return w.out.turn != nil || w.c.Stdout.Err() == nil
}

func (w *rgWorker) verbatim(lines []byte) bool {
	decorated := w.withNames || w.numbered || w.withOffsets || w.heading || w.trim || w.maxColumns > 0 || w.lineBuffered
	hasContext := w.before > 0 || w.after > 0 || w.passthru
	if !w.invert || decorated || hasContext || w.countsMatches() || w.nulAt >= 0 || len(w.body(lines)) == len(lines) || !w.text && bytes.IndexByte(lines, 0) >= 0 {
		return false
	}
	w.out.put(lines)
	return true
}

func (w *rgWorker) line(l *line) bool {
	if w.nulAt < 0 && !w.text && l.offset+int64(len(l.text)) > w.nulHorizon {
		if i := bytes.IndexByte(l.text, 0); i >= 0 {
			w.nulAt = l.offset + int64(i)
		}
	}
	w.spans = w.spans[:0]
	if l.selected != w.invert && (w.countsMatches() || w.needsSpans()) {
		w.findSpans(l)
	}
	if l.selected {
		w.file.matches += int64(len(w.spans))
		if w.file.lines++; w.multiline {
			w.file.lines += w.searcher.countLines(w.body(l.text))
		}
	}
	switch {
	case w.mode != printLines:
	case w.json:
		w.putJSONLine(l)
	case w.nulAt >= 0:
		return !l.selected
	default:
		w.putLine(l)
	}
	if w.lineBuffered {
		w.out.takeTurn()
		return w.c.Stdout.Flush() == nil
	}
	return true
}

// findSpans lists the matches that begin in l, but no empty one that directly
// follows another. With a replacement, they are the places of that in w.replaced.
func (w *rgWorker) findSpans(l *line) {
	account, re := &w.c.Account, w.searcher.re
	limit, copied := l.start+len(w.body(l.text)), l.start
	w.replaced = w.replaced[:0]
	for from, last := l.start, -1; from <= limit; account.Check() {
		var start, end int
		if !w.replaces {
			start, end = re.Find(l.subject, from)
		} else if groups := re.Submatch(l.subject, from, w.groups); groups != nil {
			w.groups, start, end = groups, groups[0], groups[1]
		} else {
			break
		}
		if start < 0 || start > limit || start == l.start+len(l.text) && !w.replaces {
			break
		}
		if from = end; start == end {
			from++
		}
		if end == last {
			continue
		}
		last = end
		found := span{start - l.start, min(end-l.start, len(l.text))}
		if w.replaces && !w.json {
			w.replaced = budget.Append(account, w.replaced, l.subject[copied:start]...)
			found.start = len(w.replaced)
			w.expand(l.subject)
			found.end, copied = len(w.replaced), end
		}
		w.spans = budget.Append(account, w.spans, found)
	}
	if w.replaces && copied < l.start+len(l.text) {
		w.replaced = budget.Append(account, w.replaced, l.text[copied-l.start:]...)
	}
}

// finish prints what is due at the end of a file, and reports whether the file
// counts as a success.
func (w *rgWorker) finish() bool {
	count := w.searcher.selected
	if w.nulAt >= 0 && w.nulQuits && w.mode != printLines {
		return false
	}
	switch {
	case w.mode == printNames:
		listed := w.listMatching == (count > 0)
		if listed {
			w.putName(w.lineEnd)
		}
		return listed
	case w.mode == printCount && (count > 0 || w.includeZero):
		if w.withNames {
			w.putName(":")
		}
		shown := count
		if w.countMatches || w.multiline && !w.invert {
			shown = w.file.matches
		}
		w.out.put(w.digits.format(shown, 0))
		w.out.putString(w.lineEnd)
	case w.mode == printLines && !w.json && w.nulAt >= 0 && count > 0:
		w.putBinaryNotice()
	}
	return count > 0
}

func (w *rgWorker) putBinaryNotice() {
	if !w.begun && !w.ordered {
		w.separateFiles()
	}
	if w.withNames {
		w.out.putStyled(w.colors.path, tool.Bytes(w.name))
		w.out.putString(": ")
	}
	notice := "binary file matches"
	if w.nulQuits {
		notice = "WARNING: stopped searching binary file after match"
	}
	w.out.putString(fmt.Sprintf("%s (found \"\\0\" byte around offset %d)\n", notice, w.nulAt))
}

func (w *rgWorker) addTotals(elapsed time.Duration) {
	w.file.elapsed, w.file.withMatch, w.file.bytesSearched = elapsed, min(w.searcher.selected, 1), w.searcher.consumed
	if w.nulAt >= 0 {
		w.file.bytesSearched = min(w.file.bytesSearched, w.nulAt)
	}
	if w.mode == printLines {
		w.file.bytesPrinted = w.out.written
	}
	if w.json && w.mode == printLines {
		if !w.begun {
			return // rg leaves a file without output out of its summary
		}
		w.putJSONEnd()
	}
	file := w.file
	w.out.inTurn(func() { w.totals.add(file) })
}
