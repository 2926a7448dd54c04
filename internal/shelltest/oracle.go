package shelltest

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// oracleFor returns the directory with the programs that Debian has too old or
// not at all. It skips the test unless scripts/test has vouched for this
// machine's bash and tools.
func oracleFor(t *testing.T, script string) string {
	t.Helper()
	dir := os.Getenv("WHELK_ORACLE")
	if dir == "" {
		t.Skip("needs the reference tools: run scripts/test on Debian 12")
	}
	if _, err := os.Stat(filepath.Join(dir, "jq")); err != nil && (strings.Contains(script, "jq ") || strings.Contains(script, "yq ")) {
		t.Skip("needs jq and yq from conda-forge: install micromamba and run scripts/test")
	}
	return dir
}

// scratchDir returns an empty directory that any user can reach.
func scratchDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "whelk")
	if err == nil {
		err = os.Chmod(dir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // RemoveAll says so if this mattered
			}
			return nil
		})
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

func inBash(t *testing.T, script string) outcome {
	t.Helper()
	dir, path := scratchDir(t), oracleFor(t, script)+":/usr/bin:/bin"
	argv := []string{"bash", "-c", script}
	if os.Geteuid() == 0 { // root passes the permission checks that the cases are about
		if err := os.Chown(dir, 1000, 1000); err != nil {
			t.Fatal(err)
		}
		argv = append([]string{"setpriv", "--reuid=1000", "--regid=1000", "--clear-groups"}, argv...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", `umask 022; exec "$@"`, "sh"}, argv...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, 10*time.Second
	cmd.Env = []string{"HOME=/home/user", "USER=user", "PATH=" + path, "LANG=C.UTF-8", "TZ=UTC"}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
