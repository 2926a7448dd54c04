package compress

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	zstdMaxWindow = 1 << 30
	zstdOverhead  = 2 << 20 // blocks and tables beside the window
)

// openZstdFrame gives the library one frame at a time, so that each frame's
// window is charged before it is allocated.
func (z *Reader) openZstdFrame() (io.Reader, error) {
	head, _ := z.in.Peek(zstd.HeaderMaxSize) // Decode notices if it is short
	var header zstd.Header
	if err := header.Decode(head); err != nil {
		return nil, err
	}
	if header.Skippable {
		z.Layout.Skipped++
		_, err := io.CopyN(io.Discard, z.in, int64(header.HeaderSize)+int64(header.SkippableSize))
		return nil, err
	}
	z.Layout.Streams++
	z.Layout.Unsized, z.Layout.Check = z.Layout.Unsized || !header.HasFCS, "None"
	if header.HasCheckSum {
		z.Layout.Check = "XXH64"
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	if window > zstdMaxWindow {
		return nil, ErrCorrupt
	}
	err := z.reserve(int64(window+min(window, 2<<20)) + zstdOverhead)
	if err == nil && z.zstd == nil {
		// With one decoder the library starts no goroutine, so it needs no Close.
		z.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(zstdMaxWindow))
	}
	if err != nil {
		return nil, err
	}
	return z.zstd, z.zstd.Reset(&zstdFrame{in: z.in, left: header.HeaderSize, checksum: header.HasCheckSum})
}

// zstdFrame reads up to the end of a frame, by the block headers of RFC 8878, 3.1.1.2.
type zstdFrame struct {
	in             *bufio.Reader
	left           int // until the next block header
	last, checksum bool
}

func (f *zstdFrame) Read(p []byte) (int, error) {
	if f.left == 0 {
		if f.last {
			return 0, io.EOF
		}
		b, err := f.in.Peek(3)
		if err != nil {
			return 0, noEOF(err)
		}
		const runLength = 1
		header := int(b[0]) | int(b[1])<<8 | int(b[2])<<16
		if f.left = 3 + header>>3; header>>1&3 == runLength {
			f.left = 3 + 1
		}
		if f.last = header&1 != 0; f.last && f.checksum {
			f.left += 4
		}
	}
	n, err := f.in.Read(p[:min(len(p), f.left)])
	f.left -= n
	return n, noEOF(err)
}

// zstdCodec writes a frame for each piece.
type zstdCodec struct {
	noFraming
	level zstd.EncoderLevel
}

const zstdPiece = 4 << 20

func (zstdCodec) pieceSize() int { return zstdPiece }

func (c zstdCodec) cost(size int) int {
	tables := [...]int{zstd.SpeedFastest: 1 << 20, zstd.SpeedDefault: 2 << 20, zstd.SpeedBetterCompression: 5 << 20, zstd.SpeedBestCompression: 35 << 20}
	return tables[c.level] + 2*windowFor(size, zstd.MinWindowSize)
}

func (c zstdCodec) encode(j *job) error {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(c.level), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true),
		zstd.WithWindowSize(windowFor(len(j.in), zstd.MinWindowSize)), zstd.WithLowerEncoderMem(true))
	if err != nil {
		return err
	}
	w.ResetContentSize(j, int64(len(j.in)))
	return j.feed(w, w.Close)
}
