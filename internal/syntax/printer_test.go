package syntax_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// layouts are function bodies that between them reach every rule of the printer.
var layouts = []string{
	"a=1 b=(1   [4]=$(x;y)) c >x 2>&1 <&- 3<&4- {v}>y &>z >&w 1>r <>t >|a 3<<<x",
	"echo $'a\\tb' $\"x\" \"$(a;b  &&  c\nd)\" `a;b` $( (a) ) $((1 +  2)) <(a;b) $((a);b) $()",
	"a & b &\n! time -p c |& d || e",
	"cat <<E | x && y\n$a\nE\ncat <<-'F' & z\n\tb\n\tF",
	"if a; then b & elif c; then d; elif e; then f; else g; fi >x",
	"while a; b; do c; done; until cat <<E; do ( d; e ); done\nE",
	"for i; do :; done; for i in; { :; }; for ((i=0;  i<1 ; )); do x; done; select a in b c; do d; done",
	"case $x in a|b) ;; (c) x;y;& *) cat <<E ;;& esac\nE",
	"[[ a && ! ( -f b || c  ==  +(d) ) && x =~ ^(a b)|c$ && a < b ]]; ((  x  + 1 ))",
	"function g { cat <<E; }\nE\nh() ( a ) >x; coproc a b; coproc N { a; }",
}

func printed(t *testing.T, body string) string {
	return syntax.PrintFunction("f", firstStmt(t, "f() {\n"+body+"\n}").Cmd.(*syntax.FuncDef).Body)
}

func TestPrintFunction(t *testing.T) {
	// Bash 5.2 itself prints this here-document inside the branch.
	want := "f () \n{ \n    if cat <<E\nx\nE\n then\n        a > b;\n    fi\n}"
	if got := printed(t, "if cat <<E; then a>b; fi\nx\nE"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPrintFunctionInBash(t *testing.T) {
	var cases []shelltest.Case
	for _, body := range layouts {
		cases = append(cases, shelltest.Case{Name: body[:12], Script: "f() {\n" + body + "\n}; declare -f f", Stdout: printed(t, body) + "\n"})
	}
	shelltest.Confirm(t, cases)
}
