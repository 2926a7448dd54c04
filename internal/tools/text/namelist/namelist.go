// Package namelist reads the file that --files0-from names, for wc and sort.
package namelist

import (
	"fmt"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Read returns the names in a list, each ended by NUL, and whether the list is
// a regular file.
func Read(c *tool.Call, list string) (names []string, stored bool, err error) {
	if len(c.Args) > 0 {
		return nil, false, c.Usagef("extra operand %s\nfile operands cannot be combined with --files0-from", tool.Quote(c.Args[0]))
	}
	in, err := c.Open(list)
	if err != nil {
		return nil, false, fmt.Errorf("cannot open %s for reading: %w", tool.Quote(list), err)
	}
	defer in.Close()
	for in.Delimiter = 0; in.Scan(); {
		if list == "-" && string(in.Text()) == "-" {
			return nil, false, fmt.Errorf("when reading file names from stdin, no file name of %s allowed", tool.Quote("-"))
		}
		c.Must(len(in.Text()))
		names = budget.Append(&c.Account, names, string(in.Text()))
	}
	if err := in.Err(); err != nil {
		return nil, false, fmt.Errorf("%s: read error: %w", tool.QuoteIfNeeded(list), err)
	}
	return names, in.File().Stored() != nil, nil
}
