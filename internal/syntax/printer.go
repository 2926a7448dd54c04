package syntax

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
)

// PrintFunction returns a definition as declare -f shows it, less the last newline.
func PrintFunction(name string, body *Stmt) string { return (&printer{}).definition(name, body) }

// FunctionSource is [PrintFunction] for parsing again: it does not indent, and nests no deeper than the tree.
func FunctionSource(name string, body *Stmt) string {
	return (&printer{flat: true}).definition(name, body)
}

func (pr *printer) definition(name string, body *Stmt) string {
	if IsKeyword(name) {
		pr.write("function ")
	}
	pr.function(name, body)
	return string(pr.out)
}

// PrintStmt returns a command as BASH_COMMAND shows it.
func PrintStmt(stmt *Stmt) string {
	var pr printer
	pr.stmt(stmt)
	return string(pr.out)
}

// PrintAndOr returns a list as jobs shows it, less any final &.
func PrintAndOr(item *AndOr) string {
	var pr printer
	pr.andOr(item)
	return string(pr.out)
}

// printer follows bash's layout, oddities included.
type printer struct {
	out          []byte
	level        int
	inFunction   bool // one command on each line
	inSubst      bool
	flat         bool
	joined       int         // lists and pipelines being printed, whose here-documents wait for an operator
	heredocs     []*Redirect // waiting
	afterHeredoc bool
}

// maxIndent keeps the text in proportion to the tree, which is what was charged.
const maxIndent = 64

func (pr *printer) write(texts ...string) {
	for _, text := range texts {
		pr.out = append(pr.out, text...)
	}
}

func (pr *printer) newline(text string) {
	pr.write("\n")
	for i := 0; i < min(pr.level, maxIndent) && !pr.flat; i++ {
		pr.write("    ")
	}
	pr.write(text)
}

func (pr *printer) semicolon() {
	if !bytes.HasSuffix(pr.out, []byte(" &")) && !bytes.HasSuffix(pr.out, []byte("\n")) {
		pr.write(";")
	}
}

func (pr *printer) flushHeredocs() bool {
	if len(pr.heredocs) == 0 {
		return false
	}
	pr.write("\n")
	for _, r := range pr.heredocs {
		end, _ := delimiter(r.Word)
		pr.write(r.Body.Raw, end, "\n")
	}
	pr.heredocs, pr.afterHeredoc = nil, true
	return true
}

func (pr *printer) operator(text string) {
	if pr.write(text); pr.flushHeredocs() {
		pr.write(" ")
	}
}

// join prints count things with what stands between them.
func (pr *printer) join(count int, thing, between func(i int)) {
	if count > 1 {
		pr.joined++
		defer func() { pr.joined-- }()
	}
	for i := range count {
		if i > 0 {
			between(i)
		}
		if thing(i); i > 0 {
			pr.flushHeredocs()
		}
	}
}

func (pr *printer) list(list *List) {
	pr.join(len(list.Items), func(i int) {
		item := list.Items[i]
		if !item.Background {
			pr.andOr(item)
			return
		}
		pr.joined++
		pr.andOr(item)
		pr.operator(" &")
		pr.joined--
	}, func(i int) { pr.separator(list.Items[i-1]) })
}

func (pr *printer) separator(after *AndOr) {
	if after.Background {
		pr.write(" ")
		return
	}
	lineBreak := pr.inSubst && after.endsLine
	switch {
	case pr.flushHeredocs():
	case pr.afterHeredoc:
		pr.afterHeredoc = false
	case lineBreak && !pr.inFunction:
		pr.write("\n")
		return
	case lineBreak:
		pr.write("\n")
	default:
		pr.write(";")
	}
	if pr.inFunction || lineBreak {
		pr.newline("")
	} else {
		pr.write(" ")
	}
}

func (pr *printer) andOr(item *AndOr) {
	pr.join(len(item.Pipelines), func(i int) { pr.pipeline(item.Pipelines[i]) }, func(i int) {
		if item.Pipelines[i].Or {
			pr.operator(" || ")
		} else {
			pr.operator(" && ")
		}
	})
}

