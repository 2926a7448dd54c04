package version_test

import (
	"cmp"
	"testing"

	"github.com/whelk-sh/whelk/internal/version"
)

func TestOrder(t *testing.T) {
	ordered := []string{
		"", ".", "..", ".a", ".b2", ".b10", "1.0~rc1", "1.0", "1.0a", "1.0.1", "1.2", "1.10", "99999999999999999999999",
		"app-1.2.tar.gz", "app-1.2.zip", "app-1.2.1.tar.gz", "v2", "v10", "_",
	}
	for i, a := range ordered {
		for j, b := range ordered {
			if got := version.Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("Compare(%q, %q) = %d", a, b, got)
			}
		}
	}
}

func TestLeadingZerosTie(t *testing.T) {
	if got := version.Compare("a01", "a1"); got != 0 {
		t.Errorf("got %d", got)
	}
}
