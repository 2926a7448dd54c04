package value

import (
	"errors"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// RecordSeparator starts each text of a JSON sequence.
const RecordSeparator = 0x1E

// Decoder reads JSON texts from pieces of input, with jq's messages for faults.
// It does not recurse. Make it a root of its heap while it is in use.
type Decoder struct {
	// Seq reads application/json-seq, in which a fault spoils only its own text.
	Seq bool
	// Stream gives [path, leaf] and [path] events in place of whole values.
	Stream bool

	heap *Heap
	tree

	data    string // the current piece
	at      int
	final   bool // no piece follows
	skipped int  // of a byte order mark; all of it once there can be none
	line    int  // newlines passed
	lineAt  int  // where in data the line starts; negative if in an earlier piece

	partial  []byte // a token that began in an earlier piece
	inString bool   // partial is the inside of a string
	escaped  bool   // and ends in a backslash
	synced   bool   // under Seq, a separator has been seen since the last fault
	ready    Value  // a result to return
	lastSeen byte   // under Stream, the last token
}

// SyntaxError is a fault in JSON input.
type SyntaxError struct {
	Message string
	// Path is where in the text the fault is, under [Decoder.Stream].
	Path Value
}

func (e *SyntaxError) Error() string { return e.Message }

// NewDecoder returns a decoder without input.
func (h *Heap) NewDecoder() *Decoder { return &Decoder{heap: h} }

// Mark implements [Root].
func (d *Decoder) Mark(c *Census) {
	c.Bytes += cap(d.partial)
	c.Add(d.ready)
	d.mark(c)
}

// Feed supplies the next piece, once the last is used up. It must not change
// until then. The final piece may be empty.
func (d *Decoder) Feed(piece string, final bool) {
	const byteOrderMark = "\xEF\xBB\xBF"
	for ; d.skipped < len(byteOrderMark) && piece != ""; d.skipped++ {
		if piece[0] == byteOrderMark[d.skipped] {
			piece = piece[1:]
		} else {
			d.skipped = len(byteOrderMark)
		}
	}
	d.lineAt -= len(d.data)
	d.data, d.at, d.final = piece, 0, final
}

// Lines counts the newlines so far. As jq reads whole lines, that includes the
// one which ends the current line.
func (d *Decoder) Lines() int {
	const lineBuffer = 4096
	if d.at > d.lineAt && strings.Contains(d.data[d.at:min(len(d.data), d.at+lineBuffer)], "\n") {
		return d.line + 1
	}
	return d.line
}

// Next returns the next value. It is absent if the piece is used up.
func (d *Decoder) Next() (Value, error) {
	fault := d.scan()
	where := ""
	if fault == "" && !d.ready.Present() && d.final {
		fault, where = d.finish(), " at EOF"
	}
	if fault == "" {
		v := d.ready
		d.ready = Value{}
		return v, nil
	}
	err := &SyntaxError{Message: fmt.Sprintf("%s%s at line %d, column %d", fault, where, d.line+1, d.at-d.lineAt)}
	if d.Stream {
		err.Path = d.heap.Array(d.items...)
	}
	switch {
	case !d.Seq:
		d.at = len(d.data)
	case where == "" && d.data[d.at-1] != RecordSeparator:
		err.Message += " (need RS to resync)"
	}
	d.tree, d.partial, d.inString, d.ready, d.lastSeen = tree{}, nil, false, Value{}, 0
	return Value{}, err
}

// scan reads tokens until there is a result or a fault, or the piece ends.
func (d *Decoder) scan() (fault string) {
	data := d.data
	switch {
	case d.Seq && !d.synced:
		skip := strings.IndexByte(data[d.at:], RecordSeparator)
		if d.synced = skip >= 0; !d.synced {
			skip = len(data) - d.at
		}
		d.pass(d.at + skip)
	case d.inString:
		fault = d.escapedString()
	case len(d.partial) > 0:
		fault = d.literal()
	}
	for fault == "" && d.at < len(data) && !d.ready.Present() {
		c := data[d.at]
		d.at++
		switch c {
		case '\n':
			d.line, d.lineAt = d.line+1, d.at
			for d.at < len(data) && data[d.at] == ' ' {
				d.at++
			}
		case ' ', '\t', '\r':
		case '"':
			end := d.at + plainLength(data[d.at:])
			if end == len(data) || data[end] != '"' {
				d.escaped = false
				fault = d.escapedString()
				break
			}
			text := data[d.at:end]
			if d.at = end + 1; d.awaitsKey() {
				fault = d.take(d.key(text))
			} else {
				fault = d.take(d.heap.Copy(text))
			}
		case '[', '{', ']', '}', ':', ',':
			if d.Stream {
				fault = d.streamToken(c)
			} else {
				fault = d.token(c)
			}
		default:
			if c == RecordSeparator && d.Seq {
				fault = d.separator()
			} else {
				d.at--
				fault = d.literal()
			}
		}
	}
	return fault
}

// pass moves on to end, over text that may hold newlines.
func (d *Decoder) pass(end int) {
	text := d.data[d.at:end]
	if n := strings.Count(text, "\n"); n > 0 {
		d.line, d.lineAt = d.line+n, d.at+strings.LastIndexByte(text, '\n')+1
	}
	d.at = end
}

// gather moves on to end and returns the token that ends there. If that is the
// end of the piece, it keeps the token for the next.
func (d *Decoder) gather(end int) (token string, whole bool) {
	token, whole = d.data[d.at:end], end < len(d.data)
	if len(d.partial) == 0 && whole {
		return token, true
	}
	d.partial = append(Grow(d.heap, d.partial, len(token)), token...)
	if token = tool.String(d.partial); whole {
		d.partial = nil
	}
	return token, whole
}

// escapedString reads on in a string that is not plain, or not all in this piece.
func (d *Decoder) escapedString() string {
	end := d.at
	for ; end < len(d.data); end++ {
		if !d.escaped {
			if end += plainLength(d.data[end:]); end == len(d.data) || d.data[end] == '"' {
				break
			}
		}
		if d.Seq && d.data[end] == RecordSeparator {
			d.pass(end + 1)
			return "Truncated value"
		}
		d.escaped = !d.escaped && d.data[end] == '\\'
	}
	text, whole := d.gather(end)
	if d.pass(end); !whole {
		d.inString = true
		return ""
	}
	d.at, d.inString = end+1, false
	v, fault := d.heap.unescape(text)
	if fault != "" {
		return fault
	}
	return d.take(v)
}

var endsLiteral = [256]bool{
	' ': true, '\t': true, '\r': true, '\n': true, '"': true,
	'[': true, ']': true, '{': true, '}': true, ':': true, ',': true, RecordSeparator: true,
}

// literal reads a number or a keyword.
func (d *Decoder) literal() string {
	end := d.at
	for end < len(d.data) && (!endsLiteral[d.data[end]] || d.data[end] == RecordSeparator && !d.Seq) {
		end++
	}
	text, whole := d.gather(end)
	if d.at = end; !whole {
		return ""
	}
	fault := d.takeLiteral(text)
	if fault == "" && len(d.levels) > 0 {
		return ""
	}
	// jq notices the end of a literal only once it has read the next byte.
	switch c := d.data[end]; {
	case c == RecordSeparator && d.ready.IsNumber():
		fault = "Potentially truncated top-level numeric value"
	case c == RecordSeparator && fault != "":
		fault = "Truncated value"
	case fault != "" || c <= ' ':
	case strings.IndexByte("]}:,", c) >= 0:
		d.ready = Value{}
		return ""
	default:
		return ""
	}
	d.pass(end + 1)
	return fault
}

func (d *Decoder) takeLiteral(text string) string {
	switch c := text[0]; {
	case text == "true", text == "false":
		return d.take(Bool(c == 't'))
	case text == "null":
		return d.take(Null())
	case c == 't', c == 'f', strings.HasPrefix(text, "nu"):
		return "Invalid literal"
	case c == '\'':
		return `Invalid string literal; expected ", but got '`
	}
	if v := d.heap.ParseNumber(text); v.Present() {
		return d.take(v)
	}
	return "Invalid numeric literal"
}

func (d *Decoder) separator() string {
	if len(d.levels) > 0 {
		return "Truncated value"
	}
	return ""
}

// finish deals with what is left at the end of the input.
func (d *Decoder) finish() (fault string) {
	d.final = false
	switch {
	case d.Seq && !d.synced:
		return "Unfinished abandoned text"
	case d.inString:
		return "Unfinished string"
	case len(d.partial) > 0:
		fault, d.partial = d.takeLiteral(tool.String(d.partial)), nil
	}
	switch {
	case fault == "" && len(d.levels) > 0:
		return "Unfinished JSON term"
	case d.Seq && d.ready.IsNumber():
		return "Potentially truncated top-level numeric value"
	}
	return fault
}

// Parse reads a text that holds exactly one value.
func (h *Heap) Parse(text string) (Value, error) {
	d := h.NewDecoder()
	h.AddRoot(d)
	defer h.DropRoot()
	d.Feed(text, true)
	v, err := d.Next()
	if err == nil && !v.Present() {
		err = errors.New("Expected JSON value")
	} else if err == nil {
		var extra Value
		if extra, err = d.Next(); extra.Present() {
			err = errors.New("Unexpected extra JSON values")
		}
	}
	if err != nil {
		h.AllocText(2 * len(text))
		return Value{}, fmt.Errorf("%w (while parsing '%s')", err, text)
	}
	return v, nil
}

// ParseAll reads a text with any number of values, into an array.
func (h *Heap) ParseAll(text string) (Value, error) {
	all, d := h.NewArray(0), h.NewDecoder()
	h.AddRoot(d)
	defer h.DropRoot()
	h.AddRoot(&all)
	defer h.DropRoot()
	for d.Feed(text, true); ; {
		v, err := d.Next()
		if !v.Present() {
			return all, err
		}
		h.Push(all, v)
	}
}
