package files_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var changeCases = []shelltest.Case{
	{
		Name:   "mkdir",
		Script: `mkdir -pv a/b/c a/b; mkdir a; mkdir x/y; touch f; mkdir -p f/g; mkdir -p f; mkdir -pm 1770 m/n; mkdir -m go= o; stat -c '%n %a' m m/n o`,
		Stdout: `mkdir: created directory 'a'
mkdir: created directory 'a/b'
mkdir: created directory 'a/b/c'
m 755
m/n 1770
o 700
`,
		Stderr: `mkdir: cannot create directory ‘a’: File exists
mkdir: cannot create directory ‘x/y’: No such file or directory
mkdir: cannot create directory ‘f’: Not a directory
mkdir: cannot create directory ‘f’: File exists
`,
	},
	{
		Name:   "rmdir",
		Script: `mkdir -p a/b/c d/e; touch a/f; rmdir -pv a/b/c; rmdir --ignore-fail-on-non-empty d; rmdir a/f nope`,
		Stdout: `rmdir: removing directory, 'a/b/c'
rmdir: removing directory, 'a/b'
rmdir: removing directory, 'a'
`,
		Stderr: `rmdir: failed to remove directory 'a': Directory not empty
rmdir: failed to remove 'a/f': Not a directory
rmdir: failed to remove 'nope': No such file or directory
`,
		Status: 1,
	},
	{
		Name:   "rm",
		Script: `mkdir -p a/b e; touch a/b/f; ln -s a l; rm a; rm nope; rm -f nope a/b/f/x; rm -d a; rm -dv e; rm -r .; rm -rv l a//; rm -f; rm`,
		Stdout: `removed directory 'e'
removed 'l'
removed 'a/b/f'
removed directory 'a/b'
removed directory 'a/'
`,
		Stderr: `rm: cannot remove 'a': Is a directory
rm: cannot remove 'nope': No such file or directory
rm: cannot remove 'a': Directory not empty
rm: refusing to remove '.' or '..' directory: skipping '.'
rm: missing operand
Try 'rm --help' for more information.
`,
		Status: 1,
	},
	{
		Name:   "rm reports a failure once",
		Script: `mkdir -p a/b a/c; touch a/b/f; chmod 555 a/b; chmod 0 a/c; rm -rf a; echo $?; chmod 755 a/b; find a`,
		Stdout: "1\na\na/b\na/b/f\n",
		Stderr: "rm: cannot remove 'a/b/f': Permission denied\n",
	},
	{
		Name:   "rm asks",
		Script: `mkdir d; touch d/f; echo 1 >g; yes | rm -ri d; echo n | rm -i g; echo n | rm -I 1 2 3 4; rm -if nope; ls`,
		Stdout: "g\n",
		Stderr: `rm: descend into directory 'd'? rm: remove regular empty file 'd/f'? rm: remove directory 'd'? rm: remove regular file 'g'? rm: remove 4 arguments? `,
	},
	{
		Name:   "touch",
		Script: `touch -t 202001020304.05 a; touch -r a -d '+1 day' b; touch -ad @5 b; touch -c c; stat -c '%X %Y' a b; ls; touch -d never a; touch x/y`,
		Stdout: "1577934245 1577934245\n5 1578020645\na\nb\n",
		Stderr: `touch: invalid date format ‘never’
touch: cannot touch 'x/y': No such file or directory
`,
		Status: 1,
	},
	{
		Name:   "chmod",
		Script: `touch f; chmod -v u+x,g=u f; chmod -c 774 f; chmod -x f; stat -c %a f; chmod 666 f; chmod -w f; chmod 8 f; chmod 644; chmod 644 nope`,
		Stdout: "mode of 'f' changed from 0644 (rw-r--r--) to 0774 (rwxrwxr--)\n664\n",
		Stderr: `chmod: f: new permissions are r--rw-rw-, not r--r--r--
chmod: invalid mode: ‘8’
Try 'chmod --help' for more information.
chmod: missing operand after ‘644’
Try 'chmod --help' for more information.
chmod: cannot access 'nope': No such file or directory
`,
		Status: 1,
	},
	{
		Name:   "chmod of a tree",
		Script: `mkdir -p a/b; touch a/f out; ln -s ../out a/l; chmod -R go= a; chmod -R g+rX a; chmod --reference=a/f a/b; stat -c '%n %a' a a/b a/f out; chmod 755 a/b`,
		Stdout: "a 750\na/b 640\na/f 640\nout 644\n",
	},
	{
		Name:   "set-ID bits",
		Script: `cd "$(mktemp -d)"; touch f; mkdir -m 2750 d; chmod 4751 f; chmod 755 d; cp f g; cp -p f h; stat -c '%n %A' *; rm -r "$PWD"`,
		Stdout: "d drwxr-sr-x\nf -rwsr-x--x\ng -rwxr-x--x\nh -rwsr-x--x\n",
	},
	{
		Name:   "chown",
		Script: `touch f; chown "$(id -u):$(id -g)" f; chown root f; chgrp root f; chown no-such-user f; chgrp no-such-group f; chown : nope`,
		Stderr: `chown: changing ownership of 'f': Operation not permitted
chgrp: changing group of 'f': Operation not permitted
chown: invalid user: ‘no-such-user’
chgrp: invalid group: ‘no-such-group’
chown: cannot access 'nope': No such file or directory
`,
		Status: 1,
	},
	{
		Name:   "truncate",
		Script: `for s in 10 +1K -24 '<500' '>600' /256 %1KB; do truncate -s "$s" f; stat -c %s f; done; truncate -r f -s +1 g; truncate -cs 1 h; stat -c '%n %s' *; truncate -s x f`,
		Stdout: "10\n1034\n1010\n500\n600\n512\n1000\nf 1000\ng 1001\n",
		Stderr: "truncate: Invalid number: ‘x’\n",
		Status: 1,
	},
	{
		Name:   "mkfifo",
		Script: `cd "$(mktemp -d)"; mkfifo -m 600 p; mkfifo p; cp -a p q; ls -F; stat -c %A q; echo hi >p & cat p; rm p q; rmdir "$PWD"`,
		Stdout: "p|\nq|\nprw-------\nhi\n",
		Stderr: "mkfifo: cannot create fifo 'p': File exists\n",
	},
	{
		Name:   "mktemp",
		Script: `mktemp aXXX.txt | wc -c; d=$(mktemp -d -p .); stat -c %a a???.txt "$d"; mktemp -u bXXX >/dev/null; ls | wc -l; mktemp XX; mktemp no/XXX; mktemp -t a/XXX`,
		Stdout: "9\n600\n700\n2\n",
		Stderr: `mktemp: too few X's in template ‘XX’
mktemp: failed to create file via template ‘no/XXX’: No such file or directory
mktemp: invalid template, ‘a/XXX’, contains directory separator
`,
		Status: 1,
	},
	{
		Name:   "basename and dirname",
		Script: `basename a/b.c/ .c; basename .c .c; basename //; basename -s .c a.c x/b.c; dirname a/b// a / //a a//b ''; basename a b c`,
		Stdout: "b\n.c\n/\na\nb\na\n.\n/\n/\na\n.\n",
		Stderr: `basename: extra operand ‘c’
Try 'basename --help' for more information.
`,
		Status: 1,
	},
	{
		Name:   "readlink",
		Script: `mkdir d; ln -s d l; ln -s l/new m; ln -s o o; { readlink m d; readlink -f m; readlink -ev m; readlink -fv m/x o; readlink -m m/x/../y; } | sed "s|$(pwd -P)||"`,
		Stdout: "l/new\n/d/new\n/d/new/y\n",
		Stderr: `readlink: m: No such file or directory
readlink: m/x: No such file or directory
readlink: o: Too many levels of symbolic links
`,
	},
	{
		Name:   "realpath",
		Script: `mkdir -p a/b c; touch f; ln -s a/b l; r() { realpath --relative-to=. "$@"; }; r l/.. l/x .; r -L l/..; r -s l no/x no/..; r f/ x/y; realpath --relative-to=l c; realpath --relative-base=a l /`,
		Stdout: "a\na/b/x\n.\n.\nl\nno/x\n../../c\nb\n/\n",
		Stderr: `realpath: no/..: No such file or directory
realpath: f/: Not a directory
realpath: x/y: No such file or directory
`,
	},
	{Name: "touch standard output", Script: `touch -d 2001-02-03 - >f; date -r f +%F; touch - | cat; ls`,
		Stdout: "2001-02-03\nf\n"},
}

func TestChange(t *testing.T) { shelltest.Run(t, changeCases) }

func TestChangeInBash(t *testing.T) { shelltest.Confirm(t, changeCases) }
