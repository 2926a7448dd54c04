// Package shelltest runs tables of scripts in whelk, and again in real bash
// with the real tools, so that expectations cannot drift.
package shelltest

import (
	"errors"
	"testing"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/vfs"
)

// Case is a script and what it gives. It starts in an empty directory whose
// path differs between runs, with no input.
type Case struct {
	Name   string
	Script string
	Stdout string
	Stderr string
	Status int
	// AnyStderr leaves standard error unchecked.
	AnyStderr bool
	// Differs says why real bash is not asked about this case.
	Differs string
	// NotOnHost says why the case cannot hold on a write-through mount.
	NotOnHost string
}

type outcome struct {
	stdout, stderr string
	status         int
}

func (c *Case) check(t *testing.T, where string, got outcome) {
	t.Helper()
	if got.stdout != c.Stdout || got.status != c.Status || !c.AnyStderr && got.stderr != c.Stderr {
		t.Errorf("%s: %.2000s\nstdout: got %.2000q\n       want %.2000q\nstderr: got %.2000q\n       want %.2000q\nstatus: got %d, want %d",
			where, c.Script, got.stdout, c.Stdout, got.stderr, c.Stderr, got.status, c.Status)
	}
}

// Run checks the cases in whelk, on the memory, overlay and host filesystems.
func Run(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			mount := func(mode vfs.MountMode) whelk.Option {
				return whelk.WithMount(scratchDir(t), whelk.ProjectDir, vfs.MountOptions{Mode: mode})
			}
			c.check(t, "in memory", inWhelk(t, c.Script))
			c.check(t, "on an overlay", inWhelk(t, c.Script, mount(vfs.CopyOnWrite)))
			if c.NotOnHost == "" {
				c.check(t, "on the host", inWhelk(t, c.Script, mount(vfs.WriteThrough)))
			}
		})
	}
}

// Confirm checks the cases in real bash.
func Confirm(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		if c.Differs == "" {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				c.check(t, "in real bash", inBash(t, c.Script))
			})
		}
	}
}

// Compare runs each script in whelk and in real bash, and wants the same
// standard output and status. It is for seeded differential tests.
func Compare(t *testing.T, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		want := inBash(t, script)
		c := Case{Script: script, Stdout: want.stdout, Status: want.status, AnyStderr: true}
		c.check(t, "against real bash", inWhelk(t, script))
	}
}

func inWhelk(t *testing.T, script string, options ...whelk.Option) outcome {
	t.Helper()
	sandbox, err := whelk.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	res, err := sandbox.Run(t.Context(), script)
	if internal, ok := errors.AsType[*budget.InternalError](err); ok {
		t.Errorf("panic: %v\n%s", internal.Value, internal.Stack)
	}
	if err := sandbox.Close(); err != nil {
		t.Error(err)
	}
	return outcome{res.Stdout, res.Stderr, res.Status}
}
