package shell

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

type evaluator = func(*Shell) int64

// expression is compiled arithmetic. One with a syntax error reports it when evaluated.
type expression struct {
	eval    evaluator
	valid   bool
	nesting int
}

// term is a compiled subexpression.
type term struct {
	eval       evaluator
	ref        *reference // if it can be assigned to
	value      int64
	isConstant bool
}

type arithParser struct {
	*compiler
	text     string
	at       int // where the next token starts
	previous int // where the last token started
	top      int // the depth of the outermost operators
	// settled is what bash, which evaluates as it reads, has run by now.
	settled evaluator
	failed  bool // an arithSyntaxError is on its way
}

type arithSyntaxError struct {
	message string
	at, end int // of the token, and of the text that the message quotes
}

func (c *compiler) expression(text string) (e *expression) {
	p := arithParser{compiler: c, text: text, top: c.depth + 1}
	if p.skip(0); p.at == len(text) {
		return &expression{eval: constant(0).eval, valid: true}
	}
	depth := c.depth
	defer func() {
		if !p.failed {
			return
		}
		recovered := recover()
		err, ok := recovered.(arithSyntaxError)
		if !ok {
			panic(recovered)
		}
		c.depth = depth
		settled := p.settled
		e = &expression{nesting: c.deepest - depth, eval: func(sh *Shell) int64 {
			if settled != nil {
				settled(sh)
			}
			sh.arithmeticError(text[:err.end], err.message, err.at)
			return 0
		}}
	}()
	t := p.binary(precComma)
	if p.at < len(text) {
		if c := text[p.at]; !isWordByte(c) && !strings.ContainsRune("\x00()!~:", rune(c)) {
			p.fail("syntax error: invalid arithmetic operator")
		}
		p.settled = t.eval
		p.fail("syntax error in expression")
	}
	return &expression{t.eval, true, c.deepest - depth}
}

func (p *arithParser) fail(message string) { p.failUpTo(len(p.text), message) }

func (p *arithParser) failUpTo(end int, message string) {
	at := p.at
	if at == len(p.text) {
		at = p.previous
	}
	p.failed = true
	panic(arithSyntaxError{message, at, end})
}

// skip passes a token of n bytes and the blanks after it.
func (p *arithParser) skip(n int) {
	p.previous = p.at
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at+n:], " \t\n"))
}

func (p *arithParser) accept(token string) bool {
	ok := strings.HasPrefix(p.text[p.at:], token)
	if ok {
		p.skip(len(token))
	}
	return ok
}

// Precedences, loosest first. Those in between are in binaryOperators.
const (
	precComma = iota + 1
	precAssign
	precTernary
	precOr
	precAnd
	precPower = 14
)

// binaryOperators has each operator before any that it starts with.
var binaryOperators = [...]struct {
	token string
	prec  int
}{
	{"<<=", precAssign}, {">>=", precAssign}, {"**", precPower}, {"||", precOr}, {"&&", precAnd}, {"==", 9}, {"!=", 9},
	{"<=", 10}, {">=", 10}, {"<<", 11}, {">>", 11}, {"+=", precAssign}, {"-=", precAssign}, {"*=", precAssign},
	{"/=", precAssign}, {"%=", precAssign}, {"&=", precAssign}, {"|=", precAssign}, {"^=", precAssign},
	{"=", precAssign}, {",", precComma}, {"?", precTernary}, {"|", 6}, {"^", 7}, {"&", 8}, {"<", 10}, {">", 10},
	{"+", 12}, {"-", 12}, {"*", 13}, {"/", 13}, {"%", 13},
}

func (p *arithParser) peekOperator() (string, int) {
	if rest := p.text[p.at:]; rest != "" && rest[0] != ')' {
		for _, op := range &binaryOperators {
			if rest[0] == op.token[0] && strings.HasPrefix(rest, op.token) {
				return op.token, op.prec
			}
		}
	}
	return "", 0
}

func (p *arithParser) descend() {
	p.enter()
	p.sh.p.Check()
	p.sh.p.Within(budget.NestingDepth, p.depth/2) // a parenthesis takes two levels
}

// binary parses operators that bind at least as tightly as least.
func (p *arithParser) binary(least int) term {
	p.descend()
	defer p.leave()
	left := p.unary()
	var spine []evaluator
	for links := 1; ; links++ {
		op, prec := p.peekOperator()
		if prec < least {
			return joinSpine(spine, left)
		}
		if links%maxSpine == 0 {
			spine, left = append(spine, left.eval), term{eval: carried}
		}
		p.deepest = max(p.deepest, p.depth+min(links, maxSpine)/4)
		if prec == precAssign && left.ref == nil {
			p.fail("attempted assignment to non-variable")
		}
		if prec == precComma && p.depth == p.top && spine == nil {
			p.settled = left.eval
		}
		p.skip(len(op))
		site := arithSite{p.text, p.at}
		switch prec {
		case precAssign:
			left = assignTerm(*left.ref, strings.TrimSuffix(op, "="), p.binary(prec).eval, site)
		case precTernary:
			left = p.ternary(left.eval)
		case precPower:
			left = combine(op, left, p.binary(prec), site)
		default:
			left = combine(op, left, p.binary(prec+1), site)
		}
	}
}

