package awk

import (
	"slices"
	"strconv"
	"strings"
)

// op is the kind of a node. The comments give its children.
type op uint8

const (
	opNumber op = iota
	opString
	opRegex
	opTypedRegex // @/re/
	opVariable
	opElement // array, subscript
	opField   // number
	opList    // the parts of (a, b) or of a[a, b]
	opAssign  // target, value; text is the operator before the =, if any
	opPreStep // target; number is 1 or -1
	opPostStep
	opTernary
	opOr  // two or more
	opAnd // two or more
	opIn  // array, subscript
	opMatch
	opCompare
	opConcat // two or more
	opArithmetic
	opNot
	opNegate
	opPlus
	opBuiltin
	opCall
	opIndirect // variable, arguments
	opGetline  // target or nil, source or nil; text is the operator

	opBlock
	opPrint // destination or nil, arguments; text is the operator
	opPrintf
	opIf     // pairs of condition and body, then perhaps the else
	opFor    // start, condition, step, body; each may be nil
	opDo     // the same, with only condition and body
	opForIn  // variable, array, body
	opSwitch // subject, then pairs of label (nil for default) and block
	opJump   // text is break, continue, next or nextfile
	opExit   // status or nil
	opReturn // value or nil
	opDelete // array, subscript or nil
)

// node is an expression or a statement.
type node struct {
	op            op
	parenthesized bool
	calls         bool // it may run a user's function
	height        int
	pos           int
	local         int // a variable's place among the parameters, or -1
	number        float64
	text          string
	kids          []*node
}

func (n *node) isName() bool { return n.op == opVariable || n.op == opElement }

func (n *node) isAssignable() bool { return (n.isName() || n.op == opField) && !n.parenthesized }

func (n *node) isGlobal(name string) bool { return n.op == opVariable && n.local < 0 && n.text == name }

// isPlainGlobal reports whether n is a global that lives in its cell.
func (n *node) isPlainGlobal() bool { return n.op == opVariable && n.local < 0 && n.text != "NF" }

type rule struct{ pattern, until, action *node }

type function struct {
	name       string
	parameters []string
	body       *node
	run        statement
}

// program is what the sources hold.
type program struct {
	begin, end, beginFile, endFile []*node
	rules                          []rule
	functions                      []*function
	functionsByName                map[string]*function
	sources                        []source
	inPlace                        bool
}

// source is one text of the program. Positions run on from one to the next.
type source struct {
	name, text string
	start      int
}

// locate returns the source that holds a position, and the offset in it.
func (p *program) locate(pos int) (source, int) {
	for _, s := range slices.Backward(p.sources) {
		if s.start <= pos {
			return s, min(pos-s.start, len(s.text))
		}
	}
	return source{}, 0
}

// where returns the prefix of a message about a position.
func (p *program) where(pos int) string {
	if pos == nowhere {
		return ""
	}
	s, offset := p.locate(pos)
	return s.name + ":" + strconv.Itoa(1+strings.Count(s.text[:offset], "\n")) + ": "
}

const nowhere = -1
