package whelk_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

// contents describes the project's files, and with dirs its directories and every bit of the modes.
func contents(t *testing.T, sh *whelk.Sandbox, dirs bool) map[string]string {
	t.Helper()
	found, files := map[string]string{}, sh.FS()
	for queue := []string{whelk.ProjectDir}; len(queue) > 0; queue = queue[1:] {
		for _, e := range must(files.ReadDir(queue[0])) {
			path := queue[0] + "/" + e.Name
			mode, data := must(files.Lstat(path)).Mode, ""
			if mode.IsDir() {
				queue = append(queue, path)
			} else if mode.IsRegular() {
				data = string(must(files.ReadFile(path)))
			} else {
				data = must(files.Readlink(path))
			}
			if dirs {
				found[path] = fmt.Sprint(mode, data)
			} else if !mode.IsDir() {
				found[path] = fmt.Sprint(mode&(fs.ModeType|0o100), data)
			}
		}
	}
	return found
}

func sameContents(t *testing.T, got, want map[string]string, context string) {
	t.Helper()
	for _, path := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[path] != want[path] {
			t.Fatalf("%q is %.60q, want %.60q, after\n%s", path, got[path], want[path], context)
		}
	}
}

func patchOf(t *testing.T, sh *whelk.Sandbox) string {
	t.Helper()
	var patch strings.Builder
	if err := sh.Patch(t.Context(), &patch); err != nil {
		t.Fatal(err)
	}
	return patch.String()
}

// checkWithGit applies the patch of a script to the host with the real git.
func checkWithGit(t *testing.T, host, script string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	sh := sandbox(t, onProject(host))
	outputOf(t, sh, script)
	want, patch := contents(t, sh, false), patchOf(t, sh)
	git := exec.CommandContext(t.Context(), "git", "apply", "--allow-empty", "--whitespace=nowarn")
	git.Dir, git.Stdin = host, strings.NewReader(patch)
	git.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(host), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s\n%.2000s", err, out, script, patch)
	}
	sameContents(t, contents(t, sandbox(t, onProject(host)), false), want, script)
}

var patchScripts = []struct{ name, script string }{
	{"hunks", `sed -i '1d; 9s/$/x/; 16s/^/y/; 24d; $a end' lines`},
	{"no final newline", `printf more >>bare; truncate -s -1 lines; printf x >new; echo >>d/bare`},
	{"empty files", `: >new; rm empty; : >lines; echo x >d/empty`},
	{"modes", `chmod +x lines empty bin; chmod -x prog; echo more >>prog; : >new; chmod 700 new`},
	{"binary", `head -c 5000 /dev/urandom >new; head -c 70000 /dev/zero >>bin; printf '\0' >lines; rm d/bin`},
	{"links", `ln -s lines new; ln -sfn d link; rm d/link`},
	{"types", `rm lines link bin; ln -s bare lines; echo x >link; mkdir bin; echo y >bin/y; rm -r d; echo z >d`},
	{"a link in a directory's place", `mv d e; ln -s e d`},
	{"moves", `mv lines t; mv bare lines; mv t bare; mv d e; mkdir d; mv e/bin d/other`},
	{"odd names", `for n in 'a b' ' c ' $'t\tab' $'new\nline' '"q"' 'back\slash' é $'\xff' -x 'a b/ b'; do mkdir -p -- "x$n"; echo 1 >"x$n/$n" 2>&- || :; : >"x$n/e ${n%/*}"; done 2>/dev/null; echo 2 >>'with space'; chmod +x 'd/two words'`},
	{"line ends", `printf 'a\r\nb\r\n' >new; sed -i 's/two/2/' dos; printf -- '-- x\n\\ y\n' >>lines`},
}

func patchHost(t *testing.T) string {
	var lines strings.Builder
	for i := range 40 {
		fmt.Fprintln(&lines, i)
	}
	return hostTree(t, map[string]string{
		"lines": lines.String(), "bare": "bare", "empty": "", "bin": "\x00\x01", "prog": "#!/bin/sh\n", "link": "-> lines", "dos": "one\r\ntwo\r\n",
		"with space": "1\n", "d/two words": "2\n", "d/bare": "bare", "d/empty": "", "d/bin": "\x00", "d/link": "-> bare",
	})
}

