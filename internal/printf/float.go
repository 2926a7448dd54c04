package printf

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// AppendFloat appends a C double for the verbs e, f, g, a and their capitals.
// Every other verb acts as g.
func (s Spec) AppendFloat(dst []byte, f float64) []byte {
	const fractionBits, bias = 52, 1023
	raw := math.Float64bits(f)
	x := Long{mantissa: raw & (1<<fractionBits - 1), negative: math.Signbit(f)}
	switch exponent := int(raw >> fractionBits & 0x7ff); {
	case math.IsNaN(f):
		x.class = notANumber
	case math.IsInf(f, 0):
		x.class = infinite
	case exponent == 0:
		x.exponent = 1 - bias - fractionBits
	default:
		x.mantissa |= 1 << fractionBits
		x.exponent = exponent - bias - fractionBits
	}
	return s.appendReal(dst, x, fractionBits)
}

// AppendLong is [Spec.AppendFloat] for a long double.
func (s Spec) AppendLong(dst []byte, x Long) []byte { return s.appendReal(dst, x, 60) }

// appendReal formats x. In hexadecimal, its last fractionBits follow the point.
func (s Spec) appendReal(dst []byte, x Long, fractionBits int) []byte {
	start := len(dst)
	dst = s.appendSign(dst, x.negative)
	digits := len(dst)
	precision, marker := s.Precision, byte('e')
	if precision < 0 {
		precision = 6
	}
	switch verb := s.Verb | ' '; {
	case x.class == infinite:
		dst = append(dst, "inf"...)
	case x.class == notANumber:
		dst = append(dst, "nan"...)
	case verb == 'a':
		dst = x.appendHex(append(dst, "0x"...), fractionBits, s.Precision)
		digits, marker = digits+2, 'p'
	case verb == 'e' || verb == 'f':
		dst = x.appendDecimal(dst, verb, precision)
	default:
		dst = x.appendGeneral(dst, max(precision, 1), s.Flags&Alternate != 0)
	}
	if s.Flags&Alternate != 0 && x.class == finite && bytes.IndexByte(dst[digits:], '.') < 0 {
		at := len(dst)
		if i := bytes.IndexByte(dst[digits:], marker); i >= 0 {
			at = digits + i
		}
		dst = insert(dst, at, '.', 1)
	}
	if s.Verb-'A' < 26 {
		upper(dst[start:])
	}
	return s.justify(dst, start, digits, x.class == finite)
}

// exactDigits is more digits than any long double has, before or after its point.
const exactDigits = 16500

// appendDecimal appends the magnitude of x for the verb e or f.
func (x Long) appendDecimal(dst []byte, verb byte, precision int) []byte {
	if verb == 'f' {
		if scaled, ok := x.scale(precision); ok {
			start := len(dst)
			dst = strconv.AppendUint(dst, scaled, 10)
			dst = insert(dst, start, '0', precision+1-(len(dst)-start))
			return insert(dst, len(dst)-precision, '.', min(precision, 1))
		}
	} else if scaled, exponent, ok := x.significant(precision); ok {
		dst = insert(strconv.AppendUint(dst, scaled, 10), len(dst)+1, '.', min(precision, 1))
		return Spec{Flags: Plus, Precision: 2}.AppendInt(append(dst, 'e'), int64(exponent))
	}
	x.negative = false
	computed := min(precision, exactDigits)
	if f, exact := x.Float64(); exact {
		dst = strconv.AppendFloat(dst, f, verb, computed, 64)
	} else {
		dst = x.Big().Append(dst, verb, computed)
	}
	end := len(dst)
	if verb == 'e' {
		end = bytes.LastIndexByte(dst, 'e')
	}
	return insert(dst, end, '0', precision-computed)
}

