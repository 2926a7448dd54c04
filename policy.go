package whelk

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/vfs"
)

type (
	// Policy is the rules for commands, paths, URLs, host variables and output.
	// docs/policy.md describes each field.
	Policy = policy.Rules
	// Credential is a header that the host adds to requests to one origin.
	Credential = policy.Credential
	// Refusal says what a rule refused, and what would allow it.
	Refusal = policy.Refusal
	// Event is one entry of the audit stream. Secrets are masked in it.
	Event = policy.Event
)

// ParsePolicy reads a JSON policy, and applies its overlay for the stage if that
// is not "". An unknown or repeated field is an error.
func ParsePolicy(r io.Reader, stage string) (Policy, error) { return policy.Parse(r, stage) }

// WithPolicy sets the rules. Give it once, before the options that add to them.
func WithPolicy(rules Policy) Option {
	return func(c *config) {
		if c.rules != nil {
			c.failf("WithPolicy must come once, and before WithURLs, WithMethods and WithCredential")
		}
		own := rules
		c.rules = &own
	}
}

func editRules(edit func(*Policy)) Option {
	return func(c *config) {
		if c.rules == nil {
			c.rules = &Policy{}
		}
		edit(c.rules)
	}
}

// WithURLs allows requests to URLs with exactly a prefix's origin, under whole segments of its path.
func WithURLs(prefixes ...string) Option {
	return editRules(func(r *Policy) { r.AllowedURLs = slices.Concat(r.AllowedURLs, prefixes) })
}

// WithMethods allows HTTP methods besides GET and HEAD.
func WithMethods(methods ...string) Option {
	return editRules(func(r *Policy) { r.AllowedHTTPMethods = slices.Concat(r.AllowedHTTPMethods, methods) })
}

// WithCredential adds a header to allowed requests to an origin. Scripts never
// see its value, which is also masked in responses, output and the audit stream.
func WithCredential(origin, header, value string) Option {
	return editRules(func(r *Policy) {
		r.Credentials = append(slices.Clip(r.Credentials), Credential{Origin: origin, Header: header, Value: value})
	})
}

// WithAudit sends each command, write, request and refusal to record, before it
// happens. Calls for one sandbox come one at a time.
func WithAudit(record func(Event)) Option { return func(c *config) { c.audit = record } }

// Invocation is a command about to run, after every expansion.
type Invocation struct {
	// Args[0] is the name of the builtin or tool that will really run, or the path of a script.
	Args []string
	Dir  string
}

// WithCommandHook shows hook every builtin and program before it runs, also
// those that xargs, find or a child shell start. The hook approves by returning
// nil, may rewrite Args, and refuses with an error. The policy then judges the
// result. Stages of a pipeline call it concurrently.
func WithCommandHook(hook func(ctx context.Context, command *Invocation) error) Option {
	return func(c *config) {
		c.commandHook = func(p *proc.Process, argv []string) ([]string, error) {
			command := Invocation{argv, p.Dir}
			err := hook(p.Context(), &command)
			return command.Args, err
		}
	}
}

// WithScriptHook passes each script of [Sandbox.Run] through hook first. An error refuses the run.
func WithScriptHook(hook func(ctx context.Context, script string) (string, error)) Option {
	return func(c *config) { c.scriptHook = hook }
}

// WithProtectedFile keeps scripts from changing a host file or directory, such as
// the policy or the audit log, through a write-through mount or [Sandbox.Apply].
// If [ParsePolicy] met a credential's value, they cannot read it either.
func WithProtectedFile(hostPath string) Option {
	return func(c *config) { c.protected = append(c.protected, hostPath) }
}

// route returns the host paths that decide which file an absolute name means:
// the file's own, and that of every link on the way.
func route(name string) (paths []string) {
	const maxLinks = 40
	dir, rest := filepath.VolumeName(name)+"/", filepath.ToSlash(name[len(filepath.VolumeName(name)):])
	for rest != "" && len(paths) < maxLinks {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(dir, step)
		target, err := os.Readlink(next)
		if err != nil {
			dir = next
			continue
		}
		if volume := filepath.VolumeName(target); filepath.IsAbs(target) {
			dir, target = volume+"/", target[len(volume):]
		}
		paths, rest = append(paths, next), filepath.ToSlash(target)+"/"+rest
	}
	return append(paths, dir)
}

// protectedPaths returns where the protected files, and the links that lead to
// them, show in the sandbox: under any mount, and under those that write through.
func (c *config) protectedPaths(files *vfs.FS) (all, writable []string, err error) {
	for _, name := range c.protected {
		if name, err = filepath.Abs(name); err != nil {
			return nil, nil, err
		}
		for _, file := range route(name) {
			for _, mount := range files.Mounts() {
				if inside, err := filepath.Rel(mount.HostDir, file); err == nil && filepath.IsLocal(inside) {
					shown := path.Join(mount.Path, filepath.ToSlash(inside))
					if all = append(all, shown); mount.Mode == vfs.WriteThrough {
						writable = append(writable, shown)
					}
				}
			}
		}
	}
	return all, writable, nil
}

func (c *config) compileRules(files *vfs.FS) error {
	records, writable, err := c.protectedPaths(files)
	if err != nil || c.rules == nil && writable == nil {
		return err
	}
	c.policy, err = cmp.Or(c.rules, &Policy{}).Compile(policy.Host{
		Records: records, Writable: writable,
		LookupEnv: os.LookupEnv,
		Resolve: func(name string) string {
			// Starting deeper in the project must not shift the rules.
			if !path.IsAbs(name) && strings.HasPrefix(c.dir, ProjectDir+"/") {
				name = ProjectDir + "/" + name
			}
			resolved, _ := proc.Resolve(files, c.abs(name), true) // no script can reach a path that long either
			return resolved
		},
	})
	c.env = append(c.env, c.policy.HostEnv()...)
	return err
}
