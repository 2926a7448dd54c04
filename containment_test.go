package whelk_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

func TestEachLimitHolds(t *testing.T) {
	for _, c := range []struct {
		limit  string
		value  int64
		script string
	}{
		{"timeout", int64(20 * time.Millisecond), `while :; do :; done`},
		{"memory", 1 << 20, `for ((;;)); do a+=(x); done`},
		{"memory", 1 << 20, `yes >f`},
		{"output", 100, `yes`},
		{"descriptors", 20, `while exec {fd}</dev/null; do :; done`},
		{"processes", 10, `f() { f | f; }; f`},
		{"commands", 50, `seq 99 | xargs -n1 true`},
		{"loop-turns", 50, `for i in {1..51}; do :; done`},
		{"loop-turns", 50, `awk 'BEGIN { while (1); }'`},
		{"loop-turns", 50, `echo | sed ':a; ba'`},
		{"call-depth", 50, `f() { f; }; f`},
		{"source-depth", 5, `echo '. ./s' >s; . ./s`},
		{"source-depth", 5, `echo 'bash s' >s; bash s`},
		{"substitution-depth", 5, `f() { : $(f); }; f`},
		{"nesting-depth", 10, `eval "$(printf '{ %.0s' {1..20})"`},
		{"string-size", 100, `v=x; while :; do v+=$v; done`},
		{"string-size", 100, `: $(seq 99)`},
		{"string-size", 100, "v=$(seq 30); cat <<E\n$v$v\nE"},
		{"array-length", 10, `a=({1..11})`},
		{"brace-results", 10, `: {1..4}{1..4}`},
		{"glob-operations", 10, `: /usr/bin/*`},
		{"globstars", 1, `shopt -s globstar; : **/a/**`},
		{"script-size", 10, `: a long script`},
		{"script-tokens", 3, `: a b c d e`},
	} {
		sh := sandbox(t, whelk.WithLimit(c.limit, c.value))
		res, err := sh.Run(t.Context(), "trap 'echo caught' EXIT ERR\n"+c.script+"\necho caught")
		wantStatus := map[bool]int{true: 124, false: 126}[c.limit == "timeout"]
		if !errors.Is(err, whelk.ErrLimit) || res.Limit != c.limit || res.Status != wantStatus || strings.Contains(res.Stdout, "caught") {
			t.Errorf("%s: %s gave status %d, limit %q, error %v", c.limit, c.script, res.Status, res.Limit, err)
		}
	}
}

func TestSandboxRecoversFromAFullMemory(t *testing.T) {
	for script, cleanUp := range map[string]string{`yes >f`: `rm f`, `for ((;;)); do a+=(x); done`: `unset a`} {
		sh := sandbox(t, whelk.WithMemory(4<<20))
		if _, err := sh.Run(t.Context(), script); !errors.Is(err, whelk.ErrLimit) {
			t.Fatalf("%s: got %v", script, err)
		}
		expect(t, sh, cleanUp, "")
		expect(t, sh, `seq 100000 >g; wc -l <g`, "100000\n")
	}
}

func TestCeilingLetsHonestWorkThrough(t *testing.T) {
	sh := sandbox(t, whelk.WithMemory(4<<20), whelk.WithTimeout(0))
	expect(t, sh, `for ((i = 0; i < 100000; i++)); do v="$i and some text, to make garbage: ${v:0:40}"; done; echo $i`, "100000\n")
	expect(t, sh, `yes '{"k":"a b"}' | head -n 500000 | grep k | sed s/a/x/ | jq -r .k | awk '{ print $2, $1 }' | cut -c1 | wc -c`, "1000000\n")
}

func TestHardenedRoundsClocks(t *testing.T) {
	expect(t, sandbox(t, whelk.WithHardened()), `touch f; { date +%N; stat -c %.9Y f; echo ${EPOCHREALTIME}000; } | grep -c '000000$'`, "3\n")
}

func TestOnlyVirtualValuesShow(t *testing.T) {
	t.Setenv("WHELK_TEST_SECRET", "x")
	expect(t, sandbox(t), `echo $$ $UID $(id -un) $(hostname) $(date +%Z); env | cut -d= -f1 | sort | xargs; ls /proc /sys /../../root 2>&1 | grep -c 'No such'`,
		"100 1000 user sandbox UTC\nHOME LANG PATH PWD SHLVL TZ USER _\n3\n")
	expect(t, sandbox(t, whelk.WithIdentity(whelk.Identity{PID: 7, UID: 501, User: "dev", Hostname: "box"})),
		`touch f; echo $$ $(id -u) $USER $(hostname) $(stat -c %U f)`, "7 501 dev box dev\n")
}

