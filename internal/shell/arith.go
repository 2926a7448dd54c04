package shell

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

// arithmetic is a compiled arithmetic word.
//
// Bash expands the word and then parses the text. Here the text is parsed
// once, with a placeholder for each expansion, and that template serves
// whenever the expansions turn out to be plain numbers.
type arithmetic struct {
	pieces   []arithPiece
	holes    []arithPiece // the pieces that are expansions
	template *expression  // nil if an expansion is glued to its neighbour
}

type arithPiece struct {
	text   string // the literal, or the placeholder
	expand func(*Shell) string
	// enclosed expansions are in a subscript, where any text is just a key.
	enclosed bool
	// afterMinus expansions cannot be negative, since "--" is an operator.
	afterMinus bool
}

// placeholder delimits the number of a hole. No value holds a NUL.
const placeholder = "\x00"

func (c *compiler) arithmetic(w *syntax.Word) *arithmetic { return c.arithmeticOf(c.quotedWord(w)) }

func (c *compiler) arithmeticOf(w *word) *arithmetic {
	a := &arithmetic{}
	var template strings.Builder
	brackets := 0
	for _, p := range w.parts {
		piece := arithPiece{text: p.literal, expand: p.text}
		if p.text == nil {
			brackets += strings.Count(p.literal, "[") - strings.Count(p.literal, "]")
		} else {
			piece.text = placeholder + strconv.Itoa(len(a.holes)) + placeholder
			piece.enclosed, piece.afterMinus = brackets > 0, strings.HasSuffix(template.String(), "-")
			a.holes = append(a.holes, piece)
		}
		a.pieces = append(a.pieces, piece)
		template.WriteString(piece.text)
	}
	// A glued placeholder is a syntax error, like two operands in a row.
	if e := c.expression(template.String()); e.valid || len(a.holes) == 0 {
		a.template = e
	}
	return a
}

// expand pushes the values of the holes, and returns where they start.
func (a *arithmetic) expand(sh *Shell) int {
	base := len(sh.holes)
	for i := range a.holes {
		value := a.holes[i].expand(sh)
		sh.holes = append(sh.holes, value)
	}
	return base
}

// spell returns the text after expansion. Unless all is set, subscripts keep their placeholders.
func (a *arithmetic) spell(sh *Shell, base int, all bool) string {
	out := sh.takeScratch()
	for _, piece := range a.pieces {
		text := piece.text
		if piece.expand != nil {
			if all || !piece.enclosed {
				text = sh.holes[base]
			}
			base++
		}
		out = sh.appendString(out, text)
	}
	return sh.finishString(out)
}

func (a *arithmetic) expression(sh *Shell, base int) *expression {
	fits := a.template != nil
	for i := 0; fits && i < len(a.holes); i++ {
		if hole := &a.holes[i]; !hole.enclosed {
			n, ok := parseDecimal(sh.holes[base+i])
			fits = ok && (n >= 0 || !hole.afterMinus)
		}
	}
	if fits {
		return a.template
	}
	return sh.expression(a.spell(sh, base, false))
}

func (a *arithmetic) eval(sh *Shell) int64 {
	if len(a.holes) == 0 {
		return a.template.eval(sh)
	}
	base := a.expand(sh)
	e, outer := a.expression(sh, base), sh.holeBase
	sh.holeBase = base
	n := e.eval(sh)
	clear(sh.holes[base:])
	sh.holes, sh.holeBase = sh.holes[:base], outer
	return n
}

func (a *arithmetic) text(sh *Shell) string { return strconv.FormatInt(a.eval(sh), 10) }

// attempt evaluates for (( )) or let, where an error is only a failure.
func (sh *Shell) attempt(caller string, e *expression, base int) (n int64, ok bool) {
	outerBase, outerCaller, depth := sh.holeBase, sh.caller, sh.arithmeticDepth
	defer func() {
		sh.holeBase, sh.caller, sh.arithmeticDepth = outerBase, outerCaller, depth
		if ok || sh.p.Stopped() {
			return
		}
		recovered := recover()
		if j, _ := recovered.(jump); !j.arithmetic {
			panic(recovered)
		}
	}()
	sh.holeBase, sh.caller = base, caller
	return e.eval(sh), true
}

// failArithmetic abandons an expression whose error has been reported.
func (sh *Shell) failArithmetic() {
	if sh.setStatus(1); sh.strictArithmetic > 0 {
		panic(jump{fatal: sh.origin.command})
	}
	panic(jump{arithmetic: true, fatal: sh.opts[optPosix]})
}

