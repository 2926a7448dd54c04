package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// job is a child that runs in the background.
type job struct {
	id      int
	process *proc.Process
	item    *syntax.AndOr
	code    *commandLine // that item keeps alive
	// hidden jobs can be waited for by process id, but are not listed: process
	// substitutions, and jobs whose end has been reported.
	hidden bool
	order  atomic.Uint64 // when it ended, relative to other jobs
}

const jobCost = 512

func jobsSize(jobs []*job) int {
	total := jobCost * len(jobs)
	var last *commandLine
	for _, j := range jobs {
		if j.code != nil && j.code != last {
			total, last = total+j.code.size(), j.code
		}
	}
	return total
}

// maxEndedJobs is how many statuses of ended jobs a shell remembers at least.
const maxEndedJobs = 4096

func (j *job) done() bool {
	select {
	case <-j.process.Exited():
		return true
	default:
		return false
	}
}

func (sh *Shell) startJob(item *syntax.AndOr, run command) {
	if sh.watchful && (!sh.announceStages(item.Pipelines[0].Stages) || sh.opts[optNoExec]) {
		return
	}
	sh.p.Check()
	p := sh.detach()
	if !sh.opts[optMonitor] {
		if p.FD(0) == sh.stdin {
			p.SetFD(0, proc.Null.Open())
		}
		p.Handle(proc.SIGINT, proc.Ignore)
		p.Handle(proc.SIGQUIT, proc.Ignore)
	}
	tail := soleStmt(item)
	if tail == nil || len(tail.Redirs) == 0 { // only the job's own redirections may use them
		sh.coprocess.closeIn(p)
	}
	sh.spawn(p, run, tail).item = item
	sh.setStatus(0)
}

// detach returns the process for a job.
func (sh *Shell) detach() *proc.Process {
	sh.heap.Alloc(jobCost)
	return sh.p.Detach()
}

// spawn runs body in a subshell in the detached process p. It never unwinds.
func (sh *Shell) spawn(p *proc.Process, body command, tail *syntax.Stmt) *job {
	child := sh.concurrentSubshell(p)
	child.tail = tail
	if tail != nil {
		if _, simple := tail.Cmd.(*syntax.Simple); simple {
			child.silenceStage()
		}
	}
	if sh.ended == nil {
		sh.ended = make(chan struct{}, 1)
	}
	sh.symbols.outlive(p.Sys)
	j, ended, parent, pin := &job{id: 1, process: p, code: sh.code}, sh.ended, sh.p, child.rt.pinned.add(child)
	rt := sh.rt
	p.OnExit = func() {
		rt.pinned.remove(p.Sys, pin)
		j.order.Store(uint64(newGeneration()))
		parent.Signal(proc.SIGCHLD)
		select {
		case ended <- struct{}{}:
		default:
		}
	}
	p.Start(func() int { return child.live(body) })
	if len(sh.jobs) >= 2*maxEndedJobs {
		old := slices.DeleteFunc(sh.jobs[:maxEndedJobs], (*job).done)
		sh.jobs = append(old, sh.jobs[maxEndedJobs:]...)
	}
	for _, other := range slices.Backward(sh.jobs) {
		if !other.hidden {
			j.id = other.id + 1
			break
		}
	}
	sh.jobs, sh.lastJob = append(sh.jobs, j), p.PID
	return j
}

func listed(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.hidden })
}

func (sh *Shell) jobOf(pid int) *job {
	sh.p.Check()
	for _, j := range slices.Backward(sh.jobs) {
		if j.process.PID == pid {
			return j
		}
	}
	return nil
}

// findJob returns the job that %spec names, or nil after a message.
func (sh *Shell) findJob(jobs []*job, spec string) *job {
	sh.p.Check()
	name := strings.TrimPrefix(spec, "%")
	jobs = listed(jobs)
	for i, j := range slices.Backward(jobs) {
		var match bool
		switch {
		case name == "" || name == "%" || name == "+":
			match = true
		case name == "-":
			match = i == max(len(jobs)-2, 0)
		case isDigits(name):
			match = name == strconv.Itoa(j.id)
		case name[0] == '?':
			match = strings.Contains(syntax.PrintAndOr(j.item), name[1:])
		default:
			match = strings.HasPrefix(syntax.PrintAndOr(j.item), name)
		}
		if match {
			return j
		}
	}
	sh.failf("%s: no such job", spec)
	return nil
}

// await waits for a channel. It returns the status for a trapped signal that came first, or 0.
func (sh *Shell) await(event <-chan struct{}) int {
	for {
		if signal := sh.p.Pending(); signal != 0 && signal != proc.SIGCHLD && sh.running == 0 {
			return 128 + int(signal)
		}
		select {
		case <-event:
			return 0
		case <-sh.p.Signalled():
		case <-sh.p.Done():
			sh.p.Check()
		}
	}
}

