// Package store keeps sessions durably.
//
// To a [Store], a session is one small record, which each commit replaces, and
// a set of objects, each named by its SHA-256. A store looks inside neither.
// Sessions share no objects, so one lock guards all that a session owns.
// [OpenDir] returns the store in a local directory.
package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
)

// ErrName matches the error for a name that no session can have.
var ErrName = errors.New("a session's name is 1 to 64 letters, digits and ._- and starts with a letter or digit")

// Key identifies a session.
type Key struct {
	// Owner is any text. Owners cannot see each other's sessions; the command line's is "".
	Owner string
	Name  string
}

// Check returns an error if the name is not one that a session can have.
func (k Key) Check() error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if k.Name == "" || len(k.Name) > 64 || strings.Trim(k.Name, alphanumeric+"._-") != "" || !strings.Contains(alphanumeric, k.Name[:1]) {
		return fmt.Errorf("%.80q: %w", k.Name, ErrName)
	}
	return nil
}

// Hash is the SHA-256 of an object.
type Hash = [sha256.Size]byte

// Entry is a session as [Store.List] finds it.
type Entry struct {
	Name   string
	Record []byte
	Err    error // why the record could not be read
}

// Store holds sessions. It is safe for concurrent use, also by several processes.
type Store interface {
	// Lock waits for the sole use of a session, which need not exist. ctx bounds
	// only the wait. The lock ends with [Locked.Unlock] or with the process.
	Lock(ctx context.Context, key Key) (Locked, error)
	// List returns an owner's sessions sorted by name, without waiting for locks.
	List(ctx context.Context, owner string) ([]Entry, error)
	// Close frees what the store holds open.
	Close() error
}

// Locked is a session under its lock. One goroutine uses it at a time. Each
// change is atomic, and durable when it returns.
type Locked interface {
	// Record returns the record, or nil if the session does not exist.
	Record(ctx context.Context) ([]byte, error)
	// Read returns objects in the order asked for, with nil for one that is missing.
	Read(ctx context.Context, hashes []Hash) ([][]byte, error)
	// Commit adds objects, some of which may be there already, and replaces the
	// record. Neither is ever empty. It creates the session if need be.
	Commit(ctx context.Context, record []byte, objects map[Hash][]byte) error
	// Sweep drops every object that is not in keep, and replaces the record.
	Sweep(ctx context.Context, record []byte, keep map[Hash]struct{}) error
	// Delete removes the record and the objects.
	Delete(ctx context.Context) error
	// Unlock ends the lock.
	Unlock() error
}
