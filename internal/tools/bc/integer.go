package bc

import (
	"cmp"
	"fmt"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/whelk-sh/whelk/internal/budget"
)

// integer is a whole number of any size. It never changes, so copies share
// its memory, and one of up to smallBits takes none.
type integer struct {
	small int64
	large *big.Int // nil if small holds the value
}

// smallBits leaves room for the sum of two small integers.
const smallBits = 62

// maxDigits keeps the longest call into math/big near a tenth of a second.
const (
	maxDigits = 1_000_000
	maxBits   = maxDigits * 3322 / 1000
)

// numberCost is what a stored number takes besides its digits.
const numberCost = 96

func fromBig(n *big.Int) integer {
	if n.BitLen() <= smallBits {
		return integer{small: n.Int64()}
	}
	return integer{large: n}
}

func small(n int) integer { return integer{small: int64(n)} }

// big returns n for package math/big, using spare if it is small.
func (n integer) big(spare *big.Int) *big.Int {
	if n.large != nil {
		return n.large
	}
	return spare.SetInt64(n.small)
}

func (n integer) bitLen() int {
	if n.large != nil {
		return n.large.BitLen()
	}
	return bits.Len64(uint64(max(n.small, -n.small)))
}

func (n integer) sign() int {
	if n.large != nil {
		return n.large.Sign()
	}
	return cmp.Compare(n.small, 0)
}

func (n integer) append(dst []byte, base int) []byte {
	if n.large != nil {
		return n.large.Append(dst, base)
	}
	return strconv.AppendInt(dst, n.small, base)
}

// integers does arithmetic under the budget.
type integers struct {
	account *budget.Account
	heap    budget.Heap
	x, y    big.Int      // spares for the operands
	powers  [16]struct { // of ten, the latest used
		exponent int
		value    integer
	}
}

// room comes before a result of that many bits is made.
func (c *integers) room(bits int) {
	if c.account.Check(); bits > maxBits {
		budget.Unwind(fmt.Errorf("a number has more than %d digits", maxDigits))
	}
	c.heap.Alloc(numberCost + bits/8)
}

func (c *integers) apply(op func(z, x, y *big.Int) *big.Int, a, b integer, bits int) integer {
	c.room(bits)
	return fromBig(op(new(big.Int), a.big(&c.x), b.big(&c.y)))
}

func (c *integers) order(a, b integer) int {
	if a.large == nil && b.large == nil {
		return cmp.Compare(a.small, b.small)
	}
	return a.big(&c.x).Cmp(b.big(&c.y))
}

func (c *integers) sum(a, b integer) integer {
	if n := (integer{small: a.small + b.small}); a.large == nil && b.large == nil && n.bitLen() <= smallBits {
		return n
	}
	return c.apply((*big.Int).Add, a, b, max(a.bitLen(), b.bitLen())+1)
}

func (c *integers) difference(a, b integer) integer {
	if b.large == nil {
		return c.sum(a, integer{small: -b.small})
	}
	return c.apply((*big.Int).Sub, a, b, max(a.bitLen(), b.bitLen())+1)
}

func (c *integers) product(a, b integer) integer {
	if bits := a.bitLen() + b.bitLen(); bits > smallBits {
		return c.apply((*big.Int).Mul, a, b, bits)
	}
	return integer{small: a.small * b.small}
}

func (c *integers) quotient(a, b integer) integer {
	q, _ := c.split(a, b)
	return q
}

func (c *integers) split(a, b integer) (quotient, rest integer) {
	if a.large == nil && b.large == nil {
		return integer{small: a.small / b.small}, integer{small: a.small % b.small}
	}
	c.room(a.bitLen())
	q, r := new(big.Int).QuoRem(a.big(&c.x), b.big(&c.y), new(big.Int))
	return fromBig(q), fromBig(r)
}

func (c *integers) power(base integer, exponent int64) integer {
	c.room(int(min(float64(max(base.bitLen()-1, 0))*float64(exponent), maxBits+1))) // refuse at once what cannot fit
	result := small(1)
	for bit := bits.Len64(uint64(exponent)) - 1; bit >= 0; bit-- {
		if result = c.product(result, result); exponent>>bit&1 != 0 {
			result = c.product(result, base)
		}
	}
	return result
}

func (c *integers) ten(exponent int) integer {
	slot := &c.powers[exponent%len(c.powers)]
	if slot.exponent != exponent || slot.value == (integer{}) {
		slot.value, slot.exponent = c.power(small(10), int64(exponent)), exponent
	}
	return slot.value
}

// root improves the square root of the upper half of n by Newton's method.
// [big.Int.Sqrt] would take dozens of full divisions in one call.
func (c *integers) root(n integer) integer {
	if c.room(n.bitLen()); n.bitLen() <= 256 {
		return fromBig(new(big.Int).Sqrt(n.big(&c.x)))
	}
	shift := uint(n.bitLen() / 4)
	upper := c.sum(c.root(fromBig(new(big.Int).Rsh(n.large, 2*shift))), small(1))
	for root := fromBig(new(big.Int).Lsh(upper.big(&c.x), shift)); ; {
		next := c.quotient(c.sum(c.quotient(n, root), root), small(2))
		if c.order(next, root) >= 0 {
			return root
		}
		root = next
	}
}
