package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
)

func builtinAlias(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "p")
	if !ok {
		return 2
	}
	if len(args) == 0 || f.has('p') {
		args = append(slices.Sorted(maps.Keys(sh.aliases.value)), args...)
	}
	for _, arg := range args {
		name, value, assigns := strings.Cut(arg, "=")
		switch old, known := sh.alias(arg); {
		case assigns && strings.ContainsAny(name, " \t\n/$`'\"\\|&;()<>"):
			status = sh.failf("`%s': invalid alias name", name)
		case assigns && name != "":
			sh.heap.Alloc(mapEntryCost + len(arg))
			editMap(sh, &sh.aliases)[name] = value
		case known && sh.opts[optPosix] && !f.has('p'):
			sh.print(name + "=" + escape.PlainSingle(old) + "\n")
		case known && name[0] == '-':
			sh.print("alias -- " + name + "=" + escape.PlainSingle(old) + "\n")
		case known:
			sh.print("alias " + name + "=" + escape.PlainSingle(old) + "\n")
		default:
			status = sh.failf("%s: not found", arg)
		}
	}
	return status
}

func builtinUnalias(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "a")
	switch {
	case !ok:
		return 2
	case f.has('a'):
		sh.aliases = cow[map[string]string]{}
		return 0
	case len(args) == 0:
		return sh.usage()
	}
	for _, name := range args {
		if _, known := sh.alias(name); !known {
			status = sh.failf("%s: not found", name)
		}
		delete(editMap(sh, &sh.aliases), name)
	}
	return status
}
