//go:build unix

package vfs_test

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/vfs"
)

func TestSweepSeesChanges(t *testing.T) {
	for _, b := range backends {
		f := b.open(t, hostTree(t, "a/b/file", "other/b/file"))
		view, end := f.Sweep()
		for range 20 {
			equal(t, text(view, "/m/a/b/file"), "a/b/file")
			check(t, errors.Join(f.Rename("/m/a", "/m/away"), f.Symlink("other", "/m/a")))
			equal(t, text(view, "/m/a/b/file"), "other/b/file")
			check(t, f.Unlink("/m/a"))
			wantErr(t, errOf(view.Stat("/m/a/b/file")), vfs.ENOENT)
			check(t, f.Rename("/m/away", "/m/a"))
		}
		end()
		equal(t, names(view, "/m/a/b"), "file")
	}
}

func TestSweepFollowsTheHost(t *testing.T) {
	outside, dir := hostTree(t, "b/file"), hostTree(t, "a/b/file", "a/b/.env")
	view, end := mounted(t, dir, vfs.MountOptions{}).Sweep()
	defer end()
	equal(t, names(view, "/m/a/b"), ".env file")
	wantRefusal(t, "--reveal", errOf(view.ReadFile("/m/a/b/.env")))
	check(t, os.WriteFile(dir+"/a/b/file", []byte("new"), 0o644))
	equal(t, must(view.Stat("/m/a/b/file")).Size, 3)
	check(t, errors.Join(os.Rename(dir+"/a", outside+"/a"), os.Symlink(outside, dir+"/a")))
	time.Sleep(2 * time.Millisecond)
	wantErr(t, errOf(view.ReadFile("/m/a/b/file")), vfs.ENOENT)
}

func TestSweepsHoldFewDescriptors(t *testing.T) {
	var files []string
	for i := range 20 {
		files = append(files, fmt.Sprint(i, "/file"))
	}
	f := mounted(t, hostTree(t, files...), vfs.MountOptions{})
	count := func() int { return len(must(os.ReadDir("/dev/fd"))) }
	before := count()
	var ends []func()
	for range 50 {
		view, end := f.Sweep()
		ends = append(ends, end)
		for _, name := range files {
			equal(t, text(view, "/m/"+name), name)
		}
	}
	if held := count() - before; held > 64 {
		t.Errorf("%d descriptors are held", held)
	}
	for _, end := range ends {
		end()
	}
	if left := count() - before; left > 0 {
		t.Errorf("%d descriptors are left", left)
	}
}
