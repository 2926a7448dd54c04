package linediff

import (
	"bytes"
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/whelk-sh/whelk/internal/budget"
)

// classify numbers the lines in spans. A line's number is the place of the
// first one equal to it, counting through both spans, so it is below classes.
func classify(a *budget.Account, texts [2]*Text, spans Change, key func(dst, line []byte) []byte) (sides [2]side, classes int) {
	if key != nil {
		for i := range texts {
			texts[i] = keysOf(a, texts[i], spans[i], key)
			spans[i] = Range{0, spans[i].Len()}
			defer free(a, texts[i].Data)
			defer texts[i].Release(a)
		}
	}
	firstCount := spans[0].Len()
	if classes = firstCount + spans[1].Len(); classes > math.MaxInt32/2 {
		a.Exceed(budget.Memory)
	}
	lineAt := func(place int) []byte {
		if place < firstCount {
			return texts[0].Line(spans[0].Start + place)
		}
		return texts[1].Line(spans[1].Start + place - firstCount)
	}

	// A slot holds a place plus one in its low bits, and part of the hash above them.
	slots := allocate[uint32](a, 1<<bits.Len(uint(classes+classes/4)))
	defer free(a, slots)
	mask, seed := uint32(len(slots)-1), maphash.MakeSeed()
	lookUp := func(line []byte, place int) int32 {
		hash := maphash.Bytes(seed, line)
		tag := uint32(hash>>32) &^ mask
		for i := uint32(hash) & mask; ; i = (i + 1) & mask {
			slot := slots[i]
			if slot == 0 {
				slots[i] = tag | uint32(place+1)
				return int32(place)
			}
			if slot&^mask == tag && bytes.Equal(line, lineAt(int(slot&mask)-1)) {
				return int32(slot&mask) - 1
			}
		}
	}

	first, second := allocate[int32](a, firstCount), allocate[int32](a, spans[1].Len())
	for i := range first {
		a.Check()
		first[i] = lookUp(lineAt(i), i)
	}
	// Most lines follow the line that their predecessor matched, and need no hash.
	for i, guess := 0, 0; i < len(second); i, guess = i+1, guess+1 {
		a.Check()
		if line := lineAt(firstCount + i); guess < firstCount && bytes.Equal(line, lineAt(guess)) {
			second[i] = first[guess]
		} else if second[i] = lookUp(line, firstCount+i); int(second[i]) < firstCount {
			guess = int(second[i])
		}
	}
	return [2]side{{lines: first}, {lines: second}}, classes
}

func keysOf(a *budget.Account, text *Text, span Range, key func(dst, line []byte) []byte) *Text {
	keys := &Text{starts: allocate[int](a, span.Len()+1)}
	keys.Data = budget.Grow(a, keys.Data, len(text.Lines(span.Start, span.End)))
	var scratch []byte
	for i := range span.Len() {
		a.Check()
		scratch = key(scratch[:0], text.Line(span.Start+i))
		keys.Data = budget.Append(a, keys.Data, scratch...)
		keys.starts[i+1] = len(keys.Data)
	}
	return keys
}
