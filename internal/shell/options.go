package shell

import (
	"slices"
	"strings"
)

// option indexes optionTable: first those of set, then those of shopt.
type option uint8

// The options that the shell acts on. The rest concern only a terminal or
// other releases of bash, and are kept just to be listed.
const (
	optAllExport option = iota
	optBraceExpand
	optErrExit
	optErrTrace
	optFuncTrace
	optHashAll
	optKeyword
	optMonitor
	optNoClobber
	optNoExec
	optNoGlob
	optNoUnset
	optOneCmd
	optPhysical
	optPipeFail
	optPosix
	optVerbose
	optXTrace
	optEmacs
	optVi

	optCdableVars option = iota + 7
	optDotGlob
	optExecFail
	optExpandAliases
	optExtDebug
	optExtGlob
	optFailGlob
	optGlobSkipDots
	optGlobStar
	optInheritErrExit
	optLastPipe
	optLocalVarInherit
	optLocalVarUnset
	optNoCaseGlob
	optNoCaseMatch
	optNullGlob
	optPatsubReplacement
	optShiftVerbose
	optSourcePath
	optVarRedirClose
	optXPGEcho
	optAssocExpandOnce
	optCheckHash
	optExtQuote
	optLoginShell
	optPromptVars

	numOptions = 84
)

var optionTable = [numOptions]struct {
	name   string
	letter byte
	on     bool
}{
	{"allexport", 'a', false}, {"braceexpand", 'B', true}, {"errexit", 'e', false}, {"errtrace", 'E', false},
	{"functrace", 'T', false}, {"hashall", 'h', true}, {"keyword", 'k', false}, {"monitor", 'm', false},
	{"noclobber", 'C', false}, {"noexec", 'n', false}, {"noglob", 'f', false}, {"nounset", 'u', false},
	{"onecmd", 't', false}, {"physical", 'P', false}, {name: "pipefail"}, {name: "posix"},
	{"verbose", 'v', false}, {"xtrace", 'x', false}, {name: "emacs"}, {name: "vi"},
	{"histexpand", 'H', false}, {name: "history"}, {name: "ignoreeof"}, {name: "interactive-comments", on: true},
	{name: "nolog"}, {"notify", 'b', false}, {"privileged", 'p', false},

	{name: "cdable_vars"}, {name: "dotglob"}, {name: "execfail"}, {name: "expand_aliases"}, {name: "extdebug"},
	{name: "extglob"}, {name: "failglob"}, {name: "globskipdots", on: true}, {name: "globstar"},
	{name: "inherit_errexit"}, {name: "lastpipe"}, {name: "localvar_inherit"}, {name: "localvar_unset"},
	{name: "nocaseglob"}, {name: "nocasematch"}, {name: "nullglob"}, {name: "patsub_replacement", on: true},
	{name: "shift_verbose"}, {name: "sourcepath", on: true}, {name: "varredir_close"}, {name: "xpg_echo"},
	{name: "assoc_expand_once"}, {name: "checkhash"}, {name: "extquote", on: true}, {name: "login_shell"},
	{name: "promptvars", on: true}, {name: "autocd"}, {name: "cdspell"}, {name: "checkjobs"},
	{name: "checkwinsize", on: true}, {name: "cmdhist", on: true}, {name: "compat31"}, {name: "compat32"},
	{name: "compat40"}, {name: "compat41"}, {name: "compat42"}, {name: "compat43"}, {name: "compat44"},
	{name: "complete_fullquote", on: true}, {name: "direxpand"}, {name: "dirspell"},
	{name: "force_fignore", on: true}, {name: "globasciiranges", on: true}, {name: "gnu_errfmt"},
	{name: "histappend"}, {name: "histreedit"}, {name: "histverify"}, {name: "hostcomplete", on: true},
	{name: "huponexit"}, {name: "interactive_comments", on: true}, {name: "lithist"},
	{name: "mailwarn"}, {name: "no_empty_cmd_completion"}, {name: "noexpand_translation"},
	{name: "progcomp", on: true}, {name: "progcomp_alias"}, {name: "restricted_shell"},
}

type options [numOptions]bool

// optionGroup is a stretch of optionTable.
type optionGroup struct{ start, end option }

var (
	setOptions   = optionGroup{0, optCdableVars}
	shoptOptions = optionGroup{optCdableVars, numOptions}
)

func (opts *options) reset(group optionGroup) {
	for o := group.start; o < group.end; o++ {
		opts[o] = optionTable[o].on
	}
}

func (g optionGroup) sorted() []option {
	var all []option
	for o := g.start; o < g.end; o++ {
		all = append(all, o)
	}
	slices.SortFunc(all, func(a, b option) int { return strings.Compare(optionTable[a].name, optionTable[b].name) })
	return all
}

func findOption(group optionGroup, name string) (option, bool) {
	for o := group.start; o < group.end; o++ {
		if optionTable[o].name == name {
			return o, true
		}
	}
	return 0, false
}

func findLetter(letter byte) (option, bool) {
	for o := setOptions.start; o < setOptions.end; o++ {
		if optionTable[o].letter == letter {
			return o, true
		}
	}
	return 0, false
}

// enabled returns $SHELLOPTS or $BASHOPTS.
func (opts *options) enabled(group optionGroup) string {
	var names []string
	for _, o := range group.sorted() {
		if opts[o] {
			names = append(names, optionTable[o].name)
		}
	}
	return strings.Join(names, ":")
}

// flags returns $-.
func (sh *Shell) flags() string {
	var letters []byte
	for _, letter := range []byte("abefhikmnptuvxBCEHPT") {
		if o, ok := findLetter(letter); ok && sh.opts[o] || letter == 'i' && sh.origin.interactive {
			letters = append(letters, letter)
		}
	}
	if sh.origin.command {
		letters = append(letters, 'c')
	}
	if sh.origin.stdin {
		letters = append(letters, 's')
	}
	return string(letters)
}

func (sh *Shell) setOption(o option, on bool) {
	switch name := optionTable[o].name; {
	case o == optLoginShell || name == "restricted_shell":
		return
	case name == "ignoreeof":
		sh.mirror(sh.intern("IGNOREEOF"), "10", on)
	case o == optPosix && on != sh.opts[o]:
		sh.mirror(symPosixlyTrue, "y", on)
		sh.opts[optExpandAliases] = on || sh.origin.interactive
		sh.opts[optInheritErrExit] = on || sh.opts[optInheritErrExit]
	case o == optExtDebug:
		sh.opts[optErrTrace], sh.opts[optFuncTrace] = on, on
	case (o == optEmacs || o == optVi) && on:
		sh.opts[optEmacs], sh.opts[optVi] = false, false
	case on && strings.HasPrefix(name, "compat"):
		sh.p.Sys.NoteUnsupported("shopt " + name)
	}
	sh.opts[o] = on
}

// mirror sets or unsets the variable that goes with an option.
func (sh *Shell) mirror(sym *symbol, value string, on bool) {
	if !on {
		sh.unset(sym)
	} else if _, set := sh.get(sym); !set {
		sh.set(sym, value)
	}
}
