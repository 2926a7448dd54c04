package proc

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/vfs"
)

// The methods in this file are the system calls on paths. They are those of
// [vfs.FS], relative to the process's directory, under its umask and the policy.

// bare strips the path from an error, since tools word that part themselves.
func bare(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost layer goes
		return pathErr.Err
	}
	return err
}

// Abs joins name to the directory without cleaning it, since .. depends on links.
func (p *Process) Abs(name string) string {
	switch {
	case name == "" || name[0] == '/':
		return name
	case p.Dir == "/":
		return "/" + name
	}
	return p.Dir + "/" + name
}

// Sweep readies the process for a pass over many files, until end is called.
// See [vfs.FS.Sweep].
func (p *Process) Sweep() (end func()) {
	if p.sweeping.Load() != nil {
		return func() {}
	}
	view, endView := p.Sys.FS.Sweep()
	p.sweeping.Store(view)
	return func() {
		p.sweeping.Store(nil)
		endView()
	}
}

func (p *Process) view() *vfs.FS { return cmp.Or(p.sweeping.Load(), p.Sys.FS) }

func isDescriptor(info vfs.Info) bool {
	return info.Mode&fs.ModeDevice != 0 && info.Major == vfs.DescriptorMajor
}

// Stat describes a file, following links.
func (p *Process) Stat(name string) (vfs.Info, error) {
	return p.throughDescriptor(p.view().Stat(p.Abs(name)))
}

// Lstat describes a file or link.
func (p *Process) Lstat(name string) (vfs.Info, error) {
	return p.throughDescriptor(p.view().Lstat(p.Abs(name)))
}

func (p *Process) throughDescriptor(info vfs.Info, err error) (vfs.Info, error) {
	if err != nil || !isDescriptor(info) {
		return info, p.noted(err)
	}
	if f := p.FD(info.Minor); f != nil {
		return f.Stat()
	}
	return vfs.Info{}, vfs.ENOENT
}

// OpenFile opens a file with the flags of [vfs.FS.OpenFile]. The caller closes it.
func (p *Process) OpenFile(name string, flag int, perm fs.FileMode) (*File, error) {
	if err := p.Err(); err != nil {
		return nil, err
	}
	path := p.Abs(name)
	reads, writes := flag&vfs.WriteOnly == 0, flag&(vfs.WriteOnly|vfs.ReadWrite) != 0
	how := policy.Read
	if writes || flag&(vfs.Create|vfs.Truncate) != 0 {
		how = policy.Write
	}
	var file *vfs.File
	err := p.permitted("open", func() (err error) {
		file, err = p.view().OpenFile(path, flag, perm&^p.Umask)
		return err
	}, use{path, how, true})
	if err != nil {
		return nil, err
	}
	if file.Type()&(fs.ModeNamedPipe|fs.ModeDevice) == 0 {
		f := newFile(stored{file}, reads, writes)
		f.path = path
		return f, nil
	}
	info, err := file.Stat()
	_ = file.Close() // only its identity was needed
	switch {
	case err != nil:
		return nil, bare(err)
	case info.Mode&fs.ModeNamedPipe != 0:
		return p.openFIFO(info, reads, writes)
	case isDescriptor(info):
		return p.reopen(p.FD(info.Minor), flag)
	case info.Major == DeviceMajor:
		return newFile(Device(info.Minor), reads, writes), nil
	}
	return nil, vfs.ENXIO
}

// reopen opens /dev/fd/N. As on Linux, a regular file gets its own offset.
func (p *Process) reopen(f *File, flag int) (*File, error) {
	if f == nil {
		return nil, vfs.ENOENT
	}
	if f.path != "" {
		open, _ := f.Stat()
		if named, err := p.Sys.FS.Stat(f.path); err == nil && named.SameFile(open) {
			return p.OpenFile(f.path, flag, 0o666)
		}
	}
	return f.Dup(), nil
}

// Chdir changes the process's directory.
func (p *Process) Chdir(name string) error {
	path, err := p.Realpath(name)
	if err != nil {
		return err
	}
	if info, err := p.Stat(path); err != nil || !info.IsDir() {
		return vfs.ENOTDIR
	}
	if err := p.Access(path, vfs.Execute); err != nil {
		return err
	}
	p.Dir = path
	return nil
}

