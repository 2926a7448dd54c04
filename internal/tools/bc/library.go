package bc

// The functions of -l are power series after a reduction of the argument. They
// work to as many extra digits as GNU bc does, so that the last digit agrees.

func (m *machine) loadLibrary() {
	m.scale = 20
	for name, f := range map[string]func(*calculator, number) number{
		"e": (*calculator).exponential, "l": (*calculator).logarithm,
		"s": (*calculator).sine, "c": (*calculator).cosine, "a": (*calculator).arctangent,
	} {
		m.symbol(name).function = &function{
			parameters: 1,
			native:     func(args []operand) number { return f(&m.calculator, args[0].number) },
		}
	}
	m.symbol("j").function = &function{
		parameters: 2,
		native:     func(args []operand) number { return m.bessel(args[0].number, args[1].number) },
	}
}

// finish returns to the caller's scale, and cuts the result to it.
func (c *calculator) finish(result number, scale int, negative bool) number {
	if c.scale = scale; negative {
		result = c.negate(result)
	}
	return c.rescale(result, scale)
}

// series adds terms to sum, counting from first by step, until one vanishes.
func (c *calculator) series(sum number, first, step int, term func(i int) number) number {
	for i := first; ; i += step {
		c.account.Check()
		next := term(i)
		if next.sign() == 0 {
			return sum
		}
		sum = c.add(sum, next)
	}
}

// oddSeries is x + x·ratio/3 + x·ratio²/5 + …
func (c *calculator) oddSeries(x, ratio number) number {
	return c.series(x, 3, 2, func(i int) number {
		x = c.multiply(x, ratio)
		return c.divide(x, decimal(i, 0))
	})
}

func (c *calculator) exponential(argument number) number {
	scale, x, one := c.scale, c.absolute(argument), decimal(1, 0)
	extra := min(c.whole(c.multiply(decimal(44, 2), x)), 2*maxDigits) // e^x has about 0.434x digits
	halvings := 0
	for c.scale = x.scale + 1; c.compare(x, one) > 0; c.scale++ {
		x, halvings = c.divide(x, decimal(2, 0)), halvings+1
	}
	c.scale = scale + 6 + int(extra)
	power, factorial := x, one
	result := c.series(c.add(one, x), 2, 1, func(i int) number {
		power, factorial = c.multiply(power, x), c.multiply(factorial, decimal(i, 0))
		return c.divide(power, factorial)
	})
	for range halvings {
		result = c.multiply(result, result)
	}
	if c.scale = scale; argument.sign() < 0 {
		return c.divide(one, result)
	}
	return c.rescale(result, scale)
}

func (c *calculator) logarithm(x number) number {
	scale, one, factor := c.scale, decimal(1, 0), 2
	if x.sign() <= 0 { // bc's stand-in for minus infinity
		return c.rescale(c.subtract(one, number{c.ten(scale), 0}), scale)
	}
	for c.scale += 6; c.compare(x, decimal(2, 0)) >= 0 || c.compare(x, decimal(5, 1)) <= 0; factor *= 2 {
		x = c.squareRoot(x)
	}
	x = c.divide(c.subtract(x, one), c.add(x, one))
	return c.finish(c.multiply(decimal(factor, 0), c.oddSeries(x, c.multiply(x, x))), scale, false)
}

func (c *calculator) sine(argument number) number {
	scale, x, four := c.scale, c.absolute(argument), decimal(4, 0)
	c.scale = scale*11/10 + 2
	eighth := c.arctangent(decimal(1, 0)) // of a turn
	c.scale = 0
	halfTurns := c.divide(c.add(c.divide(x, eighth), decimal(2, 0)), four)
	if x = c.subtract(x, c.multiply(c.multiply(four, halfTurns), eighth)); c.modulo(halfTurns, decimal(2, 0)).sign() != 0 {
		x = c.negate(x)
	}
	c.scale = scale + 2
	ratio := c.negate(c.multiply(x, x))
	return c.finish(c.series(x, 3, 2, func(i int) number {
		x = c.multiply(x, c.divide(ratio, decimal(i*(i-1), 0)))
		return x
	}), scale, argument.sign() < 0)
}

func (c *calculator) cosine(x number) number {
	scale := c.scale
	c.scale = scale * 12 / 10
	return c.finish(c.sine(c.add(x, c.multiply(c.arctangent(decimal(1, 0)), decimal(2, 0)))), scale, false)
}

func (c *calculator) arctangent(argument number) number {
	scale, x, one, fifth := c.scale, c.absolute(argument), decimal(1, 0), decimal(2, 1)
	guard := 3
	if scale <= 60 && (c.compare(x, one) == 0 || c.compare(x, fifth) == 0) {
		guard = 12 // GNU bc knows these two exactly
	}
	sum, step := decimal(0, 0), decimal(0, 0)
	if c.compare(x, fifth) > 0 {
		c.scale = scale + guard + 2
		step = c.arctangent(fifth)
	}
	for c.scale = scale + guard; c.compare(x, fifth) > 0; sum = c.add(sum, step) {
		x = c.divide(c.subtract(x, fifth), c.add(one, c.multiply(x, fifth)))
	}
	return c.finish(c.add(sum, c.oddSeries(x, c.negate(c.multiply(x, x)))), scale, argument.sign() < 0)
}

func (c *calculator) bessel(order, x number) number {
	scale, n := c.scale, c.whole(c.absolute(order))
	c.scale = scale * 3 / 2
	front, factorial := c.divide(c.raise(x, n), c.raise(decimal(2, 0), n)), decimal(1, 0)
	for i := range int(n) {
		factorial = c.multiply(factorial, decimal(i+1, 0))
	}
	front = c.divide(front, factorial)
	term, ratio := decimal(1, 0), c.divide(c.negate(c.multiply(x, x)), decimal(4, 0))
	c.scale += c.length(front) - front.scale
	sum := c.series(term, 1, 1, func(i int) number {
		term = c.divide(c.divide(c.multiply(term, ratio), decimal(i, 0)), decimal(int(n)+i, 0))
		return term
	})
	c.scale = scale
	return c.finish(c.multiply(front, sum), scale, order.sign() < 0 && n%2 == 1)
}
