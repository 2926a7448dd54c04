package text_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var combineCases = []shelltest.Case{
	{
		Name: "join pairs",
		Script: `printf '%s\n' 'a 1' 'b 2' 'b 3' 'd 4' >f; printf '%s\n' 'b x' 'b y' ' c  z ' >g
join f g; join -a1 -a2 f g; join -v2 f g; join -a1 -e- -o 0,2.2,1.2 f g
join -a2 -e- -o auto f g`,
		Stdout: "b 2 x\nb 2 y\nb 3 x\nb 3 y\na 1\nb 2 x\nb 2 y\nb 3 x\nb 3 y\nc z \nd 4\nc z \na - 1\nb x 2\nb y 2\nb x 3\nb y 3\n" +
			"d - 4\nb 2 x\nb 2 y\nb 3 x\nb 3 y\nc - z\n",
	},
	{
		Name: "join by other fields",
		Script: `printf '%s\n' id,name 1,A 2,b >f; printf '%s\n' who,n a,,9 B,8 >g; join -t, --header -i -1 2 -2 1 f g
join -t '' f f --nocheck-order; join -t, -j 9 -o 1.1 2.1 f g | wc -l`,
		Stdout: "name,id,n\nA,1,,9\nb,2,8\nid,name\n1,A\n2,b\n9\n",
	},
	{
		Name:   "join notices disorder",
		Script: `printf '%s\n' a c b >f; printf '%s\n' b c >g; join f g; echo $?; join f f; join --check-order f f; join --nocheck-order f g`,
		Stdout: "c\n1\na\nc\nb\na\nc\n",
		Stderr: "join: f:3: is not sorted: b\njoin: input is not in sorted order\njoin: f:3: is not sorted: b\n",
	},
	{
		Name:   "join errors",
		Script: `join a; join -a3 a b; join -o 3.1 a b; join -t ab a b; join nope x; join a b c`,
		Stderr: "join: missing operand after ‘a’\nTry 'join --help' for more information.\njoin: invalid field number: ‘3’\n" +
			"join: invalid file number in field spec: ‘3.1’\njoin: multi-character tab ‘ab’\n" +
			"join: nope: No such file or directory\njoin: extra operand 'c'\nTry 'join --help' for more information.\n",
		Status: 1,
	},
	{
		Name:   "comm",
		Script: `printf '%s\n' a b d >f; printf 'b\nc' >g; comm f g; comm -12 f g; comm -3 --output-delimiter=: --total f g; comm -13 f - <g`,
		Stdout: "a\n\t\tb\n\tc\nd\nb\na\n:c\nd\n2:1:1:total\nc\n",
	},
	{
		Name:   "comm notices disorder",
		Script: `printf '%s\n' b a >f; echo c >g; comm f g; echo $?; comm f f; comm --check-order f f; comm f`,
		Stdout: "b\na\n\tc\n1\n\t\tb\n\t\ta\n\t\tb\n",
		Stderr: "comm: file 1 is not in sorted order\ncomm: input is not in sorted order\ncomm: file 1 is not in sorted order\n" +
			"comm: missing operand after ‘f’\nTry 'comm --help' for more information.\n",
		Status: 1,
	},
	{
		Name:   "tsort",
		Script: `echo 'a b a c b d c d e e' | tsort; echo 'a b c' | tsort`,
		Stdout: "a\ne\nc\nb\nd\n",
		Stderr: "tsort: -: input contains an odd number of tokens\n",
		Status: 1,
	},
	{
		Name:   "tsort breaks loops",
		Script: `echo 'a b b c c a c d x y y x' | tsort`,
		Stdout: "a\nb\nc\nd\nx\ny\n",
		Stderr: "tsort: -: input contains a loop:\ntsort: a\ntsort: b\ntsort: c\ntsort: -: input contains a loop:\ntsort: x\ntsort: y\n",
		Status: 1,
	},
	{
		Name: "split by lines and bytes",
		Script: `seq 5 >f; split -l2 f; split -b4 -d f b; split -3 -a1 --additional-suffix=.txt --verbose - n <f
split -l4 --numeric-suffixes=7 f p; wc -c x* b* n* p*`,
		Stdout: "creating file 'na.txt'\ncreating file 'nb.txt'\n 4 xaa\n 4 xab\n 2 xac\n 4 b00\n 4 b01\n 2 b02\n 6 na.txt\n 4 nb.txt\n" +
			" 8 p07\n 2 p08\n40 total\n",
	},
	{
		Name:   "split whole lines by size",
		Script: `printf 'aa\nbb\ncccccccccc\nd\neeee' | split -C6; for f in x*; do tr '\n' . <$f; echo; done`,
		Stdout: "aa.bb.\ncccccc\ncccc.\nd.\neeee\n",
	},
	{
		Name: "split into chunks",
		Script: `seq 10 >f; split -n3 f a; split -n l/3 f l; split -n r/3 f r; wc -c a* l* r*
split -n l/2/3 f; split -n r/1/4 f; split -n 3/3 f; echo a >g; split -e -n l/4 g e
split -n3 g k; echo e* k*`,
		Stdout: " 7 aaa\n 7 aab\n 7 aac\n 8 laa\n 6 lab\n 7 lac\n 9 raa\n 6 rab\n 6 rac\n63 total\n5\n6\n7\n1\n5\n9\n8\n9\n10\n" +
			"eaa kaa kab kac\n",
	},
	{
		Name:   "split widens its suffixes",
		Script: `seq 92 | split -l1 -d; echo x88* x89* x9*; seq 11 | split -l1 -d -a1 - y`,
		Stdout: "x88 x89 x9000 x9001\n",
		Stderr: "split: output file suffixes exhausted\n",
		Status: 1,
	},
	{
		Name: "split through a filter",
		Script: `seq 5 | split -l2 --filter='echo $FILE $(wc -l)'; seq 100000 | split -l60000 --filter='head -1'
seq 2 | split --filter='exit 3'`,
		Stdout: "xaa 2\nxab 2\nxac 1\n1\n60001\n",
		Stderr: "split: with FILE=xaa, exit 3 from command: exit 3\n",
		Status: 3,
	},
	{
		Name:   "split errors",
		Script: `split -l0; split -b x; split -l1 -b1; split -n 4/3; split nope; echo a >xaa; split xaa`,
		Stderr: "split: invalid number of lines: ‘0’: Numerical result out of range\nsplit: invalid number of bytes: ‘x’\n" +
			"split: cannot split in more than one way\nTry 'split --help' for more information.\n" +
			"split: invalid chunk number: ‘4’: Numerical result out of range\n" +
			"split: cannot open 'nope' for reading: No such file or directory\nsplit: 'xaa' would overwrite input; aborting\n",
		Status: 1,
	},
	{
		Name:   "csplit",
		Script: `seq 10 >f; csplit f 3 /6/ '%8%' '/9/+1'; head xx*`,
		Stdout: "4\n6\n4\n3\n==> xx00 <==\n1\n2\n\n==> xx01 <==\n3\n4\n5\n\n==> xx02 <==\n8\n9\n\n==> xx03 <==\n10\n",
	},
	{
		Name: "csplit repeats",
		Script: `printf '%s\n' -- a -- b c >f; csplit -z -f p -b %d.txt f /--/ '{*}'; csplit -s --suppress-matched -n1 f /--/ '{1}'
head p* xx*; csplit f 2 '{1}'; csplit f /b/-1`,
		Stdout: "5\n7\n==> p0.txt <==\n--\na\n\n==> p1.txt <==\n--\nb\nc\n\n==> xx0 <==\n\n==> xx1 <==\na\n\n==> xx2 <==\nb\nc\n3\n5\n" +
			"4\n5\n7\n",
	},
	{
		Name: "csplit cleans up after an error",
		Script: `seq 5 >f; csplit f 2 /x/; echo *; csplit -k f 2 '{5}'; echo *; csplit f 9
csplit f /2/-5; csplit f 3 2; csplit f /a; csplit f x`,
		Stdout: "2\n8\nf\n2\n4\n4\nf xx00 xx01 xx02\n10\n0\n",
		Stderr: "csplit: ‘/x/’: match not found\ncsplit: ‘2’: line number out of range on repetition 2\n" +
			"csplit: ‘9’: line number out of range\ncsplit: ‘/2/-5’: line number out of range\n" +
			"csplit: line number ‘2’ is smaller than preceding line number, 3\ncsplit: /a: closing delimiter '/' missing\n" +
			"csplit: ‘x’: invalid pattern\n",
		Status: 1,
	},
}

func TestCombine(t *testing.T) { shelltest.Run(t, combineCases) }

func TestCombineInBash(t *testing.T) { shelltest.Confirm(t, combineCases) }
