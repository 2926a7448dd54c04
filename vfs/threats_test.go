//go:build unix

package vfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/whelk-sh/whelk/vfs"
)

var writeThrough = vfs.MountOptions{Mode: vfs.WriteThrough}

func wantRefusal(t *testing.T, flag string, errs ...error) {
	t.Helper()
	for i, err := range errs {
		refusal, ok := errors.AsType[*vfs.Refusal](err)
		if !ok || refusal.Flag != flag || !errors.Is(err, fs.ErrPermission) || !strings.HasPrefix(refusal.Path, "/m/") ||
			!strings.Contains(err.Error(), flag) || strings.Contains(err.Error(), os.TempDir()) {
			t.Errorf("call %d: got %v, want a refusal that names %q", i, err, flag)
		}
	}
}

func TestHostSymlinksNeverLeadOut(t *testing.T) {
	for _, b := range backends[1:] {
		outside := hostTree(t, "file")
		up := "../" + filepath.Base(outside)
		dir := hostTree(t, "abs -> "+outside, "rel -> "+up, "deep/file -> ../"+up+"/file", "dangling -> "+outside+"/new")
		before, f := hostState(outside), b.open(t, dir)
		for _, path := range []string{"/m/abs/file", "/m/rel/file", "/m/deep/file", "/m/dangling", "/m/" + up + "/file", outside + "/file"} {
			for _, err := range []error{errOf(f.Stat(path)), errOf(f.ReadFile(path)), appendTo(f, path, "x"), f.Chmod(path, 0)} {
				wantErr(t, err, vfs.ENOENT)
			}
		}
		wantErr(t, errOf(f.ReadDir("/m/abs")), vfs.ENOENT)
		equal(t, hostState(outside), before)
	}
}

func TestHostSymlinkByHostPath(t *testing.T) {
	dir := hostTree(t, "dir/file")
	check(t, os.Symlink(dir+"/dir", dir+"/link"))
	f := mounted(t, dir, vfs.MountOptions{})
	equal(t, must(f.Readlink("/m/link"))+" "+text(f, "/m/link/file"), "/m/dir dir/file")
}

func TestDirectorySwappedForSymlink(t *testing.T) {
	for _, b := range backends[1:5] {
		outside := hostTree(t, "sub/file", "sub/only-outside")
		dir := hostTree(t, "dir/sub/file", "link -> "+outside)
		before, f := hostState(outside), b.open(t, dir)
		var done atomic.Bool
		var swapper sync.WaitGroup
		swapper.Go(func() {
			for !done.Load() {
				for _, move := range [][2]string{{"/dir", "/aside"}, {"/link", "/dir"}, {"/dir", "/link"}, {"/aside", "/dir"}} {
					_ = os.Rename(dir+move[0], dir+move[1])
				}
			}
		})
		sweeping, end := f.Sweep()
		for i := range 2000 {
			f := []*vfs.FS{f, sweeping}[i%2]
			data, _ := f.ReadFile("/m/dir/sub/file")
			list, _ := f.ReadDir("/m/dir/sub")
			if _, err := f.Lstat("/m/dir/sub/only-outside"); err == nil || string(data) == "sub/file" || len(list) > 2 {
				t.Errorf("%s: saw outside: %q %v", b.name, data, list)
			}
			_ = f.Fork().Close()
			if strings.HasPrefix(b.name, "write") {
				_ = appendTo(f, "/m/dir/sub/new", "x")
			}
		}
		end()
		done.Store(true)
		swapper.Wait()
		equal(t, hostState(outside), before)
	}
}

func TestNoSymlinks(t *testing.T) {
	f := mounted(t, hostTree(t, "dir/file", "dir/link -> .", "link -> dir/file"), vfs.MountOptions{NoSymlinks: true})
	wantRefusal(t, "", errOf(f.ReadFile("/m/link")), errOf(f.Stat("/m/dir/link/file")), f.Symlink("dir", "/m/new"))
	equal(t, must(f.Readlink("/m/link")), "dir/file")
}

func TestHostFIFOIsNotOpened(t *testing.T) {
	for _, b := range backends[1:] {
		dir := hostTree(t, "dir/")
		check(t, unix.Mkfifo(dir+"/dir/fifo", 0o666))
		f := b.open(t, dir)
		equal(t, must(f.ReadDir("/m/dir")), []vfs.Entry{{Name: "fifo", Type: fs.ModeNamedPipe}})
		wantRefusal(t, "", errOf(f.ReadFile("/m/dir/fifo")), appendTo(f, "/m/dir/fifo", "x"))
		check(t, f.Rename("/m/dir/fifo", "/m/moved"))
		wantRefusal(t, "", errOf(f.ReadFile("/m/moved")))
	}
}

