package session_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

// The files under testdata/v1 are what users have stored. Never make them anew,
// and never change what is expected of them: a new version gets new files.
// made.sh is the script that they were made with, on goldenProject.

func goldenProject() whelk.Option {
	return whelk.WithFS(fstest.MapFS{
		"gone": {Data: []byte("gone\n"), Mode: 0o644}, "tool": {Data: []byte("tool\n"), Mode: 0o644},
		"old/kept": {Data: []byte("kept\n"), Mode: 0o644}, "old/edited": {Data: []byte("one\n"), Mode: 0o644},
	}, whelk.ProjectDir, vfs.MountOptions{})
}

func TestVersion1Opens(t *testing.T) {
	look, want := string(must(os.ReadFile("testdata/v1/look.sh"))), string(must(os.ReadFile("testdata/v1/look.out")))

	sh := must(whelk.New(goldenProject()))
	defer func() { must(0, sh.Close()) }()
	must(sh.ReadFrom(bytes.NewReader(must(os.ReadFile("testdata/v1/archive")))))
	if res := must(sh.Run(t.Context(), look)); res.Stdout != want || res.Stderr != "" {
		t.Errorf("the archive gives\n%s%s", res.Stdout, res.Stderr)
	}

	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS("testdata/v1/state")))
	if log := strings.Join(logOf(manager(t, dir), key), " "); log != "1<0start 2<1 3<1" {
		t.Errorf("the log is %s", log)
	}
	expect(t, manager(t, dir, goldenProject()), key, `echo saved again >/var/tmp/later`, "")
	expect(t, manager(t, dir, goldenProject()), key, look+`cat /var/tmp/later`, want+"saved again\n")
}
