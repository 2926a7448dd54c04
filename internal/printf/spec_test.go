package printf_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/shelltest"
)

func TestDoubles(t *testing.T) {
	for _, c := range []struct {
		format string
		value  float64
		want   string
	}{
		{".2f", 2.675, "2.67"},
		{".0f", 2.5, "2"},
		{"f", 1e22, "10000000000000000000000.000000"},
		{"+08.1f", math.Copysign(0, -1), "-00000.0"},
		{"g", 123456789, "1.23457e+08"},
		{"#.3g", 100, "100."},
		{"G", 1e-5, "1E-05"},
		{"a", 0.1, "0x1.999999999999ap-4"},
		{".0a", 1.9, "0x2p+0"},
		{"a", 5e-324, "0x0.0000000000001p-1022"},
		{"05f", math.Inf(-1), " -inf"},
	} {
		spec, _ := printf.ParseSpec(c.format)
		if got := string(spec.AppendFloat([]byte("e."), c.value)); got != "e."+c.want {
			t.Errorf("%%%s of %v = %q, want %q", c.format, c.value, got[2:], c.want)
		}
	}
}

func TestAppendersDoNotAllocate(t *testing.T) {
	buffer := make([]byte, 0, 256)
	allocations := testing.AllocsPerRun(10, func() {
		for _, format := range []string{"8.2f", "e", "g", "#x", "-9s"} {
			spec, _ := printf.ParseSpec(format)
			long, _, _ := printf.ParseLong("12.375")
			_ = spec.AppendLong(spec.AppendRunes(spec.AppendInt(spec.AppendFloat(buffer, 1.0/3), -5), "é"), long)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestRandomConversionsAgreeWithBash(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var scripts []string
	for range 40 {
		var script strings.Builder
		for range 40 {
			digits := func() string { return fmt.Sprint(r.Int64() >> r.IntN(64)) }
			verb, arg := pick("d", "i", "u", "o", "x", "X", "s", "c"), pick("", "-")+pick("", "", "0x")+digits()
			if r.IntN(3) > 0 {
				verb = pick("f", "f", "e", "g", "G", "a")
				arg = pick("", "-") + pick("0", "9", "99", digits()) + pick("", ".5", ".125", ".995", "."+digits()) + pick("", "", "", "e-7", "e12", "e-400")
			}
			flags := pick("", "", "-", "0") + pick("", "", "+", " ")
			if !strings.EqualFold(verb, "g") { // glibc's %#g loses a zero when it rounds up to an exponent
				flags += pick("", "", "#")
			}
			fmt.Fprintf(&script, "printf '%%%s%s%s%s|\\n' %s\n", flags, pick("", "3", "14"), pick("", ".", ".1", ".2", ".7", ".19", ".30"), verb, arg)
		}
		scripts = append(scripts, script.String())
	}
	shelltest.Compare(t, scripts...)
}

func FuzzParseLong(f *testing.F) {
	for _, seed := range []string{"2.675", "-1e-4940", "0x1.8p+3", " inf", "18446744073709551615.5", "1e99999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x, n, _ := printf.ParseLong(text)
		if n == 0 || x.IsNaN() {
			return
		}
		shown := string(printf.Spec{Verb: 'g', Precision: 21}.AppendLong(nil, x))
		if back, _, _ := printf.ParseLong(shown); back.Big().Cmp(x.Big()) != 0 {
			t.Errorf("%q prints as %s, which reads back as %v", text, shown, back.Big())
		}
	})
}

func FuzzDecimalDigits(f *testing.F) {
	f.Add(0.125, uint8(2))
	f.Add(1e-30, uint8(19))
	f.Fuzz(func(t *testing.T, value float64, precision uint8) {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return
		}
		for _, verb := range []byte("ef") {
			got := string(printf.Spec{Verb: verb, Precision: int(precision)}.AppendFloat(nil, value))
			if want := big.NewFloat(value).Text(verb, int(precision)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}
