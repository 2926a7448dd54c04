package vfs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// ApplyOptions configures [FS.Apply].
type ApplyOptions struct {
	// Force overwrites what has changed on the host.
	Force bool
	// Permit, if set, skips each path that it returns an error for.
	Permit func(path string) error
	// BeforeWriting, if set, is called once the checks have passed. A snapshot
	// that it saves can be applied again if the process dies while writing.
	BeforeWriting func() error
}

// Applied is the outcome of [FS.Apply].
type Applied struct {
	Written []Change
	// Skipped lists the changes that the mount's rules keep from the host.
	Skipped []Skipped
}

// Skipped is a change that was not written.
type Skipped struct {
	Change
	Reason string `json:"reason"`
}

// ConflictError lists the files that have changed on the host since the sandbox first changed them.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	const shown = 10
	list := fmt.Sprintf("%q", e.Paths[:min(len(e.Paths), shown)])
	if list = list[1 : len(list)-1]; len(e.Paths) > shown {
		list += fmt.Sprintf(" and %d more", len(e.Paths)-shown)
	}
	return "nothing was written, because these changed on the host meanwhile: " + list
}

// InGitDir reports whether a path lies in git's own files. Like git, it counts the spellings that NTFS takes for .git.
func InGitDir(path string) bool {
	for name := range strings.FieldsFuncSeq(fold(path), func(r rune) bool { return r == '/' || r == '\\' }) {
		name, _, _ = strings.Cut(name, ":")
		if name = strings.TrimRight(name, ". "); name == ".git" || name == "git~1" {
			return true
		}
	}
	return false
}

// Apply writes the changes under the copy-on-write mount at path to the host,
// under the rules of a [WriteThrough] mount, and then drops them from memory.
// What those rules refuse is skipped and stays a change, as does all of .git
// without [MountOptions.AllowGitConfig].
//
// If a target has changed on the host, Apply writes nothing and returns a
// [ConflictError]. Each file appears whole or not at all, and after an error
// another call finishes the job. Moved files must fit in the quota.
func (f *FS) Apply(ctx context.Context, path string, opts ApplyOptions) (done Applied, err error) {
	before := f.Snapshot()
	m := before.mountAt(path)
	if m == nil || m.Mode != CopyOnWrite || m.host == nil {
		return done, wrap("apply", path, ErrNoLayer)
	}
	// The view borrows the mount's source, so it is not closed.
	host, through := NewMemory(), &mount{Mount: m.Mount, source: m.source, host: m.host}
	through.Mode = WriteThrough
	if err := host.addMount(through); err != nil {
		return done, err
	}
	r := &replay{ctx: ctx, mount: m, to: host, reasons: map[string]string{}}
	changes, err := r.plan(f, opts)
	if err == nil && opts.BeforeWriting != nil && len(changes) > 0 {
		err = opts.BeforeWriting()
	}
	if err != nil {
		return done, errors.Join(err, f.Restore(before))
	}
	if err := r.run(changes); err != nil {
		return done, fmt.Errorf("%w; apply again to finish", err)
	}
	var left []Change
	for _, c := range changes {
		if reason, skipped := r.reasons[c.Path]; skipped {
			done.Skipped, left = append(done.Skipped, Skipped{c, reason}), append(left, c)
		} else if !isDraft(c) {
			done.Written = append(done.Written, c)
		}
	}
	return done, f.keepOnly(r, left)
}

