package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

// parameter is what a ${…} reads.
type parameter struct {
	reference        // sym is nil for a positional or special parameter
	name      string // for messages
	position  int    // of a positional parameter, or -1
}

// operand is the value of a parameter.
type operand struct {
	text   string
	list   []string // borrowed
	isSet  bool
	isList bool
	star   bool
}

func (c *compiler) parameter(name string, index *syntax.Word) *parameter {
	p := &parameter{name: name, position: -1}
	if syntax.IsName(name) {
		p.reference = reference{c.sh.intern(name), c.subscript(index)}
		if index != nil {
			p.name += "[" + index.Raw + "]"
		}
	} else if isDigits(name) {
		p.position, _ = strconv.Atoi(name) // one too large is simply not set
	}
	return p
}

func (p *parameter) isList() bool { return p.name == "@" || p.name == "*" || p.sub.isAll() }

// scalar reads a parameter that is not written as a list.
func (p *parameter) scalar(sh *Shell) (string, bool) {
	switch {
	case p.sym != nil && p.sub == nil:
		return sh.get(p.sym)
	case p.sym != nil:
		return sh.fetch(p.reference)
	case p.position == 0:
		return sh.name, true
	case p.position > len(sh.params):
		return "", false
	case p.position > 0:
		return sh.params[p.position-1], true
	}
	switch p.name {
	case "?":
		return strconv.Itoa(sh.status), true
	case "#":
		return strconv.Itoa(len(sh.params)), true
	case "$":
		return strconv.Itoa(sh.pid), true
	case "-":
		return sh.flags(), true
	}
	if sh.lastJob == 0 {
		return "", false
	}
	return strconv.Itoa(sh.lastJob), true
}

func (p *parameter) read(sh *Shell) operand {
	switch {
	case !p.isList():
		text, ok := p.scalar(sh)
		return operand{text: text, isSet: ok}
	case p.sym == nil:
		return listOperand(sh.params, p.name == "*")
	}
	v, _ := sh.lookup(p.reference)
	sh.alloc(stringCost * v.count())
	return listOperand(v.values(), p.sub.raw == "*")
}

func listOperand(list []string, star bool) operand {
	return operand{list: list, isSet: len(list) > 0, isList: true, star: star}
}

// require is the check of set -u.
func (p *parameter) require(sh *Shell) {
	if !sh.opts[optNoUnset] || p.isList() {
		return
	}
	if p.sym == nil {
		sh.fatalf("$%s: unbound variable", p.name)
	}
	sh.fatalf("%s: unbound variable", p.name)
}

// indirect returns the parameter that p's value names, for ${!p}.
func (p *parameter) indirect(sh *Shell) *parameter {
	value := p.read(sh)
	if !value.isSet && p.sym != nil && sh.peek(p.sym) == nil {
		sh.abortf("%s: invalid indirect expansion", p.name)
	}
	if !value.isSet {
		return &parameter{name: "!" + p.name, position: len(sh.params) + 1}
	}
	name := sh.flatten(value)
	if ref, ok := sh.parseReference(name); ok {
		return &parameter{reference: ref, name: "!" + p.name, position: -1}
	}
	if !isDigits(name) && (len(name) != 1 || !strings.Contains("@*#?-$!", name)) {
		sh.abortf("%s: invalid variable name", name)
	}
	return sh.compiler().parameter(name, nil)
}

func (sh *Shell) flatten(value operand) string {
	if value.isList {
		return sh.join(value.list, value.star)
	}
	return value.text
}

// expansion is a compiled ${…}.
type expansion struct {
	*parameter
	node               *syntax.Param
	quoted, inDocument bool
	word               *word    // of - = ? +
	edit               operator // of the rest, if any
}

// operator changes the value of the parameter p.
type operator func(sh *Shell, p *parameter, value operand) operand

func (c *compiler) param(node *syntax.Param, quoted bool, where tildes) part {
	if node.Prefix != 0 {
		return listPart(quoted, func(sh *Shell) operand {
			names := sh.namesWith(node.Name)
			if node.Prefix == '*' && !quoted { // joined first, even by nothing
				names = []string{sh.join(names, true)}
			}
			return listOperand(names, node.Prefix == '*')
		})
	}
	p := c.parameter(node.Name, node.Index)
	switch {
	case node.Length:
		return part{text: p.length, quoted: quoted}
	case node.Indirect && node.Op == "" && p.sub.isAll():
		return listPart(quoted, func(sh *Shell) operand {
			v, _ := sh.lookup(reference{sym: p.sym})
			sh.alloc(4 * stringCost * v.count())
			if p.sub.raw == "*" && !quoted && sh.separators().text == "" {
				return listOperand([]string{sh.join(v.keys(), false)}, true)
			}
			return listOperand(v.keys(), p.sub.raw == "*")
		})
	case !node.Indirect && node.Op == "" && !p.isList():
		out := part{quoted: quoted, text: p.text}
		if p.sub == nil {
			out.variable, out.bare = p.sym, p.sym != nil && !strings.HasPrefix(node.Raw, "${")
		}
		return out
	}
	e := &expansion{parameter: p, node: node, quoted: quoted, inDocument: c.document != nil}
	switch strings.TrimPrefix(node.Op, ":") {
	case "-", "=", "?", "+":
		if e.word = c.defaultWord(node.Arg, quoted, where); !quoted || hasLists(e.word) {
			return part{text: e.text, emit: e.emit, quoted: quoted}
		}
	default:
		e.edit = c.operator(node)
	}
	if node.Indirect || p.isList() {
		return part{text: e.text, emit: e.emit, quoted: quoted}
	}
	return part{text: e.text, quoted: quoted}
}

