package archive

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// extractor is what tar and unzip share in making files.
type extractor struct {
	c           *tool.Call
	links, dirs []deferred
}

// deferred is work on a file that waits for the end of the archive.
type deferred struct {
	path, shown string
	dev, ino    uint64
	target      string      // of a link
	mode        fs.FileMode // of a directory
	mtime       time.Time
}

// withParents calls create, and again after making the directories that it misses.
func (x *extractor) withParents(name string, create func() error) error {
	err := create()
	if errors.Is(err, vfs.ENOENT) {
		if x.c.MkdirAll(path.Dir(name), 0o777) == nil {
			err = create()
		}
	}
	return err
}

// removeOld takes away what is in a new file's way, unless that is a directory with files.
func (x *extractor) removeOld(name string) error {
	err := x.c.Unlink(name)
	if errors.Is(err, vfs.EISDIR) {
		if err = x.c.Rmdir(name); errors.Is(err, vfs.ENOTEMPTY) {
			return vfs.EEXIST
		}
	}
	return err
}

func (x *extractor) remember(list *[]deferred, d deferred) error {
	info, err := x.c.Lstat(d.path)
	if err == nil {
		x.c.Must(len(d.path) + len(d.shown) + len(d.target))
		d.path, d.shown, d.target = strings.Clone(d.path), strings.Clone(d.shown), strings.Clone(d.target)
		d.dev, d.ino = info.Dev, info.Ino
		*list = budget.Append(&x.c.Account, *list, d)
	}
	return err
}

// holdPlace makes the empty file that stands in for a symbolic link until the
// end, so that no later entry can be written through the link.
func (x *extractor) holdPlace(link deferred) error {
	file, err := x.c.OpenFile(link.path, vfs.WriteOnly|vfs.Create|vfs.Exclusive, 0)
	if err != nil {
		return err
	}
	file.Close()
	return x.remember(&x.links, link)
}

func isPlaceholder(info vfs.Info) bool { return info.Mode == 0 && info.Size == 0 }

// unchanged reports whether no later entry has taken the file's place.
func (x *extractor) unchanged(d deferred) (vfs.Info, bool) {
	x.c.Check()
	info, err := x.c.Lstat(d.path)
	return info, err == nil && info.Dev == d.dev && info.Ino == d.ino
}

// finish makes the links, and then gives the directories their modes and times.
func (x *extractor) finish(linked, fixed func(deferred, error)) {
	for _, link := range x.links {
		if info, ok := x.unchanged(link); ok && isPlaceholder(info) {
			err := x.c.Unlink(link.path)
			if err == nil {
				err = x.c.Symlink(link.target, link.path)
			}
			if err == nil {
				err = x.c.Chtimes(link.path, time.Time{}, link.mtime, false)
			}
			linked(link, err)
		}
	}
	// A directory's mode may lock out what lies below it, so that goes first.
	slices.SortStableFunc(x.dirs, func(a, b deferred) int { return len(b.path) - len(a.path) })
	for _, dir := range x.dirs {
		if info, ok := x.unchanged(dir); ok && info.IsDir() {
			err := x.c.Chtimes(dir.path, time.Time{}, dir.mtime, false)
			if mode := dir.mode | info.Mode&fs.ModeSetgid; info.Mode != fs.ModeDir|mode {
				err = cmp.Or(err, x.c.Chmod(dir.path, mode))
			}
			fixed(dir, err)
		}
	}
}

func hasDotDot(name string) bool { return strings.Contains("/"+name+"/", "/../") }
