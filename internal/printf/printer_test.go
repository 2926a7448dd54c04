package printf_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var printerCases = []shelltest.Case{
	{Name: "the format is used again", Script: `printf '%s=%d;' a 1 b 2 c; printf 'x' unused`,
		Stdout: "a=1;b=2;c=0;x"},
	{Name: "integers", Script: `printf '%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%.0d|%#o|%#x|%#X|%u\n' 1 2 -3 4 5 6 -7 0 8 255 255 -1`,
		Stdout: "    1|2    |-0003|+4| 5|006|    -007||010|0xff|0XFF|18446744073709551615\n"},
	{Name: "bases and characters", Script: `printf '%d ' 0x1f 017 ' 3' "'a" '"é' "'" ''; LC_ALL=C printf '%d' "'é"`,
		Stdout: "31 15 3 97 233 0 0 195"},
	{Name: "bad numbers", Script: `printf '%d|' abc 12x 08 0x 1.5; echo " $?"; printf '%d|%u' 99999999999999999999 -99999999999999999999; echo " $?"`,
		Stdout:    "0|12|0|0|1| 1\n9223372036854775807|18446744073709551615 0\n",
		AnyStderr: true},
	{Name: "ties round as long doubles", Script: `printf '%.2f ' 2.675 1.005 0.125 0.375 1.115; printf '%.0f ' 0.5 1.5 2.5 -0.4; printf '%.25f' 0.1`,
		Stdout: "2.67 1.00 0.12 0.38 1.12 0 2 2 -0 0.1000000000000000000013553"},
	{Name: "exponents", Script: `printf '%e|%.0e|%#.0e|%G|%g|%g|%g|%#g|%.3g|%g\n' 12345.678 15 2 1e-10 100000 1000000 0.0001 1 999.9 1e4000`,
		Stdout: "1.234568e+04|2e+01|2.e+00|1E-10|100000|1e+06|0.0001|1.00000|1e+03|1e+4000\n"},
	{Name: "hexadecimal floats", Script: `printf '%a|%A|%.2a|%#a|%.0a|%015a|%f\n' 1 0.1 1.999 1 1.99 -3 0x1.8p1`,
		Stdout: "0x8p-3|0XC.CCCCCCCCCCCCCCDP-7|0xf.fep-3|0x8.p-3|0x1p+1|-0x00000000cp-2|3.000000\n"},
	{Name: "infinity is not padded with zeros", Script: `printf '%06f|%-6F|%+g|%e\n' inf nan infinity -inf`,
		Stdout: "   inf|NAN   |+inf|-inf\n"},
	{Name: "stars", Script: `printf '%*d|%-*d|%*d|%.*f|%.*s|\n' 4 1 4 2 -4 3 1 2.25 -1 abc`,
		Stdout: "   1|2   |3   |2.2|abc|\n"},
	{Name: "strings count bytes", Script: `printf '%5s|%-5s|%.1s|%05s|%c|%3c|\n' é ab xyz a hello x`,
		Stdout: "   é|ab   |x|    a|h|  x|\n"},
	{Name: "escapes", Script: `printf '\101\x41\e\u00e9\"\q|%b|%5b|%.1b|' '\0101\101\"' 'a\n' bc; printf '%b%s' 'a\cb' never`,
		Stdout: "AA\x1bé\"\\q|AA\\\"|   a\n|b|a"},
	{Name: "quoting", Script: `printf '%q %q %q %.3q %.3Q\n' '' 'a b' $'\n' 'a b c' 'a b c'`,
		Stdout: "'' a\\ b $'\\n' a\\  a\\ b\n"},
	{Name: "times", Script: `printf '%(%F %T)T|%()T|%8.4(%Y(a))T\n' 86400 0 0; TZ=Asia/Tokyo printf '%(%H %Z %N)T\n' 0`,
		Stdout: "1970-01-02 00:00:00|00:00:00|    1970\n09 JST %N\n"},
	{Name: "count", Script: `printf 'abc%n\n' n; echo "$n"`,
		Stdout: "abc\n3\n"},
	{Name: "bad formats", Script: `printf 'a%'; echo $?; printf 'b%y'; echo $?; printf '%5%'; echo $?`,
		Stdout:    "a1\nb1\n1\n",
		AnyStderr: true},
	{Name: "wide fields", Script: `printf '%100000s|%.70000d\n' a 1 | wc -c; printf -v v '%200000s' x; echo ${#v}`,
		Stdout: "170002\n200000\n"},
	{Name: "coreutils: numbers", Script: `env printf '%d|' abc 12x "'ab" 99999999999999999999`,
		Stdout: "0|12|97|9223372036854775807|",
		Stderr: "printf: ‘abc’: expected a numeric value\nprintf: ‘12x’: value not completely converted\nprintf: warning: b: character(s) following character constant have been ignored\nprintf: ‘99999999999999999999’: Numerical result out of range\n",
		Status: 1},
	{Name: "coreutils: conversions", Script: `env printf '%q %q %q\n' a:b 'a b' "it's"; env printf '%5b' x; env printf '%05s' x; env printf 'x\n' extra`,
		Stdout: "a:b 'a b' \"it's\"\nx\n",
		Stderr: "printf: %5b: invalid conversion specification\nprintf: %05s: invalid conversion specification\nprintf: warning: ignoring excess arguments, starting with ‘extra’\n"},
	{Name: "coreutils: escapes", Script: `env printf 'a\?\E\cb'; env printf '\x'; env printf '\u0041'`,
		Stdout: "a\\?\\E",
		Stderr: "printf: missing hexadecimal number in escape\nprintf: invalid universal character name \\u0041\n",
		Status: 1},
}

func TestPrinter(t *testing.T) { shelltest.Run(t, printerCases) }

func TestPrinterInBash(t *testing.T) { shelltest.Confirm(t, printerCases) }
