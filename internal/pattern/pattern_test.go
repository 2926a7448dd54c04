package pattern_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/shelltest"
)

func TestMatch(t *testing.T) {
	const ext, path, period = pattern.Extended, pattern.Pathname, pattern.Period
	a := budget.Unlimited()
	for _, c := range []struct {
		pattern string
		flags   pattern.Flags
		yes, no string
	}{
		{"", 0, "", "a"},
		{`a\*`, 0, "a*", "ab"},
		{`a\`, 0, `a\`, "a"},
		{`a\*`, pattern.NoEscape, `a\b`, "a*"},
		{"*.go", 0, ".go", "a.god"},
		{"a*a", 0, "aa", "a"},
		{"?", 0, "é", "ab"},
		{"??", pattern.Bytes, "é", "a"},
		{"?", 0, "\xff", ""},
		{"[]a]", 0, "]", "b"},
		{"[!a-c]", 0, "d", "b"},
		{"[a-]", 0, "-", "b"},
		{`[a\-c]`, 0, "-", "b"},
		{"[z-ab]", 0, "b", "m"},
		{"[a", 0, "[a", "a"},
		{"[[:upper:][:digit:]]", 0, "É", "e"},
		{"[[.hyphen.][=a=]]", 0, "-", "h"},
		{"é*[a-c]", pattern.FoldCase, "ÉxB", "ExB"},
		{"*", period, "a.b", ".a"},
		{".*", period, ".a", "a"},
		{"*/*", path | period, "a/b", "a/.b"},
		{"a*", path, "ab", "a/b"},
		{"a?", pattern.LeadingDir, "ab/c", "abc"},
		{"@(a|b)", 0, "@(a|b)", "a"},
		{"+(a|bc)d", ext, "abcad", "d"},
		{"!(*.o|*.a)", ext, "x.c", "x.o"},
		{"!(!(a))", ext, "a", "b"},
		{"!(a)", ext | period, "b", ".b"},
		{"@([)|]|x)", ext, "|", "["},
		{"@(a*", ext, "@(a*", "@(ab"},
		{strings.Repeat("?", 5000), 0, strings.Repeat("x", 5000), "x"},
	} {
		p := pattern.Compile(c.pattern, c.flags)
		if !p.Match(a, c.yes) || p.Match(a, c.no) {
			t.Errorf("%.20q with flags %b should match %.20q and not %q", c.pattern, c.flags, c.yes, c.no)
		}
	}
	if used := a.Budget().Used(); used != 0 {
		t.Errorf("%d bytes are still charged", used)
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	var text string
	for range 1 + r.IntN(3) {
		if depth > 0 && r.IntN(3) == 0 {
			text += fmt.Sprintf("%c(%s|%s)", "?*+@!"[r.IntN(5)], randomPattern(r, depth-1), randomPattern(r, 0))
		} else {
			text += []string{"a", "b", "é", "ab", "?", "*", "[ab]", "[!a]"}[r.IntN(8)]
		}
	}
	return text
}

func randomText(r *rand.Rand) string {
	var text string
	for range r.IntN(7) {
		text += []string{"a", "b", "é"}[r.IntN(3)]
	}
	return text
}

// checkSearches compares the searches with Match on every substring.
func checkSearches(t *testing.T, text, s string, flags pattern.Flags) {
	a, p := budget.Unlimited(), pattern.Compile(text, flags)
	var cuts []int
	for i := range s + "." {
		cuts = append(cuts, i)
	}
	want := [6]int{-1, -1, -1, -1, -1, -1}
	for n, i := range cuts {
		for _, j := range cuts[n:] {
			if !p.Match(a, s[i:j]) {
				continue
			}
			for k, applies := range [...]bool{i == 0 && want[0] < 0, i == 0} {
				if applies {
					want[k] = j
				}
			}
			for k, applies := range [...]bool{j == len(s), j == len(s) && want[3] < 0} {
				if applies {
					want[2+k] = i
				}
			}
			if want[4] < 0 || want[4] == i {
				want[4], want[5] = i, j
			}
		}
	}
	got := [6]int{p.Prefix(a, s, false), p.Prefix(a, s, true), p.Suffix(a, s, false), p.Suffix(a, s, true)}
	if got[4], got[5] = p.Find(a, s); got != want {
		t.Errorf("%q in %q: got %v, want %v", text, s, got, want)
	}
}

func TestSearchesAgreeWithMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		checkSearches(t, randomPattern(r, r.IntN(3)), randomText(r), pattern.Extended|pattern.FoldCase*pattern.Flags(r.IntN(2)))
	}
}

func TestMatchInBash(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var script, want strings.Builder
	for range 600 {
		text, s := randomPattern(r, 2), randomText(r)
		if star := strings.Index(strings.ReplaceAll(text, "*(", "+("), "*"); star >= 0 && strings.Contains(text[star:], "(") {
			continue // after a star, bash misses groups that match the empty end of the text
		}
		fmt.Fprintf(&script, "p='%s'; [[ '%s' == $p ]] && echo \"$p\" %[2]s.\n", text, s)
		if pattern.Compile(text, pattern.Extended).Match(budget.Unlimited(), s) {
			fmt.Fprintf(&want, "%s %s.\n", text, s)
		}
	}
	shelltest.Confirm(t, []shelltest.Case{{Name: "random", Script: script.String() + ":", Stdout: want.String()}})
}

func TestAmbiguousPatternsFinish(t *testing.T) {
	s := strings.Repeat("a", 50_000)
	for _, text := range []string{"*a*a*a*a*a*a*b", "+(+(a)|+(aa))b", "*(!(!(*(a))))b", "!(b)!(b)!(b)b"} {
		if start, _ := pattern.Compile(text, pattern.Extended).Find(budget.Unlimited(), s); start >= 0 {
			t.Errorf("%s matched", text)
		}
	}
}

func TestDeepPatternBreaches(t *testing.T) {
	a := budget.Unlimited()
	p := pattern.Compile(strings.Repeat("@(", 3000)+strings.Repeat(")", 3000), pattern.Extended)
	if err := a.Guard(func() error { p.Match(a, ""); return nil }); !errors.Is(err, budget.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestCommonShapesDoNotAllocate(t *testing.T) {
	a := budget.Unlimited()
	for _, text := range []string{"lib", "*/", ".*", "*x*", "5*", "[0-9]"} {
		p := pattern.Compile(text, pattern.Extended)
		if n := testing.AllocsPerRun(10, func() {
			const s = "/usr/lib/x5.so"
			p.Match(a, s)
			p.Prefix(a, s, true)
			p.Suffix(a, s, false)
			p.Find(a, s)
		}); n > 0 {
			t.Errorf("%s: %v allocations", text, n)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("*[a-c]?", "xbz")
	f.Add("!(a|+(b))[[:alpha:]", "bb[a")
	f.Fuzz(func(t *testing.T, text, s string) {
		if !pattern.Compile(pattern.Quote(text), pattern.Extended).Match(budget.Unlimited(), text) || pattern.Unquote(pattern.Quote(text)) != text {
			t.Errorf("quoting changed %q", text)
		}
		if len(s) < 16 && len(text) < 64 {
			checkSearches(t, strings.ToValidUTF8(text, "?"), strings.ToValidUTF8(s, "?"), pattern.Extended)
		}
	})
}
