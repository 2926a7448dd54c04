package vfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// hostDir is a directory of the host.
type hostDir struct {
	source
	root *os.Root
	path string
}

func openHostDir(path string) (*hostDir, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, toErrno(err)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, ENOTDIR
	} else if isKernelPath(path) {
		return nil, fmt.Errorf("%w (/proc and /sys would give away the host's variables and memory)", EPERM)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, toErrno(err)
	}
	return &hostDir{hostSource(root), root, path}, nil
}

// isKernelPath reports whether a path of the host is one where the kernel shows
// processes and devices as plain files. No mount shows those.
func isKernelPath(path string) bool { return within(path, "/proc") || within(path, "/sys") }

// hidesContent reports whether a directory of the source must look empty.
func (m *mount) hidesContent(origin string) bool {
	return m.HostDir == "/" && isKernelPath("/"+origin)
}

// rootSource reads the host through [os.Root], which works on every platform
// and never leaves the directory, but opens each component of every path.
type rootSource struct{ root *os.Root }

func (s rootSource) lstat(path string) (attributes, error) {
	if !validHostPath(path) {
		return attributes{}, ENOENT
	}
	return lstatStepwise(path, func(path string) (attributes, error) {
		info, err := s.root.Lstat(path)
		return hostAttributes(path, info, err)
	})
}

// validHostPath rejects the spellings that Windows takes for another name
// (streams, short names, trailing dots), which would slip past the rules on names.
func validHostPath(path string) bool {
	if runtime.GOOS != "windows" || path == "." {
		return true
	}
	for name := range strings.SplitSeq(path, "/") {
		_, number, _ := strings.Cut(name, "~")
		if strings.ContainsAny(name, `\:`) || strings.TrimRight(name, ". ") != name || number != "" && '0' <= number[0] && number[0] <= '9' {
			return false
		}
	}
	return true
}

func hostAttributes(path string, info fs.FileInfo, err error) (attributes, error) {
	if err != nil {
		return attributes{}, toErrno(err)
	}
	a := portableAttributes(path, info)
	addHostFacts(&a, info)
	return a, nil
}

func (s rootSource) readDir(path string) ([]Entry, error) {
	dir, err := s.root.OpenFile(path, os.O_RDONLY|openNonblocking, 0)
	if err != nil {
		return nil, toErrno(err)
	}
	defer dir.Close() //nolint:errcheck // only read
	return portableEntries(dir.ReadDir(-1))
}

func (s rootSource) readlink(path string) (string, error) {
	target, err := s.root.Readlink(path)
	return filepath.ToSlash(target), toErrno(err)
}

func (s rootSource) open(path string, flag int, perm fs.FileMode) (handle, error) {
	hostFlag := openNonblocking
	for _, pair := range [...][2]int{
		{WriteOnly, os.O_WRONLY}, {ReadWrite, os.O_RDWR}, {Create, os.O_CREATE},
		{Exclusive, os.O_EXCL}, {Truncate, os.O_TRUNC}, {Append, os.O_APPEND},
	} {
		if flag&pair[0] != 0 {
			hostFlag |= pair[1]
		}
	}
	file, err := s.root.OpenFile(path, hostFlag, perm.Perm())
	if err != nil {
		return nil, toErrno(err)
	}
	return rootHandle{file, path, flag&Append != 0}, nil
}

func (s rootSource) close() error { return toErrno(s.root.Close()) }

type rootHandle struct {
	file    *os.File
	path    string
	appends bool
}

func (h rootHandle) read(p []byte, offset int64) (int, error) {
	n, err := h.file.ReadAt(p, offset)
	if err == io.EOF {
		return n, nil
	}
	return n, toErrno(err)
}

func (h rootHandle) write(p []byte, offset int64) (n int, end int64, err error) {
	if !h.appends {
		n, err = h.file.WriteAt(p, offset)
		return n, offset + int64(n), toErrno(err)
	}
	if n, err = h.file.Write(p); err == nil {
		offset, err = h.file.Seek(0, io.SeekCurrent)
	}
	return n, offset, toErrno(err)
}

func (h rootHandle) stat() (attributes, error) {
	info, err := h.file.Stat()
	return hostAttributes(h.path, info, err)
}

func (h rootHandle) truncate(size int64) error { return toErrno(h.file.Truncate(size)) }
func (h rootHandle) close() error              { return toErrno(h.file.Close()) }

// toErrno translates an error of the host, whose text may name the host's paths.
func toErrno(err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[Errno](err); ok {
		return errno
	}
	host, _ := errors.AsType[syscall.Errno](err)
	for _, pair := range [...]struct {
		host syscall.Errno
		ours Errno
	}{
		{syscall.ENOENT, ENOENT}, {syscall.ELOOP, ELOOP}, {syscall.ENOTDIR, ENOTDIR}, {syscall.EPERM, EPERM},
		{syscall.ENOTEMPTY, ENOTEMPTY}, {syscall.EISDIR, EISDIR}, {syscall.EINVAL, EINVAL}, {syscall.EXDEV, EXDEV},
		{syscall.EBUSY, EBUSY}, {syscall.EROFS, EROFS}, {syscall.ENOSPC, ENOSPC}, {syscall.EDQUOT, ENOSPC},
		{syscall.EFBIG, EFBIG}, {syscall.EMFILE, EMFILE}, {syscall.ENFILE, EMFILE}, {syscall.ENAMETOOLONG, ENAMETOOLONG},
	} {
		if host == pair.host {
			return pair.ours
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ENOENT
	case errors.Is(err, fs.ErrExist):
		return EEXIST
	case errors.Is(err, fs.ErrPermission):
		return EACCES
	case errors.Is(err, errors.ErrUnsupported):
		return ENOTSUP
	}
	return EIO
}
