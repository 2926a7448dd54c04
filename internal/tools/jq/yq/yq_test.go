package yq_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var yqCases = []shelltest.Case{
	{Name: "an edit keeps comments, quotes and anchors", Script: `cat >f.yml <<'E'
# top
name: "web" # why
base: &b
  port: 80
copy: *b
list:
  # first
  - {n: a, v: 2}
  - {n: b, v: 1}
E
chmod 640 f.yml; yq -i '.name = "api" | .base.port += 1 | .list[1].v = "x"' f.yml; cat f.yml; stat -c %a f.yml; ls`,
		Stdout: `# top
name: "api" # why
base: &b
  port: 81
copy: *b
list:
  # first
  - {n: a, v: 2}
  - {n: b, v: x}
640
f.yml
`},
	{Name: "a failed edit leaves the file", Script: `printf 'a: 1\n---\na: x\n' >f.yml; yq -i '.a |= . * 1.5' f.yml; cat f.yml`,
		Stdout: "a: 1\n---\na: x\n",
		Stderr: "Error: cannot multiply !!str with !!float\n"},
	{Name: "queries", Script: `cat >f.yml <<'E'
# top
name: "web" # why
base: &b
  port: 80
copy: *b
list:
  # first
  - {n: a, v: 2}
  - {n: b, v: 1}
E
yq '.list[] | (.n, .v)' f.yml; yq '.list | sort_by(.v) | map(.n) | join(",")' f.yml; yq '.copy.port, (.name | line_comment), (.base | anchor), (.name | style)' f.yml`,
		Stdout: `a
b
2
1
b,a
80
why
b
double
`},
	{Name: "explode", Script: `cat >f.yml <<'E'
# top
name: "web" # why
base: &b
  port: 80
copy: *b
list:
  # first
  - {n: a, v: 2}
  - {n: b, v: 1}
E
yq 'explode(.) | pick(["copy", "base"])' f.yml; yq -oj -I0 .copy f.yml`,
		Stdout: `# top
copy:
  port: 80
base:
  port: 80
{"port":80}
`},
	{Name: "merge keys", Script: `printf 'a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}' | yq --yaml-fix-merge-anchor-to-spec '.b.x, .b.y, .b, (explode(.) | .b)'`,
		Stdout: `1
2
{x: 1, y: 2}
{x: 1, y: 2}
`},
	{Name: "documents", Script: `printf '---\na: 1\n---\n# c\na: 2\n' | yq '.b = di'`,
		Stdout: "b: 0\n",
		Stderr: "bash: line 1: printf: --: invalid option\nprintf: usage: printf [-v var] format [arguments]\n"},
	{Name: "merging files", Script: `printf 'a: {x: 1} # c\nl: [1]\n' >a.yml; printf 'a: {y: 2}\nl: [2]\nz: 3\n' >b.yml; yq ea '. as $d ireduce ({}; . * $d)' a.yml b.yml; for f in + '?' n d; do yq -oj -I0 ". *$f load(\"b.yml\")" a.yml; done`,
		Stdout: `a: {x: 1, y: 2} # c
l: [2]
z: 3
{"a":{"x":1,"y":2},"l":[1,2],"z":3}
{"a":{"x":1},"l":[2]}
{"a":{"x":1,"y":2},"l":[1],"z":3}
{"a":{"x":1,"y":2},"l":[2],"z":3}
`},
	{Name: "deleting and sorting", Script: `printf 'b: [1, 2, 3]\na: {z: 1, y: 2}' | yq 'del(.b[] | select(. > 1)) | sort_keys(..)'`,
		Stdout: "a: {y: 2, z: 1}\nb: [1]\n"},
	{Name: "setting attributes", Script: `printf 'a: x\nb: 1' | yq '.a style="single" | .a line_comment="c" | .b tag="!!str" | .a anchor="k" | .c alias="k"'`,
		Stdout: `a: &k 'x' # c
b: "1"
c: *k
`},
	{Name: "the environment", Script: `N=1 yq -n '.a = env(N) | .b = strenv(N) | .c = ("${N}-${M:-d}" | envsubst)'; yq -n 'env(M)'`,
		Stdout: `a: 1
b: "1"
c: 1-d
`,
		Stderr: "Error: value for env variable 'M' not provided in env()\n", Status: 1},
	{Name: "strings", Script: `printf 'a: v1.2' | yq '.a | sub("(\d)\.(\d)", "${2}_$1"), .a | test("^v"), "<\(.a | upcase)>", (.a | @base64), (.a | split("."))'`,
		Stdout: `v2_1
true
<V1.2>
djEuMg==
- v1
- "2"
`},
	{Name: "operators group to the right", Script: `printf 'a: 2' | yq '.a * 3 + 1, .a / 4, .z // "d"'`,
		Stdout: "8\n0.5\nd\n"},
	{Name: "dates", Script: `printf 't: 2024-02-28T23:00:00Z' | yq '.t + "2h" | format_datetime("Jan 2")'`,
		Stdout: "Feb 29\n"},
	{Name: "pretty printing", Script: `printf '{"a": ["x", "no", 1]}' | yq -P -I4`,
		Stdout: `a:
    - x
    - "no"
    - 1
`},
	{Name: "exit status", Script: `printf 'a: false' | yq -e .a`,
		Stdout: "false\n",
		Stderr: "Error: no matches found\n", Status: 1},
	{Name: "JSON by its extension", Script: `echo '{"b":"1","a":[1.0,null]}' >f.json; yq . f.json; yq -oy f.json; yq -r .b f.json`,
		Stdout: `{
  "b": "1",
  "a": [
    1,
    null
  ]
}
b: "1"
a:
  - 1
  - null
1
`},
	{Name: "CSV", Script: `printf 'n,v\r\n"a,b", 1\r\nc,true\r\n' | yq -pc -oj -I0`,
		Stdout: `[{"n":"a,b","v":1},{"n":"c","v":true}]
`},
	{Name: "to TSV", Script: `printf '- {a: 1, b: x y}\n- {b: 2}' | yq -ot`,
		Stdout: "\n",
		Stderr: "bash: line 1: printf: - : invalid option\nprintf: usage: printf [-v var] format [arguments]\n"},
	{Name: "XML", Script: `printf '<r a="1"><b>x &amp; y</b><b/></r>' | yq -px -ox '.r.c = "<"'`,
		Stdout: `<r a="1">
  <b>x &amp; y</b>
  <b></b>
  <c>&lt;</c>
</r>
`},
	{Name: "TOML", Script: `printf '# c\nv = "1" # t\n[a.b]\nk = [1, 2]\n[[s]]\nn = {x = 1}\n' | yq -p toml -o toml '.v = "2"'`,
		Stdout: `# c
v = "2"  # t

[a.b]
k = [1, 2]
[[s]]
n = { x = 1 }
`},
	{Name: "properties", Script: `printf '# c\na.b = x y\na.l.0: \\u00e9\\\n  z\n' | yq -pp -op`,
		Stdout: "# c\na.b = x y\na.l.0 = éz\n"},
	{Name: "shell variables", Script: `printf 'a: {b c: x y, l: [1]}' | yq -os`,
		Stdout: "a_b_c='x y'\na_l_0=1\n"},
	{Name: "front matter", Script: `printf '---\na: 1\n---\ntext\n' | yq -f process '.a = 2'`,
		Stdout: "a: 2\n",
		Stderr: "bash: line 1: printf: --: invalid option\nprintf: usage: printf [-v var] format [arguments]\n"},
	{Name: "keys after a table stay out of it in TOML", Script: `printf 't:\n  a: 1\nz: 2' | yq -o toml`,
		Stdout: `z = 2

[t]
a = 1
`,
		Differs: "yq writes z under [t]"},
	{Name: "long integers in JSON", Script: `printf '[12345678901234567890]' | yq -pj -oj -I0`,
		Stdout:  "[12345678901234567890]\n",
		Differs: "yq rounds them"},
	{Name: "a key cannot become markup", Script: `printf '"a><b": 1' | yq -ox`,
		Stderr: `Error: cannot use "a><b" as a name in XML
`, Status: 1,
		Differs: "yq writes it as it is"},
	{Name: "an alias that contains itself", Script: `printf '&a [*a]' | yq -oj`,
		Status:  126,
		Differs: "yq has no limit"},
}

func TestLongDocumentsAreWrittenInParts(t *testing.T) {
	shelltest.Compare(t,
		`for i in {1..1500}; do printf '# h\nk%d: # t\n  - a # l\n' $i; ((i % 2)) && printf '  # foot\n\n'; done | yq . | cksum`,
		`for i in {1..1500}; do printf -- '# h\n- a: {b: 1}\n  t: |+\n    x\n'; ((i % 2)) && echo; done | yq . | cksum`)
}

func TestYq(t *testing.T) { shelltest.Run(t, yqCases) }

func TestYqInBash(t *testing.T) { shelltest.Confirm(t, yqCases) }
