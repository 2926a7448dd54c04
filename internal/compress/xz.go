package compress

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"
)

// The container of "The .xz File Format" is handled here, and only LZMA2 by
// the library, whose own reader allocates whatever a header asks for and whose
// writer uses one core.

const (
	xzCRC32, xzCRC64, xzSHA256 = 1, 4, 10
	xzFilterLZMA2              = 0x21
	xzHeaderSize               = 12
)

var little = binary.LittleEndian

func appendCRC(b, of []byte) []byte { return little.AppendUint32(b, crc32.ChecksumIEEE(of)) }

func padding(size int64) []byte { return make([]byte, -size&3) }

func xzHeader(check byte) []byte {
	flags := []byte{0, check}
	return appendCRC(append([]byte(xzMagic), flags...), flags)
}

// xzIndex lists a stream's blocks.
type xzIndex struct {
	count   uint64
	records []byte
}

func (x *xzIndex) add(unpadded, uncompressed int64) {
	x.count++
	x.records = binary.AppendUvarint(binary.AppendUvarint(x.records, uint64(unpadded)), uint64(uncompressed))
}

// trailer returns the index and the footer, which have only one valid encoding.
func (x *xzIndex) trailer(check byte) []byte {
	b := append(binary.AppendUvarint([]byte{0}, x.count), x.records...)
	b = append(b, padding(int64(len(b)))...)
	b = appendCRC(b, b)
	footer := append(little.AppendUint32(nil, uint32(len(b)/4-1)), 0, check)
	return append(append(appendCRC(b, footer), footer...), "YZ"...)
}

func newXZCheck(kind byte) hash.Hash {
	switch kind {
	case xzCRC32:
		return crc32.NewIEEE()
	case xzCRC64:
		return crc64.New(crc64.MakeTable(crc64.ECMA))
	case xzSHA256:
		return sha256.New()
	}
	return nil
}

// xzBlockEnd returns what follows a block's data.
func xzBlockEnd(compressed int64, check hash.Hash) (end []byte, checkSize int64) {
	if check == nil {
		return padding(compressed), 0
	}
	sum := check.Sum(nil)
	if len(sum) != sha256.Size {
		slices.Reverse(sum) // the CRCs are little-endian
	}
	return append(padding(compressed), sum...), int64(len(sum))
}

// xzReader reads one stream.
type xzReader struct {
	z     *Reader
	kind  byte // of the check
	index xzIndex

	block                    io.Reader // nil between blocks
	check                    hash.Hash
	headerSize               int64
	compressed, uncompressed int64
}

func newXZReader(z *Reader) (io.Reader, error) {
	head, err := z.in.Peek(xzHeaderSize)
	if err != nil {
		return nil, err
	}
	x := &xzReader{z: z, kind: head[len(xzMagic)+1]}
	if x.kind != 0 && newXZCheck(x.kind) == nil {
		return nil, ErrCorrupt
	}
	z.Layout.Streams++
	z.Layout.Check = [...]string{0: "None", 1: "CRC32", xzCRC64: "CRC64", 10: "SHA-256"}[x.kind]
	return x, x.expect(xzHeader(x.kind), ErrCorrupt)
}

func (x *xzReader) expect(want []byte, mismatch error) error {
	got := make([]byte, len(want))
	if _, err := io.ReadFull(x.z.in, got); err != nil {
		return noEOF(err)
	}
	if !bytes.Equal(got, want) {
		return mismatch
	}
	return nil
}

func (x *xzReader) Read(p []byte) (int, error) {
	if x.block == nil {
		return 0, x.startBlock()
	}
	n, err := x.block.Read(p)
	if x.uncompressed += int64(n); x.check != nil {
		x.check.Write(p[:n])
	}
	if errors.Is(err, io.EOF) {
		end, checkSize := xzBlockEnd(x.compressed, x.check)
		x.index.add(x.headerSize+x.compressed+checkSize, x.uncompressed)
		x.block, err = nil, x.expect(end, ErrChecksum)
	}
	return n, err
}

