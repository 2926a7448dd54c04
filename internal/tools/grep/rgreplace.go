package grep

import (
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// expand appends the replacement for the match in w.groups. It reads $N, $name
// and ${name} as groups, of which an unknown one is empty, and $$ as a dollar.
func (w *rgWorker) expand(subject []byte) {
	add := func(b []byte) { w.replaced = budget.Append(&w.c.Account, w.replaced, b...) }
	for rest := w.replacement; ; {
		before, after, found := strings.Cut(rest, "$")
		if add(tool.Bytes(before)); !found {
			return
		}
		var name string
		if name, rest = groupReference(after); name == "" {
			add([]byte{'$'})
			rest = strings.TrimPrefix(rest, "$")
			continue
		}
		group, err := strconv.Atoi(name)
		if err != nil {
			group = slices.Index(w.searcher.re.GroupNames(), name)
		}
		if 0 <= group && group < len(w.groups)/2 && w.groups[2*group] >= 0 {
			add(subject[w.groups[2*group]:w.groups[2*group+1]])
		}
	}
}

// groupReference splits a name, bare or in braces, off the text after a dollar.
func groupReference(text string) (name, rest string) {
	inner, braced := strings.CutPrefix(text, "{")
	rest = strings.TrimLeftFunc(inner, func(r rune) bool {
		return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
	})
	name = inner[:len(inner)-len(rest)]
	if braced {
		rest, braced = strings.CutPrefix(rest, "}")
		if !braced || name == "" {
			return "", text
		}
	}
	return name, rest
}
