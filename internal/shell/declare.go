package shell

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

// declarer is one run of declare, typeset, local, export or readonly.
type declarer struct {
	sh      *Shell
	on, off attribute
	// scope is where new variables go, or -1 to use the binding that is visible.
	scope   int
	inherit bool
	refused bool // an assignment failed
}

func attributesOf(letters uint64) (attrs attribute) {
	for i := range len(attributeLetters) {
		if letters&letterBit(attributeLetters[i]) != 0 {
			attrs |= 1 << i
		}
	}
	return attrs
}

func builtinDeclare(sh *Shell, args []string) int {
	local := sh.caller == "local"
	d := declarer{sh: sh, scope: sh.localScope()}
	if local && d.scope == 0 {
		return sh.failf("can only be used in a function")
	}
	f, args, ok := sh.parseFlags(args, "+aAfFgiIlnprtuxc")
	if !ok {
		return 2
	}
	if f.on|f.off != 0 {
		d.on, d.off = attributesOf(f.on), attributesOf(f.off)
	}
	d.inherit = f.has('I') || sh.opts[optLocalVarInherit]
	switch {
	case f.has('f') || f.has('F'):
		return d.functions(args, f.has('F'), f.has('p'))
	case len(args) == 0 && local:
		return d.list(func(v *variable) bool { return int(v.scope) == d.scope && !v.is(attrTemporary) })
	case len(args) == 0 && d.on == 0 && !f.has('p'):
		return sh.printVariables()
	case len(args) == 0:
		return d.list(d.matches)
	case f.has('p'):
		return d.show(args, local)
	case f.has('g'):
		d.scope = 0
	case d.scope == 0:
		d.scope = -1
	}
	return d.declareAll(args)
}

// builtinExport is export and readonly.
func builtinExport(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "aAfnp")
	if !ok {
		return 2
	}
	d := declarer{sh: sh, scope: -1, on: attrExport}
	if sh.caller == "readonly" {
		d.on = attrReadonly
	}
	if len(args) == 0 && !f.has('f') {
		d.on |= attributesOf(f.on) & attrArray
		return d.list(d.matches)
	}
	if f.has('n') {
		d.on, d.off = 0, d.on&attrExport
	}
	if f.has('f') {
		return d.functions(args, false, false)
	}
	d.on |= attributesOf(f.on) & attrArray
	status := d.declareAll(args)
	if d.refused {
		return sh.specialFailure(status)
	}
	return status
}

func (d *declarer) onlyMarks() bool { return d.sh.caller == "export" || d.sh.caller == "readonly" }

func (d *declarer) declareAll(args []string) (status int) {
	for _, arg := range args {
		if !d.declare(arg) {
			status = 1
		}
	}
	return status
}

// splitAssignment cuts name=value, name+=value or name[subscript]=value.
func splitAssignment(arg string) (target, value string, assigns, add bool) {
	i := 0
	for i < len(arg) && isWordByte(arg[i]) {
		i++
	}
	if i < len(arg) && arg[i] == '[' {
		i = max(i, closingBracket(arg, i)+1)
	}
	rest, add := strings.CutPrefix(arg[i:], "+")
	if value, assigns = strings.CutPrefix(rest, "="); !assigns {
		return arg, "", false, false
	}
	return arg[:i], value, true, add
}

// declareArray assigns an array literal that is an argument of command.
func (sh *Shell) declareArray(command string, letters uint64, ref reference, items []item, add bool) {
	d := declarer{sh: sh, scope: sh.localScope(), on: attributesOf(letters) & (attrArray | attrInteger | attrCase)}
	d.inherit = letters&letterBit('I') != 0 || sh.opts[optLocalVarInherit]
	if letters&letterBit('g') != 0 {
		d.scope = 0
	} else if d.scope == 0 || command == "export" || command == "readonly" {
		d.scope = -1
	}
	v := d.variable(&ref, true)
	if v == nil || !d.applyAttributes(v, false, true) {
		sh.abort()
	}
	sh.storeArray(v, items, add)
}

func (d *declarer) declare(arg string) bool {
	sh := d.sh
	if arg == "-" && sh.caller == "local" {
		if f := &sh.frames[len(sh.frames)-1]; f.options == nil {
			saved := sh.opts
			f.options = &saved
		}
		return true
	}
	target, value, assigns, add := splitAssignment(arg)
	ref, ok := sh.parseReference(target)
	if !ok || ref.sub != nil && (d.onlyMarks() || d.on&attrNameref != 0) {
		return sh.failf("`%s': not a valid identifier", arg) == 0
	}
	if d.on&attrNameref != 0 && assigns && !d.checkNameref(target, value) {
		return false
	}
	if d.on&attrNameref != 0 && value == target {
		return true // a local that names itself stands for the variable that it would hide
	}
	if sh.opts[optXTrace] && assigns && d.onlyMarks() {
		sh.traceAssignment(strings.TrimSuffix(arg, value), value)
	}
	v := d.variable(&ref, assigns)
	if v == nil || !d.applyAttributes(v, ref.sub != nil, assigns) {
		return false
	}
	// A quoted literal counts as one only for a variable that is an array.
	var items []item
	isArray := false
	if assigns && ref.sub == nil && v.is(attrArray) && (d.on&attrArray != 0 || !d.onlyMarks()) &&
		strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") {
		elements, err := syntax.ParseArray(&sh.p.Account, value)
		if err != nil {
			return sh.failf("%v", err) == 0
		}
		items, isArray = sh.expandElements(sh.compiler().elements(elements), v.is(attrAssoc)), true
	}
	at := position{key: "0"}
	if assigns && ref.sub != nil {
		if at, ok = sh.locate(v, ref.sub); !ok {
			return sh.failf("%s: bad array subscript", target) == 0
		}
	}
	if v.gen != sh.gen { // an expansion started a job
		v = sh.bind(v.sym, int(v.scope))
	}
	if isArray {
		sh.storeArray(v, items, add)
	} else if assigns {
		sh.store(v, at, value, add)
	}
	if v.attrs |= d.on & attrReadonly; sh.opts[optAllExport] && d.scope <= 0 && d.off == 0 && !v.is(attrArray) && v.holds == holdsNothing {
		v.attrs |= attrExport
	}
	if d.on&(attrExport|attrReadonly) != 0 && v.is(attrTemporary) {
		v.attrs |= attrLasting
	}
	return true
}

