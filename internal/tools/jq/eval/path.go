package eval

import (
	"slices"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// trail is a path from its end back, with the value that it leads to. An output
// has a path only if it is that very value.
type trail struct {
	parent     *trail
	key, value Value
	length     int
	mark       uint32
}

const trailSize = 64

func (t *trail) count(c *value.Census) {
	for ; t != nil && t.mark != c.Epoch; t = t.parent {
		t.mark = c.Epoch
		c.Bytes += trailSize
		c.Add(t.key, t.value)
	}
}

func (m *Machine) follow(from *trail, key, item Value) {
	m.Alloc(trailSize)
	m.path = &trail{parent: from, key: key, value: item, length: from.length + 1}
}

// pathStep gets a path as the stack from base on.
type pathStep func(m *Machine, f *frame, base int) (Value, error)

// eachPath returns a step for [Machine.feedPaths].
func eachPath(next pathStep) step {
	return func(m *Machine, f *frame, v Value) (Value, error) {
		t := m.path
		if t.value != v {
			return m.fail("Invalid path expression with result " + m.Brief(v, briefLength))
		}
		base := m.reserve(t.length)
		for ; t.parent != nil; t = t.parent {
			m.stack[base+t.length-1] = t.key
		}
		m.path = f.path
		v, err := next(m, f, base)
		m.stack = m.stack[:base]
		return v, err
	}
}

// feedPaths is [Machine.feed] for a filter whose paths are wanted.
func (m *Machine) feedPaths(f *frame, filter code) (Value, error) {
	m.Alloc(trailSize)
	f.path, m.path = m.path, &trail{value: f.in}
	v, err := m.feed(f, filter)
	m.path = f.path
	return v, err
}

func pathOf(args []expr) expr {
	toArray := eachPath(func(m *Machine, _ *frame, base int) (Value, error) { return m.Array(m.stack[base:]...), nil })
	return expr{run: func(m *Machine, e *env, in Value, out *frame) (Value, error) {
		return m.feedPaths(m.push(toArray, e, in, out), args[0].run)
	}}
}

func (m *Machine) checkPath(path Value) error {
	switch {
	case !path.IsArray():
		return m.Failf("Path must be specified as an array")
	case path.Len() > value.MaxDepth:
		return m.Failf("Path too deep")
	}
	return nil
}

func getpath(m *Machine, in Value, args []Value) (Value, error) {
	err := m.checkPath(args[0])
	for i := 0; err == nil && i < args[0].Len(); i++ {
		in, err = m.descend(in, args[0].Items()[i], false)
	}
	return unless(in, err)
}

func (m *Machine) getPath(v Value, path []Value) (_ Value, err error) {
	for i := 0; err == nil && i < len(path); i++ {
		v, err = m.item(v, path[i])
	}
	return v, err
}

func setpath(m *Machine, in Value, args []Value) (Value, error) {
	if err := m.checkPath(args[0]); err != nil {
		return none, err
	}
	// A copy, since the path may itself be a part of what changes.
	base := m.reserve(args[0].Len())
	copy(m.stack[base:], args[0].Items())
	v, err := m.setPath(in, m.stack[base:], args[1])
	m.stack = m.stack[:base]
	return v, err
}

func (m *Machine) setPath(v Value, path []Value, item Value) (Value, error) {
	if len(path) == 0 {
		return item, nil
	}
	if len(path) > value.MaxDepth {
		return m.fail("Path too deep")
	}
	old, err := m.item(v, path[0])
	if err == nil && len(path) > 1 {
		item, err = m.setPath(old, path[1:], item)
	}
	if err != nil {
		return none, err
	}
	m.building = item
	return m.set(v, path[0], item)
}

// set returns v with item under key, given that v[key] can be read.
func (m *Machine) set(v, key, item Value) (Value, error) {
	const maxIndex = 1<<29 - 1
	switch {
	case v.IsNull() && key.IsString():
		v = m.NewObject(0)
	case v.IsNull():
		v = m.NewArray(0)
	case v.IsString():
		return m.fail("Cannot update string slices")
	}
	switch {
	case key.IsString():
		return m.Set(v, key.Text(), item), nil
	case key.IsObject():
		return m.splice(v, key, item)
	case key.IsArray():
		return m.fail("Cannot update field at array index of array")
	case key.Float() != key.Float():
		return m.fail("Cannot set array element at NaN index")
	case position(v, key) < 0:
		return m.fail("Out of bounds negative array index")
	case position(v, key) > maxIndex:
		return m.fail("Array index too large")
	}
	return m.SetItem(v, position(v, key), item), nil
}

func (m *Machine) splice(array, slice, part Value) (Value, error) {
	start, end, err := m.bounds(slice, array.Len())
	switch {
	case err != nil:
		return none, err
	case !part.IsArray():
		return m.fail("A slice of an array can only be assigned another array")
	}
	return m.Concat(m.Concat(m.Array(array.Items()[:start]...), part), m.Array(array.Items()[end:]...)), nil
}

func delpaths(m *Machine, in Value, args []Value) (Value, error) {
	if !args[0].IsArray() {
		return m.fail("Paths must be specified as an array")
	}
	sorted, err := sortValues(m, args[0], nil)
	if err != nil || sorted.Len() == 0 {
		return unless(in, err)
	}
	for _, path := range sorted.Items() {
		if !path.IsArray() {
			return m.fail("Path must be specified as array, not " + path.Kind().String())
		}
		if err := m.checkPath(path); err != nil {
			return none, err
		}
	}
	if sorted.Items()[0].Len() == 0 {
		return value.Null(), nil
	}
	return m.deleteSorted(in, sorted.Items(), 0)
}

// deleteSorted deletes sorted paths that agree before depth, and go on past it.
func (m *Machine) deleteSorted(v Value, paths []Value, depth int) (_ Value, err error) {
	var doomed []int
	base := m.reserve(1)
	for len(paths) > 0 && err == nil {
		m.Check()
		m.stack[base] = v
		key, n := paths[0].Items()[depth], 1
		for n < len(paths) && m.Equal(key, paths[n].Items()[depth]) == 0 {
			n++
		}
		if paths[0].Len() == depth+1 {
			doomed, err = m.appendPositions(doomed, v, key)
		} else {
			v, err = m.deleteUnder(v, key, paths[:n], depth)
		}
		paths = paths[n:]
	}
	if m.stack = m.stack[:base]; err != nil {
		return none, err
	}
	slices.Sort(doomed)
	return m.Without(v, slices.Compact(doomed)), nil
}

func (m *Machine) deleteUnder(v, key Value, paths []Value, depth int) (Value, error) {
	child, err := m.item(v, key)
	if err != nil || child.IsNull() {
		return unless(v, err)
	}
	if child, err = m.deleteSorted(child, paths, depth+1); err != nil {
		return none, err
	}
	return m.set(v, key, child)
}

// appendPositions adds the places in v that key names.
func (m *Machine) appendPositions(positions []int, v, key Value) (_ []int, err error) {
	var start, end int
	switch {
	case v.IsNull():
		return positions, nil
	case v.IsObject() && key.IsString():
		start = v.Find(key.Text())
		end = start + 1
	case v.IsObject():
		return nil, m.Failf("Cannot delete %v field of object", key.Kind())
	case !v.IsArray():
		return nil, m.Failf("Cannot delete fields from %v", v.Kind())
	case key.IsNumber():
		start = position(v, key)
		end = start + 1
	case key.IsObject():
		start, end, err = m.bounds(key, v.Len())
	default:
		return nil, m.Failf("Cannot delete %v element of array", key.Kind())
	}
	if len(positions) > 2*v.Len() { // slices that overlap
		slices.Sort(positions)
		positions = slices.Compact(positions)
	}
	for i := max(start, 0); i < min(end, v.Len()); i++ {
		positions = append(value.Grow(m.Heap, positions, 1), i)
	}
	return positions, err
}
