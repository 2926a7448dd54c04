package awk

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

type splitMode uint8

const (
	splitBlanks splitMode = iota
	splitByte
	splitChars
	splitRegex   // at the matches
	splitPattern // into the matches
	splitWidths
	splitCSV
)

// splitter is a way to cut text into fields.
type splitter struct {
	mode      splitMode
	separator byte
	pattern   *regex.Regexp
	widths    []fieldWidth
}

type fieldWidth struct{ skip, width int }

type span struct{ start, end int }

const spanSize = int(unsafe.Sizeof(span{}))

// cut is a text that is split as far as was needed.
type cut struct {
	splitter
	text  string
	spans []span
	next  int // where to go on; past the text when there is no more
}

const allFields = math.MaxInt

func (c *cut) reset(text string) {
	c.text, c.spans, c.next = text, c.spans[:0], 0
	if text == "" {
		c.next = 1
	}
}

func (c *cut) done() bool { return c.next > len(c.text) }

func (c *cut) finish() { c.next = len(c.text) + 1 }

// piece returns a field that has been found, counting from 0.
func (m *machine) piece(c *cut, i int) value {
	s := c.text[c.spans[i].start:c.spans[i].end]
	if c.mode == splitCSV && strings.HasPrefix(s, `"`) {
		s = m.unquote(s)
	}
	return input(s)
}

// separatedBy returns the splitter for a value of FS.
func (m *machine) separatedBy(separator value, alsoNewline bool) splitter {
	s := m.string(separator)
	switch {
	case separator.kind() == kindRegex && s != "":
		return splitter{mode: splitRegex, pattern: m.regexOf(separator)}
	case s == " ":
		return splitter{mode: splitBlanks}
	case s == "":
		return splitter{mode: splitChars}
	case len(s) > 1:
	case !alsoNewline:
		return splitter{mode: splitByte, separator: s[0]}
	default:
		s = "\\" + strconv.FormatInt(0o1000+int64(s[0]), 8)[1:]
		s = "[" + s + "\n]"
	}
	return splitter{mode: splitRegex, pattern: m.regex(s)}
}

// parseWidths reads FIELDWIDTHS.
func (m *machine) parseWidths(list string) splitter {
	s := splitter{mode: splitWidths}
	for item := range strings.FieldsSeq(list) {
		skip, width, hasSkip := strings.Cut(item, ":")
		if !hasSkip {
			skip, width = "0", item
		}
		if width == "*" {
			width = strconv.Itoa(math.MaxInt32)
		}
		var w fieldWidth
		var skipErr, err error
		w.skip, skipErr = strconv.Atoi(skip)
		if w.width, err = strconv.Atoi(width); skipErr != nil || err != nil || w.skip < 0 || w.width <= 0 {
			m.fatal("invalid FIELDWIDTHS value, for field %d, near `%s'", len(s.widths)+1, item)
		}
		s.widths = append(grow(m, s.widths, 1), w)
	}
	return s
}

// split goes on until it has found that many fields, or all.
func (m *machine) split(c *cut, want int) {
	for len(c.spans) < want && !c.done() {
		if len(c.spans) == cap(c.spans) {
			c.spans = grow(m, c.spans, 16)
		}
		switch limit := min(want, cap(c.spans)); c.mode {
		case splitBlanks:
			c.cutAtBlanks(limit)
		case splitByte:
			c.cutAtByte(limit)
		case splitChars:
			c.add(c.next, c.next+m.charSize(c.text[c.next:]))
		case splitRegex:
			m.cutAtMatch(c)
		case splitPattern:
			m.cutMatch(c)
		case splitWidths:
			m.cutWidth(c)
		case splitCSV:
			end := c.next + csvFieldLength(c.text[c.next:])
			c.spans, c.next = append(c.spans, span{c.next, end}), end+1
		}
	}
}

// add takes a field after which the text may simply end.
func (c *cut) add(start, end int) {
	if c.spans, c.next = append(c.spans, span{start, end}), end; end == len(c.text) {
		c.finish()
	}
}

func isBlank(b byte) bool { return b <= ' ' && (b == ' ' || b == '\t' || b == '\n') }

