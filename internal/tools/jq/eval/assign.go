package eval

import "github.com/whelk-sh/whelk/internal/tools/jq/value"

// change returns the new value for a place, or none to delete it.
type change func(m *Machine, e *env, old, operand Value) (Value, error)

// Slots of an assignment on the stack, from its frame's base.
const (
	operandSlot = iota
	deletedSlot
	assignSlots
)

func assignment(name string, places, source expr) expr {
	var apply change
	switch name {
	case "|=":
		edit := editing(places, func(m *Machine, e *env, old, _ Value) (Value, error) { return m.first(source.run, e, old) })
		return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) { return edit(m, e, in, none) }}
	case "=":
		apply = func(_ *Machine, _ *env, _, operand Value) (Value, error) { return operand, nil }
	default:
		op, _ := operatorNamed(name[:len(name)-1])
		apply = func(m *Machine, _ *env, old, operand Value) (Value, error) { return op(m, old, operand) }
	}
	edit := editing(places, apply)
	return with(source, func(m *Machine, f *frame, operand Value) (Value, error) { return edit(m, f.env, f.in, operand) })
}

// editing returns a change that applies another at each of the places.
// Deletions come last, so that they move no later place.
func editing(places expr, apply change) change {
	editPlace := eachPath(func(m *Machine, f *frame, base int) (Value, error) {
		end := len(m.stack)
		v, err := m.getPath(f.held, m.stack[base:])
		if err == nil {
			m.path = nil
			v, err = apply(m, f.env, v, m.stack[f.base+operandSlot])
		}
		switch deleted := &m.stack[f.base+deletedSlot]; {
		case err != nil:
		case v.Present():
			f.held, err = m.setPath(f.held, m.stack[base:end], v)
		case deleted.Present():
			m.Push(*deleted, m.Array(m.stack[base:end]...))
		default:
			*deleted = m.Array(m.Array(m.stack[base:end]...))
		}
		return none, err
	})
	return func(m *Machine, e *env, in, operand Value) (Value, error) {
		base := m.reserve(assignSlots)
		m.stack[base+operandSlot], m.stack[base+deletedSlot] = operand, none
		f := m.push(editPlace, e, in, nil)
		f.base, f.held = base, in
		_, err := m.feedPaths(f, places.run)
		v := f.held
		if err == nil && m.stack[base+deletedSlot].Present() {
			v, err = delpaths(m, v, m.stack[base+deletedSlot:])
		}
		m.stack = m.stack[:base]
		return unless(v, err)
	}
}

// mapValues is ".[] |= f" in one pass.
func mapValues(args []expr) expr {
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) {
		if !in.IsContainer() {
			return m.cannotIterate(in)
		}
		var dropped []int
		var err error
		path, f := m.path, m.push(nil, e, in, nil)
		f.held = m.Clone(in)
		for i := 0; i < in.Len() && err == nil; i++ {
			m.Check()
			m.path = nil
			if f.current, err = m.first(args[0].run, e, in.Items()[i]); f.current.Present() {
				f.held.Items()[i] = f.current
			} else {
				dropped = append(value.Grow(m.Heap, dropped, 1), i)
			}
		}
		v := m.Without(f.held, dropped)
		m.pop(f)
		m.path = path
		return unless(v, err)
	}}
}
