package shell

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

func (c *compiler) pipeline(p *syntax.Pipeline) command {
	var run command
	switch len(p.Stages) {
	case 0:
		run = c.list(nil)
	case 1:
		if p.Negated {
			c.negated = p.Stages[0]
		}
		run = c.stmt(p.Stages[0])
	default:
		bodies := make([]command, len(p.Stages))
		for i, stmt := range p.Stages {
			bodies[i] = c.stmt(stmt)
		}
		run = func(sh *Shell) { sh.runPipeline(p.Stages, bodies) }
	}
	if p.Negated {
		run = negated(run, soleCommand(&syntax.AndOr{Pipelines: []*syntax.Pipeline{{Stages: p.Stages}}}) != nil)
	}
	if p.Timed {
		run = timed(run, p.PosixTime)
	}
	return run
}

// negated compiles !. As in bash, it shields what a function runs only if errexit is already on.
func negated(run command, simple bool) command {
	return func(sh *Shell) {
		if simple && !sh.opts[optErrExit] {
			run(sh)
		} else {
			sh.test(run)
		}
		if sh.flow < flowReturn {
			sh.status = statusOf(sh.status != 0)
		}
	}
}

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}

// stage is one command of a running pipeline.
//
// Stages are concurrent, but a goroutine costs more than a short command. So a
// stage runs on the goroutine of the one before it, after it, unless that one
// blocks or stays busy: then the rest of the pipeline moves to a new goroutine.
type stage struct {
	sh      *Shell
	body    command
	next    *stage
	claimed atomic.Bool
	running *sync.WaitGroup
	status  int
}

// Blocked starts the stage, because the one before it cannot go on at once.
func (s *stage) Blocked() {
	if !s.claimed.Load() && !s.claimed.Swap(true) {
		_ = s.sh.p.Charge(proc.GoroutineCost) // a breach stops the stage before it starts
		s.running.Go(s.runOnward)
	}
}

func (s *stage) runOnward() {
	for {
		s.status = s.sh.run(s.body)
		if s = s.next; s == nil || s.claimed.Swap(true) {
			return
		}
	}
}

func (sh *Shell) runPipeline(stmts []*syntax.Stmt, bodies []command) {
	last := len(stmts) - 1
	lastPipe := sh.opts[optLastPipe] && !sh.opts[optMonitor]
	forked := len(stmts)
	if lastPipe {
		forked--
	}
	if sh.watchful && !sh.announceStages(stmts[:forked]) {
		return
	}
	for _, stmt := range stmts[:forked] {
		if _, simple := stmt.Cmd.(*syntax.Simple); simple && sh.running == 0 {
			sh.stmt = stmt // for BASH_COMMAND
		}
	}
	stages, input := sh.plumb(stmts, bodies[:forked], lastPipe)
	statuses := make([]int, len(stmts))
	running := stages[0].running
	if lastPipe {
		stages[0].Blocked()
		statuses[last] = sh.runLastStage(bodies[last], input, running)
	} else {
		stages[0].runOnward()
		sh.p.Yield()
		running.Wait()
	}
	for i := range stages {
		statuses[i] = stages[i].status
		sh.reap(stages[i].sh)
	}
	sh.p.Check()
	if sh.flow >= flowReturn {
		return
	}
	status := statuses[last]
	for i := last; i >= 0 && status == 0 && sh.opts[optPipeFail]; i-- {
		status = statuses[i]
	}
	sh.status, sh.pipeStatus, sh.line = status, statuses, stmts[last].Line
	if _, isSubshell := stmts[last].Cmd.(*syntax.Subshell); isSubshell && sh.watchful && statuses[last] != 0 {
		sh.judge(true) // bash judges such a stage, and then the pipeline
	}
	sh.judge(true)
}

