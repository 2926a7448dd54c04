package vfs

import (
	"slices"
	"strconv"
	"strings"
)

// Linux's limits.
const (
	maxName     = 255
	maxPath     = 4095
	maxSymlinks = 40

	descriptorIno = 1 << 40 // of descriptor 0
)

// walk is the resolution of one path.
type walk struct {
	*FS
	symlinks int
}

// place is a name in a directory, whether or not a file has it.
type place struct {
	dir   *node
	name  string // empty for the root
	node  *node  // nil if the name is free
	slash bool   // the path ends in one
}

// dots reports whether the name is one that no entry holds.
func (at place) dots() bool { return isDots(at.name) }

func isDots(name string) bool { return name == "" || name == "." || name == ".." }

func checkPath(path string) error {
	switch {
	case path == "":
		return ENOENT
	case len(path) > maxPath:
		return ENAMETOOLONG
	case strings.IndexByte(path, 0) >= 0:
		return EINVAL
	}
	return nil
}

func (f *FS) start(path string) (*node, error) {
	if f.closed {
		return nil, EBADF
	}
	return f.nodes.get(f.root), checkPath(path)
}

// lookup returns the file that a path names.
func (f *FS) lookup(path string, follow bool) (*node, error) {
	root, err := f.start(path)
	if err != nil {
		return nil, err
	}
	w := walk{FS: f}
	return w.descend(root, path, follow)
}

// locate returns the place that a path names. It stops following links at a
// final slash, after which nothing but a directory can be made.
func (f *FS) locate(path string, follow bool) (at place, err error) {
	if at.dir, err = f.start(path); err != nil {
		return at, err
	}
	w := walk{FS: f}
	for {
		if at, err = w.parentOf(at, path); err != nil {
			return at, err
		}
		if at.node, err = w.child(at.dir, at.name); err == ENOENT { //nolint:errorlint // never wrapped here
			return at, nil
		}
		if err != nil || !follow || at.slash || !at.node.isSymlink() {
			return at, err
		}
		if path, err = w.follow(at.node); err != nil {
			return at, err
		}
	}
}

// parentOf resolves all but the last component of a path that starts at from.dir.
func (w *walk) parentOf(from place, path string) (at place, err error) {
	trimmed := strings.TrimRight(path, "/")
	if trimmed == "" {
		return place{dir: w.nodes.get(w.root)}, nil
	}
	cut := strings.LastIndexByte(trimmed, '/') + 1
	at = place{name: trimmed[cut:], slash: from.slash || len(trimmed) < len(path)}
	if at.dir, err = w.descend(from.dir, trimmed[:cut], true); err == nil && !w.permits(at.dir, Execute) {
		err = EACCES
	}
	return at, err
}

// descend resolves a path that starts at the directory n.
func (w *walk) descend(n *node, path string, follow bool) (*node, error) {
	if path != "" && path[0] == '/' {
		n = w.nodes.get(w.root)
	}
	for {
		for path != "" && path[0] == '/' {
			path = path[1:]
		}
		if path == "" {
			return n, nil
		}
		if !w.permits(n, Execute) {
			return nil, EACCES
		}
		next, used, err := w.step(n, path)
		if err != nil {
			return nil, err
		}
		if path = path[used:]; next.isSymlink() && (follow || path != "") {
			target, err := w.follow(next)
			if err != nil {
				return nil, err
			}
			if next, err = w.descend(n, target, true); err != nil {
				return nil, err
			}
		}
		if n = next; path != "" && !n.isDir() {
			return nil, ENOTDIR
		}
	}
}

// step resolves the start of a path, and says how much of it that was.
// A symbolic link that it returns lies directly in dir.
func (w *walk) step(dir *node, path string) (n *node, used int, err error) {
	for used < len(path) && path[used] != '/' {
		used++
	}
	name := path[:used]
	if dir.origin != "" && used < len(path) && dir.entries.find(name) == nil {
		// Nothing below is changed, so the source can resolve many components in one call.
		if run := plainPrefix(path); len(run) > used {
			n, err := w.fromSource(w.sweep, dir, run)
			if err == nil && !n.isSymlink() || err == ENOENT { //nolint:errorlint // never wrapped here
				return n, len(run), err
			}
		}
	}
	n, err = w.childIn(w.sweep, dir, name)
	return n, used, err
}

// plainPrefix returns the leading components that are ordinary names.
func plainPrefix(path string) string {
	end := 0
	for name := range strings.SplitSeq(path, "/") {
		if isDots(name) || len(name) > maxName {
			break
		}
		end += len(name) + 1
	}
	return path[:max(0, end-1)]
}

func (t *tree) child(dir *node, name string) (*node, error) { return t.childIn(nil, dir, name) }

func (t *tree) childIn(s *sweep, dir *node, name string) (*node, error) {
	switch {
	case name == "" || name == ".":
		return dir, nil
	case name == "..":
		parent := t.nodes.get(dir.parent)
		if cut := strings.LastIndexByte(dir.name, '/'); cut >= 0 {
			return t.fromSource(s, parent, dir.name[:cut])
		}
		return parent, nil
	case len(name) > maxName:
		return nil, ENAMETOOLONG
	}
	switch e := dir.entries.find(name); {
	case e != nil && e.id != whiteout:
		return t.nodes.get(e.id), nil
	case e == nil && dir.origin != "":
		return t.fromSource(s, dir, name)
	case dir.descriptors:
		return t.descriptorNode(dir, name)
	}
	return nil, ENOENT
}

func (t *tree) descriptorNode(dir *node, name string) (*node, error) {
	fd, err := strconv.ParseUint(name, 10, 31)
	if err != nil || name[0] == '0' && name != "0" {
		return nil, ENOENT
	}
	return &node{
		mode: charDevice | 0o666, uid: t.owner.uid, gid: t.owner.gid, links: 1, ino: descriptorIno + fd,
		major: DescriptorMajor, minor: int32(fd), atime: dir.atime, mtime: dir.mtime, ctime: dir.ctime,
	}, nil
}

// follow returns the target of a link that the walk is about to take.
func (w *walk) follow(link *node) (string, error) {
	if w.symlinks++; w.symlinks > maxSymlinks {
		return "", ELOOP
	}
	if link.mount != nil && link.mount.NoSymlinks {
		return "", link.mount.refuse(link.origin, ruleNoSymlinks)
	}
	return link.readlink()
}

func (n *node) readlink() (string, error) {
	if n.origin == "" {
		return n.target, nil
	}
	target, err := n.mount.source.readlink(n.origin)
	if err != nil {
		return "", err
	}
	return n.mount.virtualTarget(target), checkPath(target)
}

// pathOf returns the path of a directory, with no slash at its end.
func (t *tree) pathOf(dir *node) (string, error) {
	var names []string
	for length := 0; dir.id != t.root; dir = t.nodes.get(dir.parent) {
		if length += len(dir.name) + 1; length > maxPath {
			return "", ENAMETOOLONG
		}
		names = append(names, dir.name)
	}
	names = append(names, "")
	slices.Reverse(names)
	return strings.Join(names, "/"), nil
}

// contains reports whether the directory inner is outer or lies below it.
func (t *tree) contains(outer, inner *node) bool {
	if !outer.stored() {
		return !inner.stored() && inner.parent == outer.parent && within(inner.name, outer.name)
	}
	for inner.id != outer.id && inner.id != t.root {
		inner = t.nodes.get(inner.parent)
	}
	return inner.id == outer.id
}

// within reports whether the clean path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
