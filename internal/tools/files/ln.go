package files

import (
	"errors"
	"strconv"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var lnSpec = tool.Spec{
	Name: "ln", Usage: targetUsage, Run: ln,
	Summary: "Make hard or symbolic links.",
	Flags: `-s, --symbolic        make symbolic links
-r, --relative        write their targets relative to where they are
-f, --force           replace what is there
-i, --interactive     ask before replacing
-n, --no-dereference  take a DEST that links to a directory as a file
-L, --logical         link to what a SOURCE that is a link leads to
-P, --physical        link to that link itself, the default
-d, -F, --directory   try to hard-link directories
-v, --verbose         name each link made` + targetFlags + backupFlags,
}

var linkSpec = tool.Spec{Name: "link", Usage: "FILE NAME", Summary: "Give a file one more name.", Run: link}

func link(c *tool.Call) error {
	if err := wantOperands(c, 2, 2); err != nil {
		return err
	}
	failOn(c, c.Link(c.Args[0], c.Args[1]), "cannot create link "+tool.Quote(c.Args[1])+" to", c.Args[0])
	return nil
}

type linker struct {
	c                 *tool.Call
	symbolic, logical bool
	onConflict        string // "force", "interactive" or ""
	backups           backups
}

func ln(c *tool.Call) (err error) {
	l := linker{
		c: c, symbolic: c.Has("symbolic"), logical: c.Last("logical", "physical") == "logical",
		onConflict: c.Last("force", "interactive"),
	}
	if c.Has("relative") && !l.symbolic {
		return errors.New("cannot do --relative without --symbolic")
	}
	if l.backups, err = readBackupFlags(c); err != nil {
		return err
	}
	t := targets{c.Args, ".", true}
	if len(c.Args) != 1 || c.Last("target-directory", "no-target-directory") != "" {
		if t, err = readTargets(c, !c.Has("no-dereference"), "failed to access"); err != nil {
			return err
		}
	}
	for _, source := range t.sources {
		c.Check()
		l.link(source, t.destOf(source))
	}
	return nil
}

func (l *linker) link(source, dest string) {
	c := l.c
	if !l.symbolic {
		info, err := statFile(c, source, l.logical)
		if failOn(c, err, "failed to access", source) {
			return
		}
		if info.IsDir() && !c.Has("directory") {
			c.Failf("%s: hard link not allowed for directory", tool.QuoteIfNeeded(source))
			return
		}
	}
	target := source
	if c.Has("relative") {
		from, fromErr := resolve(c, dirOf(dest), anyMayBeMissing, true)
		if to, err := resolve(c, source, anyMayBeMissing, true); err == nil && fromErr == nil {
			target = relativePath(to, from)
		}
	}
	backup := ""
	err := l.create(target, dest)
	if errors.Is(err, vfs.EEXIST) && (l.onConflict != "" || l.backups.enabled()) {
		if !l.mayReplace(source, dest) {
			return
		}
		if l.backups.enabled() {
			backup = l.backups.nameFor(c, dest)
			if failOn(c, c.Rename(dest, backup), "cannot backup", dest) {
				return
			}
		}
		if err = replace(c, dest, func(name string) error { return l.create(target, name) }); err != nil && backup != "" {
			failOn(c, c.Rename(backup, dest), "cannot un-backup", dest)
		}
	}
	l.report(target, dest, backup, err)
}

func (l *linker) create(target, name string) error {
	if l.symbolic {
		return l.c.Symlink(target, name)
	}
	return hardLink(l.c, target, name, l.logical)
}

func hardLink(c *tool.Call, existing, name string, follow bool) (err error) {
	if follow {
		if existing, err = c.Realpath(existing); err != nil {
			return err
		}
	}
	return c.Link(existing, name)
}

// replace has create make a link under a spare name and moves it over dest, so
// that a failure loses nothing.
func replace(c *tool.Call, dest string, create func(name string) error) error {
	spare := join(dirOf(dest), ".link"+strconv.Itoa(c.PID)+randomLetters(6))
	if err := create(spare); err != nil {
		return err
	}
	err := c.Rename(spare, dest)
	_ = c.Unlink(spare) // it is left only by a failure, or if both were one file
	return err
}

func (l *linker) mayReplace(source, dest string) bool {
	c := l.c
	old, err := c.Lstat(dest)
	if failOn(c, err, "failed to access", dest) {
		return false
	}
	if old.IsDir() {
		c.Failf("%s: cannot overwrite directory", tool.QuoteIfNeeded(dest))
		return false
	}
	if !l.symbolic || !l.backups.enabled() {
		info, err := statFile(c, source, l.symbolic || l.logical)
		if err == nil && info.SameFile(old) && (info.Links == 1 || sameEntry(c, source, dest)) {
			c.Failf("%s and %s are the same file", tool.Quote(source), tool.Quote(dest))
			return false
		}
	}
	return l.onConflict != "interactive" || confirm(c, "replace %s", tool.Quote(dest))
}

// sameEntry reports whether two paths are one name in one directory.
func sameEntry(c *tool.Call, a, b string) bool {
	if baseOf(a) != baseOf(b) {
		return false
	}
	dirA, errA := c.Stat(dirOf(a))
	dirB, errB := c.Stat(dirOf(b))
	return errA == nil && errB == nil && dirA.SameFile(dirB)
}

func (l *linker) report(target, dest, backup string, err error) {
	c := l.c
	if err == nil && !c.Has("verbose") {
		return
	}
	kind, arrow := "hard", " => "
	aboutTarget := !errors.Is(err, vfs.EEXIST) && !errors.Is(err, vfs.EROFS) && !errors.Is(err, vfs.ENOSPC)
	if l.symbolic {
		kind, arrow, aboutTarget = "symbolic", " -> ", target == "" || errors.Is(err, vfs.ENAMETOOLONG)
	}
	text := tool.Quote(dest)
	if err == nil || aboutTarget {
		text += arrow + tool.Quote(target)
	}
	switch {
	case err != nil:
		c.Failf("failed to create %s link %s: %v", kind, text, err)
	case backup != "":
		putLine(c, tool.Quote(backup)+" ~ "+text, '\n')
	default:
		putLine(c, text, '\n')
	}
}
