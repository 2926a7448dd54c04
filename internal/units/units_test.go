package units_test

import (
	"math"
	"testing"

	"github.com/whelk-sh/whelk/internal/units"
)

func TestHuman(t *testing.T) {
	for _, row := range []struct {
		n, base int64
		want    string
	}{
		{0, 1024, "0"},
		{1023, 1024, "1023"},
		{1024, 1024, "1.0K"},
		{1025, 1024, "1.1K"},
		{10137, 1024, "9.9K"},
		{10138, 1024, "10K"},
		{10241, 1024, "11K"},
		{1023 << 10, 1024, "1023K"},
		{1023<<10 + 1, 1024, "1.0M"},
		{math.MaxInt64, 1024, "8.0E"},
		{1000, 1000, "1.0k"},
		{999001, 1000, "1.0M"},
		{math.MaxInt64, 1000, "9.3E"},
	} {
		if got := units.Human(row.n, row.base); got != row.want {
			t.Errorf("Human(%d, %d) = %s, want %s", row.n, row.base, got, row.want)
		}
	}
}
