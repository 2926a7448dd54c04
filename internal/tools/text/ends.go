package text

import (
	"bytes"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

// extent is an amount of lines or bytes at one end of an input.
type extent struct {
	count     int64
	inBytes   bool
	delimiter byte
	sign      byte // what the number started with, if anything
}

// parseExtent reads the -n, -c and -z of head and tail.
func parseExtent(c *tool.Call) (e extent, err error) {
	e = extent{count: 10, delimiter: lineEnd(c)}
	for _, option := range c.Options {
		if option.Name != "lines" && option.Name != "bytes" {
			continue
		}
		text := option.Value
		if e.inBytes, e.sign = option.Name == "bytes", 0; strings.HasPrefix(text, "+") {
			e.sign = '+'
		} else if strings.HasPrefix(text, "-") {
			e.sign, text = '-', text[1:]
		}
		if e.count, err = parseAmount(c, text, "invalid number of "+option.Name); err != nil {
			break
		}
	}
	return e, err
}

// takeFirst consumes the extent from the start of the input, and no more.
func (e extent) takeFirst(in *tool.Input, use func([]byte) error) error {
	for left := e.count; left > 0; {
		chunk := in.Chunk()
		size := len(chunk)
		switch {
		case size == 0:
			return nil
		case e.inBytes:
			size = int(min(int64(size), left))
			left -= int64(size)
		default:
			lines := int64(bytes.Count(chunk, []byte{e.delimiter}))
			if lines >= left {
				size = scan.IndexNth(chunk, e.delimiter, int(left)) + 1
			}
			left -= lines
		}
		in.Unread(len(chunk) - size)
		if err := use(chunk[:size]); err != nil {
			return err
		}
	}
	return nil
}

// leaveLast consumes all but the extent at the end, which stays buffered.
func (e extent) leaveLast(in *tool.Input, use func([]byte) error) error {
	for more := true; more; {
		// Waiting until the buffer has grown by a share keeps the searches linear.
		held := len(in.Buffered())
		for more && len(in.Buffered()) <= held+held/2 {
			more = in.Fill()
		}
		if err := use(in.Take(e.startOfLast(in.Buffered()))); err != nil {
			return err
		}
	}
	return nil
}

func (e extent) startOfLast(data []byte) int {
	if e.inBytes || e.count == 0 || len(data) == 0 {
		return int(max(int64(len(data))-e.count, 0))
	}
	start, _ := e.searchBack(data[:len(data)-1], e.count)
	return start
}

// searchBack returns the index behind the nth delimiter from the end, or else
// how many more there would have to be.
func (e extent) searchBack(data []byte, n int64) (start int, missing int64) {
	const stride = 4096
	for end := len(data); end > 0; end -= stride {
		from := max(end-stride, 0)
		found := int64(bytes.Count(data[from:end], []byte{e.delimiter}))
		if found >= n {
			return from + scan.IndexNth(data[from:end], e.delimiter, int(found-n)+1) + 1, 0
		}
		n -= found
	}
	return 0, n
}

// storedRange returns the offset and size of an input that is a regular file,
// and so can be read from its end. Nothing may be buffered.
func storedRange(in *tool.Input) (offset, size int64, ok bool) {
	f := in.File()
	if f.Stored() == nil || len(in.Buffered()) > 0 {
		return 0, 0, false
	}
	info, statErr := f.Stat()
	offset, seekErr := f.Seek(0, io.SeekCurrent)
	return offset, info.Size, statErr == nil && seekErr == nil && info.Mode.IsRegular() && offset < info.Size
}

// skipBytes moves a regular file forward by at most n bytes, and returns how many.
func skipBytes(in *tool.Input, n int64) int64 {
	offset, size, ok := storedRange(in)
	if !ok {
		return 0
	}
	n = min(n, size-offset)
	if _, err := in.File().Seek(n, io.SeekCurrent); err != nil {
		return 0
	}
	return n
}

// lengthBeforeLast returns how many bytes of a regular file lie before the
// extent at its end. It reports false if the input has to be read through.
func (e extent) lengthBeforeLast(c *tool.Call, in *tool.Input) (int64, bool) {
	offset, size, ok := storedRange(in)
	if !ok || size-offset <= tool.BlockSize {
		return 0, false
	}
	if e.inBytes || e.count == 0 {
		return max(size-offset-e.count, 0), true
	}
	c.Must(tool.BlockSize)
	defer c.Release(tool.BlockSize)
	var buffer []byte
	for end, missing := size-1, e.count; end > offset; {
		c.Check()
		if len(buffer) < tool.BlockSize {
			buffer = make([]byte, max(4*len(buffer), tool.BlockSize/16))
		}
		block := buffer[:min(int64(len(buffer)), end-offset)]
		end -= int64(len(block))
		if n, _ := in.File().Stored().ReadAt(block, end); n < len(block) {
			return 0, false
		}
		var start int
		if start, missing = e.searchBack(block, missing); missing == 0 {
			return end + int64(start) - offset, true
		}
	}
	return 0, true
}

// banners writes the headers between the files of head and tail.
type banners struct {
	out            *tool.Writer
	wanted, during bool
}

func newBanners(c *tool.Call) banners {
	last := c.Last("quiet", "verbose")
	return banners{out: c.Stdout, wanted: last == "verbose" || last == "" && len(c.Args) > 1}
}

func (b *banners) write(name string) {
	if b.wanted {
		if b.during {
			b.out.PutByte('\n')
		}
		b.out.WriteString("==> " + displayName(name) + " <==\n")
		b.during = true
	}
}

// writeTo adapts a writer to the functions above.
func writeTo(w *tool.Writer) func([]byte) error {
	return func(b []byte) error {
		w.Put(b)
		return w.Err()
	}
}

func discard([]byte) error { return nil }
