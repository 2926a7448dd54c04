package codec

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// element is an XML element whose end has not been read.
type element struct {
	children *tree.Node // a mapping; a name that repeats has a sequence
	texts    *tree.Node
	comments string // not yet given to a child
}

func (c *Codec) readXML(text string) *tree.Node {
	// The library holds one tag, with all its attributes.
	const attributeSize = 96
	c.Alloc(attributeSize * strings.Count(text, "="))
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = c.XMLStrict
	root := c.readElement(decoder, nil)
	if root.IsScalar() && !root.IsNull() {
		tree.Failf("invalid XML: Encountered chardata [%s] outside of XML node", root.Value)
	}
	return root
}

func (c *Codec) xmlName(name xml.Name) string {
	if name.Space == "" || c.XMLDropNamespace {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// readElement reads what follows a start tag, or a whole document.
func (c *Codec) readElement(decoder *xml.Decoder, start *xml.StartElement) *tree.Node {
	c.Enter()
	defer c.Leave()
	e := &element{children: c.Map(), texts: c.Seq()}
	if start != nil {
		for _, attribute := range start.Attr {
			c.addChild(e, c.XMLAttribute+c.xmlName(attribute.Name), c.Text(attribute.Value))
		}
	}
	for {
		c.Check()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && start != nil {
			tree.Failf("XML syntax error: element <%s> is not closed", start.Name.Local)
		} else if errors.Is(err, io.EOF) {
			return c.finishElement(e)
		}
		tree.Must(err)
		switch t := token.(type) {
		case xml.StartElement:
			c.addChild(e, c.xmlName(t.Name), c.readElement(decoder, &t))
		case xml.EndElement:
			if start == nil || t.Name != start.Name {
				tree.Failf("XML syntax error: unexpected end element </%s>", t.Name.Local)
			}
			return c.finishElement(e)
		case xml.CharData:
			if text := strings.TrimSpace(string(t)); text != "" {
				c.Add(e.texts, c.Text(text))
			}
		case xml.Comment:
			for line := range strings.Lines(strings.TrimSpace(string(t))) {
				e.comments = c.joinLines(e.comments, "# "+strings.TrimSpace(line))
			}
		case xml.ProcInst:
			if !c.XMLSkipInstructions {
				c.addChild(e, c.XMLInstruction+t.Target, c.Text(string(t.Inst)))
			}
		case xml.Directive:
			if !c.XMLSkipDirectives {
				c.addChild(e, c.XMLDirective, c.Text(string(t)))
			}
		}
	}
}

func (c *Codec) addChild(e *element, name string, child *tree.Node) {
	key := c.Text(name)
	switch known := c.Find(e.children, name); {
	case known == nil:
		key.Head = e.comments
		c.Add(e.children, key, child)
	case known.IsSeq():
		child.Head = e.comments
		c.Add(known, child)
	default:
		child.Head = e.comments
		list := c.Seq()
		c.Put(e.children, key, list)
		c.Add(list, known, child)
	}
	e.comments = ""
}

func (c *Codec) finishElement(e *element) *tree.Node {
	content := e.texts
	if len(content.Content) == 1 {
		content = content.Content[0]
	}
	switch {
	case len(e.children.Content) > 0:
		last := e.children.Content[len(e.children.Content)-2]
		if last.Foot = e.comments; len(e.texts.Content) > 0 {
			c.SetContent(e.children, append([]*tree.Node{c.Text(c.XMLContent), content}, e.children.Content...)...)
		}
		return e.children
	case len(e.texts.Content) == 0:
		content = c.Scalar(tree.Null, "")
	case content.IsSeq():
		content = c.Map(c.Text(c.XMLContent), content)
	}
	content.Parent, content.Trailing = nil, strings.ReplaceAll(e.comments, "\n#", "")
	return content
}

type xmlWriter struct {
	*Codec
	*xml.Encoder
	out writer
}

func (c *Codec) writeXML(w writer, n *tree.Node) {
	x := xmlWriter{c, xml.NewEncoder(w), w}
	x.Encoder.Indent("", strings.Repeat(" ", min(c.Indent, 64)))
	switch {
	case n.IsScalar():
		x.token(xml.CharData(n.Value))
	case !n.IsMap():
		tree.Failf("cannot encode %s to XML - only maps can be encoded", n.Tag)
	default:
		if declaration := c.Find(n, c.XMLInstruction+"xml"); declaration != nil {
			x.token(xml.ProcInst{Target: "xml", Inst: []byte(declaration.Value)})
			x.newline()
		}
		x.comment(true, n.Leading())
		x.comment(false, n.Head, n.Trailing)
		x.children(n, true)
		x.comment(false, n.Foot)
		x.newline()
	}
	tree.Must(x.Flush())
}

func (x xmlWriter) token(t xml.Token) { tree.Must(x.EncodeToken(t)) }

func (x xmlWriter) newline() {
	tree.Must(x.Flush())
	x.out.put("\n")
}

func (x xmlWriter) comment(ownLine bool, comments ...string) {
	text := ""
	for line := range commentLines(comments...) {
		text = x.joinLines(text, line)
	}
	if text != "" {
		if x.token(xml.Comment(" " + text + " ")); ownLine {
			x.newline()
		}
	}
}

func (x xmlWriter) isAttribute(name string) bool {
	return strings.HasPrefix(name, x.XMLAttribute) && name != x.XMLContent && name != x.XMLDirective && !strings.HasPrefix(name, x.XMLInstruction)
}

func (x xmlWriter) children(n *tree.Node, top bool) {
	for key, item := range n.Pairs {
		x.comment(top, key.Head, key.Trailing)
		if top || !x.isAttribute(key.Value) {
			x.child(key.Value, item, top)
		}
		x.comment(false, key.Foot)
	}
}

func (x xmlWriter) child(name string, n *tree.Node, top bool) {
	x.Enter()
	defer x.Leave()
	x.comment(false, n.Head)
	switch target, instruction := strings.CutPrefix(name, x.XMLInstruction); {
	case n.IsSeq():
		for _, item := range n.Content {
			x.child(name, item, top)
		}
	case name == x.XMLContent:
		x.token(xml.CharData(n.Value))
	case instruction && target == "xml":
	case instruction || name == x.XMLDirective:
		if instruction {
			x.token(xml.ProcInst{Target: target, Inst: []byte(n.Value)})
		} else {
			x.token(xml.Directive(n.Value))
		}
		if top {
			x.newline()
		}
	default:
		x.element(name, n)
	}
	x.comment(false, n.Foot)
}

func (x xmlWriter) element(name string, n *tree.Node) {
	start := xml.StartElement{Name: xmlNameOf(name)}
	for key, item := range n.Pairs {
		if !x.isAttribute(key.Value) {
			continue
		}
		if !item.IsScalar() {
			tree.Failf("cannot use %s as attribute, only scalars are supported", item.Tag)
		}
		start.Attr = append(start.Attr, xml.Attr{Name: xmlNameOf(key.Value[len(x.XMLAttribute):]), Value: item.Value})
	}
	x.token(start)
	if x.children(n, false); n.IsScalar() {
		x.token(xml.CharData(n.Value))
	}
	x.comment(false, n.Trailing)
	x.token(start.End())
}

// xmlNameOf refuses a key that would become markup.
func xmlNameOf(key string) xml.Name {
	if strings.ContainsAny(key, "<>&\"'=/") {
		tree.Failf("cannot use %q as a name in XML", key)
	}
	return xml.Name{Local: key}
}
