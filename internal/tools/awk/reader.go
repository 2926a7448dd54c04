package awk

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// reader cuts a file into records. It never writes a byte of a block twice, so
// records and fields are views of the blocks.
type reader struct {
	in      *tool.Input
	block   []byte
	pending string // the end of block that is not yet a record
	ended   bool
	ahead   *readAhead
}

func (r *reader) size() int {
	if r == nil {
		return 0
	}
	if r.ahead != nil {
		return cap(r.block) + aheadSize
	}
	return cap(r.block)
}

// kept returns what the next block starts with: the pending text, and a byte of context.
func (r *reader) kept() []byte { return r.block[max(len(r.block)-len(r.pending)-1, 0):] }

// fill adds to the pending text, and reports whether there was more.
func (m *machine) fill(r *reader) bool {
	if r.ended {
		return false
	}
	if len(r.block) == cap(r.block) {
		if m.takeReadAhead(r) {
			m.startReadAhead(r)
			return true
		}
		m.nextBlock(r)
	}
	n, err := r.in.Read(r.block[len(r.block):min(cap(r.block), len(r.block)+16*tool.BlockSize)])
	m.c.Check()
	start := len(r.block) - len(r.pending)
	r.block = r.block[:len(r.block)+n]
	r.pending = tool.String(r.block[start:])
	if r.ended = err != nil; len(r.block) == cap(r.block) && len(r.block) == tool.BlockSize {
		m.startReadAhead(r)
	}
	return n > 0
}

// nextBlock moves to a new block. Blocks start small, since most inputs are.
func (m *machine) nextBlock(r *reader) {
	m.c.Within(budget.StringSize, len(r.pending))
	kept := r.kept()
	size := max(min(max(8*cap(r.block), 512), tool.BlockSize), len(kept)+len(kept)/2)
	m.heap.Alloc(size)
	r.block = append(make([]byte, 0, size), kept...)
}

// read returns the next record and sets RT.
func (m *machine) read(r *reader) (record string, ok bool) {
	var start, end int
	switch separator := m.recordSeparator; {
	case m.csv:
		start, end = m.findCSVEnd(r)
	case len(separator) == 1:
		start = m.findByte(r, 0, separator[0])
		end = start + 1
	case separator == "":
		start, end = m.findParagraphEnd(r)
		m.main.sieve.Forget()
	default:
		start, end = m.findSeparator(r)
	}
	if start < 0 {
		start, end = len(r.pending), len(r.pending)
	}
	if end == 0 {
		return "", false
	}
	if m.terminator != nil {
		*m.terminator = text(r.pending[start:end])
	}
	record, r.pending = r.pending[:start], r.pending[end:]
	if r == m.main.reader {
		m.main.sieve.Advance(end)
	}
	return record, true
}

func (m *machine) findByte(r *reader, from int, b byte) int {
	for {
		if i := strings.IndexByte(r.pending[from:], b); i >= 0 {
			return from + i
		}
		if from = len(r.pending); !m.fill(r) {
			return -1
		}
	}
}

// findCSVEnd finds a line end outside quotes.
func (m *machine) findCSVEnd(r *reader) (start, end int) {
	for quotes := 0; ; {
		if start = m.findByte(r, end, '\n'); start < 0 {
			return -1, -1
		}
		quotes += strings.Count(r.pending[end:start], `"`)
		if end = start + 1; quotes%2 == 0 {
			return len(strings.TrimSuffix(r.pending[:start], "\r")), end
		}
	}
}

func (m *machine) findParagraphEnd(r *reader) (start, end int) {
	for r.pending = strings.TrimLeft(r.pending, "\n"); r.pending == "" && m.fill(r); {
		r.pending = strings.TrimLeft(r.pending, "\n")
	}
	for {
		if start = m.findByte(r, end, '\n'); start < 0 {
			return -1, -1
		}
		for end = start; (end < len(r.pending) || m.fill(r)) && r.pending[end] == '\n'; {
			end++
		}
		if end > start+1 || end == len(r.pending) {
			return start, end
		}
	}
}

// findSeparator finds a match of RS that more input is unlikely to lengthen.
func (m *machine) findSeparator(r *reader) (start, end int) {
	const margin = 64
	re := m.regex(m.recordSeparator)
	for {
		// A byte of context keeps ^ from matching except at the start of the file.
		read := len(r.block) - len(r.pending)
		from := min(read, 1)
		start, end = m.findNonEmpty(re, tool.String(r.block[read-from:]), from)
		start, end = start-from, end-from
		rest := len(r.pending) - end
		if r.ended || start >= 0 && (rest > margin || rest > 0 && len(r.block) < cap(r.block)) {
			return start, end
		}
		// Doubling keeps the repeated searches of one long record linear.
		for goal := 2 * len(r.pending); m.fill(r) && len(r.pending) < goal && goal > 4096; {
		}
	}
}
