package vfs

import "io/fs"

// privileged reports whether the view passes permission checks, as root does.
func (f *FS) privileged() bool { return !f.bound || f.user.uid == 0 }

func (f *FS) owns(n *node) bool { return f.privileged() || n.uid == f.user.uid }

func (f *FS) inGroup(gid uint32) bool { return f.privileged() || gid == f.user.gid }

func (f *FS) permits(n *node, want Access) bool {
	bits := n.mode
	switch {
	case f.privileged():
		return want&Execute == 0 || bits&(fs.ModeDir|0o111) != 0
	case n.uid == f.user.uid:
		bits >>= 6
	case n.gid == f.user.gid:
		bits >>= 3
	}
	return Access(bits)&want == want
}

// readOnly reports whether n's mount lets nothing change it.
func (n *node) readOnly() bool {
	// A write-through mount cannot reach a directory that only leads to a mount point.
	return n.mount != nil && (n.mount.Mode == ReadOnlyMount || n.writesThrough() && n.origin == "")
}

func (n *node) writesThrough() bool { return n.mount != nil && n.mount.Mode == WriteThrough }

// mayUse checks that the view may read, write or execute n.
func (f *FS) mayUse(n *node, want Access) error {
	switch {
	case want&Write != 0 && n.readOnly():
		return EROFS
	case !f.permits(n, want):
		return EACCES
	case want != 0:
		return f.guardSecret(n)
	}
	return nil
}

// mayCreate checks that a name can be added at a place.
func (f *FS) mayCreate(at place) error {
	switch {
	case at.node != nil:
		return EEXIST
	case at.dir.descriptors:
		return ENOENT
	}
	return f.mayUse(at.dir, Write|Execute)
}

// mayRemove checks that the name at a place can be taken away.
func (f *FS) mayRemove(at place) error {
	if err := f.mayUse(at.dir, Write|Execute); err != nil {
		return err
	}
	if at.dir.descriptors || at.dir.mode&fs.ModeSticky != 0 && !f.owns(at.dir) && !f.owns(at.node) {
		return EPERM
	}
	return f.guardSecret(at.node)
}

// Access reports whether the view has the permissions; with none, whether the file exists.
func (f *FS) Access(path string, want Access) error {
	return f.view("access", path, func() error {
		n, err := f.lookup(path, true)
		if err != nil {
			return err
		}
		return f.mayUse(n, want)
	})
}
