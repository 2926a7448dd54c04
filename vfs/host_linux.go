package vfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// beneathSource reads the host with openat2(2), which resolves a whole path in
// one call and follows no link in it. It keeps no directory open but the top,
// so nothing that it knows can go stale; see [FS.Sweep] for what does.
type beneathSource struct {
	rootSource
	top *os.File
	fd  descriptor
}

// hostSource falls back on [os.Root] where the kernel, or a filter, lacks openat2.
func hostSource(root *os.Root) source {
	top, err := root.Open(".")
	if err != nil {
		return rootSource{root}
	}
	s := &beneathSource{rootSource{root}, top, descriptor(top.Fd())}
	probe, err := s.fd.open(".", unix.O_PATH)
	if err != nil {
		_ = top.Close() // only read
		return s.rootSource
	}
	_ = probe.close()
	return s
}

// retry repeats a call that a signal interrupted.
func retry[T any](call func() (T, error)) (T, error) {
	for {
		if result, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return result, toErrno(err)
		}
	}
}

// open opens a path below a directory.
func (fd descriptor) open(path string, flags uint64) (descriptor, error) {
	how := unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	opened, err := retry(func() (int, error) { return unix.Openat2(int(fd), path, &how) })
	return descriptor(opened), err
}

func (s *beneathSource) lstat(path string) (attributes, error) {
	if !strings.Contains(path, "/") {
		return s.fd.lstat(path)
	}
	fd, err := s.fd.open(path, unix.O_PATH|unix.O_NOFOLLOW) // which names a FIFO or device without opening it
	if err != nil {
		return attributes{}, err
	}
	defer fd.close() //nolint:errcheck // only read
	return fd.stat()
}

func (s *beneathSource) open(path string, flag int, perm fs.FileMode) (handle, error) {
	if flag != ReadOnly {
		return s.rootSource.open(path, flag, perm)
	}
	return s.fd.openToRead(path)
}

func (fd descriptor) openToRead(path string) (handle, error) {
	return fd.open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_LARGEFILE)
}

func (s *beneathSource) openDir(path string, toList bool) (sourceDir, error) {
	if toList {
		return s.fd.open(path, unix.O_RDONLY|unix.O_DIRECTORY)
	}
	return s.fd.open(path, unix.O_PATH|unix.O_DIRECTORY)
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (s *beneathSource) readDir(path string) ([]Entry, error) {
	dir, err := s.openDir(path, true)
	if err != nil {
		return nil, err
	}
	defer dir.close() //nolint:errcheck // only read
	return dir.entries(math.MaxInt)
}

func (fd descriptor) entries(enough int) (list []Entry, err error) {
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	for len(list) < enough {
		n, err := retry(func() (int, error) { return unix.Getdents(int(fd), buffer[:]) })
		if err != nil {
			return nil, err
		}
		if n == 0 {
			break
		}
		list = fd.appendEntries(list, buffer[:n])
	}
	return list, nil
}

// appendEntries decodes the records of getdents64(2).
func (fd descriptor) appendEntries(list []Entry, records []byte) []Entry {
	const (
		lengthAt = unsafe.Offsetof(unix.Dirent{}.Reclen)
		typeAt   = unsafe.Offsetof(unix.Dirent{}.Type)
		nameAt   = unsafe.Offsetof(unix.Dirent{}.Name)
	)
	const usualLength = 32
	list = slices.Grow(list, len(records)/usualLength)
	for len(records) > 0 {
		length := binary.NativeEndian.Uint16(records[lengthAt:])
		name := records[nameAt:length]
		name = name[:bytes.IndexByte(name, 0)]
		kind := records[typeAt]
		records = records[length:]
		if isDots(string(name)) {
			continue
		}
		e := Entry{string(name), fileMode(uint32(kind) << 12)}
		if kind == unix.DT_UNKNOWN {
			a, err := fd.lstat(e.Name)
			if vanished(err) {
				continue
			}
			e.Type = a.mode.Type()
		}
		list = append(list, e)
	}
	return list
}

func (s *beneathSource) close() error {
	_ = s.top.Close() // only read
	return s.rootSource.close()
}

// descriptor is a file that is open to read. An [os.File] would cost more
// system calls than reading a small file does.
type descriptor int

func (fd descriptor) read(p []byte, offset int64) (int, error) {
	n, err := retry(func() (int, error) { return unix.Pread(int(fd), p, offset) })
	return max(n, 0), err
}

func (fd descriptor) stat() (attributes, error) {
	return statWith(func(stat *unix.Stat_t) error { return unix.Fstat(int(fd), stat) })
}

func (fd descriptor) lstat(name string) (attributes, error) {
	return statWith(func(stat *unix.Stat_t) error { return unix.Fstatat(int(fd), name, stat, unix.AT_SYMLINK_NOFOLLOW) })
}

func (fd descriptor) close() error { return toErrno(unix.Close(int(fd))) }

func statWith(call func(*unix.Stat_t) error) (attributes, error) {
	var stat unix.Stat_t
	_, err := retry(func() (struct{}, error) { return struct{}{}, call(&stat) })
	return attributes{
		mode:      fileMode(stat.Mode),
		size:      stat.Size,
		allocated: stat.Blocks * statBlock,
		ino:       hostIno(uint64(stat.Dev), stat.Ino), //nolint:unconvert // the type varies by architecture
		links:     int(stat.Nlink),
		atime:     time.Unix(stat.Atim.Unix()).UTC(),
		mtime:     time.Unix(stat.Mtim.Unix()).UTC(),
		ctime:     time.Unix(stat.Ctim.Unix()).UTC(),
	}, err
}

func fileMode(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits) & fs.ModePerm
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if bits&(unix.S_ISVTX<<i) != 0 {
			mode |= special
		}
	}
	switch bits & unix.S_IFMT {
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFIFO:
		mode |= fs.ModeNamedPipe
	case unix.S_IFSOCK:
		mode |= fs.ModeSocket
	case unix.S_IFCHR:
		mode |= charDevice
	case unix.S_IFBLK:
		mode |= fs.ModeDevice
	}
	return mode
}
