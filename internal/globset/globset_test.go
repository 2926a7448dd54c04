package globset

import (
	"context"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// FuzzIgnoreRule wants no crash, and ! to reverse whatever a rule decides.
func FuzzIgnoreRule(f *testing.F) {
	for _, line := range []string{"*.o", "/a/**/b/", "**/{x,y/z}[!]a]", `a\ `, "{a,[", "/**"} {
		f.Add(line, "a/x/b")
	}
	f.Fuzz(func(t *testing.T, line, path string) {
		system := &proc.System{}
		system.Budget.Limits = budget.Default()
		c := &tool.Call{Process: system.Boot(context.Background())}
		c.Run(func() int {
			var plain, negated Set
			if plain.Add(c, "x"+line, false) == nil && negated.Add(c, "!x"+line, false) == nil {
				a, b := plain.Ignore(c, "x"+path, "x"+path, true), negated.Ignore(c, "x"+path, "x"+path, true)
				if (a == Excludes) != (b == Includes) {
					t.Errorf("got %v and %v", a, b)
				}
			}
			_ = plain.Add(c, line, true) // either answer will do
			plain.Ignore(c, path, path, false)
			return 0
		})
		if err := system.Halt(); err != nil {
			t.Fatal(err)
		}
	})
}