func TestGitAppliesThePatch(t *testing.T) {
	for _, c := range patchScripts {
		t.Run(c.name, func(t *testing.T) { checkWithGit(t, patchHost(t), c.script) })
	}
	for seed := range uint64(25) {
		checkWithGit(t, randomHost(t), randomScript(seed))
	}
}

func randomScript(seed uint64) (script string) {
	r := rand.New(rand.NewPCG(seed, 2))
	for range 14 {
		script += randomEdit(r)
	}
	return script
}

func TestPatchLeavesOut(t *testing.T) {
	sh := sandbox(t, onProject(hostTree(t, map[string]string{".git/HEAD": "x", "d/.env": "secret"})))
	outputOf(t, sh, `echo y >.git/HEAD; mkdir -p sub/.GIT empty; echo y >sub/.GIT/x; echo y >/tmp/x; mkfifo fifo; mv d e`)
	if got := patchOf(t, sh); got != "# d/.env: left out: a secret of the host\n# e/.env: left out: a secret of the host\n" {
		t.Errorf("got %s", got)
	}
}

func TestPatchWithoutAMount(t *testing.T) {
	sh := sandbox(t, whelk.WithFile("d/given", "1\n"), whelk.WithFile("same", "1\n"))
	outputOf(t, sh, `echo 2 >>d/given`)
	if got := patchOf(t, sh); got != "diff --git a/d/given b/d/given\nindex d00491fd7e5b..1191247b6d9a 100644\n--- a/d/given\n+++ b/d/given\n@@ -1 +1,2 @@\n 1\n+2\n" {
		t.Errorf("got %s", got)
	}
	outputOf(t, sh, `truncate -s 1T huge`)
	if err := sh.Patch(t.Context(), &bytes.Buffer{}); !errors.Is(err, whelk.ErrLimit) || !strings.Contains(err.Error(), "huge") {
		t.Errorf("got %v", err)
	}
}

// failingLater is a context that ends after it has been asked so many times.
type failingLater struct {
	context.Context
	left int
}

func (c *failingLater) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

// TestApplyFinishesAfterAnInterruption stops at every step, and goes on in a new sandbox from what was saved.
func TestApplyFinishesAfterAnInterruption(t *testing.T) {
	check := func(newHost func(*testing.T) string, script string, stride int) {
		for steps, finished := 0, false; !finished; steps += stride {
			host := newHost(t)
			sh := sandbox(t, onProject(host))
			outputOf(t, sh, script)
			want, stored := contents(t, sh, true), archiveOf(t, sh)
			done, err := sh.Apply(&failingLater{t.Context(), steps}, vfs.ApplyOptions{BeforeWriting: func() error {
				stored = archiveOf(t, sh)
				return nil
			}})
			if finished = !errors.Is(err, context.Canceled); !finished {
				sh = reopened(t, stored, onProject(host))
				done, err = sh.Apply(t.Context(), vfs.ApplyOptions{})
			}
			if err != nil || len(done.Skipped)+len(sh.Changes()) > 0 {
				t.Fatalf("after %d steps: %v, skipped %v, left %v\n%s", steps, err, done.Skipped, sh.Changes(), script)
			}
			sameContents(t, contents(t, sandbox(t, onProject(host)), true), want, script)
		}
	}
	for _, c := range patchScripts {
		check(patchHost, c.script, 7)
	}
	check(patchHost, `mv lines t; mv bare lines; mv t bare; rm bin; mkdir -m 750 bin; ln prog bin/hard; rm -r d; : >d`, 1)
	for seed := range uint64(12) {
		check(randomHost, randomScript(seed), 9)
	}
}

func TestApplyClearsDrafts(t *testing.T) {
	host := hostTree(t, nil)
	sh := sandbox(t, onProject(host))
	outputOf(t, sh, `mkdir d; echo 1 >d/f`)
	if err := os.CopyFS(host, os.DirFS(hostTree(t, map[string]string{"d/.whelk-draft-00": "half"}))); err != nil {
		t.Fatal(err)
	}
	must(sh.Apply(t.Context(), vfs.ApplyOptions{}))
	expect(t, sandbox(t, onProject(host)), `ls -A d`, "f\n")
}

