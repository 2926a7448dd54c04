package vfs

import (
	"errors"
	"io"
	"io/fs"
	"sync"
)

// fsSource shows an [fs.FS].
type fsSource struct{ fsys fs.FS }

func fsAttributes(path string, info fs.FileInfo, err error) (attributes, error) {
	if err != nil {
		return attributes{}, toErrno(err)
	}
	a := portableAttributes(path, info)
	// embed.FS calls everything read-only, and fstest.MapFS leaves the bits out.
	switch {
	case a.mode&fs.ModeSymlink != 0:
		a.mode |= fs.ModePerm
	case a.mode&0o200 != 0:
	case a.mode.IsDir():
		a.mode |= 0o755
	default:
		a.mode |= 0o644
	}
	return a, nil
}

func (s fsSource) lstat(path string) (attributes, error) {
	if !fs.ValidPath(path) {
		return attributes{}, ENOENT
	}
	return lstatStepwise(path, func(path string) (attributes, error) {
		info, err := fs.Lstat(s.fsys, path)
		return fsAttributes(path, info, err)
	})
}

func (s fsSource) readDir(path string) ([]Entry, error) {
	return portableEntries(fs.ReadDir(s.fsys, path))
}

func (s fsSource) readlink(path string) (string, error) {
	target, err := fs.ReadLink(s.fsys, path)
	return target, toErrno(err)
}

func (s fsSource) open(path string, _ int, _ fs.FileMode) (handle, error) {
	file, err := s.fsys.Open(path)
	if err != nil {
		return nil, toErrno(err)
	}
	return &fsHandle{fsys: s.fsys, path: path, file: file}, nil
}

func (fsSource) close() error { return nil }

// fsHandle reads at any offset from a file that may only be a stream.
type fsHandle struct {
	fsys fs.FS
	path string

	mu     sync.Mutex
	file   fs.File
	offset int64
}

func (h *fsHandle) read(p []byte, offset int64) (n int, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err = h.seek(offset); err == nil {
		n, err = io.ReadAtLeast(h.file, p, 1)
		h.offset += int64(n)
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, toErrno(err)
}

func (h *fsHandle) seek(offset int64) error {
	if offset == h.offset {
		return nil
	}
	if seeker, ok := h.file.(io.Seeker); ok {
		if _, err := seeker.Seek(offset, io.SeekStart); err == nil {
			h.offset = offset
			return nil
		}
	}
	if offset < h.offset {
		file, err := h.fsys.Open(h.path)
		if err != nil {
			return err
		}
		_ = h.file.Close() // only read
		h.file, h.offset = file, 0
	}
	skipped, err := io.CopyN(io.Discard, h.file, offset-h.offset)
	h.offset += skipped
	return err
}

func (h *fsHandle) stat() (attributes, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	info, err := h.file.Stat()
	return fsAttributes(h.path, info, err)
}

func (h *fsHandle) close() error { return toErrno(h.file.Close()) }
