package shell_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var expansionCases = []shelltest.Case{
	{Name: "quoting", Script: `printf '<%s>' 'a b' "c $'d'" e\ f $'g\th' "" "\$\x"; echo`,
		Stdout: "<a b><c $'d'><e f><g\th><><$\\x>\n"},
	{Name: "splitting at blanks and hard separators", Script: "IFS=' :'; v=' a: b::c '; printf '<%s>' $v; echo",
		Stdout: "<a><b><><c>\n"},
	{Name: "multi-byte separator", Script: `IFS=é; v=aébèc; printf '<%s>' $v; set -- x y; echo "$*"`,
		Stdout: "<a><bèc>xéy\n"},
	{Name: "empty \"$@\" makes no field", Script: `set --; printf '<%s>' 1 "$@" "$@"'' "x$@" "$@$nil"; echo`,
		Stdout: "<1><><x>\n"},
	{Name: "\"$@\" joins its neighbours", Script: `set -- a 'b c' d e; printf '<%s>' "[$@]" [$*]; echo`,
		Stdout: "<[a><b c><d><e]><[a><b><c><d><e]>\n"},
	{Name: "defaults", Script: `e=; printf '<%s>' "${u-a}" "${e-b}" "${e:-c}" ${u:-d e} "${u:-'f'}" "${e+g}" "${e:+h}" "${u:=i}" $u; echo`,
		Stdout: "<a><><c><d><e><'f'><g><><i><i>\n"},
	{Name: "empty array under set -u", Script: `set -u; a=(); printf '<%s>' x "${a[@]}" ${a[@]+"${a[@]}"}; echo`,
		Stdout: "<x>\n"},
	{Name: "unbound variable", Script: "set -u; echo $nope; echo no",
		Stderr: "bash: line 1: nope: unbound variable\n", Status: 127},
	{Name: "required parameter", Script: "(: ${u:?is needed}); echo $?",
		Stdout: "1\n", Stderr: "bash: line 1: u: is needed\n"},
	{Name: "trimming", Script: `p=/a/b.tar.gz; echo ${p##*/} ${p#*.} ${p%.*} ${p%%.*} "${p#"/*"}"`,
		Stdout: "b.tar.gz tar.gz /a/b.tar /a/b /a/b.tar.gz\n"},
	{Name: "replacing", Script: `v=banana; echo ${v/an/-} ${v//a/[&]} ${v/#b/\&} ${v/%a} "${v//[bn]}" ${v/#/x}`,
		Stdout: "b-ana b[a]n[a]n[a] &anana banan aaa xbanana\n"},
	{Name: "substrings count characters", Script: "v=żółwik; echo ${#v} ${v:1:3} ${v: -2} ${v:2:-1}; LC_ALL=C; echo ${#v}",
		Stdout: "6 ółw ik łwi\n9\n"},
	{Name: "negative length past the start", Script: "v=abc; echo ${v:1:-5}\necho next",
		Stdout: "next\n", Stderr: "bash: line 1: -5: substring expression < 0\n"},
	{Name: "case changes", Script: "v='élan vital'; echo ${v^} ${v^^} ${v^^[al]} ${v@U}; declare -l w=ABC; echo $w",
		Stdout: "Élan vital ÉLAN VITAL éLAn vitAL ÉLAN VITAL\nabc\n"},
	{Name: "indirection", Script: `a=(x y); r='a[1]'; n=r; set -- p q; echo ${!r} ${!n} ${!#} "${!a[@]}"; pre1= pre2=; echo ${!pre*}`,
		Stdout: "y a[1] q 0 1\npre1 pre2\n"},
	{Name: "transformations", Script: `v="it's"; a=(1 '2 3'); declare -i n=4; echo ${v@Q} "${a[@]@A}" ${n@a} "${a[@]@K}"; e='a\tb'; echo "${e@E}"`,
		Stdout: "'it'\\''s' declare -a a=([0]=\"1\" [1]=\"2 3\") i 0 \"1\" 1 \"2 3\"\na\tb\n"},
	{Name: "braces", Script: `echo {a,b}{1..2} {05..10..5} {c..a} x{,y} {a} "{b,c}"; v=1; echo {$v,2}-`,
		Stdout: "a1 a2 b1 b2 05 10 c b a x xy {a} {b,c}\n1- 2-\n"},
	{Name: "tilde", Script: `HOME=/h; echo ~ ~/x "~" x~ a=~; v=~:~/b; echo $v`,
		Stdout: "/h /h/x ~ x~ a=/h\n/h:/h/b\n"},
	{Name: "globs", Script: `touch a.c b.c .h 'c*'; echo *.c .* [!a].c c\* "c"* none*; shopt -s nullglob dotglob; echo none* *`,
		Stdout: "a.c b.c .h b.c c* c* none*\n.h a.c b.c c*\n"},
	{Name: "globstar", Script: "mkdir -p a/b; touch a/x a/b/x; ln -s a l; shopt -s globstar; echo ** : **/x : a/**/",
		Stdout: "a a/b a/b/x a/x l : a/b/x a/x : a/ a/b/\n"},
	{Name: "extended globs", Script: "shopt -s extglob; touch a1 a22 b\necho a+([0-9]) !(a*); v=aab; echo ${v##+(a)}",
		Stdout: "a1 a22 b\nb\n"},
	{Name: "failglob", Script: "shopt -s failglob; echo none*\necho $?",
		Stdout: "1\n", Stderr: "bash: line 1: no match: none*\n"},
	{Name: "command substitution", Script: "echo \"$(printf 'a\\n\\n')b\" `echo \\`echo c\\``; echo x >f; echo $(<f); v=$(exit 3); echo $?",
		Stdout: "ab c\nx\n3\n"},
	{Name: "NUL in a substitution", Script: `v=$(printf 'a\0b'); echo $v`,
		Stdout: "ab\n", Stderr: "bash: line 1: warning: command substitution: ignored null byte in input\n"},
	{Name: "bad substitution drops only its line", Script: "echo ${a b}; echo same\necho next",
		Stdout: "next\n", Stderr: "bash: line 1: ${a b}: bad substitution\n"},
	{Name: "data is not code", Script: "v='$(echo no); `echo no`'; IFS=';'; echo $v; touch '$(echo no)'; for f in *; do echo \"$f\"; done",
		Stdout: "$(echo no)  `echo no`\n$(echo no)\n"},
	{Name: "appending keeps earlier copies", Script: `s=$(printf %5000s); t=$s; s+=a; u=$s; s="${s}b"; (s+=c); s+=d; echo ${#t} ${u: -1} ${s: -3}`,
		Stdout: "5000 a abd\n"},
}

func TestExpansion(t *testing.T)       { shelltest.Run(t, expansionCases) }
func TestExpansionInBash(t *testing.T) { shelltest.Confirm(t, expansionCases) }
