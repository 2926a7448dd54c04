package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/snapshot"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// This file and import.go are the shell's records, as docs/sessions.md specifies them.

// What a stored variable holds.
const (
	storedRemoved = iota // a new shell has it, and this one does not
	storedUnset
	storedText
	storedIndexed
	storedAssoc
	storedDynamic
)

// The groups of settings.
const (
	groupShopt    = "shopt"
	groupAlias    = "alias"
	groupDisabled = "disabled"
	groupUlimit   = "ulimit"
	groupComplete = "complete"
)

func (sh *Shell) textSettings() map[string]*cow[map[string]string] {
	return map[string]*cow[map[string]string]{groupAlias: &sh.aliases, groupUlimit: &sh.ulimits, groupComplete: &sh.specs}
}

// Export makes the records of since, which may be nil, into those of sh. Both are
// forks that never run. What the shell still has as env gave it is left out, so
// the host's variables are not stored.
func (sh *Shell) Export(edit *snapshot.Edit, since *Shell, env []string) {
	before, after := since.records(env), sh.records(env)
	for key := range before {
		if _, kept := after[key]; !kept {
			edit.Delete([]byte(key))
		}
	}
	for key, item := range after {
		if before[key] == item {
			continue
		}
		var e snapshot.Encoder
		switch item := item.(type) {
		case *variable:
			item.encode(&e)
		case *function:
			item.encode(&e)
		case string:
			e = snapshot.Encoder(item)
		}
		edit.Put([]byte(key), e)
	}
}

// records returns, by key, the value of each record or what it is made from. Those never change, so pointers compare.
func (sh *Shell) records(env []string) map[string]any {
	if sh == nil || sh.dir == "" {
		return nil
	}
	records := map[string]any{}
	add := func(item any, kind snapshot.Kind, names ...string) {
		key := kind.Key()
		key.String(names...)
		records[string(key)] = item
	}
	var e snapshot.Encoder
	e.String(sh.dir, sh.pwd)
	e.Uint(uint64(sh.umask))
	e.Time(sh.epoch)
	e.Uint(uint64(len(sh.dirs)))
	e.String(sh.dirs...)
	add(string(e), snapshot.Shell)

	sh.changedVariables(env, func(name string, v *variable) { add(v, snapshot.Variable, name) })
	for name, f := range sh.functions.value {
		add(f, snapshot.Function, name)
	}
	for group, texts := range sh.textSettings() {
		for name, text := range texts.value {
			add(text, snapshot.Setting, group, name)
		}
	}
	for name, off := range sh.disabled.value {
		if off {
			add("", snapshot.Setting, groupDisabled, name)
		}
	}
	for o := shoptOptions.start; o < shoptOptions.end; o++ {
		if sh.opts[o] != optionTable[o].on {
			add([...]string{"on", "off"}[statusOf(sh.opts[o])], snapshot.Setting, groupShopt, optionTable[o].name)
		}
	}
	return records
}

// changedVariables visits the variables that differ from a new shell's, with nil for one that is gone.
func (sh *Shell) changedVariables(env []string, visit func(name string, v *variable)) {
	given := make(map[string]string, len(env))
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if given[name] = value; syntax.IsName(name) {
			if sym := sh.symbols.find(name); sym != nil && sh.peek(sym) == nil {
				visit(name, nil)
			}
		}
	}
	base := pristine()
	for i, p := range sh.pages.value {
		original := &page{}
		if i < len(base.pages.value) {
			original = cmp.Or(base.pages.value[i], original)
		}
		for slot := 0; p != nil && slot < pageSize; slot++ {
			v, was := p.vars[slot], original.vars[slot]
			if v == was || cmp.Or(v, was).sym == symPosixlyTrue && sh.opts[optPosix] { // which the next run unsets
				continue
			}
			name := cmp.Or(v, was).sym.name
			if value, ok := given[name]; !ok || v == nil || v.holds != holdsText || v.text != value || v.attrs&^attrWatched != attrExport {
				visit(name, v)
			}
		}
	}
}

func (v *variable) encode(e *snapshot.Encoder) {
	if v == nil {
		e.Uint(storedRemoved)
		return
	}
	begin := func(holds uint64) {
		e.Uint(holds)
		e.String(v.attrs.letters())
	}
	switch text, set := v.scalar(); {
	case v.is(attrDynamic):
		begin(storedDynamic)
	case v.holds == holdsArray && v.table != nil:
		begin(storedAssoc)
		v.table.encode(e)
	case v.holds == holdsArray && v.list != nil:
		begin(storedIndexed)
		e.Uint(uint64(v.list.count))
		for index, value := range v.list.from(0) {
			e.Uint(uint64(index))
			e.String(value)
		}
	case set && !v.is(attrArray):
		begin(storedText)
		e.String(text)
	default:
		begin(storedUnset)
	}
}

// encode writes the items oldest first, and how many of them each rehash saw. Bash's order of keys follows from that.
func (a *assoc) encode(e *snapshot.Encoder) {
	keys := slices.SortedFunc(maps.Keys(a.items), func(x, y string) int { return a.items[x].order - a.items[y].order })
	e.Uint(uint64(len(keys)))
	for _, key := range keys {
		e.String(key, a.items[key].value)
	}
	e.Uint(uint64(len(a.growth)))
	for _, added := range a.growth {
		seen, _ := slices.BinarySearchFunc(keys, added, func(key string, added int) int { return a.items[key].order - added })
		e.Uint(uint64(seen))
	}
}

func (f *function) encode(e *snapshot.Encoder) {
	e.String(f.attrs.letters(), syntax.FunctionSource(f.def.Name.Raw, f.def.Body), f.source)
	e.Uint(uint64(max(f.line, 0)))
}
