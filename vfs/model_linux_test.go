package vfs_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/whelk-sh/whelk/vfs"
)

var modelTree = []string{"a/a/a/a", "a/a/b", "a/b/", "a/c -> a/a", "b/a", "b/b -> c", "b/c/c", "c"}

// model applies the same random calls to a filesystem and to Linux.
type model struct {
	*testing.T
	random *rand.Rand
	fs     *vfs.FS
	dir    string // where Linux has what fs has at /m
	modes  []fs.FileMode
	open   []openPair
	log    []string
}

type openPair struct {
	ours   *vfs.File
	theirs *os.File
}

// path never has more .. than names, and links only lead down, so it stays in the tree.
func (m *model) path() string {
	path, depth := "", 0
	for range 1 + m.random.IntN(2) + m.random.IntN(5)/3*m.random.IntN(3) {
		switch n := m.random.IntN(20); {
		case n == 0:
			path += "/."
		case n < 3 && depth > 0:
			path, depth = path+"/..", depth-1
		default:
			path, depth = path+"/"+string(rune('a'+m.random.IntN(4))), depth+1
		}
	}
	if m.random.IntN(12) == 0 {
		path += "/"
	}
	return path
}

func errno(err error) string {
	if ours, ok := errors.AsType[vfs.Errno](err); ok {
		return syscall.Errno(ours).Error()
	}
	if theirs, ok := errors.AsType[syscall.Errno](err); ok {
		return theirs.Error()
	}
	return fmt.Sprint(err)
}

func (m *model) same(call string, ours, theirs any) {
	if m.log = append(m.log, fmt.Sprint(call, ": ", theirs)); fmt.Sprint(ours) != fmt.Sprint(theirs) {
		m.Fatalf("%s\nbut we gave: %v", strings.Join(m.log[max(0, len(m.log)-15):], "\n"), ours)
	}
}

func (m *model) agree(call string, ours, theirs error) bool {
	m.same(call, errno(ours), errno(theirs))
	return ours == nil
}

func (m *model) step() {
	p, q, mode := m.path(), m.path(), m.modes[m.random.IntN(len(m.modes))]
	f, ours, theirs := m.fs, "/m"+p, m.dir+p
	switch m.random.IntN(16) {
	case 0, 1:
		m.agree("mkdir "+p, f.Mkdir(ours, mode), os.Mkdir(theirs, mode))
	case 2:
		m.agree("unlink "+p, f.Unlink(ours), unix.Unlink(theirs))
	case 3:
		m.agree("rmdir "+p, f.Rmdir(ours), unix.Rmdir(theirs))
	case 4, 5:
		ourErr, theirErr := f.Rename(ours, "/m"+q), unix.Rename(theirs, m.dir+q)
		// Kernels differ on which fault they name when "file/" is moved over its own ancestor.
		if !errors.Is(ourErr, vfs.ENOTDIR) || !errors.Is(theirErr, unix.ENOTEMPTY) {
			m.agree("rename "+p+" "+q, ourErr, theirErr)
		}
	case 6:
		// Whether one may link to another's file is a setting of the kernel.
		if info, err := f.Lstat(ours); err != nil || m.owner(info) {
			m.agree("link "+p+" "+q, f.Link(ours, "/m"+q), os.Link(theirs, m.dir+q))
		}
	case 7:
		if !strings.Contains(q, ".") {
			m.agree("symlink "+q[1:]+" "+p, f.Symlink(q[1:], ours), os.Symlink(q[1:], theirs))
		}
	case 8:
		m.agree(fmt.Sprint("chmod ", p, " ", mode), f.Chmod(ours, mode), os.Chmod(theirs, mode))
	case 9:
		m.agree("stat "+p, errOf(f.Stat(ours)), errOf(os.Stat(theirs)))
		m.agree("readdir "+p, errOf(f.ReadDir(ours)), errOf(os.ReadDir(theirs)))
		m.agree("readlink "+p, errOf(f.Readlink(ours)), errOf(os.Readlink(theirs)))
		if path, err := f.Realpath(ours); err == nil {
			m.same("realpath "+p, m.dir+path[2:], must(filepath.EvalSymlinks(theirs)))
		}
	case 10, 11, 12:
		m.openFile(p, mode)
	default:
		m.useFile()
	}
}

func (m *model) owner(info vfs.Info) bool {
	uid, _ := unix.SetfsuidRetUid(-1)
	return len(m.modes) == len(plainModes) || info.UID == uid
}

func (m *model) openFile(p string, mode fs.FileMode) {
	flag := m.random.IntN(3)
	hostFlag := flag
	for _, pair := range [][3]int{
		{vfs.Create, os.O_CREATE, 2}, {vfs.Exclusive, os.O_EXCL, 8}, {vfs.Truncate, os.O_TRUNC, 4},
		{vfs.Append, os.O_APPEND, 4}, {vfs.NoFollow, unix.O_NOFOLLOW, 8},
	} {
		if m.random.IntN(pair[2]) == 0 {
			flag, hostFlag = flag|pair[0], hostFlag|pair[1]
		}
	}
	ours, ourErr := m.fs.OpenFile("/m"+p, flag, mode.Perm())
	theirs, theirErr := os.OpenFile(m.dir+p, hostFlag, mode.Perm())
	if !m.agree(fmt.Sprintf("open %s %#x", p, flag), ourErr, theirErr) {
		return
	}
	if m.open = append(m.open, openPair{ours, theirs}); ours.Type().IsDir() {
		m.closeFile(len(m.open) - 1)
	} else if len(m.open) > 3 {
		m.closeFile(0)
	}
}

