package shell

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// word is a compiled word.
type word struct {
	raw   string
	parts []part
	// text expands the word where nothing is split or globbed.
	text func(*Shell) string

	constant     string
	isConstant   bool // always gives the one field constant
	single       bool // always gives the one field text
	braces       bool
	isAssignment bool         // never split, whatever its parts
	custom       func(*Shell) // replaces expand
}

// part is a piece of a word.
type part struct {
	literal string
	text    func(*Shell) string // nil for a literal
	// emit is set if the part may give several fields or mix quoting.
	emit     func(*Shell, *builder)
	quoted   bool
	bare     bool        // $name without braces
	variable *symbol     // if the part is just $name
	number   *arithmetic // if the part is just $((…))
}

func (p part) hasEffects() bool { return p.text != nil && p.variable == nil }

func (c *compiler) word(w *syntax.Word, where tildes) *word {
	out := newWord(c.parts(nil, w.Parts, false, where))
	out.raw = w.Raw
	return out
}

// quotedWord compiles a word as if it stood in double quotes.
func (c *compiler) quotedWord(w *syntax.Word) *word {
	if w == nil {
		return newWord(nil)
	}
	return newWord(c.parts(nil, w.Parts, true, noTilde))
}

// commandWord compiles a word that undergoes every expansion.
func (c *compiler) commandWord(w *syntax.Word) *word {
	where := tildeAtStart
	if w.Assign != nil && !c.sh.opts[optPosix] {
		where = tildeInAssignment
	}
	out := c.word(w, where)
	if w.Assign != nil && w.Assign.Value == nil { // an array literal for eval or let
		out.single, out.isAssignment = true, true
	} else if syntax.HasBraces(w.Raw) {
		out.braces, out.single, out.isConstant = true, false, false
	}
	return out
}

func (c *compiler) words(words []*syntax.Word) []*word {
	out := make([]*word, len(words))
	for i, w := range words {
		out[i] = c.commandWord(w)
	}
	return out
}

func newWord(parts []part) *word {
	w := &word{parts: parts, single: len(parts) > 0}
	literal := true
	for _, p := range parts {
		literal = literal && p.text == nil
		if p.emit != nil || !p.quoted && (p.text != nil || hasGlobChars(p.literal) && (len(parts) > 1 || p.literal != "[")) {
			w.single = false
		}
	}
	switch {
	case literal:
		if len(parts) == 1 {
			w.constant = parts[0].literal
		} else {
			var joined strings.Builder
			for _, p := range parts {
				joined.WriteString(p.literal)
			}
			w.constant = joined.String()
		}
		w.isConstant, w.text = w.single, w.constantText
	case len(parts) == 1:
		w.text = parts[0].text
	default:
		w.text = w.concatenate
	}
	return w
}

func (w *word) constantText(*Shell) string { return w.constant }

func (w *word) concatenate(sh *Shell) string {
	var room [8]string
	pieces, size := room[:0], 0
	for i := range w.parts {
		piece := w.parts[i].literal
		if text := w.parts[i].text; text != nil {
			piece = text(sh)
		}
		if piece != "" {
			pieces, size = append(pieces, piece), size+len(piece)
		}
	}
	if len(pieces) == 1 {
		return pieces[0]
	}
	sh.allocString(size)
	joined := make([]byte, 0, size)
	for _, piece := range pieces {
		joined = append(joined, piece...)
	}
	return tool.String(joined)
}

func (c *compiler) parts(out []part, parts []syntax.Part, quoted bool, where tildes) []part {
	c.enter()
	defer c.leave()
	for i, p := range parts {
		switch p := p.(type) {
		case *syntax.Lit:
			if where == noTilde || !strings.Contains(p.Text, "~") {
				out = append(out, part{literal: c.literal(p.Text), quoted: quoted})
			} else {
				out = appendTildes(out, c.literal(p.Text), where, i == 0, i == len(parts)-1)
			}
		case *syntax.Quoted:
			out = append(out, part{literal: c.literal(p.Text), quoted: true})
		case *syntax.DoubleQuoted:
			out = c.doubleQuoted(out, p)
		case *syntax.Param:
			out = append(out, c.param(p, quoted, where))
		case *syntax.CmdSubst:
			out = append(out, part{text: c.commandSubstitution(p), quoted: quoted})
		case *syntax.ProcSubst:
			out = append(out, part{text: c.processSubstitution(p), quoted: true})
		case *syntax.Arith:
			a := c.arithmetic(p.Expr)
			out = append(out, part{text: a.text, number: a, quoted: quoted})
		case *syntax.BadSubst:
			out = append(out, part{text: badSubstitution(p.Raw)})
		}
	}
	return out
}

