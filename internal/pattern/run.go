package pattern

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// run is a piece of a pattern that matches a fixed number of characters.
type run []node

func splitAtStars(nodes []node) []run {
	runs := make([]run, 0, 2)
	from := 0
	for i := range nodes {
		if nodes[i].kind == star {
			runs, from = append(runs, nodes[from:i]), i+1
		}
	}
	return append(runs, nodes[from:])
}

// matchAt returns the end of the match that starts at i, or -1.
func (r run) matchAt(s string, i int, f Flags) int {
	for k := range r {
		switch n := &r[k]; {
		case n.kind != literal:
			if i == len(s) {
				return -1
			}
			c, size := firstChar(s[i:], f)
			if n.kind == oneOf && !n.set.has(c) {
				return -1
			}
			i += size
		case f&FoldCase == 0:
			if !strings.HasPrefix(s[i:], n.text) {
				return -1
			}
			i += len(n.text)
		default:
			for text := n.text; text != ""; {
				if i == len(s) {
					return -1
				}
				want, wantSize := firstChar(text, f)
				c, size := firstChar(s[i:], f)
				if c != want && fold(c, f) != fold(want, f) {
					return -1
				}
				text, i = text[wantSize:], i+size
			}
		}
	}
	return i
}

// matchBefore returns the start of the match that ends at end, or -1.
func (r run) matchBefore(s string, end int, f Flags) int {
	start := end
	for k := len(r) - 1; k >= 0; k-- {
		n := &r[k]
		if n.kind == literal && f&FoldCase == 0 {
			if !strings.HasSuffix(s[:start], n.text) {
				return -1
			}
			start -= len(n.text)
			continue
		}
		for text := n.text; ; {
			if start == 0 {
				return -1
			}
			c, size := lastChar(s[:start], f)
			start -= size
			if n.kind == oneOf && !n.set.has(c) {
				return -1
			}
			if n.kind == literal {
				want, wantSize := lastChar(text, f)
				if fold(c, f) != fold(want, f) {
					return -1
				}
				text = text[:len(text)-wantSize]
			}
			if text == "" {
				break
			}
		}
	}
	return start
}

// first returns the leftmost match, or -1 twice.
func (r run) first(a *budget.Account, s string, f Flags) (start, end int) {
	if len(r) == 0 {
		return 0, 0
	}
	for head := &r[0]; start <= len(s); {
		a.Check()
		if head.kind == literal && f&FoldCase == 0 {
			skip := strings.Index(s[start:], head.text)
			if skip < 0 {
				break
			}
			start += skip
		} else if head.kind == oneOf {
			for start < len(s) && s[start] < 0x80 && !head.set.has(rune(s[start])) {
				start++
			}
		}
		if end = r.matchAt(s, start, f); end >= 0 {
			return start, end
		}
		if start == len(s) {
			break
		}
		_, size := firstChar(s[start:], f)
		start += size
	}
	return -1, -1
}

// last returns the rightmost match, or -1 twice.
func (r run) last(a *budget.Account, s string, f Flags) (start, end int) {
	if len(r) == 0 {
		return len(s), len(s)
	}
	tail := &r[len(r)-1]
	for end = len(s); end > 0; {
		a.Check()
		if tail.kind == literal && f&FoldCase == 0 {
			if end = strings.LastIndex(s[:end], tail.text); end < 0 {
				break
			}
			end += len(tail.text)
		}
		if start = r.matchBefore(s, end, f); start >= 0 {
			return start, end
		}
		_, size := lastChar(s[:end], f)
		end -= size
	}
	return -1, -1
}
