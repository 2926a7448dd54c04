package server

import (
	"net/http"
	"unicode/utf8"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/result"
)

type streamInput struct {
	runInput
	Stream bool `json:"stream,omitempty" jsonschema:"answer with lines of JSON as the output comes"`
}

// event is a line of a streamed run. The last one has a result or an error.
type event struct {
	Stream     string     `json:"stream,omitempty" jsonschema:"stdout or stderr"`
	Data       string     `json:"data,omitempty"`
	DataBase64 string     `json:"dataBase64,omitempty" jsonschema:"the exact bytes, if they are not UTF-8"`
	Result     *runOutput `json:"result,omitempty" jsonschema:"the run has ended and is saved"`
	Error      string     `json:"error,omitempty" jsonschema:"the run is not acknowledged"`
	Status     int        `json:"status,omitempty" jsonschema:"the HTTP status of the error"`
}

func serveRun(c *call, w *response, in streamInput) error {
	if !in.Stream {
		out, err := run(c, in.runInput)
		return w.answer(http.StatusOK, out, err)
	}
	w.Header().Set("Content-Type", typeLines)
	stdout, stderr := &eventWriter{call: c, to: w, name: "stdout"}, &eventWriter{call: c, to: w, name: "stderr"}
	out, err := runWith(c, in.runInput, whelk.Stdout(stdout), whelk.Stderr(stderr))
	stdout.send(stdout.partial)
	stderr.send(stderr.partial)
	switch {
	case err != nil && w.status == 0:
		return err
	case err != nil:
		p := c.explain(err)
		return w.encode(event{Error: p.message, Status: p.status})
	}
	stderr.send([]byte(out.Stderr)) // whelk's own last word
	out.Stderr = ""
	return w.encode(event{Result: &out})
}

// eventWriter sends one output as events, and splits no character between two.
type eventWriter struct {
	*call
	to      *response
	name    string
	partial []byte
}

func (e *eventWriter) Write(b []byte) (int, error) {
	const maxEvent = 64 << 10
	for rest := b; len(rest) > 0 && e.ctx.Err() == nil; {
		n := min(len(rest), maxEvent)
		data := append(e.partial, rest[:n]...)
		whole := len(data)
		for i := max(whole-utf8.UTFMax+1, 0); i < whole; i++ {
			if !utf8.FullRune(data[i:]) {
				whole = i
			}
		}
		e.send(data[:whole])
		e.partial, rest = append(data[:0], data[whole:]...), rest[n:]
	}
	return len(b), nil
}

// send cancels the run if the client has gone.
func (e *eventWriter) send(data []byte) {
	if len(data) == 0 {
		return
	}
	text := string(data)
	err := e.to.encode(event{Stream: e.name, Data: text, DataBase64: result.IfNotText(text)})
	if err == nil {
		err = http.NewResponseController(e.to).Flush()
	}
	if err != nil {
		e.cancel(err)
	}
}
