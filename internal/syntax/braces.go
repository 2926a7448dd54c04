package syntax

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// HasBraces reports whether [ExpandBraces] would change the word. Of a word
// too large to examine without an account, it says only that it might.
func HasBraces(raw string) bool {
	const maxUnmetered = 16 << 10
	if may := mayHaveBraces(raw); !may || len(raw) > maxUnmetered {
		return may
	}
	a := budget.Unlimited()
	expands := true // a word too deep to tell is left to ExpandBraces and its limits
	_ = a.Guard(func() error {
		expands = findBraces(a, raw).expands()
		return nil
	})
	return expands
}

func mayHaveBraces(raw string) bool {
	for {
		before, after, found := strings.Cut(raw, "{")
		if !found {
			return false
		}
		if raw = after; !strings.HasSuffix(before, "$") || strings.HasSuffix(before, `\$`) || strings.HasSuffix(before, "$$") {
			return strings.Contains(raw, "}") && (strings.Contains(raw, ",") || strings.Contains(raw, ".."))
		}
	}
}

// ExpandBraces yields the source of each word that raw expands to.
func ExpandBraces(a *budget.Account, raw string, yield func(word string)) {
	braces := findBraces(a, raw)
	defer a.Release(len(braces.marks) * markCost)
	pieces := braces.pieces(0, len(raw), 0, len(braces.marks), 0)
	limit := a.Max(budget.BraceResults)
	var word []byte
	for count, more := 1, true; more; count, more = count+1, nextCombination(pieces) {
		if a.Check(); count > limit {
			a.Exceed(budget.BraceResults)
		}
		word = appendPieces(word[:0], pieces)
		yield(string(word))
	}
}

// mark is an unquoted brace, comma or "..". The other fields are indexes of
// marks, found without entering nested braces, or the number of marks.
type mark struct {
	pos                  int
	next                 int // after this one and all that it encloses
	separator, nextClose int // the first at or after this one
}

const markCost = 256 // with the pieces that come of it

type braceFinder struct {
	account *budget.Account
	raw     string
	marks   []mark
}

func findBraces(a *budget.Account, raw string) *braceFinder {
	f := &braceFinder{account: a, raw: raw}
	// The word has been parsed before, so there is no error to report.
	_, _ = fragment(a, raw, func(p *Parser) bool {
		for c := p.peek(); c != eof; c = p.peek() {
			rest := raw[p.pos:]
			if c == '{' || c == '}' || c == ',' || strings.HasPrefix(rest, "..") && !strings.HasPrefix(rest, "..}") {
				a.Must(markCost)
				f.marks = append(f.marks, mark{pos: p.pos})
			}
			if !p.special(&builder{}, c) {
				p.pos++
			}
		}
		return true
	})
	none := len(f.marks)
	var closers []int
	for i := none - 1; i >= 0; i-- {
		m := &f.marks[i]
		m.next = i + 1
		if raw[m.pos] == '{' {
			if m.next = none; len(closers) > 0 {
				m.next, closers = closers[len(closers)-1]+1, closers[:len(closers)-1]
			}
		}
		following := f.at(m.next)
		m.separator, m.nextClose = following.separator, following.nextClose
		switch raw[m.pos] {
		case '}':
			m.nextClose, closers = i, append(closers, i)
		case ',', '.':
			m.separator = i
		}
	}
	return f
}

func (f *braceFinder) at(i int) mark {
	if none := len(f.marks); i >= none {
		return mark{len(f.raw), none, none, none}
	}
	return f.marks[i]
}

// closer returns the mark that closes an expansion at mark i. As in bash, that
// is the first closing brace after a separator, even if an earlier one would pair.
func (f *braceFinder) closer(i, textStart int) int {
	pos := f.marks[i].pos
	if f.raw[pos] != '{' || pos == textStart && strings.HasPrefix(f.raw[pos:], "{}") {
		return len(f.marks)
	}
	return f.at(f.at(i + 1).separator).nextClose
}

func (f *braceFinder) expands() bool {
	for _, piece := range f.pieces(0, len(f.raw), 0, len(f.marks), 0) {
		if piece.choices != nil || piece.sequence != nil {
			return true
		}
	}
	return false
}

// piece is text, a list of choices or a sequence, and where an expansion stands in it.
type piece struct {
	text     string
	choices  [][]piece
	chosen   int
	sequence *sequence
}

