package vfs

import (
	"cmp"
	"fmt"

	"github.com/whelk-sh/whelk/internal/snapshot"
)

// Export serves package whelk, which stores snapshots. The records of s say how
// it differs from image, a snapshot without mounts that it descends from. Export
// makes the records of since into those, in time that grows only with the difference.
func (s *Snapshot) Export(edit *snapshot.Edit, image, since *Snapshot) (err error) {
	image.index()
	x := exporter{edit, s, image}
	diffTries(since.nodes, s.nodes, func(id nodeID, was, now *node) {
		if err == nil {
			err = x.node(id, was, now)
		}
	})
	diffEntries(since.bases, s.bases, func(path string, now *entry) {
		key, value := snapshot.Base.Key(), snapshot.Encoder{}
		if key.String(path); now == nil {
			edit.Delete(key)
			return
		}
		value.Uint(now.id)
		edit.Put(key, value)
	})
	return err
}

type exporter struct {
	*snapshot.Edit
	from, image *Snapshot
}

func keyOf(kind snapshot.Kind, numbers ...uint64) snapshot.Encoder {
	key := kind.Key()
	key.Uint(numbers...)
	return key
}

func (x exporter) node(id nodeID, was, now *node) error {
	// A file that is gone or is the image's has no records, and no content to compare.
	original := x.image.nodes.get(id)
	blank := &node{}
	if original != nil {
		blank.entries = original.entries
	}
	var contents [2]*content
	for i, n := range [...]**node{&was, &now} {
		if *n == nil || *n == original {
			*n = blank
		}
		var err error
		if contents[i], err = (*n).loadedContent(); err != nil {
			return fmt.Errorf("a lazy file cannot be loaded: %w", err)
		}
	}
	if now == blank {
		x.Delete(keyOf(snapshot.File, id))
	} else {
		x.Put(keyOf(snapshot.File, id), x.record(now, contents[1].size).encode())
	}
	diffContents(contents[0], contents[1], func(start int64, a, b *block) {
		a.extents(start, contents[0].size, func(offset int64, _ []byte) { x.Delete(keyOf(snapshot.Extent, id, uint64(offset))) })
		b.extents(start, contents[1].size, func(offset int64, data []byte) { x.Put(keyOf(snapshot.Extent, id, uint64(offset)), data) })
	})
	diffEntries(was.entries, now.entries, func(name string, e *entry) { x.name(id, name, blank.entries.find(name), e) })
	return nil
}

func (x exporter) record(n *node, size int64) *fileRecord {
	r := &fileRecord{node: *n, path: x.image.paths[n.id]}
	if r.content.size = size; n.origin != "" || !n.mode.IsRegular() {
		r.content.size = 0
	}
	if r.path != "" {
		r.role = ofImage
	}
	if n.ino == n.id || n.ino == n.id+firstMountIno {
		r.ino = 0
	}
	m := n.mount
	if m == nil {
		return r
	}
	r.mountRoot, r.aliased = m.root, *cmp.Or(x.from.aliases.get(aliasKey(n)), new(nodeID)) == n.id
	if m.root == n.id {
		if r.role, r.path, r.hostDir = otherRoot, m.Path, m.HostDir; m.Mode == CopyOnWrite {
			r.role = overlayRoot
		}
	}
	return r
}

func (x exporter) name(dir nodeID, name string, original, now *entry) {
	key, value := keyOf(snapshot.Name, dir), snapshot.Encoder{}
	switch key.String(name); {
	case now == original || now != nil && original != nil && now.id == original.id:
		x.Delete(key)
		return
	case now == nil:
		value.Uint(toNothing)
	case now.id == whiteout:
		value.Uint(toWhiteout)
	default:
		value.Uint(toFile, now.id)
	}
	x.Put(key, value)
}

// loadedContent returns a node's content, which for a lazy file it first loads.
func (n *node) loadedContent() (*content, error) {
	if n.lazy == nil {
		return &n.content, nil
	}
	return &n.lazy.content, n.lazy.fill()
}
