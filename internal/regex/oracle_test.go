package regex_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// randomPattern writes a pattern that Go, PCRE and POSIX read alike. Its loops
// never match nothing, since engines differ on what such a turn captures.
func randomPattern(r *rand.Rand, depth int, lazy bool) (pattern string, nullable bool) {
	branches := make([]string, []int{1, 1, 1, 2, 3, 9}[r.IntN(6)])
	for i := range branches {
		empty := true
		for range 1 + r.IntN(3) {
			atom, atomEmpty := pick(r, "a", "b", "c", "ab", "abc", "cab", "bca ", "é", "É", " ", ".", "[ab]", "[^a]", "[b-é]", "A"), false
			if k := r.IntN(12); k == 0 {
				branches[i] += pick(r, "^", "$")
				continue
			} else if k < 3 && depth > 0 {
				atom, atomEmpty = randomPattern(r, depth-1, lazy)
				atom = "(" + atom + ")"
			}
			if !atomEmpty && r.IntN(3) == 0 {
				quantifier := pick(r, "*", "+", "?", "{2}", "{0,2}", "{2,}")
				atomEmpty = strings.ContainsAny(quantifier, "*?0")
				if atom += quantifier; lazy && r.IntN(3) == 0 {
					atom += "?"
				}
			}
			branches[i] += atom
			empty = empty && atomEmpty
		}
		nullable = nullable || empty
	}
	return strings.Join(branches, "|"), nullable
}

func randomText(r *rand.Rand, pieces int) []byte {
	var text []byte
	for range r.IntN(pieces) {
		text = append(text, pick(r, "a", "b", "c", "abc", "é", "É", " ", "A", "\n", "xyz", "zzzzzzzzzzzz")...)
	}
	return text
}

// findAll lists matches as Go does: none that is empty and abuts the last.
func findAll(re *regex.Regexp, text []byte) (all [][]int) {
	for from, last := 0, -1; ; {
		match := re.Submatch(text, from, nil)
		if match == nil {
			return all
		}
		if match[1] > last {
			all = append(all, match)
		}
		from, last = match[1], match[1]
		if match[0] == match[1] {
			for from++; from < len(text) && text[from]&0xc0 == 0x80; from++ {
			}
		}
	}
}

// Each pattern sees ever longer texts, which takes it through every engine.
func TestAgainstGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		o := regex.Options{Syntax: regex.Extended, IgnoreCase: r.IntN(4) == 0, Multiline: r.IntN(2) == 0}
		if r.IntN(2) == 0 {
			o.Syntax = regex.Rust
		}
		pattern, _ := randomPattern(r, 2, o.Syntax == regex.Rust)
		source := pattern
		if o.Multiline {
			if o.Syntax == regex.Extended {
				source = strings.ReplaceAll(source, "[^a]", `[^a\n]`)
			}
			source = "(?m)" + source
		} else if o.Syntax == regex.Extended {
			source = "(?s)" + source
		}
		if o.IgnoreCase {
			source = "(?i)" + source
		}
		oracle := regexp.MustCompile(source)
		if o.Syntax == regex.Extended {
			oracle.Longest()
		}
		re := compile(t, pattern, o)
		for _, pieces := range []int{5, 10, 20, 40, 1000, 20, 200} {
			text := randomText(r, pieces)
			got, want := findAll(re, text), oracle.FindAllSubmatchIndex(text, -1)
			if re.Match(text) != (want != nil) || len(got) != len(want) {
				t.Fatalf("%q %+v on %q: got %v, want %v", pattern, o, text, got, want)
			}
			for i := range got {
				if o.Syntax == regex.Extended { // Go does not define these groups
					got[i], want[i] = got[i][:2], want[i][:2]
				}
				if !slices.Equal(got[i], want[i]) {
					t.Fatalf("%q %+v on %q: got %v, want %v", pattern, o, text, got[i], want[i])
				}
			}
		}
	}
}

func TestLinesAreSubjectsOfTheirOwn(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 600 {
		o := regex.Options{Syntax: regex.Perl, IgnoreCase: r.IntN(4) == 0, Word: r.IntN(4) == 0, Whole: r.IntN(8) == 0}
		pattern, _ := randomPattern(r, 1, true)
		pattern = pick(r, "", "", `\b`, "(?<!a)", "(?<=abc)", ".*") + pattern + pick(r, "", "", `\B`, "(?=b)", "(?=xyz)", "abc")
		if r.IntN(10) == 0 {
			pattern = pick(r, `(.)\1`, `(a|bc).*\1$`, `(\w+) \1`)
		}
		single := compile(t, pattern, o)
		o.Lines = true
		block := compile(t, pattern, o)
		text := randomText(r, 1500)
		var want [][]int
		offset, firstLine := 0, -1
		for line := range bytes.SplitSeq(text, []byte("\n")) {
			for _, match := range findAll(single.Clone(), line) {
				if want == nil {
					firstLine = bytes.Count(text[:offset], []byte("\n"))
				}
				want = append(want, []int{match[0] + offset, match[1] + offset})
			}
			offset += len(line) + 1
		}
		got := findAll(block, text)
		if !slices.EqualFunc(got, want, func(a, b []int) bool { return slices.Equal(a[:2], b) }) {
			t.Fatalf("%q %+v on %q: got %v, want %v", pattern, o, text, got, want)
		}
		if at := block.Locate(text, 0); (at < 0) != (want == nil) || at >= 0 && bytes.Count(text[:at], []byte("\n")) != firstLine {
			t.Fatalf("%q %+v on %q: located %d, want line %d", pattern, o, text, at, firstLine)
		}
	}
}

func TestManyLiterals(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	word := func(size int) (s string) {
		for range size {
			s += pick(r, "a", "b", "c", "D", "é")
		}
		return s
	}
	for round := range 120 {
		words := make([]string, []int{1, 2, 10, 300}[round%4])
		for i := range words {
			words[i] = word(2 + round%11 + r.IntN(3))
		}
		o := regex.Options{Syntax: regex.Rust, IgnoreCase: round%3 == 0}
		oracle := regexp.MustCompile(fmt.Sprintf("(?%s:%s)", map[bool]string{true: "i"}[o.IgnoreCase], strings.Join(words, "|")))
		if round%5 < 2 {
			o.Syntax = regex.Fixed
			oracle.Longest()
		}
		re, err := regex.CompileAny(budget.Unlimited(), words, o)
		if err != nil {
			t.Fatal(err)
		}
		var text []byte
		for len(text) < 6000 {
			text = append(text, word(r.IntN(80))+pick(r, words...)+strings.ToUpper(pick(r, words...))...)
		}
		if got, want := findAll(re, text), oracle.FindAllIndex(text, -1); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q %+v: got %v, want %v", words, o, got, want)
		}
	}
}

func compile(t testing.TB, pattern string, o regex.Options) *regex.Regexp {
	t.Helper()
	re, err := regex.Compile(budget.Unlimited(), pattern, o)
	if err != nil {
		t.Fatalf("%q: %v", pattern, err)
	}
	return re
}