// fillHoles puts the running expression's values in place of its placeholders.
func (sh *Shell) fillHoles(text string) string {
	if !strings.Contains(text, placeholder) {
		return text
	}
	if i, ok := parseDecimal(strings.Trim(text, placeholder)); ok && text[0] == 0 && text[len(text)-1] == 0 {
		return sh.holes[sh.holeBase+int(i)]
	}
	out, isHole := sh.takeScratch(), false
	for piece := range strings.SplitSeq(text, placeholder) {
		if i, ok := parseDecimal(piece); isHole && ok && sh.holeBase+int(i) < len(sh.holes) {
			piece = sh.holes[sh.holeBase+int(i)]
		}
		out, isHole = sh.appendString(out, piece), !isHole
	}
	return sh.finishString(out)
}

// parseDecimal reads a number that means the same to bash as to anyone.
func parseDecimal(s string) (n int64, ok bool) {
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || len(digits) > 18 || digits[0] == '0' && len(s) > 1 {
		return 0, false
	}
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	if len(digits) < len(s) {
		n = -n
	}
	return n, true
}

// expression compiles text that arose at run time, remembering short ones.
func (sh *Shell) expression(text string) *expression {
	const maxLength, maxEntries = 64, 64
	if e := sh.expressions[text]; e != nil {
		return e
	}
	if len(text) > maxLength {
		sh.alloc(codeCost / 2 * len(text))
		return sh.compiler().expression(text)
	}
	if len(sh.expressions) >= maxEntries || sh.expressions == nil {
		sh.expressions = map[string]*expression{}
	}
	text = strings.Clone(text)
	e := sh.compiler().expression(text)
	sh.expressions[text] = e
	return e
}

// evalText evaluates a value as arithmetic.
func (sh *Shell) evalText(text string) int64 {
	const maxDepth = 1024
	if n, ok := parseDecimal(text); ok || text == "" {
		return n
	}
	if sh.arithmeticDepth++; sh.arithmeticDepth > maxDepth-2 {
		sh.arithmeticError(text, "expression recursion level exceeded", 0)
	}
	sh.p.Check()
	transient := sh.transient
	e := sh.expression(text)
	cost := sh.descend(e.nesting)
	n := e.eval(sh)
	sh.p.Stack -= cost
	sh.arithmeticDepth--
	sh.transient = transient
	return n
}

func (sh *Shell) arithmeticError(text, message string, at int) {
	sh.failf(`%s: %s (error token is "%s")`, strings.TrimLeft(sh.fillHoles(text), " \t"), message, sh.fillHoles(text[at:]))
	sh.failArithmetic()
}

// number returns a variable's value in arithmetic.
func (sh *Shell) number(sym *symbol) int64 {
	v := sh.peek(sym)
	if v != nil && v.holds == holdsNumber {
		return v.number
	}
	text, ok := sh.get(sym)
	if !ok && sh.opts[optNoUnset] {
		sh.fatalf("%s: unbound variable", sym.name)
	}
	return sh.evalText(text)
}

func (c *compiler) subscript(index *syntax.Word) *subscript {
	if index == nil {
		return nil
	}
	w := c.word(index, noTilde)
	s := &subscript{raw: index.Raw, key: w.text, index: c.arithmeticOf(w).eval}
	if strings.Contains(index.Raw, "'") && w.isConstant { // arithmetic does not know these quotes
		s.index = c.expression(index.Raw).eval
	}
	return s
}

// subscriptText compiles a subscript that was part of a value or an expression.
// Bash expands these too.
func (c *compiler) subscriptText(raw string) *subscript {
	if !strings.Contains(raw, "[") { // as a key, it must not hold on to a long expression
		raw = strings.Clone(raw)
	}
	s := &subscript{raw: raw, key: func(sh *Shell) string { return sh.fillHoles(raw) }}
	if strings.ContainsAny(raw, "$`'\"\\") {
		// The parser drops NULs, so the placeholders pass through it in disguise.
		w, err := syntax.ParseWord(&c.sh.p.Account, strings.ReplaceAll(raw, placeholder, "\x01"))
		if err == nil {
			text, hasHoles := c.word(w, noTilde).text, strings.Contains(raw, placeholder)
			s.key = func(sh *Shell) string {
				cost := sh.descend(strings.Count(raw, "$"))
				key := text(sh)
				if sh.p.Stack -= cost; hasHoles {
					key = sh.fillHoles(strings.ReplaceAll(key, "\x01", placeholder))
				}
				return key
			}
		}
	} else if !strings.Contains(raw, placeholder) {
		s.index = c.expression(raw).eval
		return s
	}
	s.index = func(sh *Shell) int64 { return sh.evalText(s.key(sh)) }
	return s
}
