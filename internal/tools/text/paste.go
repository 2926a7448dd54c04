package text

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var pasteSpec = tool.Spec{
	Name: "paste", Usage: "[OPTION]... [FILE]...", Summary: "Write the lines of files side by side.", Run: paste,
	Flags: `-d, --delimiters=LIST  write the bytes of LIST in turn, in place of tabs
-s, --serial  join the lines of each file instead
-z, --zero-terminated  lines end with NUL`,
}

// delimiters is the bytes that paste uses in turn; \0 stands for none.
type delimiters []byte

func parseDelimiters(list string) (delimiters, error) {
	var d delimiters
	for i := 0; i < len(list); i++ {
		b := list[i]
		if b == '\\' {
			if i++; i == len(list) {
				return nil, fmt.Errorf("delimiter list ends with an unescaped backslash: %s", list)
			}
			if b = list[i]; strings.IndexByte("0bfnrtv", b) >= 0 {
				b = "\x00\b\f\n\r\t\v"[strings.IndexByte("0bfnrtv", b)]
			}
		}
		d = append(d, b)
	}
	if d == nil {
		d = delimiters{0}
	}
	return d, nil
}

// put writes delimiter i and returns the next.
func (d delimiters) put(out *tool.Writer, i int) int {
	if d[i] != 0 {
		out.PutByte(d[i])
	}
	if i++; i == len(d) {
		return 0
	}
	return i
}

// replace puts the delimiters from i on in place of the ends of lines, and returns the next.
func (d delimiters) replace(text []byte, end byte, i int) ([]byte, int) {
	n := 0
	for _, b := range text {
		if b == end {
			b = d[i]
			if i++; i == len(d) {
				i = 0
			}
			if b == 0 {
				continue
			}
		}
		text[n] = b
		n++
	}
	return text[:n], i
}

func paste(c *tool.Call) error {
	d, err := parseDelimiters(c.Value("delimiters", "\t"))
	if err != nil {
		return err
	}
	end, out := lineEnd(c), c.Stdout
	if !c.Has("serial") {
		return pasteColumns(c, d, end)
	}
	return c.EachInput(func(_ string, in *tool.Input) error {
		turn, owed := 0, false // a delimiter waits for a line to follow it
		for chunk := in.Chunk(); len(chunk) > 0 && out.Err() == nil; chunk = in.Chunk() {
			if owed {
				turn = d.put(out, turn)
			}
			chunk, owed = bytes.CutSuffix(chunk, []byte{end})
			chunk, turn = d.replace(chunk, end, turn)
			out.Put(chunk)
		}
		out.PutByte(end)
		return nil
	})
}

func pasteColumns(c *tool.Call, d delimiters, end byte) error {
	names, out := c.Files(), c.Stdout
	inputs := make([]*tool.Input, len(names))
	opened := 0
	for i, name := range names {
		var err error
		if inputs[i], err = openLines(c, name, end); err != nil {
			return err
		}
		if name != "-" {
			opened++
			c.Within(budget.Descriptors, opened)
		}
	}
	for out.Err() == nil {
		// Delimiters wait for a line, because a row without any is the end.
		column, turn := -1, 0
		advance := func(to int) {
			for column = max(column, 0); column < to; column++ {
				turn = d.put(out, turn)
			}
		}
		for i, in := range inputs {
			if in == nil {
				continue
			}
			if in.Scan() {
				advance(i)
				out.Put(in.Text())
				continue
			}
			if err := in.Err(); err != nil {
				c.Failf("%v", fileError(names[i], err))
			}
			inputs[i] = nil
		}
		if column < 0 {
			break
		}
		advance(len(inputs) - 1)
		out.PutByte(end)
	}
	return nil
}
