package whelk_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk"
)

// summarize writes commands as LINE:NAME, URLs as LINE@URL and unknowns as LINE?KIND.
func summarize(report *whelk.Inspection) string {
	var items []string
	for _, c := range report.Commands {
		items = append(items, fmt.Sprint(c.Line, ":", c.Args[0]))
	}
	for _, r := range report.Redirections {
		items = append(items, fmt.Sprint(r.Line, r.Op, r.Target))
	}
	for _, u := range report.URLs {
		items = append(items, fmt.Sprint(u.Line, "@", u.URL))
	}
	for _, u := range report.Unknown {
		items = append(items, fmt.Sprint(u.Line, "?", u.Kind))
	}
	return strings.Join(items, " ")
}

var inspections = []struct{ script, want string }{
	{"ls | 'w'c\nif [ -f a ]; then\n  f() { \\rm a; }\nfi", "1:ls 1:wc 2:[ 3:rm"},
	{"x=$(date) cat <(id) <<E\n`pwd`\nE", "1:cat 1:date 1:id 2:pwd"},
	{`echo >a 2>&1 >>"$f" <b >&c 3>&-`, "1:echo 1>a 1>>$f 1<b 1>&c 1?target"},
	{`env -u X A="$b" timeout -s KILL 5 nice -n 1 /bin/rm x`, "1:env 1:timeout 1:nice 1:/bin/rm"},
	{`command -v rm; command -p exec -a n rm`, "1:command 1:command 1:exec 1:rm"},
	{`xargs -n 1 rm; xargs -I@ sh -c 'echo @'`, "1:xargs 1:rm 1:xargs 1:sh 1?code"},
	{`xargs env`, "1:xargs 1:env 1:… 1?command"},
	{`find "$d" -name -exec -exec mv {} x \; -execdir {} +`, "1:find 1:mv 1:{} 1?command"},
	{"\neval 'a; b >f'; trap 'c' EXIT; trap - INT; bash -o pipefail -ec 'd'", "2:eval 2:a 2:b 2:trap 2:c 2:trap 2:bash 2:d 2>f"},
	{`eval "$x"; . ./lib; ./run; cat f | sh; eval 'if'`, "1:eval 1:. 1:./run 1:cat 1:sh 1:eval 1?code 1?code 1?code 1?code 1?code"},
	{`$cmd; r? x; {rm,x}; timeout $t ls`, "1:$cmd 1:r? 1:{rm,x} 1:timeout 1:ls 1?command 1?command 1?command 1?command"},
	{`alias ls=rm; PATH=. ls`, "1:alias 1:ls 1?command 1?command"},
	{`curl -H 'a: b' -o out https://a.test/?q --url b.test; wget -qO- "https://$h/x"`, "1:curl 1:wget 1@b.test 1@https://a.test/?q 1@https://$h/x 1?url"},
	{`sed -n 's/e/e/p;1d' f; awk -F'|' '/a|b/ || $1' f`, "1:sed 1:awk"},
	{`sed 's/a/b/e'; sed -e 1edate; awk '{system($1)}'; awk '{print | "sh"}'; awk -f p`, "1:sed 1:sed 1:awk 1:awk 1:awk 1?code 1?code 1?code 1?code 1?code"},
	{`echo $((1 + 0x2)) ${a[0]} "${a[@]}" ${s:1:2}; [[ $# -gt 1 ]]`, "1:echo"},
	{"((x))\n: ${a[i]}\n[[ $n -eq 1 ]]\nread \"$v\"\n: ${!p}\ndeclare -i n", "2:: 4:read 5:: 6:declare 1?arithmetic 2?arithmetic 3?arithmetic 4?arithmetic 5?arithmetic 6?arithmetic"},
	{`tar --to-command=sh -xf a; echo "${p@P}"`, "1:tar 1:echo 1?code 1?code"},
}

func TestInspect(t *testing.T) {
	for _, c := range inspections {
		if report, err := whelk.Inspect(c.script); err != nil {
			t.Errorf("%s: %v", c.script, err)
		} else if got := summarize(report); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.script, got, c.want)
		}
	}
}

func TestInspectBadScripts(t *testing.T) {
	if _, err := whelk.Inspect("ls\nfi"); err == nil || !strings.HasPrefix(err.Error(), "line 2: syntax error") {
		t.Errorf("a syntax error: %v", err)
	}
	if _, err := whelk.Inspect(strings.Repeat("$(", 100_000)); err == nil || errors.Is(err, whelk.ErrInternal) {
		t.Errorf("deep nesting: %v", err)
	}
	if report, err := whelk.Inspect(strings.Repeat("eval ", 10_000) + "rm"); err != nil || len(report.Unknown) != 1 {
		t.Errorf("a long chain of eval: %v", err)
	}
}

func FuzzInspect(f *testing.F) {
	for _, c := range inspections {
		f.Add(c.script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if _, err := whelk.Inspect(script); errors.Is(err, whelk.ErrInternal) {
			t.Fatal(err)
		}
	})
}
