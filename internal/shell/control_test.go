package shell_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var controlCases = []shelltest.Case{
	{Name: "loops", Script: "for i in 1 2 3; do for j in a b; do [ $i = 2 ] && continue 2; [ $i = 3 ] && break 2; echo $i$j; done; done; n=0; until ((n++ == 2)); do echo $n; done",
		Stdout: "1a\n1b\n1\n2\n"},
	{Name: "break in a substitution", Script: `for i in 1 2; do v=$(break; echo no); echo "$i$v"; done`,
		Stdout: "1\n2\n"},
	{Name: "case fall-through", Script: "for v in a b c; do case $v in a) echo 1;& b) echo 2;;& [a-c]) echo 3;; *) echo 4;; esac; done",
		Stdout: "1\n2\n3\n2\n3\n3\n"},
	{Name: "select", Script: `select v in a b; do echo "$v/$REPLY"; done <<<$'2\nx'`,
		Stdout: "b/2\n/x\n\n", Stderr: "1) a\n2) b\n#? #? #? ", Status: 1},
	{Name: "conditions", Script: `[[ abc == a* && ! abc == "a*" && 10 -gt 9 && b > a ]] && echo y; [ 1 -lt x ]; echo $?; [ ! a = b -a \( -n x \) ]; echo $?`,
		Stdout: "y\n2\n0\n", Stderr: "bash: line 1: [: x: integer expression expected\n"},
	{Name: "regex groups", Script: `[[ k=v1 =~ ^([a-z])=(x)?(.*)$ ]]; declare -p BASH_REMATCH; [[ axb =~ "a.b" ]]; echo $?; r='('; [[ a =~ $r ]]; echo $?`,
		Stdout: "declare -a BASH_REMATCH=([0]=\"k=v1\" [1]=\"k\" [2]=\"\" [3]=\"v1\")\n1\n2\n"},
	{Name: "errexit exemptions", Script: "set -e; false && :; ! true; if false; then :; fi; f() { false; echo on; }; f || :; v=$(false; echo sub); echo $v; (exit 4); echo no",
		Stdout: "on\nsub\n", Status: 4},
	{Name: "errexit set under !", Script: "f() { set -e; false; echo no; }; ! f; echo no",
		Status: 1},
	{Name: "pipefail", Script: "set -o pipefail; (exit 2) | (exit 3) | true; echo $? ${PIPESTATUS[@]}",
		Stdout: "3 2 3 0\n"},
	{Name: "lastpipe", Script: "shopt -s lastpipe; echo x | read v; echo $v",
		Stdout: "x\n"},
	{Name: "an endless writer is stopped", Script: "while echo y; do :; done | head -n1; echo ${PIPESTATUS[@]}",
		Stdout: "y\n141 0\n"},
	{Name: "a busy stage lets the next one run", Script: "{ until [ -e made ]; do :; done; echo seen >&2; } | touch made",
		Stderr: "seen\n"},
	{Name: "ERR trap", Script: "trap 'echo err $?' ERR; f() { false; return 3; }; f; false || :; set -E; f; false & wait",
		Stdout: "err 3\nerr 1\nerr 3\n"},
	{Name: "EXIT trap keeps the status", Script: "trap 'echo bye $?; true' EXIT; (trap 'echo sub' EXIT; :); exit 5",
		Stdout: "sub\nbye 5\n", Status: 5},
	{Name: "DEBUG trap", Script: `trap 'echo "> $BASH_COMMAND"' DEBUG; v=1; for ((i=0; i<1; i++)); do :; done`,
		Stdout: "> v=1\n> ((i=0))\n> ((i<1))\n> :\n> ((i++))\n> ((i<1))\n"},
	{Name: "RETURN trap", Script: "f() { trap 'echo back' RETURN; echo in; }; f",
		Stdout: "in\nback\n"},
	{Name: "signals", Script: "trap 'echo got' USR1; kill -USR1 $$; (trap 'echo clean' EXIT; kill $BASHPID; echo no); echo $?",
		Stdout: "got\nclean\n143\n", AnyStderr: true},
	{Name: "jobs", Script: "sleep 9 & jobs; kill %1; wait $!; echo $?; (exit 3) & wait -n; echo $?; wait 1; echo $?",
		Stdout: "[1]+  Running                 sleep 9 &\n143\n3\n127\n", AnyStderr: true},
	{Name: "coprocess", Script: `coproc C { read v; echo "<$v>"; read; }; echo hi >&${C[1]}; read r <&${C[0]}; echo $r; echo >&${C[1]}`,
		Stdout: "<hi>\n"},
	{Name: "aliases", Script: "shopt -s expand_aliases; alias say='echo said ' w=word\nsay w",
		Stdout: "said word\n"},
	{Name: "eval and source", Script: "echo 'echo $1 $#; return 4; echo no' >s; set -- a b; . ./s x; echo $? $1; eval 'v=1; echo $v'; eval 'if'; echo $?",
		Stdout: "x 1\n4 a\n1\n2\n", Stderr: "bash: eval: line 2: syntax error: unexpected end of file\n"},
	{Name: "scripts by path", Script: `printf '#!/usr/bin/env bash\necho $0 $1\n' >a; echo 'echo plain' >b; printf '#!/bin/sed s/^#.*/x/\n' >c; chmod +x a b c; ./a 1; ./b; ./c`,
		Stdout: "./a 1\nplain\nx\n"},
	{Name: "what cannot run", Script: "touch n; mkdir d; for c in ./n ./d ./none none; do $c; echo $?; done",
		Stdout: "126\n126\n127\n127\n", Stderr: "bash: line 1: ./n: Permission denied\nbash: line 1: ./d: Is a directory\nbash: line 1: ./none: No such file or directory\nbash: line 1: none: command not found\n"},
	{Name: "a script on standard input shares it", Script: `printf 'read v\nhello\necho $v\n' | bash`,
		Stdout: "hello\n"},
	{Name: "trace", Script: `set -x; v='a b'; echo "$v" $'x\ty' >/dev/null; ((1 + 1)); declare -a z=(1); [[ $v == a* ]]; : $(true)`,
		Stderr: "+ v='a b'\n+ echo 'a b' 'x\ty'\n+ (( 1 + 1 ))\n+ z=('1')\n+ declare -a z\n+ [[ a b == a* ]]\n++ true\n+ :\n"},
}

func TestControl(t *testing.T)       { shelltest.Run(t, controlCases) }
func TestControlInBash(t *testing.T) { shelltest.Confirm(t, controlCases) }
