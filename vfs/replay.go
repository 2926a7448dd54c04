package vfs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// replay makes the changes of a detached layer in another filesystem, whose own rules judge each step.
type replay struct {
	ctx      context.Context
	mount    *mount
	from, to *FS
	reasons  map[string]string // why a path is skipped
}

// A file is written as a draft and then renamed. The draft's name depends only
// on the file's, so that a second attempt clears what the first has left.
const draftPrefix = ".whelk-draft-"

func draftOf(file string) string {
	dir, name := path.Split(file)
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s%s%x", dir, draftPrefix, sum[:8])
}

func isDraft(c Change) bool {
	return c.Kind == Deleted && strings.HasPrefix(path.Base(c.Path), draftPrefix)
}

func (r *replay) origin(path string) string {
	return cmp.Or(strings.TrimPrefix(path[len(r.mount.Path):], "/"), ".")
}

// wanted returns the file that a change leaves at its path, or nil.
func (r *replay) wanted(c Change) *node {
	if c.Kind == Deleted {
		return nil
	}
	n, _ := r.from.lookup(c.Path, false)
	return n
}

// skip notes an error that concerns one path only, and returns any other.
func (r *replay) skip(path string, err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		if r.reasons[path] = refusal.Rule; refusal.Flag != "" {
			r.reasons[path] += "; allow it with " + refusal.Flag
		}
		return nil
	} else if errors.Is(err, ENOTEMPTY) {
		r.reasons[path] = "the directory is not empty"
		return nil
	}
	return err
}

// run makes changes that are sorted by path. Directories get their modes last, since those may forbid writing.
func (r *replay) run(changes []Change) error {
	backward := slices.Clone(changes)
	slices.Reverse(backward)
	for _, pass := range [...]struct {
		changes []Change
		step    func(path string, wanted *node) error
	}{{backward, r.clear}, {changes, r.put}, {backward, r.protect}} {
		for _, c := range pass.changes {
			if err := r.ctx.Err(); err != nil {
				return err
			} else if _, skipped := r.reasons[c.Path]; skipped {
				continue
			}
			wanted := r.wanted(c)
			if wanted == nil && c.Kind != Deleted {
				return wrap("apply", c.Path, ENOENT)
			}
			if err := r.skip(c.Path, pass.step(c.Path, wanted)); err != nil {
				return err
			}
		}
	}
	return nil
}

// reaches reports whether real directories lead to a path, so that nothing is done through a link.
func (r *replay) reaches(file string) bool {
	dir := path.Dir(file)
	resolved, err := r.to.Realpath(dir + "/")
	return err == nil && resolved == dir
}

// clear removes what a rename cannot replace.
func (r *replay) clear(path string, wanted *node) error {
	switch info, err := r.to.Lstat(path); {
	case vanished(err) || !r.reaches(path):
		return nil
	case err != nil || wanted != nil && wanted.isDir() == info.IsDir():
		return err
	case info.IsDir():
		return r.to.Rmdir(path)
	}
	return r.to.Unlink(path)
}

func (r *replay) put(file string, n *node) error {
	switch {
	case n == nil:
		return nil
	case !r.reaches(file):
		r.reasons[file] = cmp.Or(r.reasons[path.Dir(file)], "its directory is gone")
		return nil
	case n.isDir():
		return r.to.MkdirAll(file, n.mode.Perm()|0o700)
	case n.origin != "": // only its mode has changed
		if info, err := r.to.Lstat(file); err != nil || info.Mode.Type() != n.mode.Type() {
			r.reasons[file] = "the host's file is gone"
			return nil
		}
		return r.to.Chmod(file, n.mode)
	}
	draft := draftOf(file)
	err := r.to.Unlink(draft)
	switch {
	case err != nil && !errors.Is(err, ENOENT):
		return err
	case n.isSymlink():
		err = r.to.Symlink(n.target, draft)
	case n.mode.IsRegular():
		err = r.write(draft, n)
	default:
		err = r.to.Mknod(draft, fs.ModeNamedPipe|n.mode&permissions, 0, 0)
	}
	if err == nil {
		err = r.to.Rename(draft, file)
	}
	if err != nil {
		_ = r.to.Unlink(draft) // it may not have been made
	}
	return err
}

func (r *replay) write(path string, n *node) error {
	data, err := n.loadedContent()
	if err != nil {
		return wrap("read", path, err)
	}
	file, err := r.to.OpenFile(path, WriteOnly|Create|Exclusive, 0o600)
	if err != nil {
		return err
	}
	diffContents(&content{}, data, func(start int64, _, b *block) {
		b.extents(start, data.size, func(offset int64, bytes []byte) {
			if err == nil {
				_, err = file.Seek(offset, io.SeekStart)
			}
			if err == nil {
				_, err = file.Write(bytes)
			}
		})
	})
	if err = cmp.Or(err, file.Truncate(data.size), file.Close()); err != nil {
		return err
	}
	return r.to.Chmod(path, n.mode)
}

func (r *replay) protect(path string, n *node) error {
	if n == nil || !n.isDir() {
		return nil
	}
	return r.to.Chmod(path, n.mode)
}
