package regex_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
)

func sampleLog() (log []byte) {
	r := rand.New(rand.NewPCG(7, 8))
	for len(log) < 1<<20 {
		log = fmt.Appendf(log, "2024-03-%02d %s user%d@example.org %s took %dms from 192.168.%d.%d\n", r.IntN(28)+1,
			pick(r, "INFO", "INFO", "INFO", "DEBUG", "WARN"), r.IntN(9999), pick(r, "login", "view item", "search", "add to basket"), r.IntN(999), r.IntN(256), r.IntN(256))
	}
	return log
}

func BenchmarkCompileAndMatch(b *testing.B) {
	a, text := budget.Unlimited(), []byte("abc_12.go")
	for _, pattern := range []string{"c_1", "^[0-9]+$", `^([a-z]+)_([0-9]+)\.(go|rs)$`} {
		b.Run(pattern, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				re, _ := regex.Compile(a, pattern, extended)
				re.Match(text)
				re.Release()
			}
		})
	}
}

func BenchmarkFindAll(b *testing.B) {
	log := sampleLog()
	for _, pattern := range []string{"user777@", "(?i)basket took 99", "WARN|ERROR|FATAL", `\d+ms`, `\w+7@\w+`, `^2024-03-1\d W`, `[a-z]{9}`, `\b\d{3}\.\d\b`, `(?<=took )\d+`} {
		b.Run(pattern, func(b *testing.B) {
			re := compile(b, pattern, regex.Options{Syntax: regex.Perl, Lines: true})
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				for end := 0; end >= 0; {
					_, end = re.Find(log, end)
				}
			}
		})
	}
}

func BenchmarkSubmatchEachLine(b *testing.B) {
	log := sampleLog()
	for _, pattern := range []string{`^([0-9]+)-([0-9]+)`, `([a-z0-9]+)@([a-z.]+)`, `^(.*) took (.*)ms.*$`} {
		b.Run(pattern, func(b *testing.B) {
			re, groups := compile(b, pattern, extended), make([]int, 6)
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				for line := range bytes.Lines(log) {
					re.Submatch(line, 0, groups)
				}
			}
		})
	}
}
