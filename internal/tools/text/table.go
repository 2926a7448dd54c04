package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// table is column -t.
type table struct {
	c       *tool.Call
	columns []*tableColumn
	rows    []tableRow
	joiner  string
}

type tableColumn struct {
	name                            string
	index, width                    int
	hidden, right, truncates, wraps bool
}

type tableRow struct {
	cells []string
	depth int // in a tree
}

func (r *tableRow) cell(column *tableColumn) string {
	if column.index < len(r.cells) {
		return r.cells[column.index]
	}
	return ""
}

func writeTable(c *tool.Call, lines []string, room int) error {
	t := table{c: c, joiner: c.Value("output-separator", "  ")}
	var header tableRow
	if names, given := c.Lookup("table-columns"); given {
		header.cells = strings.FieldsFunc(names, func(r rune) bool { return r == ',' })
	}
	for _, name := range header.cells {
		t.addColumn(name)
	}
	if err := t.addRows(lines); err != nil || len(t.rows) == 0 {
		return err
	}
	if err := t.markColumns(); err != nil {
		return err
	}
	if c.Has("tree") {
		if err := t.arrangeTree(); err != nil {
			return err
		}
	}
	first, err := t.named(c.Value("table-order", ""))
	if err != nil {
		return err
	}
	var shown []*tableColumn
	for _, column := range slices.Concat(first, t.columns) {
		if !column.hidden {
			shown, column.hidden = append(shown, column), true // each comes once
		}
	}
	if t.columns = shown; c.Has("json") {
		t.writeJSON()
		return nil
	}
	page := math.MaxInt
	if header.cells != nil && !c.Has("table-noheadings") {
		if c.Has("table-header-repeat") {
			page, _ = parseCount(c.Getenv("LINES"))
			page = cmp.Or(page, 24)
		}
		t.rows = slices.Insert(budget.Grow(&c.Account, t.rows, 1), 0, header)
	}
	t.fit(room)
	for i := 0; i < len(t.rows) && len(shown) > 0 && c.Stdout.Err() == nil; i++ {
		if i > 1 && (i-1)%page == 0 {
			t.writeRow(&header)
		}
		t.writeRow(&t.rows[i])
	}
	return nil
}

func (t *table) addColumn(name string) {
	const bytesPerColumn = 80
	t.c.Must(bytesPerColumn)
	t.columns = append(t.columns, &tableColumn{name: name, index: len(t.columns)})
}

func (t *table) addRows(lines []string) error {
	c := t.c
	separators, exact := c.Lookup("separator")
	if !exact {
		separators = " \t"
	}
	limit := math.MaxInt
	if text, given := c.Lookup("table-columns-limit"); given {
		var ok bool
		if limit, ok = parseCount(text); !ok {
			return fmt.Errorf("invalid columns limit argument: '%s'", text)
		} else if limit == 0 {
			return errors.New("columns limit must be greater than zero")
		}
	}
	// Every byte that may start a separator, to pass over the others quickly.
	var starts [256]bool
	for _, r := range separators {
		starts[string(r)[0]] = true
	}
	isJSON := c.Has("json")
	t.rows = budget.Grow(&c.Account, t.rows, len(lines)+1)
	for number, line := range lines {
		c.Check()
		cells := budget.Grow[string](&c.Account, nil, min(len(t.columns), len(line)))
		for start, afterCell, i := 0, 0, 0; i <= len(line) && line != ""; i++ {
			size := 0
			if i < len(line) {
				if !starts[line[i]] {
					continue
				}
				var r rune
				if r, size = utf8.DecodeRuneInString(line[i:]); size > 1 && !strings.ContainsRune(separators, r) {
					continue
				}
			}
			if len(cells)+1 == limit && (exact || i > start) {
				start, i = afterCell, len(line)
			}
			if exact || i > start {
				cells, afterCell = budget.Append(&c.Account, cells, line[start:i]), i+size
			}
			start = i + size
		}
		for len(t.columns) < len(cells) {
			if isJSON {
				return fmt.Errorf("line %d: for JSON the name of the column %d is required", number+2, len(t.columns)+1)
			}
			t.addColumn("")
		}
		t.rows = append(t.rows, tableRow{cells: cells})
	}
	return nil
}

// named returns the columns in a list.
func (t *table) named(list string) (columns []*tableColumn, err error) {
	if list == "0" {
		return t.columns, nil
	}
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		t.c.Check()
		i := slices.IndexFunc(t.columns, func(column *tableColumn) bool { return column.name == name })
		switch number, isNumber := parseCount(name); {
		case isNumber && number >= 1 && number <= len(t.columns):
			columns = append(columns, t.columns[number-1])
		case isNumber:
		case name == "-":
			columns = budget.Append(&t.c.Account, slices.Clip(columns), slices.DeleteFunc(slices.Clone(t.columns), func(column *tableColumn) bool { return column.name != "" })...)
		case i >= 0:
			columns = append(columns, t.columns[i])
		default:
			return nil, fmt.Errorf("undefined column name '%s'", name)
		}
	}
	return columns, nil
}

func (t *table) markColumns() error {
	for i, flag := range [...]string{"table-right", "table-truncate", "table-wrap", "table-hide"} {
		columns, err := t.named(t.c.Value(flag, ""))
		if err != nil {
			return err
		}
		for _, column := range columns {
			*[...]*bool{&column.right, &column.truncates, &column.wraps, &column.hidden}[i] = true
		}
	}
	return nil
}

// arrangeTree puts each row under its parent, and draws the branches.
func (t *table) arrangeTree() error {
	c := t.c
	var roles [3]*tableColumn
	for i, flag := range [...]string{"tree", "tree-id", "tree-parent"} {
		columns, err := t.named(c.Value(flag, ""))
		if len(columns) == 0 {
			return err
		}
		roles[i] = columns[0]
	}
	drawn, id, parent := roles[0], roles[1], roles[2]
	const bytesPerNode = 160
	c.Must(len(t.rows) * bytesPerNode)
	rowOf, children := map[string]int{}, make([][]int, len(t.rows))
	for i := range t.rows {
		rowOf[t.rows[i].cell(id)] = i
	}
	var roots []int
	for i := range t.rows {
		if above, found := rowOf[t.rows[i].cell(parent)]; found && above != i && t.rows[i].cell(parent) != "" {
			children[above] = append(children[above], i)
		} else {
			roots = append(roots, i)
		}
	}
	branch, lastBranch, trunk := "├─", "└─", "│ "
	if !c.UTF8() {
		branch, lastBranch, trunk = "|-", "`-", "| "
	}
	if c.Has("json") {
		branch, lastBranch, trunk = "", "", ""
	}
	arranged := make([]tableRow, 0, len(t.rows)+1)
	var visit func(i, depth int, lead, indent string)
	visit = func(i, depth int, lead, indent string) {
		c.Within(budget.NestingDepth, depth)
		row := t.rows[i]
		if row.depth = depth; drawn.index < len(row.cells) && branch != "" {
			c.Must(len(lead) + len(row.cell(drawn)))
			row.cells[drawn.index] = lead + row.cell(drawn)
		}
		arranged = append(arranged, row)
		for n, child := range children[i] {
			if n+1 < len(children[i]) {
				visit(child, depth+1, indent+branch, indent+trunk)
			} else {
				visit(child, depth+1, indent+lastBranch, indent+"  ")
			}
		}
	}
	for _, root := range roots {
		visit(root, 0, "", "")
	}
	if len(arranged) < len(t.rows) {
		return errors.New("the parents of some rows form a loop")
	}
	t.rows = arranged
	return nil
}
