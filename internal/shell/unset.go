package shell

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

func builtinUnset(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "fnv")
	if !ok {
		return 2
	}
	if f.has('f') && f.has('v') {
		return sh.failf("cannot simultaneously unset a function and a variable")
	}
	for _, name := range args {
		var ref reference
		isVariable := !f.has('f') && isReference(name)
		if isVariable && (sh.symbols.find(name) != nil || !syntax.IsName(name)) {
			ref, _ = sh.parseArgument(name, false)
		}
		switch {
		case ref.sym != nil && (sh.peek(ref.sym) != nil || ref.sub != nil):
			status |= sh.unsetVariable(ref, f.has('n'))
		case f.has('v') && !isVariable:
			status = sh.failf("`%s': not a valid identifier", name)
		case !f.has('v'):
			status |= sh.unsetFunction(name)
		}
	}
	return status
}

func (sh *Shell) unsetFunction(name string) int {
	if f := sh.functions.value[name]; f != nil && f.attrs&attrReadonly != 0 {
		return sh.failf("%s: cannot unset: readonly function", name)
	} else if f != nil {
		delete(editMap(sh, &sh.functions), name)
	}
	return 0
}

func (sh *Shell) unsetVariable(ref reference, nameref bool) int {
	if nameref && !sh.peek(ref.sym).is(attrNameref) {
		return 0
	} else if !nameref {
		ref, _ = sh.resolve(ref)
	}
	v := sh.peek(ref.sym)
	switch {
	case v == nil:
		return 0
	case v.is(attrReadonly):
		return sh.failf("%s: cannot unset: readonly variable", ref.sym.name)
	case v.is(attrDynamic) && v.is(attrIndexed) && strings.HasPrefix(ref.sym.name, "BASH_"):
		return sh.failf("%s: cannot unset", ref.sym.name)
	case ref.sub == nil:
		sh.unset(ref.sym)
		return 0
	case ref.sub.isAll() && v.is(attrIndexed):
		return statusOf(sh.storeArray(sh.edit(ref.sym), nil, false))
	case ref.sub.isAll() && !v.is(attrAssoc):
		return sh.failf("%s: not an array variable", ref.sym.name)
	}
	at, ok := sh.locate(v, ref.sub)
	switch {
	case !ok:
		return sh.failf("[%s]: bad array subscript", ref.sub.raw)
	case v.holds == holdsNothing && v.is(attrArray):
	case v.is(attrAssoc):
		sh.editTable(sh.edit(ref.sym)).remove(at.key)
	case v.is(attrIndexed):
		sh.editList(sh.edit(ref.sym)).remove(at.index)
	case at.index != 0:
		return sh.failf("%s: not an array variable", ref.sym.name)
	default:
		sh.unset(ref.sym)
	}
	return 0
}