func (d *declarer) checkNameref(name, value string) bool {
	sh := d.sh
	switch {
	case value == "":
		return sh.failf("`': not a valid identifier") == 0
	case !isReference(value):
		return sh.failf("`%s': invalid variable name for name reference", value) == 0
	case value == name && d.scope <= 0:
		return sh.failf("%s: nameref variable self references not allowed", name) == 0
	case value == name:
		sh.failf("warning: %s: circular name reference", name)
	}
	return true
}

// variable returns the binding to change, making it if need be, or nil after a message.
func (d *declarer) variable(ref *reference, assigns bool) *variable {
	sh := d.sh
	old := sh.peek(ref.sym)
	isNew := d.scope > 0 && (old == nil || int(old.scope) < d.scope)
	if old.is(attrNameref) && (d.on|d.off)&attrNameref == 0 && !isNew {
		resolved, ok := sh.resolve(*ref)
		if !ok {
			return nil
		}
		*ref, old = resolved, sh.peek(resolved.sym)
		if d.scope > 0 && old != nil {
			return d.changeable(sh.edit(ref.sym), assigns)
		}
	}
	switch {
	case d.scope < 0:
		return d.changeable(sh.edit(ref.sym), assigns)
	case !isNew && d.scope > 0:
		v := sh.edit(ref.sym)
		v.attrs &^= attrTemporary
		return d.changeable(v, assigns)
	case !isNew:
		return d.changeable(sh.bind(ref.sym, d.scope), assigns)
	case old.is(attrReadonly) && old.scope == 0:
		sh.failf("%s: readonly variable", ref.sym.name)
		return nil
	}
	v := sh.bind(ref.sym, d.scope)
	if old == nil || v.holds != holdsNothing {
		return v
	}
	v.attrs |= old.attrs & attrExport
	if !assigns && old.is(attrTemporary) || d.inherit && !old.is(attrDynamic) {
		v.attrs, v.holds, v.text, v.number = old.attrs&^(attrReadonly|attrTemporary|attrLasting|attrNameref), old.holds, old.text, old.number
		if old.list != nil {
			v.list = old.list.clone(sh.gen)
		} else if old.table != nil {
			v.table = old.table.clone(sh.gen)
		}
	}
	return v
}

func (d *declarer) changeable(v *variable, assigns bool) *variable {
	switch {
	case !v.is(attrReadonly) || !assigns && d.off&attrReadonly == 0:
		return v
	case d.onlyMarks():
		d.refused = true
		d.sh.faultf("%s: readonly variable", v.sym.name)
	default:
		d.sh.failf("%s: readonly variable", v.sym.name)
	}
	return nil
}

// applyAttributes sets all but readonly, which must wait for the value.
func (d *declarer) applyAttributes(v *variable, subscripted, assigns bool) bool {
	sh, name, on := d.sh, v.sym.name, d.on&^attrReadonly
	if on == 0 && d.off == 0 && !subscripted {
		return true
	}
	if d.onlyMarks() && !assigns {
		on &^= attrArray
	}
	switch text, _ := v.scalar(); {
	case d.off&v.attrs&attrArray != 0:
		return sh.failf("%s: cannot destroy array variables in this way", name) == 0
	case on&attrAssoc != 0 && v.is(attrIndexed):
		return sh.failf("%s: cannot convert indexed to associative array", name) == 0
	case on&attrArray == attrIndexed && v.is(attrAssoc):
		return sh.failf("%s: cannot convert associative to indexed array", name) == 0
	case on&attrNameref != 0 && v.is(attrArray):
		return sh.failf("%s: reference variable cannot be an array", name) == 0
	case on&attrNameref != 0 && !assigns && v.holds != holdsNothing && !isReference(text):
		return sh.failf("`%s': invalid variable name for name reference", text) == 0
	case v.is(attrArray):
	case on&attrAssoc != 0:
		sh.makeArray(v, attrAssoc)
	case on&attrIndexed != 0 || subscripted:
		sh.makeArray(v, attrIndexed)
	}
	if cases := on & attrCase; cases&(cases-1) != 0 { // they cancel out
		on &^= attrCase
	}
	if d.on&attrCase != 0 {
		v.attrs &^= attrCase
	}
	if on&attrNameref != 0 {
		v.attrs &^= attrInteger | attrCase
	}
	v.attrs = v.attrs&^d.off | on&^attrArray
	sh.noteNameref(v)
	return true
}
