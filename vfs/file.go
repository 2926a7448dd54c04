package vfs

import (
	"io"
	"io/fs"
	"sync"
)

// File is an open file with an offset. It is safe for concurrent use.
type File struct {
	tree       *tree
	path       string
	flag       int
	kind       fs.FileMode
	privileged bool
	transient  *node       // what was opened, if that was not stored
	source     *sourceFile // nil unless it was opened in a mount's source
	id         nodeID      // guarded by tree.mu

	mu     sync.RWMutex
	offset int64
	closed bool
}

func (f *File) reads() bool  { return f.flag&WriteOnly == 0 }
func (f *File) writes() bool { return f.flag&(WriteOnly|ReadWrite) != 0 }

// access returns the permissions that opening the file takes.
func (f *File) access() (want Access) {
	if f.reads() {
		want = Read
	}
	if f.writes() || f.flag&Truncate != 0 {
		want |= Write
	}
	return want
}

func (f *File) onHost() bool { return f.transient != nil && f.transient.writesThrough() }

// usable checks that the file's bytes can be reached in a way that its flags allow.
func (f *File) usable(allowed bool) error {
	switch {
	case f.closed || !allowed:
		return EBADF
	case f.kind.IsDir():
		return EISDIR
	case !f.kind.IsRegular():
		return EINVAL
	}
	return nil
}

// Read reads at the offset, and moves it. At the end it returns [io.EOF].
func (f *File) Read(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.read(p, f.offset)
	f.offset += int64(n)
	return n, err
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, wrap("read", f.path, EINVAL)
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	return readFull(f.read, p, offset)
}

func readFull(read func([]byte, int64) (int, error), p []byte, offset int64) (total int, err error) {
	for n := 0; total < len(p) && err == nil; total += n {
		n, err = read(p[total:], offset+int64(total))
	}
	return total, err
}

func (f *File) read(p []byte, offset int64) (n int, err error) {
	if err := f.usable(f.reads()); err != nil || len(p) == 0 {
		return 0, wrap("read", f.path, err)
	}
	n, inMemory, err := f.readMemory(p, offset)
	if !inMemory {
		n, err = f.source.read(p, offset)
	}
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, wrap("read", f.path, err)
}

func (f *File) readMemory(p []byte, offset int64) (n int, inMemory bool, err error) {
	t := f.tree
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.closed {
		return 0, true, EBADF
	}
	stored := t.nodes.get(f.id)
	if stored == nil || stored.origin != "" {
		return 0, false, nil
	}
	return stored.content.readAt(p, offset), true, nil
}

// Write writes at the offset, or with [Append] at the end, and moves the offset.
func (f *File) Write(p []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.usable(f.writes()); err != nil || len(p) == 0 {
		return 0, wrap("write", f.path, err)
	}
	if f.onHost() {
		n, f.offset, err = f.source.write(p, f.offset)
		return n, wrap("write", f.path, err)
	}
	err = f.edit("write", func(stored *node) error {
		t := f.tree
		if err := t.copyData(stored, maxFileSize); err != nil {
			return err
		}
		offset, size := f.offset, int64(len(p))
		if f.flag&Append != 0 {
			offset = stored.content.size
		}
		if offset > maxFileSize-size {
			return EFBIG
		}
		if err := t.charge(stored.content.growth(offset, size)); err != nil {
			return err
		}
		stored.content.writeAt(stored.epoch, p, offset)
		t.written(stored, f.privileged)
		n, f.offset = len(p), offset+size
		return nil
	})
	return n, err
}

func (f *File) edit(op string, run func(*node) error) error {
	return f.tree.update(op, f.path, func() error {
		if f.tree.closed {
			return EBADF
		}
		return run(f.tree.edit(f.id))
	})
}

func (t *tree) written(n *node, privileged bool) {
	if n.touch(t.now()); !privileged {
		n.dropPrivileges()
	}
}

