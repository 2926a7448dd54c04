package vfs

import (
	"io/fs"
	"strings"
	"sync"
	"time"
)

// This file holds the changes that reach the host, and the rules that keep
// them from reaching further than the mount. Every path is already resolved.

// madeOnHost remembers what scripts did on the host that the rules must not hold against them.
type madeOnHost struct {
	mu      sync.Mutex
	secrets map[namedFile]struct{} // their own files that have a secret's name
	links   map[uint64]int         // by inode, how many hard links they added
}

type namedFile struct {
	name string
	ino  uint64
}

func named(origin string, ino uint64) namedFile {
	_, name, _ := cutLast(origin)
	return namedFile{strings.Clone(name), ino}
}

func (made *madeOnHost) ownsSecret(origin string, ino uint64) bool {
	made.mu.Lock()
	defer made.mu.Unlock()
	_, ok := made.secrets[named(origin, ino)]
	return ok
}

// addLinks counts added links, and returns how many the file has had added.
func (made *madeOnHost) addLinks(ino uint64, delta int) int {
	made.mu.Lock()
	defer made.mu.Unlock()
	count := made.links[ino] + delta
	if count <= 0 {
		delete(made.links, ino)
		return 0
	}
	if made.links == nil {
		made.links = map[uint64]int{}
	}
	made.links[ino] = count
	return count
}

// claim records that the script put the file at origin, so it is no secret from it.
func (m *mount) claim(origin string) {
	if !m.secretPath(origin) {
		return
	}
	if a, err := m.source.lstat(origin); err == nil {
		m.made.mu.Lock()
		defer m.made.mu.Unlock()
		if m.made.secrets == nil {
			m.made.secrets = map[namedFile]struct{}{}
		}
		m.made.secrets[named(origin, a.ino)] = struct{}{}
	}
}

// disclaim forgets a name that is gone, since the host may use its inode again.
func (m *mount) disclaim(n *node) {
	m.made.mu.Lock()
	defer m.made.mu.Unlock()
	delete(m.made.secrets, named(n.origin, n.ino))
}

const setIDs = fs.ModeSetuid | fs.ModeSetgid

// guardChange checks that the content or attributes of a file may change.
func (m *mount) guardChange(n *node) error {
	switch {
	case n.isDir():
	case n.mode&setIDs != 0:
		return m.refuse(n.origin, ruleSetuid)
	case n.links > 1 && int(n.links) > 1+m.made.addLinks(n.ino, 0):
		return m.refuse(n.origin, ruleHardLink)
	}
	return m.guardGit(n.origin, n.isDir())
}

// guardNew checks that a name may appear.
func (m *mount) guardNew(origin string, plainDir bool) error {
	if !validHostPath(origin) {
		return EINVAL
	}
	return m.guardGitName(origin, plainDir)
}

// staysInside reports whether a link at origin cannot lead out of the mount.
// A .. after a name might, if that name is or becomes a link.
func staysInside(origin, target string) bool {
	if target[0] == '/' || !validHostPath(strings.TrimLeft(target, "./")+"x") {
		return false
	}
	depth := strings.Count(origin, "/")
	for name := range strings.SplitSeq(target, "/") {
		switch name {
		case "", ".":
		case "..":
			if depth--; depth < 0 {
				return false
			}
		default:
			depth = 0
		}
	}
	return true
}

func (t *tree) createOnHost(file *File, at place, perm fs.FileMode) (*node, error) {
	m, origin := at.dir.mount, at.origin()
	if perm&setIDs != 0 {
		return nil, m.refuse(origin, ruleSetuid)
	}
	if err := m.guardNew(origin, false); err != nil {
		return nil, err
	}
	n := t.transient(at.dir, origin, at.name, attributes{})
	source, err := t.openSource(n, file.flag|Exclusive, perm)
	if err != nil {
		return nil, err
	}
	a, err := source.stat()
	if err != nil {
		_ = source.Close() // nothing was written
		return nil, err
	}
	m.claim(origin)
	file.source, n.ino = source, a.ino
	return n, nil
}

