package whelk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/shell"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Result is the outcome of a run.
type Result struct {
	// Stdout and Stderr hold what was not streamed. They may be any bytes.
	Stdout, Stderr string
	// Status is the script's exit status, or 124 after the deadline and 126 after another limit.
	Status int
	// Limit names the limit that ended the run, if one did.
	Limit string
	// Truncated reports that output was lost to the output limit.
	Truncated bool
	// Unsupported lists the commands, flags and features that the script asked
	// for and whelk lacks, even if it hid the error.
	Unsupported []string
	// Denied lists what the rules refused, and what would allow it.
	Denied   []Refusal
	Duration time.Duration
	// PeakMemory is the most bytes that counted against the memory limit at once.
	PeakMemory int64
}

// RunOption configures one run.
type RunOption func(*run)

type run struct {
	script   shell.Script
	stdin    io.Reader
	outputs  [2]io.Writer
	captures [2]capture
	redacted [2]*policy.Stream
	writing  sync.Mutex // so that one writer can serve both outputs
	terminal [3]bool
	prompt   *Prompt
	err      error
	result   Result
}

// Stdin gives the script its input, which is otherwise empty. If the run ends
// while r blocks, that one call of Read is left to finish by itself.
func Stdin(r io.Reader) RunOption { return func(run *run) { run.stdin = r } }

// Stdout streams standard output to w, without a limit. The run waits for each write.
func Stdout(w io.Writer) RunOption { return func(run *run) { run.outputs[0] = w } }

// Stderr streams standard error to w, without a limit. The run waits for each write.
func Stderr(w io.Writer) RunOption { return func(run *run) { run.outputs[1] = w } }

// Terminal tells the script which of its three streams lead to a terminal.
func Terminal(stdin, stdout, stderr bool) RunOption {
	return func(run *run) { run.terminal = [3]bool{stdin, stdout, stderr} }
}

// Env sets an environment variable for this run only.
func Env(name, value string) RunOption {
	return func(run *run) {
		if !validVariable(name, value) {
			run.err = fmt.Errorf("invalid environment variable %q", name)
		}
		run.script.Env = append(run.script.Env, name+"="+value)
	}
}

// Dir sets the directory for this run only.
func Dir(dir string) RunOption { return func(run *run) { run.script.Dir = dir } }

// Args sets $0 and the positional parameters.
func Args(name string, args ...string) RunOption {
	return func(run *run) {
		if strings.Contains(name+strings.Join(args, ""), "\x00") {
			run.err = errors.New("an argument holds a NUL byte")
		}
		run.script.Name, run.script.Args = name, slices.Clone(args)
	}
}

// FromFile names the file that the script came from, for BASH_SOURCE and messages.
func FromFile(name string) RunOption { return func(run *run) { run.script.File = name } }

// FromStdin makes the shell read its script from standard input, line by line.
func FromStdin() RunOption { return func(run *run) { run.script.FromStdin = true } }

// ShellOptions turns on options of set -o or shopt, such as "errexit".
func ShellOptions(names ...string) RunOption {
	return func(run *run) {
		for _, name := range names {
			if !shell.IsOption(name) {
				run.err = fmt.Errorf("%s: invalid option name", name)
			}
		}
		run.script.Options = append(run.script.Options, names...)
	}
}

