package shell_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var redirectionCases = []shelltest.Case{
	{Name: "moving a descriptor", Script: "exec 3>f; echo a >&3-; echo b >&3; : 66>&3-; echo c >&3; cat f",
		Stdout: "a\nb\n", Stderr: "bash: line 1: 3: Bad file descriptor\n"},
	{Name: "order", Script: "f() { echo o; echo e >&2; }; f 2>&1 >a | cat; f &>b; cat a b",
		Stdout: "e\no\no\ne\n"},
	{Name: "shared offset", Script: `printf '1\n2\n3\n' >f; { read a; head -n1; cat; } <f`,
		Stdout: "2\n3\n"},
	{Name: "named descriptors", Script: "exec {w}>f; echo a >&$w; exec {w}>&-; cat f; echo $((w >= 10)); echo b >&$w",
		Stdout: "a\n1\n", Stderr: "bash: line 1: $w: Bad file descriptor\n", Status: 1},
	{Name: "read and write", Script: "echo abc >f; exec 3<>f; printf X >&3; cat f",
		Stdout: "Xbc\n"},
	{Name: "here-documents", Script: `v=1; cat <<E; cat <<-'F'; cat <<<"$v"
$v \$v $(echo c) "q"
E
	$v
	F`,
		Stdout: "1 $v c \"q\"\n$v\n1\n"},
	{Name: "unterminated here-document", Script: "cat <<E\ntext",
		Stdout: "text\n", Stderr: "bash: line 2: warning: here-document at line 1 delimited by end-of-file (wanted `E')\n"},
	{Name: "noclobber", Script: "set -C; echo a >f; echo b >f; echo c >|f; cat f",
		Stdout: "c\n", Stderr: "bash: line 1: f: cannot overwrite existing file\n"},
	{Name: "failures", Script: "cat <none; v='a b'; echo >$v; echo x >/dev/full; { echo no; } >none/f; echo $?",
		Stdout: "1\n", Stderr: "bash: line 1: none: No such file or directory\nbash: line 1: $v: ambiguous redirect\nbash: line 1: echo: write error: No space left on device\nbash: line 1: none/f: No such file or directory\n"},
	{Name: "process substitution", Script: "cat <(echo a) <(echo b); echo $(echo c > >(tr c C)); exec 3< <(echo d); cat <&3",
		Stdout: "a\nb\nC\nd\n"},
	{Name: "FIFO", NotOnHost: "FIFOs are not made on the host", Script: "mkfifo p; echo through >p & cat p; wait",
		Stdout: "through\n"},
	{Name: "a program's redirections are expanded in its process", Script: `i=0; cat <<<$((i++)); echo $i; cat <<<$((1/0)); echo $?; cat {v}</dev/null; echo "[$v]"`,
		Stdout: "0\n0\n1\n[]\n", AnyStderr: true},
	{Name: "noclobber and a dangling link", Script: "set -C; ln -s no l; echo x >l; echo $?",
		Stdout: "1\n", AnyStderr: true},
	{Name: "descriptor limit", Script: "ulimit -n 8; exec 9>f; echo $?; exec 7>f; echo $?",
		Stdout: "1\n0\n", AnyStderr: true},
	{Name: "coprocess descriptors stay out of jobs", Script: `coproc cat; { while [ ! -e stop ]; do sleep 0.01; done; } & eval "exec ${COPROC[1]}>&-"; wait $COPROC_PID; touch stop; wait; echo ${COPROC-unset}`,
		Stdout: "unset\n"},
	{Name: "a subshell's redirections are expanded in it", Script: "i=0; (echo a) >$((i++)); echo $i; (:) >${u?} || echo failed; (trap 'echo t' EXIT) >f; cat f",
		Stdout: "0\nfailed\nt\n", AnyStderr: true},
	{Name: "POSIX targets are not globbed", Script: "set -o posix; touch ab; echo x >a*; ls",
		Stdout: "a*\nab\n"},
}

func TestRedirection(t *testing.T)       { shelltest.Run(t, redirectionCases) }
func TestRedirectionInBash(t *testing.T) { shelltest.Confirm(t, redirectionCases) }
