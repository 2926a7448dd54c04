package shell

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/vfs"
)

// changeDir moves to dir and updates PWD and OLDPWD. Unless physical, ..
// undoes the last name instead of leaving the directory that a link led to.
func (sh *Shell) changeDir(dir string, physical bool) error {
	const maxPath = 4096
	if len(dir) > maxPath {
		return vfs.ENAMETOOLONG
	}
	logical := dir
	if !strings.HasPrefix(dir, "/") {
		logical = strings.TrimSuffix(sh.pwd, "/") + "/" + dir
	}
	// Each name before a .. must be a directory.
	for i, rest := 0, logical+"/"; !physical && strings.Contains(rest[i:], "/../"); i += len("/..") {
		sh.p.Check()
		i += strings.Index(rest[i:], "/../")
		if before := path.Clean(rest[:i+1]); before != sh.pwd {
			info, err := sh.p.Stat(before)
			physical = err != nil || !info.IsDir()
		}
	}
	clean := path.Clean(logical)
	if strings.HasPrefix(logical, "//") && !strings.HasPrefix(logical, "///") {
		clean = "/" + clean
	}
	if physical || sh.p.Chdir(clean) != nil {
		if err := sh.p.Chdir(dir); err != nil {
			return err
		}
		clean = sh.p.Dir
	}
	if old, ok := sh.get(symPWD); ok {
		sh.set(symOldPWD, old)
	} else {
		sh.unset(symOldPWD)
	}
	sh.pwd = clean
	sh.set(symPWD, clean)
	return nil
}

func builtinCd(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "LPe")
	if !ok {
		return 2
	}
	physical := f.last == 'P' || f.last != 'L' && (f.has('P') || sh.opts[optPhysical])
	dir, announce := "", false
	switch {
	case len(args) > 1:
		return sh.failf("too many arguments")
	case len(args) == 0:
		if dir, ok = sh.get(symHome); !ok {
			return sh.failf("HOME not set")
		}
	case args[0] == "-":
		if dir, announce = sh.get(symOldPWD); !announce {
			return sh.failf("OLDPWD not set")
		}
	default:
		dir, announce = sh.searchCDPath(args[0])
	}
	if dir == "" {
		return 0
	}
	if err := sh.changeDir(dir, physical); err != nil {
		return sh.failf("%s: %v", dir, err)
	}
	if announce && args[0] == "-" {
		return sh.print(dir + "\n")
	} else if announce {
		return sh.print(sh.pwd + "\n")
	}
	return statusOf(!sh.peek(symPWD).is(attrReadonly))
}

// searchCDPath returns the directory that cd means, and whether it is a surprise worth printing.
func (sh *Shell) searchCDPath(dir string) (string, bool) {
	first, _, _ := strings.Cut(dir, "/")
	if list, _ := sh.named("CDPATH"); list != "" && first != "" && first != "." && first != ".." {
		for candidate := range candidates(list, dir) {
			sh.p.Check()
			if info, err := sh.p.Stat(candidate); err == nil && info.IsDir() {
				return candidate, candidate != "./"+dir || strings.Contains(":"+list+":", ":.:")
			}
		}
	}
	if value, ok := sh.named(dir); ok && sh.opts[optCdableVars] {
		if _, err := sh.p.Stat(dir); err != nil {
			return value, true
		}
	}
	return dir, false
}

func builtinPwd(sh *Shell, args []string) int {
	f, _, ok := sh.parseFlags(args, "LP")
	if !ok {
		return 2
	}
	if f.last == 'P' || f.last == 0 && sh.opts[optPhysical] {
		if _, err := sh.p.Stat(sh.p.Dir); err != nil {
			sh.stderr("pwd: error retrieving current directory: getcwd: cannot access parent directories: " + err.Error() + "\n")
			return 1
		}
		return sh.print(sh.p.Dir + "\n")
	}
	return sh.print(sh.pwd + "\n")
}

// stackIndex reads +N or -N, or N alone, as a place in DIRSTACK.
func (sh *Shell) stackIndex(arg string) (int, bool) {
	n, err := strconv.Atoi(arg)
	if strings.HasPrefix(arg, "-") {
		n += len(sh.dirs)
	}
	return n, err == nil && n >= 0 && n <= len(sh.dirs)
}

