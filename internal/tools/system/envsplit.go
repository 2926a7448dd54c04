package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// expandSplitStrings replaces each -S of env with its words, which may be
// flags, and may also end the flags.
func expandSplitStrings(c *tool.Call, args []string) ([]string, error) {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i][0] == '-' && args[i] != "--"; i++ {
		before, letter, value, attached := valueFlag(args[i])
		end := i + 1
		if letter != 0 && !attached {
			if end == len(args) {
				break
			}
			value, end = args[end], end+1
		}
		if letter != 'S' {
			i = end - 1
			continue
		}
		words, err := splitString(c, value)
		if err != nil {
			return nil, err
		}
		c.Must(argumentCost * (len(args) + len(words) + 1))
		args = slices.Concat(args[:i], before, words, args[end:])
		i--
	}
	return args, nil
}

// valueFlag finds the flag in arg that takes a value, and the flags before it.
func valueFlag(arg string) (before []string, letter byte, value string, attached bool) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		long, value, attached = strings.Cut(long, "=")
		for i, name := range [...]string{"unset", "chdir", "split-string"} {
			if strings.HasPrefix(name, long) {
				letter = "uCS"[i]
			}
		}
		return nil, letter, value, attached
	}
	i := strings.IndexAny(arg, "uCS")
	if i < 0 {
		return nil, 0, "", false
	}
	if i > 1 {
		before = []string{arg[:i]}
	}
	return before, arg[i], arg[i+1:], i+1 < len(arg)
}

type splitter struct {
	*tool.Call
	words  []string
	word   []byte
	inWord bool
	quote  byte
}

func (s *splitter) add(text string) {
	s.word, s.inWord = budget.Append(&s.Account, s.word, tool.Bytes(text)...), true
}

func (s *splitter) endWord() {
	if s.inWord {
		s.words = budget.Append(&s.Account, s.words, tool.String(s.word))
	}
	s.word, s.inWord = nil, false
}

func splitString(c *tool.Call, text string) (words []string, err error) {
	s := splitter{Call: c}
	for text != "" && err == nil {
		c.Check()
		switch b, rest := text[0], text[1:]; {
		case (b == '\'' || b == '"') && (s.quote == 0 || s.quote == b):
			s.quote, s.inWord, text = s.quote^b, true, rest
		case s.quote == 0 && strings.IndexByte(" \t\n\v\f\r", b) >= 0:
			s.endWord()
			text = rest
		case b == '#' && !s.inWord:
			text = ""
		case b == '\\' && (s.quote != '\'' || strings.HasPrefix(rest, `\`) || strings.HasPrefix(rest, "'")):
			text, err = s.escape(rest)
		case b == '$' && s.quote != '\'':
			text, err = s.variable(text)
		default:
			s.add(text[:1])
			text = rest
		}
	}
	if s.endWord(); err == nil && s.quote != 0 {
		err = errors.New("no terminating quote in -S string")
	}
	return s.words, err
}

func (s *splitter) escape(text string) (rest string, err error) {
	if text == "" {
		return "", errors.New("invalid backslash at end of string in -S")
	}
	switch i := strings.IndexByte(`"#$'\_fnrtv`, text[0]); {
	case text[0] == '_' && s.quote == 0:
		s.endWord()
	case i >= 0:
		s.add("\"#$'\\ \f\n\r\t\v"[i : i+1])
	case text[0] != 'c':
		return "", fmt.Errorf(`invalid sequence '\%s' in -S`, text[:1])
	case s.quote != 0:
		return "", errors.New(`'\c' must not appear in double-quoted -S string`)
	default:
		return "", nil
	}
	return text[1:], nil
}

func (s *splitter) variable(text string) (rest string, err error) {
	name, rest, closed := strings.Cut(strings.TrimPrefix(text, "${"), "}")
	if !closed || name == "" || name[0]-'0' < 10 || strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|' ' < 'a' || r|' ' > 'z')
	}) {
		return "", fmt.Errorf("only ${VARNAME} expansion is supported, error at: %s", text)
	}
	if value, ok := s.Env.Lookup(name); ok {
		s.add(value)
	}
	return rest, nil
}
