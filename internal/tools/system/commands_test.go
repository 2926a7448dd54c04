package system_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var commandsCases = []shelltest.Case{
	{Name: "env builds an environment", Script: `env -i A=1 B=2 A=3; env -i -0 X=y | tr '\0' '|'; A=1 env -u A printenv A; echo $?; env - A=b`,
		Stdout: "A=3\nB=2\nX=y|1\nA=b\n"},
	{Name: "env runs a command elsewhere", Script: `mkdir d; touch d/f; env -C d ls; env -C nope ls; echo $?; env nope; echo $?; env ./d; echo $?`,
		Stdout: "f\n125\n127\n126\n",
		Stderr: "env: cannot change directory to 'nope': No such file or directory\nenv: ‘nope’: No such file or directory\nenv: ‘./d’: Permission denied\n"},
	{Name: "env splits strings", Script: `V=val env -S'printf [%s] "a b" c\_d ${V} "" #no' last; env -S'-i A=1 B="x y"'; env -S'a "b'`,
		Stdout: "[a b][c][d][val][][last]A=1\nB=x y\n",
		Stderr: "env: no terminating quote in -S string\n",
		Status: 125},
	{Name: "printenv", Script: `A=1 B=2 printenv A nope B`,
		Stdout: "1\n2\n",
		Status: 1},
	{Name: "which", Script: `mkdir a b; touch a/t b/t b/u; chmod +x a/t b/t; PATH=$PWD/a:$PWD/b:$PATH; which t u | sed "s|$PWD||"; which -a t | wc -l; which nope`,
		Stdout: "/a/t\n2\n",
		Status: 1},
	{Name: "timeout passes a status on", Script: `timeout 5 sh -c 'exit 3'; echo $?; timeout 0 true; echo $?; timeout 1 nope; echo $?; timeout x true; echo $?`,
		Stdout: "3\n0\n127\n125\n",
		Stderr: "timeout: failed to run command ‘nope’: No such file or directory\ntimeout: invalid time interval ‘x’\nTry 'timeout --help' for more information.\n"},
	{Name: "timeout ends a command and its children", Script: `timeout .05 sleep 5; echo $?; timeout --preserve-status .05 sleep 5; echo $?; timeout .2 bash -c 'sleep 5; echo late'; echo $?`,
		Stdout: "124\n143\n124\n"},
	{Name: "timeout ends a busy loop", Script: `timeout -v .1 bash -c 'while :; do :; done'`,
		Stderr: "timeout: sending signal TERM to command ‘bash’\n",
		Status: 124},
	{Name: "timeout kills what ignores it", Script: `timeout -k .05 .3 bash -c 'trap "" TERM; sleep 5'; echo $?`,
		Stdout:    "137\n",
		AnyStderr: true},
	{Name: "sleep", Script: `sleep 0 .001 1e-3s 0.00001m; echo $?; sleep 1x; sleep`,
		Stdout: "0\n",
		Stderr: "sleep: invalid time interval ‘1x’\nTry 'sleep --help' for more information.\nsleep: missing operand\nTry 'sleep --help' for more information.\n",
		Status: 1},
	{Name: "wrappers", Script: `nohup echo a; nice -n 5 echo b; nice -3 echo c; stdbuf -oL echo d; nohup nope; echo $?; stdbuf echo; echo $?`,
		Stdout: "a\nb\nc\nd\n127\n125\n",
		Stderr: "nohup: failed to run command 'nope': No such file or directory\nstdbuf: you must specify a buffering mode option\nTry 'stdbuf --help' for more information.\n"},
	{Name: "time", Script: `env time -f '%x %C' sh -c 'exit 2'; env time -o log -p true; cut -d' ' -f1 log`,
		Stdout: "real\nuser\nsys\n",
		Stderr: "Command exited with non-zero status 2\n2 sh -c exit 2\n"},
	{Name: "ps takes options without a dash", Script: `ps axo pid,comm | head -1 | xargs; ps -p $$ u | head -1 | xargs; ps $$ | head -1 | xargs`,
		Stdout: "PID COMMAND\nUSER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND\nPID TTY STAT TIME COMMAND\n"},
	{Name: "ps and pgrep", Script: `sleep 7.25 & sleep .2; ps -o comm=,args= -p $! | tr -s ' '; test "$(pgrep -P $$ -x sleep)" = $! && pkill -P $$ -f '^sleep 7'; wait $! 2>/dev/null; echo $?; ps -p $! >/dev/null`,
		Stdout: "sleep sleep 7.25\n143\n",
		Status: 1},
	{Name: "identity", Script: `id -u root; id -gn root; groups root; id nonesuch; id -n; uname -s -o; OMP_NUM_THREADS=7 nproc --ignore=2`,
		Stdout: "0\nroot\nroot : root\nLinux GNU/Linux\n5\n",
		Stderr: "id: ‘nonesuch’: no such user\nid: cannot print only names or real IDs in default format\n"},
	{Name: "no terminal", Script: `tty; echo $?; echo a > f; less -R f; echo b | more; TERM=xterm clear`,
		Stdout: "not a tty\n1\na\nb\n\x1b[H\x1b[2J\x1b[3J"},
	{Name: "factor", Script: `factor 0 1 12 007 18446744073709551615 18446744030316425227 25326001; factor 340282366920938463463374607431768211455; echo ' 6 x	35' | factor`,
		Stdout: "0:\n1:\n12: 2 2 3\n7: 7\n18446744073709551615: 3 5 17 257 641 65537 6700417\n18446744030316425227: 18446744030316425227\n25326001: 2251 11251\n340282366920938463463374607431768211455: 3 5 17 257 641 65537 274177 6700417 67280421310721\n6: 2 3\n35: 5 7\n",
		Stderr: "factor: ‘x’ is not a valid positive integer\n",
		Status: 1},
	{Name: "getopt", Script: `getopt -o ab:c:: -l long:,opt::,lone -n me -- -ab1 -c -cx --opt --lon --long -b "it's" --lone=3 -z -- -a`,
		Stdout: " -a -b '1' -c '' -c 'x' --opt '' --long '-b' -- 'it'\\''s' '-a'\n",
		Stderr: "me: option '--lon' is ambiguous; possibilities: '--long' '--lone'\nme: option '--lone' doesn't allow an argument\nme: invalid option -- 'z'\n",
		Status: 1},
	{Name: "getopt modes", Script: `getopt ab: -a x -b y; getopt -o +a -- x -a; getopt -o -a -- x -a; getopt -a -o a -l all -- -al -a; getopt -s csh -o '' -- 'a b!'; getopt -T`,
		Stdout: " -a -b y -- x\n -- 'x' '-a'\n 'x' -a --\n --all -a --\n -- 'a'\\ 'b'\\!''\n",
		Status: 4},
}

func TestCommands(t *testing.T) { shelltest.Run(t, commandsCases) }

func TestCommandsInBash(t *testing.T) { shelltest.Confirm(t, commandsCases) }
