package query

import (
	"cmp"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// The operators in this file turn nodes into text and back, and bring in files and variables.

// formatIn returns the format in a name such as to_json, @base64d or load_xml.
func formatIn(name string) codec.Format {
	for _, prefix := range [...]string{"@", "to", "from", "load"} {
		name = strings.TrimPrefix(name, prefix)
	}
	format, _ := codec.Named(strings.TrimSuffix(name, "d"))
	return cmp.Or(format, codec.YAML)
}

func encode(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	c, format := codec.New(q.Arena, q.formats), formatIn(e.name)
	c.Indent, c.Unwrap = q.intArgument(s, e, 2), format != codec.JSON
	if e.name == "@json" || e.name == "@xml" {
		c.Indent = 0
	}
	text := c.Format(format, n)
	if format == codec.CSV || format == codec.TSV || format == codec.JSON && c.Indent <= 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	return q.Scalar(tree.Str, text).PlaceAt(n)
}

func decode(q *Query, _ scope, e *Expr, n *tree.Node) *tree.Node {
	format := formatIn(e.name)
	if format == codec.JSON {
		format = codec.YAML // as in yq, so that it keeps its looks
	}
	c := codec.New(q.Arena, q.formats)
	c.KeepLeading = false
	return cmp.Or(c.Parse(format, n.Value), q.Scalar(tree.Null, "")).PlaceAt(n)
}

func load(q *Query, s scope, e *Expr, _ *tree.Node) *tree.Node {
	if q.NoFiles {
		tree.Failf("file operations have been disabled")
	}
	name := q.argument(s, e.args[0])
	data, err := q.call.ReadFile(q.call.Abs(name))
	if err != nil {
		tree.Failf("failed to load %s: open %[1]s: %s", name, strings.ToLower(err.Error()))
	}
	defer q.Release(cap(data))
	if strings.Contains(e.name, "str") {
		return q.Text(tool.String(data))
	}
	c, all := codec.New(q.Arena, q.formats), q.Seq()
	c.KeepLeading = false
	for document := range c.Decode(formatIn(e.name), strings.NewReader(tool.String(data))) {
		q.Add(all, document)
	}
	switch len(all.Content) {
	case 0:
		return q.Null()
	case 1:
		all.Content[0].Parent = nil
		return all.Content[0]
	}
	return all
}

func (q *Query) getenv(name string) (text string, set bool) {
	if q.NoEnvironment {
		tree.Failf("env operations have been disabled")
	}
	return q.call.Env.Lookup(name)
}

func environment(q *Query, _ scope, e *Expr) []*tree.Node {
	name := e.args[0].name
	text, _ := q.getenv(name)
	if e.name == "strenv" {
		return []*tree.Node{q.Text(text)}
	}
	if text == "" {
		tree.Failf("value for env variable '%s' not provided in env()", name)
	}
	return []*tree.Node{cmp.Or(codec.New(q.Arena, codec.Options{}).Parse(codec.YAML, text), q.Null())}
}

// envsubst takes the options nu, to refuse an unset variable, and ne, an empty one.
func envsubst(q *Query, s scope, e *Expr) []*tree.Node {
	options := ""
	if len(e.args) > 0 {
		options = e.args[0].name
	}
	return q.each(s, e, func(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
		if n.Tag != tree.Str {
			tree.Failf("cannot substitute with %s, can only substitute strings. Hint: Most often you'll want to use '|=' over '=' for this operation", n.Tag)
		}
		out := q.Builder(0)
		var reference func(string)
		reference = func(text string) {
			name := text[:span(text, letters+digits)]
			operator, emptyIsUnset := strings.CutPrefix(text[len(name):], ":")
			content, set := q.getenv(name)
			switch given := set && (content != "" || !emptyIsUnset); {
			case operator != "" && given == (operator[0] == '+'):
				q.Enter()
				expand(operator[1:], out.Add, reference)
				q.Leave()
			case operator == "" && !set && strings.Contains(options, "nu"):
				tree.Failf("variable ${%s} not set", name)
			case operator == "" && set && content == "" && strings.Contains(options, "ne"):
				tree.Failf("variable ${%s} set but empty", name)
			default:
				out.Add(content)
			}
		}
		expand(n.Value, out.Add, reference)
		return q.Text(out.Text()).PlaceAt(n)
	})
}
