package find

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/tool"
)

// itemReader cuts the input of xargs into arguments.
type itemReader struct {
	c          *tool.Call
	in         *tool.Input
	delimited  bool // by one byte, with no quoting
	delimiter  byte
	wholeLines bool   // blanks do not end an item
	last       string // the item that ends the input, or ""
	room       int    // for an item and its NUL

	chunk       []byte
	item        []byte
	warnedOfNul bool
}

var errLineTooLong = errors.New("argument line too long")

func parseDelimiter(text string) (byte, error) {
	if len(text) == 1 {
		return text[0], nil
	}
	if !strings.HasPrefix(text, `\`) {
		return 0, fmt.Errorf(`Invalid input delimiter specification %s: the delimiter must be either a single character or an escape sequence starting with \.`, text)
	}
	decoded, size, _ := escape.DecodeOne(nil, text, escape.PrintfFormat, false)
	if size != len(text) || len(decoded) != 1 {
		return 0, fmt.Errorf("Invalid escape sequence %s in input delimiter specification.", text)
	}
	return decoded[0], nil
}

// next returns an item and whether it was the last of its line, or [io.EOF].
func (r *itemReader) next() (item string, endsLine bool, err error) {
	if r.item = r.item[:0]; r.delimited {
		endsLine, err = true, r.readDelimited()
	} else if endsLine, err = r.readQuoted(); err == nil && r.last != "" && string(r.item) == r.last {
		err = io.EOF
	}
	text, _, hasNul := bytes.Cut(r.item, []byte{0})
	if hasNul && !r.warnedOfNul && !r.delimited {
		r.warnedOfNul = true
		r.c.Warnf("WARNING: a NUL character occurred in the input.  It cannot be passed through in the argument list.  Did you mean to use the --null option?")
	}
	return string(text), endsLine, err
}

// more makes sure of a chunk, and reports whether there is one.
func (r *itemReader) more() bool {
	if len(r.chunk) == 0 {
		r.chunk = r.in.Chunk()
	}
	return len(r.chunk) > 0
}

// atEnd returns the error for the end of the input, which also ends an item.
func (r *itemReader) atEnd() error {
	if len(r.item) == 0 {
		return cmp.Or(r.in.Err(), io.EOF)
	}
	return r.in.Err()
}

func (r *itemReader) readDelimited() error {
	for r.more() {
		part, rest, found := bytes.Cut(r.chunk, []byte{r.delimiter})
		if r.item, r.chunk = append(r.item, part...), rest; len(r.item) >= r.room {
			return errLineTooLong
		}
		if found {
			return nil
		}
	}
	return r.atEnd()
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

func (r *itemReader) readQuoted() (endsLine bool, err error) {
	var quote, previous byte // the quote may be a backslash
	for started := false; r.more(); r.chunk = r.chunk[1:] {
		b := r.chunk[0]
		if !started && (b == ' ' || b >= '\t' && b <= '\r') {
			continue
		}
		switch started = true; {
		case quote == '\\':
			r.item, quote = append(r.item, b), 0
		case quote != 0 && b == '\n':
			return false, unmatched(quote)
		case quote != 0 && b == quote:
			quote = 0
		case quote != 0:
			r.item = append(r.item, b)
		case b == '\n', isBlank(b) && !r.wholeLines:
			// A line that ends in a blank goes on in the next.
			r.chunk = r.chunk[1:]
			return b == '\n' && !isBlank(previous), nil
		case b == '\\', b == '\'', b == '"':
			quote = b
		default:
			r.item = append(r.item, b)
		}
		if previous = b; len(r.item) >= r.room {
			return false, errLineTooLong
		}
	}
	if quote != 0 && quote != '\\' && len(r.item) > 0 {
		return false, unmatched(quote)
	}
	return true, r.atEnd()
}

func unmatched(quote byte) error {
	kind := "single"
	if quote == '"' {
		kind = "double"
	}
	return fmt.Errorf("unmatched %s quote; by default quotes are special to xargs unless you use the -0 option", kind)
}