func TestKernelDirectoriesShowNothing(t *testing.T) {
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		t.Skip("this host has no /proc")
	}
	f := mounted(t, "/", vfs.MountOptions{})
	equal(t, names(f, "/m/proc")+names(f, "/m/sys"), "")
	for _, path := range []string{"/m/proc/self/environ", fmt.Sprintf("/m/proc/%d/environ", os.Getpid()), "/m/proc/self"} {
		wantErr(t, errOf(f.Lstat(path)), vfs.ENOENT)
	}
	wantErr(t, vfs.NewMemory().MountHost("/m", "/proc/self", vfs.MountOptions{}), vfs.EPERM)
}

func TestWritableMountKeepsToItself(t *testing.T) {
	top := hostTree(t, "outside", "m/shared = outside", "m/file", "m/setuid", "m/a/b/up -> ../../file")
	check(t, os.Chmod(top+"/m/setuid", 0o755|fs.ModeSetuid))
	before, f := hostState(top), mounted(t, top+"/m", writeThrough)
	wantRefusal(t, "",
		f.Symlink("/m/file", "/m/link"), f.Symlink("..", "/m/link"), f.Symlink("../../outside", "/m/a/link"), f.Symlink("a/up/..", "/m/link"),
		f.Rename("/m/a/b/up", "/m/a/up"), f.Link("/m/a/b/up", "/m/up"), f.Rename("/m/a/b", "/m/b"),
		f.Chmod("/m/file", 0o755|fs.ModeSetuid), f.Chmod("/m/a", 0o755|fs.ModeSetgid), f.WriteFile("/m/new", nil, 0o755|fs.ModeSetgid),
		appendTo(f, "/m/setuid", "x"), f.Mknod("/m/fifo", fs.ModeNamedPipe|0o600, 0, 0),
	)
	wantRefusal(t, "", appendTo(f, "/m/shared", "x"), f.WriteFile("/m/shared", nil, 0), f.Chmod("/m/shared", 0), f.Link("/m/shared", "/m/new"))
	wantErr(t, f.Mknod("/m/device", fs.ModeDevice|0o600, 1, 3), vfs.EPERM)
	equal(t, hostState(top), before)
	check(t, errors.Join(f.Symlink("../file", "/m/a/link"), f.Rename("/m/a", "/m/c"), f.Rename("/m/file", "/m/shared")))
	equal(t, string(must(os.ReadFile(top+"/outside"))), "outside")
}

func TestGitControlsAreProtected(t *testing.T) {
	controls := []string{
		".git/config", ".git/hooks/pre-commit", ".git/config.worktree", ".git/worktrees/w/commondir", ".git/modules/a/b/config",
		"deep/er/.GIT/Config", "module/.git", "bare/config", "bare/hooks/update",
	}
	dir := hostTree(t, append([]string{"plain", "bare/HEAD", ".git/HEAD", "staged/config", "staged/hooks/x", "via -> .git"}, controls...)...)
	before, f := hostState(dir), mounted(t, dir, writeThrough)
	for _, path := range controls {
		wantRefusal(t, "--allow-git-config", everyChange(f, "/m/"+path)...)
		equal(t, text(f, "/m/"+path), path)
	}
	wantRefusal(t, "--allow-git-config",
		appendTo(f, "/m/.git/hooks/new", "x"), appendTo(f, "/m/via/config", "x"), appendTo(f, "/m/.git/COMMONDIR", "x"),
		appendTo(f, "/m/staged/.Git", "x"), f.Symlink("../bare", "/m/staged/.git"), f.Mkdir("/m/deep/er/.GIT/hooks", 0o755),
		f.Rename("/m/.git", "/m/x"), f.Rename("/m/.git/hooks", "/m/x"), f.Rename("/m/.git/modules", "/m/x"), f.Rename("/m/deep", "/m/x"),
		f.Rename("/m/bare", "/m/x"), f.Rename("/m/staged", "/m/deep/.git"), f.Rename("/m/staged", "/m/.git/modules/new"),
		appendTo(f, "/m/staged/HEAD", "x"), f.Unlink("/m/bare/HEAD"),
	)
	wantRefusal(t, "--allow-git-config", appendTo(mounted(t, dir+"/.git/hooks", writeThrough), "/m/pre-commit", "x"))
	equal(t, hostState(dir), before)
	check(t, errors.Join(appendTo(f, "/m/staged/config", "x"), appendTo(f, "/m/.git/index", "x"), appendTo(f, "/m/.git/HEAD.lock", "x"),
		f.Rename("/m/.git/HEAD.lock", "/m/.git/HEAD"), f.MkdirAll("/m/.git/refs/heads/hooks", 0o755), f.Rename("/m/staged", "/m/src")))
	check(t, appendTo(mounted(t, dir, vfs.MountOptions{}), "/m/.git/config", "x"))
	allowed := mounted(t, dir, vfs.MountOptions{Mode: vfs.WriteThrough, AllowGitConfig: true})
	check(t, errors.Join(everyChange(allowed, "/m/.git/config")...))
}

