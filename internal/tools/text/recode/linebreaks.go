package recode

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var errBinary = errors.New("binary file")

// breaks converts and counts the line breaks of a stream.
type breaks struct {
	toDOS, mac, doubles, sevenBit, forced bool

	dos, unix, lone, converted int
	binary                     int // the first byte that text does not hold, plus one
}

// append converts src, and returns how much of it: not a last return, if more
// may follow, nor a binary byte, unless forced.
func (b *breaks) append(dst, src []byte, more bool) (_ []byte, size int) {
	for size < len(src) {
		n := scan.IndexControl(src[size:])
		if dst, size = append(dst, src[size:size+n]...), size+n; size == len(src) {
			break
		}
		mark := src[size : size+1]
		switch control := src[size]; {
		case control == '\r' && size+1 == len(src) && more:
			return dst, size
		case control == '\r' && size+1 < len(src) && src[size+1] == '\n':
			b.dos++
			if mark = src[size : size+2]; !b.mac && !b.toDOS {
				dst, mark = b.appendBreak(dst, "\n"), nil
			}
			size++
		case control == '\r':
			if b.lone++; b.mac && !b.toDOS {
				dst, mark = b.appendBreak(dst, "\n"), nil
			}
		case control == '\n':
			if b.unix++; b.toDOS && b.mac {
				dst, mark = b.appendBreak(dst, "\r"), nil
			} else if b.toDOS {
				dst, mark = b.appendBreak(dst, "\r\n"), nil
			}
		case control != '\t' && control != '\f':
			if b.binary = cmp.Or(b.binary, int(control)+1); !b.forced {
				return dst, size
			}
		}
		dst, size = append(dst, mark...), size+1
	}
	return dst, size
}

func (b *breaks) appendBreak(dst []byte, mark string) []byte {
	if b.converted++; b.doubles {
		dst = append(dst, mark...)
	}
	return append(dst, mark...)
}

// readMark takes a byte-order mark, and returns the encoding that it names and its bytes.
func readMark(in *tool.Input) (encoding, mark string) {
	for _, known := range [...][2]string{{"UTF-8", "\xEF\xBB\xBF"}, {"UTF-16LE", "\xFF\xFE"}, {"UTF-16BE", "\xFE\xFF"}, {"GB18030", "\x84\x31\x95\x33"}} {
		if mark := known[1]; string(in.Peek(1)) == mark[:1] && string(in.Peek(len(mark))) == mark {
			in.Take(len(mark))
			return known[0], mark
		}
	}
	return "", ""
}

// decodeWide returns an input of the same text in UTF-8, and a function that frees it.
func (v *converter) decodeWide(in *tool.Input, encoding string) (*tool.Input, func(), error) {
	var text []byte
	decoding := conversion{from: newCharset(encoding), to: utf8Charset{}}
	err := decoding.convert(v.c, in, func(b []byte) { text = budget.Append(&v.c.Account, text, b...) })
	decoded := v.c.WrapInput(bytes.NewReader(text))
	return decoded, func() {
		decoded.Close()
		v.c.Release(cap(text))
	}, err
}

// convert passes on the input with its breaks changed, and returns its encoding.
func (v *converter) convert(in *tool.Input, name string, emit func([]byte)) (string, error) {
	encoding, mark := readMark(in)
	marked := v.addsMark || v.keepsMark && mark != ""
	if encoding = cmp.Or(encoding, v.assumed); strings.HasPrefix(encoding, "UTF-16") {
		decoded, free, err := v.decodeWide(in, encoding)
		defer free()
		if in, mark = decoded, ""; err != nil {
			return encoding, err
		}
		if write, back := emit, (conversion{from: utf8Charset{}, to: newCharset(encoding)}); v.keepsUTF16 {
			var partial, encoded []byte
			emit = func(b []byte) {
				var size int
				partial = append(partial, b...)
				encoded, size, _ = back.append(encoded[:0], partial)
				partial = append(partial[:0], partial[size:]...)
				write(encoded)
			}
		}
	}
	if marked {
		emit([]byte(cmp.Or(mark, "\uFEFF")))
	}
	b, err := v.run(v.breaks, in, emit)
	switch {
	case err == nil && b.binary > 0 && !b.forced:
		v.say("Binary symbol 0x%02X found at line %d", b.binary-1, b.dos+b.unix+1)
		v.say("Skipping binary file %s", name)
		return encoding, errBinary
	case v.verbose:
		v.say("Converted %d out of %d line breaks.", b.converted, b.dos+b.unix)
	}
	return encoding, err
}

func (v *converter) run(b breaks, in *tool.Input, emit func([]byte)) (breaks, error) {
	var converted []byte
	for more := true; more && (b.binary == 0 || b.forced) && v.c.Stdout.Err() == nil; {
		var size int
		more = in.Fill()
		converted, size = b.append(converted[:0], in.Buffered(), more)
		for i := 0; b.sevenBit && i < len(converted); i++ {
			if converted[i] >= utf8.RuneSelf {
				converted[i] = ' '
			}
		}
		in.Take(size)
		emit(converted)
	}
	return b, in.Err()
}

// infoColumns writes those of the five columns of -i that were asked for.
func (v *converter) infoColumns(dos, unix, mac any, mark, kind, name string) {
	wanted := v.info
	if strings.Trim(wanted, "ihp") == "" {
		wanted = "dumbt"
	}
	out, gap := v.c.Stdout, ""
	for i, value := range [...]any{dos, unix, mac, mark, kind} {
		if strings.Contains(wanted, "dumbt"[i:i+1]) {
			out.Printf([...]string{"  %6v", "  %6v", "  %6v", "  %-8v", "  %-6v"}[i], value)
			gap = "  "
		}
	}
	if name != "" {
		out.WriteString(gap + name)
	}
	out.PutByte('\n')
}

func (v *converter) writeInfoHeader() {
	if strings.Contains(v.info, "h") {
		v.infoColumns("DOS", "UNIX", "MAC", "BOM", "TXTBIN", "FILE")
	}
}

func (v *converter) describe(in *tool.Input, name string) error {
	encoding, _ := readMark(in)
	if wide := cmp.Or(encoding, v.assumed); strings.HasPrefix(wide, "UTF-16") {
		decoded, free, err := v.decodeWide(in, wide)
		defer free()
		if in = decoded; err != nil {
			return err
		}
	}
	b, err := v.run(breaks{toDOS: v.toDOS, mac: v.mac, forced: true}, in, func([]byte) {})
	if err != nil || strings.Contains(v.info, "c") && (b.converted == 0 || b.binary > 0 && !v.forced) {
		return err
	}
	kind := "text"
	if b.binary > 0 {
		kind = "binary"
	}
	if strings.Contains(v.info, "p") {
		_, name = path.Split(name)
	}
	v.infoColumns(b.dos, b.unix, b.lone, cmp.Or(encoding, "no_bom"), kind, name)
	return nil
}
