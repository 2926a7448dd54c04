package system

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

var exprSpec = tool.Spec{
	Name: "expr", Usage: "EXPRESSION", Summary: "Evaluate an expression. The status is 1 if it is empty or 0.",
	Flags: `From loosest to tightest:  |   &   < <= = != >= >   + -   * / %   TEXT : REGEX
Also: match TEXT REGEX, substr TEXT FROM LENGTH, index TEXT CHARS, length TEXT,
( EXPRESSION ), and + WORD for a word that would be an operator.`,
	Differs: "Integers have at most 131,072 digits.",
	Syntax:  tool.Raw, Trouble: 2, Run: expr,
}

// maxExprDigits keeps each step of math/big, which cannot be interrupted,
// short. Linux refuses a longer argument.
const maxExprDigits = 128 << 10

// evaluator computes as it parses. Every value is a string; errors unwind.
type evaluator struct {
	*tool.Call
	words []string
	next  int
	depth int
}

func expr(c *tool.Call) error {
	e := evaluator{Call: c, words: operands(c)}
	if len(e.words) == 0 {
		return c.Usagef("missing operand")
	}
	value := e.binary(0, true)
	if e.next < len(e.words) {
		return fmt.Errorf("syntax error: unexpected argument %s", c.QuoteValue(e.words[e.next]))
	}
	if putLine(c, value); isNull(value) {
		c.Status = 1
	}
	return nil
}

func isNull(value string) bool {
	return value != "-" && strings.Trim(strings.TrimPrefix(value, "-"), "0") == ""
}

func isInteger(value string) bool {
	digits := strings.TrimPrefix(value, "-")
	return digits != "" && strings.TrimLeft(digits, "0123456789") == ""
}

func precedence(operator string) int {
	switch operator {
	case "|":
		return 1
	case "&":
		return 2
	case "<", "<=", "=", "==", "!=", ">=", ">":
		return 3
	case "+", "-":
		return 4
	case "*", "/", "%":
		return 5
	case ":":
		return 6
	}
	return 0
}

func (e *evaluator) syntaxError(fault string, word int) {
	budget.Unwind(fmt.Errorf("syntax error: %s %s", fault, e.QuoteValue(e.words[word])))
}

// binary reads operators tighter than above. Only live parts are computed.
func (e *evaluator) binary(above int, live bool) string {
	left := e.primary(live)
	for e.next < len(e.words) && precedence(e.words[e.next]) > above {
		operator := e.words[e.next]
		e.next++
		decided := operator == "|" && !isNull(left) || operator == "&" && isNull(left)
		if right := e.binary(precedence(operator), live && !decided); live {
			left = e.apply(operator, left, right)
		}
	}
	return left
}

func (e *evaluator) word() string {
	if e.Check(); e.next == len(e.words) {
		e.syntaxError("missing argument after", e.next-1)
	}
	e.next++
	return e.words[e.next-1]
}

func (e *evaluator) primary(live bool) string {
	e.depth++
	defer func() { e.depth-- }()
	e.Within(budget.NestingDepth, e.depth)
	switch word := e.word(); word {
	case "+":
		return e.word()
	case "length":
		return strconv.Itoa(e.length(e.primary(live)))
	case "index":
		return strconv.Itoa(e.index(e.primary(live), e.primary(live)))
	case "substr":
		return e.substring(e.primary(live), e.primary(live), e.primary(live))
	case "match":
		text, pattern := e.primary(live), e.primary(live)
		if !live {
			return text
		}
		return e.match(text, pattern)
	case "(":
		value := e.binary(0, live)
		if e.next == len(e.words) {
			e.syntaxError("expecting ')' after", e.next-1)
		}
		if e.word() != ")" {
			e.syntaxError("expecting ')' instead of", e.next-1)
		}
		return value
	case ")":
		budget.Unwind(errors.New("syntax error: unexpected ')'"))
	}
	return e.words[e.next-1]
}

func (e *evaluator) apply(operator, left, right string) string {
	switch operator {
	case "|":
		if !isNull(left) {
			return left
		}
		if !isNull(right) {
			return right
		}
	case "&":
		if !isNull(left) && !isNull(right) {
			return left
		}
	case ":":
		return e.match(left, right)
	case "+", "-", "*", "/", "%":
		return arithmetic(operator, integer(left), integer(right)).String()
	default:
		order := strings.Compare(left, right)
		if isInteger(left) && isInteger(right) {
			order = integer(left).Cmp(integer(right))
		}
		if operator == "!=" {
			operator = "<>"
		}
		if strings.IndexByte(operator, "<=>"[order+1]) >= 0 {
			return "1"
		}
	}
	return "0"
}

func integer(value string) *big.Int {
	if !isInteger(value) {
		budget.Unwind(errors.New("non-integer argument"))
	}
	if len(value) > maxExprDigits {
		budget.Unwind(fmt.Errorf("an integer has more than %d digits", maxExprDigits))
	}
	n, _ := new(big.Int).SetString(value, 10) // checked above
	return n
}

func arithmetic(operator string, a, b *big.Int) *big.Int {
	switch {
	case operator == "+":
		return a.Add(a, b)
	case operator == "-":
		return a.Sub(a, b)
	case operator == "*":
		return a.Mul(a, b)
	case b.Sign() == 0:
		budget.Unwind(errors.New("division by zero"))
	case operator == "/":
		return a.Quo(a, b)
	}
	return a.Rem(a, b)
}

func (e *evaluator) length(text string) int {
	if e.UTF8() {
		return utf8.RuneCountInString(text)
	}
	return len(text)
}

// offset returns where the character after the first n starts.
func (e *evaluator) offset(text string, n int) int {
	if !e.UTF8() {
		return min(n, len(text))
	}
	for i := range text {
		if n--; n < 0 {
			return i
		}
	}
	return len(text)
}

func (e *evaluator) index(text, set string) int {
	wide := e.UTF8()
	for position := 1; text != ""; position++ {
		e.Check()
		size := 1
		if wide {
			_, size = utf8.DecodeRuneInString(text)
		}
		if strings.Contains(set, text[:size]) {
			return position
		}
		text = text[size:]
	}
	return 0
}

func (e *evaluator) substring(text, from, length string) string {
	count := func(value string) int {
		n, _ := strconv.ParseInt(value, 10, 64) // 0 if it is no number, and the extreme if it is too large
		return int(min(n, math.MaxInt))
	}
	if count(from) < 1 || count(length) < 1 || !isInteger(from) || !isInteger(length) {
		return ""
	}
	text = text[e.offset(text, count(from)-1):]
	return text[:e.offset(text, count(length))]
}

// match gives the first group of a match at the start of text, or else its length.
func (e *evaluator) match(text, pattern string) string {
	re, err := regex.Compile(&e.Account, pattern, regex.Options{Syntax: regex.Basic, Bytes: !e.UTF8()})
	if err != nil {
		budget.Unwind(err)
	}
	defer re.Release()
	spans := re.Submatch(tool.Bytes(text), 0, nil)
	switch matched := spans != nil && spans[0] == 0; {
	case re.NumGroups() == 0 && matched:
		return strconv.Itoa(e.length(text[:spans[1]]))
	case re.NumGroups() == 0:
		return "0"
	case matched && spans[2] >= 0:
		return text[spans[2]:spans[3]]
	}
	return ""
}
