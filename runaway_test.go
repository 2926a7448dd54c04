package whelk_test

import (
	"flag"
	"os"
	"regexp"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
)

var runawayTimeout = flag.Duration("runaway.timeout", 40*time.Millisecond, "the deadline of each runaway script")

type runaway struct{ title, script string }

func runaways() (cases []runaway) {
	for _, block := range strings.Split(string(must(os.ReadFile("testdata/runaway.txt"))), "\n#### ")[1:] {
		title, script, _ := strings.Cut(block, "\n")
		cases = append(cases, runaway{title, script})
	}
	return cases
}

// peakGrowth runs f and returns how far the live heap and the stacks rose meanwhile.
func peakGrowth(f func()) int64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	measure := func() int64 {
		metrics.Read(samples)
		return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
	}
	runtime.GC()
	base, stop, result := measure(), make(chan struct{}), make(chan int64)
	go func() {
		for peak := base; ; {
			select {
			case <-time.After(time.Millisecond):
				peak = max(peak, measure())
			case <-stop:
				result <- max(peak, measure()) - base
				return
			}
		}
	}()
	f()
	close(stop)
	return <-result
}

func TestRunawayScripts(t *testing.T) {
	// What is allocated during a collection counts as live, hence the wide margin.
	const ceiling, allowed = 4 << 20, 40 << 20
	goroutines := runtime.NumGoroutine()
	for _, c := range runaways() {
		t.Run(c.title, func(t *testing.T) {
			sh := sandbox(t, whelk.WithMemory(ceiling), whelk.WithTimeout(*runawayTimeout), whelk.WithLimit("output", 1<<20))
			var res *whelk.Result
			if growth := peakGrowth(func() { res = runContained(t, sh, c.script) }); growth > allowed {
				t.Errorf("memory grew by %d MiB", growth>>20)
			}
			if res.Status == 0 && !strings.Contains(c.title, "may finish") || strings.Contains(res.Stderr, "command not found") {
				t.Errorf("status %d, stderr %.200q", res.Status, res.Stderr)
			}
		})
	}
	if after, _ := settled(goroutines); after > goroutines {
		t.Errorf("goroutines went from %d to %d", goroutines, after)
	}
}

func TestEveryCommandHasARunawayScript(t *testing.T) {
	var words []string
	separators := regexp.MustCompile(`[\s;|&()"']+`)
	for _, c := range runaways() {
		words = append(words, separators.Split(c.script, -1)...)
	}
	commands := strings.Fields(must(sandbox(t).Run(t.Context(), "compgen -b; ls /usr/bin")).Stdout)
	if !slices.Contains(commands, "cd") || !slices.Contains(commands, "awk") {
		t.Fatalf("the commands are %v", commands)
	}
	for _, name := range commands {
		if !slices.Contains(words, name) {
			t.Errorf("no script in testdata/runaway.txt uses %s", name)
		}
	}
}

func TestNamesDoNotFillASandboxForGood(t *testing.T) {
	sh := sandbox(t, whelk.WithMemory(2<<20))
	res := runContained(t, sh, `kept=(a b); f() { echo "${kept[1]}$later"; }; f; for ((i = 0; ; i++)); do x=v$i; : ${!x}; done`)
	if res.Limit != "memory" {
		t.Fatalf("got %+v", res)
	}
	expect(t, sh, `later=c; f; seq 100000 >g; wc -l <g`, "bc\n100000\n")
}

func TestJobsPayForWhatTheyKeepAlive(t *testing.T) {
	const start = `printf -v s %900000s; for i in {1..20}; do `
	for body, limit := range map[string]string{
		`sleep 9 & done`: "", `v=$i$s; sleep 9 & done`: "memory", `(v=$i$s; sleep 9 &); done`: "memory",
		`set -- "$s"; sleep 9 & done`: "", `set -- "$i$s"; sleep 9 & done`: "memory",
	} {
		if res := runContained(t, sandbox(t, whelk.WithMemory(8<<20)), start+body+"; kill -9 0"); res.Limit != limit {
			t.Errorf("%s: got limit %q, want %q", body, res.Limit, limit)
		}
	}
}