// plan returns the changes to make, having noted those to skip.
func (r *replay) plan(f *FS, opts ApplyOptions) ([]Change, error) {
	if err := f.update("apply", r.mount.Path, func() error { return f.detach(r.ctx, r.mount, opts.Force) }); err != nil {
		return nil, err
	}
	r.from = &FS{tree: &tree{version: f.Snapshot().version}}
	c := comparison{tree: r.from.tree, mount: r.mount, root: r.mount.Path, room: math.MaxInt64}
	c.compare(".", true, true, r.from.nodes.get(r.mount.root))
	slices.SortFunc(c.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	if len(c.changes) > 0 && c.changes[0].Path == r.mount.Path && r.from.bases.find(r.mount.Path) == nil {
		c.changes = c.changes[1:] // it is the host that has changed the root's mode
	}
	var conflicts []string
	for _, change := range c.changes {
		origin := r.origin(change.Path)
		attributes, err := r.mount.source.lstat(origin)
		var current *node
		if err == nil {
			current = &node{mount: r.mount, origin: origin, ino: attributes.ino}
			current.take(attributes)
		} else if !vanished(err) {
			return nil, wrap("apply", change.Path, err)
		}
		var refusal error
		if opts.Permit != nil {
			refusal = opts.Permit(change.Path)
		}
		switch {
		case refusal != nil:
			r.reasons[change.Path] = refusal.Error()
		case InGitDir(origin) && !r.mount.AllowGitConfig:
			r.reasons[change.Path] = "git's own files are not in the patch; allow them with --allow-git-config"
		case current != nil && r.from.guardSecret(current) != nil:
			_ = r.skip(change.Path, r.from.guardSecret(current)) // it takes every refusal
		case !opts.Force && !isDraft(change) && r.conflicts(change, current):
			conflicts = append(conflicts, change.Path)
		}
	}
	if conflicts != nil {
		return nil, &ConflictError{conflicts}
	}
	return c.changes, nil
}

// conflicts reports whether the host's file, which may be nil, is in a state
// that neither the sandbox started from nor an interrupted apply leaves.
func (r *replay) conflicts(change Change, current *node) bool {
	base, wanted := r.from.bases.find(change.Path), r.wanted(change)
	wasDir, wantDir := base != nil && base.id&1 != 0, wanted != nil && wanted.isDir()
	switch {
	case current == nil:
		return base != nil && wasDir == wantDir
	case current.isDir() && wantDir && !wasDir:
		return false
	}
	return base == nil || base.id != fingerprint(current)
}

// detach copies moved files into memory, so that none depends on a path of the host that is about to change.
func (t *tree) detach(ctx context.Context, m *mount, force bool) error {
	type visit struct {
		id   nodeID
		path string
	}
	for stack := []visit{{m.root, "."}}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		n, path := t.nodes.get(at.id), m.virtualPath(at.path)
		err := ctx.Err()
		switch {
		case err != nil:
		case len(path) > maxPath:
			err = ENAMETOOLONG
		case n.origin != "" && n.origin != at.path:
			if err = t.cutLoose(t.edit(n.id)); vanished(err) && force {
				err = fmt.Errorf("%q was moved from %q, which is gone from the host; put that back, or remove the moved file in the sandbox", at.path, n.origin)
			} else if vanished(err) {
				err = &ConflictError{[]string{m.virtualPath(n.origin)}}
			}
		}
		if err != nil {
			return err
		}
		t.nodes.get(at.id).entries.each(func(e *entry) {
			if e.id != whiteout && t.nodes.get(e.id).mount == m {
				stack = append(stack, visit{e.id, joinOrigin(at.path, e.name)})
			}
		})
	}
	return nil
}

// cutLoose ends an editable node's tie to its origin. The secrets in a directory stay behind.
func (t *tree) cutLoose(n *node) error {
	if n.mode.IsRegular() {
		return t.copyData(n, maxFileSize)
	} else if !n.isDir() {
		return t.copyData(n, 0)
	}
	list, err := t.list(n)
	for i := 0; err == nil && i < len(list); i++ {
		name := list[i].Name
		if n.entries.find(name) != nil {
			continue
		}
		var child *node
		if child, err = t.child(n, name); err != nil || t.guardSecret(child) != nil {
			continue
		}
		if !child.stored() {
			err = t.copyUp(n, child)
		} else if err = t.charge(entryCost(name)); err == nil { // another name of a hard link
			t.noteName(place{dir: n, name: name, node: child})
			t.setEntry(n, name, child)
		}
	}
	if err != nil {
		return err
	}
	var hidden []string
	n.entries.each(func(e *entry) {
		if e.id == whiteout {
			hidden = append(hidden, e.name)
		}
	})
	err = t.copyData(n, 0)
	for _, name := range hidden {
		err = errors.Join(err, t.clearEntry(n, name))
	}
	return err
}

// keepOnly makes the layer hold just some of the changes that r has read.
func (f *FS) keepOnly(r *replay, changes []Change) error {
	if err := f.Discard(r.mount.Path); err != nil {
		return err
	}
	again := &replay{ctx: context.Background(), mount: r.mount, from: r.from, to: &FS{tree: f.tree}, reasons: map[string]string{}}
	if err := again.run(changes); err != nil {
		return errors.Join(err, f.Restore(&Snapshot{version: r.from.version}))
	}
	// The host may have changed these files before now.
	return f.update("apply", r.mount.Path, func() error {
		for _, c := range changes {
			if base := r.from.bases.find(c.Path); base != nil {
				f.bases = f.bases.with(f.epoch.Load(), c.Path, base.id)
			} else if f.bases.find(c.Path) != nil {
				f.bases = f.bases.without(f.epoch.Load(), c.Path)
			}
		}
		return f.resize(f.measure())
	})
}
