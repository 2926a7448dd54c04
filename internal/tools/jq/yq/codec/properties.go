package codec

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v4"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

const propertySpace = " \t\f"

func (c *Codec) readProperties(text string) *tree.Node {
	root, comment := c.Map(), ""
	for text != "" {
		c.Check()
		if text = strings.TrimLeft(text, propertySpace+"\r\n"); text == "" {
			break
		}
		if text[0] == '#' || text[0] == '!' {
			var line string
			line, text, _ = strings.Cut(text[1:], "\n")
			comment = c.joinLines(comment, "# "+strings.TrimSpace(line))
			continue
		}
		var path, content string
		path, text = c.unescapeProperty(text, propertySpace+"=:\r\n")
		if text = strings.TrimLeft(text, propertySpace); text != "" && (text[0] == '=' || text[0] == ':') {
			text = strings.TrimLeft(text[1:], propertySpace)
		}
		content, text = c.unescapeProperty(text, "\r\n")
		n := c.propertyAt(root, path)
		if n.Kind, n.Tag, n.Value = yaml.ScalarNode, tree.Str, content; n.Key != nil {
			n.Key.Head = comment
		} else {
			n.Head = comment
		}
		comment = ""
	}
	root.Foot = comment
	return root
}

// propertyAt makes the node that a dotted path names. Numbers index sequences.
func (c *Codec) propertyAt(n *tree.Node, path string) *tree.Node {
	c.Within(budget.NestingDepth, strings.Count(path, "."))
	for part := range strings.SplitSeq(path, ".") {
		index, err := strconv.ParseUint(part, 10, 31)
		switch {
		case n.IsNull() && err == nil:
			n.Kind, n.Tag, n.Value = yaml.SequenceNode, tree.Seq, ""
		case n.IsNull():
			n.Kind, n.Tag, n.Value = yaml.MappingNode, tree.Map, ""
		case n.IsScalar() || n.IsSeq() && err != nil:
			tree.Failf("property %s clashes with %s", path, n.Where())
		}
		if n.IsSeq() {
			for len(n.Content) <= int(index) {
				c.Add(n, c.Null())
			}
			n = n.Content[index]
			continue
		}
		if c.Find(n, part) == nil {
			c.Add(n, c.Text(part), c.Null())
		}
		n = c.Find(n, part)
	}
	if !n.IsScalar() {
		tree.Failf("property %s clashes with those under it", path)
	}
	return n
}

// unescapeProperty reads up to one of the bytes in ends.
func (c *Codec) unescapeProperty(text, ends string) (plain, rest string) {
	out := c.Builder(0)
	for text != "" && strings.IndexByte(ends, text[0]) < 0 {
		escaped := text[0] == '\\' && len(text) > 1
		switch {
		case !escaped:
			out.AddByte(text[0])
			text = text[1:]
		case text[1] == '\r' || text[1] == '\n':
			text = strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(text[1:], "\r"), "\n"), propertySpace)
		case text[1] == 'u':
			var units []uint16
			for ; strings.HasPrefix(text, `\u`); text = text[6:] {
				unit, err := strconv.ParseUint(text[2:min(6, len(text))], 16, 16)
				if err != nil || len(text) < 6 {
					tree.Failf("properties: invalid unicode literal")
				}
				units = append(units, uint16(unit))
			}
			out.Add(string(utf16.Decode(units)))
		default:
			if i := strings.IndexByte("tnrf", text[1]); i >= 0 {
				out.AddByte("\t\n\r\f"[i])
			} else {
				out.AddByte(text[1])
			}
			text = text[2:]
		}
	}
	return out.Value().Text(), text
}

func (w writer) escapeProperty(text, special string) {
	for {
		i := strings.IndexAny(text, "\t\n\r\f\\"+special)
		if i < 0 {
			w.put(text)
			return
		}
		letter := text[i : i+1]
		if j := strings.Index("\t\n\r\f", letter); j >= 0 {
			letter = "tnrf"[j : j+1]
		}
		w.put(text[:i], `\`, letter)
		text = text[i+1:]
	}
}

func (c *Codec) writeProperties(w writer, n *tree.Node) {
	if n.IsScalar() {
		w.put(n.Value, "\n")
		return
	}
	for line := range strings.Lines(n.Leading()) {
		if strings.TrimSpace(line) != "---" {
			w.put(line)
		}
	}
	started := false
	var write func(n *tree.Node, path string)
	write = func(n *tree.Node, path string) {
		c.Enter()
		c.Must(len(path))
		if n.IsScalar() {
			c.writeProperty(w, n, path, started)
			started = true
		}
		for i, item := range n.Values() {
			switch {
			case n.IsMap():
				write(item, path+"."+item.Key.Value)
			case c.PropsBrackets && path != "":
				write(item, path+"["+strconv.Itoa(i)+"]")
			default:
				write(item, path+"."+strconv.Itoa(i))
			}
		}
		c.Release(len(path))
		c.Leave()
	}
	write(n, "")
	w.hashComments(n.Foot)
}

func (c *Codec) writeProperty(w writer, n *tree.Node, path string, started bool) {
	comments := n.Head + "\n" + n.Trailing
	if n.Key != nil {
		comments = n.Key.Head + "\n" + n.Key.Trailing + "\n" + comments
	}
	if started && strings.TrimSpace(comments) != "" {
		w.put("\n")
	}
	w.hashComments(comments)
	w.escapeProperty(path[1:], " :=")
	w.put(c.PropsSeparator)
	text := n.Value
	if !c.Unwrap && strings.Contains(text, " ") {
		text = strconv.Quote(text)
	}
	w.escapeProperty(text, "")
	w.put("\n")
}
