package vfs

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"
)

// Flags for [FS.OpenFile].
const (
	ReadOnly  = 0
	WriteOnly = 1
	ReadWrite = 2
	Create    = 0x40
	Exclusive = 0x80
	Truncate  = 0x200
	Append    = 0x400
	NoFollow  = 0x20000
)

// OpenFile opens a file, which the caller closes. It also opens directories
// (to read), FIFOs and devices; for the last two only Stat and Close work.
func (f *FS) OpenFile(path string, flag int, perm fs.FileMode) (*File, error) {
	file := &File{tree: f.tree, path: path, flag: flag, privileged: f.privileged()}
	for {
		var unloaded *node
		attach := func() (err error) {
			unloaded, err = f.attach(file, path, perm)
			return err
		}
		var err error
		if flag&(WriteOnly|ReadWrite|Create|Truncate) == 0 {
			err = f.view("open", path, attach)
		} else {
			err = f.update("open", path, attach)
		}
		switch {
		case err != nil:
			return nil, err
		case unloaded == nil:
			return file, nil
		}
		if err := f.load(unloaded); err != nil {
			return nil, wrap("open", path, err)
		}
	}
}

// attach connects file to what path names, or returns a lazy file to load first.
func (f *FS) attach(file *File, path string, perm fs.FileMode) (unloaded *node, err error) {
	at, err := f.findToOpen(path, file.flag)
	if err != nil {
		return nil, err
	}
	n := at.node
	switch {
	case n == nil:
		n, err = f.create(file, at, perm&permissions)
	case n.lazy != nil && file.flag&Truncate == 0 && f.mayOpen(n, file.access()) == nil:
		return new(*n), nil
	default:
		n, err = f.openExisting(file, n)
	}
	if err != nil {
		return nil, err
	}
	if file.id, file.kind = n.id, n.mode.Type(); !n.stored() {
		file.transient = n
	}
	f.open.add(file)
	return nil, nil
}

func (f *FS) findToOpen(path string, flag int) (at place, err error) {
	if flag&Create == 0 {
		at.node, err = f.lookup(path, flag&NoFollow == 0)
		return at, err
	}
	at, err = f.locate(path, flag&(Exclusive|NoFollow) == 0)
	switch {
	case err == nil && at.slash && !at.dots():
		err = EISDIR
	case err != nil || at.node == nil:
	case flag&Exclusive != 0:
		err = EEXIST
	case at.node.isDir():
		err = EISDIR
	}
	return at, err
}

func (f *FS) create(file *File, at place, perm fs.FileMode) (n *node, err error) {
	if err := f.mayCreate(at); err != nil {
		return nil, err
	}
	if at.dir.writesThrough() {
		return f.createOnHost(file, at, perm)
	}
	n = &node{mode: perm}
	return n, f.insert(at, n)
}

func (f *FS) mayOpen(n *node, want Access) error {
	switch {
	case n.isSymlink():
		return ELOOP
	case n.isDir() && want&Write != 0:
		return EISDIR
	case n.origin != "" && !n.isDir() && !n.mode.IsRegular():
		return n.mount.refuse(n.origin, ruleSpecialFile)
	}
	return f.mayUse(n, want)
}

func (f *FS) openExisting(file *File, n *node) (_ *node, err error) {
	want := file.access()
	if err := f.mayOpen(n, want); err != nil || !n.mode.IsRegular() {
		return n, err
	}
	switch {
	case want&Write == 0:
	case n.writesThrough():
		if err := n.mount.guardChange(n); err != nil {
			return nil, err
		}
		if file.source, err = f.openSource(n, file.flag&^(Create|Exclusive), 0); err == nil {
			n.mount.claim(n.origin) // a certificate stays readable whatever is written to it
		}
		return n, err
	default:
		if n, err = f.own(n); err == nil && file.flag&Truncate != 0 {
			err = f.truncate(n, 0, file.privileged)
		}
	}
	if err == nil && n.origin != "" && want&Read != 0 {
		file.source, err = f.openSourceIn(f.sweep, n, ReadOnly, 0)
	}
	return n, err
}

// ReadFile returns all of a file. Bytes that are not in memory yet, such as
// holes, must fit in the quota for the length of the call.
func (f *FS) ReadFile(path string) ([]byte, error) {
	file, err := f.OpenFile(path, ReadOnly, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size >= math.MaxInt32 {
		return nil, wrap("read", path, EFBIG)
	}
	if quota, extra := file.unheld(info.Size); quota != nil && extra > 0 {
		if err := quota.Charge(extra); err != nil {
			return nil, wrap("read", path, err)
		}
		defer quota.Release(extra)
	}
	data := make([]byte, 0, info.Size+1)
	for {
		data = slices.Grow(data, 1)
		n, err := file.Read(data[len(data):cap(data)])
		if data = data[:len(data)+n]; errors.Is(err, io.EOF) {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// unheld returns the quota, and how many of the file's bytes it is not charged for.
func (f *File) unheld(size int64) (Quota, int64) {
	f.tree.mu.RLock()
	defer f.tree.mu.RUnlock()
	if n := f.tree.nodes.get(f.id); n != nil {
		size -= n.content.cost()
	}
	return f.tree.quota, size
}

// WriteFile creates a file, or replaces its content.
func (f *FS) WriteFile(path string, data []byte, perm fs.FileMode) error {
	file, err := f.OpenFile(path, WriteOnly|Create|Truncate, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// openFiles tracks a tree's open files. It has its own lock because readers open files too.
type openFiles struct {
	mu      sync.Mutex
	counts  map[nodeID]int
	sourced map[*File]struct{} // those that lie in a mount's source
}

func (o *openFiles) add(f *File) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if f.id != 0 {
		o.count(f.id)
	}
	if f.source != nil {
		if o.sourced == nil {
			o.sourced = map[*File]struct{}{}
		}
		o.sourced[f] = struct{}{}
	}
}

func (o *openFiles) count(id nodeID) {
	if o.counts == nil {
		o.counts = map[nodeID]int{}
	}
	o.counts[id]++
}

// remove reports whether f was the last to hold a stored node.
func (o *openFiles) remove(f *File) (last bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.sourced, f)
	count := o.counts[f.id]
	if count > 1 {
		o.counts[f.id]--
	} else {
		delete(o.counts, f.id)
	}
	return count == 1
}

// The methods below need the tree's write lock, which keeps the others out.

func (o *openFiles) holds(id nodeID) bool { return o.counts[id] > 0 }

// adopt points the open files that n was copied from at n, so they see its changes.
func (o *openFiles) adopt(n *node) {
	for f := range o.sourced {
		if f.id == 0 && f.transient.mount == n.mount && f.transient.ino == n.ino {
			f.id = n.id
			o.count(n.id)
		}
	}
}

func (o *openFiles) closeSources() {
	for f := range o.sourced {
		_ = f.source.Close() // nothing is buffered, and nobody is left to tell
	}
}
