package vfs

import (
	"hash/fnv"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// source is what a mount shows. Its paths are clean and relative, with "." for
// the top, and its errors are bare [Errno] values. Only lstat is given a path
// that may lead through a symbolic link, to which it answers [ELOOP].
type source interface {
	lstat(path string) (attributes, error)
	readDir(path string) ([]Entry, error) // in any order
	readlink(path string) (string, error)
	open(path string, flag int, perm fs.FileMode) (handle, error)
	close() error
}

// handle is a regular file that is open in a source.
type handle interface {
	// read returns no bytes and no error at the end.
	read(p []byte, offset int64) (int, error)
	stat() (attributes, error)
	close() error
}

// hostHandle is a handle that can also write.
type hostHandle interface {
	handle
	// write returns the offset after the bytes, which [Append] decides.
	write(p []byte, offset int64) (n int, end int64, err error)
	truncate(size int64) error
}

type attributes struct {
	mode                fs.FileMode
	size, allocated     int64
	ino                 uint64
	links               int
	atime, mtime, ctime time.Time
}

// portableAttributes takes what every platform tells, and numbers the file by its path.
func portableAttributes(path string, info fs.FileInfo) attributes {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, path) // a hash never fails
	mtime := info.ModTime().UTC()
	if mtime.IsZero() {
		mtime = time.Unix(0, 0).UTC()
	}
	a := attributes{
		mode: info.Mode() & (fs.ModeType | permissions), size: info.Size(), ino: hash.Sum64()>>2 | 1<<62, links: 1,
		atime: mtime, mtime: mtime, ctime: mtime,
	}
	if info.IsDir() {
		a.size, a.links = pageSize, 2
	}
	if a.mode&fs.ModeSymlink == 0 || a.size > longestInlineLink {
		a.allocated = (a.size + pageSize - 1) / pageSize * pageSize
	}
	return a
}

// lstatStepwise implements [source] lstat on a function that would follow links on the way.
func lstatStepwise(path string, lstat func(string) (attributes, error)) (attributes, error) {
	for i := range len(path) {
		if path[i] != '/' {
			continue
		}
		switch a, err := lstat(path[:i]); {
		case err != nil:
			return attributes{}, err
		case a.mode&fs.ModeSymlink != 0:
			return attributes{}, ELOOP
		case !a.mode.IsDir():
			return attributes{}, ENOTDIR
		}
	}
	return lstat(path)
}

func portableEntries(found []fs.DirEntry, err error) ([]Entry, error) {
	if err != nil {
		return nil, toErrno(err)
	}
	list := make([]Entry, len(found))
	for i, e := range found {
		list[i] = Entry{e.Name(), e.Type()}
	}
	return list, nil
}

// holdsMoreThan reports whether a directory of the source is known to have more
// than n names, without reading much further.
func (m *mount) holdsMoreThan(origin string, n int) bool {
	dirs := m.dirs()
	if dirs == nil {
		return false
	}
	dir, err := dirs.openDir(origin, true)
	if err != nil {
		return false
	}
	defer dir.close() //nolint:errcheck // only read
	list, _ := dir.entries(n + 1)
	return len(list) > n
}

func sorted(list []Entry, err error) ([]Entry, error) {
	slices.SortFunc(list, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return list, err
}

// Open files keep a handle only up to these counts, so that scripts cannot use
// up the host's descriptors. The others open one anew for each call.
const (
	maxHandlesInTree    = 64
	maxHandlesInProcess = 512
)

var handlesInProcess atomic.Int32

// countHandles adds to both counts, and reports whether they are within their limits.
func (t *tree) countHandles(n int32) bool {
	inTree, inProcess := t.handles.Add(n), handlesInProcess.Add(n)
	return inTree <= maxHandlesInTree && inProcess <= maxHandlesInProcess
}

// sourceFile is an open file of a source.
type sourceFile struct {
	tree   *tree
	mount  *mount
	origin string
	flag   int
	ino    uint64 // to know the file again, if no handle is kept

	mu     sync.RWMutex
	kept   handle
	closed bool
}

func (t *tree) openSource(n *node, flag int, perm fs.FileMode) (*sourceFile, error) {
	return t.openSourceIn(nil, n, flag, perm)
}

func (t *tree) openSourceIn(s *sweep, n *node, flag int, perm fs.FileMode) (*sourceFile, error) {
	h, err := s.source(n.mount).open(n.origin, flag, perm)
	if err != nil {
		return nil, err
	}
	f := &sourceFile{tree: t, mount: n.mount, origin: n.origin, flag: flag &^ (Create | Exclusive | Truncate), kept: h}
	if t.countHandles(1) {
		return f, nil
	}
	a, err := h.stat()
	if closeErr := f.dropHandle(); err == nil {
		err = closeErr
	}
	f.ino = a.ino
	return f, err
}

func (f *sourceFile) dropHandle() error {
	h := f.kept
	if h == nil {
		return nil
	}
	f.kept = nil
	f.tree.countHandles(-1)
	return h.close()
}

func (f *sourceFile) use(run func(handle) error) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	switch {
	case f.closed:
		return EBADF
	case f.kept != nil:
		return run(f.kept)
	}
	// The file may have been moved or replaced, which only a handle could have survived.
	if a, err := f.mount.source.lstat(f.origin); err != nil || a.ino != f.ino || !a.mode.IsRegular() {
		return ESTALE
	}
	h, err := f.mount.source.open(f.origin, f.flag, 0)
	if err != nil {
		return err
	}
	err = run(h)
	if closeErr := h.close(); err == nil {
		err = closeErr
	}
	return err
}

func (f *sourceFile) read(p []byte, offset int64) (n int, err error) {
	err = f.use(func(h handle) error {
		n, err = h.read(p, offset)
		return err
	})
	return n, err
}

func (f *sourceFile) ReadAt(p []byte, offset int64) (int, error) {
	return readFull(func(p []byte, offset int64) (int, error) {
		n, err := f.read(p, offset)
		if n == 0 && err == nil {
			err = io.EOF
		}
		return n, err
	}, p, offset)
}

func (f *sourceFile) stat() (a attributes, err error) {
	err = f.use(func(h handle) error {
		a, err = h.stat()
		return err
	})
	return a, err
}

func (f *sourceFile) write(p []byte, offset int64) (n int, end int64, err error) {
	end = offset
	err = f.use(func(h handle) error {
		n, end, err = h.(hostHandle).write(p, offset)
		return err
	})
	return n, end, err
}

func (f *sourceFile) truncate(size int64) error {
	return f.use(func(h handle) error { return h.(hostHandle).truncate(size) })
}

func (f *sourceFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	return f.dropHandle()
}
