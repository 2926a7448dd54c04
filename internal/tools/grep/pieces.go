package grep

import (
	"bytes"
	"io"
	"runtime"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

const (
	pieceSize = 256 << 10
	// pieceSlack is how far past its size a piece may go to end its last line.
	pieceSlack = 4 << 10
	minPieces  = 4
	maxScouts  = 4
	// maxCloned is the size of a pattern past which each scout would spend its
	// time on building the same automaton.
	maxCloned = 512 << 10
)

var pieceBuffers = sync.Pool{New: func() any { return new([pieceSize + pieceSlack]byte) }}

// relay searches the middle of a large file on several cores. Each scout reads
// a piece and finds its matching lines, and then waits its turn to hand them
// to the searcher, which so sees the file in order. The relay ends at the first
// piece that is out of the ordinary, and leaves the rest to the searcher.
type relay struct {
	s      *searcher
	file   *vfs.File
	origin int64 // where the first piece begins in the file
	pieces int64
	turns  []chan struct{}

	// Only the scout whose turn it is uses these.
	covered int64
	ended   bool
}

// relayFrom searches as much as it can from the start of what in has buffered,
// and reports whether in has been moved past that.
func (s *searcher) relayFrom(in *tool.Input) bool {
	r := relay{s: s, file: in.File().Stored()}
	scouts := min(runtime.GOMAXPROCS(0), maxScouts)
	if r.file == nil || scouts == 1 || s.before > 0 || s.re.Size() > maxCloned {
		return false
	}
	info, statErr := r.file.Stat()
	position, seekErr := r.file.Seek(0, io.SeekCurrent)
	r.origin = position - int64(len(in.Buffered()))
	r.pieces = (info.Size - r.origin - pieceSlack) / pieceSize
	memory := scouts * (pieceSize + pieceSlack)
	if statErr != nil || seekErr != nil || r.pieces < minPieces || s.c.Max(budget.Memory) < 16*memory || !s.c.TryCharge(memory) {
		return false
	}
	defer s.c.Release(memory)
	if err := r.run(scouts); err != nil {
		budget.Unwind(err)
	}
	if _, err := r.file.Seek(r.origin+r.covered, io.SeekStart); err != nil {
		budget.Unwind(err)
	}
	in.Take(len(in.Buffered()))
	return true
}

func (r *relay) run(count int) (err error) {
	s := r.s
	scouts := make([]searcher, count)
	for i := range scouts {
		scouts[i] = searcher{criteria: s.criteria, c: s.c, re: s.re.Clone(), silent: s.silent}
		r.turns = append(r.turns, make(chan struct{}, 1))
	}
	r.turns[0] <- struct{}{}
	var waits []func() error
	for i := range scouts {
		waits = append(waits, s.c.Go(func() error { return r.scout(&scouts[i], i) }))
	}
	for i, wait := range waits {
		if failure := wait(); failure != nil {
			err = failure
		}
		scouts[i].re.Release()
	}
	s.scouted = false
	return err
}

// scout takes every len(r.turns)th piece. Each turn that it is given it passes
// on, whatever happens, so no scout waits for ever.
func (r *relay) scout(scout *searcher, index int) (err error) {
	buffer := pieceBuffers.Get().(*[pieceSize + pieceSlack]byte)
	defer pieceBuffers.Put(buffer)
	for piece, ended := int64(index), false; !ended; piece += int64(len(r.turns)) {
		// The searcher meets a failure here again by itself.
		usable := piece < r.pieces && scout.c.Guard(func() error { return r.survey(scout, piece, buffer[:]) }) == nil
		<-r.turns[index]
		if r.ended = r.ended || !usable; !r.ended {
			err = scout.c.Guard(func() error { return r.deliver(scout) })
			r.ended = err != nil || r.s.done
		}
		ended = r.ended
		r.turns[(index+1)%len(r.turns)] <- struct{}{}
	}
	scout.c.Release(cap(scout.found) * spanSize)
	return err
}

// survey reads a piece into scout.block, and its matching lines into scout.found.
// A line belongs to the piece in which the line before it ends.
func (r *relay) survey(scout *searcher, piece int64, buffer []byte) error {
	if n, _ := r.file.ReadAt(buffer, r.origin+piece*pieceSize); n < len(buffer) {
		return io.ErrUnexpectedEOF
	}
	start, end := 0, bytes.IndexByte(buffer[pieceSize:], scout.terminator)
	if piece > 0 {
		start = bytes.IndexByte(buffer, scout.terminator) + 1
	}
	if end < 0 || scout.terminator != 0 && bytes.IndexByte(buffer, 0) >= 0 {
		return io.ErrShortBuffer // a very long line, or binary data
	}
	scout.block, scout.found = buffer[start:pieceSize+end+1], scout.found[:0]
	for pos := 0; pos < len(scout.block); {
		start, end := scout.nextMatch(pos)
		if pos == start && pos > 0 && scout.invert { // only the gaps matter
			scout.found[len(scout.found)-1].end, pos = end, end
			continue
		}
		if len(scout.found) == cap(scout.found) {
			scout.found = budget.Grow(&scout.c.Account, scout.found, 1024)
		}
		scout.found = append(scout.found, span{start, end})
		pos = end
	}
	return nil
}

func (r *relay) deliver(scout *searcher) error {
	s := r.s
	s.block, s.found, s.scouted = scout.block, scout.found, true
	s.searchBlock(0)
	s.advance(len(s.block))
	r.covered += int64(len(s.block))
	s.done = s.done || !s.sink.inspect(nil, s.base)
	return s.c.Err()
}
