package vfs

import "sync/atomic"

// An epoch marks the structures that one filesystem may change in place. A
// fork gives both sides a new epoch, so each copies what it changes from then on.
type epoch = uint64

var lastEpoch atomic.Uint64

const (
	trieBits = 3
	trieMask = 1<<trieBits - 1
)

// trie is a persistent sparse array. Copying the value shares its branches.
type trie[T any] struct {
	root  *branch[T]
	shift uint // of the key, at the root
}

type branch[T any] struct {
	epoch    epoch
	branches [trieMask + 1]*branch[T]
	values   [trieMask + 1]*T // at the lowest level only
}

func (t *trie[T]) covers(key uint64) bool { return key>>t.shift <= trieMask }

func (t *trie[T]) get(key uint64) *T {
	if !t.covers(key) {
		return nil
	}
	b := t.root
	for shift := t.shift; shift > 0 && b != nil; shift -= trieBits {
		b = b.branches[key>>(shift&63)&trieMask]
	}
	if b == nil {
		return nil
	}
	return b.values[key&trieMask]
}

// set stores a value, or with nil removes one.
func (t *trie[T]) set(e epoch, key uint64, value *T) {
	for ; !t.covers(key); t.shift += trieBits {
		if t.root != nil {
			t.root = &branch[T]{epoch: e, branches: [trieMask + 1]*branch[T]{t.root}}
		}
	}
	t.root = t.root.set(e, t.shift, key, value)
}

func (b *branch[T]) set(e epoch, shift uint, key uint64, value *T) *branch[T] {
	switch {
	case b == nil:
		b = &branch[T]{epoch: e}
	case b.epoch != e:
		b = new(*b)
		b.epoch = e
	}
	if i := key >> shift & trieMask; shift == 0 {
		b.values[i] = value
	} else {
		b.branches[i] = b.branches[i].set(e, shift-trieBits, key, value)
	}
	if value == nil && *b == (branch[T]{epoch: e}) {
		return nil
	}
	return b
}

// last returns the highest key in use.
func (t *trie[T]) last() (key uint64, ok bool) {
	for b := t.root; b != nil; {
		i := trieMask
		for b.branches[i] == nil && b.values[i] == nil {
			i--
		}
		key, b = key<<trieBits|uint64(i), b.branches[i]
	}
	return key, t.root != nil
}
