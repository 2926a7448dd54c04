package regex

import (
	"slices"
	"unicode/utf8"
)

// literals is a set of strings, one of which a match must hold. A nil set
// says nothing. Where case is ignored they stand for every ASCII case.
type literals struct {
	texts []string
	fold  bool
}

const (
	maxProduct      = 32 // strings made by multiplying out alternatives
	maxSetExpansion = 4
	maxLiteralDepth = 12
	enoughLiteral   = 16 // bytes; longer ones are found no faster
)

func (l literals) shortest() int {
	if len(l.texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(l.texts, func(a, b string) int { return len(a) - len(b) }))
}

// score rates how well the literals filter; zero is not at all.
func (l literals) score() int {
	switch shortest := min(l.shortest(), enoughLiteral); {
	case len(l.texts) == 1:
		return 4 * shortest
	case shortest < 2:
		return 0
	case len(l.texts) <= maxProduct:
		return 3 * shortest
	default:
		return 2 * shortest
	}
}

func (l *literals) add(other literals) {
	l.texts, l.fold = append(l.texts, other.texts...), l.fold || other.fold
}

func nothingKnown() literals { return literals{texts: []string{""}} }

// prefixes returns strings of which every match of n begins with one, and
// whether they are all of the match.
func (t *tree) prefixes(n *node, depth int) (l literals, whole bool) {
	if depth > maxLiteralDepth {
		return nothingKnown(), false
	}
	switch n.kind {
	case literalNode:
		return t.literalPrefixes(n)
	case setNode:
		set := &t.sets[n.arg]
		if count := set.ascii.count(); set.wide != nil || count == 0 || count > maxSetExpansion {
			break
		}
		for c := range set.ascii.each {
			l.texts = append(l.texts, string(rune(c)))
		}
		return l, true
	case assertNode, aheadNode, behindNode, keepNode, resumeNode:
		return nothingKnown(), true
	case concatNode, groupNode, atomicNode:
		l, used := t.sequencePrefixes(n.subs, depth+1)
		return l, used == len(n.subs)
	case alternateNode:
		whole = true
		for _, sub := range n.subs {
			branch, all := t.prefixes(sub, depth+1)
			l.add(branch)
			whole = whole && all
		}
		return l, whole
	case repeatNode:
		if l, whole = t.prefixes(n.subs[0], depth+1); n.min == 0 {
			l.add(nothingKnown())
		}
		return l, whole && n.max == 1
	}
	return nothingKnown(), false
}

func (t *tree) literalPrefixes(n *node) (literals, bool) {
	if !t.Bytes && !utf8.ValidString(n.text) {
		return nothingKnown(), false
	}
	l := literals{texts: []string{n.text}, fold: n.fold}
	if !n.fold || t.Bytes || isASCII(n.text) {
		return l, true
	}
	l.texts[0] = ""
	for _, r := range n.text {
		cases := literals{texts: []string{string(r)}}
		for other := otherCase(r); other != r && r >= utf8.RuneSelf; other = otherCase(other) {
			cases.texts = append(cases.texts, string(other))
		}
		if !l.extend(cases) {
			return l, false
		}
	}
	return l, true
}

func isASCII[T string | []byte](s T) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// extend appends each of tails to each string, unless that makes too many.
func (l *literals) extend(tails literals) bool {
	switch {
	case len(l.texts) == 1 && l.texts[0] == "":
		l.texts = tails.texts
	case len(tails.texts) == 1 && tails.texts[0] == "":
	case len(l.texts)*len(tails.texts) > maxProduct || len(l.texts[0]) >= enoughLiteral:
		return false
	default:
		var product []string
		for _, head := range l.texts {
			for _, tail := range tails.texts {
				if len(head)+len(tail) > 16*enoughLiteral {
					return false
				}
				product = append(product, head+tail)
			}
		}
		l.texts = product
	}
	l.fold = l.fold || tails.fold
	return true
}

// sequencePrefixes is prefixes for nodes in turn. It counts those that the
// strings cover in full.
func (t *tree) sequencePrefixes(subs []*node, depth int) (literals, int) {
	l := nothingKnown()
	for i, sub := range subs {
		tails, whole := t.prefixes(sub, depth)
		if len(l.texts[0]) >= 4 && len(tails.texts) > 1 || !l.extend(tails) || !whole {
			return l, i
		}
	}
	return l, len(subs)
}

// required returns the best literals that a match of n holds anywhere.
func (t *tree) required(n *node, depth int) (best literals) {
	consider := func(l literals) {
		if l.score() > best.score() {
			best = l
		}
	}
	switch {
	case depth > maxLiteralDepth:
	case n.kind == literalNode:
		best, _ = t.literalPrefixes(n)
	case n.kind == concatNode:
		for subs := n.subs; len(subs) > 0; {
			l, used := t.sequencePrefixes(subs, depth)
			consider(l)
			subs = subs[max(used, 1):]
		}
		for _, sub := range n.subs {
			consider(t.required(sub, depth+1))
		}
	case n.kind == alternateNode:
		for _, sub := range n.subs {
			branch := t.required(sub, depth+1)
			if branch.shortest() == 0 {
				return literals{}
			}
			best.add(branch)
		}
	case n.kind == groupNode || n.kind == atomicNode || n.kind == repeatNode && n.min > 0 || n.kind == aheadNode && !n.negated:
		return t.required(n.subs[0], depth+1)
	}
	return best
}

// preceding returns the literal that a leading look-behind asks for, if any.
func (t *tree) preceding(n *node) literals {
	for n.kind == concatNode {
		n = n.subs[0]
	}
	if n.kind == behindNode && !n.negated && n.subs[0].kind == literalNode {
		if l, whole := t.literalPrefixes(n.subs[0]); whole && len(l.texts) == 1 {
			return l
		}
	}
	return literals{}
}

// firstBytes marks the bytes that a match of n can begin with, unless it is empty.
func (t *tree) firstBytes(n *node, first *[256]bool) {
	var set charSet
	switch n.kind {
	case literalNode:
		if n.text != "" && n.text[0] >= utf8.RuneSelf {
			set.wide = anyChar
		} else if n.text != "" {
			if set.ascii.add(n.text[0]); n.fold {
				set = set.folded()
			}
		}
	case setNode:
		set = t.sets[n.arg]
	case backrefNode, callNode, skipNode:
		set = set.complement(anyChar)
	case aheadNode, behindNode:
	default:
		for _, sub := range n.subs {
			if t.firstBytes(sub, first); n.kind == concatNode && !sub.nullable {
				break
			}
		}
	}
	for c := range set.ascii.each {
		first[c] = true
	}
	for c := utf8.RuneSelf; c < 256 && set.wide != nil; c++ {
		first[c] = true
	}
}
