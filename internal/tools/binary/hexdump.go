package binary

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

const hexdumpFlags = `-C, --canonical  hexadecimal bytes beside their text
-b, --one-byte-octal  bytes in octal
-c, --one-byte-char  bytes as characters
-d, --two-bytes-decimal  pairs in decimal
-o, --two-bytes-octal  pairs in octal
-x, --two-bytes-hex  pairs in hexadecimal
-e, --format=FORMAT  units of the form COUNT/BYTES "printf format"
-f, --format-file=FILE  a format on each line
-n, --length=BYTES  read no more
-s, --skip=BYTES  start there
-v, --no-squeezing  do not shorten repeated lines to *`

var hexdumpSpec = tool.Spec{
	Name: "hexdump", Usage: "[OPTION]... [FILE]...", Summary: "Show bytes by a format.",
	Flags: hexdumpFlags, Differs: "No colours.", Version: "util-linux 2.38.1", Run: hexdump,
}

var hdSpec = tool.Spec{
	Name: "hd", Usage: "[OPTION]... [FILE]...", Summary: "The same as hexdump -C.",
	Flags: hexdumpFlags, Differs: "No colours.", Version: "util-linux 2.38.1", Run: hexdump,
}

const canonicalFormat = `"%08.8_Ax\n"
"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "
"  |" 16/1 "%_p" "|\n"`

func tableFormat(unit string) string { return `"%07.7_Ax\n"` + "\n" + `"%07.7_ax " ` + unit + ` "\n"` }

// hexDump is a list of formats, each of which shows every block.
type hexDump struct {
	*tool.Call
	formats   [][]unit
	last      []piece // shown once, at the end
	blockSize int
}

func hexdump(c *tool.Call) error {
	d := hexDump{Call: c}
	if err := d.configure(); err != nil {
		return err
	}
	in := join(c, c.Files())
	skip, err := parseOffset(c.Value("skip", "0"))
	if err != nil {
		return fmt.Errorf("failed to parse offset: '%s': Invalid argument", c.Value("skip", ""))
	}
	if length, ok := c.Lookup("length"); ok {
		if in.left, err = parseOffset(length); err != nil {
			return fmt.Errorf("failed to parse length: '%s': Invalid argument", length)
		}
	}
	if in.left == 0 || d.blockSize == 0 {
		return nil
	}
	end := eachBlock(c, in, in.skip(skip), d.blockSize, !c.Has("no-squeezing"), d.show)
	if !in.opened {
		return errors.New("all input file arguments failed")
	}
	for i := 0; end > 0 && i < len(d.last); i++ {
		if p := &d.last[i]; p.size == 0 {
			c.Stdout.Put(p.append(c.Stdout.Spare(), end, nil))
			c.Stdout.WriteString(p.after)
		}
	}
	return nil
}

func (d *hexDump) configure() (err error) {
	if d.Spec.Name == "hd" {
		err = d.addLines(canonicalFormat)
	}
	for i := 0; err == nil && i < len(d.Options); i++ {
		switch option := d.Options[i]; option.Name {
		case "canonical":
			err = d.addLines(canonicalFormat)
		case "one-byte-octal":
			err = d.addLines(tableFormat(`16/1 "%03o "`))
		case "one-byte-char":
			err = d.addLines(tableFormat(`16/1 "%3_c "`))
		case "two-bytes-decimal":
			err = d.addLines(tableFormat(`8/2 "  %05u "`))
		case "two-bytes-octal":
			err = d.addLines(tableFormat(`8/2 " %06o "`))
		case "two-bytes-hex":
			err = d.addLines(tableFormat(`8/2 "   %04x "`))
		case "format":
			err = d.add(option.Value)
		case "format-file":
			var text []byte
			if text, err = d.ReadFile(option.Value); err != nil {
				return fmt.Errorf("can't read %s: %w", option.Value, err)
			}
			err = d.addLines(tool.String(text))
		}
	}
	if d.formats == nil && err == nil {
		err = d.addLines(tableFormat(`8/2 "%04x "`))
	}
	d.stretch()
	return err
}

func (d *hexDump) addLines(text string) error {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			if err := d.add(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *hexDump) show(address int64, block []byte) {
	line := d.Stdout.Spare()
	for _, format := range d.formats {
		at := 0
		for _, u := range format {
			for left := u.count; left > 0; left-- {
				d.Check()
				for i := range u.pieces {
					p := &u.pieces[i]
					if at >= len(block) && len(block) < d.blockSize {
						line = p.layout.AppendPadded(line, "", 0)
					} else {
						line = p.append(line, address+int64(at), block[min(at, d.blockSize):min(at+p.size, d.blockSize)])
					}
					after := p.after
					if n := len(after); left == 1 && u.count > 1 && i == len(u.pieces)-1 && n > 0 && isSpace(after[n-1]) {
						after = after[:n-1]
					}
					if line, at = append(line, after...), at+p.size; len(line) > 4096 {
						d.Stdout.Put(line)
						line = d.Stdout.Spare()
					}
				}
			}
		}
	}
	d.Stdout.Put(line)
}

func isSpace(b byte) bool { return b == ' ' || b-'\t' < 5 }

func (p *piece) append(dst []byte, address int64, field []byte) []byte {
	var text [3]byte
	switch p.kind {
	case literal:
		return dst
	case offset:
		return p.layout.AppendInt(dst, address)
	case signed:
		return p.layout.AppendInt(dst, signExtend(littleEndian(field), p.size))
	case unsigned:
		return p.layout.AppendUint(dst, littleEndian(field))
	case floating:
		return p.layout.AppendFloat(dst, decodeFloat(field))
	case terminated:
		field, _, _ = bytes.Cut(field, []byte{0})
	case escaped:
		field = appendEscaped(text[:0], field[0])
	case printable:
		field = appendPrintable(text[:0], field)
	case named:
		switch b := field[0]; {
		case b == '\n':
			field = append(text[:0], "lf"...)
		case b > 0x7f:
			field = appendHex(text[:0], b, lowerHex)
		case b != ' ':
			field = tool.Bytes(characterName(b))
		}
	case raw:
	}
	return p.layout.AppendString(dst, tool.String(field))
}
