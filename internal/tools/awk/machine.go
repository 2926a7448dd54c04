package awk

import (
	"fmt"
	"hash/maphash"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

// machine is one run of awk. The program is compiled to closures over it.
// Its methods unwind on a fatal error.
type machine struct {
	c *tool.Call
	program
	memory
	variables

	utf8, csv, traditional, sandboxed bool
	maxElements, maxTurns, maxCalls   int

	stack         []value // the locals of all active functions, and temporaries
	base          int     // where the current function's locals start
	calls         int
	frames        int // an upper bound on the depth of the Go stack
	chargedFrames int
	result        value // of the latest return
	proxy         value // stands in for a field or NF that is being assigned
	proxyField    int
	at            int // the position for messages from outside the closures
	warned        map[string]bool

	record                 record
	pieces                 cut // of split
	main                   mainInput
	stdin                  *reader
	stdout                 *tool.Writer
	onBeginFile, onEndFile statement
	inFileHook             bool
	streams                map[streamID]*stream
	openFiles              []*stream
	openInputs, serial     int
	ignoringSIGPIPE        bool

	buffer, digits []byte // for text that is being built, with no user code in between
	converting     bool
	offsets        []int
	patterns       regex.Cache
	literals       []func() *regex.Regexp // the constant patterns that are arguments
	positions      [4]charPosition
	nextPosition   int
	seed           maphash.Seed
	integerSeed    uint64
	random         *generator
	zone           zone
}

// flow is how a statement ends. A function that ends with next, nextfile or
// exit panics with it, since expressions have no way to pass it on.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
	flowNext
	flowNextFile
	flowExit
)

func newMachine(c *tool.Call) *machine {
	m := &machine{c: c, stdout: c.Stdout, at: nowhere, seed: maphash.MakeSeed()}
	m.integerSeed = maphash.String(m.seed, "integers")
	m.maxString, m.maxElements = c.Max(budget.StringSize), c.Max(budget.ArrayLength)
	m.maxTurns, m.maxCalls = c.Max(budget.LoopTurns), c.Max(budget.CallDepth)
	m.heap.Bind(&c.Account, m)
	m.initVariables()
	return m
}

// compiled is a program that is ready to run.
type compiled struct {
	begin, rules, end statement
	readsInput        bool
	// guards is the patterns of the rules that have a plain /regex/ for one,
	// and guarded says that all rules do.
	guards  []func() *regex.Regexp
	guarded bool
}

func (m *machine) compile() compiled {
	for _, f := range m.functions {
		f.run = m.statement(f.body)
	}
	if len(m.beginFile) > 0 {
		m.onBeginFile = m.block(m.beginFile)
	}
	if len(m.endFile) > 0 {
		m.onEndFile = m.block(m.endFile)
	}
	rules := make([]statement, len(m.rules))
	var guards []func() *regex.Regexp
	for i, r := range m.rules {
		if rules[i] = m.rule(r); r.pattern != nil && r.pattern.op == opRegex && r.until == nil {
			guards = append(guards, m.literalRegex(r.pattern))
		}
	}
	return compiled{
		begin: m.block(m.begin), rules: sequence(rules), end: m.block(m.end),
		guards: guards, guarded: len(guards) == len(rules),
		readsInput: len(m.rules)+len(m.end)+len(m.beginFile)+len(m.endFile) > 0,
	}
}

func (m *machine) run(p compiled) {
	defer func() { m.main.draft.Abandon() }()
	if m.runSection("BEGIN", p.begin) != flowExit && p.readsInput {
		m.runRules(p)
	}
	m.commitReplacement()
	m.runSection("END", p.end)
	m.commitReplacement()
	for _, s := range m.streamsInOrder() {
		m.closeStream(s)
	}
	m.flushStdout()
}

func (m *machine) runSection(name string, body statement) flow {
	result := m.catch(body)
	if result == flowNext || result == flowNextFile {
		m.fatal("`next' cannot be called from a `%s' rule", name)
	}
	return result
}

func (m *machine) runRules(p compiled) {
	result := flowOn
	overInput := func() flow {
		if result == flowNextFile {
			m.closeFile()
		}
		for {
			record, ok := m.nextRecord()
			if !ok {
				return flowExit
			}
			m.c.Check()
			m.setRecord(record, kindInput)
			if result := p.rules(); result > flowNext {
				return result
			}
			if p.guarded && m.main.sieve.Due() {
				m.skipIdleRecords(p.guards)
			}
		}
	}
	for result != flowExit {
		result = m.catch(overInput)
	}
}

// catch runs a statement, and receives a flow that a function panics with.
func (m *machine) catch(body statement) (result flow) {
	size, base, calls, frames := len(m.stack), m.base, m.calls, m.frames
	defer func() {
		if recovered := recover(); recovered != nil {
			var ok bool
			if result, ok = recovered.(flow); !ok {
				panic(recovered)
			}
			m.popTo(size)
			m.base, m.calls, m.frames = base, calls, frames
		}
	}()
	return body()
}

const (
	frameSize = 256     // bytes of Go stack for one level of the syntax tree, at most
	maxFrames = 1 << 20 // well inside Go's limit on a stack
)

// nest counts levels of the Go stack, and charges the deepest so far.
func (m *machine) nest(frames int) {
	if m.frames += frames; m.frames > m.chargedFrames {
		m.chargeFrames()
	}
}

func (m *machine) chargeFrames() {
	if m.frames > maxFrames {
		m.c.Exceed(budget.CallDepth)
	}
	m.c.Must((m.frames - m.chargedFrames) * frameSize)
	m.chargedFrames = m.frames
}

// call runs a function whose arguments are on the stack from base on.
func (m *machine) call(f *function, base int) value {
	m.c.Check()
	if m.calls++; m.calls > m.maxCalls {
		m.c.Exceed(budget.CallDepth)
	}
	top := base + len(f.parameters)
	for len(m.stack) < top {
		m.push(value{})
	}
	frames := f.body.height + 2
	m.nest(frames)
	callerBase := m.base
	m.base = base
	ended := f.run()
	m.base, m.calls, m.frames = callerBase, m.calls-1, m.frames-frames
	m.popTo(base)
	switch ended {
	case flowOn:
		return ofKind(kindUnassigned)
	case flowReturn:
		return m.result
	}
	panic(ended)
}

func (m *machine) report(pos int, severity, message string) {
	m.c.Check()
	where := m.where(pos)
	if count := m.fileRecordNumber.number(); count > 0 {
		where += fmt.Sprintf("(FILENAME=%s FNR=%.0f) ", m.global("FILENAME").raw(), count)
	}
	m.c.Warnf("%s%s: %s", where, severity, message)
}

func (m *machine) warnAt(pos int, format string, args ...any) {
	m.report(pos, "warning", fmt.Sprintf(format, args...))
}

// warnOnce is for messages of which there are few.
func (m *machine) warnOnce(pos int, message string) {
	if m.warned == nil {
		m.warned = map[string]bool{}
	}
	if !m.warned[message] {
		m.warned[message] = true
		m.report(pos, "warning", message)
	}
}

// errorAt ends the run for a fault in the program's text.
func (m *machine) errorAt(pos int, format string, args ...any) {
	m.report(pos, "error", fmt.Sprintf(format, args...))
	budget.Unwind(tool.Exit(1))
}

func (m *machine) fatalAt(pos int, format string, args ...any) {
	m.report(pos, "fatal", fmt.Sprintf(format, args...))
	budget.Unwind(tool.Exit(2))
}

func (m *machine) fatal(format string, args ...any) { m.fatalAt(m.at, format, args...) }
