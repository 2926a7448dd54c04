package text

import (
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/width"
)

// cellWidth measures text, in which colour escapes take no room.
func cellWidth(text string) (columns int) {
	for {
		before, after, found := strings.Cut(text, "\x1b[")
		if columns += width.String(before); !found {
			return columns
		}
		if text, found = strings.CutPrefix(strings.TrimLeft(after, "0123456789;"), "m"); !found {
			columns, text = columns+1, after
		}
	}
}

// fit measures the columns, and narrows in turn those that may give way.
func (t *table) fit(room int) {
	excess := (len(t.columns)-1)*width.String(t.joiner) - room
	for _, column := range t.columns {
		t.c.Check()
		for i := range t.rows {
			column.width = max(column.width, cellWidth(t.rows[i].cell(column)))
		}
		excess += column.width
	}
	flexible := slices.DeleteFunc(slices.Clone(t.columns), func(column *tableColumn) bool { return !column.truncates && !column.wraps })
	for excess > 0 && len(flexible) > 0 {
		t.c.Check()
		flexible = slices.DeleteFunc(flexible, func(column *tableColumn) bool {
			if excess == 0 || column.width <= max(cellWidth(column.name), 1) {
				return true
			}
			column.width--
			excess--
			return false
		})
	}
}

// cutToWidth splits text behind that many columns, or one character.
func cutToWidth(text string, columns int) (fits, rest string) {
	for i, r := range text {
		if columns -= max(width.Rune(r), 0); columns < 0 && i > 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func (t *table) writeRow(row *tableRow) {
	out := t.c.Stdout
	for first, more := true, true; more && out.Err() == nil; first = false {
		more = false
		for i, column := range t.columns {
			text, rest := row.cell(column), ""
			if !first && !column.wraps {
				text = ""
			}
			if column.wraps || column.truncates && cellWidth(text) > column.width {
				text, rest = cutToWidth(text, column.width)
			}
			if column.wraps && text != "" {
				row.cells[column.index], more = rest, more || rest != ""
			}
			last, padding := i == len(t.columns)-1, 0
			if !last || column.right && text != "" {
				padding = column.width - cellWidth(text)
			}
			if column.right {
				repeat(out, ' ', padding)
			}
			if out.WriteString(text); !column.right {
				repeat(out, ' ', padding)
			}
			if !last {
				out.WriteString(t.joiner)
			}
		}
		out.PutByte('\n')
	}
}

func (t *table) writeJSON() {
	out := t.c.Stdout
	line := func(level int, text string) {
		out.PutByte('\n')
		repeat(out, ' ', 3*level)
		out.WriteString(text)
	}
	key := func(level int, name string) {
		line(level, "")
		putJSONString(out, strings.ToLower(name))
		out.WriteString(": ")
	}
	out.PutByte('{')
	key(1, t.c.Value("table-name", "table"))
	out.PutByte('[')
	line(2, "{")
	for i, row := range t.rows {
		t.c.Check()
		level := 2 + 2*row.depth
		for n, column := range t.columns {
			if n > 0 {
				out.PutByte(',')
			}
			if key(level+1, column.name); row.cell(column) == "" {
				out.WriteString("null")
			} else {
				putJSONString(out, row.cell(column))
			}
		}
		next := 0
		if i+1 < len(t.rows) {
			next = t.rows[i+1].depth
		}
		if next > row.depth {
			out.PutByte(',')
			line(level+1, `"children": [`)
			line(level+2, "{")
			continue
		}
		for line(level, "}"); level > 2+2*next; level -= 2 {
			line(level-1, "]")
			line(level-2, "}")
		}
		if i+1 < len(t.rows) {
			out.WriteString(",{")
		}
	}
	line(1, "]")
	line(0, "}\n")
}

func putJSONString(out *tool.Writer, text string) {
	out.PutByte('"')
	for _, b := range tool.Bytes(text) {
		if i := strings.IndexByte("\"\\\b\t\n\f\r", b); i >= 0 {
			out.PutByte('\\')
			out.PutByte(`"\btnfr`[i])
		} else if b < ' ' {
			out.Printf(`\u%04x`, b)
		} else {
			out.PutByte(b)
		}
	}
	out.PutByte('"')
}
