package codec

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

func (c *Codec) readJSON(r io.Reader, yield func(*tree.Node) bool) {
	decoder, buffer := c.NewDecoder(), make([]byte, 4096)
	c.AddRoot(decoder)
	defer c.DropRoot()
	for ended := false; ; {
		v, err := decoder.Next()
		switch {
		case err != nil:
			tree.Failf("json: %w", err)
		case v.Present():
			if !yield(c.fromJSON(v)) {
				return
			}
		case ended:
			return
		default:
			n, err := r.Read(buffer)
			if ended = errors.Is(err, io.EOF); !ended {
				tree.Must(err)
			}
			decoder.Feed(tool.String(buffer[:n]), ended)
		}
	}
}

func (c *Codec) fromJSON(v value.Value) *tree.Node {
	switch kind := v.Kind(); kind {
	case value.KindNull:
		return c.Null()
	case value.KindFalse, value.KindTrue:
		return c.Bool(v.Truthy())
	case value.KindString:
		return c.Scalar(tree.Str, v.Text())
	case value.KindNumber:
		if text := c.JSON(v).Text(); strings.Trim(text, "-0123456789") == "" {
			return c.Scalar(tree.Resolve(text), text)
		}
		text := formatFloat(v.Float())
		return c.Scalar(tree.Resolve(text), text)
	}
	c.Enter()
	defer c.Leave()
	n := c.Seq()
	if v.IsObject() {
		n.Kind, n.Tag = c.Map().Kind, tree.Map
	}
	for i, item := range v.Items() {
		if v.IsObject() {
			c.Add(n, c.Scalar(tree.Str, v.Key(i)))
		}
		c.Add(n, c.fromJSON(item))
	}
	return n
}

// formatFloat writes a float as Go's JSON libraries do.
func formatFloat(f float64) string {
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func (c *Codec) writeJSON(w writer, n *tree.Node) {
	if n.IsScalar() && c.Unwrap {
		w.put(n.Value, "\n")
		return
	}
	const widestIndent = 64
	encoder := value.Encoder{Pretty: c.Indent > 0, Indent: strings.Repeat(" ", min(c.Indent, widestIndent))}
	whole := c.NewArray(1)
	c.AddRoot(&whole)
	defer c.DropRoot()
	c.toJSON(n, func(v value.Value) { c.Push(whole, v) })
	tree.Must(encoder.Encode(c.Heap, w, whole.Items()[0]))
	w.put("\n")
}

// toJSON stores a container before it fills it, which keeps it charged.
func (c *Codec) toJSON(n *tree.Node, store func(value.Value)) {
	c.Enter()
	defer c.Leave()
	switch {
	case n.IsSeq():
		array := c.NewArray(len(n.Content))
		store(array)
		for _, item := range n.Content {
			c.toJSON(item, func(v value.Value) { c.Push(array, v) })
		}
	case n.IsMap():
		object := c.NewObject(len(n.Content) / 2)
		store(object)
		for key, item := range n.Pairs {
			c.toJSON(item, func(v value.Value) { c.Heap.Put(object, key.Value, v) })
		}
	default:
		store(c.scalarJSON(n.Target()))
	}
}

func (c *Codec) scalarJSON(n *tree.Node) value.Value {
	switch n.Type() {
	case tree.Null:
		return value.Null()
	case tree.Bool:
		return value.Bool(n.Truthy())
	case tree.Int, tree.Float:
		if i, _, err := tree.ParseInt(n.Value); err == nil {
			return value.Literal(strconv.FormatInt(i, 10))
		}
		f := n.Float()
		if strings.Trim(n.Value, "-0123456789") == "" {
			return c.ParseNumber(n.Value)
		}
		if math.IsInf(f, 0) || math.IsNaN(f) {
			tree.Failf("json: unsupported value: %s", n.Value)
		}
		return value.Literal(formatFloat(f))
	}
	return c.String(n.Value)
}
