package whelk

import (
	"context"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// Command is a program written in Go. It runs like any other: in pipelines,
// with redirections, from xargs. It must return soon after ctx ends, which is
// at the deadline, on a breach, or when the script kills it. Return an
// [ExitStatus] to fail silently; any other error is printed and gives status 1.
type Command func(ctx context.Context, call *Call) error

// ExitStatus is an error that ends a [Command] with that status.
type ExitStatus = tool.Exit

// Call is one run of a [Command]. It is valid until the command returns.
type Call struct {
	Args           []string // without the command's name
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	call *tool.Call
}

// WithCommand adds a program to /usr/bin, or replaces one. The summary is its line in help.
func WithCommand(name, summary string, command Command) Option {
	return func(c *config) {
		if name == "" || strings.ContainsAny(name, "/'\x00") {
			c.failf("invalid command name %q", name)
		}
		if c.commands == nil {
			c.commands = map[string]*tool.Spec{}
		}
		c.commands[name] = &tool.Spec{Name: name, Summary: summary, Syntax: tool.Opaque, Run: command.run}
	}
}

func (command Command) run(c *tool.Call) error {
	stream := func(fd int) proc.Stream { return proc.Stream{Process: c.Process, File: c.FD(fd)} }
	c.Yield() // the command may wait in ways that the pipeline cannot see
	return command(c.Context(), &Call{Args: c.Args, Dir: c.Dir, Stdin: stream(0), Stdout: stream(1), Stderr: stream(2), call: c})
}

// Getenv returns one of the script's exported variables, or "".
func (c *Call) Getenv(name string) string { return c.call.Getenv(name) }

// Charge counts memory against the run's limit until the command returns. Call
// it before allocating what a script can make large, and return its error.
func (c *Call) Charge(bytes int) error { return c.call.Charge(bytes) }

// Stat describes a file as the script sees it, following links.
func (c *Call) Stat(name string) (vfs.Info, error) { return c.call.Stat(name) }

// ReadDir lists a directory as the script would.
func (c *Call) ReadDir(name string) ([]vfs.Entry, error) { return c.call.ReadDir(name) }

// MkdirAll makes a directory and its parents as the script would.
func (c *Call) MkdirAll(name string) error { return c.call.MkdirAll(name, 0o777) }

// Remove removes a file as the script would.
func (c *Call) Remove(name string) error { return c.call.Unlink(name) }

// CopyFile reads a file as the script would, and streams it to w.
func (c *Call) CopyFile(w io.Writer, name string) error {
	f, err := c.call.OpenFile(name, vfs.ReadOnly, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, proc.Stream{Process: c.call.Process, File: f})
	return err
}

// ReadFile reads a file as the script would, and charges its size.
func (c *Call) ReadFile(name string) ([]byte, error) { return c.call.ReadFile(name) }

// WriteFile writes a file as the script would.
func (c *Call) WriteFile(name string, data []byte) error {
	f, err := c.call.OpenFile(name, vfs.WriteOnly|vfs.Create|vfs.Truncate, 0o666)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(c.call.Process, data)
	return err
}

// Exec runs another of the sandbox's programs on the command's streams, and
// returns its status. A command must use this, not [Sandbox.Run], which would
// wait for the very run that it is part of.
func (c *Call) Exec(name string, args ...string) (status int, err error) {
	err = c.call.Guard(func() (err error) {
		status, err = c.call.Fork().Exec(append([]string{name}, args...))
		return err
	})
	return status, err
}
