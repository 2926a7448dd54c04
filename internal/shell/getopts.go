package shell

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/syntax"
)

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
