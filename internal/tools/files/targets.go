package files

import (
	"errors"
	"fmt"

	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	targetUsage = "[OPTION]... SOURCE DEST | SOURCE... DIRECTORY | -t DIRECTORY SOURCE..."
	targetFlags = `
-t, --target-directory=DIRECTORY  put every SOURCE in this directory
-T, --no-target-directory         never take DEST as a directory to put it in`
)

// targets is the operands of cp, mv, ln or install.
type targets struct {
	sources []string
	dest    string
	inside  bool // dest is a directory to put the sources in
}

// readTargets sorts out the operands. follow is whether a link to a directory
// counts as one, and failure the words for a -t that is no directory.
func readTargets(c *tool.Call, follow bool, failure string) (targets, error) {
	args := c.Args
	dir, hasDir := c.Lookup("target-directory")
	never := c.Has("no-target-directory")
	switch {
	case len(args) == 0:
		return targets{}, c.Usagef("missing file operand")
	case hasDir && never:
		return targets{}, errors.New("cannot combine --target-directory (-t) and --no-target-directory (-T)")
	case hasDir:
		if len(c.Values("target-directory")) > 1 {
			return targets{}, errors.New("multiple target directories specified")
		}
		if err := checkDirectory(c, dir, true); err != nil {
			return targets{}, fmt.Errorf("%s %s: %w", failure, tool.Quote(dir), err)
		}
		return targets{args, dir, true}, nil
	case len(args) == 1:
		return targets{}, c.Usagef("missing destination file operand after %s", tool.Quote(args[0]))
	case never && len(args) > 2:
		return targets{}, c.Usagef("extra operand %s", tool.Quote(args[2]))
	}
	t := targets{sources: args[:len(args)-1], dest: args[len(args)-1]}
	if !never {
		err := checkDirectory(c, t.dest, follow)
		if t.inside = err == nil; !t.inside && len(args) > 2 {
			return t, fmt.Errorf("target %s: %w", tool.Quote(t.dest), err)
		}
	}
	return t, nil
}

// destOf returns the name that a source gets.
func (t targets) destOf(source string) string {
	if !t.inside {
		return t.dest
	}
	if name := baseOf(source); name != ".." {
		return join(t.dest, name)
	}
	return join(t.dest, ".")
}
