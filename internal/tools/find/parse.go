package find

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

// parser turns the arguments of find into a [test].
type parser struct {
	*finder
	args     []string
	previous string // the operator or primary before args
	depth    int

	// These are set by options that affect the tests after them.
	regexSyntax regex.Syntax
	dayEnd      time.Time

	hasAction, hasPrune, hasDelete bool
}

// primaryCost is about the memory of one compiled primary.
const primaryCost = 256

func (f *finder) parse(args []string) (err error) {
	p := &parser{finder: f, args: args, regexSyntax: regex.Emacs, dayEnd: f.now}
	f.expression = always
	if len(args) > 0 {
		if f.expression, err = p.list(); err != nil {
			return err
		}
	}
	switch {
	case len(p.args) > 0:
		return errors.New("you have too many ')'")
	case p.hasDelete && p.hasPrune && !f.depthFirst:
		return errors.New("-delete turns on -depth, under which -prune does nothing; give -depth yourself to go on anyway")
	case !p.hasAction:
		selects, prints := f.expression, printPath(f.c.Stdout, '\n')
		f.expression = func(n *walk.Node) bool { return selects(n) && !f.quitting && prints(n) }
	}
	f.depthFirst = f.depthFirst || p.hasDelete
	return nil
}

func always(*walk.Node) bool { return true }

func (p *parser) peek() string {
	if len(p.args) == 0 {
		return ""
	}
	return p.args[0]
}

// accept takes the next argument if it is one of the spellings.
func (p *parser) accept(spellings ...string) bool {
	for _, spelling := range spellings {
		if p.peek() == spelling {
			p.previous, p.args = spelling, p.args[1:]
			return true
		}
	}
	return false
}

// chain reads operands for as long as more says so. They are evaluated in turn
// until ends is true of a result. A flat list keeps long chains off the stack.
func (p *parser) chain(operand func() (test, error), more func() bool, ends func(result bool) bool) (test, error) {
	var operands []test
	for again := true; again; again = more() {
		t, err := operand()
		if err != nil {
			return nil, err
		}
		operands = append(operands, t)
	}
	if len(operands) == 1 {
		return operands[0], nil
	}
	f := p.finder
	return func(n *walk.Node) (result bool) {
		for _, t := range operands {
			if result = t(n); ends(result) || f.quitting {
				break
			}
			f.c.Check()
		}
		return result
	}, nil
}

func (p *parser) list() (test, error) {
	return p.chain(p.disjunction, func() bool { return p.accept(",") }, func(bool) bool { return false })
}

func (p *parser) disjunction() (test, error) {
	return p.chain(p.conjunction, func() bool { return p.accept("-o", "-or") }, func(result bool) bool { return result })
}

func (p *parser) conjunction() (test, error) {
	more := func() bool {
		return p.accept("-a", "-and") || len(p.args) > 0 && p.peek() != ")" && !isBinary(p.peek())
	}
	return p.chain(p.negation, more, func(result bool) bool { return !result })
}

func isBinary(arg string) bool {
	return arg == "-o" || arg == "-or" || arg == "-a" || arg == "-and" || arg == ","
}

func (p *parser) negation() (test, error) {
	negated := false
	for p.accept("!", "-not") {
		negated = !negated
	}
	t, err := p.operand()
	if err != nil || !negated {
		return t, err
	}
	return func(n *walk.Node) bool { return !t(n) }, nil
}

var errUnclosed = errors.New("invalid expression; I was expecting to find a ')' somewhere but did not see one.")

func (p *parser) operand() (test, error) {
	p.c.Check()
	p.c.Must(primaryCost)
	switch arg := p.peek(); {
	case len(p.args) == 0 && p.previous == "(":
		return nil, errUnclosed
	case len(p.args) == 0:
		return nil, fmt.Errorf("expected an expression after '%s'", p.previous)
	case arg == ")" && p.previous == "(":
		return nil, errors.New("invalid expression; empty parentheses are not allowed.")
	case arg == ")":
		return nil, fmt.Errorf("expected an expression between '%s' and ')'", p.previous)
	case isBinary(arg):
		return nil, fmt.Errorf("invalid expression; you have used a binary operator '%s' with nothing before it.", arg)
	case p.accept("("):
		p.depth++
		p.c.Within(budget.NestingDepth, p.depth)
		t, err := p.list()
		if p.depth--; err == nil && !p.accept(")") {
			err = errUnclosed
		}
		return t, err
	case !startsExpression(arg):
		p.c.Failf("paths must precede expression: `%s'", arg)
		if _, err := p.c.Lstat(arg); err == nil {
			p.c.Warnf("possible unquoted pattern after predicate `%s'?", p.previous)
		}
		return nil, tool.Exit(1)
	default:
		p.accept(arg)
		return p.primary(arg)
	}
}

func (p *parser) primary(name string) (test, error) {
	if t := p.nullary(name); t != nil {
		return t, nil
	}
	switch name {
	case "-exec", "-execdir", "-ok", "-okdir":
		return p.command(name)
	case "-help", "--help", "-version", "--version":
		return nil, p.c.Parse([]string{"--" + strings.TrimLeft(name, "-")})
	case "-context":
		return nil, errors.New("invalid predicate -context: SELinux is not enabled.")
	}
	compile := p.unary(name)
	if compile == nil {
		p.c.Sys.NoteUnsupported("find " + name)
		return nil, fmt.Errorf("unknown predicate `%s'", name)
	}
	value, err := p.value(name)
	if err != nil {
		return nil, err
	}
	return compile(name, value)
}

// value takes the argument of a primary.
func (p *parser) value(name string) (string, error) {
	if len(p.args) == 0 {
		return "", fmt.Errorf("missing argument to `%s'", name)
	}
	value := p.args[0]
	p.args = p.args[1:]
	return value, nil
}
