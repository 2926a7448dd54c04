package snapshot_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/snapshot"
)

func newArchive() *snapshot.Archive { return &snapshot.Archive{Objects: map[snapshot.Hash][]byte{}} }

func build(a *snapshot.Archive, records map[string]string) snapshot.Hash {
	edit := (*snapshot.Table)(nil).Edit(a.Put)
	for key, value := range records {
		edit.Put(append(snapshot.File.Key(), key...), []byte(value))
	}
	_, a.Root = edit.Finish()
	return a.Root
}

func TestATableDependsOnlyOnItsRecords(t *testing.T) {
	r, all, model := rand.New(rand.NewPCG(1, 2)), newArchive(), map[string]string{}
	var table *snapshot.Table
	for round := range 60 {
		edit := table.Edit(all.Put)
		for range r.IntN(300) {
			name := fmt.Sprint(r.IntN(600))
			if key := append(snapshot.File.Key(), name...); round%30 < 10 && r.IntN(9) > 0 {
				model[name] = strings.Repeat("v", r.IntN(200))
				edit.Put(key, []byte(model[name]))
			} else {
				delete(model, name)
				edit.Delete(key)
			}
		}
		var root snapshot.Hash
		alone := newArchive()
		if table, root = edit.Finish(); root != build(alone, model) {
			t.Fatalf("round %d: another root", round)
		}
		loaded, records, err := snapshot.Load(root, all.Read, 1<<20)
		got := map[string]string{}
		for _, r := range records[snapshot.File] {
			got[string(r.Key)] = string(r.Value)
		}
		if err != nil || !maps.Equal(got, model) {
			t.Fatalf("round %d: %v", round, err)
		}
		if reached, _, err := snapshot.Reachable([]snapshot.Hash{root}, all.Read); err != nil || len(reached) != len(alone.Objects) {
			t.Fatalf("round %d: reached %d of %d: %v", round, len(reached), len(alone.Objects), err)
		}
		if round%2 == 0 {
			table = loaded
		}
	}
}

// rootOver adds a page, and returns a snapshot whose top is a tower of branches with that page in every slot.
func rootOver(a *snapshot.Archive, page []byte, levels int) snapshot.Hash {
	for range levels {
		hash := sha256.Sum256(page)
		a.Put(hash, page)
		page = append([]byte{1}, bytes.Repeat(append([]byte{1}, hash[:]...), 16)...)
	}
	top := sha256.Sum256(page)
	root := append([]byte("whelk snapshot\n\x01\x01"), top[:]...)
	a.Put(top, page)
	a.Put(sha256.Sum256(root), root)
	return sha256.Sum256(root)
}

func TestBombsAreRefused(t *testing.T) {
	a, repeated := newArchive(), map[string]string{}
	for _, levels := range []int{40, 70} {
		if _, _, err := snapshot.Load(rootOver(a, []byte("\x00\x01\x01f\x00"), levels), a.Read, 1<<30); !errors.Is(err, snapshot.ErrDamaged) {
			t.Errorf("a tower of %d: got %v", levels, err)
		}
	}
	for i := range 200 {
		repeated[fmt.Sprint(i)] = strings.Repeat("x", 10000)
	}
	if _, _, err := snapshot.Load(build(a, repeated), a.Read, 1<<20); !errors.Is(err, budget.ErrLimit) {
		t.Errorf("one value many times: got %v", err)
	}
	if _, _, err := snapshot.ReadArchive(rand.NewChaCha8([32]byte{}), 1<<20); !errors.Is(err, budget.ErrLimit) {
		t.Errorf("an endless stream: got %v", err)
	}
}

func FuzzPagesAndArchives(f *testing.F) {
	f.Add([]byte("\x00\x01\x01f\x01x"))
	f.Add([]byte("\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Add(append(make([]byte, 32), 1, 1, 'x'))
	f.Fuzz(func(t *testing.T, data []byte) {
		a := newArchive()
		root := rootOver(a, data, 0)
		_, _, err := snapshot.Load(root, a.Read, 1<<20)
		if _, _, walkErr := snapshot.Reachable([]snapshot.Hash{root}, a.Read); err == nil && walkErr != nil {
			t.Errorf("it loads, but cannot be walked: %v", walkErr)
		}
		sealed := append(snapshot.Begin("whelk archive\n"), data...).Seal()
		if _, _, err := snapshot.ReadArchive(bytes.NewReader(sealed), 1<<30); err != nil && !errors.Is(err, snapshot.ErrDamaged) {
			t.Error(err)
		}
	})
}
