package server

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	// outputDir holds long outputs, as NUMBER.KIND.
	outputDir = "/tmp/whelk-output"
	// Older ones go, since they count against the sandbox's memory.
	keptOutputs = 8
)

// abridge returns the head and tail of a text that is longer than shown, and the file that holds all of it.
func (c *call) abridge(sandbox *whelk.Sandbox, text, kind string, shown int) (short, file string) {
	if len(text) <= shown {
		return text, ""
	}
	file, err := c.keepOutput(sandbox, text, kind)
	where := "all of it is in " + file
	if err != nil {
		file, where = "", "it could not be kept in a file: "+c.explain(fileProblem(outputDir, err)).message
	}
	head, tail := text[:runeStart(text, shown/2)], text[runeStart(text, len(text)-shown/2):]
	if i := strings.LastIndexByte(head, '\n'); i >= len(head)/2 {
		head = head[:i+1]
	}
	if i := strings.IndexByte(tail, '\n'); i < len(tail)/2 {
		tail = tail[i+1:]
	}
	cut := text[len(head) : len(text)-len(tail)]
	first := strings.Count(head, "\n") + 1
	last := first + strings.Count(strings.TrimSuffix(cut, "\n"), "\n")
	return fmt.Sprintf("%s\n[whelk: cut %d of %d bytes, in lines %d to %d; %s]\n%s",
		strings.TrimSuffix(head, "\n"), len(cut), len(text), first, last, where, tail), file
}

// runeStart moves i back to where a character starts, if one does nearby.
func runeStart(text string, i int) int {
	for at := i; at > i-utf8.UTFMax && at >= 0 && at < len(text); at-- {
		if utf8.RuneStart(text[at]) {
			return at
		}
	}
	return i
}

func (c *call) keepOutput(sandbox *whelk.Sandbox, text, kind string) (file string, err error) {
	err = sandbox.Do(c.ctx, io.Discard, func(_ context.Context, as *whelk.Call) error {
		if err := as.MkdirAll(outputDir); err != nil {
			return err
		}
		entries, err := as.ReadDir(outputDir)
		if err != nil {
			return err
		}
		number := func(name string) int {
			digits, _, _ := strings.Cut(name, ".")
			n, _ := strconv.ParseInt(digits, 10, 32)
			return int(n)
		}
		names := []string{"0"}
		for _, entry := range entries {
			if number(entry.Name) > 0 {
				names = append(names, entry.Name)
			}
		}
		slices.SortFunc(names, func(a, b string) int { return number(b) - number(a) })
		for _, old := range names[min(keptOutputs-1, len(names)-1) : len(names)-1] {
			_ = as.Remove(outputDir + "/" + old) // it only takes room
		}
		file = fmt.Sprintf("%s/%d.%s", outputDir, number(names[0])+1, kind)
		if err = as.WriteFile(file, tool.Bytes(text)); err != nil {
			_ = as.Remove(file) // the part that fitted would fill the sandbox
		}
		return err
	})
	return file, err
}