func (c *compiler) defaultWord(w *syntax.Word, quoted bool, where tildes) *word {
	switch {
	case quoted:
		return c.quotedWord(w)
	case where >= tildeInValue:
		return c.word(w, tildeInValue)
	}
	return c.word(w, tildeAtStart)
}

func hasLists(w *word) bool {
	return slices.ContainsFunc(w.parts, func(p part) bool { return p.emit != nil })
}

func listPart(quoted bool, read func(*Shell) operand) part {
	return part{
		quoted: quoted,
		text:   func(sh *Shell) string { return sh.flatten(read(sh)) },
		emit: func(sh *Shell, b *builder) {
			value := read(sh)
			b.addList(value.list, quoted, value.star)
		},
	}
}

func (p *parameter) text(sh *Shell) string {
	text, ok := p.scalar(sh)
	if !ok {
		p.require(sh)
	}
	return text
}

func (p *parameter) length(sh *Shell) string {
	switch {
	case p.sub != nil:
		v, _ := sh.lookup(reference{sym: p.sym})
		if sh.opts[optNoUnset] && (v == nil || v.holds != holdsArray) {
			sh.abortf("%s: unbound variable", p.sym.name)
		}
		if p.sub.isAll() || v == nil {
			return strconv.Itoa(v.count())
		}
		at, ok := sh.locate(v, p.sub)
		if !ok {
			sh.abortf("%s]: bad array subscript", p.sub.raw)
		}
		text, _ := v.element(at)
		return strconv.Itoa(sh.length(text))
	case p.isList():
		return strconv.Itoa(len(sh.params))
	}
	return strconv.Itoa(sh.length(p.text(sh)))
}

// namesWith returns ${!prefix@}.
func (sh *Shell) namesWith(prefix string) (names []string) {
	for _, v := range sh.variables(func(v *variable) bool {
		return strings.HasPrefix(v.sym.name, prefix) && (v.holds != holdsNothing || v.is(attrDynamic))
	}) {
		names = append(names, v.sym.name)
	}
	return names
}

func (e *expansion) text(sh *Shell) string {
	value, useWord := e.evaluate(sh, true)
	switch {
	case useWord:
		return e.word.text(sh)
	case !value.isList:
	case e.inDocument && e.sym == nil && (e.edit == nil || e.node.Op == ":"):
		value.star = false
	case e.edit != nil && strings.Contains("#%/@", e.node.Op[:1]) && sh.separators().text != "":
		value.star = true // these operators join even $@ by IFS
	}
	return sh.flatten(value)
}

func (e *expansion) emit(sh *Shell, b *builder) {
	switch value, useWord := e.evaluate(sh, e.quoted); {
	case useWord:
		vanished := b.vanished
		e.word.emit(sh, b, true)
		b.vanished = vanished // an empty "$@" in the word still leaves a field
	case value.isList:
		b.addList(value.list, e.quoted, value.star)
	default:
		b.add(value.text, e.quoted)
	}
}

// evaluate returns the result, or reports that the result is the word.
func (e *expansion) evaluate(sh *Shell, unsplit bool) (value operand, useWord bool) {
	p := e.parameter
	if !e.node.Indirect {
		value = e.readFor(sh, p)
	} else if p.sym != nil && p.sub == nil && sh.peek(p.sym).is(attrNameref) {
		value = operand{text: sh.referent(p), isSet: true}
	} else {
		p = p.indirect(sh)
		value = e.readFor(sh, p)
	}
	if e.word != nil {
		return e.choose(sh, p, value, unsplit)
	}
	if !value.isSet {
		p.require(sh)
	}
	if e.edit != nil {
		value = e.edit(sh, p, value)
	}
	return value, false
}

// referent returns the name at the end of a chain of namerefs.
func (sh *Shell) referent(p *parameter) string {
	ref, ok := sh.resolve(p.reference)
	if !ok || ref.sym == p.sym {
		sh.abortf("%s: invalid indirect expansion", p.name)
	}
	if ref.sub != nil {
		return ref.sym.name + "[" + ref.sub.raw + "]"
	}
	return ref.sym.name
}

// readFor is read, except that a slice of an array need not list all of it.
func (e *expansion) readFor(sh *Shell, p *parameter) operand {
	if e.node.Op == ":" && p.sub.isAll() {
		return listOperand(nil, p.sub.raw == "*")
	}
	return p.read(sh)
}

// choose applies - = ? + and their forms with a colon.
func (e *expansion) choose(sh *Shell, p *parameter, value operand, unsplit bool) (operand, bool) {
	op, colon := strings.CutPrefix(e.node.Op, ":")
	present := value.isSet
	if colon && value.isList {
		present = len(value.list) > 1 && !(value.star && unsplit) || sh.flatten(value) != ""
	} else if colon {
		present = value.text != ""
	}
	switch {
	case op == "+" && !present && value.isSet:
		return operand{}, false
	case op == "+":
		return value, present
	case present || op == "-":
		return value, !present
	case op == "=":
		if p.sym == nil {
			sh.abortf("$%s: cannot assign in this way", p.name)
		}
		text := e.word.text(sh)
		if !sh.assign(p.reference, text, false) {
			sh.abort()
		}
		if sh.peek(p.sym).is(attrInteger | attrCase) {
			text, _ = p.scalar(sh)
		}
		return operand{text: text}, false
	}
	message := e.word.text(sh)
	if len(e.word.parts) == 0 {
		if message = "parameter not set"; colon {
			message = "parameter null or not set"
		}
	}
	sh.fatalf("%s: %s", p.name, message)
	return value, false
}
