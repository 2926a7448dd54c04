package server

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	pathHealth = "/healthz"
	pathReady  = "/readyz"

	readyTime, readyInterval = 5 * time.Second, time.Second
)

// route is an operation of the API, and all that the OpenAPI file says of it.
type route struct {
	pattern, name, summary string
	status                 int
	query                  *jsonschema.Schema
	body, answers          map[string]*jsonschema.Schema // by media type

	// A route has one of these. The ceilings do not apply to always.
	serve  func(c *call, w *response, r *http.Request, body []byte) error
	always func(w *response, r *http.Request)
}

func (s *Server) routes() []route {
	text, anything := map[string]*jsonschema.Schema{"text/plain": {Type: "string"}}, &jsonschema.Schema{}
	var routes []route
	routes = []route{
		{pattern: "GET " + pathHealth, name: "health", summary: "Answer if the process is alive", answers: text, always: healthy},
		{pattern: "GET " + pathReady, name: "ready", summary: "Answer if the store can be reached", answers: text, always: s.readiness()},
		{pattern: "GET /metrics", name: "metrics", summary: "Get the metrics, for Prometheus", answers: text, always: func(w *response, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
			_ = s.writeMetrics(w) // nobody is left to tell
		}},
		{pattern: "GET /openapi.json", name: "openapi", summary: "Get this file", answers: map[string]*jsonschema.Schema{typeJSON: anything}, always: func(w *response, _ *http.Request) {
			_ = w.answer(http.StatusOK, openAPI(routes), nil) // nobody is left to tell
		}},
		{
			pattern: "POST /mcp", name: "mcp", summary: "Speak MCP over streamable HTTP", query: schemaOf[mcpQuery](), serve: s.mcpOverHTTP(),
			body: map[string]*jsonschema.Schema{typeJSON: anything}, answers: map[string]*jsonschema.Schema{"text/event-stream": anything},
		},
	}
	if s.Session == "" {
		routes = append(routes, sessionRoutes()...)
	}
	return routes
}

func sessionRoutes() []route {
	const one = "/v1/sessions/{session}"
	raw := map[string]*jsonschema.Schema{typeBytes: {}}
	runRoute := decoding("POST "+one+"/run", "run", "Run a script", serveRun)
	runRoute.answers = map[string]*jsonschema.Schema{typeJSON: schemaOf[runOutput](), typeLines: schemaOf[event]()}
	getFile := decoding("GET "+one+"/file", "readFile", "Read a file", func(c *call, w *response, in fileInput) error {
		w.Header().Set("Content-Type", typeBytes)
		if err := c.copyFile(in.Path, w); err != nil {
			return err
		}
		_, err := w.Write(nil) // an empty file is an answer too
		return err
	})
	getFile.answers = raw
	fromQuery := decoder[fileInput]()
	return []route{
		action("GET /v1/sessions", "listSessions", "List the token's sessions", http.StatusOK, listSessions),
		action("POST /v1/sessions", "createSession", "Make a session", http.StatusCreated, createSession),
		action("GET "+one, "getState", "Get the shell's directory, variables and functions", http.StatusOK, getState),
		action("DELETE "+one, "deleteSession", "Delete a session", http.StatusNoContent, deleteSession),
		runRoute,
		action("POST "+one+"/speculate", "speculate", "Run scripts on parallel forks, and keep the first that succeeds", http.StatusOK, speculate),
		action("GET "+one+"/files", "listFiles", "List a directory", http.StatusOK, listFiles),
		getFile,
		{
			pattern: "PUT " + one + "/file", name: "writeFile", summary: "Write a file, making its directory",
			query: schemaOf[fileInput](), body: raw, answers: map[string]*jsonschema.Schema{typeJSON: schemaOf[writeOutput]()},
			serve: func(c *call, w *response, r *http.Request, body []byte) error {
				file, err := fromQuery.query(r)
				if err != nil {
					return err
				}
				out, err := writeFile(c, writeInput{file, tool.String(body)})
				return w.answer(http.StatusOK, out, err)
			},
		},
		action("POST "+one+"/edit", "editFile", "Replace text in a file", http.StatusOK, editFile),
		action("GET "+one+"/snapshots", "listSnapshots", "List the snapshots", http.StatusOK, listSnapshots),
		action("POST "+one+"/snapshots", "takeSnapshot", "Label the present state, so that it does not expire", http.StatusCreated, takeSnapshot),
		action("POST "+one+"/restore", "restore", "Go back to a snapshot", http.StatusOK, restore),
		action("POST "+one+"/forks", "forkSession", "Copy the session to a new one", http.StatusCreated, forkSession),
		action("GET "+one+"/diff", "diff", "Get the changes to the project, as a list and a patch", http.StatusOK, diff),
	}
}

// action is a route that answers with JSON.
func action[In, Out any](pattern, name, summary string, status int, do func(*call, In) (Out, error)) route {
	r := decoding(pattern, name, summary, func(c *call, w *response, in In) error {
		out, err := do(c, in)
		return w.answer(status, out, err)
	})
	if r.status = status; status != http.StatusNoContent {
		r.answers = map[string]*jsonschema.Schema{typeJSON: schemaOf[Out]()}
	}
	return r
}

// decoding is a route whose input is the JSON body of a POST, and otherwise the query.
func decoding[In any](pattern, name, summary string, serve func(*call, *response, In) error) route {
	r, d, post := route{pattern: pattern, name: name, summary: summary}, decoder[In](), strings.HasPrefix(pattern, http.MethodPost)
	if post {
		r.body = map[string]*jsonschema.Schema{typeJSON: d.schema}
	} else {
		r.query = d.schema
	}
	r.serve = func(c *call, w *response, r *http.Request, body []byte) (err error) {
		var in In
		if post {
			in, err = d.json(body)
		} else {
			in, err = d.query(r)
		}
		if err != nil {
			return err
		}
		return serve(c, w, in)
	}
	return r
}

func healthy(w *response, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }

// readiness asks the store at most once in a while, since it needs no token.
func (s *Server) readiness() func(*response, *http.Request) {
	var mu sync.Mutex
	var asked time.Time
	var failure error
	return func(w *response, r *http.Request) {
		mu.Lock()
		if time.Since(asked) > readyInterval {
			ctx, cancel := context.WithTimeout(s.life, readyTime)
			if _, failure = s.Store.List(ctx, "an owner that no token has"); failure != nil {
				s.Log.Error("the store cannot be reached", "error", failure)
			}
			cancel()
			asked = time.Now()
		}
		ready := failure == nil
		mu.Unlock()
		if ready {
			healthy(w, r)
		} else {
			w.fail(&problem{http.StatusServiceUnavailable, "the store cannot be reached"})
		}
	}
}
