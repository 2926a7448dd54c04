// Package syntax parses jq programs.
//
// Start with [Parse]. Chains of operators make a tree deeper than its brackets
// nest, so whoever recurses on it counts depth.
package syntax

import "github.com/whelk-sh/whelk/internal/tools/jq/value"

// Op is the kind of a node.
type Op uint8

// The kinds of node, with what each keeps in Name and Args.
const (
	Identity    Op = iota
	Literal        // Value
	Variable       // Name
	Call           // Name, the arguments
	Index          // subject, key
	Iterate        // subject
	Pipe           // the stages
	Comma          // the branches
	Binary         // Name is the operator; left, right
	Assign         // Name is the operator; left, right
	And            // left, right
	Or             // left, right
	Alternative    // left, right
	If             // condition, then, else
	Try            // body, and the handler if there is one
	Array          // the content, if there is any
	Object         // keys and values in turn
	Interpolate    // the parts, which all give strings
	Bind           // source, body; Patterns
	Reduce         // source, start, update; Patterns
	Foreach        // source, start, update, extract; Patterns
	Label          // Name, body
	Break          // Name
	Define         // body; Functions
)

// Span is a range of bytes in the program.
type Span struct{ Start, End int }

// Node is an expression.
type Node struct {
	Op Op
	// Optional makes an Index or Iterate give nothing in place of its own error.
	Optional bool
	Span
	Name      string
	Value     value.Value
	Args      []*Node
	Patterns  []*Pattern // the alternatives of ?//
	Functions []*Function
}

// Pattern takes a value apart. It binds the value itself to Name, if that is
// set, and matches the item under each of Keys with the same one of Parts.
type Pattern struct {
	Name  string
	Keys  []*Node
	Parts []*Pattern
}

// Function is a definition.
type Function struct {
	Name   string
	Params []Param
	Body   *Node
}

// Param is a parameter. One written with $ is a Value, and also a Filter if the
// body may call it.
type Param struct {
	Name          string
	Value, Filter bool
}

// Import is an import or include directive.
type Import struct {
	Path     string
	Alias    string // empty for include
	Data     bool
	Metadata *Node // or nil
}

// Program is a main program or a module.
type Program struct {
	File, Source string
	Metadata     *Node // or nil
	Imports      []Import
	Functions    []*Function
	Body         *Node // nil if there are only definitions
}
