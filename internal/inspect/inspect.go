// Package inspect lists what a script would do, without running it.
//
// [Script] reports every command, redirection and URL that is written in the
// script, reachable or not, and an [Unknown] wherever data decides what runs.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// Report is what a script shows of itself. Each list is in order of lines.
type Report struct {
	Commands     []Command     `json:"commands"`
	Redirections []Redirection `json:"redirections"`
	URLs         []URL         `json:"urls"`
	// Unknown lists where the script may do more than the other lists say.
	Unknown []Unknown `json:"unknown"`
}

// Command is a builtin, function or program that the script may run.
type Command struct {
	Line int `json:"line"`
	// Args starts with the name. Quotes are removed; expansions stay as written.
	Args []string `json:"args"`
	// Dynamic reports that some of Args is known only at run time.
	Dynamic bool `json:"dynamic,omitempty"`
	// Via is the command that runs this one, such as xargs or eval.
	Via string `json:"via,omitempty"`
}

// Redirection is a file that the shell opens.
type Redirection struct {
	Line    int    `json:"line"`
	Op      string `json:"op"`
	Target  string `json:"target"`
	Writes  bool   `json:"writes"`
	Dynamic bool   `json:"dynamic,omitempty"`
}

// URL is an address that curl or wget is given. A server may redirect it.
type URL struct {
	Line    int    `json:"line"`
	URL     string `json:"url"`
	Dynamic bool   `json:"dynamic,omitempty"`
}

// Unknown is something that only running the script would tell.
type Unknown struct {
	Line int `json:"line"`
	// Kind is "command", "target", "url", "code" or "arithmetic".
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// inspector is the state of one walk.
type inspector struct {
	Report
	p       *proc.Process // holds the budget, and lets tools read their flags
	tools   func(name string) *tool.Spec
	readers map[string]*tool.Spec
	parsed  *tool.Call

	line  int
	via   string
	depth int
}

// Script inspects a script, under the default limits. tools finds a program by its name.
func Script(source string, tools func(name string) *tool.Spec) (*Report, error) {
	system := &proc.System{FS: vfs.NewMemory()}
	system.Budget.Limits = budget.Default()
	in := &inspector{p: system.Boot(context.Background()), tools: tools, readers: map[string]*tool.Spec{}}
	in.Report = Report{[]Command{}, []Redirection{}, []URL{}, []Unknown{}} // so that JSON has lists, not null
	in.p.Env, in.p.Dir = proc.EnvList{"LANG=C.UTF-8"}, "/"
	for fd := range 3 {
		in.p.SetFD(fd, proc.Null.Open())
	}
	var err error
	in.p.Run(func() int {
		err = in.source(source, 1)
		return 0
	})
	system.Drain()
	if err = cmp.Or(system.Halt(), err); err != nil {
		return nil, err
	}
	slices.SortStableFunc(in.Commands, func(a, b Command) int { return a.Line - b.Line })
	slices.SortStableFunc(in.Redirections, func(a, b Redirection) int { return a.Line - b.Line })
	slices.SortStableFunc(in.URLs, func(a, b URL) int { return a.Line - b.Line })
	slices.SortStableFunc(in.Unknown, func(a, b Unknown) int { return a.Line - b.Line })
	in.Unknown = slices.Compact(in.Unknown)
	return &in.Report, nil
}

func (in *inspector) source(text string, firstLine int) error {
	parser := syntax.NewParser(&in.p.Account, text, firstLine)
	parser.Extglob = true // the script may turn it on
	for {
		list, err := parser.Next()
		if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
			return fmt.Errorf("line %d: %w", syntaxErr.Line, err)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		syntax.Walk(list, in.visit)
	}
}

func (in *inspector) unknown(kind, text, reason string) {
	const maxText = 200
	if text = plain(text); len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	in.Unknown = budget.Append(&in.p.Account, in.Unknown, Unknown{in.line, kind, text, reason})
}

func (in *inspector) visit(node any) bool {
	in.p.Check()
	switch n := node.(type) {
	case *syntax.Stmt:
		outer := in.line
		if in.via == "" || in.line == 0 { // the lines of a string are not the script's
			in.line = n.Line
		}
		syntax.Walk(n.Cmd, in.visit)
		for _, redirect := range n.Redirs {
			syntax.Walk(redirect, in.visit)
		}
		in.line = outer
		return false
	case *syntax.Simple:
		if len(n.Words) > 0 {
			args := make([]string, len(n.Words))
			for i, word := range n.Words {
				args[i] = in.text(word)
			}
			in.command(args)
		}
	case *syntax.Redirect:
		in.redirect(n)
	case *syntax.Assign:
		in.variable(n.Name)
		in.subscript(n.Index)
		for _, element := range n.Elements {
			in.subscript(element.Key)
		}
	case *syntax.For:
		in.variable(n.Name)
	case *syntax.CmdSubst:
		if n.Err != nil {
			in.unknown("code", n.Err.Source, "a substitution does not parse: "+n.Err.Message)
			return n.Body != nil
		}
	case *syntax.Arith:
		in.arithmetic(n.Expr)
	case *syntax.ArithCommand:
		in.arithmetic(n.Expr)
	case *syntax.ArithFor:
		in.arithmetic(n.Init, n.Cond, n.Step)
	case *syntax.Cond:
		if slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, n.Op) {
			in.arithmetic(n.Left, n.Right)
		} else if n.Op == "-v" {
			in.subscripted(in.text(n.Left))
		}
	case *syntax.Param:
		in.parameter(n)
	}
	return true
}

