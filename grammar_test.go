package whelk_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// grammar gives the alternatives of each rule, divided by ¦. A rule's name
// stands between ‹ and ›. The first alternative always leads to an end.
var grammar = map[string]string{
	"script": "‹line›\n‹line›\n‹line›\n‹line›¦‹setup›\n‹line›\n‹line›\n‹line›\n‹line›¦‹setup›; ‹setup›\n‹line›\n‹line›\n‹line›\n‹line›\n‹line›",
	"line":   "‹list›¦‹list›¦‹list›¦‹setup›¦‹document›¦‹function›() { ‹list›; }¦function ‹function› { local ‹assign›; ‹list›; } ‹redirect›",
	"setup": `‹assign›¦set ‹sign›‹option›¦shopt -s ‹shopt›¦trap ‹code› ‹signal›¦declare ‹attribute› ‹name›¦set -- ‹words›¦alias ‹function›=‹code›` +
		`¦a=(‹words›)¦declare -A m=([‹word›]=‹word›)¦declare -n r=‹reference›¦mkfifo p¦seq 9 >f¦mkdir -p d/e¦exec ‹redirect›`,
	"list": `‹simple›¦‹command›¦‹command›¦‹command›; ‹list›¦‹command› && ‹list›¦‹command› || ‹list›¦‹command› | ‹command›¦‹command› |& ‹command› | ‹command›` +
		`¦‹command› & ‹list›¦! ‹command›¦time ‹command›`,
	"command": `‹simple›¦‹simple›¦‹simple›¦‹simple› ‹redirect›¦‹assign› ‹simple›¦‹compound›¦‹compound›¦‹compound› ‹redirect›¦‹setup›`,
	"compound": `{ ‹list›; }¦( ‹list› )¦if ‹list›; then ‹list›; elif ‹list›; then :; else ‹list›; fi¦for ‹name› in ‹words›; do ‹list›; done` +
		`¦for ((i = 0; i < 3; i++, ‹math›)); do ‹list›; done¦while read ‹name›; do ‹list›; done¦until ‹list›; do ‹list›; break; done` +
		`¦case ‹word› in ‹pattern›) ‹list›;& ‹pattern›|‹word›) ‹list›;;& *) ‹list›;; esac¦[[ ‹condition› ]]¦(( ‹math› ))` +
		`¦select ‹name› in ‹words›; do ‹list›; done¦coproc ‹name› { ‹list›; }`,
	"document": "cat <<E\n‹word› ‹expansion›\nE¦‹simple› <<'E' | ‹simple›\n‹line›\nE¦bash <<-F\n\t‹line›\n\tF¦{ ‹list›; } <<E 3<<F\n$(‹document›\n)\nE\n‹text›\nF",
	"simple":   `echo ‹words›¦‹assign›¦‹assign›¦‹function› ‹words›¦‹builtin›¦‹builtin›¦‹builtin›¦‹builtin›¦‹tool›¦‹tool›¦‹any› ‹flag› ‹words›¦‹any› ‹words›`,
	"builtin": `printf ‹format› ‹words›¦printf -v ‹reference› ‹format› ‹word›¦read ‹flag› ‹word› ‹reference›¦read -t 0.001 ‹name›¦mapfile -t -c1 -C ‹code› ‹name›` +
		`¦eval ‹code›¦eval ‹words›¦. <(echo ‹code›) ‹word›¦declare ‹attribute› ‹assign›¦local ‹attribute› ‹assign›¦export ‹assign›¦readonly ‹name›` +
		`¦unset ‹reference›¦unset ‹flag› ‹name›¦export -f ‹function›¦declare -p¦declare -f¦local -¦shift ‹number›¦return ‹number›¦break ‹number›¦continue¦(exit ‹number›)` +
		`¦wait¦wait -n¦wait $!¦kill -‹signal› ‹process›¦jobs ‹flag›¦disown¦fg¦test ‹word› ‹binary› ‹word›¦[ ‹unary› ‹word› -a \( ‹words› \) ]¦let ‹word› "‹math›"` +
		`¦getopts ab:c ‹name› ‹flag› ‹words›¦cd ‹file›¦pushd ‹file›¦popd¦dirs ‹sign›‹number›¦command ‹simple›¦builtin ‹builtin›¦(exec ‹tool›)¦caller ‹number›¦compgen -W ‹word› ‹word›`,
	"tool": `cat ‹file›¦head -n ‹number›¦tail -n ‹number› ‹file›¦seq ‹number›¦yes ‹word› | head -c 99999¦sort ‹flag›¦grep ‹flag› ‹word› ‹file›¦sed s/‹word›/‹word›/g¦tr ‹word› ‹word›` +
		`¦awk -v v=‹word› '{ print v, $2 }'¦cut -c ‹number›-¦jq -R .¦xargs -P2 -n1 ‹any›¦find . -exec ‹any› {} \;¦tee ‹file›¦wc¦bash -c ‹code›¦env ‹simple›¦sleep 0.001` +
		`¦timeout 0.002 ‹tool›¦rm -r ‹file›¦mv ‹file› ‹file›¦cp -r ‹file› ‹file›¦ln -s ‹file› ‹file›¦ls -lR¦diff ‹file› ‹file›¦gzip | gunzip¦tar c . | tar t¦ps`,
	"any": `:¦.¦[¦alias¦bg¦caller¦cd¦command¦compgen¦complete¦declare¦dirs¦disown¦echo¦enable¦exec¦exit¦export¦getopts¦hash¦help¦history¦jobs¦kill¦let¦local¦mapfile¦popd` +
		`¦printf¦pushd¦pwd¦read¦readonly¦set¦shopt¦test¦trap¦type¦ulimit¦umask¦unalias¦unset¦wait¦bash¦cut¦date¦expr¦fold¦od¦paste¦seq¦stat¦touch¦uniq¦nosuch`,
	"assign":    `‹name›=‹word›¦‹name›+=‹word›¦‹name›[‹math›]=‹word›¦m[‹word›]+=‹word›¦‹name›=(‹words›)¦‹name›+=([‹number›]=‹word› ‹word›)`,
	"redirect":  `>‹file›¦>>‹file›¦<‹file›¦2>&1¦‹fd›>&‹fd›¦‹fd›<&‹fd›-¦‹fd›>&-¦‹fd›<>‹file›¦&>‹file›¦>|‹word›¦<<<‹word›¦{‹name›}>‹file›¦{‹name›}<&-¦< <(‹list›)¦> >(‹list›)`,
	"words":     `‹word›¦‹word› ‹word›¦‹word› ‹word› ‹words›`,
	"word":      `‹text›¦‹text›¦‹number›¦‹name›¦‹expansion›¦‹expansion›¦"‹expansion›"¦"‹text› ‹expansion›"¦‹word›‹word›¦{‹word›,‹word›}¦{‹number›..3}¦‹pattern›¦~¦~‹sign›¦''¦<(‹list›)`,
	"expansion": "$‹name›¦${‹parameter›}¦${#‹parameter›}¦${!‹parameter›}¦${!‹name›@}¦${‹parameter›‹operator›}¦${‹parameter›‹operator›}¦${!‹parameter›‹operator›}¦$( ‹list› )¦`‹simple›`¦$((‹math›))¦$[‹math›]¦$(<‹file›)",
	"operator": `:-‹word›¦=‹word›¦:+‹word›¦?‹word›¦#‹pattern›¦##‹word›¦%‹word›¦%%‹pattern›¦/‹pattern›/‹word›¦//‹word›/&‹word›¦/#‹word›¦/%/‹word›¦: ‹math›¦: ‹number›:‹math›` +
		`¦^^¦,‹pattern›¦@Q¦@E¦@P¦@A¦@K¦@a¦@u`,
	"parameter": `‹name›¦‹name›¦‹name›[@]¦‹name›[*]¦‹name›[‹math›]¦m[‹word›]¦@¦*¦1¦0¦#¦?¦!¦-¦_`,
	"reference": `‹name›¦‹name›¦'‹name›[‹math›]'¦"‹name›[‹expansion›]"¦'‹name›[@]'`,
	"math": `‹number›¦‹name›¦‹name›++¦--‹name›¦‹math›‹infix›‹math›¦‹math› ‹infix› ‹math›¦(‹math›)¦!‹math›¦‹math› ? ‹math› : ‹math›¦‹name›=‹math›¦‹name›[‹math›]¦‹name›[‹math›]*=‹math›` +
		`¦‹expansion›¦‹number›#z`,
	"condition": `‹word›¦‹unary› ‹word›¦‹word› ‹binary› ‹word›¦‹word› == ‹pattern›¦‹word› =~ (‹word›)*‹pattern›¦! ‹condition›¦( ‹condition› ) && ‹condition›¦‹condition› || ‹condition›`,
	"code":      `'echo ‹name›'¦'‹list›'¦'‹list›'¦‹function›¦‹word›`,
	"name": `x¦x¦x¦y¦y¦a¦a¦a¦m¦m¦r¦r¦i¦IFS¦PATH¦OPTIND¦RANDOM¦SECONDS¦LINENO¦PS4¦LC_ALL¦FUNCNAME¦BASH_REMATCH¦PIPESTATUS¦BASH_ALIASES¦BASH_CMDS¦DIRSTACK¦BASH_COMMAND¦BASH_ARGV` +
		`¦GLOBIGNORE¦COLUMNS¦TIMEFORMAT¦PWD¦REPLY`,
	"text":      "a¦b¦é¦世界¦\xff¦\xc3¦a\xe2\x82¦\x01¦\r¦\\ ¦\\\\¦$'\\n'¦$'\\x80\\0z'¦$'\\U110000'¦:¦=¦-¦--¦%1¦/¦..¦\\$x¦\\\\w",
	"number":    `1¦0¦2¦3¦-1¦-3¦08¦0x10¦64¦70¦2147483648¦9223372036854775807¦-9223372036854775808`,
	"pattern":   `*¦?¦a*¦[a-z]¦[!]¦[[:alpha:]]*¦**/*¦.*¦*/¦[¦*‹text›`,
	"format":    `%s¦'%d %q\n'¦'%*.*s'¦%b¦%c¦'%(%F)T'¦%5.2f¦%n¦‹word›`,
	"flag":      `-a¦-A¦-c¦-d¦-e¦-f¦-i¦-l¦-n¦-N¦-o¦-p¦-r¦-s¦-t¦-u¦-v¦-x¦--¦--help¦+x`,
	"attribute": `-a¦-A¦-i¦-n¦-l¦-u¦-x¦-g¦-r¦+n¦+i¦-gA¦-ai¦-I¦-t`,
	"option":    `e¦u¦x¦v¦f¦a¦k¦m¦C¦E¦T¦o pipefail¦o posix`,
	"shopt":     `extglob¦lastpipe¦nullglob¦failglob¦globstar¦expand_aliases¦extdebug¦nocasematch¦inherit_errexit¦localvar_inherit¦localvar_unset¦varredir_close`,
	"signal":    `USR1¦TERM¦INT¦PIPE¦CHLD¦KILL¦EXIT¦ERR¦DEBUG¦RETURN`,
	"infix":     `+¦-¦*¦/¦%¦**¦<<¦>>¦&¦&&¦||¦<¦==¦,`,
	"file":      `f¦f¦g¦d¦d/e¦p¦.¦/dev/null¦/dev/full¦/dev/stdin¦/dev/fd/‹fd›`,
	"unary":     `-n¦-z¦-f¦-v¦-R¦-t¦-o`,
	"binary":    `=¦!=¦-eq¦-lt¦-nt¦-ef`,
	"process":   `$!¦%1¦%%¦$BASHPID¦$$¦0`,
	"function":  `f¦g¦command_not_found_handle`,
	"fd":        `0¦1¦2¦3¦63¦1023`,
	"sign":      `-¦-¦+`,
}

// generate returns the script that a seed stands for. One in eight has a stretch cut out.
func generate(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var out strings.Builder
	var expand func(rule string, depth int)
	expand = func(rule string, depth int) {
		text, ok := grammar[rule]
		if !ok {
			panic("no rule named " + strconv.Quote(rule))
		}
		alternatives := strings.Split(text, "¦")
		if text = alternatives[0]; depth < 9 && out.Len() < 1500 || !strings.Contains(text, "‹") && depth < 14 {
			text = alternatives[random.IntN(len(alternatives))]
		}
		for text != "" {
			before, rest, found := strings.Cut(text, "‹")
			out.WriteString(before)
			if rule, text, _ = strings.Cut(rest, "›"); found {
				expand(rule, depth+1)
			}
		}
	}
	expand("script", random.IntN(4))
	script := out.String()
	if at := random.IntN(8 * len(script)); at < len(script) {
		script = script[:at] + script[min(at+1+random.IntN(9), len(script)):]
	}
	return script
}
