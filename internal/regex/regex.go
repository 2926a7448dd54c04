// Package regex is the regular-expression engine of every tool and the shell.
//
// Start with [Compile]. A [Regexp] serves one goroutine. Its methods charge
// the account for their memory, and unwind through it on a breach or with
// [ErrBacktrack].
//
// A search first skips by the literals that a match must hold. An automaton,
// built as the text needs it, then finds where the match ends, and a reversed
// one where it starts. A backtracker finds the groups within that span. All
// that takes linear time. Only back-references, look-around and their like are
// left to the backtracker alone, under a limit.
//
// Among POSIX matches of the same span, the groups are those of the first
// alternative and the longest repetition that fit, as in glibc.
package regex

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

var (
	// ErrBacktrack is what a search unwinds with when a pattern with
	// back-references or look-around takes too many steps.
	ErrBacktrack = errors.New("regular expression exceeded the backtracking limit")
	// ErrTerminator rejects a Rust pattern that names the end of a line under Lines.
	ErrTerminator = errors.New("the line terminator is not allowed in a regex")
)

// compiled is one of three: a program, a set of lines, or else a literal.
type compiled struct {
	tree     *tree
	program  *program
	anchored bool // to the start of the text
	lines    *lineSet
	literal  finder
}

// Regexp is a compiled pattern.
type Regexp struct {
	memory memory
	compiled

	// The rest is built as searches need it.
	searched          int // bytes, counted only until everything is built
	alphabet          *alphabet
	forward, backward *dfa
	begin, inner      *skipper
	backtracker       backtracker
	sifter            sifter
	width             int // in characters, of every match; zero if it varies
}

// Compile reads a pattern. The text of an error is the real library's, such as
// "Unmatched ( or \(", for the caller to put its own prefix on.
func Compile(a *budget.Account, pattern string, o Options) (*Regexp, error) {
	return CompileAny(a, []string{pattern}, o)
}

// CompileAny is [Compile] for a match of any of the patterns, of which there
// may be none or many thousands. Their groups are numbered in turn.
func CompileAny(a *budget.Account, patterns []string, o Options) (*Regexp, error) {
	re := &Regexp{memory: memory{account: a}}
	re.memory.charge(int(unsafe.Sizeof(*re)))
	if len(patterns) == 1 && !o.SmartCase && isPlain(patterns[0], &o) && findable(patterns[0], o.IgnoreCase, &o) {
		re.memory.charge(len(patterns[0]))
		re.literal = newFinder(&re.memory, strings.Clone(patterns[0]), o.IgnoreCase)
		return re, nil
	}
	if re.lines = newLineSet(&re.memory, patterns, &o); re.lines != nil {
		return re, nil
	}
	if err := re.compile(patterns, o); err != nil {
		re.Release()
		return nil, err
	}
	return re, nil
}

func (re *Regexp) compile(patterns []string, o Options) (err error) {
	defer catchRejection(&err)
	t := parse(&re.memory, patterns, o)
	if root := t.root; root.kind == literalNode && findable(root.text, root.fold, &t.Options) {
		re.literal = newFinder(&re.memory, root.text, root.fold)
		return nil
	}
	anchor, anchored := t.root.anchor()
	re.tree, re.program, re.anchored = t, compileTree(&re.memory, t, false), anchored && anchor == beginText
	re.reset()
	return nil
}

// findable reports whether matching a literal is no more than finding its bytes.
func findable(text string, fold bool, o *Options) bool {
	switch {
	case o.Whole || o.Word || o.NotEmpty && text == "" || o.Lines && strings.IndexByte(text, o.terminator()) >= 0:
		return false
	case fold:
		return o.Bytes || isASCII(text)
	}
	return o.Bytes || utf8.ValidString(text)
}

// reset forgets what searches have built.
func (re *Regexp) reset() {
	*re = Regexp{memory: re.memory, compiled: re.compiled}
	re.literal.memory = &re.memory
	re.backtracker = backtracker{tree: re.tree, program: re.program, memory: &re.memory}
}

// Match reports whether b holds a match.
func (re *Regexp) Match(b []byte) bool { return re.Locate(b, 0) >= 0 }

// Locate returns some position from the start to the end of the first line,
// under Lines, that has a match at or after from; or -1. It is cheaper than
// [Regexp.Find].
func (re *Regexp) Locate(b []byte, from int) int {
	_, end := re.search(b, from, needAny)
	return end
}

// Find returns the leftmost match that starts at or after from, or -1, -1.
// The text before from is context for ^, \b and look-behind. After an empty
// match, the caller moves on by one character.
func (re *Regexp) Find(b []byte, from int) (start, end int) { return re.search(b, from, needSpan) }

// Submatch is [Regexp.Find] with groups. It returns dst[:0] extended by the
// start and end of the match and then of each group, -1 for a group that took
// no part, or nil if there is no match.
func (re *Regexp) Submatch(b []byte, from int, dst []int) []int {
	groups, n := re.NumGroups(), needSpan
	if groups > 0 {
		n = needGroups
	}
	start, end := re.search(b, from, n)
	if end < 0 {
		return nil
	}
	if dst = append(dst[:0], start, end); groups > 0 {
		dst = append(dst, re.backtracker.registers[2:2+2*groups]...)
	}
	return dst
}

// NumGroups counts the capturing groups, without the match itself.
func (re *Regexp) NumGroups() int {
	if re.tree == nil {
		return 0
	}
	return len(re.tree.groups)
}

// GroupNames returns NumGroups+1 names, indexed by group number; an unnamed
// group and the match itself have "".
func (re *Regexp) GroupNames() []string {
	names := make([]string, re.NumGroups()+1)
	for i := range names[1:] {
		names[i+1] = re.tree.groups[i].text
	}
	return names
}

// SeesLines reports whether the pattern can match a newline or an end of the
// text, and so may find something else in a text than in each of its lines.
func (re *Regexp) SeesLines() bool {
	if re.program == nil {
		return strings.Contains(re.literal.text, "\n")
	}
	t := re.tree
	return t.uses(beginText) || t.uses(endText) || t.uses(endLastLine) || slices.ContainsFunc(re.program.insts, func(in inst) bool {
		return in.op == opChar && in.arg == '\n' || (in.op == opSet || in.op == opStar) && t.sets[in.arg].has('\n')
	})
}

// Warnings returns what GNU grep would warn of in the pattern.
func (re *Regexp) Warnings() []string {
	if re.tree == nil {
		return nil
	}
	return re.tree.warnings
}

// Size returns the bytes that the Regexp holds, which grow as it is used.
func (re *Regexp) Size() int { return re.memory.held }

// Clone returns a Regexp for another goroutine, on the same account.
func (re *Regexp) Clone() *Regexp {
	clone := &Regexp{memory: memory{account: re.memory.account}, compiled: re.compiled}
	clone.memory.charge(int(unsafe.Sizeof(*re)))
	clone.reset()
	return clone
}

// Release gives back what the Regexp holds charged. Closing the account does
// that too, so only code that compiles without bound needs it.
func (re *Regexp) Release() {
	re.memory.release(re.memory.held)
	re.reset()
}

// Bytes views s as bytes without copying, to search it. Never write to them.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
