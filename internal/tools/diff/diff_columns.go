package diff

import (
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/width"
)

// columns prints the side-by-side format.
type columns struct {
	*report
	half, rightStart     int
	multibyte            bool
	leftOnly, skipCommon bool
}

func (r *report) newColumns() *columns {
	const gutter = 3
	stop := r.tabSize
	if r.expandTabs {
		stop = 1
	}
	c := &columns{report: r, multibyte: r.UTF8(), leftOnly: r.Has("left-column"), skipCommon: r.Has("suppress-common-lines")}
	c.rightStart = (r.width + stop + gutter) / (2 * stop) * stop
	if c.half = max(min(c.rightStart-gutter, r.width-c.rightStart), 0); c.half == 0 {
		c.rightStart = r.width
	}
	return c
}

func (c *columns) print(spans linediff.Change, changed bool) {
	both, left, right := byte('|'), byte('<'), byte('>')
	if !changed {
		both, left, right = ' ', '(', ')'
		if c.skipCommon {
			return
		} else if c.leftOnly {
			spans[1].End = spans[1].Start
		}
	}
	i, j := spans[0].Start, spans[1].Start
	for ; i < spans[0].End && j < spans[1].End; i, j = i+1, j+1 {
		c.row(c.texts[0].Line(i), both, c.texts[1].Line(j))
	}
	for ; j < spans[1].End; j++ {
		c.row(nil, right, c.texts[1].Line(j))
	}
	for ; i < spans[0].End; i++ {
		c.row(c.texts[0].Line(i), left, nil)
	}
}

func (c *columns) row(left []byte, sign byte, right []byte) {
	c.Check()
	color := ""
	switch {
	case sign == '<':
		color = c.palette.sides[0]
	case sign == '>':
		color = c.palette.sides[1]
	case sign == '|' && isComplete(left) && !isComplete(right):
		sign = '/'
	case sign == '|' && !isComplete(left) && isComplete(right):
		sign = '\\'
	}
	c.out.WriteString(color)
	column := c.cell(chomp(left), 0)
	if sign != ' ' {
		column = c.moveTo(column, (c.half+c.rightStart-1)/2) + 1
		c.out.PutByte(sign)
	}
	if len(chomp(right)) > 0 {
		c.cell(chomp(right), c.moveTo(column, c.rightStart))
	}
	if isComplete(left) || isComplete(right) {
		c.out.PutByte('\n')
	}
	if color != "" {
		c.out.WriteString(c.palette.reset)
	}
}

func (c *columns) moveTo(from, to int) int {
	for stop := from + c.tabSize - from%c.tabSize; !c.expandTabs && stop <= to; stop += c.tabSize {
		c.Check()
		c.out.PutByte('\t')
		from = stop
	}
	c.spaces(to - from)
	return to
}

// cell writes as much of a line as fits a column that starts at indent, and returns the width written.
func (c *columns) cell(line []byte, indent int) (written int) {
	for column := 0; len(line) > 0; {
		size := 0
		for size < len(line) && ' ' <= line[size] && line[size] <= '~' {
			size++
		}
		switch b := line[0]; {
		case size > 0:
			if fits := min(size, c.half-column); fits > 0 {
				c.out.Put(line[:fits])
				written = column + fits
			}
			column += size
		case b == '\t':
			stop := column + c.tabSize - column%c.tabSize
			if column == written && c.expandTabs {
				written = min(stop, c.half)
				c.spaces(written - column)
			} else if column == written && stop < c.half {
				written = stop
				c.out.PutByte(b)
			}
			column = stop
		case b == '\r':
			c.out.PutByte(b)
			c.moveTo(0, indent)
			column, written = 0, 0
		case b == '\b' && column > 0:
			if column--; column < c.half && written > column {
				written = column
				c.out.PutByte(b)
			}
		case b != '\b':
			char, n := utf8.DecodeRune(line)
			if n > 1 && c.multibyte {
				size = n
				if column += max(width.Rune(char), 0); column <= c.half {
					written = column
					c.out.Put(line[:n])
				}
			} else if column < c.half || column == c.half && b < ' ' && b != '\f' && b != '\v' && b != 0 {
				c.out.PutByte(b)
			}
		}
		line = line[max(size, 1):]
	}
	return written
}
