package binary

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

var odSpec = tool.Spec{
	Name: "od", Usage: "[OPTION]... [FILE]... [+OFFSET]", Summary: "Show bytes as numbers or characters.",
	Flags: `-t, --format=TYPES  a (names), c (characters), or d, u, o, x or f with a size; then z adds the text
-A, --address-radix=RADIX  write offsets in d, o or x, or n for none
-j, --skip-bytes=BYTES  start there
-N, --read-bytes=BYTES  read no more
-w, --width[=BYTES]  bytes on a line; 32 if not given, and 16 without the flag
-v, --output-duplicates  do not shorten repeated lines to *
-S BYTES  the same as --strings
--strings[=BYTES]  list the NUL-terminated strings of at least 3 or BYTES characters
--endian=ORDER  big or little
-a  -t a
-b  -t o1
-c  -t c
-d  -t u2
-D  -t u4
-f  -t f4
-F, -e  -t f8
-i  -t d4
-l, -I, -L  -t d8
-o, -B  -t o2
-O  -t o4
-s  -t d2
-x, -h  -t x2
-X, -H  -t x4`,
	Differs: "No `--traditional`.",
	Run:     od,
}

type octalDump struct {
	*tool.Call
	types     []dumpType
	address   printf.Spec
	blockSize int
	lineWidth int // of the widest type
	bigEndian bool
}

func od(c *tool.Call) error {
	d := octalDump{Call: c}
	skip, hasOffset := d.traditionalOffset()
	if err := d.configure(); err != nil {
		return err
	}
	in := join(c, c.Files())
	var err error
	if !hasOffset {
		if skip, err = d.size("skip-bytes", "-j", 0); err != nil {
			return err
		}
	}
	if in.left, err = d.size("read-bytes", "-N", in.left); err != nil || !in.ready() {
		return err
	}
	if in.skip(skip) < skip {
		return errors.New("cannot skip past end of combined input")
	}
	if flag := c.Last("S", "strings"); flag != "" {
		least, err := d.size(flag, "-S", 3)
		if err == nil {
			d.listStrings(c.WrapInput(in), skip, least)
		}
		return err
	}
	end := eachBlock(c, in, skip, d.blockSize, !c.Has("output-duplicates"), d.show)
	if d.address.Verb != 'n' {
		c.Stdout.Put(append(d.address.AppendInt(c.Stdout.Spare(), end), '\n'))
	}
	return nil
}

func (d *octalDump) size(flag, shown string, fallback int64) (int64, error) {
	text, given := d.Lookup(flag)
	if !given || text == "" && (flag == "width" || flag == "strings") {
		return fallback, nil
	}
	n, err := parseOffset(text)
	if err != nil {
		return 0, fmt.Errorf("invalid %s argument '%s'", shown, text)
	}
	return n, nil
}

// traditionalOffset takes a last operand such as +10, which is octal.
func (d *octalDump) traditionalOffset() (offset int64, ok bool) {
	n := len(d.Args)
	if n == 0 || n > 2 || d.Last("format", "address-radix", "skip-bytes", "read-bytes", "width", "output-duplicates", "S", "strings") != "" {
		return 0, false
	}
	text, plus := strings.CutPrefix(d.Args[n-1], "+")
	if text == "" || text[0]-'0' > 9 || !plus && n == 1 {
		return 0, false
	}
	if strings.Contains(text, ".") {
		text = strings.Replace(text, ".", "", 1)
	} else if text[0] != '0' {
		text = "0" + text
	}
	offset, err := parseOffset(text)
	if err == nil {
		d.Args = d.Args[:n-1]
	}
	return offset, err == nil
}

func (d *octalDump) configure() error {
	radix := d.Value("address-radix", "o") + "\x00"
	if strings.IndexByte("doxn", radix[0]) < 0 {
		return fmt.Errorf("invalid output address radix '%s'; it must be one character from [doxn]", radix[:1])
	}
	if d.address = (printf.Spec{Verb: radix[0], Precision: 7}); radix[0] == 'x' {
		d.address.Precision = 6
	}
	order, err := d.Choose("endian", d.Value("endian", "little"), "little", "big")
	if d.bigEndian = order == "big"; err != nil {
		return err
	}
	for _, option := range d.Options {
		types := ""
		if option.Name == "format" {
			types = option.Value
		} else if i := strings.Index("abcdDfFiloOsxX", option.Name); i >= 0 {
			types = [...]string{"a", "o1", "c", "u2", "u4", "f4", "f8", "d4", "d8", "o2", "o4", "d2", "x2", "x4"}[i]
		}
		if err := d.addTypes(types); err != nil {
			return err
		}
	}
	if d.types == nil {
		d.types = []dumpType{newDumpType('o', 2)}
	}
	return d.chooseWidth()
}

func (d *octalDump) chooseWidth() error {
	width, err := d.size("width", "-w", 32)
	if !d.Has("width") {
		width = 16
	}
	largest := slices.MaxFunc(d.types, func(a, b dumpType) int { return cmp.Compare(a.size, b.size) }).size
	if d.blockSize = int(width); err == nil && (width == 0 || d.blockSize%largest != 0) {
		d.Warnf("warning: invalid width %d; using %d instead", width, largest)
		d.blockSize = largest
	}
	for _, t := range d.types {
		d.lineWidth = max(d.lineWidth, d.blockSize/t.size*(t.width+1))
	}
	return err
}

func (d *octalDump) show(address int64, block []byte) {
	out := d.Stdout
	for i := range d.types {
		switch {
		case d.address.Verb == 'n':
		case i == 0:
			out.Put(d.address.AppendInt(out.Spare(), address))
		default:
			out.WriteString("       "[:d.address.Precision])
		}
		t := &d.types[i]
		d.showFields(t, block)
		if t.text {
			out.WriteString("  >")
			for part := range slices.Chunk(block, 1024) {
				out.Put(appendPrintable(out.Spare(), part))
			}
			out.PutByte('<')
		}
		out.PutByte('\n')
	}
}

// showFields spreads the fields over the width of the widest type.
func (d *octalDump) showFields(t *dumpType, block []byte) {
	fields := d.blockSize / t.size
	extra, present := d.lineWidth-fields*(t.width+1), (len(block)+t.size-1)/t.size
	if t.text {
		present = fields
	}
	line, layout := d.Stdout.Spare(), t.layout
	for i := range present {
		if layout.Width = t.width + 1; extra > 0 {
			layout.Width += extra*(fields-i)/fields - extra*(fields-i-1)/fields
		}
		if at := i * t.size; at >= len(block) {
			line = layout.AppendPadded(line, "", 0)
		} else {
			line = t.append(line, layout, block[at:at+t.size], d.bigEndian)
		}
		if len(line) > 4096 {
			d.Check()
			d.Stdout.Put(line)
			line = d.Stdout.Spare()
		}
	}
	d.Stdout.Put(line)
}

func (d *octalDump) listStrings(in *tool.Input, address, least int64) {
	for in.Delimiter = 0; d.Stdout.Err() == nil && in.Scan(); address += int64(len(in.Line())) {
		text := in.Text()
		start := len(bytes.TrimRight(text, ascii))
		if len(text) == len(in.Line()) || int64(len(text)-start) < least {
			continue
		}
		if d.address.Verb != 'n' {
			d.Stdout.Put(append(d.address.AppendInt(d.Stdout.Spare(), address+int64(start)), ' '))
		}
		d.Stdout.Put(text[start:])
		d.Stdout.PutByte('\n')
	}
}
