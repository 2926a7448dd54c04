package vfs_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/vfs"
)

func removeAll(t testing.TB, f *vfs.FS, path string) {
	if !must(f.Lstat(path)).IsDir() {
		check(t, f.Unlink(path))
		return
	}
	for _, e := range must(f.ReadDir(path)) {
		removeAll(t, f, path+"/"+e.Name)
	}
	check(t, f.Rmdir(path))
}

func crowded(t testing.TB, files int) *vfs.FS {
	f := vfs.NewMemory()
	check(t, f.MkdirAll("/home/user/project", 0o755))
	for i := range files {
		check(t, f.WriteFile(fmt.Sprint("/home/user/project/", i), []byte("text"), 0o644))
	}
	return f
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestForksAreIndependent(t *testing.T) {
	base := crowded(t, 3)
	big := strings.Repeat("0123456789", 10_000)
	check(t, base.WriteFile("/big", []byte(big), 0o644))
	open := must(base.OpenFile("/big", vfs.WriteOnly, 0))
	before := base.Fork()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			fork, mark := before.Fork(), fmt.Sprint(i)
			equal(t, errors.Join(appendTo(fork, "/big", mark), appendTo(fork, "/home/user/project/0", mark),
				fork.Rename("/home/user", "/"+mark), fork.Chmod("/big", 0o600)), nil)
			equal(t, text(fork, "/big")+text(fork, "/"+mark+"/project/0"), big+mark+"text"+mark)
			equal(t, names(fork, "/"), mark+" big home")
		})
	}
	must(open.Write([]byte("changed")))
	check(t, open.Truncate(20_000))
	group.Wait()
	equal(t, text(base, "/big"), "changed"+big[7:20_000])
	equal(t, text(before, "/big")+text(before, "/home/user/project/0"), big+"text")
}

func TestForksShareMemory(t *testing.T) {
	base := crowded(t, 20_000)
	check(t, base.WriteFile("/big", make([]byte, 8<<20), 0o644))
	forks := make([]*vfs.FS, 200)
	before := liveHeap()
	for i := range forks {
		forks[i] = base.Fork()
		check(t, appendTo(forks[i], "/home/user/project/new", "x"))
		check(t, appendTo(forks[i], "/home/user/project/77", "x"))
	}
	if each := (liveHeap() - before) / int64(len(forks)); each > 8<<10 {
		t.Errorf("a fork with two changes holds %d bytes", each)
	}
	runtime.KeepAlive(forks)
	runtime.KeepAlive(base)
}

func TestStatDoesNotAllocate(t *testing.T) {
	f := crowded(t, 10)
	check(t, f.Symlink("user/project", "/home/link"))
	equal(t, testing.AllocsPerRun(10, func() { must(f.Stat("/home/link/../project/7")) }), 0)
}

func TestQuotaTracksRealMemory(t *testing.T) {
	for name, grow := range map[string]func(f *vfs.FS, i int) error{
		"empty files": func(f *vfs.FS, i int) error { return f.WriteFile(fmt.Sprint("/", i), nil, 0o644) },
		"directories": func(f *vfs.FS, i int) error { return f.Mkdir(fmt.Sprintf("/%0200d", i), 0o755) },
		"hard links":  func(f *vfs.FS, i int) error { return f.Link("/f", fmt.Sprint(strings.Repeat("/", 2000), i)) },
		"symlinks":    func(f *vfs.FS, i int) error { return f.Symlink(strings.Repeat("t", 4000), fmt.Sprint("/", i)) },
		"appends":     func(f *vfs.FS, _ int) error { return appendTo(f, "/f", strings.Repeat("x", 1000)) },
		"scattered bytes": func(f *vfs.FS, i int) error {
			file := must(f.OpenFile("/f", vfs.WriteOnly, 0))
			must(file.Seek(int64(i)<<32, io.SeekStart))
			return errors.Join(errOf(file.Write([]byte{1})), file.Close())
		},
	} {
		f, q := vfs.NewMemory(), &quota{limit: 4 << 20}
		check(t, errors.Join(f.SetQuota(q), f.WriteFile("/f", nil, 0o644)))
		before := liveHeap()
		var err error
		for i := 0; err == nil; i++ {
			err = grow(f, i)
		}
		wantErr(t, err, errFull)
		if held := liveHeap() - before; held > q.limit*5/4 || held < q.limit*3/4 {
			t.Errorf("%s: %d bytes are held under a quota of %d", name, held, q.limit)
		}
		check(t, f.Close())
		equal(t, q.used.Load(), 0)
		wantErr(t, errOf(f.Stat("/f")), vfs.EBADF)
	}
}

func TestUnlinkedFileIsChargedUntilClosed(t *testing.T) {
	f := vfs.NewMemory()
	empty := f.Usage()
	file := must(f.OpenFile("/f", vfs.WriteOnly|vfs.Create, 0o644))
	check(t, f.Unlink("/f"))
	must(file.Write(make([]byte, 1<<20)))
	equal(t, f.Usage() > 1<<20, true)
	equal(t, f.Fork().Usage(), empty)
	check(t, file.Close())
	equal(t, f.Usage(), empty)
}

