package tool

import (
	"bytes"
	"io"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/vfs"
)

// Input reads a file by lines, blocks or bytes, without allocating per line.
// What it returns is valid until the next call. A line may be as long as the
// budget allows. No method unwinds: a stopped process sees the end of input
// and an error in [Input.Err].
type Input struct {
	// Delimiter ends a line. It starts as a newline.
	Delimiter byte
	// Detached stops the input from flushing Stdout before it waits. Set it when
	// another goroutine than the one that writes will read.
	Detached bool

	call       *Call
	file       *proc.File
	source     io.Reader // instead of file
	buffer     []byte
	start, end int
	line       []byte
	err        error
}

// Open opens a file for reading; "-" is standard input. A directory opens, and
// fails at the first read, as on Linux.
func (c *Call) Open(name string) (*Input, error) {
	if name == "-" {
		return c.Stdin(), nil
	}
	f, err := c.OpenFile(name, vfs.ReadOnly, 0)
	if err != nil {
		return nil, err
	}
	return c.NewInput(f), nil
}

// Stdin returns standard input; every call returns the same one.
func (c *Call) Stdin() *Input {
	if c.stdin.call == nil {
		c.stdin = Input{Delimiter: '\n', call: c, file: c.FD(0)}
	}
	return &c.stdin
}

// NewInput returns an input that owns the reference f.
func (c *Call) NewInput(f *proc.File) *Input {
	in := &Input{Delimiter: '\n', call: c, file: f}
	c.track(in)
	return in
}

// WrapInput returns an input over r, such as a decompressor.
func (c *Call) WrapInput(r io.Reader) *Input {
	in := c.NewInput(nil)
	in.source = r
	return in
}

// ReadFile returns all of a file, or of standard input for "-". The bytes stay
// charged until the tool ends or releases their capacity.
func (c *Call) ReadFile(name string) ([]byte, error) {
	in, err := c.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return in.ReadAll()
}

// File returns what the input reads from.
func (in *Input) File() *proc.File { return in.file }

// Err returns the error that ended the input, or nil at a plain end of file.
func (in *Input) Err() error {
	if in.err == io.EOF { //nolint:errorlint // readers return io.EOF itself
		return nil
	}
	return in.err
}

// Scan moves to the next line and reports whether there is one.
func (in *Input) Scan() bool {
	for searched := 0; ; {
		if i := bytes.IndexByte(in.buffer[in.start+searched:in.end], in.Delimiter); i >= 0 {
			in.line = in.Take(searched + i + 1)
			return true
		}
		if searched = in.end - in.start; !in.Fill() {
			in.line = in.rest()
			return len(in.line) > 0
		}
	}
}

// Line returns the current line with its delimiter, which the last may lack.
func (in *Input) Line() []byte { return in.line }

// Text returns the current line without its delimiter.
func (in *Input) Text() []byte {
	if n := len(in.line); n > 0 && in.line[n-1] == in.Delimiter {
		return in.line[:n-1]
	}
	return in.line
}

// Block returns as many whole lines as are at hand, or nothing at the end.
func (in *Input) Block() []byte {
	for searched := 0; ; {
		fresh := in.buffer[in.start+searched : in.end]
		// The forward search is vectorised, which matters inside one huge line.
		if bytes.IndexByte(fresh, in.Delimiter) >= 0 {
			return in.Take(searched + bytes.LastIndexByte(fresh, in.Delimiter) + 1)
		}
		if searched = in.end - in.start; !in.Fill() {
			return in.rest()
		}
	}
}

// Chunk returns the bytes that are at hand, or nothing at the end.
func (in *Input) Chunk() []byte {
	if in.start == in.end {
		in.Fill()
	}
	return in.Take(in.end - in.start)
}

// rest returns an unterminated last line, unless the process was stopped in the middle of it.
func (in *Input) rest() []byte {
	if in.call.Stopped() {
		return nil
	}
	return in.Take(in.end - in.start)
}

// Buffered returns the bytes that were read and not yet taken. With Fill and
// Take it lets a tool cut the input by rules of its own.
func (in *Input) Buffered() []byte { return in.buffer[in.start:in.end] }

// Take consumes and returns n buffered bytes.
func (in *Input) Take(n int) []byte {
	in.start += n
	return in.buffer[in.start-n : in.start : in.start]
}

// Unread gives back the last n bytes that the latest call returned.
func (in *Input) Unread(n int) { in.start -= n }

