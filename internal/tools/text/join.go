package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var joinSpec = tool.Spec{
	Name: "join", Usage: "[OPTION]... FILE1 FILE2", Summary: "Pair the lines of two sorted files that share a field.", Run: join,
	Flags: `-1 FIELD  pair by this field of the first file
-2 FIELD  pair by this field of the second file
-j FIELD  pair by this field of both
-a FILENUM  also write the lines of file 1 or 2 that have no partner
-v FILENUM  write only those
-e TEXT  write TEXT for an empty or missing field
-o LIST  write these fields, each FILENUM.FIELD or 0; or auto, as many as the first lines have
-t CHAR  fields end with CHAR, not with blanks
-i, --ignore-case  take upper and lower case as equal
--header  pair the first lines whatever they hold
--check-order  fail on any line that is out of order
--nocheck-order  do not check the order
-z, --zero-terminated  lines end with NUL`,
}

// fieldRef is an item of -o. A negative file means the field that is joined by.
type fieldRef struct{ file, field int }

type joiner struct {
	c                *tool.Call
	files            [2]joinFile
	separator        int // a byte, or -1 for blanks
	filler           string
	layout           []fieldRef
	end              byte
	auto, ignoreCase bool
	pairs            bool
	order            orderCheck
}

type joinFile struct {
	in        *tool.Input
	keyField  int
	unpaired  bool // whether lines without a partner are written
	autoCount int
	number    int
	checked   bool // whether key is one that the next must follow
	ended     bool
	line, key []byte // the line that is next
	block     []byte // the lines after it
	savedKey  []byte
	group     []byte // a key, and then lines
	lines     []byte // those that have the key, each with its delimiter
}

func newJoiner(c *tool.Call) (*joiner, error) {
	j := &joiner{c: c, separator: -1, filler: c.Value("e", ""), end: lineEnd(c), ignoreCase: c.Has("ignore-case"), pairs: !c.Has("v"), order: newOrderCheck(c)}
	var chosen [2]bool
	for _, option := range c.Options {
		switch value := option.Value; option.Name {
		case "a", "v":
			n, _ := parseCount(value)
			if n != 1 && n != 2 {
				return nil, fmt.Errorf("invalid field number: %s", c.QuoteValue(value))
			}
			j.files[n-1].unpaired = true
		case "1", "2", "j":
			field, err := parseFieldNumber(c, value)
			if err != nil {
				return nil, err
			}
			for i, flag := range [2]string{"1", "2"} {
				if option.Name != flag && option.Name != "j" {
					continue
				}
				if chosen[i] && j.files[i].keyField != field {
					return nil, fmt.Errorf("incompatible join fields %d, %d", j.files[i].keyField, field)
				}
				j.files[i].keyField, chosen[i] = field, true
			}
		case "e":
			if value != j.filler {
				return nil, errors.New("conflicting empty-field replacement strings")
			}
		case "o":
			// Operands that follow -o and are too many to be files go on with its list.
			if end := len(c.Args) - 2; option.Position < end {
				value += "," + strings.Join(c.Args[option.Position:end], ",")
				c.Args = slices.Concat(c.Args[:option.Position], c.Args[end:])
			}
			if err := j.parseLayout(value); err != nil {
				return nil, err
			}
		case "t":
			if value == `\0` {
				value = "\x00"
			} else if value = cmp.Or(value, "\n"); len(value) > 1 {
				return nil, fmt.Errorf("multi-character tab %s", c.QuoteValue(value))
			}
			if j.separator >= 0 && j.separator != int(value[0]) {
				return nil, errors.New("incompatible tabs")
			}
			j.separator = int(value[0])
		}
	}
	if len(c.Args) > 2 {
		return nil, c.Usagef("extra operand %s", tool.Quote(c.Args[2]))
	}
	return j, twoOperands(c)
}

func parseFieldNumber(c *tool.Call, text string) (int, error) {
	n, ok := parseCount(text)
	if !ok || n == 0 {
		return 0, fmt.Errorf("invalid field number: %s", c.QuoteValue(text))
	}
	return n - 1, nil
}

func (j *joiner) parseLayout(list string) error {
	if list == "auto" {
		j.auto = true
		return nil
	}
	for item := range strings.SplitSeq(strings.NewReplacer(" ", ",", "\t", ",").Replace(list), ",") {
		ref := fieldRef{file: -1}
		switch {
		case item == "0":
		case item == "" || item[0] < '0' || item[0] > '2':
			return fmt.Errorf("invalid file number in field spec: %s", j.c.QuoteValue(item))
		case item[0] == '0' || !strings.HasPrefix(item[1:], "."):
			return fmt.Errorf("invalid field specifier: %s", j.c.QuoteValue(item))
		default:
			field, err := parseFieldNumber(j.c, item[2:])
			if err != nil {
				return err
			}
			ref = fieldRef{int(item[0] - '1'), field}
		}
		j.layout = budget.Append(&j.c.Account, j.layout, ref)
	}
	return nil
}

