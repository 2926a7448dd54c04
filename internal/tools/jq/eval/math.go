package eval

import (
	"math"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

var unaryMath = []struct {
	name string
	f    func(float64) float64
}{
	{"floor", math.Floor}, {"ceil", math.Ceil}, {"round", math.Round}, {"trunc", math.Trunc},
	{"rint", math.RoundToEven}, {"nearbyint", math.RoundToEven}, {"fabs", math.Abs},
	{"sqrt", math.Sqrt}, {"cbrt", math.Cbrt},
	{"exp", exponential}, {"expm1", math.Expm1}, {"log1p", math.Log1p}, {"logb", math.Logb},
	{"exp2", func(x float64) float64 { return power(2, x) }},
	{"exp10", func(x float64) float64 { return power(10, x) }},
	{"log", func(x float64) float64 { return logarithm(x, wide{high: 1}) }},
	{"log2", func(x float64) float64 { return logarithm(x, logOfTwo) }},
	{"log10", commonLogarithm},
	{"sin", math.Sin}, {"cos", math.Cos}, {"tan", math.Tan}, {"asin", math.Asin}, {"acos", math.Acos}, {"atan", math.Atan},
	{"sinh", math.Sinh}, {"cosh", math.Cosh}, {"tanh", math.Tanh},
	{"asinh", math.Asinh}, {"acosh", math.Acosh}, {"atanh", math.Atanh},
	{"erf", math.Erf}, {"erfc", math.Erfc}, {"tgamma", math.Gamma}, {"gamma", logGamma}, {"lgamma", logGamma},
	{"j0", math.J0}, {"j1", math.J1}, {"y0", math.Y0}, {"y1", math.Y1},
	{"significand", func(x float64) float64 { fraction, _ := math.Frexp(x); return 2 * fraction }},
	{"_gamma_sign", func(x float64) float64 { _, sign := math.Lgamma(x); return float64(sign) }},
	{"_exponent", func(x float64) float64 { _, exponent := math.Frexp(x); return float64(exponent) }},
}

var binaryMath = []struct {
	name string
	f    func(x, y float64) float64
}{
	{"pow", power}, {"atan2", math.Atan2}, {"hypot", math.Hypot}, {"copysign", math.Copysign},
	{"fmod", math.Mod}, {"remainder", math.Remainder}, {"drem", math.Remainder}, {"fdim", math.Dim},
	{"fmax", func(x, y float64) float64 { return max(orElse(x, y), orElse(y, x)) }},
	{"fmin", func(x, y float64) float64 { return min(orElse(x, y), orElse(y, x)) }},
	{"nextafter", math.Nextafter}, {"nexttoward", math.Nextafter},
	{"ldexp", scale}, {"scalb", scale}, {"scalbln", scale},
	{"jn", func(n, x float64) float64 { return math.Jn(besselOrder(n), x) }},
	{"yn", func(n, x float64) float64 { return math.Yn(besselOrder(n), x) }},
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func orElse(x, fallback float64) float64 {
	if math.IsNaN(x) {
		return fallback
	}
	return x
}

func scale(x, exponent float64) float64 { return math.Ldexp(x, clamp(exponent)) }

// besselOrder bounds the order, as the library's loop over it cannot be stopped.
func besselOrder(n float64) int { return max(min(clamp(n), 1<<20), -1<<20) }

func (m *Machine) needNumbers(args ...Value) error {
	for _, arg := range args {
		if !arg.IsNumber() {
			_, err := m.blame(arg, "number required")
			return err
		}
	}
	return nil
}

// mathFunction returns the function of the C library with that name and arity, or nil.
func mathFunction(name string, arity int) native {
	for i := 0; arity == 0 && i < len(unaryMath); i++ {
		if f := unaryMath[i].f; unaryMath[i].name == name {
			return func(m *Machine, in Value, _ []Value) (Value, error) {
				if err := m.needNumbers(in); err != nil {
					return none, err
				}
				return value.Float(f(in.Float())), nil
			}
		}
	}
	for i := 0; arity == 2 && i < len(binaryMath); i++ {
		if f := binaryMath[i].f; binaryMath[i].name == name {
			return func(m *Machine, _ Value, args []Value) (Value, error) {
				if err := m.needNumbers(args...); err != nil {
					return none, err
				}
				return value.Float(f(args[0].Float(), args[1].Float())), nil
			}
		}
	}
	return nil
}

func fusedMultiplyAdd(m *Machine, _ Value, args []Value) (Value, error) {
	if err := m.needNumbers(args...); err != nil {
		return none, err
	}
	return value.Float(math.FMA(args[0].Float(), args[1].Float(), args[2].Float())), nil
}

func infinite(*Machine, Value, []Value) (Value, error) { return value.Float(math.Inf(1)), nil }

func notANumber(*Machine, Value, []Value) (Value, error) { return value.Float(math.NaN()), nil }

func isInfinite(_ *Machine, in Value, _ []Value) (Value, error) {
	return value.Bool(in.IsNumber() && math.IsInf(in.Float(), 0)), nil
}

func isNaN(_ *Machine, in Value, _ []Value) (Value, error) {
	return value.Bool(in.IsNumber() && math.IsNaN(in.Float())), nil
}

func isNormal(_ *Machine, in Value, _ []Value) (Value, error) {
	const leastNormal = 0x1p-1022
	return value.Bool(in.IsNumber() && math.Abs(in.Float()) >= leastNormal && !math.IsInf(in.Float(), 0)), nil
}
