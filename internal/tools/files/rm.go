package files

import (
	"errors"
	"io/fs"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

var rmSpec = tool.Spec{
	Name: "rm", Usage: "[OPTION]... [FILE]...", Run: rm,
	Summary: "Remove files and directories.",
	Flags: `-f, --force            never ask, and accept files that are missing
-i                     ask about each file
-I                     ask once, if recursive or there are more than three
--interactive[=WHEN]   ask never, once or always
-r, -R, --recursive    remove directories with all that they hold
-d, --dir              remove empty directories
--one-file-system      leave directories of other filesystems
--preserve-root[=all]  refuse /, the default; with all, any mount point
--no-preserve-root     treat / like any directory
-v, --verbose          name each file removed`,
}

var unlinkSpec = tool.Spec{Name: "unlink", Usage: "FILE", Summary: "Remove one name of a file.", Run: unlink}

func unlink(c *tool.Call) error {
	if err := wantOperands(c, 1, 1); err != nil {
		return err
	}
	failOn(c, c.Unlink(c.Args[0]), "cannot unlink", c.Args[0])
	return nil
}

// remover removes trees for rm, and for mv between filesystems.
type remover struct {
	c                                 *tool.Call
	recursive, emptyDirs, verbose     bool
	ignoreMissing                     bool
	askAlways, askProtected           bool
	keepRoot, keepMounts, stayOnMount bool

	// kept is how many of the directories that the walk is inside must stay,
	// because something in them did.
	kept int
	// settled is set when the directory about to be left was already dealt with.
	settled bool
}

func rm(c *tool.Call) error {
	r := &remover{
		c: c, recursive: c.Has("recursive"), emptyDirs: c.Has("dir"), verbose: c.Has("verbose"),
		keepRoot:    c.Last("preserve-root", "no-preserve-root") != "no-preserve-root",
		stayOnMount: c.Has("one-file-system"),
	}
	if scope := c.Value("preserve-root", ""); scope == "all" {
		r.keepMounts = true
	} else if scope != "" {
		return c.Fatalf(1, "unrecognized --preserve-root argument: %s", tool.Quote(scope))
	}
	when, err := r.readPrompting()
	if err != nil || len(c.Args) == 0 && r.ignoreMissing {
		return err
	}
	r.askAlways = when == "always"
	r.askProtected = when != "never" && c.FD(0).IsTerminal()
	if when == "once" && len(c.Args) > 0 && (r.recursive || len(c.Args) > 3) && !r.confirmAll() {
		return nil
	}
	return eachOperand(c, r.remove)
}

func (r *remover) readPrompting() (when string, err error) {
	for _, option := range r.c.Options {
		switch option.Name {
		case "force":
			when, r.ignoreMissing = "never", true
		case "i":
			when = "always"
		case "I":
			when = "once"
		case "interactive":
			if when = "always"; option.HasValue {
				when, err = r.c.Choose("interactive", option.Value, "never", "no", "none", "once", "always", "yes")
			}
			switch when {
			case "":
				return "", err
			case "no", "none":
				when = "never"
			case "yes":
				when = "always"
			}
		}
		r.ignoreMissing = r.ignoreMissing && when == "never"
	}
	return when, nil
}

func (r *remover) confirmAll() bool {
	what := "argument"
	if len(r.c.Args) > 1 {
		what += "s"
	}
	if r.recursive {
		what += " recursively"
	}
	return confirm(r.c, "remove %d %s", len(r.c.Args), what)
}

func (r *remover) remove(root string) {
	r.kept = 0
	w := walk.Walker{Process: r.c.Process, Visit: r.visit, Leave: r.leave, Fail: r.unreachable}
	_ = w.Walk(squeezeSlashes(root)) // the functions report for themselves
}

func (r *remover) visit(n *walk.Node) error {
	c := r.c
	switch {
	case !n.IsDir():
		r.delete(n)
		return nil
	case !r.recursive && !r.emptyDirs:
		r.fail(n, vfs.EISDIR)
	case n.Depth == 0 && r.refuse(n):
	case !r.recursive:
		r.delete(n)
	case r.stayOnMount && n.OnOtherDevice():
		c.Failf("skipping %s, since it's on a different device", tool.Quote(n.Path))
		r.kept = n.Depth
	case r.mustAsk(n) && !isEmptyDirectory(c, n.Abs) && !r.ask(n, "descend into"):
		r.kept = n.Depth
	default:
		return nil
	}
	return fs.SkipDir
}

// refuse reports, and returns true, for a directory operand that must stay.
func (r *remover) refuse(n *walk.Node) bool {
	c := r.c
	if isDotOrDotDot(baseOf(n.Path)) {
		c.Failf("refusing to remove '.' or '..' directory: skipping %s", tool.Quote(n.Path))
		return true
	}
	if r.keepMounts {
		info, _ := c.Stat(n.Abs)
		if parent, err := c.Stat(n.Abs + "/.."); err == nil && parent.Dev != info.Dev {
			c.Failf("skipping %s, since it's on a different device", tool.Quote(n.Path))
			c.Warnf("and --preserve-root=all is in effect")
			return true
		}
	}
	return r.keepRoot && r.recursive && refuseRoot(c, n)
}

func (r *remover) leave(n *walk.Node) error {
	switch {
	case r.settled:
		r.settled = false
	case n.Depth < r.kept:
		r.kept = n.Depth
	default:
		r.delete(n)
	}
	return nil
}

func (r *remover) unreachable(n *walk.Node, err error) error {
	if !n.IsDir() {
		r.fail(n, err)
		return nil
	}
	// A directory that cannot be listed may still be empty.
	if r.c.Rmdir(n.Abs) == nil {
		r.announce(n)
	} else {
		r.fail(n, err)
	}
	r.settled = true
	return nil
}

func (r *remover) delete(n *walk.Node) {
	if r.mustAsk(n) && !r.ask(n, "remove") {
		return
	}
	remove := r.c.Unlink
	if n.IsDir() {
		remove = r.c.Rmdir
	}
	if err := remove(n.Abs); err != nil {
		r.fail(n, err)
	} else {
		r.announce(n)
	}
}

func (r *remover) announce(n *walk.Node) {
	if r.verbose && n.IsDir() {
		r.c.Stdout.Printf("removed directory %s\n", tool.Quote(n.Path))
	} else if r.verbose {
		r.c.Stdout.Printf("removed %s\n", tool.Quote(n.Path))
	}
}

func (r *remover) fail(n *walk.Node, err error) {
	if !r.ignoreMissing || !isMissing(err) && !errors.Is(err, vfs.ENOTDIR) {
		failOn(r.c, err, "cannot remove", n.Path)
		r.kept = n.Depth
	}
}

func (r *remover) mustAsk(n *walk.Node) bool {
	return r.askAlways || r.askProtected && r.isProtected(n)
}

func (r *remover) isProtected(n *walk.Node) bool {
	return !isLink(n.Type) && r.c.Access(n.Abs, vfs.Write) != nil
}

func (r *remover) ask(n *walk.Node, action string) bool {
	if r.isProtected(n) {
		action += " write-protected"
	}
	info, err := n.Stat()
	return err != nil || confirm(r.c, "%s %s %s", action, describeType(info), tool.Quote(n.Path))
}

func describeType(info *vfs.Info) string {
	if info.Mode.IsRegular() && info.Size == 0 {
		return "regular empty file"
	}
	return filemode.KindOf(info.Mode).Name
}
