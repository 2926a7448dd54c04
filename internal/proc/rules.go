package proc

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/vfs"
)

// Gated reports whether commands must pass [Process.Admit].
func (s *System) Gated() bool { return s.Hook != nil || s.Audit != nil || s.RestrictsCommands() }

// Review shows a command to the embedder's hook, and returns what to run in
// its place: argv itself, unless the hook rewrote it.
func (p *Process) Review(argv []string) ([]string, error) {
	if p.Sys.Hook == nil {
		return argv, nil
	}
	p.Yield() // the hook may wait for a person
	rewritten, err := p.Sys.Hook(p, slices.Clone(argv))
	if err == nil && (len(rewritten) == 0 || strings.Contains(strings.Join(rewritten, ""), "\x00")) {
		err = errors.New("it left no command, or one with a NUL byte")
	}
	if p.Check(); err != nil {
		return nil, p.Sys.Refuse(p.PID, &policy.Refusal{Kind: "command", Target: strings.Join(argv, " "), Rule: "the host's hook said: " + err.Error()})
	}
	return rewritten, nil
}

// Admit asks the policy about a command that is about to run, and records it.
// language is as for [policy.Policy.CheckCommand].
func (p *Process) Admit(argv []string, language bool) error {
	if refusal := p.Sys.CheckCommand(argv, language); refusal != nil {
		return p.Sys.Refuse(p.PID, refusal)
	}
	p.Sys.Record(policy.Event{Kind: "command", PID: p.PID, Args: argv, Dir: p.Dir})
	return nil
}

// use is one path that a call touches.
type use struct {
	name   string
	how    policy.Use
	follow bool // a link at the end of the path
}

// permitted makes a call if the policy allows its uses, and records what it writes.
func (p *Process) permitted(op string, call func() error, uses ...use) error {
	s := p.Sys
	if s.RestrictsPaths() {
		// No other process may swap a link between the decision and the call.
		s.naming.Lock()
		defer s.naming.Unlock()
	}
	for _, u := range uses {
		audited := s.Audit != nil && u.how != policy.Read
		if !audited && !s.RestrictsPaths() || u.name == "" {
			continue
		}
		resolved, known := Resolve(s.FS, p.Abs(u.name), u.follow)
		if !known && s.RestrictsPaths() {
			return vfs.ENAMETOOLONG
		}
		if refusal := s.CheckPath(resolved, u.how); refusal != nil {
			if _, err := s.FS.Lstat(resolved); op == "mkdir" && err == nil {
				return vfs.EEXIST // mkdir -p passes through directories that it need not make
			}
			return s.Refuse(p.PID, refusal)
		}
		if audited && (!strings.HasPrefix(resolved, "/dev/") || strings.HasPrefix(resolved, "/dev/shm/")) {
			s.Record(policy.Event{Kind: "write", PID: p.PID, Op: op, Path: resolved})
		}
	}
	return p.noted(call())
}

// noted is bare, and also records a mount's refusal.
func (p *Process) noted(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*vfs.Refusal](err); ok {
		noted := &policy.Refusal{Kind: "path", Target: refusal.Path, Rule: refusal.Rule}
		if refusal.Flag != "" {
			noted.Allow = "pass " + refusal.Flag
		}
		_ = p.Sys.Refuse(p.PID, noted) // the mount's own error goes to the caller
	}
	return bare(err)
}

// Resolve returns the path without links that a call on the absolute name
// would reach, whether or not the file exists. It reports false if the path
// is too long to be written down.
func Resolve(files *vfs.FS, name string, follow bool) (string, bool) {
	const maxLinks = 40
	rest := ""
	for links := 0; ; {
		trimmed := strings.TrimRight(name, "/")
		dir, base := path.Split(trimmed)
		if follow || rest != "" || trimmed != name || base == "." || base == ".." {
			resolved, err := files.Realpath(name)
			if err == nil || dir == "" || errors.Is(err, vfs.ENAMETOOLONG) {
				return path.Join(resolved, rest), err == nil
			}
			if target, err := files.Readlink(trimmed); err == nil && links < maxLinks { // it dangles
				if links++; path.IsAbs(target) {
					dir = ""
				}
				name = dir + target
				continue
			}
		}
		name, rest = dir, path.Join(base, rest)
	}
}
