package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/vfs"
)

// Session is a session under its lock. One goroutine uses it at a time.
type Session struct {
	manager *Manager
	key     store.Key
	slot    *slot // nil once closed
	locked  store.Locked
	record  record
	live    *live
	lent    bool // the sandbox may hold changes that are not saved
}

func (s *Session) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("session %s: %w", s.key.Name, err)
}

func (s *Session) drop() {
	s.live.close()
	s.live = nil
}

// Close unlocks the session. Changes to its sandbox that were not saved are dropped.
func (s *Session) Close() (err error) {
	if s.slot == nil {
		return nil
	}
	if s.live != nil && (s.live.saved == nil || s.lent && s.live.sandbox.Restore(s.live.saved) != nil) {
		s.drop()
	}
	if s.locked != nil {
		err = s.locked.Unlock()
	}
	s.manager.leave(s.key, s.slot, s.live)
	<-s.slot.turn
	s.slot, s.live = nil, nil
	return s.wrap(err)
}

// Info describes the session.
func (s *Session) Info() Info { return s.record.info(s.key.Name) }

// Log returns the snapshots, oldest first.
func (s *Session) Log() []Snapshot { return slices.Clone(s.record.log) }

// Sandbox returns the session's sandbox, which is the caller's until
// [Session.Close] or [Session.Restore]. Call [Session.Save] after changing it.
func (s *Session) Sandbox(ctx context.Context) (*whelk.Sandbox, error) {
	if err := s.checkRoot(); err != nil {
		return nil, s.wrap(err)
	}
	head := s.record.find(s.record.head)
	if s.live == nil || s.live.hash != head.hash {
		s.drop()
		sandbox, err := s.manager.template.Fork()
		if err != nil {
			return nil, err
		}
		s.live = &live{sandbox: sandbox, hash: head.hash}
		if head.ID != 0 {
			if s.live.saved, err = sandbox.Load(head.hash, s.reader(ctx)); err != nil {
				s.drop()
				return nil, s.wrap(err)
			}
		}
	}
	s.lent = true
	return s.live.sandbox, nil
}

func (s *Session) checkRoot() error {
	switch s.record.root {
	case s.manager.root:
		return nil
	case "":
		return fmt.Errorf("%w: it was made with nothing mounted; use --no-mount, or another name", ErrRoot)
	}
	return fmt.Errorf("%w: use --root %q, or another name", ErrRoot, s.record.root)
}

// Run is [whelk.Sandbox.Run] and then [Session.Save], also for a run that was
// cut short. The result is nil only if the session could not be loaded. An error
// that matches [ErrUnsaved] means that the run must not be acknowledged.
func (s *Session) Run(ctx context.Context, script string, options ...whelk.RunOption) (*whelk.Result, error) {
	sandbox, err := s.Sandbox(ctx)
	if err != nil {
		return nil, err
	}
	res, err := sandbox.Run(ctx, script, options...)
	if _, saveErr := s.Save(ctx, script); saveErr != nil {
		return res, saveErr
	}
	return res, err
}

// Restore makes a snapshot, given by its number or label, the head. Later
// snapshots stay in the log, and new ones branch off from this one.
func (s *Session) Restore(ctx context.Context, ref string) (Snapshot, error) {
	target, err := s.record.resolve(ref)
	if err != nil {
		return Snapshot{}, s.wrap(err)
	}
	next := s.record
	next.head = target.ID
	s.drop()
	return target, s.commit(ctx, next, nil)
}

// Label saves the session and names its head, which keeps it from expiring.
// A label that another snapshot has moves to this one.
func (s *Session) Label(ctx context.Context, label string) (Snapshot, error) {
	if _, err := s.Save(ctx, ""); err != nil {
		return Snapshot{}, err
	}
	next, err := s.record.labelled(label)
	if err != nil {
		return Snapshot{}, s.wrap(err)
	}
	return next.find(next.head), s.commit(ctx, next, nil)
}

// Fork makes a new session of the same owner from a snapshot, or with ref "" from the head.
func (s *Session) Fork(ctx context.Context, name, ref string) (Info, error) {
	from, err := s.record.resolve(ref)
	if err != nil {
		return Info{}, s.wrap(err)
	}
	objects, err := s.objects(ctx, from)
	if err != nil {
		return Info{}, s.wrap(err)
	}
	// Waiting for the lock of a session that exists could deadlock two forks.
	waiting, cancel := context.WithTimeout(ctx, forkWait)
	defer cancel()
	fork, err := s.manager.Open(waiting, store.Key{Owner: s.key.Owner, Name: name}, CreateNew)
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return Info{}, fmt.Errorf("session %s: %w", name, ErrExists)
	} else if err != nil {
		return Info{}, err
	}
	first := record{root: s.record.root}.added(from.hash, fmt.Sprintf("fork of %s at %d", s.key.Name, from.ID))
	err = fork.commit(ctx, first, objects)
	return fork.Info(), errors.Join(err, fork.Close())
}

// Diff writes the changes to the project as a patch; see [whelk.Sandbox.Patch].
func (s *Session) Diff(ctx context.Context, w io.Writer) error {
	sandbox, err := s.Sandbox(ctx)
	if err != nil {
		return err
	}
	return s.wrap(sandbox.Patch(ctx, w))
}

// Apply writes the changes to the project to the host; see [whelk.Sandbox.Apply].
// If the process dies meanwhile, another call finishes the job.
func (s *Session) Apply(ctx context.Context, force bool) (vfs.Applied, error) {
	sandbox, err := s.Sandbox(ctx)
	if err != nil {
		return vfs.Applied{}, err
	}
	applied, err := sandbox.Apply(ctx, vfs.ApplyOptions{Force: force, BeforeWriting: func() error {
		_, err := s.Save(ctx, "before apply")
		return err
	}})
	if err != nil {
		return applied, s.wrap(err)
	}
	_, err = s.Save(ctx, "apply")
	return applied, err
}
