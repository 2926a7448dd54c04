package eval

import "math"

// Go's exponentials and logarithms are often a digit off the C library's, which
// are almost always the nearest float, and jq prints every digit. So the ones
// that scripts use most are worked out in twice the precision.

// wide is the unevaluated sum of two floats.
type wide struct{ high, low float64 }

var logOfTwo = wide{math.Ln2, 2.3190468138462996e-17}

func (a wide) plus(b wide) wide {
	sum := a.high + b.high
	part := sum - a.high
	low := (a.high - (sum - part)) + (b.high - part) + a.low + b.low
	high := sum + low
	return wide{high, low - (high - sum)}
}

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high) // the conversion forbids fusing
	low := math.FMA(a.high, b.high, -product) + a.high*b.low + a.low*b.high
	high := product + low
	return wide{high, low - (high - product)}
}

func (a wide) over(b wide) wide {
	quotient := a.high / b.high
	return wide{high: quotient}.plus(wide{high: a.plus(b.times(wide{high: -quotient})).high / b.high})
}

// exp returns e to the a, as a fraction and a power of two.
func (a wide) exp() (fraction wide, twos int) {
	const halvings = 8
	k := math.Round(a.high / math.Ln2)
	r := a.plus(logOfTwo.times(wide{high: -k})).times(wide{high: 1.0 / (1 << halvings)})
	// The series for e^r - 1, whose later terms are too small to need the width.
	x := r.high
	rest := x * x * x * (1.0/6 + x*(1.0/24+x*(1.0/120+x*(1.0/720+x/5040))))
	sum := r.plus(r.times(r).times(wide{high: 0.5})).plus(wide{high: rest})
	for range halvings {
		sum = sum.times(sum.plus(wide{high: 2}))
	}
	return sum.plus(wide{high: 1}), int(k)
}

// wideLog improves on the library's logarithm by a step of Newton's method.
func wideLog(x float64) wide {
	guess := math.Log(x)
	fraction, twos := wide{high: -guess}.exp()
	return fraction.times(wide{high: math.Ldexp(x, twos)}).plus(wide{high: -1}).plus(wide{high: guess})
}

// ordinary reports whether x is far from zero, infinity and NaN.
func ordinary(x float64) bool { return math.Abs(x) > 0x1p-1022 && math.Abs(x) < math.MaxFloat64 }

func exponential(x float64) float64 {
	if rough := math.Exp(x); !ordinary(rough) {
		return rough
	}
	fraction, twos := wide{high: x}.exp()
	return math.Ldexp(fraction.high, twos)
}

func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !ordinary(rough) || !ordinary(x) || !ordinary(y) || y == 2 || y == 0.5 || math.Abs(x) == 1 {
		return rough
	}
	fraction, twos := wideLog(math.Abs(x)).times(wide{high: y}).exp()
	return math.Copysign(math.Ldexp(fraction.high, twos), rough)
}

// logarithm takes the natural logarithm of its base.
func logarithm(x float64, base wide) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log(x) / base.high
	}
	return wideLog(x).over(base).high
}

// commonLogarithm adds up the parts for the exponent and the fraction in the C
// library's order, which does not always give the nearest float.
func commonLogarithm(x float64) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log10(x)
	}
	const high = 0x1.34413509f6p-2 // of log10(2), with room to multiply exactly
	const low = math.Ln2/math.Ln10 - high
	fraction, twos := math.Frexp(x)
	if twos > 0 {
		fraction, twos = 2*fraction, twos-1
	}
	return float64(float64(twos)*low) + float64(math.Log10E*wideLog(fraction).high) + float64(twos)*high
}
