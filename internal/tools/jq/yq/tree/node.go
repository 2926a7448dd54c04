// Package tree is yq's data model: YAML nodes that know their parent, and keep
// their comments, style and anchor while they are edited in place.
//
// Nodes come from an [Arena], which charges the budget and bounds recursion.
// yq cannot catch an error, so faults unwind through [Failf].
package tree

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/budget"
)

// The standard tags.
const (
	Null      = "!!null"
	Bool      = "!!bool"
	Int       = "!!int"
	Float     = "!!float"
	Str       = "!!str"
	Timestamp = "!!timestamp"
	Map       = "!!map"
	Seq       = "!!seq"
	Merge     = "!!merge"
)

// Node is a scalar, sequence, mapping or alias.
type Node struct {
	Tag, Value, Anchor string
	Comments
	Content []*Node // of a mapping, keys and values in turn
	Alias   *Node
	Parent  *Node
	Key     *Node   // under a mapping
	Source  *Source // of a document's root

	Kind         yaml.Kind
	Style        yaml.Style
	Index        int32 // under a sequence
	Line, Column int32
	mark         uint32
	IsKey        bool
	Inline       bool // TOML wrote this mapping in braces
	// Header marks a mapping that TOML wrote with a [header], or a dotted key.
	Header Header

	keys map[string]int // where the keys of a large mapping are; see [Arena.Find]
}

// Header is how TOML introduced a table.
type Header uint8

// The headers. Tables from other formats have none.
const (
	Implied  Header = iota + 1 // only as part of a longer header
	Explicit                   // by its own
	Dotted                     // by a dotted key
)

// Comments are those around a node, with their # marks.
type Comments struct{ Head, Trailing, Foot string }

// Source is where a document came from.
type Source struct {
	Name           string
	File, Document int
	// Leading is the comments and separators before a file's first document.
	Leading string
	// Together makes operators take this document and its fellows as one input.
	Together bool
}

// Failf ends the command with a message.
func Failf(format string, args ...any) { budget.Unwind(fmt.Errorf(format, args...)) }

// Must ends the command if there is an error.
func Must(err error) {
	if err != nil {
		budget.Unwind(err)
	}
}

// IsScalar reports whether n is a scalar.
func (n *Node) IsScalar() bool { return n.Kind == yaml.ScalarNode }

// IsSeq reports whether n is a sequence.
func (n *Node) IsSeq() bool { return n.Kind == yaml.SequenceNode }

// IsMap reports whether n is a mapping.
func (n *Node) IsMap() bool { return n.Kind == yaml.MappingNode }

// IsNull reports whether n is null.
func (n *Node) IsNull() bool { return n.Tag == Null }

// Target returns what an alias stands for, or else n.
func (n *Node) Target() *Node {
	const maxHops = 100 // edits can make aliases of aliases, even in a ring
	for hops := 0; n.Kind == yaml.AliasNode; hops++ {
		if n.Alias == nil || hops > maxHops {
			Failf("unknown anchor '%s' referenced", n.Value)
		}
		n = n.Alias
	}
	return n
}

// Truthy reports whether n is there, and neither null nor false.
func (n *Node) Truthy() bool {
	if n == nil || n.IsNull() {
		return false
	}
	return n.Tag != Bool || slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(n.Value))
}

// Type returns the tag or, for a custom one, the tag that the content would have.
func (n *Node) Type() string {
	switch {
	case strings.HasPrefix(n.Tag, "!!") || n.Value == "" || !n.IsScalar():
		return n.Tag
	}
	return Resolve(n.Value)
}

// Resolve returns the tag of a plain scalar.
func Resolve(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "-.inf", "-.Inf", "-.INF":
		return Float
	}
	if !strings.ContainsAny(text[:1], "0123456789+-.") {
		return Str
	}
	if _, _, err := ParseInt(text); err == nil {
		return Int
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "0123456789+-.eE") == "" {
		return Float
	}
	for _, layout := range [...]string{time.DateOnly, time.RFC3339, time.DateTime} {
		if _, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return Timestamp
		}
	}
	return Str
}

// IsNumber reports whether n is an integer or a float.
func (n *Node) IsNumber() bool { return n.Type() == Int || n.Type() == Float }

// ParseInt reads an integer, and returns the format that writes one alike.
func ParseInt(text string) (n int64, format string, err error) {
	if n, err = strconv.ParseInt(text, 10, 64); err == nil {
		return n, "%d", nil
	}
	text = strings.ReplaceAll(text, "_", "")
	base, format := 10, "%d"
	switch prefix := strings.ToLower(strings.TrimLeft(text, "+-") + "  ")[:2]; prefix {
	case "0x":
		base, format = 0, "0x%X"
	case "0o":
		base, format = 0, "0o%o"
	case "0b":
		base, format = 0, "0b%b"
	}
	n, err = strconv.ParseInt(text, base, 64)
	return n, format, err
}

// Int returns the value of an integer.
func (n *Node) Int() int {
	i, _, err := ParseInt(n.Value)
	Must(err)
	return int(i)
}

// Float returns the value of a number.
func (n *Node) Float() float64 {
	if i, _, err := ParseInt(n.Value); err == nil {
		return float64(i)
	}
	text := strings.ToLower(strings.ReplaceAll(n.Value, "_", ""))
	if text == ".nan" {
		return math.NaN()
	}
	f, err := strconv.ParseFloat(strings.Replace(text, ".inf", "inf", 1), 64)
	Must(err)
	return f
}

// Values returns the elements of a sequence or the values of a mapping.
func (n *Node) Values() []*Node {
	if !n.IsMap() {
		return n.Content
	}
	values := make([]*Node, 0, len(n.Content)/2)
	for i := 1; i < len(n.Content); i += 2 {
		values = append(values, n.Content[i])
	}
	return values
}

// Pairs yields the keys and values of a mapping.
func (n *Node) Pairs(yield func(key, item *Node) bool) {
	for i := 0; i+1 < len(n.Content) && yield(n.Content[i], n.Content[i+1]); {
		i += 2
	}
}

// Root returns the top of n's document.
func (n *Node) Root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Origin returns where n's document came from.
func (n *Node) Origin() Source {
	if source := n.Root().Source; source != nil {
		return *source
	}
	return Source{}
}

// Leading returns the text before n, if it is a file's first document.
func (n *Node) Leading() string {
	if n.Source == nil {
		return ""
	}
	return n.Source.Leading
}

// SetLeading replaces the text before a document.
func (n *Node) SetLeading(text string) {
	if n.Leading() != text {
		source := n.Origin()
		source.Leading, n.Source = text, &source
	}
}

// Where returns n's path, for a message.
func (n *Node) Where() string {
	path := ""
	for ; n.Parent != nil && len(path) < 1000; n = n.Parent {
		if n.Key != nil {
			path = "." + n.Key.Value + path
		} else {
			path = "[" + strconv.Itoa(int(n.Index)) + "]" + path
		}
	}
	return strings.TrimPrefix(path, ".")
}

// PlaceAt gives n the place of another node, without becoming its parent's child.
func (n *Node) PlaceAt(other *Node) *Node {
	if n.Parent, n.Key, n.Index = other.Parent, other.Key, other.Index; other.IsKey {
		n.Key = other
	}
	return n
}
