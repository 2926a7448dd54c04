package eval

import (
	"math"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

func index(subject, key expr, optional bool) expr {
	if fixed := key.constant; fixed.Present() && !fixed.IsContainer() {
		if !subject.direct {
			return then(subject, func(m *Machine, _ *frame, v Value) (Value, error) { return m.descend(v, fixed, optional) })
		}
		return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) {
			v, err := subject.run(m, e, in, nil)
			if err != nil {
				return none, err
			}
			return m.descend(v, fixed, optional)
		}, direct: !optional}
	}
	lookUp := func(m *Machine, f *frame, v Value) (Value, error) { return m.descend(v, f.held, optional) }
	return with(key, func(m *Machine, outer *frame, key Value) (Value, error) {
		f := m.push(lookUp, outer.env, outer.in, outer.out)
		f.held = key
		return m.feed(f, subject.run)
	})
}

// descend is get that also extends the path.
func (m *Machine) descend(v, key Value, optional bool) (Value, error) {
	if m.path != nil && m.path.value != v {
		return none, m.Failf("Invalid path expression near attempt to access element %s of %s", m.Brief(key, briefLength), m.Brief(v, briefLength))
	}
	item, err := m.get(v, key)
	switch {
	case !item.Present() && optional:
		return none, nil
	case !item.Present() && err == nil:
		return m.cannotIndex(v, key)
	case m.path != nil && err == nil:
		m.follow(m.path, key, item)
	}
	return item, err
}

func (m *Machine) cannotIndex(v, key Value) (Value, error) {
	return m.fail("Cannot index " + v.Kind().String() + " with " + m.describe(key))
}

// get returns v[key]. It is absent, with no error made, if the kinds do not fit.
func (m *Machine) get(v, key Value) (Value, error) {
	switch kind, by := v.Kind(), key.Kind(); {
	case kind == value.KindObject && by == value.KindString:
		return v.Get(key.Text()).Or(value.Null()), nil
	case kind == value.KindArray && by == value.KindNumber:
		if i := position(v, key); i >= 0 && i < v.Len() {
			return v.Items()[i], nil
		}
		return value.Null(), nil
	case kind == value.KindNull && (by == value.KindString || by == value.KindNumber || by == value.KindObject):
		return v, nil
	case kind == value.KindArray && by == value.KindObject:
		start, end, err := m.bounds(key, v.Len())
		return unless(m.Slice(v, start, end), err)
	case kind == value.KindString && by == value.KindObject:
		start, end, err := m.bounds(key, utf8.RuneCountInString(v.Text()))
		rest := v.Text()[runeOffset(v.Text(), start):]
		return unless(m.Copy(rest[:runeOffset(rest, end-start)]), err)
	case kind == value.KindArray && by == value.KindArray:
		return m.subarrays(v, key)
	}
	return none, nil
}

// item is get with an error for kinds that do not fit.
func (m *Machine) item(v, key Value) (Value, error) {
	item, err := m.get(v, key)
	if !item.Present() && err == nil {
		return m.cannotIndex(v, key)
	}
	return item, err
}

// position resolves an index, which may count from the end. NaN is before the start.
func position(array, key Value) int {
	i := clamp(key.Float())
	if i < 0 {
		i += array.Len()
	}
	return i
}

func runeOffset(text string, n int) int {
	for offset := range text {
		if n--; n < 0 {
			return offset
		}
	}
	return len(text)
}

// bounds resolves the start and end of a slice.
func (m *Machine) bounds(slice Value, length int) (start, end int, err error) {
	ends := [2]float64{0, float64(length)}
	for i, name := range [...]string{"start", "end"} {
		switch bound := slice.Get(name); {
		case bound.IsNull():
		case !bound.IsNumber():
			return 0, 0, m.Failf("Array/string slice indices must be integers")
		case bound.Float() < 0:
			ends[i] = max(bound.Float()+float64(length), 0)
		case bound.Float() >= 0:
			ends[i] = min(bound.Float(), float64(length))
		}
	}
	start = int(ends[0])
	return start, max(start, int(math.Ceil(ends[1]))), nil
}

// subarrays returns the places where part occurs in whole.
func (m *Machine) subarrays(whole, part Value) (Value, error) {
	found := m.newArray(0)
	for i := 0; i+part.Len() <= whole.Len() && part.Len() > 0; i++ {
		m.Check()
		same, err := true, error(nil)
		for j := 0; j < part.Len() && same; j++ {
			if same, err = m.equal(whole.Items()[i+j], part.Items()[j]); err != nil {
				return none, err
			}
		}
		if same {
			m.Push(found, value.Int(i))
		}
	}
	return found, nil
}

// keyAt returns the key or index of a container's item.
func keyAt(v Value, i int) Value {
	if v.IsObject() {
		return value.String(v.Key(i))
	}
	return value.Int(i)
}

func iterate(subject expr, optional bool) expr {
	return then(subject, func(m *Machine, f *frame, v Value) (Value, error) {
		path := m.path
		switch {
		case path != nil && path.value != v:
			return m.fail("Invalid path expression near attempt to iterate through " + m.Brief(v, briefLength))
		case !v.IsContainer() && optional:
			return none, nil
		case !v.IsContainer():
			return m.cannotIterate(v)
		}
		for i, n := 0, v.Len(); i < n; i++ {
			item := v.Items()[i]
			if path != nil {
				m.follow(path, keyAt(v, i), item)
			}
			if i == n-1 {
				return item, nil
			}
			if err := m.emit(f.out, item); err != nil {
				return none, err
			}
		}
		return none, nil
	})
}

func (m *Machine) cannotIterate(v Value) (Value, error) {
	return m.fail("Cannot iterate over " + m.describe(v))
}

// everything is the filter "..".
func everything(m *Machine, e *env, in Value, out *frame) (Value, error) {
	if !in.IsContainer() {
		return in, nil
	}
	path := m.path
	f := m.push(nil, e, in, out)
	err := m.emit(out, in)
	if err == nil && path != nil && path.value != in {
		err = m.Failf("Invalid path expression near attempt to iterate through %s", m.Brief(in, briefLength))
	}
	for i := 0; i < in.Len() && err == nil; i++ {
		item := in.Items()[i]
		if path != nil {
			m.follow(path, keyAt(in, i), item)
		}
		err = m.drain(everything, e, item, out)
	}
	m.pop(f)
	return none, err
}
