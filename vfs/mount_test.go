package vfs_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/whelk-sh/whelk/vfs"
)

func ExampleFS_Changes() {
	files := vfs.NewMemory()
	source := fstest.MapFS{"todo": {Data: []byte("ship\n")}}
	if err := files.MountFS("/work", source, vfs.MountOptions{}); err != nil {
		panic(err)
	}
	if err := files.Rename("/work/todo", "/work/done"); err != nil {
		panic(err)
	}
	fmt.Println(files.Changes("/"))
	// Output: [{/work/done added} {/work/todo deleted}]
}

// everyChange returns the errors of all the calls that change a file or its name.
func everyChange(f *vfs.FS, path string) []error {
	return []error{
		appendTo(f, path, "x"), f.WriteFile(path, []byte("x"), 0o644), f.Chmod(path, 0o777),
		f.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0), true), f.Link(path, "/m/linked"),
		f.Rename(path, "/m/moved"), f.Rename("/m/plain", path), f.Unlink(path),
	}
}

func TestCopyOnWriteLeavesTheHostUnchanged(t *testing.T) {
	dir := hostTree(t, "plain", "dir/file")
	before := hostState(dir)
	f := mounted(t, dir, vfs.MountOptions{})
	check(t, errors.Join(everyChange(f, "/m/dir/file")...))
	check(t, f.Rmdir("/m/dir"))
	equal(t, names(f, "/m"), "linked moved")
	equal(t, hostState(dir), before)
}

func TestReadOnlyMount(t *testing.T) {
	f := mounted(t, hostTree(t, "plain", "dir/file"), vfs.MountOptions{Mode: vfs.ReadOnlyMount})
	for _, err := range append(everyChange(f, "/m/dir/file"), f.Mkdir("/m/new", 0o755), f.Rmdir("/m/dir"), f.Access("/m", vfs.Write)) {
		wantErr(t, err, vfs.EROFS)
	}
	equal(t, text(f, "/m/dir/file"), "dir/file")
}

func TestHostChangesShow(t *testing.T) {
	dir := hostTree(t, "dir/file", "dir/sub/x", "gone")
	f := mounted(t, dir, vfs.MountOptions{})
	check(t, f.Chmod("/m/dir/file", 0o600))
	equal(t, text(f, "/m/dir/sub/x"), "dir/sub/x")
	check(t, errors.Join(os.WriteFile(dir+"/dir/file", []byte("longer than before"), 0o644),
		os.Rename(dir+"/dir/sub", dir+"/dir/new"), os.Remove(dir+"/gone")))
	equal(t, text(f, "/m/dir/file"), "longer than before")
	equal(t, must(f.Stat("/m/dir/file")).Size, 18)
	equal(t, names(f, "/m")+", "+names(f, "/m/dir"), "dir, file new")
	wantErr(t, errOf(f.Stat("/m/dir/sub/x")), vfs.ENOENT)
}

func TestHostContentIsCopiedOnlyToBeWritten(t *testing.T) {
	dir := hostTree(t, "dir/big")
	check(t, os.Truncate(dir+"/dir/big", 4<<20))
	f := mounted(t, dir, vfs.MountOptions{})
	check(t, f.SetQuota(&quota{limit: 64 << 10}))
	before := must(f.Stat("/m/dir/big"))
	check(t, errors.Join(f.Chmod("/m/dir/big", 0o600), f.Chtimes("/m/dir/big", time.Now(), time.Now(), true),
		f.Rename("/m/dir", "/m/new"), f.Link("/m/new/big", "/m/twin")))
	file := must(f.OpenFile("/m/twin", vfs.ReadWrite, 0))
	wantErr(t, errOf(file.Write([]byte("x"))), errFull)
	equal(t, must(io.Copy(io.Discard, file)), 4<<20)
	check(t, file.Truncate(5))
	equal(t, text(f, "/m/new/big"), "dir/b")
	equal(t, must(file.Stat()).SameFile(before), true)
}

func TestHardLinksOfTheHostStayOneFile(t *testing.T) {
	f := mounted(t, hostTree(t, "a", "dir/b = a"), vfs.MountOptions{})
	check(t, appendTo(f, "/m/a", "+"))
	equal(t, text(f, "/m/dir/b"), "a+")
	check(t, f.Unlink("/m/a"))
	check(t, f.Rename("/m/dir/b", "/m/c"))
	equal(t, []any{text(f, "/m/c"), must(f.Stat("/m/c")).Links}, []any{"a+", 1})
	check(t, f.Unlink("/m/c"))
	equal(t, names(f, "/m/dir"), "")
}

func TestChanges(t *testing.T) {
	f := mounted(t, hostTree(t, "same", "edit", "mode", "time", "kind", "back", "old/a", "old/b/c", "keep/x", "link -> same"), vfs.MountOptions{})
	equal(t, testing.AllocsPerRun(1, func() { f.Changes("/") }), 0)
	check(t, errors.Join(
		f.WriteFile("/m/same", []byte("same"), 0), f.WriteFile("/m/edit", []byte("EDIT"), 0), f.Chmod("/m/mode", 0o755),
		f.Chtimes("/m/time", time.Now(), time.Now(), true), f.Unlink("/m/kind"), f.MkdirAll("/m/kind/in", 0o755),
		f.Rename("/m/back", "/m/away"), f.Rename("/m/away", "/m/back"), f.Rename("/m/old", "/m/new"), f.Unlink("/m/new/a"),
		appendTo(f, "/m/keep/temp", "x"), f.Unlink("/m/keep/temp"), f.Unlink("/m/link"), f.Symlink("edit", "/m/link"),
		appendTo(f, "/outside", "x"),
	))
	equal(t, fmt.Sprint(f.Changes("/")), "[{/m/edit modified} {/m/kind modified} {/m/kind/in added} {/m/link modified} {/m/mode modified} "+
		"{/m/new added} {/m/new/b added} {/m/new/b/c added} {/m/old deleted} {/m/old/a deleted} {/m/old/b deleted} {/m/old/b/c deleted}]")
	equal(t, fmt.Sprint(f.Changes("/m/new/b/")), "[{/m/new/b added} {/m/new/b/c added}]")
}