// startBlock returns [io.EOF] at the end of the stream.
func (x *xzReader) startBlock() error {
	in := x.z.in
	header, err := in.Peek(1)
	if err == nil && header[0] == 0 {
		if err = x.expect(x.index.trailer(x.kind), ErrCorrupt); err == nil {
			err = io.EOF
		}
		return err
	}
	if err == nil {
		header, err = in.Peek(4 * (int(header[0]) + 1))
	}
	if err != nil {
		return noEOF(err)
	}
	dictionary, err := parseXZBlockHeader(header)
	if err != nil {
		return err
	}
	_, _ = in.Discard(len(header)) // it is buffered
	dictionary = max(min(dictionary, shortLZMA2Size(in)), lzma.MinDictCap)
	if dictionary > 3<<29 { // the most that xz writes
		return ErrCorrupt
	}
	x.z.Layout.Blocks++
	const probabilities = 64 << 10
	if err := x.z.reserve(dictionary + probabilities + 4*int64(cap(x.index.records))); err != nil {
		return err
	}
	x.headerSize, x.compressed, x.uncompressed, x.check = int64(len(header)), 0, 0, newXZCheck(x.kind)
	x.block, err = lzma.Reader2Config{DictCap: int(dictionary)}.NewReader2((*xzData)(x))
	return noEOF(err)
}

// xzData counts a block's compressed bytes.
type xzData xzReader

func (x *xzData) Read(p []byte) (n int, err error) {
	if len(p) == 1 { // which is how the range decoder reads
		if p[0], err = x.z.in.ReadByte(); err == nil {
			x.compressed++
			return 1, nil
		}
	} else {
		n, err = x.z.in.Read(p)
	}
	x.compressed += int64(n)
	return n, noEOF(err)
}

// parseXZBlockHeader returns the size of the dictionary. It skips the block's
// sizes, which the index repeats.
func parseXZBlockHeader(header []byte) (dictionary int64, err error) {
	body := header[:len(header)-4]
	flags, rest := body[1], body[2:]
	if little.Uint32(header[len(body):]) != crc32.ChecksumIEEE(body) || flags&0x3c != 0 {
		return 0, ErrCorrupt
	}
	for _, present := range [...]byte{flags & 0x40, flags & 0x80} {
		if _, n := binary.Uvarint(rest); present != 0 {
			rest = rest[max(n, 0):]
		}
	}
	if flags&3 != 0 {
		return 0, ErrFilter
	}
	if len(rest) < 3 || rest[0] != xzFilterLZMA2 || rest[1] != 1 {
		return 0, ErrCorrupt
	}
	return lzma.DecodeDictCap(rest[2])
}

// shortLZMA2Size returns the uncompressed size of a block that ends within the
// buffer, or else a huge number. A small file then needs no large dictionary.
func shortLZMA2Size(in *bufio.Reader) (size int64) {
	for at := 0; ; {
		data, _ := in.Peek(min(at+5, inputSize)) // the decoder will meet the error
		if len(data) > at && data[at] == 0 {
			return size
		}
		if len(data) < at+5 {
			return 1 << 62
		}
		control, length := data[at], int(binary.BigEndian.Uint16(data[at+1:]))+1
		if size += int64(length); control < 0x80 { // stored
			at += 3 + length
			continue
		}
		size += int64(control&0x1f) << 16
		if at += 5 + int(binary.BigEndian.Uint16(data[at+3:])) + 1; control >= 0xc0 { // with properties
			at++
		}
	}
}

// xzCodec writes a block for each piece.
type xzCodec struct {
	piece int
	index xzIndex
}

func (c *xzCodec) pieceSize() int { return c.piece }

// The encoder keeps the dictionary, a chain of 4 bytes for each byte, and a hash table.
func (c *xzCodec) cost(size int) int {
	dictionary := windowFor(size, xzMinDictionary)
	return 5*dictionary + min(4*dictionary, 8<<20) + 256<<10
}

// A smaller dictionary cannot hold a chunk that the encoder decides to store.
const xzMinDictionary = 128 << 10

func (c *xzCodec) header() []byte { return xzHeader(xzCRC64) }

func (c *xzCodec) encode(j *job) error {
	if len(j.in) == 0 {
		return nil
	}
	dictionary := windowFor(len(j.in), xzMinDictionary)
	header := []byte{2, 0, xzFilterLZMA2, 1, lzma.EncodeDictCap(int64(dictionary)), 0, 0, 0}
	j.out.Write(appendCRC(header, header))
	w, err := lzma.Writer2Config{DictCap: dictionary}.NewWriter2(j)
	if err == nil {
		err = j.feed(w, w.Close)
	}
	check := newXZCheck(xzCRC64)
	check.Write(j.in)
	end, checkSize := xzBlockEnd(int64(j.out.Len()), check)
	j.unpadded = int64(j.out.Len()) + checkSize
	j.out.Write(end)
	return err
}

func (c *xzCodec) note(j *job) {
	if len(j.in) > 0 {
		c.index.add(j.unpadded, int64(len(j.in)))
	}
}

func (c *xzCodec) trailer() []byte { return c.index.trailer(xzCRC64) }
