package binary

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var xxdSpec = tool.Spec{
	Name: "xxd", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "Make a hexadecimal dump, or turn one back into bytes.",
	Flags: `-p  only the digits; also -ps and -plain
-r  read a dump and write its bytes
-b  binary digits
-e  little-endian groups
-i  a C array
-n NAME  the array's name
-C  the array's name in capitals
-c COUNT  bytes on a line
-g COUNT  bytes in a group
-l COUNT  read no more
-s OFFSET  start there; from the end if negative
-o OFFSET  add this to the offsets shown
-d  offsets in decimal
-u  capital digits
-a  shorten lines of zeros to *`,
	Differs: "No EBCDIC (`-E`). Flags may also follow the files.",
	Version: "vim 9.0", Rewrite: rewriteWords, Run: xxd,
}

const lowerHex, upperHex = "0123456789abcdef", "0123456789ABCDEF"

func appendHex(dst []byte, b byte, digits string) []byte {
	return append(dst, digits[b>>4], digits[b&15])
}

// rewriteWords cuts flags such as -plain and -cols down to the letter that xxd looks at.
func rewriteWords(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' || arg == "--help" || arg == "--version" {
			continue
		}
		switch word := strings.TrimPrefix(arg[1:], "-"); {
		case strings.HasPrefix(word, "capitalize"):
			args[i] = "-C"
		case strings.IndexByte("cglnos", word[0]) < 0:
			args[i] = "-" + word[:1]
		case len(word) == 1 || strings.Contains(" cols group groupsize len length name off offset seek skip ", " "+word+" "):
			args[i] = "-" + word[:1]
			i++
		}
	}
	return args
}

// number reads a flag's value in C's notation.
func number(c *tool.Call, flag string, fallback int64) (int64, error) {
	text, given := c.Lookup(flag)
	if !given {
		return fallback, nil
	}
	digits, negative := strings.CutPrefix(strings.TrimPrefix(text, "+"), "-")
	n, err := parseOffset(digits)
	if err != nil {
		return 0, c.Usagef("invalid number for -%s: %s", flag, c.QuoteValue(text))
	}
	if negative {
		n = -n
	}
	return n, nil
}

type hexView struct {
	*tool.Call
	out                 *tool.Writer
	style               string // the flag, or ""
	digits              string
	columns, group      int
	seek, length, shift int64
}

func xxd(c *tool.Call) error {
	v := hexView{Call: c, out: c.Stdout, style: c.Last("p", "b", "e", "i"), digits: lowerHex}
	if err := v.configure(); err != nil {
		return err
	}
	in := join(c, c.Files()[:1])
	if !in.ready() {
		return tool.Exit(2)
	}
	if len(c.Args) == 2 && c.Args[1] != "-" {
		flag := vfs.Create | vfs.Truncate
		if c.Has("r") {
			flag = vfs.Create // a dump may patch a file
		}
		var err error
		if v.out, err = c.OpenWriter(c.Args[1], flag, 0o666); err != nil {
			return c.Fatalf(3, "%s: %v", c.Args[1], err)
		}
	}
	if err := v.convert(in); err != nil {
		return err
	}
	if c.Failed() {
		c.Status = 2
	}
	return v.out.Close()
}

func (v *hexView) configure() error {
	if len(v.Args) > 2 {
		return v.Usagef("extra operand %s", v.QuoteValue(v.Args[2]))
	}
	var values [5]int64
	for i, fallback := range [...]int64{0, -1, 0, -1, 0} {
		var err error
		if values[i], err = number(v.Call, "cgslo"[i:i+1], fallback); err != nil {
			return err
		}
	}
	v.columns, v.group, v.seek, v.length, v.shift = int(values[0]), int(values[1]), values[2], values[3], values[4]
	style := strings.Index(" pbei", v.style)
	if v.style != "p" || !v.Has("c") {
		v.columns = cmp.Or(v.columns, [...]int{16, 30, 6, 16, 12}[style])
	}
	if v.group < 0 {
		v.group = [...]int{2, 0, 1, 4, 0}[style]
	}
	if v.Has("u") {
		v.digits = upperHex
	}
	switch {
	case v.columns < 0 || v.columns > 256 && v.style != "p" && v.style != "i":
		return v.Fatalf(1, "invalid number of columns (max. 256).")
	case v.group == 0 || v.group > v.columns:
		v.group = v.columns
	case v.style == "e" && v.group&(v.group-1) != 0:
		return v.Fatalf(1, "number of octets per group must be a power of 2 with -e.")
	}
	return nil
}

