// Package cli is whelk's command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/vfs"
)

const statusUsage = 2

// app is one run of the command line.
type app struct {
	flags
	stdin, stdout, stderr *os.File
}

// Main runs the command line and returns the exit status.
func Main(args []string, stdin, stdout, stderr *os.File) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	if len(args) > 0 && args[0] == "inspect" {
		return a.inspect(args[1:])
	}
	set := a.flagSet()
	err := set.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		a.print(usage + set.FlagUsages())
		return 0
	case err != nil:
		return a.fail(fmt.Errorf("%w; see whelk --help", err))
	case a.version || len(args) == 1 && args[0] == "version":
		a.print("whelk " + version() + "\n")
		return 0
	case !a.command && set.Arg(0) == "session":
		return a.manageSessions(set.Args()[1:])
	case !a.command && (set.Arg(0) == "mcp" || set.Arg(0) == "serve"):
		return a.serve(set.Arg(0), set.Args()[1:])
	}
	status, err := a.run(set.Args())
	if err != nil {
		return a.fail(err)
	}
	return status
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

func (a *app) print(text string) { _, _ = a.stdout.WriteString(text) } // nowhere left to complain

func (a *app) notef(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		_, _ = fmt.Fprintf(a.stderr, "whelk: %s\n", escape.Visible(strings.ReplaceAll(line, "\t", " "))) // nowhere left to complain
	}
}

