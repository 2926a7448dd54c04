package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// reference is a variable or one of its elements.
type reference struct {
	sym *symbol
	sub *subscript // nil for the variable itself
}

// subscript is the text between brackets. Which way it is read depends on
// what the variable is when it runs.
type subscript struct {
	raw   string
	key   func(*Shell) string
	index func(*Shell) int64
}

func (s *subscript) isAll() bool { return s != nil && (s.raw == "@" || s.raw == "*") }

// parseReference reads name or name[subscript] from text that was data.
func (sh *Shell) parseReference(text string) (reference, bool) {
	if syntax.IsName(text) {
		return reference{sym: sh.intern(text)}, true
	}
	name, sub, ok := syntax.SplitSubscript(text)
	if !ok || sub == "" || !syntax.IsName(name) {
		return reference{}, false
	}
	return reference{sh.intern(name), sh.compiler().subscriptText(sub)}, true
}

// parseArgument is parseReference for a builtin's argument. The key of an
// associative array is taken as it is if it counts as expanded already.
func (sh *Shell) parseArgument(text string, expanded bool) (reference, bool) {
	if expanded || sh.opts[optAssocExpandOnce] {
		name, rest, _ := strings.Cut(text, "[")
		if key, ok := strings.CutSuffix(rest, "]"); ok && key != "" && syntax.IsName(name) {
			ref := reference{sym: sh.intern(name)}
			if v, _ := sh.lookup(ref); v.is(attrAssoc) {
				ref.sub = &subscript{raw: key, key: func(*Shell) string { return key }}
				return ref, true
			}
		}
	}
	return sh.parseReference(text)
}

// resolve follows namerefs. It reports false for a loop.
func (sh *Shell) resolve(ref reference) (reference, bool) {
	const maxLinks = 8
	for start, links := ref.sym, 0; ; links++ {
		v := sh.peek(ref.sym)
		if !v.is(attrNameref) || v.holds != holdsText || v.text == "" {
			return ref, true
		}
		target, ok := sh.parseReference(v.text)
		if !ok || target.sub != nil && ref.sub != nil {
			return ref, false
		}
		if links == maxLinks {
			sh.warnf("warning: %s: circular name reference", start.name)
			return ref, false
		}
		if ref.sym = target.sym; target.sub != nil {
			ref.sub = target.sub
		}
	}
}

// lookup returns the variable that a reference leads to, for reading, and the subscript to use.
func (sh *Shell) lookup(ref reference) (*variable, *subscript) {
	v := sh.peek(ref.sym)
	if v.is(attrNameref) {
		var ok bool
		if ref, ok = sh.resolve(ref); !ok {
			return nil, nil
		}
		v = sh.peek(ref.sym)
	}
	return sh.current(v), ref.sub
}

// get returns $name.
func (sh *Shell) get(sym *symbol) (string, bool) {
	if v := sh.peek(sym); !v.is(attrIndirect) {
		return v.scalar()
	}
	return sh.fetch(reference{sym: sym})
}

func (sh *Shell) value(sym *symbol) string {
	s, _ := sh.get(sym)
	return s
}

// named returns $name for a name that has no fixed slot.
func (sh *Shell) named(name string) (string, bool) {
	if sym := sh.symbols.find(name); sym != nil {
		return sh.get(sym)
	}
	return "", false
}

// fetch returns the value of a variable or element.
func (sh *Shell) fetch(ref reference) (string, bool) {
	v, sub := sh.lookup(ref)
	switch {
	case sub == nil:
		return v.scalar()
	case sub.isAll():
		return sh.join(v.values(), true), v.count() > 0
	}
	at, ok := sh.locate(v, sub)
	if !ok {
		sh.faultf("%s: bad array subscript", ref.sym.name)
	}
	return v.element(at)
}

// position is an evaluated subscript.
type position struct {
	key   string
	index int64
}

