package regex

import "bytes"

// skipper passes over text in which a match cannot begin, or cannot lie. It
// uses one of four tests, and keeps count of what it gains.
type skipper struct {
	lineStarts bool
	terminator byte
	one        *finder
	behind     int // how far before the place one is to be found
	many       *gramFilter
	first      *[256]bool

	cost   int // of a call, in the bytes that an automaton covers meanwhile
	credit int
}

// maxCredit bounds how long past gains can cover for present losses.
const maxCredit = 1 << 14

func literalSkipper(m *memory, t *tree, l literals) *skipper {
	s := &skipper{cost: 8, credit: maxCredit / 4}
	if len(l.texts) == 1 {
		s.one = new(newFinder(m, l.texts[0], l.fold))
	} else {
		s.many = newGramFilter(m, l, t.Bytes)
	}
	return s
}

// planSkippers returns a skipper to where a match may begin, and another to
// what it must hold if that filters better. Either may be nil.
func planSkippers(m *memory, t *tree) (begin, inner *skipper) {
	m.charge(1024 + 16*t.size) // the literals, while they are compared
	defer m.release(16 * t.size)
	prefixes, _ := t.prefixes(t.root, 0)
	required, preceding := t.required(t.root, 0), t.preceding(t.root)
	anchor, anchored := t.root.anchor()
	if required.score() > 0 && (anchored || required.score() > prefixes.score()) {
		inner = literalSkipper(m, t, required)
		inner.cost = 16
	}
	switch {
	case anchored && anchor == beginText:
		if prefixes.score() > 0 {
			inner = nil // most texts fail at their first bytes
		}
	case anchored:
		begin = &skipper{lineStarts: true, terminator: t.terminator()}
		if !t.root.nullable {
			begin.first = new([256]bool)
			t.firstBytes(t.root, begin.first)
		}
	case preceding.score() > prefixes.score():
		begin = literalSkipper(m, t, preceding)
		begin.behind = preceding.shortest()
	case prefixes.score() > 0:
		begin = literalSkipper(m, t, prefixes)
	case !t.root.nullable:
		begin = &skipper{first: new([256]bool), cost: 10, credit: maxCredit / 4}
		t.firstBytes(t.root, begin.first)
	}
	return begin, inner
}

// next returns the first place at or after from that passes the test, or -1.
func (s *skipper) next(b []byte, from int) int {
	switch {
	case s.one != nil:
		if at := s.one.next(b, max(from-s.behind, 0)); at >= 0 {
			return at + s.behind
		}
	case s.many != nil:
		return s.many.next(b, from)
	case s.lineStarts:
		return s.nextLine(b, from)
	default:
		for i, c := range b[from:] {
			if s.first[c] {
				return from + i
			}
		}
	}
	return -1
}

// nextLine returns the start of a line whose first byte fits, or -1.
func (s *skipper) nextLine(b []byte, from int) int {
	pause := from + checkEvery // for the caller to look at the deadline
	for starts := from == 0 || b[from-1] == s.terminator; ; starts = true {
		if starts && (s.first == nil || from > pause || from < len(b) && s.first[b[from]]) {
			return from
		}
		i := bytes.IndexByte(b[from:], s.terminator)
		if i < 0 {
			return -1
		}
		from += i + 1
	}
}

// pays books a skip up to a place, or -1 for the end, and reports whether
// skipping is still worth its cost.
func (s *skipper) pays(b []byte, from, to int) bool {
	if to < 0 {
		to = len(b) + s.cost
	}
	s.credit = min(s.credit+to-from-s.cost, maxCredit)
	return s.credit >= 0
}
