package sorting

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// entry is a line and the part of its key that is being sorted by.
type entry struct {
	// prefix is seven bytes of the key, and then how many there were, or
	// continues if there are more.
	prefix uint64
	line   ref
}

const (
	prefixBytes = 7
	continues   = prefixBytes + 1

	bytesPerLine = 2 * 16 // an entry and its place in the scratch space
	dropped      = ^ref(0)

	// A run this short is sorted by insertion.
	shortRun = 24
	// Fewer lines than this are not worth a second core.
	minShare = 4096
	// Reading keys again and again to get further into them is quadratic at
	// worst, so after this many readings lines are compared instead.
	maxReadings = 24
)

// sorter is a stable radix sort that starts at the first byte of the first key.
// Later bytes and keys are only looked at for lines that tie.
type sorter struct {
	*job
	lines            lines
	entries, scratch []entry
}

// task is a run of entries that agree up to an offset in a key.
type task struct {
	low, high   int
	key, offset int
	readings    int
	prefixed    bool // whether the entries hold the prefixes at that offset
}

type worker struct {
	*sorter
	encoder
	pending []task
	first   []byte
	compare func(a, b []byte) int
}

func (s *sorter) sort() error {
	n := s.lines.count
	s.entries = make([]entry, n)
	if n > shortRun {
		s.scratch = make([]entry, n)
	}
	workers := make([]worker, max(min(s.workers, n/minShare), 1))
	for i := range workers {
		workers[i] = worker{sorter: s, encoder: s.newEncoder()}
	}
	err := s.share(workers, len(s.lines.pages), func(_ *worker, page int) { s.lines.index(page, s.entries, s.delimiter) })
	if err != nil || n < 2 {
		return err
	}
	if len(workers) == 1 {
		workers[0].finish(task{high: n})
		return nil
	}
	// Divide the work until every piece is small, and then hand the pieces out.
	var pieces []task
	lead := &workers[0]
	for lead.push(task{high: n}); len(lead.pending) > 0 && err == nil; {
		switch t := lead.pop(); {
		case t.high-t.low <= n/len(workers)/3:
			pieces = budget.Append(&s.Account, pieces, t)
		case t.prefixed || t.readings > 0:
			lead.step(t)
		default:
			err = s.share(workers, (n+minShare-1)/minShare, func(w *worker, i int) {
				w.readPrefixes(task{low: i * minShare, high: min((i+1)*minShare, n)})
			})
			lead.push(task{high: n, readings: 1, prefixed: true})
		}
	}
	slices.SortFunc(pieces, func(a, b task) int { return (b.high - b.low) - (a.high - a.low) })
	return cmp.Or(err, s.share(workers, len(pieces), func(w *worker, i int) { w.finish(pieces[i]) }))
}

// share has the workers do count things, each taking the next when it is free.
func (s *sorter) share(workers []worker, count int, do func(w *worker, i int)) error {
	var next atomic.Int64
	work := func(w *worker) error {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			s.Check()
			do(w, i)
		}
		return nil
	}
	var waits []func() error
	for i := 1; i < min(len(workers), count); i++ {
		waits = append(waits, s.Go(func() error { return work(&workers[i]) }))
	}
	err := s.Guard(func() error { return work(&workers[0]) })
	for _, wait := range waits {
		err = cmp.Or(wait(), err)
	}
	return err
}

func (w *worker) push(t task) {
	if len(w.pending) == cap(w.pending) {
		w.pending = budget.Grow(w.account, w.pending, 1)
	}
	w.pending = append(w.pending, t)
}

func (w *worker) pop() task {
	t := w.pending[len(w.pending)-1]
	w.pending = w.pending[:len(w.pending)-1]
	return t
}

func (w *worker) finish(t task) {
	for w.step(t); len(w.pending) > 0; {
		w.step(w.pop())
	}
}

// step sorts a run a little further, and leaves what remains pending.
func (w *worker) step(t task) {
	w.Check()
	entries := w.entries[t.low:t.high]
	if !t.prefixed {
		if t.readings++; t.readings > maxReadings {
			w.sortByComparing(entries)
			return
		}
		if shared, identical := w.readPrefixes(t); identical {
			w.nextKey(t)
			return
		} else if shared > prefixBytes {
			t.offset += shared
			w.push(t)
			return
		}
		t.prefixed = true
	}
	if len(entries) <= shortRun {
		insertionSort(entries)
		w.pushTies(t)
		return
	}
	var differences uint64
	for i := range entries {
		differences |= entries[i].prefix ^ entries[0].prefix
	}
	if differences == 0 {
		w.pushTies(t)
		return
	}
	w.distribute(t, uint(max(bits.Len64(differences)-8, 0)))
}

