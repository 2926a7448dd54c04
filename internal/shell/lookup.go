package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// meaning is one thing that a command name may stand for.
type meaning struct {
	kind string // as type -t prints it
	text string // the path of a file, or the value of an alias
}

// meanings returns what a name stands for, in order of precedence.
func (sh *Shell) meanings(name, path string, all, functions bool) (found []meaning) {
	if value, ok := sh.alias(name); ok && sh.opts[optExpandAliases] {
		found = append(found, meaning{"alias", value})
	}
	if syntax.IsKeyword(name) {
		found = append(found, meaning{kind: "keyword"})
	}
	if functions && sh.functions.value[name] != nil {
		found = append(found, meaning{kind: "function"})
	}
	if findBuiltin(name) != nil && !sh.disabled.value[name] {
		found = append(found, meaning{kind: "builtin"})
	}
	if len(found) > 0 && !all {
		return found[:1]
	}
	return append(found, sh.files(name, path, all)...)
}

func (sh *Shell) files(name, path string, all bool) (found []meaning) {
	if entry, ok := sh.hashed.value[name]; ok && !all {
		return []meaning{{"file", entry.path}}
	}
	if !all {
		if file, executable := sh.rt.find(sh.p, path, name); executable || file != "" && file != name {
			return []meaning{{"file", file}}
		}
		return nil
	}
	files, _ := sh.rt.search(sh.p, path, name, true, nil)
	for _, file := range files {
		found = append(found, meaning{"file", file})
	}
	return found
}

func (sh *Shell) describe(name string, m meaning, all bool) string {
	switch m.kind {
	case "alias":
		return name + " is aliased to `" + m.text + "'\n"
	case "function":
		return name + " is a function\n" + sh.functions.value[name].text(name)
	case "file":
		if _, ok := sh.hashed.value[name]; ok && !all {
			return name + " is hashed (" + m.text + ")\n"
		}
		return name + " is " + m.text + "\n"
	}
	if sh.opts[optPosix] && isSpecialBuiltin(name) {
		return name + " is a special shell builtin\n"
	}
	return name + " is a shell " + m.kind + "\n"
}

func builtinType(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "afptP")
	if !ok {
		return 2
	}
	pathOnly := f.has('p') || f.has('P')
	if f.last == 'p' || f.last == 'P' { // the later of -t and -p wins
		f.on &^= letterBit('t')
	}
	for _, name := range args {
		found := sh.meanings(name, sh.value(symPath), f.has('a'), !f.has('f'))
		if f.has('P') {
			found = sh.files(name, sh.value(symPath), f.has('a'))
		}
		if len(found) == 0 {
			if status = 1; !pathOnly && !f.has('t') {
				sh.failf("%s: not found", name)
			}
		}
		for _, m := range found {
			switch {
			case f.has('t'):
				status |= sh.print(m.kind + "\n")
			case !pathOnly:
				status |= sh.print(sh.describe(name, m, f.has('a')))
			case m.kind == "file":
				status |= sh.print(m.text + "\n")
			}
		}
	}
	return status
}

func builtinCommand(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "pvV")
	if !ok || len(args) == 0 {
		return 2 * statusOf(ok)
	}
	path := sh.value(symPath)
	if f.has('p') {
		path = "/bin:/usr/bin"
	}
	if !f.has('v') && !f.has('V') {
		b := findBuiltin(args[0])
		if b != nil || !f.has('p') {
			return sh.dispatchNested(b, args)
		}
		file, _ := sh.rt.find(sh.p, path, args[0])
		return sh.runProgram(launch{path: file, argv: args}, false)
	}
	status := 1
	for _, name := range args {
		found := sh.meanings(name, path, false, true)
		if len(found) == 0 {
			if f.has('V') {
				sh.failf("%s: not found", name)
			}
			continue
		}
		switch m := found[0]; {
		case f.has('V'):
			status = sh.print(sh.describe(name, m, false))
		case m.kind == "alias":
			status = sh.print("alias " + name + "=" + escape.PlainSingle(m.text) + "\n")
		case m.kind == "file":
			status = sh.print(m.text + "\n")
		default:
			status = sh.print(name + "\n")
		}
	}
	return status
}

// dispatchNested is dispatch for command and builtin, which can name each other without end.
func (sh *Shell) dispatchNested(b *builtin, argv []string) int {
	cost, shielded := sh.descend(0), sh.shielded
	sh.shielded = true
	status := sh.dispatch(b, argv, false)
	sh.shielded = shielded
	sh.p.Stack -= cost
	return status
}

