package vfs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/snapshot"
)

// ImportOptions is what [FS.Import] needs besides the records.
type ImportOptions struct {
	// Image is what the records are differences from. It may differ from the one that they were made with.
	Image *Snapshot
	// MaxUsage is the most bytes that the files may take.
	MaxUsage int64
	// MayMove judges each path of a mount whose file the records show somewhere else.
	MayMove func(path string) error
}

// Import serves package whelk, which stores snapshots. It makes records that
// nobody need trust into a snapshot with f's mounts. exact reports that
// [Snapshot.Export] may edit those records, since it would have made the same.
func (f *FS) Import(records snapshot.Records, opts ImportOptions) (s *Snapshot, exact bool, err error) {
	opts.Image.index()
	im := &importer{tree: &tree{version: opts.Image.version}, ImportOptions: opts, exact: true}
	f.mu.RLock()
	im.mounts, im.owner, im.clock = f.mounts, f.owner, f.clock
	f.mu.RUnlock()
	im.epoch.Store(lastEpoch.Add(1))
	for _, step := range [...]struct {
		kind  snapshot.Kind
		each  func(key *snapshot.Decoder, value []byte) error
		after func() error
	}{
		{snapshot.File, im.readFile, im.placeFiles},
		{snapshot.Extent, im.readExtent, nil},
		{snapshot.Base, im.readBase, nil},
		{snapshot.Name, im.readName, im.joinTree},
	} {
		for _, r := range records[step.kind] {
			if err := step.each(snapshot.Decode(r.Key), r.Value); err != nil {
				return nil, false, err
			} else if im.usage > opts.MaxUsage {
				return nil, false, snapshot.TooLarge()
			}
		}
		if step.after != nil {
			if err := step.after(); err != nil {
				return nil, false, err
			}
		}
	}
	im.usage = im.measure()
	return &Snapshot{version: im.version}, im.exact, nil
}

type importer struct {
	*tree
	ImportOptions
	// files is by number. One that the sandbox has no place for keeps the id 0.
	files map[uint64]*fileRecord
	exact bool
}

func (im *importer) readFile(key *snapshot.Decoder, value []byte) error {
	number := key.Upto(1 << 47)
	key.Require(number != 0)
	r, err := decodeFile(value)
	if im.files == nil {
		im.files = map[uint64]*fileRecord{}
	}
	im.files[number] = r
	im.usage += r.cost()
	return cmp.Or(key.End(), err)
}

// placeFiles gives each file its mount and id. The ids are the numbers, as long as those are free.
func (im *importer) placeFiles() error {
	numbers, taken := slices.Sorted(maps.Keys(im.files)), map[nodeID]bool{}
	for _, number := range numbers {
		r := im.files[number]
		switch i := slices.IndexFunc(im.mounts, r.isRootOf); {
		case i >= 0:
			r.id, r.mount = im.mounts[i].root, im.mounts[i]
		case r.role == ofImage:
			r.id = im.Image.ids[r.path]
		}
		if r.id != 0 && taken[r.id] || r.isMountRoot() && r.mountRoot != number {
			return snapshot.Damaged("two files have one place")
		}
		if original := im.nodes.get(r.id); original != nil {
			if original.mode.Type() != r.mode.Type() {
				return snapshot.Damaged(fmt.Sprintf("%q is another type of file", r.path))
			}
			r.entries = original.entries
		}
		taken[r.id] = true
		im.exact = im.exact && (r.id == number || r.role == ordinary && number > im.Image.lastID)
	}
	for _, m := range im.mounts {
		im.lastID = max(im.lastID, m.root)
		im.exact = im.exact && taken[m.root]
	}
	for _, number := range numbers {
		if err := im.placeFile(number, im.files[number]); err != nil {
			return err
		}
	}
	return nil
}

func (r *fileRecord) isRootOf(m *mount) bool {
	return r.isMountRoot() && r.path == m.Path && r.hostDir == m.HostDir && (r.role == overlayRoot) == (m.Mode == CopyOnWrite)
}

func (im *importer) placeFile(number uint64, r *fileRecord) error {
	if r.mountRoot != 0 {
		root := im.files[r.mountRoot]
		if root == nil || !root.isMountRoot() {
			return snapshot.Damaged("a file lies in no mount")
		}
		// Other mounts hold only the way to those inside them, which is made anew.
		if r.mount = root.mount; r.mount == nil || root.role == otherRoot && r != root {
			im.exact = false
			return nil
		}
	}
	if r.id == 0 {
		if r.id = number; !im.exact {
			r.id = im.lastID + 1
		}
		im.lastID = max(im.lastID, r.id)
	}
	if r.ino == 0 {
		if r.ino = r.id; r.mount != nil {
			r.ino += firstMountIno
		}
	}
	if r.epoch = im.epoch.Load(); r.isDir() {
		r.parent = r.id
	}
	im.nodes.set(r.epoch, r.id, new(r.node))
	if r.aliased {
		im.aliases.set(r.epoch, aliasKey(&r.node), new(r.id))
		if err := im.checkMoved(&r.node); err != nil {
			return err
		}
	}
	return checkOrigin(&r.node)
}

// checkOrigin keeps the rule that no stored file reads from a secret.
func checkOrigin(n *node) error {
	if n.origin == "" || !n.mode.IsRegular() {
		return nil
	}
	m := n.mount
	if m.isSecret(n.origin, n.ino) {
		return wrap("load", m.virtualPath(n.origin), m.refuse(n.origin, ruleSecret))
	}
	if a, err := m.source.lstat(n.origin); err == ELOOP || err == nil && a.mode.Type() != 0 && !a.mode.IsDir() { //nolint:errorlint // never wrapped here
		return fmt.Errorf("the saved state reads %q from the host, where a link or special file has taken its place", m.virtualPath(n.origin))
	}
	return nil
}

