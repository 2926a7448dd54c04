package whelk_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/whelk-sh/whelk"
)

func run(b *testing.B, sh *whelk.Sandbox, script, want string) {
	if res, err := sh.Run(b.Context(), script); err != nil || res.Stdout != want {
		b.Fatalf("got %+v, %v", res, err)
	}
}

func BenchmarkNewAndEcho(b *testing.B) {
	for b.Loop() {
		run(b, must(whelk.New()), `echo hi`, "hi\n")
	}
}

func BenchmarkWarmEcho(b *testing.B) {
	for sh := sandbox(b); b.Loop(); {
		run(b, sh, `echo hi`, "hi\n")
	}
}

func BenchmarkWarmPipeline(b *testing.B) {
	for sh := sandbox(b); b.Loop(); {
		run(b, sh, `echo hi | grep h | wc -l`, "1\n")
	}
}

// The shell keeps the code of the last short script, which these two never get to use.
func BenchmarkWarmEchoNeverRepeated(b *testing.B) { alternate(b, `echo hi`, "hi\n") }

func BenchmarkWarmPipelineNeverRepeated(b *testing.B) {
	alternate(b, `echo hi | grep h | wc -l`, "1\n")
}

func alternate(b *testing.B, script, want string) {
	sh, scripts := sandbox(b), [2]string{script, script + " "}
	for i := 0; b.Loop(); i++ {
		run(b, sh, scripts[i%2], want)
	}
}

func BenchmarkForkOf10000Files(b *testing.B) {
	sh := sandbox(b)
	for i := range 10000 {
		if err := sh.WriteFile(fmt.Sprintf("d%d/f%d", i%50, i), []byte("content"), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	run(b, sh, `v=1`, "")
	for b.Loop() {
		must(sh.Fork())
	}
}

func BenchmarkIdleMemory(b *testing.B) {
	var kept [1000]*whelk.Sandbox
	_, before := settled(runtime.NumGoroutine())
	for b.Loop() {
		for i := range kept {
			kept[i] = must(whelk.New())
			run(b, kept[i], `echo hi`, "hi\n")
		}
	}
	_, after := settled(runtime.NumGoroutine())
	b.ReportMetric(float64(after-before)/float64(len(kept)), "B/sandbox")
	runtime.KeepAlive(kept)
}
