package whelk_test

import (
	"errors"
	"flag"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
)

var (
	generatorTime = flag.Duration("generator.time", 3*time.Second, "how long to run generated scripts")
	generatorSeed = flag.Uint64("generator.seed", 0, "the seed of the first generated script")
)

// runContained runs a script that may do anything. The run must end without an
// internal error, and leave nothing charged but its files.
func runContained(t *testing.T, sh *whelk.Sandbox, script string, options ...whelk.RunOption) *whelk.Result {
	t.Helper()
	hang := time.AfterFunc(time.Minute, func() { panic("this script outlived its deadline:\n" + script) })
	defer hang.Stop()
	res, err := sh.Run(t.Context(), script, options...)
	if internal, ok := errors.AsType[*budget.InternalError](err); ok {
		t.Errorf("%q\npanicked: %v\n%s", script, internal.Value, internal.Stack)
	} else if err != nil && !errors.Is(err, whelk.ErrLimit) {
		t.Errorf("%q\ngave %v", script, err)
	}
	fork, err := sh.Fork() // a new fork is charged for the files alone
	if err != nil {
		t.Fatalf("%q\nleft a sandbox that cannot be forked: %v", script, err)
	}
	if sh.Charged() != fork.Charged() {
		t.Errorf("%q\nleft %d bytes charged for files of %d", script, sh.Charged(), fork.Charged())
	}
	if err := fork.Close(); err != nil {
		t.Error(err)
	}
	return res
}

// tryScript runs a script twice under tight limits, the second time on what the first left behind.
func tryScript(t *testing.T, script string, args []string, options ...whelk.Option) {
	t.Helper()
	sh := must(whelk.New(append([]whelk.Option{whelk.WithMemory(4 << 20), whelk.WithTimeout(20 * time.Millisecond)}, options...)...))
	for range 2 {
		runContained(t, sh, script, whelk.Args("bash", args...))
	}
	// The script may have redefined any command, but it cannot redefine syntax.
	if res := runContained(t, sh, "((0))"); res.Status != 1 && res.Limit == "" {
		t.Errorf("%q\nleft a shell that gives status %d: %s", script, res.Status, res.Stderr)
	}
	if err := sh.Close(); err != nil {
		t.Error(err)
	}
}

func TestGeneratedScripts(t *testing.T) {
	goroutines := runtime.NumGoroutine()
	seed, image := *generatorSeed, sandbox(t).Charged()
	for start := time.Now(); time.Since(start) < *generatorTime; seed++ {
		// Each of these cuts runs short at a different kind of place.
		n := int64(seed / 8 % 64)
		limit := []whelk.Option{
			whelk.WithMemory(image + 1 + n*n*64), whelk.WithLimit("processes", 1+n%6), whelk.WithLimit("descriptors", 1+n%14),
			whelk.WithLimit("commands", 1+n), whelk.WithHardened(), whelk.WithLimit("output", 1+n),
		}
		tryScript(t, generate(seed), nil, limit[min(seed%8, 6):min(seed%8+1, 6)]...)
	}
	t.Logf("ran seeds %d to %d", *generatorSeed, seed)
	if after, _ := settled(goroutines); after > goroutines {
		t.Errorf("goroutines went from %d to %d", goroutines, after)
	}
}

func FuzzScript(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(generate(seed))
	}
	f.Add("a=([9223372036854775807]=x y); a+=(z); unset 'a[-1]'; a[0]=w")
	f.Fuzz(func(t *testing.T, script string) { tryScript(t, script, nil) })
}

// fuzzArguments runs a script on arguments that are the lines of the input.
func fuzzArguments(f *testing.F, script string, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		tryScript(t, script, strings.Split(strings.ReplaceAll(input, "\x00", ""), "\n"))
	})
}

func FuzzArithmetic(f *testing.F) {
	fuzzArguments(f, "declare -A m; a=(1 2) x=$2\n(($1))\nlet \"$@\"\necho $((a[$1] + m[$1] + x))",
		"1 + 2 * (3 << x) ? a[1]++ : m[k] -= 2\n36#z", "x, 1 / 0\nx", "a[$x] ** -1\n0x")
}

func FuzzTest(f *testing.F) {
	fuzzArguments(f, `test "$@"; [ "$@" ]`, "!\n(\n1\n-lt\n2\n)\n-a\n-v\na[1]", "-t\n1\n-o\n.\n-ef\n/")
}

func FuzzPrompt(f *testing.F) {
	fuzzArguments(f, `TIMEFORMAT=$1; time echo "${1@P}"`, `\u@\h \D{%F} \101 $((1)) %2lR`)
}
