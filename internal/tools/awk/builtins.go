package awk

import (
	"math"
	"math/bits"
	"strings"
)

// builtin is a built-in function. Sub and gsub, which assign, have neither run nor math.
type builtin struct {
	name string
	// parameters has a letter for each: s a scalar, a an array, r a regular
	// expression, v anything. A * stands for any number of further scalars.
	parameters string
	required   int
	extension  bool
	run        func(m *machine, args []value) value
	math       func(float64) float64
}

var builtins = [...]builtin{
	{name: "length", parameters: "v", run: builtinLength},
	{name: "substr", parameters: "sss", required: 2, run: builtinSubstr},
	{name: "index", parameters: "ss", required: 2, run: builtinIndex},
	{name: "split", parameters: "sara", required: 2, run: builtinSplit},
	{name: "sub", parameters: "rss", required: 2},
	{name: "gsub", parameters: "rss", required: 2},
	{name: "match", parameters: "sra", required: 2, run: builtinMatch},
	{name: "sprintf", parameters: "s*", required: 1, run: builtinSprintf},
	{name: "tolower", parameters: "s", required: 1, run: builtinTolower},
	{name: "toupper", parameters: "s", required: 1, run: builtinToupper},
	{name: "int", parameters: "s", required: 1, math: math.Trunc},
	{name: "sqrt", parameters: "s", required: 1, math: math.Sqrt},
	{name: "exp", parameters: "s", required: 1, math: math.Exp},
	{name: "log", parameters: "s", required: 1, math: math.Log},
	{name: "sin", parameters: "s", required: 1, math: math.Sin},
	{name: "cos", parameters: "s", required: 1, math: math.Cos},
	{name: "atan2", parameters: "ss", required: 2, run: builtinAtan2},
	{name: "rand", run: builtinRand},
	{name: "srand", parameters: "s", run: builtinSrand},
	{name: "system", parameters: "s", required: 1, run: builtinSystem},
	{name: "close", parameters: "ss", required: 1, run: builtinClose},
	{name: "fflush", parameters: "s", run: builtinFflush},

	{name: "gensub", parameters: "rsss", required: 3, extension: true, run: builtinGensub},
	{name: "patsplit", parameters: "sara", required: 2, extension: true, run: builtinPatsplit},
	{name: "asort", parameters: "aas", required: 1, extension: true, run: builtinAsort},
	{name: "asorti", parameters: "aas", required: 1, extension: true, run: builtinAsorti},
	{name: "strtonum", parameters: "s", required: 1, extension: true, run: builtinStrtonum},
	{name: "isarray", parameters: "v", required: 1, extension: true, run: builtinIsarray},
	{name: "typeof", parameters: "v", required: 1, extension: true, run: builtinTypeof},
	{name: "mkbool", parameters: "s", required: 1, extension: true, run: builtinMkbool},
	{name: "systime", extension: true, run: builtinSystime},
	{name: "mktime", parameters: "ss", required: 1, extension: true, run: builtinMktime},
	{name: "strftime", parameters: "sss", extension: true, run: builtinStrftime},
	{name: "and", parameters: "s*", required: 2, extension: true, run: builtinAnd},
	{name: "or", parameters: "s*", required: 2, extension: true, run: builtinOr},
	{name: "xor", parameters: "s*", required: 2, extension: true, run: builtinXor},
	{name: "lshift", parameters: "ss", required: 2, extension: true, run: builtinLshift},
	{name: "rshift", parameters: "ss", required: 2, extension: true, run: builtinRshift},
	{name: "compl", parameters: "s", required: 1, extension: true, run: builtinCompl},
}

func findBuiltin(name string) *builtin {
	for i := range builtins {
		if builtins[i].name == name {
			return &builtins[i]
		}
	}
	return nil
}

func (b *builtin) accepts(count int) bool {
	return count >= b.required && (count <= len(b.parameters) || strings.HasSuffix(b.parameters, "*"))
}

func (b *builtin) parameter(i int) byte { return b.parameters[min(i, len(b.parameters)-1)] }

