package syntax_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/shelltest"
	"github.com/whelk-sh/whelk/internal/syntax"
)

func expand(raw string) string {
	var words []string
	syntax.ExpandBraces(budget.Unlimited(), raw, func(word string) { words = append(words, word) })
	return strings.Join(words, " ")
}

func TestExpandBraces(t *testing.T) {
	for raw, want := range map[string]string{
		"a{b,c{d,}}{1,2}":     "ab1 ab2 acd1 acd2 ac1 ac2",
		"{3..-3..3}{c..a..2}": "3c 3a 0c 0a -3c -3a",
		"{-01..1}":            "-01 000 001",
		"{x}_{a,b}":           "{x}_a {x}_b",
		"{a}b,c}":             "a}b c",
		`{"a,b",\,,${x,}}`:    `"a,b" \, ${x,}`,
		"{9223372036854775806..9223372036854775807..5}": "9223372036854775806",
		"{a..1}":                           "",
		"{a,b":                             "",
		"{},a}":                            "",
		"'{a,b}'":                          "",
		"$(case a in a) echo {1,2};;esac)": "",
	} {
		if got := syntax.HasBraces(raw); got != (want != "") {
			t.Errorf("HasBraces(%s) = %v", raw, got)
		}
		if got := expand(raw); got != want && (want != "" || got != raw) {
			t.Errorf("%s: got %s, want %s", raw, got, want)
		}
	}
}

func TestExpandBracesInBash(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var script, want strings.Builder
	for range 1000 {
		raw := "x"
		for range 3 + r.IntN(8) {
			raw += []string{"{", "{", "}", "}", ",", "..", "1", "3", "a"}[r.IntN(9)]
		}
		script.WriteString("echo " + raw + "\n")
		want.WriteString(expand(raw) + "\n")
	}
	shelltest.Confirm(t, []shelltest.Case{{Name: "random", Script: script.String(), Stdout: want.String()}})
}

func TestBraceLimits(t *testing.T) {
	for _, raw := range []string{"{1..999999999999}", strings.Repeat("{a,b}", 60), strings.Repeat("{a,", 5000) + strings.Repeat("}", 5000)} {
		a := budget.Unlimited()
		a.Budget().Limits[budget.BraceResults] = 10_000
		if err := a.Guard(func() error { syntax.ExpandBraces(a, raw, func(string) {}); return nil }); !errors.Is(err, budget.ErrLimit) {
			t.Errorf("%.20s: got %v", raw, err)
		}
	}
}
