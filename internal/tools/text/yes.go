package text

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var yesSpec = tool.Spec{Name: "yes", Usage: "[TEXT]...", Summary: "Write a line of TEXT, or y, without end.", Run: yes}

func yes(c *tool.Call) error {
	block := []byte("y\n")
	if len(c.Args) > 0 {
		block = []byte(strings.Join(c.Args, " ") + "\n")
	}
	c.Must(max(len(block), tool.BlockSize))
	for {
		if _, err := c.FD(1).Write(c.Process, block); err != nil {
			return fmt.Errorf("standard output: %w", err)
		}
		// Most readers want little, so the block starts small.
		if copies := min(tool.BlockSize/len(block), 256); copies > 1 {
			block = bytes.Repeat(block, copies)
		}
	}
}