func (in *inspector) redirect(r *syntax.Redirect) {
	if strings.HasPrefix(r.Op, "<<") {
		return
	}
	if len(r.Word.Parts) == 1 {
		if _, pipe := r.Word.Parts[0].(*syntax.ProcSubst); pipe {
			return
		}
	}
	target := in.text(r.Word)
	if strings.HasSuffix(r.Op, "&") && strings.Trim(strings.TrimSuffix(target, "-"), digits) == "" {
		return // a descriptor
	}
	in.Redirections = budget.Append(&in.p.Account, in.Redirections, Redirection{in.line, r.Op, plain(target), strings.Contains(r.Op, ">"), dynamic(target)})
	if dynamic(target) {
		in.unknown("target", target, "the file is chosen at run time")
	}
}

func (in *inspector) parameter(p *syntax.Param) {
	in.subscript(p.Index)
	listsKeys := p.Index != nil && (p.Index.Raw == "@" || p.Index.Raw == "*") && p.Op == ""
	switch {
	case p.Op == ":":
		in.arithmetic(p.Arg, p.Arg2)
	case p.Op == "=" || p.Op == ":=":
		in.variable(p.Name)
	case p.Op == "@" && p.Arg.Raw == "P":
		in.unknown("code", p.Raw, "a value is expanded as a prompt, which can run commands")
	}
	if p.Indirect && p.Prefix == 0 && !listsKeys {
		in.unknown("arithmetic", p.Raw, namedByData)
	}
}

const (
	digits      = "0123456789"
	onData      = "arithmetic on data runs any command that a value holds in a subscript"
	namedByData = "data names the variable, and a subscript in that name can run commands"
)

func (in *inspector) subscript(index *syntax.Word) {
	if index != nil && index.Raw != "@" && index.Raw != "*" {
		in.arithmetic(index)
	}
}

func (in *inspector) arithmetic(words ...*syntax.Word) {
	for _, word := range words {
		if word != nil && readsData(word.Raw) {
			in.unknown("arithmetic", strings.TrimSpace(word.Raw), onData)
		}
	}
}

// readsData reports whether an expression holds more than numbers and operators.
func readsData(expression string) bool {
	expression = strings.NewReplacer("$#", "0", "$?", "0", "$$", "0").Replace(expression)
	for token := range strings.FieldsFuncSeq(expression, func(r rune) bool { return strings.ContainsRune(" \t\n+-*/%<>=!&|^~?:,()\"", r) }) {
		if !strings.Contains(digits, token[:1]) || strings.ContainsAny(token, "$`[\x00") {
			return true
		}
	}
	return false
}

// subscripted notes the name of a variable whose subscript would be evaluated.
func (in *inspector) subscripted(name string) {
	if _, index, ok := strings.Cut(name, "["); dynamic(name) || ok && index != "@]" && readsData(strings.TrimSuffix(index, "]")) {
		in.unknown("arithmetic", name, namedByData)
	}
}

// variable notes a variable that is set, if that changes what runs.
func (in *inspector) variable(name string) {
	in.subscripted(name)
	switch name, _, _ = strings.Cut(name, "["); name {
	case "PATH", "BASH_CMDS", "BASH_ALIASES":
		in.unknown("command", name, "setting it changes what the names of commands mean")
	case "BASH_ENV", "ENV", "PS0", "PS1", "PS2", "PS4", "PROMPT_COMMAND":
		in.unknown("code", name, "the shell can run commands from its value")
	case "RANDOM", "SRANDOM", "OPTIND", "SECONDS", "HISTCMD":
		in.unknown("arithmetic", name, onData)
	}
	if strings.HasPrefix(name, "BASH_FUNC_") {
		in.unknown("code", name, "a child shell makes a function of its value")
	}
}
