package vfs_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/vfs"
)

var contractTree = []string{"file", "dir/sub/deep", "dir/other", "empty/", "link -> dir/sub", "dangling -> nowhere", "loop -> loop"}

var contract = map[string]func(*testing.T, *vfs.FS){
	"paths": func(t *testing.T, f *vfs.FS) {
		equal(t, text(f, "/../m//./dir/sub/../../file"), "file")
		equal(t, text(f, "/m/link/../other"), "dir/other")
		equal(t, must(f.Realpath("/m/link/deep")), "/m/dir/sub/deep")
		equal(t, must(f.Realpath("/m/link/../../..")), "/")
		equal(t, must(f.Lstat("/m/link/")).IsDir(), true)
		equal(t, must(f.Lstat("/m/link")).Size, 7)
		equal(t, must(f.Stat("/m/dir")).Size, 4096)
		for path, want := range map[string]vfs.Errno{
			"": vfs.ENOENT, "/m/dangling": vfs.ENOENT, "/m/nothing/../file": vfs.ENOENT, "/proc/self": vfs.ENOENT,
			"/m/file/": vfs.ENOTDIR, "/m/file/.": vfs.ENOTDIR, "/m/dir/other/x/y": vfs.ENOTDIR,
			"/m/loop": vfs.ELOOP, "/m/file\x00": vfs.EINVAL,
			"/m/" + strings.Repeat("n", 255): vfs.ENOENT, "/m/" + strings.Repeat("n", 256): vfs.ENAMETOOLONG,
			strings.Repeat("/", 4094) + "x": vfs.ENOENT, strings.Repeat("/", 4095) + "x": vfs.ENAMETOOLONG,
		} {
			wantErr(t, errOf(f.Stat(path)), want)
		}
	},
	"forty links": func(t *testing.T, f *vfs.FS) {
		check(t, f.Symlink("file", "/m/1"))
		for i := 2; i <= 41; i++ {
			check(t, f.Symlink(fmt.Sprint(i-1), fmt.Sprint("/m/", i)))
		}
		equal(t, text(f, "/m/40"), "file")
		wantErr(t, errOf(f.Stat("/m/41")), vfs.ELOOP)
	},
	"open": func(t *testing.T, f *vfs.FS) {
		wantErr(t, errOf(f.ReadFile("/m/dir")), vfs.EISDIR)
		wantErr(t, f.WriteFile("/m/dir", nil, 0o644), vfs.EISDIR)
		wantErr(t, f.WriteFile("/m/new/", nil, 0o644), vfs.EISDIR)
		wantErr(t, errOf(f.OpenFile("/m/dangling", vfs.Create|vfs.Exclusive, 0o644)), vfs.EEXIST)
		wantErr(t, errOf(f.OpenFile("/m/link", vfs.NoFollow, 0)), vfs.ELOOP)
		check(t, f.WriteFile("/m/dangling", []byte("made"), 0o444))
		equal(t, text(f, "/m/nowhere"), "made")
		wantErr(t, appendTo(f, "/m/nowhere", "x"), vfs.EACCES)
		file := must(f.OpenFile("/m/file", vfs.ReadOnly, 0))
		wantErr(t, errOf(file.Write([]byte("x"))), vfs.EBADF)
		check(t, file.Close())
		wantErr(t, errOf(file.Read(make([]byte, 1))), vfs.EBADF)
	},
	"append, seek and holes": func(t *testing.T, f *vfs.FS) {
		appender := must(f.OpenFile("/m/file", vfs.ReadWrite|vfs.Append, 0))
		writer := must(f.OpenFile("/m/file", vfs.WriteOnly, 0))
		equal(t, must(writer.Seek(2, io.SeekEnd)), 6)
		must(writer.Write([]byte("a")))
		must(appender.Write([]byte("b")))
		equal(t, must(appender.Seek(0, io.SeekCurrent)), 8)
		equal(t, text(f, "/m/file"), "file\x00\x00ab")
		check(t, writer.Truncate(2))
		check(t, writer.Truncate(3))
		buffer := make([]byte, 9)
		n, err := appender.ReadAt(buffer, 1)
		equal(t, []any{buffer[:n], err}, []any{[]byte("i\x00"), io.EOF})
		check(t, errors.Join(appender.Close(), writer.Close()))
	},
	"an open file follows writes and outlives its name": func(t *testing.T, f *vfs.FS) {
		reader := must(f.OpenFile("/m/dir/other", vfs.ReadOnly, 0))
		check(t, appendTo(f, "/m/dir/other", "+"))
		check(t, f.Unlink("/m/dir/other"))
		check(t, f.WriteFile("/m/dir/other", []byte("new"), 0o644))
		equal(t, string(must(io.ReadAll(reader))), "dir/other+")
		equal(t, must(reader.Stat()).Links, 0)
		check(t, reader.Close())
	},
	"hard links": func(t *testing.T, f *vfs.FS) {
		before := must(f.Stat("/m/file"))
		check(t, f.Link("/m/file", "/m/dir/twin"))
		check(t, appendTo(f, "/m/dir/twin", "+"))
		equal(t, text(f, "/m/file"), "file+")
		equal(t, must(f.Stat("/m/file")).Links, 2)
		equal(t, must(f.Stat("/m/dir/twin")).SameFile(before), true)
		equal(t, must(f.Stat("/m/dir/other")).SameFile(before), false)
		check(t, f.Unlink("/m/file"))
		equal(t, must(f.Stat("/m/dir/twin")).Links, 1)
		wantErr(t, f.Link("/m/dir", "/m/again"), vfs.EPERM)
	},
	"renaming directories": func(t *testing.T, f *vfs.FS) {
		wantErr(t, f.Rename("/m/dir", "/m/dir/sub/x"), vfs.EINVAL)
		wantErr(t, f.Rename("/m/empty", "/m/dir"), vfs.ENOTEMPTY)
		wantErr(t, f.Rename("/m/file", "/m/empty"), vfs.EISDIR)
		check(t, f.Rename("/m/dir", "/m/empty"))
		equal(t, text(f, "/m/empty/sub/deep"), "dir/sub/deep")
		equal(t, must(f.Realpath("/m/empty/sub/../sub")), "/m/empty/sub")
		check(t, f.MkdirAll("/m/dir/fresh/x", 0o755))
		equal(t, names(f, "/m/dir"), "fresh")
		wantErr(t, f.Rmdir("/m/empty"), vfs.ENOTEMPTY)
		wantErr(t, f.MkdirAll("/m/file", 0o755), vfs.EEXIST)
		equal(t, names(f, "/m"), "dangling dir empty file link loop")
	},
	"attributes": func(t *testing.T, f *vfs.FS) {
		then := time.Date(2001, 2, 3, 4, 5, 6, 7000, time.UTC)
		for _, path := range []string{"/m/file", "/m/dir", "/m/dangling"} {
			check(t, f.Chtimes(path, time.Time{}, then, false))
			equal(t, must(f.Lstat(path)).Mtime, then)
		}
		check(t, f.Chmod("/m/file", 0o200))
		equal(t, must(f.Stat("/m/file")).Mtime, then)
		wantErr(t, errOf(f.ReadFile("/m/file")), vfs.EACCES)
		wantErr(t, f.Chown("/m/file", 0, -1, true), vfs.EPERM)
		check(t, appendTo(f, "/m/file", "+"))
		check(t, f.Unlink("/m/dir/other"))
		for _, path := range []string{"/m/file", "/m/dir"} {
			info := must(f.Stat(path))
			equal(t, []any{info.Mtime.After(then), info.Ctime.After(then), info.UID}, []any{true, true, 1000})
		}
	},
	"parallel use": func(t *testing.T, f *vfs.FS) {
		var group sync.WaitGroup
		for worker := range 4 {
			group.Go(func() {
				for range 50 {
					own := fmt.Sprint("/m/dir/", worker)
					if err := errors.Join(appendTo(f, "/m/log", "x"), appendTo(f, own, "y"), errOf(f.ReadFile("/m/log")),
						errOf(f.ReadFile("/m/link/deep")), errOf(f.ReadDir("/m/dir")), f.Fork().Close(), f.Unlink(own)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		equal(t, len(text(f, "/m/log")), 200)
	},
}

func TestContract(t *testing.T) {
	for _, b := range backends {
		for name, test := range contract {
			t.Run(b.name+"/"+name, func(t *testing.T) { test(t, b.open(t, hostTree(t, contractTree...))) })
		}
	}
}
