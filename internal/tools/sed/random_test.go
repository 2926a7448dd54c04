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

func TestSkippingIdleLinesAgreesWithGNU(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	command := func() string {
		address := pick("", "700", "14001", "$", "/777/", "/^12.4$/", `/99\|1000/`, "/5000/")
		if address == "" {
			return pick("s/123/x/", `s/^\(4\)44/\1/p`, "s/00$/y/g")
		}
		return address + pick("", "", ",3", ",9000", ",/55/", ",+2") + pick("p", "d", "n", "N", "x", "=", "a A", "c C", "{N;D}", "{/7/s//z/}", "R g", "R /dev/stdin")
	}
	var scripts []string
	for range 8 {
		script := "seq 15000 >f; seq 900 5100 | head -c -1 >g\n"
		for range 10 {
			script += fmt.Sprintf("sed %s -e '%s' -e '%s' %s <f | cksum\n", pick("", "-n", "-s"), command(), command(), pick("f g", "g f"))
		}
		scripts = append(scripts, script)
	}
	shelltest.Compare(t, append(scripts, `seq 9000 | sed -e '6000s//x/' -e '/60/d' -e '/1/{/5/d}' | cksum; seq 9000 | sed -e '6000s//x/' -e '/600$/d' | cksum`)...)
}
