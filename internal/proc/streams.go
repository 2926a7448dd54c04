package proc

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/vfs"
)

// unnamed is the part that the streams in this file have in common.
type unnamed struct{}

func (unnamed) read(*Process, []byte, ReadMode) (int, error) { return 0, vfs.EBADF }
func (unnamed) write(*Process, []byte) (int, error)          { return 0, vfs.EBADF }
func (unnamed) stat() (vfs.Info, error)                      { return streamInfo() }
func (unnamed) close()                                       {}

// text is a here-document: a pipe that was filled and closed.
type text struct {
	unnamed
	mu      sync.Mutex
	rest    string
	account *budget.Account
	charged int
}

// OpenText returns a file from which s can be read once. It unwinds on a breach.
func (p *Process) OpenText(s string) *File {
	p.Sys.Account().Must(len(s))
	return newFile(&text{rest: s, account: p.Sys.Account(), charged: len(s)}, true, false)
}

func (t *text) read(_ *Process, b []byte, how ReadMode) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rest == "" {
		return 0, io.EOF
	}
	n := how.cut(b[:copy(b, t.rest)])
	t.rest = t.rest[n:]
	return n, nil
}

func (t *text) close() { t.account.Release(t.charged) }

// Capture is a pipe without a bound, whose reader takes everything at the end.
// It lets $(…) run without a goroutine.
type Capture struct {
	unnamed
	file  File
	owner *Process

	mu     sync.Mutex
	data   []byte
	closed bool
	wakeup chan struct{}
}

// Capture returns a capture that is charged to p, and its writing end.
func (p *Process) Capture() (*Capture, *File) {
	c := &Capture{owner: p}
	c.file.stream, c.file.writable = c, true
	return c, c.file.Dup()
}

func (c *Capture) write(p *Process, b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owner == nil {
		p.Signal(SIGPIPE)
		return 0, vfs.EPIPE
	}
	if len(c.data)+len(b) > p.Max(budget.StringSize) {
		return 0, p.Budget().Exceed(budget.StringSize)
	}
	err := c.owner.Guard(func() error {
		c.data = budget.Append(&c.owner.Account, c.data, b...)
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(b), nil
}

func (c *Capture) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.wakeup != nil {
		close(c.wakeup)
	}
}

// Take waits until no writer is left, or the owner is stopped, and returns
// what was written. The bytes are no longer charged.
func (c *Capture) Take() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.wakeup = make(chan struct{})
		c.mu.Unlock()
		select {
		case <-c.wakeup:
		case <-c.owner.Done():
		}
		c.mu.Lock()
	}
	c.owner.Release(cap(c.data))
	c.owner = nil
	return c.data
}

// hostWriter is the embedder's writer.
type hostWriter struct {
	unnamed
	mu *sync.Mutex
	w  io.Writer
}

// OpenWriter returns a file that writes to w while holding mu. A failed write
// counts as a broken pipe.
func OpenWriter(w io.Writer, mu *sync.Mutex, terminal bool) *File {
	f := newFile(&hostWriter{mu: mu, w: w}, false, true)
	f.terminal = terminal
	return f
}

func (h *hostWriter) write(p *Process, b []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	n, err := h.w.Write(b)
	if err != nil {
		p.Signal(SIGPIPE)
		return n, vfs.EPIPE
	}
	return n, nil
}

// hostReader is the embedder's reader. It is read only on demand, on a
// goroutine, since nothing can interrupt an [io.Reader].
type hostReader struct {
	unnamed
	r        io.Reader
	terminal bool

	mu      sync.Mutex
	buffer  []byte
	unread  []byte
	err     error
	reading chan struct{} // closes when the read in flight ends
}

// OpenReader returns a file that reads from r. If the run ends during a read
// of r, that one call is left to finish by itself.
func OpenReader(r io.Reader, terminal bool) *File {
	f := newFile(&hostReader{r: r, terminal: terminal}, true, false)
	f.terminal = terminal
	return f
}

func (h *hostReader) read(p *Process, b []byte, how ReadMode) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for len(h.unread) == 0 {
		if err := h.err; err != nil {
			if h.terminal { // a person can type on after ^D
				h.err = nil
			}
			return 0, err
		}
		if err := h.fill(p, how); err != nil {
			return 0, err
		}
	}
	n := how.cut(b[:copy(b, h.unread)])
	h.unread = h.unread[n:]
	return n, nil
}

// fill waits for one read of the reader, with the lock released.
func (h *hostReader) fill(p *Process, how ReadMode) error {
	if h.buffer == nil {
		h.buffer = make([]byte, PipeSize)
	}
	switch h.r.(type) {
	case *strings.Reader, *bytes.Reader, *bytes.Buffer: // these never block
		h.deliver(h.r.Read(h.buffer))
		return nil
	}
	if h.reading == nil {
		h.reading = make(chan struct{})
		go h.readOnce(p)
	}
	reading := h.reading
	h.mu.Unlock()
	defer h.mu.Lock()
	select {
	case <-reading:
		return nil
	case <-how.Timeout:
		return ErrTimeout
	case <-p.Done():
		return p.Err()
	}
}

func (h *hostReader) readOnce(p *Process) {
	var n int
	err := p.Guard(func() (err error) {
		n, err = h.r.Read(h.buffer)
		return err
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deliver(n, err)
	close(h.reading)
	h.reading = nil
}

// close gives back what was read ahead, if the reader can seek.
func (h *hostReader) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if seeker, ok := h.r.(io.Seeker); ok && len(h.unread) > 0 {
		_, _ = seeker.Seek(-int64(len(h.unread)), io.SeekCurrent) // a pipe cannot
	}
}

func (h *hostReader) deliver(n int, err error) {
	if h.unread, h.err = h.buffer[:n], err; err != nil && err != io.EOF { //nolint:errorlint // readers return io.EOF itself
		h.err = vfs.EIO // the host's own text may name its paths
	}
}
