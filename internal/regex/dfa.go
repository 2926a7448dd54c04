package regex

import (
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
)

// An edge is an entry of the transition table: the offset of the next state's
// row, and flags.
type edge uint32

const (
	edgeMatched edge = 1 << (28 + iota) // a match ends before the character
	edgeIdle                            // no match is under way, so the search may skip ahead
	edgeDead                            // no match can follow
	edgeUnknown

	rowMask = edgeMatched - 1
)

// A state is a header and then threads: the instructions to go on from, best
// first. Assertions wait there until the next character is known. For the
// longest match, a divider separates threads that began at different places.
const (
	headerSide   = 3      // of the last character
	headerBegin  = 1 << 2 // a match may begin here
	headerSearch = 1 << 3 // and at every later place
	divider      = -1
)

// dfa is a deterministic automaton that is built as the text needs it, and
// starts afresh when it grows past its limit. Where the program needs the
// backtracker, it accepts more than the pattern does, and serves as a filter.
type dfa struct {
	*tree
	program  *program
	alphabet *alphabet
	memory   *memory
	reverse  bool
	anchored bool
	skipper  *skipper // nil if skipping does not pay

	table  []edge
	stride int
	starts [numSides]edge
	states []int32 // every state, end to end
	bounds []int32 // where each begins, and the last ends
	index  []int32 // hash table of state numbers, plus one
	limit  int     // bytes
	resets int

	// Scratch space for step.
	visited, queued []uint32
	generation      uint32
	stack, threads  []int32
}

func newDFA(re *Regexp, p *program, reverse bool) *dfa {
	m := &re.memory
	m.charge(512)
	d := &dfa{tree: re.tree, program: p, alphabet: re.alphabet, memory: m, reverse: reverse, anchored: reverse || re.anchored}
	// Many literals need about a state for each instruction.
	d.limit = min(max(2<<20, 512*len(p.insts)), 64<<20, m.account.Max(budget.Memory)/16)
	marks := zeroed(m, d.visited, 2*len(p.insts))
	d.visited, d.queued = marks[:len(p.insts)], marks[len(p.insts):]
	m.charge(20 * len(p.insts)) // the most that stack and threads grow to
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.stride = d.alphabet.columns + d.alphabet.columns/8 + 2
	d.table, d.states = grow(d.memory, d.table[:0], 8*d.stride), grow(d.memory, d.states[:0], 32)
	d.bounds = zeroed(d.memory, d.bounds, 1)
	d.index = zeroed(d.memory, d.index, 32)
	d.starts = [numSides]edge{edgeUnknown, edgeUnknown, edgeUnknown, edgeUnknown}
	d.resets++
}

func (d *dfa) state(number int) []int32 { return d.states[d.bounds[number]:d.bounds[number+1]] }

// slot returns the place in the index where state is, or belongs.
func (d *dfa) slot(state []int32) *int32 {
	var hash uint64
	for _, pc := range state {
		hash = (hash + uint64(pc) + 1) * 0x9e3779b97f4a7c15
	}
	for i := int(hash >> 33); ; i++ {
		slot := &d.index[i&(len(d.index)-1)]
		if *slot == 0 || slices.Equal(d.state(int(*slot-1)), state) {
			return slot
		}
	}
}

// intern returns the row of a state. Adding one may reset the automaton.
func (d *dfa) intern(state []int32) edge {
	if slot := d.slot(state); *slot != 0 {
		return edge(int(*slot-1) * d.stride)
	}
	if 4*(len(d.table)+len(d.states)+len(d.bounds)+len(d.index)) > d.limit {
		d.reset()
	}
	if count := len(d.bounds) - 1; 2*count >= len(d.index) {
		d.index = zeroed(d.memory, d.index, 2*len(d.index))
		for number := range count {
			*d.slot(d.state(number)) = int32(number + 1)
		}
	}
	row := len(d.table)
	d.table = grow(d.memory, d.table, d.stride)[:row+d.stride]
	for i := row; i < len(d.table); i++ {
		d.table[i] = edgeUnknown
	}
	d.states = append(grow(d.memory, d.states, len(state)), state...)
	d.bounds = append(grow(d.memory, d.bounds, 1), int32(len(d.states)))
	*d.slot(state) = int32(len(d.bounds) - 1)
	return edge(row)
}

// start returns the state in which to search, after the character before.
func (d *dfa) start(before rune) edge {
	side := d.side(before)
	if d.starts[side] == edgeUnknown {
		header := int32(side) | headerBegin
		if !d.anchored {
			header |= headerSearch
		}
		row := d.intern([]int32{header})
		d.starts[side] = row
	}
	return d.starts[side]
}