// Access reports whether the process has the permissions.
func (p *Process) Access(name string, want vfs.Access) error {
	return bare(p.view().Access(p.Abs(name), want))
}

// ReadDir lists a directory by name, without . and ..
func (p *Process) ReadDir(name string) ([]vfs.Entry, error) {
	if err := p.Err(); err != nil {
		return nil, err
	}
	var entries []vfs.Entry
	err := p.permitted("readdir", func() (err error) {
		entries, err = p.view().ReadDir(p.Abs(name))
		return err
	}, use{name, policy.Read, true})
	return entries, err
}

// Readlink returns a link's target.
func (p *Process) Readlink(name string) (string, error) {
	target, err := p.view().Readlink(p.Abs(name))
	return target, bare(err)
}

// Realpath returns the absolute path, without links, of a file that exists.
func (p *Process) Realpath(name string) (string, error) {
	path, err := p.Sys.FS.Realpath(p.Abs(name))
	return path, bare(err)
}

// Mkdir makes a directory.
func (p *Process) Mkdir(name string, perm fs.FileMode) error {
	return p.permitted("mkdir", func() error { return p.Sys.FS.Mkdir(p.Abs(name), perm&^p.Umask) }, use{name, policy.Write, false})
}

// MkdirAll makes a directory and any missing parents.
func (p *Process) MkdirAll(name string, perm fs.FileMode) error {
	info, err := p.Stat(name)
	if err == nil && info.IsDir() {
		return nil
	}
	if parent, _ := path.Split(strings.TrimRight(name, "/")); errors.Is(err, vfs.ENOENT) && parent != "" {
		if err := p.MkdirAll(parent, perm); err != nil {
			return err
		}
	}
	if err = p.Mkdir(name, perm); errors.Is(err, vfs.EEXIST) {
		if info, _ := p.Stat(name); info.IsDir() {
			return nil
		}
	}
	return err
}

// Mkfifo makes a named pipe.
func (p *Process) Mkfifo(name string, perm fs.FileMode) error {
	return p.permitted("mkfifo", func() error { return p.Sys.FS.Mknod(p.Abs(name), fs.ModeNamedPipe|perm&^p.Umask, 0, 0) }, use{name, policy.Write, false})
}

// Unlink removes a name that is not a directory.
func (p *Process) Unlink(name string) error {
	return p.permitted("unlink", func() error { return p.Sys.FS.Unlink(p.Abs(name)) }, use{name, policy.Move, false})
}

// Rmdir removes an empty directory.
func (p *Process) Rmdir(name string) error {
	return p.permitted("rmdir", func() error { return p.Sys.FS.Rmdir(p.Abs(name)) }, use{name, policy.Move, false})
}

// Rename moves a file, or gives [vfs.EXDEV] across mounts.
func (p *Process) Rename(from, to string) error {
	return p.permitted("rename", func() error { return p.Sys.FS.Rename(p.Abs(from), p.Abs(to)) }, use{from, policy.Move, false}, use{to, policy.Move, false})
}

// Link makes a hard link.
func (p *Process) Link(existing, name string) error {
	return p.permitted("link", func() error { return p.Sys.FS.Link(p.Abs(existing), p.Abs(name)) }, use{existing, policy.Write, false}, use{name, policy.Move, false})
}

// Symlink makes a symbolic link.
func (p *Process) Symlink(target, name string) error {
	return p.permitted("symlink", func() error { return p.Sys.FS.Symlink(target, p.Abs(name)) }, use{name, policy.Move, false})
}

// Chmod sets a file's permissions.
func (p *Process) Chmod(name string, mode fs.FileMode) error {
	return p.permitted("chmod", func() error { return p.Sys.FS.Chmod(p.Abs(name), mode) }, use{name, policy.Write, true})
}

// Chown sets a file's owner and group; -1 leaves one as it is.
func (p *Process) Chown(name string, uid, gid int, follow bool) error {
	return p.permitted("chown", func() error { return p.Sys.FS.Chown(p.Abs(name), uid, gid, follow) }, use{name, policy.Write, follow})
}

// Chtimes sets a file's times; a zero time leaves one as it is.
func (p *Process) Chtimes(name string, atime, mtime time.Time, follow bool) error {
	return p.permitted("utimes", func() error { return p.Sys.FS.Chtimes(p.Abs(name), atime, mtime, follow) }, use{name, policy.Write, follow})
}
