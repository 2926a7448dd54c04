package files_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

// scripts returns n scripts from a generator, whose pick chooses one of some words.
func scripts(n int, generate func(pick func(words string) string) string) []string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		choices := strings.Split(words, "|")
		return choices[random.IntN(len(choices))]
	}
	list := make([]string, n)
	for i := range list {
		list[i] = generate(pick)
	}
	return list
}

const (
	fixture = "mkdir -p d/s e; echo 1 >f; echo 22 >g; echo 333 >d/f; ln f h; ln -s f lf; ln -s d ld; ln -s no lx\n"
	names   = "f|g|h|d|e|lf|ld|lx|new|d/|ld/|new/|f/|d/f|e/.|no/x"
	survey  = "\necho $?; find . -type f -printf '%p %n %m %s\\n' -o -printf '%p %y %l\\n' | sort"
)

func TestTransfersAsInBash(t *testing.T) {
	shelltest.Compare(t, scripts(80, func(pick func(string) string) string {
		command := pick("cp|cp -r|cp -a|cp -rT|cp -P|cp -b|cp -f|cp -l|cp -n|cp -rL|cp --remove-destination|" +
			"mv|mv -T|mv -b|mv -n|ln|ln -f|ln -sf|ln -sfn|ln -b|ln -sr|install|rm|rm -rf|rm -d|mkdir -p|rmdir|touch")
		// How much of a directory is copied into itself depends on the order of its entries.
		from, to := pick(names), pick(names)
		for strings.HasPrefix(command, "cp") && strings.Contains(from, "d") && strings.Contains(to, "d") {
			to = pick(names)
		}
		return fmt.Sprintf("%s%s %s %s 2>/dev/null%s", fixture, command, from, to, survey)
	})...)
}

func TestResolvingAsInBash(t *testing.T) {
	shelltest.Compare(t, scripts(10, func(pick func(string) string) string {
		script := fixture + "ln -s d/s ls; cd d/s; ln -s ../../lx lx; ln -s .. ld; touch f\n"
		for range 20 {
			const parts = "f|s|ld|lx|no|.|..|"
			script += fmt.Sprintf("realpath --relative-to=. %s ./%s/%s%s 2>&1\n", pick("|-e|-m|-s|-L|-sm"), pick(parts), pick(parts), pick("|/|/f"))
		}
		return script
	})...)
}

func TestModesAsInBash(t *testing.T) {
	shelltest.Compare(t, scripts(5, func(pick func(string) string) string {
		script := "touch f; mkdir d; umask " + pick("022|077|0") + "\n"
		clause := func() string { return pick("|u|g|o|a|ug") + pick("+|-|=") + pick("|r|wx|X|s|t|u|g|o|rwx|r-w") }
		for range 30 {
			script += fmt.Sprintf("chmod -v -- %s f d\n", pick(clause()+"|"+clause()+","+clause()+"|2750|644|00700"))
		}
		return script + "chmod 700 f d"
	})...)
}

func TestColumnsAsInBash(t *testing.T) {
	shelltest.Compare(t, scripts(10, func(pick func(string) string) string {
		script := "touch"
		for range 25 {
			script += " '" + pick("a|b|c|é|語|long-long-|x y") + pick("|1|22|333|.txt|_a_rather_long_one") + "'"
		}
		for range 10 {
			script += "\nls " + pick("-C|-x|-m") + pick(" -w1| -w17| -w40| -w80| -w131") + pick("| -s| -F| -T4| -Q| --quoting-style=shell")
		}
		return script
	})...)
}