func (d *dfa) side(r rune) side {
	if d.asserts == 0 {
		return sideOther
	}
	return d.sideOf(r)
}

// follow returns the edge from a state on any character, building it if need be.
func (d *dfa) follow(row edge, r rune) edge {
	column := d.alphabet.column(r)
	if column < d.stride && d.table[int(row)+column] != edgeUnknown {
		return d.table[int(row)+column]
	}
	d.memory.account.Check()
	flags := d.step(d.state(int(row)/d.stride), r)
	resets := d.resets
	if column >= d.stride {
		d.reset()
	}
	if flags&edgeDead == 0 {
		flags |= d.intern(d.threads)
	}
	if resets == d.resets {
		d.table[int(row)+column] = flags
	}
	return flags
}

// step leaves in d.threads the state that follows on r, and returns its flags.
func (d *dfa) step(state []int32, r rune) (flags edge) {
	if d.generation++; d.generation == 0 {
		clear(d.visited)
		clear(d.queued)
		d.generation++
	}
	header := state[0]
	in := stepInput{char: r, folded: foldChar(r), before: side(header & headerSide), after: d.side(r)}
	d.threads = append(d.threads[:0], int32(in.after))
	if in.longest = d.reverse || d.longest(); d.reverse {
		in.before, in.after = in.after, in.before
	}
	matched := false
	for _, pc := range state[1:] {
		if matched && (pc == divider || !in.longest) {
			break
		}
		if pc == divider {
			d.divide()
		} else if d.advance(pc, &in) {
			matched = true
		}
	}
	if !matched && header&headerBegin != 0 {
		if in.longest {
			d.divide()
		}
		in.noMatch = d.NotEmpty
		if matched = d.advance(d.program.start, &in); !matched && header&headerSearch != 0 {
			d.threads[0] |= headerBegin | headerSearch
		}
	}
	if last := len(d.threads) - 1; d.threads[last] == divider {
		d.threads = d.threads[:last]
	}
	if matched {
		flags = edgeMatched
	}
	switch idle := len(d.threads) == 1; {
	case r == noChar || idle && d.threads[0]&headerSearch == 0:
		flags |= edgeDead
	case idle && d.skipper != nil && (!d.skipper.lineStarts || in.after != sideTerminator):
		flags |= edgeIdle
	}
	return flags
}

func (d *dfa) divide() {
	if last := len(d.threads) - 1; last > 0 && d.threads[last] != divider {
		d.threads = append(d.threads, divider)
	}
}

type stepInput struct {
	char, folded     rune
	before, after    side
	longest, noMatch bool
}

// advance runs one thread up to and over the character, and reports whether it
// reached a match before it.
func (d *dfa) advance(pc int32, in *stepInput) (matched bool) {
	stack := append(d.stack[:0], pc)
	for len(stack) > 0 {
		pc, stack = stack[len(stack)-1], stack[:len(stack)-1]
		for alive := true; alive && d.visited[pc] != d.generation; {
			d.visited[pc] = d.generation
			inst := &d.program.insts[pc]
			next := inst.next
			switch inst.op {
			case opMatch:
				if alive = inst.flag; !alive && !in.noMatch {
					if matched = true; !in.longest {
						stack = stack[:0]
					}
				}
			case opChar:
				alive = d.queue(next, in.char == inst.arg)
			case opFold:
				alive = d.queue(next, in.folded == inst.arg)
			case opSet:
				alive = d.queue(next, in.char != noChar && d.sets[inst.arg].has(in.char))
			case opStar:
				d.queue(pc, in.char != noChar && d.sets[inst.arg].has(in.char))
			case opBackref, opCall:
				d.queue(pc, !d.Lines || in.char != rune(d.terminator()))
			case opSplit, opIf:
				stack = append(stack, inst.arg)
			case opLoop:
				// A turn that took nothing leaves the loop at once, as in the backtracker.
				if inst.flag {
					stack, next = append(stack, next), inst.arg
				} else {
					stack = append(stack, inst.arg)
				}
			case opAssert:
				alive = assertion(inst.arg).holds(in.before, in.after)
			case opAtomic:
				next = inst.arg
			}
			pc = next
		}
	}
	d.stack = stack
	return matched
}

// queue adds a thread to the next state if it took the character. It returns
// false, since the thread goes no further in this step.
func (d *dfa) queue(pc int32, took bool) bool {
	if took && d.queued[pc] != d.generation {
		d.queued[pc] = d.generation
		d.threads = append(d.threads, pc)
	}
	return false
}
