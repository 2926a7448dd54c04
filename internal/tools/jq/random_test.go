package jq_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var (
	leaves = strings.Fields(`. . . .a .b .[0] .[-1] .[] .[]? .a? .[1:] .. $x 1 2 "a" "b" null true [] {} empty error
		length keys add sort unique reverse flatten to_entries tostring tojson type not first min paths any floor range(3) [range(12)]`)
	// Each @ stands for another expression.
	forms = []string{
		"(@ | @)", "(@ | @)", "(@, @)", "[@]", "{a: (@), b: (@)}", "(@ + @)", "(@ - @)", "(@ < @)", "(@ == @)",
		"(@ and @)", "(@ // @)", "(@)?", "(try (@) catch type)", "if @ then @ else @ end", "(@ as $x | @)",
		"(@ as [$x] ?// $x | @)", "reduce (@) as $x (@; @)", "foreach (@) as $x (@; @; @)", "first(@)", "limit(2; @)",
		"select(@)", "paths(@)", "map(@)", "map_values(@)", "sort_by(@)", "group_by(@)", "with_entries(@)", `"<\(@)>"`,
		"(% |= @)", "(% = @)", "(% += @)", "del(%)", "path(%)", "(def f(g): g, @; f(@))", "(label $l | @, break $l)",
	}
	// Each % stands for one of these.
	places = []string{".a", ".b[0]", ".[]", ".[]?", ".b[1:]", "(.a, .c)", "(.. | numbers)", "first(.[])", "(.z // .a)", ".[2]"}
)

func randomProgram(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(5) == 0 {
		return "(" + leaves[r.IntN(len(leaves))] + ")"
	}
	var program strings.Builder
	for _, c := range forms[r.IntN(len(forms))] {
		switch c {
		case '@':
			program.WriteString(randomProgram(r, depth-1))
		case '%':
			program.WriteString(places[r.IntN(len(places))])
		default:
			program.WriteRune(c)
		}
	}
	return program.String()
}

func TestRandomProgramsAgreeWithJq(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		script := `echo '{"a":1,"b":[3,{"a":2},"s"]} [2,[1],null]' | jq -c '5 as $x | .`
		for range 10 {
			script += fmt.Sprintf(",\n[try limit(50; %s) catch {}]", randomProgram(r, 3))
		}
		shelltest.Compare(t, script+"'")
	}
}
