// Package globset matches paths against globs in the manner of .gitignore.
package globset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Verdict is what a set of rules says of a file.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota
	Excludes
	Includes
)

// rule is a line of an ignore file, or one expansion of its braces.
type rule struct {
	// parts has a pattern for each name of the path, and nil for **.
	parts                            []*pattern.Pattern
	anchored, negated, directoryOnly bool
}

// Set is globs in the manner of .gitignore, where the last match decides.
type Set struct {
	rules []rule
	// Anchored is whether some rule looks at the whole path, not only at the name.
	Anchored    bool
	hasPositive bool
	charged     int
}

// maxExpansions bounds the product of the braces in one glob.
const maxExpansions = 4096

// AddLines adds the lines of an ignore file, whose text is charged already, and tells of each that is faulty.
func (s *Set) AddLines(c *tool.Call, text string, foldCase bool, faulty func(number int, err error)) {
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if err := s.Add(c, line, foldCase); err != nil {
			faulty(number, err)
		}
	}
	s.charged += len(text)
}

// Release gives back the memory of a set that is no longer needed.
func (s *Set) Release(c *tool.Call) { c.Release(s.charged) }

// Add adds a rule. A comment or a blank line adds nothing.
func (s *Set) Add(c *tool.Call, line string, foldCase bool) error {
	glob := line
	if !strings.HasSuffix(glob, `\ `) {
		glob = strings.TrimRight(glob, " \t\r")
	}
	if glob == "" || glob[0] == '#' {
		return nil
	}
	var r rule
	glob, r.negated = strings.CutPrefix(glob, "!")
	glob, r.directoryOnly = strings.CutSuffix(glob, "/")
	r.anchored = strings.Contains(glob, "/")
	if glob = strings.TrimPrefix(glob, "/"); strings.HasSuffix(glob, "/**") {
		glob += "/*" // what is inside, but not the directory itself
	}
	globs, err := s.expandBraces(c, glob)
	if err != nil {
		return fmt.Errorf("error parsing glob '%s': %w", line, err)
	}
	var flags pattern.Flags
	if foldCase {
		flags = pattern.FoldCase
	}
	for _, glob := range globs {
		r.parts = nil
		for part := range strings.SplitSeq(glob, "/") {
			if s.charge(c, 64*(len(part)+4)); part == "**" && r.anchored {
				r.parts = append(r.parts, nil)
			} else {
				r.parts = append(r.parts, pattern.Compile(part, flags))
			}
		}
		s.rules = append(s.rules, r)
	}
	s.Anchored, s.hasPositive = s.Anchored || r.anchored, s.hasPositive || !r.negated
	return nil
}

func (s *Set) charge(c *tool.Call, n int) {
	c.Check()
	c.Must(n)
	s.charged += n
}

// expandBraces multiplies out {a,b}, and checks the rest of the syntax on the way.
func (s *Set) expandBraces(c *tool.Call, glob string) ([]string, error) {
	globs, choices, inBraces, start := []string{""}, []string(nil), false, 0
	extend := func(tails ...string) {
		var product []string
		for _, head := range globs {
			for _, tail := range tails {
				s.charge(c, len(head)+len(tail))
				product = append(product, head+tail)
			}
		}
		globs = product
	}
	for i := 0; i < len(glob); i++ {
		switch char := glob[i]; {
		case char == '\\':
			if i++; i == len(glob) {
				return nil, errors.New(`dangling '\'`)
			}
		case char == '[':
			first := len(glob) - len(strings.TrimLeft(glob[i+1:], "!^"))
			end := strings.IndexByte(glob[min(first+1, len(glob)):], ']')
			if end < 0 {
				return nil, errors.New("unclosed character class; missing ']'")
			}
			i = first + 1 + end
		case char == '{' && inBraces:
			return nil, errors.New("nested alternate groups are not allowed")
		case char == '{':
			extend(glob[start:i])
			choices, inBraces, start = nil, true, i+1
		case inBraces && (char == ',' || char == '}'):
			if choices, start = append(choices, glob[start:i]), i+1; len(globs)*len(choices) > maxExpansions {
				return nil, errors.New("too many alternatives")
			}
			if inBraces = char == ','; !inBraces {
				extend(choices...)
			}
		}
	}
	if inBraces {
		return nil, errors.New("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")
	}
	extend(glob[start:])
	return globs, nil
}

// last returns the last rule that matches a path, whose last name is name.
func (s *Set) last(c *tool.Call, path, name string, isDir bool) *rule {
	for i := range slices.Backward(s.rules) {
		r := &s.rules[i]
		if (isDir || !r.directoryOnly) && (r.anchored && r.matchPath(c, path) || !r.anchored && r.parts[0].Match(&c.Account, name)) {
			return r
		}
	}
	return nil
}

// matchPath matches name by name. Only the latest ** ever needs to take more.
func (r *rule) matchPath(c *tool.Call, path string) bool {
	i, retry, retryPath := 0, -1, ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case i < len(r.parts) && r.parts[i] == nil:
			i++
			retry, retryPath = i, rest
		case i < len(r.parts) && r.parts[i].Match(&c.Account, name):
			i, path = i+1, rest
		case retry < 0:
			return false
		default:
			c.Check()
			i, path = retry, retryPath
			_, retryPath, _ = strings.Cut(path, "/")
		}
	}
	return i == len(r.parts)
}

// Ignore reads the rules as an ignore file does.
func (s *Set) Ignore(c *tool.Call, path, name string, isDir bool) Verdict {
	switch r := s.last(c, path, name, isDir); {
	case r == nil:
		return Undecided
	case r.negated:
		return Includes
	}
	return Excludes
}

// Override reads them as -g does: the other way round, and if some glob asks
// for files, then no others are wanted.
func (s *Set) Override(c *tool.Call, path, name string, isDir bool) Verdict {
	switch r := s.last(c, path, name, isDir); {
	case r != nil && !r.negated:
		return Includes
	case r != nil || s.hasPositive && !isDir:
		return Excludes
	}
	return Undecided
}
