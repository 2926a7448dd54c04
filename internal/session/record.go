package session

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/snapshot"
	"github.com/whelk-sh/whelk/internal/store"
)

const (
	maxUnlabelled = 50 // older ones expire
	maxLabels     = 200
	maxNote       = 60
	logEntrySize  = 100 // roughly, in bytes
	sweepEvery    = 1024

	recordMagic = "whelk session\n"
)

// Snapshot is an entry of a session's log.
type Snapshot struct {
	// ID counts from 1. Parent is the nearest ancestor that has not expired, or 0.
	ID, Parent int
	Time       time.Time
	Label      string
	// Note is the start of the script that led here, on one line.
	Note string

	hash store.Hash
}

// record is all that a store keeps of a session besides objects. Its log is never changed in place.
type record struct {
	root         string
	head, lastID int
	log          []Snapshot // by ID
	// The bytes that the last sweep kept, and those written since.
	kept, written uint64
}

func (r record) info(name string) Info { return Info{Name: name, Root: r.root, Head: r.find(r.head)} }

func (r record) index(id int) (int, bool) {
	return slices.BinarySearchFunc(r.log, id, func(s Snapshot, id int) int { return cmp.Compare(s.ID, id) })
}

// find returns the zero snapshot for an id that is not in the log.
func (r record) find(id int) Snapshot {
	if i, ok := r.index(id); ok {
		return r.log[i]
	}
	return Snapshot{}
}

// resolve finds a snapshot by its number or label, and the head by "".
func (r record) resolve(ref string) (Snapshot, error) {
	for _, s := range r.log {
		if ref == "" && s.ID == r.head || ref != "" && (ref == s.Label || ref == strconv.Itoa(s.ID)) {
			return s, nil
		}
	}
	return Snapshot{}, fmt.Errorf("snapshot %.80q: %w", ref, ErrNotFound)
}

// added returns the record with a new head.
func (r record) added(hash store.Hash, note string) record {
	note = strings.TrimSpace(note)
	note = strings.Join(strings.Fields(strings.ToValidUTF8(note[:min(len(note), maxNote)], "")), " ")
	r.lastID++
	r.log = append(slices.Clip(r.log), Snapshot{ID: r.lastID, Parent: r.head, Time: time.Now().UTC(), Note: note, hash: hash})
	r.head = r.lastID
	for len(r.log)-r.labels() > maxUnlabelled {
		oldest := slices.IndexFunc(r.log, func(s Snapshot) bool { return s.Label == "" })
		expired := r.log[oldest]
		r.log = slices.Delete(r.log, oldest, oldest+1)
		for i := range r.log {
			if r.log[i].Parent == expired.ID {
				r.log[i].Parent = expired.Parent
			}
		}
	}
	return r
}

func (r record) labels() (count int) {
	for _, s := range r.log {
		if s.Label != "" {
			count++
		}
	}
	return count
}

// labelled returns the record in which the head, and nothing else, has the label.
func (r record) labelled(label string) (record, error) {
	if (store.Key{Name: label}).Check() != nil || strings.Trim(label, "0123456789") == "" {
		return r, fmt.Errorf("%w %.80q: want up to 64 letters, digits and ._- that are not a number", ErrLabel, label)
	}
	if head := r.find(r.head); head.Label != "" && head.Label != label {
		r = r.added(head.hash, "") // so that both labels hold
	}
	r.log = slices.Clone(r.log)
	for i, s := range r.log {
		if s.ID == r.head {
			r.log[i].Label = label
		} else if s.Label == label {
			r.log[i].Label = ""
		}
	}
	if r.labels() > maxLabels {
		return r, fmt.Errorf("%w %q: a session has at most %d labels; use one again", ErrLabel, label, maxLabels)
	}
	return r, nil
}

func (r record) encode() []byte {
	e := snapshot.Begin(recordMagic)
	e.String(r.root)
	e.Uint(uint64(r.head), uint64(r.lastID), r.kept, r.written, uint64(len(r.log)))
	for _, s := range r.log {
		e.Uint(uint64(s.ID), uint64(s.Parent))
		e.Time(s.Time)
		e.String(s.Label, s.Note)
		e.Hash(s.hash)
	}
	return e.Seal()
}

func decodeRecord(data []byte) (r record, err error) {
	d, err := snapshot.Unseal(recordMagic, data)
	if err != nil {
		return r, err
	}
	r = record{root: d.String(), head: d.Count(), lastID: d.Count(), kept: d.Uint(), written: d.Uint()}
	previous := 0
	for range d.List() {
		s := Snapshot{ID: d.Count(), Parent: d.Count(), Time: d.Time(), Label: d.String(), Note: d.String(), hash: d.Hash()}
		d.Require(previous < s.ID && s.ID <= r.lastID)
		r.log, previous = append(r.log, s), s.ID
	}
	_, ok := r.index(r.head)
	d.Require(ok)
	return r, d.End()
}