// pieces parses raw[from:to], which holds the marks from first up to last.
func (f *braceFinder) pieces(from, to, first, last, depth int) []piece {
	f.account.Within(budget.NestingDepth, depth)
	var pieces []piece
	for i := first; i < last; i++ {
		f.account.Check()
		end := f.closer(i, from)
		if end >= last {
			continue
		}
		open, closing := f.marks[i].pos, f.marks[end].pos
		next := piece{text: f.raw[open : closing+1]}
		if inside := f.raw[open+1 : closing]; strings.Count(inside, ",") > strings.Count(inside, `\,`) {
			next = piece{choices: f.choices(i, end, depth+1)}
		} else if s := parseSequence(inside); s != nil {
			next = piece{sequence: s}
		}
		pieces = append(pieces, piece{text: f.raw[from:open]}, next)
		from, i = closing+1, end
	}
	return append(pieces, piece{text: f.raw[from:to]})
}

func (f *braceFinder) choices(open, end, depth int) (choices [][]piece) {
	for i := open + 1; i <= end; i = f.marks[i].next {
		if pos := f.marks[i].pos; i == end || f.raw[pos] == ',' {
			choices = append(choices, f.pieces(f.marks[open].pos+1, pos, open+1, i, depth))
			open = i
		}
	}
	return choices
}

func appendPieces(word []byte, pieces []piece) []byte {
	for i := range pieces {
		switch p := &pieces[i]; {
		case p.choices != nil:
			word = appendPieces(word, p.choices[p.chosen])
		case p.sequence != nil:
			word = p.sequence.appendValue(word)
		default:
			word = append(word, p.text...)
		}
	}
	return word
}

// nextCombination turns the pieces like an odometer, and reports false when they wrap around.
func nextCombination(pieces []piece) bool {
	for i := len(pieces) - 1; i >= 0; i-- {
		switch p := &pieces[i]; {
		case p.choices != nil:
			if nextCombination(p.choices[p.chosen]) {
				return true
			}
			if p.chosen = (p.chosen + 1) % len(p.choices); p.chosen > 0 {
				return true
			}
		case p.sequence != nil && p.sequence.advance():
			return true
		}
	}
	return false
}

// sequence is {first..last..step}.
type sequence struct {
	first, last, value int64
	step               uint64
	width              int
	letters            bool
}

func parseSequence(text string) *sequence {
	fields := strings.SplitN(text, "..", 3)
	if len(fields) < 2 {
		return nil
	}
	s := &sequence{step: 1}
	if len(fields) == 3 {
		step, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil {
			return nil
		}
		s.step = max(uint64(max(step, -step)), 1)
	}
	s.letters = len(fields[0]) == 1 && IsName(fields[0])
	for i, bound := range []*int64{&s.first, &s.last} {
		field := fields[i]
		var err error
		if s.letters {
			if len(field) != 1 || field == "_" || !IsName(field) {
				return nil
			}
			*bound = int64(field[0])
		} else if *bound, err = strconv.ParseInt(field, 10, 64); err != nil {
			return nil
		}
		if digits := strings.TrimPrefix(field, "-"); len(digits) > 1 && digits[0] == '0' {
			s.width = max(len(fields[0]), len(fields[1]))
		}
	}
	s.value = s.first
	return s
}

func (s *sequence) advance() bool {
	switch {
	case s.value < s.last && uint64(s.last-s.value) >= s.step:
		s.value += int64(s.step)
	case s.value > s.last && uint64(s.value-s.last) >= s.step:
		s.value -= int64(s.step)
	default:
		s.value = s.first
		return false
	}
	return true
}

func (s *sequence) appendValue(word []byte) []byte {
	switch {
	case s.letters && s.value == '\\':
		return append(word, "''"...) // in bash, quote removal takes it
	case s.letters && s.value == '`':
		return append(word, "\\`"...)
	case s.letters:
		return append(word, byte(s.value))
	}
	var scratch [20]byte
	digits := strconv.AppendInt(scratch[:0], s.value, 10)
	padding := s.width - len(digits)
	if s.value < 0 {
		word, digits = append(word, '-'), digits[1:]
	}
	for ; padding > 0; padding-- {
		word = append(word, '0')
	}
	return append(word, digits...)
}
