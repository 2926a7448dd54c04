package shell

import (
	"slices"
	"strings"
	"sync"
)

type builtin struct {
	name, synopsis, summary string
	run                     func(sh *Shell, args []string) int
	takesAnything           bool // even --help is an operand
}

// builtinIndex breaks the cycle between the table and the code that it lists.
var builtinIndex struct {
	once   sync.Once
	table  []builtin
	byName map[string]*builtin
}

func findBuiltin(name string) *builtin {
	allBuiltins()
	return builtinIndex.byName[name]
}

// allBuiltins returns the builtins, sorted by name.
func allBuiltins() []builtin {
	builtinIndex.once.Do(func() {
		builtinIndex.table = builtinTable()
		builtinIndex.byName = make(map[string]*builtin, len(builtinIndex.table))
		for i, b := range builtinIndex.table {
			builtinIndex.byName[b.name] = &builtinIndex.table[i]
		}
	})
	return builtinIndex.table
}

func builtinTable() []builtin {
	const (
		declareSynopsis = "[-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]"
		mapfileSynopsis = "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]"
		completeFlags   = "[-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix]"
	)
	return []builtin{
		{".", "filename [arguments]", "Run a file's commands in this shell.", builtinSource, false},
		{":", "", "Do nothing.", builtinTrue, true},
		{"[", "arg... ]", "Evaluate a condition.", builtinBracket, true},
		{"alias", "[-p] [name[=value] ... ]", "Define or show aliases.", builtinAlias, false},
		{"bg", "[job_spec ...]", "Let a job go on in the background.", builtinForeground, false},
		{"bind", "[options]", "Set key bindings (needs bash's line editor).", builtinTerminalOnly, false},
		{"break", "[n]", "Leave loops.", builtinBreak, false},
		{"builtin", "[shell-builtin [arg ...]]", "Run a builtin, bypassing functions.", builtinBuiltin, false},
		{"caller", "[expr]", "Show where the current function was called.", builtinCaller, false},
		{"cd", "[-L|[-P [-e]] [-@]] [dir]", "Change the working directory.", builtinCd, false},
		{"command", "[-pVv] command [arg ...]", "Run or describe a command, bypassing functions.", builtinCommand, false},
		{"compgen", "[-abcdefgjksuv] " + completeFlags + " [word]", "List the names that complete a word.", builtinCompgen, false},
		{"complete", "[-abcdefgjksuv] [-pr] [-DEI] " + completeFlags + " [name ...]", "Record how to complete a command.", builtinComplete, false},
		{"compopt", "[-o|+o option] [-DEI] [name ...]", "Change completion options (needs bash's line editor).", builtinTerminalOnly, false},
		{"continue", "[n]", "Start a loop's next turn.", builtinBreak, false},
		{"declare", declareSynopsis, "Set or show variables and their attributes.", builtinDeclare, false},
		{"dirs", "[-clpv] [+N] [-N]", "Show the directory stack.", builtinDirs, false},
		{"disown", "[-h] [-ar] [jobspec ... | pid ...]", "Forget jobs.", builtinDisown, false},
		{"echo", "[-neE] [arg ...]", "Print the arguments.", builtinEcho, true},
		{"enable", "[-a] [-dnps] [-f filename] [name ...]", "Turn builtins on or off.", builtinEnable, false},
		{"eval", "[arg ...]", "Run the arguments as a script.", builtinEval, false},
		{"exec", "[-cl] [-a name] [command [argument ...]] [redirection ...]", "Replace the shell, or keep redirections.", builtinExec, false},
		{"exit", "[n]", "End the shell.", builtinExit, false},
		{"export", "[-fn] [name[=value] ...] or export -p", "Pass variables on to programs.", builtinExport, false},
		{"false", "", "Fail.", func(*Shell, []string) int { return 1 }, true},
		{"fc", "[options]", "Edit earlier commands (needs bash's history).", builtinTerminalOnly, false},
		{"fg", "[job_spec]", "Wait for a job in the foreground.", builtinForeground, false},
		{"getopts", "optstring name [arg ...]", "Read the next option.", builtinGetopts, false},
		{"hash", "[-lr] [-p pathname] [-dt] [name ...]", "Remember or show where programs are.", builtinHash, false},
		{"help", "[-dms] [pattern ...]", "List the commands, or describe some.", builtinHelp, false},
		{"history", "[-c] [n]", "Show the history, which in a script is empty.", builtinHistory, false},
		{"jobs", "[-lnprs] [jobspec ...]", "List the jobs.", builtinJobs, false},
		{"kill", "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]", "Signal virtual processes.", builtinKill, false},
		{"let", "arg [arg ...]", "Evaluate arithmetic.", builtinLet, false},
		{"local", "[option] name[=value] ...", "Make variables local to a function.", builtinDeclare, false},
		{"logout", "[n]", "End a login shell.", func(sh *Shell, _ []string) int { return sh.failf("not login shell: use `exit'") }, false},
		{"mapfile", mapfileSynopsis, "Read lines into an array.", builtinMapfile, false},
		{"popd", "[-n] [+N | -N]", "Take a directory off the stack.", builtinPopd, false},
		{"printf", "[-v var] format [arguments]", "Print formatted text.", builtinPrintf, false},
		{"pushd", "[-n] [+N | -N | dir]", "Put a directory on the stack.", builtinPushd, false},
		{"pwd", "[-LP]", "Print the working directory.", builtinPwd, false},
		{"read", "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]", "Read a line into variables.", builtinRead, false},
		{"readarray", mapfileSynopsis, "Read lines into an array.", builtinMapfile, false},
		{"readonly", "[-aAf] [name[=value] ...] or readonly -p", "Make variables unchangeable.", builtinExport, false},
		{"return", "[n]", "Leave a function or sourced file.", builtinReturn, false},
		{"set", "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]", "Set options and positional parameters.", builtinSet, false},
		{"shift", "[n]", "Drop positional parameters.", builtinShift, false},
		{"shopt", "[-pqsu] [-o] [optname ...]", "Set or show further options.", builtinShopt, false},
		{"source", "filename [arguments]", "Run a file's commands in this shell.", builtinSource, false},
		{"suspend", "[-f]", "Suspend the shell (needs a terminal).", builtinTerminalOnly, false},
		{"test", "[expr]", "Evaluate a condition.", builtinTest, true},
		{"times", "", "Show CPU times, which are always zero.", func(sh *Shell, _ []string) int { return sh.print("0m0.000s 0m0.000s\n0m0.000s 0m0.000s\n") }, false},
		{"trap", "[-lp] [[arg] signal_spec ...]", "Run code on signals and events.", builtinTrap, false},
		{"true", "", "Succeed.", builtinTrue, true},
		{"type", "[-afptP] name [name ...]", "Say what a name runs.", builtinType, false},
		{"typeset", declareSynopsis, "Set or show variables and their attributes.", builtinDeclare, false},
		{"ulimit", "[-SHabcdefiklmnpqrstuvxPRT] [limit]", "Show or record limits; the sandbox's budget is what binds.", builtinUlimit, false},
		{"umask", "[-p] [-S] [mode]", "Set or show the permissions that new files lack.", builtinUmask, false},
		{"unalias", "[-a] name [name ...]", "Remove aliases.", builtinUnalias, false},
		{"unset", "[-f] [-v] [-n] [name ...]", "Remove variables or functions.", builtinUnset, false},
		{"wait", "[-fn] [-p var] [id ...]", "Wait for jobs.", builtinWait, false},
	}
}