// make creates the directory or symbolic link that n describes.
func (m *mount) make(origin string, n *node) error {
	if err := m.guardNew(origin, n.isDir()); err != nil {
		return err
	}
	switch {
	case n.isDir() && !n.descriptors:
		err := m.host.root.Mkdir(origin, n.mode.Perm())
		if err == nil && n.mode&fs.ModeSticky != 0 {
			err = m.host.root.Chmod(origin, n.mode&permissions)
		}
		return toErrno(err)
	case !n.isSymlink():
		return m.refuse(origin, ruleSpecialFile)
	case !staysInside(origin, n.target):
		return m.refuse(origin, ruleOutwardLink)
	}
	return toErrno(m.host.root.Symlink(n.target, origin))
}

func (m *mount) remove(n *node) error {
	defer changedOnHost(n)
	if err := m.guardGitName(n.origin, n.isDir()); err != nil {
		return err
	}
	if err := m.host.root.Remove(n.origin); err != nil {
		return toErrno(err)
	}
	m.disclaim(n)
	m.made.addLinks(n.ino, -1)
	return nil
}

func (m *mount) link(n *node, to string) error {
	if err := m.guardChange(n); err != nil {
		return err
	}
	if err := m.guardNew(to, false); err != nil {
		return err
	}
	if err := m.guardMovedLink(n.mode, n.origin, to); err != nil {
		return err
	}
	if err := m.host.root.Link(n.origin, to); err != nil {
		return toErrno(err)
	}
	m.made.addLinks(n.ino, 1)
	m.claim(to)
	return nil
}

func (m *mount) rename(n *node, to string, replaced *node) error {
	defer changedOnHost(n)
	if err := m.guardGitName(n.origin, false); err != nil {
		return err
	}
	guard := m.guardNew
	if replaced != nil {
		guard = m.guardGit
	}
	if err := guard(to, false); err != nil {
		return err
	}
	if err := m.guardMoved(n.mode, n.origin, to); err != nil {
		return err
	}
	if replaced != nil && replaced.isDir() { // Go refuses to replace even an empty one
		if err := m.host.root.Remove(to); err != nil {
			return toErrno(err)
		}
	}
	if err := m.host.root.Rename(n.origin, to); err != nil {
		return toErrno(err)
	}
	if replaced != nil {
		m.disclaim(replaced)
		m.made.addLinks(replaced.ino, -1)
	}
	m.disclaim(n)
	m.claim(to)
	return nil
}

// guardMoved checks all that moves along with a file. The rules go by paths,
// so a new name for a directory must not take anything out of their reach.
func (m *mount) guardMoved(kind fs.FileMode, from, to string) error {
	if !kind.IsDir() {
		return m.guardMovedLink(kind, from, to)
	}
	list, err := m.source.readDir(from)
	if err != nil {
		return err
	}
	for _, e := range list {
		from, to := from+"/"+e.Name, to+"/"+e.Name
		if e.Type.IsRegular() && m.secretPath(from) && !m.secretPath(to) {
			if a, err := m.source.lstat(from); err != nil || m.isSecret(from, a.ino) {
				return m.refuse(from, ruleSecret)
			}
		}
		for _, path := range [...]string{from, to} {
			if err := m.guardGit(path, false); err != nil {
				return err
			}
		}
		if err := m.guardMoved(e.Type, from, to); err != nil {
			return err
		}
	}
	return nil
}

// guardMovedLink refuses to move a symbolic link to where it would newly lead out.
func (m *mount) guardMovedLink(kind fs.FileMode, from, to string) error {
	if kind&fs.ModeSymlink == 0 || strings.Count(to, "/") >= strings.Count(from, "/") {
		return nil
	}
	target, err := m.source.readlink(from)
	if err == nil && target != "" && target[0] != '/' && !staysInside(to, target) {
		return m.refuse(to, ruleOutwardLink)
	}
	return err
}

func (m *mount) chmod(n *node, mode fs.FileMode) error {
	defer changedOnHost(n)
	if added := mode & setIDs; added != 0 && (!n.isDir() || added&^n.mode != 0) {
		return m.refuse(n.origin, ruleSetuid)
	}
	if err := m.guardChange(n); err != nil {
		return err
	}
	return toErrno(m.host.root.Chmod(n.origin, mode))
}

func (m *mount) chtimes(n *node, atime, mtime time.Time) error {
	if err := m.guardChange(n); err != nil {
		return err
	}
	if !n.isSymlink() {
		return toErrno(m.host.root.Chtimes(n.origin, atime, mtime))
	}
	if atime.IsZero() {
		atime = n.atime
	}
	if mtime.IsZero() {
		mtime = n.mtime
	}
	return toErrno(setLinkTimes(m.host.root, n.origin, atime, mtime))
}