func (c *cut) cutAtBlanks(limit int) {
	s, i, spans := c.text, c.next, c.spans
	for len(spans) < limit {
		for i < len(s) && isBlank(s[i]) {
			i++
		}
		if i >= len(s) {
			i = len(s) + 1
			break
		}
		start := i
		for ; i+8 <= len(s); i += 8 { // skip to a control character or space, a word at a time
			w := word(s[i:])
			if low := (w - lowBits*(' '+1)) &^ w & highBits; low != 0 {
				i += bits.TrailingZeros64(low) / 8
				break
			}
		}
		for i < len(s) && !isBlank(s[i]) {
			i++
		}
		spans = append(spans, span{start, i})
		i++
	}
	c.spans, c.next = c.spans[:len(spans)], i
}

func (c *cut) cutAtByte(limit int) {
	s, i, spans := c.text, c.next, c.spans
	for len(spans) < limit && i <= len(s) {
		size := strings.IndexByte(s[i:], c.separator)
		if size < 0 {
			size = len(s) - i
		}
		spans = append(spans, span{i, i + size})
		i += size + 1
	}
	c.spans, c.next = c.spans[:len(spans)], i
}

// findNonEmpty returns the first match from there on that is not empty.
func (m *machine) findNonEmpty(re *regex.Regexp, s string, from int) (start, end int) {
	for from < len(s) {
		m.c.Check()
		if start, end = re.Find(tool.Bytes(s), from); start < 0 || start < end {
			return start, end
		}
		from = end + m.charSize(s[end:])
	}
	return -1, -1
}

func (m *machine) cutAtMatch(c *cut) {
	start, end := m.findNonEmpty(c.pattern, c.text, c.next)
	if start < 0 {
		start, end = len(c.text), len(c.text)+1
	}
	c.spans, c.next = append(c.spans, span{c.next, start}), end
}

// cutMatch finds a field of FPAT, where an empty one cannot touch the one before.
func (m *machine) cutMatch(c *cut) {
	m.c.Check()
	start, end := c.pattern.Find(tool.Bytes(c.text), c.next)
	if len(c.spans) > 0 && end == c.next {
		start, end = c.pattern.Find(tool.Bytes(c.text), end+m.charSize(c.text[end:]))
	}
	if start < 0 {
		c.finish()
		return
	}
	c.add(start, end)
}

func (m *machine) cutWidth(c *cut) {
	if len(c.spans) == len(c.widths) {
		c.finish()
		return
	}
	w := c.widths[len(c.spans)]
	start := c.next + m.skipChars(c.text[c.next:], w.skip)
	c.add(start, start+m.skipChars(c.text[start:], w.width))
}

// csvFieldLength measures the first field, with its quotes.
func csvFieldLength(s string) int {
	if !strings.HasPrefix(s, `"`) {
		field, _, _ := strings.Cut(s, ",")
		return len(field)
	}
	for i := 1; i+1 < len(s); i++ {
		if s[i] == '"' && s[i+1] == ',' {
			return i + 1
		} else if s[i] == '"' && s[i+1] == '"' {
			i++
		}
	}
	return len(s)
}

func (m *machine) unquote(field string) string {
	field = strings.TrimSuffix(field[1:], `"`)
	if strings.Contains(field, `""`) {
		m.heap.Alloc(len(field))
		field = strings.ReplaceAll(field, `""`, `"`)
	}
	return field
}

// splitInto is split and patsplit.
func (m *machine) splitInto(args []value, how splitter) value {
	c := &m.pieces
	c.splitter = how
	c.reset(m.string(args[0]))
	m.split(c, allFields)
	for i, list := 0, m.resetToList(args[1].array(), len(c.spans)); i < len(list); i++ {
		list[i] = m.piece(c, i)
	}
	if len(args) > 3 {
		if args[3].array() == args[1].array() {
			m.fatal("split: cannot use the same array for second and fourth args")
		}
		m.storeSeparators(c, args[3].array())
	}
	c.text = ""
	return integer(len(c.spans))
}

func (m *machine) storeSeparators(c *cut, separators *array) {
	separators.clear()
	start := 0
	for i := 0; i <= len(c.spans) && c.text != ""; i++ {
		next := span{len(c.text), len(c.text)}
		if i < len(c.spans) {
			next = c.spans[i]
		}
		if inner := i > 0 && i < len(c.spans); inner || start < next.start || c.mode == splitPattern {
			*m.element(separators, integerKey(i)) = input(c.text[start:next.start])
		}
		start = next.end
	}
}
