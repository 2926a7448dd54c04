package grep

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
)

// putJSONData prints bytes as rg does: as text if they are UTF-8, or else in base64.
func (w *rgWorker) putJSONData(b []byte) {
	if !utf8.Valid(b) {
		w.out.putString(`{"bytes":"`)
		for len(b) > 0 {
			n := min(len(b), 3<<10)
			w.scratch = base64.StdEncoding.AppendEncode(w.scratch[:0], b[:n])
			w.out.put(w.scratch)
			b = b[n:]
		}
		w.out.putString(`"}`)
		return
	}
	w.out.putString(`{"text":"`)
	plain := 0
	for i, c := range b {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		w.out.put(b[plain:i])
		if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			w.out.put([]byte{'\\', `"\bfnrt`[short]})
		} else {
			w.putf(`\u%04x`, c)
		}
		plain = i + 1
	}
	w.out.put(b[plain:])
	w.out.putString(`"}`)
}

func (w *rgWorker) putf(format string, args ...any) {
	w.scratch = fmt.Appendf(w.scratch[:0], format, args...)
	w.out.put(w.scratch)
}

func (w *rgWorker) putJSONHead(kind string) {
	w.out.putString(`{"type":"`)
	w.out.putString(kind)
	w.out.putString(`","data":{"path":`)
	w.putJSONData(tool.Bytes(w.name))
}

// putJSONNumber prints a member after another, null if n is negative.
func (w *rgWorker) putJSONNumber(key string, n int64) {
	w.out.putString(`,"`)
	w.out.putString(key)
	if w.out.putString(`":`); n < 0 {
		w.out.putString("null")
	} else {
		w.out.put(w.digits.format(n, 0))
	}
}

func (w *rgWorker) putJSONLine(l *line) {
	if !w.begun {
		w.begun = true
		w.putJSONHead("begin")
		w.out.putString("}}\n")
	}
	if l.selected {
		w.putJSONHead("match")
	} else {
		w.putJSONHead("context")
	}
	w.out.putString(`,"lines":`)
	w.putJSONData(l.text)
	number := l.number
	if !w.numbered {
		number = -1
	}
	w.putJSONNumber("line_number", number)
	w.putJSONNumber("absolute_offset", l.offset)
	w.out.putString(`,"submatches":[`)
	for i, match := range w.spans {
		if i > 0 {
			w.out.putByte(',')
		}
		w.out.putString(`{"match":`)
		w.putJSONData(l.text[match.start:match.end])
		w.putJSONNumber("start", int64(match.start))
		w.putJSONNumber("end", int64(match.end))
		w.out.putByte('}')
	}
	w.out.putString("]}}\n")
}

func (w *rgWorker) putJSONEnd() {
	t := &w.file
	w.putJSONHead("end")
	w.putJSONNumber("binary_offset", w.nulAt)
	w.putf(`,"stats":{"elapsed":{"secs":%d,"nanos":%d,"human":"%.6fs"},"searches":1,"searches_with_match":%d,`+
		`"bytes_searched":%d,"bytes_printed":%d,"matched_lines":%d,"matches":%d}}}`+"\n",
		t.elapsed/time.Second, t.elapsed%time.Second, t.elapsed.Seconds(), t.withMatch, t.bytesSearched, t.bytesPrinted, t.lines, t.matches)
}

// appendSummary writes the last message, whose keys rg sorts.
func appendSummary(b []byte, t *totals, elapsed time.Duration) []byte {
	duration := func(d time.Duration) string {
		return fmt.Sprintf(`{"human":"%.6fs","nanos":%d,"secs":%d}`, d.Seconds(), d%time.Second, d/time.Second)
	}
	return fmt.Appendf(b, `{"data":{"elapsed_total":%s,"stats":{"bytes_printed":%d,"bytes_searched":%d,"elapsed":%s,`+
		`"matched_lines":%d,"matches":%d,"searches":%d,"searches_with_match":%d}},"type":"summary"}`+"\n",
		duration(elapsed), t.bytesPrinted, t.bytesSearched, duration(t.elapsed), t.lines, t.matches, t.searches, t.withMatch)
}
