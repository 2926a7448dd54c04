package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// The columns of a transition table that stand for no class of characters.
const (
	columnUnknown = iota // the character must be decoded and looked up; never filled in
	columnEdge           // the end of the text
	firstColumn
)

// alphabet gives one column to all the characters that a program cannot tell
// apart. Those beyond ASCII are classed when they first turn up.
type alphabet struct {
	byByte  [256]uint16
	columns int

	tree        *tree
	memory      *memory
	wideChars   []rune // what opChar and opFold ask for, sorted
	pages       []*[256]int32
	bySignature map[string]int32
}

func newAlphabet(m *memory, t *tree, p *program) *alphabet {
	m.charge(1024)
	a := &alphabet{tree: t, memory: m}
	var single asciiSet
	single.add(t.terminator())
	for _, in := range p.insts {
		switch {
		case in.op != opChar && in.op != opFold:
		case in.arg >= utf8.RuneSelf:
			a.wideChars = append(grow(m, a.wideChars, 1), in.arg)
		case in.op == opFold:
			single.add(byte(otherCase(in.arg)))
			fallthrough
		default:
			single.add(byte(in.arg))
		}
	}
	slices.Sort(a.wideChars)

	classes := append(make([]asciiSet, 0, 16), single.not())
	for i := range t.sets {
		classes = refine(classes, t.sets[i].ascii)
	}
	if t.word != nil {
		classes = refine(classes, t.word.ascii)
	}
	a.columns = firstColumn
	for _, class := range classes {
		for c := range class.each {
			a.byByte[c] = uint16(a.columns)
		}
		a.columns++
	}
	for c := range single.each {
		a.byByte[c] = uint16(a.columns)
		a.columns++
	}
	return a
}

// refine splits each class that lies partly in set.
func refine(classes []asciiSet, set asciiSet) []asciiSet {
	for i, class := range classes {
		if inside := class.and(set); inside != class && inside != (asciiSet{}) {
			classes[i] = inside
			classes = append(classes, class.and(set.not()))
		}
	}
	return classes
}

func (a *alphabet) column(r rune) int {
	switch {
	case r == noChar:
		return columnEdge
	case r < utf8.RuneSelf:
		return int(a.byByte[r])
	}
	if page := int(r >> 8); page < len(a.pages) && a.pages[page] != nil && a.pages[page][r&0xff] != columnUnknown {
		return int(a.pages[page][r&0xff])
	}
	return a.classify(r)
}

func (a *alphabet) classify(r rune) int {
	signature := a.signature(r)
	column, ok := a.bySignature[string(signature)]
	if !ok {
		if a.bySignature == nil {
			a.bySignature = map[string]int32{}
		}
		a.memory.charge(len(signature) + 64)
		column = int32(a.columns)
		a.bySignature[string(signature)] = column
		a.columns++
	}
	page := int(r >> 8)
	if page >= len(a.pages) {
		a.pages = grow(a.memory, a.pages, page+1-len(a.pages))[:page+1]
	}
	if a.pages[page] == nil {
		a.memory.charge(1024)
		a.pages[page] = new([256]int32)
	}
	a.pages[page][r&0xff] = column
	return int(column)
}

// signature sums up every answer that the program can get about r.
func (a *alphabet) signature(r rune) []byte {
	a.memory.account.Check()
	signature := []byte{byte(a.tree.sideOf(r))}
	for _, c := range [...]rune{r, foldChar(r)} {
		if _, found := slices.BinarySearch(a.wideChars, c); !found {
			c = 0
		}
		signature = binary.AppendUvarint(signature, uint64(c))
	}
	for i := range a.tree.sets {
		if i%8 == 0 {
			signature = append(signature, 0)
		}
		if a.tree.sets[i].has(r) {
			signature[len(signature)-1] |= 1 << (i % 8)
		}
	}
	return signature
}
