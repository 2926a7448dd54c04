//go:build linux

package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestGate(t *testing.T) {
	for request, r := range map[string]replica{
		"GET /v1/sessions": start(t, "serve", "--listen", ":0", "--allow-host", "whelk.test"),
		"POST /mcp":        start(t, "mcp", "--http", "0", "--allow-host", "whelk.test"),
	} {
		if !strings.HasPrefix(r.url, "http://127.0.0.1:") || len(r.token) < 26 {
			t.Errorf("the defaults are %s and a token of %d characters", r.url, len(r.token))
		}
		body := toolCall("get_state", fields{})
		for _, c := range []struct {
			header, value string
			status        int
		}{
			{"Authorization", "bearer " + r.token, 200}, {"Authorization", "", 401}, {"Authorization", "Bearer ", 401},
			{"Authorization", "Basic " + r.token, 401}, {"Authorization", "Bearer " + r.token[1:], 401},
			{"Host", "localhost:1", 200}, {"Host", "[::1]", 200}, {"Host", "WHELK.test", 200},
			{"Host", "other.test", 403}, {"Host", "localhost.other.test", 403}, {"Host", "192.0.2.1", 403},
			{"Origin", r.url, 200}, {"Origin", "null", 403}, {"Origin", "http://other.test", 403}, {"Origin", "http://127.0.0.1:1", 403},
		} {
			r.want(c.status, "", request, body, c.header, c.value)
		}
		r.as("").play([]exchange{
			{"GET /healthz", "", 200, "ok"}, {"GET /readyz", "", 200, "ok"}, {"GET /metrics", "", 401, "Bearer"}, {"GET /healthz/../metrics", "", 401, "Bearer"},
		})
		if request == "POST /mcp" {
			r.play([]exchange{{"GET /v1/sessions", "", 404, ""}, {"POST /mcp?session=other", body, 403, "one session"}})
		}
	}
}

func TestTokensSeeOnlyTheirOwnSessions(t *testing.T) {
	tokens := directory(t, "tokens", "\uFEFF# team\r\nold ann\r\n\r\nnew\tann")
	r := serve(t, "--token-file", tokens+"/tokens")
	r.as("old").create("s")
	r.as("old").run("s", "echo mine >f")
	r.as("new").want(200, "mine", "GET"+s+"/file?path=f", "")
	r.play([]exchange{
		{"GET /v1/sessions", "", 200, `{"sessions":[]}`},
		{"GET" + s + "/file?path=f", "", 404, "session s"},
		{"DELETE" + s, "", 404, "session s"},
		{"POST /mcp?session=s", toolCall("read_file", fields{"path": "f"}), 200, "No such file"},
	})
}

func TestRefusedFlags(t *testing.T) {
	dir := directory(t, "tokens", "abc\n", "empty", "# none\n")
	for args, want := range map[string]string{
		"serve --allow-write": "needs --root",
		"mcp --allow-write":   "needs --root",
		"serve --session a":   "does not apply",
		"mcp --session a/b":   "letters, digits",
		"serve --max-calls 0": "at least 1",
		"serve --store dir":   "postgres://",
		"serve --listen 0 --token-file DIR/tokens --root DIR": "scripts could read",
		"serve --listen 0 --token-file DIR/empty":             "holds no token",
		"serve --listen 0 --token=":                           "one word",
		"mcp --http 0 --token a --token b":                    "one token",
	} {
		cmd := whelk(t, strings.Fields(strings.ReplaceAll(args, "DIR", dir))...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v, %s", args, cmd.ProcessState, out)
		}
	}
}

