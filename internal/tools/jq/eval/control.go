package eval

import "github.com/whelk-sh/whelk/internal/tools/jq/value"

func pipe(stages ...expr) expr {
	rest := stages[len(stages)-1]
	for i := len(stages) - 2; i >= 0; i-- {
		first, next := stages[i], rest.run
		// The count keeps a very long pipeline from nesting without frames.
		if !first.direct || i%16 == 15 {
			rest = then(first, func(m *Machine, f *frame, v Value) (Value, error) { return next(m, f.env, v, f.out) })
			continue
		}
		rest = passive(func(m *Machine, e *env, in Value, out *frame) (Value, error) {
			v, err := first.run(m, e, in, nil)
			if err != nil {
				return none, err
			}
			return next(m, e, v, out)
		}, first, rest)
	}
	return rest
}

func comma(branches []expr) expr {
	if len(branches) == 0 {
		return expr{run: empty}
	}
	earlier, last := branches[:len(branches)-1], branches[len(branches)-1].run
	return over(func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		path := m.path
		for i := range earlier {
			if err := m.drain(earlier[i].run, e, in, out); err != nil {
				return none, err
			}
			m.path = path
		}
		return last(m, e, in, out)
	}, branches...)
}

func branch(condition, yes, no expr) expr {
	if !condition.direct {
		return with(condition, func(m *Machine, f *frame, v Value) (Value, error) {
			if v.Truthy() {
				return yes.run(m, f.env, f.in, f.out)
			}
			return no.run(m, f.env, f.in, f.out)
		})
	}
	return passive(func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		v, err := m.operand(condition.run, e, in)
		switch {
		case err != nil:
			return none, err
		case v.Truthy():
			return yes.run(m, e, in, out)
		}
		return no.run(m, e, in, out)
	}, yes, no)
}

func alternative(preferred, fallback expr) expr {
	return passive(func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		path := m.path
		f := m.push(passTruthy, e, in, out)
		f.n = 0
		v, err := m.feed(f, preferred.run)
		if f.n > 0 || err != nil {
			return v, err
		}
		m.path = path
		return fallback.run(m, e, in, out)
	}, preferred, fallback)
}

func passTruthy(_ *Machine, f *frame, v Value) (Value, error) {
	if !v.Truthy() {
		return none, nil
	}
	f.n = 1
	return v, nil
}

// attempt runs a filter, and returns apart an error of its own. One from
// further down the pipeline is not for it to catch.
func (m *Machine) attempt(filter code, e *env, in Value, out *frame) (v Value, caught *Error, err error) {
	path := m.path
	f := m.push(passOutput, e, in, out)
	f.n = 0
	v, err = filter(m, e, in, f)
	m.pop(f)
	if caught, ok := err.(*Error); ok && f.n == 0 { //nolint:errorlint // never wrapped
		m.path = path
		return none, caught, nil
	}
	return v, nil, err
}

func passOutput(m *Machine, f *frame, v Value) (Value, error) {
	err := m.emit(f.out, v)
	if err != nil {
		f.n = 1
	}
	return none, err
}

func try(body, handler expr) expr {
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		v, caught, err := m.attempt(body.run, e, in, out)
		if caught == nil {
			return v, err
		}
		f := m.push(nil, e, caught.Value, out)
		v, err = handler.run(m, e, f.in, out)
		m.pop(f)
		return v, err
	}}
}

func raise(_ *Machine, in Value, _ []Value) (Value, error) { return none, &Error{in} }

// label binds a token that break raises as an error, as jq does.
func label(body expr) expr {
	keys := value.NewKeys("__jq")
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		token := m.Object(keys, value.Int(m.labels))
		m.labels++
		f := m.push(nil, m.bind(e, token), in, out)
		v, err := body.run(m, f.env, in, out)
		m.pop(f)
		if raised, ok := err.(*Error); ok && raised.Value == token { //nolint:errorlint // never wrapped
			return none, nil
		}
		return v, err
	}}
}

func firstOutput(args []expr) expr {
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) { return m.first(args[0].run, e, in) }}
}

func lastOutput(args []expr) expr {
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) {
		return m.fold(args[0].run, e, in, none, keepLatest)
	}}
}

// counting makes limit or skip. The step gets the count that is left in held.
func counting(name string, args []expr, atZero code, s step) expr {
	return with(args[0], func(m *Machine, outer *frame, count Value) (Value, error) {
		switch order := m.Compare(count, value.Int(0)); {
		case order < 0:
			return m.fail(name + " doesn't support negative count")
		case order == 0:
			return atZero(m, outer.env, outer.in, outer.out)
		case !count.IsNumber():
			return subtract(m, count, value.Int(1))
		}
		f := m.push(s, outer.env, outer.in, outer.out)
		f.held = count
		v, err := m.feed(f, args[1].run)
		if err == error(f) { //nolint:errorlint // never wrapped
			m.path = f.path
			return f.current, nil
		}
		return v, err
	})
}

func limit(args []expr) expr {
	return counting("limit", args, empty, func(m *Machine, f *frame, v Value) (Value, error) {
		if f.held = value.Float(f.held.Float() - 1); f.held.Float() <= 0 {
			return stopAtOutput(m, f, v)
		}
		return v, nil
	})
}

func skip(args []expr) expr {
	return counting("skip", args, args[1].run, func(_ *Machine, f *frame, v Value) (Value, error) {
		if f.held = value.Float(f.held.Float() - 1); f.held.Float() >= 0 {
			return none, nil
		}
		return v, nil
	})
}

// rangeOf counts from its first operand to before its second, by its third.
func rangeOf(args []expr) expr {
	return combine(args, func(m *Machine, _ Value, args []Value, out *frame) (Value, error) {
		next, end, by := value.Int(0), args[0], value.Int(1)
		switch len(args) {
		case 2:
			next, end = args[0], args[1]
		case 3:
			next, end, by = args[0], args[1], args[2]
		}
		if len(args) < 3 && !(next.IsNumber() && end.IsNumber()) {
			return m.fail("Range bounds must be numeric")
		}
		direction := m.Compare(by, value.Int(0))
		for direction != 0 && m.Compare(end, next) == direction {
			err := m.emit(out, next)
			if err == nil {
				next, err = add(m, next, by)
			}
			if err != nil {
				return none, err
			}
		}
		return none, nil
	})
}
