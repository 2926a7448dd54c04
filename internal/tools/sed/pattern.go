package sed

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
)

type patternFlags struct{ ignoreCase, multiline bool }

// pattern is a regular expression of the script.
type pattern struct {
	*regex.Regexp
	// byRecord is the M flag under -z, where NUL and not newline parts lines.
	byRecord bool
}

// compile returns nil for the empty pattern.
func (p *parser) compile(source string, flags patternFlags) *pattern {
	if source == "" {
		if flags != (patternFlags{}) {
			p.fail("cannot specify modifiers on empty regexp")
		}
		return nil
	}
	options := regex.Options{Syntax: regex.Basic, IgnoreCase: flags.ignoreCase, Bytes: !p.utf8, Sed: true}
	options.Multiline = flags.multiline && p.delimiter == '\n'
	if p.extended {
		options.Syntax = regex.Extended
	}
	re, err := regex.Compile(&p.c.Account, p.unescape(source, true), options)
	if err != nil {
		p.c.Check()
		if strings.HasPrefix(err.Error(), "character class syntax") {
			budget.Unwind(p.c.Fatalf(statusIO, "%v", err))
		}
		p.fail("%v", err)
	}
	return &pattern{re, flags.multiline && !options.Multiline}
}

// use returns the pattern to match with, and remembers it for an empty one.
func (e *editor) use(re *pattern) *pattern {
	if re != nil {
		e.lastPattern = re
	} else if e.lastPattern == nil {
		budget.Unwind(fmt.Errorf("%s: no previous regular expression", e.scriptEnd))
	}
	return e.lastPattern
}

func (re *pattern) match(text []byte) bool {
	if re.byRecord {
		return re.find(text, 0, false, nil) != nil
	}
	return re.Match(text)
}

// find returns the offsets of the first match from there on, or nil.
func (re *pattern) find(text []byte, from int, groups bool, dst []int) []int {
	if !re.byRecord {
		return re.findIn(text, from, groups, dst)
	}
	for start := bytes.LastIndexByte(text[:from], 0) + 1; start <= len(text); from = start {
		record, _, _ := bytes.Cut(text[start:], []byte{0})
		if match := re.findIn(record, from-start, groups, dst); match != nil {
			for i, offset := range match {
				if offset >= 0 {
					match[i] += start
				}
			}
			return match
		}
		start += len(record) + 1
	}
	return nil
}

func (re *pattern) findIn(text []byte, from int, groups bool, dst []int) []int {
	if groups {
		return re.Submatch(text, from, dst[:0])
	}
	if start, end := re.Find(text, from); start >= 0 {
		return append(dst[:0], start, end)
	}
	return nil
}
