// Package session keeps named sandboxes in a [store.Store].
//
// [Manager.Open] locks a session and [Session.Close] unlocks it; a server does
// both for each request. What a method of [Session] has returned from is
// durable. Between requests the sandbox stays in memory, and is used again as
// long as nobody else has moved the session on.
package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/store"
)

var (
	// ErrNotFound matches the error for a session or snapshot that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrExists matches the error for a name that is taken.
	ErrExists = errors.New("already exists")
	// ErrRoot matches the error for a session that was made on another host directory.
	ErrRoot = errors.New("belongs to another root")
	// ErrLabel matches the error for a label that a snapshot cannot get.
	ErrLabel = errors.New("bad label")
	// ErrUnsaved matches the error of work that the store did not take.
	ErrUnsaved = errors.New("could not be saved")
)

// Mode says whether a session that is opened must exist.
type Mode int

// The modes. A session that is created exists from its first [Session.Save].
const (
	Existing Mode = iota
	CreateIfMissing
	CreateNew
)

// Manager opens sessions. It is safe for concurrent use.
type Manager struct {
	store    store.Store
	template *whelk.Sandbox
	root     string

	mu    sync.Mutex
	slots map[store.Key]*slot
}

// slot is what this process knows of a session that is open, awaited or in memory.
type slot struct {
	turn chan struct{} // holds a token while the session is open

	// Guarded by Manager.mu.
	users int
	used  time.Time
	live  *live // nil while the session is open
}

// live is a sandbox that holds one of a session's snapshots.
type live struct {
	sandbox *whelk.Sandbox
	saved   *whelk.Snapshot // nil until there is one
	hash    store.Hash
}

func (l *live) close() {
	if l != nil {
		_ = l.sandbox.Close() // the template keeps the host's directories open
	}
}

// NewManager returns a manager whose sessions start as forks of template, and
// have its mounts, limits and rules. The caller closes template and the store,
// after the manager.
func NewManager(sessions store.Store, template *whelk.Sandbox) *Manager {
	m := &Manager{store: sessions, template: template, slots: map[store.Key]*slot{}}
	for _, mount := range template.FS().Mounts() {
		if mount.Path == whelk.ProjectDir {
			m.root = mount.HostDir
		}
	}
	return m
}

// Open waits for the sole use of a session. The caller closes it.
func (m *Manager) Open(ctx context.Context, key store.Key, mode Mode) (*Session, error) {
	return m.open(ctx, key, func(s *Session) error {
		data, err := s.locked.Record(ctx)
		switch {
		case err != nil:
			return err
		case data == nil && mode == Existing:
			return ErrNotFound
		case data == nil:
			s.drop()
			s.record = record{root: m.root}
			return nil
		case mode == CreateNew:
			return ErrExists
		}
		s.record, err = decodeRecord(data)
		return err
	})
}

// Remove deletes a session, even one that is damaged.
func (m *Manager) Remove(ctx context.Context, key store.Key) error {
	s, err := m.open(ctx, key, func(s *Session) error {
		s.drop()
		if data, err := s.locked.Record(ctx); data == nil && err == nil {
			return ErrNotFound
		}
		return s.locked.Delete(ctx)
	})
	if err != nil {
		return err
	}
	return s.Close()
}

// open locks a session and calls prepare.
func (m *Manager) open(ctx context.Context, key store.Key, prepare func(*Session) error) (*Session, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	s := &Session{manager: m, key: key, slot: m.enter(key)}
	select {
	case s.slot.turn <- struct{}{}:
	case <-ctx.Done():
		m.leave(key, s.slot, nil)
		return nil, s.wrap(ctx.Err())
	}
	m.mu.Lock()
	s.live, s.slot.live = s.slot.live, nil
	m.mu.Unlock()
	locked, err := m.store.Lock(ctx, key)
	if err == nil {
		s.locked = locked
		err = prepare(s)
	}
	if err != nil {
		return nil, errors.Join(s.wrap(err), s.Close())
	}
	return s, nil
}

func (m *Manager) enter(key store.Key) *slot {
	m.mu.Lock()
	defer m.mu.Unlock()
	sl := m.slots[key]
	if sl == nil {
		sl = &slot{turn: make(chan struct{}, 1)}
		m.slots[key] = sl
	}
	sl.users++
	return sl
}

func (m *Manager) leave(key store.Key, sl *slot, kept *live) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if kept != nil {
		sl.live, sl.used = kept, time.Now()
	}
	if sl.users--; sl.users == 0 && sl.live == nil {
		delete(m.slots, key)
	}
}

// Info describes a session.
type Info struct {
	Name string
	// Root is the host directory of the project, or "" if none is mounted.
	Root string
	Head Snapshot
	// Err is why the session cannot be read. Only Name is set then.
	Err error
}

// List returns an owner's sessions, sorted by name.
func (m *Manager) List(ctx context.Context, owner string) ([]Info, error) {
	entries, err := m.store.List(ctx, owner)
	list := make([]Info, len(entries))
	for i, e := range entries {
		var r record
		if e.Err == nil {
			r, e.Err = decodeRecord(e.Record)
		}
		if list[i] = r.info(e.Name); e.Err != nil {
			list[i] = Info{Name: e.Name, Err: fmt.Errorf("session %s: %w", e.Name, e.Err)}
		}
	}
	return list, err
}

// Cached returns how many sessions wait in memory, and about how many bytes they hold.
func (m *Manager) Cached() (sessions int, bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, sl := range m.slots {
		if sl.live != nil {
			sessions, bytes = sessions+1, bytes+sl.live.saved.Size()
		}
	}
	return sessions, bytes
}

// Evict frees the memory of the sessions that nobody has used for the given
// time, and returns their number. They are in the store, so nothing is lost.
func (m *Manager) Evict(idle time.Duration) (evicted int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key, sl := range m.slots {
		if sl.users == 0 && time.Since(sl.used) >= idle {
			sl.live.close()
			delete(m.slots, key)
			evicted++
		}
	}
	return evicted
}

// Close frees every session that is not open.
func (m *Manager) Close() { m.Evict(0) }
