package shell_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var arithmeticCases = []shelltest.Case{
	{Name: "precedence", Script: "echo $((1+2*3)) $((-2**2)) $((2**3**2)) $((7/2)) $((-7%3)) $((1<2==1)) $((6&3|8^1)) $((0?1:2?3:4)) $((!0+~0))",
		Stdout: "7 4 512 3 -1 1 11 3 0\n"},
	{Name: "wrapping", Script: "echo $((9223372036854775807+1)) $((1<<64)) $((-9223372036854775808/-1))",
		Stdout: "-9223372036854775808 1 -9223372036854775808\n"},
	{Name: "bases", Script: "echo $((0x1F)) $((017)) $((2#101)) $((36#Z)) $((64#_)); m=09; echo $((10#$m))",
		Stdout: "31 15 5 35 63\n9\n"},
	{Name: "assignment", Script: "x=1; echo $((x+=2, x<<=1, x++ + ++x)) $x; ((0 && x++, 1 || x++)); echo $x",
		Stdout: "14 8\n8\n"},
	{Name: "values are expressions", Script: "f='a*2'; a=4; op=+; echo $((f+1)) $(($f+1)) $((a $op 1)); n=-1; echo $((3-$n)) $((2*$n))",
		Stdout: "9 9 5\n4 -2\n"},
	{Name: "element is evaluated once", Script: "i=0; a=(5 5); ((a[i++]+=2)); echo ${a[@]} $i",
		Stdout: "7 5 1\n"},
	{Name: "any key in a subscript", Script: `declare -A m; k="x] it's"; ((m[$k]++, m[$k]+=2)); echo "${m[$k]}"`,
		Stdout: "3\n"},
	{Name: "long chain", Script: "echo $(($(seq -s+ 20000)))",
		Stdout: "200010000\n"},
	{Name: "errors", Script: "echo $((1/0))\necho $((08))\necho $((1 +))\n((2 3)); echo $?; let 1=2; echo $?",
		Stdout: "1\n1\n", Stderr: "bash: line 1: 1/0: division by 0 (error token is \"0\")\nbash: line 2: 08: value too great for base (error token is \"08\")\nbash: line 3: 1 +: syntax error: operand expected (error token is \"+\")\nbash: line 4: ((: 2 3: syntax error in expression (error token is \"3\")\nbash: line 4: let: 1=2: attempted assignment to non-variable (error token is \"=2\")\n"},
	{Name: "an error in a subscript ends the script", Script: "a[1+]=x\necho no",
		Stderr: "bash: line 1: 1+: syntax error: operand expected (error token is \"+\")\n", Status: 1},
	{Name: "integer attribute", Script: "declare -i n=2*3; n+=4; echo $n",
		Stdout: "10\n"},
	{Name: "recursion limit", Script: "a=b b=a; echo $((a))",
		Stderr: "bash: line 1: b: expression recursion level exceeded (error token is \"b\")\n", Status: 1},
	{Name: "seeded RANDOM", Script: "RANDOM=7; echo $RANDOM $RANDOM",
		Stdout: "19344 26956\n"},
	{Name: "a faulty number ends the quoted text", Script: `(echo $((1 + 09 + 2))) 2>&1 | cut -d: -f3-`,
		Stdout: " 1 + 09: value too great for base (error token is \"09\")\n"},
}

func TestArithmetic(t *testing.T)       { shelltest.Run(t, arithmeticCases) }
func TestArithmeticInBash(t *testing.T) { shelltest.Confirm(t, arithmeticCases) }
