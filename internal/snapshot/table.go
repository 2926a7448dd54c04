package snapshot

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"
)

// Kind is the first byte of a record's key.
type Kind byte

// The kinds of record.
const (
	File     Kind = 'f'
	Name     Kind = 'n'
	Extent   Kind = 'x'
	Base     Kind = 'b'
	Shell    Kind = 'S'
	Variable Kind = 'V'
	Function Kind = 'F'
	Setting  Kind = 'O'

	kinds = "fnxbSVFO"
)

// Key starts the key of a record.
func (k Kind) Key() Encoder { return append(make(Encoder, 0, 24), byte(k)) }

const (
	rootMagic = "whelk snapshot\n"

	leafTag, branchTag = 0, 1
	fanOut             = 16
	maxLeaf            = 16  // records
	maxInline          = 128 // a longer value is an object of its own
	maxDepth           = 2 * sha256.Size
)

// Table is a map of records that never changes: a trie over the hashes of the
// keys, whose shape depends only on what it holds. An edit therefore rewrites
// one short path of pages for each record. The nil Table is empty.
type Table struct {
	hash     Hash
	count    int
	leaf     []byte // the encoded page, unless it has children
	children *[fanOut]*Table
}

// item is a record as a leaf holds it.
type item struct {
	key     []byte
	size    uint64
	inline  []byte
	object  Hash
	deleted bool
	place   Hash // of the key
}

func (it *item) slot(depth int) int { return int(it.place[depth/2] >> (4 - depth%2*4) & 15) }

// Edit collects changes to a table.
type Edit struct {
	table   *Table
	put     func(Hash, []byte)
	changes map[string]*item
}

// Edit starts a change. put gets the objects that the new table needs and t may lack.
func (t *Table) Edit(put func(Hash, []byte)) *Edit { return &Edit{t, put, map[string]*item{}} }

// Put sets a record. It keeps key and value.
func (e *Edit) Put(key, value []byte) {
	it := &item{key: key, size: uint64(len(value)), inline: value}
	if len(value) > maxInline {
		it.inline, it.object = nil, e.store(value)
	}
	e.changes[string(key)] = it
}

// Delete removes a record, if it is there.
func (e *Edit) Delete(key []byte) { e.changes[string(key)] = &item{key: key, deleted: true} }

func (e *Edit) store(object []byte) Hash {
	hash := sha256.Sum256(object)
	e.put(hash, object)
	return hash
}

// Finish returns the new table, and the hash of its root object.
func (e *Edit) Finish() (*Table, Hash) {
	changes := slices.Collect(maps.Values(e.changes))
	for _, it := range changes {
		it.place = sha256.Sum256(it.key)
	}
	slices.SortFunc(changes, byPlace)
	table, root := e.apply(e.table, changes, 0), Begin(rootMagic)
	if root.Bool(table != nil); table != nil {
		root.Hash(table.hash)
	}
	return table, e.store(root)
}

func byPlace(a, b *item) int { return bytes.Compare(a.place[:], b.place[:]) }

// apply makes changes that are sorted by place.
func (e *Edit) apply(t *Table, changes []*item, depth int) *Table {
	if len(changes) == 0 {
		return t
	}
	var children [fanOut]*Table
	if t != nil && t.children != nil {
		children = *t.children
	} else {
		changes = t.items(slices.Clone(changes))
		slices.SortStableFunc(changes, byPlace) // a change comes before what it replaces
		changes = slices.CompactFunc(changes, func(a, b *item) bool { return a.place == b.place })
		if changes = slices.DeleteFunc(changes, func(it *item) bool { return it.deleted }); len(changes) <= maxLeaf {
			return e.newLeaf(changes)
		}
	}
	for len(changes) > 0 {
		slot, n := changes[0].slot(depth), 1
		for n < len(changes) && changes[n].slot(depth) == slot {
			n++
		}
		children[slot], changes = e.apply(children[slot], changes[:n], depth+1), changes[n:]
	}
	return e.newBranch(&children)
}

// items appends the records, sorted by place.
func (t *Table) items(list []*item) []*item {
	switch {
	case t == nil:
	case t.children == nil:
		items, _, _ := decodePage(t.leaf) // it was made here, or checked when it was loaded
		list = append(list, items...)
	default:
		for _, child := range t.children {
			list = child.items(list)
		}
	}
	return list
}

func (e *Edit) newLeaf(items []*item) *Table {
	if len(items) == 0 {
		return nil
	}
	var page Encoder
	page.Uint(leafTag, uint64(len(items)))
	for _, it := range items {
		page.String(string(it.key))
		if page.Uint(it.size); it.size > maxInline {
			page.Hash(it.object)
		}
		page = append(page, it.inline...)
	}
	return &Table{hash: e.store(page), count: len(items), leaf: page}
}

func (e *Edit) newBranch(children *[fanOut]*Table) *Table {
	t, page := &Table{children: children}, make(Encoder, 0, 1+fanOut*(1+sha256.Size))
	page.Uint(branchTag)
	for _, child := range children {
		if page.Bool(child != nil); child != nil {
			page.Hash(child.hash)
			t.count += child.count
		}
	}
	if t.count <= maxLeaf {
		return e.newLeaf(t.items(nil))
	}
	t.hash = e.store(page)
	return t
}

// decodePage returns a leaf's records, or a branch's children.
func decodePage(page []byte) (items []*item, children *[fanOut]*Hash, err error) {
	d := Decode(page)
	if d.Upto(branchTag) == branchTag {
		children = new([fanOut]*Hash)
		for i := range children {
			if d.Bool() {
				children[i] = new(d.Hash())
			}
		}
		d.Require(*children != [fanOut]*Hash{})
		return nil, children, d.End()
	}
	for i := range d.List() {
		it := &item{key: d.Bytes(), size: d.Uint()}
		if it.place = sha256.Sum256(it.key); it.size > maxInline {
			it.object = d.Hash()
		} else {
			it.inline = d.take(it.size)
		}
		d.Require(i < maxLeaf && len(it.key) > 0 && (i == 0 || byPlace(items[i-1], it) < 0))
		items = append(items, it)
	}
	d.Require(len(items) > 0)
	return items, nil, d.End()
}
