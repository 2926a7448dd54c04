package files

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// attributes is a set of what a copy keeps of its source.
type attributes uint8

const (
	keepMode attributes = 1 << iota
	keepOwner
	keepTimes
	keepLinks
	keepAll = keepMode | keepOwner | keepTimes | keepLinks
)

// copier copies trees for cp, mv and install.
type copier struct {
	c       *tool.Call
	follow  walk.Follow
	keep    attributes
	backups backups
	// clobber is "no-clobber", "interactive", or anything else to overwrite.
	clobber string
	// linkKind is "link" or "symbolic-link" to make those in place of copies.
	linkKind string
	// sparse is "always" or "never"; otherwise a copy has holes if its source has.
	sparse string

	recursive, oneFileSystem bool
	readSpecial              bool // read FIFOs and devices like files
	attributesOnly           bool
	defaultModes             bool // new files ignore the source's mode
	onlyNewer                bool
	removeFirst, removeIfBad bool // remove the destination always, or if it does not open
	moving, installing       bool
	verbose                  bool

	// made is the operands' destinations so far, with the files that they came
	// from. It is nil when there is only one.
	made map[string]fileID
	// copies is where each file with several names was first copied to.
	copies map[fileID]string

	// The state of one operand.
	source, dest string
	complete     bool // all of it has been copied so far
	dirs         []pendingDir
	destDir      fileID // the top of the copy, which must not be copied in turn
}

// job is one file to copy.
type job struct {
	from, to string
	info     *vfs.Info // of from
	top      bool      // an operand
	followed bool      // a link at from would be followed
	exists   bool      // something is at to, and stays there
	backup   string
}

// pendingDir is a directory that gets its attributes once it is filled.
type pendingDir struct {
	job
	widened bool // made with more permissions than it ends with
}

// copy copies one operand, and reports whether all of it was copied: not
// skipped by mv, failed or renamed.
func (cp *copier) copy(source, dest string) bool {
	cp.source, cp.dest, cp.complete, cp.dirs, cp.destDir = source, dest, true, cp.dirs[:0], fileID{}
	w := walk.Walker{
		Process: cp.c.Process, Follow: cp.follow, OneFileSystem: cp.oneFileSystem,
		Visit: cp.visit, Leave: cp.leave, Fail: cp.unreachable,
	}
	_ = w.Walk(source) // the functions report for themselves
	return cp.complete
}

func (cp *copier) failf(format string, args ...any) {
	cp.c.Failf(format, args...)
	cp.complete = false
}

func (cp *copier) failOn(err error, action, name string) bool {
	cp.complete = cp.complete && err == nil
	return failOn(cp.c, err, action, name)
}

func (cp *copier) unreachable(n *walk.Node, err error) error {
	switch {
	case errors.Is(err, walk.ErrLoop):
		cp.failf("cannot copy cyclic symbolic link %s", tool.Quote(n.Path))
	case n.IsDir():
		cp.failOn(err, "cannot access", n.Path)
	default:
		cp.failOn(err, "cannot stat", n.Path)
	}
	return nil
}

func (cp *copier) visit(n *walk.Node) error {
	info, err := statNode(n, cp.follow)
	if cp.failOn(err, "cannot stat", n.Path) {
		return fs.SkipDir
	}
	j := job{from: n.Path, to: cp.dest, info: info, top: n.Depth == 0, followed: cp.follow.At(n.Depth)}
	if !j.top {
		j.to = join(cp.dirs[n.Depth-1].to, n.Name)
	}
	switch {
	case n.IsDir() && !cp.recursive && cp.installing:
		cp.failf("omitting directory %s", tool.Quote(j.from))
	case n.IsDir() && !cp.recursive:
		cp.failf("-r not specified; omitting directory %s", tool.Quote(j.from))
	case n.IsDir() && idOf(info) == cp.destDir:
		cp.failf("cannot copy a directory, %s, into itself, %s", tool.Quote(cp.source), tool.Quote(cp.dest))
	case !cp.clearWay(&j):
	case cp.moving && j.top && cp.settleByRename(&j):
	case n.IsDir():
		if cp.enter(j) {
			return nil
		}
	case cp.copyLeaf(&j):
		cp.remember(&j)
	default:
		cp.restoreBackup(&j)
	}
	return fs.SkipDir
}

// settleByRename moves a file. It returns false if it must be copied instead.
func (cp *copier) settleByRename(j *job) bool {
	c := cp.c
	switch err := c.Rename(j.from, j.to); {
	case err == nil:
		cp.announce("renamed ", j)
		cp.remember(j)
		cp.complete = false
		return true
	case errors.Is(err, vfs.EINVAL):
		cp.failf("cannot move %s to a subdirectory of itself, %s", tool.Quote(j.from), tool.Quote(j.to))
	case !errors.Is(err, vfs.EXDEV):
		cp.failOn(err, "cannot move "+tool.Quote(j.from)+" to", j.to)
	default:
		remove := c.Unlink
		if j.info.IsDir() {
			remove = c.Rmdir
		}
		if err := remove(j.to); err != nil && !isMissing(err) {
			cp.failf("inter-device move failed: %s to %s; unable to remove target: %v", tool.Quote(j.from), tool.Quote(j.to), err)
			break
		}
		j.exists = false
		return false
	}
	cp.restoreBackup(j)
	return true
}

func (cp *copier) restoreBackup(j *job) {
	if j.backup != "" {
		cp.failOn(cp.c.Rename(j.backup, j.to), "cannot un-backup", j.to)
	}
}

