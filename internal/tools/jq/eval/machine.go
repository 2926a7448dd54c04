// Package eval compiles jq programs to closures and runs them.
//
// Start with [NewMachine], then [Machine.Load] and [Machine.Run].
//
// A filter sends all its outputs but the last to a [frame], and returns the
// last. So a filter with one output is a plain call, a call in tail position
// needs no stack, and generators need no goroutine. Frames hold every value
// that is still needed, which makes them the roots for the memory budget, and
// their number bounds the Go stack.
package eval

import (
	"errors"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// Value is the type of all data.
type Value = value.Value

// none is what a filter returns when it has no last output, or fails.
var none Value

// code is a compiled filter. Its caller keeps in reachable from a frame.
type code func(m *Machine, e *env, in Value, out *frame) (last Value, err error)

// step is what a frame does with a value. Its outputs go on to the frame's out.
type step func(m *Machine, f *frame, v Value) (last Value, err error)

// frame is a filter that waits for the outputs of another.
type frame struct {
	step     step
	out      *frame
	env      *env
	in       Value
	current  Value // what step is working on
	held     Value
	path     *trail
	base, n  int
	detached bool // the awaited filter is no part of a path; step resumes path

	above, below *frame
}

// Error lets a frame stand for the wish to hear no more from its filter.
func (*frame) Error() string { return "break" }

// env is a chain of bindings: of a value, or of a filter and its own env.
type env struct {
	parent  *env
	value   Value
	filter  code
	closure *env
	mark    uint32
}

const (
	envSize = 48
	// frameCost covers a frame and the Go stack that goes with it.
	frameCost = 768
	// maxFrames keeps the Go stack far below the size at which it is fatal.
	maxFrames = 200_000
)

// Inputs is where a program reads on from.
type Inputs interface {
	// Next returns the next input, which is absent at the end.
	Next() (Value, error)
	// Position returns the current file's name, or null, and its line count.
	Position() (name Value, line int)
}

// Machine runs one program. It serves one goroutine.
type Machine struct {
	*value.Heap
	// Library is the directories where modules are looked for.
	Library []string

	call   *tool.Call
	inputs Inputs
	origin string // the directory of the program
	main   code

	bottom          frame
	top             *frame
	frames          int
	calls, maxCalls int
	stack           []Value // operands and other temporaries
	building        Value   // the result that a builtin is filling
	constants       []Value
	path            *trail // of the current value, while paths are wanted
	labels          int
	tail            struct {
		body code
		env  *env
		in   Value
	}
	environ Value
	regexes *regex.Cache
}

// NewMachine returns a machine that is a root of h.
func NewMachine(c *tool.Call, h *value.Heap, inputs Inputs) *Machine {
	m := &Machine{Heap: h, call: c, inputs: inputs, maxCalls: c.Max(budget.CallDepth)}
	m.top = &m.bottom
	h.AddRoot(m)
	return m
}

// OnOutput sets what receives each output. Its error ends the run.
func (m *Machine) OnOutput(output func(Value) error) {
	m.bottom.step = func(_ *Machine, _ *frame, v Value) (Value, error) { return none, output(v) }
}

// Run runs the program on one input. Its own errors are [*Error] and [*Halt].
func (m *Machine) Run(in Value) error {
	m.bottom.in, m.path = in, nil
	err := m.drain(m.main, nil, in, &m.bottom)
	m.bottom.in, m.bottom.current, m.building = none, none, none
	return err
}

// Mark implements [value.Root].
func (m *Machine) Mark(c *value.Census) {
	c.Add(m.stack...)
	c.Add(m.constants...)
	c.Add(m.building, m.environ)
	m.path.count(c)
	var envs []*env
	for f := m.top; f != nil; f = f.below {
		c.Add(f.in, f.current, f.held)
		f.path.count(c)
		envs = append(envs, f.env)
	}
	for len(envs) > 0 {
		e := envs[len(envs)-1]
		for envs = envs[:len(envs)-1]; e != nil && e.mark != c.Epoch; e = e.parent {
			e.mark = c.Epoch
			c.Bytes += envSize
			if c.Add(e.value); e.closure != nil {
				envs = append(envs, e.closure)
			}
		}
	}
	// What is not counted must not stay reachable.
	clear(m.stack[len(m.stack):cap(m.stack)])
	for f := m.top.above; f != nil; f = f.above {
		*f = frame{above: f.above, below: f.below}
	}
}

func (m *Machine) push(s step, e *env, in Value, out *frame) *frame {
	f := m.top.above
	if f == nil {
		f = m.moreFrames()
	}
	m.top = f
	f.step, f.env, f.in, f.out, f.detached = s, e, in, out, false
	return f
}

func (m *Machine) pop(f *frame) { m.top = f.below }

func (m *Machine) moreFrames() *frame {
	n := min(m.frames+4, 256)
	if m.frames += n; m.frames > maxFrames {
		m.Exceed(budget.CallDepth)
	}
	m.Must(n * frameCost)
	fresh, below := make([]frame, n), m.top
	for i := range fresh {
		below.above, fresh[i].below = &fresh[i], below
		below = &fresh[i]
	}
	return &fresh[0]
}

// detach suspends the path until the frame's step runs.
func (m *Machine) detach(f *frame) {
	if m.path != nil {
		f.path, f.detached, m.path = m.path, true, nil
	}
}

// errTail asks the caller to make the call in Machine.tail.
var errTail = errors.New("tail call")

// emit sends an output that is not the last down the chain of frames.
func (m *Machine) emit(f *frame, v Value) (err error) {
	m.Check()
	path := m.path
	for ; v.Present(); f = f.out {
		if v, err = m.resume(f, v); err == errTail { //nolint:errorlint // never wrapped
			v, err = m.invoke(m.tail.body, m.tail.env, m.tail.in, f.out)
		}
	}
	m.path = path
	return err
}

func (m *Machine) resume(f *frame, v Value) (Value, error) {
	if f.current = v; f.detached {
		m.path = f.path
	}
	return f.step(m, f, v)
}

// feed runs a filter on the frame's input into the frame, and pops that.
func (m *Machine) feed(f *frame, filter code) (Value, error) {
	v, err := filter(m, f.env, f.in, f)
	if v.Present() {
		v, err = m.resume(f, v)
	}
	m.pop(f)
	return v, err
}

// drain runs a filter and emits its last output too.
func (m *Machine) drain(filter code, e *env, in Value, out *frame) error {
	v, err := filter(m, e, in, out)
	if v.Present() {
		return m.emit(out, v)
	}
	return err
}

// invoke calls a function's body, and then each call that it ends with.
func (m *Machine) invoke(body code, e *env, in Value, out *frame) (Value, error) {
	if m.calls++; m.calls > m.maxCalls {
		m.Exceed(budget.CallDepth)
	}
	for f := m.push(nil, e, in, out); ; body, f.env, f.in = m.tail.body, m.tail.env, m.tail.in {
		m.Check()
		if v, err := body(m, f.env, f.in, out); err != errTail { //nolint:errorlint // never wrapped
			m.pop(f)
			m.calls--
			return v, err
		}
	}
}

// reserve adds n slots to the stack and returns the first one's place.
func (m *Machine) reserve(n int) (base int) {
	base = len(m.stack)
	if base+n > cap(m.stack) {
		m.stack = budget.Grow(m.Account, m.stack, n)
	}
	m.stack = m.stack[:base+n]
	return base
}

func (m *Machine) bind(e *env, v Value) *env {
	m.Alloc(envSize)
	return &env{parent: e, value: v}
}

func (e *env) up(hops int) *env {
	for range hops {
		e = e.parent
	}
	return e
}

// operand evaluates a direct filter outside of the path.
func (m *Machine) operand(filter code, e *env, in Value) (Value, error) {
	if m.path == nil {
		return filter(m, e, in, nil)
	}
	path := m.path
	m.path = nil
	v, err := filter(m, e, in, nil)
	m.path = path
	return v, err
}

// fold runs a filter outside of the path into a step that gives no output, and
// returns what the frame holds at the end.
func (m *Machine) fold(filter code, e *env, in, start Value, s step) (Value, error) {
	path := m.path
	f := m.push(s, e, in, nil)
	f.held, m.path = start, nil
	_, err := m.feed(f, filter)
	if m.path = path; err != nil {
		return none, err
	}
	return f.held, nil
}

func keepLatest(_ *Machine, f *frame, v Value) (Value, error) {
	f.held = v
	return none, nil
}

func appendOutput(m *Machine, f *frame, v Value) (Value, error) {
	m.Push(f.held, v)
	return none, nil
}

// collect returns all the outputs of a filter as an array.
func (m *Machine) collect(filter code, e *env, in Value) (Value, error) {
	return m.fold(filter, e, in, m.NewArray(2), appendOutput)
}

// first returns the first output of a filter, and stops it there.
func (m *Machine) first(filter code, e *env, in Value) (Value, error) {
	f := m.push(stopAtOutput, e, in, nil)
	v, err := filter(m, e, in, f)
	if m.pop(f); err == error(f) { //nolint:errorlint // never wrapped
		m.path = f.path
		return f.current, nil
	}
	return v, err
}

func stopAtOutput(m *Machine, f *frame, _ Value) (Value, error) {
	f.path = m.path
	return none, f
}

// newArray returns an array for a builtin to fill without running any filter.
func (m *Machine) newArray(n int) Value {
	m.building = m.NewArray(n)
	return m.building
}
