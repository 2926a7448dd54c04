package eval

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

//go:embed prelude.jq
var prelude string

// definition is a builtin that is written in jq. It is parsed at its first use
// in the process, and the tree is shared from then on.
type definition struct {
	name    string
	arity   int
	program func() *syntax.Program
}

var preludeIndex = sync.OnceValue(func() (index []definition) {
	_, definitions, _ := strings.Cut(prelude, "\ndef ")
	for text := range strings.SplitSeq(definitions, "\ndef ") {
		head, _, _ := strings.Cut(text, ":")
		name, params, _ := strings.Cut(head, "(")
		index = append(index, definition{name, strings.Count(params, ";") + strings.Count(params, ")"), sync.OnceValue(func() *syntax.Program {
			program, faults := syntax.Parse(value.NewHeap(budget.Unlimited()), "<builtin>", "def "+text)
			if faults != nil {
				panic(faults[0])
			}
			return program
		})})
	}
	return index
})

func (c *compiler) fromPrelude(name string, arity int) *function {
	for _, f := range c.prelude {
		if f.Name == name && len(f.Params) == arity {
			return f
		}
	}
	for _, d := range preludeIndex() {
		if d.name == name && d.arity == arity {
			program := d.program()
			f := (&scope{program: program}).define(program.Functions).function
			c.prelude = append(c.prelude, f)
			return f
		}
	}
	return nil
}
