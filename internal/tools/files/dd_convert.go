package files

import "bytes"

// converter carries out dd's conv= on a stream.
type converter struct {
	emit         func([]byte)
	lower, upper bool
	swaps        bool
	odd          []byte // a byte that waits for the other of its pair

	recordSize int64 // 0 unless lines become records, or records lines
	toRecords  bool
	column     int64
	blanks     int64 // at the end of the record so far
	truncated  int64
}

func newConverter(o *ddOperands, emit func([]byte)) converter {
	v := converter{emit: emit, lower: o.converts("lcase"), upper: o.converts("ucase"), swaps: o.converts("swab")}
	if v.toRecords = o.converts("block"); v.toRecords || o.converts("unblock") {
		v.recordSize = o.cbs
	}
	return v
}

func (v *converter) active() bool { return v.lower || v.upper || v.swaps || v.recordSize > 0 }

// convert changes b in place and passes it on.
func (v *converter) convert(b []byte) {
	if v.lower {
		flipCase(b, 'A')
	} else if v.upper {
		flipCase(b, 'a')
	}
	if v.swaps {
		if len(v.odd) > 0 {
			v.reshape([]byte{b[0], v.odd[0]})
			b = b[1:]
		}
		b, v.odd = b[:len(b)&^1], append(v.odd[:0], b[len(b)&^1:]...)
		for i := 0; i < len(b); i += 2 {
			b[i], b[i+1] = b[i+1], b[i]
		}
	}
	v.reshape(b)
}

// flipCase changes the case of the 26 letters from first on, with no branch to mispredict.
func flipCase(b []byte, first byte) {
	for i, c := range b {
		isLetter := byte((int(c-first) - 26) >> 8)
		b[i] = c ^ isLetter&('a'-'A')
	}
}

func (v *converter) reshape(b []byte) {
	switch {
	case v.recordSize == 0:
		v.emit(b)
	case v.toRecords:
		for line := range bytes.Lines(b) {
			text := bytes.TrimSuffix(line, []byte{'\n'})
			room := max(v.recordSize-v.column, 0)
			if v.emit(text[:min(int64(len(text)), room)]); int64(len(text)) > room && v.column <= v.recordSize {
				v.truncated++
			}
			if v.column += int64(len(text)); len(text) < len(line) {
				v.endRecord()
			}
		}
	default:
		for len(b) > 0 {
			part := b[:min(int64(len(b)), v.recordSize-v.column)]
			text := bytes.TrimRight(part, " ")
			if len(text) > 0 {
				v.pad(v.blanks)
				v.emit(text)
				v.blanks = 0
			}
			b, v.blanks = b[len(part):], v.blanks+int64(len(part)-len(text))
			if v.column += int64(len(part)); v.column == v.recordSize {
				v.endRecord()
			}
		}
	}
}

func (v *converter) pad(n int64) {
	blanks := []byte("                                ")
	for ; n > 0; n -= int64(len(blanks)) {
		v.emit(blanks[:min(n, int64(len(blanks)))])
	}
}

func (v *converter) endRecord() {
	if v.toRecords {
		v.pad(v.recordSize - v.column)
	} else {
		v.emit([]byte{'\n'})
	}
	v.column, v.blanks = 0, 0
}

func (v *converter) finish() {
	if len(v.odd) > 0 {
		v.reshape(v.odd)
	}
	if v.column > 0 {
		v.endRecord()
	}
}