// Run runs a script and waits for it and its background jobs.
//
// A script that fails is a result, not an error. An error means that whelk could
// not finish: it matches [ErrLimit], [ErrInternal] or ctx's error, and the result
// then holds the output so far. The result is never nil.
func (s *Sandbox) Run(ctx context.Context, script string, options ...RunOption) (*Result, error) {
	r := &run{}
	for _, option := range options {
		option(r)
	}
	if r.err == nil {
		r.err = s.takeTurn(ctx)
	}
	if r.err != nil {
		r.result.Status = 2
		return &r.result, r.err
	}
	defer func() { <-s.turn }()
	if hook := s.config.scriptHook; hook != nil {
		var err error
		if script, err = r.transform(ctx, script, hook); err != nil {
			refusal := s.system.Refuse(0, &Refusal{Kind: "script", Rule: "the host's hook said: " + err.Error()})
			r.result = Result{Status: 126, Denied: s.system.Refusals()}
			return &r.result, errors.Join(refusal, err)
		}
	}
	r.script.Source, r.script.BaseEnv, r.script.BaseDir = script, s.config.env, s.config.dir

	start := time.Now()
	p := s.system.Boot(ctx)
	r.connect(p)
	if r.prompt != nil {
		defer r.prompt.attach(p, &r.script)()
	}
	status := s.shell.Run(p, &r.script)
	s.system.Drain()
	r.flush(&s.system)
	err := s.system.Halt()

	res := &r.result
	res.Status, res.Duration, res.PeakMemory = status, time.Since(start), s.system.Budget.Peak()
	res.Stdout, res.Stderr = tool.String(r.captures[0].data), tool.String(r.captures[1].data)
	res.Unsupported, res.Denied = s.system.Unsupported(), s.system.Refusals()
	if err != nil {
		res.Status, res.Truncated = proc.StatusOf(err), r.captures[0].cut || r.captures[1].cut
		if breach, ok := errors.AsType[*budget.Breach](err); ok {
			res.Limit = breach.Limit.String()
		}
	}
	return res, err
}

func (s *Sandbox) takeTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
	default:
		select {
		case s.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if s.shell == nil {
		<-s.turn
		return ErrClosed
	}
	return nil
}

// connect gives the first process its three streams.
func (r *run) connect(p *proc.Process) {
	if r.stdin != nil {
		p.SetFD(0, proc.OpenReader(r.stdin, r.terminal[0]))
	} else {
		p.SetFD(0, proc.Null.Open())
	}
	for i, w := range r.outputs {
		if w == nil {
			r.captures[i].budget, r.captures[i].other = p.Budget(), &r.captures[1-i]
			w = &r.captures[i]
		}
		if redactor := p.Sys.Output(); redactor != nil {
			r.redacted[i] = redactor.Stream(w)
			w = r.redacted[i]
		}
		p.SetFD(1+i, proc.OpenWriter(w, &r.writing, r.terminal[1+i]))
	}
}

// flush writes the output that redaction held back.
func (r *run) flush(system *proc.System) {
	masked := 0
	for _, stream := range r.redacted {
		if stream != nil {
			_ = stream.Flush() // a breach ends the run by itself, and a closed pipe wants no more
			masked += stream.Masked
		}
	}
	if masked > 0 && system.CountsRedactions() {
		system.Record(Event{Kind: "redaction", Masked: masked})
	}
}

// transform passes the script through the hook, which must see all of it.
func (r *run) transform(ctx context.Context, script string, hook func(context.Context, string) (string, error)) (string, error) {
	if r.script.FromStdin || r.prompt != nil {
		return "", errors.New("a script hook cannot see a script that is read line by line")
	}
	return hook(ctx, script)
}

// capture keeps one output, up to the limit that it shares with the other.
type capture struct {
	budget *budget.Budget
	other  *capture
	data   []byte
	cut    bool
}

func (c *capture) Write(b []byte) (int, error) {
	limit := c.budget.Limits[budget.Output]
	if room := limit - int64(len(c.data)+len(c.other.data)); limit > 0 && int64(len(b)) > room {
		c.data, c.cut = append(c.data, b[:room]...), true
		return int(room), c.budget.Exceed(budget.Output)
	}
	if len(b) > cap(c.data)-len(c.data) { // append alone grows large slices too timidly
		more := max(len(b), len(c.data))
		if !c.budget.Borrow(int64(more)) {
			return 0, c.budget.Exceed(budget.Memory)
		}
		c.data = slices.Grow(c.data, more)
	}
	c.data = append(c.data, b...)
	return len(b), nil
}
