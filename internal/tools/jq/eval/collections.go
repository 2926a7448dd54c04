package eval

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

func typeOf(_ *Machine, in Value, _ []Value) (Value, error) {
	return value.String(in.Kind().String()), nil
}

func not(_ *Machine, in Value, _ []Value) (Value, error) { return value.Bool(!in.Truthy()), nil }

func length(m *Machine, in Value, _ []Value) (Value, error) {
	switch {
	case in.IsContainer():
		return value.Int(in.Len()), nil
	case in.IsString():
		m.Check()
		return value.Int(utf8.RuneCountInString(in.Text())), nil
	case in.IsNull():
		return value.Int(0), nil
	case !in.IsNumber():
		return m.blame(in, "has no length")
	case math.Signbit(in.Float()):
		return m.Negate(in), nil
	}
	return in, nil
}

func keysUnsorted(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsContainer() {
		return m.blame(in, "has no keys")
	}
	keys := m.newArray(in.Len())
	for i := range in.Len() {
		m.Push(keys, keyAt(in, i))
	}
	return keys, nil
}

func keysSorted(m *Machine, in Value, _ []Value) (Value, error) {
	keys, err := keysUnsorted(m, in, nil)
	if in.IsObject() {
		slices.SortFunc(keys.Items(), func(a, b Value) int { return strings.Compare(a.Text(), b.Text()) })
	}
	return keys, err
}

func has(m *Machine, in Value, args []Value) (Value, error) {
	switch key := args[0]; {
	case in.IsObject() && key.IsString():
		return value.Bool(in.Find(key.Text()) >= 0), nil
	case in.IsArray() && key.IsNumber():
		i := clamp(key.Float())
		return value.Bool(i >= 0 && i < in.Len()), nil
	case in.IsNull():
		return value.Bool(false), nil
	}
	return none, m.Failf("Cannot check whether %v has a %v key", in.Kind(), args[0].Kind())
}

func contains(m *Machine, in Value, args []Value) (Value, error) {
	if in.Kind() != args[0].Kind() {
		return m.blameBoth(in, args[0], "cannot have their containment checked")
	}
	found, err := m.contains(in, args[0], 0)
	return unless(value.Bool(found), err)
}

func (m *Machine) contains(whole, part Value, depth int) (found bool, err error) {
	m.Check()
	switch kind := sharedKind(whole, part); {
	case depth > value.MaxDepth:
		return false, m.Failf("Containment check too deep")
	case kind == value.KindString:
		return strings.Contains(whole.Text(), part.Text()), nil
	case kind < value.KindArray:
		return m.Equal(whole, part) == 0, nil
	}
	for i, wanted := range part.Items() {
		candidates := whole.Items()
		if whole.IsObject() {
			at := whole.Find(part.Key(i))
			candidates = candidates[max(at, 0) : at+1]
		}
		found = false
		for j := 0; j < len(candidates) && !found && err == nil; j++ {
			found, err = m.contains(candidates[j], wanted, depth+1)
		}
		if !found {
			return false, err
		}
	}
	return true, nil
}

func sum(args []expr) expr {
	terms := iterate(expr{run: identity, direct: true}, false)
	if len(args) > 0 {
		terms = args[0]
	}
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) {
		return m.fold(terms.run, e, in, value.Null(), func(m *Machine, f *frame, v Value) (_ Value, err error) {
			f.held, err = add(m, f.held, v)
			return none, err
		})
	}}
}

func reverse(m *Machine, in Value, _ []Value) (Value, error) {
	if in.IsArray() {
		reversed := m.Clone(in)
		slices.Reverse(reversed.Items())
		return reversed, nil
	}
	n, err := length(m, in, nil)
	if err != nil || n.Float() == 0 {
		return unless(m.NewArray(0), err)
	}
	return m.cannotIndex(in, value.Float(n.Float()-1))
}

func flatten(m *Machine, in Value, args []Value) (Value, error) {
	levels := math.Inf(1)
	switch {
	case len(args) > 0 && m.Compare(args[0], value.Int(0)) < 0:
		return m.fail("flatten depth must not be negative")
	case !in.IsContainer():
		return m.cannotIterate(in)
	case len(args) > 0 && !args[0].IsNumber():
		return subtract(m, args[0], value.Int(1))
	case len(args) > 0:
		levels = args[0].Float()
	}
	flat := m.newArray(in.Len())
	for open := [][]Value{in.Items()}; len(open) > 0; {
		m.Check()
		last := len(open) - 1
		if len(open[last]) == 0 {
			open = open[:last]
			continue
		}
		item := open[last][0]
		if open[last] = open[last][1:]; item.IsArray() && float64(last) != levels {
			open = append(value.Grow(m.Heap, open, 1), item.Items())
		} else {
			m.Push(flat, item)
		}
	}
	return flat, nil
}

func toEntries(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsContainer() {
		return m.blame(in, "has no keys")
	}
	entries, keys := m.newArray(in.Len()), value.NewKeys("key", "value")
	for i, item := range in.Items() {
		m.Push(entries, m.Object(keys, keyAt(in, i), item))
	}
	return entries, nil
}

func fromEntries(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsContainer() {
		return m.cannotIterate(in)
	}
	m.building = m.NewObject(in.Len())
	for _, entry := range in.Items() {
		key, err := none, error(nil)
		for _, name := range [...]string{"key", "Key", "name", "Name"} {
			if key, err = m.item(entry, value.String(name)); key.Truthy() || err != nil {
				break
			}
		}
		item := value.Null()
		if entry.IsObject() {
			item = entry.Get("value").Or(entry.Get("Value")).Or(item)
		}
		if err == nil {
			err = m.putEntry(m.building, key, item)
		}
		if err != nil {
			return none, err
		}
	}
	return m.building, nil
}

func indices(m *Machine, in Value, args []Value) (Value, error) {
	switch part := args[0]; {
	case in.IsArray() && !part.IsArray():
		return m.subarrays(in, m.Array(part))
	case !in.IsString() || !part.IsString():
		return m.item(in, part)
	}
	found, rest, part := m.newArray(0), in.Text(), args[0].Text()
	for passed := 0; part != ""; passed++ {
		m.Check()
		i := strings.Index(rest, part)
		if i < 0 {
			break
		}
		passed += utf8.RuneCountInString(rest[:i])
		m.Push(found, value.Int(passed))
		rest = rest[i+runeOffset(part, 1):]
	}
	return found, nil
}
