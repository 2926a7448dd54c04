package policy

import (
	"fmt"
	"slices"
	"strings"
)

type pathRules struct {
	allowed, blocked, readOnly, protected []pathEntry
	hideProtected                         bool // not even reading is allowed
}

type pathEntry struct{ entry, resolved string }

func (p *pathRules) compile(r *Rules, host Host) error {
	if mode := r.PathPolicyMode; mode != "" && mode != "open" && mode != "allowlist-required" {
		return fmt.Errorf("path_policy_mode: %q is neither open nor allowlist-required", mode)
	}
	protected := host.Writable
	if p.hideProtected = r.secretInFile; p.hideProtected {
		protected = host.Records
	}
	for _, path := range protected {
		p.protected = append(p.protected, pathEntry{resolved: path})
	}
	for _, list := range []struct {
		field   string
		entries []string
		into    *[]pathEntry
	}{
		{"allowed_paths", r.AllowedPaths, &p.allowed},
		{"blocked_paths", r.BlockedPaths, &p.blocked},
		{"read_only_paths", r.ReadOnlyPaths, &p.readOnly},
	} {
		for _, entry := range list.entries {
			if entry == "" || strings.ContainsAny(entry, "*?\x00") || entry[0] == '~' {
				return fmt.Errorf("%s: %q is not a plain path; an entry covers all that is below it", list.field, entry)
			}
			if entry != strings.TrimSpace(entry) {
				return fmt.Errorf("%s: %q starts or ends with a blank", list.field, entry)
			}
			*list.into = append(*list.into, pathEntry{entry, host.Resolve(strings.ReplaceAll(entry, `\`, "/"))})
		}
	}
	return nil
}

// Use is what a call does to a path.
type Use uint8

// The uses. Asking whether a file exists, or for its size and times, is always allowed.
const (
	Read  Use = iota // its content, or a directory's names
	Write            // the file itself
	Move             // the file and all below it
)

// RestrictsPaths reports whether [Policy.CheckPath] can ever refuse.
func (p *Policy) RestrictsPaths() bool {
	return p != nil && len(p.paths.allowed)+len(p.paths.blocked)+len(p.paths.readOnly)+len(p.paths.protected) > 0
}

// CheckPath decides on an absolute path without links.
func (p *Policy) CheckPath(path string, use Use) *Refusal {
	if !p.RestrictsPaths() {
		return nil
	}
	// Case is ignored where that is stricter, since the host's filesystem may ignore it.
	lowered := strings.ToLower(path)
	covers := func(e pathEntry) bool {
		entry := strings.ToLower(e.resolved)
		return within(lowered, entry) || use == Move && within(entry, lowered)
	}
	if i := slices.IndexFunc(p.paths.blocked, covers); i >= 0 {
		return listed("path", path, "blocked_paths", p.paths.blocked[i].entry)
	}
	if i := slices.IndexFunc(p.paths.readOnly, covers); i >= 0 && use != Read {
		return listed("path", path, "read_only_paths", p.paths.readOnly[i].entry)
	}
	if (use != Read || p.paths.hideProtected) && slices.ContainsFunc(p.paths.protected, covers) {
		return &Refusal{Kind: "path", Target: path, Rule: "the host keeps this sandbox's rules or records there"}
	}
	system := within(path, "/dev") && !within(path, "/dev/shm") || within(path, "/usr/bin")
	if len(p.paths.allowed) == 0 || system || slices.ContainsFunc(p.paths.allowed, func(e pathEntry) bool { return within(path, e.resolved) }) {
		return nil
	}
	return notListed("path", path, "allowed_paths", path)
}

// within reports whether the clean path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
