package awk_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
)

// runProgram runs a program over the lines 1 to 3, under a small ceiling.
func runProgram(t *testing.T, program string, options ...whelk.Option) (stdout string, err error) {
	t.Helper()
	sandbox, err := whelk.New(append(options, whelk.WithMemory(4<<20), whelk.WithFile("/tmp/p", program))...)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = sandbox.Close() }()
	var out strings.Builder
	_, err = sandbox.Run(t.Context(), "seq 3 | awk -f /tmp/p", whelk.Stdout(&out))
	return out.String(), err
}

func TestRunawayProgramsBreachALimit(t *testing.T) {
	for program, want := range map[string]budget.Limit{
		`BEGIN { while (1) a["k" n++][1] }`:                                    budget.Memory,
		`BEGIN { s = "x"; while (1) s = s s }`:                                 budget.Memory,
		`BEGIN { s = sprintf("%99999s", ""); for (;;) a[n++] = substr(s, n) }`: budget.Memory,
		`function f() { return sprintf("%99999s", "") < f() } { f() }`:         budget.Memory,
		`{ printf "%2000000000s", 1 }`:                                         budget.Memory,
		`{ NF = 1e9 }`:                                                         budget.Memory,
		`{ getline < "/dev/zero" }`:                                            budget.Memory,
		`function f(a) { a[1][1]; f(a[1]) } { f(x) }`:                          budget.NestingDepth,
		"{ print 1" + strings.Repeat("+1", 2000) + " }":                        budget.NestingDepth,
		"{ print " + strings.Repeat("(", 2000):                                 budget.NestingDepth,
	} {
		_, err := runProgram(t, program)
		if breach, ok := errors.AsType[*budget.Breach](err); !ok || breach.Limit != want {
			t.Errorf("%.60s: got %v, want a breach of %v", program, err, want)
		}
	}
}

func TestHardenedLimits(t *testing.T) {
	for program, want := range map[string]budget.Limit{
		`{ while (1); }`:               budget.LoopTurns,
		`function f() { f() } { f() }`: budget.CallDepth,
		`{ NF = 100001 }`:              budget.ArrayLength,
	} {
		_, err := runProgram(t, program, whelk.WithHardened())
		if breach, ok := errors.AsType[*budget.Breach](err); !ok || breach.Limit != want {
			t.Errorf("%s: got %v, want a breach of %v", program, err, want)
		}
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	for program, want := range map[string]string{
		`BEGIN { for (; i < 500; i++) a[i] = substr(i sprintf("%99999s", ""), 1, 3); print a[7] a[499] }`:                           "7  499\n",
		`BEGIN { s = sprintf("%99999s", ""); for (; i < 5000; i++) a[i] = s; print length(a[9]) }`:                                  "99999\n",
		`BEGIN { for (i = 0; i < 3e5; i++) { q[i] = q["k" i] = i "x"; delete q[i-2]; delete q["k" i-2] } print length(q), q[i-1] }`: "4 299999x\n",
	} {
		if got, err := runProgram(t, program); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", program, got, err, want)
		}
	}
}

func FuzzProgram(f *testing.F) {
	for _, c := range cases {
		if parts := strings.Split(c.Script, "'"); len(parts) > 2 {
			f.Add(parts[len(parts)-2])
		}
	}
	f.Fuzz(func(t *testing.T, program string) {
		if _, err := runProgram(t, program, whelk.WithTimeout(100*time.Millisecond)); errors.Is(err, budget.ErrInternal) {
			t.Fatalf("%q: %#v", program, err)
		}
	})
}
