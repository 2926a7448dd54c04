package codec

import (
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// The formats in this file encode one string, or a list of shell variables.

func (c *Codec) readEncoded(format Format, text string) *tree.Node {
	c.AllocText(len(text))
	if format == URI {
		plain, err := url.QueryUnescape(text)
		tree.Must(err)
		return c.Scalar(tree.Str, plain)
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(text), "="))
	tree.Must(err)
	return c.Scalar(tree.Str, tool.String(data))
}

// NeedString fails unless n is a string that can be encoded in the format.
func NeedString(n *tree.Node, format Format) {
	switch {
	case n.Type() == tree.Str:
	case format == Base64:
		tree.Failf("cannot encode %s as base64, can only operate on strings", n.Tag)
	default:
		tree.Failf("cannot encode %s as URI, can only operate on strings. "+
			"Please first pipe through another encoding operator to convert the value to a string", n.Tag)
	}
}

func (c *Codec) writeEncoded(format Format, w writer, n *tree.Node) {
	NeedString(n, format)
	if c.AllocText(3 * len(n.Value)); format == URI {
		w.put(url.QueryEscape(n.Value))
	} else {
		w.put(base64.StdEncoding.EncodeToString(tool.Bytes(n.Value)))
	}
}

func isWord(r rune) bool { return r == '_' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' }

func isNotWord(r rune) bool { return !isWord(r) }

func (c *Codec) writeVariables(w writer, n *tree.Node, name string) {
	c.Enter()
	defer c.Leave()
	if n.IsScalar() {
		if name == "" {
			name = "value"
		}
		if !strings.ContainsFunc(n.Value, isNotWord) {
			w.put(name, "=", n.Value, "\n")
			return
		}
		c.AllocText(len(n.Value) + 4*strings.Count(n.Value, "'"))
		w.put(name, "='", strings.ReplaceAll(n.Value, "'", `'"'"'`), "'\n")
		return
	}
	for i, item := range n.Values() {
		part := strconv.Itoa(i)
		if n.IsMap() {
			part = strings.Map(variableRune, item.Key.Value)
		}
		switch {
		case name != "":
			part = name + c.ShellSeparator + part
		case part == "" || part[0] <= '9':
			part = "_" + part
		}
		c.Must(len(part))
		c.writeVariables(w, item, part)
		c.Release(len(part))
	}
}

func variableRune(r rune) rune {
	switch {
	case isWord(r):
		return r
	case r < ' ' || r > '~':
		return -1
	}
	return '_'
}
