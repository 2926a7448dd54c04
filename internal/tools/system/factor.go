package system

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk/internal/tool"
)

var factorSpec = tool.Spec{
	Name: "factor", Usage: "[NUMBER]...", Summary: "Print the prime factors of numbers, or of those on standard input.",
	Differs: "Numbers have at most 1,000 digits.",
	Run:     factor,
}

// maxFactorDigits keeps a primality test, which cannot be interrupted, short.
const maxFactorDigits = 1000

type factorer struct {
	*tool.Call
	primes []uint64
}

func factor(c *tool.Call) error {
	f := factorer{Call: c}
	for _, arg := range c.Args {
		f.report(arg)
	}
	if len(c.Args) > 0 {
		return nil
	}
	in := c.Stdin()
	for c.Stdout.Err() == nil && in.Scan() {
		for word := range bytes.FieldsFuncSeq(in.Text(), func(r rune) bool { return r == ' ' || r == '\t' }) {
			f.report(tool.String(word))
		}
	}
	return in.Err()
}

func (f *factorer) report(text string) {
	f.Check()
	digits := strings.TrimPrefix(strings.TrimLeft(text, " "), "+")
	if len(digits) > maxFactorDigits {
		f.Failf("a number has more than %d digits", maxFactorDigits)
		return
	}
	line := f.Stdout.Spare()
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
		line = append(strconv.AppendUint(line, n, 10), ':')
		for _, prime := range f.factorWord(n) {
			line = strconv.AppendUint(append(line, ' '), prime, 10)
		}
	} else if isInteger(digits) && digits[0] != '-' {
		n := integer(digits)
		line = append(n.Append(line, 10), ':')
		primes := f.factorBig(nil, n)
		slices.SortFunc(primes, (*big.Int).Cmp)
		for _, prime := range primes {
			line = prime.Append(append(line, ' '), 10)
		}
	} else {
		f.Failf("%s is not a valid positive integer", f.QuoteValue(text))
		return
	}
	f.Stdout.Put(append(line, '\n'))
}

// divisor tests for an odd prime by multiplying: n is a multiple exactly if
// n×inverse, modulo 2^64, is at most limit, and that product is then the quotient.
type divisor struct{ prime, inverse, limit uint64 }

const trialLimit = 5000

var trial struct {
	once     sync.Once
	divisors []divisor
}

func trialDivisors() []divisor {
	trial.once.Do(func() {
		for n := uint64(3); n < trialLimit; n += 2 {
			if isPrime(n) {
				inverse := n
				for range 5 { // each step of Newton's method doubles the correct bits
					inverse *= 2 - n*inverse
				}
				trial.divisors = append(trial.divisors, divisor{n, inverse, math.MaxUint64 / n})
			}
		}
	})
	return trial.divisors
}

// factorWord returns the factors in order. They are valid until the next call.
func (f *factorer) factorWord(n uint64) []uint64 {
	for f.primes = f.primes[:0]; n > 0 && n%2 == 0; n /= 2 {
		f.primes = append(f.primes, 2)
	}
	for divisors := trialDivisors(); ; n *= divisors[0].inverse {
		if divisors = fromDivisor(divisors, n); divisors == nil {
			break
		}
		f.primes = append(f.primes, divisors[0].prime)
	}
	if sorted := len(f.primes); n > 1 {
		f.split(n)
		slices.Sort(f.primes[sorted:])
	}
	return f.primes
}

// fromDivisor skips to the first prime that divides n, if one up to its square root does.
func fromDivisor(divisors []divisor, n uint64) []divisor {
	root := uint64(math.Sqrt(float64(n)))
	for i := range divisors {
		if d := &divisors[i]; d.prime > root {
			break
		} else if n*d.inverse <= d.limit {
			return divisors[i:]
		}
	}
	return nil
}

// split adds the factors of n, which has no small ones, by Pollard's rho method
// with Brent's search for a cycle.
func (f *factorer) split(n uint64) {
	if n < trialLimit*trialLimit || isPrime(n) {
		f.primes = append(f.primes, n)
		return
	}
	for increment, batch := uint64(1), 64; ; increment, batch = increment+1, max(batch/8, 1) {
		hare, tortoise, product, common := uint64(2), uint64(2), uint64(1), uint64(1)
		for step := 1; common == 1; step++ {
			hare = mulMod(hare, hare, n) + increment
			if product = mulMod(product, (max(hare, tortoise)-min(hare, tortoise))%n, n); step&(batch-1) == 0 {
				common = gcd(product, n)
			}
			if hare %= n; step&(step-1) == 0 {
				tortoise = hare
			}
		}
		if common != n {
			f.split(common)
			f.split(n / common)
			return
		}
	}
}

func mulMod(a, b, n uint64) uint64 {
	high, low := bits.Mul64(a, b)
	_, rest := bits.Div64(high, low, n)
	return rest
}

func gcd(a, b uint64) uint64 {
	for a != 0 {
		a, b = b%a, a
	}
	return b
}

// isPrime is the Miller-Rabin test for an odd n, with bases that make it exact below 2^64.
func isPrime(n uint64) bool {
	twos := bits.TrailingZeros64(n - 1)
	for _, base := range [...]uint64{2, 325, 9375, 28178, 450775, 9780504, 1795265022} {
		if base %= n; base == 0 {
			continue
		}
		x := uint64(1)
		for exponent := (n - 1) >> twos; exponent > 0; exponent, base = exponent/2, mulMod(base, base, n) {
			if exponent%2 == 1 {
				x = mulMod(x, base, n)
			}
		}
		passed := x == 1
		for range twos {
			passed, x = passed || x == n-1, mulMod(x, x, n)
		}
		if !passed {
			return false
		}
	}
	return true
}

// factorBig appends the factors of n in any order, splitting it until the parts fit a word.
func (f *factorer) factorBig(primes []*big.Int, n *big.Int) []*big.Int {
	if f.Check(); n.IsUint64() {
		for _, prime := range f.factorWord(n.Uint64()) {
			primes = append(primes, new(big.Int).SetUint64(prime))
		}
		return primes
	}
	if n.ProbablyPrime(0) {
		return append(primes, n)
	}
	part := f.findDivisor(n)
	return f.factorBig(f.factorBig(primes, part), new(big.Int).Quo(n, part))
}

func (f *factorer) findDivisor(n *big.Int) *big.Int {
	one := big.NewInt(1)
	var quotient, wide, difference big.Int
	for increment, batch := big.NewInt(1), 64; ; increment, batch = increment.Add(increment, one), max(batch/8, 1) {
		hare, tortoise, product, common := big.NewInt(2), big.NewInt(2), big.NewInt(1), big.NewInt(1)
		for step := 1; common.Cmp(one) == 0; step++ {
			f.Check()
			quotient.QuoRem(wide.Add(wide.Mul(hare, hare), increment), n, hare)
			quotient.QuoRem(wide.Mul(product, difference.Sub(hare, tortoise)), n, product)
			if step&(batch-1) == 0 {
				common.GCD(nil, nil, product, n)
			}
			if step&(step-1) == 0 {
				tortoise.Set(hare)
			}
		}
		if common.Cmp(n) != 0 {
			return common
		}
	}
}
