package vfs

import (
	"io/fs"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Sweep returns a view for one pass over many files, and the function that ends
// the pass. The view keeps the last few directories of the host open, so that
// a name in one takes a single system call. Nothing about a file is remembered.
// If another program moves such a directory, the view may go on looking in it
// for a millisecond; a move through any filesystem of this package shows at once.
func (f *FS) Sweep() (view *FS, end func()) {
	s := &sweep{tree: f.tree}
	return &FS{f.tree, f.user, f.bound, s}, s.end
}

// dirSource is a source that is quicker when asked through an open directory.
type dirSource interface {
	// openDir answers [ELOOP] if a symbolic link is on the way.
	openDir(path string, toList bool) (sourceDir, error)
}

// dirs returns the mount's source, or nil if it cannot open directories.
func (m *mount) dirs() (dirs dirSource) {
	if host, ok := m.source.(*hostDir); ok {
		dirs, _ = host.source.(dirSource)
	}
	return dirs
}

// sourceDir is an open directory of a source.
type sourceDir interface {
	lstat(name string) (attributes, error)
	openToRead(name string) (handle, error)
	// entries may stop once it has enough.
	entries(enough int) ([]Entry, error)
	close() error
}

const (
	maxHeldDirs = 8
	maxHeldTime = time.Millisecond
)

// hostChanges counts the moves, removals and changes of mode of the host's
// directories. It spans filesystems, since their mounts may overlap.
var hostChanges atomic.Uint64

// changedOnHost follows a change to n that may change where paths through it lead.
func changedOnHost(n *node) {
	if n.isDir() {
		hostChanges.Add(1)
	}
}

// sweep holds the open directories that no call is using. A nil one holds none.
type sweep struct {
	tree  *tree
	mu    sync.Mutex
	held  []*heldDir // the longest unused first
	ended bool
}

type heldDir struct {
	sourceDir
	mount   *mount
	origin  string
	opened  time.Time
	changes uint64 // hostChanges before it was opened
}

// source returns the mount's source as the sweep reaches it.
func (s *sweep) source(m *mount) sweptSource {
	if s == nil {
		return sweptSource{mount: m}
	}
	return sweptSource{s, m, m.dirs()}
}

// sweptSource goes through open directories, unless dirs is nil.
type sweptSource struct {
	sweep *sweep
	mount *mount
	dirs  dirSource
}

func (s sweptSource) lstat(path string) (attributes, error) {
	parent, name, nested := cutLast(path)
	if s.dirs == nil || !nested {
		return s.mount.source.lstat(path)
	}
	dir, err := s.take(parent)
	if err != nil {
		return attributes{}, err
	}
	defer s.sweep.keep(dir)
	return dir.lstat(name)
}

func (s sweptSource) open(path string, flag int, perm fs.FileMode) (handle, error) {
	parent, name, nested := cutLast(path)
	if s.dirs == nil || !nested || flag != ReadOnly {
		return s.mount.source.open(path, flag, perm)
	}
	dir, err := s.take(parent)
	if err != nil {
		return nil, err
	}
	defer s.sweep.keep(dir)
	return dir.openToRead(name)
}

func (s sweptSource) readDir(path string) ([]Entry, error) {
	if s.dirs == nil {
		return s.mount.source.readDir(path)
	}
	dir, err := s.openDir(path, true)
	if err != nil {
		return nil, err
	}
	defer s.sweep.keep(dir)
	return dir.entries(math.MaxInt)
}

// take returns an open directory, which is the caller's until it calls keep.
func (s sweptSource) take(origin string) (*heldDir, error) {
	if dir := s.sweep.remove(s.mount, origin); dir != nil {
		if dir.changes == hostChanges.Load() && time.Since(dir.opened) < maxHeldTime {
			return dir, nil
		}
		s.sweep.drop(dir)
	}
	return s.openDir(origin, false)
}

func (s sweptSource) openDir(origin string, toList bool) (_ *heldDir, err error) {
	dir := &heldDir{mount: s.mount, origin: origin, opened: time.Now(), changes: hostChanges.Load()}
	if dir.sourceDir, err = s.dirs.openDir(origin, toList); err != nil {
		return nil, err
	}
	s.sweep.tree.countHandles(1)
	return dir, nil
}

func (s *sweep) remove(m *mount, origin string) *heldDir {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, dir := range slices.Backward(s.held) {
		if dir.origin == origin && dir.mount == m {
			s.held = slices.Delete(s.held, i, i+1)
			return dir
		}
	}
	return nil
}

// keep holds a directory for later, in handles that open files are far from needing.
func (s *sweep) keep(dir *heldDir) {
	s.mu.Lock()
	if !s.ended {
		s.held, dir = append(s.held, dir), nil
		if len(s.held) > maxHeldDirs || s.tree.handles.Load() > maxHandlesInTree/2 || handlesInProcess.Load() > maxHandlesInProcess/2 {
			dir = s.held[0]
			s.held = slices.Delete(s.held, 0, 1)
		}
	}
	s.mu.Unlock()
	if dir != nil {
		s.drop(dir)
	}
}

func (s *sweep) drop(dir *heldDir) {
	_ = dir.close() // only read
	s.tree.countHandles(-1)
}

func (s *sweep) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, dir := range s.held {
		s.drop(dir)
	}
	s.held, s.ended = nil, true
}