// announceStages runs the DEBUG trap for the simple commands of a pipeline, as bash does before it forks.
func (sh *Shell) announceStages(stmts []*syntax.Stmt) bool {
	for _, stmt := range stmts {
		if _, simple := stmt.Cmd.(*syntax.Simple); simple && sh.traps[trapDebug] != "" && !sh.begin(stmt) {
			return false
		}
	}
	return !sh.opts[optNoExec]
}

// plumb makes a connected subshell for each body. It returns the pipe that
// the last one writes to, if the pipeline has one more command.
func (sh *Shell) plumb(stmts []*syntax.Stmt, bodies []command, concurrent bool) (stages []stage, input *proc.File) {
	stages = make([]stage, len(bodies))
	running := new(sync.WaitGroup)
	made := 0
	defer func() {
		if made < len(stages) { // a limit was reached; let the processes that exist go
			input.Close()
			for i := range made {
				stages[i].sh.p.Run(func() int { return 0 })
			}
		}
	}()
	for i := range stages {
		s, p := &stages[i], sh.p.Fork()
		if i > 0 {
			p.SetFD(0, input)
			stages[i-1].next, stages[i-1].sh.p.OnBlock = s, s
		}
		if input = nil; i+1 < len(stmts) {
			var output *proc.File
			input, output = p.Pipe()
			p.SetFD(1, output)
		}
		if concurrent {
			s.sh = sh.concurrentSubshell(p)
		} else {
			s.sh = sh.subshell(p)
		}
		s.body, s.running, s.sh.tail = bodies[i], running, stmts[i]
		if _, simple := stmts[i].Cmd.(*syntax.Simple); simple {
			s.sh.subshells--
			s.sh.silenceStage()
		}
		made++
	}
	return stages, input
}

// runLastStage runs the end of a pipeline in the shell itself, for shopt lastpipe.
func (sh *Shell) runLastStage(body command, input *proc.File, running *sync.WaitGroup) int {
	saved := len(sh.saved)
	defer func() {
		sh.restoreFDs(saved)
		sh.p.Yield()
		running.Wait()
	}()
	sh.replaceFD(0, input)
	body(sh)
	return sh.status
}

func timed(run command, posix bool) command {
	return func(sh *Shell) {
		start := sh.p.Sys.Now()
		run(sh)
		format, ok := sh.named("TIMEFORMAT")
		if posix {
			format = "real %2R\nuser %2U\nsys %2S"
		} else if !ok {
			format = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
		}
		if format != "" {
			sh.p.Within(budget.StringSize, 8*len(format))
			sh.alloc(8 * len(format))
			sh.stderr(formatTimes(format, sh.p.Sys.Now().Sub(start)) + "\n")
		}
	}
}

// formatTimes expands TIMEFORMAT. Virtual processes have no CPU clocks, so those times are zero.
func formatTimes(format string, elapsed time.Duration) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		if out.WriteString(before); !found || rest == "" {
			return out.String()
		}
		digits := 3
		if len(rest) > 1 && rest[0] >= '0' && rest[0] <= '9' {
			digits, rest = min(int(rest[0]-'0'), 3), rest[1:]
		}
		long := len(rest) > 1 && rest[0] == 'l'
		if long {
			rest = rest[1:]
		}
		switch rest[0] {
		case 'R', 'E':
			out.WriteString(formatDuration(elapsed, digits, long))
		case 'U', 'S':
			out.WriteString(formatDuration(0, digits, long))
		case 'P':
			out.WriteString("0.00")
		default:
			out.WriteByte(rest[0])
		}
		format = rest[1:]
	}
}

func formatDuration(d time.Duration, digits int, long bool) string {
	minutes, unit := "", ""
	if long {
		minutes, unit = strconv.Itoa(int(d/time.Minute))+"m", "s"
		d %= time.Minute
	}
	fraction := fmt.Sprintf(".%03d", d%time.Second/time.Millisecond)[:digits+min(digits, 1)]
	return minutes + strconv.Itoa(int(d/time.Second)) + fraction + unit
}
