package tool

import (
	"fmt"
	"io/fs"
	"sync"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/vfs"
)

// BlockSize is the size of the buffers of an [Input] and a [Writer].
const BlockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([BlockSize]byte) }}

// Bytes views s as bytes without a copy. They must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String views b as a string without a copy. It is valid until b changes.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Writer buffers output. Its first error sticks, so a tool need only ask
// [Writer.Err] where it would otherwise go on for ever. A broken pipe also
// stops the process. Stdout's error is reported for the tool.
type Writer struct {
	call     *Call
	file     *proc.File
	buffer   []byte
	err      error
	reported bool
}

// Create opens a file for writing, emptied or new.
func (c *Call) Create(name string) (*Writer, error) {
	return c.OpenWriter(name, vfs.Create|vfs.Truncate, 0o666)
}

// OpenWriter opens a file for writing with further flags of [vfs.FS.OpenFile].
func (c *Call) OpenWriter(name string, flag int, perm fs.FileMode) (*Writer, error) {
	f, err := c.OpenFile(name, vfs.WriteOnly|flag, perm)
	if err != nil {
		return nil, err
	}
	return c.NewWriter(f), nil
}

// NewWriter returns a writer that owns the reference f. One that the tool does
// not close is flushed and closed when the tool ends.
func (c *Call) NewWriter(f *proc.File) *Writer {
	w := &Writer{call: c, file: f}
	c.track(w)
	return w
}

// File returns what the writer writes to.
func (w *Writer) File() *proc.File { return w.file }

// Err returns the first error of a write, or why the process was stopped.
func (w *Writer) Err() error {
	if w.err != nil {
		return w.err
	}
	return w.call.Err()
}

// Write implements [io.Writer].
func (w *Writer) Write(b []byte) (int, error) {
	if len(b) <= cap(w.buffer)-len(w.buffer) {
		w.buffer = append(w.buffer, b...)
		return len(b), nil
	}
	return w.overflow(b)
}

// Put is [Writer.Write] for callers that leave errors to [Writer.Err].
func (w *Writer) Put(b []byte) { _, _ = w.Write(b) }

// WriteString writes s.
func (w *Writer) WriteString(s string) { _, _ = w.Write(Bytes(s)) }

// PutByte writes b.
func (w *Writer) PutByte(b byte) {
	if len(w.buffer) < cap(w.buffer) {
		w.buffer = append(w.buffer, b)
		return
	}
	w.overflowByte(b)
}

func (w *Writer) overflowByte(b byte) { _, _ = w.overflow([]byte{b}) }

// Printf writes as [fmt.Printf] does.
func (w *Writer) Printf(format string, args ...any) { w.Put(fmt.Appendf(w.Spare(), format, args...)) }

// Spare returns an empty slice to append to and pass straight to Put, which
// saves an allocation.
func (w *Writer) Spare() []byte { return w.buffer[len(w.buffer):] }

func (w *Writer) overflow(b []byte) (int, error) {
	if err := w.Flush(); err != nil {
		return 0, err
	}
	if len(b) >= BlockSize/2 {
		w.send(b)
	} else if w.buffer != nil {
		w.buffer = append(w.buffer, b...)
	} else if w.err = w.call.Charge(BlockSize); w.err == nil {
		w.buffer = append(blocks.Get().(*[BlockSize]byte)[:0], b...)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(b), nil
}

func (w *Writer) send(b []byte) {
	if w.err == nil {
		_, w.err = w.file.Write(w.call.Process, b)
	}
}

// Flush writes what is buffered and returns the first error so far.
func (w *Writer) Flush() error {
	if len(w.buffer) > 0 {
		w.send(w.buffer)
		w.buffer = w.buffer[:0]
	}
	return w.err
}

// Close flushes the writer and closes its file. On Stdout it only flushes.
func (w *Writer) Close() error {
	err := w.Flush()
	if w != w.call.Stdout {
		w.call.untrack(w)
		w.releaseBuffer()
		w.file.Close()
		w.file = nil
	}
	return err
}

func (w *Writer) discard() { _ = w.Close() } // a tool that cares closes it itself

func (w *Writer) releaseBuffer() {
	if w.buffer != nil {
		blocks.Put((*[BlockSize]byte)(w.buffer[:BlockSize]))
		w.call.Release(BlockSize)
		w.buffer = nil
	}
}
