package bc_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

func TestRandomSumsAgreeWithBc(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	number := func() string {
		return pick("", "", "-") + fmt.Sprint(1+r.Int64()>>r.IntN(63)) + pick("", "", fmt.Sprint(".", r.IntN(1e6)), ".500")
	}
	var scripts []string
	for _, scale := range []int{0, 2, 5, 20, 70} {
		var program strings.Builder
		for range 60 {
			small := fmt.Sprintf("%s%d.%d", pick("", "-"), r.IntN(12), r.IntN(1e4))
			fmt.Fprintf(&program, "%s %s %s %s (%s)^%d\n", number(), pick("+", "*", "/", "%"), number(), pick("-", "*", "+"), number(), r.IntN(5))
			fmt.Fprintf(&program, "0 + %s%s); length(%s)\n", pick("s(", "c(", "a(", "e(", "l(13+", "sqrt(13+", "j(2,", "j(-1,"), small, number())
			fmt.Fprintf(&program, "obase=%s; %s; obase=10\n", pick("2", "7", "16", "60"), number())
		}
		scripts = append(scripts, fmt.Sprintf("bc -l <<'END'\nscale=%d\n%sEND", scale, &program))
	}
	shelltest.Compare(t, scripts...)
}
