package whelk

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/whelk-sh/whelk/internal/gitpatch"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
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

// RedactedPatch is [Sandbox.Patch] for someone who is not trusted, and also lists
// the files that changed. It leaves out those that a script may not read, and
// compares masked texts, so a part with a secret in it may not apply.
func (s *Sandbox) RedactedPatch(ctx context.Context, w io.Writer) (changes []vfs.Change, err error) {
	err = s.patch(ctx, w, func(patch gitpatch.Writer, name string, was, now *gitpatch.File) {
		change := vfs.Change{Path: s.Redact(name), Kind: vfs.Modified}
		switch {
		case was == now || was != nil && now != nil && was.Mode == now.Mode && bytes.Equal(was.Data, now.Data):
			return
		case was == nil:
			change.Kind = vfs.Added
		case now == nil:
			change.Kind = vfs.Deleted
		}
		changes = append(changes, change)
		path := ProjectDir + "/" + name
		if refusal := s.config.policy.CheckPath(path, policy.Read); refusal != nil {
			patch.Note(change.Path, "left out: "+s.Redact(refusal.Rule))
		} else if now != nil && now.Mode.IsRegular() && s.system.FS.Access(path, vfs.Read) != nil || was != nil && was.Mode&0o400 == 0 {
			patch.Note(change.Path, "left out: "+vfs.EACCES.Error())
		} else {
			if wasMasked, nowMasked := s.mask(was), s.mask(now); wasMasked || nowMasked {
				patch.Note(change.Path, "secrets are masked")
			}
			patch.Change(change.Path, was, now)
		}
	})
	return changes, err
}

// mask redacts a file, and reports whether that changed it.
func (s *Sandbox) mask(file *gitpatch.File) bool {
	if file == nil {
		return false
	}
	text, count := s.config.policy.Output().String(tool.String(file.Data))
	file.Data = tool.Bytes(text)
	return count > 0
}
