package regex

import (
	"encoding/binary"
	"math/bits"
)

// These loops test eight bytes at a time, where the standard library has no
// vectorised function for the job.

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// zeroBytes sets the high bit of each byte that is zero in word, and no other.
func zeroBytes(word uint64) uint64 { return ^(word&^highBits + ^uint64(highBits) | word) & highBits }

// LineStart returns where the last, unterminated line of b begins.
func LineStart(b []byte, terminator byte) int {
	for ; len(b) >= 8; b = b[:len(b)-8] {
		if found := zeroBytes(binary.LittleEndian.Uint64(b[len(b)-8:]) ^ lowBits*uint64(terminator)); found != 0 {
			return len(b) - bits.LeadingZeros64(found)/8
		}
	}
	for len(b) > 0 && b[len(b)-1] != terminator {
		b = b[:len(b)-1]
	}
	return len(b)
}

// indexPair returns the first i at which x[i] is a and y[i] is b, or else a
// place near the end. The bits in mask are set in the text before comparing.
func indexPair(x, y []byte, a, b, mask byte) int {
	wantX, wantY, set := lowBits*uint64(a|mask), lowBits*uint64(b|mask), lowBits*uint64(mask)
	differ := func(x, y []byte) uint64 {
		return (binary.LittleEndian.Uint64(x) | set) ^ wantX | ((binary.LittleEndian.Uint64(y) | set) ^ wantY)
	}
	y = y[:len(x)]
	i := 0
	for ; i < len(x)-16; i += 16 {
		x, y := x[i:i+16:i+16], y[i:i+16:i+16]
		low, high := differ(x, y), differ(x[8:], y[8:])
		if ((low-lowBits)&^low|(high-lowBits)&^high)&highBits == 0 {
			continue
		}
		if found := zeroBytes(low); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
		return i + 8 + bits.TrailingZeros64(zeroBytes(high))/8
	}
	for ; i < len(x)-1 && len(x) >= 8; i += 8 {
		i = min(i, len(x)-8)
		if found := zeroBytes(differ(x[i:], y[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(x)-1 && x[i]|mask != a|mask {
		i++
	}
	return min(i, len(x)-1)
}