func TestEveryRouteObeysTheRules(t *testing.T) {
	const secret = "pin-12345"
	policy := directory(t, "policy.json", `{"blocked_paths":["private"],"read_only_paths":["fixed"],"redact_output_patterns":["pin-\\d+","(?m)^login=.*"]}`)
	root := directory(t, "conf", "login=ann-12345\n"+secret+"\nport=1\n", "private/a", "12345", "fixed", "x", ".env", "12345", secret+".txt", "")
	state := t.TempDir()
	before := serve(t, "--root", root, "--state", state)
	before.create("s")
	before.run("s", "echo 12345 >>private/a; : "+secret)
	r := serve(t, "--root", root, "--state", state, "--policy", policy+"/policy.json")
	r.run("s", `v=`+secret+` login=12345 a=($v); ln -s private/a link; echo 12345 >locked; chmod 0 locked; printf '\0%s' $v >bin; rm $v.txt; : >"$v.new"`)
	for _, e := range []exchange{
		{"POST" + s + "/run", script("cat conf"), 200, "[REDACTED]"},
		{"POST" + s + "/run", `{"script":"printf pin-; echo $((12344+1))","stream":true}`, 200, "[REDACTED]"},
		{"GET" + s + "/file?path=conf", "", 200, "[REDACTED]\n[REDACTED]\nport=1"},
		{"GET" + s + "/file?path=private/a", "", 403, "blocked_paths"},
		{"GET" + s + "/file?path=link", "", 403, "blocked_paths"},
		{"GET" + s + "/file?path=.env", "", 403, "--reveal"},
		{"GET" + s + "/file?path=locked", "", 403, "Permission denied"},
		{"GET" + s + "/file?path=" + secret, "", 404, "[REDACTED]"},
		{"GET" + s + "/files?path=private", "", 403, "blocked_paths"},
		{"GET" + s + "/files?depth=3", "", 200, "[REDACTED].new"},
		{"PUT" + s + "/file?path=fixed", "y", 403, "read_only_paths"},
		{"PUT" + s + "/file?path=/etc/passwd", "y", 403, "Permission denied"},
		{"PUT" + s + "/file?path=conf", "[REDACTED]\nport=2\n", 409, "would overwrite"},
		{"POST" + s + "/edit", `{"path":"link","old_string":"1","new_string":"2"}`, 403, "blocked_paths"},
		{"POST" + s + "/edit", `{"path":"conf","old_string":"port=1","new_string":"port=2"}`, 200, ""},
		{"GET" + s + "/diff", "", 200, ` [REDACTED]\n [REDACTED]\n-port=1\n+port=2\n`},
		{"GET" + s + "/diff", "", 200, "# locked: left out"},
		{"GET" + s + "/diff", "", 200, "# private/a: left out"},
		{"GET" + s + "/diff", "", 200, "# bin: secrets are masked"},
		{"GET" + s, "", 200, `"login":{"value":"[REDACTED]"}`},
		{"POST /mcp?session=s", toolCall("read_file", fields{"path": "conf", "offset": 2}), 200, "[REDACTED]"},
		{"POST /mcp?session=s", toolCall("diff", fields{}), 200, "[REDACTED]"},
	} {
		if answer := r.want(e.status, e.part, e.request, e.body); strings.Contains(answer, "12345\\n") || strings.Contains(answer, "-12345") || strings.Contains(answer, `"12345"`) {
			t.Errorf("%s gave away a secret: %s", e.request, answer)
		}
	}
	if log := r.want(200, "[REDACTED]", "GET"+s+"/snapshots", "") + r.kill(); strings.Contains(log, secret) {
		t.Errorf("a secret is in %s", log)
	}
	if answer := serve(t, "--state", state).want(409, "another --root", "GET"+s+"/diff", ""); strings.Contains(answer, root) {
		t.Errorf("a path of the host is in %s", answer)
	}
}

func TestForksAreRefusedWhereWritesReachTheHost(t *testing.T) {
	root := t.TempDir()
	r := serve(t, "--root", root, "--allow-write")
	r.create("s")
	r.want(409, "reach the host", "POST"+s+"/speculate", `{"scripts":["touch a"]}`)
	r.want(200, "", "PUT"+s+"/file?path=b", "x")
	if entries := must(os.ReadDir(root)); len(entries) != 1 || entries[0].Name() != "b" {
		t.Errorf("the host has %v", entries)
	}
}

