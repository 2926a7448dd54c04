package compress

import (
	"encoding/binary"
	"io"
)

// LZMA2 is decoded here because the library takes well over twice as long as
// xz, and allocates the whole dictionary however short the data is.

// lzma2Reader reads the chunks of one xz block.
type lzma2Reader struct {
	z          *Reader
	compressed int64 // bytes taken from z
	dictionary int

	lzma      lzmaDecoder
	left      int // of the chunk's output
	inputSize int // of the chunk, or zero if it is stored

	needsReset, needsProperties bool
}

// The first byte of a chunk, or the least one of its kind.
const (
	chunkEnd           = 0x00
	chunkStoredReset   = 0x01
	chunkStored        = 0x02
	chunkLZMA          = 0x80
	chunkNewState      = 0xa0
	chunkNewProperties = 0xc0
	chunkReset         = 0xe0
)

// start begins a block, keeping the memory of the one before.
func (r *lzma2Reader) start(dictionary int) {
	r.dictionary, r.compressed, r.left, r.needsReset = dictionary, 0, 0, true
}

func (r *lzma2Reader) take(p []byte) error {
	n, err := io.ReadFull(r.z.in, p)
	r.compressed += int64(n)
	return noEOF(err)
}

func (r *lzma2Reader) Read(p []byte) (n int, err error) {
	if r.left == 0 {
		return 0, r.startChunk()
	}
	if err := r.makeRoom(); err != nil {
		return 0, err
	}
	d := &r.lzma
	start := d.at
	end := min(len(d.window), start+min(r.left, len(p)))
	if r.inputSize > 0 {
		err = d.decode(end)
	} else if err = r.take(d.window[start:end]); err == nil {
		d.at = end
	}
	n = copy(p, d.window[start:d.at])
	if r.left -= n; err == nil && r.inputSize > 0 && (d.coder.at > r.inputSize || r.left == 0 && !d.ended(r.inputSize)) {
		err = ErrCorrupt
	}
	return n, err
}

// makeRoom lets a full window grow towards the dictionary's size, or start over.
func (r *lzma2Reader) makeRoom() error {
	d := &r.lzma
	if d.at < len(d.window) {
		return nil
	}
	if d.wrapped || len(d.window) >= r.dictionary {
		d.at, d.wrapped = 0, true
		return nil
	}
	// A multiple of 16 keeps the low bits of a position in the window those of the data.
	size := int(min(max(4*int64(d.at), int64(d.at+r.left)), int64(r.dictionary))+15) &^ 15
	if err := r.z.reserve(int64(size) + lzmaCost); err != nil {
		return err
	}
	d.window = append(make([]byte, 0, size), d.window...)[:size]
	return nil
}

// startChunk returns [io.EOF] at the end of the block.
func (r *lzma2Reader) startChunk() error {
	d := &r.lzma
	header := d.input[:6]
	if err := r.take(header[:1]); err != nil {
		return err
	}
	kind := header[0]
	switch {
	case kind == chunkEnd:
		return io.EOF
	case kind == chunkStoredReset || kind >= chunkReset:
		d.at, d.wrapped, r.needsReset, r.needsProperties = 0, false, false, true
	case r.needsReset, kind > chunkStored && kind < chunkLZMA, kind >= chunkLZMA && kind < chunkNewProperties && r.needsProperties:
		return ErrCorrupt
	}
	switch {
	case kind < chunkLZMA:
		header = header[:3]
	case kind < chunkNewProperties:
		header = header[:5]
	}
	if err := r.take(header[1:]); err != nil {
		return err
	}
	if r.left, r.inputSize = int(binary.BigEndian.Uint16(header[1:]))+1, 0; kind < chunkLZMA {
		return nil
	}
	r.left += int(kind&0x1f) << 16
	r.inputSize = int(binary.BigEndian.Uint16(header[3:])) + 1
	if kind >= chunkNewProperties {
		if r.needsProperties = false; !d.setProperties(header[5]) {
			return ErrCorrupt
		}
	}
	if kind >= chunkNewState {
		d.resetState()
	}
	if err := r.take(d.input[:r.inputSize]); err != nil {
		return err
	}
	if d.input[0] != 0 {
		return ErrCorrupt
	}
	d.coder = rangeCoder{width: 1<<32 - 1, code: binary.BigEndian.Uint32(d.input[1:]), at: 5}
	return nil
}