func (cp *copier) remember(j *job) {
	if j.top && cp.made != nil {
		cp.c.Must(mapEntryCost + len(j.to))
		cp.made[j.to] = idOf(j.info)
	}
}

func (cp *copier) announce(verb string, j *job) {
	if !cp.verbose {
		return
	}
	out := cp.c.Stdout
	out.Printf("%s%s -> %s", verb, tool.Quote(j.from), tool.Quote(j.to))
	if j.backup != "" {
		out.Printf(" (backup: %s)", tool.Quote(j.backup))
	}
	out.PutByte('\n')
}

// newMode returns the mode to create a copy with.
func (cp *copier) newMode(info *vfs.Info) fs.FileMode {
	switch {
	case cp.defaultModes && info.IsDir():
		return 0o777
	case cp.defaultModes:
		return 0o666
	case info.IsDir():
		return info.Mode & (fs.ModePerm | fs.ModeSticky)
	}
	return info.Mode.Perm()
}

func (cp *copier) enter(j job) bool {
	c := cp.c
	dir := pendingDir{job: j}
	if !j.exists {
		mode := cp.newMode(j.info) &^ c.Umask
		err := withoutUmask(c, func() error { return c.Mkdir(j.to, mode|0o700) })
		if cp.failOn(err, "cannot create directory", j.to) {
			return false
		}
		dir.widened = mode&0o700 != 0o700
		if cp.moving && cp.verbose {
			c.Stdout.Printf("created directory %s\n", tool.Quote(j.to))
		} else {
			cp.announce("", &j)
		}
	}
	if j.top {
		top, _ := c.Stat(j.to) // it was just made, or seen
		cp.destDir = idOf(&top)
	}
	cp.dirs = append(cp.dirs, dir)
	return true
}

func (cp *copier) leave(n *walk.Node) error {
	dir := &cp.dirs[n.Depth]
	if dir.widened {
		cp.failOn(cp.c.Chmod(dir.to, cp.newMode(dir.info)&^cp.c.Umask), "setting permissions for", dir.to)
	}
	cp.keepAttributes(dir.to, dir.info)
	cp.dirs = cp.dirs[:n.Depth]
	return nil
}

// copyLeaf copies what is not a directory.
func (cp *copier) copyLeaf(j *job) bool {
	c := cp.c
	if cp.moving {
		cp.announce("copied ", j)
	} else {
		cp.announce("", j)
	}
	earlier, isCopied := cp.copies[idOf(j.info)]
	switch mode := j.info.Mode; {
	case isCopied:
		return cp.makeLink(j, earlier, "hard", true, func(name string) error { return c.Link(earlier, name) })
	case cp.linkKind == "link":
		return cp.makeLink(j, j.from, "hard", cp.removeIfBad || cp.clobber == "interactive",
			func(name string) error { return hardLink(c, j.from, name, j.followed) })
	case cp.linkKind == "symbolic-link":
		if !strings.HasPrefix(j.from, "/") && !sameEntry(c, baseOf(j.to), j.to) {
			cp.failf("%s: can make relative symbolic links only in current directory", tool.QuoteIfNeeded(j.to))
			return false
		}
		return cp.makeLink(j, j.from, "symbolic", cp.removeIfBad, func(name string) error { return c.Symlink(j.from, name) })
	case isLink(mode):
		target, err := c.Readlink(j.from)
		if cp.failOn(err, "cannot read symbolic link", j.from) || cp.failOn(c.Symlink(target, j.to), "cannot create symbolic link", j.to) {
			return false
		}
	case mode.IsRegular() || cp.readSpecial:
		if !cp.copyContents(j) {
			return false
		}
	case mode&fs.ModeNamedPipe != 0:
		if cp.failOn(c.Mkfifo(j.to, cp.newMode(j.info)), "cannot create fifo", j.to) {
			return false
		}
	default:
		return !cp.failOn(vfs.EPERM, "cannot create special file", j.to)
	}
	if cp.keep&keepLinks != 0 && (j.info.Links > 1 || j.followed) {
		if cp.copies == nil {
			cp.copies = map[fileID]string{}
		}
		c.Must(mapEntryCost + len(j.to))
		cp.copies[idOf(j.info)] = j.to
	}
	cp.keepAttributes(j.to, j.info)
	return true
}

func (cp *copier) makeLink(j *job, target, kind string, force bool, create func(name string) error) bool {
	err := create(j.to)
	if force && errors.Is(err, vfs.EEXIST) {
		err = replace(cp.c, j.to, create)
	}
	return err == nil || !cp.failOn(err, "cannot create "+kind+" link "+tool.Quote(j.to)+" to", target)
}

func (cp *copier) keepAttributes(path string, info *vfs.Info) {
	c := cp.c
	mode := info.Mode & filemode.All
	if cp.keep&keepTimes != 0 {
		cp.failOn(c.Chtimes(path, info.Atime, info.Mtime, !isLink(info.Mode)), "preserving times for", path)
	}
	// Only root may give a file away, so a refusal is no failure.
	if cp.keep&keepOwner != 0 && c.Chown(path, info.UID, info.GID, !isLink(info.Mode)) != nil {
		mode = mode.Perm()
	}
	if cp.keep&keepMode != 0 && !isLink(info.Mode) {
		cp.failOn(c.Chmod(path, mode), "preserving permissions for", path)
	}
}
