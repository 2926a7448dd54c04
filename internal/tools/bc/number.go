package bc

import (
	"fmt"
	"math"
	"math/big"

	"github.com/whelk-sh/whelk/internal/budget"
)

// number is digits / 10^scale. Its digits never change, so copies share them.
type number struct {
	digits *big.Int
	scale  int
}

// maxDigits keeps the longest call into math/big near a tenth of a second.
const (
	maxDigits = 1_000_000
	maxBits   = maxDigits * 3322 / 1000
)

// numberCost is what a number takes besides its digits.
const numberCost = 80

func (n number) size() int { return numberCost + 8*cap(n.digits.Bits()) }

func (n number) sign() int { return n.digits.Sign() }

// calculator does bc's arithmetic, whose results are cut off, never rounded.
type calculator struct {
	account *budget.Account
	heap    budget.Heap
	scale   int
	powers  [8]struct { // of ten, the latest used
		exponent int
		value    *big.Int
	}
}

// room comes before a result of that many bits is made.
func (c *calculator) room(bits int) *big.Int {
	if c.account.Check(); bits > maxBits {
		budget.Unwind(fmt.Errorf("a number has more than %d digits", maxDigits))
	}
	c.heap.Alloc(numberCost + bits/8)
	return new(big.Int)
}

func (c *calculator) integer(n int) number { return number{c.room(64).SetInt64(int64(n)), 0} }

func (c *calculator) product(a, b *big.Int) *big.Int { return c.room(a.BitLen()+b.BitLen()).Mul(a, b) }

func (c *calculator) quotient(a, b *big.Int) *big.Int { return c.room(a.BitLen()).Quo(a, b) }

func (c *calculator) power(base *big.Int, exponent int64) *big.Int {
	c.room(int(min(float64(base.BitLen()-1)*float64(exponent), maxBits+1))) // refuse at once what cannot fit
	result := big.NewInt(1)
	for bit := int64(1) << 62; bit > 0; bit >>= 1 {
		if bit <= exponent {
			result = c.product(result, result)
		}
		if exponent&bit != 0 {
			result = c.product(result, base)
		}
	}
	return result
}

func (c *calculator) ten(exponent int) *big.Int {
	slot := &c.powers[exponent%len(c.powers)]
	if slot.value == nil || slot.exponent != exponent {
		slot.value, slot.exponent = c.power(big.NewInt(10), int64(exponent)), exponent
	}
	return slot.value
}

// rescale gives n exactly that many digits after the point.
func (c *calculator) rescale(n number, scale int) number {
	switch {
	case scale > n.scale:
		return number{c.product(n.digits, c.ten(scale-n.scale)), scale}
	case scale < n.scale:
		return number{c.quotient(n.digits, c.ten(n.scale-scale)), scale}
	}
	return n
}

// whole returns the part of n before the point, or an extreme if that is too large.
func (c *calculator) whole(n number) int64 {
	if digits := c.rescale(n, 0).digits; digits.IsInt64() {
		return max(digits.Int64(), -math.MaxInt64)
	}
	return int64(n.sign()) * math.MaxInt64
}

func (c *calculator) align(a, b number) (x, y *big.Int, scale int) {
	scale = max(a.scale, b.scale)
	return c.rescale(a, scale).digits, c.rescale(b, scale).digits, scale
}

func (c *calculator) compare(a, b number) int {
	x, y, _ := c.align(a, b)
	return x.Cmp(y)
}

func (c *calculator) negate(n number) number {
	return number{c.room(n.digits.BitLen()).Neg(n.digits), n.scale}
}

func (c *calculator) add(a, b number) number {
	x, y, scale := c.align(a, b)
	return number{c.room(max(x.BitLen(), y.BitLen())).Add(x, y), scale}
}

func (c *calculator) subtract(a, b number) number {
	x, y, scale := c.align(a, b)
	return number{c.room(max(x.BitLen(), y.BitLen())).Sub(x, y), scale}
}

func (c *calculator) multiply(a, b number) number {
	exact := number{c.product(a.digits, b.digits), a.scale + b.scale}
	return c.rescale(exact, min(exact.scale, max(c.scale, a.scale, b.scale)))
}

func (c *calculator) divide(a, b number) number {
	if b.sign() == 0 {
		fail("Divide by zero")
	}
	return number{c.quotient(c.rescale(a, c.scale+b.scale).digits, b.digits), c.scale}
}

func (c *calculator) modulo(a, b number) number {
	if b.sign() == 0 {
		fail("Modulo by zero")
	}
	return c.subtract(a, number{c.product(c.divide(a, b).digits, b.digits), c.scale + b.scale})
}

func (c *calculator) raise(base number, exponent int64) number {
	count := max(exponent, -exponent)
	switch {
	case count == math.MaxInt64:
		fail("exponent too large in raise")
	case exponent < 0 && base.sign() == 0:
		fail("divide by zero")
	}
	scale := int(min(float64(base.scale)*float64(count), math.MaxInt32))
	exact := number{c.power(base.digits, count), scale}
	if exponent < 0 {
		return c.divide(c.integer(1), exact)
	}
	return c.rescale(exact, min(exact.scale, max(c.scale, base.scale)))
}

func (c *calculator) squareRoot(n number) number {
	switch {
	case n.sign() < 0:
		fail("Square root of a negative number")
	case n.sign() == 0 || n.digits.Cmp(c.ten(n.scale)) == 0:
		return c.rescale(n, 0)
	}
	scale := max(c.scale, n.scale)
	return number{c.integerRoot(c.rescale(n, 2*scale).digits), scale}
}

// integerRoot improves the root of the upper half of n by Newton's method.
// [big.Int.Sqrt] would take dozens of full divisions in one call.
func (c *calculator) integerRoot(n *big.Int) *big.Int {
	if n.BitLen() <= 256 {
		return c.room(128).Sqrt(n)
	}
	shift := uint(n.BitLen() / 4)
	root := c.integerRoot(c.room(n.BitLen()/2).Rsh(n, 2*shift))
	root.Lsh(root.Add(root, big.NewInt(1)), shift)
	for {
		next := c.quotient(n, root)
		if next.Rsh(next.Add(next, root), 1); next.Cmp(root) >= 0 {
			return root
		}
		root = next
	}
}

// length counts the significant digits, as bc's length does.
func (c *calculator) length(n number) int {
	count := int(float64(n.digits.BitLen()) * math.Log10(2))
	if n.digits.CmpAbs(c.ten(count)) >= 0 {
		count++
	}
	return max(count, n.scale, 1)
}
