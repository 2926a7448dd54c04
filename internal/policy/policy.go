package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Policy is compiled rules. It never changes, so sandboxes share it.
// A nil Policy restricts nothing and grants nothing.
type Policy struct {
	commands commandRules
	paths    pathRules
	network  networkRules
	output   *Redactor // nil if output passes as it is
	audit    *Redactor
	env      []string
	counts   bool
}

// Host is what compiling needs from outside.
type Host struct {
	// LookupEnv reads the host's environment.
	LookupEnv func(name string) (string, bool)
	// Resolve makes a path of the sandbox absolute and free of links, as far as it exists.
	Resolve func(path string) string
	// Records lists the resolved paths at which the policy file and the audit log
	// show, and Writable those of them through which a write would reach the host.
	Records, Writable []string
}

// Compile checks the rules and makes them ready to use.
func (r Rules) Compile(host Host) (*Policy, error) {
	p := &Policy{counts: r.RedactionAuditMode}
	err := errors.Join(r.applyPathProfile(), p.commands.compile(&r), p.paths.compile(&r, host), p.network.compile(&r, host))
	if err != nil {
		return nil, err
	}
	for _, name := range r.AllowedEnvVars {
		if name == "" || strings.ContainsAny(name, "=*\x00") {
			return nil, fmt.Errorf("allowed_env_vars: %q is not the name of a variable", name)
		}
		if value, ok := host.LookupEnv(name); ok {
			p.env = append(p.env, name+"="+value)
		}
	}
	if p.output, err = newRedactor(r.RedactOutputPatterns, p.network.secrets, r.RedactCommonSecrets); err != nil {
		return nil, fmt.Errorf("redact_output_patterns: %w", err)
	}
	p.audit, err = newRedactor(r.RedactOutputPatterns, p.network.secrets, true)
	return p, err
}

// HostEnv returns the host's variables that scripts are given, as NAME=VALUE.
func (p *Policy) HostEnv() []string {
	if p == nil {
		return nil
	}
	return slices.Clip(p.env)
}

// Output returns what must be applied to a run's output, or nil.
func (p *Policy) Output() *Redactor {
	if p == nil {
		return nil
	}
	return p.output
}

// CountsRedactions reports whether the audit stream is told how many secrets were masked.
func (p *Policy) CountsRedactions() bool { return p != nil && p.counts }

// Refusal is a "no". As an error it matches [fs.ErrPermission].
type Refusal struct {
	// Kind is "command", "path", "url" or "script".
	Kind   string `json:"kind"`
	Target string `json:"target"`
	// Rule says which rule refused, and why.
	Rule string `json:"rule"`
	// Allow says what would allow it, if anything would.
	Allow string `json:"allow,omitempty"`
}

func (r *Refusal) Error() string {
	if r.Allow == "" {
		return "refused: " + r.Rule
	}
	return "refused: " + r.Rule + "; to allow it, " + r.Allow
}

// Is makes a refusal match [fs.ErrPermission].
func (*Refusal) Is(target error) bool { return target == fs.ErrPermission }

func notListed(kind, target, field, entry string) *Refusal {
	return &Refusal{kind, target, "the policy's " + field + " has no entry for it", fmt.Sprintf("add %q to %s", entry, field)}
}

func listed(kind, target, field, entry string) *Refusal {
	return &Refusal{kind, target, fmt.Sprintf("the policy's %s has %q", field, entry), "remove that entry"}
}
