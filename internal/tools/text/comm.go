package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var commSpec = tool.Spec{
	Name: "comm", Usage: "[OPTION]... FILE1 FILE2", Run: comm,
	Summary: "Sort the lines of two sorted files into columns: only in the first, only in the second, in both.",
	Flags: `-1  leave out the first column
-2  leave out the second column
-3  leave out the third column
--check-order  fail on any line that is out of order
--nocheck-order  do not check the order
--output-delimiter=TEXT  write TEXT between columns, not a tab
--total  end with the three counts
-z, --zero-terminated  lines end with NUL`,
}

// commFile is one side of comm.
type commFile struct {
	in         *tool.Input
	line       []byte
	started    bool
	ended      bool
	outOfOrder bool // whether the latest line came before the one above it
}

func comm(c *tool.Call) (err error) {
	if err := twoOperands(c); err != nil {
		return err
	}
	joiner := c.Value("output-delimiter", "\t")
	if slices.ContainsFunc(c.Values("output-delimiter"), func(other string) bool { return other != joiner }) {
		return errors.New("multiple output delimiters specified")
	}
	joiner = cmp.Or(joiner, "\x00")
	end, out, order := lineEnd(c), c.Stdout, newOrderCheck(c)
	var files [2]commFile
	advance := func(i int) {
		f := &files[i]
		if f.ended = !f.in.Scan(); !f.ended {
			f.outOfOrder = f.started && bytes.Compare(f.line, f.in.Text()) > 0
			f.line, f.started = budget.Append(&c.Account, f.line[:0], f.in.Text()...), true
		} else if err := f.in.Err(); err != nil {
			budget.Unwind(fileError(c.Args[i], err))
		}
		if f.outOfOrder && order.watches(i) {
			order.report(c, i, fmt.Errorf("file %d is not in sorted order", i+1))
		}
	}
	for i := range files {
		if files[i].in, err = openLines(c, c.Args[i], end); err != nil {
			return err
		}
		advance(i)
	}
	shown := [3]bool{!c.Has("1"), !c.Has("2"), !c.Has("3")}
	var indents [3]string
	for i := 1; i < len(indents); i++ {
		if indents[i] = indents[i-1]; shown[i-1] {
			indents[i] += joiner
		}
	}
	var totals [3]int
	for a, b := &files[0], &files[1]; !(a.ended && b.ended) && out.Err() == nil; {
		column, line := 2, a.line
		if side := bytes.Compare(a.line, b.line); b.ended || !a.ended && side < 0 {
			column, order.unpaired = 0, true
		} else if a.ended || side > 0 {
			column, line, order.unpaired = 1, b.line, true
		}
		if totals[column]++; shown[column] {
			out.WriteString(indents[column])
			out.Put(line)
			out.PutByte(end)
		}
		if column != 1 {
			advance(0)
		}
		if column != 0 {
			advance(1)
		}
	}
	if c.Has("total") {
		out.Printf("%d%s%d%s%d%stotal%c", totals[0], joiner, totals[1], joiner, totals[2], joiner, end)
	}
	return order.result()
}
