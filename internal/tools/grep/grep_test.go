package grep_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

const (
	fruit = `printf 'apple pie\nbanana\ncherry\ndate\nApple tart\nfig' >a; echo pineapple >b; `
	tree  = `mkdir -p s/gen s/.git .hid; for f in s/m.go s/m.txt s/gen/z.go .hid/h top.md; do echo hit >$f; done; `
)

var grepCases = []shelltest.Case{
	{Name: "numbers and offsets", Script: fruit + "grep -inb apple a b",
		Stdout: "a:1:0:apple pie\na:5:29:Apple tart\nb:1:0:pineapple\n"},
	{Name: "last line gets a newline", Script: fruit + "grep fig a",
		Stdout: "fig\n"},
	{Name: "count of inverted", Script: fruit + "grep -vc an a b",
		Stdout: "a:5\nb:1\n"},
	{Name: "word tries later matches", Script: "echo 'foobar foo_ foo' | grep -wob foo",
		Stdout: "12:foo\n"},
	{Name: "whole line of several patterns", Script: fruit + "grep -x -e fig -e app -e date a",
		Stdout: "date\nfig\n"},
	{Name: "only matching is longest", Script: "echo abcd | grep -oE 'a|ab|abc|x*'",
		Stdout: "abc\n"},
	{Name: "context groups", Script: fruit + "grep -n -A1 -e pie -e tart a; grep -1 pine a b",
		Stdout: "1:apple pie\n2-banana\n--\n5:Apple tart\n6-fig\nb:pineapple\n"},
	{Name: "zero context still separates", Script: fruit + "grep -C0 --group-separator=.. pple a b",
		Stdout: "a:apple pie\n..\na:Apple tart\n..\nb:pineapple\n"},
	{Name: "digits among letters", Script: fruit + "grep -n1i CHERRY a; echo x-5 | grep -e -5",
		Stdout: "2-banana\n3:cherry\n4-date\nx-5\n"},
	{Name: "context after the last allowed", Script: "seq 5 | grep -n -m1 -A2 '[2-4]'",
		Stdout: "2:2\n3-3\n4-4\n"},
	{Name: "max count leaves the rest of stdin", Script: "seq 5 >f; { grep -m1 2; cat; } <f",
		Stdout: "2\n3\n4\n5\n"},
	{Name: "context across blocks", Script: "seq 100000 | grep -B30000 -A2 -x 70000 | sed -n '1p;$p;$='",
		Stdout: "40000\n70002\n30003\n"},
	{Name: "names", Script: fruit + "grep -l pine a b; grep -LZ pine a b; grep -H --label=in pine - <b",
		Stdout: "b\na\x00in:pineapple\n"},
	{Name: "quiet success outranks trouble", Script: fruit + "grep -q fig nope a; echo $?; grep -s fig nope a",
		Stdout: "0\na:fig\n", Stderr: "grep: nope: No such file or directory\n", Status: 2},
	{Name: "endless input", Script: "yes | grep -q y && yes | grep -m1 y",
		Stdout: "y\n"},
	{Name: "empty pattern file", Script: fruit + "grep -cf /dev/null b; echo $?; grep -vf /dev/null b",
		Stdout: "1\npineapple\n"},
	{Name: "thousands of patterns", Script: "seq 1 3 30000 >p; seq 30000 | grep -cxFf p; sed 's/.*/^&.$/;1000q' p >r; seq 12000 | grep -cf r",
		Stdout: "10000\n4000\n"},
	{Name: "bad pattern names its line", Script: `printf 'a\nb\\(\n' >p; grep -f p p`,
		Stderr: "grep: p:2: Unmatched ( or \\(\n", Status: 2},
	{Name: "leading star warns", Script: "echo a | grep -E '*a'",
		Stdout: "a\n", Stderr: "grep: warning: * at start of expression\n"},
	{Name: "leading brace", Script: `echo 'a{b}' | grep -oE '{b}'`, Stdout: "b}\n"},
	{Name: "count a match that ends the input", Script: `printf ab | grep -c b`, Stdout: "1\n"},
	{Name: "discarded output", Script: `set -o pipefail; printf 'a\0' | grep a >/dev/null && seq 99999 | grep 1 >/dev/null && echo ok`, Stdout: "ok\n"},
	{Name: "comparing two lists", Script: `{ seq 100; echo; } >p; printf '100\n1000\n\n7 \n7' | grep -nxFf p; echo 12 | grep -oxf p`, Stdout: "1:100\n3:\n5:7\n12\n"},
	{Name: "bare class", Script: "echo a | grep '[:alpha:]'",
		Stderr: "grep: character class syntax is [[:space:]], not [:space:]\n", Status: 2},
	{Name: "perl", Script: `echo 'k=12, j=3' | grep -oP '\w=\K\d+(?=,)'`,
		Stdout: "12\n"},
	{Name: "nul lines", Script: `printf 'a\nb\0c\0' | grep -zoP '(?m)^b$'`,
		Stdout: "b\x00"},
	{Name: "binary file", Script: `printf 'a\0a\n' >f; grep a f; grep -c a f; grep -a a f; grep -I a f`,
		Stdout: "2\na\x00a\n", Stderr: "grep: f: binary file matches\n", Status: 1},
	{Name: "invalid text is withheld", Script: `printf 'a\xff\nab\n' >f; grep a f; LC_ALL=C grep -c 'a.$' f`,
		Stdout: "ab\n2\n", Stderr: "grep: f: binary file matches\n"},
	{Name: "carriage return is data", Script: `printf 'a\r\n' | grep -c 'a$'`,
		Stdout: "0\n", Status: 1},
	{Name: "tab", Script: fruit + "grep -Tn date a",
		Stdout: " 4:\tdate\n"},
	{Name: "colour", Script: fruit + "grep --color=always -Hn pp b; GREP_COLORS='ms=4:sl=1:ne' grep --color=always pp b",
		Stdout: "\x1b[35m\x1b[Kb\x1b[m\x1b[K\x1b[36m\x1b[K:\x1b[m\x1b[K\x1b[32m\x1b[K1\x1b[m\x1b[K\x1b[36m\x1b[K:\x1b[m\x1b[Kpinea\x1b[01;31m\x1b[Kpp\x1b[m\x1b[Kle\n\x1b[1mpinea\x1b[4mpp\x1b[m\x1b[1mle\x1b[m\n"},
	{Name: "recursion", Script: tree + "grep -r hit | sort; grep -rl hit s/ --include='*.go' --exclude-dir=gen; grep -r hit top.md",
		Stdout: ".hid/h:hit\ns/gen/z.go:hit\ns/m.go:hit\ns/m.txt:hit\ntop.md:hit\ns/m.go\nhit\n"},
	{Name: "links", Script: tree + "ln -s ../top.md s/l; grep -rl hit s | wc -l; grep -Rl hit s | wc -l",
		Stdout: "3\n4\n"},
	{Name: "directory", Script: "mkdir d; grep x d; grep -d skip x d",
		Stderr: "grep: d: Is a directory\n", Status: 1},
	{Name: "output is not searched", Script: "echo a >f; grep a f >>f",
		Stderr: "grep: f: input file is also the output\n", Status: 2},
	{Name: "many files keep their order", Script: "for i in $(seq 100 199); do seq $i 9000 >f$i; done; grep -A1 '[05]$' f1[0-4]* nope f1[5-9]* 2>&1 | cksum",
		Stdout: "1614164579 4037705\n"},
	{Name: "egrep and fgrep", Script: "echo 'a|b' | egrep -o 'a|b'; echo 'a|b' | fgrep -o 'a|b'",
		Stdout: "a\nb\na|b\n"},
	{Name: "zgrep", Script: fruit + "gzip a; zgrep -n pple a.gz b",
		Stdout: "a.gz:1:apple pie\na.gz:5:Apple tart\nb:1:pineapple\n"},
	{Name: "bzgrep and xzgrep", Script: "echo hit >a; bzip2 -k a; xz -k a; gzip -k a; bzgrep i a.bz2 a; xzgrep -n i a.xz a.gz a",
		Stdout: "a.bz2:hit\na:hit\na.xz:1:hit\na.gz:1:hit\na:1:hit\n"},
	{Name: "conflicting matchers", Script: "grep -EF a",
		Stderr: "grep: conflicting matchers specified\n", Status: 2},
	{Name: "no pattern", Script: "grep",
		Stderr: "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n", Status: 2},
	{Name: "a faulty flag brings the usage", Script: `grep -e`,
		Stdout: "", Stderr: "grep: option requires an argument -- 'e'\nUsage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n", Status: 2},
}