func (pr *printer) pipeline(pipeline *Pipeline) {
	if pipeline.Timed {
		pr.write("time ")
	}
	if pipeline.PosixTime {
		pr.write("-p ")
	}
	if pipeline.Negated {
		pr.write("! ")
	}
	pr.join(len(pipeline.Stages), func(i int) { pr.stmt(pipeline.Stages[i]) }, func(int) {
		pr.operator(" |")
		pr.write(" ")
	})
}

// block prints a list on lines of its own, one level deeper.
func (pr *printer) block(list *List) {
	pr.level++
	if len(list.Items) == 0 {
		pr.write("\n")
	} else {
		pr.newline("")
	}
	pr.list(list)
	pr.flushHeredocs()
	pr.level--
}

func (pr *printer) closedBlock(list *List, closer string) {
	pr.block(list)
	pr.semicolon()
	pr.newline(closer)
}

// condition prints the list between two keywords.
func (pr *printer) condition(opener string, list *List, closer string) {
	pr.write(opener)
	pr.list(list)
	pr.flushHeredocs() // bash 5.2 puts that of an if inside the branch, where it cannot be read back
	pr.semicolon()
	pr.write(closer)
}

func (pr *printer) stmt(stmt *Stmt) {
	before := len(pr.out)
	switch cmd := stmt.Cmd.(type) {
	case *Simple:
		words := make([]*Word, 0, len(cmd.Assigns)+len(cmd.Words))
		for _, assign := range cmd.Assigns {
			words = append(words, assign.word)
		}
		pr.words(append(words, cmd.Words...), " ")
	case *Group:
		pr.group(cmd.Body)
	case *Subshell:
		pr.write("( ")
		pr.list(cmd.Body)
		pr.flushHeredocs()
		pr.write(" )")
	case *If:
		pr.ifCommand(cmd)
	case *While:
		if cmd.Until {
			pr.condition("until ", cmd.Cond, " do")
		} else {
			pr.condition("while ", cmd.Cond, " do")
		}
		pr.closedBlock(cmd.Body, "done")
	case *For:
		pr.forCommand(cmd)
	case *ArithFor:
		pr.arithFor(cmd)
	case *Case:
		pr.caseCommand(cmd)
	case *ArithCommand:
		pr.write("((")
		pr.word(cmd.Expr)
		pr.write("))")
	case *CondCommand:
		pr.write("[[ ")
		pr.cond(cmd.Expr)
		pr.write(" ]]")
	case *FuncDef:
		pr.write("function ")
		pr.function(cmd.Name.Raw, cmd.Body)
	case *Coproc:
		pr.write("coproc ", cmd.Name, " ")
		pr.stmt(cmd.Body)
	}
	pr.redirects(stmt.Redirs, len(pr.out) > before)
}

func (pr *printer) group(body *List) {
	if pr.write("{ "); pr.inFunction {
		pr.block(body)
		pr.newline("}")
	} else {
		pr.condition("", body, " }")
	}
}

func (pr *printer) function(name string, body *Stmt) {
	outer := pr.inFunction
	pr.inFunction = true
	pr.write(name, " () ")
	pr.newline("")
	if _, ok := body.Cmd.(*Group); ok {
		pr.stmt(body)
	} else {
		pr.group(&List{[]*AndOr{{Pipelines: []*Pipeline{{Stages: []*Stmt{body}}}}}})
	}
	if pr.inFunction = outer; len(body.Redirs) == 0 {
		pr.afterHeredoc = false
	}
}

// ifCommand prints each elif as an if inside an else.
func (pr *printer) ifCommand(cmd *If) {
	for i, branch := range cmd.Branches {
		if i > 0 && pr.flat {
			pr.newline("el")
		} else if i > 0 {
			pr.newline("else")
			pr.level++
			pr.newline("")
		}
		pr.condition("if ", branch.Cond, " then")
		pr.block(branch.Body)
		pr.semicolon()
	}
	if cmd.Else != nil {
		pr.newline("else")
		pr.block(cmd.Else)
		pr.semicolon()
	}
	for i := 1; i < len(cmd.Branches) && !pr.flat; i++ {
		pr.newline("fi;")
		pr.level--
	}
	pr.newline("fi")
}

func (pr *printer) forCommand(cmd *For) {
	if cmd.Select {
		pr.write("select ", cmd.Name, " in ")
	} else {
		pr.write("for ", cmd.Name, " in ")
	}
	if pr.words(cmd.Words, " "); !cmd.In {
		pr.write(`"$@"`)
	}
	pr.write(";")
	pr.newline("do")
	pr.closedBlock(cmd.Body, "done")
}

