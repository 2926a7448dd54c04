package whelk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"math"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/shell"
	"github.com/whelk-sh/whelk/internal/snapshot"
	"github.com/whelk-sh/whelk/vfs"
)

var (
	// ErrDamaged matches the error for a stored snapshot that is damaged, cut short or not one at all.
	ErrDamaged = snapshot.ErrDamaged
	// ErrNewer matches the error for a snapshot in the format of a later release.
	ErrNewer = snapshot.ErrNewer
)

// Snapshot is the files and shell state of a sandbox at one moment. It never
// changes, needs no closing, and is safe for concurrent use. It holds what was
// changed under a mount, but not the host's own files, and none of the options.
type Snapshot struct {
	config *config
	files  *vfs.Snapshot
	shell  *shell.Shell
	table  atomic.Pointer[snapshot.Table] // its stored form, once that is known
}

// Snapshot waits for a run in progress, and takes a snapshot in constant time.
func (s *Sandbox) Snapshot() (*Snapshot, error) {
	if err := s.takeTurn(context.Background()); err != nil {
		return nil, err
	}
	defer func() { <-s.turn }()
	return s.snapshot(), nil
}

func (s *Sandbox) snapshot() *Snapshot {
	return &Snapshot{config: s.config, files: s.files.Snapshot(), shell: s.shell.Fork(nil)}
}

// Restore puts back the files and shell state of a snapshot. That takes constant
// time if the snapshot is of this sandbox or a relative by [Sandbox.Fork]; any
// other is taken as [Sandbox.Load] takes it. Write-through mounts stay as they are.
func (s *Sandbox) Restore(snap *Snapshot) error {
	if snap.config != s.config {
		archive := snapshot.Archive{Objects: map[snapshot.Hash][]byte{}}
		root, err := snap.Save(nil, archive.Put)
		if err == nil {
			_, err = s.Load(root, archive.Read)
		}
		return err
	}
	if err := s.takeTurn(context.Background()); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	if err := s.files.Restore(snap.files); err != nil {
		return err
	}
	s.shell = snap.shell.Thaw(&s.runtime)
	return nil
}

// Size returns about how many bytes of memory the snapshot holds, counting what it shares.
func (snap *Snapshot) Size() int64 {
	return snap.files.Usage() - snap.config.system.Usage() + snap.shell.Size()
}

// WriteTo writes the snapshot in the format of docs/sessions.md, for
// [Sandbox.ReadFrom]. It first loads the lazy files that nothing has read yet.
func (snap *Snapshot) WriteTo(w io.Writer) (n int64, err error) {
	archive := snapshot.Archive{Objects: map[snapshot.Hash][]byte{}}
	if archive.Root, err = snap.Save(nil, archive.Put); err != nil {
		return 0, err
	}
	return archive.WriteTo(w)
}

// ReadFrom is [Sandbox.Load] for what [Snapshot.WriteTo] wrote.
func (s *Sandbox) ReadFrom(r io.Reader) (n int64, err error) {
	archive, n, err := snapshot.ReadArchive(r, s.config.maxSnapshot())
	if err == nil {
		_, err = s.Load(archive.Root, archive.Read)
	}
	return n, err
}

// maxSnapshot bounds the stored form of whatever fits under the memory ceiling.
func (c *config) maxSnapshot() int64 {
	if memory := c.limits[budget.Memory]; memory > 0 && memory < math.MaxInt64/4 {
		return 2*memory + 1<<20
	}
	return math.MaxInt64 - 1
}

// Save is for stores of many snapshots. It passes the objects that make up the
// snapshot to put, each with its SHA-256, and returns the hash for [Sandbox.Load].
// put may keep an object, but not change it. If since is a snapshot that the same
// store has saved or loaded, only what differs from it is looked at.
func (snap *Snapshot) Save(since *Snapshot, put func(hash [sha256.Size]byte, object []byte)) (root [sha256.Size]byte, err error) {
	if since == nil || since.config != snap.config || since.table.Load() == nil {
		since = &Snapshot{files: snap.config.system}
	}
	edit := since.table.Load().Edit(put)
	if err := snap.files.Export(edit, snap.config.system, since.files); err != nil {
		return root, err
	}
	snap.shell.Export(edit, since.shell, snap.config.env)
	table, root := edit.Finish()
	snap.table.Store(table)
	return root, nil
}

// Load replaces the files and shell state with those of a saved snapshot, which it
// returns. read gives the objects in the order asked for, and nil for a missing one.
//
// A snapshot grants nothing: mounts, limits, rules and the environment are the
// sandbox's own. One that needs a mount which the sandbox lacks is refused, as is
// one past the memory ceiling. After an error the sandbox is as it was.
func (s *Sandbox) Load(root [sha256.Size]byte, read func(hashes [][sha256.Size]byte) ([][]byte, error)) (*Snapshot, error) {
	if err := s.takeTurn(context.Background()); err != nil {
		return nil, err
	}
	defer func() { <-s.turn }()
	table, records, err := snapshot.Load(root, read, s.config.maxSnapshot())
	if err != nil {
		return nil, err
	}
	files, exact, err := s.files.Import(records, vfs.ImportOptions{Image: s.config.system, MaxUsage: s.config.maxSnapshot(), MayMove: s.config.pathRule(policy.Move)})
	if err != nil {
		return nil, err
	}
	// A run may have ended right at the ceiling, so the shell loads under a budget of its own.
	scratch, loaded := &proc.System{Identity: s.config.identity, FS: s.system.FS}, shell.New(&s.runtime)
	scratch.Budget.Limits = s.config.roomyLimits()
	err = loaded.Import(scratch.Boot(context.Background()), records, s.config.env)
	if err = cmp.Or(scratch.Halt(), err); err != nil {
		return nil, err
	}
	if err := s.files.Restore(files); err != nil {
		return nil, err
	}
	s.shell = loaded
	snap := s.snapshot()
	if exact {
		snap.table.Store(table)
	}
	return snap, nil
}

// roomyLimits bounds the work that the host asks for on what scripts have made.
func (c *config) roomyLimits() budget.Limits {
	limits := budget.Default()
	if limits[budget.Timeout], limits[budget.Memory] = 0, 0; c.limits[budget.Memory] > 0 {
		limits[budget.Memory] = c.maxSnapshot()
	}
	return limits
}

// pathRule returns the policy's verdict on one use of paths. Saved work may come from a sandbox with other rules.
func (c *config) pathRule(use policy.Use) func(path string) error {
	return func(path string) error {
		if refusal := c.policy.CheckPath(path, use); refusal != nil {
			return refusal
		}
		return nil
	}
}
