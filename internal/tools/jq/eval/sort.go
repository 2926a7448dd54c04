package eval

import (
	"cmp"
	"slices"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// ranking is an array with a key for each element, to be put in order.
type ranking struct {
	m     *Machine
	items Value
	// keys holds all the outputs of the key filter, and ends says where those
	// for each element end. It is nil if each has exactly one.
	keys    []Value
	ends    []int32
	tooDeep bool
	turns   uint
}

func (r *ranking) key(i int) []Value {
	if i == 0 {
		return r.keys[:r.ends[0]]
	}
	return r.keys[r.ends[i-1]:r.ends[i]]
}

func (r *ranking) compareValues(a, b Value) int {
	if r.turns++; r.turns%64 == 0 {
		r.m.Check()
	}
	order := r.m.Compare(a, b)
	if order == value.TooDeep {
		r.tooDeep = true
		return 0
	}
	return order
}

func (r *ranking) compare(i, j int) int {
	if r.ends == nil {
		return r.compareValues(r.keys[i], r.keys[j])
	}
	return slices.CompareFunc(r.key(i), r.key(j), r.compareValues)
}

// order returns the positions of the elements by key; equal ones keep their order.
func (r *ranking) order() []int32 {
	n := r.items.Len()
	r.m.Alloc(4 * n)
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		if sign := r.compare(int(i), int(j)); sign != 0 {
			return sign
		}
		return cmp.Compare(i, j)
	})
	return order
}

// ranker is a builtin that works from a ranking.
type ranker func(r *ranking) Value

func (r *ranking) apply(use ranker) (Value, error) {
	if v := use(r); !r.tooDeep {
		return v, nil
	}
	return r.m.fail("Comparison too deep")
}

func (r *ranking) sorted() Value {
	sorted, items := r.m.newArray(r.items.Len()), r.items.Items()
	for _, i := range r.order() {
		r.m.Push(sorted, items[i])
	}
	return sorted
}

// runs returns an array of what each run of equal keys makes.
func (r *ranking) runs(of func(run []int32) Value) Value {
	all := r.m.newArray(0)
	for order := r.order(); len(order) > 0; {
		n := 1
		for n < len(order) && r.compare(int(order[0]), int(order[n])) == 0 {
			n++
		}
		r.m.Push(all, of(order[:n]))
		order = order[n:]
	}
	return all
}

func (r *ranking) grouped() Value {
	return r.runs(func(run []int32) Value {
		group := r.m.NewArray(len(run))
		for _, i := range run {
			r.m.Push(group, r.items.Items()[i])
		}
		return group
	})
}

func (r *ranking) distinct() Value {
	return r.runs(func(run []int32) Value { return r.items.Items()[run[0]] })
}

// extreme returns the first least element, or the last greatest.
func (r *ranking) extreme(least bool) Value {
	if r.items.Len() == 0 {
		return value.Null()
	}
	best := 0
	for i := 1; i < r.items.Len(); i++ {
		if r.compare(i, best) < 0 == least {
			best = i
		}
	}
	return r.items.Items()[best]
}

func (r *ranking) least() Value    { return r.extreme(true) }
func (r *ranking) greatest() Value { return r.extreme(false) }

func (m *Machine) rank(in Value, use ranker) (Value, error) {
	if !in.IsArray() {
		return m.blame(in, "cannot be sorted, as it is not an array")
	}
	return (&ranking{m: m, items: in, keys: in.Items()}).apply(use)
}

func sortValues(m *Machine, in Value, _ []Value) (Value, error) { return m.rank(in, (*ranking).sorted) }

func unique(m *Machine, in Value, _ []Value) (Value, error) { return m.rank(in, (*ranking).distinct) }

const notIterable = "cannot be iterated over"

func minimum(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsArray() {
		return m.blameBoth(in, in, notIterable)
	}
	return m.rank(in, (*ranking).least)
}

func maximum(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsArray() {
		return m.blameBoth(in, in, notIterable)
	}
	return m.rank(in, (*ranking).greatest)
}

func sortBy(args []expr) expr   { return rankBy(args[0], (*ranking).sorted, notBothArrays) }
func groupBy(args []expr) expr  { return rankBy(args[0], (*ranking).grouped, notBothArrays) }
func uniqueBy(args []expr) expr { return rankBy(args[0], (*ranking).distinct, notBothArrays) }
func minBy(args []expr) expr    { return rankBy(args[0], (*ranking).least, notIterable) }
func maxBy(args []expr) expr    { return rankBy(args[0], (*ranking).greatest, notIterable) }

const notBothArrays = "cannot be sorted, as they are not both arrays"

func rankBy(key expr, use ranker, complaint string) expr {
	return expr{run: func(m *Machine, e *env, in Value, _ *frame) (Value, error) {
		if !in.IsContainer() {
			return m.cannotIterate(in)
		}
		f := m.push(nil, e, in, nil)
		defer m.pop(f)
		f.held = m.NewArray(in.Len())
		m.Must(4 * in.Len())
		defer m.Release(4 * in.Len())
		r := &ranking{m: m, items: in, ends: make([]int32, in.Len())}
		single := true
		for i := range r.ends {
			m.Check()
			if _, err := m.fold(key.run, e, in.Items()[i], f.held, appendOutput); err != nil {
				return none, err
			}
			r.ends[i], single = int32(f.held.Len()), single && f.held.Len() == i+1
		}
		if r.keys = f.held.Items(); in.IsObject() {
			shown := m.newArray(in.Len())
			for i := range r.ends {
				m.Push(shown, m.Array(r.key(i)...))
			}
			return m.blameBoth(in, shown, complaint)
		}
		if single {
			r.ends = nil
		}
		return r.apply(use)
	}}
}

// membership returns a test for the elements of an array, which is quick also for a long one.
func (m *Machine) membership(array Value) func(Value) (bool, error) {
	items, asked := array.Items(), 0
	var order []int32
	return func(v Value) (bool, error) {
		m.Check()
		const worthSorting = 32
		if asked++; asked == worthSorting && len(items) > worthSorting {
			order = (&ranking{m: m, items: array, keys: items}).order()
		}
		candidates := items
		if order != nil {
			i, _ := slices.BinarySearchFunc(order, v, func(i int32, v Value) int { return m.Compare(items[i], v) })
			candidates = items[order[min(i, len(order)-1)]:][:1]
		}
		for _, item := range candidates {
			if same, err := m.equal(v, item); same || err != nil {
				return same, err
			}
		}
		return false, nil
	}
}

func bsearch(m *Machine, in Value, args []Value) (Value, error) {
	if !in.IsArray() {
		return m.blame(in, "cannot be searched from")
	}
	// Not the library's search: among equal elements, jq stops at the first that it meets.
	low, high := 0, in.Len()
	for low < high {
		middle := low + (high-low)/2
		switch order, err := m.compare(args[0], in.Items()[middle]); {
		case order == 0:
			return unless(value.Int(middle), err)
		case order < 0:
			high = middle
		default:
			low = middle + 1
		}
	}
	return value.Int(-1 - low), nil
}
