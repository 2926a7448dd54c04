package find_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var xargsCases = []shelltest.Case{
	{
		Name:   "quotes and blanks",
		Script: `printf '%s\n' "a  'b c'" '"d e"f g\ h ""' | xargs printf '[%s]'`,
		Stdout: "[a][b c][d ef][g h][]",
	},
	{
		Name:   "an open quote",
		Script: `echo "a 'b" | xargs; echo "a 'b" | xargs -L 1`,
		Stdout: "a\n",
		Stderr: `xargs: unmatched single quote; by default quotes are special to xargs unless you use the -0 option
xargs: unmatched single quote; by default quotes are special to xargs unless you use the -0 option
`,
		Status: 1,
	},
	{
		Name:   "no input",
		Script: `xargs echo once; xargs -r echo never; xargs -I{} echo never`,
		Stdout: "once\n",
	},
	{
		Name:   "delimiters",
		Script: `printf 'a b\0\0c' | xargs -0 printf '[%s]'; printf "a'\nb\n" | xargs -d '\n' printf '[%s]'`,
		Stdout: "[a b][][c][a'][b]",
	},
	{
		Name:   "groups",
		Script: `seq 5 | xargs -n 2; printf 'a b\nc \nd\n\ne\n' | xargs -L 1; seq 5 | xargs -s 10`,
		Stdout: "1 2\n3 4\n5\na b\nc d\ne\n1 2\n3 4\n5\n",
	},
	{
		Name:   "replacing",
		Script: `printf '  a b\n\nc\n' | xargs -I % echo %-% x; echo a | xargs -i echo {}{}`,
		Stdout: "a b-a b x\nc-c x\naa\n",
	},
	{
		Name:   "an end marker",
		Script: `echo a b c | xargs -E b`,
		Stdout: "a\n",
	},
	{
		Name:   "too long",
		Script: `echo aaaaaaaaaa | xargs -s 10; echo a b | xargs -x -n 2 -s 8`,
		Stderr: "xargs: argument line too long\nxargs: argument list too long\n",
		Status: 1,
	},
	{
		Name:   "statuses",
		Script: `for c in false nope; do echo a | xargs $c; echo $?; done; seq 2 | xargs -n 1 sh -c 'echo $0; exit 255'; echo $?; echo a | xargs sh -c 'kill $$'`,
		Stdout: "123\n127\n1\n124\n",
		Stderr: `xargs: nope: No such file or directory
xargs: sh: exited with status 255; aborting
xargs: sh: terminated by signal 15
`,
		Status: 125,
	},
	{
		Name:   "the input of the command",
		Script: `echo a >f; echo text | xargs -a f sh -c cat; seq 2 | xargs -n 1 sh -c cat`,
		Stdout: "text\n",
	},
	{
		Name:   "tracing",
		Script: `echo 'a:b "c d"' | xargs -t true`,
		Stderr: "true a:b 'c d'\n",
	},
	{
		Name:   "commands run at once",
		Script: `cd "$(mktemp -d)"; mkfifo p; printf '%s\n' 'cat p' 'echo met >p' | xargs -P 2 -I{} sh -c {}; rm -r "$PWD"`,
		Stdout: "met\n",
	},
	{
		Name:   "slots",
		Script: `seq 20 | xargs -P 3 -n 1 --process-slot-var=S sh -c 'test $S -lt 3 && echo $0' | sort -n | xargs`,
		Stdout: "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20\n",
	},
}

func TestXargs(t *testing.T) { shelltest.Run(t, xargsCases) }

func TestXargsInBash(t *testing.T) { shelltest.Confirm(t, xargsCases) }
