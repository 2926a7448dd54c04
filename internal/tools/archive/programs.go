package archive

import (
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// startProgram starts argv between two files, whose references it takes.
func startProgram(c *tool.Call, stdin, stdout *proc.File, argv ...string) *proc.Process {
	child := c.Fork()
	child.SetFD(0, stdin)
	child.SetFD(1, stdout)
	child.Start(func() int {
		status, err := child.Load(argv)
		if err != nil {
			_, _ = child.FD(2).Write(child, []byte(c.Spec.Name+": "+argv[0]+": "+err.Error()+"\n")) // nowhere left to complain
		}
		return status
	})
	return child
}

// waitFor returns the status of a started program.
func waitFor(c *tool.Call, child *proc.Process) int {
	status, _ := c.Wait(child) // it fails only if c is stopped
	c.Check()
	return status
}
