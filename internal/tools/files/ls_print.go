package files

import (
	"io/fs"
	"strconv"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/internal/width"
)

// lsField is a fact that ls prints in a column of its own.
type lsField uint8

const (
	inodeField lsField = iota
	blocksField
	linksField
	ownerField
	groupField
	majorField
	minorField
	sizeField
	fieldCount
)

// lsWidths is the measure of the files being listed.
type lsWidths struct {
	fields [fieldCount]int
	// indent lines up the plain names with the insides of the quoted ones.
	indent bool
}

// field returns the text of a fact, which is valid until the next call.
func (l *lister) field(f *lsFile, which lsField) []byte {
	b, info := l.scratch[:0], f.info
	if info == nil {
		return append(b, '?')
	}
	switch which {
	case inodeField:
		b = strconv.AppendUint(b, info.Ino, 10)
	case blocksField:
		b = l.blockScale.Append(b, info.Allocated)
	case linksField:
		b = strconv.AppendInt(b, int64(info.Links), 10)
	case ownerField:
		b = l.appendOwner(b, owner.Users(l.c.Sys), info.UID)
	case groupField:
		b = l.appendOwner(b, owner.Groups(l.c.Sys), info.GID)
	case majorField:
		b = strconv.AppendInt(b, int64(info.Major), 10)
	case minorField:
		b = strconv.AppendInt(b, int64(info.Minor), 10)
	default:
		b = l.sizeScale.Append(b, info.Size)
	}
	l.scratch = b
	return b
}

func (l *lister) appendOwner(b []byte, names owner.Table, id int) []byte {
	if l.numeric {
		return strconv.AppendInt(b, int64(id), 10)
	}
	return append(b, names.Label(id)...)
}

func isDevice(f *lsFile) bool { return f.info != nil && f.kind&fs.ModeDevice != 0 }

func (l *lister) measure(files []lsFile) {
	l.columns = lsWidths{}
	widths := &l.columns.fields
	last := fieldCount
	if l.format != "long" {
		last = linksField
	}
	aligned := l.quoting.Varies() && l.format != "single-column" && l.format != "commas" && (l.lineWidth > 0 || l.format == "long")
	for i := range files {
		l.c.Check()
		f := &files[i]
		f.shown = l.quoting.Quote(f.name)
		l.columns.indent = l.columns.indent || aligned && isQuoted(f)
		for which := inodeField; which < last && f.info != nil; which++ {
			if which == inodeField && !l.showInode || which == blocksField && !l.showBlocks ||
				(which == majorField || which == minorField) && !isDevice(f) {
				continue
			}
			widths[which] = max(widths[which], len(l.field(f, which)))
		}
	}
	if widths[majorField] > 0 {
		widths[sizeField] = max(widths[sizeField], widths[majorField]+len(", ")+widths[minorField])
	}
	if l.format == "commas" {
		*widths = [fieldCount]int{}
	}
}

func isQuoted(f *lsFile) bool { return len(f.shown) > len(f.name) }

func appendBlanks(b []byte, n int) []byte {
	for range n {
		b = append(b, ' ')
	}
	return b
}

// appendField appends a fact in its column: numbers to the right, names to the left.
func (l *lister) appendField(b []byte, f *lsFile, which lsField) []byte {
	text := l.field(f, which)
	room := l.columns.fields[which] - len(text)
	if (which == ownerField || which == groupField) && (text[0] < '0' || text[0] > '9') {
		return appendBlanks(append(b, text...), max(room, 0)+1)
	}
	return append(append(appendBlanks(b, room), text...), ' ')
}

// appendCounts appends what may come first in any format.
func (l *lister) appendCounts(b []byte, f *lsFile) []byte {
	if l.showInode {
		b = l.appendField(b, f, inodeField)
	}
	if l.showBlocks {
		b = l.appendField(b, f, blocksField)
	}
	if l.showContext && l.format != "long" {
		b = append(b, "? "...)
	}
	return b
}

func (l *lister) appendName(b []byte, f *lsFile) []byte {
	if l.columns.indent && !isQuoted(f) {
		b = append(b, ' ')
	}
	return l.palette.appendName(b, f)
}

// indicator returns the mark for a type of file in an --indicator-style.
func indicator(style string, mode fs.FileMode) string {
	switch {
	case style == "":
	case mode.IsDir():
		return "/"
	case style == "slash":
	case mode.IsRegular() && mode&0o111 != 0 && style == "classify":
		return "*"
	case isLink(mode):
		return "@"
	case mode&fs.ModeNamedPipe != 0:
		return "|"
	case mode&fs.ModeSocket != 0:
		return "="
	}
	return ""
}

func (l *lister) printShort(f *lsFile) {
	out := l.c.Stdout
	out.Put(append(l.appendName(l.appendCounts(out.Spare(), f), f), indicator(l.indicators, f.mode())...))
}

func (l *lister) nameWidth(f *lsFile) int {
	n := len(f.shown)
	if l.quoting.UTF8 {
		n = width.String(f.shown)
	}
	if l.columns.indent && !isQuoted(f) {
		n++
	}
	return n
}

