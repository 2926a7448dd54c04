package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/cli"
)

func TestSessions(t *testing.T) {
	dir := project(t)
	t.Setenv("WHELK_STATE", "state")
	t.Setenv("TOKEN", "passed")
	for _, step := range []struct {
		args           string // separated by bars
		stdout, stderr string // what they must hold
		status         int
		hostNote       string // written to the host first
	}{
		{args: "-c|echo x >new", stderr: "use --session NAME to keep them, or --allow-write"},
		{args: "--session|s|--env|TOKEN|-c|echo one >>note; x=1; cd /tmp"},
		{args: "--session|s|-c|echo $x $PWD ${TOKEN-gone}; echo two >>~/project/note; exit 3", stdout: "1 /tmp gone\n", status: 3},
		{args: "--session|s|--cwd|/work|-c|pwd", stdout: "/work\n"},
		{args: "--session|s|-c|cat ~/project/state/sessions/s.session", stderr: "a secret of the host", status: 1},
		{args: "--session|s|--root|" + t.TempDir() + "|-c|:", stderr: "belongs to another root", status: 2},
		{args: "--session|s|--allow-write|-c|:", stderr: "apply them first", status: 2},
		{args: "--session|../s|-c|:", stderr: "a session's name is", status: 2},
		{args: "session|diff|s", stdout: "@@ -1 +1,3 @@\n host\n+one\n+two\n"},
		{args: "session|diff|s|--json", stdout: `[{"path":"note","kind":"modified"}]`},
		{args: "session|log|s", stdout: "3 (head)  2"},
		{args: "session|fork|s|t"},
		{args: "session|fork|s|t", stderr: "session t: already exists", status: 2},
		{args: "session|restore|s|1"},
		{args: "session|restore|s|7", stderr: `snapshot "7": not found`, status: 2},
		{args: "session|apply|s", stdout: "modified  note\n"},
		{args: "--session|s|--allow-write|-c|cat note ~/project/note", stdout: "host\none\n", stderr: "note: No such", status: 1},
		{args: "session|apply|t", stderr: `changed on the host meanwhile: "note"`, status: 1, hostNote: "edited\n"},
		{args: "session|apply|--force|t|--json", stdout: `{"written":[{"path":"note"`},
		{args: "--session|t|-c|cat ~/project/note; cd ~/project; mkdir .git; : >.git/config; : >$'\\e[2J'", stdout: "host\none\ntwo\n"},
		{args: "session|apply|t", stdout: `"\x1b[2J"`, stderr: `".git/config" was not added`, status: 1},
		{args: "session|apply|t|--allow-git-config", stdout: "added  .git/config\n"},
		{args: "--session|bare|--no-mount|-c|echo hi >f"},
		{args: "session|diff|bare", stdout: "+++ b/f\n"},
		{args: "session|apply|bare", stderr: "no directory of the host", status: 2},
		{args: "session|rm|bare|s"},
		{args: "--state|" + dir + "/state|session|list|--json", stdout: `[{"name":"t",`},
		{args: "session|list|--json|--state|elsewhere", stdout: "[]\n"},
		{args: "session|diff|s", stderr: "session s: not found", status: 2},
		{args: "session|diff", stderr: "session diff takes NAME", status: 2},
		{args: "session|--help", stdout: "whelk session restore"},
	} {
		if step.hostNote != "" {
			write(t, "note", step.hostNote)
		}
		stdout, stderr, status := whelk(t, "", strings.Split(step.args, "|")...)
		if !strings.Contains(stdout, step.stdout) || !strings.Contains(stderr, step.stderr) || step.stderr == "" && stderr != "" || status != step.status {
			t.Fatalf("%s: status %d\nstdout %s\nstderr %s", step.args, status, stdout, stderr)
		}
	}
}

func TestASessionIsSavedWhenItsOutputIsClosed(t *testing.T) {
	project(t)
	t.Setenv("WHELK_STATE", t.TempDir())
	r, w, err := os.Pipe()
	if err != nil || r.Close() != nil {
		t.Fatal(err)
	}
	defer func() { _ = w.Close() }()
	if status := cli.Main([]string{"--session", "s", "-c", "x=kept; yes"}, os.Stdin, w, w); status != 141 {
		t.Errorf("status %d", status)
	}
	if stdout, _, _ := whelk(t, "", "--session", "s", "-c", "echo $x"); stdout != "kept\n" {
		t.Errorf("got %q", stdout)
	}
}

func TestScriptsCannotReachTheStore(t *testing.T) {
	project(t)
	t.Setenv("WHELK_STATE", "state")
	whelk(t, "", "--session", "s", "-c", "x=private; echo x >state/sessions/planted.session; ln -s ../../note state/sessions/s.session.new")
	if _, stderr, status := whelk(t, "", "session", "apply", "s"); status != 1 || strings.Count(stderr, "was not added") != 2 {
		t.Errorf("apply: status %d, %s", status, stderr)
	}
	for _, script := range []string{": >state/sessions/planted.session", "chmod 777 state/sessions", "rm state/sessions/s.lock", "mkdir state/owners", "mv state away"} {
		if _, stderr, status := whelk(t, "", "--allow-write", "-c", script); status != 1 || !strings.Contains(stderr, "rules or records") {
			t.Errorf("%s: status %d, %s", script, status, stderr)
		}
	}
	if files, err := os.ReadDir("state/sessions"); err != nil || len(files) != 2 {
		t.Errorf("the store holds %v, %v", files, err)
	}
	t.Setenv("WHELK_STATE", t.TempDir())
	if stdout, stderr, _ := whelk(t, "", "-c", "cat state/sessions/s.session"); stdout != "" || !strings.Contains(stderr, "a secret") {
		t.Errorf("a call with another store read %q, %s", stdout, stderr)
	}
}

func TestApplyLeavesThePolicyAndTheAuditLog(t *testing.T) {
	project(t)
	t.Setenv("WHELK_STATE", t.TempDir())
	const rules = `{"blocked_commands": ["curl"]}`
	write(t, "rules.json", rules)
	write(t, "audit", "kept\n")
	whelk(t, "", "--session", "s", "-c", "echo {} >rules.json; rm audit; echo new >note")
	_, stderr, status := whelk(t, "", "session", "apply", "s", "--policy", "rules.json", "--audit", "audit")
	if status != 1 || read("rules.json") != rules || read("audit") != "kept\n" || read("note") != "new\n" {
		t.Errorf("status %d, policy %q, log %q, note %q: %s", status, read("rules.json"), read("audit"), read("note"), stderr)
	}
}

// One such name would make git refuse the whole patch.
func TestOtherSpellingsOfGitAreLeftOut(t *testing.T) {
	project(t)
	t.Setenv("WHELK_STATE", t.TempDir())
	whelk(t, "", "--session", "s", "-c", `touch GIT~1 '.git. ' .git:x 'a\.git' .gitignore git~10`)
	if patch, _, _ := whelk(t, "", "session", "diff", "s"); strings.Count(patch, "diff --git") != 2 || !strings.Contains(patch, "b/.gitignore") || !strings.Contains(patch, "b/git~10") {
		t.Errorf("got %s", patch)
	}
	if _, stderr, _ := whelk(t, "", "session", "apply", "s"); strings.Count(stderr, "git's own files") != 4 {
		t.Errorf("got %s", stderr)
	}
}
