package whelk

import (
	"cmp"
	"context"
	"io"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Do runs a command with no more rights than a script has, and returns its
// error or what cut it short. Permissions, limits, the policy and the audit
// stream all apply, which makes it the way to read and write files for someone
// who is not trusted. The command starts in the starting directory, with no
// input. Both its outputs go to w, masked as the policy says.
func (s *Sandbox) Do(ctx context.Context, w io.Writer, command Command) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	p := s.system.Boot(ctx)
	p.Dir, p.Env = s.config.dir, proc.EnvList(s.config.env)
	s.runtime.Reset(p)
	r := &run{outputs: [2]io.Writer{w, w}}
	r.connect(p)
	var failure error
	spec := &tool.Spec{Name: "whelk", Syntax: tool.Opaque, Run: func(c *tool.Call) error {
		failure = c.Guard(func() error { return command.run(c) })
		return nil
	}}
	p.Run(func() int { return spec.Main(p, nil) })
	s.system.Drain()
	r.flush(&s.system)
	s.system.Refusals() // they are not the next run's
	return cmp.Or(s.system.Halt(), failure)
}

// Redact masks text as the policy masks a script's output.
func (s *Sandbox) Redact(text string) string {
	text, _ = s.config.policy.Output().String(text)
	return text
}
