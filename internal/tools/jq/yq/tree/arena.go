package tree

import (
	"strconv"
	"unsafe"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

const (
	nodeSize      = int(unsafe.Sizeof(Node{})) + 16
	indexKeySize  = 48
	longestSearch = 64
)

// Arena makes nodes. Each stays charged until [Arena.Forget] passes over it,
// and from then on for as long as a held node leads to it.
type Arena struct {
	*value.Heap
	// MergeToSpec lets a mapping's own keys win over merged ones wherever they
	// stand. Without it the later one wins, as is yq's default.
	MergeToSpec bool

	held            []*Node
	depth, maxDepth int
}

// NewArena returns an arena that charges account.
func NewArena(account *budget.Account) *Arena {
	a := &Arena{Heap: value.NewHeap(account), maxDepth: account.Max(budget.NestingDepth)}
	a.AddRoot(a)
	return a
}

// Mark implements [value.Root].
func (a *Arena) Mark(c *value.Census) {
	c.Bytes += 8 * cap(a.held)
	clear(a.held[len(a.held):cap(a.held)])
	var pending []*Node
	visit := func(nodes ...*Node) {
		for _, n := range nodes {
			if n != nil && n.mark != c.Epoch {
				n.mark, pending = c.Epoch, append(pending, n)
			}
		}
	}
	for visit(a.held...); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		c.Bytes += nodeSize + len(n.keys)*indexKeySize
		for _, text := range [...]string{n.Value, n.Anchor, n.Head, n.Trailing, n.Foot} {
			c.Text(text)
		}
		visit(n.Parent, n.Key, n.Alias)
		visit(n.Content...)
	}
}

// Held returns a mark for [Arena.Forget].
func (a *Arena) Held() int { return len(a.held) }

// Hold keeps nodes charged.
func (a *Arena) Hold(nodes ...*Node) {
	a.held = append(value.Grow(a.Heap, a.held, len(nodes)), nodes...)
}

// Forget lets go of what was made or held since the mark, except for keep.
func (a *Arena) Forget(mark int, keep ...*Node) {
	a.Hold(keep...) // first, since growing may take a census
	a.held = append(a.held[:mark], keep...)
}

// Enter counts a level of recursion, until [Arena.Leave].
func (a *Arena) Enter() {
	a.Check()
	if a.depth++; a.depth > a.maxDepth {
		a.Exceed(budget.NestingDepth)
	}
}

// Leave ends a level of recursion.
func (a *Arena) Leave() { a.depth-- }

// New returns a node like the model.
func (a *Arena) New(model Node) *Node {
	a.Alloc(nodeSize)
	model.mark, model.keys = 0, nil
	a.Hold(&model)
	return &model
}

// Scalar returns a scalar. Its text must be short, or already paid for.
func (a *Arena) Scalar(tag, text string) *Node {
	return a.New(Node{Kind: yaml.ScalarNode, Tag: tag, Value: text})
}

// Text returns a string, with a copy of text.
func (a *Arena) Text(text string) *Node { return a.Scalar(Str, a.Copy(text).Text()) }

// Null returns null.
func (a *Arena) Null() *Node { return a.Scalar(Null, "null") }

// Bool returns true or false.
func (a *Arena) Bool(b bool) *Node { return a.Scalar(Bool, strconv.FormatBool(b)) }

// Int returns an integer.
func (a *Arena) Int(n int) *Node { return a.Scalar(Int, strconv.Itoa(n)) }

// Seq returns a sequence that adopts the items.
func (a *Arena) Seq(items ...*Node) *Node {
	return a.Add(a.New(Node{Kind: yaml.SequenceNode, Tag: Seq}), items...)
}

// Map returns a mapping that adopts the keys and values.
func (a *Arena) Map(pairs ...*Node) *Node {
	return a.Add(a.New(Node{Kind: yaml.MappingNode, Tag: Map}), pairs...)
}

// Add makes n adopt more children, and returns it.
func (a *Arena) Add(n *Node, children ...*Node) *Node {
	n.Content = value.Grow(a.Heap, n.Content, len(children))
	for _, child := range children {
		i := len(n.Content)
		child.Parent, child.Key, child.Index, child.IsKey = n, nil, int32(i), n.IsMap() && i%2 == 0
		if n.IsMap() && i%2 == 1 {
			child.Key = n.Content[i-1]
		}
		if n.Content = append(n.Content, child); child.IsKey && n.keys != nil {
			a.note(n, i)
		}
	}
	return n
}

// AddCopies is [Arena.Add] of copies.
func (a *Arena) AddCopies(n *Node, children ...*Node) *Node {
	for _, child := range children {
		a.Add(n, a.Clone(child))
	}
	return n
}

// SetContent replaces n's children.
func (a *Arena) SetContent(n *Node, children ...*Node) {
	n.Content, n.keys = nil, nil
	a.Add(n, children...)
}

// Shell returns a copy of n without its children.
func (a *Arena) Shell(n *Node) *Node {
	shell := a.New(*n)
	shell.Content = nil
	return shell
}

// Clone returns a deep copy of n, in the same place.
func (a *Arena) Clone(n *Node) *Node {
	a.Enter()
	defer a.Leave()
	return a.AddCopies(a.Shell(n), n.Content...)
}

// Find returns the value under the last such key of a mapping, or nil.
func (a *Arena) Find(n *Node, key string) *Node {
	if len(n.Content) <= longestSearch {
		for i := len(n.Content)&^1 - 2; i >= 0; i -= 2 {
			if n.Content[i].Value == key {
				return n.Content[i+1]
			}
		}
		return nil
	}
	if n.keys == nil {
		n.keys = map[string]int{}
		for i := 0; i < len(n.Content); i += 2 {
			a.note(n, i)
		}
	}
	if i, ok := n.keys[key]; ok {
		return n.Content[i+1]
	}
	return nil
}

func (a *Arena) note(n *Node, i int) {
	a.Alloc(indexKeySize)
	n.keys[n.Content[i].Value] = i
}

// SetValue changes the text of a scalar, which may be a key.
func (n *Node) SetValue(text string) {
	if n.IsKey && n.Parent != nil && n.Value != text {
		n.Parent.keys = nil
	}
	n.Value = text
}

// Put sets an entry of a mapping to the very node item.
func (a *Arena) Put(n, key, item *Node) {
	old := a.Find(n, key.Value)
	if old == nil {
		a.Add(n, key, item)
		return
	}
	n.Content[old.Index] = item.PlaceAt(old)
}
