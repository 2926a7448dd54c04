package regex

import (
	"bytes"
	"strings"
)

// commonBytes orders bytes from the most frequent in code, logs and prose.
const commonBytes = " etaoinsr\n\tlcd0.1u/p2m-h_f,g:\"=()3b54y6987vw;kxTESAICR'ONP*LD{}M[]<>FBUG#HjqzWV+\\&$"

// A stop for one probe costs as much as the search for two spends on this many bytes.
const bytesPerStop = 128

// finder finds one literal. It lets the vectorised [bytes.IndexByte] look for
// its rarest byte, and learns from the text which one that is.
type finder struct {
	text  string // lower case under fold
	fold  bool
	probe int // the index of the rare byte
	// If no byte is rare, the probe is paired with the one at partner.
	paired  bool
	partner int
	memory  *memory

	misses, covered int // false alarms, and the bytes they were spread over
	patience        int // the misses to put up with before looking at their rate
}

func newFinder(m *memory, text string, fold bool) finder {
	f := finder{text: text, memory: m, patience: 32}
	if f.fold = fold && strings.ContainsFunc(text, isLetter); f.fold {
		lower := []byte(text)
		for i, c := range lower {
			lower[i] = lowerByte(c)
		}
		f.text = string(lower)
	}
	f.probe = f.rarest(func(i int) int { return 255 - int(byte(strings.IndexByte(commonBytes, f.text[i]))) })
	return f
}

func lowerByte(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// rarest returns the index in the literal that has the least frequency.
func (f *finder) rarest(frequency func(i int) int) (index int) {
	least := 0
	for i := range min(len(f.text), 32) {
		if n := frequency(i); i == 0 || n <= least {
			index, least = i, n
		}
	}
	return index
}

// next returns where the literal next begins, or -1.
func (f *finder) next(b []byte, from int) int {
	if !f.fold && (len(f.text) <= 1 || len(b)-from <= 64) {
		if i := bytes.Index(b[from:], Bytes(f.text)); i >= 0 {
			return from + i
		}
		return -1
	}
	for last := len(b) - len(f.text); from <= last; from++ {
		start := from
		if f.paired {
			count := min(last+1-from, checkEvery)
			from += indexPair(b[from+f.probe:][:count], b[from+f.partner:], f.text[f.probe], f.text[f.partner], f.caseBit())
		} else if i := f.indexProbe(b[from+f.probe : last+f.probe+1]); i >= 0 {
			from += i
		} else {
			return -1
		}
		f.covered += from - start + 1
		if f.equal(b[from : from+len(f.text)]) {
			return from
		}
		f.memory.account.Check()
		if f.misses++; f.misses >= f.patience {
			f.retune(b[from:])
		}
	}
	return -1
}

func (f *finder) caseBit() byte {
	if f.fold {
		return 0x20
	}
	return 0
}

func (f *finder) indexProbe(b []byte) int {
	c := f.text[f.probe]
	if !f.fold || !isLetter(rune(c)) {
		return bytes.IndexByte(b, c)
	}
	// Short windows keep a case that never occurs from being sought to the end each time.
	for start := 0; start < len(b); start += 512 {
		window := b[start:min(start+512, len(b))]
		lower := bytes.IndexByte(window, c)
		if lower >= 0 {
			window = window[:lower]
		}
		if upper := bytes.IndexByte(window, c^0x20); upper >= 0 {
			return start + upper
		} else if lower >= 0 {
			return start + lower
		}
	}
	return -1
}

func (f *finder) equal(b []byte) bool {
	if !f.fold {
		return b[0] == f.text[0] && string(b) == f.text
	}
	for i, c := range b {
		if lowerByte(c) != f.text[i] {
			return false
		}
	}
	return true
}

// retune picks other probes, by a sample of the text, if false alarms come too thick.
func (f *finder) retune(ahead []byte) {
	gap := f.covered / f.misses
	if f.misses, f.covered = 0, 0; gap > 1024 {
		return
	}
	if len(ahead) < 1024 { // too little for a sample, as when lines come one by one
		if gap < bytesPerStop && len(f.text) > 1 {
			f.paired, f.partner = true, f.rarest(func(i int) int { return -max(i-f.probe, f.probe-i) })
		}
		return
	}
	f.patience *= 4
	sample := ahead[:min(len(ahead), 8192)]
	var counts [256]int
	for _, c := range sample {
		if f.fold {
			c = lowerByte(c)
		}
		counts[c]++
	}
	f.probe = f.rarest(func(i int) int { return counts[f.text[i]] })
	if f.paired = len(f.text) > 1 && counts[f.text[f.probe]]*bytesPerStop > len(sample); f.paired {
		f.partner = f.rarest(func(i int) int { return f.pairCount(sample, i) })
	}
}

// pairCount counts the places in sample that fit both the probe and text[i].
func (f *finder) pairCount(sample []byte, i int) (count int) {
	for at := 0; at+max(i, f.probe) < len(sample); at++ {
		if sample[at+f.probe]|0x20 == f.text[f.probe]|0x20 && sample[at+i]|0x20 == f.text[i]|0x20 {
			count++
		}
	}
	return count
}
