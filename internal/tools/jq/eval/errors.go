package eval

import (
	"fmt"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// Error is an error that a program can catch.
type Error struct{ Value Value }

func (e *Error) Error() string {
	if e.Value.IsString() {
		return e.Value.Text()
	}
	return "error (not a string)"
}

// Halt is the end of a program that called halt or halt_error.
type Halt struct {
	Status  int
	Message Value // absent after halt
}

func (*Halt) Error() string { return "halted" }

// Failf returns an [Error] with a message.
func (m *Machine) Failf(format string, args ...any) error {
	return &Error{m.String(fmt.Sprintf(format, args...))}
}

func (m *Machine) fail(message string) (Value, error) { return none, &Error{m.String(message)} }

// briefLength is how much of a value a message shows.
const briefLength = 29

func (m *Machine) describe(v Value) string {
	return v.Kind().String() + " (" + m.Brief(v, briefLength) + ")"
}

// blame fails with a complaint about a value.
func (m *Machine) blame(v Value, complaint string) (Value, error) {
	return m.fail(m.describe(v) + " " + complaint)
}

func (m *Machine) blameBoth(a, b Value, complaint string) (Value, error) {
	return m.fail(m.describe(a) + " and " + m.describe(b) + " " + complaint)
}

func (m *Machine) equal(a, b Value) (bool, error) {
	order := m.Equal(a, b)
	if order == value.TooDeep {
		return false, m.Failf("Equality check too deep")
	}
	return order == 0, nil
}

func (m *Machine) compare(a, b Value) (int, error) {
	order := m.Compare(a, b)
	if order == value.TooDeep {
		return 0, m.Failf("Comparison too deep")
	}
	return order, nil
}

// unless returns v, or no value if there is an error.
func unless(v Value, err error) (Value, error) {
	if err != nil {
		return none, err
	}
	return v, nil
}
