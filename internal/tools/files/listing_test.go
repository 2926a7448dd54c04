package files_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var listingCases = []shelltest.Case{
	{
		Name: "holes take no space",
		Script: `truncate -s 1G f; du f; echo x | dd of=f bs=4k seek=9 conv=notrunc status=none; ls -s f; stat -c %b f; find f -printf '%k\n'
			head -c 50000 /dev/zero >z; truncate -s 20481 z; du z; truncate -s 1 z; truncate -s 1M z; du z`,
		Stdout: "0\tf\n4 f\n8\n4\n24\tz\n4\tz\n",
	},
	{
		Name: "a copy has the holes of its source, and its own bytes",
		Script: `truncate -s 1M s; head -c 128k /dev/zero >z; cp s s2; cp z z2; cp --sparse=never s s3; cp --sparse=always z z3; du s2 z2 s3 z3
			seq 20000 >a; cp a b; echo x | dd of=a bs=1 seek=70000 conv=notrunc status=none; echo y >>b; seq 20000 | cat - <(echo y) | cmp - b; grep -c y a`,
		Stdout: "0\ts2\n128\tz2\n1024\ts3\n0\tz3\n0\n",
		Status: 1,
	},
	{
		Name:   "operands, headings and a missing file",
		Script: `mkdir a b; touch f a/x b/.y; ls b nope a f`,
		Stdout: "f\n\na:\nx\n\nb:\n",
		Stderr: "ls: cannot access 'nope': No such file or directory\n",
		Status: 2,
	},
	{
		Name:   "dots sort by bytes",
		Script: `touch ./-x .a +b c; ls -a; ls -A`,
		Stdout: "+b\n-x\n.\n..\n.a\nc\n+b\n-x\n.a\nc\n",
	},
	{
		Name:   "recursion",
		Script: `mkdir -p a/b/c; touch a/f a/b/g; ln -s b a/l; ls -R; ls -R a/`,
		Stdout: ".:\na\n\n./a:\nb\nf\nl\n\n./a/b:\nc\ng\n\n./a/b/c:\na/:\nb\nf\nl\n\na/b:\nc\ng\n\na/b/c:\n",
	},
	{
		Name:   "recursion through a loop",
		Script: `mkdir a; ln -s .. a/up; ls -RL a`,
		Stdout: "a:\nup\n\na/up:\na\n",
		Stderr: "ls: a/up/a: not listing already-listed directory\n",
		Status: 2,
	},
	{
		Name:   "long format",
		Script: `printf abc >f; ln f g; ln -s f l; chmod 751 f; touch -hd '2020-03-04 05:06' *; ls -goF`,
		Stdout: `total 8
-rwxr-x--x 2 3 Mar  4  2020 f*
-rwxr-x--x 2 3 Mar  4  2020 g*
lrwxrwxrwx 1 1 Mar  4  2020 l -> f*
`,
	},
	{
		Name:   "long format of a broken link under -L",
		Script: `ln -s nope l; ls -goL`,
		Stdout: "total 0\nl????????? ? ?            ? l\n",
		Stderr: "ls: cannot access 'l': No such file or directory\n",
		Status: 1,
	},
	{
		Name:   "time styles",
		Script: `touch -d '2020-03-04 05:06:07.5' f; for s in full-iso long-iso iso +%s; do TZ=EST5 ls -go --time-style=$s f; done`,
		Stdout: `-rw-r--r-- 1 0 2020-03-04 00:06:07.500000000 -0500 f
-rw-r--r-- 1 0 2020-03-04 00:06 f
-rw-r--r-- 1 0 2020-03-04  f
-rw-r--r-- 1 0 1583298367 f
`,
	},
	{
		Name:   "sizes",
		Script: `head -c 1025 /dev/zero >a; head -c 10241 /dev/zero >b; touch -d 2020-01-01 a b; ls -gohs; ls -s --si; ls -go --block-size=KB`,
		Stdout: `total 16K
4.0K -rw-r--r-- 1 1.1K Jan  1  2020 a
 12K -rw-r--r-- 1  11K Jan  1  2020 b
total 17k
4.1k a
 13k b
total 17kB
-rw-r--r-- 1  2kB Jan  1  2020 a
-rw-r--r-- 1 11kB Jan  1  2020 b
`,
	},
	{
		Name:   "orders",
		Script: `echo 1 >v10.b; echo 123 >v9.a; : >v1.c; mkdir z; touch -d 2020-01-01 v9.a; touch -d 2021-01-01 v1.c; for o in -v -X -S -tr; do ls -m $o v*; done; ls -rm --group-directories-first`,
		Stdout: `v1.c, v9.a, v10.b
v9.a, v10.b, v1.c
v9.a, v10.b, v1.c
v9.a, v1.c, v10.b
z, v9.a, v10.b, v1.c
`,
	},
	{
		Name:   "columns",
		Script: `touch a bb ccc dddddddddddd e f ggggg 日本語 i j; ls -C -w 30; ls -x -w 30 -T 0; ls -m -w 20; ls -C -w 0`,
		Stdout: `a	      e      j
bb	      f      日本語
ccc	      ggggg
dddddddddddd  i
a             bb  ccc
dddddddddddd  e   f
ggggg         i   j
日本語
a, bb, ccc,
dddddddddddd, e, f,
ggggg, i, j, 日本語
a  bb  ccc  dddddddddddd  e  f  ggggg  i  j  日本語
`,
	},
	{
		Name:   "quoting",
		Script: `touch 'a b' "c'd" $'e\nf' $'g\377' é; for s in shell-escape c c-maybe escape locale; do ls -m --quoting-style=$s; done; ls -qm; LC_ALL=C ls -bm`,
		Stdout: `'a b', "c'd", 'e'$'\n''f', 'g'$'\377', é
"a b", "c'd", "e\nf", "g\377", "é"
a b, c'd, "e\nf", "g\377", é
a\ b, c'd, e\nf, g\377, é
‘a b’, ‘c'd’, ‘e\nf’, ‘g\377’, ‘é’
a b, c'd, e?f, g?, é
a\ b, c'd, e\nf, g\377, \303\251
`,
	},
	{
		Name:   "links as operands",
		Script: `mkdir d; touch d/f; ln -s d l; ls l; ls -d l; ls -F l; ls -FH l; ls -p`,
		Stdout: "f\nl\nl@\nf\nd/\nl\n",
	},
	{
		Name:   "ignoring",
		Script: `touch a.o b.c c~ .d; ls -B -I '*.o'; ls -A --hide='*.o'`,
		Stdout: "b.c\n.d\na.o\nb.c\nc~\n",
	},
	{
		Name:   "colours",
		Script: `mkdir d; touch a.z x; chmod +x x; ln -s nope l; LS_COLORS='*.z=31:or=35' ls --color=always; ls --color=auto`,
		Stdout: "\u001b[0m\u001b[31ma.z\u001b[0m\n\u001b[01;34md\u001b[0m\n\u001b[35ml\u001b[0m\n\u001b[01;32mx\u001b[0m\na.z\nd\nl\nx\n",
	},
	{
		Name:   "unreadable directory",
		Script: `mkdir -p a/b; chmod 0 a/b; ls -R a; echo $?; ls a/b; echo $?; chmod 755 a/b`,
		Stdout: "a:\nb\n1\n2\n",
		Stderr: `ls: cannot open directory 'a/b': Permission denied
ls: cannot open directory 'a/b': Permission denied
`,
	},
	{
		Name:   "stat formats",
		Script: `printf abc >'a b'; ln -s 'a b' l; touch -d @86400.25 'a b'; stat -c '%n|%N|%-4s|%04a|%A|%F|%h|%f|%q' 'a b' l; stat -L --printf='%Y %.2Y\t%y\n' l`,
		Stdout: `a b|'a b'|3   |0644|-rw-r--r--|regular file|1|81a4|?
l|'l' -> 'a b'|3   |0777|lrwxrwxrwx|symbolic link|1|a1ff|?
86400 86400.25	1970-01-02 00:00:00.250000000 +0000
`,
	},
	{
		Name:   "stat failures",
		Script: `touch f; stat nope; stat -c %5% f`,
		Stderr: `stat: cannot statx 'nope': No such file or directory
stat: ‘%5%’: invalid directive
`,
		Status: 1,
	},
	{
		Name:   "du of files",
		Script: `head -c 5000 /dev/urandom >a; echo >b; ln a c; du a b c; du -cbl a b c; du -h a; du -BK --apparent-size a`,
		Stdout: "8\ta\n4\tb\n5000\ta\n1\tb\n5000\tc\n10001\ttotal\n8.0K\ta\n5K\ta\n",
	},
	{
		Name:   "du of directories",
		Script: `mkdir -p a/b/c; touch a/f a/b/g.o a/b/c/h; for o in -a -d1 -S -s -t3 '--exclude=*.o'; do du --inodes $o a | sort -k2 | xargs; done`,
		Stdout: `6 a 4 a/b 2 a/b/c 1 a/b/c/h 1 a/b/g.o 1 a/f
6 a 4 a/b
2 a 2 a/b 2 a/b/c
6 a
6 a 4 a/b
5 a 3 a/b 2 a/b/c
`,
	},
	{
		Name:   "du conflicts",
		Script: `du -as`,
		Stderr: `du: cannot both summarize and show all entries
Try 'du --help' for more information.
`,
		Status: 1,
	},
	{
		Name:   "tree",
		Script: `mkdir -p a/b e; touch a/f.go a/b/g .h 'x y'; ln -s a l; tree; LC_ALL=C tree -aF --dirsfirst -L 1; tree -dfi`,
		Stdout: ".\n" +
			"├── a\n" +
			"│\u00a0\u00a0 ├── b\n" +
			"│\u00a0\u00a0 │\u00a0\u00a0 └── g\n" +
			"│\u00a0\u00a0 └── f.go\n" +
			"├── e\n" +
			"├── l -> a\n" +
			"└── x y\n" +
			"\n" +
			"5 directories, 3 files\n" +
			"./\n" +
			"|-- a/\n" +
			"|-- e/\n" +
			"|-- l -> a/\n" +
			"|-- .h\n" +
			"`-- x\\ y\n" +
			"\n" +
			"4 directories, 2 files\n" +
			".\n" +
			"./a\n" +
			"./a/b\n" +
			"./e\n" +
			"./l -> a\n" +
			"\n" +
			"5 directories\n",
	},
	{
		Name:   "tree patterns",
		Script: `mkdir -p a/b c/d; touch a/f.go a/b/g.txt c/d/h.md; tree --charset=ascii -P '*.go|*.md' --prune; tree --charset=ascii -I 'b|*.md' --noreport`,
		Stdout: ".\n" +
			"|-- a\n" +
			"|   `-- f.go\n" +
			"`-- c\n" +
			"    `-- d\n" +
			"        `-- h.md\n" +
			"\n" +
			"4 directories, 2 files\n" +
			".\n" +
			"|-- a\n" +
			"|   `-- f.go\n" +
			"`-- c\n" +
			"    `-- d\n",
	},
	{
		Name:   "tree as JSON",
		Script: `mkdir -p a/b; touch a/'"' a/b/c; tree -Jp a`,
		Stdout: `[
  {"type":"directory","name":"a","mode":"0755","prot":"drwxr-xr-x","contents":[
    {"type":"file","name":"\"","mode":"0644","prot":"-rw-r--r--"},
    {"type":"directory","name":"b","mode":"0755","prot":"drwxr-xr-x","contents":[
      {"type":"file","name":"c","mode":"0644","prot":"-rw-r--r--"}
    ]}
  ]}
,
  {"type":"report","directories":2,"files":2}
]
`,
	},
	{
		Name:   "tree of nothing",
		Script: `tree nope`,
		Stdout: "nope  [error opening dir]\n\n0 directories, 0 files\n",
		Status: 2,
	},
	{Name: "tree obeys .gitignore", Script: `mkdir -p a/out b; touch a/{x.o,keep.o,top} a/out/f b/out top; printf '*.o\nout/\n' >.gitignore; echo '!keep.o' >a/.gitignore; tree --gitignore -if`,
		Stdout: ".\n./a\n./a/keep.o\n./a/top\n./b\n./b/out\n./top\n\n3 directories, 4 files\n", Differs: "tree 2.1.0 anchors a pattern that ends in a slash, and git does not"},
	{Name: "tree draws a list of paths", Script: `printf '%s\n' z a/b/c a/.h a/d e/ >l; tree --fromfile -F --charset ascii l; tree --fromfile -if --prune -P c <l; tree --fromfile -ia -L 1 l`,
		Stdout: "l\n|-- a/\n|   |-- b/\n|   |   `-- c\n|   `-- d\n|-- e/\n`-- z\n\n4 directories, 3 files\n.\n./a\n./a/b\n./a/b/c\n\n3 directories, 1 file\nl\na\ne\nz\n\n3 directories, 1 file\n"},
}

func TestListing(t *testing.T) { shelltest.Run(t, listingCases) }

func TestListingInBash(t *testing.T) { shelltest.Confirm(t, listingCases) }
