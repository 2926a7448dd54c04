package linediff_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
)

// edits checks that the changes turn x into y, and counts the lines in them.
func edits(t *testing.T, x, y []byte, o linediff.Options) (count int) {
	t.Helper()
	a := budget.Unlimited()
	before, after := linediff.Split(a, x), linediff.Split(a, y)
	changes := linediff.Compare(a, before, after, o)
	var rebuilt []byte
	done := 0
	for _, c := range changes {
		rebuilt = append(append(rebuilt, before.Lines(done, c[0].Start)...), after.Lines(c[1].Start, c[1].End)...)
		done, count = c[0].End, count+c[0].Len()+c[1].Len()
	}
	if rebuilt = append(rebuilt, before.Lines(done, before.Len())...); !bytes.Equal(rebuilt, y) {
		t.Fatalf("%.80q became %.80q, not %.80q", x, rebuilt, y)
	}
	before.Release(a)
	after.Release(a)
	if linediff.Release(a, changes); a.Budget().Used() != 0 {
		t.Fatalf("%d bytes are still charged", a.Budget().Used())
	}
	return count
}

func TestMinimalIsShortest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var texts [2][]byte
		for i := range texts {
			for range r.IntN(20) {
				texts[i] = append(texts[i], 'a'+byte(r.IntN(4)), '\n')
			}
		}
		x, y := texts[0], texts[1]
		var common [21][21]int
		for i := range len(x) / 2 {
			for j := range len(y) / 2 {
				if common[i+1][j+1] = max(common[i][j+1], common[i+1][j]); x[2*i] == y[2*j] {
					common[i+1][j+1] = common[i][j] + 1
				}
			}
		}
		want := (len(x)+len(y))/2 - 2*common[len(x)/2][len(y)/2]
		if got := edits(t, x, y, linediff.Options{Minimal: true, Horizon: r.IntN(4)}); got != want {
			t.Fatalf("%q to %q: %d edits, want %d", x, y, got, want)
		}
	}
}

func TestHopelessInputFinishes(t *testing.T) {
	var x, y []byte
	for i := range 100_000 {
		x, y = fmt.Appendln(x, i), fmt.Appendln(y, 99_999-i)
	}
	edits(t, x, y, linediff.Options{})
}

func FuzzCompare(f *testing.F) {
	f.Add([]byte("a\nb\n\n\nc"), []byte("\nb\nc\n"), 1)
	f.Fuzz(func(t *testing.T, x, y []byte, horizon int) {
		edits(t, x, y, linediff.Options{Horizon: horizon & 7, Key: func(dst, line []byte) []byte { return append(dst, line...) }})
	})
}
