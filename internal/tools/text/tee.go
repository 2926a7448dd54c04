package text

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var teeSpec = tool.Spec{
	Name: "tee", Usage: "[OPTION]... [FILE]...", Summary: "Copy standard input to standard output and to files.", Run: tee,
	Flags: `-a, --append  add to the end of the files
-i, --ignore-interrupts  ignore SIGINT
-p  the same as --output-error=warn-nopipe
--output-error[=MODE]  after a failed write: warn, warn-nopipe, exit or exit-nopipe`,
}

func tee(c *tool.Call) error {
	mode := "warn-nopipe"
	if c.Last("p", "output-error") != "" {
		var err error
		if mode, err = c.Choose("output-error", cmp.Or(c.Value("output-error", ""), mode), "warn", "warn-nopipe", "exit", "exit-nopipe"); err != nil {
			return err
		}
		c.Handle(proc.SIGPIPE, proc.Ignore)
	}
	if c.Has("ignore-interrupts") {
		c.Handle(proc.SIGINT, proc.Ignore)
	}
	exits, ignoresPipes := strings.HasPrefix(mode, "exit"), strings.HasSuffix(mode, "nopipe")
	how := vfs.Create | vfs.Truncate
	if c.Has("append") {
		how = vfs.Create | vfs.Append
	}
	type target struct {
		name string
		file *proc.File
	}
	targets := []target{{"standard output", c.FD(1)}}
	for _, name := range c.Args {
		c.Within(budget.Descriptors, len(targets))
		if w, err := c.OpenWriter(name, how, 0o666); err == nil {
			targets = append(targets, target{name, w.File()})
		} else if c.Failf("%v", fileError(name, err)); exits {
			return nil
		}
	}
	in := c.Stdin()
	for len(targets) > 0 && !(exits && c.Failed()) {
		chunk := in.Chunk()
		if len(chunk) == 0 {
			break
		}
		targets = slices.DeleteFunc(targets, func(t target) bool {
			_, err := t.file.Write(c.Process, chunk)
			if err != nil && !(ignoresPipes && errors.Is(err, vfs.EPIPE)) {
				c.Failf("%v", fileError(t.name, err))
			}
			return err != nil
		})
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("read error: %w", err)
	}
	return nil
}
