package vfs

import (
	"io/fs"
	"time"
)

// Info describes a file.
type Info struct {
	Mode         fs.FileMode
	Size         int64
	Allocated    int64  // the space that it takes: as the host says, or else as on ext4
	Dev, Ino     uint64 // together they identify the file
	Links        int
	UID, GID     int
	Atime, Mtime time.Time
	Ctime        time.Time
	Major, Minor int // of a device
}

// IsDir reports whether the file is a directory.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// SameFile reports whether both describe one file.
func (i Info) SameFile(other Info) bool { return i.Dev == other.Dev && i.Ino == other.Ino }

// Entry is a name in a directory.
type Entry struct {
	Name string
	Type fs.FileMode // the type bits alone
}

// DescriptorMajor is the major number of the nodes in a directory made by
// [FS.MakeDescriptorDir]. The minor number is the descriptor.
const DescriptorMajor = 255

// Access is a set of permissions to ask about.
type Access uint8

// The permissions.
const (
	Execute Access = 1 << iota
	Write
	Read
)

// Quota meters the memory that a filesystem holds.
type Quota interface {
	Charge(bytes int64) error
	Release(bytes int64)
}
