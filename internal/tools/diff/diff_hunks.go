package diff

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/linediff"
)

// printHunks prints the unified or the context format.
func (r *report) printHunks(changes []linediff.Change) {
	signs := [2]string{"***", "---"}
	if r.style == unifiedStyle {
		signs = [2]string{"---", "+++"}
	}
	for side, sign := range signs {
		r.out.Printf("%s%s %s%s%s\n", r.palette.header, sign, r.headerName(side), r.headerTime(side), r.palette.reset)
	}
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && r.joins(changes[n-1], changes[n]) {
			n++
		}
		hunk := changes[:n]
		if changes = changes[n:]; !slices.ContainsFunc(hunk, func(c linediff.Change) bool { return !r.ignorable(c) }) {
			continue
		}
		var spans linediff.Change
		for side := range spans {
			spans[side].Start = max(hunk[0][side].Start-r.context, 0)
			spans[side].End = min(hunk[n-1][side].End+r.context, r.texts[side].Len())
		}
		if r.style == unifiedStyle {
			r.printUnified(hunk, spans)
		} else {
			r.printContext(hunk, spans)
		}
	}
}

func (r *report) headerTime(side int) []byte {
	if side < len(r.labels) {
		return nil
	}
	format := "\t%Y-%m-%d %H:%M:%S.%N %z"
	if r.style == contextStyle && !r.UTF8() {
		format = "\t%a %b %e %T %Y"
	}
	mtime := r.pair.entries[side].Mtime.In(datetime.Zone(r.Getenv("TZ")))
	return datetime.Append(&r.Account, nil, format, mtime, datetime.Coreutils)
}

// joins reports whether a change belongs to the hunk of the one before it.
func (r *report) joins(before, change linediff.Change) bool {
	gap := change[0].Start - before[0].End
	return gap < r.context || gap <= 2*r.context && !r.ignorable(change)
}

// appendUnifiedRange writes the first line and the count, which is left out if 1.
func appendUnifiedRange(dst []byte, span linediff.Range) []byte {
	dst = strconv.AppendInt(dst, int64(min(span.Start+1, span.End)), 10)
	if span.Len() != 1 {
		dst = strconv.AppendInt(append(dst, ','), int64(span.Len()), 10)
	}
	return dst
}

func appendUnifiedHeader(dst []byte, spans linediff.Change) []byte {
	dst = appendUnifiedRange(append(dst, "@@ -"...), spans[0])
	return append(appendUnifiedRange(append(dst, " +"...), spans[1]), " @@"...)
}

func (r *report) printUnified(hunk []linediff.Change, spans linediff.Change) {
	r.out.Put(append(appendUnifiedHeader(append(r.out.Spare(), r.palette.numbers...), spans), r.palette.reset...))
	r.endHeader(spans[0].Start)
	common, at := r.marker(" ", ""), spans[0].Start
	for _, change := range hunk {
		r.lines(0, linediff.Range{Start: at, End: change[0].Start}, common)
		r.lines(0, change[0], r.marker("-", r.palette.sides[0]))
		r.lines(1, change[1], r.marker("+", r.palette.sides[1]))
		at = change[0].End
	}
	r.lines(0, linediff.Range{Start: at, End: spans[0].End}, common)
}

const contextHunkStart = "***************"

func (r *report) printContext(hunk []linediff.Change, spans linediff.Change) {
	r.out.WriteString(contextHunkStart)
	r.endHeader(spans[0].Start)
	for side, format := range [...]string{"%s*** %s ****%s\n", "%s--- %s ----%s\n"} {
		r.out.Printf(format, r.palette.numbers, appendRange(nil, spans[side], ','), r.palette.reset)
		if !slices.ContainsFunc(hunk, func(c linediff.Change) bool { return c[side].Len() > 0 }) {
			continue
		}
		color, at := r.palette.sides[side], spans[side].Start
		for _, change := range hunk {
			sign := "-+"[side : side+1]
			if change[1-side].Len() > 0 {
				sign = "!"
			}
			r.lines(side, linediff.Range{Start: at, End: change[side].Start}, r.marker(" ", color))
			r.lines(side, change[side], r.marker(sign, color))
			at = change[side].End
		}
		r.lines(side, linediff.Range{Start: at, End: spans[side].End}, r.marker(" ", color))
	}
}

// endHeader ends the first line of a hunk, with the function that it is in if that is wanted.
func (r *report) endHeader(start int) {
	for i := start - 1; r.functionLine != nil && i >= r.functionSearched; i-- {
		if r.functionLine.Match(chomp(r.texts[0].Line(i))) {
			r.functionFound = i
			break
		}
	}
	if r.functionSearched = start; r.functionFound >= 0 {
		const shown = 40
		line := bytes.TrimLeft(chomp(r.texts[0].Line(r.functionFound)), blanks)
		r.out.PutByte(' ')
		r.out.Put(bytes.TrimRight(line[:min(len(line), shown)], blanks))
	}
	r.out.PutByte('\n')
}
