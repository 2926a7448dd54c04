package vfs

import (
	"io/fs"
	"time"
)

// change runs an operation on the attributes of a file.
func (f *FS) change(op, path string, follow bool, run func(*node) error) error {
	return f.update(op, path, func() error {
		n, err := f.lookup(path, follow)
		switch {
		case err != nil:
			return err
		case n.readOnly():
			return EROFS
		case !n.stored() && n.origin == "": // a descriptor
			return EPERM
		}
		if err := f.guardSecret(n); err != nil {
			return err
		}
		return run(n)
	})
}

// Chmod sets a file's permissions, with the setuid, setgid and sticky bits.
func (f *FS) Chmod(path string, mode fs.FileMode) error {
	return f.change("chmod", path, true, func(n *node) (err error) {
		if !f.owns(n) {
			return EPERM
		}
		if mode &= permissions; !f.inGroup(n.gid) {
			mode &^= fs.ModeSetgid
		}
		if n.writesThrough() {
			if err := n.mount.chmod(n, mode); err != nil || !n.stored() {
				return err
			}
		}
		if n.origin == "." { // a mount's root is stored from the start
			f.noteBase(n)
		}
		if n, err = f.own(n); err == nil {
			n.mode, n.ctime = n.mode.Type()|mode, f.now()
		}
		return err
	})
}

// Chown sets a file's owner and group. It leaves an id of -1 as it is.
func (f *FS) Chown(path string, uid, gid int, follow bool) error {
	return f.change("chown", path, follow, func(n *node) (err error) {
		was := user{n.uid, n.gid}
		to := was
		if uid != -1 {
			to.uid = uint32(uid)
		}
		if gid != -1 {
			to.gid = uint32(gid)
		}
		switch {
		case !f.owns(n) && (uid != -1 || gid != -1),
			to.uid != was.uid && !f.privileged(),
			to.gid != was.gid && !f.inGroup(to.gid),
			to != was && n.writesThrough():
			return EPERM
		case n.writesThrough():
			return nil
		}
		if n, err = f.own(n); err != nil {
			return err
		}
		if n.uid, n.gid, n.ctime = to.uid, to.gid, f.now(); !n.isDir() {
			n.dropPrivileges()
		}
		return nil
	})
}

// dropPrivileges clears the bits that a new owner or new content must not inherit.
func (n *node) dropPrivileges() {
	if n.mode &^= fs.ModeSetuid; n.mode&0o010 != 0 {
		n.mode &^= fs.ModeSetgid
	}
}

// Chtimes sets a file's times. It leaves a zero time as it is. Someone who may
// write to a file but does not own it can only set both to the present.
func (f *FS) Chtimes(path string, atime, mtime time.Time, follow bool) error {
	return f.change("chtimes", path, follow, func(n *node) (err error) {
		now := f.now()
		switch {
		case atime.IsZero() && mtime.IsZero():
			return nil
		case f.owns(n):
		case now.Sub(atime).Abs() > time.Second || now.Sub(mtime).Abs() > time.Second:
			return EPERM
		case !f.permits(n, Write):
			return EACCES
		}
		if n.writesThrough() {
			return n.mount.chtimes(n, atime, mtime)
		}
		if n, err = f.own(n); err != nil {
			return err
		}
		var was Info
		n.describe(&was)
		if atime.IsZero() {
			atime = was.Atime
		}
		if mtime.IsZero() {
			mtime = was.Mtime
		}
		n.atime, n.mtime, n.ctime, n.ownTimes = atime.UTC(), mtime.UTC(), now, true
		return nil
	})
}
