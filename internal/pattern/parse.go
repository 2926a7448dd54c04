package pattern

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

type kind uint8

const (
	literal kind = iota
	anyChar
	oneOf
	star
	group
)

// node is one piece of a pattern.
type node struct {
	kind     kind
	operator byte // of a group
	text     string
	set      *charSet
	choices  [][]node
}

type parser struct {
	account  *budget.Account // nil when the pattern's length bounds the work
	flags    Flags
	sawGroup bool
}

func (p *parser) check(depth int) {
	if p.account != nil {
		p.account.Check()
		p.account.Within(budget.NestingDepth, depth)
	}
}

func (p *parser) sequence(s string, depth int) []node {
	var nodes []node
	var text []byte
	flush := func() {
		if len(text) > 0 {
			nodes, text = append(nodes, node{text: string(text)}), text[:0]
		}
	}
	for s != "" {
		next, size := node{}, 1
		switch c := s[0]; {
		case p.flags&Extended != 0 && len(s) > 1 && s[1] == '(' && strings.IndexByte("?*+@!", c) >= 0:
			if next, size = p.group(s, depth+1); size == 0 {
				text, size = append(text, s...), len(s) // bash compares the rest as it is
			}
		case c == '*':
			next.kind = star
		case c == '?':
			next.kind = anyChar
		case c == '[':
			p.check(depth)
			if set, n := parseSet(s, p.flags); set != nil {
				next, size = node{kind: oneOf, set: set}, n
			} else {
				text = append(text, c)
			}
		case c == '\\' && len(s) > 1 && p.flags&NoEscape == 0:
			text, size = append(text, s[1]), 2
		default:
			text = append(text, c)
		}
		if s = s[size:]; next.kind != literal {
			flush()
			if next.kind != star || len(nodes) == 0 || nodes[len(nodes)-1].kind != star {
				nodes = append(nodes, next)
			}
		}
	}
	flush()
	return nodes
}

// group parses the extended glob that s starts with. The size is 0 if it is not closed.
func (p *parser) group(s string, depth int) (n node, size int) {
	var choices []string
	for i, from, open := 2, 2, 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && p.flags&NoEscape == 0:
			i++
		case c == '[':
			p.check(depth)
			if set, length := parseSet(s[i:], p.flags); set != nil {
				i += length - 1
			}
		case c == '(':
			open++
		case c == ')' && open > 0:
			open--
		case c == '|' && open == 0:
			choices, from = append(choices, s[from:i]), i+1
		case c == ')':
			p.check(depth)
			p.sawGroup = true
			n = node{kind: group, operator: s[0]}
			for _, choice := range append(choices, s[from:i]) {
				n.choices = append(n.choices, p.sequence(choice, depth))
			}
			return n, i + 1
		}
	}
	return node{}, 0
}
