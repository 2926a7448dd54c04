package text

import (
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var fmtSpec = tool.Spec{
	Name: "fmt", Usage: "[OPTION]... [FILE]...", Summary: "Fill paragraphs.", Run: fill,
	Rewrite: func(args []string) []string {
		if len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && isDigit(args[0][1]) {
			return slices.Concat([]string{"-w" + args[0][1:]}, args[1:])
		}
		return args
	},
	Flags: `-w, --width=WIDTH  keep lines within WIDTH columns (75)
-g, --goal=WIDTH  aim at this length (93% of the width)
-c, --crown-margin  keep the indentation of the first two lines
-t, --tagged-paragraph  indent the first line differently from the rest
-s, --split-only  break long lines, but join none
-u, --uniform-spacing  write one space between words and two between sentences
-p, --prefix=TEXT  fill only lines that start with TEXT, and keep it there`,
}

// filler reads the lines of paragraphs into words.
type filler struct {
	paragraph
	crown, tagged, splitOnly, uniform bool
	// The prefix as given: the spaces before it, and its length with those after it.
	prefixLead, prefixSpan int
}

// margin is the start of a line of input.
type margin struct {
	prefixAt, textAt int // columns
	text             []byte
	ended            bool // whether the line has a newline
}

func fill(c *tool.Call) (err error) {
	const widest, what = maxParagraphBytes / 2, "invalid width"
	limit, err := parseBounded(c, c.Value("width", "75"), 0, widest, what)
	goal := limit * 187 / 200
	if text, given := c.Lookup("goal"); given && err == nil {
		if goal, err = parseBounded(c, text, 0, limit, what); !c.Has("width") {
			limit = goal + 10
		}
	}
	if err != nil {
		return err
	}
	given := c.Value("prefix", "")
	prefix := strings.TrimLeft(given, " ")
	f := filler{
		paragraph: paragraph{out: c.Stdout, limit: int(limit), goal: int(goal), prefix: strings.TrimRight(prefix, " ")},
		crown:     c.Has("crown-margin"), tagged: c.Has("tagged-paragraph"), splitOnly: c.Has("split-only"), uniform: c.Has("uniform-spacing"),
		prefixLead: len(given) - len(prefix), prefixSpan: len(prefix),
	}
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err != nil {
			c.Failf("cannot open %s for reading: %v", tool.Quote(name), err)
			continue
		}
		if f.fillFile(in); in.Err() != nil {
			c.Failf("read error")
		}
		in.Close()
	}
	return nil
}

func (f *filler) fillFile(in *tool.Input) {
	f.tabs, f.otherIndent = false, 0
	for m, more := f.nextLine(in); more && f.out.Err() == nil; {
		if !f.isFillable(m) || m.prefixAt < f.prefixLead {
			f.copyLine(m)
			m, more = f.nextLine(in)
			continue
		}
		f.prefixIndent, f.firstIndent, f.lastLength = m.prefixAt, m.textAt, 0
		for first, joins := true, true; joins; first = false {
			f.readWords(m)
			m, more = f.nextLine(in)
			joins = more && f.isFillable(m) && m.prefixAt == f.prefixIndent
			if first {
				f.chooseIndent(joins, m.textAt)
			}
			joins = joins && !f.splitOnly && m.textAt == f.otherIndent && (f.crown || !f.tagged || m.textAt != f.firstIndent)
		}
		f.finish()
	}
}

func (f *filler) isFillable(m margin) bool {
	return len(m.text) > 0 && m.textAt >= m.prefixAt+f.prefixSpan
}

// chooseIndent sets the indentation of the lines after the first.
func (f *filler) chooseIndent(continues bool, second int) {
	const taggedIndent = 3
	switch {
	case f.splitOnly, !f.crown && !f.tagged, f.crown && !continues:
		f.otherIndent = f.firstIndent
	case continues && (f.crown || second != f.firstIndent):
		f.otherIndent = second
	case f.otherIndent != f.firstIndent: // as in the paragraph before
	case f.firstIndent == 0:
		f.otherIndent = taggedIndent
	default:
		f.otherIndent = 0
	}
}

func (f *filler) nextLine(in *tool.Input) (m margin, ok bool) {
	if !in.Scan() {
		return m, false
	}
	m.ended = len(in.Text()) < len(in.Line())
	m.text, m.textAt = f.skipBlanks(in.Text(), 0)
	if m.prefixAt = m.textAt; f.prefix == "" {
		m.prefixAt = min(m.textAt, f.prefixLead)
		return m, true
	}
	for i := range len(f.prefix) {
		if len(m.text) == 0 || m.text[0] != f.prefix[i] {
			return m, true
		}
		m.text, m.textAt = m.text[1:], m.textAt+1
	}
	m.text, m.textAt = f.skipBlanks(m.text, m.textAt)
	return m, true
}

func (f *filler) skipBlanks(text []byte, column int) ([]byte, int) {
	for ; len(text) > 0 && isBlank(text[0]); text = text[1:] {
		if column++; text[0] == '\t' {
			column, f.tabs = (column+7)/8*8, true
		}
	}
	return text, column
}

// copyLine writes a line that is not part of a paragraph.
func (f *filler) copyLine(m margin) {
	if f.column = 0; m.textAt > m.prefixAt || len(m.text) > 0 {
		f.padTo(m.prefixAt)
		f.put(tool.Bytes(f.prefix[:min(len(f.prefix), m.textAt-m.prefixAt)]))
		if len(m.text) > 0 {
			f.padTo(m.textAt)
			f.put(m.text)
		} else if m.textAt >= m.prefixAt+len(f.prefix) {
			m.ended = true
		}
	}
	if m.ended {
		f.out.PutByte('\n')
	}
}

func (f *filler) readWords(m margin) {
	for text, column := m.text, m.textAt; len(text) > 0; {
		size := 1 + scan.IndexSpace(text[1:])
		for size < len(text) && !isSpace(text[size]) {
			size++
		}
		spelling := text[:size]
		text = text[size:]
		for len(f.text)+len(spelling) > maxParagraphBytes {
			f.chooseIndent(true, column)
			if len(f.words) > 0 {
				f.writeSome()
			} else {
				f.out.Put(spelling[:maxParagraphBytes])
				spelling = spelling[maxParagraphBytes:]
			}
		}
		w, end := newWord(spelling), column+len(spelling)
		text, column = f.skipBlanks(text, end)
		w.space = column - end
		w.final = len(text) == 0 && !m.ended || w.period && (len(text) == 0 || w.space > 1)
		if len(text) == 0 || f.uniform {
			if w.space = 1; w.final {
				w.space = 2
			}
		}
		if len(f.words) == maxParagraphWords {
			f.chooseIndent(true, column)
			f.writeSome()
		}
		f.words, f.text = append(f.words, w), append(f.text, spelling...)
	}
}
