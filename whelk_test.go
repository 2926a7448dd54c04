package whelk_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

func sandbox(t testing.TB, options ...whelk.Option) *whelk.Sandbox {
	t.Helper()
	sh, err := whelk.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := sh.Close(); err != nil {
			t.Error(err)
		}
	})
	return sh
}

// expect runs a script that must finish with that output.
func expect(t *testing.T, sh *whelk.Sandbox, script, stdout string, options ...whelk.RunOption) *whelk.Result {
	t.Helper()
	res, err := sh.Run(t.Context(), script, options...)
	if err != nil || res.Stdout != stdout {
		t.Errorf("%s\ngot %q, want %q; stderr %q, error %v", script, res.Stdout, stdout, res.Stderr, err)
	}
	return res
}

func TestStateCarriesOver(t *testing.T) {
	sh := sandbox(t)
	expect(t, sh, `cd /tmp; v=1; a=(x y); f() { echo f; }; umask 077; set -eu; trap 'echo bye' EXIT; exec >log; exit 3`, "")
	expect(t, sh, `false; echo $nope$PWD $v ${a[1]} $(f) $(umask) $(<log); trap`, "/tmp 1 y f 0077 bye\n")
}

func TestPerRunSettingsDoNotLast(t *testing.T) {
	sh := sandbox(t, whelk.WithEnv("V", "base"))
	expect(t, sh, `echo $V $PWD $0 $1; printenv V; cd /usr`, "once /tmp name arg\nonce\n", whelk.Env("V", "once"), whelk.Dir("/tmp"), whelk.Args("name", "arg"))
	expect(t, sh, `echo $V $PWD $(pwd) $(pwd -P) $#`, "base"+strings.Repeat(" "+whelk.ProjectDir, 3)+" 0\n")
	if res := expect(t, sh, `echo no`, "", whelk.Dir("/none")); res.Status == 0 || !strings.Contains(res.Stderr, "/none") {
		t.Errorf("a missing directory gave %+v", res)
	}
}

