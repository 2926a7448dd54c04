package whelk_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk"
)

func TestBlockedCommandHasNoWayRound(t *testing.T) {
	for _, script := range []string{
		`rm f`, `c=r; ${c}m f`, `/bin/rm f`, `/usr/./bin/../bin/rm f`, `command rm f`, `command -p rm f`, `exec -a ls rm f`,
		`eval 'rm f'`, `bash -c 'rm f'`, `env rm f`, `echo f | xargs rm`, `find f -exec rm {} +`, `timeout 5 rm f`,
		`awk 'BEGIN { system("rm f") }'`, `echo | sed 'e rm f'`, `cp /bin/rm x; ./x f`, `ln -s /bin/rm x; ./x f`,
		`hash -p /bin/rm ls; ls f`, `echo '#!/bin/rm f' >x; chmod +x x; ./x`, `trap 'rm f' EXIT`, `a[$(rm f)]=1`,
	} {
		sh := sandbox(t, whelk.WithFile("f", "kept"), whelk.WithPolicy(whelk.Policy{BlockedCommands: []string{"rm"}}))
		res := expect(t, sh, script, strings.Repeat("\n", strings.Count(script, "sed")))
		if data, _ := sh.ReadFile("f"); string(data) != "kept" || len(res.Denied) != 1 || !strings.Contains(res.Denied[0].Rule, "blocked_commands") {
			t.Errorf("%s: f holds %q, refusals %v", script, data, res.Denied)
		}
	}
}

func TestCommandRules(t *testing.T) {
	for _, c := range []struct {
		policy           whelk.Policy
		allowed, refused []string
	}{
		{whelk.Policy{AllowedCommands: []string{"cat", "sort -r"}},
			[]string{`cd /; [ -d . ] && cat`, `sort -r -n`, `/bin/cat`}, []string{`sort`, `echo`, `tac`, `sort '-r '`, `none`}},
		{whelk.Policy{BlockedArgPatterns: []string{"RM -r"}},
			[]string{`rm -f x`}, []string{`rm -rf x`, `echo 'rm  -r'`}},
		{whelk.Policy{BlockedArgPatterns: []string{"rm -r"}, CommandPatternMatchMode: "token"},
			[]string{`rm -rf x`}, []string{`rm -r x`}},
		{whelk.Policy{AllowedCommandPatterns: []string{"--help"}, BlockedCommands: []string{"eval"}},
			[]string{`ls --help`}, []string{`ls`, `eval :`, `builtin eval :`}},
	} {
		for _, script := range slices.Concat(c.allowed, c.refused) {
			res := must(sandbox(t, whelk.WithPolicy(c.policy)).Run(t.Context(), script))
			if refused := slices.Contains(c.refused, script); refused != (res.Status == 126) || refused != (len(res.Denied) == 1 && res.Denied[0].Allow != "") {
				t.Errorf("%s under %+v gave %+v", script, c.policy, res)
			}
		}
	}
}

func TestPathRules(t *testing.T) {
	policy := whelk.Policy{AllowedPaths: []string{"top"}, BlockedPaths: []string{"top/d/vault"}, ReadOnlyPaths: []string{"top/docs"}}
	start := func() *whelk.Sandbox {
		return sandbox(t, whelk.WithPolicy(policy), whelk.WithFile("top/d/vault/key", "secret"), whelk.WithFile("top/docs/a", "doc\n"), whelk.WithFile("topper", "secret"))
	}
	expect(t, start(), `mkdir -p "$PWD/top/new/x"; cd top; cat docs/a <(echo p) >new/f 2>/dev/null; cat new/f`, "doc\np\n")
	for _, script := range []string{
		`cat topper`, `cat top/../topper`, `ls /tmp`, `echo >/tmp/f`, `cat top/d/vault/key`, `ls top/d/vault`, `cd top/d/vault; cat key`,
		`ln -s d/vault top/l; cat top/l/key`, `ln top/d/vault/key top/k`, `mv top/d top/e`, `ln -s /tmp/new top/l; echo >top/l`,
		`echo >>top/docs/a`, `rm top/docs/a`, `mv top/docs top/x`, `ln top/docs/a top/b`, `chmod 0 top/docs/a`, `sed -i s/d/x/ top/docs/a`,
	} {
		if res := expect(t, start(), script, ""); res.Status == 0 || len(res.Denied) == 0 {
			t.Errorf("%s gave %+v", script, res)
		}
	}
	expect(t, start(), `cd top; for i in {1..300}; do ln -sfn docs/a l; ln -sfn d/vault/key l; done &
		for i in {1..300}; do cat l; done 2>/dev/null | grep -c secret`, "0\n")
}