func join(c *tool.Call) error {
	j, err := newJoiner(c)
	if err != nil {
		return err
	}
	if c.Args[0] == "-" && c.Args[1] == "-" {
		return errors.New("both files cannot be standard input")
	}
	for i := range j.files {
		if j.files[i].in, err = openLines(c, c.Args[i], j.end); err != nil {
			return err
		}
	}
	for i := range j.files {
		if j.advance(i); j.auto {
			_, j.files[i].autoCount = j.field(j.files[i].line, math.MaxInt)
		}
	}
	a, b := &j.files[0], &j.files[1]
	if c.Has("header") && !(a.ended && b.ended) {
		key := a.key
		if a.ended {
			key = b.key
		}
		j.write(&[2][]byte{a.line, b.line}, key)
		a.checked, b.checked = false, false
		j.advance(0)
		j.advance(1)
	}
	for !a.ended && !b.ended && c.Stdout.Err() == nil {
		if order := j.compare(a.key, b.key); order == 0 {
			j.pairGroups()
		} else {
			j.pass(min(max(order, 0), 1))
			j.order.unpaired = true
		}
	}
	for i := range j.files {
		for f := &j.files[i]; !f.ended && (f.unpaired || j.order.watches(i)) && c.Stdout.Err() == nil; {
			j.pass(i)
		}
	}
	return j.order.result()
}

func (j *joiner) compare(a, b []byte) int {
	if j.ignoreCase {
		return compareFolded(a, b)
	}
	return bytes.Compare(a, b)
}

func (j *joiner) advance(i int) {
	f := &j.files[i]
	if len(f.block) == 0 && !f.ended {
		// The next line is checked against this key, which the read overwrites.
		f.savedKey = budget.Append(&j.c.Account, f.savedKey[:0], f.key...)
		f.key, f.block = f.savedKey, f.in.Block()
	}
	if f.ended = len(f.block) == 0; f.ended {
		if err := f.in.Err(); err != nil {
			budget.Unwind(fmt.Errorf("read error: %w", err))
		}
		return
	}
	previous := f.key
	f.line, f.block = cutLine(f.block, j.end)
	f.key, _ = j.field(f.line, f.keyField)
	if f.number++; f.checked && j.order.watches(i) && j.compare(previous, f.key) > 0 {
		j.order.report(j.c, i, fmt.Errorf("%s:%d: is not sorted: %s", j.c.Args[i], f.number, f.line))
	}
	f.checked = true
}

// pass moves past a line that has no partner.
func (j *joiner) pass(i int) {
	if f := &j.files[i]; f.unpaired {
		var lines [2][]byte
		lines[i] = f.line
		j.write(&lines, f.key)
	}
	j.advance(i)
}

// pairGroups writes every pair of the lines that have the key at hand.
func (j *joiner) pairGroups() {
	account := &j.c.Account
	for i := range j.files {
		f := &j.files[i]
		f.group = budget.Append(account, f.group[:0], f.key...)
		for size := len(f.key); ; {
			if j.pairs {
				f.group = append(append(budget.Grow(account, f.group, len(f.line)+1), f.line...), j.end)
			}
			if j.advance(i); f.ended || j.compare(f.key, f.group[:size]) != 0 {
				f.lines = f.group[size:]
				break
			}
		}
	}
	var lines [2][]byte
	key := j.files[0].group[:len(j.files[0].group)-len(j.files[0].lines)]
	for left := j.files[0].lines; len(left) > 0; {
		if lines[0], left = cutLine(left, j.end); j.ignoreCase {
			key, _ = j.field(lines[0], j.files[0].keyField)
		}
		for right := j.files[1].lines; len(right) > 0; {
			j.c.Check()
			lines[1], right = cutLine(right, j.end)
			j.write(&lines, key)
		}
	}
}

// fields returns where the fields of a line start, and whether it has any.
func (j *joiner) fields(line []byte) (rest []byte, more bool) {
	for j.separator < 0 && len(line) > 0 && isSeparator(line[0]) {
		line = line[1:]
	}
	return line, len(line) > 0
}

// cutField measures the first field, and that with its separator. Another
// field follows if they differ.
func (j *joiner) cutField(line []byte) (end, next int) {
	if j.separator >= 0 {
		if end = bytes.IndexByte(line, byte(j.separator)); end < 0 || j.separator == '\n' {
			return len(line), len(line)
		}
		return end, end + 1
	}
	for end = scan.IndexSpace(line); end < len(line) && !isSeparator(line[end]); {
		end++
	}
	for next = end; next < len(line) && isSeparator(line[next]); {
		next++
	}
	return end, next
}

// field returns a field of a line, and how many come up to it.
func (j *joiner) field(line []byte, wanted int) (field []byte, count int) {
	for rest, more := j.fields(line); more; count++ {
		end, next := j.cutField(rest)
		if count == wanted {
			return rest[:end], count + 1
		}
		rest, more = rest[next:], next > end
	}
	return nil, count
}

// write writes a line from those of both files, of which one may be empty.
func (j *joiner) write(lines *[2][]byte, key []byte) {
	out, separator := j.c.Stdout, byte(' ')
	if j.separator >= 0 {
		separator = byte(j.separator)
	}
	for i, ref := range j.layout {
		field := key
		if j.c.Check(); ref.file >= 0 {
			field, _ = j.field(lines[ref.file], ref.field)
		}
		if i > 0 {
			out.PutByte(separator)
		}
		j.putField(field)
	}
	if j.layout == nil {
		j.putField(key)
		j.putOthers(&j.files[0], lines[0], separator)
		j.putOthers(&j.files[1], lines[1], separator)
	}
	out.PutByte(j.end)
}

// putOthers writes the fields of a line that are not its key.
func (j *joiner) putOthers(f *joinFile, line []byte, separator byte) {
	rest, more := j.fields(line)
	for i := 0; j.auto && i < f.autoCount || !j.auto && more; i++ {
		end, next := j.cutField(rest)
		if i != f.keyField {
			j.c.Stdout.PutByte(separator)
			j.putField(rest[:end])
		}
		rest, more = rest[next:], next > end
	}
}

func (j *joiner) putField(field []byte) {
	if len(field) == 0 {
		field = tool.Bytes(j.filler)
	}
	j.c.Stdout.Put(field)
}
