package eval

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// The builtins in this file deal with the process around the program.

func environ(m *Machine, _ Value, _ []Value) (Value, error) {
	if !m.environ.Present() {
		m.environ = m.NewObject(0)
		for _, pair := range m.call.Env.All() {
			name, text, _ := strings.Cut(pair, "=")
			m.Put(m.environ, m.String(name).Text(), m.String(text))
		}
	}
	return m.environ, nil
}

func (m *Machine) nextInput() (Value, error) {
	v, err := m.inputs.Next()
	if err != nil {
		return m.fail(err.Error())
	}
	return v, nil
}

func input(m *Machine, _ Value, _ []Value) (Value, error) {
	v, err := m.nextInput()
	if !v.Present() && err == nil {
		return m.fail("break") // jq's own word for the end
	}
	return v, err
}

func inputs([]expr) expr {
	return expr{run: func(m *Machine, _ *env, _ Value, out *frame) (Value, error) {
		for {
			v, err := m.nextInput()
			if !v.Present() {
				return none, err
			}
			if err := m.emit(out, v); err != nil {
				return none, err
			}
		}
	}}
}

func inputFilename(m *Machine, _ Value, _ []Value) (Value, error) {
	name, _ := m.inputs.Position()
	return name, nil
}

func inputLineNumber(m *Machine, _ Value, _ []Value) (Value, error) {
	_, line := m.inputs.Position()
	return value.Int(line), nil
}

// Complain writes to standard error: strings as they are, and other values as
// JSON. Like jq, it does not flush the output first.
func (m *Machine) Complain(parts ...Value) {
	out := m.call.NewWriter(m.call.FD(2).Dup())
	for _, part := range parts {
		if part.IsString() {
			out.WriteString(part.Text())
		} else {
			_ = new(value.Encoder).Encode(m.Heap, out, part) // nowhere left to complain
		}
	}
	_ = out.Close()
}

func debug(m *Machine, in Value, _ []Value) (Value, error) {
	m.Complain(m.Array(value.String("DEBUG:"), in), value.String("\n"))
	return in, nil
}

func stderr(m *Machine, in Value, _ []Value) (Value, error) {
	m.Complain(in)
	return in, nil
}

func halt(*Machine, Value, []Value) (Value, error) { return none, &Halt{} }

func haltError(m *Machine, in Value, args []Value) (Value, error) {
	if !args[0].IsNumber() {
		return m.blame(in, "halt_error/1: number required")
	}
	return none, &Halt{clamp(args[0].Float()), in}
}

func searchList(m *Machine, _ Value, _ []Value) (Value, error) {
	list := m.newArray(0)
	for _, directory := range m.library() {
		m.Push(list, m.String(directory))
	}
	return list, nil
}

func programOrigin(m *Machine, _ Value, _ []Value) (Value, error) { return m.String(m.origin), nil }

func jqOrigin(*Machine, Value, []Value) (Value, error) { return value.String(installDirectory), nil }
