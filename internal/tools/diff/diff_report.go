package diff

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/tool"
)

// report prints the changes between two texts.
type report struct {
	*differ
	pair  *pair
	texts [2]*linediff.Text
	out   *tool.Writer

	functionSearched, functionFound int // how far -F has looked, and the last line that matched
}

func (r *report) print(changes []linediff.Change) {
	if r.pair.parent != nil {
		r.out.WriteString("diff")
		for _, arg := range r.flagArgs {
			r.out.WriteString(" " + tool.QuoteIfNeeded(arg))
		}
		r.out.Printf(" %s %s\n", r.headerName(0), r.headerName(1))
	}
	if r.style == unifiedStyle || r.style == contextStyle {
		r.printHunks(changes)
		return
	}
	changes = slices.DeleteFunc(changes, r.ignorable)
	switch r.style {
	case columnStyle:
		r.inTurn(changes, r.newColumns().print)
	case mergedStyle:
		r.inTurn(changes, r.printGroup)
	case edStyle:
		for _, change := range slices.Backward(changes) {
			r.printEd(change)
		}
	default:
		for _, change := range changes {
			r.printChange(change)
		}
	}
}

func (r *report) headerName(side int) string {
	if side < len(r.labels) {
		return r.labels[side]
	}
	return quoteName(r.pair.entries[side].name)
}

// inTurn shows all of both texts: the changes and the stretches between them.
func (r *report) inTurn(changes []linediff.Change, show func(spans linediff.Change, changed bool)) {
	var common linediff.Change
	showCommon := func(end0, end1 int) {
		if common[0].End, common[1].End = end0, end1; common[0].Len()+common[1].Len() > 0 {
			show(common, false)
		}
	}
	for _, change := range changes {
		showCommon(change[0].Start, change[1].Start)
		show(change, true)
		common[0].Start, common[1].Start = change[0].End, change[1].End
	}
	showCommon(r.texts[0].Len(), r.texts[1].Len())
}

// appendRange writes first and last line, or one number if they are the same
// or, for no lines, that of the line before.
func appendRange(dst []byte, span linediff.Range, separator byte) []byte {
	if span.Len() > 1 {
		dst = append(strconv.AppendInt(dst, int64(span.Start+1), 10), separator)
	}
	return strconv.AppendInt(dst, int64(span.End), 10)
}

func commandLetter(change linediff.Change) byte {
	switch {
	case change[0].Len() == 0:
		return 'a'
	case change[1].Len() == 0:
		return 'd'
	}
	return 'c'
}

func (r *report) printChange(change linediff.Change) {
	r.Check()
	before, after := change[0], change[1]
	switch r.style {
	case rcsStyle:
		if before.Len() > 0 {
			r.out.Printf("d%d %d\n", before.Start+1, before.Len())
		}
		if after.Len() > 0 {
			r.out.Printf("a%d %d\n", before.End, after.Len())
		}
		r.text(r.texts[1].Lines(after.Start, after.End), "")
	case forwardEdStyle:
		r.out.Put(append(appendRange(append(r.out.Spare(), commandLetter(change)), before, ' '), '\n'))
		if after.Len() > 0 {
			r.text(r.texts[1].Lines(after.Start, after.End), "")
			r.out.WriteString(".\n")
		}
	default:
		command := appendRange(append(r.out.Spare(), r.palette.numbers...), before, ',')
		command = appendRange(append(command, commandLetter(change)), after, ',')
		r.out.Put(append(append(command, r.palette.reset...), '\n'))
		r.lines(0, before, r.marker("<", r.palette.sides[0]))
		if commandLetter(change) == 'c' {
			r.out.WriteString("---\n")
		}
		r.lines(1, after, r.marker(">", r.palette.sides[1]))
	}
}

func (r *report) printEd(change linediff.Change) {
	r.Check()
	r.out.Put(append(appendRange(r.out.Spare(), change[0], ','), commandLetter(change), '\n'))
	inserting := change[1].Len() > 0
	for i := change[1].Start; i < change[1].End; i++ {
		if !inserting {
			r.out.WriteString("a\n")
		}
		// A lone dot would end the text, so it is doubled and then mended.
		line := r.texts[1].Line(i)
		if inserting = string(line) != ".\n"; inserting {
			r.text(line, "")
		} else {
			r.out.WriteString("..\n.\ns/.//\n")
		}
	}
	if inserting {
		r.out.WriteString(".\n")
	}
}

// marker is what goes before a line.
type marker struct{ color, sign, gap string }

func (r *report) marker(sign, color string) marker {
	m := marker{color, sign, " "}
	if r.style == unifiedStyle {
		m.gap = ""
	}
	if r.style == unifiedStyle && sign == " " {
		m.sign, m.gap = "", " "
	}
	if r.initialTab {
		m.gap = "\t"
	}
	return m
}

func (r *report) lines(side int, span linediff.Range, m marker) {
	prefix, afterCR := m.color+m.sign+m.gap, m.sign+m.gap
	if r.style == unifiedStyle {
		afterCR = ""
	}
	for i := span.Start; i < span.End; i++ {
		r.Check()
		line := r.texts[side].Line(i)
		if !r.suppressBlank || line[0] != '\n' {
			r.out.WriteString(prefix)
		} else if r.out.WriteString(m.color); m.sign != " " {
			r.out.WriteString(m.sign)
		}
		if r.text(chomp(line), afterCR); m.color != "" {
			r.out.WriteString(r.palette.reset)
		}
		if isComplete(line) {
			r.out.PutByte('\n')
		} else {
			r.out.WriteString(noNewline)
		}
	}
}

// text writes text, under -t with its tabs expanded and the marker repeated after a carriage return.
func (r *report) text(text []byte, afterCR string) {
	if !r.expandTabs {
		r.out.Put(text)
		return
	}
	column := 0
	for i, c := range text {
		switch {
		case c == '\t':
			gap := r.tabSize - column%r.tabSize
			r.spaces(gap)
			column += gap
			continue
		case c == '\b' && column == 0:
			continue
		case c == '\b':
			column--
		case c == '\r' || c == '\n':
			column = 0
		case ' ' <= c && c <= '~':
			column++
		}
		if r.out.PutByte(c); c == '\r' && len(bytes.TrimPrefix(text[i+1:], []byte{'\n'})) > 0 {
			r.out.WriteString(afterCR)
		}
	}
}

func (r *report) spaces(n int) {
	for ; n > 0; n-- {
		r.Check()
		r.out.PutByte(' ')
	}
}
