// Package proc is the virtual kernel: processes, descriptors, pipes and signals.
//
// A sandbox has one [System]. Each run starts from [System.Boot], and every
// other process comes from [Process.Fork]. A process is not a goroutine: it
// runs on its parent's unless started with [Process.Start]. Every wait ends
// when the process is stopped. Errors are bare [vfs.Errno] values, so "%v"
// prints the C library's wording.
package proc

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/vfs"
)

// Identity is who and where scripts believe they are.
type Identity struct {
	PID, UID, GID  int
	User, Hostname string
}

// Loader finds programs and runs them.
type Loader interface {
	// Exec runs argv in p, searching p's PATH. An error means that the program
	// did not start: [vfs.ENOENT] if there is none.
	Exec(p *Process, argv []string) (status int, err error)
	// LookPath returns the files that name may mean in p, best first.
	LookPath(p *Process, name string) []string
}

// System is the state that a sandbox's processes share.
type System struct {
	Identity
	policy.Ledger
	// Hook, if set, approves, rewrites or refuses each command.
	Hook   func(p *Process, argv []string) ([]string, error)
	FS     *vfs.FS
	Budget budget.Budget
	Loader Loader
	// Network is a *network.Host, untyped so that this package links no sockets.
	Network any
	// Tick, if not zero, is what the clocks that scripts see are rounded to.
	Tick time.Duration

	run      *budget.Run
	ctx      context.Context
	detached sync.WaitGroup
	naming   sync.Mutex // see [Process.permitted]

	mu          sync.Mutex
	lastPID     int
	live        int
	newest      *Process // head of the list of live processes
	fifos       map[fileID]*pipe
	unsupported []string
}

// Boot starts a run and returns its first process, which has no descriptors yet.
func (s *System) Boot(ctx context.Context) *Process {
	s.run, s.ctx = s.Budget.Start(ctx), ctx
	s.unsupported = nil
	p := &Process{Sys: s, PID: s.PID, Umask: 0o022, born: s.Now()}
	p.files = p.inline[:0]
	p.Open(&s.run.Account)
	s.mu.Lock()
	s.lastPID = max(s.lastPID, s.PID)
	s.link(p)
	s.mu.Unlock()
	return p
}

// Drain waits for the run's background processes. The first process must have exited.
func (s *System) Drain() { s.detached.Wait() }

// Halt ends a drained run, and returns what cut it short, if anything did.
func (s *System) Halt() error {
	run := s.run
	s.run, s.ctx, s.fifos = nil, nil, nil
	return run.Finish()
}

// Account returns the current run's own account, for what several processes
// share. Whatever it still holds is returned when the run ends.
func (s *System) Account() *budget.Account { return &s.run.Account }

// Idle is [budget.Run.Idle] for the current run.
func (s *System) Idle(wait func()) { s.run.Idle(wait) }

// Now returns the time as scripts may see it.
func (s *System) Now() time.Time { return time.Now().Truncate(s.Tick) }

// NoteUnsupported records that a script asked for something that whelk lacks.
func (s *System) NoteUnsupported(feature string) {
	const maxNotes, maxLength = 100, 200
	feature, _ = s.Output().String(feature[:min(len(feature), 64*maxLength)])
	feature = strings.Clone(feature[:min(len(feature), maxLength)])
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unsupported) < maxNotes && !slices.Contains(s.unsupported, feature) {
		s.unsupported = append(s.unsupported, feature)
	}
}

// Unsupported returns what the last run asked for in vain.
func (s *System) Unsupported() []string { return s.unsupported }

// Listing describes a live process.
type Listing struct {
	PID, Parent int
	Args        []string
	Started     time.Time
}

// List returns the live processes, oldest first.
func (s *System) List() []Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []Listing
	for p := s.newest; p != nil; p = p.older {
		list = append(list, Listing{p.PID, p.ParentPID, p.args, p.born})
	}
	slices.Reverse(list)
	return list
}

// Kill sends a signal to the process with that id. Signal 0 only looks for it.
func (s *System) Kill(pid int, signal Signal) error {
	s.mu.Lock()
	p := s.newest
	for p != nil && p.PID != pid {
		p = p.older
	}
	s.mu.Unlock()
	if p == nil {
		return vfs.ESRCH
	}
	p.Signal(signal)
	return nil
}

func (s *System) link(p *Process) {
	if p.older = s.newest; p.older != nil {
		p.older.newer = p
	}
	s.newest = p
	s.live++
}

func (s *System) unlink(p *Process) {
	if p.newer != nil {
		p.newer.older = p.older
	} else {
		s.newest = p.older
	}
	if p.older != nil {
		p.older.newer = p.newer
	}
	p.older, p.newer, p.args = nil, nil, nil
	s.live--
}
