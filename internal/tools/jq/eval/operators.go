package eval

import (
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

type operator func(m *Machine, a, b Value) (Value, error)

// operatorNamed returns an operator, and whether it allocates nothing.
func operatorNamed(name string) (op operator, direct bool) {
	switch name {
	case "+":
		return add, false
	case "-":
		return subtract, false
	case "*":
		return multiply, false
	case "/":
		return divide, false
	case "%":
		return modulo, false
	case "//":
		return func(_ *Machine, a, b Value) (Value, error) {
			if a.Truthy() {
				return a, nil
			}
			return b, nil
		}, true
	case "==", "!=":
		want := name == "=="
		return func(m *Machine, a, b Value) (Value, error) {
			equal, err := m.equal(a, b)
			return unless(value.Bool(equal == want), err)
		}, true
	}
	holds := [3]bool{name[0] == '<', len(name) == 2, name[0] == '>'}
	return func(m *Machine, a, b Value) (Value, error) {
		order, err := m.compare(a, b)
		return unless(value.Bool(holds[order+1]), err)
	}, true
}

func binary(name string, left, right expr) expr {
	op, direct := operatorNamed(name)
	if !left.direct || !right.direct {
		return combine([]expr{right, left}, func(m *Machine, _ Value, args []Value, _ *frame) (Value, error) { return op(m, args[1], args[0]) })
	}
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) {
		b, err := m.operand(right.run, e, in)
		if err != nil {
			return none, err
		}
		a, err := m.operand(left.run, e, in)
		if err != nil {
			return none, err
		}
		return op(m, a, b)
	}, direct: direct}
}

// sharedKind returns the kind of both values, which is Absent if they differ.
func sharedKind(a, b Value) value.Kind {
	if kind := a.Kind(); kind == b.Kind() {
		return kind
	}
	return value.Absent
}

func add(m *Machine, a, b Value) (Value, error) {
	switch kind := sharedKind(a, b); {
	case kind == value.KindNumber:
		return value.Float(a.Float() + b.Float()), nil
	case kind == value.KindString:
		return m.Join(a, b), nil
	case kind == value.KindArray:
		return m.Concat(a, b), nil
	case kind == value.KindObject:
		return m.merge(a, b, 0, false)
	case a.IsNull():
		return b, nil
	case b.IsNull():
		return a, nil
	}
	return m.blameBoth(a, b, "cannot be added")
}

func (m *Machine) merge(a, b Value, depth int, deep bool) (_ Value, err error) {
	if depth > value.MaxDepth {
		return m.fail("Object merge too deep")
	}
	if a.Len() == 0 {
		return b, nil
	}
	m.Check()
	base := m.reserve(1)
	for i := 0; i < b.Len() && err == nil; i++ {
		m.stack[base] = a
		name, item := b.Key(i), b.Items()[i]
		if deep && item.IsObject() {
			if old := a.Get(name); old.IsObject() {
				item, err = m.merge(old, item, depth+1, deep)
			}
		}
		a = m.Set(a, name, item.Or(value.Null()))
	}
	m.stack = m.stack[:base]
	return unless(a, err)
}

func subtract(m *Machine, a, b Value) (Value, error) {
	kind := sharedKind(a, b)
	if kind == value.KindNumber {
		return value.Float(a.Float() - b.Float()), nil
	}
	if kind != value.KindArray {
		return m.blameBoth(a, b, "cannot be subtracted")
	}
	holds := m.membership(b)
	kept := m.newArray(0)
	for _, item := range a.Items() {
		if found, err := holds(item); err != nil {
			return none, err
		} else if !found {
			m.Push(kept, item)
		}
	}
	return kept, nil
}

func multiply(m *Machine, a, b Value) (Value, error) {
	switch kind := sharedKind(a, b); {
	case kind == value.KindNumber:
		return value.Float(a.Float() * b.Float()), nil
	case kind == value.KindObject:
		return m.merge(a, b, 0, true)
	case a.IsString() && b.IsNumber():
		return m.repeat(a.Text(), b.Float())
	case a.IsNumber() && b.IsString():
		return m.repeat(b.Text(), a.Float())
	}
	return m.blameBoth(a, b, "cannot be multiplied")
}

func (m *Machine) repeat(text string, times float64) (Value, error) {
	if !(times >= 0) {
		return value.Null(), nil
	}
	n := int(min(times, math.MaxInt32))
	if float64(n)*float64(len(text)) >= math.MaxInt32 {
		return m.fail("Repeat string result too long")
	}
	m.AllocText(n * len(text))
	return value.String(strings.Repeat(text, n)), nil
}

func divide(m *Machine, a, b Value) (Value, error) {
	switch kind := sharedKind(a, b); {
	case kind == value.KindString:
		return m.split(a.Text(), b.Text()), nil
	case kind != value.KindNumber:
		return m.blameBoth(a, b, "cannot be divided")
	case b.Float() == 0:
		return m.blameBoth(a, b, "cannot be divided because the divisor is zero")
	}
	return value.Float(a.Float() / b.Float()), nil
}

func modulo(m *Machine, a, b Value) (Value, error) {
	if sharedKind(a, b) != value.KindNumber {
		return m.blameBoth(a, b, "cannot be divided (remainder)")
	}
	x, y := a.Float(), b.Float()
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return value.Float(math.NaN()), nil
	case saturate(y) == 0:
		return m.blameBoth(a, b, "cannot be divided (remainder) because the divisor is zero")
	}
	return value.Float(float64(saturate(x) % saturate(y))), nil
}

func saturate(f float64) int64 {
	switch {
	case f >= math.MaxInt64:
		return math.MaxInt64
	case f > math.MinInt64:
		return int64(f)
	}
	return math.MinInt64
}

// clamp truncates f to C's int.
func clamp(f float64) int { return int(max(min(saturate(f), math.MaxInt32), math.MinInt32)) }

func negate(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsNumber() {
		return m.blame(in, "cannot be negated")
	}
	return m.Negate(in), nil
}