func isSpecialBuiltin(name string) bool {
	switch name {
	case ".", ":", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift",
		"source", "times", "trap", "unset":
		return true
	}
	return false
}

func builtinTrue(*Shell, []string) int { return 0 }

func builtinTerminalOnly(sh *Shell, _ []string) int { return sh.unsupported("this builtin") }

func builtinHistory(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "acnprswd:")
	if !ok {
		return 2
	} else if f.on&^letterBit('c') != 0 {
		return sh.unsupported("-" + string(f.last))
	}
	_, ok = sh.countArgument(args, 0)
	return statusOf(ok)
}

// unsupported reports a part of the running builtin that whelk lacks.
func (sh *Shell) unsupported(feature string) int {
	sh.p.Sys.NoteUnsupported(strings.TrimSuffix(sh.caller+" "+feature, " this builtin"))
	return sh.failf("%s is not supported in this sandbox", feature)
}

func (b *builtin) usageLine() string { return strings.TrimSpace(b.name + " " + b.synopsis) }

func (b *builtin) help(sh *Shell) int {
	sh.printf("%s: %s\n    %s\n", b.name, b.usageLine(), b.summary)
	return 2
}

// usage prints the running builtin's synopsis and returns the status of a usage error.
func (sh *Shell) usage() int {
	sh.misused = sh.caller != ""
	if b := findBuiltin(sh.caller); b != nil {
		sh.stderr(b.name + ": usage: " + b.usageLine() + "\n")
	}
	return 2
}

