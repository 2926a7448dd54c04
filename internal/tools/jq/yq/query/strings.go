package query

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// retext returns a string in the place and style of n.
func (q *Query) retext(n *tree.Node, text string) *tree.Node {
	result := q.Text(text).PlaceAt(n)
	result.Style = n.Style
	return result
}

func changeCase(q *Query, _ scope, e *Expr, n *tree.Node) *tree.Node {
	if n.Type() != tree.Str {
		tree.Failf("cannot change case with %s, can only operate on strings. ", n.Tag)
	}
	if strings.HasSuffix(e.name, "upcase") {
		return q.retext(n, strings.ToUpper(n.Value))
	}
	return q.retext(n, strings.ToLower(n.Value))
}

func trim(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	if n.Type() != tree.Str {
		tree.Failf("cannot trim %s, can only operate on strings. ", n.Tag)
	}
	return q.retext(n, strings.TrimSpace(n.Value))
}

func toString(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	if n.Tag == tree.Str {
		return n
	}
	return q.Text(q.stringOf(n)).PlaceAt(n)
}

func toNumber(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	result := q.Scalar(tree.Resolve(n.Value), n.Value).PlaceAt(n)
	if !result.IsNumber() {
		tree.Failf("cannot convert node value [%s] at path %s of tag %s to number", n.Value, n.Where(), n.Tag)
	}
	return result
}

func join(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	if !n.Target().IsSeq() {
		tree.Failf("cannot join with %s, can only join arrays of scalars", n.Tag)
	}
	separator, text := q.argument(s, e.args[0]), q.Builder(0)
	for i, item := range n.Target().Content {
		if i > 0 {
			text.Add(separator)
		}
		if !item.IsNull() {
			text.Add(item.Target().Value)
		}
	}
	return q.Scalar(tree.Str, text.Value().Text()).PlaceAt(n)
}

func split(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	if n.IsNull() {
		return nil
	} else if n.Type() != tree.Str {
		tree.Failf("cannot split %s, can only split strings", n.Tag)
	}
	return q.split(n, q.argument(s, e.args[0]))
}

func (q *Query) split(n *tree.Node, separator string) *tree.Node {
	parts := q.Seq().PlaceAt(n)
	for part := range strings.SplitSeq(n.Value, separator) {
		if n.Value != "" {
			q.Add(parts, q.Text(part))
		}
	}
	return parts
}

// pattern compiles an operator's first argument, for a search in n.
func (q *Query) pattern(s scope, e *Expr, n *tree.Node, verb string) *regex.Regexp {
	if n.Type() != tree.Str {
		tree.Failf("cannot %s with %s, can only %[1]s strings. Hint: Most often you'll want to use '|=' over '=' for this operation", verb, n.Tag)
	}
	re, err := q.regexes.Compile(q.Account, q.argument(s, e.args[0]), regex.Options{Syntax: regex.Rust})
	if err != nil {
		tree.Failf("error parsing regexp: %w", err)
	}
	return re
}

// eachMatch finds matches as Go's regexp does: an empty one may not touch the one before.
func eachMatch(re *regex.Regexp, text string, visit func(spans []int) (more bool)) {
	var spans []int
	for from, previous := 0, -1; from <= len(text); {
		if spans = re.Submatch(tool.Bytes(text), from, spans); spans == nil || spans[1] > previous && !visit(spans) {
			return
		}
		if from, previous = spans[1], spans[1]; spans[0] == from {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(size, 1)
		}
	}
}

func substitute(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	template := q.argument(s, e.args[1])
	re, out, done := q.pattern(s, e, n, "substitute"), q.Builder(0), 0
	eachMatch(re, n.Value, func(spans []int) bool {
		out.Add(n.Value[done:spans[0]])
		done = spans[1]
		expand(template, out.Add, func(name string) {
			i, err := strconv.Atoi(name)
			if err != nil {
				i = slices.Index(re.GroupNames(), name)
			}
			if i >= 0 && i <= re.NumGroups() && spans[2*i] >= 0 {
				out.Add(n.Value[spans[2*i]:spans[2*i+1]])
			}
		})
		return true
	})
	out.Add(n.Value[done:])
	return q.retext(n, out.Text())
}

// expand cuts a template into literal text and the references $name and ${name}.
func expand(template string, literal, reference func(string)) {
	for {
		before, rest, found := strings.Cut(template, "$")
		if literal(before); !found {
			return
		}
		braced, after, closed := "", "", false
		if strings.HasPrefix(rest, "{") {
			if braced, after, closed = strings.Cut(rest[1:], "}"); !closed {
				literal("$" + rest)
				return
			}
		}
		switch n := span(rest, letters+digits); {
		case closed:
			reference(braced)
			template = after
		case n > 0:
			reference(rest[:n])
			template = rest[n:]
		default:
			literal("$")
			template = strings.TrimPrefix(rest, "$")
		}
	}
}

// search is test, match and capture.
func search(q *Query, s scope, e *Expr) (results []*tree.Node) {
	flags := ""
	if len(e.args) > 1 {
		flags = q.argument(s, e.args[1])
	}
	if strings.Contains(flags, "i") {
		tree.Failf(`'i' is not a valid option for match. To ignore case, use an expression like match("(?i)cat")`)
	} else if strings.Trim(flags, "g") != "" {
		tree.Failf("unrecognised match params '%s'", flags)
	}
	for _, n := range s.nodes {
		re := q.pattern(s.on(n), e, n, "match")
		if e.name == "test" {
			results = q.list(results, q.verdict(re.Match(tool.Bytes(n.Value)), n))
			continue
		}
		eachMatch(re, n.Value, func(spans []int) bool {
			results = q.list(results, q.describeMatch(re, n.Value, spans, e.name == "capture").PlaceAt(n))
			return flags != ""
		})
	}
	return results
}

func (q *Query) describeMatch(re *regex.Regexp, text string, spans []int, namesOnly bool) *tree.Node {
	group := func(i int) *tree.Node {
		if spans[2*i] < 0 {
			return q.Null()
		}
		return q.Text(text[spans[2*i]:spans[2*i+1]])
	}
	describe := func(i int) *tree.Node {
		return q.Map(q.Text("string"), group(i), q.Text("offset"), q.Int(spans[2*i]), q.Text("length"), q.Int(spans[2*i+1]-spans[2*i]))
	}
	named, captures := q.Map(), q.Seq()
	for i := 1; i <= re.NumGroups(); i++ {
		capture := describe(i)
		if name := re.GroupNames()[i]; name != "" {
			q.Add(capture, q.Text("name"), q.Text(name))
			q.Add(named, q.Text(name), group(i))
		}
		q.Add(captures, capture)
	}
	if namesOnly {
		return named
	}
	return q.Add(describe(0), q.Text("captures"), captures)
}

// quoteForShell opens quotes at the first byte that a shell would interpret.
func quoteForShell(q *Query, _ scope, _ *Expr, n *tree.Node) *tree.Node {
	codec.NeedString(n, codec.Shell)
	out, quoted := q.Builder(0), false
	for _, c := range tool.Bytes(n.Value) {
		unsafe := strings.IndexByte(letters+digits+"@%+=:,./-", c) < 0
		if c == '\'' && quoted || c != '\'' && unsafe && !quoted {
			out.AddByte('\'')
			quoted = !quoted
		}
		if c == '\'' {
			out.AddByte('\\')
		}
		out.AddByte(c)
	}
	if quoted {
		out.AddByte('\'')
	}
	return q.Text(out.Text()).PlaceAt(n)
}
