// Package codec reads and writes the formats that yq knows, as trees.
//
// Start with [Named] and [New]. Faults unwind, as in package tree.
package codec

import (
	"io"
	"iter"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// Format is a format's full name.
type Format string

// The formats.
const (
	YAML       Format = "yaml"
	JSON       Format = "json"
	TOML       Format = "toml"
	XML        Format = "xml"
	CSV        Format = "csv"
	TSV        Format = "tsv"
	Properties Format = "props"
	Shell      Format = "shell"
	Base64     Format = "base64"
	URI        Format = "uri"
)

// Named returns the format with that name or file extension. It is empty if yq
// has none, and not ok if whelk lacks it.
func Named(name string) (format Format, ok bool) {
	switch name {
	case "yaml", "y", "yml":
		return YAML, true
	case "json", "j":
		return JSON, true
	case "xml", "x":
		return XML, true
	case "csv", "c":
		return CSV, true
	case "tsv", "t":
		return TSV, true
	case "props", "p", "properties":
		return Properties, true
	case "shell", "s", "sh":
		return Shell, true
	case "toml", "base64", "uri":
		return Format(name), true
	case "kyaml", "ky", "hcl", "h", "tf", "lua", "l", "ini", "i":
		return Format(name), false
	}
	return "", false
}

// Options is what the flags say about the formats.
type Options struct {
	Indent         int
	CompactSeq     bool
	Unwrap         bool // write a scalar as its bare text
	NoSeparators   bool
	KeepLeading    bool // keep the comments that start a YAML file as they are
	CSVSeparator   rune
	CSVParse       bool // read cells that hold YAML collections as such
	TSVParse       bool
	PropsSeparator string
	PropsBrackets  bool
	ShellSeparator string

	XMLAttribute, XMLContent, XMLDirective, XMLInstruction string
	XMLStrict, XMLDropNamespace                            bool
	XMLSkipDirectives, XMLSkipInstructions                 bool
}

// Codec reads and writes with one set of options.
type Codec struct {
	*tree.Arena
	Options
}

// New returns a codec.
func New(a *tree.Arena, options Options) *Codec { return &Codec{a, options} }

// Decode yields the documents of a text. Its caller may forget each before the next.
func (c *Codec) Decode(format Format, r io.Reader) iter.Seq[*tree.Node] {
	return func(yield func(*tree.Node) bool) {
		switch format {
		case YAML:
			c.readYAML(r, yield)
		case JSON:
			c.readJSON(r, yield)
		default:
			if n := c.readWhole(format, r); n != nil {
				yield(n)
			}
		}
	}
}

func (c *Codec) readWhole(format Format, r io.Reader) *tree.Node {
	all := c.Builder(0)
	_, err := io.Copy(&all, r)
	tree.Must(err)
	text := strings.TrimPrefix(c.Scalar(tree.Str, all.Text()).Value, byteOrderMark)
	switch {
	case format == Base64 || format == URI:
		return c.readEncoded(format, text)
	case format == Shell:
		tree.Failf("no support for shell input format")
	case text == "":
		return nil
	case format == TOML:
		return c.readTOML(text)
	case format == XML:
		return c.readXML(text)
	case format == Properties:
		return c.readProperties(text)
	}
	return c.readTable(format, text)
}

const byteOrderMark = "\xEF\xBB\xBF"

// writer is a writer that unwinds on an error.
type writer struct{ io.Writer }

func (w writer) put(parts ...string) {
	for _, part := range parts {
		_, err := w.Write(tool.Bytes(part))
		tree.Must(err)
	}
}

// Encode writes a document. Formats without aliases get a copy with them exploded.
func (c *Codec) Encode(format Format, out io.Writer, n *tree.Node) {
	defer c.Forget(c.Held())
	w := writer{out}
	if format != YAML && c.hasAlias(n) {
		n = c.Clone(n)
		c.Explode(n)
	}
	switch format {
	case YAML:
		c.writeYAML(w, n)
	case JSON:
		c.writeJSON(w, n)
	case TOML:
		c.writeTOML(w, n)
	case XML:
		c.writeXML(w, n)
	case CSV, TSV:
		c.writeTable(format, w, n)
	case Properties:
		c.writeProperties(w, n)
	case Shell:
		c.writeVariables(w, n, "")
	default:
		c.writeEncoded(format, w, n)
	}
}

func (c *Codec) hasAlias(n *tree.Node) (found bool) {
	c.Walk(n, true, func(n *tree.Node) { found = found || n.Alias != nil || n.Tag == tree.Merge })
	return found
}

// Format returns a document as text.
func (c *Codec) Format(format Format, n *tree.Node) string {
	text := c.Builder(0)
	c.Encode(format, &text, n)
	return text.Value().Text()
}

// Parse returns the first document of a text, or nil.
func (c *Codec) Parse(format Format, text string) *tree.Node {
	for n := range c.Decode(format, strings.NewReader(text)) {
		return n
	}
	return nil
}

// commentLines yields the lines of comments without their marks.
func commentLines(comments ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, comment := range comments {
			for line := range strings.Lines(comment) {
				line = strings.TrimSpace(line)
				if line != "" && line != "---" && !yield(strings.TrimPrefix(strings.TrimPrefix(line, "#"), " ")) {
					return
				}
			}
		}
	}
}

// hashComments writes comments as lines that start with #.
func (w writer) hashComments(comments ...string) {
	for line := range commentLines(comments...) {
		w.put(strings.TrimSpace("# "+line), "\n")
	}
}

// joinLines appends a line to a text, in linear time overall.
func (c *Codec) joinLines(text, line string) string {
	if text == "" {
		return c.Copy(line).Text()
	}
	return c.Join(value.String(text), value.String("\n"), value.String(line)).Text()
}
