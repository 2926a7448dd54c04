package server

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// latencyBounds are the upper edges of the histogram's buckets, in seconds.
var latencyBounds = [...]float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30}

// metrics counts what the server does. No label holds a client's text.
type metrics struct {
	runs, stoppedRuns, refused atomic.Int64

	mu     sync.Mutex
	routes map[string]*routeMetrics
}

type routeMetrics struct {
	statuses map[int]int64
	buckets  [len(latencyBounds) + 1]int64
	seconds  float64
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	bucket, _ := slices.BinarySearch(latencyBounds[:], took.Seconds())
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.routes[route]
	if r == nil {
		r = &routeMetrics{statuses: map[int]int64{}}
		m.routes[route] = r
	}
	r.statuses[status]++
	r.buckets[bucket]++
	r.seconds += took.Seconds()
}

// writeMetrics writes Prometheus's text format, version 0.0.4.
func (s *Server) writeMetrics(w io.Writer) error {
	var text []byte
	printf := func(format string, args ...any) { text = fmt.Appendf(text, format, args...) }
	family := func(name, kind, help string) { printf("# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind) }
	single := func(name, kind, help string, value int64) {
		family(name, kind, help)
		printf("%s %d\n", name, value)
	}
	m := &s.metrics
	sessions, idleBytes := s.cache.size()
	single("whelk_runs_total", "counter", "Scripts run.", m.runs.Load())
	single("whelk_runs_stopped_total", "counter", "Scripts that one of their limits ended.", m.stoppedRuns.Load())
	single("whelk_overloads_total", "counter", "Calls refused at a ceiling of the server.", m.refused.Load())
	single("whelk_evictions_total", "counter", "Idle sessions dropped from memory.", s.cache.evicted.Load())
	single("whelk_sessions", "gauge", "Idle sessions in memory.", int64(sessions))
	single("whelk_session_bytes", "gauge", "Memory counted for idle sessions.", idleBytes)
	single("whelk_calls", "gauge", "Calls in progress.", s.calls.Load())
	single("whelk_call_bytes", "gauge", "Memory counted for calls in progress.", s.leased.Load())
	single("go_goroutines", "gauge", "Goroutines that exist.", int64(runtime.NumGoroutine()))

	m.mu.Lock()
	routes := slices.Sorted(maps.Keys(m.routes))
	family("whelk_http_requests_total", "counter", "HTTP requests answered.")
	for _, route := range routes {
		statuses := m.routes[route].statuses
		for _, status := range slices.Sorted(maps.Keys(statuses)) {
			printf("whelk_http_requests_total{route=%q,code=\"%d\"} %d\n", route, status, statuses[status])
		}
	}
	const latency = "whelk_http_request_duration_seconds"
	family(latency, "histogram", "Time to answer an HTTP request.")
	for _, route := range routes {
		r, count := m.routes[route], int64(0)
		for i, n := range r.buckets {
			bound := "+Inf"
			if i < len(latencyBounds) {
				bound = fmt.Sprint(latencyBounds[i])
			}
			count += n
			printf("%s_bucket{route=%q,le=%q} %d\n", latency, route, bound, count)
		}
		printf("%s_sum{route=%q} %g\n%[1]s_count{route=%[2]q} %[4]d\n", latency, route, r.seconds, count)
	}
	m.mu.Unlock()
	_, err := w.Write(text)
	return err
}
