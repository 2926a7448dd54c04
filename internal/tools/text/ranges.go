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

// span is the fields or bytes from first to before end, counted from zero.
type span struct{ first, end int }

const endless = math.MaxInt

// rangeWords is the messages about a list of ranges.
type rangeWords struct{ fromOne, badRange, badValue, tooLarge string }

var (
	fieldWords    = rangeWords{"fields are numbered from 1", "invalid field range", "invalid field value", "field number"}
	positionWords = rangeWords{"byte/character positions are numbered from 1", "invalid byte or character range", "invalid byte/character position", "byte/character offset"}
)

// parseRanges reads a list such as 1,3-5,7- into sorted spans that do not
// overlap. A lone dash means everything if allowDash is set.
func parseRanges(c *tool.Call, list string, words *rangeWords, allowDash bool) ([]span, error) {
	var spans []span
	for rest, more := list, true; more; {
		item, after := rest, ""
		at := strings.IndexAny(rest, ", \t")
		if more = at >= 0; more {
			item, after = rest[:at], rest[at+1:]
		}
		if bad := strings.TrimLeft(item, "0123456789-"); bad != "" {
			return nil, fmt.Errorf("%s %s", words.badValue, c.QuoteValue(rest[len(item)-len(bad):]))
		}
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}
		bounds := [2]int{1, endless}
		for i, digits := range [2]string{low, high} {
			if strings.Contains(digits, "-") {
				return nil, errors.New(words.badRange)
			}
			if n, err := strconv.ParseUint(digits, 10, 64); err == nil && n < math.MaxUint64 {
				bounds[i] = int(min(n, endless))
			} else if digits != "" {
				return nil, fmt.Errorf("%s %s is too large", words.tooLarge, c.QuoteValue(digits))
			}
		}
		switch {
		case item == "" || bounds[0] == 0:
			return nil, errors.New(words.fromOne)
		case item == "-" && !allowDash:
			return nil, errors.New("invalid range with no endpoint: -")
		case bounds[1] < bounds[0]:
			return nil, errors.New("invalid decreasing range")
		}
		spans, rest = budget.Append(&c.Account, spans, span{bounds[0] - 1, bounds[1]}), after
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.first < last.end {
			last.end = max(last.end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged, nil
}

func complement(spans []span) []span {
	var others []span
	first := 0
	for _, s := range spans {
		if s.first > first {
			others = append(others, span{first, s.first})
		}
		first = s.end
	}
	if first < endless {
		others = append(others, span{first, endless})
	}
	return others
}
