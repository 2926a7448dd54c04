package vfs

// Unlink removes a name that is not a directory.
func (f *FS) Unlink(path string) error {
	return f.update("unlink", path, func() error {
		at, err := f.locate(path, false)
		switch {
		case err != nil:
			return err
		case at.dots():
			return EISDIR
		case at.dir.readOnly():
			return EROFS
		case at.node == nil:
			return ENOENT
		case at.slash && at.node.isDir():
			return EISDIR
		case at.slash:
			return ENOTDIR
		}
		if err := f.mayRemove(at); err != nil {
			return err
		}
		if at.node.isDir() {
			return EISDIR
		}
		return f.remove(at)
	})
}

// Rmdir removes an empty directory.
func (f *FS) Rmdir(path string) error {
	return f.update("rmdir", path, func() error {
		at, err := f.locate(path, false)
		switch {
		case err != nil:
			return err
		case at.name == "":
			return EBUSY
		case at.name == ".":
			return EINVAL
		case at.name == "..":
			return ENOTEMPTY
		case at.dir.readOnly():
			return EROFS
		case at.node == nil:
			return ENOENT
		}
		if err := f.mayRemove(at); err != nil {
			return err
		}
		if !at.node.isDir() {
			return ENOTDIR
		}
		if err := f.checkEmpty(at.node); err != nil {
			return err
		}
		return f.remove(at)
	})
}

// checkEmpty checks that a directory can go.
func (t *tree) checkEmpty(dir *node) error {
	switch {
	case dir.mount != nil && dir.mount.root == dir.id:
		return EBUSY
	case dir.pinned, dir.origin == "" && dir.entries != nil:
		return ENOTEMPTY
	case dir.origin == "", dir.writesThrough(): // the host will check
		return nil
	}
	covered := 0
	if dir.entries.each(func(*entry) { covered++ }); dir.mount.holdsMoreThan(dir.origin, covered) {
		return ENOTEMPTY
	}
	list, err := t.list(dir)
	if len(list) > 0 {
		return ENOTEMPTY
	}
	return err
}

func (t *tree) remove(at place) error {
	if at.dir.writesThrough() {
		return at.dir.mount.remove(at.node)
	}
	dir, err := t.own(at.dir)
	if err != nil {
		return err
	}
	if err := t.clearEntry(dir, at.name); err != nil {
		return err
	}
	t.noteName(at)
	dir.touch(t.now())
	t.unlinked(dir, at.node, dir.mtime)
	return nil
}
