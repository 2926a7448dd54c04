package regex

// tree is a parsed pattern. Nothing changes it afterwards, so clones share it.
type tree struct {
	Options
	root     *node
	sets     []charSet
	word     *charSet // what word assertions go by; nil if there are none
	groups   []*node  // groups[0] is group 1
	callees  []*node  // the patterns that callNodes run
	warnings []string
	size     int // of the pattern

	asserts    uint16 // a bit for each assertion in use
	backtracks bool   // it needs more than an automaton can do
	keeps      bool   // \K may move the start of a match
	stateful   bool   // whether a part matches depends on more than where it starts
}

func (t *tree) uses(a assertion) bool { return t.asserts>>a&1 != 0 }

type nodeKind uint8

const (
	literalNode   nodeKind = iota // text, which may be empty
	setNode                       // one character of sets[arg]
	assertNode                    // assertion arg
	concatNode                    // subs in turn
	alternateNode                 // one of subs
	repeatNode                    // subs[0], min to max times
	groupNode                     // subs[0], captured as group arg named text
	backrefNode                   // what group arg matched
	aheadNode                     // subs[0] comes next
	behindNode                    // subs[0], of min to max characters, came before
	atomicNode                    // the first way that subs[0] matches
	keepNode                      // \K
	callNode                      // callees[arg]
	conditionNode                 // subs[0] if group arg is set, or else subs[1]
	skipNode                      // (*SKIP)
	resumeNode                    // \G: where the search began
)

const unbounded = -1

type node struct {
	kind     nodeKind
	fold     bool // a literal or back-reference ignores case
	lazy     bool
	negated  bool // look-around
	nullable bool // it may match without taking a character
	height   int32
	arg      int32
	min, max int32
	text     string
	subs     []*node
}

// anchor returns the strongest of beginText and beginLine that every match of
// n starts with.
func (n *node) anchor() (assertion, bool) {
	switch n.kind {
	case assertNode:
		a := assertion(n.arg)
		return a, a == beginText || a == beginLine
	case concatNode, groupNode, atomicNode:
		return n.subs[0].anchor()
	case alternateNode:
		weakest := beginText
		for _, sub := range n.subs {
			a, ok := sub.anchor()
			if !ok {
				return 0, false
			}
			weakest = max(weakest, a)
		}
		return weakest, true
	}
	return 0, false
}

// maxWidth stands for any width that is not worth counting.
const maxWidth = 1 << 30

// width returns the fewest and the most characters that n matches.
func (t *tree) width(n *node) (least, most int64) {
	switch n.kind {
	case literalNode:
		for text := Bytes(n.text); len(text) > 0; least++ {
			_, size := decode(text, t.Bytes)
			text = text[size:]
		}
		most = least
	case setNode:
		return 1, 1
	case concatNode, groupNode, atomicNode:
		for _, sub := range n.subs {
			low, high := t.width(sub)
			least, most = least+low, most+high
		}
	case alternateNode, conditionNode:
		least = maxWidth
		for _, sub := range n.subs {
			low, high := t.width(sub)
			least, most = min(least, low), max(most, high)
		}
	case repeatNode:
		least, most = t.width(n.subs[0])
		if least *= int64(n.min); n.max == unbounded {
			most *= maxWidth
		} else {
			most *= int64(n.max)
		}
	case backrefNode, callNode:
		return 0, maxWidth
	}
	return min(least, maxWidth), min(most, maxWidth)
}
