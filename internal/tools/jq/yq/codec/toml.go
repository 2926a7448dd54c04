package codec

import (
	"bytes"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

func (c *Codec) readTOML(text string) *tree.Node {
	// The library holds one expression, which may be most of the text.
	const syntaxNodeSize = 128
	c.Alloc(syntaxNodeSize * (strings.Count(text, ",") + strings.Count(text, ".") + strings.Count(text, "#")))
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(tool.Bytes(text))
	root := c.Map()
	table, comments := root, ""
	for parser.NextExpression() {
		c.Check()
		var n *tree.Node
		switch e := parser.Expression(); e.Kind {
		case unstable.Comment:
			comments = c.joinLines(comments, tomlComment(e))
			continue
		case unstable.KeyValue:
			n = c.tomlEntry(table, e)
			n.Key.Head = comments
		default:
			table = c.tomlTable(root, e)
			n, table.Head = table, comments
		}
		if comments = ""; parser.Expression().Next() != nil {
			n.Trailing = tomlComment(parser.Expression().Next())
		}
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok && len(fault.Highlight) > 0 {
		tree.Failf("line %d: %s", parser.Shape(parser.Range(fault.Highlight)).Start.Line, fault.Message)
	}
	tree.Must(parser.Error())
	root.Foot = comments
	return root
}

func tomlComment(e *unstable.Node) string { return string(bytes.TrimRight(e.Data, "\r")) }

// tomlParent follows all but the last part of a key, and returns that part.
func (c *Codec) tomlParent(table *tree.Node, e *unstable.Node, header tree.Header) (parent *tree.Node, name string) {
	parts := e.Key()
	for depth := 0; parts.Next() && !parts.IsLast(); depth++ {
		c.Within(budget.NestingDepth, depth)
		name := string(parts.Node().Data)
		next := c.Find(table, name)
		switch {
		case next == nil:
			next = c.Map()
			next.Header = header
			c.Add(table, c.Text(name), next)
		case next.Header == 0:
			tree.Failf("key %s is already defined", next.Where())
		case next.IsSeq():
			next = next.Content[len(next.Content)-1]
		}
		table = next
	}
	return table, string(parts.Node().Data)
}

func (c *Codec) tomlTable(root *tree.Node, e *unstable.Node) *tree.Node {
	parent, name := c.tomlParent(root, e, tree.Implied)
	table, known := c.Map(), c.Find(parent, name)
	table.Header = tree.Explicit
	switch array := e.Kind == unstable.ArrayTable; {
	case known == nil && array:
		known = c.Seq(table)
		known.Header = tree.Explicit
		c.Add(parent, c.Text(name), known)
	case known == nil:
		c.Add(parent, c.Text(name), table)
	case array && known.IsSeq() && known.Header == tree.Explicit:
		c.Add(known, table)
	case !array && known.Header == tree.Implied:
		table, known.Header = known, tree.Explicit
	default:
		tree.Failf("key %s is already defined", known.Where())
	}
	return table
}

func (c *Codec) tomlEntry(table *tree.Node, e *unstable.Node) *tree.Node {
	parent, name := c.tomlParent(table, e, tree.Dotted)
	if known := c.Find(parent, name); known != nil {
		tree.Failf("key %s is already defined", known.Where())
	}
	n := c.tomlValue(e.Value())
	c.Add(parent, c.Text(name), n)
	return n
}

func (c *Codec) tomlValue(e *unstable.Node) *tree.Node {
	c.Enter()
	defer c.Leave()
	n := c.Text(tool.String(e.Data))
	switch e.Kind {
	case unstable.Array, unstable.InlineTable:
		return c.tomlCollection(e)
	case unstable.Bool:
		n.Tag = tree.Bool
	case unstable.Integer:
		n.Tag = tree.Int
	case unstable.Float:
		n.Tag, n.Value = tree.Float, strings.Replace(strings.Replace(n.Value, "inf", ".inf", 1), "nan", ".nan", 1)
	case unstable.String:
	default:
		n.Tag = "" // a date or time, which has a YAML tag only in some forms
	}
	return n
}

func (c *Codec) tomlCollection(e *unstable.Node) *tree.Node {
	n, comments := c.Seq(), ""
	if e.Kind == unstable.InlineTable {
		n = c.Map()
		n.Inline = true
	}
	for items := e.Children(); items.Next(); {
		switch item := items.Node(); item.Kind {
		case unstable.Comment:
			comments = c.joinLines(comments, tomlComment(item))
			for more := item.Children(); more.Next(); {
				comments = c.joinLines(comments, tomlComment(more.Node()))
			}
		case unstable.KeyValue:
			c.tomlEntry(n, item)
		default:
			element := c.tomlValue(item)
			element.Head, comments = comments, ""
			c.Add(n, element)
		}
	}
	if len(n.Content) > 0 {
		n.Content[len(n.Content)-1].Foot = comments
	}
	return n
}
