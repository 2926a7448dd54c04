package awk_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

type chooser struct{ *rand.Rand }

func (c chooser) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

func TestArrayOrderAgreesWithGawk(t *testing.T) {
	c := chooser{rand.New(rand.NewPCG(3, 4))}
	var scripts []string
	for range 40 {
		key := func() string {
			return c.pick(`"k" r % 5000`, "r % 100", "r % 100000", "r", "-(r % 3000)", "i", "r % 50 / 4", `r % 9 SUBSEP i % 7`)
		}
		scripts = append(scripts, fmt.Sprintf(
			`awk 'BEGIN { r = %d; for (i = 0; i < %s; i++) { r = r * 16807 %% 2147483647; a[r %% 4 ? %s : %s] }; for (k in a) print k }' | cksum`,
			1+c.IntN(1000), c.pick("5", "38", "39", "100", "400", "4000"), key(), key()))
	}
	shelltest.Compare(t, scripts...)
}

func (c chooser) expression(depth int) string {
	if depth == 0 {
		return c.pick("$1", "$2", "$3", "$4", "$7", "NF", "x", "unset", "0", "2", "1.5", `""`, `"3a"`, `"10"`, `"b"`)
	}
	a, b := c.expression(depth-1), c.expression(c.IntN(depth))
	return fmt.Sprintf(c.pick("(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s %s)", "(%s < %s)", "(%s == %s)", "(%s >= %s)",
		"(%s && %s)", "(!%s || %s)", "(%s ? %s : x)", "substr(%s, %s)", `substr("abcdef", %s, %s)`, "index(%s, %s)",
		"(length(%s) + int(%s))", `sprintf("%%s|%%5.1f", %s, %s)`, `sprintf("%%d%%.2s", %s, %s)`), a, b)
}

func TestRandomExpressionsAgreeWithGawk(t *testing.T) {
	c := chooser{rand.New(rand.NewPCG(5, 6))}
	var scripts []string
	for range 20 {
		var body strings.Builder
		for range 40 {
			fmt.Fprintf(&body, "v = %s; print v\n", c.expression(1+c.IntN(3)))
		}
		scripts = append(scripts, `printf '10 9.0 abc -1e1\n0 +2 0.0 .5x\n' | awk '{ x = NR / 4; `+body.String()+"}'")
	}
	shelltest.Compare(t, scripts...)
}

// These inputs are large enough for reading ahead and for skipping records.
func TestLargeInputAgreesWithGawk(t *testing.T) {
	shelltest.Compare(t, `seq 150000 >f; seq 7000 | head -c -1 >g
awk '/7777/ { print NR, FNR, $0 } /^123.5$/ { getline; print } END { print NR, $0 }' f g | cksum
awk '/5000/ { print FILENAME, NR; nextfile } /^3$/' f g f
awk '/4444/ { RS = RS == "\n" ? "0" : "\n"; print NR }' f | cksum
awk 'END { print NR, FNR, $0 }' f g
awk '{ a[NR % 1000] = $0; n += length } END { for (i = 0; i < 1000; i++) print a[i]; print n }' f | cksum
awk -v RS='9999\n' '{ print length }' f`)
}
