package grep

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

// grepFormat is the flags that shape grep's lines.
type grepFormat struct {
	onlyMatching, withOffsets, aligned, nulAfterName, lineBuffered bool
	withNames, namesChosen                                         bool
	grouped, noGroupSeparator                                      bool
	utf8                                                           bool
	label, groupSeparator                                          string
	colors                                                         *grepColors
}

// grepWorker searches files for grep, and prints what it finds.
type grepWorker struct {
	*grep
	out      *output
	searcher searcher
	parts    *regex.Regexp // this worker's extents
	digits   digits

	// Of the current file.
	name         string
	width        int   // of numbers
	binary       bool  // a NUL was read
	beforeBinary int64 // the lines selected until then
	withheld     bool  // a line was not printed, as it was not valid text
	printed      bool
}

func (w *grepWorker) begin(t *target, in *tool.Input) {
	w.name, w.binary, w.withheld, w.printed = t.name, false, false, false
	s := &w.searcher
	if s.silent, s.maxCount = w.mode != printLines, w.maxCount; w.mode >= printNames {
		s.maxCount = min(s.maxCount, 1)
	}
	if w.aligned {
		largest := int64(math.MaxInt64)
		if info, err := in.File().Stat(); err == nil && info.Mode.IsRegular() {
			if largest = info.Size; w.numbered {
				largest++
			}
		}
		w.width = len(w.digits.format(largest, 0))
	}
}

func (w *grepWorker) inspect(fresh []byte, _ int64) bool {
	s := &w.searcher
	if w.binaryFiles != "text" && w.terminator != 0 && bytes.IndexByte(fresh, 0) >= 0 {
		if !w.binary && w.mode == printLines {
			s.silent, s.pending, s.maxCount = true, 0, min(s.maxCount, s.selected+1)
		}
		if !w.binary {
			w.binary, w.beforeBinary = true, s.selected
		}
		if w.binaryFiles == "without-match" {
			s.selected = 0
			return false
		}
		w.splitAtNul(fresh)
	}
	return w.out.turn != nil || w.c.Stdout.Err() == nil
}

// finish prints what is due at the end of a file, and reports whether it matched.
func (w *grepWorker) finish() bool {
	selected, name := w.searcher.selected, w.name
	switch {
	case w.mode == printCount:
		if w.withNames {
			w.putName(':')
		}
		w.out.put(w.digits.format(selected, 0))
		w.out.putByte('\n')
	case w.mode == printNames && w.listMatching == (selected > 0):
		w.putName('\n')
	case w.mode == printLines && w.binaryFiles == "binary" && (w.withheld || w.binary && selected > w.beforeBinary):
		w.out.inTurn(func() {
			w.printedAny = true
			w.c.Warnf("%s: binary file matches", name)
		})
	}
	return selected > 0
}

// putName prints the file's name and what follows it.
func (w *grepWorker) putName(separator byte) {
	w.out.putStyled(w.palette().name, tool.Bytes(w.name))
	switch {
	case w.nulAfterName:
		w.out.putByte(0)
	case separator == '\n':
		w.out.putByte(separator)
	default:
		w.putSeparator(separator)
	}
}

func (w *grepWorker) putSeparator(separator byte) {
	if w.colors == nil {
		w.out.putByte(separator)
	} else {
		w.out.putStyled(w.colors.separator, []byte{separator})
	}
}

func (w *grepWorker) printable(b []byte) bool {
	return !w.utf8 || w.binaryFiles == "text" || utf8.Valid(b)
}

func (w *grepWorker) verbatim(lines []byte) bool {
	if w.withNames || w.numbered || w.withOffsets || w.onlyMatching || w.grouped || w.lineBuffered || w.colors != nil || !w.printable(lines) {
		return false
	}
	w.putTerminated(lines)
	return true
}

func (w *grepWorker) putTerminated(text []byte) {
	if w.out.put(text); len(text) == 0 || text[len(text)-1] != w.terminator {
		w.out.putByte(w.terminator)
	}
}

func (w *grepWorker) line(l *line) bool {
	if l.afterGap && w.grouped && !w.noGroupSeparator {
		w.separateGroups()
	}
	switch matches := l.selected != w.invert; {
	case w.onlyMatching:
		for start, end := w.nextMatch(l, 0); matches && start >= 0 && w.putHead(l, start, end); start, end = w.nextMatch(l, end) {
			w.out.putStyled(w.palette().match(l.selected), l.subject[start:end])
			w.out.putByte(w.terminator)
		}
	case !w.putHead(l, 0, len(l.subject)):
	case w.colors != nil:
		w.putColored(l, matches)
	default:
		w.putTerminated(l.text)
	}
	if w.lineBuffered {
		w.out.takeTurn()
		return w.c.Stdout.Flush() == nil
	}
	return true
}

func (w *grepWorker) separateGroups() {
	put := func(out *output) {
		out.putStyled(w.palette().separator, tool.Bytes(w.groupSeparator))
		out.putByte('\n')
	}
	if w.printed {
		put(w.out)
		return
	}
	w.printed = true
	w.out.inTurn(func() {
		if w.printedAny {
			put(&output{c: w.c})
		}
		w.printedAny = true
	})
}

// nextMatch returns the next match in a line that is not empty.
func (w *grepWorker) nextMatch(l *line, from int) (start, end int) {
	for from < len(l.subject) {
		if start, end = w.parts.Find(l.subject, from); start != end || start < 0 {
			return start, end
		}
		for from = start + 1; w.utf8 && from < len(l.subject) && !utf8.RuneStart(l.subject[from]); {
			from++
		}
		w.c.Check()
	}
	return -1, -1
}

// putHead prints what comes before a part of a line, if that can be printed.
func (w *grepWorker) putHead(l *line, start, end int) bool {
	if !w.printable(l.subject[start:end]) {
		w.withheld = true
		return false
	}
	separator := byte('-')
	if l.selected {
		separator = ':'
	}
	if w.withNames {
		w.putName(separator)
	}
	if w.numbered {
		w.out.putStyled(w.palette().number, w.digits.format(l.number, w.width))
		w.putSeparator(separator)
	}
	if w.withOffsets {
		w.out.putStyled(w.palette().offset, w.digits.format(l.offset+int64(start), w.width))
		w.putSeparator(separator)
	}
	if w.aligned && (w.withNames || w.numbered || w.withOffsets) && start < end {
		w.out.putByte('\t')
	}
	return true
}

func (w *grepWorker) putColored(l *line, matches bool) {
	plain, match := w.colors.contextLine, w.colors.match(l.selected)
	if l.selected != (w.invert && w.colors.reversed) {
		plain = w.colors.selectedLine
	}
	pos := 0
	for start, end := w.nextMatch(l, 0); matches && match.on != "" && start >= 0; start, end = w.nextMatch(l, end) {
		w.out.putString(plain.on)
		w.out.put(l.subject[pos:start])
		w.out.putStyled(match, l.subject[start:end])
		pos = end
	}
	if tail := bytes.TrimSuffix(l.subject[pos:], []byte{'\r'}); len(tail) > 0 {
		w.out.putStyled(plain, tail)
		pos += len(tail)
	}
	w.putTerminated(l.text[pos:])
}
