package grep

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

// criteria says which lines of an input are wanted.
type criteria struct {
	terminator    byte
	invert        bool
	before, after int64 // lines of context
	maxCount      int64
	numbered      bool // count lines
	passthru      bool // every other line is context
	multiline     bool // a match may span lines, which are then selected as one
	// lateMatches selects a match in the context after the last one allowed.
	lateMatches bool
}

// line is a selected or context line, or the lines of a multi-line match.
type line struct {
	text []byte // with its terminator, which the last may lack
	// subject is what the pattern saw, and text begins at subject[start].
	subject        []byte
	start          int
	number, offset int64
	selected       bool
	afterGap       bool // it does not follow the line printed before
}

// A sink takes what a searcher finds. Its methods report whether to go on.
type sink interface {
	// inspect sees the bytes as they are read, and may change them.
	inspect(fresh []byte, offset int64) bool
	line(l *line) bool
	// verbatim takes consecutive selected lines at once if it can, and
	// reports whether it did.
	verbatim(lines []byte) bool
}

// searcher finds the wanted lines of an input. It asks the pattern for the next
// match in a whole block, and only then looks for the ends of that line.
type searcher struct {
	criteria
	c    *tool.Call
	re   *regex.Regexp
	sink sink
	// silent counts the selected lines without showing them to the sink.
	silent bool
	// alone means that no other file is being searched, so the cores are free.
	alone bool

	selected int64
	// consumed is the offset that the search got to, and lastSelected the end of
	// the last selected line.
	consumed, lastSelected int64

	block   []byte
	base    int64 // the offset of block
	printed int64 // the end of the last line shown, or -1
	pending int64 // context lines still due
	counted int   // block[:counted] is included in number
	number  int64
	current line
	done    bool
	refused bool // by copyLine

	scouted bool   // the block's matching lines are already known
	found   []span // and these are the ones still to come
}

type span struct{ start, end int }

const spanSize = int(unsafe.Sizeof(span{}))

// search reads in to its end, or until the sink or maxCount has had enough.
// It returns what failed: the reading, or the pattern.
func (s *searcher) search(in *tool.Input) error {
	s.selected, s.consumed, s.lastSelected, s.base, s.printed, s.pending, s.counted, s.number = 0, 0, 0, 0, -1, 0, 0, 1
	s.done, s.refused = s.maxCount == 0, s.multiline
	return s.c.Guard(func() error {
		s.read(in)
		return in.Err()
	})
}

func (s *searcher) read(in *tool.Input) {
	// The buffer holds lines kept for context up to searched, and then the
	// beginning of a line up to seen.
	searched, seen, trimAt := 0, 0, 0
	mayRelay := s.alone
	for more := true; more && !s.done; {
		if len(in.Buffered()) == seen {
			more = in.Fill()
		}
		buffer := in.Buffered()
		if s.c.Check(); !s.sink.inspect(buffer[seen:], s.base+int64(seen)) {
			return
		}
		end := len(buffer)
		if more {
			if end = searched; !s.multiline && bytes.IndexByte(buffer[seen:], s.terminator) >= 0 {
				end = bytes.LastIndexByte(buffer, s.terminator) + 1
			}
		}
		if seen = len(buffer); end == searched {
			continue
		}
		s.block = buffer[:end]
		s.searchBlock(searched)
		if searched = end; more && !s.done && end >= trimAt {
			// Waiting for the kept lines to double keeps a huge context linear.
			drop := s.contextStart(end)
			s.advance(len(in.Take(drop)))
			searched, seen = searched-drop, seen-drop
			trimAt = 2 * searched
			if mayRelay && s.base > tool.BlockSize {
				if mayRelay = false; s.relayFrom(in) {
					seen = 0
				}
			}
		}
	}
}

// advance leaves the first n bytes of the block behind.
func (s *searcher) advance(n int) {
	s.lineNumber(n)
	s.base, s.counted = s.base+int64(n), 0
}

func (s *searcher) searchBlock(pos int) {
	s.consumed = s.base + int64(len(s.block))
	for pos < len(s.block) && !s.done && s.selected < s.maxCount {
		start, end := s.nextMatch(pos)
		if s.invert {
			s.selectLines(pos, start)
		} else if start < end && !s.copyLine(start, end) {
			s.selectLine(start, end)
		}
		pos = end
	}
	s.trailingContext(len(s.block))
	if s.done = s.done || s.selected >= s.maxCount && s.pending == 0; s.done {
		s.consumed = max(s.lastSelected, s.printed)
	}
}

// body returns text without its terminator.
func (k *criteria) body(text []byte) []byte {
	if n := len(text); n > 0 && text[n-1] == k.terminator {
		return text[:n-1]
	}
	return text
}