func badSubstitution(raw string) func(*Shell) string {
	return func(sh *Shell) string {
		sh.abortf("%s: bad substitution", raw)
		return ""
	}
}

func (c *compiler) doubleQuoted(out []part, node *syntax.DoubleQuoted) []part {
	start := len(out)
	out = c.parts(out, node.Parts, true, noTilde)
	if len(out) == start {
		return append(out, part{quoted: true})
	}
	for _, p := range out[start:] {
		if p.emit != nil {
			inner := newWord(append([]part(nil), out[start:]...))
			return append(out[:start], part{text: inner.text, emit: inner.emitQuoted, quoted: true})
		}
	}
	return out
}

// emitQuoted emits "…" that may hold $@. It makes a field even if empty, unless $@ was.
func (w *word) emitQuoted(sh *Shell, b *builder) {
	outer, started := b.vanished, b.started
	b.vanished = false
	fields, size := len(sh.args), b.size()
	w.emit(sh, b, false)
	if len(sh.args) == fields && b.size() == size {
		b.started = started || !b.vanished
	}
	b.vanished = outer || b.vanished
}

// emit feeds the word to b. In the word of ${name-word}, even literal text is split.
func (w *word) emit(sh *Shell, b *builder, splitLiterals bool) {
	for i := range w.parts {
		switch p := &w.parts[i]; {
		case p.emit != nil:
			p.emit(sh, b)
		case sh.listNamerefs && p.bare:
			p.emitNameref(sh, b)
		case p.text != nil:
			b.add(p.text(sh), p.quoted)
		case p.quoted || splitLiterals:
			b.add(p.literal, p.quoted)
		default:
			b.addUnsplit(p.literal)
		}
	}
}

// emitNameref emits $name, which may be a nameref to a whole array.
func (p *part) emitNameref(sh *Shell, b *builder) {
	if v, sub := sh.lookup(reference{sym: p.variable}); sub.isAll() {
		b.addList(v.values(), p.quoted, sub.raw == "*")
	} else {
		b.add(p.text(sh), p.quoted)
	}
}

// push adds a field to the words of the current command.
func (sh *Shell) push(field string) {
	sh.alloc(2*stringCost + len(field))
	sh.args = append(sh.args, field)
}

func (sh *Shell) pushAll(fields []string) {
	sh.alloc(stringCost*len(fields) + stringsSize(fields))
	sh.args = append(sh.args, fields...)
}

func (sh *Shell) popArgs(height int) {
	clear(sh.args[height:])
	if sh.args = sh.args[:height]; height == 0 && cap(sh.args) > 256 {
		sh.args = nil
	}
}

func (sh *Shell) expandWords(words []*word) {
	for _, w := range words {
		if w.isConstant {
			sh.args = append(sh.args, w.constant)
		} else {
			w.expand(sh)
		}
	}
}

// expand pushes the word's fields.
func (w *word) expand(sh *Shell) {
	switch {
	case w.single && (!sh.listNamerefs || w.isAssignment):
		sh.push(w.text(sh))
	case w.custom != nil:
		w.custom(sh)
	case w.braces && sh.opts[optBraceExpand]:
		syntax.ExpandBraces(&sh.p.Account, w.raw, sh.expandBraceResult)
	default:
		w.expandFields(sh)
	}
}

func (w *word) expandFields(sh *Shell) {
	b := sh.newBuilder(nil)
	w.emit(sh, b, false)
	b.endField(false)
	sh.freeBuilder(b)
}

func (sh *Shell) expandBraceResult(raw string) {
	if !strings.ContainsAny(raw, "$`'\"\\*?[~(") {
		if raw != "" {
			sh.push(raw)
		}
		return
	}
	parsed, err := syntax.ParseWord(&sh.p.Account, raw)
	if err != nil {
		sh.abortf("%s: bad substitution", raw)
	}
	sh.compiler().word(parsed, tildeAtStart).expandFields(sh)
}

// escaped expands the word to one string in which quote has protected the quoted parts.
func (w *word) escaped(sh *Shell, quote func(string) string) string {
	b := sh.newBuilder(quote)
	w.emit(sh, b, false)
	text := b.take()
	sh.freeBuilder(b)
	return text
}
