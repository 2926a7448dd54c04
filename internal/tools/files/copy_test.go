package files_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var copyCases = []shelltest.Case{
	{
		Name:   "into a directory, a new name and a merge",
		Script: `mkdir -p a/b d; echo 1 >a/b/f; cp -rv a d; cp -rv a n; cp -rv a/. n; cp -rTv a d`,
		Stdout: `'a' -> 'd/a'
'a/b' -> 'd/a/b'
'a/b/f' -> 'd/a/b/f'
'a' -> 'n'
'a/b' -> 'n/b'
'a/b/f' -> 'n/b/f'
'a/./b/f' -> 'n/./b/f'
'a/b' -> 'd/b'
'a/b/f' -> 'd/b/f'
`,
	},
	{
		Name:   "operand errors",
		Script: `mkdir d; touch f g; cp; cp f; cp d e; cp nope e; cp f g h; cp f f g; cp f new/; cp -t nope f; cp -T f d; cp -r d f`,
		Stderr: `cp: missing file operand
Try 'cp --help' for more information.
cp: missing destination file operand after 'f'
Try 'cp --help' for more information.
cp: -r not specified; omitting directory 'd'
cp: cannot stat 'nope': No such file or directory
cp: target 'h': No such file or directory
cp: target 'g': Not a directory
cp: cannot create regular file 'new/': Not a directory
cp: target directory 'nope': No such file or directory
cp: cannot overwrite directory 'd' with non-directory
cp: cannot overwrite non-directory 'f' with directory 'd'
`,
		Status: 1,
	},
	{
		Name:   "the same file",
		Script: `echo 1 >f; ln -s f l; ln f h; cp f f; cp f l; cp f h; cp -P l f; mv f h; mv l f; cp --remove-destination f l; cat f l h`,
		Stdout: "1\n1\n1\n",
		Stderr: `cp: 'f' and 'f' are the same file
cp: 'f' and 'l' are the same file
cp: 'f' and 'h' are the same file
cp: 'l' and 'f' are the same file
mv: 'f' and 'h' are the same file
mv: 'l' and 'f' are the same file
`,
	},
	{
		Name:   "into itself",
		Script: `mkdir -p a/x; cp -r a a/b; mv a a/c; cp -r a a/x`,
		Stderr: `cp: cannot copy a directory, 'a', into itself, 'a/b'
mv: cannot move 'a' to a subdirectory of itself, 'a/c'
cp: cannot copy a directory, 'a', into itself, 'a/x/a'
`,
		Status: 1,
	},
	{
		Name:   "modes and times",
		Script: `touch -d @1000 f; chmod 777 f; mkdir d; touch d/x; chmod 555 d; cp f a; cp -p f b; cp --no-preserve=mode f c; cp -r d e; stat -c '%n %a' a b c e e/x; stat -c %Y b; chmod 755 d e`,
		Stdout: "a 755\nb 777\nc 644\ne 555\ne/x 644\n1000\n",
	},
	{
		Name:   "links in a tree",
		Script: `mkdir a; echo 1 >a/f; ln a/f a/h; ln -s f a/l; cp -a a b; cp -r a c; cp -rL a d; stat -c '%n %F %h' [bcd]/*`,
		Stdout: `b/f regular file 2
b/h regular file 2
b/l symbolic link 1
c/f regular file 1
c/h regular file 1
c/l symbolic link 1
d/f regular file 1
d/h regular file 1
d/l regular file 1
`,
	},
	{
		Name:   "dangling links",
		Script: `echo 1 >f; ln -s nope l; cp f l; cp l x; cp -P l y; readlink y`,
		Stdout: "nope\n",
		Stderr: `cp: not writing through dangling symlink 'l'
cp: cannot stat 'l': No such file or directory
`,
	},
	{
		Name:   "not overwriting",
		Script: `echo old >a; echo new >b; touch -d @1 b; cp -n b a; cp -u b a; echo n | cp -i b a; mv -n b a; mv -u b a; cat a; echo y | mv -i b a; cat a`,
		Stdout: "old\nnew\n",
		Stderr: "cp: overwrite 'a'? mv: overwrite 'a'? ",
	},
	{
		Name:   "two sources of one name",
		Script: `mkdir a b d; echo 1 >a/f; echo 2 >b/f; cp a/f b/f d; cp a/f a/f d; mv a/f b/f d; cat d/f b/f`,
		Stdout: "1\n2\n",
		Stderr: `cp: will not overwrite just-created 'd/f' with 'b/f'
cp: warning: source file 'a/f' specified more than once
mv: will not overwrite just-created 'd/f' with 'b/f'
`,
	},
	{
		Name:   "backups",
		Script: `echo 1 >a; echo 2 >b; cp -bv a b; cp -v --backup=numbered a b; cp -bv a b; mv -v -S .old b a; cp -fb a a; touch c c.~9~ c.~x~; cp -b a c; ls`,
		Stdout: `'a' -> 'b' (backup: 'b~')
'a' -> 'b' (backup: 'b.~1~')
'a' -> 'b' (backup: 'b.~2~')
renamed 'b' -> 'a' (backup: 'a.old')
a
a.old
a~
b.~1~
b.~2~
b~
c
c.~10~
c.~9~
c.~x~
`,
	},
	{
		Name:   "a destination that cannot be written",
		Script: `echo 1 >a; echo 2 >b; chmod 444 b; cp a b; cp -fv a b; cat b`,
		Stdout: "'a' -> 'b'\nremoved 'b'\n1\n",
		Stderr: "cp: cannot create regular file 'b': Permission denied\n",
	},
	{
		Name:   "parents",
		Script: `mkdir -p a/b d; touch a/b/f; cp -v --parents a/b/f d; cp --parents a/b/f nope`,
		Stdout: "a -> d/a\na/b -> d/a/b\n'a/b/f' -> 'd/a/b/f'\n",
		Stderr: `cp: with --parents, the destination must be a directory
Try 'cp --help' for more information.
`,
		Status: 1,
	},
	{
		Name:   "links in place of copies",
		Script: `mkdir d; touch f; cp -l f h; cp -s f s; cp -s f d/s; stat -c '%N %h' h s`,
		Stdout: "'h' 2\n's' -> 'f' 1\n",
		Stderr: "cp: d/s: can make relative symbolic links only in current directory\n",
	},
	{
		Name:   "streams and holes",
		Script: `echo hi | cp /dev/stdin f; truncate -s 300K f; cp f g; cmp f g && cp /dev/null f; stat -c %s f g`,
		Stdout: "0\n307200\n",
	},
	{
		Name:   "mv over directories",
		Script: `mkdir -p a b/a/x c/a; touch f; mv a b; mv -v a c; mv c f; mv -T f c; mv nope c; mv f new/; ls`,
		Stdout: "renamed 'a' -> 'c/a'\nb\nc\nf\n",
		Stderr: `mv: cannot move 'a' to 'b/a': Directory not empty
mv: cannot overwrite non-directory 'f' with directory 'c'
mv: cannot overwrite directory 'c' with non-directory
mv: cannot stat 'nope': No such file or directory
mv: cannot move 'f' to 'new/': Not a directory
`,
	},
	{
		Name:   "mv between filesystems",
		Script: `t=$(mktemp -d); mkdir a; echo 1 >a/f; ln a/f a/h; ln -s f a/l; touch -d @1000 a/f; mv a "$t"; ls; mv "$t/a" b; rmdir "$t"; stat -c '%h %Y' b/f; cat b/l`,
		Stdout: "2 1000\n1\n",
	},
	{
		Name:   "ln",
		Script: `mkdir d e; touch f; ln -v f h; ln f h; ln -sv d l; ln -sfv e l; ln -sfnv e l; ln d x; ln nope x; ln -f f f; ln -sf f f; ln -srv f d/r; ln -sbv f h; ln -sfT f d`,
		Stdout: `'h' => 'f'
'l' -> 'd'
'l/e' -> 'e'
'l' -> 'e'
'd/r' -> '../f'
'h~' ~ 'h' -> 'f'
`,
		Stderr: `ln: failed to create hard link 'h': File exists
ln: d: hard link not allowed for directory
ln: failed to access 'nope': No such file or directory
ln: 'f' and 'f' are the same file
ln: 'f' and 'f' are the same file
ln: d: cannot overwrite directory
`,
		Status: 1,
	},
	{
		Name:   "link and unlink",
		Script: `touch f; link f g; link f g; unlink f; unlink f; ls`,
		Stdout: "g\n",
		Stderr: `link: cannot create link 'g' to 'f': File exists
unlink: cannot unlink 'f': No such file or directory
`,
	},
	{
		Name:   "install",
		Script: `echo 1 >f; install -Dv f a/b/g; install -Cv f a/b/g; install -Dv -m 600 -t c/d f; install -dv -m 700 e/f; install a x; stat -c '%n %a' a a/b/g c/d/f e e/f`,
		Stdout: `install: creating directory 'a'
install: creating directory 'a/b'
'f' -> 'a/b/g'
install: creating directory 'c'
install: creating directory 'c/d'
'f' -> 'c/d/f'
install: creating directory 'e'
install: creating directory 'e/f'
a 755
a/b/g 755
c/d/f 600
e 755
e/f 700
`,
		Stderr: "install: omitting directory 'a'\n",
	},
	{
		Name:   "dd blocks",
		Script: `printf abcdefghij >f; dd if=f bs=3 skip=1 count=2 status=noxfer; dd if=f ibs=4 obs=3 conv=sync,ucase status=noxfer | tr '\0' .`,
		Stdout: "defghiABCDEFGHIJ..",
		Stderr: "2+0 records in\n2+0 records out\n2+1 records in\n4+0 records out\n",
	},
	{
		Name:   "dd in place",
		Script: `printf abcdefghij >f; printf XY | dd of=f bs=1 seek=2 conv=notrunc status=none; cat f; printf Z | dd of=f bs=2 seek=2 status=none; cat f`,
		Stdout: "abXYefghijabXYZ",
	},
	{
		Name:   "dd leaves the rest of a pipe",
		Script: `printf abcdef | { dd bs=1 skip=1 count=2 status=none; echo; cat; }`,
		Stdout: "bc\ndef",
	},
	{
		Name:   "dd conversions",
		Script: `printf 'ab\ncdefg\nh' | dd cbs=3 conv=block status=noxfer; printf 'a  b c d' | dd cbs=3 conv=unblock status=none; printf abcde | dd ibs=3 conv=swab status=none`,
		Stdout: "ab cdeh  a\nb c\n d\nbadce",
		Stderr: "0+1 records in\n0+1 records out\n1 truncated record\n",
	},
	{
		Name:   "dd operands",
		Script: `dd if=/dev/zero bs=2x1K count=3B status=none | wc -c; dd bs=0; dd if=nope; dd conv=x`,
		Stdout: "3\n",
		Stderr: `dd: invalid number: ‘0’
dd: failed to open 'nope': No such file or directory
dd: invalid conversion: ‘x’
Try 'dd --help' for more information.
`,
		Status: 1,
	},
}

func TestCopy(t *testing.T) { shelltest.Run(t, copyCases) }

func TestCopyInBash(t *testing.T) { shelltest.Confirm(t, copyCases) }