func TestHolesAreFree(t *testing.T) {
	f := vfs.NewMemory()
	check(t, f.SetQuota(&quota{limit: 64 << 10}))
	file := must(f.OpenFile("/f", vfs.ReadWrite|vfs.Create|vfs.Append, 0o644))
	check(t, file.Truncate(100<<30))
	must(file.Write([]byte("end")))
	tail := bytes.Repeat([]byte("?"), 5)
	must(file.ReadAt(tail, 100<<30-2))
	equal(t, string(tail), "\x00\x00end")
	wantErr(t, errOf(f.ReadFile("/f")), vfs.EFBIG)
	wantErr(t, file.Truncate(1<<62), vfs.EFBIG)
	check(t, file.Truncate(1<<30))
	wantErr(t, errOf(f.ReadFile("/f")), errFull)
}

func TestStickyDirectoryAndTimes(t *testing.T) {
	f, now := vfs.NewMemory(), time.Unix(5000, 0).UTC()
	f.SetClock(func() time.Time { return now })
	f.SetUser(0, 0)
	check(t, f.Mkdir("/tmp", 0o777|fs.ModeSticky))
	owner, other := f.As(1, 1), f.As(2, 2)
	check(t, owner.WriteFile("/tmp/f", nil, 0o666))
	wantErr(t, other.Unlink("/tmp/f"), vfs.EPERM)
	wantErr(t, other.Rename("/tmp/f", "/tmp/g"), vfs.EPERM)
	wantErr(t, other.Chtimes("/tmp/f", now, time.Unix(1, 0), true), vfs.EPERM)
	check(t, other.Chtimes("/tmp/f", now, now, true))
	made := now
	now = now.Add(time.Hour)
	check(t, owner.Chmod("/tmp/f", 0o666|fs.ModeSetuid))
	info := must(f.Stat("/tmp/f"))
	equal(t, []time.Time{info.Mtime, info.Ctime}, []time.Time{made, now})
	check(t, appendTo(other, "/tmp/f", "x"))
	equal(t, must(f.Stat("/tmp/f")).Mode, 0o666)
	check(t, owner.Unlink("/tmp/f"))
}

func TestSpecialFiles(t *testing.T) {
	f := vfs.NewMemory()
	user := f.As(1000, 1000)
	wantErr(t, user.Mknod("/null", fs.ModeDevice|fs.ModeCharDevice|0o666, 1, 3), vfs.EPERM)
	check(t, f.Mknod("/null", fs.ModeDevice|fs.ModeCharDevice|0o666, 1, 3))
	check(t, user.Mknod("/fifo", fs.ModeNamedPipe|0o600, 0, 0))
	check(t, f.MakeDescriptorDir("/fd"))
	for path, want := range map[string][2]int{"/null": {1, 3}, "/fifo": {0, 0}, "/fd/63": {vfs.DescriptorMajor, 63}} {
		file := must(user.OpenFile(path, vfs.WriteOnly|vfs.Create|vfs.Truncate, 0o644))
		info := must(file.Stat())
		equal(t, [2]int{info.Major, info.Minor}, want)
		wantErr(t, errOf(file.Write([]byte("x"))), vfs.EINVAL)
		check(t, file.Close())
	}
	wantErr(t, f.WriteFile("/fd/07", nil, 0o644), vfs.ENOENT)
	wantErr(t, f.Unlink("/fd/1"), vfs.EPERM)
	wantErr(t, f.Chmod("/fd/1", 0), vfs.EPERM)
	wantErr(t, f.Link("/fd/1", "/x"), vfs.EXDEV)
}

func TestLazyFiles(t *testing.T) {
	f, loads, failure := vfs.NewMemory(), 0, errors.New("/a/host/path")
	check(t, f.WriteLazy("/lazy", func() ([]byte, error) {
		if loads++; loads == 1 {
			return nil, failure
		}
		return []byte(names(f, "/")), nil
	}, 0o644))
	overwritten, fork := f.Fork(), f.Fork()
	check(t, overwritten.WriteFile("/lazy", []byte("new"), 0o644))
	equal(t, []any{names(f, "/"), text(overwritten, "/lazy"), loads}, []any{"lazy", "new", 0})
	_, err := f.ReadFile("/lazy")
	wantErr(t, err, failure)
	equal(t, err.Error(), "open /lazy: Input/output error")
	check(t, appendTo(fork, "/lazy", "+"))
	equal(t, must(f.Stat("/lazy")).Size, 4)
	equal(t, []any{text(f, "/lazy"), text(fork, "/lazy"), loads}, []any{"lazy", "lazy+", 2})
}

func BenchmarkStat(b *testing.B) {
	for _, files := range []int{100, 10_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			f := crowded(b, files).As(1000, 1000)
			for b.Loop() {
				must(f.Stat("/home/user/project/77"))
			}
		})
	}
}

func BenchmarkFork(b *testing.B) {
	f := crowded(b, 10_000)
	for b.Loop() {
		f.Fork()
	}
}

func BenchmarkForkAndCreate(b *testing.B) {
	for _, files := range []int{10, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			f := crowded(b, files)
			for b.Loop() {
				_ = f.Fork().WriteFile("/home/user/project/5x", []byte("x"), 0o644)
			}
		})
	}
}
