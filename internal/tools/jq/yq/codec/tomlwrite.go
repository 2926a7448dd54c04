package codec

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/tools/jq/value"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

type tomlWriter struct {
	*Codec
	writer
	gap bool // a blank line is due before the next [table]
}

func (c *Codec) writeTOML(w writer, n *tree.Node) {
	switch {
	case n.IsScalar():
		w.put(n.Value, "\n")
	case !n.IsMap():
		tree.Failf("TOML encoder expects a mapping at the root level")
	default:
		w.hashComments(n.Head)
		t := &tomlWriter{Codec: c, writer: w}
		t.entries(n, "")
		t.sections(n, "")
		w.hashComments(n.Foot)
	}
}

func isSection(n *tree.Node) bool {
	return n.IsMap() && !n.Inline && n.Style&yaml.FlowStyle == 0 && (n.Header != tree.Dotted || len(n.Content) == 0)
}

func isSectionList(n *tree.Node) bool {
	return n.IsSeq() && len(n.Content) > 0 && !slices.ContainsFunc(n.Content, func(item *tree.Node) bool { return !item.IsMap() || item.Inline })
}

func isDotted(n *tree.Node) bool { return n.IsMap() && n.Header == tree.Dotted && len(n.Content) > 0 }

func (t *tomlWriter) key(prefix string, key *tree.Node) string {
	name := key.Value
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r != '-' && !isWord(r) }) {
		name = t.JSON(t.String(name)).Text()
	}
	return t.Scalar(tree.Str, t.Join(value.String(prefix), value.String(name)).Text()).Value
}

func (t *tomlWriter) endLine(n *tree.Node) {
	for line := range commentLines(n.Trailing) {
		t.put("  # ", line)
	}
	t.put("\n")
}

// entries writes what must come before a table's first sub-table.
func (t *tomlWriter) entries(table *tree.Node, prefix string) {
	t.Enter()
	defer t.Leave()
	for key, item := range table.Pairs {
		switch {
		case isDotted(item):
			t.entries(item, t.key(prefix, key)+".")
		case !isSection(item) && !isSectionList(item):
			t.hashComments(key.Head, item.Head)
			t.put(t.key(prefix, key), " = ")
			t.value(item)
			t.endLine(item)
			t.gap = true
		}
	}
}

func (t *tomlWriter) sections(table *tree.Node, prefix string) {
	t.Enter()
	defer t.Leave()
	for key, item := range table.Pairs {
		switch {
		case isDotted(item):
			t.sections(item, t.key(prefix, key)+".")
		case isSection(item):
			name := t.key(prefix, key)
			hasEntries := slices.ContainsFunc(item.Values(), func(n *tree.Node) bool { return !isSection(n) && !isSectionList(n) })
			if hasEntries || len(item.Content) == 0 || item.Comments != (tree.Comments{}) {
				if t.gap {
					t.put("\n")
				}
				t.hashComments(key.Head)
				t.section(item, "["+name+"]")
			}
			t.sections(item, name+".")
		case isSectionList(item):
			name := t.key(prefix, key)
			for _, element := range item.Content {
				t.section(element, "[["+name+"]]")
				t.sections(element, name+".")
			}
		}
	}
}

func (t *tomlWriter) section(table *tree.Node, header string) {
	t.hashComments(table.Head)
	t.put(header)
	t.endLine(table)
	t.gap = true
	t.entries(table, "")
}

func (t *tomlWriter) value(n *tree.Node) {
	t.Enter()
	defer t.Leave()
	switch {
	case n.IsSeq():
		t.array(n)
	case n.IsMap() && len(n.Content) == 0:
		t.put("{}")
	case n.IsMap():
		separator := "{ "
		for key, item := range n.Pairs {
			t.put(separator, t.key("", key), " = ")
			t.value(item)
			separator = ", "
		}
		t.put(" }")
	case n.IsNull():
		t.put(`""`)
	case n.Tag == tree.Bool:
		t.put(t.Bool(n.Truthy()).Value)
	case n.Tag == tree.Float:
		t.put(strings.Replace(strings.Replace(strings.ToLower(n.Value), ".inf", "inf", 1), ".nan", "nan", 1))
	case n.Tag == tree.Int || n.Tag == "":
		t.put(n.Value)
	default:
		t.put(t.JSON(t.String(n.Value)).Text())
	}
}

func (t *tomlWriter) array(n *tree.Node) {
	commented := slices.ContainsFunc(n.Content, func(item *tree.Node) bool { return item.Head != "" || item.Foot != "" })
	comment := func(text string) {
		for line := range commentLines(text) {
			t.put("\n  # ", line)
		}
	}
	t.put("[")
	for i, item := range n.Content {
		if comment(item.Head); commented {
			t.put("\n  ")
		} else if i > 0 {
			t.put(", ")
		}
		if t.value(item); commented {
			t.put(",")
		}
		comment(item.Foot)
	}
	if commented {
		t.put("\n")
	}
	t.put("]")
}
