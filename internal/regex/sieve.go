package regex

import "bytes"

// Sieve lets a tool that matches line by line pass over many lines at once,
// when its patterns can match none of them. A pattern meets only one Sieve.
type Sieve struct {
	offset      int64 // in the stream, of the next line
	seen        int64 // the end of the text that patterns have been shown
	pause, wait int   // in lines, after tries that gained little
}

// sifter is a pattern's part in a [Sieve].
type sifter struct {
	planned bool
	skipper *skipper // to what a match must hold; nil if nothing is known
	clear   int64    // the offset of the next such place, as far as it was sought
}

// Advance notes that the tool took n bytes of the stream.
func (s *Sieve) Advance(n int) { s.offset += int64(n) }

// Forget notes that the tool went on by an unknown distance, or to other text.
func (s *Sieve) Forget() { s.offset = max(s.offset, s.seen) }

// Due reports whether a try is worth it before this line.
func (s *Sieve) Due() bool {
	if s.wait > 0 {
		s.wait--
		return false
	}
	return s.offset >= skippersAfter
}

// Narrow cuts the text ahead short, somewhere in or before the first line that
// may match. The text starts where the tool stands.
func (s *Sieve) Narrow(ahead []byte, re *Regexp) []byte {
	f := &re.sifter
	if !f.planned {
		f.planned, f.skipper = true, re.planSifter()
	}
	if f.skipper == nil {
		return nil
	}
	if f.clear <= s.offset {
		at := f.skipper.next(ahead, 0)
		if at < 0 {
			at = len(ahead)
		}
		f.clear = s.offset + int64(at)
		s.seen = max(s.seen, f.clear)
	}
	return ahead[:min(int64(len(ahead)), f.clear-s.offset)]
}

func (re *Regexp) planSifter() *skipper {
	if re.tree == nil {
		return &skipper{one: &re.literal}
	}
	re.memory.charge(1024 + 16*re.tree.size) // the literals, while they are compared
	defer re.memory.release(16 * re.tree.size)
	if required := re.tree.required(re.tree.root, 0); required.score() > 0 {
		return literalSkipper(&re.memory, re.tree, required)
	}
	return nil
}

// Pass ends a try. It returns the whole lines of what is left of the text
// ahead, and counts them. The tool must take them.
func (s *Sieve) Pass(ahead []byte, terminator byte) (lines []byte, count int) {
	const maxPause = 256
	lines = ahead[:LineStart(ahead, terminator)]
	if count = bytes.Count(lines, []byte{terminator}); count < 2 {
		s.pause = min(2*s.pause+1, maxPause)
		s.wait = s.pause / 8
	} else {
		s.pause /= 4
	}
	s.Advance(len(lines))
	return lines, count
}
