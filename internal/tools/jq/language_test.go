package jq_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var languageCases = []shelltest.Case{
	{Name: "number literals keep their digits", Script: `jq -nc '[1.50, 1e3, 0.0000001, 100000000000000000001, -1.10, 1.50 + 0, 1e17 + 0, 0.00001 + 0, 1e1000]'`,
		Stdout: "[1.50,1E+3,1E-7,100000000000000000001,-1.10,1.5,1e+17,1e-05,1E+1000]\n"},
	{Name: "keys keep their order", Script: `jq -nc '{z: 1, a: 2} | .m = 3 | .z = 4 | ., keys, (. + {a: 0, b: 1}), del(.a)'`,
		Stdout: `{"z":4,"a":2,"m":3}
["a","m","z"]
{"z":4,"a":0,"m":3,"b":1}
{"z":4,"m":3}
`},
	{Name: "order of combinations", Script: `jq -nc '[(1,2) + (10,20)], ["\(1,2)-\(3,4)"], [{a: (1,2), b: (3,4)}], [range(0,1; 2,3)]'`,
		Stdout: `[11,12,21,22]
["1-3","2-3","1-4","2-4"]
[{"a":1,"b":3},{"a":1,"b":4},{"a":2,"b":3},{"a":2,"b":4}]
[0,1,0,1,2,1,1,2]
`},
	{Name: "old versions of an array stay as they were", Script: `jq -nc '[range(20)] | (.[3] = "a") as $a | ($a | .[4] = "b") as $b | ($a | .[4] = "c") as $c | [., $a, $b, $c, $b + [1], $b + [2]] | map(.[3:5] + .[-1:])'`,
		Stdout: `[[3,4,19],["a",4,19],["a","b",19],["a","c",19],["a","b",1],["a","b",2]]
`},
	{Name: "old versions of an object stay as they were", Script: `jq -nc '[foreach range(40) as $i ({}; .["k\($i % 25)"] += $i)] | map([length, add]) | .[20:30]'`,
		Stdout: "[[21,210],[22,231],[23,253],[24,276],[25,300],[25,325],[25,351],[25,378],[25,406],[25,435]]\n"},
	{Name: "a slice does not see later changes", Script: `jq -nc '[range(30)] | .[0] = 1 | .[1:] as $rest | .[5] = "x" | $rest[4], .[5]'`,
		Stdout: `5
"x"
`},
	{Name: "appending to one string twice", Script: `jq -nc '("ab" * 200 + "c") as $s | ($s + "d") as $t | [$t + "1", $t + "2", $s + "3"] | map(.[-3:])'`,
		Stdout: `["cd1","cd2","bc3"]
`},
	{Name: "reduce is linear", Script: `jq -nc '(reduce range(50000) as $i ({}; .["k\($i)"] += 1) | length), (reduce range(100000) as $i ([]; . + [$i]) | length), (reduce range(100000) as $i (""; . + "xy") | length)'`,
		Stdout: "50000\n100000\n200000\n"},
	{Name: "loops outlast the call depth", Script: `jq -nc '(0 | until(. == 100000; . + 1)), last(limit(100000; repeat(1))), (def down($n): if $n > 0 then down($n - 1) else "done" end; down(100000))'`,
		Stdout: `100000
1
"done"
`},
	{Name: "closures", Script: `jq -nc 'def twice(f): f | f; def plus($n): . + $n + n; 1 as $x | 2 | twice(. * 3 + $x), plus(1, 2)'`,
		Stdout: `22
4
5
5
6
`},
	{Name: "try leaves later errors alone", Script: `jq -nc 'try ((try (1, 2) catch "inner") | error("later \(.)")) catch .'`,
		Stdout: `"later 1"
`},
	{Name: "label and break", Script: `jq -nc '[label $out | range(9) | if . > 2 then break $out end], first(range(5; 9)), [limit(0; error)], [skip(1; 4, 5)]'`,
		Stdout: `[0,1,2]
5
[]
[5]
`},
	{Name: "destructuring alternatives", Script: `jq -nc '[[1, [2]], {a: 3}, 4][] as [$a, [$b]] ?// {$a} ?// $b | [$a, $b]'`,
		Stdout: "[1,2]\n[3,null]\n[null,4]\n"},
	{Name: "paths through filters", Script: `jq -nc '{a: [{b: 1}, {b: 2}], c: null} | [path(.. | numbers)], path(first(.a[] | select(.b > 1))), path(.c // .a), path(getpath(["x", 0]))'`,
		Stdout: `[["a",0,"b"],["a",1,"b"]]
["a",1]
["a"]
["x",0]
`},
	{Name: "updates", Script: `jq -nc '[1, 2, 3, 4] | (.[] |= select(. % 2 == 0)), (.[1:3] = ["x"]), (.[6] //= 0), del(.[0, -1]), to_entries[1], pick(.[1])'`,
		Stdout: `[2,4]
[1,"x",4]
[1,2,3,4,null,null,0]
[2,3]
{"key":1,"value":2}
[null,2]
`},
	{Name: "sorting", Script: `jq -nc '[{a: 2, b: 1}, {a: 1}, {a: 2, b: 0}, null] | sort, sort_by(.a), group_by(.a)[2], unique_by(.a), max_by(.a), min_by(.a, .b)'`,
		Stdout: `[null,{"a":1},{"a":2,"b":0},{"a":2,"b":1}]
[null,{"a":1},{"a":2,"b":1},{"a":2,"b":0}]
[{"a":2,"b":1},{"a":2,"b":0}]
[null,{"a":1},{"a":2,"b":1}]
{"a":2,"b":0}
null
`},
	{Name: "difference of long arrays", Script: `jq -nc '[range(100)] - [range(1; 99)]'`,
		Stdout: "[0,99]\n"},
	{Name: "regular expressions", Script: `jq -nc '"né 12, ça 7" | [scan("\\d+")], gsub("(?<n>\\d+)"; "<\(.n)>"), [match("\\d"; "g").offset], capture("(?<w>ÇA) (?<x>z)?"; "i"), [splits(", *")]'`,
		Stdout: `["12","7"]
"né <12>, ça <7>"
[3,4,10]
{"w":"ça","x":null}
["né 12","ça 7"]
`},
	{Name: "formats", Script: `jq -nc '["a\"b", 1, null, "t\tx"] | @csv, @tsv, @sh, @html, @uri "q=\(.[0])", (@base64 | ., @base64d)'`,
		Stdout: `"\"a\"\"b\",1,,\"t\tx\""
"a\"b\t1\t\tt\\tx"
"'a\"b' 1 null 't\tx'"
"[&quot;a\\&quot;b&quot;,1,null,&quot;t\\tx&quot;]"
"q=a%22b"
"WyJhXCJiIiwxLG51bGwsInRcdHgiXQ=="
"[\"a\\\"b\",1,null,\"t\\tx\"]"
`},
	{Name: "dates", Script: `jq -nc '1709210096.5 | gmtime, todate, (todate | fromdate), strftime("%a %j"), ("29/02/2024" | strptime("%d/%m/%Y") | ., mktime)'`,
		Stdout: `[2024,1,29,12,34,56.5,4,59]
"2024-02-29T12:34:56Z"
1709210096
"Thu 060"
[2024,1,29,0,0,0,4,59]
1709164800
`},
	{Name: "mathematics to the last digit", Script: `jq -nc '[pow(1.05; 10), (1000, 11 | log10), (10 | log, log2, exp), pow(2; 0.3), (8 | frexp, significand), 7 % -2]'`,
		Stdout: "[1.628894626777442,3,1.041392685158225,2.302585092994046,3.321928094887362,22026.465794806718,1.2311444133449163,[0.5,4],1,1]\n"},
	{Name: "streams of events", Script: `jq -nc '{a: [1, {}], b: 2} | [tostream], fromstream(tostream), [1 | truncate_stream({a: [7]} | tostream)]'`,
		Stdout: `[[["a",0],1],[["a",1],{}],[["a",1]],[["b"],2],[["b"]]]
{"a":[1,{}],"b":2}
[[[0],7],[[0]]]
`},
	{Name: "in the manner of SQL", Script: `jq -nc '[{id: 1, n: "a"}, {id: 2}] | INDEX(.id) as $t | $t, (["2"] | JOIN($t; .)), IN(.[].id; 2, 5)'`,
		Stdout: `{"1":{"id":1,"n":"a"},"2":{"id":2}}
[["2",{"id":2}]]
true
`},
	{Name: "messages", Script: `jq -nc '("x" * 40 + 1)?, try ("x" * 40 + 1) catch ., try ([] | .a) catch ., try path(1) catch ., try ({} | keys[0:1] | implode + 1) catch .'`,
		Stdout: `"string (\"xxxxxxxxxxxxxxxxxxxxxxxx...\") and number (1) cannot be added"
"Cannot index array with string (\"a\")"
"Invalid path expression with result 1"
"string (\"\") and number (1) cannot be added"
`},
	{Name: "values that are too deep", Script: `jq -nc 'def deep: reduce range(10005) as $i (0; [.]); try (deep == deep) catch ., (deep | tojson | length), (deep | flatten)'`,
		Stdout: `"Equality check too deep"
20021
[0]
`},
	{Name: "the version is one line", Script: `jq --version`,
		Stdout: "jq-1.8.2\n"},
}

