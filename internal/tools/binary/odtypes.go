package binary

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

// dumpType is one way in which od shows a block, such as x2.
type dumpType struct {
	layout      printf.Spec // its verb is the type's letter
	size, width int
	text        bool // the printable characters follow
}

func newDumpType(letter byte, size int) dumpType {
	t := dumpType{layout: printf.Spec{Verb: letter, Precision: -1}, size: size, width: 3}
	switch i := bits.TrailingZeros(uint(size)); letter {
	case 'd':
		t.width = [...]int{4, 6, 11, 20}[i]
	case 'u':
		t.width = [...]int{3, 5, 10, 20}[i]
	case 'o':
		t.width, t.layout.Precision = (8*size+2)/3, (8*size+2)/3
	case 'x':
		t.width, t.layout.Precision = 2*size, 2*size
	case 'f':
		t.width = [...]int{15, 24, 29}[i-2]
	}
	return t
}

func (d *octalDump) addTypes(types string) error {
	for rest := types; rest != ""; {
		letter, size := rest[0], 1
		rest = rest[1:]
		names, sizes, kind := "CSIL", []int{1, 2, 4, 8}, "integral"
		switch letter {
		case 'a', 'c':
			names = ""
		case 'd', 'u', 'o', 'x':
			size = 4
		case 'f':
			names, sizes, kind, size = "FDL", []int{4, 8, 16}, "floating point", 8
		default:
			return fmt.Errorf("invalid character '%c' in type string %s", letter, d.QuoteValue(types))
		}
		if after := strings.TrimLeft(rest, "0123456789"); names != "" && len(after) < len(rest) {
			if size, _ = strconv.Atoi(rest[:len(rest)-len(after)]); !slices.Contains(sizes, size) {
				return fmt.Errorf("invalid type string %s;\nthis system doesn't provide a %d-byte %s type", d.QuoteValue(types), size, kind)
			}
			rest = after
		} else if rest != "" && strings.IndexByte(names, rest[0]) >= 0 {
			size, rest = sizes[strings.IndexByte(names, rest[0])], rest[1:]
		}
		t := newDumpType(letter, size)
		rest, t.text = strings.CutPrefix(rest, "z")
		d.types = budget.Append(&d.Account, d.types, t)
	}
	return nil
}

func (t *dumpType) append(dst []byte, layout printf.Spec, field []byte, bigEndian bool) []byte {
	if bigEndian {
		var reversed [16]byte
		field = reversed[:copy(reversed[:], field)]
		slices.Reverse(field)
	}
	switch layout.Verb {
	case 'a':
		return layout.AppendString(dst, characterName(field[0]&0x7f))
	case 'c':
		var text [3]byte
		return layout.AppendString(dst, tool.String(appendEscaped(text[:0], field[0])))
	case 'd':
		return layout.AppendInt(dst, signExtend(littleEndian(field), t.size))
	case 'f':
		return layout.AppendString(dst, shortestFloat(field))
	}
	return layout.AppendUint(dst, littleEndian(field))
}

func decodeFloat(field []byte) float64 {
	if len(field) == 4 {
		return float64(math.Float32frombits(uint32(littleEndian(field))))
	}
	return math.Float64frombits(littleEndian(field))
}

// shortestFloat is %g with as many digits as it takes to read the number back,
// and no fewer than the type always holds.
func shortestFloat(field []byte) string {
	if len(field) == 16 {
		return shortestLong(littleEndian(field[:8]), littleEndian(field[8:10]))
	}
	f, least, smallest := decodeFloat(field), 15, 0x1p-1022
	if len(field) == 4 {
		least, smallest = 6, 0x1p-126
	}
	if math.Abs(f) < smallest {
		least = 1
	}
	digits, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(f), 'e', -1, 8*len(field)), "e")
	return string(printf.Spec{Verb: 'g', Precision: max(len(digits)-1, least)}.AppendFloat(nil, f))
}

func shortestLong(mantissa, top uint64) string {
	const bias, special = 16383, 0x7fff
	sign, exponent, least := "-"[:top>>15], int(top&special), 18
	switch {
	case exponent == special && mantissa == 1<<63:
		return sign + "inf"
	case exponent == special || exponent > 0 && mantissa < 1<<63:
		return sign + "nan"
	case exponent == 0:
		exponent, least = 1, 1
	}
	value := new(big.Float).SetUint64(mantissa)
	x := printf.LongOf(value.SetMantExp(value, exponent-bias-63))
	for layout := (printf.Spec{Verb: 'g', Precision: least}); ; layout.Precision++ {
		text := string(layout.AppendLong(nil, x))
		if back, _, _ := printf.ParseLong(text); back == x || mantissa == 0 || layout.Precision == 21 {
			return sign + text
		}
	}
}
