package vfs

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// Change is a difference between a copy-on-write mount and its source.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // [Added], [Modified] or [Deleted]
}

// The kinds of [Change].
const (
	Added    = "added"
	Modified = "modified"
	Deleted  = "deleted"
)

// Changes lists how the copy-on-write mounts differ from their sources, at and
// below root, sorted by absolute path. A directory that came or went is listed
// with all that it holds. A file is modified if its type, permissions or content
// differ; times do not count. Only what was changed is looked at.
//
// So that thousands of very long paths cannot exhaust the caller, the content of
// added directories is left out once their paths outweigh [FS.Usage] by 16 MiB.
func (f *FS) Changes(root string) []Change {
	f.mu.RLock()
	defer f.mu.RUnlock()
	c := comparison{tree: f.tree, root: path.Clean(root), room: f.usage + 16<<20}
	for _, c.mount = range f.mounts {
		if top := f.nodes.get(c.mount.root); c.mount.Mode == CopyOnWrite && (top.entries != nil || top.mode != c.mount.rootMode) {
			c.compare(".", true, true, top)
		}
	}
	slices.SortFunc(c.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return c.changes
}

type comparison struct {
	tree    *tree
	mount   *mount
	root    string
	changes []Change
	room    int64 // for the paths of added files
}

// compare compares a path of the source with n, which is there now, or nil.
// shared says that the sandbox has not replaced the directory above it.
func (c *comparison) compare(origin string, mayExist, shared bool, n *node) {
	m := c.mount
	virtual := m.virtualPath(origin)
	if n != nil && n.mount != m || len(virtual) > maxPath || !within(virtual, c.root) && !within(c.root, virtual) {
		return
	}
	was, err := attributes{}, error(ENOENT)
	if mayExist {
		was, err = m.source.lstat(origin)
	}
	kind := ""
	switch {
	case n == nil && err == nil:
		kind = Deleted
	case n == nil:
	case err != nil && !n.pinned:
		if kind = Added; n.stored() {
			c.room -= int64(len(virtual))
		}
	case err == nil && c.differs(origin, was, n):
		kind = Modified
	}
	if kind != "" && within(virtual, c.root) {
		c.changes = append(c.changes, Change{virtual, kind})
	}
	wasDir := err == nil && was.mode.IsDir()
	// A directory that the host and the sandbox have each made holds the files of both.
	shared = n != nil && n.isDir() && (n.origin == origin || shared && wasDir && m.host != nil && c.tree.bases.find(virtual) == nil)
	c.compareBelow(origin, wasDir, shared, n)
}

func (c *comparison) compareBelow(origin string, wasDir, shared bool, n *node) {
	var names []string
	isDir := n != nil && n.isDir()
	if isDir && n.origin == origin {
		n.entries.each(func(e *entry) { names = append(names, e.name) })
	} else {
		// A directory that cannot be listed is reported without its content.
		var before, after []Entry
		if wasDir {
			before, _ = c.mount.source.readDir(origin)
		}
		if shared {
			before = slices.DeleteFunc(slices.Clone(before), func(e Entry) bool {
				return !strings.HasPrefix(e.Name, draftPrefix) && c.tree.bases.find(c.mount.virtualPath(joinOrigin(origin, e.Name))) == nil
			})
		}
		if isDir {
			after, _ = c.tree.list(n)
		}
		for _, e := range append(before, after...) {
			names = append(names, e.Name)
		}
		slices.Sort(names)
	}
	for _, name := range slices.Compact(names) {
		if !wasDir && c.room < 0 {
			return
		}
		var child *node
		if isDir {
			child, _ = c.tree.child(n, name)
		}
		c.compare(joinOrigin(origin, name), wasDir, shared, child)
	}
}

func (c *comparison) differs(origin string, was attributes, n *node) bool {
	old := &node{mount: c.mount, origin: origin, mode: was.mode, ino: was.ino}
	switch {
	case n.mode != was.mode:
		return true
	case n.isDir() || n.origin == origin:
		return false
	case n.isSymlink():
		before, _ := old.readlink()
		after, _ := n.readlink()
		return before != after
	case n.origin != "" || n.lazy != nil || !n.mode.IsRegular() || n.content.size != was.size:
		return true
	}
	// Comparing with a secret would confirm a guess at it.
	return c.tree.guardSecret(old) != nil || !c.sameBytes(old, &n.content)
}

func (c *comparison) sameBytes(old *node, now *content) bool {
	file, err := c.tree.openSource(old, ReadOnly, 0)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	size := min(now.size+1, 4*blockSize)
	before, after := make([]byte, size), make([]byte, size)
	for offset := int64(0); ; offset += size {
		n, err := file.ReadAt(before, offset)
		if !bytes.Equal(before[:n], after[:now.readAt(after, offset)]) {
			return false
		}
		if err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}
