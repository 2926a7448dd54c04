package diff_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

const (
	twoFiles = `printf 'a\nb\nc\n' >x; printf 'a\nB\nc\nd' >y; `
	twoTrees = `mkdir -p d/s e/s e/new; echo 1 >d/f; echo 2 >e/f; echo 3 >d/only; echo 4 >e/new/g; `
)

var compareCases = []shelltest.Case{
	{Name: "normal", Script: twoFiles + `diff x y`, Status: 1,
		Stdout: "2c2\n< b\n---\n> B\n3a4\n> d\n\\ No newline at end of file\n"},
	{Name: "header times", Script: twoFiles + `touch -d '2020-01-02 UTC' x y; diff -u x y | head -1; LC_ALL=C diff -c x y | head -1`,
		Stdout: "--- x\t2020-01-02 00:00:00.000000000 +0000\n*** x\tThu Jan  2 00:00:00 2020\n"},
	{Name: "old context length", Script: twoFiles + `diff -u0 x y | grep @@`, Stdout: "@@ -2 +2 @@\n@@ -3,0 +4 @@\n"},
	{Name: "pipes", Script: `echo a | diff - <(echo b)`, Stdout: "1c1\n< a\n---\n> b\n", Status: 1},
	{Name: "CRLF", Script: `echo a >x; printf 'a\r\n' >y; diff -q x y; diff -s --strip-trailing-cr x y`,
		Stdout: "Files x and y differ\nFiles x and y are identical\n"},
	{Name: "binary", Script: `printf 'a\0' >x; echo a >y; diff x y`, Stdout: "Binary files x and y differ\n", Status: 1},
	{Name: "line formats", Script: twoFiles + `diff --unchanged-line-format= --old-line-format='-%02dn %L' --new-line-format='+%l%c'\''\12'\' x y`,
		Stdout: "-02 b\n+B\n+d\n", Status: 1},
	{Name: "group formats", Script: twoFiles + `diff --unchanged-group-format= --changed-group-format='%(n=0?add:at %df);' x y`,
		Stdout: "at 2;add;", Status: 1},
	{Name: "directories", Script: twoTrees + `diff -x '*.o' d -b e`, Status: 1,
		Stdout: "diff -x '*.o' -b d/f e/f\n1c1\n< 1\n---\n> 2\nOnly in e: new\nOnly in d: only\nCommon subdirectories: d/s and e/s\n"},
	{Name: "new files", Script: twoTrees + `diff -rNq -x f d e/`, Status: 1,
		Stdout: "Files d/new/g and e/new/g differ\nFiles d/only and e/only differ\n"},
	{Name: "file and directory", Script: twoTrees + `diff -q d/f e`, Stdout: "Files d/f and e/f differ\n", Status: 1},
	{Name: "directory loop", Script: `mkdir d e; ln -s . d/l; ln -s . e/l; diff -r d e`, Stderr: "diff: d/l: recursive directory loop\n", Status: 2},
	{Name: "missing file", Script: `: >x; diff x y`, Stderr: "diff: y: No such file or directory\n", Status: 2},
	{Name: "two styles", Script: `diff -u -y x y`, Status: 2,
		Stderr: "diff: conflicting output style options\ndiff: Try 'diff --help' for more information.\n"},

	{Name: "sdiff", Script: twoFiles + `sdiff -s -t -w 11 x y`, Stdout: "b    | B\n     > d", Status: 1},
	{Name: "sdiff ignoring", Script: `echo 'a b' >x; echo AB | sdiff -siW x -`},
	{Name: "sdiff with one file", Script: `sdiff x`, Status: 2,
		Stderr: "sdiff: missing operand after 'x'\nsdiff: Try 'sdiff --help' for more information.\n"},

	{Name: "cmp", Script: twoFiles + `cmp x y; cmp -b x y; cmp -n2 x y && cmp -i3 -n3 x y`,
		Stdout: "x y differ: byte 3, line 2\nx y differ: byte 3, line 2 is 142 b 102 B\n"},
	{Name: "cmp list", Script: twoFiles + `cmp -l x y`, Stdout: "3 142 102\n", Stderr: "cmp: EOF on x after byte 6\n", Status: 1},
	{Name: "cmp short", Script: twoFiles + `: | cmp - x; printf 'a\nb' | cmp x`, Status: 1,
		Stderr: "cmp: EOF on - which is empty\ncmp: EOF on - after byte 3, in line 2\n"},
	{Name: "cmp endless", Script: `yes | cmp -s - <(yes | head -n 100000; echo n)`, Status: 1},

	{Name: "zdiff", Script: `echo 1 >x; echo 2 >y; gzip -k x y; zdiff x.gz && zdiff x.gz y.gz`, Stdout: "1c1\n< 1\n---\n> 2\n", Status: 1},
	{Name: "zcmp", Script: `seq 999 >x; gzip -k x; zcmp x.gz x && seq 998 | gzip >y.gz && echo same && zcmp -s x.gz y.gz`, Stdout: "same\n", Status: 1},
	{Name: "zdiff with one input twice", Differs: "the real one lets two readers race for the input", Script: `echo a | gzip | zdiff - - &>/dev/null`, Status: 2},
	{Name: "zdiff and zcmp on damage", Script: `seq 999 >x; gzip <x | head -c 99 >x.gz; zdiff x.gz x &>/dev/null; echo $?; zcmp x.gz x &>/dev/null; echo $?`,
		Stdout: "2\n2\n"},

	{Name: "diff3 conflict", Script: `echo 1 >a; echo 2 >b; echo 3 >c; diff3 -m -L mine a b c`, Status: 1,
		Stdout: "<<<<<<< mine\n1\n||||||| b\n2\n=======\n3\n>>>>>>> c\n"},
}

func TestCompare(t *testing.T)       { shelltest.Run(t, compareCases) }
func TestCompareInBash(t *testing.T) { shelltest.Confirm(t, compareCases) }
