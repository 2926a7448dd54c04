//go:build linux

package server_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/internal/store/postgres/postgrestest"
)

var kills = flag.Int("kills", 4, "how often TestKill kills a replica on each store")

// stores gives the flag for a new store of each kind.
var stores = []struct {
	name string
	flag func(testing.TB) string
}{
	{"directory", func(t testing.TB) string { return "--state=" + t.TempDir() }},
	{"postgres", func(t testing.TB) string { return "--store=" + postgrestest.Start(t) }},
}

// Each run adds its own word to a file, counts itself in a variable, and
// rewrites enough to make the store sweep. Both replicas work on all sessions.
func TestKill(t *testing.T) {
	const sessions, clientsEach = 3, 4
	for _, store := range stores {
		t.Run(store.name, func(t *testing.T) {
			where, random := store.flag(t), rand.New(rand.NewPCG(1, 2))
			replicas := [2]replica{serve(t, "-q", where), serve(t, "-q", where)}
			for i := range sessions {
				replicas[0].create(fmt.Sprint(i))
			}
			var mu sync.Mutex
			var acknowledged [sessions][]string
			var words atomic.Int64
			for round := range *kills {
				victim := random.IntN(2)
				var killed atomic.Bool
				var clients sync.WaitGroup
				for client := range 2 * clientsEach {
					clients.Go(func() {
						for last := false; !last; {
							last = killed.Load() // so the survivor answers once more
							n := words.Add(1)
							word, session := fmt.Sprint("w", n), n%sessions
							status, answer := replicas[client%2].try(fmt.Sprintf("POST /v1/sessions/%d/run", session),
								script("echo "+word+" >>log; head -c 40K /dev/urandom >noise; ((++runs))"))
							if status != 200 || !strings.Contains(answer, `"exitCode":0`) {
								if client%2 != victim || status != 0 {
									t.Errorf("round %d: got %d %s", round, status, answer)
								}
								return
							}
							mu.Lock()
							acknowledged[session] = append(acknowledged[session], word)
							mu.Unlock()
						}
					})
				}
				time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
				replicas[victim].kill()
				killed.Store(true)
				clients.Wait()
				replicas[victim] = serve(t, "-q", where)
				for session, want := range acknowledged {
					got := strings.Fields(replicas[victim].run(fmt.Sprint(session), "echo $((runs)); cat log || :"))
					if len(got) == 0 || got[0] != fmt.Sprint(len(got)-1) {
						t.Fatalf("round %d: session %d holds part of a run: %v", round, session, got)
					}
					slices.Sort(got)
					for _, word := range want {
						if _, found := slices.BinarySearch(got, word); !found {
							t.Fatalf("round %d: session %d lost %s", round, session, word)
						}
					}
				}
			}
			t.Logf("%d kills, %d acknowledged runs", *kills, len(slices.Concat(acknowledged[:]...)))
		})
	}
}
