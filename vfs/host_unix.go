//go:build unix

package vfs

import (
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// openNonblocking keeps an open from hanging if a FIFO has just taken a file's place.
const openNonblocking = syscall.O_NONBLOCK

// statBlock is the unit of st_blocks, whatever the filesystem.
const statBlock = 512

func addHostFacts(a *attributes, info fs.FileInfo) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		a.ino, a.links = hostIno(uint64(stat.Dev), stat.Ino), int(stat.Nlink) //nolint:unconvert // the type varies by platform
		a.size, a.allocated = stat.Size, stat.Blocks*statBlock
	}
}

// hostIno tells apart the files of several devices that lie under one mount.
func hostIno(dev, ino uint64) uint64 {
	const goldenRatio = 0x9E3779B97F4A7C15
	return ino ^ dev*goldenRatio>>48<<32
}

// setLinkTimes sets the times of a symbolic link itself, which [os.Root] cannot.
func setLinkTimes(root *os.Root, link string, atime, mtime time.Time) error {
	dir, err := root.Open(path.Dir(link))
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // only read
	times := make([]unix.Timespec, 2)
	for i, t := range [...]time.Time{atime, mtime} {
		if times[i], err = unix.TimeToTimespec(t); err != nil {
			return err
		}
	}
	return unix.UtimesNanoAt(int(dir.Fd()), path.Base(link), times, unix.AT_SYMLINK_NOFOLLOW)
}