func builtinWait(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "fnp:")
	if !ok {
		return 2
	}
	if f.has('p') {
		if !syntax.IsName(f.value('p')) {
			return sh.failf("`%s': not a valid identifier", f.value('p'))
		}
		sh.unset(sh.intern(f.value('p')))
	}
	if len(args) == 0 && !f.has('n') {
		return sh.waitForAll()
	}
	var targets []*job
	for _, arg := range args {
		var j *job
		if j, status = sh.waitTarget(arg); j != nil {
			targets = append(targets, j)
		}
	}
	if f.has('n') {
		if len(args) == 0 {
			targets = listed(sh.jobs)
		}
		if targets, status = sh.firstToEnd(targets); targets == nil {
			return status
		}
	}
	lastIsJob := status == 0
	for _, j := range targets {
		if interrupted := sh.await(j.process.Exited()); interrupted != 0 {
			return interrupted
		}
		if sh.retire(j); lastIsJob {
			status = j.process.Status()
		}
		if f.has('p') {
			sh.setNumber(sh.intern(f.value('p')), int64(j.process.PID))
		}
	}
	return status
}

// retire takes an ended job off the list. Subshells may be reading the old entry.
func (sh *Shell) retire(j *job) {
	sh.endCoprocess(j.process)
	for i, other := range slices.Backward(sh.jobs) {
		if other == j {
			sh.jobs[i] = &job{process: j.process, hidden: true}
			return
		}
	}
}

func (sh *Shell) waitForAll() int {
	for _, j := range sh.jobs {
		if j.hidden && j.process.PID != sh.lastJob {
			continue
		}
		if interrupted := sh.await(j.process.Exited()); interrupted != 0 {
			return interrupted
		}
		sh.endCoprocess(j.process)
	}
	sh.jobs = nil
	return 0
}

func (sh *Shell) waitTarget(arg string) (*job, int) {
	if strings.HasPrefix(arg, "%") {
		j := sh.findJob(sh.jobs, arg)
		return j, 127 * statusOf(j != nil)
	}
	pid, err := strconv.Atoi(arg)
	if err != nil || pid < 0 {
		return nil, sh.failf("`%s': not a pid or valid job spec", arg)
	}
	j := sh.jobOf(pid)
	if j == nil {
		sh.failf("pid %d is not a child of this shell", pid)
		return nil, 127
	}
	return j, 0
}

// firstToEnd returns that one of the jobs, or nil and the status for wait -n.
func (sh *Shell) firstToEnd(jobs []*job) ([]*job, int) {
	for len(jobs) > 0 {
		var first *job
		for _, j := range jobs {
			if order := j.order.Load(); order != 0 && (first == nil || order < first.order.Load()) {
				first = j
			}
		}
		if first != nil {
			return []*job{first}, 0
		}
		if interrupted := sh.await(sh.ended); interrupted != 0 {
			return nil, interrupted
		}
	}
	return nil, 127
}

func builtinJobs(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "lnprs")
	if !ok {
		return 2
	}
	all, own := listed(sh.jobs), len(sh.jobs) > 0
	if !own {
		all = listed(sh.shownJobs)
	}
	shown := all
	if len(args) > 0 {
		shown = nil
	}
	for _, spec := range args {
		if j := sh.findJob(all, spec); j != nil {
			shown = append(shown, j)
		} else {
			status = 1
		}
	}
	for _, j := range shown {
		done := j.done()
		switch {
		case f.has('s') || done && f.has('r'):
		case f.has('p'):
			sh.printf("%d\n", j.process.PID)
		default:
			sh.print(j.describe(len(all)-1-slices.Index(all, j), done, f.has('l')))
			if done && own {
				sh.retire(j)
			}
		}
	}
	return status
}

// describe returns the job's line. age is 0 for the newest job.
func (j *job) describe(age int, done, withPID bool) string {
	state, text := "Running", strings.TrimSuffix(syntax.PrintAndOr(j.item), " &")
	switch {
	case !done:
		text += " &"
	case j.process.Status() == 0:
		state = "Done"
	case j.process.Status() == 128+int(proc.SIGTERM):
		state = "Terminated"
	case j.process.Status() == 128+int(proc.SIGKILL):
		state = "Killed"
	default:
		state = fmt.Sprint("Exit ", j.process.Status())
	}
	pid := ""
	if withPID {
		pid = fmt.Sprintf("%5d", j.process.PID)
	}
	return fmt.Sprintf("[%d]%c %s %-24s%s\n", j.id, "+- "[min(age, 2)], pid, state, text)
}

func builtinDisown(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "ahr")
	if !ok {
		return 2
	}
	var gone []*job
	if len(args) == 0 && (f.has('a') || f.has('r')) {
		gone = listed(sh.jobs)
	} else if len(args) == 0 {
		args = []string{"%+"}
	}
	for _, arg := range args {
		pid, _ := strconv.Atoi(arg) // anything else is a job's name
		j := sh.jobOf(pid)
		if j == nil {
			j = sh.findJob(sh.jobs, arg)
		}
		gone, status = append(gone, j), status|statusOf(j != nil)
	}
	if !f.has('h') {
		sh.jobs = slices.DeleteFunc(sh.jobs, func(j *job) bool { return slices.Contains(gone, j) })
	}
	return status
}

func builtinForeground(sh *Shell, args []string) int {
	if !sh.opts[optMonitor] {
		return sh.failf("no job control")
	}
	j := sh.findJob(sh.jobs, append(slices.Clip(args), "%+")[0])
	if j == nil || sh.caller == "bg" { // no job is ever suspended
		return statusOf(j != nil)
	}
	sh.print(strings.TrimSuffix(syntax.PrintAndOr(j.item), " &") + "\n")
	return builtinWait(sh, []string{strconv.Itoa(j.process.PID)})
}
