package shell

import (
	"strconv"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// coprocess is the shell's side of its latest coprocess.
type coprocess struct {
	name    string
	process *proc.Process
	ends    map[int]*proc.File
}

// closeIn closes those of the descriptors that p still has.
func (co *coprocess) closeIn(p *proc.Process) {
	if co == nil {
		return
	}
	for fd, f := range co.ends {
		if p.FD(fd) == f {
			p.SetFD(fd, nil)
		}
	}
}

// endCoprocess forgets the coprocess if it is the one that ended.
func (sh *Shell) endCoprocess(ended *proc.Process) {
	if co := sh.coprocess; co != nil && co.process == ended {
		co.closeIn(sh.p)
		sh.unset(sh.intern(co.name))
		sh.unset(sh.intern(co.name + "_PID"))
		sh.coprocess = nil
	}
}

func (c *compiler) coproc(stmt *syntax.Stmt, cmd *syntax.Coproc) command {
	body := c.stmt(cmd.Body)
	return func(sh *Shell) {
		if sh.line = stmt.Line; !syntax.IsName(cmd.Name) {
			sh.warnf("`%s': not a valid identifier", cmd.Name)
			sh.finish(1)
			return
		}
		p := sh.detach()
		sh.coprocess.closeIn(p)
		fromChild, childOutput := p.Pipe()
		childInput, toChild := p.Pipe()
		p.SetFD(0, childInput)
		p.SetFD(1, childOutput)
		j := sh.spawn(p, body, cmd.Body)
		j.item = &syntax.AndOr{Pipelines: []*syntax.Pipeline{{Stages: []*syntax.Stmt{stmt}}}}
		sh.coprocess = &coprocess{cmd.Name, p, map[int]*proc.File{}}
		var fds []string
		for _, f := range []*proc.File{fromChild, toChild} {
			fd := sh.highFD()
			sh.p.SetFD(fd, f)
			sh.coprocess.ends[fd] = f
			fds = append(fds, strconv.Itoa(fd))
		}
		sh.setList(sh.intern(cmd.Name), fds)
		sh.setNumber(sh.intern(cmd.Name+"_PID"), int64(p.PID))
		sh.status = 0
	}
}
