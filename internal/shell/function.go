package shell

import (
	"strconv"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// function is a defined function. It never changes.
type function struct {
	def    *syntax.FuncDef
	body   *functionBody
	source string
	line   int
	attrs  attribute
	gen    generation
}

// codeCost is roughly the bytes of tree and closures for one byte of source.
const codeCost = 64

func (f *function) cost() int { return max(codeCost, f.body.density) * f.def.Size }

// functionsSize returns the bytes in a table of functions, with the code of those that count.
func functionsSize(functions map[string]*function, counts func(string, *function) bool) (total int) {
	seen := map[*byte]bool{}
	for name, f := range functions {
		if total += mapEntryCost + len(name); !counts(name, f) {
			continue
		}
		total += f.cost()
		if source := unsafe.StringData(f.body.source); !seen[source] {
			seen[source] = true
			total += len(f.body.source)
		}
	}
	return total
}

// functionBody is compiled at the first call, since libraries define much that never runs.
type functionBody struct {
	def      *syntax.FuncDef
	source   string // see compiler.source
	density  int    // see compiler.density
	compiled atomic.Pointer[compiledBody]
}

type compiledBody struct {
	run     command
	nesting int
	// symbols is the table that the slots came from. Forked sandboxes share a
	// function, but give new names different slots.
	symbols generation
}

func (b *functionBody) code(sh *Shell) *compiledBody {
	code := b.compiled.Load()
	if code == nil || code.symbols != sh.symbols.id {
		c := compiler{sh: sh, source: b.source, density: b.density}
		code = &compiledBody{c.stmt(b.def.Body), c.deepest, sh.symbols.id}
		b.compiled.Store(code)
	}
	return code
}

func (c *compiler) funcDef(stmt *syntax.Stmt, def *syntax.FuncDef) command {
	name, body := def.Name.Raw, &functionBody{def: def, source: c.source, density: c.density}
	return func(sh *Shell) {
		sh.line = stmt.Line
		old := sh.functions.value[name]
		switch {
		case strings.ContainsAny(name, "$`'\"\\"):
			sh.warnf("`%s': not a valid identifier", name)
			sh.finish(1)
		case sh.opts[optPosix] && !syntax.IsName(name):
			sh.warnf("`%s': not a valid identifier", name)
			sh.status, sh.flow = 2, flowExit
		case sh.opts[optPosix] && isSpecialBuiltin(name):
			sh.warnf("`%s': is a special builtin", name)
			sh.status, sh.flow = 2, flowExit
		case old != nil && old.attrs&attrReadonly != 0:
			sh.warnf("%s: readonly function", name)
			sh.finish(1)
		default:
			f := &function{def: def, body: body, source: sh.definingSource(), line: stmt.Line}
			if old != nil {
				f.attrs = old.attrs
			}
			if sh.opts[optAllExport] {
				f.attrs |= attrExport
			}
			sh.define(name, f)
			sh.status = 0
		}
	}
}

func (sh *Shell) define(name string, f *function) {
	f.gen = sh.gen
	sh.heap.Alloc(f.cost())
	editMap(sh, &sh.functions)[name] = f
}

// frame is a running function, sourced file or script.
type frame struct {
	function     *function // nil for a file
	name, source string
	line         int // of the call
	ownParams    bool
	outerParams  []string
	options      *options          // to restore, after "local -"
	hiddenTraps  map[trapID]string // those that functions do not inherit
}

// framesSize returns the bytes that only running calls hold: hidden traps, and
// functions that have been redefined or unset since.
func (sh *Shell) framesSize() (total int) {
	seen := map[*function]bool{}
	for _, call := range sh.frames {
		for _, action := range call.hiddenTraps {
			total += len(action)
		}
		if f := call.function; f != nil && f.gen >= sh.birth && f != sh.functions.value[call.name] && !seen[f] {
			seen[f] = true
			total += f.cost() + len(f.body.source)
		}
	}
	return total
}

// source returns the file whose code is running, or "".
func (sh *Shell) source() string {
	if n := len(sh.frames); n > 0 {
		return sh.frames[n-1].source
	}
	return ""
}

func (sh *Shell) definingSource() string {
	switch {
	case len(sh.frames) > 0:
		return sh.source()
	case sh.origin.command:
		return "environment"
	}
	return "main"
}

func (sh *Shell) popFrame() {
	f := &sh.frames[len(sh.frames)-1]
	if f.ownParams {
		sh.params = f.outerParams
	}
	if f.options != nil {
		copy(sh.opts[:setOptions.end], f.options[:])
	}
	for id, action := range f.hiddenTraps {
		if _, replaced := sh.traps[id]; !replaced {
			sh.setTrap(id, action)
		}
	}
	*f = frame{}
	sh.frames = sh.frames[:len(sh.frames)-1]
}

// call runs a function and returns its status.
func (sh *Shell) call(f *function, argv []string, bindings ...binding) int {
	if len(sh.frames) >= sh.rt.maxCalls {
		sh.p.Exceed(budget.CallDepth)
	}
	if sh.peek(symFuncNest) != nil {
		if limit, _ := strconv.Atoi(sh.value(symFuncNest)); limit > 0 && len(sh.frames) >= limit {
			sh.abortf("%s: maximum function nesting level exceeded (%d)", argv[0], limit)
		}
	}
	code := f.body.code(sh)
	cost, line, loops, prompt := sh.descend(code.nesting), sh.line, sh.loops, sh.origin.prompt
	sh.frames = append(sh.frames, frame{function: f, name: argv[0], source: f.source, line: line, ownParams: true, outerParams: sh.params})
	sh.pushScope(true)
	for _, b := range bindings {
		sh.bindTemporary(b, false)
	}
	sh.params, sh.loops, sh.origin.prompt = argv[1:len(argv):len(argv)], 0, false
	if sh.watchful {
		sh.hideTraps(f.attrs&attrTrace != 0, true)
		sh.line = f.line
		sh.debugTrap()
	}
	if sh.flow == flowOn {
		code.run(sh)
	}
	if sh.flow == flowOn {
		sh.line = f.line
	}
	sh.returned()
	sh.popScope()
	sh.popFrame()
	sh.p.Stack -= cost
	sh.line, sh.loops, sh.origin.prompt = line, loops, prompt
	return sh.status
}

// returned ends a function or sourced file.
func (sh *Shell) returned() {
	explicit := sh.flow == flowReturn
	if explicit {
		sh.flow = flowOn
	}
	if !sh.watchful || sh.flow != flowOn || sh.traps[trapReturn] == "" {
		return
	}
	status := sh.status
	if explicit {
		sh.status = sh.statusBeforeReturn
	}
	if sh.runTrap(trapReturn, sh.traps[trapReturn]); sh.flow == flowReturn {
		sh.flow = flowOn
	} else if sh.flow == flowOn {
		sh.status = status
	}
}