func (m *model) closeFile(i int) {
	check(m, errors.Join(m.open[i].ours.Close(), m.open[i].theirs.Close()))
	m.open = append(m.open[:i], m.open[i+1:]...)
}

func (m *model) useFile() {
	if len(m.open) == 0 {
		return
	}
	file := m.open[m.random.IntN(len(m.open))]
	size := 1 + m.random.IntN(1<<m.random.IntN(18))
	call := fmt.Sprint(file.theirs.Name()[len(m.dir):], " ", size)
	data := make([]byte, size)
	switch m.random.IntN(5) {
	case 0:
		m.agree("seek "+call, errOf(file.ours.Seek(int64(size), io.SeekStart)), errOf(file.theirs.Seek(int64(size), io.SeekStart)))
	case 1:
		m.agree("truncate "+call, file.ours.Truncate(int64(size)), file.theirs.Truncate(int64(size)))
	case 2:
		read := func(r io.Reader) []any {
			n, err := r.Read(data)
			return []any{n, crc32.ChecksumIEEE(data[:n]), errno(err)}
		}
		m.same("read "+call, read(file.ours), read(file.theirs))
	default:
		_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
		m.agree("write "+call, errOf(file.ours.Write(data)), errOf(file.theirs.Write(data)))
	}
}

func (m *model) compareTrees(f *vfs.FS, owners bool) {
	check(m, filepath.Walk(m.dir, func(path string, theirs fs.FileInfo, err error) error {
		name := "/m" + path[len(m.dir):]
		ours, stat := must(f.Lstat(name)), theirs.Sys().(*syscall.Stat_t)
		m.same("mode "+name, ours.Mode, theirs.Mode())
		if owners {
			m.same("owner "+name, []int{ours.UID, ours.GID}, []uint32{stat.Uid, stat.Gid})
		}
		switch {
		case theirs.IsDir():
			var list []vfs.Entry
			for _, e := range must(os.ReadDir(path)) {
				list = append(list, vfs.Entry{Name: e.Name(), Type: e.Type()})
			}
			m.same("list "+name, must(f.ReadDir(name)), list)
		case theirs.Mode().IsRegular():
			m.same("content "+name, crc32.ChecksumIEEE(must(f.ReadFile(name))), crc32.ChecksumIEEE(must(os.ReadFile(path))))
			fallthrough
		default:
			m.same("size and links "+name, []any{ours.Size, ours.Links}, []any{theirs.Size(), stat.Nlink})
		}
		return err
	}))
}

func newModel(t *testing.T, seed uint64, b backend, modes []fs.FileMode) *model {
	umask := unix.Umask(0)
	t.Cleanup(func() { unix.Umask(umask) })
	m := &model{T: t, random: rand.New(rand.NewPCG(seed, 1)), dir: hostTree(t, modelTree...), modes: modes}
	m.fs = b.open(t, hostTree(t, modelTree...))
	return m
}

var plainModes = []fs.FileMode{0o755, 0o700, 0o777}

func TestAgainstLinux(t *testing.T) {
	for _, b := range backends {
		for seed := range uint64(20) {
			t.Run(fmt.Sprint(b.name, "/", seed), func(t *testing.T) {
				m := newModel(t, seed, b, plainModes)
				q := &quota{limit: 1 << 30}
				check(t, m.fs.SetQuota(q))
				for step := range 600 {
					m.step()
					if step%100 == 0 {
						fork := m.fs.Fork()
						m.compareTrees(fork, false)
						check(t, fork.Close())
					}
				}
				for len(m.open) > 0 {
					m.closeFile(0)
				}
				m.compareTrees(m.fs, false)
				equal(t, q.used.Load(), m.fs.Usage())
				if b.name == "memory" {
					removeAll(t, m.fs, "/m")
					equal(t, m.fs.Usage(), vfs.NewMemory().Usage())
				}
			})
		}
	}
}

func TestPermissionsAgainstLinux(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("acting as several users takes root")
	}
	modes := []fs.FileMode{0o777, 0o777, 0o777, 0o775, 0o755, 0o750, 0o707, 0o555, 0o333, 0o666, 0o770 | fs.ModeSetgid, 0o755 | fs.ModeSticky}
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newModel(t, seed, backends[0], modes)
			root := m.fs.As(0, 0)
			check(t, os.Chmod(filepath.Dir(m.dir), 0o755))
			check(t, filepath.Walk(m.dir, func(path string, _ fs.FileInfo, _ error) error { return os.Lchown(path, 1000, 1000) }))
			// These ids belong to the thread, which ends with the test since it stays locked.
			runtime.LockOSThread()
			become := func(uid, gid int) { check(t, errors.Join(unix.Setfsgid(gid), unix.Setfsuid(uid))) }
			defer become(0, 0)
			for step := range 1000 {
				if step%20 == 0 {
					for len(m.open) > 0 {
						m.closeFile(0)
					}
					uid, gid := 1000+m.random.IntN(2), 1000+m.random.IntN(2)
					become(0, 0)
					check(t, errors.Join(os.Chmod(m.dir, 0o777), root.Chmod("/m", 0o777)))
					become(uid, gid)
					m.fs = root.As(uid, gid)
				}
				m.step()
			}
			become(0, 0)
			m.compareTrees(root, true)
		})
	}
}