func TestPathRulesStayWithTheProject(t *testing.T) {
	sh := sandbox(t, whelk.WithDir("sub"), whelk.WithFile(whelk.ProjectDir+"/key", "secret"), whelk.WithPolicy(whelk.Policy{BlockedPaths: []string{"key"}}))
	expect(t, sh, `cat ../key`, "")
}

func TestHostVariablesNeedARule(t *testing.T) {
	t.Setenv("WHELK_TEST_A", "a")
	t.Setenv("WHELK_TEST_B", "b")
	const script = `echo ${WHELK_TEST_A-none} ${WHELK_TEST_B-none}`
	expect(t, sandbox(t, whelk.WithPolicy(whelk.Policy{})), script, "none none\n")
	expect(t, sandbox(t, whelk.WithPolicy(whelk.Policy{AllowedEnvVars: []string{"WHELK_TEST_A"}})), script, "a none\n")
}

func TestOutputIsRedacted(t *testing.T) {
	sh := sandbox(t, whelk.WithPolicy(whelk.Policy{RedactOutputPatterns: []string{`key-\d+`}}))
	res := expect(t, sh, `printf 'a ke'; printf y-1; printf '2 b\nkey-3'; key-4`, "a [REDACTED] b\n[REDACTED]")
	if report := fmt.Sprint(res); strings.Contains(report, "key-") {
		t.Errorf("the result holds a secret: %s", report)
	}
}

func TestCommandHook(t *testing.T) {
	sh := sandbox(t, whelk.WithPolicy(whelk.Policy{BlockedCommands: []string{"rm"}}),
		whelk.WithCommandHook(func(_ context.Context, command *whelk.Invocation) error {
			switch command.Args[0] {
			case "say":
				command.Args[0] = "echo"
			case "echo":
				command.Args = append(command.Args, "!")
			case "pwd":
				command.Args = []string{"basename", command.Dir}
			case "del":
				command.Args[0] = "rm"
			case "tac":
				return errors.New("not today")
			}
			return nil
		}))
	res := expect(t, sh, `v=a; echo $v; say b; printf c | xargs echo; pwd; del x; /bin/tac; printf $?`, "a !\nb\nc !\nproject\n126")
	if len(res.Denied) != 2 || !strings.Contains(res.Denied[1].Rule, "not today") {
		t.Errorf("refusals: %v", res.Denied)
	}
}

func TestScriptHook(t *testing.T) {
	veto := errors.New("too long")
	sh := sandbox(t, whelk.WithScriptHook(func(_ context.Context, script string) (string, error) {
		if len(script) > 10 {
			return "", veto
		}
		return "v=set; " + script, nil
	}))
	expect(t, sh, `echo $v`, "set\n")
	if res, err := sh.Run(t.Context(), `echo far too long`); !errors.Is(err, veto) || res.Status != 126 || res.Stdout != "" {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestAudit(t *testing.T) {
	var got []string
	sh := sandbox(t, whelk.WithDir("/tmp"), whelk.WithPolicy(whelk.Policy{BlockedCommands: []string{"rm"}}), whelk.WithAudit(func(e whelk.Event) {
		line := e.Kind + " " + strings.Join(e.Args, " ") + e.Op + e.Path
		if e.Refusal != nil {
			line += e.Refusal.Target
		}
		got = append(got, line)
	}))
	expect(t, sh, `echo password=hunter2 >f 2>/dev/null; : --token abc; rm sk-live1 --token abc --api-key=abc`, "")
	want := []string{"write open/tmp/f", "command echo password=[REDACTED]", "command : --token [REDACTED]", "refusal rm [REDACTED] --token [REDACTED] --api-key=[REDACTED]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
