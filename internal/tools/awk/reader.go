package awk

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// reader cuts a file into records. It copies each block into a string once,
// and records and fields are views of that.
type reader struct {
	in      *tool.Input
	block   value
	pending string // the end of block that is not yet a record
	ended   bool
}

func (m *machine) newReader(in *tool.Input) *reader {
	in.Detached = !m.stdout.File().IsTerminal() // as with stdio, only a terminal sees output before a wait
	return &reader{in: in}
}

func (r *reader) size() int {
	if r == nil {
		return 0
	}
	return len(r.block.raw())
}

// fill adds to the pending text, and reports whether there was more.
func (m *machine) fill(r *reader) bool {
	if r.ended {
		return false
	}
	chunk := r.in.Chunk()
	m.c.Check()
	if r.ended = len(chunk) == 0; r.ended {
		return false
	}
	switch size := len(r.pending) + len(chunk); {
	case r.pending == "":
		m.heap.Alloc(size)
		r.block = text(string(chunk))
	case len(r.pending) < tool.BlockSize:
		m.heap.Alloc(size)
		r.block = text(r.pending + tool.String(chunk))
	default:
		if len(r.pending) < r.size() {
			r.block = text(r.pending)
		}
		var space []byte
		r.block, space = m.extend(r.block, size)
		copy(space, chunk)
	}
	r.pending = r.block.raw()
	return true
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
		// What is already read stays as context, so that ^ matches only at the start of the file.
		from := min(r.size()-len(r.pending), 1)
		start, end = m.findNonEmpty(re, r.block.raw()[r.size()-len(r.pending)-from:], from)
		start, end = start-from, end-from
		rest := len(r.pending) - end
		if r.ended || start >= 0 && (rest > margin || rest > 0 && r.size() < tool.BlockSize/2) {
			return start, end
		}
		// Doubling keeps the repeated searches of one long record linear.
		for goal := 2 * len(r.pending); m.fill(r) && len(r.pending) < goal && goal > tool.BlockSize; {
		}
	}
}
