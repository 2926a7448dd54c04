package cli_test

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestLinksToThePolicyCannotBeSwapped(t *testing.T) {
	project(t)
	if err := errors.Join(os.Symlink(".", "inner"), os.Symlink("inner", "conf")); err != nil {
		t.Skip(err)
	}
	policy := read("policy.json")
	stdout, stderr, _ := whelk(t, "", "--allow-write", "--policy", "conf/policy.json", "-c", "cat conf/note; rm conf; mv inner x; echo {} >conf/policy.json")
	if read("conf/policy.json") != policy || stdout != "host\n" {
		t.Errorf("the policy is %q; got %q, %q", read("conf/policy.json"), stdout, stderr)
	}
}

func TestCredentialInThePolicyFileCannotBeRead(t *testing.T) {
	project(t)
	t.Setenv("WHELK_TEST_KEY", "swordfish")
	const literal = `{"credentials": [{"origin": "https://a.test", "header": "K", "value": "swordfish"}]}`
	for policy, readable := range map[string]bool{
		literal: false,
		`{"policy_stage_overlays": {"ci": ` + literal + `}}`:                                      false,
		`{"credentials": [{"origin": "https://a.test", "header": "K", "env": "WHELK_TEST_KEY"}]}`: true,
	} {
		write(t, "policy.json", policy)
		stdout, _, _ := whelk(t, "", "--policy", "policy.json", "-c", "ln policy.json a; mv policy.json b; cat policy.json a b | rev")
		if (stdout != "") != readable {
			t.Errorf("%s: got %q", policy, stdout)
		}
	}
}

func TestEveryReportIsRedacted(t *testing.T) {
	project(t)
	write(t, "policy.json", `{"redact_output_patterns": ["key-\\d+"], "blocked_commands": ["tac"]}`)
	for _, format := range []string{"--json", "--json=false"} {
		stdout, stderr, _ := whelk(t, "", format, "--policy", "policy.json", "--audit", "log", "-c", "touch key-1; key-2; tac key-3; curl key-4.test")
		if all := stdout + stderr + read("log"); strings.Contains(all, "key-") || !strings.Contains(all, "[REDACTED]") {
			t.Errorf("%s: got %s", format, all)
		}
	}
}

func TestOwnMessagesEscapeWhatATerminalWouldHide(t *testing.T) {
	project(t)
	const hidden = "\x1b\u009b\u202e\x7f"
	write(t, "policy.json", `{"allowed_commands": ["touch"]}`)
	for _, args := range [][]string{
		{"--x" + hidden}, {"none" + hidden}, {"--mount", hidden, "-c", ":"},
		{"--policy", "policy.json", "--audit", "log", "-c", `touch "$1"; "$1"`, "bash", hidden},
		{"--json", "-c", `touch "$0"; echo "$0"; "$0"`, hidden},
	} {
		stdout, stderr, _ := whelk(t, "", args...)
		if all := stdout + stderr + read("log"); strings.ContainsAny(all, hidden) || !strings.Contains(stdout+stderr, `\u202e`) {
			t.Errorf("%q: got %q", args, all)
		}
	}
}
