package proc

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/vfs"
)

// File is an open file description: descriptors that share one share its
// offset. It counts references, so each [File.Dup] needs a [File.Close].
// Reads and writes name the process that waits, and that gets SIGPIPE.
type File struct {
	stream
	refs               atomic.Int32
	readable, writable bool
	terminal           bool
	path               string // of a regular file or directory, to reopen it through /dev/fd
}

// stream is what lies behind a [File].
type stream interface {
	read(p *Process, b []byte, how ReadMode) (int, error)
	write(p *Process, b []byte) (int, error)
	stat() (vfs.Info, error)
	close()
}

// ReadMode refines a read, for the shell's read builtin.
type ReadMode struct {
	// Delimited makes the read consume nothing past the first Delimiter.
	Delimited bool
	Delimiter byte
	// Timeout, if not nil, ends a wait with [ErrTimeout] when it closes.
	Timeout <-chan struct{}
}

// ErrTimeout is the error of a read whose [ReadMode.Timeout] passed.
var ErrTimeout = errors.New("read timed out")

// cut returns how much of b a read may consume.
func (how ReadMode) cut(b []byte) int {
	if how.Delimited {
		if i := bytes.IndexByte(b, how.Delimiter); i >= 0 {
			return i + 1
		}
	}
	return len(b)
}

func newFile(s stream, readable, writable bool) *File {
	f := &File{stream: s, readable: readable, writable: writable}
	f.refs.Store(1)
	return f
}

// Dup adds a reference and returns f. A nil File is a closed descriptor, on
// which Dup and Close do nothing and the other methods give [vfs.EBADF].
func (f *File) Dup() *File {
	if f != nil {
		f.refs.Add(1)
	}
	return f
}

// Close drops a reference.
func (f *File) Close() {
	if f != nil && f.refs.Add(-1) == 0 {
		f.close()
	}
}

// Read reads what is there, waiting for at least a byte, or returns [io.EOF].
func (f *File) Read(p *Process, b []byte) (int, error) { return f.ReadWith(p, b, ReadMode{}) }

// ReadWith is [File.Read] with a mode. With no room in b, it only waits for input.
func (f *File) ReadWith(p *Process, b []byte, how ReadMode) (int, error) {
	if err := p.Err(); err != nil {
		return 0, err
	}
	if f == nil || !f.readable {
		return 0, vfs.EBADF
	}
	return f.read(p, b, how)
}

// Write writes all of b.
func (f *File) Write(p *Process, b []byte) (int, error) {
	if err := p.Err(); err != nil {
		return 0, err
	}
	if f == nil || !f.writable {
		return 0, vfs.EBADF
	}
	return f.write(p, b)
}

// Stat describes the file.
func (f *File) Stat() (vfs.Info, error) {
	if f == nil {
		return vfs.Info{}, vfs.EBADF
	}
	return f.stat()
}

// IsTerminal reports whether the file leads to a person's terminal.
func (f *File) IsTerminal() bool { return f != nil && f.terminal }

// Path returns the name by which a regular file or a directory was opened, and "" for anything else.
func (f *File) Path() string {
	if f == nil {
		return ""
	}
	return f.path
}

// Stored returns the file of the filesystem behind f, for ReadAt and Truncate,
// or nil for a pipe or device.
func (f *File) Stored() *vfs.File {
	if f != nil {
		if s, ok := f.stream.(stored); ok {
			return s.file
		}
	}
	return nil
}

// Seek moves the offset, or gives [vfs.ESPIPE].
func (f *File) Seek(offset int64, whence int) (int64, error) {
	file := f.Stored()
	if file == nil {
		return 0, vfs.ESPIPE
	}
	position, err := file.Seek(offset, whence)
	return position, bare(err)
}

// stored is a regular file or directory.
type stored struct{ file *vfs.File }

func (s stored) read(_ *Process, b []byte, how ReadMode) (int, error) {
	n, err := s.file.Read(b)
	if keep := how.cut(b[:n]); keep < n {
		_, err = s.file.Seek(int64(keep-n), io.SeekCurrent)
		n = keep
	}
	return n, bare(err)
}

func (s stored) write(_ *Process, b []byte) (int, error) {
	n, err := s.file.Write(b)
	return n, bare(err)
}

func (s stored) stat() (vfs.Info, error) {
	info, err := s.file.Stat()
	return info, bare(err)
}

func (s stored) close() { _ = s.file.Close() } // writes are not buffered, so nothing is lost

// Device is the minor number of one of Linux's memory devices.
type Device int

// The devices, whose major number is [DeviceMajor].
const (
	Null    Device = 3
	Zero    Device = 5
	Full    Device = 7
	Random  Device = 8
	Urandom Device = 9

	DeviceMajor = 1
)

// Open returns the device, open for reading and writing.
func (d Device) Open() *File { return newFile(d, true, true) }

func (d Device) read(_ *Process, b []byte, how ReadMode) (int, error) {
	switch d {
	case Null:
		return 0, io.EOF
	case Random, Urandom:
		_, _ = rand.Read(b) // documented never to fail
	default:
		clear(b)
	}
	return how.cut(b), nil
}

func (d Device) write(_ *Process, b []byte) (int, error) {
	if d == Full {
		return 0, vfs.ENOSPC
	}
	return len(b), nil
}

func (d Device) stat() (vfs.Info, error) {
	return vfs.Info{Mode: fs.ModeDevice | fs.ModeCharDevice | 0o666, Links: 1, Major: DeviceMajor, Minor: int(d)}, nil
}

func (Device) close() {}

// streamInfo describes a stream that has no name in the filesystem.
func streamInfo() (vfs.Info, error) {
	now := time.Now().Truncate(time.Second)
	return vfs.Info{Mode: fs.ModeNamedPipe | 0o600, Links: 1, Atime: now, Mtime: now, Ctime: now}, nil
}

// FD returns the file behind a descriptor, or nil. It adds no reference.
func (p *Process) FD(fd int) *File {
	if uint(fd) < uint(len(p.files)) {
		return p.files[fd]
	}
	return nil
}

// SwapFD puts f, which may be nil, behind a descriptor and returns what was
// there. The references move with the files. It unwinds past the limit on
// descriptors, but never for the standard three, so a new process can always be set up.
func (p *Process) SwapFD(fd int, f *File) *File {
	if fd >= len(p.files) {
		if f == nil {
			return nil
		}
		if fd > 2 && fd >= p.Max(budget.Descriptors) {
			f.Close()
			p.Exceed(budget.Descriptors)
		}
		if fd >= cap(p.files) {
			_ = p.Charge(8 * (fd + 1 - len(p.files))) // a breach stops p
		}
		for fd >= len(p.files) {
			p.files = append(p.files, nil)
		}
	}
	old := p.files[fd]
	p.files[fd] = f
	return old
}

// SetFD is [Process.SwapFD] that closes what was there.
func (p *Process) SetFD(fd int, f *File) { p.SwapFD(fd, f).Close() }

// FreeFD returns the lowest closed descriptor from first on.
func (p *Process) FreeFD(first int) int {
	for p.FD(first) != nil {
		first++
	}
	return first
}

// Stream is a file as one process reads and writes it.
type Stream struct {
	Process *Process
	File    *File
}

func (s Stream) Read(b []byte) (int, error)  { return s.File.Read(s.Process, b) }
func (s Stream) Write(b []byte) (int, error) { return s.File.Write(s.Process, b) }
