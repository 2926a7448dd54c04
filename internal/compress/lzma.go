package compress

import (
	"math/bits"
	"unsafe"
)

// probability is the chance, in 2048ths, that the next bit is zero.
type probability = uint16

// chunkInput holds any chunk. Damaged data reads round it, which is noticed afterwards.
type chunkInput = [1 << 16]byte

// rangeCoder is passed by value, so that it stays in registers.
type rangeCoder struct {
	width, code uint32
	at          int
}

// fill precedes each bit.
func (c rangeCoder) fill(in *chunkInput) rangeCoder {
	if c.width < 1<<24 {
		return rangeCoder{c.width << 8, c.code<<8 | uint32(in[uint16(c.at)]), c.at + 1}
	}
	return c
}

// bit has no branch, since well compressed bits cannot be predicted.
func (c rangeCoder) bit(p *probability) (rangeCoder, uint32) {
	bound := c.width >> 11 * uint32(*p)
	zero := uint32((int64(c.code) - int64(bound)) >> 63) // all ones for a zero bit
	*p -= probability((int32(*p) - int32(zero&(2048-31))) >> 5)
	return rangeCoder{bound&zero | (c.width-bound)&^zero, c.code - bound&^zero, c.at}, zero + 1
}

// tree decodes a number of n bits, the highest first. The root is tree[1].
func (c rangeCoder) tree(in *chunkInput, tree []probability, n uint32) (rangeCoder, uint32) {
	node, bit := uint32(1), uint32(0)
	for range n {
		c, bit = c.fill(in).bit(&tree[node])
		node += node + bit
	}
	return c, node - 1<<n
}

// reversedTree is tree with the lowest bit first.
func (c rangeCoder) reversedTree(in *chunkInput, tree []probability, n uint32) (rangeCoder, uint32) {
	c, value := c.tree(in, tree, n)
	return c, uint32(bits.Reverse8(uint8(value << (8 - n))))
}

// even decodes n bits that are as likely one as zero.
func (c rangeCoder) even(in *chunkInput, n uint32) (_ rangeCoder, value uint32) {
	for range n {
		c = c.fill(in)
		c.width >>= 1
		zero := uint32(int32(c.code-c.width) >> 31)
		c.code -= c.width &^ zero
		value += value + zero + 1
	}
	return c, value
}

// literalAfterMatch decodes a byte by the one that would have continued the match.
func (c rangeCoder) literalAfterMatch(in *chunkInput, trees *[0x300]probability, expected uint32) (rangeCoder, uint32) {
	node, agreeing, bit := uint32(1), uint32(0x100), uint32(0)
	for range 8 {
		expected <<= 1
		c, bit = c.fill(in).bit(&trees[agreeing+expected&agreeing+node])
		node += node + bit
		agreeing &^= expected ^ bit<<8
	}
	return c, node
}

const (
	lzmaStates    = 12
	literalStates = 7 // the states below it follow a literal
	positions     = 16
	shortestMatch = 2

	lzmaCost = int64(unsafe.Sizeof(lzmaDecoder{}))
)

type lengthModel struct {
	choices     [2]probability
	short, long [positions][8]probability
	longest     [256]probability
}

// length returns a match's length less [shortestMatch].
func (c rangeCoder) length(in *chunkInput, m *lengthModel, position int) (_ rangeCoder, n uint32) {
	if c, n = c.fill(in).bit(&m.choices[0]); n == 0 {
		return c.tree(in, m.short[position][:], 3)
	}
	if c, n = c.fill(in).bit(&m.choices[1]); n == 0 {
		c, n = c.tree(in, m.long[position][:], 3)
		return c, n + 8
	}
	c, n = c.tree(in, m.longest[:], 8)
	return c, n + 16
}

// lzmaModel holds nothing but probabilities.
type lzmaModel struct {
	isMatch, isLongRepeat     [lzmaStates][positions]probability
	isRepeat                  [lzmaStates]probability
	isOlder                   [lzmaStates][3]probability
	slots                     [4][64]probability
	nearDistances             [115]probability
	lowBits                   [16]probability
	matchLength, repeatLength lengthModel
	literals                  [16][0x300]probability
}

// distance returns how far back a match starts, less one.
func (c rangeCoder) distance(in *chunkInput, m *lzmaModel, length uint32) (rangeCoder, uint32) {
	const firstWithBits, firstFar = 4, 14
	c, slot := c.tree(in, m.slots[min(length, 3)][:], 6)
	if slot < firstWithBits {
		return c, slot
	}
	n := slot>>1 - 1
	base := (2 | slot&1) << n
	if slot < firstFar {
		c, low := c.reversedTree(in, m.nearDistances[base-slot:], n)
		return c, base + low
	}
	c, middle := c.even(in, n-4)
	c, low := c.reversedTree(in, m.lowBits[:], 4)
	return c, base + middle<<4 + low
}