func (v *hexView) convert(source *joined) error {
	if v.Has("r") {
		return v.revert(v.WrapInput(source))
	}
	address := v.seek
	if v.seek < 0 {
		var err error
		if address, err = source.current.File().Seek(v.seek, io.SeekEnd); err != nil {
			return v.Fatalf(4, "Sorry, cannot seek.")
		}
	} else if stored := source.current.File().Stored() != nil; source.skip(v.seek) < v.seek && !stored {
		return v.Fatalf(4, "Sorry, cannot seek.")
	}
	if v.length >= 0 {
		source.left = v.length
	}
	switch in := v.WrapInput(source); v.style {
	case "p":
		v.plain(in)
	case "i":
		v.array(in)
	default:
		v.table(in, address+v.shift)
	}
	return nil
}

func (v *hexView) plain(in *tool.Input) {
	column := 0
	for chunk := in.Chunk(); len(chunk) > 0 && v.out.Err() == nil; chunk = in.Chunk() {
		for part := range slices.Chunk(chunk, 256) {
			text := v.out.Spare()
			for _, b := range part {
				if text, column = appendHex(text, b, v.digits), column+1; column == v.columns {
					text, column = append(text, '\n'), 0
				}
			}
			v.out.Put(text)
		}
	}
	if column > 0 || v.columns == 0 {
		v.out.PutByte('\n')
	}
}

func (v *hexView) array(in *tool.Input) {
	name, named := v.Lookup("n")
	if !named && v.Files()[0] != "-" {
		name, named = v.Args[0], true
	}
	identifier, suffix, prefix := []byte(name), "_len", "0x"
	for i, b := range identifier {
		if b-'0' > 9 && (b|' ')-'a' >= 26 {
			identifier[i] = '_'
		}
	}
	if name != "" && name[0]-'0' <= 9 {
		identifier = append([]byte("__"), identifier...)
	}
	if v.Has("C") {
		identifier, suffix = bytes.ToUpper(identifier), "_LEN"
	}
	if v.Has("u") {
		prefix = "0X"
	}
	if named {
		v.out.Printf("unsigned char %s[] = {\n", identifier)
	}
	count, column, separator := 0, 0, "  "
	for chunk := in.Chunk(); len(chunk) > 0 && v.out.Err() == nil; chunk = in.Chunk() {
		for _, b := range chunk {
			v.out.Put(appendHex(append(append(v.out.Spare(), separator...), prefix...), b, v.digits))
			if separator, column = ", ", column+1; column == v.columns {
				separator, column = ",\n  ", 0
			}
		}
		count += len(chunk)
	}
	if count > 0 {
		v.out.PutByte('\n')
	}
	if named {
		v.out.Printf("};\nunsigned int %s%s = %d;\n", identifier, suffix, count)
	}
}

// table is the usual dump. Under -a it holds back the lines of zeros after the
// first, since the last line of all is always shown.
func (v *hexView) table(in *tool.Input, address int64) {
	show, squeeze := v.lineWriter(), v.Has("a")
	zeros, run := make([]byte, v.columns), 0
	endRun := func(end int64) {
		if run == 2 {
			show(end-int64(v.columns), zeros)
		} else if run > 2 {
			v.out.WriteString("*\n")
		}
		run = 0
	}
	for v.out.Err() == nil {
		block := in.Take(len(in.Peek(v.columns)))
		if len(block) == 0 {
			break
		}
		if squeeze && bytes.Equal(block, zeros) {
			run++
		} else {
			endRun(address)
		}
		if run <= 1 {
			show(address, block)
		}
		address += int64(len(block))
	}
	if run--; run > 0 {
		endRun(address - int64(v.columns))
		show(address-int64(v.columns), zeros)
	}
}

// lineWriter works out once where each byte's digits stand in a line.
func (v *hexView) lineWriter() func(address int64, block []byte) {
	offsets, width := printf.Spec{Verb: 'x', Precision: 8}, 2
	if v.Has("d") {
		offsets.Verb = 'd'
	}
	if v.style == "b" {
		width = 8
	}
	places, textAt := make([]int, v.columns), (((width*v.group+1)*v.columns-1)/v.group)+2
	for i := range places {
		position := i
		if v.style == "e" {
			position ^= v.group - 1
		}
		places[i] = (width*v.group + 1) * position / v.group
		textAt = max(textAt, places[i]+width)
	}
	blank := ": " + strings.Repeat(" ", textAt)
	return func(address int64, block []byte) {
		line := append(offsets.AppendInt(v.out.Spare(), address), blank...)
		field := line[len(line)-textAt:]
		for i, b := range block {
			if at := places[i]; width == 2 {
				field[at], field[at+1] = v.digits[b>>4], v.digits[b&15]
			} else {
				for bit := range 8 {
					field[at+bit] = '0' + b>>(7-bit)&1
				}
			}
		}
		v.out.Put(append(appendPrintable(line, block), '\n'))
	}
}
