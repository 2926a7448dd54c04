package compress

import (
	"bytes"
	"cmp"
	"slices"
)

// bitWriter writes the highest bit first.
type bitWriter struct {
	out   []byte
	bits  uint64
	count uint // not yet in out
}

// put writes up to 56 bits.
func (w *bitWriter) put(value uint64, n uint) {
	w.bits = w.bits<<n | value
	for w.count += n; w.count >= 8; {
		w.count -= 8
		w.out = append(w.out, byte(w.bits>>w.count))
	}
}

// A block has up to six Huffman codes, and chooses one for each group of symbols.
const (
	maxCodes      = 6
	groupSize     = 50
	maxSymbols    = 258
	maxCodeLength = 17
)

// putSymbols writes the codes, the choices among them, and the symbols, which are below kinds.
func (w *bitWriter) putSymbols(symbols []uint16, kinds int) {
	lengths, choices := chooseCodes(symbols, kinds)
	w.put(uint64(len(lengths)), 3)
	w.put(uint64(len(choices)), 15)
	recent := []byte{0, 1, 2, 3, 4, 5}
	for _, choice := range choices {
		i := bytes.IndexByte(recent, choice)
		copy(recent[1:], recent[:i])
		recent[0] = choice
		w.put(2<<i-2, uint(i+1)) // in unary
	}
	var codes [maxCodes][maxSymbols]uint32
	for i, code := range lengths {
		w.putLengths(code)
		next := uint32(0)
		for length := range byte(maxCodeLength + 1) {
			for symbol, has := range code {
				if has == length {
					codes[i][symbol], next = next, next+1
				}
			}
			next *= 2
		}
	}
	w.out = slices.Grow(w.out, len(symbols))
	for group := range slices.Chunk(symbols, groupSize) {
		code, length := &codes[choices[0]], lengths[choices[0]]
		for _, symbol := range group {
			w.put(uint64(code[symbol]), uint(length[symbol]))
		}
		choices = choices[1:]
	}
}

// putLengths writes each length as steps from the one before.
func (w *bitWriter) putLengths(lengths []byte) {
	const up, down = 0b10, 0b11
	current := lengths[0]
	w.put(uint64(current), 5)
	for _, length := range lengths {
		for ; current < length; current++ {
			w.put(up, 2)
		}
		for ; current > length; current-- {
			w.put(down, 2)
		}
		w.put(0, 1)
	}
}

// chooseCodes gives each group the code that suits it best and fits each code
// to its groups, a few times over. It returns the lengths of each code's words.
func chooseCodes(symbols []uint16, kinds int) (lengths [][]byte, choices []byte) {
	const rounds, costBits = 4, 10 // a group costs under 1024 bits
	lengths = firstCodes(symbols, kinds)
	for range rounds {
		var costs [maxSymbols]uint64 // one addition counts for every code
		for i, code := range lengths {
			for symbol, length := range code {
				costs[symbol] |= uint64(length) << (i * costBits)
			}
		}
		var counts [maxCodes][maxSymbols]int
		choices = choices[:0]
		for group := range slices.Chunk(symbols, groupSize) {
			var sums uint64
			for _, symbol := range group {
				sums += costs[symbol]
			}
			best, least := 0, uint64(1<<costBits)
			for i := range lengths {
				if cost := sums >> (i * costBits) % (1 << costBits); cost < least {
					best, least = i, cost
				}
			}
			choices = append(choices, byte(best))
			for _, symbol := range group {
				counts[best][symbol]++
			}
		}
		for i := range lengths {
			lengths[i] = huffmanLengths(counts[i][:kinds])
		}
	}
	return lengths, choices
}

// firstCodes makes each code favour its own range of symbols, about equally common.
func firstCodes(symbols []uint16, kinds int) [][]byte {
	var counts [maxSymbols]int
	for _, symbol := range symbols {
		counts[symbol]++
	}
	lengths := make([][]byte, min(2+len(symbols)/600, maxCodes))
	next, left := 0, len(symbols)
	for i := range lengths {
		lengths[i] = bytes.Repeat([]byte{maxCodeLength}, kinds)
		for goal := left - left/(len(lengths)-i); left > goal; next++ {
			lengths[i][next], left = 1, left-counts[next]
		}
	}
	return lengths
}

// huffmanLengths gives every symbol a length, flattening the counts until none is too long.
func huffmanLengths(counts []int) []byte {
	n := len(counts)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[a], counts[b]) })
	// Leaves and then inner nodes, each in rising order of weight.
	nodes := make([]struct{ weight, parent, depth int }, 2*n-1)
	lengths := make([]byte, n)
	for shift := 0; ; shift++ {
		for i, symbol := range order {
			nodes[i].weight = max(counts[symbol]>>shift, 1)
		}
		for leaf, inner, made := 0, n, n; made < len(nodes); made++ {
			nodes[made].weight = 0
			for range 2 {
				lightest := &inner
				if leaf < n && (inner == made || nodes[leaf].weight <= nodes[inner].weight) {
					lightest = &leaf
				}
				nodes[made].weight += nodes[*lightest].weight
				nodes[*lightest].parent = made
				*lightest++
			}
		}
		for i := len(nodes) - 2; i >= 0; i-- {
			nodes[i].depth = nodes[nodes[i].parent].depth + 1
		}
		for i, symbol := range order {
			lengths[symbol] = byte(nodes[i].depth)
		}
		if slices.Max(lengths) <= maxCodeLength {
			return lengths
		}
	}
}
