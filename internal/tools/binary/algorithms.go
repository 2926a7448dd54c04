package binary

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"math/bits"
	"slices"

	"golang.org/x/crypto/blake2b"
)

// algorithm is a cryptographic digest.
type algorithm struct {
	name, tag string
	size      int // in bytes; for BLAKE2b, the most
	fixed     func() hash.Hash
}

var algorithms = [...]algorithm{
	{"md5", "MD5", md5.Size, md5.New},
	{"sha1", "SHA1", sha1.Size, sha1.New},
	{"sha224", "SHA224", sha256.Size224, sha256.New224},
	{"sha256", "SHA256", sha256.Size, sha256.New},
	{"sha384", "SHA384", sha512.Size384, sha512.New384},
	{"sha512", "SHA512", sha512.Size, sha512.New},
	{"blake2b", "BLAKE2b", blake2b.Size, nil},
}

func (a algorithm) start() hash.Hash {
	if a.fixed != nil {
		return a.fixed()
	}
	h, _ := blake2b.New(a.size, nil) // callers check the size
	return h
}

// checksum is one of the sums that print as a number and a size.
type checksum interface {
	add(b []byte)
	result(length int64) uint32
}

// posixCRC is CRC-32 with the bits of each byte in the opposite order to
// package crc32's. Mirroring the input lets it use that package's instructions.
type posixCRC struct {
	state    uint32 // mirrored
	mirrored [4096]byte
}

func (c *posixCRC) add(b []byte) {
	for part := range slices.Chunk(b, len(c.mirrored)) {
		n := copy(c.mirrored[:], part)
		for i := 0; i < n; i += 32 {
			words := (*[32]byte)(c.mirrored[i:])
			mirror(words[:8])
			mirror(words[8:16])
			mirror(words[16:24])
			mirror(words[24:])
		}
		c.state = ^crc32.Update(^c.state, crc32.IEEETable, c.mirrored[:n])
	}
}

// mirror reverses the bits of each of eight bytes.
func mirror(b []byte) {
	const nibbles, pairs, singles = 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555
	w := binary.LittleEndian.Uint64(b)
	w = w>>4&nibbles | w&nibbles<<4
	w = w>>2&pairs + w&pairs*4
	binary.LittleEndian.PutUint64(b, w>>1&singles+w&singles*2)
}

func (c *posixCRC) result(length int64) uint32 {
	for ; length > 0; length >>= 8 {
		c.add([]byte{byte(length)})
	}
	return ^bits.Reverse32(c.state)
}

type bsdSum uint16

func (s *bsdSum) add(b []byte) {
	sum := uint16(*s)
	for _, value := range b {
		sum = bits.RotateLeft16(sum, -1) + uint16(value)
	}
	*s = bsdSum(sum)
}

func (s *bsdSum) result(int64) uint32 { return uint32(*s) }

type sysvSum uint32

func (s *sysvSum) add(b []byte) {
	sum := *s
	for _, value := range b {
		sum += sysvSum(value)
	}
	*s = sum
}

func (s *sysvSum) result(int64) uint32 {
	folded := uint32(*s&0xffff + *s>>16)
	return folded&0xffff + folded>>16
}
