package shell

import (
	"cmp"
	"io/fs"
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/snapshot"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// Import gives a new shell env, and then the state that [Shell.Export] recorded,
// as the life of p. It runs no command, and the records need not be trusted.
func (sh *Shell) Import(p *proc.Process, records snapshot.Records, env []string) (err error) {
	sh.attach(p)
	p.Run(func() int {
		if len(records[snapshot.Shell]) > 0 {
			sh.importEnv(env, 0)
		}
		for _, step := range [...]struct {
			kind snapshot.Kind
			read func(key *snapshot.Decoder, value []byte) error
		}{
			{snapshot.Shell, sh.readPlace}, {snapshot.Variable, sh.readVariable}, {snapshot.Function, sh.readFunction}, {snapshot.Setting, sh.readSetting},
		} {
			for _, r := range records[step.kind] {
				key := snapshot.Decode(r.Key)
				key.Require(len(records[snapshot.Shell]) > 0)
				sh.heap.Alloc(len(r.Key) + len(r.Value))
				if err = cmp.Or(step.read(key, r.Value), key.End()); err != nil {
					return 1
				}
			}
		}
		return 0
	})
	sh.p, sh.transient = nil, 0
	sh.heap.Unbind()
	return err
}

func (sh *Shell) readPlace(_ *snapshot.Decoder, value []byte) error {
	d := snapshot.Decode(value)
	sh.dir, sh.pwd = d.Text(), d.Text()
	sh.umask, sh.epoch = fs.FileMode(d.Upto(0o7777)), d.Time()
	for range d.List() {
		sh.heap.Alloc(2 * stringCost)
		sh.dirs = append(sh.dirs, d.Text())
	}
	d.Require(strings.HasPrefix(sh.dir, "/"))
	return d.End()
}

func readAttributes(d *snapshot.Decoder) (attrs attribute) {
	for _, letter := range d.Bytes() {
		i := strings.IndexByte(attributeLetters, letter)
		d.Require(i >= 0)
		attrs |= 1 << max(i, 0)
	}
	d.Require(attrs&attrArray != attrArray)
	return attrs
}

func (sh *Shell) readVariable(key *snapshot.Decoder, value []byte) error {
	name, d := key.Text(), snapshot.Decode(value)
	holds := d.Upto(storedDynamic)
	if !syntax.IsName(name) {
		return snapshot.Damaged("a variable has a bad name")
	}
	sym := sh.intern(name)
	if holds == storedRemoved {
		*sh.link(sym, 0) = nil
		return d.End()
	}
	v := sh.bind(sym, 0)
	*v = variable{sym: sym, gen: v.gen, attrs: v.attrs&attrWatched | readAttributes(d)}
	switch holds {
	case storedDynamic:
		original := pristine().peek(sym)
		if d.Require(original.is(attrDynamic)); original != nil {
			v.attrs = v.attrs&^attrArray | original.attrs&attrArray | attrDynamic
		}
	case storedText:
		v.holds, v.text = holdsText, d.Text()
		d.Require(!v.is(attrArray))
	case storedIndexed:
		v.holds, v.list = holdsArray, &indexed{gen: sh.gen}
		for range d.List() {
			index, element := int64(d.Upto(math.MaxInt64)), d.Text()
			sh.heap.Alloc(v.list.growth(index))
			v.list.set(index, element)
		}
		d.Require(v.is(attrIndexed))
	case storedAssoc:
		v.holds, v.table = holdsArray, &assoc{gen: sh.gen}
		sh.readAssoc(d, v.table)
		d.Require(v.is(attrAssoc))
	}
	return d.End()
}

func (sh *Shell) readAssoc(d *snapshot.Decoder, a *assoc) {
	for range d.List() {
		sh.heap.Alloc(mapEntryCost)
		a.set(d.Text(), d.Text())
	}
	a.growth = nil
	for rehashes := range d.List() {
		a.growth = append(a.growth, d.Count())
		d.Require(rehashes < 10) // which takes half a billion keys
	}
}

func (sh *Shell) readFunction(key *snapshot.Decoder, value []byte) error {
	name, d := key.Text(), snapshot.Decode(value)
	attrs, text, source, line := readAttributes(d), d.Text(), d.Text(), d.Count()
	if err := d.End(); err != nil {
		return err
	}
	sh.heap.Alloc(codeCost * len(text)) // which bounds the parser
	var def *syntax.FuncDef
	account := budget.Unlimited()
	_ = account.Guard(func() error { // a breach leaves def nil
		def = parseFunction(account, name, text, line)
		return nil
	})
	if def == nil {
		// It may nest more deeply than the default allows. That is for its caller to hear, and must not cost the whole state.
		def = parseFunction(&sh.p.Account, name, "function "+name+" { eval "+escape.PlainSingle(text)+" && "+escape.PlainSingle(name)+` "$@"; }`, line)
	}
	if def == nil {
		return snapshot.Damaged("a function has a bad name")
	}
	sh.define(name, &function{def: def, body: &functionBody{def: def}, source: source, line: line, attrs: attrs})
	return nil
}

func (sh *Shell) readSetting(key *snapshot.Decoder, value []byte) error {
	group, name, text := key.Text(), key.Text(), string(value)
	sh.heap.Alloc(mapEntryCost)
	o, isOption := findOption(shoptOptions, name)
	switch texts := sh.textSettings()[group]; {
	case texts != nil && !strings.Contains(text, "\x00"):
		editMap(sh, texts)[name] = text
	case group == groupDisabled && text == "":
		editMap(sh, &sh.disabled)[name] = true
	case group == groupShopt && isOption && (text == "on" || text == "off"):
		sh.opts[o] = text == "on"
	default:
		return snapshot.Damaged("a setting is unknown")
	}
	return nil
}
