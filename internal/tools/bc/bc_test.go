package bc_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var bcCases = []shelltest.Case{
	{Name: "scale of results", Script: `echo '1.50*2; 1.5^3; 5.5%2; 7/2; scale=3; 7/2; -1/3; 5%3; 2^-2; sqrt(2); sqrt(1.00); 1.0-1' | bc`,
		Stdout: "3.00\n3.3\n1.5\n3\n3.500\n-.333\n.002\n.250\n1.414\n1\n0\n"},
	{Name: "precedence", Script: `echo '-2^2; 2^3^2; !1+1; x=3<4; x; 1<2<3; 0||2; 2&&0; (y=5); 2*z=3; z' | bc`,
		Stdout: "4\n512\n0\n1\n3\n1\n1\n0\n5\n6\n3\n"},
	{Name: "variables", Script: `echo 'x=1; x++; ++x; x*=2; x; a[1.7]=4; a[1]--; a[1]; last; .; length(.001); length(120.5); scale(1.10)' | bc`,
		Stdout: "1\n3\n6\n4\n3\n3\n3\n3\n4\n2\n"},
	{Name: "bases", Script: `echo 'obase=16; 255.5; obase=2; .1; obase=17; 100.55; obase=1000; -1234567; obase=10; ibase=16; FF.8; ibase=2; 19; A' | bc`,
		Stdout: "FF.8\n.0001\n 05 15.09 05\n- 001 234 567\n255.5\n3\n10\n"},
	{Name: "long lines", Script: `echo '2^300' | bc; echo '2^300' | BC_LINE_LENGTH=0 bc; echo '2^300' | bc | bc | wc -l`,
		Stdout: "20370359763344860862684456884093781610514683936659362506361404493543\\\n81299763336706183397376\n2037035976334486086268445688409378161051468393665936250636140449354381299763336706183397376\n2\n"},
	{Name: "long numbers keep every digit", Script: `echo '7^9000' | bc | bc | cksum; echo 'obase=16; 3^11000; scale=500; 1/7' | bc | cksum; echo 'scale=600; sqrt(2)' | bc | cksum`,
		Stdout: "2438346276 7829\n1062755547 4918\n336179147 619\n"},
	{Name: "control flow", Script: `echo 'for (i=0; i<9; i++) { if (i==1) continue; if (i>2) break else i }; while (i--) print i, " "; print "\n\q"; "raw\n"' | bc`,
		Stdout: "0\n2\n2 1 0 \n\"raw\\n"},
	{Name: "functions", Script: `bc <<'END'
define f(n) {
  if (n < 2) return (1)
  return n * f(n-1)
}
define g() { return x }
define h(x) { auto y; y = 2; return g() + y }
define void set(*a[], b[]) { a[0] = 1; b[0] = 2; }
f(20); h(3); y; set(p[], q[]); p[0]; q[0]
END`,
		Stdout: "2432902008176640000\n5\n0\n1\n0\n"},
	{Name: "the library", Script: `echo 's(1); c(1); 4*a(1); l(2); e(1); e(-3); j(1,2); l(8)/l(2); s(2*a(1)); scale=2; c(3); a(7); l(0)' | bc -l`,
		Stdout: ".84147098480789650665\n.54030230586813971740\n3.14159265358979323844\n.69314718055994530941\n2.71828182845904523536\n.04978706836786394297\n.57672480775687338720\n3.00000000000000000002\n1.00000000000000000000\n-.98\n1.42\n-99.00\n"},
	{Name: "a fault costs its line", Script: `printf '1/0; 2\n3\n1+; 4\n5\nf(1)\nsqrt(-1)\na[-1]\n6\n' | bc`,
		Stdout:    "3\n5\n6\n",
		AnyStderr: true},
	{Name: "syntax errors name the line", Script: `printf '1\n2 3\n/* a\nb */ 4 @\n' | bc`,
		Stdout: "1\n",
		Stderr: "(standard_in) 2: syntax error\n(standard_in) 4: illegal character: @\n"},
	{Name: "quit and halt", Script: `echo '1; halt; 2' | bc; printf '3\nif (0) quit\n4\n' | bc`,
		Stdout: "1\n3\n"},
	{Name: "files come before standard input", Script: `echo 'x = 21' > p; echo 'x * 2' | bc -q p; echo 'read() + 1' > p; echo 4 | bc p; bc nope`,
		Stdout: "42\n5\n",
		Stderr: "File nope is unavailable.\n",
		Status: 1},
}

func TestBc(t *testing.T) { shelltest.Run(t, bcCases) }

func TestBcInBash(t *testing.T) { shelltest.Confirm(t, bcCases) }
