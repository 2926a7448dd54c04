package shell

import (
	"slices"
	"strconv"
	"strings"
)

type attribute uint16

// The attributes that declare shows, in the order of attributeLetters, and then the hidden ones.
const (
	attrIndexed attribute = 1 << iota
	attrAssoc
	attrInteger
	attrNameref
	attrReadonly
	attrTrace
	attrExport
	attrCapital
	attrLower
	attrUpper
	attrDynamic   // the shell computes the value
	attrWatched   // the shell reacts to assignments
	attrTemporary // bound by an assignment before a command
	attrLasting   // a temporary binding that export or readonly made permanent

	attrArray = attrIndexed | attrAssoc
	attrCase  = attrCapital | attrLower | attrUpper
	// attrIndirect marks the variables whose value is not simply in text or number.
	attrIndirect = attrArray | attrNameref | attrDynamic
)

const attributeLetters = "aAinrtxclu"

func (a attribute) letters() string {
	var letters []byte
	for i := range len(attributeLetters) {
		if a&(1<<i) != 0 {
			letters = append(letters, attributeLetters[i])
		}
	}
	return string(letters)
}

type holding uint8

const (
	holdsNothing holding = iota // declared, but not set
	holdsText
	holdsNumber
	holdsArray
)

// variable is one binding of a name. The newest binding is in the name's
// slot, and those that it hides hang from outer.
type variable struct {
	sym    *symbol
	gen    generation
	attrs  attribute
	holds  holding
	scope  int32 // 0 is global; n is Shell.scopes[n-1]
	room   int   // spare bytes behind text, which make += cheap
	text   string
	number int64
	list   *indexed
	table  *assoc
	outer  *variable
}

const variableCost = 96

func (v *variable) is(a attribute) bool { return v != nil && v.attrs&a != 0 }

// scalar returns the value that $name has.
func (v *variable) scalar() (string, bool) {
	switch {
	case v == nil:
	case v.holds == holdsText:
		return v.text, true
	case v.holds == holdsNumber:
		return strconv.FormatInt(v.number, 10), true
	case v.list != nil:
		return v.list.get(0)
	case v.table != nil:
		return v.table.get("0")
	}
	return "", false
}

// count returns ${#name[@]}.
func (v *variable) count() int {
	switch {
	case v == nil || v.holds == holdsNothing:
		return 0
	case v.list != nil:
		return v.list.count
	case v.table != nil:
		return len(v.table.items)
	}
	return 1
}

// values returns ${name[@]}. The caller must not change or keep the slice.
func (v *variable) values() []string {
	switch {
	case v.count() == 0:
		return nil
	case v.list != nil:
		return v.list.values()
	case v.table != nil:
		keys := v.table.keys()
		for i, key := range keys {
			keys[i] = v.table.items[key].value
		}
		return keys
	}
	s, _ := v.scalar()
	return []string{s}
}

// keys returns ${!name[@]}.
func (v *variable) keys() []string {
	switch {
	case v.count() == 0:
		return nil
	case v.table != nil:
		return v.table.keys()
	case v.list == nil:
		return []string{"0"}
	}
	keys := make([]string, 0, v.list.count)
	for i := range v.list.from(0) {
		keys = append(keys, strconv.FormatInt(i, 10))
	}
	return keys
}

const pageSize = 16

// page is a run of slots, the unit in which subshells copy them.
type page struct {
	gen  generation
	vars [pageSize]*variable
}

const pageCost = 8 * (pageSize + 2)

// size returns the bytes in the page that were made at or after birth.
func (p *page) size(birth generation) int {
	total := pageCost
	for _, v := range p.vars {
		for ; v != nil && v.gen >= birth; v = v.outer {
			total += v.size(birth)
		}
	}
	return total
}

func (v *variable) size(birth generation) int {
	total := variableCost + len(v.text) + v.room
	if v.list != nil && v.list.gen >= birth {
		total += v.list.size()
	}
	if v.table != nil && v.table.gen >= birth {
		total += v.table.size()
	}
	return total
}

// peek returns a name's newest binding as it is stored, or nil.
func (sh *Shell) peek(sym *symbol) *variable {
	if i := uint(sym.slot) / pageSize; i < uint(len(sh.pages.value)) {
		if p := sh.pages.value[i]; p != nil {
			return p.vars[uint(sym.slot)%pageSize]
		}
	}
	return nil
}

