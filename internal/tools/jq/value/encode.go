package value

import (
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
)

// Palette holds the SGR parameters for each kind from null on, and then for keys.
type Palette [8]string

const keyColor = KindObject + 1

// Encoder writes JSON. Its zero value writes it compactly.
type Encoder struct {
	Pretty   bool
	Indent   string
	SortKeys bool
	ASCII    bool
	Colors   *Palette

	heap   *Heap
	out    io.Writer
	buffer []byte
	// limit is how many bytes gather before they are written.
	limit int
	err   error
}

// Encode writes v to out in pieces of a bounded size.
func (e *Encoder) Encode(h *Heap, out io.Writer, v Value) error {
	e.heap, e.out, e.limit, e.err = h, out, tool.BlockSize/2, nil
	e.value(v, 0)
	e.flush()
	return e.err
}

// JSON returns v as a string of compact JSON.
func (h *Heap) JSON(v Value) Value {
	text := h.Builder(0)
	e := Encoder{heap: h, out: &text, limit: tool.BlockSize / 2, buffer: make([]byte, 0, 64)}
	if e.value(v, 0); text.Text() == "" {
		return h.Copy(tool.String(e.buffer))
	}
	e.flush()
	return text.Value()
}

// prefix is a writer that refuses more after its first piece.
type prefix struct{ text string }

func (p *prefix) Write(b []byte) (int, error) {
	p.text = string(b)
	return 0, errors.ErrUnsupported
}

// Brief returns v as JSON of at most n bytes, for a message.
func (h *Heap) Brief(v Value, n int) string {
	var start prefix
	e := Encoder{heap: h, out: &start, limit: n + 1}
	e.value(v, 0)
	if e.flush(); len(start.text) <= n {
		return start.text
	}
	ending := "..." + [...]string{KindString: `"`, KindArray: "]", KindObject: "}"}[v.Kind()]
	cut := n - len(ending)
	for !utf8.RuneStart(start.text[cut]) {
		cut--
	}
	return start.text[:cut] + ending
}

func (e *Encoder) flush() {
	if e.err == nil {
		_, e.err = e.out.Write(e.buffer)
	}
	e.buffer = e.buffer[:0]
	e.heap.Check()
}

func (e *Encoder) put(s string) { e.buffer = append(e.buffer, s...) }

func (e *Encoder) color(kind Kind) {
	if e.Colors != nil {
		e.buffer = append(append(append(e.buffer, "\x1b["...), e.Colors[kind-KindNull]...), 'm')
	}
}

func (e *Encoder) reset() {
	if e.Colors != nil {
		e.put("\x1b[0m")
	}
}

func (e *Encoder) punctuate(kind Kind, mark byte) {
	e.color(kind)
	e.buffer = append(e.buffer, mark)
	e.reset()
}

func (e *Encoder) newline(depth int) {
	if !e.Pretty {
		return
	}
	e.buffer = append(e.buffer, '\n')
	for range depth {
		e.put(e.Indent)
	}
	if len(e.buffer) >= e.limit {
		e.flush()
	}
}

func (e *Encoder) value(v Value, depth int) {
	kind := v.Kind()
	if depth > MaxDepth {
		e.put("<skipped: too deep>")
		return
	}
	if kind >= KindArray && v.Len() > 0 {
		e.container(v, depth)
		return
	}
	if v.IsFloat() && v.Float() != v.Float() {
		kind = KindNull
	}
	e.color(kind)
	switch {
	case v.IsFloat():
		e.buffer = appendFloat(e.buffer, v.Float())
	case kind == KindString:
		e.string(v.Text())
	case kind == KindNumber:
		e.long(v.Text())
	default:
		e.put([...]string{KindNull: "null", KindFalse: "false", KindTrue: "true", KindArray: "[]", KindObject: "{}"}[kind])
	}
	e.reset()
}

func (e *Encoder) container(v Value, depth int) {
	kind, brackets := v.Kind(), "[]"
	var order []int
	if kind == KindObject {
		if brackets = "{}"; e.SortKeys {
			order = v.SortedPositions(make([]int, 0, small))
		}
	}
	e.punctuate(kind, brackets[0])
	items := v.Items()
	for i := 0; i < len(items) && e.err == nil; i++ {
		if i > 0 {
			e.punctuate(kind, ',')
		}
		e.newline(depth + 1)
		position := i
		if order != nil {
			position = order[i]
		}
		if kind == KindObject {
			e.color(keyColor)
			e.string(v.Key(position))
			e.reset()
			if e.punctuate(kind, ':'); e.Pretty {
				e.buffer = append(e.buffer, ' ')
			}
		}
		if e.value(items[position], depth+1); len(e.buffer) >= e.limit {
			e.flush()
		}
	}
	e.newline(depth)
	e.punctuate(kind, brackets[1])
}

// long is put for text of any length.
func (e *Encoder) long(s string) {
	for len(s) > e.limit && e.err == nil {
		e.put(s[:e.limit])
		e.flush()
		s = s[e.limit:]
	}
	if e.err == nil {
		e.put(s)
	}
}

func (e *Encoder) string(s string) {
	e.buffer = append(e.buffer, '"')
	for e.err == nil {
		n := plainLength(s)
		for !e.ASCII && n < len(s) && s[n] >= utf8.RuneSelf {
			n += 1 + plainLength(s[n+1:])
		}
		if e.long(s[:n]); n == len(s) {
			break
		}
		r, size := utf8.DecodeRuneInString(s[n:])
		if e.escape(r); len(e.buffer) >= e.limit {
			e.flush()
		}
		s = s[n+size:]
	}
	e.buffer = append(e.buffer, '"')
}

func (e *Encoder) escape(r rune) {
	const hex = "0123456789abcdef"
	switch {
	case r == '"' || r == '\\':
		e.buffer = append(e.buffer, '\\', byte(r))
	case r >= '\b' && r <= '\r' && r != '\v':
		e.buffer = append(e.buffer, '\\', "btnvfr"[r-'\b'])
	case r > 0xFFFF:
		high, low := utf16.EncodeRune(r)
		e.escape(high)
		e.escape(low)
	default:
		e.buffer = append(e.buffer, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
}
