// Package server offers sessions to agents, over MCP and as a JSON API.
//
// Each action, such as running a script or reading a file, is one function of a
// call; mcp.go and routes.go only give it a name. An action that has returned is
// in the store. Clients are as untrusted as their scripts: they reach files
// through [whelk.Sandbox.Do], and all that they are told is masked by the policy.
package server

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/store"
)

// Config is what the operator decides.
type Config struct {
	// Template is what each session starts as. The caller closes it and the store, after the server.
	Template *whelk.Sandbox
	Store    store.Store
	// Rules is the template's policy, for telling models what they may do.
	Rules   whelk.Policy
	Log     *slog.Logger
	Version string
	// Session is the name of the one session that MCP clients get, with no JSON
	// API beside it. If it is "", clients name their own sessions.
	Session string

	// MaxCalls and MaxMemory are the ceilings over all clients, and MaxBody is the largest request.
	MaxCalls, MaxMemory, MaxBody int64
	// MaxShown is the most bytes of one output or file that a model is shown.
	MaxShown int
	// Idle is how long an unused session stays in memory.
	Idle time.Duration
	// Grace is how long calls may go on after the server was told to stop.
	Grace time.Duration

	// Owners maps each bearer token to the owner of the sessions that it sees.
	Owners map[string]string
	// Hosts are the names that clients may know the server by, besides its address and localhost.
	Hosts []string
}

// Server is safe for concurrent use.
type Server struct {
	Config
	sessions *session.Manager
	cache    cache
	metrics  metrics

	life          context.Context // ends the calls in progress
	end           context.CancelCauseFunc
	calls, leased atomic.Int64
}

// New returns a server. If ctx ends, so does every call.
func New(ctx context.Context, config Config) *Server {
	s := &Server{Config: config, sessions: session.NewManager(config.Store, config.Template)}
	s.metrics.routes = map[string]*routeMetrics{}
	s.cache.sessions, s.cache.limit = s.sessions, s.MaxMemory/2
	s.life, s.end = context.WithCancelCause(ctx)
	go s.cache.expire(s.life, s.Idle)
	return s
}

// Close ends the calls in progress, and frees the sessions.
func (s *Server) Close() {
	s.end(errStopping)
	s.sessions.Close()
}

// within does an action on the call's session, under its lock. What the action
// does not save is dropped.
func within[Out any](c *call, action func(*session.Session) (Out, error)) (out Out, err error) {
	open, err := c.sessions.Open(c.ctx, c.key, c.mode)
	if err != nil {
		return out, err
	}
	out, err = action(open)
	if err := open.Close(); err != nil { // the work is saved, so the client must not hear of a failure
		c.Log.Error("unlocking failed", "error", err)
	}
	return out, err
}

// inSandbox is [within] for an action that needs the session's files and shell.
func inSandbox[Out any](c *call, action func(*session.Session, *whelk.Sandbox) (Out, error)) (Out, error) {
	return within(c, func(open *session.Session) (out Out, err error) {
		sandbox, err := open.Sandbox(c.ctx)
		if err != nil {
			return out, err
		}
		if !c.borrow(sandbox.FS().Usage()) {
			return out, errNoMemory
		}
		return action(open, sandbox)
	})
}

// save makes the call's work durable, unless the client will be told to try again.
func (c *call) save(open *session.Session, note string) (session.Snapshot, error) {
	if errors.Is(context.Cause(c.ctx), errStopping) {
		return session.Snapshot{}, errStopping
	}
	return open.Save(c.ctx, c.Template.Redact(note))
}