// flagSet is the options given to a builtin.
type flagSet struct {
	on, off uint64 // letters given with - and with +
	last    byte
	values  [4]flagValue
	more    []flagValue
}

type flagValue struct {
	letter byte
	text   string
}

func letterBit(letter byte) uint64 { return 1 << (letter & 63) }

func (f *flagSet) has(letter byte) bool { return f.on&letterBit(letter) != 0 }

// all returns the values given to a letter, in order.
func (f *flagSet) all(letter byte) (texts []string) {
	for _, v := range slices.Concat(f.values[:], f.more) {
		if v.letter == letter {
			texts = append(texts, v.text)
		}
	}
	return texts
}

// value returns the last value given to a letter.
func (f *flagSet) value(letter byte) (text string) {
	for _, values := range [...][]flagValue{f.values[:], f.more} {
		for _, v := range values {
			if v.letter == letter {
				text = v.text
			}
		}
	}
	return text
}

func (f *flagSet) add(v flagValue) {
	for i := range f.values {
		if f.values[i].letter == 0 {
			f.values[i] = v
			return
		}
	}
	f.more = append(f.more, v)
}

// parseFlags reads a builtin's options. spec is as for getopts, and starts
// with + if options may. On an error it prints the usage and reports false.
func (sh *Shell) parseFlags(args []string, spec string) (f flagSet, rest []string, ok bool) {
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+' && strings.HasPrefix(spec, "+")) {
		arg := args[0]
		if args = args[1:]; arg == "--" {
			break
		}
		for i := 1; i < len(arg); i++ {
			letter := arg[i]
			at := strings.IndexByte(spec, letter)
			if at < 0 || letter < '@' {
				sh.p.Sys.NoteUnsupported(sh.caller + " " + arg[:1] + arg[i:i+1])
				sh.failf("%c%s: invalid option", arg[0], arg[i:i+1])
				return f, nil, sh.usage() == 0
			}
			if f.last = letter; arg[0] == '+' {
				f.off |= letterBit(letter)
			} else {
				f.on |= letterBit(letter)
			}
			if !strings.HasPrefix(spec[at+1:], ":") {
				continue
			}
			value := arg[i+1:]
			if value == "" {
				if len(args) == 0 {
					sh.failf("-%c: option requires an argument", letter)
					return f, nil, sh.usage() == 0
				}
				value, args = args[0], args[1:]
			}
			f.add(flagValue{letter, value})
			break
		}
	}
	return f, args, true
}

// noFlags is parseFlags for a builtin that has none.
func (sh *Shell) noFlags(args []string) ([]string, bool) {
	_, args, ok := sh.parseFlags(args, "")
	return args, ok
}
