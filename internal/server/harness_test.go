//go:build linux

package server_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/internal/cli"
)

// asWhelk is the variable that turns the test binary into whelk.
const asWhelk = "WHELK_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asWhelk) != "" {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func whelk(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{asWhelk + "=1", "HOME=" + cmd.Dir, "GORACE=halt_on_error=1 atexit_sleep_ms=0"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// replica is a server's process, and a client of it.
type replica struct {
	t          testing.TB
	url, token string
	*process
}

type process struct {
	cmd    *exec.Cmd
	client *http.Client
	// wait returns the log and how the process ended.
	wait func() (string, error)
}

// serve starts whelk serve, which accepts the token "one" besides those in args.
func serve(t testing.TB, args ...string) replica {
	return start(t, append([]string{"serve", "--listen", "0", "--token", "one"}, args...)...)
}

func start(t testing.TB, args ...string) replica {
	t.Helper()
	p := &process{cmd: whelk(t, args...), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}, Timeout: time.Minute}}
	stderr := bufio.NewReader(must(p.cmd.StderrPipe()))
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	r, log := replica{t: t, token: "one", process: p}, &strings.Builder{}
	for r.url == "" {
		line, err := stderr.ReadString('\n')
		if log.WriteString(line); err != nil {
			t.Fatalf("the server ended with %v: %s", p.cmd.Wait(), log)
		}
		_, _ = fmt.Sscanf(line, "whelk: the bearer token is %s", &r.token)
		_, _ = fmt.Sscanf(line, "whelk: listening at %s", &r.url)
	}
	var logging sync.WaitGroup
	logging.Go(func() { _, _ = io.Copy(log, stderr) })
	p.wait = sync.OnceValues(func() (string, error) {
		logging.Wait()
		p.client.CloseIdleConnections()
		return log.String(), p.cmd.Wait()
	})
	t.Cleanup(func() {
		if log := p.kill(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			t.Errorf("the server's log: %s", log)
		}
	})
	return r
}

func (p *process) kill() (log string) {
	_ = p.cmd.Process.Kill() // it may have ended
	log, _ = p.wait()
	return log
}

func (r replica) as(token string) replica {
	r.token = token
	return r
}

// open sends a request such as "GET /healthz", with headers as names and values in turn.
func (r replica) open(request, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(request, " ")
	req := must(http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+r.token)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for ; len(headers) > 0; headers = headers[2:] {
		req.Header.Set(headers[0], headers[1])
	}
	req.Host = req.Header.Get("Host")
	return r.client.Do(req)
}

// try returns status 0 if there was no whole answer.
func (r replica) try(request, body string, headers ...string) (status int, answer string) {
	res, err := r.open(request, body, headers...)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = res.Body.Close() }()
	data, err := io.ReadAll(res.Body)
	if err != nil {
		return 0, err.Error()
	}
	return res.StatusCode, string(data)
}

// want checks an answer's status, and that it holds part.
func (r replica) want(status int, part, request, body string, headers ...string) string {
	r.t.Helper()
	got, answer := r.try(request, body, headers...)
	if got != status || !strings.Contains(answer, part) {
		r.t.Errorf("%s %.200s %q:\ngot  %d %.1000s\nwant %d with %s", request, body, headers, got, answer, status, part)
	}
	return answer
}

type fields = map[string]any

func encode(value any) string { return string(must(json.Marshal(value))) }

func script(text string) string { return encode(fields{"script": text}) }

// toolCall is the body of an MCP request.
func toolCall(name string, arguments fields) string {
	return encode(fields{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": fields{"name": name, "arguments": arguments}})
}

func (r replica) create(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.want(201, name, "POST /v1/sessions", encode(fields{"name": name}))
	}
}

// run returns a script's standard output.
func (r replica) run(session, text string) string {
	r.t.Helper()
	var out struct{ Stdout string }
	_ = json.Unmarshal([]byte(r.want(200, `"exitCode":0`, "POST /v1/sessions/"+session+"/run", script(text))), &out) // want has complained
	return out.Stdout
}

// hold starts a streamed script, and returns its remaining events once it has printed something.
func (r replica) hold(session, text string) (rest func() string, hangUp func()) {
	res := must(r.open("POST /v1/sessions/"+session+"/run", encode(fields{"script": text, "stream": true})))
	events := bufio.NewReader(res.Body)
	if first, _ := events.ReadString('\n'); !strings.Contains(first, `"stream":"stdout"`) {
		r.t.Fatalf("%s began with %s", text, first)
	}
	return func() string { return string(must(io.ReadAll(events))) }, func() { _ = res.Body.Close() }
}

// eventually waits for an answer that holds part.
func (r replica) eventually(part, request string) {
	r.t.Helper()
	for range 1000 {
		if _, answer := r.try(request, ""); strings.Contains(answer, part) {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	r.want(200, part, request, "")
}

// directory makes a directory of files, given as names and contents in turn.
func directory(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for ; len(files) > 0; files = files[2:] {
		name := filepath.Join(dir, files[0])
		_ = os.MkdirAll(filepath.Dir(name), 0o755) // then the write fails too
		if err := os.WriteFile(name, []byte(files[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
