package shell_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var builtinsCases = []shelltest.Case{
	{Name: "read fields", Script: `IFS=: read a b <<<'x:y:'; echo "$a|$b"; IFS=: read a b <<<'x:y::'; echo "$a|$b"; read a b <<<' p\ q  r s '; echo "$a|$b"`,
		Stdout: "x|y\nx|y::\np q|r s\n"},
	{Name: "read counts characters", Script: `read -n2 v <<<'é€x'; echo $v; read -N3 v <<<$'a\nbc'; echo "$v"; read -rd, -a a <<<'1 2\,3'; echo ${a[@]}`,
		Stdout: "é€\na\nb\n1 2\\\n"},
	{Name: "read at the end and with a timeout", NotOnHost: "FIFOs are not made on the host", Script: "printf x | { read v; echo $? $v; }; mkfifo p; read -t 0.01 <>p; echo $?",
		Stdout: "1 x\n142\n"},
	{Name: "mapfile", Script: "mapfile -t -s1 -n2 a < <(seq 5); mapfile -O2 -d, a <<<'x,'; declare -p a",
		Stdout: "declare -a a=([0]=\"2\" [1]=\"3\" [2]=\"x,\" [3]=$'\\n')\n"},
	{Name: "echo", Script: `echo -n a; echo -e 'b\tc\cd'; echo -x -- '\n'`,
		Stdout: "ab\tc-x -- \\n\n"},
	{Name: "printf to a variable", Script: "printf -v 'a[1]' '%03d|' 1 2; echo ${a[1]}",
		Stdout: "001|002|\n"},
	{Name: "getopts", Script: `set -- -ab1 -c -b; while getopts ab: o; do echo "$o ${OPTARG-} $OPTIND"; done; OPTIND=1; getopts :x o -y; echo $o $OPTARG`,
		Stdout: "a  1\nb 1 2\n?  3\n?  4\n? y\n", Stderr: "bash: illegal option -- c\nbash: option requires an argument -- b\n"},
	{Name: "cd through a link", Script: `mkdir -p a/b; ln -s a/b l; top=$PWD; cd l; echo ${PWD#$top}; cd ..; echo "[${PWD#$top}]"; cd -P l; echo ${PWD#$top}; cd none`,
		Stdout: "/l\n[]\n/a/b\n", Stderr: "bash: line 1: cd: none: No such file or directory\n", Status: 1},
	{Name: "directory stack", Script: "cd /; pushd /usr; pushd /tmp; pushd +1; popd; dirs -v; popd; popd",
		Stdout: "/usr /\n/tmp /usr /\n/usr / /tmp\n/ /tmp\n 0  /\n 1  /tmp\n/tmp\n", Stderr: "bash: line 1: popd: directory stack empty\n", Status: 1},
	{Name: "type and command", Script: "f() { echo a; }; type f cd if; type -t cat; command -v f cat none; echo() { :; }; command echo b; builtin echo c",
		Stdout: "f is a function\nf () \n{ \n    echo a\n}\ncd is a shell builtin\nif is a shell keyword\nfile\nf\n/usr/bin/cat\nb\nc\n"},
	{Name: "command -p ignores PATH", Script: "echo 'echo no' >own; chmod +x own; PATH=.; command -p own",
		Stderr: "bash: line 1: own: command not found\n", Status: 127},
	{Name: "shift", Script: "set -- a b c; shift 2; echo $@; shift 2; echo $? $#",
		Stdout: "c\n1 1\n"},
	{Name: "set and shopt", Script: "shopt -s extglob; shopt -p extglob; shopt -q dotglob; echo $?; set -o pipefail; set +o | grep pipefail; set -o none",
		Stdout: "shopt -s extglob\n1\nset -o pipefail\n", Stderr: "bash: line 1: set: none: invalid option name\n", Status: 2},
	{Name: "umask", Script: "umask 027; umask -S; umask g-rx; umask; touch f; stat -c %a f",
		Stdout: "u=rwx,g=rx,o=\n0077\n600\n"},
	{Name: "compgen", Script: "fa() { :; }; compgen -W 'ab ac b' a; compgen -A function",
		Stdout: "ab\nac\nfa\n"},
	{Name: "kill -l", Script: "kill -l 143 INT",
		Stdout: "TERM\n2\n"},
	{Name: "getopts with a local OPTIND", Script: "f() { local OPTIND; getopts ab o -ab; echo $o; }; set -- -xy; getopts xy o; f; f; getopts xy o; echo $o",
		Stdout: "a\na\ny\n"},
	{Name: "set checks its letters first", Script: "set -e -z; echo $? $-",
		Stdout: "2 hBc\n", AnyStderr: true},
	{Name: "command shields a POSIX shell", Script: "set -o posix; command set -z; echo $?; readonly r=1; readonly -p | grep ' r='",
		Stdout: "2\nreadonly r=\"1\"\n", AnyStderr: true},
	{Name: "checkhash", Script: "mkdir a b; echo 'echo a' >a/c; echo 'echo b' >b/c; chmod +x ?/c; PATH=a:b:$PATH; shopt -s checkhash; c; rm a/c; c",
		Stdout: "a\nb\n"},
	{Name: "cd out of a removed directory", Script: "mkdir d; cd d; rmdir ../d; pwd -P; echo $?; cd ..; echo $?; cd //; cd usr; pwd",
		Stdout: "1\n0\n//usr\n", AnyStderr: true},
	{Name: "editing the directory stack", Script: "cd /; pushd /usr; DIRSTACK[1]=/tmp; pushd -n; dirs",
		Stdout: "/usr /\n/usr /tmp\n"},
	{Name: "several limits at once", Script: "ulimit -t 500 -c 0; ulimit -t; ulimit -Ht 1; echo $?; ulimit -St soft; echo $?",
		Stdout: "500\n1\n0\n", AnyStderr: true},
	{Name: "kill with an attached signal", Script: "sleep 5 & kill -sKILL $!; wait $!; echo $?",
		Stdout: "137\n", AnyStderr: true},
	{Name: "quoting of aliases", Script: `alias -- -x="'"; alias`,
		Stdout: "alias -- -x=\\'\n"},
	{Name: "options of a child shell", Script: "echo 'echo rc' >rc; bash -rcfile rc -i -c 'echo $PS2'; bash -norc -c 'echo $-'; :",
		Stdout: "rc\n>\nhBc\n", AnyStderr: true},
	{Name: "what ends a POSIX shell", Script: "set -o posix; (export 1a=b; echo on); (unset -z; echo no); (f-g() { :; }; echo no); (for 1 in a; do :; done; echo no); echo $?",
		Stdout: "on\n2\n", AnyStderr: true},
	{Name: "write errors", Script: "type echo >/dev/full; echo $?; ulimit -a >/dev/full; echo $?",
		Stdout: "1\n1\n", AnyStderr: true},
}

func TestBuiltins(t *testing.T)       { shelltest.Run(t, builtinsCases) }
func TestBuiltinsInBash(t *testing.T) { shelltest.Confirm(t, builtinsCases) }
