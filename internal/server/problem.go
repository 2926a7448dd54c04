package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/vfs"
)

// problem is an error that a client may be told.
type problem struct {
	status  int
	message string
}

func (p *problem) Error() string { return p.message }

func problemf(status int, format string, args ...any) error {
	return &problem{status, fmt.Sprintf(format, args...)}
}

// statusHungUp is what logs and metrics show when the client did not wait, as nginx's do.
const statusHungUp = 499

var (
	errTooMany  = &problem{http.StatusTooManyRequests, "the server is at its ceiling of calls (--max-calls); try again"}
	errNoMemory = &problem{http.StatusTooManyRequests, "the server is at its memory ceiling (--max-memory), and saved nothing of this call; try again"}
	errStopping = &problem{http.StatusServiceUnavailable, "the server is stopping, and saved nothing of this call; try again"}
)

// explain returns what to tell the client about an error. The store's errors
// name the host's files and addresses, so they go only to the log.
func (c *call) explain(err error) *problem {
	status, message := http.StatusInternalServerError, err.Error()
	known, isKnown := errors.AsType[*problem](err)
	switch {
	case c.outOfMemory(err):
		status, message = errNoMemory.status, errNoMemory.message
	case isKnown:
		status, message = known.status, known.message
	case errors.Is(err, session.ErrUnsaved):
		message = "the work could not be saved; the server's log says why"
	case errors.Is(context.Cause(c.ctx), errStopping):
		status, message = errStopping.status, errStopping.message
	case c.ctx.Err() != nil:
		status, message = statusHungUp, "the call was cancelled"
	case errors.Is(err, session.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, session.ErrExists):
		status = http.StatusConflict
	case errors.Is(err, session.ErrRoot):
		status, message = http.StatusConflict, "session "+c.key.Name+" was made on another --root than this server has"
	case errors.Is(err, session.ErrLabel), errors.Is(err, store.ErrName):
		status = http.StatusBadRequest
	case errors.Is(err, whelk.ErrLimit):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, whelk.ErrDamaged):
		message = "session " + c.key.Name + " is damaged in the store"
	case errors.Is(err, whelk.ErrNewer):
		message = "session " + c.key.Name + " was saved by a newer whelk"
	default:
		message = "the server failed; its log says why"
	}
	if status == http.StatusInternalServerError {
		c.Log.Error("a call failed", "owner", c.key.Owner, "session", c.key.Name, "error", c.Template.Redact(err.Error()))
	}
	return &problem{status, c.Template.Redact(message)}
}

// outOfMemory reports whether err comes from the server's ceiling, not the sandbox's own.
func (c *call) outOfMemory(err error) bool {
	breach, ok := errors.AsType[*budget.Breach](err)
	return ok && breach.Limit == budget.Memory && c.starved.Load()
}

// fileProblem words the error of a sandbox's file.
func fileProblem(name string, err error) error {
	_, isErrno := errors.AsType[vfs.Errno](err)
	_, isRefusal := errors.AsType[*vfs.Refusal](err)
	status := http.StatusUnprocessableEntity
	switch {
	case errors.Is(err, fs.ErrNotExist):
		status = http.StatusNotFound
	case errors.Is(err, fs.ErrPermission), errors.Is(err, vfs.EROFS), isRefusal:
		status = http.StatusForbidden
	case !isErrno:
		return err
	}
	return problemf(status, "%.300q: %v", name, err)
}
