package grep_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var rgCases = []shelltest.Case{
	{Name: "names only for several files", Script: fruit + "rg -n pie a; rg --sort path pple a b",
		Stdout: "1:apple pie\na:apple pie\na:Apple tart\nb:pineapple\n"},
	{Name: "stdin is searched if it has data", Script: fruit + "echo kiwi | rg i; rg pine </dev/null",
		Stdout: "kiwi\nb:pineapple\n"},
	{Name: "smart case", Script: fruit + "rg -Sc apple a; rg -Sc Apple a",
		Stdout: "2\n1\n"},
	{Name: "columns", Script: fruit + "rg --vimgrep an a; rg -ob --column na a",
		Stdout: "a:2:2:banana\na:2:4:banana\n2:3:12:na\n2:5:14:na\n"},
	{Name: "headings and context", Script: fruit + "rg --sort path --heading -n -A1 pple a b",
		Stdout: "a\n1:apple pie\n2-banana\n--\n5:Apple tart\n6-fig\n\nb\n1:pineapple\n"},
	{Name: "counts", Script: fruit + "rg --count-matches p a; rg --sort path -c --include-zero pine a b",
		Stdout: "5\na:0\nb:1\n"},
	{Name: "replace", Script: `echo 'ann lee' | rg '(?P<f>\w+) (\w+)' -r '$2, ${f}x $$ $9.'`,
		Stdout: "lee, annx $ .\n"},
	{Name: "empty matches", Script: "echo foo | rg 'o*' -r '[$0]'",
		Stdout: "[]f[oo]\n"},
	{Name: "multiline", Script: fruit + `rg -Un 'na\nch' a; rg -Uo 'y\nd' a; rg -Uc 'a\nc|e\nA' a`,
		Stdout: "2:banana\n3:cherry\ny\nd\n2\n"},
	{Name: "long lines", Script: fruit + "rg -M7 pple a; rg -M3 --max-columns-preview ban a",
		Stdout: "[Omitted long matching line]\n[Omitted long matching line]\nban [... omitted end of long line]\n"},
	{Name: "crlf", Script: `printf 'a\r\nab\r\n' | rg --crlf -c 'a$'`,
		Stdout: "1\r\n"},
	{Name: "byte-order marks", Script: `printf '\xef\xbb\xbfhi\n' >a; printf '\xff\xfeh\0i\0\n\0' >b; rg --sort path '^hi$' a b`,
		Stdout: "a:hi\nb:hi\n"},
	{Name: "binary files", Script: `printf 'a\0' >f; rg a f; rg a . ; rg --binary a .`,
		Stdout: "binary file matches (found \"\\0\" byte around offset 1)\n./f: binary file matches (found \"\\0\" byte around offset 1)\n"},
	{Name: "json", Script: `printf 'a\t"\xc3\xa9\nb\xffa\n' | rg --json a | grep -v elapsed`,
		Stdout: "{\"type\":\"begin\",\"data\":{\"path\":{\"text\":\"<stdin>\"}}}\n{\"type\":\"match\",\"data\":{\"path\":{\"text\":\"<stdin>\"},\"lines\":{\"text\":\"a\\t\\\"é\\n\"},\"line_number\":1,\"absolute_offset\":0,\"submatches\":[{\"match\":{\"text\":\"a\"},\"start\":0,\"end\":1}]}}\n{\"type\":\"match\",\"data\":{\"path\":{\"text\":\"<stdin>\"},\"lines\":{\"bytes\":\"Yv9hCg==\"},\"line_number\":2,\"absolute_offset\":6,\"submatches\":[{\"match\":{\"text\":\"a\"},\"start\":2,\"end\":3}]}}\n"},
	{Name: "stats", Script: fruit + "rg --stats -c p a | grep -v seconds",
		Stdout: "2\n\n5 matches\n2 matched lines\n1 files contained matches\n1 files searched\n0 bytes printed\n43 bytes searched\n"},
	{Name: "colour", Script: fruit + "rg --color always -Hn --colors match:fg:blue pp b",
		Stdout: "\x1b[0m\x1b[35mb\x1b[0m:\x1b[0m\x1b[32m1\x1b[0m:pinea\x1b[0m\x1b[1m\x1b[34mpp\x1b[0mle\n"},
	{Name: "pcre2", Script: `echo 'ab cb' | rg -Po '(?<=c)\w'; echo aa | rg --engine auto '(a)\1'`,
		Stdout: "b\naa\n"},
	{Name: "gitignore needs a repository", Script: tree + "echo '*.md' >.gitignore; echo gen/ >s/.gitignore; rg --files --sort path",
		Stdout: "s/m.go\ns/m.txt\ntop.md\n"},
	{Name: "nearer and stronger rules win", Script: tree + `printf '*.go\n/s/m.txt\n' >.ignore; echo '!z.go' >s/gen/.ignore; rg --files --sort path`,
		Stdout: "s/gen/z.go\ntop.md\n"},
	{Name: "rules above the path", Script: tree + "echo 's/**/z.go' >.ignore; cd s; rg -l --sort path hit .",
		Stdout: "./m.go\n./m.txt\n"},
	{Name: "hidden and unrestricted", Script: tree + "echo s >.ignore; rg -l --sort path --hidden hit .; rg -uc --sortr path hit s",
		Stdout: "./.hid/h\n./top.md\ns/m.txt:1\ns/m.go:1\ns/gen/z.go:1\n"},
	{Name: "globs", Script: tree + "rg --files --sort path -g '*.{go,md}' -g '!gen'; rg --files --iglob 'S/*.TXT'",
		Stdout: "s/m.go\ntop.md\ns/m.txt\n"},
	{Name: "types", Script: tree + "rg --files --sort path -tgo --max-depth 2; rg --files --type-add 'doc:include:md' -tdoc; rg -t nope x",
		Stdout: "s/m.go\ntop.md\n", Stderr: "unrecognized file type: nope\n", Status: 2},
	{Name: "sort by time", Script: "touch -d 2001-01-01 b; touch -d 2002-01-01 a; rg --files --sort modified",
		Stdout: "b\na\n"},
	{Name: "configuration", Script: fruit + `printf '# on\n-i\n' >.rc; RIPGREP_CONFIG_PATH=.rc rg -c APPLE a`,
		Stdout: "2\n"},
	{Name: "filters", Script: fruit + "gzip a; rg -z fig a.gz; rg --pre rev enip b",
		Stdout: "fig\nelppaenip\n"},
	{Name: "missing file", Script: "rg x nope",
		Stderr: "nope: No such file or directory (os error 2)\n", Status: 2},
	{Name: "syntax error", Script: "rg 'f(' /dev/null",
		Stderr: "regex parse error:\n    f(\n     ^\nerror: unclosed group\n", Status: 2},
}

func TestRipgrep(t *testing.T)       { shelltest.Run(t, rgCases) }
func TestRipgrepInBash(t *testing.T) { shelltest.Confirm(t, rgCases) }
