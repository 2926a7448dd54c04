package diff

import (
	"fmt"

	"github.com/whelk-sh/whelk/internal/tool"
)

// sdiffFlags have the long names of diff's, so that they can be passed on.
const sdiffFlags = `Output:
-w, --width=NUM  both columns together take NUM (130)
-l, --left-column  show equal lines on the left only
-s, --suppress-common-lines  leave equal lines out
-t, --expand-tabs  print tabs as spaces
--tabsize=NUM  columns between tab stops (8)
-o, --output=FILE  not supported
What counts as a change:
-i, --ignore-case  not letter case
-E, --ignore-tab-expansion  not tabs against spaces
-Z, --ignore-trailing-space  not blanks at the end of a line
-b, --ignore-space-change  not the amount of blanks
-W, --ignore-all-space  no blanks at all
-B, --ignore-blank-lines  not empty lines
-I, --ignore-matching-lines=RE  not lines that match RE
--strip-trailing-cr  not CRLF against LF
-a, --text  compare binary files by line too
-d, --minimal  find the fewest changes, however slowly
-H, --speed-large-files  no effect
--diff-program=PROGRAM  not supported
-v, --version  show the version
`

// sdiff becomes diff -y, as GNU's does when it is not asked to merge.
func sdiff(c *tool.Call) error {
	argv := []string{"diff", "--side-by-side"}
	for _, option := range c.Options {
		flag := "--" + option.Name
		if option.Name == "output" || option.Name == "diff-program" {
			return c.Unsupported(flag)
		}
		if argv = append(argv, flag); option.HasValue {
			argv = append(argv, option.Value)
		}
	}
	if err := checkOperands(c, 2, 2); err != nil {
		return err
	}
	status, err := c.Load(append(argv, "--", c.Args[0], c.Args[1]))
	if err != nil {
		return fmt.Errorf("diff: %w", err)
	}
	return tool.Exit(status)
}
