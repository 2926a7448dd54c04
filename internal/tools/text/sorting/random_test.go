package sorting_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomLines(r *rand.Rand, count int) string {
	var text strings.Builder
	for range count {
		for range r.IntN(7) {
			text.WriteString(pick(r, " ", " ", "\t", ":", ":", "-", ".", "0", "00", "1", "2", "9", "10", "e", "K", "M", "a", "A", "b", "_", "~", "é", "jan", "Feb", "a-long-shared-prefix"))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func randomFlags(r *rand.Rand) string {
	ordering := func() string {
		return pick(r, "", "", "", "n", "n", "g", "h", "M", "V", "f", "d", "i", "fV") + pick(r, "", "", "r") + pick(r, "", "", "b")
	}
	flags := pick(r, "", "", "-t: ", "-t' ' ") + pick(r, "", "", "-s ", "-u ")
	if global := ordering(); global != "" {
		flags += "-" + global
	}
	for range r.IntN(3) {
		flags += " -k" + pick(r, "1", "2", "3") + pick(r, "", "", ".2") + ordering() + pick(r, "", ",1", ",2", ",2", ",3", ",2.1", ",2.3b")
	}
	return flags
}

func TestRandomSortsAgainstGNU(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var scripts []string
	for range 40 {
		script := "cat >f <<'END'\n" + randomLines(r, 1+r.IntN(120)) + "END\n"
		for range 8 {
			flags := randomFlags(r)
			script += fmt.Sprintf("sort %[1]s f | tee g; sort -m %[1]s g g | cksum; sort -C %[1]s f; echo $?\n", flags)
		}
		scripts = append(scripts, script)
	}
	// Enough lines for several cores.
	large := "cat >f <<'END'\n" + randomLines(r, 3000) + "END\ncat f f f >g; rev g | paste -d '' - g f >>f.more\n"
	for range 12 {
		large += "sort " + randomFlags(r) + " g f.more | cksum\n"
	}
	shelltest.Compare(t, append(scripts, large)...)
}
