package value

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// AllocText counts a string of n bytes that is about to be made.
func (h *Heap) AllocText(n int) {
	if n > h.maxBytes {
		h.Exceed(budget.StringSize)
	}
	h.Alloc(textSize(n))
}

// Copy returns a string with a copy of s, which is valid UTF-8. Parts of
// strings are always copied, so that none pins the whole.
func (h *Heap) Copy(s string) Value {
	h.AllocText(len(s))
	return String(strings.Clone(s))
}

// String returns a string with a copy of s, in which each broken UTF-8
// sequence has become U+FFFD.
func (h *Heap) String(s string) Value {
	if utf8.ValidString(s) {
		return h.Copy(s)
	}
	b := h.Builder(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			size = brokenLength(s)
		}
		b.AddRune(r)
		s = s[size:]
	}
	return b.Value()
}

// brokenLength returns how many bytes jq takes for the broken sequence that starts s.
func brokenLength(s string) int {
	length := 1
	switch lead := s[0]; {
	case lead < 0xC2 || lead > 0xF4:
	case lead < 0xE0:
		length = 2
	case lead < 0xF0:
		length = 3
	default:
		length = 4
	}
	if length > len(s) {
		return len(s)
	}
	for i := 1; i < length; i++ {
		if utf8.RuneStart(s[i]) {
			return i
		}
	}
	return length
}

// Join returns the strings one after another. Appending again and again to the
// latest result takes linear time.
func (h *Heap) Join(parts ...Value) Value {
	first, length := parts[0].Text(), 0
	for _, part := range parts {
		length += len(part.Text())
	}
	if len(first) < 256 {
		h.AllocText(length)
		return String(tool.String(appendTexts(make([]byte, 0, length), parts)))
	}
	h.Within(budget.StringSize, length)
	for i, tail := range h.tails {
		if len(tail) == len(first) && unsafe.SliceData(tail) == unsafe.StringData(first) {
			h.tails[i] = appendTexts(Grow(h, tail, length-len(first)), parts[1:])
			return String(tool.String(h.tails[i]))
		}
	}
	h.nextTail = (h.nextTail + 1) % len(h.tails)
	h.tails[h.nextTail] = appendTexts(Grow(h, []byte(nil), length), parts)
	return String(tool.String(h.tails[h.nextTail]))
}

func appendTexts(out []byte, parts []Value) []byte {
	for _, part := range parts {
		out = append(out, part.Text()...)
	}
	return out
}

// Builder makes a string piece by piece.
type Builder struct {
	heap  *Heap
	bytes []byte
}

// Builder returns a builder with room for n bytes.
func (h *Heap) Builder(n int) Builder {
	h.Alloc(n)
	return Builder{h, make([]byte, 0, n)}
}

// Add appends s.
func (b *Builder) Add(s string) { b.bytes = append(Grow(b.heap, b.bytes, len(s)), s...) }

// AddByte appends c.
func (b *Builder) AddByte(c byte) { b.bytes = append(Grow(b.heap, b.bytes, 1), c) }

// AddRune appends r.
func (b *Builder) AddRune(r rune) { b.bytes = utf8.AppendRune(Grow(b.heap, b.bytes, utf8.UTFMax), r) }

// Write implements [io.Writer]. It unwinds on a breach.
func (b *Builder) Write(p []byte) (int, error) {
	b.Add(tool.String(p))
	return len(p), nil
}

// Text returns what was appended.
func (b *Builder) Text() string { return tool.String(b.bytes) }

// Value returns what was appended, which must be valid UTF-8.
func (b *Builder) Value() Value {
	if cap(b.bytes) > 2*len(b.bytes)+32 {
		return b.heap.Copy(b.Text())
	}
	b.heap.Within(budget.StringSize, len(b.bytes))
	return String(b.Text())
}
