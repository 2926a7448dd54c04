package find_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var findCases = []shelltest.Case{
	{
		Name:   "names and paths",
		Script: `mkdir -p a/b; touch a/F.go a/b/g.go .h; find . -name '*.go' | sort; find a/ -iname 'f*'; find . -name '*h'; find . -path '*/b/*'; find a/ -name a`,
		Stdout: "./a/F.go\n./a/b/g.go\na/F.go\n./.h\n./a/b/g.go\na/\n",
	},
	{
		Name:   "precedence",
		Script: `touch a b c; find . -name a -o -name b -print; find . \( -name a -o -name b \) ! -name a; find a -false , -print; find a ! ! -true`,
		Stdout: "./b\n./b\na\na\n",
	},
	{
		Name:   "pruning and depth",
		Script: `mkdir -p a/b/c n; touch n/f; find . -name n -prune -o -print | sort; find a -depth; find a -mindepth 1 -maxdepth 1; find a -depth -maxdepth 1`,
		Stdout: ".\n./a\n./a/b\n./a/b/c\na/b/c\na/b\na\na/b\na/b\na\n",
	},
	{
		Name:   "quitting",
		Script: `mkdir -p a/b; find a a -print -quit; find a -quit; find a -exec echo {} + -quit`,
		Stdout: "a\na\n",
	},
	{
		Name:   "types and links",
		Script: `mkdir d; touch f; ln -s f l; ln -s nope x; for t in '-type f,d' '-type l' '-xtype l' '-xtype f' '-lname no*'; do find * $t | xargs; done; find -L * -type l`,
		Stdout: "d f\nl x\nx\nf l\nx\nx\n",
	},
	{
		Name:   "a loop",
		Script: `mkdir a; ln -s . a/l; find -L a`,
		Stdout: "a\n",
		Stderr: `find: File system loop detected; ‘a/l’ is part of the same file system loop as ‘a’.
`,
		Status: 1,
	},
	{
		Name:   "sizes round up",
		Script: `: >a; echo >b; head -c 1025 /dev/zero >c; for s in -1k 1k +1k 3 1c -2M; do find * -size $s | xargs; done; mkdir d; find * -empty`,
		Stdout: "a\nb\nc\nc\nb\na b c\na\nd\n",
	},
	{
		Name:   "ages",
		Script: `touch -d '30 hours ago' a; touch -d '90 seconds ago' b; touch -d '3 days ago' c; for t in '-mtime 1' '-mtime -1' '-mtime +1' '-mtime +0' '-mmin 2' '-mmin -2' '-mmin +1' '-newer a'; do find * $t | xargs; done; find * ! -newermt '2 days ago'`,
		Stdout: "a\nb\nc\na c\nb\nb\na b c\nb\nc\n",
	},
	{
		Name:   "permissions",
		Script: `touch a b c; chmod 755 a; chmod 600 b; for p in 644 -644 /111 -u+x u=rw /go=r; do find * -perm $p | xargs; done; find * -executable`,
		Stdout: "c\na c\na\na\nb\na c\na\n",
	},
	{
		Name:   "identity",
		Script: `touch a c; ln a b; find * -samefile a -links 2 -user "$(id -u)" -inum "$(stat -c %i a)"`,
		Stdout: "a\nb\n",
	},
	{
		Name:   "regular expressions",
		Script: `touch a1 ab b22; find . -regex '.*[0-9]+' | sort; find . -regex 'a.'; find . -regextype posix-extended -iregex '\./(B2{2}|AB)' | sort`,
		Stdout: "./a1\n./b22\n./ab\n./b22\n",
	},
	{
		Name:   "printf",
		Script: `mkdir d; printf abc >d/f; ln -s f d/l; touch -d @86400.5 d/f; find d/ -name f -printf '%p|%f|%h|%P|%H|%-3s|%#m|%M|%02d|%y|%T@|%TY|%T+|%t|%%\101\n'; find d/l -printf '%l %y%Y\n\cignored'`,
		Stdout: `d/f|f|d|f|d/|3  |0644|-rw-r--r--|01|f|86400.5000000000|1970|1970-01-02+00:00:00.5000000000|Fri Jan  2 00:00:00.5000000000 1970|%A
f lf
`,
	},
	{
		Name:   "printf warnings",
		Script: `find . -printf '%z\q\n'`,
		Stdout: "%z\\q\n",
		Stderr: "find: warning: unrecognized format directive `%z'\n" +
			"find: warning: unrecognized escape `\\q'\n",
	},
	{
		Name:   "output files",
		Script: `touch a; find a -fprint x -fprintf x '%y\n' -fprint0 y; cat x; tr '\0' . <y`,
		Stdout: "a\nf\na.",
	},
	{
		Name:   "ls",
		Script: `touch -d 2020-01-02 'a b'; find 'a b' -ls | grep -o 'Jan.*'`,
		Stdout: "Jan  2  2020 a\\ b\n",
	},
	{
		Name:   "exec",
		Script: `touch a b; find a b -exec echo x{}y{} \; ; find a b -exec echo + {} +; find a b -exec test {} = b \; -print; find a -exec nope \; ; echo $?; find a -exec false {} +`,
		Stdout: "xaya\nxbyb\n+ a b\nb\n0\n",
		Stderr: "find: ‘nope’: No such file or directory\n",
		Status: 1,
	},
	{
		Name:   "execdir and ok",
		Script: `mkdir d; touch d/a d/b; find d/a -execdir ls {} \; ; find d -type f -execdir sh -c 'echo $#' - {} +; printf 'n\ny\n' | find d/a d/b -ok echo {} \;`,
		Stdout: "./a\n2\nd/b\n",
		Stderr: "< echo ... d/a > ? < echo ... d/b > ? ",
	},
	{
		Name:   "long lists are split",
		Script: `mkdir d; cd d; seq -f '%0200g' 1000 | xargs touch; find . -type f -exec sh -c 'echo $#' - {} + | wc -l`,
		Stdout: "2\n",
	},
	{
		Name:   "delete",
		Script: `mkdir -p a/b c; touch a/b/f c/g; find . -name f -delete; find . -type d -empty -delete; find c -maxdepth 0 -delete; find . | sort`,
		Stdout: ".\n./c\n./c/g\n",
		Stderr: "find: cannot delete ‘c’: Directory not empty\n",
	},
	{
		Name:   "roots from a file",
		Script: `touch a b; printf 'a\0b\0' | find -files0-from -`,
		Stdout: "a\nb\n",
	},
	{
		Name:   "unreachable files",
		Script: `mkdir a; chmod 0 a; find a nope; echo $?; chmod 755 a`,
		Stdout: "a\n1\n",
		Stderr: "find: ‘a’: Permission denied\nfind: ‘nope’: No such file or directory\n",
	},
	{
		Name:   "bad expressions",
		Script: `for e in -foo -name '-name a b' '( -true' '-true )' '( )' '-o -true' '-true -o' '-type x' '-size 1x' '-mtime x' '-maxdepth x' '-perm 9' '-exec echo'; do find . $e; done`,
		Stderr: "find: unknown predicate `-foo'\n" +
			"find: missing argument to `-name'\n" +
			"find: paths must precede expression: `b'\n" +
			"find: invalid expression; I was expecting to find a ')' somewhere but did not see one.\n" +
			"find: you have too many ')'\n" +
			"find: invalid expression; empty parentheses are not allowed.\n" +
			"find: invalid expression; you have used a binary operator '-o' with nothing before it.\n" +
			"find: expected an expression after '-o'\n" +
			"find: Unknown argument to -type: x\n" +
			"find: invalid -size type `x'\n" +
			"find: invalid argument `x' to `-mtime'\n" +
			"find: Expected a positive decimal integer argument to -maxdepth, but got ‘x’\n" +
			"find: invalid mode ‘9’\n" +
			"find: missing argument to `-exec'\n",
		Status: 1,
	},
}

func TestFind(t *testing.T) { shelltest.Run(t, findCases) }

func TestFindInBash(t *testing.T) { shelltest.Confirm(t, findCases) }
