package codec

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

func (c *Codec) dialect(format Format) (separator rune, parse bool) {
	if format == TSV {
		return '\t', c.TSVParse
	}
	return c.CSVSeparator, c.CSVParse
}

// readTable makes a mapping of each row, with the first row's cells as keys.
func (c *Codec) readTable(format Format, text string) *tree.Node {
	reader := csv.NewReader(strings.NewReader(text))
	separator, parse := c.dialect(format)
	reader.Comma = separator
	// The library holds one row, with some words for each cell.
	const cellSize = 48
	c.Alloc(cellSize * strings.Count(text, string(separator)))
	header, err := reader.Read()
	if errors.Is(err, io.EOF) {
		return nil
	}
	rows := c.Seq()
	for reader.ReuseRecord = true; err == nil; {
		var cells []string
		if cells, err = reader.Read(); err == nil {
			row := c.Map()
			for i, cell := range cells {
				c.Add(row, c.Scalar(tree.Str, header[i]), c.Infer(cell, parse))
			}
			c.Add(rows, row)
		}
	}
	if !errors.Is(err, io.EOF) {
		tree.Must(err)
	}
	return rows
}

func (c *Codec) writeTable(format Format, w writer, n *tree.Node) {
	if n.IsScalar() {
		w.put(n.Value, "\n")
		return
	}
	if !n.IsSeq() {
		tree.Failf("csv encoding only works for arrays, got: %s", n.Tag)
	}
	table := csv.NewWriter(w)
	table.Comma, _ = c.dialect(format)
	write := func(cells []*tree.Node) {
		c.Check()
		texts := make([]string, len(cells))
		for i, cell := range cells {
			if cell != nil && !cell.IsScalar() {
				tree.Failf("csv encoding only works for arrays of scalars (string/numbers/booleans), child[%d] is a %s", i, cell.Tag)
			} else if cell != nil {
				texts[i] = cell.Value
			}
		}
		tree.Must(table.Write(texts))
	}
	switch {
	case len(n.Content) == 0:
	case n.Content[0].IsScalar():
		write(n.Content)
	case n.Content[0].IsSeq():
		for i, row := range n.Content {
			if !row.IsSeq() {
				tree.Failf("csv encoding only works for arrays of scalars (string/numbers/booleans), child[%d] is a %s", i, row.Tag)
			}
			write(row.Content)
		}
	default:
		c.writeRecords(n.Content, write)
	}
	table.Flush()
	tree.Must(table.Error())
}

// writeRecords takes its columns from the first mapping.
func (c *Codec) writeRecords(records []*tree.Node, write func(cells []*tree.Node)) {
	var header []*tree.Node
	for key := range records[0].Pairs {
		header = append(header, key)
	}
	write(header)
	cells := make([]*tree.Node, len(header))
	for i, record := range records {
		if !record.IsMap() {
			tree.Failf("csv object encoding only works for arrays of flat objects (string key => string/numbers/boolean value), child[%d] is a %s", i, record.Tag)
		}
		for j, key := range header {
			cells[j] = c.Find(record, key.Value)
		}
		write(cells)
	}
}
