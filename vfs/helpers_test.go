package vfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/whelk-sh/whelk/vfs"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func wantErr(t testing.TB, err, want error) {
	t.Helper()
	if _, ok := errors.AsType[*fs.PathError](err); !ok || !errors.Is(err, want) {
		t.Errorf("got error %v, want a path error with %q", err, want)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if got, want := fmt.Sprint(got), fmt.Sprint(want); got != want {
		t.Errorf("got %.300s, want %.300s", got, want)
	}
}

func text(f *vfs.FS, path string) string { return string(must(f.ReadFile(path))) }

func names(f *vfs.FS, path string) string {
	var list []string
	for _, e := range must(f.ReadDir(path)) {
		list = append(list, e.Name)
	}
	return strings.Join(list, " ")
}

func appendTo(f *vfs.FS, path, data string) error {
	file, err := f.OpenFile(path, vfs.WriteOnly|vfs.Append|vfs.Create, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte(data))
	return errors.Join(err, file.Close())
}

// hostTree makes a directory from names, in which each file holds its own name.
// "a/" is a directory, "a -> b" a symbolic link and "a = b" a hard link.
func hostTree(t testing.TB, files ...string) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	for _, spec := range files {
		name, target, symlink := strings.Cut(spec, " -> ")
		name, existing, link := strings.Cut(name, " = ")
		path := dir + "/" + name
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case symlink:
			check(t, os.Symlink(target, path))
		case link:
			check(t, os.Link(dir+"/"+existing, path))
		case !strings.HasSuffix(name, "/"):
			check(t, os.WriteFile(path, []byte(name), 0o644))
		}
	}
	return dir
}

// hostState describes all that a host directory holds.
func hostState(dir string) string {
	var state strings.Builder
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		target, _ := os.Readlink(path)
		fmt.Fprintln(&state, path, info.Mode(), target, err)
		if info.Mode().IsRegular() {
			fmt.Fprintln(&state, info.ModTime(), string(must(os.ReadFile(path))))
		}
		return nil
	})
	return state.String()
}

// mounted returns user 1000's view of a filesystem with dir at /m.
func mounted(t testing.TB, dir string, opts vfs.MountOptions) *vfs.FS {
	f := vfs.NewMemory()
	check(t, f.MountHost("/m", dir, opts))
	t.Cleanup(func() { check(t, f.Close()) })
	return f.As(1000, 1000)
}

var errFull = errors.New("quota is full")

type quota struct {
	limit int64
	used  atomic.Int64
}

func (q *quota) Charge(n int64) error {
	if q.used.Add(n) > q.limit {
		q.used.Add(-n)
		return errFull
	}
	return nil
}

func (q *quota) Release(n int64) { q.used.Add(-n) }

// backend shows a host directory, or a copy of it, at /m.
type backend struct {
	name string
	open func(t testing.TB, dir string) *vfs.FS
}

func hostBackend(name string, mode vfs.MountMode, portable bool) backend {
	return backend{name, func(t testing.TB, dir string) *vfs.FS {
		f := mounted(t, dir, vfs.MountOptions{Mode: mode})
		if portable {
			f.UsePortableSource()
		}
		return f
	}}
}

var backends = []backend{
	{"memory", copyToMemory},
	hostBackend("copy-on-write", vfs.CopyOnWrite, false),
	hostBackend("copy-on-write on os.Root", vfs.CopyOnWrite, true),
	hostBackend("write-through", vfs.WriteThrough, false),
	hostBackend("write-through on os.Root", vfs.WriteThrough, true),
	{"io/fs", func(t testing.TB, dir string) *vfs.FS {
		f := vfs.NewMemory()
		check(t, f.MountFS("/m", os.DirFS(dir), vfs.MountOptions{}))
		return f.As(1000, 1000)
	}},
}

func copyToMemory(t testing.TB, dir string) *vfs.FS {
	f := vfs.NewMemory()
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch name := "/m" + path[len(dir):]; {
		case err != nil:
			return err
		case info.IsDir():
			return f.Mkdir(name, info.Mode())
		case info.Mode().IsRegular():
			return f.WriteFile(name, must(os.ReadFile(path)), info.Mode())
		default:
			return f.Symlink(must(os.Readlink(path)), name)
		}
	}))
	return f.As(1000, 1000)
}
