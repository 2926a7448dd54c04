package sed_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
)

// edit applies a script to a file in place, and returns the names and contents left in its directory.
func edit(t *testing.T, script string, options ...whelk.Option) (left string, err error) {
	t.Helper()
	options = append(options, whelk.WithMemory(4<<20), whelk.WithFile("/tmp/s", script), whelk.WithFile("/tmp/d/f", "aé\nb\n"))
	sandbox, err := whelk.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = sandbox.Close() }()
	_, err = sandbox.Run(t.Context(), "sed -i -f /tmp/s /tmp/d/f", whelk.Stdout(io.Discard))
	var out strings.Builder
	_, _ = sandbox.Run(t.Context(), "cd /tmp/d; echo *; cat f", whelk.Stdout(&out)) // a failure shows in the output
	return out.String(), err
}

func TestBreachLeavesTheFileWhole(t *testing.T) {
	for _, c := range []struct {
		script  string
		want    budget.Limit
		options []whelk.Option
	}{
		{"2{:a;s/.*/&&/;ba}", budget.Memory, nil},
		{":a;a x\nba", budget.Memory, nil},
		{"r /dev/zero", budget.Memory, nil},
		{"s/b/yes/e", budget.Memory, nil},
		{":a;ba", budget.LoopTurns, []whelk.Option{whelk.WithHardened()}},
	} {
		left, err := edit(t, c.script, c.options...)
		if breach, ok := errors.AsType[*budget.Breach](err); !ok || breach.Limit != c.want {
			t.Errorf("%s: got %v, want a breach of %v", c.script, err, c.want)
		}
		if left != "f\naé\nb\n" {
			t.Errorf("%s: left %q", c.script, left)
		}
	}
}

func FuzzScript(f *testing.F) {
	for _, c := range cases {
		if parts := strings.Split(c.Script, "'"); len(parts) > 2 {
			f.Add(parts[len(parts)-2])
		}
	}
	f.Fuzz(func(t *testing.T, script string) {
		if _, err := edit(t, script, whelk.WithTimeout(100*time.Millisecond)); errors.Is(err, budget.ErrInternal) {
			t.Fatalf("%q: %#v", script, err)
		}
	})
}
