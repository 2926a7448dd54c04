package codec

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

const (
	// emittedNodeSize covers a node and its events, all of which the library
	// keeps until the document ends.
	emittedNodeSize = 1 << 10
	// batchSize is the charge at which a long collection is written in parts.
	batchSize = 1 << 20
)

// yamlWriter hands a document to the library.
type yamlWriter struct {
	*Codec
	writer
	charged int
	// trails is set after what changes how the next item or the document's end is written.
	trails bool
}

func (c *Codec) writeYAML(w writer, n *tree.Node) {
	for line := range strings.Lines(n.Leading()) {
		if !c.NoSeparators || strings.TrimSpace(line) != "---" {
			w.put(line)
		}
	}
	if n.IsScalar() && c.Unwrap {
		if n.Value != "" || n.Leading() == "" {
			w.put(n.Value, "\n")
		}
		return
	}
	(&yamlWriter{Codec: c, writer: w}).document(n)
	for line := range strings.Lines(n.Foot) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !strings.HasPrefix(line, "#") {
			line = "# " + line
		}
		w.put(line, "\n")
	}
}

// document relies on the parts of a plain block collection reading as one when they are joined.
func (y *yamlWriter) document(n *tree.Node) {
	root := y.shell(n)
	root.FootComment = ""
	divisible := n.Style == 0 && n.Anchor == "" && n.Trailing == "" && (n.Tag == tree.Map || n.Tag == tree.Seq)
	for _, child := range n.Content {
		if startsItem := child.IsKey || n.IsSeq(); startsItem {
			if divisible && !y.trails && y.charged > batchSize {
				y.dump(root)
				root.Content, root.HeadComment = nil, ""
			}
			y.trails = false
		}
		root.Content = append(root.Content, y.convert(child))
	}
	y.dump(root)
}

func (y *yamlWriter) shell(n *tree.Node) *yaml.Node {
	y.Must(emittedNodeSize)
	y.charged += emittedNodeSize
	y.trails = y.trails || n.Foot != "" || n.Value == "\n" || strings.HasSuffix(n.Value, "\n\n")
	node := &yaml.Node{
		Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Anchor: validText(n.Anchor),
		HeadComment: validText(n.Head), LineComment: validText(n.Trailing), FootComment: validText(n.Foot),
	}
	if n.Tag == tree.Merge {
		node.Style |= yaml.TaggedStyle // as yq writes it
	}
	return node
}

func (y *yamlWriter) convert(n *tree.Node) *yaml.Node {
	y.Enter()
	defer y.Leave()
	node := y.shell(n)
	node.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		node.Content[i] = y.convert(child)
	}
	return node
}

func (y *yamlWriter) dump(root *yaml.Node) {
	indent := y.Indent
	if indent == 0 {
		indent = 4 // the library's default, which yq ends up with
	} else if indent < 2 || indent > 9 {
		indent = 2
	}
	dumper, err := yaml.NewDumper(y.writer, yaml.WithV3Defaults(), yaml.WithIndent(indent), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(y.CompactSeq))
	tree.Must(err)
	tree.Must(dumper.Dump(root))
	tree.Must(dumper.Close())
	y.Release(y.charged)
	y.charged = 0
}

// StartsWithSeparator reports whether a document brings its own "---".
func StartsWithSeparator(n *tree.Node) bool { return strings.HasPrefix(n.Leading(), "---") }

// validText guards the emitter, which panics on bytes that are not UTF-8 outside a value.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
