package codec

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// libraryNodeSize is what the library takes for a node, with its share of tokens and events.
const libraryNodeSize = 224

// meteredReader charges ahead for the nodes that the library will make of what it reads.
type meteredReader struct {
	io.Reader
	arena   *tree.Arena
	charged int
}

func (r *meteredReader) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	cost := 3 * n // a scalar grows by doubling, and is then copied
	for i, c := range b[:n] {
		switch c {
		case '\n', '\r', ':', ',', '[', '{', '?':
			cost += libraryNodeSize
		case '-':
			if i+1 == n || b[i+1] == ' ' {
				cost += libraryNodeSize
			}
		}
	}
	if breach := r.arena.Charge(cost); breach != nil {
		return 0, breach
	}
	r.charged += cost
	return n, cmp.Or(r.arena.Err(), err)
}

// isLeading reports whether a line that starts like this comes before any content.
func isLeading(start []byte) bool {
	text := bytes.TrimLeft(start, " \t")
	if rest, ok := bytes.CutPrefix(start, []byte("---")); ok && !bytes.HasPrefix(rest, []byte("#")) {
		text = bytes.TrimLeft(rest, " \t")
	}
	return len(text) > 0 && strings.IndexByte("#\r\n", text[0]) >= 0 || bytes.HasPrefix(start, []byte("%YAML"))
}

// readLeading takes the blank lines, comments and separators that start a file.
func (c *Codec) readLeading(r *bufio.Reader) string {
	text := c.Builder(0)
	if mark, _ := r.Peek(len(byteOrderMark)); string(mark) == byteOrderMark {
		_, _ = r.Discard(len(mark)) // they are buffered
	}
	for {
		const longestIndent = 80
		start, _ := r.Peek(longestIndent) // an error comes again at the next read
		if !isLeading(start) {
			return strings.ReplaceAll(text.Text(), "\r\n", "\n")
		}
		for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
			start, err = r.ReadSlice('\n')
			text.Add(string(start))
		}
		if !strings.HasSuffix(text.Text(), "\n") {
			text.AddByte('\n')
		}
	}
}

func (c *Codec) readYAML(r io.Reader, yield func(*tree.Node) bool) {
	leading := ""
	if c.KeepLeading {
		buffered := bufio.NewReaderSize(r, 128)
		r, leading = buffered, c.readLeading(buffered)
	}
	metered := &meteredReader{Reader: r, arena: c.Arena}
	decoder := yaml.NewDecoder(metered)
	anchors := map[*yaml.Node]*tree.Node{}
	for ; ; leading = "" {
		var document yaml.Node
		err := decoder.Decode(&document)
		c.Check()
		// From here on the tree is charged instead, and takes the place of the library's.
		c.Release(metered.charged)
		metered.charged = 0
		var root *tree.Node
		switch {
		case errors.Is(err, io.EOF) && leading == "":
			return
		case errors.Is(err, io.EOF):
			root = c.Scalar(tree.Null, "")
		default:
			tree.Must(err)
			root = c.fromLibrary(document.Content[0], anchors)
			root.Head, root.Foot = document.HeadComment+root.Head, document.FootComment+root.Foot
		}
		if root.SetLeading(leading); !yield(root) || err != nil {
			return
		}
	}
}

func (c *Codec) fromLibrary(y *yaml.Node, anchors map[*yaml.Node]*tree.Node) *tree.Node {
	c.Enter()
	defer c.Leave()
	c.AllocText(len(y.Value) + len(y.HeadComment) + len(y.LineComment) + len(y.FootComment))
	n := c.New(tree.Node{
		Kind: y.Kind, Style: y.Style, Tag: y.Tag, Value: y.Value, Anchor: y.Anchor, Alias: anchors[y.Alias],
		Comments: tree.Comments{Head: y.HeadComment, Trailing: y.LineComment, Foot: y.FootComment},
		Line:     int32(y.Line), Column: int32(y.Column),
		Content: make([]*tree.Node, 0, len(y.Content)),
	})
	// The library keeps a record of each anchor and comment until the file ends.
	for _, kept := range [...]string{y.Anchor, y.HeadComment, y.LineComment, y.FootComment} {
		if kept != "" {
			c.Must(2 * libraryNodeSize)
		}
	}
	if y.Anchor != "" {
		anchors[y] = n
	}
	for i, child := range y.Content {
		c.Add(n, c.fromLibrary(child, anchors))
		y.Content[i] = nil
	}
	return n
}

// Infer reads a short text as YAML, or else as a string.
func (c *Codec) Infer(text string, collections bool) *tree.Node {
	if !collections || !strings.ContainsAny(text, ":[{\"'") && !strings.HasPrefix(text, "- ") {
		trimmed := strings.Trim(text, " ")
		if tag := tree.Resolve(trimmed); tag != tree.Str {
			return c.Scalar(tag, c.Copy(trimmed).Text())
		}
		return c.Text(text)
	}
	var n *tree.Node
	plain := Codec{Arena: c.Arena}
	if c.Guard(func() error { n = plain.Parse(YAML, text); return nil }) != nil || n == nil || n.Comments != (tree.Comments{}) {
		return c.Text(text)
	}
	return n
}
