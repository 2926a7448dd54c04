package server

import (
	"cmp"
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/session"
)

// none is the input or output of an action that has none.
type none struct{}

type snapshotOutput struct {
	Snapshot string    `json:"snapshot" jsonschema:"its number"`
	Parent   string    `json:"parent,omitempty"`
	Label    string    `json:"label,omitempty"`
	Note     string    `json:"note,omitempty" jsonschema:"the start of the script that led here"`
	Time     time.Time `json:"time"`
}

func (s *Server) describe(snap session.Snapshot) snapshotOutput {
	out := snapshotOutput{Snapshot: strconv.Itoa(snap.ID), Label: snap.Label, Note: s.Template.Redact(snap.Note), Time: snap.Time}
	if snap.Parent != 0 {
		out.Parent = strconv.Itoa(snap.Parent)
	}
	return out
}

type sessionOutput struct {
	Name  string         `json:"name"`
	Head  snapshotOutput `json:"head,omitzero"`
	Error string         `json:"error,omitempty" jsonschema:"why the session cannot be read"`
}

type sessionsOutput struct {
	Sessions []sessionOutput `json:"sessions"`
}

func listSessions(c *call, _ none) (sessionsOutput, error) {
	list, err := c.sessions.List(c.ctx, c.key.Owner)
	out := sessionsOutput{make([]sessionOutput, len(list))}
	for i, info := range list {
		if c.key.Name, out.Sessions[i].Name = info.Name, info.Name; info.Err != nil {
			out.Sessions[i].Error = c.explain(info.Err).message
		} else {
			out.Sessions[i].Head = c.describe(info.Head)
		}
	}
	return out, err
}

type createInput struct {
	Name string `json:"name,omitempty" jsonschema:"1 to 64 letters, digits and ._- of the new session; by default random"`
}

func (in createInput) name() string { return cmp.Or(in.Name, strings.ToLower(rand.Text())) }

func createSession(c *call, in createInput) (sessionOutput, error) {
	c.key.Name, c.mode = in.name(), session.CreateNew
	return within(c, func(open *session.Session) (sessionOutput, error) {
		head, err := c.save(open, "")
		return sessionOutput{Name: c.key.Name, Head: c.describe(head)}, err
	})
}

func deleteSession(c *call, _ none) (none, error) { return none{}, c.sessions.Remove(c.ctx, c.key) }

type forkInput struct {
	createInput
	Snapshot string `json:"snapshot,omitempty" jsonschema:"the number or label to start from; by default the present state"`
}

func forkSession(c *call, in forkInput) (sessionOutput, error) {
	return within(c, func(open *session.Session) (sessionOutput, error) {
		info, err := open.Fork(c.ctx, in.name(), in.Snapshot)
		return sessionOutput{Name: info.Name, Head: c.describe(info.Head)}, err
	})
}

type snapshotsOutput struct {
	Head      string           `json:"head" jsonschema:"the snapshot that the session is at"`
	Snapshots []snapshotOutput `json:"snapshots" jsonschema:"oldest first"`
}

func listSnapshots(c *call, _ none) (snapshotsOutput, error) {
	return within(c, func(open *session.Session) (out snapshotsOutput, err error) {
		out.Head = strconv.Itoa(open.Info().Head.ID)
		for _, snap := range open.Log() {
			out.Snapshots = append(out.Snapshots, c.describe(snap))
		}
		return out, nil
	})
}

type snapshotInput struct {
	Label string `json:"label,omitempty" jsonschema:"a name of letters, digits and ._- to restore it by; using one again moves it"`
}

func takeSnapshot(c *call, in snapshotInput) (snapshotOutput, error) {
	return within(c, func(open *session.Session) (snapshotOutput, error) {
		head, err := c.save(open, "")
		if err == nil {
			head, err = open.Label(c.ctx, cmp.Or(in.Label, head.Label, "snapshot-"+strconv.Itoa(head.ID)))
		}
		return c.describe(head), err
	})
}

type restoreInput struct {
	Snapshot string `json:"snapshot" jsonschema:"its number or label"`
}

func restore(c *call, in restoreInput) (snapshotOutput, error) {
	return within(c, func(open *session.Session) (snapshotOutput, error) {
		head, err := open.Restore(c.ctx, in.Snapshot)
		return c.describe(head), err
	})
}
