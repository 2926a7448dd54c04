package compress

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Reader decompresses one stream, or several in a row.
type Reader struct {
	// Name and ModTime are what the first gzip header holds, after a Read.
	Name    string
	ModTime time.Time

	// Layout describes what has been read of xz or zstd data.
	Layout Layout

	account *budget.Account
	format  Format
	source  source
	*decoders
	member  io.Reader // nil between streams
	started bool
	charged int
	zstd    *zstd.Decoder
	err     error
}

// Layout is how compressed data is divided.
type Layout struct {
	Streams int    // of xz, or frames of zstd
	Blocks  int    // of xz
	Skipped int    // zstd's skippable frames
	Unsized bool   // some frame of zstd does not state its size
	Check   string // the kind of checksum in the last stream
}

// decoders is the state that is small enough to keep between uses.
type decoders struct {
	in    *bufio.Reader
	gzip  gzip.Reader
	flate io.Reader
}

const (
	inputSize    = 128 << 10 // holds any one chunk of LZMA2
	decodersCost = inputSize + 128<<10
	bzip2Cost    = 4 << 20
)

var decoderPool = sync.Pool{New: func() any { return &decoders{in: bufio.NewReaderSize(nil, inputSize)} }}

// source keeps its own errors apart from those that the libraries make of them.
type source struct {
	account *budget.Account
	r       io.Reader
	count   int64
	err     error
}

func (s *source) Read(p []byte) (n int, err error) {
	if err = s.account.Err(); err == nil {
		n, err = s.r.Read(p)
	}
	if s.count += int64(n); err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// NewReader returns a reader of r's data, which may read ahead in r. With
// [None] it detects the format, and passes on unchanged what has none.
func NewReader(a *budget.Account, format Format, r io.Reader) *Reader {
	z := &Reader{account: a, format: format, source: source{account: a, r: r}, decoders: decoderPool.Get().(*decoders)}
	z.in.Reset(&z.source)
	return z
}

// Consumed returns how many bytes were read from the source.
func (z *Reader) Consumed() int64 { return z.source.count }

// Close gives back the reader's memory. It leaves the source open.
func (z *Reader) Close() error {
	if z.decoders != nil {
		z.in.Reset(nil)
		decoderPool.Put(z.decoders)
		z.account.Release(z.charged)
		*z = Reader{source: source{count: z.source.count}, err: io.ErrClosedPipe}
	}
	return nil
}

// reserve makes sure that a decoder of that size is charged for.
func (z *Reader) reserve(size int64) error {
	more := int(min(size+decodersCost, 1<<31-1)) - z.charged
	if more <= 0 {
		return nil
	}
	if z.source.err = z.account.Charge(more); z.source.err == nil {
		z.charged += more
	}
	return z.source.err
}

func (z *Reader) Read(p []byte) (n int, err error) {
	for n == 0 && z.err == nil && len(p) > 0 {
		switch err = z.account.Err(); {
		case err != nil:
			z.err = err
		case z.member == nil:
			z.err = z.classify(z.next())
		default:
			if n, err = z.member.Read(p); errors.Is(err, io.EOF) {
				z.member, err = nil, nil
			}
			z.err = z.classify(err)
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, z.err
}

// next starts the next stream, or says why there is none.
func (z *Reader) next() error {
	first := !z.started
	z.started = true
	if err := z.reserve(0); err != nil {
		return err
	}
	if !first && (z.format == Deflate || z.format == Plain || z.format == None) {
		return io.EOF
	}
	if !first && (z.format == Gzip || z.format == XZ) {
		z.skipPadding()
	}
	if z.format != Deflate && z.format != Plain {
		head, _ := z.in.Peek(MagicSize) // classify finds a failure
		found := Detect(head)
		switch {
		case z.format == None:
			z.format = found
		case len(head) == 0 && first:
			return ErrTruncated
		case len(head) == 0:
			return io.EOF
		case found != z.format && first:
			return ErrFormat
		case found != z.format:
			return ErrTrailing
		}
	}
	return z.open(first)
}

// skipPadding drops the zeros that tapes and tar leave after a stream.
func (z *Reader) skipPadding() {
	for next, _ := z.in.Peek(1); len(next) == 1 && next[0] == 0; next, _ = z.in.Peek(1) {
		_, _ = z.in.Discard(1) // it is buffered
	}
}

func (z *Reader) open(first bool) (err error) {
	switch z.format {
	case None, Plain:
		z.member = z.in
	case Deflate:
		if z.flate == nil {
			z.flate = flate.NewReader(z.in)
		}
		z.member, err = z.flate, z.flate.(flate.Resetter).Reset(z.in, nil)
	case Gzip:
		z.member, err = &z.gzip, z.gzip.Reset(z.in)
		if z.gzip.Multistream(false); first {
			z.Name, z.ModTime = latin1Bytes(z.gzip.Name), z.gzip.ModTime
		}
	case Bzip2:
		z.member, err = bzip2.NewReader(z.in), z.reserve(bzip2Cost)
	case XZ:
		z.member, err = newXZReader(z)
	case Zstd:
		z.member, err = z.openZstdFrame()
	}
	return noEOF(err)
}

// latin1Bytes undoes the library's decoding of a name, which gzip stores as it is.
func latin1Bytes(s string) string {
	var raw []byte
	for _, r := range s {
		raw = append(raw, byte(r))
	}
	return string(raw)
}

// noEOF is for a place where the stream must go on.
func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return ErrTruncated
	}
	return err
}

func (z *Reader) classify(err error) error {
	switch {
	case err == nil:
		return nil
	case z.source.err != nil:
		return z.source.err
	case slices.Contains([]error{io.EOF, ErrFormat, ErrChecksum, ErrTrailing, ErrFilter}, err):
		return err
	}
	return libraryFault(err)
}

func libraryFault(err error) error {
	structural, _ := errors.AsType[bzip2.StructuralError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, ErrTruncated):
		return ErrTruncated
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, zstd.ErrCRCMismatch), strings.Contains(string(structural), "checksum"):
		return ErrChecksum
	case strings.Contains(string(structural), "continuation"):
		return ErrTrailing
	}
	return ErrCorrupt
}