// significant returns precision+1 digits and the power of ten of the first, if scale can give them.
func (x Long) significant(precision int) (scaled uint64, exponent int, ok bool) {
	if x.mantissa == 0 || precision >= maxPower {
		return 0, 0, false
	}
	const log10of2 = 78913 // in units of 2^-18
	for exponent = (x.exponent + bits.Len64(x.mantissa) - 1) * log10of2 >> 18; exponent <= precision; exponent++ {
		if scaled, ok = x.scale(precision - exponent); !ok || scaled < powersOfTen[precision+1] {
			return scaled, exponent, ok
		}
	}
	return 0, 0, false
}

// scale returns the magnitude times 10^digits, rounded half to even, if a
// 128-bit product can give it.
func (x Long) scale(digits int) (uint64, bool) {
	if x.mantissa == 0 {
		return 0, true
	}
	if digits > maxPower || x.exponent >= 0 || x.exponent <= -128 {
		return 0, false
	}
	high, low := bits.Mul64(x.mantissa, powersOfTen[digits])
	var whole, fraction, beyond uint64
	if shift := uint(-x.exponent); shift >= 64 {
		whole, fraction, beyond = high>>(shift-64), high<<(128-shift)|low>>(shift-64), low<<(128-shift)
	} else if whole, fraction = high<<(64-shift)|low>>shift, low<<(64-shift); high>>shift != 0 || whole == math.MaxUint64 {
		return 0, false
	}
	if fraction > 1<<63 || fraction == 1<<63 && (beyond != 0 || whole&1 != 0) {
		whole++
		return whole, whole != 0
	}
	return whole, true
}

// appendGeneral is %g: the digits of %e, laid out as %f if the exponent is modest.
func (x Long) appendGeneral(dst []byte, precision int, keepZeros bool) []byte {
	if !keepZeros {
		precision = min(precision, exactDigits)
	}
	start := len(dst)
	dst = x.appendDecimal(dst, 'e', precision-1)
	end := bytes.LastIndexByte(dst, 'e')
	exponent, _ := strconv.Atoi(string(dst[end+1:])) // just formatted
	switch {
	case exponent < -4 || exponent >= precision:
	case exponent < 0:
		dst = dst[:end]
		if precision > 1 {
			dst = append(dst[:start+1], dst[start+2:]...)
		}
		dst = insert(dst, start, '0', 1-exponent)
		dst[start+1], end = '.', len(dst)
	default:
		dst = dst[:end]
		if precision > 1 {
			copy(dst[start+1:], dst[start+2:start+2+exponent])
			dst[start+1+exponent] = '.'
		}
	}
	if keepZeros || bytes.IndexByte(dst[start:end], '.') < 0 {
		return dst
	}
	kept := bytes.TrimSuffix(bytes.TrimRight(dst[:end], "0"), []byte("."))
	return append(kept, dst[end:]...)
}

// appendHex is %a after the 0x.
func (x Long) appendHex(dst []byte, fractionBits, precision int) []byte {
	mantissa, exponent := x.mantissa, x.exponent+fractionBits
	if mantissa == 0 {
		exponent = 0
	}
	digits := fractionBits / 4
	if precision < 0 {
		precision = max(digits-bits.TrailingZeros64(mantissa)/4, 0)
	}
	if precision < digits {
		dropped := 4 * (digits - precision)
		rest := mantissa << (64 - dropped)
		if mantissa >>= dropped; rest > 1<<63 || rest == 1<<63 && mantissa&1 != 0 {
			mantissa++
		}
		if digits = precision; mantissa>>(4*digits) > 0xf {
			mantissa, exponent = mantissa>>4, exponent+4
		}
	}
	start := len(dst)
	dst = strconv.AppendUint(dst, mantissa, 16)
	dst = insert(dst, start, '0', digits+1-(len(dst)-start))
	dst = repeat(insert(dst, start+1, '.', min(precision, 1)), '0', precision-digits)
	return Spec{Flags: Plus, Precision: -1}.AppendInt(append(dst, 'p'), int64(exponent))
}
