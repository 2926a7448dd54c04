package jq

import (
	"errors"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// reader gives the inputs. As in jq, the files are one stream, so a value or a
// line may start in one and end in the next.
type reader struct {
	*job
	decoder *value.Decoder // nil under --raw-input
	file    *tool.Input
	name    value.Value // of the current file
	// lines counts the raw lines of this file, or the decoder's lines before it.
	lines      int
	all        value.Value // what is being slurped
	ended      bool
	unreadable bool // some file was
}

// Position implements [eval.Inputs].
func (r *reader) Position() (name value.Value, line int) {
	if r.decoder != nil {
		return r.name, r.decoder.Lines() - r.lines
	}
	return r.name.Or(value.Null()), r.lines
}

// Next implements [eval.Inputs].
func (r *reader) Next() (value.Value, error) {
	switch {
	case r.rawInput:
		return r.text(), nil
	case !r.slurp:
		return r.value()
	case r.ended:
		return value.Value{}, nil
	case !r.all.Present():
		r.all = r.heap.NewArray(0)
	}
	for {
		v, err := r.value()
		switch {
		case err != nil:
			return v, err
		case !v.Present():
			v, r.all = r.all, v
			return v, nil
		}
		r.heap.Push(r.all, v)
	}
}

// read returns the next piece of input, or nothing at the end of the last file.
func (r *reader) read(piece func(*tool.Input) []byte) string {
	for r.file != nil || r.openNext() {
		if data := piece(r.file); len(data) > 0 {
			return tool.String(data)
		}
		if r.Check(); r.file.Err() != nil {
			r.unreadable = true
			r.warnf("error: %v", r.file.Err())
		}
		r.file.Close()
		r.file = nil
	}
	r.ended = true
	return ""
}

func (r *reader) openNext() bool {
	for len(r.files) > 0 && r.file == nil {
		name := r.files[0]
		r.files = r.files[1:]
		var err error
		if r.file, err = r.Open(name); err != nil {
			r.Check()
			r.unreadable = true
			r.warnf("error: Could not open file %s: %v", name, err)
		} else {
			r.file.Detached = true // jq holds its output back while it waits, unless --unbuffered
		}
		if r.name, r.lines = r.heap.String(name), 0; name == "-" {
			r.name = value.String("<stdin>")
		}
		if r.decoder != nil {
			r.lines = r.decoder.Lines()
		}
	}
	return r.file != nil
}

func (r *reader) value() (value.Value, error) {
	if r.decoder == nil {
		r.decoder = r.heap.NewDecoder()
		r.decoder.Seq, r.decoder.Stream = r.seq, r.stream || r.streamErrors
	}
	for {
		v, err := r.decoder.Next()
		if fault, ok := errors.AsType[*value.SyntaxError](err); ok && r.streamErrors {
			return r.heap.Array(r.heap.String(fault.Message), fault.Path), nil
		}
		if v.Present() || err != nil || r.ended {
			return v, err
		}
		piece := r.read((*tool.Input).Chunk)
		r.decoder.Feed(piece, r.ended)
	}
}

func nextLine(in *tool.Input) []byte {
	in.Scan()
	return in.Line()
}

// text returns the next line, or under --slurp all of them.
func (r *reader) text() value.Value {
	if r.ended {
		return value.Value{}
	}
	text := r.heap.Builder(0)
	for line := r.read(nextLine); line != ""; line = r.read(nextLine) {
		content, whole := line[:len(line)-1], line[len(line)-1] == '\n'
		if whole {
			r.lines++
		}
		switch {
		case r.slurp || !whole:
			text.Add(line)
		case text.Text() == "":
			return r.heap.String(content)
		default:
			return r.heap.String(text.Text() + content)
		}
	}
	if text.Text() == "" && !r.slurp {
		return value.Value{}
	}
	return r.heap.String(text.Text())
}
