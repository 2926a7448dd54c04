package vfs

import "cmp"

// Stat describes a file, following links.
func (f *FS) Stat(path string) (info Info, err error) {
	err = f.stat(path, true, &info)
	return info, err
}

// Lstat describes a file or link.
func (f *FS) Lstat(path string) (info Info, err error) {
	err = f.stat(path, false, &info)
	return info, err
}

func (f *FS) stat(path string, follow bool, info *Info) error {
	for {
		var unloaded *node
		err := f.view("stat", path, func() error {
			n, err := f.lookup(path, follow)
			switch {
			case err != nil:
			case n.lazy != nil:
				unloaded = new(*n)
			default:
				n.describe(info)
				n.recycle()
			}
			return err
		})
		if unloaded == nil {
			return err
		}
		if err := f.load(unloaded); err != nil {
			return wrap("stat", path, err)
		}
	}
}

// ReadDir lists a directory sorted by name, without . and ..
func (f *FS) ReadDir(path string) (list []Entry, err error) {
	err = f.view("readdir", path, func() error {
		dir, err := f.lookup(path, true)
		switch {
		case err != nil:
			return err
		case !dir.isDir():
			return ENOTDIR
		case !f.permits(dir, Read):
			return EACCES
		}
		list, err = f.listIn(f.sweep, dir)
		dir.recycle()
		return err
	})
	return list, err
}

// list merges a directory's entries with those of its origin.
func (t *tree) list(dir *node) ([]Entry, error) { return t.listIn(nil, dir) }

func (t *tree) listIn(s *sweep, dir *node) (list []Entry, err error) {
	var below []Entry
	if dir.origin != "" && !dir.mount.hidesContent(dir.origin) {
		below, err = sorted(s.source(dir.mount).readDir(dir.origin))
		if !dir.stored() || err != nil && !vanished(err) {
			return below, err
		}
	}
	size := len(below)
	dir.entries.each(func(*entry) { size++ })
	list = make([]Entry, 0, size)
	dir.entries.each(func(e *entry) {
		for ; len(below) > 0 && below[0].Name <= e.name; below = below[1:] {
			if below[0].Name != e.name {
				list = append(list, below[0])
			}
		}
		if e.id != whiteout {
			list = append(list, Entry{e.name, t.nodes.get(e.id).mode.Type()})
		}
	})
	return append(list, below...), nil
}

// Readlink returns a link's target.
func (f *FS) Readlink(path string) (target string, err error) {
	err = f.view("readlink", path, func() error {
		n, err := f.lookup(path, false)
		switch {
		case err != nil:
			return err
		case !n.isSymlink():
			return EINVAL
		}
		target, err = n.readlink()
		return err
	})
	return target, err
}

// Realpath resolves every link in the path of an existing file.
func (f *FS) Realpath(path string) (resolved string, err error) {
	err = f.view("realpath", path, func() error {
		at, err := f.locate(path, true)
		if err == nil && at.slash {
			at.node, err = f.lookup(path, true)
		}
		switch {
		case err != nil:
			return err
		case at.node == nil:
			return ENOENT
		case at.node.isDir():
			resolved, err = f.pathOf(at.node)
			resolved = cmp.Or(resolved, "/")
			return err
		}
		resolved, err = f.pathOf(at.dir)
		resolved += "/" + at.name
		return err
	})
	if err != nil {
		return "", err
	}
	return resolved, nil
}
