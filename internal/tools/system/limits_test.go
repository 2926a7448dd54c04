package system_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
)

// confined runs a script under small limits, and fails the test if it panics.
func confined(t *testing.T, script string, args ...string) error {
	sandbox, err := whelk.New(whelk.WithTimeout(200*time.Millisecond), whelk.WithMemory(8<<20))
	if err != nil {
		t.Fatal(err)
	}
	_, err = sandbox.Run(t.Context(), script, whelk.Args("test", args...))
	if internal, ok := errors.AsType[*budget.InternalError](err); ok {
		t.Fatalf("panic: %v\n%s", internal.Value, internal.Stack)
	}
	return errors.Join(err, sandbox.Close())
}

func TestRunawaysMeetALimit(t *testing.T) {
	for _, script := range []string{
		`printf %2000000000s x`,
		`printf -v v %60000s {1..1000}`,
		`env printf %.2000000000f 1`,
		`date +%2000000000N`,
		`X='-S${X}' env -S'${X}'`,
		`nice $(yes 'nice -1' | head -20000) true`,
		`expr $(yes '(' | head -5000)`,
		`factor 1522605027922533360535618378132637429718068114961380688657908494580122963258952897654000350692006139`,
		`timeout 9 sleep inf`,
	} {
		if err := confined(t, script); !errors.Is(err, whelk.ErrLimit) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func FuzzCommandLines(f *testing.F) {
	for _, seed := range []string{
		`expr ( 1 + 2 ) * length abc : \(.\)`, `getopt -a -o a:b:: -l c:,d -- -ab -c --d=1`, `env -iS"a\_b"${HOME}\c`,
		`env printf %*.3d\u00e9%b%q 4 'a \101 x`, `printf %(%F)T%n%5Q 0 v`, `ps axo pid=A,comm --sort -pid 1`, `date -d1jan +%_3Ey`,
		`factor 12 +9`, `timeout -k1 1e-3m true`, `time -f%e\t true`, `pkill -9 -fx a`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		_ = confined(t, `"$@"`, strings.Split(line, " ")...) // a limit is a fair answer
	})
}
