package regex

import (
	"cmp"
	"slices"
)

// Alternatives share the code for their common beginnings. That keeps each
// state of the automaton small, however many patterns there are: on literals
// it becomes that of Aho and Corasick.

const minTrieBranches = 8

// limb is an alternative, as a key of simple steps and the nodes after them.
// A step is a character, or the complement of an index into trie.steps.
type limb struct {
	key  []rune
	rest []*node
}

type trie struct {
	*compiler
	next    int32
	ordered bool    // which alternative comes first matters
	steps   []*node // the assertions and the dot that keys use
}

func (c *compiler) trie(subs []*node, next int32) int32 {
	t := trie{compiler: c, next: next, ordered: !c.reverse && (!c.longest() || !c.Grep && len(c.groups) > 0)}
	limbs := make([]limb, len(subs))
	size := 0
	for i := range subs {
		limbs[i] = t.limb(subs[i : i+1])
		charge := 48 + 4*cap(limbs[i].key)
		c.memory.charge(charge)
		size += charge
	}
	entry := t.build(limbs)
	c.memory.release(size)
	return entry
}

func (t *trie) limb(rest []*node) (l limb) {
	if rest[0].kind == concatNode {
		rest = rest[0].subs
	}
	for len(rest) > 0 {
		n, others := rest[0], rest[1:]
		if t.reverse {
			n, others = rest[len(rest)-1], rest[:len(rest)-1]
		}
		switch {
		case n.kind == literalNode && n.fold == t.IgnoreCase:
			l.key = slices.Grow(l.key, len(n.text))
			for text := Bytes(n.text); len(text) > 0; {
				var r rune
				if r, text = t.edgeChar(text, !t.reverse); n.fold {
					r = foldChar(r)
				}
				l.key = append(l.key, r)
			}
		case !t.ordered && (n.kind == assertNode || n.kind == setNode && n.text != ""):
			l.key = append(l.key, ^t.stepIndex(n))
		default:
			l.rest = rest
			return l
		}
		rest = others
	}
	return l
}

func (t *trie) stepIndex(n *node) rune {
	for i, step := range t.steps {
		if step.kind == n.kind && (n.kind == setNode || step.arg == n.arg) {
			return rune(i)
		}
	}
	t.steps = append(t.steps, n)
	return rune(len(t.steps) - 1)
}

func byFirstStep(a, b limb) int {
	if len(a.key) == 0 || len(b.key) == 0 {
		return cmp.Compare(len(a.key), len(b.key))
	}
	return cmp.Compare(a.key[0], b.key[0])
}

// build compiles limbs, whose keys it uses up. Each level of recursion sheds a
// limb and a step of all the others, so its depth is at most about the square
// root of the size of the patterns.
func (t *trie) build(limbs []limb) int32 {
	t.sort(limbs)
	entry := int32(-1)
	for len(limbs) > 0 {
		last := len(limbs) - 1
		first := last
		for first > 0 && len(limbs[last].key) > 0 && byFirstStep(limbs[first-1], limbs[last]) == 0 {
			first--
		}
		branch := t.buildShared(limbs[first:])
		if limbs = limbs[:first]; entry >= 0 {
			branch = t.split(branch, entry, false)
		}
		entry = branch
	}
	return entry
}

// sort brings together the limbs that begin alike. Those with different first
// characters exclude each other, so only a limb without a key holds its place.
func (t *trie) sort(limbs []limb) {
	if !t.ordered {
		slices.SortFunc(limbs, byFirstStep)
		return
	}
	start := 0
	for i := 0; i <= len(limbs); i++ {
		if i == len(limbs) || len(limbs[i].key) == 0 {
			slices.SortStableFunc(limbs[start:i], byFirstStep)
			start = i + 1
		}
	}
}

// buildShared compiles one limb, or several that begin alike.
func (t *trie) buildShared(limbs []limb) (entry int32) {
	shared := limbs[0].key
	for _, l := range limbs[1:] {
		n := 0
		for n < len(shared) && n < len(l.key) && shared[n] == l.key[n] {
			n++
		}
		shared = shared[:n]
	}
	if len(limbs) == 1 {
		entry = t.concat(limbs[0].rest, t.next)
	} else {
		for i := range limbs {
			limbs[i].key = limbs[i].key[len(shared):]
		}
		entry = t.build(limbs)
	}
	for _, step := range slices.Backward(shared) {
		if step < 0 {
			entry = t.compile(t.steps[^step], entry)
		} else {
			entry = t.char(step, t.IgnoreCase, entry)
		}
	}
	return entry
}
