package printf

import "math/bits"

// This file is arithmetic that rounds as the processor's does. It is for finite
// numbers whose results stay far from the limits of the exponent.

// LongInt returns n as a long double.
func LongInt(n int64) Long {
	if n < 0 {
		return rounded(0, uint64(-n), 0).Neg()
	}
	return rounded(0, uint64(n), 0)
}

// rounded returns the long double nearest to (high × 2^64 + low) × 2^exponent.
func rounded(high, low uint64, exponent int) Long {
	if high == 0 {
		if low == 0 {
			return Long{}
		}
		high, low, exponent = low, 0, exponent-64
	}
	shift := bits.LeadingZeros64(high)
	x, rest := Long{mantissa: high<<shift | low>>(64-shift), exponent: exponent + 64 - shift}, low<<shift
	if rest > 1<<63 || rest == 1<<63 && x.mantissa&1 != 0 {
		if x.mantissa++; x.mantissa == 0 {
			x.mantissa, x.exponent = 1<<63, x.exponent+1
		}
	}
	return x
}

// Neg returns -x.
func (x Long) Neg() Long {
	x.negative = !x.negative
	return x
}

// Sign returns -1, 0 or 1.
func (x Long) Sign() int {
	switch {
	case x.mantissa == 0:
		return 0
	case x.negative:
		return -1
	}
	return 1
}

// Reaches reports whether x is at least as far from zero as y.
func (x Long) Reaches(y Long) bool {
	if x.mantissa == 0 || y.mantissa == 0 || x.exponent == y.exponent {
		return x.mantissa >= y.mantissa
	}
	return x.exponent > y.exponent
}

// Mul returns x × y.
func (x Long) Mul(y Long) Long {
	high, low := bits.Mul64(x.mantissa, y.mantissa)
	z := rounded(high, low, x.exponent+y.exponent)
	z.negative = x.negative != y.negative
	return z
}

// Quo returns x / y, for a y that is not zero.
func (x Long) Quo(y Long) Long {
	z := quotient(x.mantissa, y.mantissa)
	if z.negative = x.negative != y.negative; z.mantissa != 0 {
		z.exponent += x.exponent - y.exponent
	}
	return z
}

// Extend returns x, moved away from zero by the size of y.
func (x Long) Extend(y Long) Long {
	negative := x.negative
	if !x.Reaches(y) {
		x, y = y, x
	}
	if gap := uint(x.exponent - y.exponent); y.mantissa != 0 && gap <= 64 {
		// The sum is taken at half size, with room for a carry.
		low, carry := bits.Add64(x.mantissa<<63, y.mantissa<<(63-min(gap, 63))>>(gap/64), 0)
		low |= y.mantissa & uint64(gap/64) // a bit that fell off can only break a tie
		x = rounded(x.mantissa>>1+y.mantissa>>(gap+1)+carry, low, x.exponent-63)
	}
	x.negative = negative
	return x
}

// Trunc returns x without its fraction, and whether it had none.
func (x Long) Trunc() (whole Long, exact bool) {
	if whole = x; x.exponent < 0 {
		whole.mantissa = x.mantissa >> -x.exponent << -x.exponent
	}
	if whole.mantissa == 0 {
		whole = Long{}
	}
	return whole, whole.mantissa == x.mantissa
}
