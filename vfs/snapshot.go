package vfs

import (
	"errors"
	"iter"
	"slices"
	"sync"
)

// Snapshot is a filesystem at one moment. It never changes, and keeps nothing of the host open.
type Snapshot struct {
	version

	indexOnce sync.Once
	paths     map[nodeID]string // see [Snapshot.index]
	ids       map[string]nodeID
}

// Snapshot takes a snapshot in constant time.
func (f *FS) Snapshot() *Snapshot {
	fork := f.Fork()
	for _, m := range fork.mounts {
		m.users.Add(-1)
	}
	return &Snapshot{version: fork.version}
}

// Usage is [FS.Usage] at the time of the snapshot.
func (s *Snapshot) Usage() int64 { return s.usage }

var errOtherMounts = errors.New("the snapshot has other mounts")

// Restore puts back a snapshot of this filesystem, or of a relative with the
// same mounts, in constant time. While a file is open it gives [EBUSY].
func (f *FS) Restore(s *Snapshot) error {
	return f.update("restore", "/", func() error {
		switch {
		case f.closed || s.root == 0:
			return EBADF
		case !slices.Equal(f.mounts, s.mounts):
			return errOtherMounts
		case len(f.open.counts)+len(f.open.sourced) > 0:
			return EBUSY
		}
		if err := f.resize(s.usage); err != nil {
			return err
		}
		f.version = s.version
		f.epoch.Store(lastEpoch.Add(1))
		return nil
	})
}

// resize charges or releases what makes the usage the given one.
func (t *tree) resize(usage int64) error {
	if usage > t.usage {
		return t.charge(usage - t.usage)
	}
	t.release(t.usage - usage)
	return nil
}

// measure returns what the usage must be.
func (v *version) measure() (usage int64) {
	count := func(e *entry) { usage += entryCost(e.name) }
	for _, n := range v.nodes.all() {
		usage += n.cost()
		n.entries.each(count)
	}
	v.bases.each(count)
	return usage
}

// index finds a path for every file of a snapshot without mounts.
func (s *Snapshot) index() {
	s.indexOnce.Do(func() {
		s.paths, s.ids = map[nodeID]string{s.root: "/"}, map[string]nodeID{"/": s.root}
		var visit func(dir nodeID, path string)
		visit = func(dir nodeID, path string) {
			s.nodes.get(dir).entries.each(func(e *entry) {
				s.paths[e.id], s.ids[path+"/"+e.name] = path+"/"+e.name, e.id
				visit(e.id, path+"/"+e.name)
			})
		}
		visit(s.root, "")
	})
}

// all yields the values in the order of their keys.
func (t trie[T]) all() iter.Seq2[uint64, *T] {
	return func(yield func(uint64, *T) bool) {
		more := true
		diffTries(trie[T]{}, t, func(key uint64, _, value *T) { more = more && yield(key, value) })
	}
}

// diffTries visits the keys whose values differ, and skips the branches that both share.
func diffTries[T any](a, b trie[T], visit func(key uint64, a, b *T)) {
	shift := max(a.shift, b.shift)
	for _, t := range [...]*trie[T]{&a, &b} {
		for ; t.shift < shift && t.root != nil; t.shift += trieBits {
			t.root = &branch[T]{branches: [trieMask + 1]*branch[T]{t.root}}
		}
	}
	diffBranches(a.root, b.root, &branch[T]{}, 0, shift, visit)
}

func diffBranches[T any](a, b, empty *branch[T], prefix uint64, shift uint, visit func(uint64, *T, *T)) {
	switch {
	case a == b:
		return
	case a == nil:
		a = empty
	case b == nil:
		b = empty
	}
	for i := range uint64(trieMask + 1) {
		if shift > 0 {
			diffBranches(a.branches[i], b.branches[i], empty, prefix|i<<shift, shift-trieBits, visit)
		} else if a.values[i] != b.values[i] {
			visit(prefix|i, a.values[i], b.values[i])
		}
	}
}

// entryCursor walks a treap in order. The next step is all of subtree, or else the last of waiting.
type entryCursor struct {
	subtree *entry
	waiting []*entry
}

func (c *entryCursor) descend() { c.waiting, c.subtree = append(c.waiting, c.subtree), c.subtree.left }

func (c *entryCursor) peek() *entry {
	if len(c.waiting) == 0 {
		return nil
	}
	return c.waiting[len(c.waiting)-1]
}

func (c *entryCursor) advance() { c.subtree, c.waiting = c.peek().right, c.waiting[:len(c.waiting)-1] }

// diffEntries visits the names that lead to different ids, with the entry that
// b has for each, or nil. It skips the subtrees that both share.
func diffEntries(a, b *entry, visit func(name string, now *entry)) {
	x, y := entryCursor{subtree: a}, entryCursor{subtree: b}
	for {
		switch {
		case x.subtree == y.subtree:
			x.subtree, y.subtree = nil, nil
		case y.subtree == nil || x.subtree != nil && x.subtree.priority >= y.subtree.priority:
			x.descend()
			continue
		default:
			y.descend()
			continue
		}
		switch was, now := x.peek(), y.peek(); {
		case was == nil && now == nil:
			return
		case now == nil || was != nil && was.name < now.name:
			visit(was.name, nil)
			x.advance()
		case was == nil || now.name < was.name:
			visit(now.name, now)
			y.advance()
		default:
			if was.id != now.id {
				visit(now.name, now)
			}
			x.advance()
			y.advance()
		}
	}
}
