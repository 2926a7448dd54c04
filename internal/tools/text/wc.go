package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/namelist"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
	"github.com/whelk-sh/whelk/internal/width"
)

var wcSpec = tool.Spec{
	Name: "wc", Usage: "[OPTION]... [FILE]...", Summary: "Count lines, words and bytes.", Run: wc,
	Flags: `-c, --bytes  count bytes
-m, --chars  count characters
-l, --lines  count newlines
-w, --words  count words
-L, --max-line-length  measure the widest line
--files0-from=FILE  take the names from FILE, each ended by NUL`,
}

// The counts, in the order that they are written.
const (
	lineCount = iota
	wordCount
	charCount
	byteCount
	widestLine
	numCounts
)

type counts [numCounts]int64

type counter struct {
	counts
	wanted [numCounts]bool
	utf8   bool
	inWord uint64 // 0 or 1
	column int64
}

func wc(c *tool.Call) error {
	wanted := [numCounts]bool{c.Has("lines"), c.Has("words"), c.Has("chars"), c.Has("bytes"), c.Has("max-line-length")}
	if wanted == [numCounts]bool{} {
		wanted = [numCounts]bool{lineCount: true, wordCount: true, byteCount: true}
	}
	names, named, columns := c.Files(), len(c.Args) > 0, 1
	list, listed := c.Lookup("files0-from")
	known := true
	if listed {
		var err error
		if names, known, err = namelist.Read(c, list); err != nil {
			return err
		}
	}
	if known {
		columns = countColumns(c, names, wanted)
	}
	var total counts
	for i, name := range names {
		if name == "" {
			if listed {
				c.Failf("%s:%d: invalid zero-length file name", tool.QuoteIfNeeded(list), i+1)
			} else {
				c.Failf("invalid zero-length file name")
			}
			continue
		}
		in, err := c.Open(name)
		if err != nil {
			c.Failf("%v", fileError(name, err))
			continue
		}
		n := counter{wanted: wanted, utf8: c.UTF8()}
		n.read(in)
		c.Check()
		label := name
		if !named && !listed {
			name, label = "standard input", ""
		}
		if err := in.Err(); err != nil {
			c.Failf("%v", fileError(name, err))
		}
		in.Close()
		n.counts.write(c.Stdout, wanted, columns, label)
		for i := range widestLine {
			total[i] += n.counts[i]
		}
		total[widestLine] = max(total[widestLine], n.counts[widestLine])
	}
	if len(names) > 1 {
		total.write(c.Stdout, wanted, columns, "total")
	}
	return nil
}

// countColumns returns a width that the sizes of the files would fit.
func countColumns(c *tool.Call, names []string, wanted [numCounts]bool) int {
	kinds := 0
	for _, on := range wanted {
		if on {
			kinds++
		}
	}
	if len(names) == 1 && kinds == 1 {
		return 1
	}
	columns, total := 1, int64(0)
	for _, name := range names {
		c.Check()
		info, err := c.FD(0).Stat()
		if name != "-" {
			info, err = c.Stat(name)
		}
		if err == nil && info.Mode.IsRegular() {
			total += info.Size
		} else if err == nil {
			columns = 7
		}
	}
	return max(columns, len(strconv.FormatInt(total, 10)))
}

func (n *counts) write(out *tool.Writer, wanted [numCounts]bool, columns int, label string) {
	first := true
	for i, on := range wanted {
		if on {
			if !first {
				out.PutByte(' ')
			}
			putNumber(out, n[i], columns)
			first = false
		}
	}
	if bytes.IndexByte(tool.Bytes(label), '\n') >= 0 {
		label = tool.Quote(label)
	}
	if label != "" {
		out.Put(fmt.Append(out.Spare(), " ", label))
	}
	out.PutByte('\n')
}

func (n *counter) read(in *tool.Input) {
	if n.wanted == [numCounts]bool{byteCount: true} {
		n.counts[byteCount] = skipBytes(in, math.MaxInt64)
	}
	for more := true; more; {
		more = in.Fill()
		chunk := in.Buffered()
		if n.wanted[wordCount] || n.wanted[charCount] || n.wanted[widestLine] {
			chunk = chunk[:n.scan(chunk, more)]
		}
		if n.wanted[lineCount] {
			n.counts[lineCount] += int64(bytes.Count(chunk, []byte{'\n'}))
		}
		n.counts[byteCount] += int64(len(in.Take(len(chunk))))
	}
	n.endLine()
}

// scan counts words, characters and columns. It returns how much it used,
// which leaves out a character that more input may complete.
func (n *counter) scan(data []byte, more bool) int {
	for i := 0; i < len(data); {
		i += n.scanPlain(data[i:])
		for end := min(i+8, len(data)); i < end; {
			r, size := rune(data[i]), 1
			if r >= utf8.RuneSelf && !n.utf8 {
				r = unicode.MaxASCII // a character that is not printable
			} else if r >= utf8.RuneSelf {
				if more && !utf8.FullRune(data[i:]) {
					return i
				}
				if r, size = utf8.DecodeRune(data[i:]); size == 1 {
					i++
					continue
				}
			}
			n.add(r)
			i += size
		}
	}
	return len(data)
}

// scanPlain takes eight bytes at a time while they are printable ASCII, or
// white space if columns do not matter.
func (n *counter) scanPlain(data []byte) int {
	tabsAndBreaks := uint64(scan.HighBits)
	if n.wanted[widestLine] {
		tabsAndBreaks = 0
	}
	i, words, inWord := 0, 0, n.inWord<<7
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i : i+8])
		printable := (word + (0x80-' ')*scan.EachByte) &^ (word + scan.EachByte)
		controlSpace := (word + (0x80-'\t')*scan.EachByte) &^ (word + (0x7F-'\r')*scan.EachByte)
		if (printable|controlSpace&tabsAndBreaks)&^word&scan.HighBits != scan.HighBits {
			break
		}
		graphic := (word + (0x7F-' ')*scan.EachByte) & scan.HighBits
		words += bits.OnesCount64(graphic &^ (graphic<<8 | inWord))
		inWord = graphic >> 56
	}
	n.counts[wordCount] += int64(words)
	n.counts[charCount] += int64(i)
	n.column += int64(i)
	n.inWord = inWord >> 7
	return i
}

// add counts a character. One that cannot be printed neither starts nor ends a word.
func (n *counter) add(r rune) {
	n.counts[charCount]++
	switch r {
	case '\n', '\r', '\f':
		n.endLine()
	case '\t':
		n.column += 8 - n.column%8
	case '\v':
	default:
		columns := width.Rune(r)
		if columns < 0 || r == 0 {
			return
		}
		n.column += int64(columns)
		if !separatesWords(r) {
			n.counts[wordCount] += int64(1 - n.inWord)
			n.inWord = 1
			return
		}
	}
	n.inWord = 0
}

// separatesWords reports whether a printable character is a space, breaking or not.
func separatesWords(r rune) bool {
	const firstWideSpace, lastWideSpace, wordJoiner = 0x1680, 0x3000, 0x2060
	if r < firstWideSpace || r > lastWideSpace {
		return r == ' ' || r == '\u00A0'
	}
	return unicode.IsSpace(r) || r == wordJoiner
}

func (n *counter) endLine() {
	n.counts[widestLine], n.column = max(n.counts[widestLine], n.column), 0
}
