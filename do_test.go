package whelk_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk"
)

func TestDoHasAScriptsRights(t *testing.T) {
	rules := whelk.Policy{BlockedPaths: []string{"private"}, BlockedCommands: []string{"rm"}, RedactOutputPatterns: []string{`pin-\d+`}}
	sh := sandbox(t, whelk.WithPolicy(rules), whelk.WithFile("private/a", "x"), whelk.WithFile("note", "my pin-1234"))
	var out strings.Builder
	do := func(f func(*whelk.Call) error) error {
		return sh.Do(t.Context(), &out, func(_ context.Context, call *whelk.Call) error { return f(call) })
	}
	if err := do(func(c *whelk.Call) error { return c.CopyFile(c.Stdout, "note") }); err != nil || out.String() != "my [REDACTED]" {
		t.Errorf("got %q, %v", &out, err)
	}
	for name, f := range map[string]func(*whelk.Call) error{
		"read":  func(c *whelk.Call) error { return c.CopyFile(c.Stdout, "private/a") },
		"list":  func(c *whelk.Call) error { _, err := c.ReadDir("private"); return err },
		"mkdir": func(c *whelk.Call) error { return c.MkdirAll("/etc/new/dir") },
	} {
		if err := do(f); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_ = do(func(c *whelk.Call) error { _, err := c.Exec("rm", "note"); return err }) // the file tells
	if err := do(func(*whelk.Call) error { panic("oops") }); !errors.Is(err, whelk.ErrInternal) {
		t.Errorf("a panic gave %v", err)
	}
	if res := must(sh.Run(t.Context(), `test -f note`)); res.Status != 0 || len(res.Denied) > 0 {
		t.Errorf("afterwards: %+v", res)
	}
}
