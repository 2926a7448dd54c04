package vfs

// Rename moves a file, or gives [EXDEV] across mounts. A mount point, and a
// directory above one, give [EBUSY].
func (f *FS) Rename(from, to string) error {
	return f.update("rename", from, func() error {
		source, err := f.locate(from, false)
		if err != nil {
			return err
		}
		target, err := f.locate(to, false)
		if err != nil {
			return err
		}
		if err := f.checkRenamePlaces(source, target); err != nil {
			return err
		}
		if target.node != nil && target.node.mount == source.node.mount && target.node.sameFile(source.node) {
			if source.dir.writesThrough() && source.node.links == 1 && source.name != target.name {
				// On a host that ignores case, this changes the spelling.
				target.node = nil
			} else {
				return nil
			}
		}
		if err := f.mayRename(source, target); err != nil {
			return err
		}
		if source.dir.writesThrough() {
			return source.dir.mount.rename(source.node, target.origin(), target.node)
		}
		return f.move(source, target)
	})
}

// checkRenamePlaces makes the checks that come before permissions, in Linux's order.
func (t *tree) checkRenamePlaces(source, target place) error {
	switch {
	case source.dir.mount != target.dir.mount:
		return EXDEV
	case source.dots() || target.dots():
		return EBUSY
	case source.dir.readOnly():
		return EROFS
	case source.node == nil:
		return ENOENT
	case !source.node.isDir() && (source.slash || target.slash):
		return ENOTDIR
	case source.node.isDir() && t.contains(source.node, target.dir):
		return EINVAL
	case target.node != nil && target.node.isDir() && t.contains(target.node, source.dir):
		return ENOTEMPTY
	}
	return nil
}

func (f *FS) mayRename(source, target place) error {
	if err := f.mayRemove(source); err != nil {
		return err
	}
	check := f.mayRemove
	if target.node == nil {
		check = f.mayCreate
	}
	if err := check(target); err != nil {
		return err
	}
	moved, replaced := source.node, target.node
	switch {
	case replaced != nil && moved.isDir() && !replaced.isDir():
		return ENOTDIR
	case replaced != nil && !moved.isDir() && replaced.isDir():
		return EISDIR
	case moved.isDir() && !source.dir.sameFile(target.dir) && !f.permits(moved, Write): // its .. changes
		return EACCES
	case moved.pinned:
		return EBUSY
	case replaced != nil && replaced.isDir():
		return f.checkEmpty(replaced)
	}
	return nil
}

func (t *tree) move(source, target place) error {
	// All that can fail comes before the first visible change.
	n, err := t.own(source.node)
	if err != nil {
		return err
	}
	from, err := t.own(source.dir)
	if err != nil {
		return err
	}
	to, err := t.own(target.dir)
	if err != nil {
		return err
	}
	cost := nameCost(to, target.name)
	if err := t.charge(cost); err != nil {
		return err
	}
	if err := t.clearEntry(from, source.name); err != nil {
		t.release(cost)
		return err
	}
	t.noteName(source)
	t.noteName(target)
	t.setEntry(to, target.name, n)
	n.ctime = t.now()
	from.touch(n.ctime)
	to.touch(n.ctime)
	if n.isDir() {
		to.links++
		from.links = max(2, from.links-1)
	}
	if target.node != nil {
		t.unlinked(to, target.node, n.ctime)
	}
	return nil
}