// readPrefixes fills in a run's prefixes. It returns how many further bytes
// all the keys share, if that is more than a prefix, and whether that is all of them.
func (w *worker) readPrefixes(t task) (shared int, identical bool) {
	k := &w.job.keys[t.key]
	var invert uint64
	if k.reverse {
		invert = ^invert
	}
	plain := k.isWholeLine()
	entries := w.entries[t.low:t.high]
	var first []byte
	for i := range entries {
		if i%touchedAtOnce == 0 && t.readings > 1 {
			w.touch(entries[i:])
		}
		text := w.lines.at(entries[i].line)
		if !plain {
			w.Check()
			text = w.encode(k, text)
		}
		text = text[t.offset:]
		entries[i].prefix = prefixOf(text) ^ invert
		switch {
		case i == 0:
			if first = text; !plain {
				w.first = budget.Append(w.account, w.first[:0], text...)
				first = w.first
			}
			shared, identical = len(text), true
		case entries[i].prefix != entries[0].prefix:
			shared, identical = 0, false
		case shared > prefixBytes:
			shared = commonLength(first[:shared], text)
			identical = identical && shared == len(first) && shared == len(text)
		}
	}
	return shared, identical && (len(first) <= prefixBytes || shared == len(first))
}

const touchedAtOnce = 32

// touch reads from the next few lines and does nothing else, so that the
// processor waits for them all at once, not for each in turn.
//
//go:noinline
func (s *sorter) touch(entries []entry) (sum byte) {
	for _, e := range entries[:min(len(entries), touchedAtOnce)] {
		if e.line != dropped {
			line := s.lines.at(e.line)
			line = line[:len(line)+1]
			sum += line[0] + line[len(line)-1]
		}
	}
	return sum
}

func prefixOf(text []byte) uint64 {
	if len(text) >= continues {
		return binary.BigEndian.Uint64(text)&^0xFF | continues
	}
	if cap(text) >= 8 {
		return binary.BigEndian.Uint64(text[:8])&^(^uint64(0)>>(8*len(text))) | uint64(len(text))
	}
	var padded [8]byte
	padded[prefixBytes] = byte(copy(padded[:], text))
	return binary.BigEndian.Uint64(padded[:])
}

func commonLength(a, b []byte) int {
	i, n := 0, min(len(a), len(b))
	for i+8 <= n && binary.LittleEndian.Uint64(a[i:]) == binary.LittleEndian.Uint64(b[i:]) {
		i += 8
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].prefix > e.prefix; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}

// distribute sorts a run by the eight bits of its prefixes at shift.
func (w *worker) distribute(t task, shift uint) {
	entries, scratch := w.entries[t.low:t.high], w.scratch[t.low:t.high]
	shift &= 63
	var next [256]int
	for i := range entries {
		next[byte(entries[i].prefix>>shift)]++
	}
	start := 0
	for digit, count := range &next {
		if count > 1 {
			part := t
			part.low, part.high = t.low+start, t.low+start+count
			w.push(part)
		}
		next[digit] = start
		start += count
	}
	for _, e := range entries {
		place := &next[byte(e.prefix>>shift)]
		scratch[*place] = e
		*place++
	}
	copy(entries, scratch)
}

// pushTies finds the runs of equal prefixes in a sorted run.
func (w *worker) pushTies(t task) {
	entries, end := w.entries, t.high
	for t.prefixed = false; t.low < end; t.low = t.high {
		prefix := entries[t.low].prefix
		for t.high = t.low + 1; t.high < end && entries[t.high].prefix == prefix; {
			t.high++
		}
		switch length := byte(prefix); {
		case t.high-t.low == 1:
		case length == continues || length == ^byte(continues):
			further := t
			further.offset += prefixBytes
			w.push(further)
		default:
			w.nextKey(t)
		}
	}
}

// nextKey goes on with a run whose keys are equal.
func (w *worker) nextKey(t task) {
	if t.key, t.offset = t.key+1, 0; t.key < len(w.job.keys) {
		w.push(t)
	} else if w.unique {
		for i := t.low + 1; i < t.high; i++ {
			w.entries[i].line = dropped
		}
	}
}

func (w *worker) sortByComparing(entries []entry) {
	if w.compare == nil {
		w.compare = w.comparer()
	}
	compare := func(a, b entry) int { return w.compare(w.lines.at(a.line), w.lines.at(b.line)) }
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(compare(a, b), cmp.Compare(a.line, b.line)) })
	for i := len(entries) - 1; i > 0 && w.unique; i-- {
		if compare(entries[i-1], entries[i]) == 0 {
			entries[i].line = dropped
		}
	}
}

func (s *sorter) write(out *tool.Writer) {
	for i, e := range s.entries {
		if i%touchedAtOnce == 0 {
			if s.touch(s.entries[i:]); out.Err() != nil {
				return
			}
		}
		if e.line != dropped {
			line := s.lines.at(e.line)
			out.Put(line[:len(line)+1])
		}
	}
}