func TestLanguage(t *testing.T) { shelltest.Run(t, languageCases) }

func TestLanguageInBash(t *testing.T) { shelltest.Confirm(t, languageCases) }

var commandCases = []shelltest.Case{
	{Name: "indentation", Script: `echo '{"b":[1,{}],"a":"é"}' >f; jq . f; jq --tab -S . f; jq --indent 1 -a .a f; jq -Cc .b f`,
		Stdout: "{\n  \"b\": [\n    1,\n    {}\n  ],\n  \"a\": \"é\"\n}\n{\n\t\"a\": \"é\",\n\t\"b\": [\n\t\t1,\n\t\t{}\n\t]\n}\n\"\\u00e9\"\n\u001b[1;39m[\u001b[0m\u001b[0;39m1\u001b[0m\u001b[1;39m,\u001b[0m\u001b[1;39m{}\u001b[0m\u001b[1;39m]\u001b[0m\n"},
	{Name: "raw input and output", Script: `printf 'a\r\nb' | jq -R .; printf 'a\nb\n' | jq -Rs .; jq -nj '"a", 1'; jq -n --raw-output0 '"b"' | tr '\0' @`,
		Stdout: `"a\r"
"b"
"a\nb\n"
a1b@`},
	{Name: "broken UTF-8", Script: `printf '"a\xff\xe2\x82b"' | jq -a .`,
		Stdout: `"a\ufffd\ufffdb"
`},
	{Name: "arguments", Script: `echo 1 2 >n; jq -nc --arg a 1 --argjson b '[2]' --slurpfile c n --rawfile d n '$ARGS' --args x -- -y; V=v jq -n 'env.V + $ENV.V'`,
		Stdout: `{"positional":["x","-y"],"named":{"a":"1","b":[2],"c":[1,2],"d":"1 2\n"}}
"vv"
`},
	{Name: "files are one stream", Script: `printf '1\n[2,\n' >a; printf '3]\n4\n' >b; jq -c '[., input_filename, input_line_number]' a b; jq -sc . a b; jq -nc '[inputs]' a b`,
		Stdout: `[1,"a",1]
[[2,3],"b",1]
[4,"b",2]
[1,[2,3],4]
[1,[2,3],4]
`},
	{Name: "a token across reads", Script: `{ printf '["'; head -c 70000 /dev/zero | tr '\0' x; printf '\\n"]'; } >f; jq '.[0] | length' f`,
		Stdout: "70001\n"},
	{Name: "stream", Script: `echo '{"a":[1,[]],"b":{"c":2}} 3' | jq -c --stream .`,
		Stdout: `[["a",0],1]
[["a",1],[]]
[["a",1]]
[["b","c"],2]
[["b","c"]]
[["b"]]
[[],3]
`},
	{Name: "sequence", Script: `printf '\x1e1\n\x1e[2\x1e"a"\n' | jq -c --seq . | tr '\036' @`,
		Stdout: `@1
@"a"
`,
		Stderr: "jq: ignoring parse error: Truncated value at line 2, column 4\n"},
	{Name: "exit statuses", Script: `for p in true null empty error halt '"bye\n" | halt_error(7)'; do jq -ne "$p" >/dev/null; echo $?; done`,
		Stdout: `0
1
4
5
0
7
`,
		Stderr: "jq: error (at <unknown>) (not a string): null\nbye\n"},
	{Name: "an error does not end the run", Script: `printf '1\n{"a":2}\n[]\n' | jq .a`,
		Stdout: "2\n",
		Stderr: `jq: error (at <stdin>:1): Cannot index number with string ("a")
jq: error (at <stdin>:3): Cannot index array with string ("a")
`, Status: 5},
	{Name: "bad JSON", Script: `for t in '{"a":1,}' '[1 2]' "{'a':1}" '"\q"' '{"a"' nul; do echo "$t" | jq .; done`,
		Stderr: `jq: parse error: Expected another key-value pair at line 1, column 8
jq: parse error: Expected separator between values at line 1, column 5
jq: parse error: Invalid string literal; expected ", but got ' at line 1, column 5
jq: parse error: Invalid escape at line 1, column 4
jq: parse error: Unfinished JSON term at EOF at line 2, column 0
jq: parse error: Invalid literal at line 2, column 0
`, Status: 5},
	{Name: "missing file", Script: `echo 1 >a; jq . nope a`,
		Stdout: "1\n",
		Stderr: "jq: error: Could not open file nope: No such file or directory\n", Status: 2},
	{Name: "compile errors", Script: `jq -n '.a | nope(1) + $x'; jq -n '{a b}'`,
		Stderr: `jq: error: nope/1 is not defined at <top-level>, line 1, column 6:
    .a | nope(1) + $x
         ^^^^
jq: error: $x is not defined at <top-level>, line 1, column 16:
    .a | nope(1) + $x
                   ^^
jq: 2 compile errors
jq: error: syntax error, unexpected IDENT, expecting '}' at <top-level>, line 1, column 4:
    {a b}
       ^
jq: 1 compile error
`, Status: 3},
	{Name: "unknown flag", Script: `jq --nope`,
		Stderr: "jq: Unknown option --nope\nUse jq --help for help with command-line options,\nor see the jq manpage, or online docs at https://jqlang.org\n", Status: 2},
	{Name: "modules", Script: `mkdir lib; echo 'module {v: 1}; import "d" as $d; def f: $d[0] + 1;' >lib/m.jq; echo 41 >lib/d.json; echo 'import "m" as m; include "m"; m::f, f, ("m" | modulemeta), $__loc__.line' >p.jq; jq -nc -L lib -f p.jq`,
		Stdout: `42
42
{"v":1,"deps":[{"as":"d","is_data":true,"relpath":"d"}],"defs":["f/0"]}
1
`},
	{Name: "chains of chains", Script: `s=$(printf '.a%.0s' {1..900}); jq -n "((((((.a)$s)$s)$s)$s)$s)$s"`, Status: 126,
		Differs: "jq has no limit on nesting"},
	{Name: "endless recursion", Script: `jq -n 'def f: 1 + f; try f catch "caught"'`,
		Status:  126,
		Differs: "jq recurses until memory runs out"},
}

func TestCommand(t *testing.T) { shelltest.Run(t, commandCases) }

func TestCommandInBash(t *testing.T) { shelltest.Confirm(t, commandCases) }
