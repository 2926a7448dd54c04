// Package shell is the bash interpreter.
//
// [New] makes the shell of a sandbox and [Shell.Run] runs a script in it. A
// script is read command by command, and each command is compiled to closures
// in which names are slots and constant patterns and arithmetic are ready to
// run. Compiled code is immutable, so subshells on other goroutines share it.
//
// A subshell copies nothing until it writes. Loop control, return and exit
// travel in Shell.flow; errors that abandon a command unwind as a jump, and
// whoever catches one rolls the shell's stacks back to a mark.
package shell

import (
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// Shell is one shell or subshell. One goroutine uses it at a time.
type Shell struct {
	state
	p *proc.Process

	// A shell changes in place only what bears its generation. Anything else
	// may be shared with another shell, and is copied first.
	gen, birth generation
	// shared is set once a concurrent descendant can see this shell's data.
	shared bool

	heap      budget.Heap
	transient int // bytes that the commands in progress hold

	flow     flow
	skips    int          // loops that a break or continue has yet to leave
	tail     *syntax.Stmt // the subshell's last command, which needs no process of its own
	ticks    uint8
	watchful bool // each command must look for traps and count itself

	args     []string   // stack of the expanded words of running commands
	holes    []string   // stack of the expansions inside running arithmetic
	holeBase int        // where those of the innermost expression start
	carry    int64      // see carried
	saved    []savedFD  // stack of descriptors to restore
	builders []*builder // free list
	ruler    ruler
	scratch  []byte
	ifs      *separators

	traps              map[trapID]string
	running            uint8 // the traps in progress, by trapID.bit
	statusBeforeTrap   int
	trapFrames         int           // how many frames the running trap found, or -1 if it is a parent's
	statusBeforeReturn int           // what the RETURN trap sees
	quiet              *syntax.Stmt  // a stage or job whose traps are the parent's business
	ended              chan struct{} // gets a token when a job ends
	misused            bool          // the running builtin has shown its usage
	substituted        bool          // the current command has run a command substitution
	expressions        map[string]*expression
	recent             [2]*commandLine // the last main script, and the last other text
	regexes            *regex.Cache
	jobs               []*job
	coprocess          *coprocess
	program            string // the path of the program being run, which gets it as $_
	// replaceable marks a shell that bash would replace by its last command.
	// replaced is set while that runs, since it sees a lower SHLVL.
	replaceable, replaced bool
}

// state is what a subshell inherits.
type state struct {
	rt      *Runtime
	symbols *symbolTable
	pages   cow[[]*page]
	scopes  []scope
	frames  []frame

	functions cow[map[string]*function]
	aliases   cow[map[string]string]
	hashed    cow[map[string]hashEntry]
	disabled  cow[map[string]bool] // builtins
	ulimits   cow[map[string]string]
	specs     cow[map[string]string] // of the complete builtin
	opts      options

	name       string // $0
	script     string // as given with -c
	params     []string
	pid        int // $$
	status     int
	pipeStatus []int // nil after anything but a pipeline
	lastStatus int   // PIPESTATUS when pipeStatus is nil
	lastArg    string
	lastJob    int
	pwd        string
	dir        string      // between runs, the process's directory
	umask      fs.FileMode // and its umask
	dirs       []string    // below pwd on the directory stack
	foreignEnv []string    // inherited entries that are not variables
	random     uint32
	epoch      time.Time // when SECONDS was 0
	// listNamerefs is set once a nameref names a whole array, so that "$name" may be several fields.
	listNamerefs bool
	optionChar   int // how far getopts is into the current word

	line       int
	stmt       *syntax.Stmt
	code       *commandLine // that stmt is part of
	origin     origin
	stdin      *proc.File // as the shell found it
	deaf       uint64     // the signals that were ignored from the start
	shownTraps map[trapID]string
	shownJobs  []*job
	caller     string // the builtin that error messages name
	shielded   bool   // it was run by command, so its errors end no POSIX shell

	loops, tested                         int // enclosing loops, and contexts that test a status
	subshells, substitutions, evaluations int
	// strictArithmetic counts the enclosing subscripts and integer assignments,
	// in which an error drops all pending input, even inside (( )).
	strictArithmetic int
	arithmeticDepth  int
}

type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
	flowExit
)

type generation uint64

var generations atomic.Uint64

func newGeneration() generation { return generation(generations.Add(1)) }

// cow is a value that is copied on a shell's first write.
type cow[T any] struct {
	value T
	gen   generation
}

const mapEntryCost = 96

// editMap returns the map in c, ready to be changed.
func editMap[V any](sh *Shell, c *cow[map[string]V]) map[string]V {
	if c.gen != sh.gen {
		sh.heap.Alloc(mapEntryCost * len(c.value))
		c.value, c.gen = maps.Clone(c.value), sh.gen
	}
	if c.value == nil {
		c.value = map[string]V{}
	}
	return c.value
}

