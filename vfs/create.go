package vfs

import (
	"errors"
	"io/fs"
	"strings"
)

// Mkdir makes a directory.
func (f *FS) Mkdir(path string, perm fs.FileMode) error {
	return f.make("mkdir", path, &node{mode: fs.ModeDir | perm&(fs.ModePerm|fs.ModeSticky)})
}

// MkdirAll makes a directory and any missing parents.
func (f *FS) MkdirAll(path string, perm fs.FileMode) error {
	err := f.Mkdir(path, perm)
	if parent, _, ok := cutLast(strings.TrimRight(path, "/")); ok && parent != "" && errors.Is(err, ENOENT) {
		// As in mkdir -p, the owner can always go on through the parents.
		if err = f.MkdirAll(parent, perm|0o300); err == nil {
			err = f.Mkdir(path, perm)
		}
	}
	if errors.Is(err, EEXIST) {
		if info, statErr := f.Stat(path); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return err
}

// cutLast splits a path at its last slash.
func cutLast(path string) (dir, name string, found bool) {
	cut := strings.LastIndexByte(path, '/')
	return path[:max(cut, 0)], path[cut+1:], cut >= 0
}

// Mknod makes a FIFO or, in an unbound view, a character device; mode holds the type.
func (f *FS) Mknod(path string, mode fs.FileMode, major, minor int) error {
	switch kind := mode.Type(); {
	case kind == fs.ModeNamedPipe:
		return f.make("mknod", path, &node{mode: kind | mode&permissions})
	case kind == 0 || kind&^charDevice != 0:
		return wrap("mknod", path, EINVAL)
	case f.bound:
		return wrap("mknod", path, EPERM)
	}
	return f.make("mknod", path, &node{mode: charDevice | mode&permissions, major: int32(major), minor: int32(minor)})
}

// MakeDescriptorDir makes a directory like /dev/fd, in which every number names a device node.
func (f *FS) MakeDescriptorDir(path string) error {
	return f.make("mkdir", path, &node{mode: fs.ModeDir | 0o555, descriptors: true})
}

// Symlink makes a symbolic link.
func (f *FS) Symlink(target, path string) error {
	if err := checkPath(target); err != nil {
		return wrap("symlink", path, err)
	}
	return f.make("symlink", path, &node{mode: fs.ModeSymlink | fs.ModePerm, target: strings.Clone(target)})
}

func (f *FS) make(op, path string, n *node) error {
	return f.update(op, path, func() error {
		at, err := f.vacancy(path, n.isDir())
		if err == nil {
			err = f.mayCreate(at)
		}
		switch {
		case err != nil:
			return err
		case n.isSymlink() && at.dir.mount != nil && at.dir.mount.NoSymlinks:
			return at.dir.mount.refuse(at.origin(), ruleNoSymlinks)
		case at.dir.writesThrough():
			return at.dir.mount.make(at.origin(), n)
		}
		return f.insert(at, n)
	})
}

// vacancy locates a name that must be free.
func (f *FS) vacancy(path string, forDir bool) (place, error) {
	at, err := f.locate(path, false)
	switch {
	case err != nil:
	case at.node != nil:
		err = EEXIST
	case at.slash && !forDir:
		err = ENOENT
	}
	return at, err
}

// insert completes a new node and puts it at a free place.
func (f *FS) insert(at place, n *node) error {
	dir, err := f.own(at.dir)
	if err != nil {
		return err
	}
	if err := f.charge(n.cost() + nameCost(dir, at.name)); err != nil {
		return err
	}
	creator := f.owner
	if f.bound {
		creator = f.user
	}
	n.uid, n.gid, n.links, n.mount = creator.uid, creator.gid, 1, dir.mount
	if dir.mode&fs.ModeSetgid != 0 {
		if n.gid = dir.gid; n.isDir() {
			n.mode |= fs.ModeSetgid
		}
	}
	if n.isDir() {
		n.links++
		dir.links++
	}
	n.atime = f.now()
	n.touch(n.atime)
	dir.touch(n.atime)
	f.store(n)
	f.setEntry(dir, at.name, n)
	return nil
}

// Link makes a hard link. It does not follow a symbolic link at existing.
func (f *FS) Link(existing, path string) error {
	return f.update("link", path, func() error {
		n, err := f.lookup(existing, false)
		if err != nil {
			return err
		}
		at, err := f.vacancy(path, false)
		switch {
		case err != nil:
			return err
		case at.dir.readOnly():
			return EROFS
		case n.mount != at.dir.mount || n.major == DescriptorMajor:
			return EXDEV
		}
		if err := f.mayCreate(at); err != nil {
			return err
		}
		if n.isDir() {
			return EPERM
		}
		if err := f.guardSecret(n); err != nil {
			return err
		}
		if n.writesThrough() {
			return n.mount.link(n, at.origin())
		}
		return f.addName(at, n)
	})
}

func (t *tree) addName(at place, n *node) error {
	n, err := t.own(n)
	if err != nil {
		return err
	}
	dir, err := t.own(at.dir)
	if err != nil {
		return err
	}
	if err := t.charge(nameCost(dir, at.name)); err != nil {
		return err
	}
	n.links, n.ctime = n.links+1, t.now()
	dir.touch(n.ctime)
	t.setEntry(dir, at.name, n)
	return nil
}