// link returns the pointer to the newest binding in the given scope or below, ready to be changed.
// It charges nothing, so that scopes can be left after a breach.
func (sh *Shell) link(sym *symbol, scope int) **variable {
	i := sym.slot / pageSize
	if sh.pages.gen != sh.gen {
		sh.pages = cow[[]*page]{slices.Clone(sh.pages.value), sh.gen}
	}
	for len(sh.pages.value) <= i {
		sh.pages.value = append(sh.pages.value, nil)
	}
	p := sh.pages.value[i]
	if p == nil || p.gen != sh.gen {
		fresh := &page{gen: sh.gen}
		if p != nil {
			fresh.vars = p.vars
		}
		p, sh.pages.value[i] = fresh, fresh
	}
	link := &p.vars[sym.slot%pageSize]
	for *link != nil && int((*link).scope) > scope {
		link = &sh.own(link).outer
	}
	return link
}

func (sh *Shell) own(link **variable) *variable {
	if v := *link; v.gen != sh.gen {
		copied := *v
		copied.gen, copied.room = sh.gen, 0
		*link = &copied
	}
	return *link
}

// edit returns a name's newest binding, ready to be changed. It makes a global if there is none.
func (sh *Shell) edit(sym *symbol) *variable {
	v := sh.peek(sym)
	switch {
	case v == nil:
		return sh.bind(sym, 0)
	case v.gen == sh.gen:
		return v
	}
	return sh.bind(sym, int(v.scope))
}

// bind returns a name's binding in exactly the given scope, ready to be changed.
func (sh *Shell) bind(sym *symbol, scope int) *variable {
	if sh.p != nil {
		sh.heap.Alloc(variableCost + pageCost)
	}
	link := sh.link(sym, scope)
	if v := *link; v != nil && int(v.scope) == scope {
		return sh.own(link)
	}
	v := &variable{sym: sym, gen: sh.gen, scope: int32(scope), outer: *link}
	if sym == symOptInd || sym == symPath || sym == symGlobIgnore || sym == symPosixlyTrue {
		v.attrs = attrWatched
		if sym == symOptInd && scope > 0 { // a local OPTIND keeps the caller's place for it
			v.number, sh.optionChar = int64(sh.optionChar), 0
		}
	}
	if *link = v; scope > 0 {
		s := &sh.scopes[scope-1]
		s.bound = append(s.bound, sym)
	}
	return v
}

// unbind removes a name's binding in exactly the given scope, and returns it.
func (sh *Shell) unbind(sym *symbol, scope int) *variable {
	link := sh.link(sym, scope)
	v := *link
	if v == nil || int(v.scope) != scope {
		return nil
	}
	*link = v.outer
	if sym == symOptInd {
		sh.optionChar = int(v.number)
	} else if v.is(attrWatched) {
		sh.noteChange(sym)
	}
	return v
}

// scope holds the locals of a function call, or the assignments before a command.
type scope struct {
	bound    []*symbol
	function bool
}

func (sh *Shell) pushScope(function bool) {
	n := len(sh.scopes)
	sh.scopes = slices.Grow(sh.scopes, 1)[:n+1]
	sh.scopes[n] = scope{sh.scopes[n].bound[:0], function}
}

func (sh *Shell) popScope() {
	n := len(sh.scopes)
	for _, sym := range sh.scopes[n-1].bound {
		if v := sh.unbind(sym, n); v.is(attrLasting) {
			kept := *v
			kept.gen, kept.room, kept.scope, kept.outer = sh.gen, 0, 0, nil
			kept.attrs &^= attrLasting | attrTemporary
			if v.outer != nil {
				kept.scope, kept.outer = v.outer.scope, v.outer.outer
				kept.attrs |= v.outer.attrs & attrTemporary
			}
			*sh.link(sym, n) = &kept
		}
	}
	sh.scopes = sh.scopes[:n-1]
}

// localScope returns the scope of the running function, or 0.
func (sh *Shell) localScope() int {
	n := len(sh.scopes)
	for n > 0 && !sh.scopes[n-1].function {
		n--
	}
	return n
}

// variables returns the newest binding of every name, sorted by name.
func (sh *Shell) variables(keep func(*variable) bool) []*variable {
	var all []*variable
	for _, p := range sh.pages.value {
		if p != nil {
			for _, v := range p.vars {
				if v != nil && keep(v) {
					all = append(all, v)
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b *variable) int { return strings.Compare(a.sym.name, b.sym.name) })
	return all
}
