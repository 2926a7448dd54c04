//go:build linux

// Package postgrestest starts a real PostgreSQL for a test.
package postgrestest

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const nobody = 65534

// Start returns the URL of an empty database that lasts as long as the test and
// listens only on a private socket. WHELK_POSTGRES names the directory of
// PostgreSQL's programs; without it the test is skipped.
func Start(t testing.TB) string {
	t.Helper()
	programs := os.Getenv("WHELK_POSTGRES")
	if programs == "" {
		t.Skip("needs PostgreSQL: run scripts/test on Debian 12")
	}
	dir, err := os.MkdirTemp("", "whelk-pg") // short enough for a socket, and not below a private directory
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	attributes := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 { // PostgreSQL refuses root
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	var log bytes.Buffer
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, name), append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Stdout, cmd.Stderr = dir, attributes, &log, &log
		return cmd
	}
	if err := command("initdb", "--username=whelk", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8").Run(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, &log)
	}
	server := command("postgres", "-k", dir, "-p", "5432", "-c", "listen_addresses=")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop := func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	}
	t.Cleanup(stop)
	address := "postgres://whelk@/postgres?port=5432&host=" + url.QueryEscape(dir)
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.Connect(t.Context(), address)
		if err == nil {
			_ = conn.Close(t.Context())
			return address
		} else if time.Since(start) > time.Minute {
			stop()
			t.Fatalf("PostgreSQL did not start: %v\n%s", err, &log)
		}
	}
}
