package web

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// urlGlob is a URL with {a,b} and [1-9] in it, which stands for many.
type urlGlob []globPart

// globPart is fixed text, a set of choices, or a range if choices is nil.
type globPart struct {
	choices            []string
	varies             bool
	first, step, count uint64
	width              int // of a number; 0 for a letter
}

func parseGlob(a *budget.Account, text string) (glob urlGlob, err error) {
	const maxParts = 200
	var fixed []byte
	var set []string
	inSet := false
	take := func() string {
		taken := string(fixed)
		fixed = fixed[:0]
		return taken
	}
	for i := 0; i < len(text); i++ {
		fault := ""
		switch b := text[i]; {
		case len(glob) > maxParts:
			fault = "too many globs"
		case b == '\\' && i+1 < len(text) && (inSet || strings.IndexByte("{}[]", text[i+1]) >= 0):
			i++
			fixed = append(fixed, text[i])
		case inSet && (b == '{' || b == '['):
			fault = "nested brace"
		case b == '{':
			glob, set, inSet = append(glob, globPart{choices: []string{take()}}), nil, true
		case b == '}' && inSet && text[i-1] == '{':
			fault = "empty string within braces"
		case inSet && (b == ',' || b == '}'):
			if set = budget.Append(a, set, take()); b == '}' {
				glob, inSet = append(glob, globPart{choices: set, varies: true}), false
			}
		case b == '[':
			inside, _, closed := strings.Cut(text[i+1:], "]")
			if address, _ := netip.ParseAddr(inside); closed && (inside == "" || address.Is6()) {
				fixed = append(fixed, "["+inside+"]"...)
			} else if part, ok := parseRange(inside); ok && closed {
				glob = append(glob, globPart{choices: []string{take()}}, part)
			} else {
				fault, i = "bad range", i+1
				break
			}
			i += len(inside) + 1
		case b == '}' || b == ']':
			fault = "unmatched close brace/bracket"
		default:
			fixed = append(fixed, b)
		}
		if fault != "" {
			return nil, curlErrorf(3, "%s in URL position %d:\n%s\n%s^", fault, i+1, text, strings.Repeat(" ", i))
		}
	}
	if inSet {
		return nil, curlErrorf(3, "unmatched brace in URL position %d:\n%s", len(text), text)
	}
	return append(glob, globPart{choices: []string{take()}}), nil
}

// parseRange reads FIRST-LAST[:STEP].
func parseRange(text string) (part globPart, ok bool) {
	bounds, step, stepped := strings.Cut(text, ":")
	from, to, _ := strings.Cut(bounds, "-")
	first, firstErr := strconv.ParseUint(from, 10, 63)
	last, lastErr := strconv.ParseUint(to, 10, 63)
	part = globPart{varies: true, step: 1, width: 1}
	if ok = firstErr == nil && lastErr == nil; ok && from[0] == '0' {
		part.width = len(from)
	} else if !ok && len(from) == 1 && len(to) == 1 {
		first, last, part.width = uint64(from[0]), uint64(to[0]), 0
		ok = 'a' <= first|0x20 && first|0x20 <= 'z' && last-first < 26
	}
	if stepped {
		part.step, _ = strconv.ParseUint(step, 10, 63) // 0 is refused below
	}
	if !ok || last < first || part.step == 0 {
		return part, false
	}
	part.first, part.count = first, (last-first)/part.step+1
	return part, true
}

func (p globPart) text(i uint64) string {
	switch {
	case p.choices != nil:
		return p.choices[i]
	case p.width == 0:
		return string(rune(p.first + i*p.step))
	}
	return fmt.Sprintf("%0*d", p.width, p.first+i*p.step)
}

// all yields each URL, with the text that each varying part has in it.
func (g urlGlob) all(yield func(text string, choices []string) bool) {
	at := make([]uint64, len(g))
	for {
		var text strings.Builder
		var choices []string
		for i, part := range g {
			if text.WriteString(part.text(at[i])); part.varies {
				choices = append(choices, part.text(at[i]))
			}
		}
		if !yield(text.String(), choices) {
			return
		}
		i := len(g) - 1
		for ; i >= 0 && at[i]+1 == max(g[i].count, uint64(len(g[i].choices))); i-- {
			at[i] = 0
		}
		if i < 0 {
			return
		}
		at[i]++
	}
}

// substituteChoices replaces #1 and so on in the name of an output file.
func substituteChoices(a *budget.Account, name string, choices []string) string {
	for i := len(choices); i > 0; i-- {
		mark := "#" + strconv.Itoa(i)
		size := len(name) + strings.Count(name, mark)*len(choices[i-1])
		a.Must(size)
		name = strings.ReplaceAll(name, mark, choices[i-1])
		a.Release(size)
	}
	return name
}
