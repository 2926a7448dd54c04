package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	journalSuffix = ".session"
	lockSuffix    = ".lock"
	lockRetry     = 5 * time.Millisecond
)

// dir is a store in a local directory, with a journal and a lock file for each session.
type dir string

// OpenDir returns the store in a local directory, which is made when a session is
// first locked. What it makes there only the user can read.
func OpenDir(path string) (Store, error) {
	path, err := filepath.Abs(path)
	return dir(path), err
}

func (d dir) Close() error { return nil }

func (d dir) of(owner string) string {
	if owner == "" {
		return filepath.Join(string(d), "sessions")
	}
	sum := sha256.Sum256([]byte(owner))
	return filepath.Join(string(d), "owners", hex.EncodeToString(sum[:16]))
}

func (d dir) Lock(ctx context.Context, key Key) (Locked, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	if err := makeDurableDir(d.of(key.Owner)); err != nil {
		return nil, err
	}
	base := filepath.Join(d.of(key.Owner), key.Name)
	for {
		lock := flock.New(base+lockSuffix, flock.SetPermissions(0o600))
		if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
			return nil, fmt.Errorf("waiting for its lock: %w", err)
		}
		// The last holder may have removed the file that this lock is on.
		held, err := lock.Stat()
		named, namedErr := os.Stat(lock.Path())
		if err == nil && namedErr == nil && os.SameFile(held, named) {
			return &lockedJournal{journal{path: base + journalSuffix}, lock}, nil
		}
		if errors.Is(namedErr, fs.ErrNotExist) {
			namedErr = nil
		}
		if err := errors.Join(err, namedErr, lock.Close()); err != nil {
			return nil, err
		}
	}
}

type lockedJournal struct {
	journal
	lock *flock.Flock
}

func (l *lockedJournal) Unlock() error {
	if l.absent {
		_ = os.Remove(l.lock.Path()) // Windows refuses, and then the empty file stays
	}
	return errors.Join(l.close(), l.lock.Close())
}

func (d dir) List(ctx context.Context, owner string) (list []Entry, err error) {
	files, err := os.ReadDir(d.of(owner))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), journalSuffix)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if !ok || (Key{Name: name}).Check() != nil {
			continue
		}
		j := journal{path: filepath.Join(d.of(owner), file.Name())}
		record, err := j.Record(ctx)
		if err = errors.Join(err, j.close()); record != nil || err != nil {
			list = append(list, Entry{name, record, err})
		}
	}
	slices.SortFunc(list, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return list, err
}

func makeDurableDir(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := makeDurableDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncParent(path)
}

// syncParent makes the name of a file durable.
func syncParent(path string) error {
	if runtime.GOOS == "windows" { // it cannot sync a directory
		return nil
	}
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