func TestChangesOfVeryLongPathsAreBounded(t *testing.T) {
	f, deep := mounted(t, hostTree(t, "z"), vfs.MountOptions{}), "/m"+strings.Repeat("/"+strings.Repeat("d", 250), 16)
	check(t, errors.Join(f.MkdirAll(deep, 0o755), f.Unlink("/m/z")))
	for i := range 8000 {
		check(t, f.WriteFile(fmt.Sprint(deep, "/", i), nil, 0o644))
	}
	changes := f.Changes("/")
	equal(t, []any{len(changes) < 6000, changes[len(changes)-1]}, []any{true, vfs.Change{Path: "/m/z", Kind: vfs.Deleted}})
}

func TestNestedMounts(t *testing.T) {
	for _, mode := range []vfs.MountMode{vfs.CopyOnWrite, vfs.WriteThrough} {
		outer := hostTree(t, "dir/file")
		f := mounted(t, outer, vfs.MountOptions{Mode: mode})
		check(t, f.MountHost("/m/dir/made/inner", hostTree(t, "x"), vfs.MountOptions{}))
		equal(t, text(f, "/m/dir/made/inner/x")+text(f, "/m/dir/made/inner/../../file"), "xdir/file")
		equal(t, len(f.Changes("/")), 0)
		wantErr(t, errOf(os.Stat(outer+"/dir/made")), os.ErrNotExist)
		wantErr(t, f.Rename("/m/dir/file", "/m/dir/made/inner/file"), vfs.EXDEV)
		wantErr(t, f.Link("/m/dir/file", "/file"), vfs.EXDEV)
		wantErr(t, f.Rename("/m/dir", "/m/other"), vfs.EBUSY)
		wantErr(t, f.Rmdir("/m"), vfs.EBUSY)
		wantErr(t, f.MountHost("/m/dir", outer, vfs.MountOptions{}), vfs.EBUSY)
		check(t, appendTo(f, "/m/dir/new", "x"))
		equal(t, names(f, "/m/dir"), "file made new")
		equal(t, f.Mounts()[1].Path, "/m/dir/made/inner")
	}
}

func TestMountAtTheRoot(t *testing.T) {
	f := vfs.NewMemory()
	check(t, f.MountHost("/", hostTree(t, "dir/file"), vfs.MountOptions{}))
	f.SetUser(7, 8)
	check(t, appendTo(f.As(7, 8), "/../dir/file", "+"))
	equal(t, fmt.Sprint(f.Changes("/")), "[{/dir/file modified}]")
	fork := f.Fork()
	check(t, f.Close())
	equal(t, text(fork, "/dir/file")+names(fork, "/dir"), "dir/file+file")
	check(t, fork.Close())
}

func TestBadMounts(t *testing.T) {
	dir, f := hostTree(t, "file"), vfs.NewMemory()
	equal(t, f.MountHost("/m", dir+"/missing", vfs.MountOptions{}).Error(), "mount /m: No such file or directory")
	wantErr(t, f.MountHost("/m", dir+"/file", vfs.MountOptions{}), vfs.ENOTDIR)
	wantErr(t, f.MountHost("/m", dir, vfs.MountOptions{Hide: []string{"[a"}}), vfs.EINVAL)
	wantErr(t, f.MountFS("/m", fstest.MapFS{}, vfs.MountOptions{Mode: vfs.WriteThrough}), vfs.EROFS)
	equal(t, names(f, "/"), "")
}

func TestMountOfStreams(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(io.WriteString(must(w.Create("dir/digits")), "0123456789"))
	check(t, w.Close())
	f := vfs.NewMemory()
	check(t, f.MountFS("/m", must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))), vfs.MountOptions{}))
	file, part := must(f.As(1000, 1000).OpenFile("/m/dir/digits", vfs.ReadWrite, 0)), make([]byte, 2)
	for _, offset := range []int64{6, 1} {
		must(file.ReadAt(part, offset))
		equal(t, string(part), fmt.Sprintf("%d%d", offset, offset+1))
	}
}

func TestOpenFilesHoldFewDescriptors(t *testing.T) {
	count := func() int {
		list, err := os.ReadDir("/dev/fd")
		if err != nil {
			t.Skip("descriptors cannot be counted here")
		}
		return len(list)
	}
	dir := hostTree(t, "dir/file")
	before := count()
	f := mounted(t, dir, vfs.MountOptions{Mode: vfs.WriteThrough})
	var last *vfs.File
	for range 2000 {
		last = must(f.OpenFile("/m/dir/file", vfs.ReadWrite, 0))
	}
	if held := count() - before; held > 70 {
		t.Errorf("%d descriptors are held", held)
	}
	must(last.Write([]byte("DIR")))
	equal(t, string(must(io.ReadAll(last)))+" "+text(f, "/m/dir/file"), "/file DIR/file")
	check(t, f.Rename("/m/dir/file", "/m/away"))
	check(t, appendTo(f, "/m/dir/file", strings.Repeat("another", 3)))
	wantErr(t, errOf(last.Write([]byte("x"))), vfs.ESTALE)
	check(t, f.Close())
	equal(t, count() <= before, true)
}
