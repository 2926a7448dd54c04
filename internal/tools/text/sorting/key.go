package sorting

import (
	"bytes"
	"crypto/md5"
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
	"github.com/whelk-sh/whelk/internal/version"
)

// ordering is the keys of a sort, from the first to the last resort.
type ordering struct {
	keys      []key
	separator int // a byte, or -1 for blanks
	// -R orders by the hash of a key between these two, as GNU sort does, so
	// that a fixed --random-source gives the same order.
	salt       [16]byte
	terminator string
}

type key struct {
	start, end    position
	letters       string
	kind          byte // one of ghMnRV, or 0 for bytes
	keep          byte // d or i, or 0 for everything
	fold, reverse bool
}

// position is a place in a line, counted from zero. At the end of a key, an
// offset of zero means the whole field.
type position struct {
	field, offset int
	skipBlanks    bool
}

const lastField = math.MaxInt

var wholeLine = key{end: position{field: lastField}}

func (k *key) isWholeLine() bool {
	return k.start == position{} && k.end.field == lastField && k.kind == 0 && k.keep == 0 && !k.fold
}

func isBlank(b byte) bool { return b <= ' ' && (b == ' ' || b == '\t' || b == '\n') }
func isDigit(b byte) bool { return b-'0' < 10 }

func skipBlanks(line []byte, i int) int {
	for i < len(line) && isBlank(line[i]) {
		i++
	}
	return i
}

// encoder turns lines into the bytes that are compared.
type encoder struct {
	*ordering
	account           *budget.Account
	filtered, encoded []byte
}

func (j *job) newEncoder() encoder { return encoder{ordering: &j.ordering, account: &j.Account} }

// encode returns the key of a line, which is valid until the next call.
func (e *encoder) encode(k *key, line []byte) []byte {
	text := line
	if k.start != (position{}) || k.end.field != lastField {
		text = e.extract(k, line)
	}
	if k.fold || k.keep != 0 {
		text = e.filter(k, text)
	}
	if k.kind == 0 {
		return text
	}
	need := len(text) + 64
	if k.kind == 'V' {
		need = version.MaxKeySize(len(text))
	}
	if cap(e.encoded) < need {
		e.encoded = budget.Grow(e.account, e.encoded, need)
	}
	switch k.kind {
	case 'n':
		number, _ := parseDecimal(text[skipBlanks(text, 0):])
		return number.appendKey(e.encoded)
	case 'h':
		return appendSizeKey(e.encoded, text[skipBlanks(text, 0):])
	case 'g':
		return appendFloatKey(e.encoded, text)
	case 'M':
		return append(e.encoded, month(text[skipBlanks(text, 0):]))
	case 'V':
		return version.AppendKey(e.encoded, tool.String(text))
	}
	// The text follows its hash, so that a collision cannot mix two keys.
	sum := md5.Sum(append(append(append(e.encoded, e.salt[:]...), text...), e.terminator...))
	return append(append(e.encoded, sum[:]...), text...)
}

func (o *ordering) extract(k *key, line []byte) []byte {
	field := o.skipFields(line, 0, k.start.field)
	start, end := k.start.within(line, field), len(line)
	if k.end.field != lastField {
		if k.end.field < k.start.field {
			field = o.skipFields(line, 0, k.end.field)
		} else if k.end.field > k.start.field {
			field = o.skipFields(line, field, k.end.field-k.start.field)
		}
		if k.end.offset == 0 {
			end = o.fieldEnd(line, field)
		} else {
			end = k.end.within(line, field)
		}
	}
	return line[start:max(start, end)]
}

func (p *position) within(line []byte, field int) int {
	if p.skipBlanks {
		field = skipBlanks(line, field)
	}
	return min(field+p.offset, len(line))
}

// skipFields returns where the field starts that lies n behind the one at i.
func (o *ordering) skipFields(line []byte, i, n int) int {
	if n > 0 && o.separator >= 0 {
		if at := scan.IndexNth(line[i:], byte(o.separator), n); at >= 0 {
			return i + at + 1
		}
		return len(line)
	}
	for ; n > 0 && i < len(line); n-- {
		i = o.fieldEnd(line, i)
	}
	return i
}

func (o *ordering) fieldEnd(line []byte, i int) int {
	if o.separator >= 0 {
		if at := bytes.IndexByte(line[i:], byte(o.separator)); at >= 0 {
			return i + at
		}
		return len(line)
	}
	for i = skipBlanks(line, i); i < len(line) && !isBlank(line[i]); {
		i++
	}
	return i
}

func (e *encoder) filter(k *key, text []byte) []byte {
	e.filtered = budget.Grow(e.account, e.filtered, len(text))
	kept := e.filtered
	for _, b := range text {
		if k.keep == 'i' && b-' ' >= 0x5F || k.keep == 'd' && !isBlank(b) && !isDigit(b) && (b|0x20)-'a' >= 26 {
			continue
		}
		if k.fold && b-'a' < 26 {
			b -= 'a' - 'A'
		}
		kept = append(kept, b)
	}
	return kept
}

// month returns 1 to 12 for text that starts like the name of one, or else 0.
func month(text []byte) byte {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	for i := 0; i < len(names) && len(text) >= 3; i += 3 {
		if text[0]|0x20 == names[i] && strings.EqualFold(tool.String(text[:3]), names[i:i+3]) {
			return byte(i/3 + 1)
		}
	}
	return 0
}