func (pr *printer) arithFor(cmd *ArithFor) {
	exprs := []*Word{cmd.Init, cmd.Cond, cmd.Step}
	for i, expr := range exprs {
		if expr == nil {
			exprs[i] = literalWord("1")
		}
	}
	pr.write("for ((")
	pr.words(exprs, "; ")
	pr.write("))")
	pr.newline("do")
	pr.closedBlock(cmd.Body, "done")
}

func (pr *printer) caseCommand(cmd *Case) {
	pr.write("case ")
	pr.word(cmd.Word)
	pr.write(" in ")
	pr.level++
	for _, item := range cmd.Items {
		pr.newline("")
		pr.words(item.Patterns, " | ")
		pr.write(")")
		pr.block(item.Body)
		pr.newline(item.End)
	}
	pr.level--
	pr.newline("esac")
}

func (pr *printer) cond(cond *Cond) {
	switch {
	case cond.Op == "!" && cond.Terms[0].Op == "!":
		pr.cond(cond.Terms[0].Terms[0])
	case cond.Op == "!":
		pr.write("! ")
		pr.cond(cond.Terms[0])
	case cond.Op == "(":
		pr.write("( ")
		pr.cond(cond.Terms[0])
		pr.write(" )")
	case cond.Terms != nil:
		for i, term := range cond.Terms {
			if i > 0 {
				pr.write(" ", cond.Op, " ")
			}
			pr.cond(term)
		}
	case cond.Right == nil:
		pr.write(cond.Op, " ")
		pr.word(cond.Left)
	default:
		pr.words([]*Word{cond.Left, cond.Right}, " "+cond.Op+" ")
	}
}

func (pr *printer) redirects(redirects []*Redirect, afterText bool) {
	for i, r := range redirects {
		if pr.afterHeredoc = false; i > 0 || afterText {
			pr.write(" ")
		}
		pr.redirect(r)
	}
	if pr.joined == 0 {
		pr.flushHeredocs()
	}
}

func (pr *printer) redirect(r *Redirect) {
	op, fd, implied := r.Op, r.FD, 1
	if op[0] == '<' {
		implied = 0
	}
	if fd < 0 {
		fd = implied
	}
	duplicates := op == "<&" || op == ">&"
	switch target := r.Word.Raw; {
	case op == "<>":
		implied = 1
	case duplicates && target == "-":
		op, implied = ">&", -1
	case duplicates && (isNumber(target) || strings.HasSuffix(target, "-")):
		implied = -1
	}
	if r.Var != "" {
		pr.write("{", r.Var, "}")
	} else if fd != implied {
		pr.write(strconv.Itoa(fd))
	}
	pr.write(op)
	if r.Body != nil {
		end, quoted := delimiter(r.Word)
		if quoted {
			end = escape.PlainSingle(end)
		}
		pr.write(end)
		pr.heredocs = append(pr.heredocs, r)
		return
	}
	if !duplicates {
		pr.write(" ")
	}
	pr.word(r.Word)
}

func (pr *printer) words(words []*Word, separator string) {
	for i, word := range words {
		if i > 0 {
			pr.write(separator)
		}
		pr.word(word)
	}
}

func (pr *printer) word(word *Word) {
	done := 0
	for r := word.rewrites; r != nil; r = r.next {
		pr.write(word.Raw[done:r.from], r.text)
		done = r.to
		switch {
		case r.body != nil:
			pr.substitution(r.body)
		case word.Raw[r.from] == '(':
			for i, element := range r.elements {
				if i > 0 {
					pr.write(" ")
				}
				pr.word(element.Word)
			}
			pr.write(")")
		}
	}
	pr.write(word.Raw[done:])
}

func (pr *printer) substitution(body *List) {
	inner := printer{out: pr.out, inSubst: true}
	if len(body.Items) > 0 {
		if first := body.Items[0].Pipelines[0]; !first.Negated && !first.Timed && len(first.Stages) > 0 {
			switch first.Stages[0].Cmd.(type) {
			case *Subshell, *ArithCommand:
				inner.write(" ") // or it would read back as arithmetic
			}
		}
	}
	inner.list(body)
	inner.flushHeredocs()
	pr.out = append(inner.out, ')')
}
