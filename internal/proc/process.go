package proc

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/vfs"
)

// Environ is a process's environment variables.
type Environ interface {
	Lookup(name string) (value string, ok bool)
	// All returns a new list of NAME=VALUE strings.
	All() []string
}

// EnvList is an [Environ] of NAME=VALUE strings.
type EnvList []string

// Lookup implements [Environ].
func (e EnvList) Lookup(name string) (string, bool) {
	for _, pair := range e {
		if rest, ok := strings.CutPrefix(pair, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

// All implements [Environ].
func (e EnvList) All() []string { return append([]string(nil), e...) }

// Process is a virtual process. Only its own code changes its fields and
// descriptors, apart from its parent before it runs.
type Process struct {
	budget.Account
	Sys            *System
	PID, ParentPID int
	Dir            string // absolute, without links
	Umask          fs.FileMode
	Env            Environ
	// Depth counts the programs that this one is nested in.
	Depth int
	// Stack estimates the bytes of Go stack that the process and its ancestors use.
	Stack int
	// OnExit, if set, runs when a started process has ended, just before Exited closes.
	OnExit func()

	files    []*File
	inline   [4]*File
	sweeping atomic.Pointer[vfs.FS]

	ignored, caught, pending atomic.Uint64 // sets of signals
	signalled                chan struct{} // holds a token after a caught signal

	parent   *Process // nil once detached
	started  atomic.Bool
	children sync.WaitGroup // started goroutines
	exited   chan struct{}  // nil unless started
	status   int

	args         []string // guarded by Sys.mu, like the links
	born         time.Time
	older, newer *Process
}

// GoroutineCost is a fair share of stack for a process on its own goroutine.
const GoroutineCost = 32 << 10

// Fork returns a child with p's descriptors, directory and environment, which
// is stopped when p is. The caller must finish it with exactly one of Run,
// Start or Exec. Fork unwinds if there are too many processes.
func (p *Process) Fork() *Process {
	child := p.fork(&p.Account)
	child.parent = p
	return child
}

// Detach is [Process.Fork] for a background process, which may outlive p.
func (p *Process) Detach() *Process { return p.fork(&p.Sys.run.Account) }

func (p *Process) fork(account *budget.Account) *Process {
	s := p.Sys
	child := &Process{Sys: s, ParentPID: p.PID, Dir: p.Dir, Umask: p.Umask, Env: p.Env, Depth: p.Depth, Stack: p.Stack, born: s.Now()}
	s.mu.Lock()
	if s.live >= p.Max(budget.Processes) {
		s.mu.Unlock()
		p.Exceed(budget.Processes)
	}
	s.lastPID++
	child.PID, child.args = s.lastPID, p.args
	child.Open(account)
	if ignored := p.ignored.Load(); ignored != 0 {
		child.ignored.Store(ignored)
	}
	s.link(child)
	s.mu.Unlock()
	child.files = append(child.inline[:0], p.files...)
	for _, f := range child.files {
		f.Dup()
	}
	return child
}

// Run makes main the life of the process, on this goroutine, and returns its
// exit status: 128 plus the signal if one killed it.
func (p *Process) Run(main func() int) int {
	err := p.Guard(func() error {
		p.Check()
		p.status = main()
		return nil
	})
	if err == nil {
		err = p.Err()
	}
	if err != nil {
		p.status = StatusOf(err)
	}
	p.exit()
	return p.status
}

// StatusOf returns the exit status of a process that err stopped.
func StatusOf(err error) int {
	if signal, ok := errors.AsType[Signal](err); ok {
		return 128 + int(signal)
	}
	if breach, ok := errors.AsType[*budget.Breach](err); ok && breach.Limit == budget.Timeout || errors.Is(err, context.DeadlineExceeded) {
		return 124
	}
	return 126
}

func (p *Process) exit() {
	for _, f := range p.files {
		f.Close()
	}
	p.files, p.Env = nil, nil
	if p.started.Load() {
		p.Yield()
		p.children.Wait()
	}
	p.Sys.mu.Lock()
	p.Sys.unlink(p)
	p.Sys.mu.Unlock()
	p.Close()
}

// Start is [Process.Run] on a new goroutine. A forked process's parent does
// not exit before it does.
func (p *Process) Start(main func() int) {
	_ = p.Charge(GoroutineCost) // a breach stops p, and Run sees that
	p.exited = make(chan struct{})
	group := &p.Sys.detached
	if p.parent != nil {
		p.parent.started.Store(true)
		group = &p.parent.children
	}
	group.Go(func() {
		if p.Run(main); p.OnExit != nil {
			p.OnExit()
		}
		p.OnExit = nil // job lists keep ended processes
		close(p.exited)
	})
}

// Go runs f beside the process's main code, guarded, and returns a function
// that waits for its result. The process does not exit before f returns, so f
// must end by itself once the process is stopped.
func (p *Process) Go(f func() error) (wait func() error) {
	_ = p.Charge(GoroutineCost) // a breach stops p, and f sees that
	p.started.Store(true)
	done := make(chan struct{})
	var err error
	p.children.Go(func() {
		err = p.Guard(f)
		p.Release(GoroutineCost)
		close(done)
	})
	return func() error {
		<-done
		return err
	}
}

// Exited returns a channel that closes when a started process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Status returns the exit status of a process that has ended.
func (p *Process) Status() int { return p.status }

// Wait returns the status of a started child, or an error if p is stopped first.
func (p *Process) Wait(child *Process) (int, error) {
	select {
	case <-child.exited:
		return child.status, nil
	case <-p.Done():
		return 0, p.Err()
	}
}

// Exec is [Process.Run] for the program that argv names. If that could not
// start, the status is 127 or 126 and the error says why.
func (p *Process) Exec(argv []string) (status int, err error) {
	status = p.Run(func() int {
		status, err = p.Load(argv)
		return status
	})
	return status, err
}

// Load runs a program in p and returns when it ends, leaving p alive. It is
// what main calls under [Process.Start], and what env and nohup do last.
func (p *Process) Load(argv []string) (status int, err error) {
	p.Depth++
	p.Within(budget.SourceDepth, p.Depth)
	status, err = p.Sys.Loader.Exec(p, argv)
	switch {
	case errors.Is(err, vfs.ENOENT):
		status = 127
	case err != nil:
		status = 126
	}
	return status, err
}

// SetArgs sets the command line that ps shows.
func (p *Process) SetArgs(argv []string) {
	p.Sys.mu.Lock()
	p.args = argv
	p.Sys.mu.Unlock()
}

// Getenv returns a variable of the environment, or "".
func (p *Process) Getenv(name string) string {
	value, _ := p.Env.Lookup(name)
	return value
}

// UTF8 reports whether the locale makes characters of UTF-8, not of bytes.
func (p *Process) UTF8() bool {
	for _, name := range [...]string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale := p.Getenv(name); locale != "" {
			return IsUTF8Locale(locale)
		}
	}
	return false
}

// IsUTF8Locale reports whether a locale's name ends in that character set.
func IsUTF8Locale(locale string) bool {
	_, charset, _ := strings.Cut(locale, ".")
	return strings.EqualFold(charset, "UTF-8") || strings.EqualFold(charset, "utf8")
}

// Sleep waits for d, or returns an error if the process is stopped first.
func (p *Process) Sleep(d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-p.Done():
		return p.Err()
	}
}
