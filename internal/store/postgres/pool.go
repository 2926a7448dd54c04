package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// This file stands in for pgxpool, which links all of pgx and so slows the start of every whelk.

const (
	defaultConnections = 40 // two replicas fit in PostgreSQL's default of 100
	reserveDelay       = 500 * time.Millisecond
	connectTime        = 10 * time.Second
)

// Commits must be durable, a lock's holder must see the last holder's work, and a
// replica that vanished must not keep its locks for the two hours of TCP's
// default. Plans that were made while the tables were empty must not scan them.
const settings = `select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off';
set default_transaction_isolation = 'read committed';
set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3;
set enable_seqscan = off`

// pool lends connections. Half of them are a reserve for callers that have
// waited a while, so that a burst cannot starve one who needs a second lock.
type pool struct {
	config          *pgconn.Config
	common, reserve chan struct{} // hold a token for each connection in use
	idle            chan *conn
}

func newPool(url string) (*pool, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	size := defaultConnections
	if text, ok := config.RuntimeParams["pool_max_conns"]; ok {
		if size, err = strconv.Atoi(text); err != nil || size < 2 || size > 10_000 {
			return nil, fmt.Errorf("pool_max_conns=%s: want a number from 2 to 10000", text)
		}
		delete(config.RuntimeParams, "pool_max_conns")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTime)
	return &pool{config, make(chan struct{}, size-size/2), make(chan struct{}, size/2), make(chan *conn, size)}, nil
}

// begin takes a connection and runs a first statement, which is safe to repeat.
// The caller releases the connection.
func (p *pool) begin(ctx context.Context, statement string, args ...[]byte) (*conn, [][][]byte, error) {
	tier, err := p.wait(ctx)
	if err != nil {
		return nil, nil, err
	}
	for {
		var c *conn
		reused := true
		select {
		case c = <-p.idle:
		default:
			reused = false
			if c, err = p.connect(ctx); err != nil {
				<-tier
				return nil, nil, err
			}
		}
		rows, err := c.query(ctx, statement, args...)
		if err == nil {
			c.tier = tier
			return c, rows, nil
		}
		broken := c.IsClosed()
		c.close()                                   // it may have got the lock at the last moment
		if !reused || !broken || ctx.Err() != nil { // else the database dropped it while it was idle
			<-tier
			return nil, nil, cmp.Or(ctx.Err(), err)
		}
	}
}

func (p *pool) wait(ctx context.Context) (tier chan struct{}, err error) {
	var reserve chan struct{}
	for late := time.After(reserveDelay); ; {
		select {
		case p.common <- struct{}{}:
			return p.common, nil
		case reserve <- struct{}{}:
			return reserve, nil
		case <-late:
			reserve = p.reserve
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *pool) connect(ctx context.Context) (*conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, err
	}
	c := &conn{PgConn: pg, names: map[string]string{}}
	err = pg.Exec(ctx, settings).Close()
	for i, statement := range [...]string{
		lock, unlock, listSessions, getRecord, putRecord, deleteRecord, listObjects, getObject, putObject, deleteObject, deleteObjects,
	} {
		if c.names[statement] = strconv.Itoa(i); err == nil {
			_, err = pg.Prepare(ctx, c.names[statement], statement, nil)
		}
	}
	if err != nil {
		return nil, errors.Join(err, pg.Close(ctx))
	}
	return c, nil
}

func (p *pool) release(c *conn) {
	tier := c.tier
	if !c.IsClosed() {
		p.idle <- c
	}
	<-tier
}

// Close closes the connections that are not in use.
func (p *pool) Close() error {
	for {
		select {
		case c := <-p.idle:
			c.close()
		default:
			return nil
		}
	}
}

type conn struct {
	*pgconn.PgConn
	names map[string]string // of the prepared statements
	tier  chan struct{}
}

func (c *conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), unlockTime)
	defer cancel()
	_ = c.Close(ctx) // the socket closes in any case
}

func (c *conn) query(ctx context.Context, statement string, args ...[]byte) ([][][]byte, error) {
	b := c.batch()
	b.add(statement, args...)
	results, err := b.send(ctx)
	if err != nil {
		return nil, err
	}
	return results[0].Rows, nil
}

// batch is statements that take one round trip and form one transaction.
type batch struct {
	conn   *conn
	queued pgconn.Batch
}

func (c *conn) batch() *batch { return &batch{conn: c} }

func (b *batch) add(statement string, args ...[]byte) {
	binary := []int16{1}
	b.queued.ExecPrepared(b.conn.names[statement], args, binary, binary)
}

func (b *batch) send(ctx context.Context) ([]*pgconn.Result, error) {
	return b.conn.ExecBatch(ctx, &b.queued).ReadAll()
}
