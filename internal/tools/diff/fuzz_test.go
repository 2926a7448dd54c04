package diff

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
)

// FuzzPatch wants every hunk that is read to be applied or rejected without a
// crash, and its reject to read back as a unified diff.
func FuzzPatch(f *testing.F) {
	f.Add("--- a\n+++ b\n@@ -1,3 +1,3 @@ f\n a\n-b\n+c\n\n", "a\nb\n\n")
	f.Add("*** a\n--- b\n***************\n*** 1,2 ****\n  a\n! b\n--- 1,2 ----\n  a\n! c\n\\ No\n", "x\na\nb\n")
	f.Add("diff --git \"a/b\" b/c d\nrename to c d\nindex 0..e69 100\n1,2c1\n< a\n< b\n---\n> c\n", "a\nb")
	f.Fuzz(func(t *testing.T, patch, text string) {
		a := budget.Unlimited()
		r := patchReader{account: a, text: patch, strip: 1}
		for file := r.next(); file != nil && file.err == nil; file = r.next() {
			e := editor{account: a, input: linediff.Split(a, []byte(text)), looseBlanks: len(text)%2 == 0}
			for _, h := range file.hunks {
				leading, trailing := h.context()
				if at, found := e.locate(&h, min(max(leading, trailing), 2)); found {
					e.apply(&h, at)
				}
				rejected := rejects{account: a}
				rejected.addUnified(&h, 0)
				again := patchReader{account: a, text: string(rejected.text)}
				if back := again.next(); back == nil || back.style != unifiedStyle {
					t.Errorf("cannot read back %q", rejected.text)
				}
			}
		}
	})
}
