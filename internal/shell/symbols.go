package shell

import (
	"maps"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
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
	// owner pays for the names of a child shell. Without one, the sandbox does.
	owner *budget.Account

	mu     sync.RWMutex
	byName map[string]*symbol
	next   int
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

// add gives a new name a slot, and reports whether it was still new.
func (t *symbolTable) add(name string) (*symbol, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if sym := t.byName[name]; sym != nil {
		return sym, false
	}
	if t.byName == nil {
		t.byName = map[string]*symbol{}
	}
	sym := &symbol{strings.Clone(name), t.next}
	t.byName[sym.name] = sym
	t.next++
	return sym, true
}

// split returns two tables that go on from t independently. Nothing may be using t.
func (t *symbolTable) split() (a, b *symbolTable) {
	const maxDepth = 8
	base := t
	if len(t.byName) == 0 {
		base = t.frozen
	} else if t.depth >= maxDepth {
		base = &symbolTable{byName: map[string]*symbol{}, next: t.next}
		for f := t; f != nil; f = f.frozen {
			maps.Copy(base.byName, f.byName)
		}
	}
	return base.extend(), base.extend()
}

func (t *symbolTable) extend() *symbolTable {
	return &symbolTable{frozen: t, depth: t.depth + 1, next: t.next}
}

// intern returns the symbol of a name.
func (sh *Shell) intern(name string) *symbol {
	if sym := sh.symbols.find(name); sym != nil {
		return sym
	}
	sym, added := sh.symbols.add(name)
	if cost := mapEntryCost + len(name); added && sh.symbols.owner != nil {
		sh.symbols.owner.Must(cost)
	} else if added && sh.p != nil {
		if err := sh.p.Budget().Charge(int64(cost)); err != nil {
			budget.Unwind(err)
		}
	}
	return sym
}
