package grep

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
)

// rgFormat is the flags that shape rg's lines.
type rgFormat struct {
	withNames, heading, withColumns, withOffsets, nulAfterName bool
	onlyMatching, perMatch, trim, includeZero, lineBuffered    bool
	// ordered means that rg itself would use one thread, which changes a separator.
	ordered                                          bool
	replaces, preview, grouped                       bool
	replacement                                      string
	maxColumns                                       int
	groupSeparator, matchSeparator, contextSeparator string
	pathSeparator, lineEnd                           string
	colors                                           rgColors
}

func (f *rgFormat) needsSpans() bool {
	return f.withColumns || f.onlyMatching || f.perMatch || f.replaces || f.colors.match.on != ""
}

// putName prints the file's name and what follows it.
func (w *rgWorker) putName(separator string) {
	if w.out.putStyled(w.colors.path, tool.Bytes(w.name)); w.nulAfterName {
		separator = "\x00"
	}
	w.out.putString(separator)
}

// separateFiles comes before the first output of each file.
func (w *rgWorker) separateFiles() {
	if w.begun = true; !w.heading && !w.grouped {
		return
	}
	w.out.inTurn(func() {
		if w.printedAny {
			if !w.heading {
				w.c.Stdout.WriteString(w.groupSeparator)
			}
			w.c.Stdout.WriteString(w.lineEnd)
		}
		w.printedAny = true
	})
}

func (w *rgWorker) putLine(l *line) {
	if !w.begun {
		if w.separateFiles(); w.heading && w.withNames {
			w.putName(w.lineEnd)
		}
	} else if l.afterGap && w.grouped {
		w.out.putString(w.groupSeparator)
		w.out.putString(w.lineEnd)
	}
	text := l.text
	if w.replaces && len(w.spans) > 0 {
		text = w.replaced
	}
	switch {
	case w.multiline && len(text) == 0: // whole lines were replaced by nothing
	case len(w.spans) == 0:
		w.putRows(l, text, span{0, len(text)}, nil, l.number, 0)
	case !w.onlyMatching && !w.perMatch:
		w.putRows(l, text, span{0, len(text)}, w.spans, l.number, w.spans[0].start+1)
	default:
		w.putEachMatch(l, text)
	}
}

// putEachMatch prints a row for each match: the match, or its first line.
func (w *rgWorker) putEachMatch(l *line, text []byte) {
	number, row, counted := l.number, span{0, len(text)}, 0
	for i, match := range w.spans {
		w.c.Check()
		if w.multiline {
			skipped := text[counted:match.start]
			if last := bytes.LastIndexByte(skipped, w.terminator); last >= 0 {
				number, row.start = number+w.searcher.countLines(skipped), counted+last+1
			}
			if counted = match.start; w.perMatch {
				row.end = w.rowEnd(text, match.start, len(text))
			}
		}
		if w.onlyMatching {
			w.putRows(l, text, match, w.spans[i:i+1], number, match.start+1)
		} else {
			w.putHead(l, number, match.start-row.start+1, match.start)
			w.putText(l, text, row, w.spans[i:i+1])
		}
	}
}

func (w *rgWorker) rowEnd(text []byte, from, limit int) int {
	if i := bytes.IndexByte(text[from:limit], w.terminator); i >= 0 && w.multiline {
		return from + i + 1
	}
	return limit
}

// putRows prints a part of text, with a head for each line of a multi-line match.
func (w *rgWorker) putRows(l *line, text []byte, part span, matches []span, number int64, column int) {
	for first := true; first || part.start < part.end; first, number = false, number+1 {
		row := span{part.start, w.rowEnd(text, part.start, part.end)}
		for len(matches) > 1 && matches[0].end <= row.start && !first {
			matches = matches[1:]
		}
		// Of a multi-line match, -o leaves out the lines that hold none of it.
		if !w.multiline || !w.onlyMatching || matches == nil || len(w.body(text[row.start:row.end])) > 0 {
			w.putHead(l, number, column, row.start)
			w.putText(l, text, row, matches)
		}
		part.start = row.end
	}
}

func (w *rgWorker) putHead(l *line, number int64, column, offset int) {
	separator := w.contextSeparator
	if l.selected {
		separator = w.matchSeparator
	}
	field := func(s style, n int64) {
		w.out.putStyled(s, w.digits.format(n, 0))
		w.out.putString(separator)
	}
	if w.withNames && !w.heading {
		w.putName(separator)
	}
	if w.numbered {
		field(w.colors.line, number)
	}
	if w.withColumns && column > 0 {
		field(w.colors.column, int64(column))
	}
	if w.withOffsets {
		field(w.colors.column, l.offset+int64(offset))
	}
}

// putText prints one row of text, and ends the line.
func (w *rgWorker) putText(l *line, text []byte, row span, matches []span) {
	if w.maxColumns > 0 && row.end-row.start > w.maxColumns {
		w.putLongRow(l, text, row, matches)
		return
	}
	body := span{row.start, row.start + len(w.body(text[row.start:row.end]))}
	if w.putMarked(text, body, matches); body.end < row.end {
		w.out.putByte(w.terminator)
	} else {
		w.out.putString(w.lineEnd)
	}
}

// putMarked prints a part of text with its matches coloured.
func (w *rgWorker) putMarked(text []byte, part span, matches []span) {
	if w.trim {
		part.start = part.end - len(bytes.TrimLeft(text[part.start:part.end], " \t\n\v\f\r"))
	}
	for i := 0; w.colors.match.on != "" && i < len(matches) && matches[i].start < part.end; i++ {
		start, end := max(matches[i].start, part.start), matches[i].end
		for ; i+1 < len(matches) && matches[i+1].start == end; i++ {
			end = matches[i+1].end
		}
		if end = min(end, part.end); start < end {
			w.out.put(text[part.start:start])
			w.out.putStyled(w.colors.match, text[start:end])
			part.start = end
		}
	}
	w.out.put(text[part.start:part.end])
}

func (w *rgWorker) putLongRow(l *line, text []byte, row span, matches []span) {
	var notice string
	switch {
	case w.preview:
		cut := row.start + previewLength(w.body(text[row.start:row.end]), w.maxColumns)
		w.putMarked(text, span{row.start, cut}, matches)
		notice = previewNotice(matches, span{cut, row.end})
	case len(w.spans) > 0 && !w.onlyMatching:
		notice = fmt.Sprintf("[Omitted long line with %d matches]", len(w.spans))
	case l.selected:
		notice = "[Omitted long matching line]"
	default:
		notice = "[Omitted long context line]"
	}
	w.out.putString(notice)
	w.out.putString(w.lineEnd)
}

// previewLength returns the size of that many characters, each with its accents.
func previewLength(text []byte, characters int) (size int) {
	for size < len(text) {
		r, n := utf8.DecodeRune(text[size:])
		if !unicode.Is(unicode.M, r) {
			if characters--; characters < 0 {
				break
			}
		}
		size += n
	}
	return size
}

func previewNotice(matches []span, omitted span) string {
	if len(matches) == 0 {
		return " [... omitted end of long line]"
	}
	more := 0
	for _, match := range matches {
		if match.start >= omitted.end {
			break
		}
		if match.start >= omitted.start {
			more++
		}
	}
	if more == 1 {
		return " [... 1 more match]"
	}
	return fmt.Sprintf(" [... %d more matches]", more)
}