func TestApplyRefusesConflicts(t *testing.T) {
	for _, c := range []struct{ inSandbox, onHost, conflict string }{
		{`echo s >>f`, `echo host >>f`, "f"},
		{`echo s >>f`, `rm f`, "f"},
		{`echo s >>f`, `chmod +x f`, "f"},
		{`rm f`, `echo host >>f`, "f"},
		{`chmod +x f`, `echo host >>f`, "f"},
		{`mv f g`, `echo host >>f`, "f"},
		{`mv f g`, `rm f`, "f"},
		{`echo s >t; mv t f`, `echo host >>f`, "f"},
		{`echo s >new`, `echo host >new`, "new"},
		{`rm -r d`, `echo host >d/new`, "d/new"},
		{`mv d e; echo s >e/new`, `echo host >d/new`, "d/new"},
		{`echo s >d/new`, `mv d e; ln -s e d`, "d"},
		{`echo s >>f`, `echo host >>d/x; echo host >new`, ""},
		{`mv d e`, `echo host >>d/x`, ""},
		{`echo s >new`, `echo s >new`, ""},
	} {
		host := hostTree(t, map[string]string{"f": "f\n", "d/x": "x\n"})
		sh := sandbox(t, onProject(host))
		outputOf(t, sh, c.inSandbox+`; echo 1 >also`)
		direct := sandbox(t, whelk.WithMount(host, whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough}))
		outputOf(t, direct, c.onHost)
		sh = reopened(t, archiveOf(t, sh), onProject(host))
		before := contents(t, direct, true)
		_, err := sh.Apply(t.Context(), vfs.ApplyOptions{})
		conflict, _ := errors.AsType[*vfs.ConflictError](err)
		if c.conflict == "" && err != nil || c.conflict != "" && (conflict == nil || !slices.Equal(conflict.Paths, []string{whelk.ProjectDir + "/" + c.conflict})) {
			t.Errorf("%s, then %s: got %v", c.inSandbox, c.onHost, err)
		} else if err != nil {
			sameContents(t, contents(t, direct, true), before, c.inSandbox)
		}
	}
}

func TestApplyKeepsTheRulesOfTheMount(t *testing.T) {
	outside := hostTree(t, map[string]string{"x": "outside\n"})
	host := hostTree(t, map[string]string{".git/config": "config\n", ".git/HEAD": "head\n", "bare/HEAD": "", "s/.env": "secret\n", "d/x": "x\n"})
	if err := os.Link(filepath.Join(outside, "x"), filepath.Join(host, "shared")); err != nil {
		t.Fatal(err)
	}
	sh := sandbox(t, onProject(host))
	outputOf(t, sh, `echo evil | tee .git/config .git/HEAD bare/config shared d/x .env; mv s moved; ln -s /etc out; mkfifo fifo; : >suid; chmod u+s suid`)
	if err := errors.Join(os.RemoveAll(filepath.Join(host, "d")), os.Symlink(outside, filepath.Join(host, "d"))); err != nil {
		t.Fatal(err)
	}
	var skipped []string
	for _, s := range must(sh.Apply(t.Context(), vfs.ApplyOptions{Force: true})).Skipped {
		skipped = append(skipped, strings.TrimPrefix(s.Path, whelk.ProjectDir+"/"))
	}
	if got := strings.Join(skipped, " "); got != ".git/HEAD .git/config bare/config fifo out s s/.env suid" {
		t.Errorf("skipped %s", got)
	}
	expect(t, sandbox(t, whelk.WithMount(host, whelk.ProjectDir, vfs.MountOptions{Reveal: []string{"*"}}), whelk.WithMount(outside, "/outside", vfs.MountOptions{})),
		`echo * bare/*; cat .git/* s/.env /outside/x shared d/x .env`, "bare d moved s shared bare/HEAD\nhead\nconfig\nsecret\noutside\nevil\nevil\nevil\n")
	expect(t, sh, `cat .git/config; stat -c %A fifo out suid`, "evil\nprw-r--r--\nlrwxrwxrwx\n-rwSr--r--\n")
}

