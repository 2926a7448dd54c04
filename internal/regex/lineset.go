package regex

import (
	"bytes"
	"slices"
)

// lineSet is many literals that must each be a whole line, as when grep -x
// compares two lists. An automaton for them would be fifty times their size.
type lineSet struct {
	lines      map[string]struct{}
	terminator byte
}

const minLineSet = 64

// newLineSet returns nil unless the patterns are such literals.
func newLineSet(m *memory, patterns []string, o *Options) *lineSet {
	if len(patterns) < minLineSet || !o.Whole || !o.Lines || o.IgnoreCase || o.SmartCase || o.CRLF || o.NotEmpty ||
		slices.ContainsFunc(patterns, func(pattern string) bool { return !isPlain(pattern, o) }) {
		return nil
	}
	m.charge(40 * len(patterns))
	s := &lineSet{make(map[string]struct{}, len(patterns)), o.terminator()}
	for _, pattern := range patterns {
		m.account.Check()
		s.lines[pattern] = struct{}{}
	}
	return s
}

func (s *lineSet) find(m *memory, b []byte, from int) (start, end int) {
	for start = from; start <= len(b); start = end + 1 {
		m.account.Check()
		if end = start + bytes.IndexByte(b[start:], s.terminator); end < start {
			end = len(b)
		}
		if _, found := s.lines[string(b[start:end])]; found && (start == 0 || b[start-1] == s.terminator) {
			return start, end
		}
	}
	return -1, -1
}
