package text

import (
	"bytes"
	"cmp"
	"errors"
	"math"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
	"github.com/whelk-sh/whelk/vfs"
)

var tacSpec = tool.Spec{
	Name: "tac", Usage: "[OPTION]... [FILE]...", Summary: "Write each file with its last line first.", Run: tac,
	Flags: `-b, --before  the separator starts a record, and does not end it
-r, --regex  the separator is a regular expression
-s, --separator=TEXT  records end with TEXT, not with a newline`,
}

// reverser finds separators from the end.
type reverser struct {
	separator []byte
	pattern   *regex.Regexp
	before    bool
}

func tac(c *tool.Call) (err error) {
	separator := c.Value("separator", "\n")
	r := reverser{separator: tool.Bytes(cmp.Or(separator, "\x00")), before: c.Has("before")}
	if c.Has("regex") {
		if separator == "" {
			return errors.New("separator cannot be empty")
		}
		if r.pattern, err = regex.Compile(&c.Account, separator, regex.Options{Syntax: regex.Emacs, Multiline: true, Bytes: !c.UTF8()}); err != nil {
			return err
		}
	}
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err != nil {
			c.Failf("failed to open %s for reading: %v", tool.Quote(name), err)
			continue
		}
		if err := r.reverse(c, in); err != nil {
			c.Check()
			if errors.Is(err, vfs.EISDIR) {
				err = vfs.EINVAL // what seeking to the end of a directory leads to
			}
			c.Failf("%s: read error: %v", tool.QuoteIfNeeded(displayName(name)), err)
		}
		in.Close()
	}
	return nil
}

// reverse reads a regular file backwards, a block at a time, and anything else whole.
func (r *reverser) reverse(c *tool.Call, in *tool.Input) (err error) {
	var buffer []byte
	defer func() { c.Release(cap(buffer)) }()
	offset, unread, stored := storedRange(in)
	if !stored || r.pattern != nil {
		if buffer, err = in.ReadAll(); err != nil {
			return err
		}
		unread = offset
	}
	// data is what has been read and not written; separators must end by limit.
	data, limit := buffer, len(buffer)
	for c.Stdout.Err() == nil {
		start, end := r.findLast(data[:limit])
		if start >= 0 {
			if r.before {
				end = start
			}
			c.Stdout.Put(data[end:])
			data, limit = data[:end], start
			continue
		}
		if unread == offset {
			break
		}
		n, held := int(min(int64(max(len(data), tool.BlockSize)), unread-offset)), len(data)
		buffer = budget.Grow(&c.Account, buffer[:held], n)[:held+n]
		copy(buffer[n:], buffer[:held])
		unread -= int64(n)
		if got, err := in.File().Stored().ReadAt(buffer[:n], unread); got < n {
			return cmp.Or(errors.Unwrap(err), error(vfs.EIO))
		}
		data, limit = buffer, limit+n
	}
	c.Stdout.Put(data)
	skipBytes(in, math.MaxInt64)
	return nil
}

// findLast returns the separator that starts last, or a negative start.
func (r *reverser) findLast(data []byte) (start, end int) {
	switch {
	case r.pattern != nil:
		return r.matchLast(data)
	case len(r.separator) == 1:
		start = scan.LastIndex(data, r.separator[0])
	default:
		start = bytes.LastIndex(data, r.separator)
	}
	return start, start + len(r.separator)
}

// matchLast steps back in doubling strides until there is a match, and then
// halves the gap to the place from which there is none.
func (r *reverser) matchLast(data []byte) (start, end int) {
	start = -1
	for none, stride := len(data), 1; start+1 < none; stride *= 2 {
		from := max(none-stride, 0)
		if start >= 0 {
			from = (start + 1 + none) / 2
		}
		if s, e := r.pattern.Find(data, from); s >= 0 && s < len(data) {
			start, end = s, e
		} else {
			none = from
		}
	}
	return start, end
}
