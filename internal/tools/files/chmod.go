package files

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

const changeFlags = `-R, --recursive        change directories with all that they hold
--reference=FILE       copy from this file; there is then no first operand
-v, --verbose          report every file
-c, --changes          report the files that changed
-f, --silent, --quiet  fail without a message
--preserve-root        refuse -R on /
--no-preserve-root     allow that, the default`

var chmodSpec = tool.Spec{
	Name: "chmod", Usage: "[OPTION]... MODE FILE...", Run: chmod, Syntax: tool.Raw,
	Summary: "Change permissions. MODE is octal, or clauses such as u+x,go=r.",
	Flags:   changeFlags,
}

// changer is what chmod, chown and chgrp have in common.
type changer struct {
	c                 *tool.Call
	follow            walk.Follow
	quiet             bool
	tellAll, tellSome bool
}

func newChanger(c *tool.Call) changer {
	verbosity := c.Last("verbose", "changes")
	return changer{c: c, quiet: c.Has("silent"), tellAll: verbosity == "verbose", tellSome: verbosity != ""}
}

func (ch changer) failOn(err error, action, name string) bool {
	if ch.quiet && err != nil {
		ch.c.Status = 1
		return true
	}
	return failOn(ch.c, err, action, name)
}

// each calls change for the files, with a nil status for one that has none.
func (ch changer) each(names []string, change func(n *walk.Node, info *vfs.Info)) {
	c := ch.c
	recursive := c.Has("recursive")
	keepRoot := recursive && c.Last("preserve-root", "no-preserve-root") == "preserve-root"
	w := walk.Walker{Process: c.Process, Follow: ch.follow}
	w.Fail = func(n *walk.Node, err error) error {
		if err == walk.ErrLoop { //nolint:errorlint // the walker passes it bare
			return nil
		}
		if n.IsDir() {
			ch.failOn(err, "cannot read directory", n.Path)
		} else {
			ch.failOn(err, "cannot access", n.Path)
			change(n, nil)
		}
		return nil
	}
	w.Visit = func(n *walk.Node) error {
		if keepRoot && n.IsDir() && refuseRoot(c, n) {
			return fs.SkipDir
		}
		info, err := n.Stat()
		ch.failOn(err, "cannot access", n.Path)
		if change(n, info); err != nil || !recursive {
			return fs.SkipDir
		}
		return nil
	}
	for _, name := range names {
		_ = w.Walk(squeezeSlashes(name)) // the functions report for themselves
	}
}

// splitDashModes takes out the arguments like -w, which look like flags.
func splitDashModes(args []string) (modes, rest []string) {
	for i, arg := range args {
		if arg == "--" {
			return modes, append(rest, args[i:]...)
		}
		if len(arg) > 1 && arg[0] == '-' && strings.IndexByte("rwxXstugoa,+=01234567", arg[1]) >= 0 {
			modes = append(modes, arg)
		} else {
			rest = append(rest, arg)
		}
	}
	return modes, rest
}

func chmod(c *tool.Call) error {
	dashModes, args := splitDashModes(c.Args)
	if err := c.Parse(args); err != nil {
		return err
	}
	change, names, err := readModeOperand(c, strings.Join(dashModes, ","))
	if err != nil {
		return err
	}
	ch := newChanger(c)
	ch.follow = walk.Roots
	ch.each(names, func(n *walk.Node, info *vfs.Info) {
		if info != nil && isLink(info.Mode) && n.Depth == 0 {
			if c.Status, info = 1, nil; !ch.quiet {
				c.Failf("cannot operate on dangling symlink %s", tool.Quote(n.Path))
			}
		}
		switch {
		case info != nil && !isLink(info.Mode):
			mode := change.Apply(info.Mode, c.Umask)
			failed := ch.failOn(c.Chmod(n.Abs, mode&filemode.All), "changing permissions of", n.Path)
			ch.tellMode(n.Path, info.Mode, mode, failed)
			// "chmod -w" leaves alone what the umask covers, which surprises people.
			if naive := change.Apply(info.Mode, 0); dashModes != nil && !failed && mode&^naive != 0 {
				c.Failf("%s: new permissions are %s, not %s", tool.QuoteIfNeeded(n.Path), filemode.String(mode)[1:], filemode.String(naive)[1:])
			}
		case !ch.tellAll:
		case info == nil:
			c.Stdout.Printf("%s could not be accessed\n", tool.Quote(n.Path))
		default:
			c.Stdout.Printf("neither symbolic link %s nor referent has been changed\n", tool.Quote(n.Path))
		}
	})
	return nil
}

func readModeOperand(c *tool.Call, text string) (change filemode.Change, names []string, err error) {
	names = c.Args
	reference, hasReference := c.Lookup("reference")
	switch {
	case hasReference && text != "":
		return change, nil, c.Usagef("cannot combine mode and --reference options")
	case hasReference:
		info, err := statReference(c, reference, true)
		if err != nil {
			return change, nil, err
		}
		text = fmt.Sprintf("%05o", filemode.Bits(info.Mode))
	case text == "":
		if err := wantOperands(c, 2, unlimited); err != nil {
			return change, nil, err
		}
		text, names = names[0], names[1:]
	}
	change, ok := filemode.Parse(text)
	if err = wantOperands(c, 1, unlimited); err == nil && !ok {
		err = c.Usagef("invalid mode: %s", c.QuoteValue(text))
	}
	return change, names, err
}

func statReference(c *tool.Call, name string, follow bool) (vfs.Info, error) {
	info, err := statFile(c, name, follow)
	if err != nil {
		err = fmt.Errorf("failed to get attributes of %s: %w", tool.Quote(name), err)
	}
	return info, err
}

func (ch changer) tellMode(name string, old, mode fs.FileMode, failed bool) {
	describe := func(mode fs.FileMode) string {
		return fmt.Sprintf("%04o (%s)", filemode.Bits(mode), filemode.String(mode)[1:])
	}
	switch out := ch.c.Stdout; {
	case failed && ch.tellAll:
		out.Printf("failed to change mode of %s from %s to %s\n", tool.Quote(name), describe(old), describe(mode))
	case !failed && mode != old && ch.tellSome:
		out.Printf("mode of %s changed from %s to %s\n", tool.Quote(name), describe(old), describe(mode))
	case ch.tellAll:
		out.Printf("mode of %s retained as %s\n", tool.Quote(name), describe(mode))
	}
}
