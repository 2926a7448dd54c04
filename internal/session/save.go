package session

import (
	"context"
	"fmt"
	"time"

	"github.com/whelk-sh/whelk/internal/snapshot"
	"github.com/whelk-sh/whelk/internal/store"
)

const (
	// saveTime bounds a save, which goes on when its caller gives up.
	saveTime = 5 * time.Minute
	forkWait = 2 * time.Second
	// minSweep is the least that is written between two sweeps.
	minSweep = 1 << 20
)

// Save makes the sandbox's state durable as a new snapshot, unless nothing has
// changed, and returns the head. The log shows the start of note.
func (s *Session) Save(ctx context.Context, note string) (Snapshot, error) {
	if !s.lent && s.record.head != 0 {
		return s.record.find(s.record.head), nil
	}
	sandbox, err := s.Sandbox(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	now, err := sandbox.Snapshot()
	if err != nil {
		return Snapshot{}, s.unsaved(err)
	}
	objects := map[store.Hash][]byte{}
	hash, err := now.Save(s.live.saved, func(hash store.Hash, object []byte) { objects[hash] = object })
	if err != nil {
		return Snapshot{}, s.unsaved(err)
	}
	if hash != s.live.hash {
		if err := s.commit(ctx, s.record.added(hash, note), objects); err != nil {
			return Snapshot{}, err
		}
	}
	s.live.saved, s.live.hash = now, hash
	return s.record.find(s.record.head), nil
}

func (s *Session) unsaved(err error) error { return s.wrap(fmt.Errorf("%w: %w", ErrUnsaved, err)) }

// commit replaces the record. It sweeps once as much has been written as the
// last sweep kept, so the store holds about twice what the log needs at most,
// and sweeping adds a constant factor to the cost of writing.
func (s *Session) commit(ctx context.Context, next record, objects map[store.Hash][]byte) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTime)
	defer cancel()
	next.written += uint64(len(next.log)) * logEntrySize
	for _, object := range objects {
		next.written += uint64(len(object))
	}
	if s.record.head == 0 {
		next.kept, next.written = next.written, 0
	}
	if err := s.locked.Commit(ctx, next.encode(), objects); err != nil {
		return s.unsaved(err)
	}
	// Large snapshots that have expired would otherwise wait for as many new bytes.
	if s.record = next; next.written > max(next.kept, minSweep) || next.head != 0 && next.lastID%sweepEvery == 0 && next.written > 0 {
		_ = s.sweep(ctx) // the work is safe, and the next commit tries again
	}
	return nil
}

func (s *Session) sweep(ctx context.Context) error {
	keep, size, err := s.reachable(ctx, s.record.log...)
	if err != nil {
		return err
	}
	next := s.record
	next.kept, next.written = size, 0
	if err = s.locked.Sweep(ctx, next.encode(), keep); err == nil {
		s.record = next
	}
	return err
}

func (s *Session) reader(ctx context.Context) snapshot.Reader {
	return func(hashes []store.Hash) ([][]byte, error) { return s.locked.Read(ctx, hashes) }
}

func (s *Session) reachable(ctx context.Context, from ...Snapshot) (map[store.Hash]struct{}, uint64, error) {
	roots := make([]store.Hash, len(from))
	for i, snap := range from {
		roots[i] = snap.hash
	}
	return snapshot.Reachable(roots, s.reader(ctx))
}

// objects returns all that a snapshot consists of.
func (s *Session) objects(ctx context.Context, of Snapshot) (map[store.Hash][]byte, error) {
	set, _, err := s.reachable(ctx, of)
	if err != nil {
		return nil, err
	}
	hashes := make([]store.Hash, 0, len(set))
	for hash := range set {
		hashes = append(hashes, hash)
	}
	list, err := s.reader(ctx).Verified(hashes)
	objects := make(map[store.Hash][]byte, len(list))
	for i, object := range list {
		objects[hashes[i]] = object
	}
	return objects, err
}
