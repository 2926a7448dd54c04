package text

import (
	"bytes"
	"strconv"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/width"
)

// pageInput yields the lines of a file page by page; a form feed ends a page early.
type pageInput struct {
	name      string
	in        *tool.Input
	rest      []byte // of the current line, behind a form feed
	held      bool   // whether a form feed has ended this page
	afterFull bool   // whether the page before was full, so that a form feed adds nothing
	ended     bool
}

func (p *pageInput) hasMore() bool {
	if len(p.rest) == 0 && !p.ended {
		if p.ended = !p.in.Scan(); !p.ended {
			p.rest = p.in.Line()
		} else if err := p.in.Err(); err != nil {
			budget.Unwind(fileError(displayName(p.name), err))
		}
	}
	return !p.ended
}

func (p *pageInput) next() (line []byte, ok bool) {
	for !p.held && p.hasMore() {
		text, rest := cutLine(p.rest, '\f')
		fed, redundant := len(text) < len(p.rest), p.afterFull && len(text) == 0
		p.rest, p.held, p.afterFull = bytes.TrimPrefix(rest, []byte{'\n'}), fed && !redundant, false
		if len(text) > 0 {
			return bytes.TrimSuffix(text, []byte{'\n'}), true
		}
	}
	return nil, false
}

// pager writes the pages of one file, or of several side by side.
type pager struct {
	pageLayout
	c           *tool.Call
	out         *tool.Writer
	inputs      []*pageInput
	date, title string
	page        int
	number      int
	rows        int // written on this page

	position, spaces int // the output column, and blanks that may yet become tabs

	stored []byte // the lines of a page that is filled downwards
	ends   []int
	row    []pageCell
}

type pageCell struct {
	text    []byte
	number  int
	present bool
}

func newPager(c *tool.Call, layout pageLayout, inputs []*pageInput, firstNumber int) *pager {
	p := &pager{pageLayout: layout, c: c, out: c.Stdout, inputs: inputs, number: firstNumber}
	when := c.Sys.Now()
	if !layout.merges && inputs[0].name != "-" {
		info, _ := inputs[0].in.File().Stat() // it is open
		when, p.title = info.Mtime, inputs[0].name
	}
	if layout.framed {
		format := c.Value("date-format", "%Y-%m-%d %H:%M")
		p.date = string(datetime.Append(&c.Account, nil, format, when.In(datetime.Zone(c.Getenv("TZ"))), datetime.Coreutils))
	}
	p.title, p.row = c.Value("header", p.title), budget.Grow(&c.Account, p.row, layout.columns)[:layout.columns]
	return p
}

func (p *pager) writePages() {
	firstNumber := p.number
	for p.page = 1; p.page <= p.lastPage && p.out.Err() == nil; p.page++ {
		if p.page == p.firstPage && p.c.Has("first-line-number") {
			p.number = firstNumber
		}
		if p.rows = 0; p.merges || p.across || p.columns == 1 {
			p.fillAcross()
		} else {
			p.fillDown()
		}
		fed := false
		for _, input := range p.inputs {
			fed, input.afterFull, input.held = fed || input.held, !input.held, false
		}
		if p.rows == 0 && !fed {
			if pages := max(p.page-1, 1); pages < p.firstPage {
				p.c.Warnf("starting page number %d exceeds page count %d", p.firstPage, pages)
			}
			return
		}
		if p.page >= p.firstPage {
			p.endPage(fed)
		}
	}
}

func (p *pager) fillAcross() {
	for p.rows < p.bodyLines && p.out.Err() == nil {
		count := 0
		for i := range p.row {
			cell := &p.row[i]
			text, present := p.inputs[i%len(p.inputs)].next()
			if cell.number, cell.present = p.number, present; present {
				cell.text = budget.Append(&p.c.Account, cell.text[:0], text...)
				if count++; !p.merges {
					p.number++
				}
			}
		}
		if count == 0 {
			return
		}
		if p.merges {
			count, p.number = len(p.row), p.number+1
		}
		p.writeRow(p.row[:count], true)
	}
}

// fillDown makes the columns as even as they can be, the longer ones first.
func (p *pager) fillDown() {
	p.stored, p.ends = p.stored[:0], budget.Append(&p.c.Account, p.ends[:0], 0)
	for len(p.ends) <= p.bodyLines*p.columns {
		text, ok := p.inputs[0].next()
		if !ok {
			break
		}
		p.stored = budget.Append(&p.c.Account, p.stored, text...)
		p.ends = budget.Append(&p.c.Account, p.ends, len(p.stored))
	}
	count := len(p.ends) - 1
	for done := 0; done < count && p.out.Err() == nil; done += p.columns {
		row := p.row[:min(p.columns, count-done)]
		for column := range row {
			i := column*(count/p.columns) + min(column, count%p.columns) + p.rows
			row[column] = pageCell{p.stored[p.ends[i]:p.ends[i+1]], p.number + i, true}
		}
		p.writeRow(row, p.framed || done+p.columns < count)
	}
	p.number += count
}

