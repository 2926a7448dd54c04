package linediff

import (
	"math/bits"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
)

// verdict says whether a line is worth trying to match.
type verdict uint8

const (
	searched  verdict = iota
	unmatched         // the other text has no such line
	frequent          // it has many, like blank lines and closing braces
)

// sift marks as changed the lines that cannot match, and frequent lines deep
// among those, where a match would only cut a rewritten block to pieces.
func sift(a *budget.Account, s, other *side, classes int) {
	counts, verdicts := allocate[int32](a, classes), allocate[verdict](a, len(s.lines))
	defer free(a, counts)
	defer free(a, verdicts)
	for _, class := range other.lines {
		counts[class]++
	}
	many := int32(5 * roughRoot(len(s.lines)/64))
	for i, class := range s.lines {
		if counts[class] == 0 {
			verdicts[i] = unmatched
		} else if counts[class] > many {
			verdicts[i] = frequent
		}
	}
	for i := 0; i < len(verdicts); i++ {
		if verdicts[i] != unmatched {
			continue
		}
		end := i
		for j := i; j < len(verdicts) && verdicts[j] != searched; j++ {
			if verdicts[j] == unmatched {
				end = j + 1
			}
		}
		rescueFrequent(verdicts[i:end])
		for ; i < end; i++ {
			s.changed[i] = verdicts[i] != searched
		}
	}
}

// roughRoot returns the largest power of two whose square is at most n, or 1.
func roughRoot(n int) int { return 1 << (max(bits.Len(uint(n))-1, 0) / 2) }

// rescueFrequent puts frequent lines of a block back into the search where
// they are plentiful, stand together, or are near an end of the block.
func rescueFrequent(block []verdict) {
	count := 0
	for _, v := range block {
		if v == frequent {
			count++
		}
	}
	if count == 0 {
		return
	}
	together := roughRoot(len(block)/4) + 1
	if count*4 > len(block) {
		together = 1
	}
	for i := 0; i < len(block); i++ {
		start := i
		for block[i] == frequent {
			i++
		}
		if i-start >= together {
			clear(block[start:i])
		}
	}
	for range 2 {
		for i, streak := 0, 0; i < len(block) && streak < 3 && (i < 8 || block[i] != unmatched); i++ {
			if streak++; block[i] != unmatched {
				block[i], streak = searched, 0
			}
		}
		slices.Reverse(block)
	}
}
