package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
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

func builtinGetopts(sh *Shell, args []string) int {
	args, ok := sh.noFlags(args)
	if !ok {
		return 2
	} else if len(args) < 2 {
		return sh.usage()
	}
	spec, name, words := args[0], args[1], args[2:]
	if len(words) == 0 {
		words = sh.params
	}
	index, _ := strconv.Atoi(sh.value(symOptInd)) // anything else starts afresh
	scan := optionScan{words: words, index: max(index, 1), char: sh.optionChar}
	result, argument, status := sh.nextOption(&scan, spec)
	sh.setNumber(symOptInd, int64(scan.index))
	if sh.optionChar = scan.char; argument != nil {
		sh.set(symOptArg, *argument)
	} else {
		sh.unset(symOptArg)
	}
	if !syntax.IsName(name) {
		return sh.failf("`%s': not a valid identifier", name)
	}
	if !sh.set(sh.intern(name), result) {
		return 2
	}
	return status
}

// optionScan is the position of getopts: a word, counted from 1, and a byte in it.
type optionScan struct {
	words       []string
	index, char int
}

func (sh *Shell) nextOption(s *optionScan, spec string) (result string, argument *string, status int) {
	if s.index > len(s.words) {
		s.index, s.char = len(s.words)+1, 0
		return "?", nil, 1
	}
	word := s.words[s.index-1]
	if s.char == 0 || s.char >= len(word) {
		if s.char = 0; word == "--" {
			s.index++
		}
		if len(word) < 2 || word[0] != '-' || word == "--" {
			return "?", nil, 1
		}
		s.char = 1
	}
	letter, rest := word[s.char:s.char+1], word[s.char+1:]
	_, after, known := strings.Cut(spec, letter)
	known = known && letter != ":"
	takesValue := known && strings.HasPrefix(after, ":")
	if s.char++; rest == "" || takesValue {
		s.index, s.char = s.index+1, 0
	}
	result, fault := "?", "illegal option"
	switch {
	case !known:
	case !takesValue:
		return letter, nil, 0
	case rest != "":
		return letter, &rest, 0
	case s.index <= len(s.words):
		s.index++
		return letter, &s.words[s.index-2], 0
	default:
		result, fault = ":", "option requires an argument"
	}
	if strings.HasPrefix(spec, ":") {
		return result, &letter, 0
	}
	if report, _ := sh.named("OPTERR"); report != "0" {
		sh.stderr(sh.name + ": " + fault + " -- " + letter + "\n")
	}
	return "?", nil, 0
}
