package text_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var selectCases = []shelltest.Case{
	{
		Name:   "cat numbers and squeezes across files",
		Script: `printf 'a\n\n\n\nb' >f; printf 'c\n\n' >g; cat -ns f g; cat -b f g`,
		Stdout: "     1\ta\n     2\t\n     3\tbc\n     4\t\n     1\ta\n\n\n\n     2\tbc\n\n",
	},
	{
		Name:   "cat shows what cannot be seen",
		Script: `printf 'a\tb\r\n\x01\x7f\x80\xe9\xff\n' >f; cat -A f; cat -E f | head -1; cat -T f | head -1; printf 'a\rb\r' | cat -E`,
		Stdout: "a^Ib^M$\n^A^?M-^@M-iM-^?$\na\tb^M$\na^Ib\x0d\na\x0db\x0d",
	},
	{
		Name:   "cat goes on after a bad file",
		Script: `mkdir d; echo x >f; cat nope d f 'a b'`,
		Stdout: "x\n",
		Stderr: "cat: nope: No such file or directory\ncat: d: Is a directory\ncat: 'a b': No such file or directory\n",
		Status: 1,
	},
	{
		Name:   "cat refuses to feed itself",
		Script: `echo x >f; cat f >>f; echo $?; cat f >f; echo $?`,
		Stdout: "1\n0\n",
		Stderr: "cat: f: input file is output file\n",
	},
	{
		Name: "tac",
		Script: `printf 'a\nb\nc' | tac; echo; printf 'a,,b,' | tac -s,; echo; printf '#a#b' | tac -b -s'#'
echo; printf 'aXYbXYc' | tac -sXY`,
		Stdout: "cb\na\n\nb,,a,\n#b#a\ncbXYaXY",
	},
	{
		Name:   "tac with a regex",
		Script: `printf 'a12b3c' | tac -r -s '[0-9]+'; echo; printf abc | tac -r -s 'x\|[^x]'`,
		Stdout: "cb32a1\ncba",
	},
	{
		Name: "tac reads a large file backwards",
		Script: `{ seq 40000; head -c 200000 /dev/zero | tr '\0' x; echo; seq 3; } >f; tac f | tac | sort -m - /dev/null >g
tac f | head -2; tac f | tail -1; wc -c <g; tac -s 99 f | wc -c`,
		Stdout: "3\n2\n1\n428901\n428901\n",
	},
	{
		Name:   "tac errors",
		Script: `tac nope; tac -r -s '' </dev/null`,
		Stderr: "tac: failed to open 'nope' for reading: No such file or directory\ntac: separator cannot be empty\n",
		Status: 1,
	},
	{
		Name:   "head counts",
		Script: `seq 5 >f; head -2 f; head -n -3 f; head -c3 f; head -c -8 f; head -n0 f; head -3c f; seq 5 | head -n -4`,
		Stdout: "1\n2\n1\n2\n1\n21\n1\n21\n",
	},
	{
		Name:   "head headers",
		Script: `echo a >f; echo b | head f - nope; head -q f f; head -v f`,
		Stdout: "==> f <==\na\n\n==> standard input <==\nb\na\na\n==> f <==\na\n",
		Stderr: "head: cannot open 'nope' for reading: No such file or directory\n",
	},
	{
		Name:   "head leaves the rest of a file",
		Script: `seq 4 >f; { head -1 >/dev/null; cat; } <f; { head -n -1 >/dev/null; cat; } <f`,
		Stdout: "2\n3\n4\n4\n",
	},
	{
		Name: "head on large input",
		Script: `seq 100000 >f; head -n -99998 f; cat f | head -n -99998; head -n 70000 f | tail -1
head -c 1K f | wc -c; head -c -1kB f | wc -c`,
		Stdout: "1\n2\n1\n2\n70000\n1024\n587895\n",
	},
	{
		Name:   "head errors",
		Script: `head -n x; head -c 1Q; head -n 99999999999999999999; mkdir d; head d`,
		Stderr: "head: invalid number of lines: ‘x’\nhead: invalid number of bytes: ‘1Q’\n" +
			"head: invalid number of lines: ‘99999999999999999999’: Value too large for defined data type\n" +
			"head: error reading 'd': Is a directory\n",
		Status: 1,
	},
	{
		Name: "tail counts",
		Script: `seq 5 >f; tail -2 f; tail -n +4 f; tail +5 f; tail -c3 f; tail -c +9 f; tail -n0 f
tail -n +0 f | wc -l; printf 'a\nb' | tail -1`,
		Stdout: "4\n5\n4\n5\n5\n\n5\n5\n5\nb",
	},
	{
		Name: "tail on large input",
		Script: `seq 100000 >f; tail -n 99999 f | head -1; cat f | tail -n 50000 | head -1
cat f | tail -c 7; tail -n 200000 f | wc -l; tail -c +588890 f; tail -1 f`,
		Stdout: "2\n50001\n100000\n100000\n00000\n100000\n",
	},
	{
		Name:   "tail with NUL",
		Script: `printf 'a\0b\nc\0' | tail -z -n1 | tr '\0' .`,
		Stdout: "b\nc.",
	},
	{
		Name:   "tail errors",
		Script: `tail -1 a b; tail -n x; tail nope; tail -f nope; tail --follow=x`,
		Stderr: "tail: option used in invalid context -- 1\ntail: invalid number of lines: ‘x’\n" +
			"tail: cannot open 'nope' for reading: No such file or directory\n" +
			"tail: cannot open 'nope' for reading: No such file or directory\ntail: no files remaining\n" +
			"tail: invalid argument ‘x’ for ‘--follow’\nValid arguments are:\n  - ‘descriptor’\n  - ‘name’\n" +
			"Try 'tail --help' for more information.\n",
		Status: 1,
	},
	{
		Name:   "tail follows until the writer ends",
		Script: `echo a >f; { sleep 0.1; echo b >>f; } & tail -s 0.05 --pid=$! -f f`,
		Stdout: "a\nb\n",
	},
	{
		Name:   "tail ends with its reader",
		Script: `seq 3 >f; tail -f f | head -1`,
		Stdout: "1\n",
	},
	{
		Name:   "tail does not follow a pipe",
		Script: `seq 3 | tail -f -n1`,
		Stdout: "3\n",
	},
	{
		Name:   "tail follows a name",
		Script: `echo a >f; { sleep 0.2; echo b >g; mv g f; sleep 0.2; } & tail -s 0.05 --pid=$! -F f 2>/dev/null`,
		Stdout: "a\nb\n",
	},
	{
		Name:   "wc widths",
		Script: `echo 'a b' >f; seq 1000 >g; wc f; wc f g; wc -l f; wc -l f g; wc <f; cat f | wc; cat f | wc -lw; wc -c - <f`,
		Stdout: "1 2 4 f\n   1    2    4 f\n1000 1000 3893 g\n1001 1002 3897 total\n1 f\n   1 f\n1000 g\n1001 total\n1 2 4\n" +
			"      1       2       4\n      1       2\n4 -\n",
	},
	{
		Name:   "wc characters",
		Script: `printf 'héllo 日本\xff \x01 a\xc2\xa0b\n\tx\n' >f; wc -lwmcL f; LC_ALL=C wc -lwmcL f`,
		Stdout: " 2  5 18 25 15 f\n 2  3 25 25  9 f\n",
	},
	{
		Name:   "wc across blocks",
		Script: `yes 'é€ ab' | head -n 50000 | wc -mw`,
		Stdout: " 100000  300000\n",
	},
	{
		Name:   "wc errors and lists",
		Script: `mkdir d; echo a >f; wc nope d f; printf 'f\0f\0' >l; wc --files0-from=l; cat l | wc --files0-from=-; wc --files0-from=l f`,
		Stdout: "      0       0       0 d\n      1       1       2 f\n      1       1       2 total\n1 1 2 f\n1 1 2 f\n2 2 4 total\n" +
			"1 1 2 f\n1 1 2 f\n2 2 4 total\n",
		Stderr: "wc: nope: No such file or directory\nwc: d: Is a directory\nwc: extra operand 'f'\n" +
			"file operands cannot be combined with --files0-from\nTry 'wc --help' for more information.\n",
		Status: 1,
	},
	{
		Name:   "uniq selects",
		Script: `printf '%s\n' a a b c c c >f; uniq f; uniq -c f; uniq -d f; uniq -u f; uniq -D f; uniq -du f; uniq -Du f`,
		Stdout: "a\nb\nc\n      2 a\n      1 b\n      3 c\na\nc\nb\na\na\nc\nc\nc\na\nc\nc\n",
	},
	{
		Name: "uniq groups",
		Script: `printf '%s\n' a a b c c >f; for how in separate prepend append both; do uniq --group=$how f | tr '\n' .
echo; done; for how in prepend separate; do uniq --all-repeated=$how f | tr '\n' .
echo; done`,
		Stdout: "a.a..b..c.c.\n.a.a..b..c.c.\na.a..b..c.c..\n.a.a..b..c.c..\n.a.a..c.c.\na.a..c.c.\n",
	},
	{
		Name: "uniq compares parts",
		Script: `printf '%s\n' '1 ax' '2 ay' '3 Az' '4 b' >f; uniq -f1 -w2 -c f; uniq -i -s2 -w1 f
uniq -1 -w2 -D f; uniq +2 -w1 f out; cat out`,
		Stdout: "      2 1 ax\n      1 3 Az\n      1 4 b\n1 ax\n4 b\n1 ax\n2 ay\n1 ax\n3 Az\n4 b\n",
	},
	{
		Name:   "uniq across blocks",
		Script: `{ yes a | head -n 100000; printf b; } | uniq -c`,
		Stdout: " 100000 a\n      1 b\n",
	},
	{
		Name:   "uniq errors",
		Script: `uniq nope; uniq a b c; uniq -cD; uniq -f x`,
		Stderr: "uniq: nope: No such file or directory\nuniq: extra operand ‘c’\nTry 'uniq --help' for more information.\n" +
			"uniq: printing all duplicated lines and repeat counts is meaningless\nTry 'uniq --help' for more information.\n" +
			"uniq: x: invalid number of fields to skip\n",
		Status: 1,
	},
	{
		Name: "cut fields",
		Script: `printf 'a:b:c:d\nnone\n:x\n' >f; cut -d: -f2 f; cut -d: -f3-,1 f; cut -s -d: -f2-3 --output-delimiter=' - ' f
cut -d: --complement -f2 f; printf 'a\tb' | cut -f2`,
		Stdout: "b\nnone\nx\na:c:d\nnone\n\nb - c\nx\na:c:d\nnone\n\nb\n",
	},
	{
		Name: "cut bytes",
		Script: `echo abcdefg >f; cut -c2-3,5- f; cut -b-2,2-3,4 --output-delimiter=. f; cut --complement -c1,7 f
echo é | cut -c1 | wc -c; printf ab | cut -c3`,
		Stdout: "bcefg\nabc.d\nbcdef\n2\n\n",
	},
	{
		Name:   "cut by lines",
		Script: `seq 4 | cut -d$'\n' -f2,4; printf 'a:b\0c:d\0' | cut -z -d: -f2 | tr '\0' .`,
		Stdout: "2\n4\nb.d.",
	},
	{
		Name: "cut errors",
		Script: `for list in 0 3-2 - 1-2-3 x 1,,2 '' 99999999999999999999; do cut -f "$list" 2>&1 | head -1; done
cut -c0 2>&1 | head -1; cut -d ab -f1; cut; cut -d: -c1`,
		Stdout: "cut: fields are numbered from 1\ncut: invalid decreasing range\ncut: invalid range with no endpoint: -\n" +
			"cut: invalid field range\ncut: invalid field value ‘x’\ncut: fields are numbered from 1\n" +
			"cut: fields are numbered from 1\ncut: field number ‘99999999999999999999’ is too large\n" +
			"cut: byte/character positions are numbered from 1\n",
		Stderr: "cut: the delimiter must be a single character\nTry 'cut --help' for more information.\n" +
			"cut: you must specify a list of bytes, characters, or fields\nTry 'cut --help' for more information.\n" +
			"cut: an input delimiter may be specified only when operating on fields\nTry 'cut --help' for more information.\n",
		Status: 1,
	},
	{
		Name: "tr translates",
		Script: `echo 'Hello, World' | tr a-z A-Z; echo abcd | tr a-d xy; echo abcd | tr -t a-d xy
echo aB | tr '[:lower:][:upper:]' '[:upper:][:lower:]'; echo abcde | tr a-e 'x[y*]z'
echo abc | tr 'a-c' '[x*2]y'; echo 'a-b\' | tr 'a\-\\' '\101_/'; echo '[a]' | tr '[]' '()'`,
		Stdout: "HELLO, WORLD\nxyyy\nxycd\nAb\nxyyyz\nxxy\nA_b/\n(a)\n",
	},
	{
		Name: "tr deletes and squeezes",
		Script: `echo 'a1  b22' | tr -d '[:digit:]'; echo 'a   b' | tr -s ' '; echo 'one, two' | tr -cs '[:alpha:]' '\n'
echo aabbcc | tr -ds a b; echo 'a1é' | tr -cd 'a-z\n'; echo aab | tr -s ab x`,
		Stdout: "a  b\na b\none\ntwo\nbcc\na\nx\n",
	},
	{
		Name: "tr errors",
		Script: `tr a; tr -d a b; tr z-a x; tr '[:nope:]' x; tr a ''; tr a '[:digit:]'; tr 'a-z' 'x[:upper:]'
tr '[a*]' x; tr -c '[:alpha:]' xy; tr a '[b*x]'`,
		Stderr: "tr: missing operand after ‘a’\nTwo strings must be given when translating.\nTry 'tr --help' for more information.\n" +
			"tr: extra operand ‘b’\nOnly one string may be given when deleting without squeezing repeats.\n" +
			"Try 'tr --help' for more information.\ntr: range-endpoints of 'z-a' are in reverse collating sequence order\n" +
			"tr: invalid character class ‘nope’\ntr: when not truncating set1, string2 must be non-empty\n" +
			"tr: when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'\n" +
			"tr: misaligned [:upper:] and/or [:lower:] construct\ntr: the [c*] repeat construct may not appear in string1\n" +
			"tr: when translating with complemented character classes,\nstring2 must map all characters in the domain to one\n" +
			"tr: invalid repeat count ‘x’ in [c*n] construct\n",
		Status: 1,
	},
	{
		Name:   "tee",
		Script: `echo a | tee f g; echo b | tee -a f >/dev/null; cat f g; echo c | tee no/f h; cat h`,
		Stdout: "a\na\nb\na\nc\nc\n",
		Stderr: "tee: no/f: No such file or directory\n",
	},
	{
		Name:   "tee outlives a closed pipe",
		Script: `seq 100000 | tee -p f | head -1; wc -l <f`,
		Stdout: "1\n100000\n",
	},
	{
		Name:   "yes",
		Script: `yes | head -2; yes a b | head -1; yes '' | head -2 | wc -c; yes -- -x | head -1`,
		Stdout: "y\ny\na b\n2\n-x\n",
	},
	{
		Name: "paste",
		Script: `seq 3 >f; echo a >g; paste f g; paste g f; paste -d, g /dev/null f; seq 5 | paste - -
paste -sd '+\0\n' f g /dev/null; paste -d '' f f; printf a | paste -s`,
		Stdout: "1\ta\n2\t\n3\t\na\t1\n\t2\n\t3\na,,1\n,,2\n,,3\n1\t2\n3\t4\n5\t\n1+23\na\n\n11\n22\n33\na\n",
	},
	{
		Name:   "paste errors",
		Script: `paste nope; paste -d '\'`,
		Stderr: "paste: nope: No such file or directory\npaste: delimiter list ends with an unescaped backslash: \\\n",
		Status: 1,
	},
	{
		Name: "seq integers",
		Script: `seq 3; seq -s, 2 3 11; seq -s' ' 3 -2 -3; seq 2 1; seq -ws' ' 8 11; seq -ws' ' -2 1
seq -s' ' 998 1002; seq -s' ' -1002 -998; seq -s '' 3; seq -s' ' 1002 -1 998`,
		Stdout: "1\n2\n3\n2,5,8,11\n3 1 -1 -3\n08 09 10 11\n-2 -1 00 01\n998 999 1000 1001 1002\n-1002 -1001 -1000 -999 -998\n123\n" +
			"1002 1001 1000 999 998\n",
	},
	{
		Name: "seq decimals",
		Script: `seq -s' ' 0 0.25 1; seq -s' ' 1 0.1 1.3; seq -s' ' -0.3 0.1 0.1; seq -ws' ' 9.5 0.5 10.5
seq -s' ' 1 2.5; seq -s' ' 1e2 1e2 3e2; seq -s' ' 99.98 0.01 100.02; seq -s' ' .5 2
seq -ws' ' -1 .5 0; seq -s' ' 0x10 0x12`,
		Stdout: "0.00 0.25 0.50 0.75 1.00\n1.0 1.1 1.2 1.3\n-0.3 -0.2 -0.1 0.0 0.1\n09.5 10.0 10.5\n1 2\n100 200 300\n" +
			"99.98 99.99 100.00 100.01 100.02\n0.5 1.5\n-1.0 -0.5 00.0\n16 17 18\n",
	},
	{
		Name:   "seq formats",
		Script: `seq -f 'f%03g.txt' 2; seq -f '%.2e%%' 1 1; seq -f %g 999999 1000001; seq -f %5.1f -1 0`,
		Stdout: "f001.txt\nf002.txt\n1.00e+00%\n999999\n1e+06\n1e+06\n -1.0\n  0.0\n",
	},
	{
		Name: "seq of large numbers",
		Script: `seq 99999999999999999999 100000000000000000001; seq inf | head -2; seq 1 200000 | tail -c 14
seq 9223372036854775806 9223372036854775808`,
		Stdout: "99999999999999999999\n100000000000000000000\n100000000000000000001\n1\n2\n199999\n200000\n9223372036854775806\n" +
			"9223372036854775807\n9223372036854775808\n",
	},
	{
		Name:   "seq errors",
		Script: `seq; seq x; seq 1 0 2; seq nan; seq -f %d 1; seq -f x 1; seq -f %g%g 1; seq -wf %g 1; seq 1 2 3 4`,
		Stderr: "seq: missing operand\nTry 'seq --help' for more information.\nseq: invalid floating point argument: ‘x’\n" +
			"Try 'seq --help' for more information.\nseq: invalid Zero increment value: ‘0’\n" +
			"Try 'seq --help' for more information.\nseq: invalid ‘not-a-number’ argument: ‘nan’\n" +
			"Try 'seq --help' for more information.\nseq: format ‘%d’ has unknown %d directive\n" +
			"seq: format ‘x’ has no % directive\nseq: format ‘%g%g’ has too many % directives\n" +
			"seq: format string may not be specified when printing equal width strings\nTry 'seq --help' for more information.\n" +
			"seq: extra operand ‘4’\nTry 'seq --help' for more information.\n",
		Status: 1,
	},
	{
		Name: "shuf keeps the lines",
		Script: `seq 100 | shuf | sort -n | uniq | wc -l; shuf -i 5-5; shuf -e a a; shuf -rn3 -e x
shuf -i 1-1000000000000 -n2 | wc -l; seq 1000 | shuf -n3 | sort -u | wc -l
seq 3 >f; shuf -o f f; sort f`,
		Stdout: "100\n5\na\na\nx\nx\nx\n2\n3\n1\n2\n3\n",
	},
	{
		Name: "shuf with a fixed source",
		Script: `seq 9999 >r; seq 8 >f; shuf --random-source=r f | paste -s; seq 50 | shuf -n4 --random-source=r | paste -s
shuf -i 1-100000 -n3 --random-source=r | paste -s; shuf -rn5 --random-source=r f | paste -s`,
		Stdout: "2\t8\t7\t5\t4\t6\t3\t1\n28\t43\t47\t15\n13875\t99785\t13361\n2\t7\t3\t2\t1\n",
	},
	{
		Name:   "shuf errors",
		Script: `shuf -i 3-1; shuf -n x; shuf -r </dev/null; shuf -e -i 1-2; shuf nope`,
		Stderr: "shuf: invalid input range: ‘3-1’\nshuf: invalid line count: ‘x’\nshuf: no lines to repeat\n" +
			"shuf: cannot combine -e and -i options\nTry 'shuf --help' for more information.\n" +
			"shuf: nope: No such file or directory\n",
		Status: 1,
	},
	{
		Name:   "rev",
		Script: `printf 'abcdefghijk\nhé日\n\nxy' | rev; printf 'a\xff\n' | rev; rev nope`,
		Stdout: "kjihgfedcba\n日éh\n\nyx",
		Stderr: "rev: stdin: 0: Invalid or incomplete multibyte or wide character\nrev: cannot open nope: No such file or directory\n",
		Status: 1,
	},
	{
		Name:   "envsubst",
		Script: `export A=1 B_2='x y'; C=3; echo '$A ${B_2}z $C. $$A ${A:-d} ${A $1 $' | envsubst; echo '$A $B_2' | envsubst '${A}'; envsubst -v '$A ${Z}'; envsubst a b`,
		Stdout: "1 x yz . $1 ${A:-d} ${A $1 $\n1 $B_2\nA\nZ\n",
		Stderr: "envsubst: too many arguments\n",
		Status: 1,
	},
}

func TestSelect(t *testing.T) { shelltest.Run(t, selectCases) }

func TestSelectInBash(t *testing.T) { shelltest.Confirm(t, selectCases) }
