package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/whelk-sh/whelk/internal/session"
)

const progressInterval = 500 * time.Millisecond

// ServeStdio speaks MCP until the input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	defer context.AfterFunc(ctx, func() { s.end(errStopping) })()
	err := s.newMCP().Run(ctx, &mcp.IOTransport{Reader: in, Writer: out, MaxLineLength: int(s.MaxBody)})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// callKey finds the call that an HTTP request was admitted as.
type callKey struct{}

// addTool offers an action to models. text words its output for those that are not shown the structure.
func addTool[In, Out any](s *Server, to *mcp.Server, t mcp.Tool, do func(*call, In) (Out, error), text func(Out) (_ string, failed bool)) {
	t.InputSchema, t.OutputSchema, t.Title = schemaOf[In](), schemaOf[Out](), t.Annotations.Title
	mcp.AddTool(to, &t, func(ctx context.Context, request *mcp.CallToolRequest, in In) (res *mcp.CallToolResult, out Out, err error) {
		c, overHTTP := ctx.Value(callKey{}).(*call)
		if !overHTTP {
			var refusal *problem
			if c, refusal = s.admit(ctx, ""); refusal != nil {
				return nil, out, refusal
			}
			defer c.finish()
			c.forModel(s.Session)
		}
		defer reportProgress(ctx, request)()
		if out, err = do(c, in); err != nil {
			return nil, out, c.explain(err)
		}
		if text != nil {
			words, failed := text(out)
			res = &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: words}}, IsError: failed}
		}
		return res, out, nil
	})
}

func (c *call) forModel(name string) {
	c.key.Name, c.mode, c.shown = name, session.CreateIfMissing, c.MaxShown
}

// reportProgress tells a client that asked how long the call has taken, until it is stopped.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	start, done := time.Now(), make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				seconds := time.Since(start).Seconds()
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // the result matters, not this
					ProgressToken: token, Progress: seconds, Message: fmt.Sprintf("running for %.1f s", seconds),
				})
			}
		}
	})
	return func() { close(done); reporter.Wait() }
}

type mcpQuery struct {
	Session string `json:"session,omitempty" jsonschema:"the session to work in, which is made if need be; by default mcp"`
}

// mcpOverHTTP keeps no state between requests, so that any replica can answer.
//
// Before the protocol of 2026 a client cancels with a second request, which
// names the first by an id that only that client keeps unique. So each client is
// given an Mcp-Session-Id, whose only use is to tell clients apart.
func (s *Server) mcpOverHTTP() func(*call, *response, *http.Request, []byte) error {
	const clientHeader = "Mcp-Session-Id"
	type requestKey struct{ owner, client, id string }
	var running sync.Map // of calls, by requestKey
	server, query := s.newMCP(), decoder[mcpQuery]()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: -1, // the gate has seen to both
	})
	return func(c *call, w *response, r *http.Request, body []byte) error {
		in, err := query.query(r)
		if err != nil {
			return err
		} else if s.Session != "" && in.Session != "" {
			return problemf(http.StatusForbidden, "this server has one session, which its --session names")
		}
		c.forModel(cmp.Or(s.Session, in.Session, "mcp"))
		if err := c.key.Check(); err != nil {
			return err
		}
		var message struct {
			ID     json.RawMessage
			Method string
			Params struct{ RequestID json.RawMessage }
		}
		if json.Unmarshal(body, &message) != nil && bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
			return problemf(http.StatusBadRequest, "send one message in each request") // a batch would pass the ceiling of calls
		}
		switch client := r.Header.Get(clientHeader); {
		case message.Method == "initialize":
			w.Header().Set(clientHeader, rand.Text())
		case client == "":
		case message.Method == "notifications/cancelled":
			if target, ok := running.Load(requestKey{c.key.Owner, client, string(message.Params.RequestID)}); ok {
				target.(*call).cancel(nil)
			}
		case message.Method == "tools/call":
			key := requestKey{c.key.Owner, client, string(message.ID)}
			running.Store(key, c)
			defer running.CompareAndDelete(key, c)
		}
		r = r.WithContext(context.WithValue(r.Context(), callKey{}, c))
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(w, r)
		return nil
	}
}
