package session

import (
	"context"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/store"
)

// Branch is where a fork of the session's sandbox got to.
type Branch struct {
	State *whelk.Snapshot
	Note  string
}

// SaveBranches adds a few children to the head in one commit, and returns their
// ids. The one at index keep becomes the head. With -1 the state stays as it is.
func (s *Session) SaveBranches(ctx context.Context, branches []Branch, keep int) (ids []int, err error) {
	base, err := s.Save(ctx, "")
	if err != nil {
		return nil, err
	}
	next, objects := s.record, map[store.Hash][]byte{}
	for _, branch := range branches {
		hash, err := branch.State.Save(s.live.saved, func(hash store.Hash, object []byte) { objects[hash] = object })
		if err != nil {
			return nil, s.unsaved(err)
		}
		next = next.added(hash, branch.Note)
		ids = append(ids, next.head)
		next.head = next.find(next.head).Parent
	}
	if keep >= 0 {
		next.head = ids[keep]
	} else if next.head != base.ID { // it has expired to make room
		next = next.added(base.hash, base.Note)
	}
	return ids, s.commit(ctx, next, objects)
}
