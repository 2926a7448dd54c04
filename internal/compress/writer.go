package compress

import (
	"bytes"
	"cmp"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
)

// Options configures a [Writer].
type Options struct {
	// Level is on the scale of the format's own tool. Zero is its default.
	Level int
	// Name and ModTime go in a gzip header.
	Name    string
	ModTime time.Time
}

// codec compresses pieces of the input that do not wait for each other.
type codec interface {
	pieceSize() int
	// cost is what encode allocates for a piece of that size, apart from its output.
	cost(size int) int
	// encode alone runs on several goroutines.
	encode(*job) error
	header() []byte
	note(*job) // called for each piece, in order
	trailer() []byte
}

type noFraming struct{}

func (noFraming) header() []byte  { return nil }
func (noFraming) note(*job)       {}
func (noFraming) trailer() []byte { return nil }

// windowFor returns the smallest power of two that holds both sizes.
func windowFor(size, least int) int { return 1 << bits.Len(uint(max(size, least)-1)) }

func newCodec(format Format, o Options) codec {
	level := func(usual int) int { return min(max(cmp.Or(o.Level, usual), 1), 9) }
	switch format {
	case Gzip:
		return &gzipCodec{deflateCodec: deflateCodec{level: level(6)}, options: o}
	case Bzip2:
		return bzip2Codec{level: level(9)}
	case XZ:
		return &xzCodec{piece: min(128<<10<<level(6), 2<<20)}
	case Zstd:
		return zstdCodec{level: zstd.EncoderLevelFromZstd(cmp.Or(o.Level, 3))}
	}
	return deflateCodec{level: level(6)}
}

// job is one piece on its way through a codec.
type job struct {
	account  *budget.Account
	before   []byte // the end of the previous piece
	in       []byte
	last     bool
	out      bytes.Buffer
	unpadded int64 // for xz's index
	charged  int
	wait     func() error
}

// Write takes the piece's output. Failing here stops an encoder that has
// buffered all its input and does its work at the end.
func (j *job) Write(p []byte) (int, error) {
	if err := j.account.Err(); err != nil {
		return 0, err
	}
	return j.out.Write(p)
}

// feed writes the piece in steps, between which a stopped process gives up.
func (j *job) feed(w io.Writer, finish func() error) error {
	for step := range slices.Chunk(j.in, 64<<10) {
		if err := j.account.Err(); err != nil {
			return err
		}
		if _, err := w.Write(step); err != nil {
			return err
		}
	}
	return finish()
}

// Writer compresses on every core, as far as memory allows. What it writes
// does not depend on how many it uses.
type Writer struct {
	process *proc.Process
	w       io.Writer
	codec   codec
	workers int
	filling *job
	running []*job // oldest first
	started bool
	err     error
}

// NewWriter returns a writer that compresses to w. Close ends the stream.
func NewWriter(p *proc.Process, format Format, w io.Writer, o Options) *Writer {
	z := &Writer{process: p, w: w, codec: newCodec(format, o), workers: runtime.GOMAXPROCS(0), filling: &job{account: &p.Account}}
	if b := p.Budget(); b.Limits[budget.Memory] > 0 {
		half := (b.Limits[budget.Memory] - b.Used()) / 2
		z.workers = int(max(1, min(int64(z.workers), half/int64(z.cost(z.codec.pieceSize())))))
	}
	return z
}

// cost is what a piece of that size holds while it is encoded, with its input and output.
func (z *Writer) cost(size int) int { return z.codec.cost(size) + 2*size + size/8 + deflateWindow }

// reserve raises what a job is charged.
func (z *Writer) reserve(j *job, total int) bool {
	if total > j.charged && z.err == nil {
		if z.err = z.process.Charge(total - j.charged); z.err == nil {
			j.charged = total
		}
	}
	return z.err == nil
}

func (z *Writer) Write(p []byte) (int, error) {
	size := z.codec.pieceSize()
	for rest := p; len(rest) > 0 && z.err == nil; {
		j := z.filling
		if len(j.in) == size {
			z.start()
			continue
		}
		n := min(len(rest), size-len(j.in))
		if need := len(j.in) + n; need > cap(j.in) {
			room := min(max(need, 4*cap(j.in)), size)
			if z.started || len(z.running) > 0 {
				room = size
			}
			if !z.reserve(j, room) {
				break
			}
			j.in = append(make([]byte, 0, room), j.in...)
		}
		j.in, rest = append(j.in, rest[:n]...), rest[n:]
	}
	if z.err != nil {
		return 0, z.err
	}
	return len(p), nil
}

// start hands the full piece to a worker.
func (z *Writer) start() {
	j, next := z.filling, z.makeRoom()
	if !z.reserve(j, z.cost(cap(j.in))) {
		return
	}
	next.before = append(next.before[:0], j.in[len(j.in)-deflateWindow:]...)
	j.wait = z.process.Go(func() error { return z.codec.encode(j) })
	z.running, z.filling = append(z.running, j), next
}

// makeRoom waits until a worker is free, and returns an empty job.
func (z *Writer) makeRoom() *job {
	if len(z.running) < z.workers {
		return &job{account: &z.process.Account}
	}
	return z.finishOldest()
}

// finishOldest writes out a piece, and returns its job, which keeps only its buffers.
func (z *Writer) finishOldest() *job {
	j := z.running[0]
	z.running = slices.Delete(z.running, 0, 1)
	z.err = cmp.Or(z.err, j.wait())
	if !z.started {
		z.started = true
		z.put(z.codec.header())
	}
	z.codec.note(j)
	z.put(j.out.Bytes())
	j.in = j.in[:0]
	j.out.Reset()
	kept := min(j.charged, cap(j.in)+j.out.Cap())
	z.process.Release(j.charged - kept)
	j.charged = kept
	return j
}

func (z *Writer) put(b []byte) {
	if z.err == nil && len(b) > 0 {
		_, z.err = z.w.Write(b)
	}
}

// Close ends the stream and gives back the writer's memory. It leaves w open.
func (z *Writer) Close() error {
	j := z.filling
	if j == nil {
		return z.err
	}
	z.filling, j.last = nil, true
	z.process.Release(z.makeRoom().charged)
	var err error
	if z.reserve(j, z.cost(cap(j.in))) {
		err = z.codec.encode(j)
	}
	j.wait = func() error { return err }
	for z.running = append(z.running, j); len(z.running) > 0; {
		z.process.Release(z.finishOldest().charged)
	}
	z.put(z.codec.trailer())
	return z.err
}
