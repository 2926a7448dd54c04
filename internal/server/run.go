package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/result"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/vfs"
)

const maxForks = 8

type runInput struct {
	Script string `json:"script" jsonschema:"the bash script"`
	Stdin  string `json:"stdin,omitempty" jsonschema:"its standard input, which is otherwise empty"`
}

type runOutput struct {
	result.Run
	StdoutFile string `json:"stdoutFile,omitempty" jsonschema:"the file in the sandbox that holds all of an output that was cut"`
	StderrFile string `json:"stderrFile,omitempty" jsonschema:"the file in the sandbox that holds all of an output that was cut"`
	Snapshot   string `json:"snapshot" jsonschema:"the snapshot of the state after the script"`
}

func run(c *call, in runInput) (runOutput, error) { return runWith(c, in) }

func runWith(c *call, in runInput, options ...whelk.RunOption) (runOutput, error) {
	if in.Stdin != "" {
		options = append(options, whelk.Stdin(strings.NewReader(in.Stdin)))
	}
	return inSandbox(c, func(open *session.Session, sandbox *whelk.Sandbox) (runOutput, error) {
		out, err := c.execute(sandbox, in.Script, c.shown, options...)
		if err != nil && c.ctx.Err() == nil {
			return out, err
		}
		head, saveErr := c.save(open, in.Script) // as after ^C, what a cancelled script did stays
		out.Snapshot = strconv.Itoa(head.ID)
		return out, errors.Join(saveErr, err)
	})
}

// execute runs a script. Its own limits are part of the result, and the server's are errors.
func (c *call) execute(sandbox *whelk.Sandbox, script string, shown int, options ...whelk.RunOption) (out runOutput, err error) {
	c.metrics.runs.Add(1)
	res, cut := sandbox.Run(c.ctx, script, options...)
	switch {
	case c.outOfMemory(cut):
		return out, cut
	case errors.Is(cut, whelk.ErrInternal):
		c.Log.Error("a run met a fault", "session", c.key.Name, "error", c.Template.Redact(cut.Error()))
	case errors.Is(cut, whelk.ErrLimit):
		c.metrics.stoppedRuns.Add(1)
	case cut != nil:
		return out, cut
	}
	if shown > 0 {
		res.Truncated = res.Truncated || max(len(res.Stdout), len(res.Stderr)) > shown
		res.Stdout, out.StdoutFile = c.abridge(sandbox, res.Stdout, "stdout", shown)
		res.Stderr, out.StderrFile = c.abridge(sandbox, res.Stderr, "stderr", shown)
	}
	if cut != nil {
		res.Stderr += "whelk: " + c.Template.Redact(cut.Error()) + "\n"
	}
	if !c.borrowToSend(res.Stdout) || !c.borrowToSend(res.Stderr) {
		return out, errNoMemory
	}
	out.Run = result.Of(res)
	return out, nil
}

type speculateInput struct {
	Scripts  []string `json:"scripts" jsonschema:"1 to 8 bash scripts, each of which gets its own copy of the files and the shell"`
	KeepNone bool     `json:"keep_none,omitempty" jsonschema:"leave the session as it was, whatever the results"`
}

type speculateOutput struct {
	Results  []runOutput `json:"results" jsonschema:"in the order of the scripts; restoring one's snapshot keeps it"`
	Kept     *int        `json:"kept,omitempty" jsonschema:"the index, from 0, of the result that was kept, if one was"`
	Snapshot string      `json:"snapshot" jsonschema:"the snapshot that the session is now at"`
}

func speculate(c *call, in speculateInput) (speculateOutput, error) {
	if len(in.Scripts) == 0 || len(in.Scripts) > maxForks {
		return speculateOutput{}, problemf(http.StatusBadRequest, "there are %d scripts; want 1 to %d", len(in.Scripts), maxForks)
	}
	if c.writesThrough() {
		return speculateOutput{}, problemf(http.StatusConflict, "writes reach the host here, so forks would not be separate")
	}
	return inSandbox(c, func(open *session.Session, sandbox *whelk.Sandbox) (out speculateOutput, err error) {
		out.Results = make([]runOutput, len(in.Scripts))
		branches, errs := make([]session.Branch, len(in.Scripts)), make([]error, len(in.Scripts))
		var group sync.WaitGroup
		for i, script := range in.Scripts {
			branches[i].Note = c.Template.Redact(script)
			group.Go(func() {
				out.Results[i], branches[i].State, errs[i] = c.onFork(sandbox, script, c.shown/len(in.Scripts))
			})
		}
		group.Wait()
		if err := errors.Join(append(errs, context.Cause(c.ctx))...); err != nil {
			return out, err
		}
		keep := slices.IndexFunc(out.Results, func(r runOutput) bool { return r.ExitCode == 0 && !in.KeepNone })
		if keep >= 0 {
			out.Kept = &keep
		}
		ids, err := open.SaveBranches(c.ctx, branches, keep)
		for i, id := range ids {
			out.Results[i].Snapshot = strconv.Itoa(id)
		}
		out.Snapshot = strconv.Itoa(open.Info().Head.ID)
		return out, err
	})
}

func (c *call) onFork(sandbox *whelk.Sandbox, script string, shown int) (out runOutput, state *whelk.Snapshot, err error) {
	fork, err := sandbox.Fork()
	if err != nil {
		return out, nil, err
	}
	if out, err = c.execute(fork, script, shown); err == nil {
		state, err = fork.Snapshot()
	}
	return out, state, errors.Join(err, fork.Close())
}

func (s *Server) writesThrough() bool {
	return slices.ContainsFunc(s.Template.FS().Mounts(), func(m vfs.Mount) bool { return m.Mode == vfs.WriteThrough })
}
