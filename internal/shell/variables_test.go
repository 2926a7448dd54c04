package shell_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var variablesCases = []shelltest.Case{
	{Name: "walking a long string both ways", Script: `s=$(printf "aé%.0s" {1..200})$'\xff'z; for i in 399 401 300 299 131 200 500; do printf "%s," "${s:i:1}"; done; s+=é; echo ${#s} ${s:402}`,
		Stdout: "é,z,a,é,é,a,,403 é\n"},
	{Name: "an array filled from the end", Script: `for ((i=300; i>0; i--)); do a[i]=$i; done; a+=(x); unset "a[2]"; echo ${#a[@]} ${a[@]:0:2} ${a[-1]}`,
		Stdout: "300 1 3 x\n"},
	{Name: "sparse arrays", Script: `a=(x [5]=y z); a[4000000000]=w; unset 'a[0]'; declare -p a; echo ${#a[@]} ${a[-1]} "${a[@]:6:1}"`,
		Stdout: "declare -a a=([5]=\"y\" [6]=\"z\" [4000000000]=\"w\")\n3 w z\n"},
	{Name: "array as a queue", Script: `q=(a b c); unset 'q[0]'; q+=(d); q=("${q[@]:2}"); declare -p q`,
		Stdout: "declare -a q=([0]=\"c\" [1]=\"d\")\n"},
	{Name: "empty subscript", Script: "a=(1); a[]=2\necho ${a[@]}",
		Stdout: "1\n", Stderr: "bash: line 1: a[]: bad array subscript\n"},
	{Name: "associative order", Script: "declare -A m=([one]=1 [two]=2 [three]=3 ['a b']=4); m[two]+=x; declare -p m",
		Stdout: "declare -A m=([two]=\"2x\" [three]=\"3\" [one]=\"1\" [\"a b\"]=\"4\" )\n"},
	{Name: "associative order after growth", Script: `declare -A m; for i in {1..2500}; do m[k$i]=; done; echo "${!m[@]}" | cksum`,
		Stdout: "2814102872 13893\n"},
	{Name: "keys and values in turn", Script: "v='x y'; declare -A m=(a $v b); declare -p m",
		Stdout: "declare -A m=([b]=\"\" [a]=\"x y\" )\n"},
	{Name: "dynamic scope", Script: "f() { local v=in; g; echo $v; }; g() { v=set; declare -g w=glob; }; v=out; f; echo $v $w",
		Stdout: "set\nout glob\n"},
	{Name: "unset of a local", Script: "f() { local v=1; unset v; echo ${v-none}; v=2; }; g() { local v=3; h; echo $v; }; h() { unset v; }; v=0; f; g; echo $v",
		Stdout: "none\n0\n0\n"},
	{Name: "assignments before a command", Script: "v=0; f() { echo $v; v=2; }; v=1 f; echo $v; v=3 w=$v printenv w; v=4 export v; echo $v",
		Stdout: "1\n0\n3\n4\n"},
	{Name: "a local takes over a temporary binding", Script: "drop() { unset v; }; f() { local v; echo $v; drop; echo $v; }; v=global; v=temporary f",
		Stdout: "temporary\nglobal\n"},
	{Name: "namerefs", Script: "f() { local -n r=$1; r+=(z); }; a=(y); f a; echo ${a[@]}; declare -n e='a[0]'; e=x; echo ${a[@]} ${!e}; unset -n e; echo ${e-gone}",
		Stdout: "y z\nx z a[0]\ngone\n"},
	{Name: "readonly", Script: "readonly r=1; r=2; echo same\nunset r; declare r=3; echo $r",
		Stdout: "1\n", Stderr: "bash: line 1: r: readonly variable\nbash: line 2: unset: r: cannot unset: readonly variable\nbash: line 2: declare: r: readonly variable\n"},
	{Name: "subshells copy", Script: "a=(1 2); declare -A m=([k]=v); f() { :; }; (a[0]=x; m[k]=y; unset -f f; cd /); echo ${a[@]} ${m[k]}; type -t f",
		Stdout: "1 2 v\nfunction\n"},
	{Name: "a job sees the values at its start", NotOnHost: "FIFOs are not made on the host", Script: "a=(old); mkfifo go; ( { read <go; echo ${a[0]}; } & ) >out; a[0]=new; echo >go; until [ -s out ]; do sleep 0.01; done; cat out",
		Stdout: "old\n"},
	{Name: "export", Script: "export a=1; b=2; f() { echo f$1; }; export -f f; bash -c 'echo $a ${b-none}; f 3'; export -n a; printenv a",
		Stdout: "1 none\nf3\n", Status: 1},
	{Name: "allexport", Script: "set -a; v=1; set +a; printenv v",
		Stdout: "1\n"},
	{Name: "call stack", Script: "f() { g; }; g() { echo ${FUNCNAME[@]} ${BASH_LINENO[@]} $LINENO; }\nf",
		Stdout: "g f 1 2 1\n"},
	{Name: "local options", Script: "f() { local -; set -f; echo $-; }; f; echo $-",
		Stdout: "fhBc\nhBc\n"},
}

func TestVariables(t *testing.T)       { shelltest.Run(t, variablesCases) }
func TestVariablesInBash(t *testing.T) { shelltest.Confirm(t, variablesCases) }