func TestErrorsHoldNoHostPath(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Symlink("/nowhere/outside", filepath.Join(dir, "out")), os.WriteFile(filepath.Join(dir, ".env"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	sh := sandbox(t, whelk.WithMount(dir, whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough}))
	res := expect(t, sh, `cat none out .env; rmdir .; mkdir none/x; echo >out; mv .env x`, "")
	if report := fmt.Sprint(res); strings.Contains(report, dir) || !strings.Contains(report, "--reveal") {
		t.Errorf("got %s", report)
	}
}

func TestKillAndExitAreVirtual(t *testing.T) {
	sh := sandbox(t)
	expect(t, sh, fmt.Sprintf(`kill -0 %d 2>/dev/null || echo none`, os.Getpid()+1000), "none\n")
	if res := expect(t, sh, `kill -9 -1; echo no`, ""); res.Status != 137 {
		t.Errorf("status %d", res.Status)
	}
	expect(t, sh, `printf '\177ELF\0' >x; chmod +x x; ./x 2>/dev/null; echo $?`, "126\n")
}

func TestOddKeysAndBytesAreData(t *testing.T) {
	expect(t, sandbox(t), `declare -A m=([__proto__]=1); constructor=$'\xff\e[2J\u202e'; echo ${m[__proto__]} "$constructor" | cat; jq -nc '.__proto__.a = 1'`,
		"1 \xff\x1b[2J\u202e\n{\"__proto__\":{\"a\":1}}\n")
}

// settled returns the goroutines and the live heap once finished goroutines are gone.
func settled(atMost int) (goroutines int, heap uint64) {
	for range 200 {
		if goroutines = runtime.NumGoroutine(); goroutines <= atMost {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	runtime.GC()
	runtime.GC() // pools take two cycles to empty
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return goroutines, stats.HeapAlloc
}

func TestThousandSandboxes(t *testing.T) {
	runaways := []string{
		`while :; do :; done`, `s=x; while :; do s=$s$s; done`, `b() { b | b & }; b; sleep 99`, `yes | sort`, `yes >f`,
		`mkfifo p; cat p`, `awk 'BEGIN { while (1) a[n++] = n }'`, `jq -n '[range(1e12)]'`, `f() { f; }; f`, `x=$(yes)`,
	}
	expect(t, sandbox(t), `echo warm | cat`, "warm\n")
	goroutines, heap := settled(1 << 30)
	var group sync.WaitGroup
	for i := range 1000 {
		group.Go(func() {
			timeout := map[bool]time.Duration{true: 200 * time.Millisecond}[i%10 == 0]
			sh := must(whelk.New(whelk.WithMemory(2<<20), whelk.WithTimeout(timeout)))
			if i%10 != 0 {
				expect(t, sh, fmt.Sprintf(`seq %d >f; sort -rn f | head -n1; awk '{ s += $1 } END { print s }' f`, i), fmt.Sprintf("%d\n%d\n", i, i*(i+1)/2))
			} else if _, err := sh.Run(t.Context(), runaways[i/10%len(runaways)]); !errors.Is(err, whelk.ErrLimit) {
				t.Errorf("%s: got %v", runaways[i/10%len(runaways)], err)
			}
			if err := sh.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	// The runtime keeps a record for each goroutine that ever ran at once.
	if goroutinesAfter, heapAfter := settled(goroutines); goroutinesAfter > goroutines || heapAfter > heap+4<<20 {
		t.Errorf("goroutines went from %d to %d, the heap from %d to %d", goroutines, goroutinesAfter, heap, heapAfter)
	}
}

// TestImportGraph proves that only the rules layer and the front ends can reach the host.
func TestImportGraph(t *testing.T) {
	const module = "github.com/whelk-sh/whelk"
	// Each of these may import what follows it. No other package may import any of that.
	doors := map[string]string{
		"":                                      "os net net/http",
		"/vfs":                                  "os syscall golang.org/x/sys/unix",
		"/internal/network":                     "os syscall net net/http net/http/httptrace crypto/tls",
		"/internal/cli":                         "os os/signal net syscall golang.org/x/term",
		"/internal/store":                       "os",
		"/internal/session":                     "",
		"/internal/shelltest":                   "os os/exec",
		"/cmd/whelk":                            "os",
		"/cmd/bench":                            "os os/exec syscall",
		"/internal/result":                      "",
		"/internal/server":                      "net net/http",
		"/internal/store/postgres/postgrestest": "os os/exec syscall",
	}
	reachesHost := func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		return slices.Contains([]string{"os", "syscall", "plugin", "C", "net"}, first) && !slices.Contains([]string{"net/url", "net/netip", "net/textproto"}, name) ||
			slices.Contains([]string{"io/ioutil", "crypto/tls", "log/syslog", "golang.org/x/term"}, name) || strings.HasPrefix(name, "golang.org/x/sys/")
	}
	frontEnds := []string{module, module + "/internal/cli", module + "/internal/shelltest"}
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
		list.Env = append(os.Environ(), "GOOS="+system)
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(out)) {
			names := strings.Fields(line)
			allowed, isDoor := doors[strings.TrimPrefix(names[0], module)]
			for _, name := range names[1:] {
				if reachesHost(name) && !slices.Contains(strings.Fields(allowed), name) || !isDoor && slices.Contains(frontEnds, name) {
					t.Errorf("on %s, %s imports %s", system, names[0], name)
				}
			}
		}
	}
}