// locate evaluates a subscript for v, counting a negative one from the end.
func (sh *Shell) locate(v *variable, sub *subscript) (at position, ok bool) {
	if v.is(attrAssoc) {
		at.key = sub.key(sh)
		return at, at.key != ""
	}
	sh.strictArithmetic++
	at.index = sub.index(sh)
	if sh.strictArithmetic--; at.index < 0 && v != nil && v.list != nil {
		at.index += v.list.end
	}
	return at, at.index >= 0
}

func (v *variable) element(at position) (string, bool) {
	switch {
	case v == nil:
	case v.table != nil:
		return v.table.get(at.key)
	case v.list != nil:
		return v.list.get(at.index)
	case at.index == 0:
		return v.scalar()
	}
	return "", false
}

// plain returns the variable in a slot if a value can simply be put there.
func (sh *Shell) plain(sym *symbol) *variable {
	if v := sh.peek(sym); v != nil && v.gen == sh.gen && v.attrs&^attrExport == 0 && !sh.opts[optAllExport] {
		return v
	}
	return nil
}

// set assigns to a variable. Like the other assignments, it reports an error itself and returns false.
func (sh *Shell) set(sym *symbol, value string) bool {
	if v := sh.plain(sym); v != nil {
		sh.heap.Alloc(len(value))
		v.holds, v.text, v.room = holdsText, value, 0
		return true
	}
	return sh.assign(reference{sym: sym}, value, false)
}

func (sh *Shell) setNumber(sym *symbol, n int64) bool {
	v := sh.peek(sym)
	if v == nil || v.gen != sh.gen || v.attrs&^(attrExport|attrInteger) != 0 || sh.opts[optAllExport] {
		return sh.assign(reference{sym: sym}, strconv.FormatInt(n, 10), false)
	}
	if v.number = n; v.holds != holdsNumber {
		v.holds, v.text, v.room = holdsNumber, "", 0
	}
	return true
}

// assign sets a variable or element, or with add does what += does.
func (sh *Shell) assign(ref reference, value string, add bool) bool {
	ref, ok := sh.writable(ref)
	if !ok {
		return false
	}
	v := sh.peek(ref.sym)
	if v.is(attrNameref) && ref.sub == nil && !isReference(value) {
		sh.failf("`%s': not a valid identifier", value)
		return false
	}
	at := position{key: "0"}
	if ref.sub != nil {
		if ref.sub.raw == "" || ref.sub.isAll() && !v.is(attrAssoc) {
			ok = false
		} else if at, ok = sh.locate(v, ref.sub); at.index == -1 && !v.is(attrArray) && v.count() == 1 {
			at.index, ok = 0, true
		}
		if !ok {
			sh.warnf("%s[%s]: bad array subscript", ref.sym.name, ref.sub.raw)
			return false
		}
	}
	sh.assignAt(ref, at, value, add)
	return true
}

func (sh *Shell) assignAt(ref reference, at position, value string, add bool) {
	v := sh.edit(ref.sym)
	if ref.sub != nil && !v.is(attrArray) {
		sh.makeArray(v, attrIndexed)
	}
	sh.store(v, at, value, add)
}

func isReference(text string) bool {
	name, sub, ok := syntax.SplitSubscript(text)
	return syntax.IsName(text) || ok && sub != "" && syntax.IsName(name)
}

// writable follows namerefs and refuses a variable that is read-only.
func (sh *Shell) writable(ref reference) (reference, bool) {
	ref, ok := sh.resolve(ref)
	if ok && sh.peek(ref.sym).is(attrReadonly) {
		sh.faultf("%s: readonly variable", ref.sym.name)
		return ref, false
	}
	return ref, ok
}

