package vfs

import (
	"io/fs"
	"sync"
)

// lazyContent is loaded once for a filesystem and all its forks.
type lazyContent struct {
	mu      sync.Mutex
	load    func() ([]byte, error) // nil once it has succeeded
	content content
}

// WriteLazy makes a file whose content load supplies when the file is first
// opened or described. If load fails, so does that call, with an error that
// prints as [EIO], and the next call tries again.
func (f *FS) WriteLazy(path string, load func() ([]byte, error), perm fs.FileMode) error {
	return f.update("open", path, func() error {
		if at, err := f.locate(path, true); err == nil && at.dir.writesThrough() {
			return ENOTSUP
		}
		file := &File{tree: f.tree, flag: WriteOnly | Create | Truncate}
		if _, err := f.attach(file, path, perm); err != nil {
			return err
		}
		f.open.remove(file)
		if !file.kind.IsRegular() {
			return EINVAL
		}
		f.edit(file.id).lazy = &lazyContent{load: load}
		return nil
	})
}

func (lazy *lazyContent) fill() error {
	lazy.mu.Lock()
	defer lazy.mu.Unlock()
	if lazy.load != nil {
		data, err := lazy.load()
		if err != nil {
			return loadError{err}
		}
		lazy.content.writeAt(lastEpoch.Add(1), data, 0)
		lazy.load = nil
	}
	return nil
}

// load fills the lazy file of which n is a copy. The tree must not be locked,
// since the embedder's function may be slow or use the filesystem.
func (t *tree) load(n *node) error {
	lazy := n.lazy
	if err := lazy.fill(); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if current := t.nodes.get(n.id); current == nil || current.lazy != lazy {
		return nil
	}
	if err := t.charge(lazy.content.cost()); err != nil {
		return err
	}
	n = t.edit(n.id)
	n.content, n.lazy = lazy.content, nil
	return nil
}

// loadError keeps the embedder's text, which may name host paths, from scripts.
type loadError struct{ cause error }

func (loadError) Error() string     { return EIO.Error() }
func (e loadError) Unwrap() []error { return []error{EIO, e.cause} }
