package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

// author writes files that are like source code in having some very frequent lines.
type author struct{ *rand.Rand }

func (a author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a author) lines(n, vocabulary int) (lines []string) {
	for range n {
		if a.IntN(4) == 0 {
			lines = append(lines, a.pick("", "", "}", ".", " ", "\tx  y", "X y ", "\té"))
		} else {
			lines = append(lines, fmt.Sprint("w", a.IntN(vocabulary)))
		}
	}
	return lines
}

func (a author) edit(lines []string, vocabulary int) []string {
	lines = slices.Clone(lines)
	for range 1 + a.IntN(4) {
		size := 2 + a.IntN(2+len(lines)/4)
		at := a.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(at+a.IntN(size), len(lines)), a.lines(a.IntN(size), vocabulary)...)
	}
	return lines
}

// files returns a script that writes a file o, and two edited forms of it, a and b.
func (a author) files() (script string) {
	vocabulary := []int{3, 30, 3000}[a.IntN(3)]
	original := a.lines(a.IntN([]int{6, 40, 400}[a.IntN(3)]), vocabulary)
	for i, lines := range [...][]string{original, a.edit(original, vocabulary), a.edit(original, vocabulary)} {
		text := strings.Join(lines, "\n")
		if len(lines) > 0 && a.IntN(8) > 0 {
			text += "\n"
		}
		script += fmt.Sprintf("printf %%s '%s' >%c\n", text, "oab"[i])
	}
	return script
}

// compareRandom runs commands on random files, ten sets to a script.
func compareRandom(t *testing.T, seed uint64, commands func(a author) string) {
	a := author{rand.New(rand.NewPCG(seed, 1))}
	scripts := make([]string, 12)
	for i := range 10 * len(scripts) {
		scripts[i/10] += a.files() + commands(a) + "; echo \"status $?\"\n"
	}
	shelltest.Compare(t, scripts...)
}

func TestDiffAgainstGNU(t *testing.T) {
	compareRandom(t, 1, func(a author) string {
		format := a.pick("", "-u", "-U0", "-U1 -p", "-c", "-C1 -F w1", "-e", "-f", "-n", "-y", "-y -W21", "-y -W30 --left-column", "-q", "-DX")
		option := a.pick("", "", "", "-b", "-w", "-i", "-Z", "-E", "-B", "-I 1", "-d", "-t", "-T", "--suppress-blank-empty", "--color=always")
		return "diff -L o -L a o a; diff -L a -L b " + format + " " + option + " a b"
	})
}

func TestDiff3AgainstGNU(t *testing.T) {
	compareRandom(t, 2, func(a author) string {
		return "echo >>a; echo >>o; echo >>b; diff3 " + a.pick("", "-m", "-m", "-mE", "-m3", "-A", "-e", "-E", "-x", "-3i") + " a o b"
	})
}

func TestPatchUndoesDiff(t *testing.T) {
	compareRandom(t, 3, func(a author) string {
		return "diff " + a.pick("", "-u", "-U0", "-c", "-C1") + " o a >p; cp o w; patch w p; cmp w a && patch -R w p && cmp w o"
	})
}

func TestPatchOnEditedFilesAgainstGNU(t *testing.T) {
	compareRandom(t, 4, func(a author) string {
		return "echo >>a; echo >>o; rm -f b.*; diff -L o -L a " + a.pick("-u", "-u", "-U1", "-c") + " o a >p; patch " +
			a.pick("", "-f", "-t", "-N", "-F0", "-F3 -f", "-l", "-R") + " b p; echo $?; ls b*; cat b*"
	})
}
