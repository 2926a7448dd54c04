// Package recode is the tools that change how text is encoded: iconv, dos2unix
// and unix2dos.
package recode

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// charset reads and writes one character at a time.
type charset interface {
	// decode returns the first character of b and its size, or illegal and the
	// bytes to pass over, or a size of zero if b ends too soon.
	decode(b []byte) (r rune, size int)
	// encode appends r, or reports that it cannot.
	encode(dst []byte, r rune) ([]byte, bool)
}

const (
	illegal       = -1
	byteOrderMark = 0xFEFF
)

// charsetNames is what iconv -l lists. Names on one line mean the same.
const charsetNames = `UTF-8
ASCII US-ASCII ANSI_X3.4-1968
UTF-16
UTF-16LE
UTF-16BE
UTF-32
UTF-32LE UCS-4LE
UTF-32BE UCS-4 UCS-4BE
UCS-2 UCS-2LE
UCS-2BE
ISO-8859-1 LATIN1 L1
ISO-8859-2 LATIN2 L2
ISO-8859-3 LATIN3
ISO-8859-4 LATIN4
ISO-8859-5 CYRILLIC
ISO-8859-6 ARABIC
ISO-8859-7 GREEK
ISO-8859-8 HEBREW
ISO-8859-9 LATIN5
ISO-8859-10 LATIN6
ISO-8859-13 LATIN7
ISO-8859-14 LATIN8
ISO-8859-15 LATIN-9
ISO-8859-16 LATIN10
CP874 WINDOWS-874
CP1250 WINDOWS-1250
CP1251 WINDOWS-1251
CP1252 WINDOWS-1252
CP1253 WINDOWS-1253
CP1254 WINDOWS-1254
CP1256 WINDOWS-1256
CP1257 WINDOWS-1257
CP437 IBM437
CP850 IBM850
CP852 IBM852
CP855 IBM855
CP858 IBM858
CP860 IBM860
CP862 IBM862
CP863 IBM863
CP865 IBM865
CP866 IBM866
CP037 IBM037 EBCDIC-CP-US
CP1047 IBM1047
KOI8-R
KOI8-U
MACINTOSH MAC
CP932 WINDOWS-31J SHIFT_JIS SJIS
EUC-JP
GBK CP936 GB2312 EUC-CN
GB18030
CP949 UHC EUC-KR
BIG5 CP950
`

// findCharset returns the charset of that name, or nil.
func findCharset(name string) charset {
	for line := range strings.Lines(charsetNames) {
		for alias := range strings.FieldsSeq(line) {
			if sameName(alias, name) {
				return newCharset(strings.Fields(line)[0])
			}
		}
	}
	return nil
}

