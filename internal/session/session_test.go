package session_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/vfs"
)

var key = store.Key{Name: "s"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func manager(t testing.TB, dir string, options ...whelk.Option) *session.Manager {
	return managerOf(t, must(store.OpenDir(dir)), options...)
}

func managerOf(t testing.TB, sessions store.Store, options ...whelk.Option) *session.Manager {
	template := must(whelk.New(options...))
	m := session.NewManager(sessions, template)
	t.Cleanup(func() {
		if m.Close(); template.Close() != nil {
			t.Error("cannot close the template")
		}
	})
	return m
}

func with(m *session.Manager, key store.Key, use func(*session.Session) error) error {
	s, err := m.Open(context.Background(), key, session.CreateIfMissing)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

func run(m *session.Manager, key store.Key, script string) (stdout string, err error) {
	err = with(m, key, func(s *session.Session) error {
		res, err := s.Run(context.Background(), script)
		if res != nil {
			stdout = res.Stdout
		}
		return err
	})
	return stdout, err
}

func expect(t *testing.T, m *session.Manager, key store.Key, script, want string) {
	t.Helper()
	if got, err := run(m, key, script); err != nil || got != want {
		t.Fatalf("%s: got %q, want %q; error %v", script, got, want, err)
	}
}

func logOf(m *session.Manager, key store.Key) (log []string) {
	must(0, with(m, key, func(s *session.Session) error {
		for _, snap := range s.Log() {
			log = append(log, fmt.Sprint(snap.ID, "<", snap.Parent, snap.Label))
		}
		return nil
	}))
	return log
}

func TestTheTreeOfSnapshots(t *testing.T) {
	m, ctx := manager(t, t.TempDir()), t.Context()
	expect(t, m, key, `x=1; echo a >f`, "")
	expect(t, m, key, `cat f`, "a\n") // which changes nothing
	must(0, with(m, key, func(s *session.Session) error {
		must(s.Label(ctx, "first"))
		must(s.Run(ctx, `x=2`))
		must(s.Restore(ctx, "first"))
		must(s.Run(ctx, `x+=3`))
		must(s.Fork(ctx, "copy", "2"))
		for want, err := range map[error]error{
			session.ErrExists: second(s.Fork(ctx, "copy", "")), session.ErrNotFound: second(s.Restore(ctx, "9")),
			session.ErrLabel: second(s.Label(ctx, "12")), store.ErrName: second(s.Fork(ctx, "../x", "")),
		} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		return must(s.Sandbox(ctx)).WriteFile("f", []byte("never saved"), 0o644)
	}))
	if got := strings.Join(logOf(m, key), " "); got != "1<0first 2<1 3<1" {
		t.Errorf("the log is %s", got)
	}
	expect(t, m, key, `echo $x; cat f`, "13\na\n")
	must(0, m.Remove(ctx, key))
	expect(t, m, store.Key{Name: "copy"}, `echo $x; cat f`, "2\na\n")
	if _, err := m.Open(ctx, key, session.Existing); !errors.Is(err, session.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func second[T any](_ T, err error) error { return err }

func TestOwnersAreApart(t *testing.T) {
	m := manager(t, t.TempDir())
	expect(t, m, store.Key{Owner: "../a", Name: "s"}, `x=1`, "")
	expect(t, m, store.Key{Owner: "b", Name: "s"}, `echo $x`, "\n")
	if own, others := must(m.List(t.Context(), "b")), must(m.List(t.Context(), "")); len(own) != 1 || len(others) != 0 {
		t.Errorf("listed %v and %v", own, others)
	}
}

func TestASessionKeepsToItsRoot(t *testing.T) {
	dir, mount := t.TempDir(), func() whelk.Option { return whelk.WithMount(t.TempDir(), whelk.ProjectDir, vfs.MountOptions{}) }
	expect(t, manager(t, dir, mount()), key, `x=1`, "")
	for _, other := range []*session.Manager{manager(t, dir, mount()), manager(t, dir)} {
		if _, err := run(other, key, `:`); !errors.Is(err, session.ErrRoot) {
			t.Errorf("got %v", err)
		}
	}
}

func TestARunThatIsCutShortIsSaved(t *testing.T) {
	dir := t.TempDir()
	if _, err := run(manager(t, dir, whelk.WithMemory(4<<20)), key, `x=$(seq 9000); yes >full`); !errors.Is(err, whelk.ErrLimit) {
		t.Fatalf("got %v", err)
	}
	expect(t, manager(t, dir, whelk.WithMemory(4<<20)), key, `: >full; echo ${#x}`, "43892\n")
}

// watched counts reads, and can fail commits.
type watched struct {
	store.Store
	store.Locked
	reads int
	fail  error
}

func (w *watched) Lock(ctx context.Context, key store.Key) (_ store.Locked, err error) {
	w.Locked, err = w.Store.Lock(ctx, key)
	return w, err
}

func (w *watched) Read(ctx context.Context, hashes []store.Hash) ([][]byte, error) {
	w.reads++
	return w.Locked.Read(ctx, hashes)
}

func (w *watched) Commit(ctx context.Context, record []byte, objects map[store.Hash][]byte) error {
	if w.fail != nil {
		return w.fail
	}
	return w.Locked.Commit(ctx, record, objects)
}

func TestTheLiveSandboxFollowsTheStore(t *testing.T) {
	dir := t.TempDir()
	w := &watched{Store: must(store.OpenDir(dir))}
	m := managerOf(t, w)
	expect(t, m, key, `x=1`, "")
	w.fail = errors.New("full")
	if _, err := run(m, key, `x=lost; echo lost >f`); !errors.Is(err, session.ErrUnsaved) {
		t.Errorf("got %v", err)
	}
	w.fail = nil
	if expect(t, m, key, `echo $((++x)) *`, "2 *\n"); w.reads > 0 {
		t.Error("it was loaded again")
	}
	expect(t, manager(t, dir), key, `echo $((++x))`, "3\n")
	expect(t, m, key, `echo $((++x))`, "4\n")
	if cached, _ := m.Cached(); cached != 1 || m.Evict(time.Hour) != 0 || m.Evict(0) != 1 {
		t.Error("it was not evicted in time")
	}
	expect(t, m, key, `echo $x`, "4\n")
}

func TestRunsTakeTurns(t *testing.T) {
	dir := t.TempDir()
	managers := []*session.Manager{manager(t, dir), manager(t, dir)}
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			for range 8 {
				must(run(managers[i%2], key, `echo $((++n)) >>f`))
			}
		})
	}
	group.Wait()
	expect(t, manager(t, dir), key, `seq 32 | cmp - f && echo $n`, "32\n")
}

func TestTheStoreStaysSmallAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	m := manager(t, dir)
	expect(t, m, key, `echo kept >old`, "")
	must(0, with(m, key, func(s *session.Session) error { return second(s.Label(t.Context(), "old")) }))
	for range 220 {
		expect(t, m, key, `rm -f old; head -c 50000 /dev/urandom >f`, "")
	}
	size := int64(0)
	must(0, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if size += info.Size(); info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if log := logOf(m, key); size > 6<<20 || len(log) != 51 || log[1] != "172<1" {
		t.Errorf("%d bytes for %v", size, log)
	}
	for ref, want := range map[string]string{"old": "5\n", "172": "50000\n"} {
		must(0, with(m, key, func(s *session.Session) error { return second(s.Restore(t.Context(), ref)) }))
		expect(t, m, key, `cat * | wc -c`, want)
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	dir := t.TempDir()
	m, file := manager(t, dir), filepath.Join(dir, "sessions", "s.session")
	expect(t, m, key, `x=1`, "")
	expect(t, m, key, `x=2; echo 3 >f`, "")
	good := must(os.ReadFile(file))
	try := func(data []byte) (string, error) {
		m.Evict(0)
		must(0, os.WriteFile(file, data, 0o600))
		return run(m, key, `echo $x $(<f)`)
	}
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 4
		if got, err := try(flipped); got != "2 3\n" && !errors.Is(err, whelk.ErrDamaged) && !errors.Is(err, whelk.ErrNewer) {
			t.Fatalf("byte %d changed: got %q, %v", i, got, err)
		}
		if _, err := try(good[:i]); !errors.Is(err, whelk.ErrDamaged) {
			t.Fatalf("cut at %d: got %v", i, err)
		}
	}
	if list := must(m.List(t.Context(), "")); len(list) != 1 || list[0].Err == nil {
		t.Errorf("listed %v", list)
	}
	must(0, m.Remove(t.Context(), key))
	if got, err := try(append(good, "a commit that was never finished"...)); got != "2 3\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

// TestKilledProcessesLoseNothing also runs as the process that is killed.
func TestKilledProcessesLoseNothing(t *testing.T) {
	const script = `((++n)); echo $n | tee -a f; head -c 150000 /dev/urandom >junk`
	if dir := os.Getenv("WHELK_TEST_VICTIM"); dir != "" {
		for m := manager(t, dir); ; {
			fmt.Print(must(run(m, key, script)))
		}
	}
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for range 25 {
		victim := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run", "^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "WHELK_TEST_VICTIM="+dir)
		lines := bufio.NewScanner(must(victim.StdoutPipe()))
		must(0, victim.Start())
		acknowledged := 0
		for first := true; lines.Scan(); first = false {
			if acknowledged = must(strconv.Atoi(lines.Text())); first {
				time.AfterFunc(time.Duration(r.IntN(20000))*time.Microsecond, func() { _ = victim.Process.Kill() })
			}
		}
		if victim.Wait() == nil || acknowledged == 0 {
			t.Fatal("the process did no work")
		}
		expect(t, manager(t, dir), key, fmt.Sprintf(`seq $n | cmp - f && echo $((n >= %d))`, acknowledged), "1\n")
	}
}

func BenchmarkDurableRun(b *testing.B) {
	for _, files := range []int{10, 10000} {
		m := manager(b, b.TempDir())
		must(run(m, key, fmt.Sprintf(`for i in {1..%d}; do echo content $i >f$i; done`, files)))
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			for b.Loop() {
				must(run(m, key, `echo $RANDOM >f1`))
			}
		})
	}
}
