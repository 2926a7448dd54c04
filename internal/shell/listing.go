package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/syntax"
)

func (d *declarer) matches(v *variable) bool {
	kinds, others := d.on&attrArray, d.on&^attrArray
	return (kinds == 0 || v.is(kinds)) && (others == 0 || v.is(others))
}

func (d *declarer) list(keep func(*variable) bool) (status int) {
	for _, v := range d.sh.variables(keep) {
		text := d.sh.declaration(v)
		if d.onlyMarks() && d.sh.opts[optPosix] {
			kind, rest := "", strings.SplitN(text, " ", 3)[2]
			if v.is(attrArray) {
				kind = "-" + (v.attrs & attrArray).letters() + " "
			}
			text = d.sh.caller + " " + kind + rest
		}
		status |= d.sh.print(text + "\n")
	}
	return status
}

func (d *declarer) show(names []string, localOnly bool) (status int) {
	sh := d.sh
	for _, name := range names {
		var v *variable
		if sym := sh.symbols.find(name); sym != nil {
			v = sh.peek(sym)
		}
		if v == nil || localOnly && int(v.scope) != d.scope {
			status = sh.failf("%s: not found", name)
		} else {
			status |= sh.print(sh.declaration(v) + "\n")
		}
	}
	return status
}

// declaration returns the declare command that makes v.
func (sh *Shell) declaration(v *variable) string {
	v = sh.current(v)
	letters := v.attrs.letters()
	if letters == "" {
		letters = "-"
	}
	text := "declare -" + letters + " " + v.sym.name
	if v.holds == holdsNothing {
		return text
	}
	return text + "=" + sh.literal(v, escape.Double)
}

// literal writes the value of v as the right side of an assignment.
func (sh *Shell) literal(v *variable, scalarStyle func(string, bool) string) string {
	if v.holds != holdsArray {
		value, _ := v.scalar()
		return sh.quote(scalarStyle, value)
	}
	sh.alloc(6 * stringCost * v.count())
	out, values := []byte("("), v.values()
	for i, key := range v.keys() {
		sh.p.Check()
		out = sh.appendString(out, "["+sh.quoteKey(key)+"]="+sh.quote(escape.Double, values[i])+" ")
	}
	if v.list != nil && len(values) > 0 {
		out = out[:len(out)-1]
	}
	return string(out) + ")"
}

func (sh *Shell) quoteKey(key string) string {
	if key == "@" || escape.IfNeeded(key, sh.utf8()) != key {
		return sh.quote(escape.Double, key)
	}
	return key
}

// printVariables is set with no arguments.
func (sh *Shell) printVariables() (status int) {
	for _, v := range sh.variables(func(*variable) bool { return true }) {
		if v = sh.current(v); v.holds == holdsNothing {
			continue
		}
		value := sh.literal(v, escape.IfNeeded)
		if value == "''" {
			value = ""
		}
		status |= sh.print(v.sym.name + "=" + value + "\n")
	}
	if sh.opts[optPosix] {
		return status
	}
	return status | (&declarer{sh: sh}).functions(nil, false, false)
}

// functions lists functions or sets their attributes.
func (d *declarer) functions(names []string, namesOnly, print bool) (status int) {
	sh, all := d.sh, len(names) == 0
	if all {
		names = slices.Sorted(maps.Keys(sh.functions.value))
	}
	for _, name := range names {
		f := sh.functions.value[name]
		switch {
		case f == nil && d.onlyMarks():
			status = sh.failf("%s: not a function", name)
		case f == nil && print:
			status = sh.failf("%s: not found", name)
		case f == nil:
			status = 1
		case all && d.on != 0 && f.attrs&d.on == 0:
		case !all && !print && d.on|d.off != 0:
			changed := *f
			changed.attrs = f.attrs&^(d.off&^attrReadonly) | d.on&(attrExport|attrReadonly|attrTrace)
			sh.define(name, &changed)
		case namesOnly && (all || print):
			sh.printf("declare -f%s %s\n", f.attrs.letters(), name)
		case namesOnly && sh.opts[optExtDebug]:
			sh.printf("%s %d %s\n", name, f.line, f.source)
		case namesOnly:
			sh.print(name + "\n")
		default:
			if sh.print(f.text(name)); f.attrs != 0 && (all || print) {
				sh.printf("declare -f%s %s\n", f.attrs.letters(), name)
			}
		}
	}
	return status
}

func (f *function) text(name string) string {
	return strings.TrimSuffix(syntax.PrintFunction(name, f.def.Body), "\n") + "\n"
}