func (m *machine) builtinCall(n *node) valueFunc {
	b := findBuiltin(n.text)
	args := make([]valueFunc, len(n.kids))
	for i, kid := range n.kids {
		switch b.parameter(i) {
		case 'r':
			args[i] = m.patternArgument(kid)
		case 'a':
			args[i] = m.arrayArgument(b, i, kid)
		case 'v':
			args[i] = m.inspected(kid)
		default:
			args[i] = m.value(kid)
		}
	}
	run := b.run
	if n.text == "sprintf" { // each call keeps its own parsed format
		f := &format{}
		run = func(m *machine, args []value) value { return m.keep(m.sprintf(f, args)) }
	}
	return func() value {
		base := m.pushAll(args)
		m.at = n.pos
		v := run(m, m.stack[base:])
		m.popTo(base)
		return v
	}
}

// inspected compiles an argument that may be an array, and leaves its type alone.
func (m *machine) inspected(n *node) valueFunc {
	if !n.isName() || n.isGlobal("NF") {
		return m.value(n)
	}
	cell := m.cell(n)
	return func() value {
		v := *cell()
		if v.kind() == kindIndex {
			return text(m.numberString(v.n))
		}
		return v
	}
}

func (m *machine) arrayArgument(b *builtin, i int, n *node) valueFunc {
	compute := m.argument(n)
	return func() value {
		v := compute()
		m.requireArray(b, i, v, n.pos)
		return v
	}
}

func (m *machine) requireArray(b *builtin, i int, v value, pos int) {
	if v.kind() != kindArray {
		m.fatalAt(pos, "%s: %s argument is not an array", b.name, [...]string{"first", "second", "third", "fourth"}[i])
	}
	v.array().tentative = false
}

func (m *machine) numericBuiltin(n *node) numberFunc {
	switch b := findBuiltin(n.text); {
	case b.math != nil:
		operand := m.number(n.kids[0])
		return func() float64 { return m.applyMath(b, n.pos, operand()) }
	case b.run == nil:
		return m.substitution(n)
	case len(n.kids) == 0:
		return func() float64 { return float64(m.length(m.recordText())) }
	}
	operand := m.inspected(n.kids[0])
	return func() float64 { return float64(m.lengthOf(operand())) }
}

func (m *machine) applyMath(b *builtin, pos int, x float64) float64 {
	y := b.math(x)
	if y-y == 0 { // finite
		return y
	}
	if x < 0 && (b.name == "log" || b.name == "sqrt") {
		m.warnAt(pos, "%s: received negative argument %.6g", b.name, x)
	} else if b.name == "exp" && x-x == 0 {
		m.warnAt(pos, "exp: argument %.6g is out of range", x)
	}
	return invalidAsC(y, x)
}

func (m *machine) callBuiltinIndirectly(b *builtin, pos, base int) value {
	defer m.popTo(base)
	args := m.stack[base:]
	if m.at = pos; !b.accepts(len(args)) || b.run == nil && len(args) == 3 {
		m.fatal("%s: called with %d arguments", b.name, len(args))
	}
	for i := range args {
		if parameter := b.parameter(i); parameter == 'a' {
			m.requireArray(b, i, args[i], pos)
		} else if parameter != 'v' || args[i].kind() == kindIndex {
			args[i] = m.asScalar(&args[i], &node{op: opVariable, pos: pos, text: b.name + " argument"})
		}
	}
	switch {
	case b.math != nil:
		return number(m.applyMath(b, pos, args[0].number()))
	case b.run == nil:
		result, count := m.substitute(args[0], args[1], m.recordText(), b.name == "gsub")
		if count > 0 {
			m.setField(0, result)
		}
		return integer(count)
	}
	return b.run(m, args)
}

func (m *machine) lengthOf(v value) int {
	if a := v.array(); a != nil {
		return a.size
	}
	return m.length(m.string(v))
}

func builtinLength(m *machine, args []value) value {
	if len(args) == 0 {
		return integer(m.length(m.recordText()))
	}
	return integer(m.lengthOf(args[0]))
}

