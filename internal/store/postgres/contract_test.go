//go:build linux

package postgres_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/internal/store/postgres/postgrestest"
)

// The database and the directory must give the same answers.
func TestContract(t *testing.T) {
	t.Run("directory", func(t *testing.T) {
		dir := t.TempDir()
		contract(t, must(store.OpenDir(dir)), must(store.OpenDir(dir)))
	})
	t.Run("postgres", func(t *testing.T) {
		url := postgrestest.Start(t)
		contract(t, open(t, url), open(t, url))
	})
}

// contract uses one store through two handles, as two processes would.
func contract(t *testing.T, one, other store.Store) {
	ctx, key := t.Context(), store.Key{Name: "b"}
	same := func(what string, got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %.100v, want %.100v", what, got, want)
		}
	}
	small, large, absent := []byte("\x00\xff"), []byte(strings.Repeat("large", 1<<20)), store.Hash{1}
	hashes := []store.Hash{sha256.Sum256(large), absent, sha256.Sum256(small), sha256.Sum256(small)}
	both := map[store.Hash][]byte{hashes[0]: large, hashes[2]: small}

	_, err := one.Lock(ctx, store.Key{Name: "../b"})
	same("a bad name", errors.Is(err, store.ErrName), true)
	brief, cancel := context.WithCancel(ctx)
	held := must(one.Lock(brief, key))
	cancel() // it bounds only the wait
	same("a new record", must(held.Record(ctx)), []byte(nil))
	same("commit", held.Commit(ctx, []byte("1"), both), nil)
	same("commit again", held.Commit(ctx, []byte("2"), both), nil)
	same("reading nothing", len(must(held.Read(ctx, nil))), 0)

	brief, cancel = context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_, err = other.Lock(brief, key)
	same("a second lock", errors.Is(err, context.DeadlineExceeded), true)
	for _, apart := range []store.Key{{Name: "a"}, {Owner: "x/\x00\xff", Name: "b"}} {
		l := must(other.Lock(ctx, apart))
		same("another session's objects", must(l.Read(ctx, hashes)), make([][]byte, len(hashes)))
		same("its commit", errors.Join(l.Commit(ctx, []byte("apart"), both), l.Unlock()), nil)
	}
	same("list", must(other.List(ctx, "")), []store.Entry{{Name: "a", Record: []byte("apart")}, {Name: "b", Record: []byte("2")}})
	same("unlock", held.Unlock(), nil)

	held = must(other.Lock(ctx, key))
	same("read", must(held.Read(ctx, hashes)), [][]byte{large, nil, small, small})
	same("sweep", held.Sweep(ctx, []byte("3"), map[store.Hash]struct{}{hashes[2]: {}}), nil)
	same("what it kept", must(held.Read(ctx, hashes)), [][]byte{nil, nil, small, small})
	same("its record", must(held.Record(ctx)), []byte("3"))
	same("delete", errors.Join(held.Delete(ctx), held.Unlock()), nil)

	held, neighbour := must(one.Lock(ctx, key)), must(one.Lock(ctx, store.Key{Name: "a"}))
	same("a deleted record", must(held.Record(ctx)), []byte(nil))
	same("deleted objects", must(held.Read(ctx, hashes)), make([][]byte, len(hashes)))
	same("a neighbour's objects", must(neighbour.Read(ctx, hashes)), [][]byte{large, nil, small, small})
	same("unlock", errors.Join(held.Unlock(), neighbour.Unlock()), nil)
}
