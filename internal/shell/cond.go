package shell

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// condition is a compiled part of [[ ]]. It returns a status.
type condition func(*Shell) int

func (c *compiler) condCommand(stmt *syntax.Stmt, cmd *syntax.CondCommand) command {
	cond := c.condition(cmd.Expr, "")
	return func(sh *Shell) {
		if sh.begin(stmt) {
			transient := sh.transient
			status := cond(sh)
			sh.transient = transient
			sh.finish(status)
		}
	}
}

// condition compiles a node. bang is what a trace shows before it.
func (c *compiler) condition(node *syntax.Cond, bang string) condition {
	c.enter()
	defer c.leave()
	switch node.Op {
	case "(":
		return c.condition(node.Terms[0], "")
	case "!":
		inner := c.condition(node.Terms[0], "! ")
		return func(sh *Shell) int { return statusOf(inner(sh) != 0) }
	case "&&", "||":
		terms := make([]condition, len(node.Terms))
		for i, term := range node.Terms {
			terms[i] = c.condition(term, "")
		}
		or := node.Op == "||"
		return func(sh *Shell) (status int) {
			for _, term := range terms {
				if status = term(sh); (status == 0) == or {
					break
				}
			}
			return status
		}
	}
	left, op := c.word(node.Left, tildeAtStart).text, node.Op
	if node.Right == nil {
		_, _, element := syntax.SplitSubscript(node.Left.Raw)
		return func(sh *Shell) int {
			operand := left(sh)
			if sh.opts[optXTrace] {
				sh.trace("[[ " + bang + op + " " + traceOperand(sh, operand) + " ]]")
			}
			if op == "-v" {
				return statusOf(sh.isSet(operand, element))
			}
			return statusOf(sh.unaryTest(op, operand))
		}
	}
	compare := c.comparison(node)
	return func(sh *Shell) int {
		operand := left(sh)
		status, right := compare(sh, operand)
		if sh.opts[optXTrace] {
			sh.trace("[[ " + bang + traceOperand(sh, operand) + " " + op + " " + traceOperand(sh, right) + " ]]")
		}
		return status
	}
}

func traceOperand(sh *Shell, s string) string {
	if s == "" {
		return sh.quote(escape.Single, s)
	}
	return s
}

// comparison compiles a binary test. It also returns the right operand, for a trace.
func (c *compiler) comparison(node *syntax.Cond) func(sh *Shell, left string) (int, string) {
	op := node.Op
	if op == "==" || op == "=" || op == "!=" {
		word := c.pattern(node.Right)
		return func(sh *Shell, left string) (int, string) {
			p := word.compile(sh, sh.matchFlags()|pattern.Extended)
			return statusOf(p.Match(&sh.p.Account, left) == (op != "!=")), p.text
		}
	}
	word := c.word(node.Right, tildeAtStart)
	if op == "=~" {
		return func(sh *Shell, left string) (int, string) {
			source := unmarkRegex(word.escaped(sh, quoteRegex))
			return sh.matchRegex(left, source), source
		}
	}
	return func(sh *Shell, left string) (int, string) {
		right := word.text(sh)
		if !isNumericTest(op) {
			return statusOf(sh.binaryTest(left, op, right)), right
		}
		a, okLeft := sh.tryText("[[", left)
		b, okRight := sh.tryText("[[", right)
		return statusOf(okLeft && okRight && compareNumbers(a, op, b)), right
	}
}

// tryText evaluates a value as arithmetic where an error is only a failure.
func (sh *Shell) tryText(caller, text string) (int64, bool) {
	if n, ok := parseDecimal(text); ok {
		return n, true
	}
	return sh.attempt(caller, sh.expression(text), 0)
}

// quoteRegex protects quoted text. The markers are resolved by unmarkRegex,
// because a backslash must not be added inside brackets.
func quoteRegex(s string) string {
	const special = `\.[]^$*+?(){}|`
	if !strings.ContainsAny(s, special) {
		return s
	}
	var out strings.Builder
	for i := range len(s) {
		if strings.IndexByte(special, s[i]) >= 0 {
			out.WriteByte(0)
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

func unmarkRegex(s string) string {
	if !strings.Contains(s, "\x00") {
		return s
	}
	var out strings.Builder
	bracket := -1 // where the open bracket's first member is
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == 0 || c == '\\' && bracket < 0 && i+1 < len(s):
			if bracket < 0 {
				out.WriteByte('\\')
			}
			i++
		case c == '[' && bracket < 0:
			if bracket = i + 1; strings.HasPrefix(s[i:], "[^") {
				bracket++
			}
		case c == ']' && i > bracket && (s[i-1] != ':' || !strings.Contains(s[max(bracket, 0):i], "[:")):
			bracket = -1
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

func (sh *Shell) matchRegex(text, source string) int {
	if sh.regexes == nil {
		sh.regexes = new(regex.Cache)
	}
	re, err := sh.regexes.Compile(&sh.p.Account, source, regex.Options{
		Syntax: regex.Extended, IgnoreCase: sh.opts[optNoCaseMatch], Bytes: !sh.utf8(),
	})
	if err != nil {
		return 2
	}
	var spans []int
	if err := sh.p.Guard(func() error {
		spans = re.Submatch(tool.Bytes(text), 0, nil)
		return nil
	}); err != nil {
		sh.p.Check()
		sh.warnf("%v", err)
		return 2
	}
	groups := make([]string, len(spans)/2)
	list := &indexed{gen: sh.gen, dense: groups, count: len(groups), end: int64(len(groups))}
	for i := range groups {
		if spans[2*i] >= 0 {
			groups[i] = trimmed(text[spans[2*i]:spans[2*i+1]], text)
			sh.heap.Alloc(stringCost + len(groups[i]))
			list.bytes += len(groups[i])
		}
	}
	v := sh.bind(symRematch, 0)
	v.attrs, v.holds, v.text, v.room, v.list, v.table = attrIndexed, holdsArray, "", 0, list, nil
	return statusOf(spans != nil)
}