func (p *pager) writeHeader() {
	if !p.framed {
		return
	}
	page := "Page " + strconv.Itoa(p.page)
	room := max(p.pageWidth-width.String(p.date)-width.String(p.title)-len(page), 0)
	p.position, p.spaces = 0, 0
	p.moveTo(p.margin)
	p.writeSpaces()
	p.out.WriteString("\n\n")
	repeat(p.out, ' ', p.margin)
	p.out.WriteString(p.date)
	repeat(p.out, ' ', max(room/2, 1))
	p.out.WriteString(p.title)
	repeat(p.out, ' ', max(room-room/2, 1))
	p.out.WriteString(page + "\n\n\n")
}

func (p *pager) endPage(fed bool) {
	if p.rows == 0 {
		p.writeHeader()
	}
	left := p.bodyLines - p.rows
	if p.doubleSpaced {
		left *= 2
	}
	switch {
	case p.framed && p.formFeeds && p.rows == 0:
		p.out.WriteString("\n\f")
	case p.framed && p.formFeeds, !p.framed && p.keepsFormFeeds && fed:
		p.out.PutByte('\f')
	case p.framed:
		repeat(p.out, '\n', left+footerLines)
	}
}

func (p *pager) writeRow(cells []pageCell, spaced bool) {
	if p.rows++; p.page < p.firstPage {
		return
	}
	if p.rows == 1 {
		p.writeHeader()
	}
	p.position, p.spaces = 0, 0
	start := p.margin
	for i, cell := range cells {
		if start > 0 && (i == 0 || p.truncates) {
			p.moveTo(start)
		}
		if i > 0 {
			p.writeSeparator()
			start += len(p.separator)
		}
		p.writeSpaces()
		used := 0
		if p.numbers.on && (i == 0 || !p.merges) {
			if p.writeNumber(cell.number); p.merges {
				start += p.numberWidth
			} else if p.truncates {
				used = p.numberWidth
			}
		}
		if cell.present {
			used = p.writeText(cell.text, used)
		}
		// Where columns are not aligned, GNU pr counts each from the margin or
		// drops its padding, which shows in where the tabs fall.
		if !p.truncates && !p.merges && !p.across && p.spaces == 0 {
			if p.position = used; i == 0 {
				p.position += p.margin
			}
		} else if !p.truncates && i == 0 && !cell.present && cells[1].present {
			p.spaces = 0
		}
		start += p.columnWidth
	}
	if p.out.PutByte('\n'); p.doubleSpaced && spaced {
		p.out.PutByte('\n')
	}
}

func (p *pager) moveTo(position int) {
	if p.spaces = max(position-p.position, 0); !p.outputTabs.on {
		p.writeSpaces()
	}
}

func (p *pager) writeSpaces() {
	goal := p.position + p.spaces
	for size := p.outputTabs.size; p.outputTabs.on && goal-p.position > 1 && p.position/size < goal/size; p.c.Check() {
		p.out.PutByte(p.outputTabs.char)
		p.position += size - p.position%size
	}
	repeat(p.out, ' ', goal-p.position)
	p.position, p.spaces = goal, 0
}

func (p *pager) writeSeparator() {
	for _, b := range tool.Bytes(p.separator) {
		if p.put(b); !isPrint(b) {
			p.position++
		}
	}
}

func (p *pager) put(b byte) {
	if b == ' ' && p.outputTabs.on {
		p.spaces++
		return
	}
	if p.spaces > 0 {
		p.writeSpaces()
	}
	if p.out.PutByte(b); isPrint(b) {
		p.position++
	} else if b == '\b' {
		p.position--
	}
}

func (p *pager) putSpaces(n int) {
	if p.spaces += n; !p.outputTabs.on {
		p.writeSpaces()
	}
}

func (p *pager) writeNumber(n int) {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(n), 10)
	digits = digits[max(len(digits)-p.numbers.size, 0):]
	p.putSpaces(p.numbers.size - len(digits))
	for _, b := range digits {
		p.put(b)
	}
	if p.numbers.char == '\t' && p.columns > 1 {
		p.putSpaces(p.numberWidth - p.numbers.size)
	} else if p.put(p.numbers.char); p.numbers.char == '\t' {
		p.position += p.outputTabs.size - p.position%p.outputTabs.size
	}
}

// writeText writes a line from that column of its cell on, as far as it fits,
// and returns the column reached.
func (p *pager) writeText(text []byte, column int) int {
	if !p.truncates && !p.inputTabs.on && !p.outputTabs.on && !p.showsControls && !p.showsOctal {
		p.out.Put(text)
		return column
	}
	var buffer [4]byte
	for _, b := range text {
		shown, columns := append(buffer[:0], b), 1
		switch {
		case b == '\t' || b == p.inputTabs.char:
			size := 8
			if b == p.inputTabs.char {
				size = p.inputTabs.size
			}
			if columns = size - column%size; p.inputTabs.on {
				shown = nil
			}
		case isPrint(b):
		case p.showsOctal || p.showsControls && b >= 0x80:
			shown, columns = append(buffer[:0], '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7), 4
		case p.showsControls:
			shown, columns = append(buffer[:0], '^', b^0x40), 2
		case b == '\b' && column == 0:
			continue
		case b == '\b':
			columns = -1
		default:
			columns = 0
		}
		if column += columns; p.truncates && column > p.columnWidth {
			break
		}
		if shown == nil {
			p.putSpaces(columns)
		}
		for _, b := range shown {
			p.put(b)
		}
	}
	return column
}