func TestLogsAndAuditAreJSON(t *testing.T) {
	audit := filepath.Join(t.TempDir(), "audit")
	r := serve(t, "--audit", audit)
	r.create("s")
	r.want(400, "", "GET /v1/sessions/%0Aforged", "")
	r.want(200, "", "PUT"+s+"/file?path=%0Aforged", "x")
	_, log, _ := strings.Cut(r.kill(), "\n")
	log += string(must(os.ReadFile(audit)))
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("got the line %q", line)
		}
	}
	if !strings.Contains(log, `"route":"POST /v1/sessions","status":201`) || !strings.Contains(log, `/\nforged"`) {
		t.Errorf("got %s", log)
	}
}

func TestCeilingOfCalls(t *testing.T) {
	r := serve(t, "--max-calls", "2", "--timeout", "0")
	r.create("a", "b")
	_, hangUpA := r.hold("a", "x=1; echo; sleep 100")
	_, hangUpB := r.hold("b", "echo; sleep 100")
	defer hangUpB()
	r.play([]exchange{
		{"GET /v1/sessions", "", 429, "--max-calls"},
		{"POST /mcp", toolCall("diff", nil), 429, "--max-calls"},
		{"GET /metrics", "", 200, "whelk_overloads_total 2\n"},
		{"GET /healthz", "", 200, "ok"},
	})
	hangUpA()
	r.eventually(`"x":{"value":"1"}`, "GET /v1/sessions/a")
}

func TestCeilingOfMemory(t *testing.T) {
	r := serve(t, "--max-memory", "16MiB", "--timeout", "0")
	r.create("a", "s")
	const large = "head -c 5M /dev/urandom >big"
	_, hangUp := r.hold("a", large+"; echo; sleep 100")
	r.play([]exchange{
		{"POST" + s + "/run", script("x=1; " + large), 429, "--max-memory"},
		{"POST" + s + "/run", script("head -c 5M /dev/zero"), 429, "--max-memory"},
		{"POST" + s + "/run", script("head -c 500K /dev/zero"), 429, "--max-memory"}, // as JSON it is six times that
		{"PUT" + s + "/file?path=big", strings.Repeat("x", 1<<20+200<<10), 429, "--max-memory"},
		{"POST" + s + "/run", script("echo [$x]; ls"), 200, `"stdout":"[]\n"`},
	})
	hangUp()
	r.eventually("whelk_call_bytes 0\n", "GET /metrics")
	r.run("s", large)
	r.eventually("whelk_sessions 1\n", "GET /metrics") // both would pass the idle sessions' half
	r.eventually(`"size":5242880`, "GET /v1/sessions/a/files")
}

func TestIdleSessionsGoToTheStore(t *testing.T) {
	r := serve(t, "--idle", "50ms")
	r.create("s")
	r.run("s", "x=1")
	r.eventually("whelk_sessions 0\n", "GET /metrics")
	if got := r.run("s", "echo $x"); got != "1\n" {
		t.Errorf("got %q", got)
	}
}

func TestGracefulShutdown(t *testing.T) {
	state := t.TempDir()
	r := serve(t, "--state", state, "--grace", "3s")
	r.create("short", "long")
	long, _ := r.hold("long", "x=1; echo; sleep 100")
	short, _ := r.hold("short", "x=1; echo; sleep 0.5")
	if err := r.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if short, long := short(), long(); !strings.Contains(short, `"exitCode":0`) || !strings.Contains(long, `"status":503`) {
		t.Errorf("got %s and %s", short, long)
	}
	if log, err := r.wait(); err != nil {
		t.Errorf("%v: %s", err, log)
	}
	r = serve(t, "--state", state)
	if got := r.run("short", "echo $x") + r.run("long", "echo $x"); got != "1\n\n" {
		t.Errorf("got %q", got)
	}
}
