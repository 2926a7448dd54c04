package grep

import (
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// open opens a target. What may keep the reader waiting is read in turn, so
// that its matches appear as they come.
func open(out *output, path string) (*tool.Input, error) {
	if path == "-" {
		out.takeTurn()
	}
	in, err := out.c.Open(path)
	if err != nil {
		return nil, err
	}
	if in.File().Stored() == nil {
		out.takeTurn()
	}
	in.Detached = out.turn != nil
	return in, nil
}

// filter is a program whose output is searched in place of a file.
type filter struct {
	*tool.Input
	c     *tool.Call
	child *proc.Process
	err   error // why it did not start
}

// startFilter runs argv, with stdin as its input unless that is nil.
func startFilter(out *output, argv []string, stdin *proc.File) *filter {
	out.takeTurn()
	c := out.c
	r, w := c.Pipe()
	f := &filter{Input: c.NewInput(r), c: c, child: c.Fork()}
	if f.child.SetFD(1, w); stdin != nil {
		f.child.SetFD(0, stdin.Dup())
	}
	f.child.Start(func() (status int) {
		if status, f.err = f.child.Load(argv); f.err != nil {
			return 127
		}
		return status
	})
	return f
}

// wait ends the filter and returns its status. Being cut short is no failure.
func (f *filter) wait() int {
	f.Close()
	status, _ := f.c.Wait(f.child) // the caller sees for itself that it was stopped
	if status == 128+int(proc.SIGPIPE) {
		return 0
	}
	return status
}
