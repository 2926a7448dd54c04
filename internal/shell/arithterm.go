package shell

import "strconv"

// arithSite is where an operator's right side stands, for messages.
type arithSite struct {
	text string
	at   int
}

func constant(n int64) term {
	return term{eval: func(*Shell) int64 { return n }, value: n, isConstant: true}
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func unaryTerm(op byte, operand term) term {
	switch op {
	case '-':
		if operand.isConstant {
			return constant(-operand.value)
		}
		return combine("-", constant(0), operand, arithSite{})
	case '~':
		return combine("^", operand, constant(-1), arithSite{})
	case '!':
		return combine("==", operand, constant(0), arithSite{})
	}
	operand.ref = nil
	return operand
}

// combine compiles a binary operator. Integers wrap, and shift counts are
// taken modulo 64, as they are for bash on x86-64.
func combine(op string, left, right term, site arithSite) term {
	l, r := left.eval, right.eval
	var eval evaluator
	switch op {
	case ",":
		eval = func(sh *Shell) int64 { l(sh); return r(sh) }
	case "||":
		eval = func(sh *Shell) int64 { return truth(l(sh) != 0 || r(sh) != 0) }
	case "&&":
		eval = func(sh *Shell) int64 { return truth(l(sh) != 0 && r(sh) != 0) }
	case "|":
		eval = func(sh *Shell) int64 { return l(sh) | r(sh) }
	case "^":
		eval = func(sh *Shell) int64 { return l(sh) ^ r(sh) }
	case "&":
		eval = func(sh *Shell) int64 { return l(sh) & r(sh) }
	case "==":
		eval = func(sh *Shell) int64 { return truth(l(sh) == r(sh)) }
	case "!=":
		eval = func(sh *Shell) int64 { return truth(l(sh) != r(sh)) }
	case "<":
		eval = func(sh *Shell) int64 { return truth(l(sh) < r(sh)) }
	case "<=":
		eval = func(sh *Shell) int64 { return truth(l(sh) <= r(sh)) }
	case ">":
		eval = func(sh *Shell) int64 { return truth(l(sh) > r(sh)) }
	case ">=":
		eval = func(sh *Shell) int64 { return truth(l(sh) >= r(sh)) }
	case "<<":
		eval = func(sh *Shell) int64 { return l(sh) << (r(sh) & 63) }
	case ">>":
		eval = func(sh *Shell) int64 { return l(sh) >> (r(sh) & 63) }
	case "+":
		eval = func(sh *Shell) int64 { return l(sh) + r(sh) }
	case "-":
		eval = func(sh *Shell) int64 { return l(sh) - r(sh) }
	case "*":
		eval = func(sh *Shell) int64 { return l(sh) * r(sh) }
	case "/":
		eval = func(sh *Shell) int64 { return l(sh) / site.divisor(sh, r(sh)) }
	case "%":
		eval = func(sh *Shell) int64 { return l(sh) % site.divisor(sh, r(sh)) }
	default:
		eval = func(sh *Shell) int64 { return site.power(sh, l(sh), r(sh)) }
	}
	return term{eval: eval}
}

func (site *arithSite) divisor(sh *Shell, n int64) int64 {
	if n == 0 {
		sh.arithmeticError(site.text, "division by 0", site.at)
	}
	return n
}

func (site *arithSite) power(sh *Shell, base, exponent int64) int64 {
	if exponent < 0 {
		sh.arithmeticError(site.text, "exponent less than 0", site.at)
	}
	result := int64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 != 0 {
			result *= base
		}
		base *= base
	}
	return result
}

func variableTerm(ref reference) term {
	if sym := ref.sym; ref.sub == nil {
		return term{ref: &ref, eval: func(sh *Shell) int64 { return sh.number(sym) }}
	}
	return term{ref: &ref, eval: func(sh *Shell) int64 {
		if sh.peek(ref.sym) == nil && sh.opts[optNoUnset] {
			sh.fatalf("%s: unbound variable", ref.sym.name)
		}
		text, _ := sh.fetch(ref)
		return sh.evalText(text)
	}}
}

// stepTerm compiles name++ and name--.
func stepTerm(ref reference, step int64) term {
	add := assignTerm(ref, "+", constant(step).eval, arithSite{}).eval
	return term{eval: func(sh *Shell) int64 { return add(sh) - step }}
}

// assignTerm compiles = or, with an op, its compound form.
func assignTerm(ref reference, op string, value evaluator, site arithSite) term {
	if sym := ref.sym; ref.sub == nil {
		if op != "" {
			value = combine(op, variableTerm(ref), term{eval: value}, site).eval
		}
		return term{eval: func(sh *Shell) int64 {
			n := value(sh)
			if !sh.setNumber(sym, n) {
				sh.failArithmetic()
			}
			return n
		}}
	}
	if op != "" {
		value = combine(op, term{eval: carried}, term{eval: value}, site).eval
	}
	return term{eval: func(sh *Shell) (n int64) {
		if op == "" {
			n = value(sh)
		}
		// The subscript is evaluated once, even though the element is read and written.
		target, ok := sh.writable(ref)
		if !ok {
			sh.failArithmetic()
		}
		at, ok := sh.locate(sh.peek(target.sym), target.sub)
		if !ok {
			sh.warnf("%s[%s]: bad array subscript", ref.sym.name, sh.fillHoles(ref.sub.raw))
			return n
		}
		if op != "" {
			old, _ := sh.current(sh.peek(target.sym)).element(at)
			sh.carry = sh.evalText(old)
			n = value(sh)
		}
		sh.assignAt(target, at, strconv.FormatInt(n, 10), false)
		return n
	}}
}
