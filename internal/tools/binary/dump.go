package binary

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// joined reads files one after the other, and reports those that it cannot read.
type joined struct {
	call    *tool.Call
	names   []string
	current *tool.Input
	left    int64 // bytes that may still be read
	opened  bool  // whether any file was
}

func join(c *tool.Call, names []string) *joined {
	return &joined{call: c, names: names, left: math.MaxInt64}
}

// ready opens the next file if need be, and reports whether there is one.
func (j *joined) ready() bool {
	for j.current == nil && len(j.names) > 0 && !j.call.Stopped() {
		var err error
		if j.current, err = j.call.Open(j.names[0]); err != nil {
			j.finish(err)
		}
	}
	j.opened = j.opened || j.current != nil
	return j.current != nil
}

func (j *joined) finish(err error) {
	if err != nil && !j.call.Stopped() {
		j.call.Failf("%s: %v", tool.QuoteIfNeeded(j.names[0]), err)
	}
	if j.current != nil {
		j.current.Close()
	}
	j.current, j.names = nil, j.names[1:]
}

func (j *joined) Read(b []byte) (int, error) {
	for j.left > 0 && j.ready() {
		if n, _ := j.current.Read(b[:min(int64(len(b)), j.left)]); n > 0 {
			j.left -= int64(n)
			return n, nil
		}
		j.finish(j.current.Err())
	}
	return 0, io.EOF
}

// skip passes up to n bytes, and returns how many there were.
func (j *joined) skip(n int64) (skipped int64) {
	for skipped < n && j.ready() {
		file := j.current.File()
		info, _ := file.Stat() // a file without a size is read instead
		if at, err := file.Seek(0, io.SeekCurrent); err != nil || info.Size <= at || info.IsDir() {
			count, _ := io.CopyN(io.Discard, j.current, n-skipped)
			skipped += count
		} else {
			to, _ := file.Seek(min(n-skipped, info.Size-at), io.SeekCurrent) // it has just worked
			skipped += to - at
		}
		if skipped < n {
			j.finish(j.current.Err())
		}
	}
	return skipped
}

// eachBlock calls show for each block of the input, the last of which may be
// short, and returns the address of the end. With squeeze, repeats become "*".
// Past its length, a block has zeros up to size.
func eachBlock(c *tool.Call, source io.Reader, address int64, size int, squeeze bool, show func(address int64, block []byte)) int64 {
	c.Must(size)
	in, previous := c.WrapInput(source), make([]byte, size)
	for first, starred := true, false; c.Stdout.Err() == nil; first = false {
		block := in.Take(len(in.Peek(size)))
		switch {
		case len(block) == 0:
			return address
		case squeeze && !first && bytes.Equal(block, previous):
			if !starred {
				c.Stdout.WriteString("*\n")
			}
			starred = true
		default:
			clear(previous[copy(previous, block):])
			show(address, previous[:len(block)])
			starred = false
		}
		address += int64(len(block))
	}
	return address
}

// parseOffset reads a count of bytes in C's notation, with a size suffix.
func parseOffset(text string) (int64, error) {
	base, digits := 10, "0123456789"
	if text = strings.TrimPrefix(text, "+"); len(text) > 2 && strings.EqualFold(text[:2], "0x") {
		base, digits, text = 16, "0123456789abcdefABCDEF", text[2:]
	} else if strings.HasPrefix(text, "0") {
		base = 8
	}
	suffix := strings.TrimLeft(text, digits)
	n, err := strconv.ParseInt(text[:len(text)-len(suffix)], base, 64)
	if err != nil {
		return 0, err
	}
	return tool.ParseSize(strconv.FormatInt(n, 10) + suffix)
}

// littleEndian returns the unsigned integer in up to 8 bytes.
func littleEndian(b []byte) (n uint64) {
	for i, digit := range b {
		n |= uint64(digit) << (8 * i)
	}
	return n
}

func signExtend(n uint64, size int) int64 { return int64(n) << (64 - 8*size) >> (64 - 8*size) }

func isPrintable(b byte) bool { return b-' ' < 0x7f-' ' }

func appendPrintable(dst, block []byte) []byte {
	const dots = "................................"
	const shown = dots + ascii + "." + dots + dots + dots + dots
	dst = append(dst, block...)
	text := dst[len(dst)-len(block):]
	for i, b := range text {
		text[i] = shown[b]
	}
	return dst
}

// ascii lists the printable characters, so that one can be had as a string.
const ascii = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

// appendEscaped appends a byte as itself, as a C escape or in octal.
func appendEscaped(dst []byte, b byte) []byte {
	switch {
	case isPrintable(b):
		return append(dst, b)
	case b == 0:
		return append(dst, `\0`...)
	case b-'\a' < 7:
		return append(dst, '\\', "abtnvfr"[b-'\a'])
	}
	return append(dst, '0'+b>>6, '0'+b>>3&7, '0'+b&7)
}

// characterName returns an ASCII character, or its name if it is not visible.
func characterName(b byte) string {
	const names = "nulsohstxetxeotenqackbel bs ht nl vt ff cr so sidledc1dc2dc3dc4naksynetbcan emsubesc fs gs rs us sp"
	switch {
	case b <= ' ':
		return strings.TrimPrefix(names[3*b:3*b+3], " ")
	case b == 0x7f:
		return "del"
	}
	return ascii[b-' ' : b-' '+1]
}
