package regex

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	maxGramStride = 8
	hashFactor    = 0x9e3779b97f4a7c15
)

// gramFilter finds the places where one of many literals may begin.
//
// Every literal has several overlapping grams (runs of two to four bytes) at
// its start, so it is enough to look at one gram of the text in each stride.
// A hit says at which offsets a literal could have it; each of those is then
// checked against the hashes of the literals' first eight bytes.
type gramFilter struct {
	offsets []uint8  // by hash of gram, a bit for each offset
	heads   []uint64 // a bit for each hash of a head

	gramMask, headMask uint64 // the bytes that count, less the case bit under fold
	shift              uint
	stride, shortest   int
	bytewise           bool
	memory             *memory
}

func newGramFilter(m *memory, l literals, bytewise bool) *gramFilter {
	shortest := l.shortest()
	gram := min(shortest, max(shortest/2, 2), 4)
	if len(l.texts) > 16 {
		gram = min(shortest, max(shortest-2, 4), 8)
	}
	g := &gramFilter{stride: min(shortest-gram+1, maxGramStride), shortest: shortest, bytewise: bytewise, memory: m}
	g.gramMask, g.headMask = 1<<(8*gram)-1, 1<<(8*min(shortest, 8))-1
	if l.fold {
		g.gramMask &^= 0x2020202020202020
		g.headMask &^= 0x2020202020202020
	}
	size := min(max(bits.Len(uint(len(l.texts)*g.stride))+5, 12), 21)
	g.shift = uint(64 - size)
	g.offsets, g.heads = zeroed(m, g.offsets, 1<<size), zeroed(m, g.heads, 1<<size/64)
	for _, text := range l.texts {
		for offset := range g.stride {
			g.offsets[g.hash(load(Bytes(text), offset)&g.gramMask)] |= 1 << offset
		}
		head := g.hash(load(Bytes(text), 0) & g.headMask)
		g.heads[head/64] |= 1 << (head % 64)
	}
	return g
}

func (g *gramFilter) hash(word uint64) uint64 { return word * hashFactor >> (g.shift & 63) }

// load returns eight bytes of b, with zeros past its end.
func load(b []byte, at int) (word uint64) {
	if at+8 <= len(b) {
		return binary.LittleEndian.Uint64(b[at:])
	}
	for i := len(b) - 1; i >= at; i-- {
		word = word<<8 | uint64(b[i])
	}
	return word
}

// next returns the first place at or after from that passes, or -1.
func (g *gramFilter) next(b []byte, from int) int {
	last := len(b) - g.shortest
	for at := from + g.stride - 1; at-g.stride < last; at += g.stride {
		at = g.sample(b[:min(len(b), at+checkEvery)], at)
		g.memory.account.Check()
		for offsets := g.offsets[g.hash(load(b, at)&g.gramMask)]; offsets != 0; {
			offset := bits.Len8(offsets) - 1
			offsets &^= 1 << offset
			start := at - offset
			head := g.hash(load(b, start) & g.headMask)
			if start <= last && g.heads[head/64]>>(head%64)&1 != 0 && (g.bytewise || utf8.RuneStart(b[start])) {
				return start
			}
		}
	}
	return -1
}

// sample steps to the first hit, or to near the end of b.
func (g *gramFilter) sample(b []byte, at int) int {
	offsets, mask, shift, stride := g.offsets, g.gramMask, g.shift&63, g.stride
	for at+8 <= len(b) && offsets[binary.LittleEndian.Uint64(b[at:at+8])&mask*hashFactor>>shift] == 0 {
		at += stride
	}
	return at
}