func TestSavedWorkMeetsTodaysPolicy(t *testing.T) {
	host := hostTree(t, map[string]string{"private": "hidden\n", "fixed": "1\n"})
	sh := sandbox(t, onProject(host))
	outputOf(t, sh, `rm private; echo 2 | tee fixed new`)
	sh = reopened(t, archiveOf(t, sh), onProject(host), whelk.WithPolicy(whelk.Policy{BlockedPaths: []string{"private"}, ReadOnlyPaths: []string{"fixed"}}))
	if patch := patchOf(t, sh); strings.Contains(patch, "hidden") {
		t.Error(patch)
	}
	must(sh.Apply(t.Context(), vfs.ApplyOptions{}))
	expect(t, sandbox(t, onProject(host)), `cat private fixed new`, "hidden\n1\n2\n")
}

func TestApplyAndTheModeOfTheRoot(t *testing.T) {
	for script, want := range map[string]fs.FileMode{`: >f`: 0o710, `chmod 751 .`: 0o751} {
		for _, reload := range []bool{false, true} {
			host := hostTree(t, nil)
			sh := sandbox(t, onProject(host))
			if outputOf(t, sh, script); want == 0o710 && os.Chmod(host, want) != nil {
				t.Fatal("cannot change the mode")
			} else if reload {
				sh = reopened(t, archiveOf(t, sh), onProject(host))
			}
			if must(sh.Apply(t.Context(), vfs.ApplyOptions{})); must(os.Stat(host)).Mode().Perm() != want {
				t.Errorf("%s: the mode is %v", script, must(os.Stat(host)).Mode())
			}
		}
	}
}

func TestAfterApplyTheHostShowsAgain(t *testing.T) {
	host, inner := hostTree(t, map[string]string{"f": "1\n"}), t.TempDir()
	sh := sandbox(t, onProject(host), whelk.WithMount(inner, "deep/inner", vfs.MountOptions{}))
	outputOf(t, sh, `echo 2 >f; echo 3 >deep/inner/g`)
	must(sh.Apply(t.Context(), vfs.ApplyOptions{}))
	if err := os.WriteFile(filepath.Join(host, "f"), []byte("host\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(t, sh, `cat f deep/inner/g; echo 4 >>f`, "host\n3\n")
	if done := must(sh.Apply(t.Context(), vfs.ApplyOptions{})); len(done.Written) != 1 || len(must(os.ReadDir(inner))) > 0 {
		t.Errorf("wrote %v", done.Written)
	}
}

func TestADirectoryThatBothHaveMadeKeepsTheHostsFiles(t *testing.T) {
	for _, force := range []bool{false, true} {
		host := hostTree(t, map[string]string{"old/sub/x": "x\n", "moved/y": "y\n"})
		sh := sandbox(t, onProject(host))
		outputOf(t, sh, `mkdir -p new/sub; echo s >new/sub/s; mv moved there; mv old away; mkdir -p old/sub`)
		direct := sandbox(t, whelk.WithMount(host, whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough}))
		outputOf(t, direct, `mkdir -p new/sub there; touch new/h new/sub/h there/h`)
		if _, err := sh.Apply(t.Context(), vfs.ApplyOptions{Force: force}); err != nil {
			t.Fatal(err)
		}
		const want = "./away/sub/x\n./new/h\n./new/sub/h\n./new/sub/s\n./there/h\n./there/y\n"
		if got := outputOf(t, direct, `find . -type f | sort`); got != want {
			t.Errorf("force %v: got\n%s", force, got)
		}
	}
}

func TestAMovedFileThatTheHostHasRemoved(t *testing.T) {
	host := hostTree(t, map[string]string{"a": "a\n"})
	sh := sandbox(t, onProject(host))
	outputOf(t, sh, `mv a b; echo other >c`)
	outputOf(t, sandbox(t, whelk.WithMount(host, whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough})), `rm a`)
	var patch strings.Builder
	if err := sh.Patch(t.Context(), &patch); err != nil || !strings.HasPrefix(patch.String(), "# b: left out") || !strings.Contains(patch.String(), "+other\n") {
		t.Errorf("got %v and the patch\n%s", err, &patch)
	}
	if _, err := sh.Apply(t.Context(), vfs.ApplyOptions{Force: true}); err == nil || !strings.Contains(err.Error(), `"b" was moved from "a"`) {
		t.Errorf("got %v", err)
	}
	outputOf(t, sh, `rm b`)
	if done, err := sh.Apply(t.Context(), vfs.ApplyOptions{}); err != nil || len(done.Written) != 1 {
		t.Errorf("got %v, %v", done, err)
	}
}
