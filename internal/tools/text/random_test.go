package text_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

// fill replaces each {a|b|c} in a template with one of its choices.
func fill(r *rand.Rand, template string) string {
	for {
		before, rest, found := strings.Cut(template, "{")
		if !found {
			return template
		}
		list, after, _ := strings.Cut(rest, "}")
		choices := strings.Split(list, "|")
		template = before + choices[r.IntN(len(choices))] + after
	}
}

func TestRandomTextAgainstGNU(t *testing.T) {
	const piece = `{a|b|the|word|longer|Stop.|(so)|x,|1|22|é|:|:| | | | |  |     |\t|\n|\n|\n\n|\n  |\r}`
	commands := []string{
		"cat -{n|b|s|A|E|sn|bT} f g", "tac {|-b} {|-s:|-s' '|-s'  '} f", "wc -{lwc|m|L|w} f g",
		"head -{n|c} {|-}{0|1|3|20} f", "cat f | tail -{n|c} {|+}{0|1|3|20}",
		"cut -d{:|' '} -f{1|2|2-|-2|1,3|2-3,5-} {|-s} {|--complement} {|--output-delimiter=++} f",
		"cut -c{1|2-|-3|1,3|2-3,4-6} {|--complement} {|--output-delimiter=+} f",
		"uniq {|-c|-d|-u|-D|--group} {|-f1|-s1} -w{0|1|2} f", "paste {|-s} {|-d,:} f g f",
		"fold {|-s} {|-b} -w{1|3|8|10|20} f", "fmt {|-c|-t|-s} {|-u} {|-p a|-p ' '} -w{8|20|30|45} f g",
		"expand {|-i} -t{1|4|3,7|2,+3|3,/4} f g", "unexpand {|-a|-t2|-t4|-t3,7|-3|-t2,+3} f g",
		"nl -b{a|t|pa} {|-l2} f", "column {|-x} -c{20|80|200} f", "column -t {|-s:|-R2|-s: -l2} f",
		"join {|-t:} {|-a1|-a2|-v1|-a1 -a2} {|-e- -oauto|-o0,2.2,1.1} {f|<(sort f)} <(sort g)", "comm {|-1|-23} {f|<(sort f)} <(sort g)",
		// GNU pr pads or numbers a last line once more if it has no newline.
		"echo end | tee -a f >>g",
		"pr -D. {|-t|-l14|-l14 -F} {|-2|-3|-2a|-3 -s:|-2 -S::|-2J} {|-n} {|-o3} {|-w40|-W30} f", "pr -D. -m {-t|-l14} {|-n} {|-s:|-w40|-J} f g",
		"rm -f x*; split {-l2|-b9|-C9|-C20|-n3|-nl/4|-nr/3} f; wc -c x*", "rm -f x*; csplit -k {|--suppress-matched} f {2|/a/|/b/+1|%a%|/:/-1} {|4|/the/}; wc -c x*",
		"seq {|-w} -s, {-3|0|1|0.5|998|-1.25} {1|2|0.25|-1|0.1|-0.5} {-4|0|3|2.5|-2.75} | cut -c-300",
		"numfmt --from={si|iec} --to={none|si|iec} --round={up|down|nearest} {|--format=%.2f} -- {|-}{0|1|9|99|999|1023|4321}{|.1|.95|.999}{|K|G}",
	}
	r := rand.New(rand.NewPCG(3, 4))
	var scripts []string
	for range 15 {
		script := fill(r, "printf '"+strings.Repeat(piece, 1+r.IntN(150))+"' >f; printf '"+strings.Repeat(piece, 40)+"' >g\n")
		for _, command := range commands {
			script += fill(r, command) + "; echo \"[$?]\"\n"
		}
		scripts = append(scripts, script)
	}
	shelltest.Compare(t, scripts...)
}
