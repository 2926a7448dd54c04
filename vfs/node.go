package vfs

import (
	"io/fs"
	"strings"
	"time"
	"unsafe"
)

type nodeID = uint64

// node is an inode. Most are stored in a tree's table. A file of a mount that
// nothing has changed is described by a transient node, whose id is zero.
type node struct {
	id      nodeID
	mode    fs.FileMode
	uid     uint32
	gid     uint32
	links   int32
	entries *entry
	mount   *mount // nil outside mounts

	// origin is the path, in the mount's source, of the file that supplies
	// this one's bytes, or of the directory that lies under its entries.
	origin string
	// A directory is called name in parent. For a transient node, parent is
	// the nearest stored directory, and name the path from there.
	parent nodeID
	name   string

	epoch               epoch
	ino                 uint64
	atime, mtime, ctime time.Time
	content             content
	lazy                *lazyContent
	target              string // of a stored symbolic link
	major, minor        int32

	ownTimes    bool // the times no longer follow the origin's
	pinned      bool // a mount point, or a directory above one
	descriptors bool // see [FS.MakeDescriptorDir]
}

const (
	nodeCost = int64(unsafe.Sizeof(node{})) + 32 // with its share of the table

	longestInlineLink = 59 // ext4 keeps a target that short in the inode

	permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	charDevice  = fs.ModeDevice | fs.ModeCharDevice
)

func (n *node) isDir() bool     { return n.mode&fs.ModeDir != 0 }
func (n *node) isSymlink() bool { return n.mode&fs.ModeSymlink != 0 }
func (n *node) stored() bool    { return n.id != 0 }

// cost is what the node holds, apart from its entries.
func (n *node) cost() int64 {
	return nodeCost + int64(len(n.origin)+len(n.target)) + n.content.cost()
}

func (n *node) dev() uint64 {
	if n.mount == nil {
		return 1
	}
	return n.mount.dev
}

// sameFile reports whether two nodes of one mount are names of one file.
func (n *node) sameFile(other *node) bool {
	return n.id == other.id && (n.stored() || n.ino == other.ino)
}

// touch records a change of the content.
func (n *node) touch(now time.Time) { n.mtime, n.ctime, n.ownTimes = now, now, true }

func (n *node) describe(info *Info) {
	if n.origin != "" && n.stored() {
		n = n.refreshed()
	}
	info.Mode, info.Size = n.mode, n.content.size+int64(len(n.target))
	switch info.Allocated = n.content.allocated; {
	case n.isDir() && n.origin == "":
		info.Size, info.Allocated = pageSize, pageSize
	case len(n.target) > longestInlineLink:
		info.Allocated = pageSize
	}
	info.Dev, info.Ino, info.Links = n.dev(), n.ino, int(n.links)
	info.UID, info.GID = int(n.uid), int(n.gid)
	info.Atime, info.Mtime, info.Ctime = n.atime, n.mtime, n.ctime
	info.Major, info.Minor = int(n.major), int(n.minor)
}

// store puts a new node, which the caller has charged for, in the table.
func (t *tree) store(n *node) {
	t.lastID++
	n.id, n.epoch = t.lastID, t.epoch.Load()
	if n.ino == 0 {
		n.ino = n.id
		if n.mount != nil {
			n.ino += firstMountIno
		}
	}
	t.nodes.set(n.epoch, n.id, n)
}

// edit returns a stored node in a form that may be changed. Pointers to it
// that were obtained earlier may be stale from then on.
func (t *tree) edit(id nodeID) *node {
	n := t.nodes.get(id)
	if now := t.epoch.Load(); n.epoch != now {
		n = new(*n)
		n.epoch = now
		t.nodes.set(now, id, n)
	}
	return n
}

// discard frees a node that has no name and is not open.
func (t *tree) discard(n *node) {
	cost := n.cost()
	n.entries.each(func(e *entry) { cost += entryCost(e.name) })
	t.release(cost)
	t.nodes.set(t.epoch.Load(), n.id, nil)
	if n.mount != nil && t.aliasOf(n) == n {
		t.aliases.set(t.epoch.Load(), aliasKey(n), nil)
	}
}

// nameCost is what [tree.setEntry] needs to have been charged.
func nameCost(dir *node, name string) int64 {
	if dir.entries.find(name) != nil {
		return 0
	}
	return entryCost(name)
}

// setEntry makes name, in an editable directory, lead to an editable node.
func (t *tree) setEntry(dir *node, name string, n *node) {
	name = strings.Clone(name) // or it would pin the whole path
	dir.entries = dir.entries.with(t.epoch.Load(), name, n.id)
	if n.isDir() {
		n.parent, n.name = dir.id, name
	}
}

// clearEntry takes a name out of an editable directory.
func (t *tree) clearEntry(dir *node, name string) error {
	if dir.origin == "" || !dir.mount.has(joinOrigin(dir.origin, name)) {
		if dir.entries.find(name) != nil {
			dir.entries = dir.entries.without(t.epoch.Load(), name)
			t.release(entryCost(name))
		}
		return nil
	}
	if err := t.charge(nameCost(dir, name)); err != nil {
		return err
	}
	dir.entries = dir.entries.with(t.epoch.Load(), strings.Clone(name), whiteout)
	return nil
}

// unlinked accounts for a name of n that an editable directory has lost.
func (t *tree) unlinked(dir, n *node, now time.Time) {
	if n.isDir() && dir.links > 2 {
		dir.links--
	}
	if !n.stored() {
		return
	}
	if n.isDir() || n.links <= 1 {
		if !t.open.holds(n.id) {
			t.discard(n)
			return
		}
		if t.orphans == nil {
			t.orphans = map[nodeID]struct{}{}
		}
		t.orphans[n.id] = struct{}{}
	}
	n = t.edit(n.id)
	if n.ctime, n.links = now, n.links-1; n.isDir() {
		n.links = 0
	}
}
