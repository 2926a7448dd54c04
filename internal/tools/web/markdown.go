package web

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var markdownSpec = tool.Spec{
	Name: "html-to-markdown", Usage: "[OPTION]... [FILE]...", Summary: "Convert HTML in UTF-8 to Markdown.",
	Version: "html-to-markdown 2.5.2", Run: runMarkdown,
	Flags: `-b, --bullet=CHAR  the marker of list items: -, + or *
-c, --code=FENCE  the fence of code blocks: three backquotes or tildes
-r, --hr=TEXT  the text of a horizontal rule (---)
--heading-style=STYLE  atx (# Title) or setext (underlined)
--domain=URL  make relative links absolute, from this address
`,
}

func runMarkdown(c *tool.Call) error {
	style, err := c.Choose("heading-style", c.Value("heading-style", "atx"), "atx", "setext")
	if err != nil {
		return err
	}
	headings := commonmark.WithHeadingStyle(commonmark.HeadingStyleATX)
	if style == "setext" {
		headings = commonmark.WithHeadingStyle(commonmark.HeadingStyleSetext)
	}
	markdown := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(headings, commonmark.WithBulletListMarker(c.Value("bullet", "-")),
			commonmark.WithCodeBlockFence(c.Value("code", "```")), commonmark.WithHorizontalRule(c.Value("hr", "---"))),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	))
	markdown.Register.Renderer(func(converter.Context, converter.Writer, *html.Node) converter.RenderStatus {
		c.Check()
		return converter.RenderTryNext
	}, 0)
	markdown.Register.UnEscaper(func([]byte, int) int { // the library's own can scan a whole line for each character
		c.Check()
		return -1
	}, 0)
	for _, name := range c.Files() {
		source, err := c.ReadFile(name)
		if err == nil {
			page := &page{call: c, perNode: len(c.Value("domain", "")) + len(c.Value("hr", "")), charged: cap(source)}
			err = page.convert(markdown, source)
			c.Release(page.charged)
		}
		if err != nil {
			c.Failf("%s: %v", name, err)
		}
	}
	return nil
}

// page is one document. The libraries know no budget, so it charges for their
// work ahead of each stage.
type page struct {
	call    *tool.Call
	perNode int // bytes of output that the flags can add to a node
	charged int
	texts   int // text nodes so far
}

// What the libraries take for each node, attribute, table cell and byte of text:
// over twice what they hold at once, since they leave as much again in garbage.
const nodeCost, attributeCost, cellCost, textCost = 600, 250, 200, 28

// disguise goes before the names of formatting elements while the parser sees
// them. It would copy every unclosed one into each later paragraph, which can
// make a tree hundreds of times as large as its source.
const disguise = "whelk-"

func (p *page) charge(n int) {
	p.call.Must(n)
	p.charged += n
}

func (p *page) convert(markdown *converter.Converter, source []byte) error {
	p.charge(2 * len(source))
	root, err := html.Parse(stoppable{p.call, p.clean(bytes.TrimPrefix(source, []byte("\uFEFF")))})
	if p.call.Check(); err != nil {
		return errors.New("elements are nested too deeply")
	}
	p.measure(root, 0, 0)
	text, err := markdown.ConvertNode(root, converter.WithDomain(p.call.Value("domain", "")))
	if err == nil && len(text) > 0 {
		p.call.Stdout.Put(text)
		p.call.Stdout.PutByte('\n')
	}
	return err
}

// clean writes the source again without comments, scripts and styles, and with
// formatting elements disguised.
func (p *page) clean(source []byte) io.Reader {
	var out bytes.Buffer
	tokens, hidden := html.NewTokenizer(bytes.NewReader(source)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		p.call.Check()
		if kind == html.CommentToken || kind == html.TextToken && hidden {
			continue
		}
		token := tokens.Token()
		switch hidden = false; token.DataAtom {
		case atom.Script, atom.Style:
			hidden = kind != html.EndTagToken
		case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
			token.Data = disguise + token.Data
		case atom.Html, atom.Body: // the parser would merge each one's with all before
			token.Attr = nil
		default:
		}
		text := token.String()
		if p.charge(attributeCost*len(token.Attr) + textCost*len(text)); kind != html.EndTagToken || token.DataAtom == atom.P || token.DataAtom == atom.Br {
			p.charge(nodeCost + p.perNode)
		}
		out.WriteString(text)
	}
	return &out
}