// spareShells holds subshells that have ended, blank but for their buffers.
var spareShells = sync.Pool{New: func() any { return new(Shell) }}

// subshell returns a copy of the shell that runs in p while sh waits for it.
func (sh *Shell) subshell(p *proc.Process) *Shell {
	child := spareShells.Get().(*Shell)
	child.state, child.ifs, child.running = sh.state, sh.ifs, sh.running
	child.gen, child.trapFrames = newGeneration(), -1
	child.birth = child.gen
	child.subshells++
	child.frames = slices.Clip(sh.frames)
	if len(sh.scopes) > 0 {
		child.transient = scopeCost * len(sh.scopes)
		child.scopes = make([]scope, len(sh.scopes))
		for i, s := range sh.scopes {
			child.scopes[i].function = s.function
		}
	} else {
		child.scopes = nil
	}
	if len(sh.jobs) > 0 {
		child.shownJobs = slices.Clone(sh.jobs)
	}
	child.random = 0
	child.attach(p)
	child.inheritTraps(sh)
	return child
}

// concurrentSubshell is subshell for a child that runs while sh goes on.
func (sh *Shell) concurrentSubshell(p *proc.Process) *Shell {
	child := sh.subshell(p)
	child.params = slices.Clone(sh.params)
	child.frames = slices.Clone(sh.frames)
	// The child may never allocate, and so never measure itself.
	_ = p.Charge(stringCost*len(sh.params) + frameCost*len(sh.frames) + child.transient) // a breach stops it before it starts
	sh.share()
	return child
}

// share makes everything that the shell now holds read-only.
func (sh *Shell) share() { sh.gen, sh.shared = newGeneration(), true }

// reap disposes of a subshell that has ended. A job that it left running
// still reads this shell's data.
func (sh *Shell) reap(child *Shell) {
	if child.shared {
		sh.share()
	} else if len(child.args) == 0 {
		*child = Shell{args: child.args, scratch: child.scratch}
		spareShells.Put(child)
	}
}

func (sh *Shell) attach(p *proc.Process) {
	sh.p, p.Env = p, (*environ)(sh)
	sh.heap.Bind(&p.Account, sh)
	sh.updateWatch()
}

// Fork returns an independent copy of a shell that is not running, in constant time.
func (sh *Shell) Fork(rt *Runtime) *Shell {
	child := &Shell{state: sh.state, gen: newGeneration(), birth: sh.birth}
	child.rt, child.scopes, child.frames, child.random = rt, nil, nil, 0
	sh.symbols, child.symbols = sh.symbols.split()
	child.heap = sh.heap
	sh.share()
	return child
}

const (
	stringCost = 16
	scopeCost  = 64
	frameCost  = 96
)

// alloc counts bytes that the current command holds until it ends.
func (sh *Shell) alloc(n int) {
	sh.heap.Alloc(n)
	sh.transient += n
}

// allocString is alloc for one string.
func (sh *Shell) allocString(n int) {
	if n > sh.rt.maxString {
		sh.p.Exceed(budget.StringSize)
	}
	sh.alloc(n)
}

// LiveBytes implements [budget.Roots]. What the shell inherited is charged to its parent.
func (sh *Shell) LiveBytes() int {
	total := sh.transient + stringsSize(sh.dirs) + cap(sh.scratch) + len(sh.ruler.text) + len(sh.lastArg) + jobsSize(sh.jobs)
	if sh.subshells == 0 || len(sh.params) > 0 && sh.p.PID != sh.pid {
		total += stringsSize(sh.params)
	}
	for _, page := range sh.pages.value {
		if page != nil && page.gen >= sh.birth {
			total += page.size(sh.birth)
		}
	}
	if sh.functions.gen >= sh.birth {
		total += functionsSize(sh.functions.value, func(_ string, f *function) bool { return f.gen >= sh.birth })
	}
	total += textsSize(sh.aliases.value) + textsSize(sh.specs.value)
	if sh.ifs != nil {
		total += len(sh.ifs.text)
	}
	total += sh.framesSize()
	for name, entry := range sh.hashed.value {
		total += mapEntryCost + len(name) + len(entry.path)
	}
	for _, action := range sh.traps {
		total += len(action)
	}
	return total
}

func textsSize(texts map[string]string) (total int) {
	for name, text := range texts {
		total += mapEntryCost + len(name) + len(text)
	}
	return total
}

func stringsSize(list []string) int {
	total := stringCost * len(list)
	for _, s := range list {
		total += len(s)
	}
	return total
}

// maxStack bounds the Go stack that nested calls may take, far below the size
// at which the runtime gives up.
const maxStack = 100 << 20

// descend accounts for the stack that code of the given nesting may need, and
// returns the amount to take off Process.Stack afterwards.
func (sh *Shell) descend(nesting int) int {
	cost := 1024 + 384*nesting
	if sh.p.Stack += cost; sh.p.Stack > maxStack {
		sh.p.Exceed(budget.CallDepth)
	}
	sh.alloc(cost)
	return cost
}