func TestSecrets(t *testing.T) {
	secrets := []string{
		".env", "app/.env.local", "app/.ENV.Production", "keys/id_ed25519", "tls/server.key", "tls/server.pem", ".netrc",
		".aws/credentials", ".ssh/deploy", ".kube/config", ".config/gcloud/access_tokens.db", "gcp/service-account-1.json",
		"st/sessions/a.session", "st/sessions/a.session.new", "st/owners/0f/a.session",
	}
	public := []string{"plain", ".env.example", "app/.env.local.sample", "keys/id_ed25519.pub", ".aws/config", "py/.env/bin/activate", "id_rsa.go", "vim.session", "app/sessions/new.rb"}
	for _, b := range backends[1:] {
		dir := hostTree(t, append(append([]string{"innocent -> .env"}, secrets...), public...)...)
		before, f := hostState(dir), b.open(t, dir)
		for _, name := range secrets {
			path := "/m/" + name
			equal(t, must(f.Stat(path)).Size, int64(len(name)))
			wantRefusal(t, "--reveal", append(everyChange(f, path), errOf(f.ReadFile(path)), f.Access(path, vfs.Read))...)
		}
		for _, name := range public {
			equal(t, text(f, "/m/"+name), name)
		}
		equal(t, names(f, "/m/tls"), "server.key server.pem")
		wantRefusal(t, "--reveal", errOf(f.ReadFile("/m/innocent")), errOf(f.ReadFile("/m/app/../.env")))
		if err := f.Rename("/m/.aws", "/m/moved"); err == nil {
			wantRefusal(t, "--reveal", errOf(f.ReadFile("/m/moved/credentials")))
		}
		equal(t, hostState(dir), before)

		check(t, errors.Join(appendTo(f, "/m/tls/.env", "mine"), appendTo(f, "/m/tls/.env", "!"), f.Rename("/m/plain", "/m/tls/own.key")))
		check(t, f.Rename("/m/tls", "/m/certs"))
		equal(t, text(f, "/m/certs/.env")+text(f, "/m/certs/own.key"), "mine!plain")
		wantRefusal(t, "--reveal", errOf(f.ReadFile("/m/certs/server.key")))
		check(t, f.Unlink("/m/certs/.env"))
	}
}

func TestCertificatesAreNoSecrets(t *testing.T) {
	const certificate, key = "-----BEGIN CERTIFICATE-----\n", "-----BEGIN EC PRIVATE KEY-----\n"
	dir := t.TempDir()
	for name, content := range map[string]string{"chain.pem": certificate + certificate, "both.pem": certificate + key, "hidden.pem": certificate} {
		check(t, os.WriteFile(dir+"/"+name, []byte(content), 0o644))
	}
	f := mounted(t, dir, vfs.MountOptions{Mode: vfs.WriteThrough, Hide: []string{"hidden.*"}})
	wantRefusal(t, "--reveal", errOf(f.ReadFile("/m/both.pem")), errOf(f.ReadFile("/m/hidden.pem")))
	equal(t, text(f, "/m/chain.pem"), certificate+certificate)
	check(t, f.WriteFile("/m/chain.pem", []byte("mine"), 0o644))
	equal(t, text(f, "/m/chain.pem"), "mine")
}

func TestSecretsOfTheMountedDirectoryItself(t *testing.T) {
	f := mounted(t, hostTree(t, ".aws/credentials")+"/.aws", vfs.MountOptions{})
	wantRefusal(t, "--reveal", errOf(f.ReadFile("/m/credentials")))
}

func TestChangesDoNotConfirmAGuessAtASecret(t *testing.T) {
	f := mounted(t, hostTree(t, "app/.env"), vfs.MountOptions{})
	check(t, errors.Join(f.Rename("/m/app", "/m/away"), f.Mkdir("/m/app", 0o755), appendTo(f, "/m/app/.env", "app/.env")))
	equal(t, f.Changes("/m/app"), []vfs.Change{{Path: "/m/app/.env", Kind: vfs.Modified}})
}

func TestRevealAndHide(t *testing.T) {
	readable := map[string]bool{
		".env": true, "a/.env.test": true, ".env.production": false, "a.json": false, "package.json": true, "private/a/b": false,
		"conf/x/y/prod.yml": false, "conf/prod.yml": false, "a/conf/prod.yml": true, "by/root": false, "top": false, "a/top": true,
	}
	var files []string
	for name := range readable {
		files = append(files, name)
	}
	f := mounted(t, hostTree(t, files...), vfs.MountOptions{
		Reveal: []string{".env*", "package.json"},
		Hide:   []string{".env.production", "*.JSON", "private/", "conf/**/prod.yml", "/m/by/*", "./top"},
	})
	for name, want := range readable {
		if _, err := f.ReadFile("/m/" + name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
