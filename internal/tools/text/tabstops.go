package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// tabStops is the -t of expand and unexpand.
type tabStops struct {
	listed []int
	// Past the listed stops there is one every so many columns, counted from
	// zero or, if fromLast, from the last of them.
	every    int
	fromLast bool
}

func parseTabStops(c *tool.Call, lists []string) (t tabStops, err error) {
	isGap := func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }
	repeats := ""
	for _, list := range lists {
		for item := range strings.FieldsFuncSeq(list, isGap) {
			number := strings.TrimLeft(item, "/+")
			specifier := item[max(len(item)-len(number)-1, 0) : len(item)-len(number)]
			digits, rest := leadingDigits(number)
			stop, err := strconv.Atoi(digits)
			switch {
			case rest != "" && (rest[0] == '/' || rest[0] == '+'):
				return t, fmt.Errorf("'%c' specifier not at start of number: %s", rest[0], c.QuoteValue(rest))
			case rest != "":
				return t, fmt.Errorf("tab size contains invalid character(s): %s", c.QuoteValue(rest))
			case digits == "":
			case err != nil || stop > math.MaxInt/2:
				return t, fmt.Errorf("tab stop is too large %s", c.QuoteValue(digits))
			case specifier != "" && repeats != "" && specifier != repeats:
				return t, errors.New("'/' specifier is mutually exclusive with '+'")
			case repeats != "":
				return t, fmt.Errorf("'%s' specifier only allowed with the last value", repeats)
			case specifier != "":
				repeats, t.every, t.fromLast = specifier, stop, specifier == "+"
			case stop == 0:
				return t, errors.New("tab size cannot be 0")
			case len(t.listed) > 0 && stop <= t.listed[len(t.listed)-1]:
				return t, errors.New("tab sizes must be ascending")
			default:
				t.listed = budget.Append(&c.Account, t.listed, stop)
			}
		}
	}
	switch {
	case len(t.listed) == 0:
		t = tabStops{every: cmp.Or(t.every, 8)}
	case len(t.listed) == 1 && t.every == 0:
		t = tabStops{every: t.listed[0]}
	}
	return t, nil
}

// after returns the first stop past a column, and whether there is one.
func (t *tabStops) after(column int) (int, bool) {
	origin := 0
	if n := len(t.listed); n == 0 && t.every&(t.every-1) == 0 {
		return column | (t.every - 1) + 1, true // spares a division
	} else if n > 0 {
		if i, _ := slices.BinarySearch(t.listed, column+1); i < n {
			return t.listed[i], true
		}
		if t.every == 0 {
			return column + 1, false
		}
		if t.fromLast {
			origin = t.listed[n-1]
		}
	}
	return column + t.every - (column-origin)%t.every, true
}
