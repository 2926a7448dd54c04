package diff

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

const cmpFlags = `-b, -c, --print-bytes, --print-chars  show the differing bytes as characters too
-i, --ignore-initial=SKIP  pass over SKIP bytes of each file, or SKIP1:SKIP2
-l, --verbose  list every difference, with its position and octal values
-n, --bytes=LIMIT  compare no more than LIMIT bytes
-s, --quiet, --silent  only set the status
-v, --version  show the version
`

// skipEqual consumes up to limit bytes that both inputs share, and shows them to seen.
func skipEqual(in [2]*tool.Input, limit int64, seen func([]byte)) (count int64) {
	for count < limit && len(in[0].Peek(1)) > 0 && len(in[1].Peek(1)) > 0 {
		x, y := in[0].Buffered(), in[1].Buffered()
		size := int(min(int64(len(x)), int64(len(y)), limit-count))
		n := 0
		for _, step := range [...]int{size, 256, 1} {
			for n+step <= size && bytes.Equal(x[n:n+step], y[n:n+step]) {
				n += step
			}
		}
		in[1].Take(n)
		if equal := in[0].Take(n); seen != nil && n > 0 {
			seen(equal)
		}
		if count += int64(n); n < size {
			break
		}
	}
	return count
}

type byteComparison struct {
	*tool.Call
	names [2]string
	skips [2]int64
	limit int64
	in    [2]*tool.Input
}

func compareBytes(c *tool.Call) error { return compareBytesOf(c, c.Open) }

