package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	typeJSON  = "application/json"
	typeLines = "application/x-ndjson"
	typeBytes = "application/octet-stream"

	// A client that stalls for longer loses its connection, and so its session's lock.
	headerTime, bodyTime, writeTime = 10 * time.Second, 2 * time.Minute, 30 * time.Second
	idleConnectionTime              = 2 * time.Minute
	// lastWordTime is for cancelled calls to say so.
	lastWordTime = 2 * time.Second
	// jsonCopies is how often a text is in memory while it is decoded or encoded.
	jsonCopies = 3
)

// ServeOn answers HTTP until ctx ends, and then lets the calls in progress finish.
func (s *Server) ServeOn(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s.newGate(), ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: headerTime, ReadTimeout: bodyTime, IdleTimeout: idleConnectionTime,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.Log.Info("stopping", "calls", s.calls.Load())
	defer time.AfterFunc(s.Grace, func() { s.end(errStopping) }).Stop()
	waiting, cancel := context.WithTimeout(context.Background(), s.Grace+lastWordTime)
	defer cancel()
	if web.Shutdown(waiting) != nil {
		return web.Close()
	}
	return nil
}

// gate makes the checks that every request passes, and logs and counts it.
type gate struct {
	*Server
	mux *http.ServeMux
	// Looking up a token's hash takes a time that says nothing about the token.
	owners map[[sha256.Size]byte]string
}

func (s *Server) newGate() *gate {
	g := &gate{Server: s, mux: http.NewServeMux(), owners: map[[sha256.Size]byte]string{}}
	for token, owner := range s.Owners {
		g.owners[sha256.Sum256([]byte(token))] = owner
	}
	for _, route := range s.routes() {
		g.mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { g.serve(route, w.(*response), r) })
	}
	return g
}

func (g *gate) ServeHTTP(to http.ResponseWriter, r *http.Request) {
	start, w := time.Now(), &response{ResponseWriter: to}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	defer func() {
		route, took := cmp.Or(r.Pattern, "other"), time.Since(start)
		g.metrics.observe(route, w.status, took)
		if w.status == http.StatusTooManyRequests {
			g.metrics.refused.Add(1)
		}
		level := slog.LevelInfo
		if w.status == http.StatusOK && w.owner == nil {
			level = slog.LevelDebug // a health check
		}
		g.Log.Log(r.Context(), level, "request", "route", route, "status", w.status, "owner", *cmp.Or(w.owner, new("")),
			"session", w.session, "client", r.RemoteAddr, "ms", float64(took.Microseconds())/1000)
	}()
	if refusal := g.checkSite(r); refusal != nil {
		w.fail(refusal)
		return
	}
	if r.URL.Path != pathHealth && r.URL.Path != pathReady {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		owner, ok := g.owners[sha256.Sum256([]byte(strings.TrimSpace(token)))]
		if !ok || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.fail(&problem{http.StatusUnauthorized, "the request needs the header Authorization: Bearer TOKEN, with one of the server's tokens"})
			return
		}
		w.owner = &owner
	}
	g.mux.ServeHTTP(w, r)
}

// checkSite keeps web pages out, also one whose name has been pointed at this address.
func (g *gate) checkSite(r *http.Request) *problem {
	host := (&url.URL{Host: r.Host}).Hostname()
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	ip := net.ParseIP(host)
	same := func(name string) bool { return strings.EqualFold(name, host) }
	if !ip.IsLoopback() && !ip.IsUnspecified() && !same("localhost") && !slices.ContainsFunc(g.Hosts, same) && (local == nil || !local.IP.Equal(ip)) {
		return &problem{http.StatusForbidden, "the Host header does not name this server; add the name with --allow-host"}
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return &problem{http.StatusForbidden, "requests from other origins are refused"}
		}
	}
	return nil
}

func (g *gate) serve(route route, w *response, r *http.Request) {
	if route.always != nil {
		route.always(w, r)
		return
	}
	c, refusal := g.admit(r.Context(), *w.owner)
	if refusal != nil {
		w.fail(refusal)
		return
	}
	defer c.finish()
	c.key.Name = r.PathValue("session")
	body, err := c.readBody(w, r)
	if err == nil {
		err = route.serve(c, w, r, body)
	}
	if c.key.Check() == nil {
		w.session = c.key.Name
	}
	if err != nil && w.status != 0 {
		panic(http.ErrAbortHandler) // so that half an answer does not pass for a whole one
	} else if err != nil {
		w.fail(c.explain(err))
	}
}

func (c *call) readBody(w *response, r *http.Request) ([]byte, error) {
	body, err := []byte(nil), error(&http.MaxBytesError{})
	if r.ContentLength <= c.MaxBody {
		body, err = io.ReadAll(borrowingReader{c, http.MaxBytesReader(w.ResponseWriter, r.Body, c.MaxBody)})
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, problemf(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes (--max-body)", c.MaxBody)
	} else if err != nil && !errors.Is(err, errNoMemory) {
		return nil, problemf(http.StatusBadRequest, "the body did not arrive whole")
	}
	return body, err
}

type borrowingReader struct {
	call *call
	from io.Reader
}

func (r borrowingReader) Read(b []byte) (int, error) {
	n, err := r.from.Read(b)
	if !r.call.borrow(int64(n) * jsonCopies) {
		return n, errNoMemory
	}
	return n, err
}

// response is an answer, and what the log says of it.
type response struct {
	http.ResponseWriter
	status  int // 0 until it is sent
	owner   *string
	session string
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) WriteHeader(status int) {
	w.status = status
	w.extend()
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(b []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	w.extend()
	return w.ResponseWriter.Write(b)
}

func (w *response) extend() {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTime)) // the write fails too
}

func (w *response) encode(value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// answer sends out, unless there is an error to return.
func (w *response) answer(status int, out any, err error) error {
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", typeJSON)
	if w.WriteHeader(status); status == http.StatusNoContent {
		return nil
	}
	return w.encode(out)
}

type errorOutput struct {
	Error string `json:"error"`
}

func (w *response) fail(p *problem) {
	if p.status == http.StatusTooManyRequests || p.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	_ = w.answer(p.status, errorOutput{p.message}, nil) // nobody is left to tell
}