// stackArgs reads the arguments of dirs, pushd or popd. index is -1 without +N or -N.
func (sh *Shell) stackArgs(args []string, letters string) (flags string, index int, rest []string, status int) {
	index = -1
	for ; len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+'); args = args[1:] {
		arg, ok := args[0], true
		switch {
		case arg == "--":
			return flags, index, args[1:], 0
		case len(arg) == 2 && arg[0] == '-' && strings.Contains(letters, arg[1:]):
			flags += arg[1:]
		case !isDigits(arg[1:]):
			sh.failf("%s: invalid number", arg)
			return "", 0, nil, sh.usage()
		default:
			index, ok = sh.stackIndex(arg)
		}
		if !ok && len(sh.dirs) == 0 {
			return "", 0, nil, sh.failf("directory stack empty")
		} else if !ok {
			return "", 0, nil, sh.failf("%s: directory stack index out of range", arg)
		}
	}
	return flags, index, args, 0
}

func (sh *Shell) abbreviate(dir string) string {
	home := sh.value(symHome)
	if rest, ok := strings.CutPrefix(dir, home); ok && len(home) > 1 && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return dir
}

func builtinDirs(sh *Shell, args []string) int {
	flags, index, args, status := sh.stackArgs(args, "clpv")
	switch {
	case status != 0:
		return status
	case len(args) > 0:
		sh.failf("%s: invalid option", args[0])
		return sh.usage()
	case strings.Contains(flags, "c"):
		sh.dirs = nil
		return 0
	}
	var shown []string
	for i, dir := range sh.dynamicList("DIRSTACK") {
		if !strings.Contains(flags, "l") {
			dir = sh.abbreviate(dir)
		}
		if strings.Contains(flags, "v") {
			dir = fmt.Sprintf("%2d  %s", i, dir)
		}
		if index < 0 || index == i {
			shown = append(shown, dir)
		}
	}
	sh.alloc(2 * stringsSize(shown))
	if strings.ContainsAny(flags, "pv") {
		return sh.print(strings.Join(shown, "\n") + "\n")
	}
	return sh.print(strings.Join(shown, " ") + "\n")
}

// setStack makes stack the new DIRSTACK, moving to its top unless stay is set.
func (sh *Shell) setStack(stack []string, stay bool) int {
	if !stay {
		dir, _ := sh.searchCDPath(stack[0])
		if err := sh.changeDir(dir, sh.opts[optPhysical]); err != nil {
			return sh.failf("%s: %v", dir, err)
		}
	}
	sh.heap.Alloc(stringsSize(stack))
	sh.dirs = stack[1:]
	return builtinDirs(sh, nil)
}

func builtinPushd(sh *Shell, args []string) int {
	flags, index, args, status := sh.stackArgs(args, "n")
	stack, stay := sh.dynamicList("DIRSTACK"), flags != ""
	switch {
	case status != 0:
		return status
	case len(args) > 1:
		return sh.failf("too many arguments")
	case stay && len(args) == 0:
		sh.dirs = slices.Concat(stack[max(index, 0):], stack[:max(index, 0)])[1:]
		return 0
	case index >= 0:
		return sh.setStack(slices.Concat(stack[index:], stack[:index]), stay)
	case len(args) == 1 && args[0] == "-":
		return sh.setStack(slices.Insert(stack, 0, sh.value(symOldPWD)), stay)
	case len(args) == 1:
		return sh.setStack(slices.Insert(stack, statusOf(!stay), args[0]), stay)
	case len(stack) < 2:
		return sh.failf("no other directory")
	}
	stack[0], stack[1] = stack[1], stack[0]
	return sh.setStack(stack, stay)
}

func builtinPopd(sh *Shell, args []string) int {
	flags, index, args, status := sh.stackArgs(args, "n")
	switch {
	case status != 0:
		return status
	case len(args) > 0:
		sh.failf("%s: invalid argument", args[0])
		return sh.usage()
	case len(sh.dirs) == 0:
		return sh.failf("directory stack empty")
	}
	index = max(index, min(len(flags), 1))
	return sh.setStack(slices.Delete(sh.dynamicList("DIRSTACK"), index, index+1), index > 0)
}
