package vfs

import (
	"errors"
	"strings"
	"sync"
)

// This file joins the stored nodes under a mount to the source beneath them.
// A file is stored when something first changes it, and its bytes are copied
// only when something writes to it.

func joinOrigin(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// origin returns the path of the place in its mount's source.
func (at place) origin() string {
	if at.dir.origin == "" {
		return at.name
	}
	return joinOrigin(at.dir.origin, at.name)
}

// fromSource returns the file at a path below dir that no entry covers.
func (t *tree) fromSource(s *sweep, dir *node, path string) (*node, error) {
	m, origin := dir.mount, joinOrigin(dir.origin, path)
	if parent, _, _ := cutLast(origin); m.hidesContent(parent) {
		return nil, ENOENT
	}
	attributes, err := s.source(m).lstat(origin)
	if err != nil {
		if vanished(err) && dir.stored() && !strings.Contains(path, "/") {
			err = ENOENT // the host has put something else in the directory's place
		}
		return nil, err
	}
	n := t.transient(dir, origin, path, attributes)
	if !n.isDir() && n.links > 1 {
		if alias := t.aliasOf(n); alias != nil && t.guardSecret(n) == nil {
			return alias, nil
		}
	}
	return n, nil
}

// spareNodes spares a walk of the host from making garbage for every file.
var spareNodes = sync.Pool{New: func() any { return new(node) }}

// recycle gives up the only reference to a node, if it is transient.
func (n *node) recycle() {
	if n != nil && !n.stored() {
		n.mount = nil
		spareNodes.Put(n)
	}
}

func (t *tree) transient(dir *node, origin, path string, a attributes) *node {
	n := spareNodes.Get().(*node)
	*n = node{mount: dir.mount, origin: origin, parent: dir.id, name: path, ino: a.ino, uid: t.owner.uid, gid: t.owner.gid}
	if !dir.stored() {
		n.parent, n.name = dir.parent, origin[len(dir.origin)-len(dir.name):]
	}
	n.take(a)
	return n
}

func (n *node) take(a attributes) {
	n.mode, n.links = a.mode, int32(a.links)
	n.content.size, n.content.allocated = a.size, a.allocated
	n.atime, n.mtime, n.ctime = a.atime, a.mtime, a.ctime
}

// refreshed returns a copy of a stored node with what still comes from its origin.
func (n *node) refreshed() *node {
	a, err := n.mount.source.lstat(n.origin)
	if err != nil || a.mode.Type() != n.mode.Type() {
		return n
	}
	fresh := *n
	fresh.content.size, fresh.content.allocated = a.size, a.allocated
	if n.mount.Mode != CopyOnWrite {
		fresh.take(a)
	} else if !n.ownTimes {
		if fresh.atime, fresh.mtime = a.atime, a.mtime; a.ctime.After(n.ctime) {
			fresh.ctime = a.ctime
		}
	}
	return &fresh
}

// aliasOf returns the stored copy of a file that has several names in the
// source, so that a change through one name shows through the others.
func (t *tree) aliasOf(n *node) *node {
	if id := t.aliases.get(aliasKey(n)); id != nil {
		if alias := t.nodes.get(*id); alias != nil && alias.mount == n.mount && alias.ino == n.ino {
			return alias
		}
	}
	return nil
}

func aliasKey(n *node) uint64 { return n.ino ^ n.mount.dev<<56 }

// own returns a node in a form that may be changed. If it was transient, it
// and the directories above it are stored first.
func (t *tree) own(n *node) (*node, error) {
	if n.stored() {
		return t.edit(n.id), nil
	}
	owned := t.edit(n.parent)
	for name := range strings.SplitSeq(n.name, "/") {
		next, err := t.child(owned, name)
		switch {
		case err != nil:
			return nil, err
		case next.stored():
			next = t.edit(next.id)
		default:
			if err := t.copyUp(owned, next); err != nil {
				return nil, err
			}
		}
		owned = next
	}
	if owned.mode.Type() != n.mode.Type() { // the host has just replaced it
		return nil, ENOENT
	}
	return owned, nil
}

// copyUp stores a transient node that lies directly in an editable directory.
func (t *tree) copyUp(dir, n *node) (err error) {
	name := n.name
	t.noteBase(n)
	if n.isSymlink() {
		if n.target, err = n.readlink(); err != nil {
			return err
		}
		n.origin, n.content.size = "", 0
	}
	if err := t.charge(n.cost() + entryCost(name)); err != nil {
		return err
	}
	n.origin, n.name = strings.Clone(n.origin), ""
	t.store(n)
	t.setEntry(dir, name, n)
	if !n.isDir() && n.links > 1 {
		t.aliases.set(n.epoch, aliasKey(n), new(n.id))
	}
	t.open.adopt(n)
	return nil
}

// copyData brings up to limit bytes of an editable file into memory, and cuts
// its tie to the source.
func (t *tree) copyData(n *node, limit int64) error {
	if n.origin == "" {
		return nil
	}
	var data content
	if limit > 0 {
		file, err := t.openSource(n, ReadOnly, 0)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // only read
		attributes, err := file.stat()
		if err != nil {
			return err
		}
		size := min(limit, attributes.size)
		reserved := min(size, blockSize) + (size-1)/blockSize*blockCost
		if err := t.charge(reserved); err != nil {
			return err
		}
		if err := data.fill(n.epoch, file, size); err != nil {
			t.release(reserved)
			return err
		}
		t.release(reserved - data.cost())
	}
	t.release(int64(len(n.origin)))
	n.content, n.origin = data, ""
	return nil
}

// vanished reports whether an error of a source means that the path leads to nothing.
func vanished(err error) bool {
	return errors.Is(err, ENOENT) || errors.Is(err, ENOTDIR) || errors.Is(err, ELOOP)
}

// has reports whether the source may hold a path.
func (m *mount) has(origin string) bool {
	_, err := m.source.lstat(origin)
	return !vanished(err)
}
