package text

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

func isDigit(b byte) bool { return b-'0' < 10 }
func isBlank(b byte) bool { return b == ' ' || b == '\t' }
func isSpace(b byte) bool { return b == ' ' || b-'\t' < 5 }
func isPrint(b byte) bool { return b-' ' < 0x5F }

// isSeparator reports whether b lies between fields. A newline does under -z.
func isSeparator(b byte) bool { return isBlank(b) || b == '\n' }

func toUpper(b byte) byte {
	if b-'a' < 26 {
		return b - 'a' + 'A'
	}
	return b
}

// compareFolded is [bytes.Compare] that ignores the case of ASCII letters.
func compareFolded(a, b []byte) int {
	for i := range min(len(a), len(b)) {
		if x, y := toUpper(a[i]), toUpper(b[i]); x != y {
			return int(x) - int(y)
		}
	}
	return len(a) - len(b)
}

// repeat writes n copies of b, or stops when the writer fails.
func repeat(w *tool.Writer, b byte, n int) {
	if room := w.Spare(); n > 0 && n <= 8 && cap(room) >= 8 {
		w.Put(binary.LittleEndian.AppendUint64(room, scan.EachByte*uint64(b))[:n])
		return
	}
	for ; n > 0 && (n%4096 != 0 || w.Err() == nil); n-- {
		w.PutByte(b)
	}
}

// putNumber writes n at the right of that many columns.
func putNumber(w *tool.Writer, n int64, columns int) {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], n, 10)
	repeat(w, ' ', columns-len(digits))
	w.Put(append(w.Spare(), digits...))
}

// copyInput writes the rest of the input.
func copyInput(w *tool.Writer, in *tool.Input) {
	for w.Err() == nil {
		chunk := in.Chunk()
		if len(chunk) == 0 {
			return
		}
		w.Put(chunk)
	}
}

// cutLine splits a block behind its first line, and drops the delimiter.
func cutLine(block []byte, delimiter byte) (line, rest []byte) {
	if i := bytes.IndexByte(block, delimiter); i >= 0 {
		return block[:i], block[i+1:]
	}
	return block, nil
}

// skipField returns the end of the field at i: blanks, and then what is not blank.
func skipField(line []byte, i int) int {
	for i < len(line) && isSeparator(line[i]) {
		i++
	}
	for i < len(line) && !isSeparator(line[i]) {
		i++
	}
	return i
}
