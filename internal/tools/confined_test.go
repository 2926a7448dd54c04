package tools_test

import (
	"errors"
	"fmt"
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

func TestHugeNumbersMeetALimit(t *testing.T) {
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
		`od -w2000000000 /dev/zero`,
		`od -j1E /dev/zero`,
		`hexdump -e '2000000000 "" /1 "%c"' /dev/zero`,
		`echo 'ffffffffffff: 41' | xxd -r >/dev/null`,
		`yes | strings -w -n 2000000000`,
		`bc <<< 'x = 9^99999; for (;;) a[i++] = x + 1'`,
		`bc <<< $'define f() { return f() }\nf()'`,
		`bc -l <<< 'scale = 400000; a(1)'`,
		`yes '(' | tr -d '\n' | head -c 100000 | bc`,
	} {
		if err := confined(t, script); !errors.Is(err, whelk.ErrLimit) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func FuzzBc(f *testing.F) {
	f.Add("define f(x, *a[]) { auto y; for (;x--;) a[x] += .5; return (x) }\nf(2, b[]); obase=17; b[0]^-2\n")
	f.Add("if (!1 || 2 < 3) print \"a\\n\", s(1) else { quit } /* c */ # d\n1\\\n2\n")
	f.Fuzz(func(t *testing.T, program string) { _ = confined(t, `printf %s "$1" | bc -l`, program) })
}

func FuzzByteReaders(f *testing.F) {
	for _, seed := range []string{"0: 4142  AB\n", "YQ==\n", "MD5 (a) = 00\n", "\x7fELF\x02\x01", "\xff\xd8\xff\xe0", "\xff\xfe{}", "\x1f\x8b"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const script = `printf "$1" > f; file f; xxd -r f; base64 -d f; base32 -di f; cksum -c f; b2sum -c f; strings -eL f`
		var escaped strings.Builder
		for _, b := range data {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
		_ = confined(t, script, escaped.String())
	})
}

func FuzzCommandLines(f *testing.F) {
	for _, seed := range []string{
		`expr ( 1 + 2 ) * length abc : \(.\)`, `getopt -a -o a:b:: -l c:,d -- -ab -c --d=1`, `env -iS"a\_b"${HOME}\c`,
		`env printf %*.3d\u00e9%b%q 4 'a \101 x`, `printf %(%F)T%n%5Q 0 v`, `ps axo pid=A,comm --sort -pid 1`, `date -d1jan +%_3Ey`,
		`factor 12 +9`, `timeout -k1 1e-3m true`, `time -f%e\t true`, `pkill -9 -fx a`,
		`od -Ax -tx2zfLa -w32 -j1 data`, `hexdump -e3/2"%04x"/1"%_u"2"%_Ad%.2s" data`, `xxd -e -g8 -c5 -s-9 data`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		_ = confined(t, `printf %s "$*" > data; "$@"`, strings.Split(line, " ")...) // a limit is a fair answer
	})
}
