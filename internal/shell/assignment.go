package shell

import (
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

// assignment is a compiled name=value or name=(elements).
type assignment struct {
	ref      reference
	add      bool
	raw      string
	value    *word
	number   *arithmetic // if the value is just $((…))
	suffix   *word       // if the value is the variable itself and then this
	elements []element
}

type element struct {
	word, key, value *word
	pairValue, pair  *word // value and whole, as an associative array reads them
	add              bool
}

func (c *compiler) assignment(a *syntax.Assign) *assignment {
	out := &assignment{ref: reference{c.sh.intern(a.Name), c.subscript(a.Index)}, add: a.Append, raw: a.Raw}
	if a.Value == nil {
		out.elements = c.elements(a.Elements)
		return out
	}
	out.value = c.word(a.Value, tildeInValue)
	if parts := out.value.parts; a.Index == nil && !a.Append && len(parts) > 0 {
		if len(parts) == 1 {
			out.number = parts[0].number
		} else if parts[0].variable == out.ref.sym && !slices.ContainsFunc(parts[1:], part.hasEffects) {
			out.suffix = newWord(parts[1:])
		}
	}
	return out
}

func (c *compiler) elements(elements []syntax.Element) []element {
	out := make([]element, len(elements))
	for i, e := range elements {
		if e.Key == nil {
			out[i].word = c.commandWord(e.Word)
		} else {
			out[i] = element{key: c.word(e.Key, noTilde), value: c.word(e.Value, tildeInValue), add: e.Append}
			out[i].pairValue = out[i].value
			if strings.Contains(e.Value.Raw, "~") { // bash 5.2 leaves these tildes
				out[i].pairValue = c.word(e.Value, noTilde)
			}
			if elements[0].Key == nil {
				out[i].pair = c.word(e.Word, noTilde)
			}
			if syntax.HasBraces(e.Word.Raw) {
				out[i].word = &word{raw: e.Word.Raw, custom: func(sh *Shell) { syntax.ExpandBraces(&sh.p.Account, e.Word.Raw, sh.expandBraceResult) }}
			}
		}
	}
	return out
}

// expandElements expands an array literal. The words of an associative one are not split.
func (sh *Shell) expandElements(elements []element, associative bool) []item {
	const itemCost = 40
	items := make([]item, 0, len(elements))
	for _, e := range elements {
		switch {
		case associative && e.pair != nil:
			items = append(items, item{value: e.pair.text(sh)})
		case associative && e.key != nil:
			items = append(items, item{e.key.text(sh), e.pairValue.text(sh), true, e.add})
		case e.key != nil && e.word == nil: // braces make plain words of it
			items = append(items, item{e.key.text(sh), e.value.text(sh), true, e.add})
		case associative:
			items = append(items, item{value: e.word.text(sh)})
		default:
			base := len(sh.args)
			e.word.expand(sh)
			sh.alloc(itemCost * (len(sh.args) - base))
			items = slices.Grow(items, len(sh.args)-base)
			for _, value := range sh.args[base:] {
				items = append(items, item{value: value})
			}
			sh.popArgs(base)
		}
	}
	return items
}

// prefixValue returns the value before a command, where an array literal is only text.
func (a *assignment) prefixValue(sh *Shell) string {
	if a.value != nil {
		return a.value.text(sh)
	}
	_, literal, _ := strings.Cut(a.raw, "=")
	return literal
}

func (a *assignment) run(sh *Shell) bool {
	tracing := sh.opts[optXTrace]
	switch {
	case a.value == nil:
		if tracing {
			sh.trace(a.raw)
		}
		if !a.takesList(sh) {
			return false
		}
		v, _ := sh.lookup(a.ref)
		return sh.assignArray(a.ref.sym, sh.expandElements(a.elements, v.is(attrAssoc)), a.add)
	case tracing:
	case a.number != nil:
		return sh.setNumber(a.ref.sym, a.number.eval(sh))
	case a.suffix != nil:
		// s="$s…" in a loop would otherwise be quadratic.
		if v := sh.plain(a.ref.sym); v != nil && v.holds == holdsText && len(v.text) > maxScratch {
			return sh.assign(a.ref, a.suffix.text(sh), true)
		}
	}
	value := a.value.text(sh)
	if tracing {
		sh.traceAssignment(strings.TrimSuffix(a.raw, a.value.raw), value)
	}
	if a.ref.sub == nil && !a.add {
		return sh.set(a.ref.sym, value)
	}
	return sh.assign(a.ref, value, a.add)
}

// declarationWord compiles an assignment that follows declare or its kin and the words before.
func (c *compiler) declarationWord(w *syntax.Word, before []*syntax.Word) *word {
	a := w.Assign
	if a.Value != nil {
		out := c.word(w, tildeInAssignment)
		if out.single, out.isAssignment = true, true; syntax.HasBraces(w.Raw) {
			out.braces, out.single, out.isConstant = true, false, false
		}
		return out
	}
	// Bash assigns an array while it expands the word, heeding only the options
	// that are spelled out. The builtin gets just the name.
	var letters uint64
	for _, option := range before[1:] {
		if !strings.HasPrefix(option.Raw, "-") && !strings.HasPrefix(option.Raw, "+") {
			break
		}
		for _, letter := range []byte(option.Raw) {
			if option.Raw[0] == '-' && letter >= 'A' && !strings.Contains(option.Raw, "$") {
				letters |= letterBit(letter)
			}
		}
	}
	head, _, _ := strings.Cut(a.Raw, "=(")
	compiled, command := c.assignment(a), before[0].Raw
	return &word{raw: w.Raw, custom: func(sh *Shell) {
		if !compiled.takesList(sh) {
			sh.abort()
		}
		items := sh.expandElements(compiled.elements, letters&letterBit('A') != 0)
		if sh.opts[optXTrace] {
			sh.traceArray(head, items)
		}
		sh.declareArray(command, letters, compiled.ref, items, a.Append)
		sh.push(a.Name)
	}}
}

func (a *assignment) takesList(sh *Shell) bool {
	if a.ref.sub != nil {
		sh.warnf("%s[%s]: cannot assign list to array member", a.ref.sym.name, a.ref.sub.raw)
	}
	return a.ref.sub == nil
}
