package syntax_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/syntax"
)

func newParser(src string) *syntax.Parser { return syntax.NewParser(budget.Unlimited(), src, 1) }

// parseAll returns the commands as printed, one on each line.
func parseAll(p *syntax.Parser) (string, error) {
	var lines []string
	for {
		list, err := p.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(lines, "\n"), nil
		} else if err != nil {
			return "", err
		}
		for _, item := range list.Items {
			lines = append(lines, syntax.PrintAndOr(item))
		}
	}
}

// show spells out the structure of a word.
func show(word *syntax.Word) string {
	if word == nil {
		return "nil"
	}
	var items []string
	for _, part := range word.Parts {
		var item string
		switch p := part.(type) {
		case *syntax.Lit:
			item = p.Text
		case *syntax.Quoted:
			item = "‹" + p.Text + "›"
		case *syntax.DoubleQuoted:
			item = "double" + show(&syntax.Word{Parts: p.Parts})
		case *syntax.Arith:
			item = "arith" + show(p.Expr)
		case *syntax.BadSubst:
			item = "bad" + p.Raw
		case *syntax.ProcSubst:
			item = "process"
		case *syntax.CmdSubst:
			item = fmt.Sprint("commands:", len(p.Body.Items), ":", p.Err != nil)
		case *syntax.Param:
			item = "$" + map[bool]string{true: "length:"}[p.Length] + map[bool]string{true: "indirect:"}[p.Indirect] + p.Name
			if p.Index != nil {
				item += show(p.Index)
			}
			if p.Prefix != 0 {
				item += "…"
			}
			if p.Op != "" {
				item += " " + p.Op + show(p.Arg) + show(p.Arg2)
			}
		}
		items = append(items, item)
	}
	return "(" + strings.Join(items, " ") + ")"
}

func firstStmt(t *testing.T, src string) *syntax.Stmt {
	t.Helper()
	p := newParser(src)
	p.Extglob = true
	list, err := p.Next()
	if err != nil {
		t.Fatalf("%s: %v", src, err)
	}
	return list.Items[0].Pipelines[0].Stages[0]
}