func TestBadInput(t *testing.T) {
	for _, c := range []struct {
		script, message, unsupported string
		status                       int
	}{
		{"true\n  if; then", "line 2: syntax error near unexpected token `;' (column 5)", "", 2},
		{"[[ -z ]]", "line 1: unexpected argument", "", 2},
		{"echo a\r\necho b\r\n", "CRLF", "", 2},
		{"\ufeffecho a\n", "byte-order mark", "", 2},
		{"frobnicate", "frobnicate: command not found", "frobnicate", 127},
		{"ls --frob 2>/dev/null", "", "ls --frob", 2},
		{"echo x | xargs frob 2>/dev/null", "", "frob", 127},
		{"cat </dev/tcp/localhost/1", "not supported", "redirection to /dev/tcp", 1},
	} {
		res := expect(t, sandbox(t), c.script, "")
		if res.Status != c.status || !strings.Contains(res.Stderr, c.message) || strings.Join(res.Unsupported, ",") != c.unsupported {
			t.Errorf("%q gave %+v", c.script, res)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, option := range map[string]whelk.Option{
		"unknown limit":        whelk.WithLimit("speed", 1),
		"negative":             whelk.WithMemory(-1),
		"environment variable": whelk.WithEnv("A=B", ""),
		"command name":         whelk.WithCommand("a/b", "", nil),
		"no such file":         whelk.WithMount(filepath.Join(t.TempDir(), "none"), "/m", vfs.MountOptions{}),
	} {
		if _, err := whelk.New(option); err == nil || !strings.Contains(strings.ToLower(err.Error()), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestMountLeavesHostUnchanged(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("host\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	sh := sandbox(t, whelk.WithMount(dir, whelk.ProjectDir, vfs.MountOptions{}))
	expect(t, sh, `echo more >>a; mv a b; cat b`, "host\nmore\n")
	entries, _ := os.ReadDir(dir)
	if data, _ := os.ReadFile(filepath.Join(dir, "a")); string(data) != "host\n" || len(entries) != 1 {
		t.Errorf("the host has %v, and a holds %q", entries, data)
	}
	want := []vfs.Change{{Path: whelk.ProjectDir + "/a", Kind: vfs.Deleted}, {Path: whelk.ProjectDir + "/b", Kind: vfs.Added}}
	if got := sh.Changes(); !slices.Equal(got, want) {
		t.Errorf("changes are %v", got)
	}
}

func TestLazyFileLoadsOnUse(t *testing.T) {
	loads := 0
	sh := sandbox(t, whelk.WithLazyFile("big", func() ([]byte, error) {
		loads++
		return []byte("data\n"), nil
	}))
	if expect(t, sh, `echo *`, "big\n"); loads != 0 {
		t.Errorf("listing loaded the file")
	}
	if expect(t, sh, `cat big big`, "data\ndata\n"); loads != 1 {
		t.Errorf("loaded %d times", loads)
	}
}

func TestOutputStreamsBeforeInputEnds(t *testing.T) {
	inR, inW := io.Pipe()
	outR, outW := io.Pipe()
	go func() {
		_, _ = io.WriteString(inW, "a\n")
		_, _ = outR.Read(make([]byte, 8)) // the input ends only once this has come
		_ = inW.Close()
	}()
	expect(t, sandbox(t), `cat | sed s/a/b/`, "", whelk.Stdin(inR), whelk.Stdout(outW))
}

func TestCancellationWakesEveryWait(t *testing.T) {
	blocked, w := io.Pipe()
	defer func() { _ = w.Close() }()
	sh := sandbox(t, whelk.WithCommand("hold", "", func(ctx context.Context, _ *whelk.Call) error {
		<-ctx.Done()
		return nil
	}))
	for _, script := range []string{`read`, `sleep 99`, `mkfifo p; cat p`, `sleep 99 &`, `v=$(sleep 99 &)`, `hold | cat`, `yes | sleep 99`, `trap 'sleep 99' EXIT`} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if res, err := sh.Run(ctx, script, whelk.Stdin(blocked)); !errors.Is(err, context.DeadlineExceeded) || res.Status != 124 {
			t.Errorf("%s: got %v", script, err)
		}
		cancel()
		expect(t, sh, `echo alive`, "alive\n")
	}
}

func TestCommands(t *testing.T) {
	sh := sandbox(t, whelk.WithMemory(1<<20),
		whelk.WithCommand("try", "", func(_ context.Context, call *whelk.Call) error {
			switch call.Args[0] {
			case "status":
				return whelk.ExitStatus(7)
			case "hoard":
				return call.Charge(2 << 20)
			case "panic":
				panic("/host/path")
			case "files":
				data, err := call.ReadFile("in")
				return errors.Join(err, call.WriteFile("out", append(data, call.Getenv("V")...)))
			case "exec":
				_, err := call.Exec("wc", "-c")
				return err
			}
			return errors.New("no such thing")
		}))
	expect(t, sh, `try status; echo $?; try x 2>&1; echo in >in; V=v try files; cat out; echo abc | try exec; command -v try`,
		"7\ntry: no such thing\nin\nv4\n/usr/bin/try\n")
	if res, err := sh.Run(t.Context(), `try hoard || echo caught`); !errors.Is(err, whelk.ErrLimit) || res.Stdout != "" {
		t.Errorf("got %+v, %v", res, err)
	}
	if _, err := sh.Run(t.Context(), `try panic & wait`); !errors.Is(err, whelk.ErrInternal) || strings.Contains(err.Error(), "/host") {
		t.Errorf("got %v", err)
	}
	expect(t, sh, `echo alive`, "alive\n")
}

func TestConcurrentRunsTakeTurns(t *testing.T) {
	sh := sandbox(t)
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			expect(t, sh, `old=$n; echo $ID | cat; n=$((old + 1))`, fmt.Sprintln(i), whelk.Env("ID", fmt.Sprint(i)))
			if err := sh.WriteFile(fmt.Sprint("d/", i), nil, 0o644); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	expect(t, sh, `echo $n; ls d | wc -l`, "20\n20\n")
}

func TestForksShareNothingMutable(t *testing.T) {
	parent := sandbox(t)
	expect(t, parent, `a=(0); declare -A m=([k]=0); s=; s+=0; echo 0 >f; step() { eval "own$1=$1"; fresh=$1; a+=($1); m[k]+=$1; s+=$1; echo $1 >>f; }`, "")
	sandboxes := []*whelk.Sandbox{parent}
	for range 8 {
		sandboxes = append(sandboxes, must(parent.Fork()))
	}
	var group sync.WaitGroup
	for i, sh := range sandboxes {
		group.Go(func() {
			expect(t, sh, fmt.Sprintf(`pad%d=; step %[1]d; echo ${a[@]} ${m[k]} $s $(<f) ${!own*} $fresh`, i), fmt.Sprintf("0 %d 0%[1]d 0%[1]d 0 %[1]d own%[1]d %[1]d\n", i))
		})
	}
	group.Wait()
}

func TestClosed(t *testing.T) {
	sh := sandbox(t)
	if err := sh.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := sh.Run(t.Context(), `:`); !errors.Is(err, whelk.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestPrompt(t *testing.T) {
	lines := []string{"set -u; echo $nope", "fi", "for i in 1", "do echo $i; done", "sleep 99", "echo $?", "exit 4"}
	interrupts := make(chan struct{})
	var prompts string
	res := expect(t, sandbox(t, whelk.WithCommand("sleep", "", func(ctx context.Context, _ *whelk.Call) error {
		interrupts <- struct{}{}
		<-ctx.Done()
		return nil
	})), "", "1\n130\n", whelk.Interactive(whelk.Prompt{Interrupts: interrupts, ReadLine: func(prompt string, _ io.Reader) (line string, _ error) {
		prompts += prompt[len(prompt)-2:]
		line, lines = lines[0], lines[1:]
		return line, nil
	}}))
	if res.Status != 4 || prompts != "$ $ $ > $ $ $ " {
		t.Errorf("status %d after prompts %q", res.Status, prompts)
	}
}
