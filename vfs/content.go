package vfs

import (
	"bytes"
	"io"
	"math/bits"
)

const (
	pageSize  = 4 << 10 // in which ext4 allocates
	blockSize = 4 * pageSize
	blockCost = blockSize + 64 // with its share of the trie

	maxFileSize = 1 << 44 // as on ext4
)

// content is the bytes of a file in memory, in blocks that forks share.
// What no block holds reads as zeros.
type content struct {
	size int64
	// allocated counts the pages that were written to, in bytes. The rest are holes.
	allocated int64
	// The first block grows by doubling, since most files are small.
	first  block
	rest   trie[block]
	blocks int64 // in rest
}

// block holds zeros past the end of its file.
type block struct {
	epoch epoch
	data  []byte
	pages uint8 // a bit for each that was written to
}

// pagesIn returns the bits of the pages that hold a block's bytes from start up to end.
func pagesIn(start, end int) uint8 { return 1<<((end+pageSize-1)/pageSize) - 1<<(start/pageSize) }

// setPages changes the pages of a block that may be changed.
func (c *content) setPages(b *block, pages uint8) {
	c.allocated += pageSize * int64(bits.OnesCount8(pages)-bits.OnesCount8(b.pages))
	b.pages = pages
}

func (c *content) cost() int64 { return int64(len(c.first.data)) + c.blocks*blockCost }

func (c *content) readAt(p []byte, offset int64) int {
	p = p[:max(0, min(int64(len(p)), c.size-offset))]
	for rest := p; len(rest) > 0; {
		index, start := uint64(offset/blockSize), int(offset%blockSize)
		part := rest[:min(len(rest), blockSize-start)]
		b := &c.first
		if index > 0 {
			b = c.rest.get(index)
		}
		n := 0
		if b != nil && start < len(b.data) {
			n = copy(part, b.data[start:])
		}
		clear(part[n:])
		rest, offset = rest[len(part):], offset+int64(len(part))
	}
	return len(p)
}

// firstSize returns how long the first block is after a write that ends at end.
func (c *content) firstSize(end int64) int {
	if have := int64(len(c.first.data)); end > have {
		return int(min(max(end, 2*have), blockSize))
	}
	return len(c.first.data)
}

// growth returns what a write of n bytes, at least one, adds to the cost.
func (c *content) growth(offset, n int64) (cost int64) {
	if offset < blockSize {
		cost = int64(c.firstSize(offset+n) - len(c.first.data))
	}
	for index := max(1, offset/blockSize); index*blockSize < offset+n; index++ {
		if c.rest.get(uint64(index)) == nil {
			cost += blockCost
		}
	}
	return cost
}

// writeAt stores p, whose growth the caller has charged.
func (c *content) writeAt(e epoch, p []byte, offset int64) {
	for len(p) > 0 {
		index, start := uint64(offset/blockSize), int(offset%blockSize)
		n := min(len(p), blockSize-start)
		b := &c.first
		switch {
		case index == 0:
			b.own(e, c.firstSize(int64(start+n)))
			copy(b.data[start:], p)
		case n == blockSize && c.rest.get(index) == nil: // cloning spares the clearing
			b = &block{epoch: e, data: bytes.Clone(p[:n])}
			c.rest.set(e, index, b)
			c.blocks++
		default:
			b = c.ownBlock(e, index)
			copy(b.data[start:], p)
		}
		c.setPages(b, b.pages|pagesIn(start, start+n))
		p, offset = p[n:], offset+int64(n)
	}
	c.size = max(c.size, offset)
}

func (b *block) own(e epoch, size int) {
	if b.epoch != e || len(b.data) != size {
		data := make([]byte, size)
		copy(data, b.data)
		b.epoch, b.data = e, data
	}
}

func (c *content) ownBlock(e epoch, index uint64) *block {
	b := c.rest.get(index)
	switch {
	case b == nil:
		b = &block{}
		c.blocks++
	case b.epoch == e:
		return b
	default:
		b = new(*b)
	}
	b.own(e, blockSize)
	c.rest.set(e, index, b)
	return b
}

// truncate never adds to the cost.
func (c *content) truncate(e epoch, size int64) {
	switch {
	case size >= c.size:
	case size <= blockSize:
		c.rest, c.blocks = trie[block]{}, 0
		c.first.pages &= pagesIn(0, int(size))
		c.allocated = pageSize * int64(bits.OnesCount8(c.first.pages))
		if int(size) < len(c.first.data) {
			c.first.own(e, int(size))
		}
	default:
		for index, ok := c.rest.last(); ok && int64(index)*blockSize >= size; index, ok = c.rest.last() {
			c.allocated -= pageSize * int64(bits.OnesCount8(c.rest.get(index).pages))
			c.rest.set(e, index, nil)
			c.blocks--
		}
		if index := uint64(size / blockSize); c.rest.get(index) != nil {
			b, end := c.ownBlock(e, index), int(size%blockSize)
			clear(b.data[end:])
			c.setPages(b, b.pages&pagesIn(0, end))
		}
	}
	c.size = size
}

// fill makes an empty content hold the first size bytes of r, or all if it has fewer.
func (c *content) fill(e epoch, r io.ReaderAt, size int64) error {
	buffer := make([]byte, min(size, 4*blockSize))
	for c.size < size {
		n, err := r.ReadAt(buffer[:min(int64(len(buffer)), size-c.size)], c.size)
		c.writeAt(e, buffer[:n], c.size)
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}