func (a *app) fail(err error) int {
	a.notef("%v", err)
	return statusUsage
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (a *app) run(args []string) (int, error) {
	script, options, err := a.script(args)
	if err != nil {
		return 0, err
	}
	interactive := !a.command && len(args) == 0 && isTerminal(a.stdin) && !a.json
	if interactive && !a.set.Changed("timeout") {
		a.timeout = 0
	}
	audit, err := a.openAudit()
	if err != nil {
		return 0, err
	}
	defer audit.close()
	sandbox, err := a.sandbox(audit.options()...)
	if err != nil {
		return 0, err
	}
	defer func() { _ = sandbox.Close() }() // only directory handles are open by now
	a.tuneCollector()
	status, ctx := 0, audit.ctx
	err = a.inSession(sandbox, func(sandbox *whelk.Sandbox, save func(note string) error) (err error) {
		if a.session != "" {
			var stop func()
			ctx, stop = outlastSignals(ctx, interactive)
			defer stop()
		}
		resume, err := a.resumeOptions(sandbox)
		if err == nil {
			status, err = a.execute(ctx, sandbox, script, interactive, append(options, resume...), save)
		}
		return err
	})
	return status, err
}

// execute runs the script, saves what it did and reports how it ended.
func (a *app) execute(ctx context.Context, sandbox *whelk.Sandbox, script string, interactive bool, options []whelk.RunOption, save func(note string) error) (_ int, err error) {
	options = append(options, whelk.Stdin(a.stdin), whelk.ShellOptions(a.shellOptions()...))
	out := &batchedOutput{stdout: a.stdout, stderr: a.stderr, direct: isTerminal(a.stdout)}
	if !a.json {
		options = append(options, whelk.Stdout(out), whelk.Stderr(errorOutput{out}), whelk.Terminal(isTerminal(a.stdin), out.direct, isTerminal(a.stderr)))
	}
	var res *whelk.Result
	if interactive {
		res, err = a.converse(ctx, sandbox, options)
	} else {
		stop := a.watchdog()
		res, err = sandbox.Run(ctx, script, options...)
		stop() // a save may take longer
	}
	unsaved := save(script)
	defer a.watchdog()()
	if err := out.flush(); errors.Is(err, syscall.EPIPE) {
		res.Status = 128 + int(syscall.SIGPIPE)
	} else if err != nil {
		a.notef("write error: %v", err)
		res.Status = 1
	}
	if unsaved != nil {
		return 0, unsaved
	} else if err != nil && !errors.Is(err, whelk.ErrLimit) && !errors.Is(err, whelk.ErrInternal) {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return res.Status, a.report(sandbox, res, err)
}

// script returns the script that the operands name, and the options that say where it came from.
func (a *app) script(args []string) (string, []whelk.RunOption, error) {
	switch {
	case a.command && len(args) == 0:
		return "", nil, errors.New("-c needs a script")
	case a.command && len(args) == 1:
		return args[0], nil, nil
	case a.command:
		return args[0], []whelk.RunOption{whelk.Args(args[1], args[2:]...)}, nil
	case len(args) == 0:
		return "", []whelk.RunOption{whelk.FromStdin()}, nil
	case args[0] == "-":
		return "", []whelk.RunOption{whelk.FromStdin(), whelk.Args("bash", args[1:]...)}, nil
	}
	const maxScript = 256 << 20
	f, err := os.Open(args[0])
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(f, maxScript+1)); err != nil {
		return "", nil, err
	} else if text.Len() > maxScript {
		return "", nil, fmt.Errorf("%s: a script cannot be larger than %s", args[0], budget.Memory.Format(maxScript))
	}
	name := a.pathInside(args[0])
	return text.String(), []whelk.RunOption{whelk.FromFile(name), whelk.Args(name, args[1:]...)}, nil
}

// pathInside returns the name under which a script finds its own file, so that
// $(dirname "$0") works. It never gives away the host's directories.
func (a *app) pathInside(hostPath string) string {
	root, rootErr := filepath.Abs(a.root)
	file, fileErr := filepath.Abs(hostPath)
	relative, err := filepath.Rel(root, file)
	switch {
	case errors.Join(rootErr, fileErr, err) != nil || a.noMount || !filepath.IsLocal(relative):
		return filepath.Base(hostPath)
	case a.root == "." && a.cwd == "" && filepath.IsLocal(hostPath):
		return filepath.ToSlash(hostPath)
	}
	return whelk.ProjectDir + "/" + filepath.ToSlash(relative)
}

// tuneCollector trades memory for speed, but keeps the process near the script's ceiling.
func (a *app) tuneCollector() {
	debug.SetGCPercent(400)
	if a.memory > 0 {
		debug.SetMemoryLimit(int64(a.memory) + int64(a.memory)/4 + 32<<20)
	}
}

// watchdog ends the process soon after the deadline if the run cannot end,
// because nobody reads its output. It returns what calls that off.
func (a *app) watchdog() (stop func() bool) {
	if a.timeout <= 0 {
		return func() bool { return false }
	}
	return time.AfterFunc(a.timeout+time.Second, func() {
		time.AfterFunc(time.Second, func() { os.Exit(124) }) // standard error may be stuck too
		a.notef("%v", &budget.Breach{Limit: budget.Timeout, Value: int64(a.timeout)})
		os.Exit(124)
	}).Stop
}

// report tells how the run ended. cut is what cut it short, if anything did.
func (a *app) report(sandbox *whelk.Sandbox, res *whelk.Result, cut error) error {
	if internal, ok := errors.AsType[*budget.InternalError](cut); ok && os.Getenv("WHELK_DEBUG") != "" {
		a.notef("%v\n%s", internal.Value, internal.Stack)
	}
	if a.json {
		if cut != nil {
			res.Stderr += "whelk: " + cut.Error() + "\n"
		}
		return writeResult(a.stdout, res, relativeChanges(sandbox.Changes()))
	}
	if cut != nil {
		a.notef("%v", cut)
	}
	if a.quiet || a.session != "" {
		return nil
	}
	if changes := relativeChanges(sandbox.Changes()); len(changes) > 0 {
		more := ""
		if len(changes) > 1 {
			more = fmt.Sprintf(" and %d more", len(changes)-1)
		}
		a.notef("changes to %q%s were not saved; use --session NAME to keep them, or --allow-write to write them to the host", changes[0].Path, more)
	}
	return nil
}

func relativeChanges(changes []vfs.Change) []vfs.Change {
	for i := range changes {
		changes[i].Path = strings.TrimPrefix(changes[i].Path, whelk.ProjectDir+"/")
	}
	return changes
}