// lzmaDecoder decodes chunks of LZMA into a ring.
type lzmaDecoder struct {
	window  []byte
	at      int
	wrapped bool // all of the window is history

	contextBits, literalMask, positionMask int

	coder     rangeCoder
	state     int
	distances [4]uint32 // the latest first
	pending   int       // of the latest match
	model     lzmaModel
	input     chunkInput
}

func (d *lzmaDecoder) setProperties(b byte) (ok bool) {
	context, literal, position := int(b%9), int(b/9%5), int(b/45)
	d.contextBits, d.literalMask, d.positionMask = context, 1<<literal-1, 1<<position-1
	return context+literal <= 4 && position <= 4
}

func (d *lzmaDecoder) resetState() {
	d.state, d.distances, d.pending = 0, [4]uint32{}, 0
	all := (*[unsafe.Sizeof(d.model) / 2]probability)(unsafe.Pointer(&d.model))
	for i := range all {
		all[i] = 1024
	}
}

// ended reports whether the chunk's input ends where its output did.
func (d *lzmaDecoder) ended(inputSize int) bool {
	c := d.coder.fill(&d.input)
	return c.at == inputSize && c.code == 0 && d.pending == 0
}

// back returns where the byte is that came distance+1 before the next.
func (d *lzmaDecoder) back(distance uint32) int {
	from := d.at - int(distance) - 1
	if from < 0 {
		from += len(d.window)
	}
	return from
}

// decode fills the window up to end.
func (d *lzmaDecoder) decode(end int) error {
	c, in, m := d.coder, &d.input, &d.model
	for d.copyMatch(end); d.at < end; {
		var n uint32
		state, position := d.state, d.at&d.positionMask
		if c, n = c.fill(in).bit(&m.isMatch[state][position]); n == 0 {
			c = d.literal(c)
			continue
		}
		if c, n = c.fill(in).bit(&m.isRepeat[state]); n == 0 {
			c, n = c.length(in, &m.matchLength, position)
			d.pending, d.state = int(n)+shortestMatch, nextState(state, 7, 10)
			c, n = c.distance(in, m, n)
			d.distances = [4]uint32{n, d.distances[0], d.distances[1], d.distances[2]}
		} else {
			c = d.repeat(c, position)
		}
		if distance := int64(d.distances[0]); distance >= int64(d.at) && (!d.wrapped || distance >= int64(len(d.window))) {
			return ErrCorrupt
		}
		d.copyMatch(end)
	}
	d.coder = c
	return nil
}

func nextState(state, afterLiteral, afterMatch int) int {
	if state < literalStates {
		return afterLiteral
	}
	return afterMatch
}

func (d *lzmaDecoder) literal(c rangeCoder) rangeCoder {
	var previous, value uint32
	if d.at > 0 || d.wrapped {
		previous = uint32(d.window[d.back(0)])
	}
	trees := &d.model.literals[(d.at&d.literalMask<<8+int(previous))>>(8-d.contextBits)]
	if d.state < literalStates {
		c, value = c.tree(&d.input, trees[:], 8)
	} else {
		c, value = c.literalAfterMatch(&d.input, trees, uint32(d.window[d.back(d.distances[0])]))
	}
	const stateAfter = "\x00\x00\x00\x00\x01\x02\x03\x04\x05\x06\x04\x05"
	d.window[d.at] = byte(value)
	d.at, d.state = d.at+1, int(stateAfter[d.state])
	return c
}

// repeat decodes a match at one of the latest distances.
func (d *lzmaDecoder) repeat(c rangeCoder, position int) rangeCoder {
	in, m, state := &d.input, &d.model, d.state
	var n uint32
	which := 0
	for ; which < 3; which++ {
		if c, n = c.fill(in).bit(&m.isOlder[state][which]); n == 0 {
			break
		}
	}
	if which == 0 {
		if c, n = c.fill(in).bit(&m.isLongRepeat[state][position]); n == 0 {
			d.pending, d.state = 1, nextState(state, 9, 11)
			return c
		}
	}
	for ; which > 0; which-- {
		d.distances[which], d.distances[which-1] = d.distances[which-1], d.distances[which]
	}
	c, n = c.length(in, &m.repeatLength, position)
	d.pending, d.state = int(n)+shortestMatch, nextState(state, 8, 11)
	return c
}

// copyMatch copies as much of the latest match as fits before end.
func (d *lzmaDecoder) copyMatch(end int) {
	for d.pending > 0 && d.at < end {
		from, to := d.back(d.distances[0]), d.at
		part := d.window[to : to+min(d.pending, end-to, len(d.window)-from)]
		if from >= to {
			copy(part, d.window[from:])
		} else {
			for done := 0; done < len(part); { // a match that overlaps itself doubles
				done += copy(part[done:], d.window[from:to+done])
			}
		}
		d.at, d.pending = to+len(part), d.pending-len(part)
	}
}