// Peek returns the next n bytes, or fewer at the end, without taking them.
func (in *Input) Peek(n int) []byte {
	for in.end-in.start < n {
		if !in.Fill() {
			return in.Buffered()
		}
	}
	return in.buffer[in.start : in.start+n]
}

// Fill reads more behind the buffered bytes, and reports whether there was more.
func (in *Input) Fill() bool {
	if in.err != nil || !in.makeRoom() {
		return false
	}
	if !in.Detached && len(in.call.stdout.buffer) > 0 && in.file.Stored() == nil {
		_ = in.call.Stdout.Flush() // Main reports a failure
	}
	n := in.readSome(in.buffer[in.end:])
	in.end += n
	return n > 0
}

func (in *Input) readSome(b []byte) (n int) {
	for n == 0 && in.err == nil {
		if in.source == nil {
			n, in.err = in.file.Read(in.call.Process, b)
		} else if in.err = in.call.Err(); in.err == nil {
			n, in.err = in.source.Read(b)
		}
	}
	return n
}

func (in *Input) makeRoom() bool {
	held := in.end - in.start
	switch {
	case in.buffer == nil:
		if in.err = in.call.Charge(BlockSize); in.err == nil {
			in.buffer = blocks.Get().(*[BlockSize]byte)[:]
		}
	case held <= len(in.buffer)/2 && in.start > 0:
		in.start, in.end = 0, copy(in.buffer, in.Buffered())
	case in.end == len(in.buffer):
		in.resize(held + max(held, BlockSize))
	}
	return in.err == nil
}

// resize moves the buffered bytes to a buffer of that size or, if memory is
// short, to one that is only a little larger than they are.
func (in *Input) resize(size int) {
	held := in.Buffered()
	if !in.call.TryCharge(size) {
		size = min(size, len(held)+len(held)/8+BlockSize)
		if in.err = in.call.Charge(size); in.err != nil {
			return
		}
	}
	buffer := make([]byte, size)
	n := copy(buffer, held)
	in.releaseBuffer()
	in.buffer, in.end = buffer, n
}

// Read implements [io.Reader]. It never flushes Stdout.
func (in *Input) Read(b []byte) (int, error) {
	if in.start < in.end || len(b) == 0 {
		return copy(b, in.Take(min(len(b), in.end-in.start))), nil
	}
	if n := in.readSome(b); n > 0 {
		return n, nil
	}
	return 0, in.err
}

// ReadAll returns the rest of the input. The bytes stay charged until the tool
// ends or releases their capacity.
func (in *Input) ReadAll() (data []byte, err error) {
	account := &in.call.Account
	err = account.Guard(func() error {
		size := 512
		if in.file.Stored() != nil {
			info, _ := in.file.Stat() // without a size the buffer grows as it goes
			offset, _ := in.file.Seek(0, io.SeekCurrent)
			size = int(max(info.Size-offset, 0)) + len(in.Buffered()) + 1
		}
		for data = budget.Grow(account, data, size); ; data = budget.Grow(account, data, 1) {
			n, err := in.Read(data[len(data):min(cap(data), len(data)+16*BlockSize)])
			if data = data[:len(data)+n]; err != nil {
				return in.Err()
			}
		}
	})
	return data, err
}

// Close ends the input. Standard input stays open; if it can seek, what was
// not taken is left for the next reader.
func (in *Input) Close() {
	if in != &in.call.stdin {
		in.call.untrack(in)
		in.discard()
	}
}

func (in *Input) discard() {
	if in.call == nil {
		return
	}
	if in != &in.call.stdin {
		in.file.Close()
	} else if in.start < in.end {
		_, _ = in.file.Seek(int64(in.start-in.end), io.SeekCurrent) // a pipe cannot give back
	}
	in.releaseBuffer()
	in.file, in.line = nil, nil
}

func (in *Input) releaseBuffer() {
	if len(in.buffer) == BlockSize {
		blocks.Put((*[BlockSize]byte)(in.buffer))
	}
	in.call.Release(len(in.buffer))
	in.buffer, in.start, in.end = nil, 0, 0
}

// EachInput opens the operands in turn, "-" if there are none, and calls use.
// Like most GNU tools it reports "name: error" for one that cannot be opened
// or read, and goes on.
func (c *Call) EachInput(use func(name string, in *Input) error) error {
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err == nil {
			if err := use(name, in); err != nil {
				return err
			}
			err = in.Err()
			in.Close()
		}
		if err := c.Stdout.Err(); err != nil {
			return err
		}
		if err != nil {
			c.Failf("%s: %v", QuoteIfNeeded(name), err)
		}
	}
	return nil
}
