package regex

import (
	"cmp"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// asciiSet has one bit for each ASCII character.
type asciiSet [2]uint64

func (s *asciiSet) has(c byte) bool { return s[c>>6&1]>>(c&63)&1 != 0 }
func (s *asciiSet) add(c byte)      { s[c>>6&1] |= 1 << (c & 63) }
func (s *asciiSet) remove(c byte)   { s[c>>6&1] &^= 1 << (c & 63) }

func (s asciiSet) and(t asciiSet) asciiSet { return asciiSet{s[0] & t[0], s[1] & t[1]} }
func (s asciiSet) or(t asciiSet) asciiSet  { return asciiSet{s[0] | t[0], s[1] | t[1]} }
func (s asciiSet) not() asciiSet           { return asciiSet{^s[0], ^s[1]} }
func (s asciiSet) count() int              { return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) }

// each yields the members in order.
func (s asciiSet) each(yield func(byte) bool) {
	for half, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(half<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// folded adds the other case of each letter.
func (s asciiSet) folded() asciiSet {
	const upper = (1<<26 - 1) << 1
	return asciiSet{s[0], s[1] | s[1]&upper<<32 | s[1]>>32&upper}
}

// asciiRanges builds a set from pairs of first and last characters.
func asciiRanges(pairs string) (s asciiSet) {
	for i := 0; i < len(pairs); i += 2 {
		s = s.or(asciiRange(uint(pairs[i]), uint(pairs[i+1])))
	}
	return s
}

func asciiRange(first, last uint) asciiSet {
	below := func(n uint) asciiSet { return asciiSet{1<<n - 1, 1<<(max(n, 64)-64) - 1} }
	return below(last + 1).and(below(first).not())
}

// charSet is a set of characters. Those beyond ASCII are left to a function,
// so that a class as large as \w costs nothing until such a character turns up.
type charSet struct {
	ascii asciiSet
	wide  func(rune) bool // nil if there are none
}

func (s *charSet) has(r rune) bool {
	if r < utf8.RuneSelf {
		return s.ascii.has(byte(r))
	}
	return s.wide != nil && s.wide(r)
}

func anyChar(rune) bool     { return true }
func validChar(r rune) bool { return r < rawByte }

// complement returns the rest of a universe: anyChar or validChar.
func (s charSet) complement(universe func(rune) bool) charSet {
	wide := s.wide
	if wide == nil {
		return charSet{s.ascii.not(), universe}
	}
	return charSet{s.ascii.not(), func(r rune) bool { return universe(r) && !wide(r) }}
}

func (s charSet) intersect(t charSet) charSet {
	both := charSet{ascii: s.ascii.and(t.ascii)}
	if a, b := s.wide, t.wide; a != nil && b != nil {
		both.wide = func(r rune) bool { return a(r) && b(r) }
	}
	return both
}

func (s charSet) folded() charSet {
	wide := s.wide
	if wide == nil {
		return charSet{ascii: s.ascii.folded()}
	}
	return charSet{s.ascii.folded(), func(r rune) bool {
		for other := otherCase(r); other != r; other = otherCase(other) {
			if wide(other) {
				return true
			}
		}
		return wide(r)
	}}
}

type charRange struct{ first, last rune }

// setBuilder collects the members of a bracket expression.
type setBuilder struct {
	ascii   asciiSet
	ranges  []charRange
	classes []func(rune) bool
}

func (b *setBuilder) addRange(first, last rune) {
	if first < utf8.RuneSelf {
		b.ascii = b.ascii.or(asciiRange(uint(first), uint(min(last, utf8.RuneSelf-1))))
	}
	if last >= utf8.RuneSelf {
		b.ranges = append(b.ranges, charRange{first, last})
	}
}

func (b *setBuilder) addSet(s charSet) {
	b.ascii = b.ascii.or(s.ascii)
	if s.wide != nil {
		b.classes = append(b.classes, s.wide)
	}
}

func (b *setBuilder) build() charSet {
	ranges, classes := b.ranges, b.classes
	if len(ranges)+len(classes) == 0 {
		return charSet{ascii: b.ascii}
	}
	// With the ends made ascending too, one binary search decides.
	slices.SortFunc(ranges, func(x, y charRange) int { return cmp.Compare(x.first, y.first) })
	for i := 1; i < len(ranges); i++ {
		ranges[i].last = max(ranges[i].last, ranges[i-1].last)
	}
	return charSet{b.ascii, func(r rune) bool {
		i, _ := slices.BinarySearchFunc(ranges, r, func(x charRange, r rune) int { return cmp.Compare(x.last, r) })
		if i < len(ranges) && ranges[i].first <= r {
			return true
		}
		return slices.ContainsFunc(classes, func(has func(rune) bool) bool { return has(r) })
	}}
}

func (s charSet) symmetricDifference(t charSet) charSet {
	ascii := s.ascii.or(t.ascii).and(s.ascii.and(t.ascii).not())
	return charSet{ascii, func(r rune) bool { return s.has(r) != t.has(r) }}
}
