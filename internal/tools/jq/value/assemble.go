package value

import "github.com/whelk-sh/whelk/internal/budget"

// tree puts a decoder's tokens together into values.
type tree struct {
	// items holds the finished children of each open container; for an object,
	// keys and values take turns. Under Stream it holds the path.
	items  []Value
	levels []level
	next   Value // a value that no comma, colon or bracket has claimed yet
	recent *recent
	keys   int // how many were read, up to the point where recent pays
}

type level struct {
	start  int // in items
	object bool
}

// recent remembers names and key lists, so that records of one shape share them.
type recent struct {
	names [256]string
	keys  [64]*Keys
}

func (t *tree) mark(c *Census) {
	c.Bytes += (cap(t.items) + cap(t.levels)) * valueSize
	c.Add(t.items...)
	c.Add(t.next)
	if t.recent != nil {
		for _, keys := range t.recent.keys {
			c.keys(keys)
		}
	}
}

// inside reports what the innermost open container is, and how many items it has.
func (t *tree) inside() (array, object bool, items int) {
	if len(t.levels) == 0 {
		return false, false, 0
	}
	top := t.levels[len(t.levels)-1]
	return !top.object, top.object, len(t.items) - top.start
}

func (t *tree) awaitsKey() bool {
	_, object, items := t.inside()
	return object && items&1 == 0
}

// quickHash tells most names apart. A collision only costs a copy.
func quickHash(name string) uint32 {
	if name == "" {
		return 0
	}
	n := len(name)
	return (uint32(n) | uint32(name[0])<<8 | uint32(name[n/2])<<16 | uint32(name[n-1])<<24) * 0x9E3779B1
}

// key returns a string that is likely to have been seen before.
func (d *Decoder) key(name string) Value {
	if d.recent == nil {
		if d.keys++; d.keys > 32 {
			d.recent = &recent{}
		}
	}
	if d.recent == nil || len(name) > 64 {
		return d.heap.Copy(name)
	}
	known := &d.recent.names[quickHash(name)>>24]
	if *known != name {
		*known = d.heap.Copy(name).Text()
	}
	return String(*known)
}

// take accepts a finished value.
func (d *Decoder) take(v Value) (fault string) {
	switch {
	case d.Stream:
		return d.streamValue(v)
	case d.next.Present():
		return "Expected separator between values"
	case len(d.levels) == 0:
		d.ready = v
	default:
		d.next = v
	}
	return ""
}

func (d *Decoder) claim() {
	d.items = append(Grow(d.heap, d.items, 1), d.next)
	d.next = Value{}
}

func (d *Decoder) open(object bool) (fault string) {
	if len(d.levels) >= MaxDepth {
		return "Exceeds depth limit for parsing"
	}
	if len(d.levels) >= d.heap.maxDepth {
		d.heap.Exceed(budget.NestingDepth)
	}
	d.levels = append(Grow(d.heap, d.levels, 1), level{len(d.items), object})
	return ""
}

// drop forgets the innermost container.
func (t *tree) drop() {
	last := len(t.levels) - 1
	start := t.levels[last].start
	clear(t.items[start:])
	if t.items, t.levels = t.items[:start], t.levels[:last]; last == 0 && cap(t.items) > 1<<12 {
		t.items = nil
	}
}

const (
	notPairs     = "Objects must consist of key:value pairs"
	noKey        = "Expected string key before ':'"
	notInObject  = "':' not as part of an object"
	keyNotString = "Object keys must be strings"
	noValue      = "Expected value before ','"
	noElement    = "Expected another array element"
)

// token accepts a bracket, colon or comma.
func (d *Decoder) token(c byte) (fault string) {
	array, object, items := d.inside()
	pending, afterKey := d.next.Present(), object && items&1 == 1
	switch c {
	case '[', '{':
		if pending {
			return "Expected separator between values"
		}
		return d.open(c == '{')
	case ':':
		switch {
		case !pending:
			return noKey
		case array || afterKey:
			return notInObject
		case !d.next.IsString():
			return keyNotString
		}
	case ',':
		switch {
		case !pending:
			return noValue
		case object && !afterKey:
			return notPairs
		}
	case ']':
		switch {
		case !array:
			return "Unmatched ']'"
		case !pending && items > 0:
			return noElement
		}
		return d.close()
	default:
		switch {
		case pending && !afterKey:
			return notPairs
		case !object || !pending && afterKey:
			return "Unmatched '}'"
		case !pending && items > 0:
			return "Expected another key-value pair"
		}
		return d.close()
	}
	d.claim()
	return ""
}

func (d *Decoder) close() (fault string) {
	if d.next.Present() {
		d.claim()
	}
	top := d.levels[len(d.levels)-1]
	var v Value
	if items := d.items[top.start:]; top.object {
		v = d.object(items)
	} else {
		v = d.heap.Array(items...)
	}
	d.drop()
	return d.take(v)
}

// object makes an object of keys and values that take turns.
func (d *Decoder) object(pairs []Value) Value {
	n := len(pairs) / 2
	var known **Keys
	if d.recent != nil && n > 0 && n <= 256 {
		hash := (quickHash(pairs[0].Text()) + uint32(n)) * 0x9E3779B1
		known = &d.recent.keys[(hash^quickHash(pairs[2*n-2].Text()))>>26]
		if keys := *known; keys != nil && len(keys.names) >= n && sameNames(keys.names[:n], pairs) {
			c := d.heap.newContainer(keys, n, n)
			for i := range c.items {
				c.items[i] = pairs[2*i+1]
			}
			return c.value(KindObject)
		}
	}
	object := d.heap.NewObject(n)
	for i := 0; i < len(pairs); i += 2 {
		d.heap.Put(object, pairs[i].Text(), pairs[i+1])
	}
	if known != nil {
		*known = object.container().keys
	}
	return object
}

func sameNames(names []string, pairs []Value) bool {
	for i, name := range names {
		if key := pairs[2*i]; key != String(name) && key.Text() != name {
			return false
		}
	}
	return true
}
