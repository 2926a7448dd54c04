package compress

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"index/suffixarray"
	"math/bits"
)

// bzip2Codec writes a stream of one block for each piece. It is written here
// because the one library takes twice bzip2's time for a sixth more output.
type bzip2Codec struct {
	noFraming
	level int
}

// A piece is a little short of a block, which the first run-length pass may lengthen.
func (c bzip2Codec) pieceSize() int { return c.level * 98_000 }

// Mostly the suffix array, as words and as it is saved.
func (c bzip2Codec) cost(size int) int { return 16*size + 256<<10 }

func (c bzip2Codec) encode(j *job) error {
	const blockMagic, endMagic = 0x314159265359, 0x177245385090
	w := bitWriter{out: []byte{'B', 'Z', 'h', byte('0' + c.level)}}
	var streamCRC uint32
	for rest := j.in; len(rest) > 0; {
		block, used := shortenRuns(rest, c.level*100_000-20)
		crc := bzip2CRC(rest[:used])
		rest, streamCRC = rest[used:], bits.RotateLeft32(streamCRC, 1)^crc
		origin, err := sortRotations(block)
		if err == nil {
			err = j.account.Err()
		}
		if err != nil {
			return err
		}
		w.put(blockMagic, 48)
		w.put(uint64(crc), 32)
		w.put(uint64(origin), 1+24) // after the bit that says "not randomised"
		alphabet := w.putAlphabet(block)
		w.putSymbols(moveToFront(block, alphabet), len(alphabet)+2)
	}
	w.put(endMagic, 48)
	w.put(uint64(streamCRC), 32)
	w.put(0, 7)
	_, err := j.Write(w.out)
	return err
}

// bzip2CRC is the usual CRC-32 with the order of all bits reversed.
func bzip2CRC(data []byte) (crc uint32) {
	reversed := make([]byte, min(len(data), 4<<10))
	for len(data) > 0 {
		n := copy(reversed, data)
		for i, b := range reversed[:n] {
			reversed[i] = bits.Reverse8(b)
		}
		crc, data = crc32.Update(crc, crc32.IEEETable, reversed[:n]), data[n:]
	}
	return bits.Reverse32(crc)
}

// shortenRuns writes four equal bytes and a count for each run, until the block is full.
func shortenRuns(data []byte, full int) (block []byte, used int) {
	const least, most = 4, 255
	block = make([]byte, 0, min(len(data)+len(data)/least, full+least))
	for used < len(data) && len(block) < full {
		b, run := data[used], 1
		for used+run < len(data) && data[used+run] == b && run < most {
			run++
		}
		if run >= least {
			block = append(block, b, b, b, b, byte(run-least))
		} else {
			block, run = append(block, b), 1
		}
		used += run
	}
	return block, used
}

// sortRotations replaces a block by the last bytes of its sorted rotations, and
// returns which of them the block was. That is the Burrows-Wheeler transform.
func sortRotations(block []byte) (origin int, err error) {
	// The rotations of the least rotation are in the order of its suffixes.
	n, shift := len(block), leastRotation(block)
	text := append(append(make([]byte, 0, n), block[shift:]...), block[:shift]...)
	// An index tells its order only in its saved form: the length, the text, and
	// then groups of varints, each after its size.
	const sizeField = binary.MaxVarintLen64
	saved := bytes.NewBuffer(make([]byte, 0, 4*n+n/64+64))
	if err := suffixarray.New(text).Write(saved); err != nil {
		return 0, err
	}
	saved.Next(sizeField + n)
	first := (n - shift) % n
	for rank := 0; saved.Len() > 0; {
		size, _ := binary.Varint(saved.Next(sizeField))
		for group := saved.Next(int(size) - sizeField); len(group) > 0; rank++ {
			start, length := binary.Uvarint(group)
			if group = group[length:]; int(start) == first {
				origin = rank
			}
			if start == 0 {
				start = uint64(n)
			}
			block[rank] = text[start-1]
		}
	}
	return origin, nil
}

// leastRotation returns where the rotation that sorts first starts, in linear time.
func leastRotation(s []byte) int {
	at := func(i int) byte {
		if i >= len(s) {
			i -= len(s)
		}
		return s[i]
	}
	best, rival := 0, 1
	for same := 0; rival < len(s) && same < len(s); {
		switch a, b := at(best+same), at(rival+same); {
		case a == b:
			same++
		case a < b:
			rival, same = rival+same+1, 0
		default:
			best = max(best+same+1, rival)
			rival, same = best+1, 0
		}
	}
	return best
}

// putAlphabet writes which bytes a block has, and returns them in order.
func (w *bitWriter) putAlphabet(block []byte) (alphabet []byte) {
	var present [256]bool
	for _, b := range block {
		present[b] = true
	}
	var rows [16]uint64
	var rowsPresent uint64
	for b, ok := range present {
		if ok {
			alphabet = append(alphabet, byte(b))
			rows[b/16] |= 0x8000 >> (b % 16)
			rowsPresent |= 0x8000 >> (b / 16)
		}
	}
	w.put(rowsPresent, 16)
	for _, row := range rows {
		if row != 0 {
			w.put(row, 16)
		}
	}
	return alphabet
}

// moveToFront turns each byte into one more than how many others came since it
// last did. Symbols 0 and 1 are the digits of a count of repeats, and the
// highest symbol ends the block. It reorders recent, which starts as the alphabet.
func moveToFront(block, recent []byte) []uint16 {
	symbols, repeats := make([]uint16, 0, len(block)+1), 0
	endRepeats := func() {
		for ; repeats > 0; repeats = (repeats - 1) >> 1 {
			symbols = append(symbols, uint16(repeats-1)&1)
		}
	}
	for _, b := range block {
		if b == recent[0] {
			repeats++
			continue
		}
		endRepeats()
		i := bytes.IndexByte(recent, b)
		copy(recent[1:], recent[:i])
		recent[0], symbols = b, append(symbols, uint16(i+1))
	}
	endRepeats()
	return append(symbols, uint16(len(recent)+1))
}