// sameName ignores case, hyphens and underscores.
func sameName(a, b string) bool {
	for {
		if a, b = strings.TrimLeft(a, "-_"), strings.TrimLeft(b, "-_"); a == "" || b == "" {
			return a == b
		}
		if !strings.EqualFold(a[:1], b[:1]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

func newCharset(name string) charset {
	switch name {
	case "UTF-8":
		return utf8Charset{}
	case "ASCII":
		return firstCodePoints(utf8.RuneSelf)
	case "ISO-8859-1":
		return firstCodePoints(256)
	case "UTF-16", "UTF-16LE", "UTF-16BE", "UCS-2", "UCS-2BE":
		return &wide{unit: 2, bigEndian: strings.HasSuffix(name, "BE"), marked: name == "UTF-16", pairs: name[1] == 'T'}
	case "UTF-32", "UTF-32LE", "UTF-32BE":
		return &wide{unit: 4, bigEndian: strings.HasSuffix(name, "BE"), marked: name == "UTF-32"}
	case "CP932":
		return newMultibyte(japanese.ShiftJIS)
	case "EUC-JP":
		return newMultibyte(japanese.EUCJP)
	case "GBK":
		return newMultibyte(simplifiedchinese.GBK)
	case "GB18030":
		return newMultibyte(simplifiedchinese.GB18030)
	case "CP949":
		return newMultibyte(korean.EUCKR)
	case "BIG5":
		return newMultibyte(traditionalchinese.Big5)
	}
	// The tables are called "ISO 8859-2", "IBM Code Page 437", "KOI8-R" and the like.
	ending := strings.TrimPrefix(strings.TrimPrefix(name, "CP"), "ISO-")
	for _, candidate := range charmap.All {
		if table, ok := candidate.(*charmap.Charmap); ok {
			if title := table.String(); strings.EqualFold(title[strings.LastIndexByte(title, ' ')+1:], ending) {
				return singleByte{table, strings.HasPrefix(name, "ISO")}
			}
		}
	}
	return nil
}

// keepsASCII reports whether ASCII text is the same in the charset.
func keepsASCII(set charset) bool {
	r, size := set.decode([]byte{'A'})
	return r == 'A' && size == 1
}

type utf8Charset struct{}

func (utf8Charset) decode(b []byte) (rune, int) {
	r, size := utf8.DecodeRune(b)
	switch {
	case r != utf8.RuneError || size > 1:
		return r, size
	case utf8.FullRune(b):
		return illegal, 1
	}
	return illegal, 0
}

func (utf8Charset) encode(dst []byte, r rune) ([]byte, bool) { return utf8.AppendRune(dst, r), true }

// firstCodePoints is a charset whose bytes below that number are Unicode's.
type firstCodePoints rune

func (n firstCodePoints) decode(b []byte) (rune, int) {
	if rune(b[0]) >= rune(n) {
		return illegal, 1
	}
	return rune(b[0]), 1
}

func (n firstCodePoints) encode(dst []byte, r rune) ([]byte, bool) {
	if r >= rune(n) {
		return dst, false
	}
	return append(dst, byte(r)), true
}

type singleByte struct {
	table *charmap.Charmap
	// hasControls fills in 0x80 to 0x9F, which the tables of ISO 8859 leave out.
	hasControls bool
}

func (s singleByte) isControl(r rune) bool { return s.hasControls && r >= 0x80 && r < 0xA0 }

func (s singleByte) decode(b []byte) (rune, int) {
	if s.isControl(rune(b[0])) {
		return rune(b[0]), 1
	}
	if r := s.table.DecodeByte(b[0]); r != utf8.RuneError {
		return r, 1
	}
	return illegal, 1
}

func (s singleByte) encode(dst []byte, r rune) ([]byte, bool) {
	if s.isControl(r) {
		return append(dst, byte(r)), true
	}
	if b, ok := s.table.EncodeRune(r); ok {
		return append(dst, b), true
	}
	return dst, false
}

// wide is UTF-16, UTF-32 and their kin.
type wide struct {
	unit             int
	bigEndian, pairs bool
	marked           bool // whether a byte-order mark is still to be read or written
}

// noCharacter is what a byte-order mark decodes to.
const noCharacter = -2

func (w *wide) unitAt(b []byte) rune {
	switch {
	case w.unit == 2 && w.bigEndian:
		return rune(binary.BigEndian.Uint16(b))
	case w.unit == 2:
		return rune(binary.LittleEndian.Uint16(b))
	case w.bigEndian:
		return rune(binary.BigEndian.Uint32(b))
	}
	return rune(binary.LittleEndian.Uint32(b))
}

func (w *wide) decode(b []byte) (rune, int) {
	if len(b) < w.unit {
		return illegal, 0
	}
	if w.marked {
		w.marked = false
		for _, w.bigEndian = range [...]bool{true, false} {
			if w.unitAt(b) == byteOrderMark {
				return noCharacter, w.unit
			}
		}
	}
	r := w.unitAt(b)
	if w.pairs && r >= 0xD800 && r < 0xDC00 {
		if len(b) < 4 {
			return illegal, 0
		}
		if pair := utf16.DecodeRune(r, w.unitAt(b[2:])); pair != utf8.RuneError {
			return pair, 4
		}
	}
	if !utf8.ValidRune(r) {
		r = illegal
	}
	return r, w.unit
}

func (w *wide) appendUnit(dst []byte, value rune) []byte {
	switch {
	case w.unit == 2 && w.bigEndian:
		return binary.BigEndian.AppendUint16(dst, uint16(value))
	case w.unit == 2:
		return binary.LittleEndian.AppendUint16(dst, uint16(value))
	case w.bigEndian:
		return binary.BigEndian.AppendUint32(dst, uint32(value))
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(value))
}

func (w *wide) appendASCII(dst, text []byte) []byte {
	at := len(dst)
	if dst = append(dst, make([]byte, w.unit*len(text))...); w.bigEndian {
		at += w.unit - 1
	}
	for i, b := range text {
		dst[at+i*w.unit] = b
	}
	return dst
}

func (w *wide) encode(dst []byte, r rune) ([]byte, bool) {
	if w.marked {
		dst, w.marked = w.appendUnit(dst, byteOrderMark), false
	}
	switch {
	case r <= 0xFFFF || w.unit == 4:
		return w.appendUnit(dst, r), true
	case w.pairs:
		high, low := utf16.EncodeRune(r)
		return w.appendUnit(w.appendUnit(dst, high), low), true
	}
	return dst, false
}

// multibyte is an East Asian charset.
type multibyte struct {
	decoder        *encoding.Decoder
	encoder        *encoding.Encoder
	source, target [8]byte
}

func newMultibyte(e encoding.Encoding) charset {
	return &multibyte{decoder: e.NewDecoder(), encoder: e.NewEncoder()}
}

func (m *multibyte) decode(b []byte) (rune, int) {
	for size := 1; size <= len(b); size++ {
		if n, used, _ := m.decoder.Transform(m.target[:], b[:size], false); used > 0 {
			if r, _ := utf8.DecodeRune(m.target[:n]); r != utf8.RuneError {
				return r, used
			}
			return illegal, 1
		}
	}
	return illegal, 0
}

func (m *multibyte) encode(dst []byte, r rune) ([]byte, bool) {
	n, _, err := m.encoder.Transform(m.target[:], utf8.AppendRune(m.source[:0], r), true)
	return append(dst, m.target[:n]...), err == nil
}
