package vfs

import (
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// FS is a view of a tree of files. Paths are absolute and need not be clean.
type FS struct {
	*tree
	user  user
	bound bool
	sweep *sweep // nil outside [FS.Sweep]
}

type user struct{ uid, gid uint32 }

// tree is what the views of one filesystem share.
type tree struct {
	mu    sync.RWMutex
	epoch atomic.Uint64 // atomic so that Fork is a reader
	version
	quota   Quota
	open    openFiles
	orphans map[nodeID]struct{} // open, but without a name
	handles atomic.Int32        // kept open in the sources of mounts
	closed  bool
}

// version is the part of a tree that a fork starts from.
type version struct {
	nodes   trie[node]
	aliases trie[nodeID] // see [tree.aliasOf]
	bases   *entry       // see [tree.noteBase]; by path, with fingerprints for ids
	root    nodeID
	lastID  nodeID
	usage   int64
	mounts  []*mount // never changed in place
	owner   user
	clock   func() time.Time
}

// NewMemory returns an empty filesystem. The view passes every permission
// check, and what it creates belongs to user and group 1000.
func NewMemory() *FS {
	t := &tree{version: version{owner: user{1000, 1000}, clock: time.Now, usage: nodeCost}}
	t.epoch.Store(lastEpoch.Add(1))
	now := t.now()
	root := &node{mode: fs.ModeDir | 0o755, uid: t.owner.uid, gid: t.owner.gid, links: 2, atime: now, mtime: now, ctime: now}
	t.store(root)
	t.root, root.parent = root.id, root.id
	return &FS{tree: t}
}

// As returns a view of the same files that is bound by their permissions.
func (f *FS) As(uid, gid int) *FS {
	return &FS{tree: f.tree, user: user{uint32(uid), uint32(gid)}, bound: true}
}

// Fork returns an independent copy in constant time. It has no quota.
// Only what lies in a [WriteThrough] mount stays common to both.
func (f *FS) Fork() *FS {
	f.mu.RLock()
	defer f.mu.RUnlock()
	t := &tree{version: f.version, closed: f.closed}
	epochs := lastEpoch.Add(2)
	f.epoch.Store(epochs - 1)
	t.epoch.Store(epochs)
	for id := range f.orphans {
		t.discard(t.nodes.get(id))
	}
	for _, m := range t.mounts {
		m.users.Add(1)
	}
	return &FS{tree: t, user: f.user, bound: f.bound}
}

// Close gives up the host's files and directories, and releases the quota.
// Later calls, through any view, fail with [EBADF]. Forks live on.
func (f *FS) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open.closeSources()
	var err error
	for _, m := range f.mounts {
		if m.users.Add(-1) == 0 {
			if closeErr := m.source.close(); closeErr != nil {
				err = wrap("close", m.Path, closeErr)
			}
		}
	}
	f.release(f.usage)
	f.version = version{clock: f.clock}
	f.closed, f.quota, f.orphans = true, nil, nil
	return err
}

// SetUser sets the owner of mounted files and of what an unbound view creates.
func (f *FS) SetUser(uid, gid int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.owner = user{uint32(uid), uint32(gid)}
	for _, m := range f.mounts {
		root := f.edit(m.root)
		root.uid, root.gid = f.owner.uid, f.owner.gid
	}
}

// SetClock sets where the times of changes come from.
func (f *FS) SetClock(now func() time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clock = now
}

// SetQuota charges q for what the filesystem holds now and from now on, and
// releases the previous quota. A nil q sets none.
func (f *FS) SetQuota(q Quota) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if q != nil {
		if err := q.Charge(f.usage); err != nil {
			return err
		}
	}
	if f.quota != nil {
		f.quota.Release(f.usage)
	}
	f.quota = q
	return nil
}

// Usage returns the bytes of memory that the files, their names and their
// attributes take, counting in full what is shared with forks.
func (f *FS) Usage() int64 {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.usage
}

// Mounts lists the mounts, oldest first.
func (f *FS) Mounts() []Mount {
	f.mu.RLock()
	defer f.mu.RUnlock()
	list := make([]Mount, len(f.mounts))
	for i, m := range f.mounts {
		list[i] = m.Mount
		list[i].Reveal, list[i].Hide = slices.Clone(m.Reveal), slices.Clone(m.Hide)
	}
	return list
}

func (t *tree) now() time.Time { return t.clock().UTC() }

func (t *tree) charge(bytes int64) error {
	if t.quota != nil && bytes > 0 {
		if err := t.quota.Charge(bytes); err != nil {
			return err
		}
	}
	t.usage += bytes
	return nil
}

func (t *tree) release(bytes int64) {
	if t.quota != nil && bytes > 0 {
		t.quota.Release(bytes)
	}
	t.usage -= bytes
}

// view runs an operation that changes nothing.
func (t *tree) view(op, path string, run func() error) error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return wrap(op, path, run())
}

// update runs an operation with the tree to itself.
func (t *tree) update(op, path string, run func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return wrap(op, path, run())
}

func wrap(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}