// Share makes f, which is empty, a copy of source that keeps its holes, in
// constant time. It reports false, and does nothing, unless both are in memory.
// The copy is charged in full, so that no later write to either adds to it.
func (f *File) Share(source *File) (shared bool, err error) {
	if source.tree != f.tree || !source.reads() || !f.writes() || source.kind|f.kind != 0 {
		return false, nil
	}
	t := f.tree
	err = t.update("write", f.path, func() error {
		from, to := t.nodes.get(source.id), t.nodes.get(f.id)
		if from == nil || to == nil || from.origin != "" || to.origin != "" || from.lazy != nil || to.content.size > 0 {
			return nil
		}
		if err := t.charge(from.content.cost()); err != nil {
			return err
		}
		to = t.edit(f.id)
		to.content, shared = from.content, true
		t.written(to, f.privileged)
		t.epoch.Store(lastEpoch.Add(1)) // as after a fork, a block is copied before it changes
		return nil
	})
	return shared, err
}

// Truncate sets the size. What it adds reads as zeros and takes no memory.
func (f *File) Truncate(size int64) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	err := f.usable(true)
	switch {
	case f.closed:
	case err != nil || size < 0 || !f.writes():
		err = EINVAL
	case size > maxFileSize:
		err = EFBIG
	case f.onHost():
		err = f.source.truncate(size)
	default:
		return f.edit("truncate", func(n *node) error { return f.tree.truncate(n, size, f.privileged) })
	}
	return wrap("truncate", f.path, err)
}

func (t *tree) truncate(n *node, size int64, privileged bool) error {
	if err := t.copyData(n, size); err != nil {
		return err
	}
	before := n.content.cost()
	n.content.truncate(n.epoch, size)
	n.lazy = nil
	t.release(before - n.content.cost())
	t.written(n, privileged)
	return nil
}

// Seek implements [io.Seeker].
func (f *File) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	switch {
	case f.closed:
		err = EBADF
	case !f.kind.IsRegular() && !f.kind.IsDir():
		err = ESPIPE
	case whence == io.SeekCurrent:
		offset += f.offset
	case whence == io.SeekEnd:
		var info Info
		err = f.stat(&info)
		offset += info.Size
	case whence != io.SeekStart:
		err = EINVAL
	}
	if err == nil && (offset < 0 || offset > maxFileSize) {
		err = EINVAL
	}
	if err != nil {
		return 0, wrap("seek", f.path, err)
	}
	f.offset = offset
	return offset, nil
}

// Type returns the type bits of the file's mode, without asking the host.
func (f *File) Type() fs.FileMode { return f.kind }

// Stat describes the file, even if it has lost its name.
func (f *File) Stat() (info Info, err error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	err = f.stat(&info)
	return info, wrap("stat", f.path, err)
}

func (f *File) stat(info *Info) error {
	t := f.tree
	t.mu.RLock()
	defer t.mu.RUnlock()
	switch {
	case f.closed || t.closed:
		return EBADF
	case f.id != 0:
		t.nodes.get(f.id).describe(info)
	case f.source == nil:
		f.transient.describe(info)
	default:
		n := *f.transient
		attributes, err := f.source.stat()
		if err != nil {
			return err
		}
		n.take(attributes)
		n.describe(info)
	}
	return nil
}

// Close closes the file, and frees it if it has no name left.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return wrap("close", f.path, EBADF)
	}
	f.closed = true
	t := f.tree
	t.mu.RLock()
	_, orphan := t.orphans[f.id]
	last := t.open.remove(f)
	t.mu.RUnlock()
	f.transient.recycle()
	if f.transient = nil; orphan && last {
		t.mu.Lock()
		if !t.closed {
			delete(t.orphans, f.id)
			t.discard(t.nodes.get(f.id))
		}
		t.mu.Unlock()
	}
	if f.source != nil {
		return wrap("close", f.path, f.source.Close())
	}
	return nil
}
