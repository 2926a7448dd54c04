package shell

import (
	"fmt"
	"slices"
)

func builtinSet(sh *Shell, args []string) int {
	if len(args) == 0 {
		return sh.printVariables()
	}
	args, ended, ok := sh.applyOptions(args, nil)
	if !ok {
		return sh.specialFailure(2)
	}
	if ended || len(args) > 0 {
		sh.heap.Alloc(stringsSize(args))
		sh.params = slices.Clone(args)
	}
	return 0
}

// applyOptions reads the options of set or, with extra, of the shell's own
// command line. It returns the other arguments, and whether "--" came before them.
func (sh *Shell) applyOptions(args []string, extra func(letter byte) bool) (rest []string, ended, ok bool) {
	defer sh.updateWatch()
	before := sh.opts
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		arg, on := args[0], args[0][0] == '-'
		if args = args[1:]; arg == "-" && extra == nil {
			sh.opts[optXTrace], sh.opts[optVerbose] = false, false
		}
		if arg == "-" || arg == "--" {
			return args, arg == "--", true
		}
		for _, letter := range []byte(arg[1:]) {
			o, known := findLetter(letter)
			group := setOptions
			if letter == 'O' && extra != nil {
				letter, group = 'o', shoptOptions
			}
			switch {
			case known:
			case letter == 'o' && (len(args) == 0 || args[0] == "" || args[0][0] == '-' || args[0][0] == '+'):
				sh.printOptions(group.sorted(), !on)
				continue
			case letter == 'o':
				if o, known = findOption(group, args[0]); !known {
					sh.failf("%s: invalid option name", args[0])
					return nil, false, false
				}
				args = args[1:]
			case extra != nil && extra(letter):
				continue
			default:
				sh.opts = before // bash checks the letters first
				sh.failf("%c%c: invalid option", arg[0], letter)
				return nil, false, sh.usage() == 0
			}
			sh.setOption(o, on)
		}
	}
	return args, false, true
}

// printOptions lists options, as commands that restore them if reusable. It
// returns 1 if any is off.
func (sh *Shell) printOptions(list []option, reusable bool) (status int) {
	var out []byte
	for _, o := range list {
		name, off := optionTable[o].name, statusOf(sh.opts[o])
		switch status |= off; {
		case !reusable:
			out = fmt.Appendf(out, "%-15s\t%s\n", name, [...]string{"on", "off"}[off])
		case o < setOptions.end:
			out = fmt.Appendf(out, "set %co %s\n", "-+"[off], name)
		default:
			out = fmt.Appendf(out, "shopt -%c %s\n", "su"[off], name)
		}
	}
	return status | sh.write(out)
}

func builtinShopt(sh *Shell, args []string) (status int) {
	f, args, ok := sh.parseFlags(args, "opqsu")
	if !ok {
		return 2
	}
	if f.has('s') && f.has('u') {
		return sh.failf("cannot set and unset shell options simultaneously")
	}
	group, kind, changes := shoptOptions, "shell option", f.has('s') || f.has('u')
	if f.has('o') {
		group, kind = setOptions, "option"
	}
	if len(args) == 0 && !f.has('q') {
		sh.printOptions(slices.DeleteFunc(group.sorted(), func(o option) bool { return changes && sh.opts[o] != f.has('s') }), f.has('p'))
	}
	for _, name := range args {
		switch o, known := findOption(group, name); {
		case !known:
			status = sh.failf("%s: invalid %s name", name, kind)
		case changes:
			sh.setOption(o, f.has('s'))
			sh.updateWatch()
		case f.has('q'):
			status |= statusOf(sh.opts[o])
		default:
			status |= sh.printOptions([]option{o}, f.has('p'))
		}
	}
	return status
}
