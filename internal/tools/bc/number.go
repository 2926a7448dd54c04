package bc

import "math"

// number is digits / 10^scale.
type number struct {
	digits integer
	scale  int
}

func decimal(digits, scale int) number { return number{small(digits), scale} }

func (n number) size() int { return numberCost + n.digits.bitLen()/8 }

func (n number) sign() int { return n.digits.sign() }

// calculator does bc's arithmetic, whose results are cut off, never rounded.
type calculator struct {
	integers
	scale int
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
	if digits := c.rescale(n, 0).digits; digits.large == nil {
		return digits.small
	}
	return int64(n.sign()) * math.MaxInt64
}

func (c *calculator) align(a, b number) (x, y integer, scale int) {
	scale = max(a.scale, b.scale)
	return c.rescale(a, scale).digits, c.rescale(b, scale).digits, scale
}

func (c *calculator) compare(a, b number) int {
	x, y, _ := c.align(a, b)
	return c.order(x, y)
}

func (c *calculator) negate(n number) number {
	return number{c.difference(integer{}, n.digits), n.scale}
}

func (c *calculator) absolute(n number) number {
	if n.sign() < 0 {
		return c.negate(n)
	}
	return n
}

func (c *calculator) add(a, b number) number {
	x, y, scale := c.align(a, b)
	return number{c.sum(x, y), scale}
}

func (c *calculator) subtract(a, b number) number {
	x, y, scale := c.align(a, b)
	return number{c.difference(x, y), scale}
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
		return c.divide(decimal(1, 0), exact)
	}
	return c.rescale(exact, min(exact.scale, max(c.scale, base.scale)))
}

func (c *calculator) squareRoot(n number) number {
	switch {
	case n.sign() < 0:
		fail("Square root of a negative number")
	case n.sign() == 0 || c.order(n.digits, c.ten(n.scale)) == 0:
		return c.rescale(n, 0)
	}
	scale := max(c.scale, n.scale)
	return number{c.root(c.rescale(n, 2*scale).digits), scale}
}

// length counts the significant digits, as bc's length does.
func (c *calculator) length(n number) int {
	count := int(float64(n.digits.bitLen()) * math.Log10(2))
	if c.order(c.absolute(n).digits, c.ten(count)) >= 0 {
		count++
	}
	return max(count, n.scale, 1)
}
