package snapshot

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// Reader returns objects in the order asked for, with nil for one that is missing.
type Reader func(hashes []Hash) ([][]byte, error)

// Verified reads objects that must all be there and intact.
func (read Reader) Verified(hashes []Hash) ([][]byte, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	objects, err := read(hashes)
	if err != nil {
		return nil, err
	}
	for i, hash := range hashes {
		if i >= len(objects) || objects[i] == nil {
			return nil, Damaged("an object is missing")
		} else if sha256.Sum256(objects[i]) != hash {
			return nil, Damaged("an object's checksum is wrong")
		}
	}
	return objects[:len(hashes)], nil
}

// tops returns the top pages of those snapshots that are not empty.
func (read Reader) tops(roots []Hash) (tops []Hash, err error) {
	objects, err := read.Verified(roots)
	for _, object := range objects {
		d, err := Resume(rootMagic, object)
		if err != nil {
			return nil, err
		}
		if d.Bool() {
			tops = append(tops, d.Hash())
		}
		if err := d.End(); err != nil {
			return nil, err
		}
	}
	return tops, err
}

// Record is a key without its kind, and a value. Records may share their bytes.
type Record struct{ Key, Value []byte }

// Records is a snapshot's records by kind, in no particular order.
type Records map[Kind][]Record

// TooLarge returns the error for a snapshot that cannot fit under the memory ceiling.
func TooLarge() error {
	return fmt.Errorf("%w: the saved state needs more memory than the sandbox has; raise it with --memory", budget.ErrLimit)
}

// batch is the most pages that are read before the limit is checked.
const batch = 1024

// pending is a page to be read, and the slots that lead to it.
type pending struct {
	table *Table
	path  []byte
}

// Load reads a snapshot. It refuses one whose pages and values add up to more
// than limit bytes, counting a value each time that it is used.
func Load(root Hash, read Reader, limit int64) (*Table, Records, error) {
	tops, err := read.tops([]Hash{root})
	if len(tops) == 0 {
		return nil, nil, err
	}
	top, room := &Table{hash: tops[0]}, uint64(limit)
	spend := func(size uint64) bool {
		fits := size <= room
		room -= size
		return fits
	}
	var all []*item
	// Depth first, so that pages which are used many times soon meet a leaf that is out of place.
	for stack := []pending{{table: top}}; len(stack) > 0; {
		rest := max(0, len(stack)-batch)
		now, hashes := slices.Clone(stack[rest:]), make([]Hash, len(stack)-rest)
		for i, p := range now {
			hashes[i] = p.table.hash
		}
		pages, err := read.Verified(hashes)
		if err != nil {
			return nil, nil, err
		}
		stack = stack[:rest]
		for i, p := range now {
			items, below, err := p.fill(pages[i])
			if err != nil {
				return nil, nil, err
			}
			if !spend(uint64(len(pages[i]))) || slices.ContainsFunc(items, func(it *item) bool { return it.size > maxInline && !spend(it.size) }) {
				return nil, nil, TooLarge()
			}
			all, stack = append(all, items...), append(stack, below...)
		}
	}
	top.recount()
	records, err := read.values(all)
	return top, records, err
}

// fill makes the table hold a page, and returns its records or the pages below it.
func (p pending) fill(page []byte) (items []*item, below []pending, err error) {
	items, children, err := decodePage(page)
	switch {
	case err != nil:
		return nil, nil, err
	case children == nil:
		for _, it := range items {
			for depth, slot := range p.path {
				if it.slot(depth) != int(slot) {
					return nil, nil, Damaged("a record is out of place")
				}
			}
		}
		p.table.leaf, p.table.count = slices.Clone(page), len(items) // a clone pins no larger buffer
		return items, nil, nil
	case len(p.path) == maxDepth:
		return nil, nil, Damaged("its pages nest too deeply")
	}
	p.table.children = new([fanOut]*Table)
	for slot, hash := range children {
		if hash != nil {
			p.table.children[slot] = &Table{hash: *hash}
			below = append(below, pending{p.table.children[slot], append(slices.Clip(p.path), byte(slot))})
		}
	}
	return nil, below, nil
}

func (t *Table) recount() int {
	if t == nil {
		return 0
	}
	if t.children != nil {
		for _, child := range t.children {
			t.count += child.recount()
		}
	}
	return t.count
}

// values reads each distinct value once.
func (read Reader) values(items []*item) (Records, error) {
	var hashes []Hash
	index := map[Hash]int{}
	for _, it := range items {
		if _, known := index[it.object]; it.size > maxInline && !known {
			index[it.object], hashes = len(hashes), append(hashes, it.object)
		}
	}
	objects, err := read.Verified(hashes)
	if err != nil {
		return nil, err
	}
	records := Records{}
	for _, it := range items {
		value, kind := it.inline, Kind(it.key[0])
		if it.size > maxInline {
			value = objects[index[it.object]]
		}
		if uint64(len(value)) != it.size || strings.IndexByte(kinds, byte(kind)) < 0 {
			return nil, Damaged("a record is of the wrong size or kind")
		}
		records[kind] = append(records[kind], Record{it.key[1:], value})
	}
	return records, nil
}

// Reachable returns the objects that some snapshots consist of, and about how many bytes those are.
func Reachable(roots []Hash, read Reader) (objects map[Hash]struct{}, size uint64, err error) {
	objects = map[Hash]struct{}{}
	keep := func(hash Hash, bytes uint64) {
		if _, known := objects[hash]; !known {
			objects[hash], size = struct{}{}, size+bytes
		}
	}
	for _, root := range roots {
		keep(root, 0)
	}
	queue, err := read.tops(roots)
	queued := map[Hash]bool{} // apart from objects, since a file may hold the bytes of a page
	for err == nil && len(queue) > 0 {
		hashes := queue[:min(len(queue), batch)]
		queue = queue[len(hashes):]
		var pages [][]byte
		pages, err = read.Verified(hashes)
		for i, page := range pages {
			items, children, err := decodePage(page)
			if err != nil {
				return nil, 0, err
			}
			keep(hashes[i], uint64(len(page)))
			for _, it := range items {
				if it.size > maxInline {
					keep(it.object, it.size)
				}
			}
			for slot := 0; children != nil && slot < fanOut; slot++ {
				if child := children[slot]; child != nil && !queued[*child] {
					queued[*child], queue = true, append(queue, *child)
				}
			}
		}
	}
	return objects, size, err
}
