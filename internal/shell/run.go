package shell

import (
	"cmp"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Runtime is what all the shells of one sandbox share. It is the sandbox's [proc.Loader].
type Runtime struct {
	Tools Toolbox
	// Home is the user's home directory.
	Home string

	// The limits that hot paths need.
	maxString, maxArray, maxTurns, maxCalls, maxFDs int
	maxCommands                                     int64

	gated bool

	commands atomic.Int64
	pinned   pinned
}

// Toolbox is the programs in [BinDir], apart from the shell's own.
type Toolbox interface {
	// Tool returns the program of that name, or nil.
	Tool(name string) *tool.Spec
	// Names lists the programs in order.
	Names() []string
}

// New returns a shell that takes up its environment and directory at its first run.
func New(rt *Runtime) *Shell {
	base := pristine()
	sh := &Shell{gen: newGeneration()}
	sh.birth, sh.rt, sh.pages, sh.symbols, sh.name = sh.gen, rt, base.pages, base.symbols.extend(), "bash"
	sh.opts.reset(optionGroup{0, numOptions})
	return sh
}

// Script is one run's input.
type Script struct {
	Source string
	// File is the name of the file that Source came from, if it did.
	File string
	// FromStdin makes the shell read its commands from standard input instead.
	FromStdin bool
	// Ask, if set, makes the shell interactive, and gets it each line.
	Ask     func(prompt string) (line string, ok bool)
	Name    string // $0, if not empty
	Args    []string
	Options []string // for set -o
	// BaseEnv and BaseDir are where the first run starts.
	BaseEnv []string
	BaseDir string
	// Env and Dir hold for this run only.
	Env []string
	Dir string
}

// Run runs a script as the life of p, a run's first process. It returns the
// status. The directory, variables, functions,
// aliases and shopt options carry over to the next run.
func (sh *Shell) Run(p *proc.Process, s *Script) int {
	sh.rt.Reset(p)
	fresh := sh.dir == ""
	if fresh {
		sh.dir, sh.umask = s.BaseDir, p.Umask
	}
	p.Dir, p.Umask = sh.dir, sh.umask
	sh.pid, sh.stdin, sh.transient = p.PID, p.FD(0), 0
	typed := s.Ask != nil
	sh.origin = origin{command: s.File == "" && !s.FromStdin && !typed, stdin: s.FromStdin, interactive: typed, prompt: typed}
	wasPosix := sh.opts[optPosix]
	sh.opts.reset(setOptions)
	sh.opts[optExpandAliases] = sh.opts[optExpandAliases] || typed
	sh.traps, sh.params, sh.name = nil, s.Args, cmp.Or(s.Name, "bash")
	sh.lastArg = sh.name
	sh.setStatus(0)
	sh.carryNames(p)
	sh.attach(p)
	pwd := sh.pwd
	status := p.Run(func() int {
		defer func() {
			sh.umask = p.Umask
			if s.Dir == "" {
				sh.dir = p.Dir
			}
		}()
		if fresh {
			sh.startUp(s.BaseEnv)
			pwd = sh.pwd
		}
		if wasPosix {
			sh.unset(symPosixlyTrue)
		}
		defer sh.rollBack(sh.mark())
		if !sh.enterRun(s) {
			return 1
		}
		return sh.live(func(sh *Shell) { sh.runMain(s, true) })
	})
	if s.Dir != "" {
		sh.pwd = pwd
	}
	sh.params, sh.script, sh.flow, sh.coprocess, sh.replaceable, sh.replaced = nil, "", flowOn, nil, false, false
	sh.p, sh.stdin, sh.stmt, sh.jobs, sh.regexes, sh.expressions, sh.lastArg = nil, nil, nil, nil, nil, nil, ""
	sh.ruler = ruler{}
	sh.code = nil
	sh.heap.Unbind()
	return status
}

// Reset readies the runtime for the run whose first process is p.
func (rt *Runtime) Reset(p *proc.Process) {
	rt.maxString, rt.maxArray = p.Max(budget.StringSize), p.Max(budget.ArrayLength)
	rt.maxTurns, rt.maxCalls, rt.maxFDs = p.Max(budget.LoopTurns), p.Max(budget.CallDepth), p.Max(budget.Descriptors)
	rt.maxCommands = p.Budget().Limits[budget.Commands]
	rt.gated = p.Sys.Gated()
	rt.commands.Store(0)
}

// enterRun applies what holds for one run only.
func (sh *Shell) enterRun(s *Script) bool {
	if len(s.Env) > 0 || s.Dir != "" {
		sh.pushScope(false)
		sh.importEnv(s.Env, 1)
	}
	if s.Dir != "" {
		sh.bind(symPWD, 1).attrs |= attrExport
		sh.bind(symOldPWD, 1).attrs |= attrExport
		if err := sh.changeDir(s.Dir, false); err != nil {
			sh.stderr(sh.name + ": cannot start in " + s.Dir + ": " + err.Error() + "\n")
			return false
		}
	}
	for _, name := range s.Options {
		if o, ok := findOption(setOptions, name); ok {
			sh.setOption(o, true)
		} else if o, ok := findOption(shoptOptions, name); ok {
			sh.setOption(o, true)
		}
	}
	sh.updateWatch()
	return true
}

// IsOption reports whether [Script.Options] may hold the name.
func IsOption(name string) bool {
	_, ok := findOption(optionGroup{0, numOptions}, name)
	return ok
}

// converse runs what a person types, until exit or the end of input.
// No error or interrupt ends the shell.
func (sh *Shell) converse(ask func(prompt string) (string, bool)) {
	ended := false
	more := func(continued bool) (string, bool) {
		prompt, ok := sh.named([...]string{"PS2", "PS1"}[statusOf(continued)])
		if !ok {
			prompt = [...]string{"> ", `whelk:\w\$ `}[statusOf(continued)]
		}
		status := sh.status
		sh.try(func(sh *Shell) { prompt = sh.expandPrompt(prompt) })
		line, ok := ask(prompt)
		sh.p.Check()
		sh.status, ended = status, !ok && !continued
		return line, ok
	}
	for !ended && sh.flow == flowOn {
		stopped := sh.survive(func(sh *Shell) { sh.interpret(text{line: 1, more: more, outermost: true}) })
		if stopped != nil {
			if !errors.Is(stopped, proc.SIGINT) || !sh.p.Resume() {
				return
			}
			sh.flow = flowOn
			sh.setStatus(proc.StatusOf(stopped))
		}
	}
	for _, j := range sh.jobs {
		j.process.SignalTree(proc.SIGHUP)
	}
}

// runMain runs a shell's main input. The run's own script, which a person or
// agent handed over, gets more help than bash gives.
func (sh *Shell) runMain(s *Script, own bool) {
	if s.Ask != nil {
		sh.converse(s.Ask)
		return
	}
	t := text{source: s.Source, line: 1, outermost: true, columns: own}
	if s.File != "" {
		sh.frames = append(sh.frames, frame{name: "main", source: s.File})
	} else if s.FromStdin {
		t.more = sh.linesOf(sh.stdin)
		t.source, _ = t.more(false)
	} else {
		t.label, t.replaces, sh.script = "-c", !own, s.Source
	}
	sh.origin.crlf = hasCRLF(t.source)
	if fault := savingFault(t.source, sh.origin.command); fault != "" && own {
		sh.stderr(sh.where("", 1) + fault + "\n")
		sh.status = 2
		return
	}
	sh.interpret(t)
}

// savingFault says how an editor saved a script in a way that bash would misread, or returns "".
func savingFault(source string, typed bool) string {
	switch {
	case hasCRLF(source):
		return crlfAdvice
	case !typed && strings.HasSuffix(source, "\r") && !strings.Contains(source, "\n"):
		return `the script has CR line ends, so bash takes it as one line; convert it with tr '\r' '\n'`
	case strings.HasPrefix(source, "\ufeff"), strings.HasPrefix(source, "\xff\xfe"), strings.HasPrefix(source, "\xfe\xff"):
		return "the script starts with a byte-order mark, which bash takes as part of a command; save it as plain UTF-8"
	}
	return ""
}