// store puts a value in v, or at a position if v is an array, as its attributes say.
func (sh *Shell) store(v *variable, at position, value string, add bool) {
	if v.is(attrInteger) {
		sh.strictArithmetic++
		n := sh.evalText(value)
		if old, _ := v.element(at); add {
			n += sh.evalText(old)
		}
		sh.strictArithmetic--
		value, add = strconv.FormatInt(n, 10), false
		if v.gen != sh.gen { // the arithmetic started a job
			v = sh.bind(v.sym, int(v.scope))
		}
	}
	if add && v.is(attrArray|attrCase|attrDynamic) {
		old, _ := sh.current(v).element(at)
		sh.allocString(len(old) + len(value))
		value, add = old+value, false
	}
	if v.is(attrCase) {
		value = sh.recase(value, v.attrs)
	}
	switch {
	case v.is(attrDynamic):
		sh.setDynamic(v, at, value)
	case v.is(attrAssoc):
		sh.heap.Alloc(mapEntryCost + len(at.key) + len(value))
		sh.editTable(v).set(at.key, value)
	case v.is(attrIndexed):
		list := sh.editList(v)
		sh.heap.Alloc(list.growth(at.index) + len(value))
		list.set(at.index, value)
	case add:
		sh.extend(v, value)
	default:
		sh.heap.Alloc(len(value))
		v.holds, v.text, v.room = holdsText, value, 0
	}
	if v.holds == holdsArray && v.count() > sh.rt.maxArray {
		sh.p.Exceed(budget.ArrayLength)
	}
	if sh.opts[optAllExport] && !v.is(attrArray) {
		v.attrs |= attrExport
	}
	if v.is(attrWatched) {
		sh.noteChange(v.sym)
	}
	sh.noteNameref(v)
}

func (sh *Shell) noteNameref(v *variable) {
	if v.is(attrNameref) && (strings.HasSuffix(v.text, "[@]") || strings.HasSuffix(v.text, "[*]")) {
		sh.listNamerefs = true
	}
}

// extend appends to a scalar in amortised constant time. Strings that were
// handed out stay intact, since only bytes past their end are written.
func (sh *Shell) extend(v *variable, more string) {
	old, _ := v.scalar()
	size := len(old) + len(more)
	if size > sh.rt.maxString {
		sh.p.Exceed(budget.StringSize)
	}
	var buffer []byte
	if len(more) <= v.room {
		buffer = unsafe.Slice(unsafe.StringData(old), len(old)+v.room)[:len(old)]
	} else {
		sh.heap.Alloc(size + size/4 + 16)
		buffer = append(make([]byte, 0, size+size/4+16), old...)
	}
	buffer = append(buffer, more...)
	v.holds, v.text, v.room = holdsText, tool.String(buffer), cap(buffer)-size
	if size == 0 {
		v.room = 0 // an empty string need not keep its pointer
	}
}

func (sh *Shell) recase(value string, attrs attribute) string {
	if attrs&attrUpper != 0 {
		return sh.mapCase(value, unicode.ToUpper, true, nil)
	}
	value = sh.mapCase(value, unicode.ToLower, true, nil)
	if attrs&attrCapital != 0 {
		value = sh.mapCase(value, unicode.ToUpper, false, nil)
	}
	return value
}

func (sh *Shell) editList(v *variable) *indexed {
	if v.holds = holdsArray; v.list == nil {
		v.list = &indexed{gen: sh.gen}
	} else if v.list.gen != sh.gen {
		sh.heap.Alloc(v.list.size())
		v.list = v.list.clone(sh.gen)
	}
	return v.list
}

func (sh *Shell) editTable(v *variable) *assoc {
	if v.holds = holdsArray; v.table == nil {
		v.table = &assoc{gen: sh.gen}
	} else if v.table.gen != sh.gen {
		sh.heap.Alloc(v.table.size())
		v.table = v.table.clone(sh.gen)
	}
	return v.table
}

// makeArray turns a scalar into element 0 of an array of the given kind.
func (sh *Shell) makeArray(v *variable, kind attribute) {
	old, had := v.scalar()
	v.attrs = v.attrs&^attrNameref | kind
	if v.text, v.room = "", 0; !had {
		return
	}
	if kind == attrAssoc {
		sh.editTable(v).set("0", old)
	} else {
		sh.editList(v).set(0, old)
	}
}

// item is an expanded element of an array literal.
type item struct {
	key, value string
	keyed, add bool
}

