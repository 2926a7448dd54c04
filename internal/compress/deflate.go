package compress

import (
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/flate"
)

const deflateWindow = 32 << 10

// deflateCodec writes pieces that join into one stream: each knows the end of
// the one before, and all but the last end in an empty block on a byte boundary.
type deflateCodec struct {
	noFraming
	level int
}

var deflaters [flate.BestCompression + 1]sync.Pool

func (deflateCodec) pieceSize() int { return 512 << 10 }
func (deflateCodec) cost(int) int   { return 1200 << 10 }

func (c deflateCodec) encode(j *job) (err error) {
	w, _ := deflaters[c.level].Get().(*flate.Writer)
	if w == nil {
		if w, err = flate.NewWriter(nil, c.level); err != nil {
			return err
		}
	}
	w.ResetDict(j, j.before)
	finish := w.Flush
	if j.last {
		finish = w.Close
	}
	if err = j.feed(w, finish); err == nil {
		w.ResetDict(nil, nil) // so that the pool pins no job
		deflaters[c.level].Put(w)
	}
	return err
}

// gzipCodec adds the header and trailer of RFC 1952.
type gzipCodec struct {
	deflateCodec
	options   Options
	crc, size uint32
}

func (c *gzipCodec) header() []byte {
	const deflate, hasName, slowest, fastest, unix = 8, 8, 2, 4, 3
	b := []byte{0x1f, 0x8b, deflate, 0, 0, 0, 0, 0, 0, unix}
	if seconds := c.options.ModTime.Unix(); seconds > 0 && seconds < 1<<32 {
		little.PutUint32(b[4:], uint32(seconds))
	}
	switch c.level {
	case flate.BestCompression:
		b[8] = slowest
	case flate.BestSpeed:
		b[8] = fastest
	}
	if c.options.Name != "" {
		b[3] = hasName
		b = append(append(b, c.options.Name...), 0)
	}
	return b
}

func (c *gzipCodec) note(j *job) {
	c.crc, c.size = crc32.Update(c.crc, crc32.IEEETable, j.in), c.size+uint32(len(j.in))
}

func (c *gzipCodec) trailer() []byte {
	return little.AppendUint32(little.AppendUint32(nil, c.crc), c.size)
}
