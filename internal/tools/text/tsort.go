package text

import (
	"bytes"
	"errors"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var tsortSpec = tool.Spec{
	Name: "tsort", Usage: "[FILE]", Summary: "Order words so that the first of each pair comes before the second.", Run: tsort,
}

type vertex struct {
	name       []byte
	successors []*vertex
	waiting    int     // predecessors that have not been written
	toward     *vertex // its successor on the path that is being searched for a loop
}

func tsort(c *tool.Call) error {
	if err := atMostOperands(c, 1); err != nil {
		return err
	}
	name := c.Files()[0]
	data, err := c.ReadFile(name)
	if err != nil {
		return fileError(name, err)
	}
	left, even := readGraph(c, data)
	if !even {
		return fileError(name, errors.New("input contains an odd number of tokens"))
	}
	slices.SortFunc(left, func(a, b *vertex) int { return bytes.Compare(a.name, b.name) })
	for ready := make([]*vertex, 0, len(left)); ; ready = ready[:0] {
		for _, v := range left {
			if v.waiting == 0 {
				ready = append(ready, v)
			}
		}
		for i := 0; i < len(ready); i++ {
			c.Stdout.Put(ready[i].name)
			c.Stdout.PutByte('\n')
			for _, next := range slices.Backward(ready[i].successors) {
				if next.waiting--; next.waiting == 0 {
					ready = append(ready, next)
				}
			}
		}
		if left = slices.DeleteFunc(left, func(v *vertex) bool { return v.waiting == 0 }); len(left) == 0 {
			return nil
		}
		c.Failf("%s: input contains a loop:", tool.QuoteIfNeeded(name))
		breakLoop(c, left)
	}
}

func readGraph(c *tool.Call, data []byte) (vertices []*vertex, even bool) {
	const bytesPerVertex = 160
	byName := map[string]*vertex{}
	var first *vertex
	for name := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
		c.Check()
		v := byName[tool.String(name)]
		if v == nil {
			c.Must(bytesPerVertex)
			v = &vertex{name: name}
			byName[tool.String(name)], vertices = v, append(vertices, v)
		}
		if first == nil {
			first = v
			continue
		}
		if first != v {
			first.successors = budget.Append(&c.Account, first.successors, v)
			v.waiting++
		}
		first = nil
	}
	return vertices, first == nil
}

// breakLoop walks backwards from the first vertex until it meets its own path,
// reports that loop, and removes one edge of it.
func breakLoop(c *tool.Call, vertices []*vertex) {
	head := vertices[0]
	for i := 1; ; i++ {
		c.Check()
		v := vertices[i%len(vertices)]
		edge := slices.Index(v.successors, head)
		if edge < 0 {
			continue
		}
		if v.toward == nil {
			v.toward, head = head, v
			continue
		}
		v.successors = slices.Delete(v.successors, edge, edge+1)
		head.waiting--
		for inLoop := true; head != nil; {
			if inLoop {
				c.Warnf("%s", head.name)
			}
			passed := head
			inLoop, head = inLoop && head != v, head.toward
			passed.toward = nil
		}
		return
	}
}