// TestLargeFiles has files long enough to be searched in pieces, with what
// ends that in the middle: a very long line, and binary data.
func TestLargeFiles(t *testing.T) {
	const searches = `
for flags in -c -vc -nb -on '-A2 -n' '-m9000 -n' -l; do grep $flags -E '77|^x' f | cksum; done
{ grep -m9000 77 >o; head -n1; } <f`
	shelltest.Compare(t,
		"seq 600000 >f; rg -n 777 f | cksum; rg -v 1 f | cksum; grep -v 1 f | cksum"+searches,
		"{ seq 300000; printf 'x%0600000d\\n' 1; seq 300000; } >f"+searches,
		"{ seq 300000; seq 100000 | tr 7 6; printf '\\0\\n'; seq 300000; } >f"+searches,
	)
}

func TestGrep(t *testing.T)       { shelltest.Run(t, grepCases) }
func TestGrepInBash(t *testing.T) { shelltest.Confirm(t, grepCases) }

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	for range 1 + r.IntN(3) {
		atom := pick(r, "a", "b", "ab", "é", " ", ".", "[ab]", "[^a]", "[[:upper:]]", `\w`, `\s`)
		if depth > 0 && r.IntN(4) == 0 {
			atom = "(" + randomPattern(r, depth-1) + "|" + randomPattern(r, depth-1) + ")"
		}
		pattern += atom + pick(r, "", "", "", "*", "+", "?", "{2}", "{1,2}")
	}
	return pattern
}

// TestRandomSearches tries seeded patterns and flags on seeded text.
func TestRandomSearches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	basic := strings.NewReplacer("(", `\(`, ")", `\)`, "|", `\|`, "+", `\+`, "?", `\?`, "{", `\{`, "}", `\}`)
	var scripts []string
	for range 20 {
		script := "printf '"
		for range 100 {
			script += pick(r, "a", "b", "ab", "A", "é", "É", " ", "-", `\n`)
		}
		script += "' >f\n"
		for range 20 {
			syntax := pick(r, "-G", "-E", "-P")
			pattern := pick(r, "", "", "^", `\b`) + randomPattern(r, 2) + pick(r, "", "", "$")
			if syntax == "-G" {
				pattern = basic.Replace(pattern)
			}
			flags := pick(r, "-ob", "-oi", "-nv", "-c", "-x", "-nw", "-nA1", "-vB2", "-m2 -C1")
			if flags == "-nw" {
				pattern = strings.TrimSuffix(pattern, "$") + "b" // GNU shortens a match to fit a word, but never to nothing
			}
			script += fmt.Sprintf("grep %s %s '%s' f; echo $?\n", syntax, flags, pattern)
		}
		scripts = append(scripts, script)
	}
	shelltest.Compare(t, scripts...)
}