// maxSpine cuts a long chain such as 1+2+3+… into stretches that run in a
// loop, so that evaluating it needs little stack.
const maxSpine = 32

// carried is the first operand of a later stretch: the value of the one before.
func carried(sh *Shell) int64 { return sh.carry }

func joinSpine(spine []evaluator, last term) term {
	if spine == nil {
		return last
	}
	spine = append(spine, last.eval)
	return term{eval: func(sh *Shell) int64 {
		for _, stretch := range spine {
			sh.carry = stretch(sh)
		}
		return sh.carry
	}}
}

func (p *arithParser) ternary(cond evaluator) term {
	if rest := p.text[p.at:]; rest == "" || rest[0] == ':' {
		p.fail("expression expected")
	}
	yes := p.binary(precComma).eval
	if !p.accept(":") {
		p.fail("`:' expected for conditional expression")
	}
	if p.at == len(p.text) {
		p.fail("expression expected")
	}
	no := p.binary(precTernary).eval
	return term{eval: func(sh *Shell) int64 {
		if cond(sh) != 0 {
			return yes(sh)
		}
		return no(sh)
	}}
}

func isWordByte(c byte) bool {
	return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9'
}

func startsName(s string) bool { return s != "" && isWordByte(s[0]) && s[0] > '9' }

func (p *arithParser) unary() term {
	p.descend()
	defer p.leave()
	rest := p.text[p.at:]
	if rest == "" {
		p.fail("syntax error: operand expected")
	}
	switch c := rest[0]; {
	case (strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--")) && startsName(strings.TrimLeft(rest[2:], " \t\n")):
		p.skip(2)
		return assignTerm(p.variable(), rest[:1], constant(1).eval, arithSite{})
	case c == '+' || c == '-' || c == '!' || c == '~':
		p.skip(1)
		return unaryTerm(c, p.unary())
	case c == '(':
		p.skip(1)
		inner := p.binary(precComma)
		if inner.ref = nil; !p.accept(")") {
			p.fail("missing `)'")
		}
		return inner
	case c == placeholder[0]:
		digits, _, _ := strings.Cut(rest[1:], placeholder)
		p.skip(len(digits) + 2)
		i, _ := parseDecimal(digits)
		return term{eval: func(sh *Shell) int64 {
			n, _ := parseDecimal(sh.holes[sh.holeBase+int(i)])
			return n
		}}
	case c >= '0' && c <= '9':
		return p.number()
	case !startsName(rest):
		p.fail("syntax error: operand expected")
	}
	ref := p.variable()
	if p.accept("++") {
		return stepTerm(ref, 1)
	} else if p.accept("--") {
		return stepTerm(ref, -1)
	}
	return variableTerm(ref)
}

func (p *arithParser) variable() reference {
	rest, n := p.text[p.at:], 0
	for n < len(rest) && isWordByte(rest[n]) {
		n++
	}
	ref := reference{sym: p.sh.intern(rest[:n])}
	if n < len(rest) && rest[n] == '[' {
		p.sh.p.Check()
		end := closingBracket(rest, n)
		if end < 0 {
			p.fail("bad array subscript")
		}
		ref.sub, n = p.subscriptText(rest[n+1:end]), end+1
	}
	p.skip(n)
	return ref
}

func closingBracket(s string, open int) int {
	for i, depth := open, 0; i < len(s); i++ {
		switch s[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i
			}
		case '\\':
			i++
		case '\'', '"':
			i += 1 + strings.IndexByte(s[i+1:], s[i])
		}
	}
	return -1
}

func (p *arithParser) number() term {
	rest, n := p.text[p.at:], 0
	for n < len(rest) && (isWordByte(rest[n]) || rest[n] == '#' || rest[n] == '@') {
		n++
	}
	digits, base := rest[:n], int64(10)
	if prefix, after, found := strings.Cut(digits, "#"); found {
		base, _ = parseDecimal(prefix)
		switch digits = after; {
		case prefix[0] == '0' || strings.Contains(digits, "#"):
			p.failUpTo(p.at+n, "invalid number")
		case base < 2 || base > 64:
			p.failUpTo(p.at+n, "invalid arithmetic base")
		case digits == "":
			p.failUpTo(p.at+n, "invalid integer constant")
		}
	} else if len(digits) > 1 && digits[0] == '0' {
		if base = 8; digits[1]|0x20 == 'x' {
			base, digits = 16, digits[2:]
		}
	}
	var value int64
	for i := range len(digits) {
		digit := int64(strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_", digits[i]))
		if base <= 36 && digit >= 36 && digit < 62 {
			digit -= 26
		}
		if digit >= base {
			p.failUpTo(p.at+n, "value too great for base")
		}
		value = value*base + digit
	}
	p.skip(n)
	return constant(value)
}