func builtinSubstr(m *machine, args []value) value {
	count := math.MaxInt
	if len(args) > 2 {
		count = max(args[2].int(), 0)
	}
	return text(m.substring(m.string(args[0]), max(args[1].int(), 1)-1, count))
}

func builtinIndex(m *machine, args []value) value {
	s, part := m.string(args[0]), m.string(args[1])
	if m.ignoreCase {
		s, part = m.lower(s), m.lower(part)
	}
	if i := strings.Index(s, part); i >= 0 {
		return integer(m.length(s[:i]) + 1)
	}
	return number(0)
}

func builtinSplit(m *machine, args []value) value {
	switch {
	case len(args) > 2:
		return m.splitInto(args, m.separatedBy(args[2], false))
	case m.csv:
		return m.splitInto(args, splitter{mode: splitCSV})
	}
	return m.splitInto(args, m.separatedBy(*m.global("FS"), false))
}

func builtinPatsplit(m *machine, args []value) value {
	pattern := *m.global("FPAT")
	if len(args) > 2 {
		pattern = args[2]
	}
	return m.splitInto(args, splitter{mode: splitPattern, pattern: m.regexOf(pattern)})
}

func builtinSprintf(m *machine, args []value) value {
	var f format
	defer func() { m.c.Release(f.charged) }()
	return m.keep(m.sprintf(&f, args))
}

func builtinTolower(m *machine, args []value) value { return text(m.lower(m.string(args[0]))) }

func builtinToupper(m *machine, args []value) value { return text(m.upper(m.string(args[0]))) }

func builtinAtan2(_ *machine, args []value) value {
	return number(math.Atan2(args[0].number(), args[1].number()))
}

func builtinSystem(m *machine, args []value) value {
	command := m.string(args[0])
	if command == "" {
		m.flushAll()
		return number(0)
	}
	return integer(m.system(command))
}

func builtinAsort(m *machine, args []value) value { return m.sortInto(args, false) }

func builtinAsorti(m *machine, args []value) value { return m.sortInto(args, true) }

func builtinStrtonum(_ *machine, args []value) value {
	if args[0].kind() == kindNumber {
		return args[0]
	}
	n, _ := parseLiteral(args[0].raw())
	return number(n)
}

func builtinIsarray(_ *machine, args []value) value { return number(truth(args[0].isArray())) }

func builtinTypeof(_ *machine, args []value) value { return text(args[0].typeName()) }

func builtinMkbool(_ *machine, args []value) value {
	return value{n: truth(args[0].isTrue()), meta: plainNumber | flagBool}
}

// bitwise folds the arguments as unsigned integers.
func (m *machine) bitwise(name string, args []value, combine func(a, b uint64) uint64) value {
	var result uint64
	for i, v := range args {
		n := v.number()
		if n < 0 {
			m.fatal("%s: argument %d negative value %.6g is not allowed", name, i+1, n)
		}
		operand := uint64(math.MaxUint64)
		if n < 1<<64 {
			operand = uint64(n)
		}
		if i > 0 {
			operand = combine(result, operand)
		}
		result = operand
	}
	// Keep the 53 bits from the lowest one that is set, so that no bit is rounded.
	shift := bits.TrailingZeros64(result) % 64
	return number(float64(result >> shift & (1<<53 - 1) << shift))
}

func builtinAnd(m *machine, args []value) value {
	return m.bitwise("and", args, func(a, b uint64) uint64 { return a & b })
}

func builtinOr(m *machine, args []value) value {
	return m.bitwise("or", args, func(a, b uint64) uint64 { return a | b })
}

func builtinXor(m *machine, args []value) value {
	return m.bitwise("xor", args, func(a, b uint64) uint64 { return a ^ b })
}

func builtinLshift(m *machine, args []value) value {
	return m.bitwise("lshift", args, func(a, b uint64) uint64 { return a << (b % 64) })
}

func builtinRshift(m *machine, args []value) value {
	return m.bitwise("rshift", args, func(a, b uint64) uint64 { return a >> (b % 64) })
}

func builtinCompl(m *machine, args []value) value {
	return m.bitwise("compl", []value{args[0], number(0)}, func(a, _ uint64) uint64 { return ^a })
}
