package cli_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/cli"
)

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(name string) string {
	data, _ := os.ReadFile(name) // a missing file reads as empty
	return string(data)
}

// whelk runs the command line in the current directory.
func whelk(t *testing.T, stdin string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	dir := t.TempDir()
	var streams [3]*os.File
	for i, content := range []string{stdin, "", ""} {
		name := filepath.Join(dir, string(rune('0'+i)))
		write(t, name, content)
		f, err := os.OpenFile(name, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = f.Close() }()
		streams[i] = f
	}
	status = cli.Main(args, streams[0], streams[1], streams[2])
	return read(streams[1].Name()), read(streams[2].Name()), status
}

func project(t *testing.T) string {
	dir := t.TempDir()
	t.Chdir(dir)
	write(t, "note", "host\n")
	write(t, ".env", "KEY=1\n")
	write(t, "s.sh", "echo $0 $1; cat \"$(dirname \"$0\")/note\"\n")
	write(t, "policy.json", `{"blocked_commands": ["tac"], "policy_stage_overlays": {"ci": {"blocked_commands": ["cat"]}}}`)
	return dir
}

func TestCommandLine(t *testing.T) {
	dir := project(t)
	t.Setenv("FROM_HOST", "h")
	for _, c := range []struct {
		args, stdin, stdout, stderr string // args are separated by |
		status                      int
	}{
		{"-c|cat note -; echo $0 $1|name|-x", "in\n", "host\nin\nname -x\n", "", 0},
		{"s.sh|a", "", "s.sh a\nhost\n", "", 0},
		{"--cwd|/tmp|" + filepath.Join(dir, "s.sh"), "", "/home/user/project/s.sh\nhost\n", "", 0},
		{"--no-mount", "read v\ntext\necho $v; ls\n", "text\n", "", 0},
		{"-euo|pipefail|-c|false; echo no", "", "", "", 1},
		{"-nc|echo no; fi", "", "", "syntax error", 2},
		{"-nc|echo no", "", "", "", 0},
		{"-c|for i in {1..5000}; do echo 123456789; done", "", strings.Repeat("123456789\n", 5000), "", 0},
		{"-q", "# note\recho hi\r", "", "CR line ends", 2},
		{"--cwd|typo|-c|pwd", "", "", "typo", 2},
		{"--limit|nesting-depth=3|-c|:\n{ { { { :; } } } }", "", "", "nesting-depth limit of 3 exceeded at line 2", 126},
		{"-xc|:", "", "", "+ :", 0},
		{"--env|A=1|--env|FROM_HOST|-c|echo $A $FROM_HOST", "", "1 h\n", "", 0},
		{"-c|rm note", "", "", "--allow-write", 0},
		{"--quiet|-c|rm note", "", "", "", 0},
		{"-c|cat .env", "", "", "--reveal", 1},
		{"--reveal|.env|--hide|note|-c|cat .env note", "", "KEY=1\n", "--reveal", 1},
		{"--no-mount|--mount|" + dir + ":/data:ro|-c|cat /data/note; touch /data/x", "", "host\n", "Read-only", 1},
		{"--timeout|10ms|-c|sleep 9", "", "", "timeout limit of 10ms exceeded; raise it with --timeout", 124},
		{"--memory|1MiB|-c|v=$(yes)", "", "", "memory limit of 1MiB exceeded", 126},
		{"--profile|hardened|-c|: {1..20000}", "", "", "--limit brace-results=N", 126},
		{"--profile|hardened|--limit|brace-results=0|-c|: {1..20000}", "", "", "", 0},
		{"--policy|policy.json|-c|cat note; tac note", "", "host\n", "blocked_commands", 126},
		{"--policy|policy.json|--stage|ci|-c|tac note; cat note", "", "host\n", "blocked_commands", 126},
		{"--policy|note|-c|:", "", "", "note: line 1: not valid JSON", 2},
		{"--frob", "", "", "unknown flag: --frob", 2},
		{"--memory|lots|-c|:", "", "", "512MiB", 2},
		{"--mount|x|-c|:", "", "", "HOST:PATH", 2},
		{"--root|none|-c|:", "", "", "none", 2},
		{"none.sh", "", "", "none.sh", 2},
	} {
		stdout, stderr, status := whelk(t, c.stdin, strings.Split(c.args, "|")...)
		if stdout != c.stdout || status != c.status || !strings.Contains(stderr, c.stderr) || c.stderr == "" && stderr != "" {
			t.Errorf("%s: got %q, %q, status %d", c.args, stdout, stderr, status)
		}
	}
	if read("note") != "host\n" {
		t.Error("the host changed")
	}
}

func TestAllowWriteAndAudit(t *testing.T) {
	project(t)
	audit := filepath.Join(t.TempDir(), "audit")
	_, stderr, _ := whelk(t, "", "--allow-write", "--audit", audit, "-c", "echo new >note")
	if log := read(audit); read("note") != "new\n" || stderr != "" || strings.Count(log, "\n") != 2 || !strings.Contains(log, `"path":"/home/user/project/note"`) {
		t.Errorf("note holds %q; stderr %q; audit %s", read("note"), stderr, log)
	}
}

func TestScriptCannotChangeItsRulesOrRecords(t *testing.T) {
	project(t)
	policy := read("policy.json")
	_, stderr, _ := whelk(t, "", "--allow-write", "--policy", "policy.json", "--audit", "log", "-c", "echo {} >policy.json; rm policy.json; : >log; mv log x; ln log y")
	if read("policy.json") != policy || strings.Count(read("log"), `"kind":"refusal"`) != 5 {
		t.Errorf("the policy is %s; stderr %s; log %s", read("policy.json"), stderr, read("log"))
	}
}

func TestUnreadInputIsLeft(t *testing.T) {
	project(t)
	write(t, "in", "a\nb\n")
	in, err := os.Open("in")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = in.Close() }()
	cli.Main([]string{"-c", "read"}, in, os.Stdout, os.Stderr)
	if rest, _ := io.ReadAll(in); string(rest) != "b\n" {
		t.Errorf("left %q", rest)
	}
}

func TestJSON(t *testing.T) {
	project(t)
	stdout, stderr, status := whelk(t, "", "--json", "--limit", "output=3", "-c", `{ frob; cat .env; } 2>/dev/null; touch new; printf '\377abcd'`)
	var got map[string]any
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || stderr != "" || status != 126 {
		t.Fatalf("got %q, %q, status %d: %v", stdout, stderr, status, err)
	}
	for field, want := range map[string]string{
		"exitCode": "126", "stdoutBase64": `"/2Fi"`, "truncated": "true", "limit": `"output"`, "unsupported": `["frob"]`,
		"changes": `[{"kind":"added","path":"new"}]`, "denied": `"allow":"pass --reveal"`, "stderr": "output limit",
	} {
		if text, _ := json.Marshal(got[field]); !strings.Contains(string(text), want) {
			t.Errorf("%s is %s, want %s", field, text, want)
		}
	}
}
