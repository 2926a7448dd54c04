package whelk

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/network"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// Option configures a sandbox.
type Option func(*config)

type config struct {
	dir      string
	env      []string
	identity proc.Identity
	limits   budget.Limits
	explicit [budget.NumLimits]bool // limits that a profile must not override
	tick     time.Duration
	commands map[string]*tool.Spec
	steps    []func(*vfs.FS) error
	err      error

	// The files before any option has added its own, and after all have.
	system, initial *vfs.Snapshot

	rules       *policy.Rules // nil if there are none
	protected   []string
	policy      *policy.Policy
	network     network.Host
	audit       func(Event)
	commandHook func(*proc.Process, []string) ([]string, error)
	scriptHook  func(context.Context, string) (string, error)
}

var defaultEnv = []string{"HOME=" + homeDir, "USER=user", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "TZ=UTC"}

func newConfig() *config {
	return &config{dir: ProjectDir, env: slices.Clip(defaultEnv), identity: defaultIdentity, limits: budget.Default()}
}

func (c *config) abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return c.dir + "/" + name
}

// place adds a step that puts something at a path, after making its directory.
func place(name string, put func(files *vfs.FS, path string, c *config) error) Option {
	return func(c *config) {
		c.steps = append(c.steps, func(files *vfs.FS) error {
			if err := files.MkdirAll(path.Dir(c.abs(name)), 0o755); err != nil {
				return err
			}
			return put(files, c.abs(name), c)
		})
	}
}

// WithFile adds a file. A relative path is taken from the starting directory.
func WithFile(name, content string) Option {
	return place(name, func(files *vfs.FS, path string, _ *config) error {
		return files.WriteFile(path, tool.Bytes(content), 0o644)
	})
}

// WithLazyFile adds a file whose content load supplies when it is first needed.
func WithLazyFile(name string, load func() ([]byte, error)) Option {
	return place(name, func(files *vfs.FS, path string, _ *config) error { return files.WriteLazy(path, load, 0o644) })
}

// WithMount shows a host directory at a path. With the zero options it is
// copy-on-write, so the host never changes, and its secret files cannot be read.
func WithMount(hostDir, at string, options vfs.MountOptions) Option {
	return place(at, func(files *vfs.FS, path string, c *config) error {
		mounted := options
		mounted.NoSymlinks = mounted.NoSymlinks || c.tick > 0
		if err := files.MountHost(path, hostDir, mounted); err != nil {
			return fmt.Errorf("%s: %w", hostDir, err)
		}
		return nil
	})
}

// WithFS shows any [fs.FS], such as an embedded one, at a path.
func WithFS(fsys fs.FS, at string, options vfs.MountOptions) Option {
	return place(at, func(files *vfs.FS, path string, _ *config) error { return files.MountFS(path, fsys, options) })
}

// WithDir sets the directory that scripts start in, and makes it unless it lies in a mount.
func WithDir(dir string) Option { return func(c *config) { c.dir = c.abs(dir) } }

// WithEnv sets an environment variable.
func WithEnv(name, value string) Option {
	return func(c *config) {
		if !validVariable(name, value) {
			c.failf("invalid environment variable %q", name)
		}
		c.env = append(c.env, name+"="+value)
	}
}

func validVariable(name, value string) bool {
	return name != "" && !strings.ContainsAny(name, "=\x00") && !strings.Contains(value, "\x00")
}

// Identity is who and where scripts believe they are. A zero field keeps its default.
type Identity struct {
	PID, UID, GID  int    // 100, 1000 and 1000
	User, Hostname string // "user" and "sandbox"
}

// WithIdentity sets the virtual process id, user and host name.
func WithIdentity(id Identity) Option {
	return func(c *config) {
		old := c.identity
		c.identity = proc.Identity{
			PID: cmp.Or(id.PID, old.PID), UID: cmp.Or(id.UID, old.UID), GID: cmp.Or(id.GID, old.GID),
			User: cmp.Or(id.User, old.User), Hostname: cmp.Or(id.Hostname, old.Hostname),
		}
		WithEnv("USER", c.identity.User)(c)
	}
}

// WithTimeout sets the time that one run may take. Zero lifts the limit.
func WithTimeout(d time.Duration) Option { return WithLimit(budget.Timeout.String(), int64(d)) }

// WithMemory sets the bytes that variables, files, pipes and tools may hold together. Zero lifts the limit.
func WithMemory(bytes int64) Option { return WithLimit(budget.Memory.String(), bytes) }

// WithLimit sets one of the limits that docs/limits.md lists, whatever the profile. Zero lifts it.
func WithLimit(name string, value int64) Option {
	return func(c *config) {
		limit, err := budget.ParseLimit(name)
		if err != nil {
			c.failf("%w", err)
		} else if value < 0 {
			c.failf("the %s limit cannot be negative", name)
		}
		c.limits[limit], c.explicit[limit] = value, true
	}
}

// Limit returns the value of a limit that [WithLimit] names, or 0 if it is lifted or unknown.
func (s *Sandbox) Limit(name string) int64 {
	limit, err := budget.ParseLimit(name)
	if err != nil {
		return 0
	}
	return s.config.limits[limit]
}

// WithHardened selects the profile for hostile scripts. It caps counts and sizes
// as well as time and memory, rounds clocks to a millisecond, and follows no
// symbolic links on host mounts.
func WithHardened() Option {
	return func(c *config) {
		c.tick = time.Millisecond
		for limit, value := range budget.Hardened() {
			if !c.explicit[limit] {
				c.limits[limit] = value
			}
		}
	}
}
