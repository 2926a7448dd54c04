package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var envsubstSpec = tool.Spec{
	Name: "envsubst", Usage: "[OPTION] [NAMES]", Run: envsubst, Version: "GNU gettext-runtime 0.21",
	Summary: "Replace $NAME and ${NAME} in standard input with values from the environment.",
	Flags: `-v, --variables  list the variables that NAMES mentions
-h, --help  describe this tool
-V, --version  name its version
With NAMES, only the variables that it mentions are replaced.`,
}

// cutReference splits text around its first $NAME or ${NAME}.
func cutReference(text string) (before, name, after string) {
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '$')
		if i < 0 {
			return text, "", ""
		}
		at += i + 1
		rest, braced := strings.CutPrefix(text[at:], "{")
		n := 0
		for n < len(rest) && (rest[n] == '_' || toUpper(rest[n])-'A' < 26 || n > 0 && isDigit(rest[n])) {
			n++
		}
		if after, closed := strings.CutPrefix(rest[n:], "}"); n > 0 && braced && closed {
			return text[:at-1], rest[:n], after
		} else if n > 0 && !braced {
			return text[:at-1], rest[:n], rest[n:]
		}
	}
}

func envsubst(c *tool.Call) error {
	lists := c.Has("variables")
	switch {
	case len(c.Args) > 1:
		return errors.New("too many arguments")
	case len(c.Args) == 0 && lists:
		return errors.New("missing arguments")
	}
	var chosen []string
	for text := strings.Join(c.Args, ""); text != ""; {
		var name string
		if _, name, text = cutReference(text); name != "" && lists {
			c.Stdout.WriteString(name + "\n")
		}
		chosen = budget.Append(&c.Account, chosen, name)
	}
	if lists {
		return nil
	}
	slices.Sort(chosen)
	in := c.Stdin()
	for block := in.Block(); len(block) > 0; block = in.Block() {
		for text := tool.String(block); text != ""; {
			if err := c.Stdout.Err(); err != nil {
				return err
			}
			before, name, after := cutReference(text)
			if _, listed := slices.BinarySearch(chosen, name); name != "" && (listed || len(c.Args) == 0) {
				c.Stdout.WriteString(before)
				c.Stdout.WriteString(c.Getenv(name))
			} else {
				c.Stdout.WriteString(text[:len(text)-len(after)])
			}
			text = after
		}
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf(`error while reading "standard input": %w`, err)
	}
	return nil
}
