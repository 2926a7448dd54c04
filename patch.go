package whelk

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/gitpatch"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/vfs"
)

// Patch writes the changes under [ProjectDir] as a patch that git apply takes.
// They are changes from the host's files as they are now or, if nothing is
// mounted there, from the files that the sandbox was made with. The patch leaves
// out .git, the host's secrets, and what git cannot hold: empty directories,
// FIFOs, times, and modes other than the execute bit.
func (s *Sandbox) Patch(ctx context.Context, w io.Writer) error {
	return s.patch(ctx, w, gitpatch.Writer.Change)
}

// changeWriter writes one file's part of a patch.
type changeWriter func(patch gitpatch.Writer, name string, was, now *gitpatch.File)

func (s *Sandbox) patch(ctx context.Context, w io.Writer, write changeWriter) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	before, after := s.files.Fork(), s.files.Fork()
	<-s.turn
	defer func() { _, _ = before.Close(), after.Close() }() // both are only read

	var paths []string
	err := before.Discard(ProjectDir)
	if mounted := slices.ContainsFunc(after.Mounts(), func(m vfs.Mount) bool { return m.Path == ProjectDir }); mounted && errors.Is(err, vfs.ErrNoLayer) {
		return nil // nothing is held back from the host
	} else if mounted {
		for _, change := range after.Changes(ProjectDir) {
			paths = append(paths, change.Path)
		}
	} else if err = before.Restore(s.config.initial); err == nil {
		paths = slices.Concat(ownPaths(before, ProjectDir), ownPaths(after, ProjectDir))
		slices.Sort(paths)
	}
	if err != nil {
		return err
	}
	work := budget.Budget{Limits: s.config.roomyLimits()}
	run := work.Start(ctx)
	patch := gitpatch.Writer{Writer: bufio.NewWriterSize(w, 64<<10), Account: &run.Account}
	err = run.Guard(func() error {
		for _, path := range slices.Compact(paths) {
			if err := s.config.writeChange(patch, write, before, after, path); err != nil {
				return err
			}
		}
		return patch.Flush()
	})
	return cmp.Or(err, run.Finish())
}

// ownPaths lists what lies below a directory, apart from mounts.
func ownPaths(files *vfs.FS, top string) (paths []string) {
	mounts := files.Mounts()
	for dirs := []string{top}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := files.ReadDir(dirs[0]) // the host passes permissions, so it is gone or no directory
		for _, e := range entries {
			path := dirs[0] + "/" + e.Name
			if !e.Type.IsDir() {
				paths = append(paths, path)
			} else if !slices.ContainsFunc(mounts, func(m vfs.Mount) bool { return m.Path == path }) {
				dirs = append(dirs, path)
			}
		}
	}
	return paths
}

func (c *config) writeChange(patch gitpatch.Writer, write changeWriter, before, after *vfs.FS, path string) error {
	if path == ProjectDir || vfs.InGitDir(path) {
		return nil
	}
	name, held := path[len(ProjectDir)+1:], patch.Account.Held()
	if c.pathRule(policy.Read)(path) != nil {
		patch.Note(name, "left out: the policy keeps it from being read")
		return nil
	}
	defer func() { patch.Account.Release(patch.Account.Held() - held) }()
	was, wasErr := patchFile(patch.Account, before, path)
	now, err := patchFile(patch.Account, after, path)
	if refusal, ok := errors.AsType[*vfs.Refusal](cmp.Or(wasErr, err)); ok {
		patch.Note(name, "left out: "+refusal.Rule)
	} else if errors.Is(err, fs.ErrNotExist) {
		patch.Note(name, "left out: it was moved from a file that is gone from the host")
	} else if err = cmp.Or(wasErr, err); err != nil {
		return err
	} else {
		write(patch, name, was, now)
	}
	return nil
}

// patchFile returns the file that git would see at a path, or nil.
func patchFile(account *budget.Account, files *vfs.FS, name string) (*gitpatch.File, error) {
	account.Check()
	if dir, _ := files.Realpath(path.Dir(name) + "/"); dir != path.Dir(name) { // git sees nothing through a link
		return nil, nil
	}
	info, err := files.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode&fs.ModeSymlink != 0:
		target, err := files.Readlink(name)
		return &gitpatch.File{Mode: info.Mode, Data: []byte(target)}, err
	case !info.Mode.IsRegular():
		return nil, nil
	}
	if err := account.Charge(int(min(info.Size, math.MaxInt))); err != nil {
		return nil, fmt.Errorf("%q is too large for a patch: %w", name, err)
	}
	data, err := files.ReadFile(name)
	return &gitpatch.File{Mode: info.Mode, Data: data}, err
}

// Apply writes the changes under [ProjectDir] to the host; see [vfs.FS.Apply].
// It also skips what the policy or [WithProtectedFile] keeps from being written.
// Start no run during options.BeforeWriting.
func (s *Sandbox) Apply(ctx context.Context, options vfs.ApplyOptions) (vfs.Applied, error) {
	if err := s.takeTurn(ctx); err != nil {
		return vfs.Applied{}, err
	}
	defer func() { <-s.turn }()
	protected, _, err := s.config.protectedPaths(s.files)
	if err != nil {
		return vfs.Applied{}, err
	}
	// The layer lets scripts change these files, so the sandbox's own policy does not know them.
	records, err := (&Policy{}).Compile(policy.Host{Writable: protected})
	if err != nil {
		return vfs.Applied{}, err
	}
	own := options.Permit
	options.Permit = func(path string) error {
		if refusal := records.CheckPath(path, policy.Write); refusal != nil {
			return refusal
		} else if err := s.config.pathRule(policy.Write)(path); err != nil || own == nil {
			return err
		}
		return own(path)
	}
	if before := options.BeforeWriting; before != nil {
		options.BeforeWriting = func() error {
			<-s.turn // so that it can take a snapshot
			defer func() { s.turn <- struct{}{} }()
			return before()
		}
	}
	return s.files.Apply(ctx, ProjectDir, options)
}