// checkMoved judges a file that shows a path of its mount's source under another name.
func (im *importer) checkMoved(n *node) error {
	if n.origin == "" {
		return nil
	}
	path := n.mount.virtualPath(n.origin)
	for _, m := range im.mounts {
		if m != n.mount && within(m.Path, n.mount.Path) && (within(path, m.Path) || within(m.Path, path)) {
			return fmt.Errorf("the saved state has moved %q, which the mount at %q now covers", path, m.Path)
		}
	}
	return wrap("load", path, im.MayMove(path))
}

// file returns the record and the node that a number names. The node is nil if the file was left out.
func (im *importer) file(d *snapshot.Decoder) (*fileRecord, *node) {
	r := im.files[d.Uint()]
	if d.Require(r != nil); r == nil {
		return &fileRecord{}, nil
	}
	return r, im.nodes.get(r.id)
}

func (im *importer) readExtent(key *snapshot.Decoder, data []byte) error {
	_, n := im.file(key)
	offset, size := int64(key.Upto(maxFileSize)), int64(len(data))
	start := int(offset % extentWindow)
	key.Require(size > 0 && start%extentAlignment == 0 && start+len(data) <= extentWindow && (n == nil || offset+size <= n.content.size))
	if err := key.End(); err != nil || n == nil {
		return err
	}
	c, pages := &n.content, pagesIn(start, start+len(data))
	b := &c.first
	if offset >= blockSize {
		b = c.rest.get(uint64(offset / blockSize))
	}
	if b != nil && b.pages&(pages|pages<<1|pages>>1) != 0 {
		return snapshot.Damaged("two extents touch")
	}
	im.usage += c.growth(offset, size)
	c.writeAt(n.epoch, data, offset)
	return nil
}

func (im *importer) readBase(key *snapshot.Decoder, value []byte) error {
	d, path := snapshot.Decode(value), key.Text()
	im.bases = im.bases.with(im.epoch.Load(), path, d.Uint())
	im.usage += entryCost(path)
	return cmp.Or(key.End(), d.End())
}

func (im *importer) readName(key *snapshot.Decoder, value []byte) error {
	parent, dir := im.file(key)
	name, d := key.Text(), snapshot.Decode(value)
	key.Require(parent.isDir() && !isDots(name) && len(name) <= maxName && !strings.Contains(name, "/"))
	leads, n := d.Upto(toNothing), (*node)(nil)
	if leads == toFile {
		_, n = im.file(d)
	}
	d.Require(leads != toWhiteout || parent.origin != "")
	if err := cmp.Or(key.End(), d.End()); err != nil {
		return err
	}
	root := im.files[parent.mountRoot]
	switch {
	case root != nil && root.role == otherRoot:
		im.exact = false
		return nil
	case dir == nil:
		return fmt.Errorf("the saved state has changes under %q that need %q mounted there copy-on-write; mount it so, or apply them first", root.path, root.hostDir)
	case leads == toNothing && dir.entries.find(name) != nil:
		dir.entries = dir.entries.without(dir.epoch, name)
	case leads == toWhiteout:
		dir.entries = dir.entries.with(dir.epoch, name, whiteout)
	case n == nil: // a name that the image has lost, or a mount that the sandbox lacks
		im.exact = false
	default:
		dir.entries = dir.entries.with(dir.epoch, name, n.id)
	}
	im.usage += entryCost(name)
	return nil
}

// joinTree checks that the names make a tree, and puts the mounts in it.
func (im *importer) joinTree() error {
	if m := im.mountAt("/"); m != nil && im.nodes.get(m.root) != nil {
		im.root = m.root
	}
	names := map[nodeID]int32{im.root: 1}
	var err error
	for _, dir := range im.nodes.all() {
		dir.entries.each(func(e *entry) {
			if err == nil && e.id != whiteout {
				names[e.id]++
				err = im.checkName(dir, e, names[e.id])
			}
		})
	}
	for _, m := range im.mounts {
		if err != nil {
			break
		}
		root := im.nodes.get(m.root)
		if root != nil && im.bases.find(m.Path) == nil { // no script has changed it
			root.mode = m.rootMode
		}
		if names[m.root] == 0 {
			im.exact, err = false, im.reattach(m)
		} else if found, _ := (&FS{tree: im.tree}).lookup(m.Path, false); found != root || !im.liesAt(root, m.Path) {
			err = snapshot.Damaged("a mount is out of place")
		} else {
			im.pin(m.root)
		}
	}
	return err
}

// checkName checks the count'th name of a file.
func (im *importer) checkName(dir *node, e *entry, count int32) error {
	n := im.nodes.get(e.id)
	if n.isDir() && count > 1 {
		return snapshot.Damaged("a directory has two names")
	} else if !n.isDir() && count > n.links { // the host has added a hard link since it was counted
		n = im.edit(n.id)
		n.links = count
	}
	if n.isDir() && (n.parent != dir.id || n.name != e.name) {
		n = im.edit(n.id)
		n.parent, n.name = dir.id, e.name
	}
	switch {
	case n.mount != nil && n.mount.root == n.id:
		return nil
	case n.mount != dir.mount:
		return snapshot.Damaged("a file lies outside its mount")
	case dir.origin == "" || n.origin != joinOrigin(dir.origin, e.name):
		return im.checkMoved(n)
	}
	return nil
}