func (l *lister) shortWidth(f *lsFile) int {
	return len(l.appendCounts(l.c.Stdout.Spare(), f)) + l.nameWidth(f) + len(indicator(l.indicators, f.mode()))
}

func (l *lister) printLong(f *lsFile) {
	out := l.c.Stdout
	b := filemode.Append(l.appendCounts(out.Spare(), f), f.mode())
	if f.info == nil {
		copy(b[len(b)-9:], "?????????")
	}
	b = l.appendField(append(b, ' '), f, linksField)
	if !l.noOwner {
		b = l.appendField(b, f, ownerField)
	}
	if !l.noGroup {
		b = l.appendField(b, f, groupField)
	}
	if l.author {
		b = l.appendField(b, f, ownerField)
	}
	if l.showContext {
		b = append(b, "? "...)
	}
	if widths := &l.columns.fields; isDevice(f) {
		b = l.appendField(appendBlanks(b, widths[sizeField]-widths[majorField]-len(", ")-widths[minorField]), f, majorField)
		b = l.appendField(append(b[:len(b)-1], ", "...), f, minorField)
	} else {
		b = l.appendField(b, f, sizeField)
	}
	if f.info != nil {
		b = l.timeStyle.append(l.c, b, l.time.of(f.info))
	} else {
		b = append(appendBlanks(b, len(l.timeStyle.append(l.c, nil, noStatus.Mtime))-1), '?')
	}
	b = l.appendName(append(b, ' '), f)
	if f.link == nil {
		b = append(b, indicator(l.indicators, f.mode())...)
	} else if b = l.palette.appendTarget(append(b, " -> "...), f.link); l.indicators != "slash" {
		b = append(b, indicator(l.indicators, f.link.mode())...)
	}
	out.Put(b)
}

func (l *lister) print(files []lsFile) {
	switch {
	case len(files) == 0:
	case l.format == "commas":
		l.printSeparated(files, ',')
	case l.format == "long", l.format == "single-column":
		for i := range files {
			if l.c.Check(); l.format == "long" {
				l.printLong(&files[i])
			} else {
				l.printShort(&files[i])
			}
			l.c.Stdout.PutByte(l.end)
		}
	case l.lineWidth == 0:
		l.printSeparated(files, ' ')
	default:
		l.printColumns(files)
	}
}

func (l *lister) printSeparated(files []lsFile, separator byte) {
	out, position := l.c.Stdout, 0
	for i := range files {
		n := l.shortWidth(&files[i])
		switch {
		case i == 0:
		case l.lineWidth == 0 || position+n+2 < l.lineWidth:
			out.Put([]byte{separator, ' '})
			position += 2
		default:
			out.Put([]byte{separator, l.end})
			position = 0
		}
		l.printShort(&files[i])
		position += n
	}
	out.PutByte(l.end)
}

// grid lays n cells out in columns.
type grid struct {
	n, columns int
	across     bool
}

func (g grid) rows() int { return (g.n + g.columns - 1) / g.columns }

// at returns the index of a cell, which is n or more if it is empty.
func (g grid) at(row, column int) int {
	if g.across {
		return row*g.columns + column
	}
	return column*g.rows() + row
}

// fit returns the width of each column with its gap, or nil if the line is too short.
func (g grid) fit(cells []int, lineWidth int, widths []int) []int {
	const narrowest, gap = 3, 2
	total := g.columns * narrowest
	for column := range g.columns {
		widest := narrowest
		for row := 0; row < g.rows() && g.at(row, column) < g.n; row++ {
			widest = max(widest, cells[g.at(row, column)]+gap*min(g.columns-1-column, 1))
		}
		if total += widest - narrowest; widest > narrowest && total >= lineWidth && g.columns > 1 {
			return nil
		}
		widths = append(widths, widest)
	}
	return widths
}

func (l *lister) printColumns(files []lsFile) {
	cells := make([]int, len(files))
	for i := range files {
		cells[i] = l.shortWidth(&files[i])
	}
	g := grid{len(files), min(len(files), int(units.Ceil(int64(l.lineWidth), 3))), l.format == "across"}
	room := make([]int, 0, g.columns)
	widths := g.fit(cells, l.lineWidth, room)
	for ; widths == nil; widths = g.fit(cells, l.lineWidth, room) {
		l.c.Check()
		g.columns--
	}
	for row := range g.rows() {
		for column, start := 0, 0; ; column++ {
			i := g.at(row, column)
			l.printShort(&files[i])
			if column+1 == g.columns || g.at(row, column+1) >= g.n {
				break
			}
			padTo(l.c.Stdout, start+cells[i], start+widths[column], l.tabWidth)
			start += widths[column]
		}
		l.c.Stdout.PutByte(l.end)
	}
}

func padTo(out *tool.Writer, from, to, tab int) {
	for from < to {
		if tab > 0 && to/tab > (from+1)/tab {
			out.PutByte('\t')
			from += tab - from%tab
		} else {
			out.PutByte(' ')
			from++
		}
	}
}