func compareBytesOf(c *tool.Call, open opener) error {
	b := byteComparison{Call: c, names: [2]string{"-", "-"}, limit: math.MaxInt64}
	if err := b.readOptions(); err != nil {
		return err
	}
	for i, name := range b.names {
		var err error
		if b.in[i], err = open(name); err != nil && c.Has("quiet") {
			return tool.Exit(2)
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if b.in[0] == b.in[1] || b.names[0] == b.names[1] && b.skips[0] == b.skips[1] {
		return nil
	}
	for i, in := range b.in {
		skipInput(in, b.skips[i])
	}
	if c.Has("verbose") {
		return b.listAll()
	}
	return b.findFirst()
}

func (b *byteComparison) readOptions() error {
	if b.Has("verbose") && b.Has("quiet") {
		return usagef(b.Call, "options -l and -s are incompatible")
	}
	if err := checkOperands(b.Call, 1, 4); err != nil {
		return err
	}
	skip := func(i int, text, whole string) error {
		n, ok := parseByteCount(text)
		if b.skips[i] = max(b.skips[i], n); !ok {
			return usagef(b.Call, "invalid --ignore-initial value '%s'", whole)
		}
		return nil
	}
	for _, value := range b.Values("ignore-initial") {
		first, second, found := strings.Cut(value, ":")
		if !found {
			second = first
		}
		for i, text := range [...]string{first, second} {
			if err := skip(i, text, value); err != nil {
				return err
			}
		}
	}
	for i, text := range b.Args[copy(b.names[:], b.Args):] {
		if err := skip(i, text, text); err != nil {
			return err
		}
	}
	for _, value := range b.Values("bytes") {
		n, ok := parseByteCount(value)
		if b.limit = min(b.limit, n); !ok {
			return usagef(b.Call, "invalid --bytes value '%s'", value)
		}
	}
	return nil
}

// parseByteCount also takes C's octal and hexadecimal.
func parseByteCount(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n, n >= 0
	}
	n, err := tool.ParseSize(text)
	return n, err == nil || errors.Is(err, tool.ErrOverflow)
}

func skipInput(in *tool.Input, n int64) {
	if n > 0 && in.File().Stored() != nil {
		if _, err := in.File().Seek(n, io.SeekCurrent); err == nil {
			return
		}
	}
	for n > 0 && len(in.Peek(1)) > 0 {
		n -= int64(len(in.Take(int(min(n, int64(len(in.Buffered())))))))
	}
}

// next returns the bytes after the first count. If there are not two, short
// names the file that ended alone, if one did.
func (b *byteComparison) next(count int64) (pair [2]byte, short string, found bool, err error) {
	ended := 0
	for i, in := range b.in {
		if count == b.limit {
			return pair, "", false, nil
		} else if len(in.Peek(1)) > 0 {
			pair[i] = in.Take(1)[0]
		} else if in.Err() != nil {
			return pair, "", false, fmt.Errorf("%s: %w", b.names[i], in.Err())
		} else {
			short = b.names[i]
			ended++
		}
	}
	if ended == 2 {
		return pair, "", false, nil
	}
	b.Status = 1
	return pair, short, ended == 0, nil
}

func (b *byteComparison) findFirst() error {
	lines, atLineStart := 0, true
	var countLines func([]byte)
	if !b.Has("quiet") {
		countLines = func(equal []byte) {
			lines, atLineStart = lines+bytes.Count(equal, []byte{'\n'}), isComplete(equal)
		}
	}
	count := skipEqual(b.in, b.limit, countLines)
	switch pair, short, found, err := b.next(count); {
	case err != nil || b.Has("quiet"):
		return err
	case found && b.Has("print-bytes"):
		b.Stdout.Printf("%s %s differ: byte %d, line %d is %3o %s %3o %s\n", b.names[0], b.names[1],
			count+1, lines+1, pair[0], showByte(pair[0]), pair[1], showByte(pair[1]))
	case found:
		unit := "byte"
		if !b.UTF8() {
			unit = "char" // as POSIX words it
		}
		b.Stdout.Printf("%s %s differ: %s %d, line %d\n", b.names[0], b.names[1], unit, count+1, lines+1)
	case atLineStart:
		b.reportEnd(short, count, fmt.Sprint(", line ", lines))
	default:
		b.reportEnd(short, count, fmt.Sprint(", in line ", lines+1))
	}
	return nil
}

func (b *byteComparison) reportEnd(short string, count int64, where string) {
	if short != "" && count == 0 {
		b.Warnf("EOF on %s which is empty", short)
	} else if short != "" {
		b.Warnf("EOF on %s after byte %d%s", short, count, where)
	}
}

func (b *byteComparison) listAll() error {
	most := b.limit
	for i, in := range b.in {
		if info, err := in.File().Stat(); err == nil && info.Mode.IsRegular() {
			most = min(most, max(info.Size-b.skips[i], 0))
		}
	}
	width, asChars := len(strconv.FormatInt(most, 10)), b.Has("print-bytes")
	for count := int64(0); b.Stdout.Err() == nil; count++ {
		count += skipEqual(b.in, b.limit-count, nil)
		pair, short, found, err := b.next(count)
		if !found {
			b.reportEnd(short, count, "")
			return err
		}
		if asChars {
			b.Stdout.Printf("%*d %3o %-4s %3o %s\n", width, count+1, pair[0], showByte(pair[0]), pair[1], showByte(pair[1]))
			continue
		}
		line := appendPadded(b.Stdout.Spare(), count+1, 10, width)
		line = appendPadded(append(line, ' '), int64(pair[0]), 8, 3)
		line = appendPadded(append(line, ' '), int64(pair[1]), 8, 3)
		b.Stdout.Put(append(line, '\n'))
	}
	return b.Stdout.Err()
}

func appendPadded(dst []byte, n int64, base, width int) []byte {
	var scratch [20]byte
	digits := strconv.AppendInt(scratch[:0], n, base)
	for ; width > len(digits); width-- {
		dst = append(dst, ' ')
	}
	return append(dst, digits...)
}

func showByte(c byte) string {
	switch {
	case c >= 0x80:
		return "M-" + showByte(c-0x80)
	case c < ' ' || c == 0x7f:
		return "^" + string(rune(c^0x40))
	}
	return string(rune(c))
}
