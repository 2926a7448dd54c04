package regex

import (
	"bytes"
	"strings"
)

// commonBytes orders bytes from the most frequent in code, logs and prose.
const commonBytes = " etaoinsr\n\tlcd0.1u/p2m-h_f,g:\"=()3b54y6987vw;kxTESAICR'ONP*LD{}M[]<>FBUG#HjqzWV+\\&$"

// finder finds one literal. It lets the vectorised [bytes.IndexByte] look for
// its rarest byte, and learns from the text which one that is.
type finder struct {
	text   string // lower case under fold
	fold   bool
	probe  int // the index of the rare byte
	memory *memory

	misses, covered int // false alarms, and the bytes they were spread over
	patience        int // the misses to put up with before looking at their rate
	grams           *gramFilter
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
	f.pick(func(c byte) int { return 255 - int(byte(strings.IndexByte(commonBytes, c))) })
	return f
}

func lowerByte(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// pick probes for the byte of the least frequency, and returns that.
func (f *finder) pick(frequency func(byte) int) int {
	least := 0
	for i := range min(len(f.text), 256) {
		if n := frequency(f.text[i]); i == 0 || n <= least {
			f.probe, least = i, n
		}
	}
	return least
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
		if f.grams != nil {
			from = f.grams.next(b, from)
		} else if i := f.indexProbe(b[from+f.probe : last+f.probe+1]); i >= 0 {
			from += i
		} else {
			return -1
		}
		if from < 0 || from > last {
			break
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

// retune picks another way to search if false alarms come too thick.
func (f *finder) retune(ahead []byte) {
	gap := f.covered / f.misses
	if f.misses, f.covered = 0, 0; gap > 1024 || len(ahead) < 1024 {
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
	count := f.pick(func(c byte) int { return counts[c] })
	// A stop for the probe costs about as much as that many samples.
	const samplesPerStop = 16
	if f.grams == nil && len(f.text) >= 3 && len(sample) < count*samplesPerStop*min(len(f.text)-1, maxGramStride) {
		f.grams = newGramFilter(f.memory, literals{[]string{f.text}, f.fold}, true)
	}
}
