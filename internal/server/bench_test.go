//go:build linux

package server_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const clients = 16

// load sends n requests from all clients at once, and returns their latencies, sorted.
func load(n int, send func(client, i int)) []time.Duration {
	took := make([]time.Duration, n)
	var next atomic.Int64
	var group sync.WaitGroup
	for client := range clients {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				start := time.Now()
				send(client, i)
				took[i] = time.Since(start)
			}
		})
	}
	group.Wait()
	slices.Sort(took)
	return took
}

// BenchmarkLiveSessions reports the server's peak resident memory with 10,000
// sessions in memory, each with a file, a variable and a function of its own.
func BenchmarkLiveSessions(b *testing.B) {
	const sessions = 10_000
	for b.Loop() {
		r := serve(b, "-q")
		load(sessions, func(_, i int) {
			r.want(200, `"exitCode":0`, fmt.Sprint("POST /mcp?session=s", i),
				toolCall("run_bash", fields{"script": fmt.Sprintf("n=%d; f() { echo $n; }; seq $n $((n+200)) >notes", i)}))
		})
		r.want(200, fmt.Sprintf("whelk_sessions %d\n", sessions), "GET /metrics", "")
		_, peak, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", r.cmd.Process.Pid)))), "VmHWM:")
		var kib float64
		must(fmt.Sscan(peak, &kib))
		b.ReportMetric(kib/1024, "peak-MiB")
		r.kill()
	}
}

// BenchmarkRequests has 16 clients, each with its own session, on the server's machine.
func BenchmarkRequests(b *testing.B) {
	for _, store := range stores {
		b.Run(store.name, func(b *testing.B) {
			where := store.flag(b)
			for _, work := range [][2]string{{"read", "echo hi"}, {"write", "echo $((++n)) >count"}} {
				for _, via := range [][3]string{
					{"http", "POST /v1/sessions/s%d/run", script(work[1])},
					{"mcp", "POST /mcp?session=s%d", toolCall("run_bash", fields{"script": work[1]})},
				} {
					b.Run(via[0]+"/"+work[0], func(b *testing.B) {
						r := serve(b, "-q", where)
						for client := range clients {
							r.want(200, `"exitCode":0`, fmt.Sprint("POST /mcp?session=s", client), toolCall("run_bash", fields{"script": "true"}))
						}
						b.ResetTimer()
						took := load(b.N, func(client, _ int) { r.want(200, `"exitCode":0`, fmt.Sprintf(via[1], client), via[2]) })
						b.StopTimer()
						b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
						b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
					})
				}
			}
		})
	}
}
