package shell

import (
	"maps"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
)

// symbol is a variable's name and the slot that holds it in every shell of a sandbox.
type symbol struct {
	name string
	slot int
}

// The variables that the shell itself uses, in the same slots everywhere.
var (
	symHome        = &symbol{"HOME", 0}
	symPath        = &symbol{"PATH", 1}
	symPWD         = &symbol{"PWD", 2}
	symOldPWD      = &symbol{"OLDPWD", 3}
	symLang        = &symbol{"LANG", 4}
	symLocale      = &symbol{"LC_ALL", 5}
	symCharType    = &symbol{"LC_CTYPE", 6}
	symLevel       = &symbol{"SHLVL", 7}
	symIFS         = &symbol{"IFS", 8}
	symReply       = &symbol{"REPLY", 9}
	symOptInd      = &symbol{"OPTIND", 10}
	symOptArg      = &symbol{"OPTARG", 11}
	symRematch     = &symbol{"BASH_REMATCH", 12}
	symGlobIgnore  = &symbol{"GLOBIGNORE", 13}
	symFuncNest    = &symbol{"FUNCNEST", 14}
	symPosixlyTrue = &symbol{"POSIXLY_CORRECT", 15}
	symTimeout     = &symbol{"TMOUT", 16}
)

// symbolTable gives names their slots. It only grows. Sandboxes that were
// forked from one another share the frozen part.
type symbolTable struct {
	frozen *symbolTable
	depth  int
	id     generation

	mu     sync.RWMutex
	byName map[string]*symbol
	next   int
	bytes  int             // of the names, the frozen ones included
	payer  *budget.Account // nil for names that cost a script nothing
}

// find returns the symbol of a name, or nil if no variable ever had it.
func (t *symbolTable) find(name string) *symbol {
	for f := t.frozen; f != nil; f = f.frozen {
		if sym := f.byName[name]; sym != nil {
			return sym
		}
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byName[name]
}

func nameCost(name string) int { return mapEntryCost + len(name) }

// add gives a name a slot, unless it has one by now.
func (t *symbolTable) add(name string) (*symbol, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if sym := t.byName[name]; sym != nil {
		return sym, nil
	}
	if t.payer != nil {
		if err := t.payer.Charge(nameCost(name)); err != nil {
			return nil, err
		}
	}
	t.bytes += nameCost(name)
	if t.byName == nil {
		t.byName = map[string]*symbol{}
	}
	sym := &symbol{strings.Clone(name), t.next}
	t.byName[sym.name] = sym
	t.next++
	return sym, nil
}

// split returns two tables that go on from t independently. Nothing may be using t.
func (t *symbolTable) split() (a, b *symbolTable) {
	const maxDepth = 8
	base := t
	if len(t.byName) == 0 {
		base = t.frozen
	} else if t.depth >= maxDepth {
		base = &symbolTable{byName: map[string]*symbol{}, next: t.next, bytes: t.bytes}
		for f := t; f != nil; f = f.frozen {
			maps.Copy(base.byName, f.byName)
		}
	}
	return base.extend(), base.extend()
}

func (t *symbolTable) extend() *symbolTable {
	return &symbolTable{frozen: t, id: newGeneration(), depth: t.depth + 1, next: t.next, bytes: t.bytes}
}

// intern returns the symbol of a name.
func (sh *Shell) intern(name string) *symbol {
	if sym := sh.symbols.find(name); sym != nil {
		return sym
	}
	sym, err := sh.symbols.add(name)
	if err != nil {
		budget.Unwind(err)
	}
	return sym
}

// outlive makes the run pay for the names, because a job may go on using them
// after the child shell that owns the table has ended.
func (t *symbolTable) outlive(sys *proc.System) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if run := sys.Account(); t.payer != run {
		t.payer = run
		_ = run.Charge(t.bytes) // a breach stops the job before it starts
	}
}

// carryNames makes a new run pay for the names of earlier ones. If they have
// piled up, it first forgets those that no variable has.
func (sh *Shell) carryNames(p *proc.Process) {
	if sh.symbols.bytes > min(p.Max(budget.Memory)/64, 8<<20) {
		all, used := sh.variables(func(*variable) bool { return true }), 0
		for _, v := range all {
			used += nameCost(v.sym.name)
		}
		if used < sh.symbols.bytes/2 {
			sh.renumber(all)
		}
	}
	sh.symbols.payer = p.Sys.Account()
	sh.symbols.payer.TryCharge(sh.symbols.bytes) // or else go on uncharged, so that the script can free something
}

// renumber starts a table that has only the names of these global variables.
func (sh *Shell) renumber(all []*variable) {
	sh.symbols, sh.pages = pristine().symbols.extend(), cow[[]*page]{}
	clear(sh.recent[:])
	for _, v := range all {
		moved := *v
		moved.sym = sh.intern(v.sym.name)
		*sh.link(moved.sym, 0) = &moved
	}
}
