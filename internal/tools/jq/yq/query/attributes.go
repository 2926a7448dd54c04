package query

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// attribute is something about a node that can be read, and set with "PATH NAME = TEXT".
type attribute struct {
	name string
	get  func(n *tree.Node) string
	set  func(q *Query, n *tree.Node, text string)
}

var attributes = [...]attribute{
	{"tag", tagOf, setTag},
	{"type", tagOf, setTag},
	{"style", styleOf, setStyle},
	{"anchor", func(n *tree.Node) string { return n.Anchor }, func(_ *Query, n *tree.Node, text string) { n.Anchor = text }},
	{"alias", func(n *tree.Node) string { return n.Value }, setAlias},
	{"linecomment", func(n *tree.Node) string { return uncomment(n.Trailing) }, func(_ *Query, n *tree.Node, text string) { n.Trailing = text }},
	{"footcomment", func(n *tree.Node) string { return uncomment(n.Foot) }, func(_ *Query, n *tree.Node, text string) { n.Foot = text }},
	{"headcomment", headComment, setHeadComment},
	{"comments", headComment, func(q *Query, n *tree.Node, text string) {
		setHeadComment(q, n, text)
		n.Trailing, n.Foot = text, text
	}},
}

func attributeNamed(name string) *attribute {
	for i := range attributes {
		if attributes[i].name == name {
			return &attributes[i]
		}
	}
	return nil
}

func getAttribute(q *Query, s scope, e *Expr) []*tree.Node {
	get := attributeNamed(e.name).get
	return q.each(s, e, func(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node { return q.Text(get(n)).PlaceAt(n) })
}

func assignAttribute(q *Query, s scope, e *Expr) []*tree.Node {
	name, relative := strings.CutSuffix(strings.TrimSuffix(e.name, "="), "|")
	set, text := attributeNamed(name).set, ""
	if !relative {
		text = q.argument(s, e.args[1])
	}
	for _, n := range q.eval(s, e.args[0]) {
		if relative {
			text = q.argument(s.on(n), e.args[1])
		}
		set(q, n, text)
	}
	return s.nodes
}

func tagOf(n *tree.Node) string { return n.Tag }

func setTag(_ *Query, n *tree.Node, text string) { n.Tag = text }

// styleNames is in the order of the bits of [yaml.Style].
var styleNames = [...]string{"tagged", "double", "single", "literal", "folded", "flow"}

func styleOf(n *tree.Node) string {
	for i, name := range slices.Backward(styleNames[:]) {
		if n.Style&(1<<i) != 0 {
			return name
		}
	}
	return ""
}

func setStyle(_ *Query, n *tree.Node, text string) {
	i := slices.Index(styleNames[:], text)
	if n.Style = 0; i >= 0 {
		n.Style = yaml.Style(1) << i
	} else if text != "" {
		tree.Failf("unknown style %s", text)
	}
}

// Prettify drops the styles under n, but for quotes that keep YAML 1.1 from seeing a boolean.
func (q *Query) Prettify(n *tree.Node) {
	q.Walk(n, true, func(n *tree.Node) {
		if n.Tag != tree.Str || len(n.Value) > 3 || !slices.Contains([]string{"y", "yes", "n", "no", "on", "off"}, strings.ToLower(n.Value)) {
			n.Style = 0
		}
	})
}

func setAlias(q *Query, n *tree.Node, name string) {
	if name == "" {
		return
	}
	var target *tree.Node
	q.Walk(n.Root(), true, func(other *tree.Node) {
		if other.Anchor == name {
			target = other
		}
	})
	n.Kind, n.Tag, n.Alias = yaml.AliasNode, "", target
	n.SetValue(name)
	q.SetContent(n)
}

func uncomment(comment string) string {
	return strings.ReplaceAll(strings.TrimPrefix(comment, "# "), "\n# ", "\n")
}

func headComment(n *tree.Node) string {
	if n.Leading() == "" {
		return uncomment(n.Head)
	}
	return uncomment(strings.TrimRight(strings.ReplaceAll(n.Leading(), "---\n", ""), "\n"))
}

func setHeadComment(_ *Query, n *tree.Node, text string) {
	n.Head = text
	n.SetLeading("")
}

// fact gives what a function without arguments says about a node.
func fact(q *Query, _ scope, e *Expr, n *tree.Node) *tree.Node {
	var result *tree.Node
	switch e.name {
	case "root":
		return n.Root()
	case "not":
		result = q.Bool(!n.Truthy())
	case "iskey":
		result = q.Bool(n.IsKey)
	case "line":
		result = q.Int(int(n.Line))
	case "column":
		result = q.Int(int(n.Column))
	case "di", "documentindex":
		result = q.Int(n.Origin().Document)
	case "fi", "fileindex":
		result = q.Int(n.Origin().File)
	case "filename":
		result = q.Text(n.Origin().Name)
	case "kind":
		result = q.Text(kindName(n))
	}
	return result.PlaceAt(n)
}

func kindName(n *tree.Node) string {
	switch {
	case n.IsMap():
		return "map"
	case n.IsSeq():
		return "seq"
	case n.IsScalar():
		return "scalar"
	}
	return "alias"
}

func splitDocuments(q *Query, s scope, _ *Expr) (results []*tree.Node) {
	for i, n := range s.nodes {
		document := q.Clone(n)
		document.Parent, document.Key, document.Source = nil, nil, &tree.Source{Document: i, Leading: n.Leading()}
		results = q.list(results, document)
	}
	return results
}
