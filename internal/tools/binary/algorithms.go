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
		mirrored := c.mirrored[:len(part)]
		rest := mirrored
		for ; len(part) >= 8 && len(rest) >= 8; part, rest = part[8:], rest[8:] {
			word := binary.LittleEndian.Uint64(part)
			word = word>>1&0x5555555555555555 | word&0x5555555555555555<<1
			word = word>>2&0x3333333333333333 | word&0x3333333333333333<<2
			binary.LittleEndian.PutUint64(rest, word>>4&0x0f0f0f0f0f0f0f0f|word&0x0f0f0f0f0f0f0f0f<<4)
		}
		for i, b := range part {
			rest[i] = bits.Reverse8(b)
		}
		c.state = ^crc32.Update(^c.state, crc32.IEEETable, mirrored)
	}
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