func TestWords(t *testing.T) {
	for src, want := range map[string]string{
		`a'b'\c''d`:                      "(a ‹bc› d)",
		"a\\\nb$x\\\ny":                  "(ab $xy)",
		`"a\b\$$1 $"`:                    `(double(‹a\b$› $1 ‹ $›))`,
		`$'\x41\0b'$"c"`:                 "(‹A› double(‹c›))",
		`+(a b|$x)<(y)`:                  "(+(a b| $x ) process)",
		`${#}${##}${#x}${##x}${#-x}`:     "($# $length:# $length:x $# #(x)nil $# -(x)nil)",
		`${!}${!x}${!x*}${!a[@]}${10}`:   "($! $indirect:x $x… $indirect:a(@) $10)",
		`${a[i + b[1]]:-'y z'}`:          "($a(i + b[1]) :-(‹y z›)nil)",
		`"${x:-'}' \} "q"}"`:             "(double($x :-(‹'}' } › double(‹q›))nil))",
		`"${x/'*'/\&}"`:                  "(double($x /(‹*›)(‹&›)))",
		`${x////_}${x/#}${x//a}`:         "($x //(/)(_) $x /#()nil $x //(a)nil)",
		`${x:a?1:2:$n}${x: -1}`:          "($x :(‹a?1:2›)($n) $x :(‹ -1›)nil)",
		`${}${x y}${#x-1}${x:}${a[]}`:    "(bad${} bad${x y} bad${#x-1} bad${x:} bad${a[]})",
		`$(((1)+$x))$[a[1]]`:             "(arith(‹(1)+› $x) arith(‹a[1]›))",
		`$((a) | b)$((if) )`:             "(commands:1:false commands:0:true)",
		"$(case x in x) a;; esac # )\n)": "(commands:1:false)",
		"`a; \\`b\\``" + "`fi`":          "(commands:2:false commands:0:true)",
	} {
		if got := show(firstStmt(t, ": "+src).Cmd.(*syntax.Simple).Words[1]); got != want {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestAssignments(t *testing.T) {
	for src, want := range map[string]string{
		"a=":                    "a nil false ()",
		"a[i + $j]+=x=y":        "a (i +  $j) true (x=y)",
		`a["]"]=~`:              "a (double(‹]›)) false (~)",
		"a=(1 # c\n[k k]+=v)":   "a nil false nil (1)nilnil ([k k]+=v)(k k)(v)",
		"a=(b=c)":               "a nil false nil (b=c)nilnil",
		"a=( 1  2 )x":           "a nil false ((1 2)x)",
		"local -a a+=([0]=$x)":  "a nil true nil ([0]= $x)(0)($x)",
		"declare a[$(b c)]='x'": "a (commands:1:false) false (‹x›)",
	} {
		cmd := firstStmt(t, src).Cmd.(*syntax.Simple)
		assigns := cmd.Assigns
		for _, word := range cmd.Words {
			assigns = []*syntax.Assign{word.Assign}
		}
		a := assigns[0]
		got := fmt.Sprint(a.Name, " ", show(a.Index), " ", a.Append, " ", show(a.Value))
		for _, element := range a.Elements {
			got += " " + show(element.Word) + show(element.Key) + show(element.Value)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestHeredocs(t *testing.T) {
	for src, want := range map[string]string{
		"a <<E\n\\\"$x\\$\nE\n":      "(‹\\\"› $x ‹$\n›)",
		"a <<\\E\n$x\\\nE\n":         "(‹$x\\\n›)",
		"a <<-E\n\tb\\\n\tc\n\tE":    "(‹b\tc\n›)",
		"a <<E\nunended":             "(‹unended\n›)",
		"a <<''\nb\n\nc":             "(‹b\n›)",
		"a <<E $(b\n)\nc $(if)\nE\n": "(‹c › commands:0:true)",
	} {
		if got := show(firstStmt(t, src).Redirs[0].Body); got != want {
			t.Errorf("%q: got %q, want %q", src, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		"a\n  fi":                 "2:3 syntax error near unexpected token `fi'",
		"a >":                     "1:4 syntax error near unexpected token `newline'",
		"{ }":                     "1:3 syntax error near unexpected token `}'",
		"echo a=(b)":              "1:8 syntax error near unexpected token `('",
		"a=(b;c)":                 "1:5 syntax error near unexpected token `;'",
		"if a":                    "2:1 syntax error: unexpected end of file…",
		"a 'b\nc":                 "1:3 unexpected EOF while looking for matching `''…",
		"a $(b\n":                 "2:1 unexpected EOF while looking for matching `)'…",
		"[[ a b ]]":               "1:6 conditional binary operator expected",
		"[[ -f ]]":                "1:7 unexpected argument `]]' to conditional unary operator",
		"for ((a;b)); do :; done": "1:5 syntax error: arithmetic expression required",
		"for a in b; do\r\n:\r\n": "1:13 syntax error near unexpected token `$'do\\r'' (the script has CRLF line ends; convert them with tr -d '\\r')",
	} {
		_, err := parseAll(newParser(src))
		failure, ok := errors.AsType[*syntax.Error](err)
		if !ok {
			t.Errorf("%q: got %v", src, err)
			continue
		}
		got := fmt.Sprintf("%d:%d %s", failure.Line, failure.Col, failure.Message)
		if failure.InCond != strings.HasPrefix(src, "[[") || failure.InArray != strings.HasPrefix(src, "a=(") {
			t.Errorf("%q: wrong kind of error: %+v", src, *failure)
		}
		if failure.Incomplete {
			got += "…"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", src, got, want)
		}
	}
}

func lookUpAlias(name string) (string, bool) {
	value, ok := map[string]string{
		"ls": "ls -l", "run": "env ", "ping": "pong 1", "pong": "ping 2", "begin": "{", "none": "",
		"two": "a\nls b", "open": "echo 'x", "head": "head -n 2",
	}[name]
	return value, ok
}

func TestAliases(t *testing.T) {
	for src, want := range map[string]string{
		"ls ls; 'ls'; x=1 ls": "ls -l ls\n'ls'\nx=1 ls -l",
		"run run ls ls":       "env env ls -l ls",
		"ping":                "ping 2 1",
		"begin ls; }":         "{ ls -l; }",
		"none\nnone ls":       "ls -l",
		"two c\nls":           "a\nls -l b c\nls -l",
		"open y'":             "echo 'x y'",
		"head>f":              "head -n 2 > f",
		"echo $(ls) ls":       "echo $(ls) ls",
		"ls " + strings.Repeat("é", 300) + "|ls": "ls -l " + strings.Repeat("é", 300) + " | ls -l",
	} {
		p := newParser(src)
		p.Alias = lookUpAlias
		if got, err := parseAll(p); got != want {
			t.Errorf("%q: got %q, %v; want %q", src, got, err, want)
		}
	}
}

func TestReadsNoFurtherThanTheCommand(t *testing.T) {
	commands := []string{"# note\nls a\n", "if a\nthen two\nfi\n", "a <<E &&\nx\nE\nb \\\nc\n", "a 'b\nc'\n"}
	lines := slices.Collect(strings.Lines(strings.Join(commands, "")))
	var given string
	p := newParser("")
	p.Alias = lookUpAlias
	p.More = func() (line string, ok bool) {
		line, lines = lines[0], lines[1:]
		given += line
		return line, true
	}
	for i, line := range []int{2, 3, 6, 12} {
		given = ""
		list, err := p.Next()
		if err != nil || given != commands[i] || p.Consumed() != given {
			t.Fatalf("command %d: read %q, consumed %q, %v", i, given, p.Consumed(), err)
		}
		if got := list.Items[0].Pipelines[0].Stages[0].Line; got != line {
			t.Errorf("command %d is on line %d, want %d", i, got, line)
		}
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, closer string) string {
		return strings.Repeat(open, 50_000) + "a" + strings.Repeat(closer, 50_000)
	}
	for _, c := range []struct {
		src   string
		limit budget.Limit
		value int64
	}{
		{nest("( ", ")"), budget.NestingDepth, 100},
		{nest("$(", ")"), budget.NestingDepth, 100},
		{nest("$((", "))"), budget.NestingDepth, 100},
		{nest(`"${a:-`, `}"`), budget.NestingDepth, 100},
		{nest("${a[", "]}"), budget.NestingDepth, 100},
		{nest("f() { ", "; }"), budget.NestingDepth, 100},
		{nest("a <<E\n$(", ""), budget.NestingDepth, 100},
		{"[[ " + nest("! ", "") + " ]]", budget.NestingDepth, 100},
		{nest("a;", ""), budget.ScriptTokens, 1000},
		{nest("a", ""), budget.ScriptSize, 1000},
		{nest("$a", ""), budget.Memory, 1 << 20},
	} {
		a := budget.Unlimited()
		a.Budget().Limits[c.limit] = c.value
		err := a.Guard(func() error { _, err := parseAll(syntax.NewParser(a, c.src, 1)); return err })
		if breach, ok := errors.AsType[*budget.Breach](err); !ok || breach.Limit != c.limit {
			t.Errorf("%.12q: got %v, want a breach of %v", c.src, err, c.limit)
		}
	}
}

func TestRetriesAreNotExponential(t *testing.T) {
	for _, level := range [][2]string{{"$((a ", ") )"}, {"$((a ", ") fi)"}, {"(", ") "}} {
		a := budget.Unlimited()
		a.Budget().Limits[budget.ScriptTokens] = 100_000
		src := strings.Repeat(level[0], 60) + "a" + strings.Repeat(level[1], 60)
		if err := a.Guard(func() error { _, err := syntax.NewParser(a, src, 1).Next(); return err }); errors.Is(err, budget.ErrLimit) {
			t.Errorf("%q: %v", level, err)
		}
	}
}

func TestChargedIsWhatTheAccountHolds(t *testing.T) {
	a := budget.Unlimited()
	p := syntax.NewParser(a, "a `b` <<E\n$c\nE\n", 1)
	if _, err := p.Next(); err != nil || p.Charged() == 0 || int64(p.Charged()) != a.Budget().Used() {
		t.Errorf("charged %d, used %d, %v", p.Charged(), a.Budget().Used(), err)
	}
}

func TestFragments(t *testing.T) {
	a := budget.Unlimited()
	word, _ := syntax.ParseWord(a, "a b;'c'")
	quoted, _ := syntax.ParseQuoted(a, `'$x' "\"`)
	arith, _ := syntax.ParseArith(a, `a['k'] + "$x"`)
	elements, _ := syntax.ParseArray(a, "(a\n[1]=b)")
	got := show(word) + show(quoted) + show(arith) + show(elements[1].Key)
	if want := `(a b; ‹c›)(‹'› $x ‹' "\"›)(‹a['k'] + › double($x))(1)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := syntax.ParseArray(a, "(a) b"); err == nil {
		t.Error("text after an array was accepted")
	}
	for text, want := range map[string]string{"a[b[1]]": "b[1]", `a["]"]`: `"]"`, "a[]": "", "a[1]b": "", "a[1][2]": "", "1[2]": ""} {
		if _, got, ok := syntax.SplitSubscript(text); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v", text, got, ok)
		}
	}
}

func TestWalk(t *testing.T) {
	var commands []string
	syntax.Walk(firstStmt(t, "if x=($(a)); then [[ ${v:-`b`} ]]; f() { c <(d); }; fi <<E\n$(($(e)))\nE"), func(node any) bool {
		if cmd, ok := node.(*syntax.Simple); ok && len(cmd.Words) > 0 {
			commands = append(commands, cmd.Words[0].Raw)
		}
		return true
	})
	if got := strings.Join(commands, ""); got != "abcde" {
		t.Errorf("got %s", got)
	}
}

func FuzzParser(f *testing.F) {
	for _, c := range layouts {
		f.Add(c)
	}
	f.Add("two $((ls) ) \\\n run open' {a,${b}}{1..2}")
	f.Fuzz(func(t *testing.T, src string) {
		a := budget.Unlimited()
		a.Budget().Limits[budget.BraceResults] = 100
		err := a.Guard(func() error {
			p := syntax.NewParser(a, src, 1)
			p.Alias, p.Extglob = lookUpAlias, len(src)%2 == 0
			for _, err := parseAll(p); err != nil; _, err = parseAll(p) {
				p.Consumed()
			}
			_, _ = syntax.ParseArray(a, src)
			_, _ = syntax.ParseArith(a, src)
			_, _ = syntax.ParseQuoted(a, src)
			syntax.ExpandBraces(a, src, func(string) {})
			return nil
		})
		if crash, ok := errors.AsType[*budget.InternalError](err); ok {
			t.Fatalf("%v\n%s", crash.Value, crash.Stack)
		}
	})
}

func BenchmarkEcho(b *testing.B) {
	a := budget.Unlimited()
	b.ReportAllocs()
	for b.Loop() {
		p := syntax.NewParser(a, "echo hi", 1)
		if _, err := p.Next(); err != nil {
			b.Fatal(err)
		}
		a.Release(p.Charged())
	}
}
