package vfs

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
)

// MountMode says where the changes under a mount go.
type MountMode uint8

// The modes.
const (
	CopyOnWrite   MountMode = iota // to memory; the source stays as it is
	ReadOnlyMount                  // nowhere: they fail with [EROFS]
	WriteThrough                   // to the host
)

// MountOptions configures a mount. The zero value is the safe default.
type MountOptions struct {
	Mode MountMode
	// Reveal and Hide are globs that change which files count as secrets. One
	// without a slash matches a name at any depth; one with a slash matches from
	// the mount point or the root, and ** in it spans directories. Matching a
	// directory covers all below it. Case is ignored. Where both lists match,
	// the glob with more literal text wins.
	Reveal, Hide []string
	// AllowGitConfig lets a [WriteThrough] mount change the hooks and settings
	// of git repositories, which can make the host's git run commands.
	AllowGitConfig bool
	// NoSymlinks refuses to follow or make symbolic links under the mount.
	NoSymlinks bool
}

// Mount describes a mount.
type Mount struct {
	Path    string // the mount point, without links
	HostDir string // absolute and without links; empty for [FS.MountFS]
	MountOptions
}

// mount is shared by forks.
type mount struct {
	Mount
	source   source
	host     *hostDir // the source again, if it is the host
	secrets  secrets
	root     nodeID
	rootMode fs.FileMode // when it was mounted
	dev      uint64
	users    atomic.Int64 // trees that are not closed
	made     madeOnHost
}

// firstMountIno keeps the numbers of files made under a mount apart from the source's.
const firstMountIno = 1 << 48

// MountHost shows a directory of the host at path, which it creates if needed.
// It reads nothing until asked, so later changes on the host show. The files
// appear to belong to the user of [FS.SetUser]. Mount outer directories first:
// covering another mount gives [EBUSY].
func (f *FS) MountHost(path, hostDir string, opts MountOptions) error {
	host, err := openHostDir(hostDir)
	if err != nil {
		return wrap("mount", path, err)
	}
	err = f.addMount(&mount{Mount: Mount{path, host.path, opts}, source: host, host: host})
	if err != nil {
		_ = host.close() // nothing was written
	}
	return err
}

// MountFS is [FS.MountHost] for any [io/fs.FS], which cannot be written through.
// Since an FS has no say about writing, its files are writable by their owner.
func (f *FS) MountFS(path string, fsys fs.FS, opts MountOptions) error {
	if opts.Mode == WriteThrough {
		return wrap("mount", path, EROFS)
	}
	return f.addMount(&mount{Mount: Mount{Path: path, MountOptions: opts}, source: fsSource{fsys}})
}

func (f *FS) addMount(m *mount) error {
	m.Reveal, m.Hide = slices.Clone(m.Reveal), slices.Clone(m.Hide)
	return f.update("mount", m.Path, func() (err error) {
		if m.Mode > WriteThrough {
			return EINVAL
		}
		if m.secrets, err = parseSecrets(m.Mount); err != nil {
			return err
		}
		attributes, err := m.source.lstat(".")
		if err != nil {
			return err
		}
		point, err := (&FS{tree: f.tree}).makeMountPoint(m.Path)
		if err != nil {
			return err
		}
		if m.Path, err = f.pathOf(point); err != nil {
			return err
		}
		m.Path = cmp.Or(m.Path, "/")
		if slices.ContainsFunc(f.mounts, func(other *mount) bool { return within(other.Path, m.Path) }) {
			return EBUSY
		}
		root := &node{mount: m, origin: ".", uid: f.owner.uid, gid: f.owner.gid, ino: attributes.ino}
		root.take(attributes)
		return f.cover(point, root)
	})
}

// makeMountPoint makes the missing directories of a path in memory, whatever they lie in.
func (f *FS) makeMountPoint(path string) (*node, error) {
	dir, err := f.start(path)
	if err != nil {
		return nil, err
	}
	w := walk{FS: f}
	for name := range strings.SplitSeq(path, "/") {
		next, err := w.descend(dir, name, true)
		if _, free := f.child(dir, name); free == ENOENT { //nolint:errorlint // never wrapped here
			next = &node{mode: fs.ModeDir | 0o755}
			err = f.insert(place{dir: dir, name: name}, next)
		}
		if err != nil {
			return nil, err
		}
		if dir = next; !dir.isDir() {
			return nil, ENOTDIR
		}
	}
	return f.own(dir)
}

// cover puts the root of a new mount in the place of a stored directory.
func (t *tree) cover(point, root *node) error {
	if err := t.charge(root.cost()); err != nil {
		return err
	}
	t.store(root)
	if point.id == t.root {
		t.root, root.parent = root.id, root.id
	} else {
		t.setEntry(t.edit(point.parent), point.name, root)
	}
	t.pin(root.id)
	m := root.mount
	m.root, m.rootMode, m.dev = root.id, root.mode, uint64(len(t.mounts))+2
	m.users.Store(1)
	t.mounts = append(slices.Clip(t.mounts), m)
	return nil
}

// virtualPath returns where a path of the source appears, unless it was moved.
func (m *mount) virtualPath(origin string) string {
	if origin == "." {
		return m.Path
	}
	return strings.TrimSuffix(m.Path, "/") + "/" + origin
}

// virtualTarget keeps a host link working that names its own mount by the host's path.
func (m *mount) virtualTarget(target string) string {
	if m.HostDir == "" || !within(target, m.HostDir) {
		return target
	}
	return m.virtualPath(cmp.Or(strings.TrimLeft(target[len(m.HostDir):], "/"), "."))
}
