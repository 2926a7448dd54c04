package awk

// generator gives the numbers that gawk gives for a seed: an additive lagged
// generator of degree 63, drawn through a Bays-Durham shuffle.
type generator struct {
	seed     int64
	state    [63]uint32
	index    int
	shuffle  [512]uint32
	previous uint32
}

func (g *generator) reseed(seed int64) {
	g.seed, g.index, g.state[0] = seed, 0, uint32(seed)
	for i := 1; i < len(g.state); i++ {
		x := int64(int32(g.state[i-1]))
		if x == 0 {
			x = 123459876
		}
		if x = 16807*(x%127773) - 2836*(x/127773); x < 0 { // Park and Miller's minimal standard
			x += 1<<31 - 1
		}
		g.state[i] = uint32(x)
	}
	for i := range g.shuffle {
		g.shuffle[i] = g.step()
	}
	g.previous = g.step()
	for range 10 * len(g.state) {
		g.draw()
	}
}

func (g *generator) step() uint32 {
	from := g.index
	g.index = (from + 1) % len(g.state)
	g.state[g.index] += g.state[from]
	return g.state[g.index] >> 1
}

func (g *generator) draw() float64 {
	slot := &g.shuffle[g.previous%uint32(len(g.shuffle))]
	g.previous, *slot = *slot, g.step()
	return float64(g.previous)
}

func (m *machine) generator() *generator {
	if m.random == nil {
		m.random = &generator{}
		m.random.reseed(1)
	}
	return m.random
}

func builtinRand(m *machine, _ []value) value {
	const scale = 1 << 31
	for g := m.generator(); ; {
		low, high := g.draw(), g.draw()
		if n := float64(0.5+(low/scale+high)/scale) - 0.5; n < 1 {
			return number(n)
		}
	}
}

func builtinSrand(m *machine, args []value) value {
	g, seed := m.generator(), m.c.Sys.Now().Unix()
	if len(args) > 0 {
		seed = int64(args[0].int())
	}
	previous := g.seed
	g.reseed(seed)
	return number(float64(previous))
}
