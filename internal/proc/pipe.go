package proc

import (
	"io"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/vfs"
)

// PipeSize is how much a pipe holds, as on Linux.
const PipeSize = 64 << 10

// atomicWrite is PIPE_BUF: writes up to this size are never interleaved.
const atomicWrite = 4096

var pipeBuffers = sync.Pool{New: func() any { return new([PipeSize]byte) }}

type pipe struct {
	account *budget.Account

	mu               sync.Mutex
	buffer           *[PipeSize]byte // nil before the first write
	start, end       int
	readers, writers int
	opens            [2]int        // how often each end of a FIFO was opened
	changed          chan struct{} // closed at the next change; nil if nobody waits
}

// pipeEnd is one open file description of a pipe.
type pipeEnd struct {
	*pipe
	reads, writes bool
}

// Pipe returns the two ends of a new pipe.
func (p *Process) Pipe() (r, w *File) {
	both := &struct {
		pipe pipe
		ends [2]pipeEnd
		r, w File
	}{pipe: pipe{account: p.Sys.Account(), readers: 1, writers: 1}}
	both.ends = [2]pipeEnd{{&both.pipe, true, false}, {&both.pipe, false, true}}
	both.r.stream, both.r.readable = &both.ends[0], true
	both.w.stream, both.w.writable = &both.ends[1], true
	return both.r.Dup(), both.w.Dup()
}

// wait unlocks the pipe until it changes.
func (q *pipe) wait(p *Process, timeout <-chan struct{}) error {
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	changed := q.changed
	q.mu.Unlock()
	defer q.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-timeout:
		return ErrTimeout
	case <-p.Done():
		return p.Err()
	}
}

func (q *pipe) wake() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

func (q *pipe) read(p *Process, b []byte, how ReadMode) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.start == q.end {
		if q.writers == 0 {
			return 0, io.EOF
		}
		if err := q.wait(p, how.Timeout); err != nil {
			return 0, err
		}
	}
	data := q.buffer[q.start:min(q.end, q.start+len(b))]
	n := copy(b, data[:how.cut(data)])
	if q.start += n; q.start == q.end {
		q.start, q.end = 0, 0
	}
	// Waking the writer for every line that "read" takes would cost more than the line.
	if !how.Delimited || q.end-q.start <= PipeSize/2 {
		q.wake()
	}
	return n, nil
}

func (q *pipe) write(p *Process, b []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	written := 0
	for written < len(b) {
		if q.readers == 0 {
			p.Signal(SIGPIPE)
			return written, vfs.EPIPE
		}
		if q.buffer == nil {
			if err := q.account.Charge(PipeSize); err != nil {
				return written, err
			}
			q.buffer = pipeBuffers.Get().(*[PipeSize]byte)
		}
		rest := b[written:]
		if PipeSize-(q.end-q.start) < min(len(rest), atomicWrite) {
			if err := q.wait(p, nil); err != nil {
				return written, err
			}
			continue
		}
		if q.start > 0 && PipeSize-q.end < len(rest) {
			q.start, q.end = 0, copy(q.buffer[:], q.buffer[q.start:q.end])
		}
		n := copy(q.buffer[q.end:], rest)
		q.end += n
		written += n
		q.wake()
	}
	return written, nil
}

func (*pipe) stat() (vfs.Info, error) { return streamInfo() }

func (e *pipeEnd) close() {
	q := e.pipe
	q.mu.Lock()
	defer q.mu.Unlock()
	if e.reads {
		q.readers--
	}
	if e.writes {
		q.writers--
	}
	if q.readers+q.writers == 0 && q.buffer != nil {
		pipeBuffers.Put(q.buffer)
		q.account.Release(PipeSize)
		q.buffer, q.start, q.end = nil, 0, 0
	}
	q.wake()
}

type fileID struct{ dev, ino uint64 }

// openFIFO waits, like open(2), until the other end has been opened too.
func (p *Process) openFIFO(info vfs.Info, reads, writes bool) (*File, error) {
	const fifoCost = 256
	s, id := p.Sys, fileID{info.Dev, info.Ino}
	s.mu.Lock()
	q := s.fifos[id]
	if q == nil {
		if s.fifos == nil {
			s.fifos = map[fileID]*pipe{}
		}
		q = &pipe{account: s.Account()}
		s.fifos[id] = q
		_ = s.run.Charge(fifoCost) // a breach stops p, and the wait sees that
	}
	s.mu.Unlock()

	f := newFile(&pipeEnd{q, reads, writes}, reads, writes)
	q.mu.Lock()
	other := 0
	if reads {
		q.readers++
		q.opens[0]++
		other = 1
	}
	if writes {
		q.writers++
		q.opens[1]++
	}
	q.wake()
	var err error
	// Counting opens catches a partner that came and went while we slept.
	for seen := q.opens[other]; err == nil && (q.readers == 0 || q.writers == 0) && q.opens[other] == seen; {
		err = q.wait(p, nil)
	}
	q.mu.Unlock()
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Broken reports whether f is a pipe that nobody reads any more, so that a
// writer with nothing to say, such as tail -f, can end.
func (f *File) Broken() bool {
	if f == nil {
		return false
	}
	end, ok := f.stream.(*pipeEnd)
	if !ok {
		return false
	}
	end.mu.Lock()
	defer end.mu.Unlock()
	return end.readers == 0
}
