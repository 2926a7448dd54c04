package sorting_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var sortCases = []shelltest.Case{
	{
		Name:   "bytes",
		Script: `printf 'b\nB\n\na b\né\na\nb' | sort; printf '%s\n' b a b | sort -ru; printf 'b\0a\nx\0' | sort -z | tr '\0' .`,
		Stdout: "\nB\na\na b\nb\nb\né\nb\na\na\nx.b.",
	},
	{
		Name:   "numbers",
		Script: `printf '%s\n' 10 9 -1 -1.5 .5 0 -0 x +3 1e3 007 ' 8' 1,000 123456789012345678901 123456789012345678900 | sort -n | paste -s`,
		Stdout: "-1.5\t-1\t+3\t-0\t0\tx\t.5\t1,000\t1e3\t007\t 8\t9\t10\t123456789012345678900\t123456789012345678901\n",
	},
	{
		Name:   "sizes",
		Script: `printf '%s\n' 1G 2000K 1M 5 -1K 0K 1.5k -3 | sort -h | paste -s`,
		Stdout: "-1K\t-3\t0K\t5\t1.5k\t2000K\t1M\t1G\n",
	},
	{
		Name:   "floating point",
		Script: `printf '%s\n' 1e3 -inf nan x 0x10 2.5E-1 inf +5 1e-400 0 -1e400 | sort -g | paste -s`,
		Stdout: "x\tnan\t-inf\t-1e400\t0\t1e-400\t2.5E-1\t+5\t0x10\t1e3\tinf\n",
	},
	{
		Name:   "months and versions",
		Script: `printf '%s\n' Feb ' jan' DECEMBER x | sort -M; printf '%s\n' v1.10 v1.9 v1.9-rc1 v1.9~rc1 v01.9 a.tar.gz a1.tar .x | sort -V`,
		Stdout: "x\n jan\nFeb\nDECEMBER\n.x\na.tar.gz\na1.tar\nv1.9~rc1\nv01.9\nv1.9\nv1.9-rc1\nv1.10\n",
	},
	{
		Name: "filters",
		Script: `printf '%s\n' b-1 B2 a_3 A >f; sort -f f | paste -s; sort -d f | paste -s
sort -df f | paste -s; printf '\1b\na\n' | sort -i | tr -d '\1'`,
		Stdout: "A\ta_3\tb-1\tB2\nA\tB2\ta_3\tb-1\nA\ta_3\tb-1\tB2\na\nb\n",
	},
	{
		Name: "keys",
		Script: `printf '%s\n' 'x  10 b' 'y 9 a' 'z 9 b' >f; sort -k2,2 f; sort -k2b,2 f
sort -k2,2nr -k3r f; sort -k3.2,3.2 -r f; sort -s -k3,3 -r f; sort -u -k2,2n f
sort +1n -2 f`,
		Stdout: "x  10 b\ny 9 a\nz 9 b\nx  10 b\ny 9 a\nz 9 b\nx  10 b\nz 9 b\ny 9 a\nz 9 b\nx  10 b\ny 9 a\nx  10 b\nz 9 b\ny 9 a\n" +
			"y 9 a\nx  10 b\ny 9 a\nz 9 b\nx  10 b\n",
	},
	{
		Name:   "separator",
		Script: `printf '%s\n' a:3:x b::y c:20 d >f; sort -t: -k2,2n f; sort -t: -k3 -k1,1r f; sort -t: -k2.2,3.0 f`,
		Stdout: "b::y\nd\na:3:x\nc:20\nd\nc:20\na:3:x\nb::y\nd\nc:20\na:3:x\nb::y\n",
	},
	{
		Name:   "random keeps equal keys together",
		Script: `{ seq 20; seq 20; } | sort -R | uniq | wc -l`,
		Stdout: "20\n",
	},
	{
		Name:   "check",
		Script: `printf '%s\n' a b b >f; sort -c f; sort -cu f; sort -Cr f; echo $?; sort -c f f`,
		Stdout: "1\n",
		Stderr: "sort: f:3: disorder: b\nsort: extra operand 'f' not allowed with -c\n",
		Status: 2,
	},
	{
		Name:   "merge",
		Script: `printf '%s\n' 1 3 10 >f; printf '%s\n' 2 3 >g; sort -mn f g | paste -s; sort -mnu -o f f g; paste -s f`,
		Stdout: "1\t2\t3\t3\t10\n1\t2\t3\t10\n",
	},
	{
		Name:   "output may be an input",
		Script: `printf '%s\n' b a >f; sort -o f f; cat f; sort -o f f nope; cat f; printf 'f\0f\0' | sort --files0-from=-`,
		Stdout: "a\nb\na\nb\na\na\nb\nb\n",
		Stderr: "sort: cannot read: nope: No such file or directory\n",
	},
	{
		Name:   "long lines and shared prefixes",
		Script: `x=$(head -c 1500000 /dev/zero | tr '\0' x); printf '%s\n' "${x}b" y "${x}a" "$x" w | sort | cut -c1,1500000-`,
		Stdout: "w\nxx\nxxa\nxxb\ny\n",
	},
	{
		Name:   "ever longer ties",
		Script: `p=; for i in {1..60}; do p+=aaaaaaaaa; echo "${p}b 1"; echo "${p}b 2"; done | sort -u -k1,1 | awk '{ n += NR * length + $2 } END { print NR, n }'`,
		Stdout: "60 345930\n",
	},
	{
		Name:   "errors",
		Script: `sort -k0; sort -k1.0; sort -k1x; sort -k,; sort -nM; sort -t ab; sort -t ''; mkdir d; sort d; sort -o no/f </dev/null`,
		Stderr: "sort: field number is zero: invalid field specification ‘0’\n" +
			"sort: character offset is zero: invalid field specification ‘1.0’\n" +
			"sort: stray character in field spec: invalid field specification ‘1x’\n" +
			"sort: invalid number at field start: invalid count at start of ‘,’\nsort: options '-Mn' are incompatible\n" +
			"sort: multi-character tab ‘ab’\nsort: empty tab\nsort: read failed: d: Is a directory\n" +
			"sort: open failed: no/f: No such file or directory\n",
		Status: 2,
	},
	{
		Name:   "random with a fixed source",
		Script: `seq 99 >r; seq 8 >f; sort -R --random-source=r f | paste -s; LC_ALL=C sort -R --random-source=r f | paste -s`,
		Stdout: "8\t6\t2\t5\t3\t4\t1\t7\n1\t3\t4\t6\t7\t5\t2\t8\n",
	},
}

func TestSort(t *testing.T) { shelltest.Run(t, sortCases) }

func TestSortInBash(t *testing.T) { shelltest.Confirm(t, sortCases) }
