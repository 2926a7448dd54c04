package files

import (
	"errors"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// clearWay deals with whatever is at the destination, and reports whether the
// job goes ahead.
func (cp *copier) clearWay(j *job) bool {
	if !j.top && !cp.dirs[len(cp.dirs)-1].exists {
		return true // a new directory is empty
	}
	mode := j.info.Mode
	writesThrough := (mode.IsRegular() || cp.readSpecial && !mode.IsDir() && !isLink(mode)) &&
		!cp.moving && cp.linkKind == "" && !cp.backups.enabled() && !cp.removeFirst
	old, err := statFile(cp.c, j.to, writesThrough)
	if errors.Is(err, vfs.ELOOP) && cp.removeIfBad {
		return cp.removeDest(j)
	}
	if err != nil {
		return isMissing(err) || !cp.failOn(err, "cannot stat", j.to)
	}
	j.exists = true
	if !cp.mayOverwrite(j, &old) {
		cp.complete = cp.complete && !cp.moving // what was not moved must not be removed
		return false
	}
	switch {
	case cp.backups.enabled() && (cp.moving || !old.IsDir()) && !isDotOrDotDot(baseOf(j.from)):
		return cp.backUp(j)
	case old.IsDir() || cp.moving:
	case cp.removeFirst, !cp.attributesOnly && cp.keep&keepLinks != 0 && old.Links > 1,
		!cp.attributesOnly && !j.followed && !mode.IsRegular():
		return cp.removeDest(j)
	}
	return true
}

func (cp *copier) mayOverwrite(j *job, old *vfs.Info) bool {
	isDir := j.info.IsDir()
	merges := isDir && !cp.moving
	made, justMade := cp.made[j.to]
	justMade = justMade && j.top && cp.backups.method != "numbered"
	switch {
	case cp.clobber == "no-clobber" && !merges:
	case justMade && made == idOf(j.info) && !cp.moving:
		cp.c.Warnf("warning: source file %s specified more than once", tool.Quote(j.from))
	case cp.linkKind == "link" && j.info.SameFile(*old) && !isDir:
	case cp.wouldDestroySource(j, old):
		cp.failf("%s and %s are the same file", tool.Quote(j.from), tool.Quote(j.to))
	case cp.onlyNewer && !isDir && !j.info.Mtime.After(old.Mtime):
	case cp.clobber == "interactive" && !merges && !cp.askOverwrite(j.to, old):
	case isDir && !old.IsDir() && !(cp.moving && cp.backups.enabled()):
		cp.failf("cannot overwrite non-directory %s with directory %s", tool.Quote(j.to), tool.Quote(j.from))
	case justMade && !old.IsDir():
		cp.failf("will not overwrite just-created %s with %s", tool.Quote(j.to), tool.Quote(j.from))
	case !isDir && old.IsDir() && !(cp.moving && cp.backups.enabled()):
		cp.failf("cannot overwrite directory %s with non-directory", tool.Quote(j.to))
	default:
		return true
	}
	return false
}

// wouldDestroySource reports whether source and destination are one file in a
// way that the copy would not survive.
func (cp *copier) wouldDestroySource(j *job, old *vfs.Info) bool {
	c := cp.c
	fromLink, toLink := isLink(j.info.Mode), isLink(old.Mode)
	if j.info.SameFile(*old) {
		// Another name of the file can be put aside or removed first.
		if cp.backups.enabled() || cp.removeFirst {
			real, err := c.Realpath(j.from)
			return sameEntry(c, j.from, j.to) || j.followed && err == nil && sameEntry(c, real, j.to)
		}
		return true
	}
	if fromLink == toLink || cp.backups.enabled() ||
		toLink && (cp.moving || cp.removeFirst || cp.linkKind == "symbolic-link") {
		return false
	}
	from, fromErr := c.Stat(j.from)
	to, toErr := c.Stat(j.to)
	return fromErr == nil && toErr == nil && from.SameFile(to)
}

func (cp *copier) askOverwrite(name string, old *vfs.Info) bool {
	if isLink(old.Mode) || cp.c.Access(name, vfs.Write) == nil {
		return confirm(cp.c, "overwrite %s", tool.Quote(name))
	}
	question := "unwritable %s (mode %04o, %s); try anyway"
	if cp.moving || cp.removeFirst || cp.removeIfBad {
		question = "replace %s, overriding mode %04o (%s)"
	}
	return confirm(cp.c, question, tool.Quote(name), filemode.Bits(old.Mode), filemode.String(old.Mode)[1:])
}

func (cp *copier) backUp(j *job) bool {
	name := cp.backups.nameFor(cp.c, j.to)
	if sameEntry(cp.c, name, j.from) {
		verb := "copied"
		if cp.moving {
			verb = "moved"
		}
		cp.failf("backing up %s might destroy source;  %s not %s", tool.Quote(j.to), tool.Quote(j.from), verb)
		return false
	}
	if cp.failOn(cp.c.Rename(j.to, name), "cannot backup", j.to) {
		return false
	}
	j.backup, j.exists = name, false
	return true
}

func (cp *copier) removeDest(j *job) bool {
	if cp.failOn(cp.c.Unlink(j.to), "cannot remove", j.to) {
		return false
	}
	if j.exists = false; cp.verbose {
		cp.c.Stdout.Printf("removed %s\n", tool.Quote(j.to))
	}
	return true
}
