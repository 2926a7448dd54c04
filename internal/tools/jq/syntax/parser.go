package syntax

import (
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// tokenCost is about what the nodes for one token take.
const tokenCost = 192

type parser struct {
	*Program
	heap      *value.Heap
	token     token
	passedEnd int // of the token before
	tokens    int
	credit    int
	depth     int
	params    []*Param // the $ parameters of the definitions that are open
	unclosed  *Error   // a hint about the innermost open construct
}

// failure unwinds the parser.
type failure []error

// Parse reads a program, or returns its faults. The tree stays charged to the
// heap's account.
func Parse(h *value.Heap, file, source string) (program *Program, faults []error) {
	h.Within(budget.ScriptSize, len(source))
	p := parser{Program: &Program{File: file, Source: source}, heap: h}
	defer func() {
		if recovered := recover(); recovered != nil {
			found, ok := recovered.(failure)
			if !ok {
				panic(recovered)
			}
			program, faults = nil, found
		}
	}()
	p.charge(2 * len(source))
	p.advance()
	p.directives()
	p.Functions = p.definitions()
	if p.token.kind != endOfFile {
		p.Body = p.query()
	}
	if p.token.kind != endOfFile {
		p.unexpected(endOfFile)
	}
	return p.Program, nil
}

func (p *parser) charge(n int) {
	if p.credit -= n; p.credit < 0 {
		const batch = 16 * tokenCost
		p.heap.Must(batch - p.credit)
		p.credit = batch
	}
}

func (p *parser) fail(at Span, message string) {
	faults := failure{&Error{p.Program, at, message}}
	if hint := p.unclosed; hint != nil {
		hint.End = max(hint.End, p.passedEnd)
		faults = append(faults, hint)
	}
	panic(faults)
}

func describe(kind string) string {
	if len(kind) == 1 {
		return "'" + kind + "'"
	}
	return kind
}

func (p *parser) unexpected(wanted ...string) {
	message := "syntax error, unexpected " + describe(p.token.kind)
	joint := ", expecting "
	for _, kind := range wanted {
		message, joint = message+joint+describe(kind), " or "
	}
	p.fail(p.token.Span, message)
}

func (p *parser) accept(kind string) bool {
	if p.token.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(kind string) token {
	if p.token.kind != kind {
		p.unexpected(kind)
	}
	return p.advance()
}

// deepen counts a level of the tree. The nearest query or expression restores the count.
func (p *parser) deepen() {
	p.depth++
	p.heap.Within(budget.NestingDepth, p.depth)
}

func (p *parser) directives() {
	if p.accept("module") {
		p.Metadata = p.metadata()
		p.expect(";")
	}
	for p.token.kind == "import" || p.token.kind == "include" {
		aliased := p.advance().kind == "import"
		if p.token.kind != quote {
			p.unexpected(format, quote)
		}
		path := p.text("")
		if path.Op != Literal {
			p.fail(path.Span, "Import path must be constant")
		}
		directive := Import{Path: path.Value.Text()}
		if aliased {
			p.expect("as")
			if directive.Data = p.token.kind == binding; !directive.Data && p.token.kind != identifier {
				p.unexpected(identifier, binding)
			}
			directive.Alias = p.advance().text
		}
		if p.token.kind != ";" {
			directive.Metadata = p.metadata()
		}
		p.expect(";")
		p.Imports = append(p.Imports, directive)
	}
}

func (p *parser) metadata() *Node {
	start := p.token.Start
	n := p.query()
	if !n.isConstant() {
		p.fail(Span{start, p.passedEnd}, "Module metadata must be constant")
	}
	if n.Op != Object {
		p.fail(Span{start, p.passedEnd}, "Module metadata must be an object")
	}
	return n
}

func (n *Node) isConstant() bool {
	return (n.Op == Literal || n.Op == Array || n.Op == Object || n.Op == Comma) &&
		!slices.ContainsFunc(n.Args, func(arg *Node) bool { return !arg.isConstant() })
}

func (p *parser) definitions() (functions []*Function) {
	for p.accept("def") {
		f := &Function{Name: p.expect(identifier).text}
		for more := p.accept("("); more; more = p.accept(";") {
			isValue := p.token.kind == binding
			if !isValue && p.token.kind != identifier {
				p.unexpected(identifier, binding)
			}
			f.Params = append(f.Params, Param{p.advance().text, isValue, !isValue})
			p.heap.Within(budget.NestingDepth, len(f.Params))
		}
		if f.Params != nil {
			p.expect(")")
		}
		p.expect(":")
		outer := len(p.params)
		for i := range f.Params {
			p.params = append(p.params, &f.Params[i])
		}
		f.Body = p.query()
		p.params = p.params[:outer]
		p.closing(";")
		functions = append(functions, f)
	}
	return functions
}

// closing expects the token that ends a query.
func (p *parser) closing(kind string) {
	if !p.accept(kind) {
		p.unexpected("|", ",", kind)
	}
}

func node(op Op, args ...*Node) *Node { return &Node{Op: op, Args: args} }

func list(op Op, items []*Node) *Node {
	if len(items) == 1 {
		return items[0]
	}
	return node(op, items...)
}

// query reads a whole pipeline.
func (p *parser) query() *Node {
	depth := p.depth
	p.deepen()
	var stages []*Node
	for more := true; more; more = p.accept("|") {
		branches := []*Node{p.branch()}
		for p.accept(",") {
			branches = append(branches, p.branch())
		}
		stages = append(stages, list(Comma, branches))
	}
	p.depth = depth
	return list(Pipe, stages)
}

// branch reads what stands between commas. Its forms that bind a name take all
// the rest of the pipeline.
func (p *parser) branch() *Node {
	if functions := p.definitions(); functions != nil {
		return &Node{Op: Define, Functions: functions, Args: []*Node{p.query()}}
	}
	if p.accept("label") {
		name := p.expect(binding).text
		p.expect("|")
		return &Node{Op: Label, Name: name, Args: []*Node{p.query()}}
	}
	source := p.expression(0)
	if !p.accept("as") {
		return source
	}
	depth := p.depth
	patterns := p.patterns()
	p.expect("|")
	body := p.query()
	p.depth = depth
	return &Node{Op: Bind, Patterns: patterns, Args: []*Node{source, body}}
}

// The levels of the binary operators, loosest first.
const (
	alternativeLevel = iota + 1
	assignLevel
	orLevel
	andLevel
	compareLevel
	sumLevel
	productLevel
)

func binaryOperator(kind string) (op Op, level int) {
	switch kind {
	case "//":
		return Alternative, alternativeLevel
	case "=", "|=", "+=", "-=", "*=", "/=", "%=", "//=":
		return Assign, assignLevel
	case "or":
		return Or, orLevel
	case "and":
		return And, andLevel
	case "==", "!=", "<", "<=", ">", ">=":
		return Binary, compareLevel
	case "+", "-":
		return Binary, sumLevel
	case "*", "/", "%":
		return Binary, productLevel
	}
	return 0, 0
}

// expression reads operators that bind tighter than the level.
func (p *parser) expression(above int) *Node {
	depth := p.depth
	left := p.term()
	for {
		op, level := binaryOperator(p.token.kind)
		if level <= above {
			p.depth = depth
			return left
		}
		name, tighter := p.advance().kind, level
		if op == Alternative {
			tighter--
		}
		p.deepen()
		left = &Node{Op: op, Name: name, Args: []*Node{left, p.expression(tighter)}}
		if _, next := binaryOperator(p.token.kind); next == level && (level == assignLevel || level == compareLevel) {
			p.unexpected()
		}
	}
}

// patterns reads the alternatives after "as". Each of their parts is a level
// for what follows.
func (p *parser) patterns() []*Pattern {
	patterns := []*Pattern{p.pattern()}
	for p.accept("?//") {
		patterns = append(patterns, p.pattern())
	}
	return patterns
}

func (p *parser) pattern() *Pattern {
	whole := &Pattern{}
	switch {
	case p.token.kind == binding:
		whole.Name = p.advance().text
	case p.accept("["):
		for more := true; more; more = p.accept(",") {
			p.deepen()
			whole.Keys = append(whole.Keys, literal(value.Int(len(whole.Keys))))
			whole.Parts = append(whole.Parts, p.pattern())
		}
		p.expect("]")
	case p.accept("{"):
		for more := true; more; more = p.accept(",") {
			p.deepen()
			key, part := p.patternEntry()
			whole.Keys, whole.Parts = append(whole.Keys, key), append(whole.Parts, part)
		}
		p.expect("}")
	default:
		p.unexpected(binding, "[", "{")
	}
	return whole
}

func (p *parser) patternEntry() (key *Node, part *Pattern) {
	if p.token.kind != binding {
		key = p.key()
		p.expect(":")
		return key, p.pattern()
	}
	name := p.advance().text
	key, part = text(name), &Pattern{Name: name}
	if p.accept(":") {
		if part = p.pattern(); part.Name != "" {
			// Two names for one value: the second takes it through a nil key.
			part = &Pattern{Keys: []*Node{nil}, Parts: []*Pattern{part}}
		}
		part.Name = name
	}
	return key, part
}
