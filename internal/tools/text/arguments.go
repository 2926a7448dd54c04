package text

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// lineEnd returns the byte that ends a line, for a tool that has -z.
func lineEnd(c *tool.Call) byte {
	if c.Has("zero-terminated") {
		return 0
	}
	return '\n'
}

// leadingDigits splits s after the digits that it starts with.
func leadingDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

// parseCount reads a number that is not negative. One that is too large is as
// good as endless.
func parseCount(text string) (int, bool) {
	digits, rest := leadingDigits(strings.TrimPrefix(strings.TrimLeft(text, " \t"), "+"))
	n, _ := strconv.Atoi(digits) // saturates
	return n, digits != "" && rest == ""
}

// parseBounded reads a number from low to high. what starts the error's message.
func parseBounded(c *tool.Call, text string, low, high int64, what string) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimLeft(text, " \t"), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax), n < 0 && low >= 0 && high > math.MaxInt32:
		return 0, fmt.Errorf("%s: %s", what, c.QuoteValue(text))
	case err != nil, n > high && n > math.MaxInt32/2, n < low && n < math.MinInt32/2:
		return 0, fmt.Errorf("%s: %s: %w", what, c.QuoteValue(text), tool.ErrOverflow)
	case n < low || n > high:
		return 0, fmt.Errorf("%s: %s: Numerical result out of range", what, c.QuoteValue(text))
	}
	return n, nil
}

// parseAmount reads a number that may have a suffix such as K or MB.
func parseAmount(c *tool.Call, text, what string) (int64, error) {
	n, err := tool.ParseSize(text)
	if err == nil {
		return n, nil
	}
	if !errors.Is(err, tool.ErrOverflow) {
		return 0, fmt.Errorf("%s: %s", what, c.QuoteValue(text))
	}
	if _, unsignedErr := strconv.ParseUint(text, 10, 64); unsignedErr == nil {
		return n, nil
	}
	return 0, fmt.Errorf("%s: %s: %w", what, c.QuoteValue(text), err)
}

// rewriteNumbers turns each obsolete flag such as -5 or -s5 into flag=5.
// letters is the flags that take a value, which may itself be a number; those
// behind a blank take it only from the same argument.
func rewriteNumbers(args []string, flag, letters string) []string {
	valued, _, _ := strings.Cut(letters, " ")
	rewritten := make([]string, 0, len(args))
	for i := 0; i < len(args); i++ {
		arg, at := args[i], -1
		if arg == "--" {
			return append(rewritten, args[i:]...)
		}
		if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' {
			at = strings.IndexFunc(arg, func(r rune) bool { return r >= '0' && r <= '9' || strings.ContainsRune(letters, r) })
		}
		switch {
		case at >= 0 && isDigit(arg[at]):
			rest := strings.TrimLeft(arg[at:], "0123456789,")
			rewritten = append(rewritten, flag+"="+arg[at:len(arg)-len(rest)])
			if others := arg[:at] + rest; others != "-" {
				rewritten = append(rewritten, others)
			}
		case at >= 0 && at == len(arg)-1 && strings.Contains(valued, arg[at:]) && i+1 < len(args):
			i++
			rewritten = append(rewritten, arg, args[i])
		default:
			rewritten = append(rewritten, arg)
		}
	}
	return rewritten
}

// atMostOperands is the usage error, if any, of a tool that takes n operands.
func atMostOperands(c *tool.Call, n int) error {
	if len(c.Args) > n {
		return c.Usagef("extra operand %s", c.QuoteValue(c.Args[n]))
	}
	return nil
}

// twoOperands is the usage error, if any, of a tool that needs just two.
func twoOperands(c *tool.Call) error {
	switch len(c.Args) {
	case 0:
		return c.Usagef("missing operand")
	case 1:
		return c.Usagef("missing operand after %s", c.QuoteValue(c.Args[0]))
	}
	return atMostOperands(c, 2)
}

// fileError is the message "name: cause", or nil if there is no cause.
func fileError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", tool.QuoteIfNeeded(name), err)
}

// openLines opens a file whose lines end with the delimiter.
func openLines(c *tool.Call, name string, delimiter byte) (*tool.Input, error) {
	in, err := c.Open(name)
	if err != nil {
		return nil, fileError(name, err)
	}
	in.Delimiter = delimiter
	return in, nil
}

// displayName is what messages and headers call an operand.
func displayName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}
