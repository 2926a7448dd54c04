package printf_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/whelk-sh/whelk/internal/printf"
)

func TestLongArithmeticRoundsAsBigFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() *big.Float {
		mantissa := [...]uint64{random.Uint64(), random.Uint64() << 60, 1<<63 | random.Uint64N(3), 1<<64 - 1, 0}[random.IntN(5)]
		f := new(big.Float).SetUint64(mantissa)
		return f.SetMantExp(f, random.IntN(90)-80)
	}
	for range 20000 {
		a, b := number(), number()
		x, y := printf.LongOf(a), printf.LongOf(b)
		check := func(name string, got printf.Long, want *big.Float) {
			if got.Big().Cmp(want) != 0 {
				t.Fatalf("%s(%x, %x) = %x, want %x", name, a, b, got.Big(), want)
			}
		}
		check("Mul", x.Mul(y), new(big.Float).Mul(a, b))
		check("Extend", x.Extend(y), new(big.Float).Add(a, b))
		if b.Sign() != 0 {
			check("Quo", x.Quo(y), new(big.Float).Quo(a, b))
		}
		whole, exact := x.Trunc()
		integer, _ := a.Int(nil)
		check("Trunc", whole, new(big.Float).SetInt(integer))
		if exact != a.IsInt() || x.Reaches(y) != (a.Cmp(b) >= 0) {
			t.Fatalf("Trunc or Reaches is wrong for %x, %x", a, b)
		}
	}
}
