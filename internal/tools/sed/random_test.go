package sed_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

func TestRandomScriptsAgreeWithGNU(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	command := func() string {
		address := pick("", "", "1", "2", "4", "$", "/a/", "/^$/", "2~2", `/b\|c/`)
		if address != "" && random.IntN(2) == 0 {
			address += pick(",3", ",1", ",$", ",/b/", ",+1", ",~2", ",2~3")
		}
		if address != "" && random.IntN(5) == 0 {
			address += "!"
		}
		return address + pick("p", "P", "d", "n", "N", "g", "G", "h", "H", "x", "z", "=", "l", "b", "t", "T",
			"a A", "i I", "c C", "y/ab/ba/", "s/a*/-/g", "s/./&&/2p", `s/\n/+/`, `s/\(.\)\(.\)/\2\u\1/`, "{N;D}", "{p;q}", "r g", "R g")
	}
	var scripts []string
	for range 20 {
		var script strings.Builder
		script.WriteString(`printf 'a\nab\n\ncc\nbaa\n' >f; printf 'b\nca' >g` + "\n")
		for range 20 {
			fmt.Fprintf(&script, "sed %s -e '%s' -e '%s' -e '%s' f g; echo .\n", pick("", "-n", "-s"), command(), command(), command())
		}
		scripts = append(scripts, script.String())
	}
	shelltest.Compare(t, scripts...)
}