// assignArray is name=(items), or with add name+=(items).
func (sh *Shell) assignArray(sym *symbol, items []item, add bool) bool {
	ref, ok := sh.writable(reference{sym: sym})
	if ok && ref.sub != nil {
		sh.warnf("`%s[%s]': not a valid identifier", ref.sym.name, ref.sub.raw)
		return false
	}
	return ok && sh.storeArray(sh.edit(ref.sym), items, add)
}

func (sh *Shell) storeArray(v *variable, items []item, add bool) bool {
	if !v.is(attrArray) {
		sh.makeArray(v, attrIndexed)
	}
	old := v.table
	if !add {
		v.list, v.table = nil, nil
	}
	if v.is(attrAssoc) {
		sh.editTable(v)
		return sh.storePairs(v, items, old)
	}
	next := sh.editList(v).end
	if _, taken := v.list.get(next); taken { // the highest index there is
		next++
	}
	if list := v.list; list.sparse == nil && len(items) > cap(list.dense) {
		sh.heap.Alloc(stringCost * (len(list.dense) + len(items)))
		list.dense = slices.Grow(list.dense, len(items))
	}
	for _, it := range items {
		if it.keyed && (it.key == "*" || it.key == "@") {
			sh.warnf("[%s]=%s: cannot assign to non-numeric index", it.key, it.value)
			continue
		}
		if it.keyed {
			if it.key != "" {
				next = sh.evalText(it.key)
			}
			if next < 0 {
				next += v.list.end
			}
			if next < 0 || it.key == "" {
				sh.warnf("[%s]=%s: bad array subscript", it.key, it.value)
				next = v.list.end
				continue
			}
		}
		if next < 0 { // past the highest index there is
			sh.warnf("%s: bad array subscript", it.value)
			return false
		}
		sh.store(v, position{index: next}, it.value, it.add)
		next++
	}
	return true
}

// storePairs fills an associative array from [key]=value items, or from keys
// and values in turn. old is what [key]+= adds to.
func (sh *Shell) storePairs(v *variable, items []item, old *assoc) bool {
	for i := 0; i < len(items); i++ {
		it := items[i]
		switch {
		case !items[0].keyed:
			if it = (item{key: it.value}); i+1 < len(items) {
				i++
				it.value = items[i].value
			}
		case !it.keyed:
			sh.warnf("%s: %s: must use subscript when assigning associative array", v.sym.name, it.value)
			continue
		case it.add && old != v.table:
			if it.add = false; old != nil && v.is(attrInteger) {
				it.value = strconv.FormatInt(sh.evalText(old.items[it.key].value)+sh.evalText(it.value), 10)
			} else if old != nil {
				it.value = old.items[it.key].value + it.value
			}
		}
		if it.key == "" {
			sh.warnf("[]=%s: bad array subscript", it.value)
			continue
		}
		sh.store(v, position{key: it.key}, it.value, it.add)
	}
	return true
}

// setList replaces a variable by an indexed array.
func (sh *Shell) setList(sym *symbol, values []string) bool {
	items := make([]item, len(values))
	for i, value := range values {
		items[i].value = value
	}
	return sh.assignArray(sym, items, false)
}

// unset removes a variable. A local of the running function stays local.
func (sh *Shell) unset(sym *symbol) {
	v := sh.peek(sym)
	if v == nil {
		return
	}
	scope := int(v.scope)
	sh.unbind(sym, scope)
	if scope > 0 && !v.is(attrTemporary) && (scope >= sh.localScope() || sh.opts[optLocalVarUnset]) {
		s := &sh.scopes[scope-1]
		bound := len(s.bound)
		sh.bind(sym, scope)
		s.bound = s.bound[:bound] // it is listed already
	}
}

// trimmed returns part, a slice of whole, without pinning much more than itself.
func trimmed(part, whole string) string {
	if len(whole) > 64 && len(part) < len(whole)/2 {
		return strings.Clone(part)
	}
	return part
}
