package find_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func expression(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(4) == 0 {
		return pick(random, "", "", "! ") + pick(random, "-name 'a*'", "-type d", "-type f", "-xtype f", "-empty", "-path '*/b*'",
			"-regex '.*[ab]'", "-links 2 -type f", "-true", "-false", "-prune", "-print", `-printf '%d %P\n'`)
	}
	both := expression(random, depth-1) + pick(random, " ", " -a ", " -o ") + expression(random, depth-1)
	return fmt.Sprintf(pick(random, "%s", `\( %s \)`, `! \( %s \)`), both)
}

func TestExpressionsAsInBash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scripts := make([]string, 10)
	for i := range scripts {
		scripts[i] = "mkdir -p a/b e; echo >a/f; touch a/b/ab; ln a/f h; ln -s a l; ln -s h al"
		for range 15 {
			scripts[i] += fmt.Sprintf("\nfind %s . %s %s | sort; echo", pick(random, "", "-L"),
				pick(random, "", "-depth", "-maxdepth 2", "-mindepth 2"), expression(random, 3))
		}
	}
	shelltest.Compare(t, scripts...)
}

func TestItemsAsInBash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scripts := make([]string, 10)
	for i := range scripts {
		for range 20 {
			input := ""
			for range 10 {
				input += pick(random, "a", "bc", " ", " ", `\t`, `\n`, `\n`, `\r`, `\\`, `"x y"`, `""`, `\047`)
			}
			scripts[i] += fmt.Sprintf("printf '%s' | xargs %s printf '<%%s>' @; echo $?\n", input,
				pick(random, "", "-n2", "-L1", "-L2", "-I@", "-d' '", "-s22", "-r"))
		}
	}
	shelltest.Compare(t, scripts...)
}
