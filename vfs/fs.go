// Package vfs is the filesystem that scripts see.
package vfs

import (
	"io/fs"
	"time"
)

// Flags for [FS.OpenFile].
const (
	ReadOnly  = 0
	WriteOnly = 1
	ReadWrite = 2
	Create    = 0x40
	Exclusive = 0x80
	Truncate  = 0x200
	Append    = 0x400
	NoFollow  = 0x20000
)

// FS is a view of a tree of files. Paths are absolute and need not be clean.
type FS struct{}

// NewMemory returns an empty filesystem. The view passes every permission
// check, and what it creates belongs to user and group 1000.
func NewMemory() *FS { return &FS{} }

// As returns a view of the same files that is bound by their permissions.
func (f *FS) As(uid, gid int) *FS { return f }

// Fork returns an independent copy in constant time. It has no quota.
func (f *FS) Fork() *FS { return f }

// SetQuota charges q for what the filesystem holds now and from now on.
func (f *FS) SetQuota(q Quota) error { return nil }

func (f *FS) Stat(path string) (Info, error)        { return Info{}, ENOTSUP }
func (f *FS) Lstat(path string) (Info, error)       { return Info{}, ENOTSUP }
func (f *FS) Access(path string, want Access) error { return ENOTSUP }

// ReadDir lists a directory sorted by name, without . and ..
func (f *FS) ReadDir(path string) ([]Entry, error) { return nil, ENOTSUP }
func (f *FS) Readlink(path string) (string, error) { return "", ENOTSUP }

// Realpath resolves every link in the path of an existing file.
func (f *FS) Realpath(path string) (string, error) { return "", ENOTSUP }

// OpenFile also opens directories (to read), FIFOs and devices; for the last two only Stat and Close work.
func (f *FS) OpenFile(path string, flag int, perm fs.FileMode) (*File, error) { return nil, ENOTSUP }
func (f *FS) ReadFile(path string) ([]byte, error)                            { return nil, ENOTSUP }
func (f *FS) WriteFile(path string, data []byte, perm fs.FileMode) error      { return ENOTSUP }

// WriteLazy makes a file whose content load supplies when first needed.
func (f *FS) WriteLazy(path string, load func() ([]byte, error), perm fs.FileMode) error {
	return ENOTSUP
}
func (f *FS) Mkdir(path string, perm fs.FileMode) error    { return ENOTSUP }
func (f *FS) MkdirAll(path string, perm fs.FileMode) error { return ENOTSUP }

// Mknod makes a FIFO or, in an unbound view, a character device; mode holds the type.
func (f *FS) Mknod(path string, mode fs.FileMode, major, minor int) error { return ENOTSUP }

// MakeDescriptorDir makes a directory like /dev/fd, in which every number names a device node.
func (f *FS) MakeDescriptorDir(path string) error       { return ENOTSUP }
func (f *FS) Unlink(path string) error                  { return ENOTSUP }
func (f *FS) Rmdir(path string) error                   { return ENOTSUP }
func (f *FS) Rename(from, to string) error              { return ENOTSUP }
func (f *FS) Link(existing, path string) error          { return ENOTSUP }
func (f *FS) Symlink(target, path string) error         { return ENOTSUP }
func (f *FS) Chmod(path string, mode fs.FileMode) error { return ENOTSUP }

// Chown leaves an id of -1 as it is.
func (f *FS) Chown(path string, uid, gid int, follow bool) error { return ENOTSUP }

// Chtimes leaves a zero time as it is.
func (f *FS) Chtimes(path string, atime, mtime time.Time, follow bool) error { return ENOTSUP }

// File is an open file with an offset. It is safe for concurrent use.
type File struct{}

func (f *File) Read(p []byte) (int, error)                   { return 0, ENOTSUP }
func (f *File) ReadAt(p []byte, offset int64) (int, error)   { return 0, ENOTSUP }
func (f *File) Write(p []byte) (int, error)                  { return 0, ENOTSUP }
func (f *File) Seek(offset int64, whence int) (int64, error) { return 0, ENOTSUP }
func (f *File) Truncate(size int64) error                    { return ENOTSUP }

// Type returns the type bits of the file's mode, without asking the host.
func (f *File) Type() fs.FileMode   { return 0 }
func (f *File) Stat() (Info, error) { return Info{}, ENOTSUP }
func (f *File) Close() error        { return ENOTSUP }
