package diff

import (
	"bytes"

	"github.com/whelk-sh/whelk/internal/linediff"
)

const blanks = " \t\v\f\r"

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// ignoring is the differences between lines that do not count.
type ignoring struct {
	letterCase, tabs                  bool
	trailingSpace, spaceAmount, space bool
	blankLines                        bool
	tabSize                           int
}

func (ig *ignoring) apply(flag string) {
	switch flag {
	case "ignore-case":
		ig.letterCase = true
	case "ignore-tab-expansion":
		ig.tabs = true
	case "ignore-trailing-space":
		ig.trailingSpace = true
	case "ignore-space-change":
		ig.trailingSpace, ig.spaceAmount = true, true
	case "ignore-all-space":
		ig.trailingSpace, ig.space = true, true
	case "ignore-blank-lines":
		ig.blankLines = true
	}
}

func (ig *ignoring) altersLines() bool { return ig.letterCase || ig.tabs || ig.trailingSpace }

// key appends the form in which a line is compared.
func (d *differ) key(dst, line []byte) []byte {
	if d.trailingSpace {
		line = bytes.TrimRight(line, blanks+"\n")
	}
	room := len(line)
	if d.tabs {
		room += bytes.Count(line, []byte{'\t'}) * d.tabSize
	}
	if room > cap(dst) {
		d.Must(room)
		defer d.Release(room)
		dst = make([]byte, 0, room)
	}
	for i, c := range line {
		switch {
		case c > ' ':
			if d.letterCase && 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
		case !isBlank(c):
		case d.space, d.spaceAmount && isBlank(line[i+1]):
			continue
		case d.spaceAmount:
			c = ' '
		case d.tabs && c == '\t':
			for c = ' '; (len(dst)+1)%d.tabSize != 0; {
				dst = append(dst, c)
			}
		}
		dst = append(dst, c)
	}
	return dst
}

// ignorable reports whether -B and -I excuse every line of a change.
func (r *report) ignorable(change linediff.Change) bool {
	if !r.blankLines && r.ignoreLines == nil {
		return false
	}
	for side, span := range change {
		for i := span.Start; i < span.End; i++ {
			line := chomp(r.texts[side].Line(i))
			blank := len(line) == 0 || r.trailingSpace && len(bytes.TrimLeft(line, blanks)) == 0
			if !(r.blankLines && blank) && (r.ignoreLines == nil || !r.ignoreLines.Match(line)) {
				return false
			}
		}
	}
	return true
}
