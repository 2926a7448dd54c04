package pattern

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
)

// goal says which match a simulation looks for. The zero goal is the leftmost, longest one.
type goal struct{ atStart, atEnd, shortest bool }

// thread is one way through the program. At an opNot, inner is the state that
// the negated program has reached.
type thread struct {
	pc, inner int32
	start     int
}

// threadSet keeps the first thread to reach each place, so order is priority.
type threadSet struct {
	threads   []thread
	seen      []uint64 // by pc: the last round that reached it
	round     uint64
	negations map[[2]int32]struct{}
	accepted  int // the start of the thread that accepted, or -1
}

func (set *threadSet) reset(programSize int) {
	if len(set.seen) < programSize {
		set.seen = make([]uint64, programSize)
	}
	set.threads, set.accepted = set.threads[:0], -1
	set.round++
	if len(set.negations) > 0 {
		clear(set.negations)
	}
}

// state is a set of threads of a negated program. Equal sets share one state,
// which is what keeps negation polynomial.
type state struct {
	threads  []thread
	accepted bool
}

// machine is the scratch space of one simulation.
type machine struct {
	account *budget.Account
	code    []instruction
	flags   Flags
	sets    [2]threadSet
	pending []int32

	states  []state
	byKey   map[string]int32
	moves   map[[2]int32]int32 // from a state and a character, or from -1 and a pc
	charged int
}

var machines = sync.Pool{New: func() any { return new(machine) }}

func (p *Pattern) simulate(a *budget.Account, s string, g goal) (start, end int) {
	m := machines.Get().(*machine)
	m.account, m.code, m.flags = a, p.program, p.flags
	start, end = m.search(s, g)
	if m.charged > 0 {
		a.Release(m.charged)
	} else if len(m.code) <= maxUnmetered {
		m.account, m.code = nil, nil
		machines.Put(m)
	}
	return start, end
}

func (m *machine) search(s string, g goal) (start, end int) {
	start, end = -1, -1
	now, next := &m.sets[0], &m.sets[1]
	now.reset(len(m.code))
	m.follow(now, 0, 0, m.hiddenAt(s, 0))
	for i := 0; ; {
		m.account.Check()
		mayEnd := !g.atEnd || i == len(s) || m.flags&LeadingDir != 0 && s[i] == '/'
		if now.accepted >= 0 && mayEnd && (start < 0 || now.accepted <= start) {
			if start, end = now.accepted, i; g.shortest || g.atEnd {
				break
			}
		}
		restart := !g.atStart && start < 0
		if i == len(s) || len(now.threads) == 0 && !restart {
			break
		}
		c, size := firstChar(s[i:], m.flags)
		wild := !m.hiddenAt(s, i) && (c != '/' || m.flags&Pathname == 0)
		i += size
		hidden := m.hiddenAt(s, i)
		next.reset(len(m.code))
		if restart && g.shortest {
			m.follow(next, 0, i, hidden)
		}
		for _, t := range now.threads {
			if start < 0 || t.start <= start {
				m.step(next, t, c, wild, hidden)
			}
		}
		if restart && !g.shortest {
			m.follow(next, 0, i, hidden)
		}
		now, next = next, now
	}
	return start, end
}

// hiddenAt reports whether s has a dot at i that no wildcard may match.
func (m *machine) hiddenAt(s string, i int) bool {
	return m.flags&Period != 0 && i < len(s) && s[i] == '.' &&
		(i == 0 || m.flags&Pathname != 0 && s[i-1] == '/')
}

// step moves t over c, which wildcards match only if wild.
func (m *machine) step(set *threadSet, t thread, c rune, wild, hidden bool) {
	switch in := &m.code[t.pc]; {
	case in.op == opChar && in.char == fold(c, m.flags), wild && (in.op == opAny || in.op == opSet && in.set.has(c)):
		m.follow(set, t.pc+1, t.start, hidden)
	case wild && in.op == opStar:
		m.follow(set, t.pc, t.start, hidden)
	case wild && in.op == opNot:
		if t.inner = m.advance(t.inner, c); m.addNegation(set, t) {
			m.follow(set, in.target, t.start, hidden)
		}
	}
}

// follow adds every thread that pc leads to without consuming anything.
func (m *machine) follow(set *threadSet, pc int32, start int, hidden bool) {
	base := len(m.pending)
	for m.pending = append(m.pending, pc); len(m.pending) > base; {
		pc, m.pending = m.pending[len(m.pending)-1], m.pending[:len(m.pending)-1]
		if set.seen[pc] == set.round {
			continue
		}
		set.seen[pc] = set.round
		switch in := &m.code[pc]; in.op {
		case opFork:
			m.pending = append(m.pending, in.target, pc+1)
		case opJump:
			m.pending = append(m.pending, in.target)
		case opAccept:
			set.accepted = start
		case opStar:
			if !hidden {
				set.threads = append(set.threads, thread{pc: pc, start: start})
				m.pending = append(m.pending, pc+1)
			}
		case opNot:
			if !hidden && m.addNegation(set, thread{pc, m.initial(pc + 1), start}) {
				m.pending = append(m.pending, in.target)
			}
		default:
			set.threads = append(set.threads, thread{pc: pc, start: start})
		}
	}
}

// addNegation adds t, and reports whether it is new and may leave its negation here.
func (m *machine) addNegation(set *threadSet, t thread) bool {
	key := [2]int32{t.pc, t.inner}
	if _, ok := set.negations[key]; ok {
		return false
	}
	if set.negations == nil {
		set.negations = map[[2]int32]struct{}{}
	}
	set.negations[key] = struct{}{}
	set.threads = append(set.threads, t)
	return !m.states[t.inner].accepted
}

// initial returns the first state of the negated program at pc.
func (m *machine) initial(pc int32) int32 {
	return m.move([2]int32{-1, pc}, func(set *threadSet) { m.follow(set, pc, 0, false) })
}

// advance returns the state that follows from on c.
func (m *machine) advance(from int32, c rune) int32 {
	return m.move([2]int32{from, c}, func(set *threadSet) {
		for _, t := range m.states[from].threads {
			m.step(set, t, c, true, false)
		}
	})
}

// move returns the state for a key, and calls fill for its threads the first time.
func (m *machine) move(key [2]int32, fill func(*threadSet)) int32 {
	if id, ok := m.moves[key]; ok {
		return id
	}
	if m.moves == nil {
		m.moves, m.byKey = map[[2]int32]int32{}, map[string]int32{}
	}
	const moveCost, threadCost = 128, 64
	scratch := 8 * len(m.code)
	m.charge(moveCost + scratch)
	var set threadSet
	set.reset(len(m.code))
	fill(&set)
	m.charge(threadCost * len(set.threads))
	m.account.Release(scratch)
	m.charged -= scratch
	id := m.intern(&set)
	m.moves[key] = id
	return id
}

func (m *machine) intern(set *threadSet) int32 {
	slices.SortFunc(set.threads, func(x, y thread) int {
		return cmp.Or(cmp.Compare(x.pc, y.pc), cmp.Compare(x.inner, y.inner))
	})
	key := []byte{byte(set.accepted)}
	for _, t := range set.threads {
		key = binary.LittleEndian.AppendUint64(key, uint64(t.pc)<<32|uint64(t.inner))
	}
	id, ok := m.byKey[string(key)]
	if !ok {
		id = int32(len(m.states))
		m.states = append(m.states, state{set.threads, set.accepted >= 0})
		m.byKey[string(key)] = id
	}
	return id
}

func (m *machine) charge(n int) {
	m.account.Check()
	m.account.Must(n)
	m.charged += n
}
