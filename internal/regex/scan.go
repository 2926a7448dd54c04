package regex

// checkEvery is how many bytes a search covers between looks at the deadline.
const checkEvery = 1 << 20

// forward returns the end of the leftmost match in b[from:], or -1. With
// earliest it stops at the first place where any match ends.
func (d *dfa) forward(b []byte, from int, earliest bool) int {
	end, i := -1, from
	if d.skipper != nil {
		if i = d.skip(b, i); i < 0 {
			return -1
		}
	}
	row := d.startAt(b, i)
	for columns := &d.alphabet.byByte; ; {
		next := edgeUnknown
		table, text := d.table, b[:min(len(b), i+checkEvery)]
		for ; i < len(text); i++ {
			next = table[row+edge(columns[text[i]])]
			if next > rowMask {
				if next >= edgeIdle || earliest {
					break
				}
				end, next = i, next&rowMask
			}
			row = next
		}
		size := 1
		if i == len(text) || next == edgeUnknown {
			d.memory.account.Check()
			r := noChar
			if i < len(b) {
				r, size = decode(b[i:], d.Bytes)
			}
			next = d.follow(row, r)
		}
		if next&edgeMatched != 0 {
			if end = i; earliest {
				return end
			}
		}
		if next&edgeDead != 0 {
			return end
		}
		row, i = next&rowMask, i+size
		if next&edgeIdle != 0 {
			if i = d.skip(b, i); i < 0 {
				return -1
			}
			row = d.startAt(b, i)
		}
	}
}

func (d *dfa) startAt(b []byte, at int) edge {
	if d.asserts == 0 && d.starts[sideOther] != edgeUnknown {
		return d.starts[sideOther]
	}
	if at > 0 && b[at-1] == d.terminator() && d.starts[sideTerminator] != edgeUnknown {
		return d.starts[sideTerminator]
	}
	return d.start(d.charBefore(b, at))
}

// skip moves to where a match may begin, and gives up skipping if it gains
// too little. The caller holds no row across it.
func (d *dfa) skip(b []byte, from int) int {
	d.memory.account.Check()
	next := d.skipper.next(b, from)
	if !d.skipper.pays(b, from, next) {
		d.skipper = nil
		d.reset()
	}
	return next
}

// backward returns the start of the longest match in b[from:] that ends at end.
func (d *dfa) backward(b []byte, from, end int) int {
	start := end
	row := d.start(d.charAt(b, end))
	for i, columns := end, &d.alphabet.byByte; ; {
		next, size := edgeUnknown, 1
		if i > from {
			next = d.table[row+edge(columns[b[i-1]])]
		}
		if next == edgeUnknown || i%checkEvery == 0 {
			d.memory.account.Check()
			var r rune
			if i > from {
				r, size = decodeLast(b[from:i], d.Bytes)
			} else {
				r = d.charBefore(b, i)
			}
			next = d.follow(row, r)
		}
		if next&edgeMatched != 0 {
			start = i
		}
		if next&edgeDead != 0 || i == from {
			return start
		}
		row, i = next&rowMask, i-size
	}
}
