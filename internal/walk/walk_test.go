package walk_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// boot returns a process in a directory that holds a/b/, a/f, a/up -> .. and l -> a/b.
func boot(t *testing.T) *proc.Process {
	files := vfs.NewMemory()
	err := errors.Join(files.MkdirAll("/w/a/b", 0o755), files.WriteFile("/w/a/f", nil, 0o644),
		files.Symlink("..", "/w/a/up"), files.Symlink("a/b", "/w/l"))
	if err != nil {
		t.Fatal(err)
	}
	p := (&proc.System{FS: files}).Boot(context.Background())
	p.Dir = "/w"
	return p
}

func TestOrder(t *testing.T) {
	for _, row := range []struct {
		root   string
		follow walk.Follow
		skip   string
		want   string
	}{
		{"a/", walk.Never, "", "a/ a/b )a/b a/f a/up )a/"},
		{".", walk.Never, "./a", ". ./a ./l )."},
		{"l", walk.Never, "", "l"},
		{"l", walk.Roots, "", "l )l"},
		{".", walk.Always, "", ". ./a ./a/b )./a/b ./a/f !./a/up )./a ./l )./l )."},
		{"missing", walk.Never, "", "!missing"},
	} {
		var events []string
		note := func(mark string, n *walk.Node) error {
			if events = append(events, mark+n.Path); n.Path == row.skip {
				return fs.SkipDir
			}
			return nil
		}
		w := walk.Walker{
			Process: boot(t), Follow: row.follow,
			Visit: func(n *walk.Node) error { return note("", n) },
			Leave: func(n *walk.Node) error { return note(")", n) },
			Fail:  func(n *walk.Node, _ error) error { return note("!", n) },
		}
		if err := w.Walk(row.root); err != nil || strings.Join(events, " ") != row.want {
			t.Errorf("from %s: got %q and %v, want %q", row.root, events, err, row.want)
		}
	}
}

func TestStops(t *testing.T) {
	p, visits := boot(t), 0
	w := walk.Walker{Process: p, Visit: func(*walk.Node) error {
		visits++
		p.Stop(proc.SIGTERM)
		return nil
	}}
	if err := p.Guard(func() error { return w.Walk(".") }); !errors.Is(err, proc.SIGTERM) || visits != 1 {
		t.Errorf("got %v after %d visits", err, visits)
	}
}
