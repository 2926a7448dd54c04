package jq_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
)

func runSmall(t *testing.T, script string, timeout time.Duration) (*whelk.Result, error) {
	t.Helper()
	sandbox, err := whelk.New(whelk.WithMemory(8<<20), whelk.WithTimeout(timeout))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sandbox.Close() })
	return sandbox.Run(t.Context(), script)
}

func TestGrowthMeetsTheCeiling(t *testing.T) {
	const aliases = `{ echo 'a0: &a0 [x]'; for i in {1..40}; do echo "a$i: &a$i [*a$((i-1)), *a$((i-1))]"; done; }`
	for _, script := range []string{
		`jq -n 'try [range(1e12)]'`,
		`jq -n '"ab" | until(false; . + .)'`,
		`jq -n 'def f: [.] | f; f'`,
		`jq -n 'def f(g): f(g | g); f(.)'`,
		`jq -n 'def f: ("a" * 1e5) as $held | f, $held; f'`,
		`jq -n 'reduce range(60) as $i (0; [., .]) | tojson'`,
		`jq -n 'reduce range(1e9) as $i ({}; .["k\($i)"] = 1)'`,
		`yes 1 | jq -s length`,
		aliases + ` | yq -o json`,
		`yes -- '- a' | yq length`,
		`yq -n '.[1000000000] = 1'`,
	} {
		_, err := runSmall(t, script, time.Minute)
		if breach, ok := errors.AsType[*budget.Breach](err); !ok || breach.Limit != budget.Memory {
			t.Errorf("%s: got %v, want the memory limit", script, err)
		}
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	for script, want := range map[string]string{
		`yes '{"a":["some text",1]}' | head -n 100000 | jq -n 'reduce inputs as $x (0; . + $x.a[1])'`:  "100000\n",
		`jq -n '[range(100)] as $kept | reduce range(3e5) as $i ($kept; .[$i % 100] = [$i]) | length'`: "100\n",
		`jq -n '("a" * 1e6) as $shared | [range(1e5) | $shared] | length'`:                             "100000\n",
		`yes -- $'---\na: [1, 2]' | head -n 40000 | yq -N '.a[1]' | tail -n 1`:                         "2\n",
	} {
		if res, err := runSmall(t, script, time.Minute); err != nil || res.Stdout != want {
			t.Errorf("%s: got %q, %v", script, res.Stdout, err)
		}
	}
}

// fuzzTool wants any outcome but a panic. The script finds the text in $T.
func fuzzTool(f *testing.F, script string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := runSmall(t, "T='"+strings.ReplaceAll(text, "'", `'\''`)+"'\n"+script, 200*time.Millisecond)
		if internal, ok := errors.AsType[*budget.InternalError](err); ok {
			t.Fatalf("%v\n%s", internal.Value, internal.Stack)
		}
	})
}

func FuzzProgram(f *testing.F) {
	fuzzTool(f, `echo '{"a":[1,"x"]}' | jq " $T"`,
		`.a[1:] |= map("\(.)\u00e9")`, `def f($a; g): $a | g; f(1; -.)`, `. as {a: [$x]} ?// $x | try error catch $x # c`,
		`reduce .[] as $v (null; if . then 1 else @sh "\($v)" end)`, `.a[1] | sub("(?<n>.)"; .n; "g"), ltrimstr("x"), (0 | todate)`)
}

func FuzzJSON(f *testing.F) {
	fuzzTool(f, `for flag in -c --stream --seq --stream-errors; do printf %s "$T" | jq $flag .; done`,
		`{"a":[1.50e3,true,null,"\ud83d\ude00"]} -1`, "\x1e[1\x1e2\n", `[{},[]]]`)
}

func FuzzYqExpression(f *testing.F) {
	fuzzTool(f, `printf 'a: &k [1, x]\nb: *k' | yq " $T"`,
		`.a[0] += 1 | .. style="flow"`, `.a[] as $x ireduce ({}; . *+ {"k": [$x]})`, `"\(.a | to_json(0))" | sub("1", "${0}")`,
		`del(.a[1:]) | with_entries(.key |= upcase) | (.B | key | path), (.A | parent(1))`)
}

func FuzzYqFormats(f *testing.F) {
	fuzzTool(f, `for p in y j toml x c p; do for o in y j toml x c p s; do printf %s "$T" | yq -p $p -o $o; done; done`,
		"# c\n---\na: &k {b: 1}\n<<: *k", "a.b = 1 # c\n[[t]]\nk = [1, {x = 2}]", `<a k="v"><!-- c -->t<b/></a>`, "a,b\n1,\"[2]\"", "!\x8e\n0", `a.0 = \u00e9\`)
}
