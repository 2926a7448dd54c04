// Package scan finds bytes a word at a time, where package bytes has no
// vectorised search or a call for each match would cost too much.
package scan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Masks for working on the eight bytes of a word at once.
const (
	EachByte = 0x0101010101010101
	HighBits = 0x80 * EachByte
)

// matches sets the high bit of each byte of word that equals b.
func matches(word uint64, b byte) uint64 {
	word ^= EachByte * uint64(b)
	return ^((word&^HighBits + 0x7F*EachByte) | word) & HighBits
}

// IndexNth returns the index of the nth b in data, counting from one, or -1.
func IndexNth(data []byte, b byte, n int) int {
	i := 0
	for ; i+8 <= len(data); i += 8 {
		for found := matches(binary.LittleEndian.Uint64(data[i:]), b); found != 0; found &= found - 1 {
			if n--; n == 0 {
				return i + bits.TrailingZeros64(found)/8
			}
		}
	}
	for ; i < len(data); i++ {
		if data[i] == b {
			if n--; n == 0 {
				return i
			}
		}
	}
	return -1
}

// LastIndex is [bytes.LastIndexByte], a word at a time.
func LastIndex(data []byte, b byte) int {
	end := len(data)
	for ; end >= 8; end -= 8 {
		if found := matches(binary.LittleEndian.Uint64(data[end-8:]), b); found != 0 {
			return end - 1 - bits.LeadingZeros64(found)/8
		}
	}
	return bytes.LastIndexByte(data[:end], b)
}

// ASCIIPrefix returns how many bytes at the start of data are ASCII.
func ASCIIPrefix(data []byte) int {
	i := 0
	for i+8 <= len(data) && binary.LittleEndian.Uint64(data[i:])&HighBits == 0 {
		i += 8
	}
	for i < len(data) && data[i] < 0x80 {
		i++
	}
	return i
}

// IndexControl returns the index of the first byte below a space, or len(data).
func IndexControl(data []byte) int { return indexBelow(data, ' ') }

// IndexSpace is [IndexControl] that also stops at a space.
func IndexSpace(data []byte) int { return indexBelow(data, ' '+1) }

func indexBelow(data []byte, limit byte) int {
	i := 0
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		if found := (word - uint64(limit)*EachByte) &^ word & HighBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] >= limit {
		i++
	}
	return i
}

// PrintablePrefix returns how many bytes at the start of data are printable ASCII.
func PrintablePrefix(data []byte) int {
	i := 0
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		if found := ((word - ' '*EachByte) | (word + EachByte) | word) & HighBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i]-' ' < 0x5F {
		i++
	}
	return i
}
