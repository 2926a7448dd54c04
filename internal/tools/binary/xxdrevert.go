package binary

import (
	"io"

	"github.com/whelk-sh/whelk/internal/tool"
)

const notHex = -1

func hexValue(b byte) int {
	switch {
	case b-'0' < 10:
		return int(b - '0')
	case (b|' ')-'a' < 6:
		return int((b|' ')-'a') + 10
	}
	return notHex
}

// revert is xxd -r. A line is an offset and then pairs of digits, up to the
// last column or a gap that is too wide; a plain dump has only the pairs.
func (v *hexView) revert(in *tool.Input) error {
	if v.style != "" && v.style != "p" {
		return v.Fatalf(255, "Sorry, cannot revert this type of hexdump")
	}
	const (
		before = iota
		inOffset
		inBytes
		after
	)
	plain := v.style == "p"
	var written, wanted int64
	state, high, gap, count := before, notHex, 0, 0
	for chunk := in.Chunk(); len(chunk) > 0 && v.out.Err() == nil; chunk = in.Chunk() {
		for _, b := range chunk {
			switch digit := hexValue(b); {
			case digit != notHex && state == before && !plain:
				state, wanted = inOffset, int64(digit)
			case digit != notHex && state == inOffset:
				wanted = wanted<<4 | int64(digit)
			case digit != notHex && state != after && high == notHex:
				state, high, gap = inBytes, digit, 0
			case digit != notHex && state != after:
				if wanted+v.seek != written {
					if err := v.moveTo(written, wanted+v.seek); err != nil {
						return err
					}
				}
				v.out.PutByte(byte(high<<4 | digit))
				wanted, count = wanted+1, count+1
				if written, high, gap = wanted+v.seek, notHex, 1; !plain && count == v.columns {
					state = after
				}
			case b == '\n' && (!plain || state == after):
				state, high, count = before, notHex, 0
			case b == '\r' || state == before || state == after || plain && (b == ' ' || b == '\t' || b == '\n'):
			default:
				if state, high, gap = inBytes, notHex, gap+1; gap == 3 {
					state = after
				}
			}
			if state == inOffset {
				gap = 0
			}
		}
	}
	return nil
}

// moveTo seeks in the output or, if it cannot, writes zeros.
func (v *hexView) moveTo(from, to int64) error {
	if err := v.out.Flush(); err != nil {
		return err
	}
	if _, err := v.out.File().Seek(to-from, io.SeekCurrent); err == nil {
		return nil
	}
	if to < from {
		return v.Fatalf(5, "Sorry, cannot seek backwards.")
	}
	var zeros [512]byte
	for ; from < to && v.out.Err() == nil; from += int64(len(zeros)) {
		v.out.Put(zeros[:min(to-from, int64(len(zeros)))])
	}
	return nil
}
