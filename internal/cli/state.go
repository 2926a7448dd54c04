package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/internal/store/postgres"
)

// stateDir returns the directory that sessions are kept in.
func (f *flags) stateDir() (string, error) {
	if dir := cmp.Or(f.state, os.Getenv("WHELK_STATE")); dir != "" {
		return filepath.Abs(dir)
	} else if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "whelk"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; say where sessions go with --state", err)
	}
	return filepath.Join(home, ".local", "state", "whelk"), nil
}

// openStore opens the database of --store, or else the store in [flags.stateDir].
func (f *flags) openStore() (store.Store, error) {
	if f.store != "" && f.state != "" {
		return nil, errors.New("--state and --store both say where sessions go")
	} else if url := cmp.Or(f.store, os.Getenv("WHELK_STORE")); url != "" && f.state == "" {
		return postgres.Open(context.Background(), url)
	}
	dir, err := f.stateDir()
	if err != nil {
		return nil, err
	}
	return store.OpenDir(dir)
}

// protectState keeps scripts from planting sessions, links or modes in the store, if it lies under a mount.
func (f *flags) protectState() []whelk.Option {
	state, err := f.stateDir()
	if err != nil {
		return nil // there is no store then
	}
	return []whelk.Option{whelk.WithProtectedFile(filepath.Join(state, "sessions")), whelk.WithProtectedFile(filepath.Join(state, "owners"))}
}

// resolved returns a path that need not exist yet, made absolute and without links.
func resolved(name string) string {
	name, _ = filepath.Abs(name) // it fails only without a current directory, and then so does the mount
	if real, err := filepath.EvalSymlinks(name); err == nil || filepath.Dir(name) == name {
		return real
	}
	return filepath.Join(resolved(filepath.Dir(name)), filepath.Base(name))
}

// withSessions calls use with a manager whose sessions start from template.
func (a *app) withSessions(template *whelk.Sandbox, use func(*session.Manager) error) error {
	sessions, err := a.openStore()
	if err != nil {
		return err
	}
	manager := session.NewManager(sessions, template)
	err = use(manager)
	manager.Close()
	return errors.Join(err, sessions.Close())
}

// withSession calls use with a session locked.
func (a *app) withSession(template *whelk.Sandbox, name string, mode session.Mode, use func(*session.Session) error) error {
	return a.withSessions(template, func(manager *session.Manager) error {
		waiting := time.AfterFunc(2*time.Second, func() { a.notef("waiting for session %s, which another process is using", name) })
		s, err := manager.Open(context.Background(), store.Key{Name: name}, mode)
		if waiting.Stop(); err != nil {
			return err
		}
		return errors.Join(use(s), s.Close())
	})
}

// inSession calls run with the sandbox of --session, and with what saves it. Without the flag, that is template itself.
func (a *app) inSession(template *whelk.Sandbox, run func(sandbox *whelk.Sandbox, save func(note string) error) error) error {
	if !a.set.Changed("session") {
		return run(template, func(string) error { return nil })
	}
	return a.withSession(template, a.session, session.CreateIfMissing, func(s *session.Session) error {
		sandbox, err := s.Sandbox(context.Background())
		if err != nil {
			return err
		}
		return run(sandbox, func(note string) error {
			_, err := s.Save(context.Background(), note)
			return err
		})
	})
}

// outlastSignals keeps the process alive to save a session: when its output is
// closed, and at a prompt, where much work may be unsaved, when it is told to end.
func outlastSignals(ctx context.Context, interactive bool) (_ context.Context, stop func()) {
	pipes, stopEnding := make(chan os.Signal, 1), func() {}
	signal.Notify(pipes, syscall.SIGPIPE)
	if interactive {
		ctx, stopEnding = signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM)
	}
	return ctx, func() {
		stopEnding()
		signal.Stop(pipes)
	}
}

// resumeOptions makes --cwd count in a session, which otherwise goes on where it was.
func (a *app) resumeOptions(sandbox *whelk.Sandbox) ([]whelk.RunOption, error) {
	if a.session == "" || a.cwd == "" {
		return nil, nil
	}
	dir := a.cwd
	if !path.IsAbs(dir) {
		dir = path.Join(whelk.ProjectDir, dir)
	}
	if state, err := sandbox.State(); err != nil || state.Dir == path.Clean(dir) {
		return nil, err
	}
	return []whelk.RunOption{whelk.Dir(dir)}, sandbox.FS().MkdirAll(dir, 0o755)
}
