package text_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var layoutCases = []shelltest.Case{
	{
		Name: "fold",
		Script: `echo 'the quick brown fox jumps' >f; fold -w10 f; fold -s -10 f; printf 'a\tb\tc\n' | fold -w9
printf 'a\tb\tc' | fold -b -w2; fold -w0`,
		Stdout: "the quick \nbrown fox \njumps\nthe quick \nbrown fox \njumps\na\tb\n\tc\na\t\nb\t\nc",
		Stderr: "fold: invalid number of columns: ‘0’: Numerical result out of range\n",
		Status: 1,
	},
	{
		Name:   "fmt fills",
		Script: `echo 'It was late. Nobody (not even Dr. Reed) had seen the harbour lights go out, and the boats, which had waited all week, stayed in.  Then it rained.' >f; fmt f; fmt -w40 f; fmt -30 -u f; fmt -g 20 f`,
		Stdout: "It was late. Nobody (not even Dr. Reed) had seen the harbour lights go\n" +
			"out, and the boats, which had waited all week, stayed in.  Then it rained.\nIt was late. Nobody (not even Dr. Reed)\n" +
			"had seen the harbour lights go out, and\nthe boats, which had waited all week,\nstayed in.  Then it rained.\n" +
			"It was late. Nobody (not\neven Dr. Reed) had seen\nthe harbour lights go out,\nand the boats, which had\n" +
			"waited all week, stayed in.\nThen it rained.\nIt was late. Nobody\n(not even Dr. Reed)\nhad seen the harbour\n" +
			"lights go out, and the\nboats, which had waited\nall week, stayed in.\nThen it rained.\n",
	},
	{
		Name: "fmt keeps indentation",
		Script: `printf '  one two\nthree four five six seven\neight\n\n\tnine ten eleven twelve\n' >f
fmt -w20 f; fmt -c -w20 f; fmt -t -w20 f; fmt -s -w20 f`,
		Stdout: "  one two\nthree four five six\nseven eight\n\n\tnine ten\n\televen\n\ttwelve\n  one two three\nfour five six\n" +
			"seven eight\n\n\tnine ten\n\televen\n\ttwelve\n  one two three\nfour five six\nseven eight\n\n\tnine ten\n" +
			"eleven twelve\n  one two\nthree four five\nsix seven\neight\n\n\tnine ten\n\televen\n\ttwelve\n",
	},
	{
		Name:   "fmt with a prefix",
		Script: `printf '# one\n# two\n#\ncode  here\n  # three four five six\n' | fmt -p '#' -w16`,
		Stdout: "# one two\n#\ncode  here\n  # three four\n  # five six\n",
	},
	{
		Name:   "fmt of a long paragraph",
		Script: `seq 3000 | fmt -w 60 | awk '{ n += NR * length } END { print NR, n }'`,
		Stdout: "250 1709543\n",
	},
	{
		Name:   "nl",
		Script: `printf 'a\n\nb' >f; nl f; nl -ba -w2 -s': ' -nrz -v9 -i2 f f; nl -bpb -nln f; printf '\n\n\n\n' | nl -ba -l2`,
		Stdout: "     1\ta\n       \n     2\tb\n09: a\n11: \n13: b\n15: a\n17: \n19: b\n       a\n       \n1     \tb\n       \n" +
			"     1\t\n       \n     2\t\n",
	},
	{
		Name:   "nl sections",
		Script: `printf '%s\n' a '\:\:\:' h '\:\:' b '\:' f >f; nl f; nl -p -ha -fa f; nl -bx f; nl -w0 f`,
		Stdout: "     1\ta\n\n       h\n\n     1\tb\n\n       f\n     1\ta\n\n     2\th\n\n     3\tb\n\n     4\tf\n",
		Stderr: "nl: invalid body numbering style: ‘x’\nTry 'nl --help' for more information.\n" +
			"nl: invalid line number field width: ‘0’: Numerical result out of range\n",
		Status: 1,
	},
	{
		Name: "expand",
		Script: `printf '\ta\tbc\td\n' >f; expand f; expand -t2 f; expand -i -4 f; expand -t 2,5 f
expand -t 1,+3 f; expand -t 1,/3 f; expand -t 3,2 f; expand -t x f`,
		Stdout: "        a       bc      d\n  a bc  d\n    a\tbc\td\n  a  bc d\n a  bc d\n a bc d\n",
		Stderr: "expand: tab sizes must be ascending\nexpand: tab size contains invalid character(s): ‘x’\n",
		Status: 1,
	},
	{
		Name: "unexpand",
		Script: `printf '         a       b c\t d\n' >f; unexpand f; unexpand -a f; unexpand -t4 f
unexpand -4 f; unexpand -t4 --first-only f; unexpand -t 2,11 f`,
		Stdout: "\t a       b c\t d\n\t a\t b c\t d\n\t\t a\t\t b c\t d\n\t\t a       b c\t d\n\t\t a       b c\t d\n" +
			"\t       a       b c\t d\n",
	},
	{
		Name: "column table",
		Script: `printf 'name size\nlonger-name 1 extra\n\n日本 22\n' | column -t; printf 'a,,c\n1,22,\n' | column -t -s, -o ' | '
printf '\e[1ma\e[0m b\nccc d\n' | column -t`,
		Stdout: "name         size  \nlonger-name  1     extra\n日本         22    \na |    | c\n1 | 22 | \n\x1b[1ma\x1b[0m    b\n" +
			"ccc  d\n",
	},
	{
		Name: "column chooses and names",
		Script: `printf 'a 1 x\nbbb 22 y y\n' >f; column -t -N N,SIZE,REST -R SIZE -l3 f
column -t -H2 -O3 f; column -t -N A,B -H- -d f; column -t -R nope f`,
		Stdout: "N    SIZE  REST\na       1  x\nbbb    22  y y\nx  a    \ny  bbb  y\na    1\nbbb  22\n",
		Stderr: "column: undefined column name 'nope'\n",
		Status: 1,
	},
	{
		Name:   "column narrows",
		Script: `printf 'aaaaaaaaaa bbbbbbbbbb c\nx y z\n' >f; column -t -c20 -T1,2 f; column -t -c20 -W2 f`,
		Stdout: "aaaaaaa  bbbbbbbb  c\nx        y         z\naaaaaaaaaa  bbbbb  c\n            bbbbb  \nx           y      z\n",
	},
	{
		Name:   "column grid",
		Script: `seq 12 | column -c40; seq 12 | column -x -c40; seq 3 | COLUMNS=4 column`,
		Stdout: "1\t4\t7\t10\n2\t5\t8\t11\n3\t6\t9\t12\n1\t2\t3\t4\t5\n6\t7\t8\t9\t10\n11\t12\n1\n2\n3\n",
	},
	{
		Name:   "column as JSON and tree",
		Script: `printf '1 0 a\n2 1 b\n3 2 c\n4 1\n' >f; column -J -N ID,UP,NAME -n rows -i1 -p2 -r3 f; head -3 f | column -i1 -p2 -r3`,
		Stdout: "{\n   \"rows\": [\n      {\n         \"id\": \"1\",\n         \"up\": \"0\",\n         \"name\": \"a\",\n" +
			"         \"children\": [\n            {\n               \"id\": \"2\",\n               \"up\": \"1\",\n" +
			"               \"name\": \"b\",\n               \"children\": [\n                  {\n" +
			"                     \"id\": \"3\",\n                     \"up\": \"2\",\n                     \"name\": \"c\"\n" +
			"                  }\n               ]\n            },{\n               \"id\": \"4\",\n               \"up\": \"1\",\n" +
			"               \"name\": null\n            }\n         ]\n      }\n   ]\n}\n1  0  a\n2  1  └─b\n3  2    └─c\n",
	},
	{
		Name:   "pr pages",
		Script: `seq 5 >f; pr -l13 -D date -w40 f; pr -l13 -D '' -h title -F +2 -n f`,
		Stdout: "\n\ndate              f               Page 1\n\n\n1\n2\n3\n\n\n\n\n\n\n\ndate              f               Page 2\n\n" +
			"\n4\n5\n\n\n\n\n\n\n\n\n                              title                               Page 2\n\n\n    4\t4\n" +
			"    5\t5\n\x0c",
	},
	{
		Name: "pr columns",
		Script: `seq 7 >f; pr -3t -w30 f; pr -3at -s, f; pr -2tn -w30 f; seq 2 | pr -mt -w20 f -
seq 2 | pr -mtJ -S'|' - f; pr -2 -t -l2 -w10 f`,
		Stdout: "1\t  4\t    6\n2\t  5\t    7\n3\n1,2,3\n4,5,6\n7\n    1\t1      \t   5   5\n    2\t2      \t   6   6\n" +
			"    3\t3      \t   7   7\n    4\t4\n1\t  1\n2\t  2\n3\t  \n4\t  \n5\t  \n6\t  \n7\t  \n1|1\n2|2\n|3\n|4\n|5\n|6\n|7\n" +
			"1    3\n2    4\n5    7\n6\n",
	},
	{
		Name: "pr adjusts lines",
		Script: `printf 'a\tb\x01\n        c\n' >f; pr -t -e4 -o2 f; pr -t -i -c f; pr -td -v -W9 f
pr -tn:2 -N9 f; printf 'a\fb\n' | pr -t; pr -99 f; pr nope`,
		Stdout: "  a   b\x01\n          c\na\tb^A\n\tc\na\tb\n\n        c\n\n 9:a\tb\x01\n10:        c\na\n\x0cb\n",
		Stderr: "pr: page width too narrow\npr: nope: No such file or directory\n",
		Status: 1,
	},
	{
		Name: "numfmt scales",
		Script: `numfmt --to=si 999 1000 1001 999999 1234567 -1500; numfmt --to=iec 1023 1024 10239 1048576
numfmt --to=iec-i --suffix=B 4096 5; numfmt --from=auto 1K 1Ki 1.5M; numfmt --from=iec --to=si 1G
numfmt --from-unit=512 --to-unit=Ki 9`,
		Stdout: "1023\n1.0K\n10K\n1.0M\n4.0KiB\n5B\n1000\n1024\n1500000\n1.1G\n5\n",
		Stderr: "numfmt: invalid option -- '1'\nTry 'numfmt --help' for more information.\n",
	},
	{
		Name: "numfmt rounds and formats",
		Script: `for how in up down from-zero towards-zero nearest; do numfmt --round=$how --to=si -- 1250 -1250; done | paste -s
numfmt --format='<%8.2f>' --to=iec 123456; numfmt --format=%06f 12; numfmt --padding=-6 --suffix=x 1.50
numfmt --format=%.1f 1.25`,
		Stdout: "1.3K\t-1.2K\t1.2K\t-1.3K\t1.3K\t-1.3K\t1.2K\t-1.2K\t1.3K\t-1.3K\n< 120.57K>\n000012\n1.50x \n1.3\n",
	},
	{
		Name: "numfmt fields",
		Script: `printf 'name size\na    2048 z\nb 10\n' | numfmt --header --field=2 --to=iec
echo 1000,2000,3000 | numfmt -d, --field=2- --to=si`,
		Stdout: "name size\na    2.0K z\nb 10\n1000,2.0K,3.0K\n",
	},
	{
		Name: "numfmt errors",
		Script: `numfmt x; numfmt 1K; numfmt --from=si 1Q; numfmt --from=si 1Kx; numfmt --invalid=warn 1 x 2
numfmt --invalid=fail x; echo $?; numfmt 1e3; numfmt 12345678901234567890
numfmt --format=%d 1; numfmt --from=iec-i 1K`,
		Stdout: "1\nx\n2\nx\n2\n",
		Stderr: "numfmt: invalid number: ‘x’\nnumfmt: rejecting suffix in input: ‘1K’ (consider using --from)\n" +
			"numfmt: invalid suffix in input: ‘1Q’\nnumfmt: invalid suffix in input ‘1Kx’: ‘x’\nnumfmt: invalid number: ‘x’\n" +
			"numfmt: invalid number: ‘x’\nnumfmt: invalid suffix in input: ‘1e3’\n" +
			"numfmt: value too large to be printed: '1.23457e+19' (consider using --to)\n" +
			"numfmt: invalid format ‘%d’, directive must be %[0]['][-][N][.][N]f\n" +
			"numfmt: missing 'i' suffix in input: ‘1K’ (e.g Ki/Mi/Gi)\n",
		Status: 2,
	},
	{Name: "column repeats the header", Script: `seq 5 | LINES=2 column -t -e -N N | xargs; echo a b | column -te`,
		Stdout: "N 1 2 N 3 4 N 5\na  b\n"},
}

func TestLayout(t *testing.T) { shelltest.Run(t, layoutCases) }

func TestLayoutInBash(t *testing.T) { shelltest.Confirm(t, layoutCases) }
