// Package postgres is the [store.Store] that replicas share.
//
// A session's lock is an advisory lock of one connection, and all its reads and
// writes use that connection. So a replica that dies frees its locks, and one
// that has lost a lock can no longer write.
package postgres

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/whelk-sh/whelk/internal/store"
)

// The first statement keeps replicas that start together from racing.
const schema = `select pg_advisory_xact_lock(0, 0);
create table if not exists whelk_sessions (
	id bytea primary key, owner bytea not null, name text not null, record bytea not null);
create index if not exists whelk_sessions_owner on whelk_sessions (owner);
create table if not exists whelk_objects (
	session bytea, hash bytea, data bytea not null, primary key (session, hash))`

// The statements that each connection prepares.
const (
	lock          = `select pg_advisory_lock($1::bigint)`
	unlock        = `select pg_advisory_unlock($1::bigint)`
	listSessions  = `select name, record from whelk_sessions where owner = $1`
	getRecord     = `select record from whelk_sessions where id = $1`
	putRecord     = `insert into whelk_sessions values ($1, $2, $3, $4) on conflict (id) do update set record = excluded.record`
	deleteRecord  = `delete from whelk_sessions where id = $1`
	listObjects   = `select hash from whelk_objects where session = $1`
	getObject     = `select data from whelk_objects where session = $1 and hash = $2`
	putObject     = `insert into whelk_objects values ($1, $2, $3) on conflict do nothing`
	deleteObject  = `delete from whelk_objects where session = $1 and hash = $2`
	deleteObjects = `delete from whelk_objects where session = $1`
)

const (
	lockSize   = 8 // the start of a session's id is the bigint that is locked
	unlockTime = 5 * time.Second
)

type database struct{ *pool }

// Open connects to the database at a postgres:// URL, and makes its tables if they are missing.
func Open(ctx context.Context, url string) (store.Store, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("the store's URL must start with postgres://")
	}
	p, err := newPool(url)
	if err != nil {
		return nil, err
	}
	c, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, err
	}
	// Even "if not exists" needs the right to create, and would stall other replicas' writes.
	found := c.ExecParams(ctx, `select where to_regclass('whelk_objects') is not null`, nil, nil, nil, nil).Read()
	if err = found.Err; err == nil && found.CommandTag.RowsAffected() == 0 {
		err = c.Exec(ctx, schema).Close()
	}
	if err = errors.Join(err, c.Close(ctx)); err != nil {
		return nil, fmt.Errorf("making the tables: %w", err)
	}
	return database{p}, nil
}

func (d database) List(ctx context.Context, owner string) ([]store.Entry, error) {
	c, rows, err := d.begin(ctx, listSessions, append([]byte{}, owner...))
	if err != nil {
		return nil, err
	}
	d.release(c)
	var list []store.Entry
	for _, row := range rows {
		list = append(list, store.Entry{Name: string(row[0]), Record: row[1]})
	}
	slices.SortFunc(list, func(a, b store.Entry) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

func (d database) Lock(ctx context.Context, key store.Key) (store.Locked, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	id := sha256.Sum256([]byte(key.Name + "/" + key.Owner))
	c, _, err := d.begin(ctx, lock, id[:lockSize])
	if err != nil {
		return nil, fmt.Errorf("waiting for its lock: %w", err)
	}
	return &locked{pool: d.pool, conn: c, key: key, id: id[:]}, nil
}

type locked struct {
	pool *pool
	conn *conn
	key  store.Key
	id   []byte
}

func (l *locked) Record(ctx context.Context) ([]byte, error) {
	rows, err := l.conn.query(ctx, getRecord, l.id)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0][0], nil
}

func (l *locked) Read(ctx context.Context, hashes []store.Hash) ([][]byte, error) {
	b := l.conn.batch()
	for _, hash := range hashes {
		b.add(getObject, l.id, hash[:])
	}
	results, err := b.send(ctx)
	if err != nil {
		return nil, err
	}
	objects := make([][]byte, len(hashes))
	for i, result := range results {
		if len(result.Rows) > 0 {
			objects[i] = result.Rows[0][0]
		}
	}
	return objects, nil
}

func (l *locked) Commit(ctx context.Context, record []byte, objects map[store.Hash][]byte) error {
	b := l.conn.batch()
	for hash, object := range objects {
		b.add(putObject, l.id, hash[:], object)
	}
	return l.finish(ctx, b, record)
}

func (l *locked) Sweep(ctx context.Context, record []byte, keep map[store.Hash]struct{}) error {
	rows, err := l.conn.query(ctx, listObjects, l.id)
	if err != nil {
		return err
	}
	b := l.conn.batch()
	for _, row := range rows {
		var hash store.Hash
		copy(hash[:], row[0])
		if _, kept := keep[hash]; !kept {
			b.add(deleteObject, l.id, row[0])
		}
	}
	return l.finish(ctx, b, record)
}

// finish replaces the record in one transaction with what b holds.
func (l *locked) finish(ctx context.Context, b *batch, record []byte) error {
	b.add(putRecord, l.id, append([]byte{}, l.key.Owner...), []byte(l.key.Name), record) // nil would be NULL
	_, err := b.send(ctx)
	return err
}

func (l *locked) Delete(ctx context.Context) error {
	b := l.conn.batch()
	b.add(deleteObjects, l.id)
	b.add(deleteRecord, l.id)
	_, err := b.send(ctx)
	return err
}

func (l *locked) Unlock() error {
	ctx, cancel := context.WithTimeout(context.Background(), unlockTime)
	defer cancel()
	if _, err := l.conn.query(ctx, unlock, l.id[:lockSize]); err != nil {
		l.conn.close() // which also ends the lock
	}
	l.pool.release(l.conn)
	return nil
}
