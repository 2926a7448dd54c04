package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

const completionFlags = "abcdefgjksuvo:A:G:W:F:C:X:P:S:"

func builtinCompgen(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, completionFlags)
	if !ok {
		return 2
	}
	if f.has('C') {
		return sh.unsupported("-C")
	}
	prefix := strings.Join(args[:min(len(args), 1)], "")
	actions := f.all('A')
	for i, action := range [...]string{"alias", "builtin", "command", "directory", "export", "file", "group", "job", "keyword", "service", "user", "variable"} {
		if f.has("abcdefgjksuv"[i]) {
			actions = append(actions, action)
		}
	}
	var names []string
	for _, action := range actions {
		more, ok := sh.completions(action, prefix)
		if !ok {
			sh.failf("%s: invalid action name", action)
			return 2
		}
		sh.alloc(stringsSize(more))
		names = append(names, more...)
	}
	names = append(names, sh.wordList(f.value('W'))...)
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
	if f.has('G') {
		names = append(names, sh.globNames(f.value('G'))...)
	}
	if function := sh.functions.value[f.value('F')]; function != nil {
		sh.call(function, []string{f.value('F'), "compgen", prefix, ""})
		names = append(names, sh.peek(sh.intern("COMPREPLY")).values()...)
	}
	if filter, keep := strings.CutPrefix(f.value('X'), "!"); f.has('X') {
		p := sh.compilePattern(filter, sh.matchFlags())
		names = slices.DeleteFunc(names, func(name string) bool { return p.Match(&sh.p.Account, name) != keep })
	}
	for _, name := range names {
		sh.print(f.value('P') + name + f.value('S') + "\n")
	}
	return statusOf(len(names) > 0 || f.on == 0)
}

// wordList splits and expands the argument of compgen -W.
func (sh *Shell) wordList(list string) []string {
	w, err := syntax.ParseWord(&sh.p.Account, list)
	if err != nil {
		return nil
	}
	base, noGlob := len(sh.args), sh.opts[optNoGlob]
	sh.opts[optNoGlob] = true
	defer func() { sh.opts[optNoGlob] = noGlob }()
	b := sh.newBuilder(nil)
	sh.compiler().word(w, noTilde).emit(sh, b, true)
	b.endField(false)
	defer sh.popArgs(base)
	return slices.Clone(sh.args[base:])
}

func (sh *Shell) globNames(glob string) []string {
	base := len(sh.args)
	sh.expandGlob(glob, pattern.Unquote(glob))
	defer sh.popArgs(base)
	return slices.DeleteFunc(slices.Clone(sh.args[base:]), func(name string) bool {
		_, err := sh.p.Lstat(name)
		return err != nil
	})
}

func (sh *Shell) completions(action, prefix string) (names []string, ok bool) {
	switch action {
	case "alias":
		return slices.Sorted(maps.Keys(sh.aliases.value)), true
	case "function":
		return slices.Sorted(maps.Keys(sh.functions.value)), true
	case "builtin", "enabled", "disabled", "helptopic":
		for _, b := range allBuiltins() {
			if action != "enabled" && action != "disabled" || sh.disabled.value[b.name] == (action == "disabled") {
				names = append(names, b.name)
			}
		}
	case "keyword":
		names = strings.Fields("if then else elif fi case esac for select while until do done in function time { } ! [[ ]] coproc")
	case "command":
		for _, kind := range []string{"alias", "keyword", "function", "enabled"} {
			more, _ := sh.completions(kind, prefix)
			names = append(names, more...)
		}
		for dir := range strings.SplitSeq(sh.value(symPath), ":") {
			entries, _ := sh.p.ReadDir(dir) // a directory that is missing has no commands
			for _, entry := range entries {
				sh.alloc(stringCost)
				names = append(names, entry.Name)
			}
		}
	case "variable", "export", "arrayvar":
		for _, name := range sh.namesWith(prefix) {
			if v := sh.peek(sh.intern(name)); action == "variable" || action == "export" && v.is(attrExport) || action == "arrayvar" && v.is(attrArray) {
				names = append(names, name)
			}
		}
	case "file", "directory":
		dir := prefix[:strings.LastIndexByte(prefix, '/')+1]
		entries, _ := sh.p.ReadDir(dir + ".") // nor does it have files
		for _, entry := range entries {
			if info, _ := sh.p.Stat(dir + entry.Name); action == "file" || info.IsDir() {
				names = append(names, dir+entry.Name)
			}
		}
	case "setopt":
		return optionNames(setOptions), true
	case "shopt":
		return optionNames(shoptOptions), true
	case "signal":
		for id := trapExit; id <= trapReturn; id++ {
			if !id.isSignal() || proc.Signal(id).Name() != "" {
				names = append(names, id.String())
			}
		}
	case "user", "group":
		return []string{"root", sh.p.Sys.User}, true
	default:
		return nil, slices.Contains([]string{"binding", "hostname", "job", "running", "service", "stopped"}, action)
	}
	return names, true
}

func optionNames(group optionGroup) (names []string) {
	for _, o := range group.sorted() {
		names = append(names, optionTable[o].name)
	}
	return names
}

// builtinComplete only keeps what it is told, so that completion scripts can be sourced.
func builtinComplete(sh *Shell, args []string) (status int) {
	f, names, ok := sh.parseFlags(args, completionFlags+"prDEI")
	if !ok {
		return 2
	}
	spec := sh.flatten(sh.each(listOperand(args[:len(args)-len(names)], false), func(arg string) string { return sh.quote(escape.IfNeeded, arg) }))
	prints := f.has('p') || f.on == 0
	if len(names) == 0 && (prints || f.has('r')) {
		names = slices.Sorted(maps.Keys(sh.specs.value))
	}
	for _, name := range names {
		switch old, known := sh.specs.value[name]; {
		case !known && (prints || f.has('r')):
			status = sh.failf("%s: no completion specification", name)
		case prints:
			sh.printf("complete %s %s\n", old, name)
		case f.has('r'):
			delete(editMap(sh, &sh.specs), name)
		default:
			sh.heap.Alloc(mapEntryCost + len(name) + len(spec))
			editMap(sh, &sh.specs)[name] = spec
		}
	}
	return status
}
