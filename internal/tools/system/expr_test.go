package system_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var exprCases = []shelltest.Case{
	{Name: "arithmetic", Script: `expr 1 + 2 \* 3 - -7 / 2 % 2; expr \( 1 + 2 \) \* 99999999999999999999; expr 3 - 3`,
		Stdout: "8\n299999999999999999997\n0\n",
		Status: 1},
	{Name: "comparison is numeric only for integers", Script: `expr 10 \> 9; expr 10 \> 9a; expr 01 = 1; expr a != b; expr a \<= a`,
		Stdout: "1\n0\n1\n1\n1\n"},
	{Name: "logic skips what it does not need", Script: `expr 1 \| 1 / 0; expr 0 \& 1 / 0; expr '' \| ''; expr 007 \& 1; expr -0`,
		Stdout: "1\n0\n0\n007\n-0\n",
		Status: 1},
	{Name: "strings", Script: `expr length héé; expr substr héllo 2 3; expr index hello ol; expr + length; expr substr abc 0 1`,
		Stdout: "3\néll\n3\nlength\n\n",
		Status: 1},
	{Name: "matching is anchored", Script: `expr abc : 'a.'; expr abc : b; expr a.txt : '\(.*\)\.txt'; expr match aab 'a\{2\}'; expr ab : 'a\(x\)*'`,
		Stdout: "2\n0\na\n2\n\n",
		Status: 1},
	{Name: "errors", Script: `expr 1 +; expr 1 2; expr \( 1; expr \); expr a + 1; expr 1 / 0; expr a : '\('`,
		Stderr: "expr: syntax error: missing argument after ‘+’\nexpr: syntax error: unexpected argument ‘2’\nexpr: syntax error: expecting ')' after ‘1’\nexpr: syntax error: unexpected ')'\nexpr: non-integer argument\nexpr: division by zero\nexpr: Unmatched ( or \\(\n",
		Status: 2},
}

func TestExpr(t *testing.T) { shelltest.Run(t, exprCases) }

func TestExprInBash(t *testing.T) { shelltest.Confirm(t, exprCases) }