// nextMatch returns the next line from pos that matches, or twice the block's end.
func (s *searcher) nextMatch(pos int) (start, end int) {
	if s.scouted {
		next := s.found[0]
		s.found = s.found[1:]
		return next.start, next.end
	}
	if s.multiline {
		return s.nextMultiline(pos)
	}
	at := s.re.Locate(s.body(s.block), pos)
	if at < 0 {
		return len(s.block), len(s.block)
	}
	if s.silent && !s.invert {
		return pos, s.lineEnd(at) // counting needs no start
	}
	return s.lineStart(pos, at), s.lineEnd(at)
}

// nextMultiline returns the lines of the next match, and of those that share
// or adjoin them.
func (s *searcher) nextMultiline(pos int) (start, end int) {
	start, end = len(s.block), len(s.block)
	for from := pos; from < len(s.block); {
		first, last := s.re.Find(s.block, from)
		if first < 0 || first > len(s.body(s.block)) {
			break
		}
		if from == pos {
			start, end = s.lineStart(pos, first), first
		} else if first >= end && s.lineStart(end, first) > end {
			break
		}
		if final := max(last-1, first); final >= end {
			end = s.lineEnd(final)
		}
		from = max(last, first+1)
	}
	return start, max(start, end)
}

func (s *searcher) lineStart(floor, at int) int {
	return floor + regex.LineStart(s.block[floor:at], s.terminator)
}

func (s *searcher) lineEnd(at int) int {
	if i := bytes.IndexByte(s.block[at:], s.terminator); i >= 0 {
		return at + i + 1
	}
	return len(s.block)
}

func (s *searcher) countLines(b []byte) int64 { return int64(bytes.Count(b, []byte{s.terminator})) }

func (s *searcher) lineNumber(at int) int64 {
	if s.numbered {
		s.number += s.countLines(s.block[s.counted:at])
		s.counted = at
	}
	return s.number
}

// selectLines selects every line of block[start:end].
func (s *searcher) selectLines(start, end int) {
	if start == end {
		return
	}
	lines := s.block[start:end]
	if unlimited := s.maxCount-s.selected > int64(len(lines)); unlimited && (s.silent || s.sink.verbatim(lines)) {
		s.selected += s.countLines(s.body(lines)) + 1
		return
	}
	for start < end && !s.done && s.selected < s.maxCount {
		next := s.lineEnd(start)
		s.selectLine(start, next)
		start = next
	}
}

// copyLine selects a line if the sink takes it verbatim. After one refusal it asks no more.
func (s *searcher) copyLine(start, end int) bool {
	if s.refused || s.silent {
		return false
	}
	if s.refused = !s.sink.verbatim(s.block[start:end]); s.refused {
		return false
	}
	s.selected++
	s.lastSelected = s.base + int64(end)
	return true
}

func (s *searcher) selectLine(start, end int) {
	if !s.silent {
		s.trailingContext(start)
		for pos := s.contextStart(start); pos < start && !s.done; pos = s.unprinted() {
			s.show(pos, s.lineEnd(pos), false)
		}
		s.show(start, end, true)
		s.pending = s.after
	}
	s.selected++
	s.lastSelected = s.base + int64(end)
}

// unprinted returns where the part of the block that was not shown begins.
func (s *searcher) unprinted() int { return int(max(s.printed-s.base, 0)) }

// contextStart returns the start of the context before the line at pos.
func (s *searcher) contextStart(pos int) int {
	floor := s.unprinted()
	for n := s.before; n > 0 && pos > floor && !s.silent; n-- {
		pos = s.lineStart(floor, pos-1)
	}
	return pos
}

// trailingContext shows the context that is due, up to limit.
func (s *searcher) trailingContext(limit int) {
	for !s.silent && !s.done && (s.pending > 0 || s.passthru && s.selected < s.maxCount) && s.unprinted() < limit {
		start := s.unprinted()
		end := s.lineEnd(start)
		late := s.lateMatches && s.selected >= s.maxCount && s.re.Match(s.body(s.block[start:end])) != s.invert
		s.show(start, end, late)
		s.pending = max(s.pending-1, 0)
	}
}

func (s *searcher) show(start, end int, selected bool) {
	l := &s.current
	l.text, l.selected, l.number, l.offset = s.block[start:end], selected, s.lineNumber(start), s.base+int64(start)
	if l.subject, l.start = s.body(l.text), 0; s.multiline {
		l.subject, l.start = s.block, start
	}
	l.afterGap, s.printed = s.printed != l.offset, s.base+int64(end)
	s.done = s.done || !s.sink.line(l)
}

// splitAtNul ends a line at each NUL, which keeps the lines of binary data short.
func (k *criteria) splitAtNul(b []byte) {
	const rest = 0x7f7f7f7f7f7f7f7f
	for ; len(b) >= 8; b = b[8:] {
		word := binary.LittleEndian.Uint64(b)
		nuls := ^(word&rest + rest | word | rest) >> 7
		binary.LittleEndian.PutUint64(b, word|nuls*uint64(k.terminator))
	}
	for i, c := range b {
		if c == 0 {
			b[i] = k.terminator
		}
	}
}