// measure takes the disguises off, and charges for the output that nesting and
// tables multiply. indent is what each line of the node's text will start with.
// It returns the size of the node's text.
func (p *page) measure(node *html.Node, depth, indent int) (size int) {
	const usualMarker, widestNumber, longText = 4, 20, 64 << 10
	p.call.Within(budget.NestingDepth, depth)
	if name, disguised := strings.CutPrefix(node.Data, disguise); disguised && node.Type == html.ElementNode {
		node.Data, node.DataAtom = name, atom.Lookup([]byte(name))
	}
	switch node.DataAtom {
	case atom.Li, atom.Blockquote:
		indent += usualMarker
	case atom.Ol:
		if indent += usualMarker; len(node.Attr) > 0 { // start= sets the numbers
			indent += widestNumber
		}
	case atom.Table:
		p.charge(cellCost * p.cells(node))
	default:
	}
	p.charge(textCost * indent * (1 + strings.Count(node.Data, "\n")))
	for child := node.FirstChild; child != nil; {
		next := child.NextSibling
		if size += p.measure(child, depth+1, indent); child.Type == html.TextNode {
			p.separate(child)
		}
		child = next
	}
	// Each level copies its text once more on the way up; a last child lets the run stop there.
	if size > longText && !holdsItems(node) {
		node.AppendChild(gap())
	}
	return size + len(node.Data)
}

// gap returns an element that shows nothing.
func gap() *html.Node { return &html.Node{Type: html.ElementNode, Data: disguise + "gap"} }

// holdsItems reports whether a gap in the node would count as an item, row or cell.
func holdsItems(node *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.Ul, atom.Ol, atom.Table, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr}, node.DataAtom)
}

// separate bounds the runs of text nodes, which the library joins in quadratic
// time and cannot be stopped at. A gap ends a run.
func (p *page) separate(text *html.Node) {
	const longestRun = 64
	parent := text.Parent
	if holdsItems(parent) && strings.TrimSpace(text.Data) == "" {
		parent.RemoveChild(text)
		return
	}
	if p.texts++; p.texts%longestRun == 0 {
		parent.InsertBefore(gap(), text.NextSibling)
	}
}

// cells returns no less than the size of a table's grid, after bounding its spans as browsers do.
func (p *page) cells(table *html.Node) int {
	const maxSpan = 1000
	var rows, tallest, widest, width, carried int
	for node := range table.Descendants() {
		p.call.Check()
		switch node.DataAtom {
		case atom.Tr:
			rows, width = rows+1, 0
		case atom.Td, atom.Th:
			across, down := 1, 1
			for i, attribute := range node.Attr {
				span, _ := strconv.Atoi(attribute.Val)
				switch span = min(max(span, 1), maxSpan); attribute.Key {
				case "colspan":
					across, node.Attr[i].Val = max(across, span), strconv.Itoa(span)
				case "rowspan":
					down, node.Attr[i].Val = max(down, span), strconv.Itoa(span)
				}
			}
			if width += across; down > 1 {
				carried += across * (down - 1)
			}
			widest, tallest = max(widest, width), max(tallest, down)
		default:
		}
	}
	return int(min(float64(rows+tallest)*float64(widest+min(carried, widest*tallest)), math.MaxInt/(2*cellCost)))
}

// stoppable ends a library's reading when the process is stopped.
type stoppable struct {
	call *tool.Call
	r    io.Reader
}

func (s stoppable) Read(b []byte) (int, error) {
	if err := s.call.Err(); err != nil {
		return 0, err
	}
	return s.r.Read(b[:min(len(b), tool.BlockSize)])
}