func builtinBuiltin(sh *Shell, args []string) int {
	args, ok := sh.noFlags(args)
	if !ok || len(args) == 0 {
		return 2 * statusOf(ok)
	}
	b := findBuiltin(args[0])
	if b == nil || sh.disabled.value[b.name] {
		return sh.failf("%s: not a shell builtin", args[0])
	}
	return sh.dispatchNested(b, args)
}

func builtinEnable(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "adnpsf:")
	switch {
	case !ok:
		return 2
	case f.has('f') || f.has('d'):
		return sh.unsupported("loading builtins")
	}
	for _, name := range args {
		if b := findBuiltin(name); b == nil {
			status = sh.failf("%s: not a shell builtin", name)
		} else {
			editMap(sh, &sh.disabled)[b.name] = f.has('n')
		}
	}
	for _, b := range allBuiltins() {
		off := sh.disabled.value[b.name]
		if len(args) == 0 && (f.has('a') || off == f.has('n')) && (!f.has('s') || isSpecialBuiltin(b.name)) {
			sh.printf("enable %s%s\n", [...]string{"-n ", ""}[statusOf(off)], b.name)
		}
	}
	return status
}

func builtinHash(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "dlrtp:")
	switch {
	case !ok:
		return 2
	case !sh.opts[optHashAll]:
		return sh.failf("hashing disabled")
	case len(args) == 0 && (f.has('t') || f.has('d')):
		return sh.failf("-%c: option requires an argument", f.last)
	case f.has('r'):
		sh.hashed = cow[map[string]hashEntry]{}
	case len(args) == 0:
		return sh.listHashed(f.has('l'))
	}
	for _, name := range args {
		entry, known := sh.hashed.value[name]
		sh.heap.Alloc(mapEntryCost + len(name) + len(f.value('p')))
		switch {
		case f.has('p') && sh.unaryTest("-d", f.value('p')):
			status = sh.failf("%s: Is a directory", f.value('p'))
		case f.has('p'):
			editMap(sh, &sh.hashed)[name] = hashEntry{path: f.value('p')}
		case (f.has('t') || f.has('d')) && !known:
			status = sh.failf("%s: not found", name)
		case f.has('t') && f.has('l'):
			sh.printf("builtin hash -p %s %s\n", entry.path, name)
		case f.has('t') && len(args) > 1:
			sh.printf("%s\t%s\n", name, entry.path)
		case f.has('t'):
			sh.print(entry.path + "\n")
		case f.has('d'):
			delete(editMap(sh, &sh.hashed), name)
		case strings.Contains(name, "/") || findBuiltin(name) != nil || sh.functions.value[name] != nil:
		default:
			if path, executable := sh.rt.find(sh.p, sh.value(symPath), name); executable {
				editMap(sh, &sh.hashed)[name] = hashEntry{path: path}
			} else {
				status = sh.failf("%s: not found", name)
			}
		}
	}
	return status
}

func (sh *Shell) listHashed(reusable bool) int {
	if len(sh.hashed.value) == 0 && !reusable {
		return sh.print("hash: hash table empty\n")
	} else if !reusable {
		sh.print("hits\tcommand\n")
	}
	for _, name := range slices.Sorted(maps.Keys(sh.hashed.value)) {
		if entry := sh.hashed.value[name]; reusable {
			sh.printf("builtin hash -p %s %s\n", entry.path, name)
		} else {
			sh.printf("%4d\t%s\n", entry.hits, entry.path)
		}
	}
	return 0
}

func builtinHelp(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "dms")
	if !ok {
		return 2
	}
	if len(args) == 0 {
		sh.print("This is whelk, a sandboxed bash. 'help NAME' or 'NAME --help' says more.\n\nBuiltins:\n")
		for _, b := range allBuiltins() {
			sh.printf("  %-17s%s\n", b.name, b.summary)
		}
		sh.print("\nPrograms:\n")
		for _, name := range sh.rt.Tools.Names() {
			sh.printf("  %-17s%s\n", name, sh.rt.Tools.Tool(name).Summary)
		}
	}
	for _, name := range args {
		switch b, spec := findBuiltin(name), sh.rt.Tools.Tool(name); {
		case b != nil && f.has('s'):
			sh.printf("%s: %s\n", name, b.usageLine())
		case b != nil && f.has('d'):
			sh.printf("%s - %s\n", name, b.summary)
		case b != nil:
			b.help(sh)
		case spec != nil:
			sh.runProgram(launch{path: BinDir + "/" + name, argv: []string{name, "--help"}}, false)
		case syntax.IsKeyword(name):
			sh.printf("%s: a keyword of the bash language\n", name)
		default:
			status = sh.failf("no help topics match `%s'.  Try `help'.", name)
		}
	}
	return status
}
