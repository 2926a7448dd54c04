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
	spare     []byte
	group     []byte // a key, and then lines
	lines     []byte // those that have the key, each with its delimiter
	fields    [][]byte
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
		j.advance(i)
		j.files[i].autoCount = len(j.split(i, j.files[i].line, math.MaxInt))
	}
	a, b := &j.files[0], &j.files[1]
	if c.Has("header") && !(a.ended && b.ended) {
		j.write([2][][]byte{a.fields, b.fields}, !a.ended)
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
	if f.ended = f.ended || !f.in.Scan(); f.ended {
		if err := f.in.Err(); err != nil {
			budget.Unwind(fmt.Errorf("read error: %w", err))
		}
		return
	}
	previous := f.key
	f.spare, f.line = f.line, budget.Append(&j.c.Account, f.spare[:0], f.in.Text()...)
	f.key = fieldAt(j.split(i, f.line, f.keyField), f.keyField)
	if f.number++; f.checked && j.order.watches(i) && j.compare(previous, f.key) > 0 {
		j.order.report(j.c, i, fmt.Errorf("%s:%d: is not sorted: %s", j.c.Args[i], f.number, f.line))
	}
	f.checked = true
}

// pass moves past a line that has no partner.
func (j *joiner) pass(i int) {
	if j.files[i].unpaired {
		var fields [2][][]byte
		fields[i] = j.split(i, j.files[i].line, math.MaxInt)
		j.write(fields, i == 0)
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
	var line []byte
	var fields [2][][]byte
	for left := j.files[0].lines; len(left) > 0; {
		line, left = cutLine(left, j.end)
		fields[0] = j.split(0, line, math.MaxInt)
		for right := j.files[1].lines; len(right) > 0; {
			j.c.Check()
			line, right = cutLine(right, j.end)
			fields[1] = j.split(1, line, math.MaxInt)
			j.write(fields, true)
		}
	}
}

// split returns the fields of a line up to the last one wanted.
func (j *joiner) split(file int, line []byte, last int) [][]byte {
	fields := j.files[file].fields[:0]
	for j.separator < 0 && len(line) > 0 && isSeparator(line[0]) {
		line = line[1:]
	}
	for more := len(line) > 0; more && len(fields) <= last; {
		end, next := 0, 0
		if j.separator < 0 {
			for end < len(line) && !isSeparator(line[end]) {
				end++
			}
			for next = end; next < len(line) && isSeparator(line[next]); {
				next++
			}
		} else if end = bytes.IndexByte(line, byte(j.separator)); end >= 0 && j.separator != '\n' {
			next = end + 1
		} else {
			end, next = len(line), len(line)
		}
		if len(fields) == cap(fields) {
			fields = budget.Grow(&j.c.Account, fields, 1)
		}
		fields, line, more = append(fields, line[:end]), line[next:], next > end
	}
	j.files[file].fields = fields
	return fields
}

func fieldAt(fields [][]byte, i int) []byte {
	if i < len(fields) {
		return fields[i]
	}
	return nil
}

// write writes a line from the fields of both files, of which one may have none.
func (j *joiner) write(fields [2][][]byte, hasFirst bool) {
	out, separator, started := j.c.Stdout, byte(' '), false
	if j.separator >= 0 {
		separator = byte(j.separator)
	}
	put := func(field []byte) {
		if started {
			out.PutByte(separator)
		}
		if started = true; len(field) == 0 {
			field = tool.Bytes(j.filler)
		}
		out.Put(field)
	}
	key := fieldAt(fields[1], j.files[1].keyField)
	if hasFirst {
		key = fieldAt(fields[0], j.files[0].keyField)
	}
	for _, ref := range j.layout {
		if ref.file < 0 {
			put(key)
		} else {
			put(fieldAt(fields[ref.file], ref.field))
		}
	}
	if j.layout == nil {
		put(key)
		for i := range j.files {
			count := len(fields[i])
			if j.auto {
				count = j.files[i].autoCount
			}
			for field := range count {
				if field != j.files[i].keyField {
					put(fieldAt(fields[i], field))
				}
			}
		}
	}
	out.PutByte(j.end)
}
