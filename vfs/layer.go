package vfs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/whelk-sh/whelk/internal/snapshot"
)

// This file looks after the layer of a copy-on-write mount as a whole.

// fingerprint tells apart the states of a file of the host. Its lowest bit marks
// a directory, whose size and times follow its entries and so do not count.
func fingerprint(n *node) uint64 {
	e := make(snapshot.Encoder, 0, 64)
	if e.Uint(posixMode(n.mode)); !n.isDir() {
		e.Uint(uint64(n.content.size))
		e.Time(n.mtime, n.ctime)
	}
	sum := sha256.Sum256(e)
	mark := binary.LittleEndian.Uint64(sum[:]) &^ 1
	if n.isDir() {
		mark++
	}
	return mark
}

// noteBase records what a transient file is on the host, the first time that it
// is changed or removed. A file without a record was not there.
func (t *tree) noteBase(n *node) {
	if n.mount == nil || n.mount.host == nil || n.mount.Mode != CopyOnWrite {
		return
	}
	// If the quota is spent, the missing record makes [FS.Apply] refuse, which is safe.
	if path := n.mount.virtualPath(n.origin); t.bases.find(path) == nil && t.charge(entryCost(path)) == nil {
		t.bases = t.bases.with(t.epoch.Load(), path, fingerprint(n))
	}
}

// noteName is noteBase for a name that is about to be removed or replaced.
func (t *tree) noteName(at place) {
	switch n := at.node; {
	case n == nil:
	case !n.stored():
		t.noteBase(n)
	case at.dir.origin != "" && n.mount != nil && t.aliasOf(n) == n: // the host's file under another of its names
		if a, err := n.mount.source.lstat(at.origin()); err == nil && a.ino == n.ino {
			t.noteBase(t.transient(at.dir, at.origin(), at.name, a))
		}
	}
}

func (v *version) mountAt(path string) *mount {
	if i := slices.IndexFunc(v.mounts, func(m *mount) bool { return m.Path == path }); i >= 0 {
		return v.mounts[i]
	}
	return nil
}

// innermost returns the mount that a clean path lies in, or nil.
func (v *version) innermost(path string) *mount {
	for _, m := range slices.Backward(v.mounts) {
		if within(path, m.Path) {
			return m
		}
	}
	return nil
}

// ErrNoLayer matches the error for a path where no copy-on-write mount is.
var ErrNoLayer = errors.New("no directory is mounted there copy-on-write")

// Discard drops the changes under the copy-on-write mount at path, but not those of mounts inside it.
func (f *FS) Discard(path string) error {
	return f.update("discard", path, func() error {
		m := f.mountAt(path)
		if m == nil || m.Mode != CopyOnWrite {
			return ErrNoLayer
		} else if len(f.open.counts) > 0 {
			return EBUSY
		}
		fresh, err := f.freshRoot(m)
		if err != nil {
			return err
		}
		old, e := f.version, lastEpoch.Add(1)
		f.epoch.Store(e) // so that old stays as it is
		for id, n := range old.nodes.all() {
			if n.mount == m {
				f.nodes.set(e, id, nil)
			}
		}
		old.bases.each(func(base *entry) {
			if f.innermost(base.name) == m {
				f.bases = f.bases.without(e, base.name)
			}
		})
		root := old.nodes.get(m.root)
		fresh.parent, fresh.name, fresh.pinned, fresh.epoch = root.parent, root.name, true, e
		f.nodes.set(e, m.root, fresh)
		for _, inner := range f.mounts {
			if err == nil && inner != m && old.nodes.get(old.nodes.get(inner.root).parent).mount == m {
				err = f.reattach(inner)
			}
		}
		if err != nil {
			old.usage = f.usage
			f.version = old
		}
		return cmp.Or(f.resize(f.measure()), err)
	})
}

func (t *tree) freshRoot(m *mount) (*node, error) {
	attributes, err := m.source.lstat(".")
	root := &node{id: m.root, mount: m, origin: ".", uid: t.owner.uid, gid: t.owner.gid, ino: attributes.ino, epoch: t.epoch.Load()}
	root.take(attributes)
	return root, err
}

// reattach puts one of the tree's mounts, which has no name in it, at its path.
func (t *tree) reattach(m *mount) error {
	if t.nodes.get(m.root) == nil {
		root, err := t.freshRoot(m)
		if err != nil {
			return wrap("mount", m.Path, err)
		}
		t.nodes.set(root.epoch, root.id, root)
	}
	point, err := (&FS{tree: t}).makeMountPoint(m.Path)
	if err != nil {
		return wrap("mount", m.Path, err)
	}
	if point.entries != nil || !t.liesAt(point, m.Path) {
		return fmt.Errorf("a mount at %q would hide the files that the saved state has there", m.Path)
	}
	t.setEntry(t.edit(point.parent), point.name, t.edit(m.root))
	t.pin(m.root)
	return nil
}

func (t *tree) liesAt(dir *node, path string) bool {
	found, err := t.pathOf(dir)
	return err == nil && cmp.Or(found, "/") == path
}

// pin marks a mount's root and the directories above it.
func (t *tree) pin(id nodeID) {
	for {
		n := t.edit(id)
		if n.pinned = true; id == t.root {
			return
		}
		id = n.parent
	}
}
