package vfs

import (
	"math/rand/v2"
	"strings"
)

// entry is a name in a directory, and the root of a persistent treap of them.
// The priorities are random, so no choice of names makes the tree deep.
type entry struct {
	name        string
	id          nodeID // or whiteout
	left, right *entry
	epoch       epoch
	priority    uint32
}

// whiteout is the id of an entry that hides a name of a mount's source.
const whiteout nodeID = 0

func entryCost(name string) int64 { return 64 + int64(len(name)) }

func (e *entry) find(name string) *entry {
	for e != nil {
		switch order := strings.Compare(name, e.name); {
		case order < 0:
			e = e.left
		case order > 0:
			e = e.right
		default:
			return e
		}
	}
	return nil
}

func (e *entry) own(now epoch) *entry {
	if e.epoch != now {
		e = new(*e)
		e.epoch = now
	}
	return e
}

// with returns the tree in which name leads to id. It keeps name.
func (e *entry) with(now epoch, name string, id nodeID) *entry {
	if e == nil {
		return &entry{name: name, id: id, epoch: now, priority: rand.Uint32()}
	}
	e = e.own(now)
	switch order := strings.Compare(name, e.name); {
	case order < 0:
		e.left = e.left.with(now, name, id)
		if top := e.left; top.priority > e.priority {
			e.left, top.right = top.right, e
			return top
		}
	case order > 0:
		e.right = e.right.with(now, name, id)
		if top := e.right; top.priority > e.priority {
			e.right, top.left = top.left, e
			return top
		}
	default:
		e.id = id
	}
	return e
}

// without returns the tree less a name that it holds.
func (e *entry) without(now epoch, name string) *entry {
	if name == e.name {
		return joinEntries(now, e.left, e.right)
	}
	if e = e.own(now); name < e.name {
		e.left = e.left.without(now, name)
	} else {
		e.right = e.right.without(now, name)
	}
	return e
}

func joinEntries(now epoch, low, high *entry) *entry {
	switch {
	case low == nil:
		return high
	case high == nil:
		return low
	case low.priority > high.priority:
		low = low.own(now)
		low.right = joinEntries(now, low.right, high)
		return low
	}
	high = high.own(now)
	high.left = joinEntries(now, low, high.left)
	return high
}

// each visits the entries in the order of their names.
func (e *entry) each(visit func(*entry)) {
	for ; e != nil; e = e.right {
		e.left.each(visit)
		visit(e)
	}
}
