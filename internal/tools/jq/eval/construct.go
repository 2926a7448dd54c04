package eval

import (
	"slices"

	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// finisher gets one value of each operand. They are valid until it runs a filter or emits.
type finisher func(m *Machine, in Value, args []Value, out *frame) (Value, error)

// combination runs a finisher for every choice among the outputs of its operands.
type combination struct {
	operands []expr
	finish   finisher
	resume   step
}

// combine varies the last operand fastest.
func combine(operands []expr, finish finisher) expr {
	c := &combination{operands: operands, finish: finish}
	c.resume = func(m *Machine, f *frame, v Value) (Value, error) {
		m.stack[f.base+f.n] = v
		return c.from(m, f.env, f.in, f.out, f.base, f.n+1)
	}
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		base := m.reserve(len(operands))
		v, err := c.from(m, e, in, out, base, 0)
		m.stack = m.stack[:base]
		return v, err
	}, bare: 1}
}

// combineBackward varies the first operand fastest, as jq's C functions do. The
// finisher may not emit.
func combineBackward(operands []expr, finish finisher) expr {
	if len(operands) < 2 {
		return combine(operands, finish)
	}
	operands = slices.Clone(operands)
	slices.Reverse(operands)
	return combine(operands, func(m *Machine, in Value, args []Value, out *frame) (Value, error) {
		slices.Reverse(args)
		v, err := finish(m, in, args, out)
		slices.Reverse(args)
		return v, err
	})
}

func (c *combination) from(m *Machine, e *env, in Value, out *frame, base, first int) (v Value, err error) {
	path := m.path
	for i := first; i < len(c.operands); i++ {
		if operand := &c.operands[i]; operand.direct {
			v, err = m.operand(operand.run, e, in)
		} else {
			f := m.push(c.resume, e, in, out)
			f.base, f.n = base, i
			m.detach(f)
			v, err = operand.run(m, e, in, f)
			m.pop(f)
			m.path = path
		}
		if !v.Present() {
			return none, err
		}
		m.stack[base+i] = v
	}
	return c.finish(m, in, m.stack[base:base+len(c.operands)], out)
}

// constants returns the values of the parts, or nil unless all are constant.
func constants(parts []expr) []Value {
	if slices.ContainsFunc(parts, func(part expr) bool { return !part.constant.Present() }) {
		return nil
	}
	values := make([]Value, len(parts))
	for i, part := range parts {
		values[i] = part.constant
	}
	return values
}

func (c *compiler) array(n *syntax.Node, s *scope) expr {
	items := n.Args
	if len(items) == 1 && items[0].Op == syntax.Comma {
		items = items[0].Args
	}
	parts := c.all(items, s, false)
	if values := constants(parts); values != nil {
		return c.constant(c.m.Array(values...))
	}
	if allDirect(parts) {
		return combine(parts, func(m *Machine, _ Value, args []Value, _ *frame) (Value, error) { return m.Array(args...), nil })
	}
	if len(parts) == 1 {
		return collection(parts[0])
	}
	return collection(comma(parts))
}

func collection(content expr) expr {
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) { return m.collect(content.run, e, in) }}
}

// object compiles keys and values that take turns.
func (c *compiler) object(parts []expr) expr {
	names, values := make([]string, 0, len(parts)/2), make([]expr, 0, len(parts)/2)
	for i := 0; i < len(parts); i += 2 {
		const longestScan = 256
		key := parts[i].constant
		if !key.IsString() || len(names) > longestScan || slices.Contains(names, key.Text()) {
			return combine(parts, objectOfPairs)
		}
		names, values = append(names, key.Text()), append(values, parts[i+1])
	}
	keys := value.NewKeys(names...)
	if fixed := constants(values); fixed != nil {
		return c.constant(c.m.Object(keys, fixed...))
	}
	return combine(values, func(m *Machine, _ Value, args []Value, _ *frame) (Value, error) { return m.Object(keys, args...), nil })
}

func objectOfPairs(m *Machine, _ Value, pairs []Value, _ *frame) (Value, error) {
	object := m.NewObject(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		if err := m.putEntry(object, pairs[i], pairs[i+1]); err != nil {
			return none, err
		}
	}
	return object, nil
}

func (m *Machine) putEntry(object, key, item Value) error {
	if !key.IsString() {
		return m.Failf("Cannot use %s as object key", m.describe(key))
	}
	m.Put(object, key.Text(), item)
	return nil
}

func interpolation(parts []expr) expr {
	parts = slices.DeleteFunc(parts, func(part expr) bool { return part.constant.IsString() && part.constant.Text() == "" })
	return combineBackward(parts, func(m *Machine, _ Value, args []Value, _ *frame) (Value, error) {
		return m.Join(args...), nil
	})
}
