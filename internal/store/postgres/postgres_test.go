//go:build linux

package postgres_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/internal/store/postgres"
	"github.com/whelk-sh/whelk/internal/store/postgres/postgrestest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, url string) store.Store {
	s := must(postgres.Open(t.Context(), url))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func execute(t *testing.T, url, sql string) {
	conn := must(pgconn.Connect(t.Context(), url))
	if err := errors.Join(conn.Exec(t.Context(), sql).Close(), conn.Close(t.Context())); err != nil {
		t.Fatal(err)
	}
}

func TestConnections(t *testing.T) {
	url, ctx := postgrestest.Start(t), t.Context()
	a, b := store.Key{Name: "a"}, store.Key{Name: "b"}

	t.Run("replicas start together", func(t *testing.T) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { open(t, url) })
		}
		group.Wait()
	})
	t.Run("a lost lock cannot write", func(t *testing.T) {
		s := open(t, url)
		lost := must(s.Lock(ctx, a))
		must(s.List(ctx, "")) // leaves an idle connection, which is cut too
		execute(t, url, `select pg_terminate_backend(pid, 30000) from pg_stat_activity where pid <> pg_backend_pid() and backend_type = 'client backend'`)
		next := must(s.Lock(ctx, a))
		if err := lost.Commit(ctx, []byte("late"), nil); err == nil || must(next.Record(ctx)) != nil {
			t.Errorf("the commit gave %v", err)
		}
		if err := errors.Join(lost.Unlock(), next.Unlock()); err != nil {
			t.Error(err)
		}
	})
	t.Run("they are bounded", func(t *testing.T) {
		s := open(t, url+"&pool_max_conns=2")
		first, second := must(s.Lock(ctx, a)), must(s.Lock(ctx, b))
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if _, err := s.List(brief, ""); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a third gave %v", err)
		}
		if err := errors.Join(first.Unlock(), second.Unlock()); err != nil {
			t.Error(err)
		}
		must(s.List(ctx, ""))
	})
	t.Run("errors hide the password", func(t *testing.T) {
		for _, bad := range []string{"x" + url + "&password=hunter2", url + "&password=hunter2&target_session_attrs=standby", url + "&password=hunter2&connect_timeout=soon"} {
			if _, err := postgres.Open(ctx, bad); err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v", err)
			}
		}
	})
}
