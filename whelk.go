// Package whelk runs untrusted bash scripts, with the GNU tools, inside your
// process and on a virtual filesystem.
//
// Make a [Sandbox] with [New], then call [Sandbox.Run]. By default a script
// sees an empty filesystem, no host variables and no network, and has 30
// seconds and 512 MiB. No script can start a host process, and one that passes
// a limit is stopped and leaves the sandbox usable.
package whelk

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/shell"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// ProjectDir is where scripts start, unless [WithDir] says otherwise.
const ProjectDir = homeDir + "/project"

var (
	// ErrLimit matches the error of a run that passed one of its limits.
	ErrLimit = budget.ErrLimit
	// ErrInternal matches the error of a run that met a fault in whelk or a panic in a [Command].
	ErrInternal = budget.ErrInternal
	// ErrClosed is the error of a sandbox that has been closed.
	ErrClosed = errors.New("the sandbox is closed")
)

// Sandbox is a shell with its own files. The directory, variables and functions
// carry over from one run to the next. It is safe for concurrent use: runs take
// turns. Sandboxes are cheap, and independent of one another.
type Sandbox struct {
	config *config // never changes, and is shared with forks
	files  *vfs.FS
	turn   chan struct{} // holds a token while the fields below are in use

	system  proc.System
	runtime shell.Runtime
	shell   *shell.Shell // nil once closed
}

// New returns a sandbox. Options apply in order.
func New(options ...Option) (*Sandbox, error) {
	c := newConfig()
	for _, option := range options {
		option(c)
	}
	if c.err != nil {
		return nil, c.err
	}
	files := baseImage().Fork()
	err := c.furnish(files)
	if err == nil {
		err = c.compileRules(files)
	}
	s := c.sandbox(files)
	if err == nil {
		err = files.SetQuota(&s.system.Budget)
	}
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	c.steps, c.initial = nil, files.Snapshot()
	s.shell = shell.New(&s.runtime)
	return s, nil
}

func (c *config) sandbox(files *vfs.FS) *Sandbox {
	s := &Sandbox{config: c, files: files, turn: make(chan struct{}, 1)}
	s.system.Identity, s.system.Tick = c.identity, c.tick
	s.system.FS, s.system.Loader = files.As(c.identity.UID, c.identity.GID), &s.runtime
	s.system.Policy, s.system.Audit, s.system.Hook = c.policy, c.audit, c.commandHook
	s.system.Budget.Limits, s.system.Network = c.limits, &c.network
	s.runtime.Tools, s.runtime.Home = c, homeDir
	return s
}

// Tool implements [shell.Toolbox].
func (c *config) Tool(name string) *tool.Spec {
	if spec := c.commands[name]; spec != nil {
		return spec
	}
	return standardTools()[name]
}

// Names implements [shell.Toolbox].
func (c *config) Names() (names []string) {
	for _, tools := range []map[string]*tool.Spec{standardTools(), c.commands} {
		for name := range tools {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Fork returns an independent copy of the sandbox's files and shell state, in
// constant time. Only write-through mounts stay common to both.
func (s *Sandbox) Fork() (*Sandbox, error) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.shell == nil {
		return nil, ErrClosed
	}
	fork := s.config.sandbox(s.files.Fork())
	fork.shell = s.shell.Fork(&fork.runtime)
	if err := fork.files.SetQuota(&fork.system.Budget); err != nil {
		return nil, errors.Join(err, fork.files.Close())
	}
	return fork, nil
}

// Close waits for a run in progress, and lets go of the host's directories.
func (s *Sandbox) Close() error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.shell == nil {
		return nil
	}
	s.shell = nil
	return s.files.Close()
}

// FS returns the sandbox's filesystem. Permissions do not bind the host, but
// the rules of mounts and the memory ceiling do.
func (s *Sandbox) FS() *vfs.FS { return s.files }

// ReadFile returns a file's content. A relative path is taken from the starting directory.
func (s *Sandbox) ReadFile(name string) ([]byte, error) { return s.files.ReadFile(s.config.abs(name)) }

// WriteFile writes a file, making its directory if need be. A relative path is
// taken from the starting directory.
func (s *Sandbox) WriteFile(name string, data []byte, perm fs.FileMode) error {
	name = s.config.abs(name)
	if err := s.files.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return s.files.WriteFile(name, data, perm)
}

// Changes lists what scripts have changed under copy-on-write mounts, and the host has not seen.
// Paths are redacted as output is; [Sandbox.FS] has the real ones.
func (s *Sandbox) Changes() []vfs.Change {
	changes := s.files.Changes("/")
	for i := range changes {
		changes[i].Path, _ = s.config.policy.Output().String(changes[i].Path)
	}
	return changes
}

func (c *config) failf(format string, args ...any) {
	c.err = errors.Join(c.err, fmt.Errorf(format, args...))
}
