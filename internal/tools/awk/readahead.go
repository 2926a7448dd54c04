package awk

import (
	"io"

	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	aheadSize = 256 << 10
	// aheadMargin is room before a block for the end of the previous one.
	aheadMargin = 8 << 10
)

// readAhead fills the next block of a large file on another core. It leaves
// the file's offset alone, so a block that goes unused loses nothing.
type readAhead struct {
	wait  func() error
	block []byte // a margin, and then what was read
}

func (m *machine) startReadAhead(r *reader) {
	file := r.in.File().Stored()
	if file == nil || r == m.stdin {
		return
	}
	offset, err := file.Seek(0, io.SeekCurrent)
	if info, _ := file.Stat(); err != nil || info.Size-offset < aheadSize {
		return
	}
	m.heap.Alloc(aheadSize)
	ahead, open := &readAhead{}, r.in.File().Dup()
	ahead.wait = m.c.Go(func() error {
		defer open.Close()
		ahead.block = make([]byte, aheadSize)
		_, err := file.ReadAt(ahead.block[aheadMargin:], offset)
		return err
	})
	r.ahead = ahead
}

// takeReadAhead moves to the block that was read ahead, and reports whether it could.
func (m *machine) takeReadAhead(r *reader) bool {
	ahead, kept := r.ahead, r.kept()
	if r.ahead = nil; ahead == nil || ahead.wait() != nil || len(kept) > aheadMargin {
		return false
	}
	if _, err := r.in.File().Seek(aheadSize-aheadMargin, io.SeekCurrent); err != nil {
		return false
	}
	r.block = ahead.block[aheadMargin-len(kept):]
	r.pending = tool.String(r.block[copy(r.block, kept)-len(r.pending):])
	return true
}
