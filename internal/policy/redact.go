package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
)

// Mask is what stands in place of a secret.
const Mask = "[REDACTED]"

// commonSecrets are the usual shapes of keys and passwords. The group is what goes.
var commonSecrets = []string{
	`\b(sk-[\w-]+)`,
	`\bBearer ([^\s"']+)`,
	`(?i)(?:password|secret|token|api[_-]?key)=([^\s&]+)`,
	`(?i)"\w*(?:password|secret|token|api_?key)"[ \t]*:[ \t]*"((?:[^"\\\n]|\\.)*)`,
	`://[^/\s:@]+:([^/\s@]+)@`,
}

var compiledCommonSecrets = sync.OnceValue(func() (list []*regexp.Regexp) {
	for _, pattern := range commonSecrets {
		list = append(list, regexp.MustCompile(pattern))
	}
	return list
})

// Redactor masks secrets in text. A nil Redactor changes nothing.
type Redactor struct {
	patterns  []*regexp.Regexp
	literals  [][]byte
	common    bool
	multiline bool // a pattern can match across lines
}

func newRedactor(patterns, literals []string, common bool) (*Redactor, error) {
	if len(patterns)+len(literals) == 0 && !common {
		return nil, nil
	}
	r := &Redactor{common: common}
	for _, pattern := range patterns {
		tree, err := syntax.Parse("(?m)"+pattern, syntax.Perl)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
		r.patterns, r.multiline = append(r.patterns, regexp.MustCompile("(?m)"+pattern)), r.multiline || matchesNewline(tree)
	}
	for _, literal := range literals {
		r.literals = append(r.literals, []byte(literal))
	}
	return r, nil
}

func matchesNewline(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass:
		for pair := range slices.Chunk(tree.Rune, 2) {
			if pair[0] <= '\n' && '\n' <= pair[1] {
				return true
			}
		}
	default:
	}
	return slices.ContainsFunc(tree.Sub, matchesNewline)
}

// span is a secret from start to end, within a match that begins at from.
type span struct{ from, start, end int }

// find returns the secrets in text, in order and merged where they overlap.
func (r *Redactor) find(text []byte) (spans []span) {
	for _, pattern := range r.patterns {
		for _, m := range pattern.FindAllIndex(text, -1) {
			spans = append(spans, span{m[0], m[0], m[1]})
		}
	}
	if r.common {
		for _, pattern := range compiledCommonSecrets() {
			for _, m := range pattern.FindAllSubmatchIndex(text, -1) {
				spans = append(spans, span{m[0], m[2], m[3]})
			}
		}
	}
	for _, literal := range r.literals {
		for at := 0; ; at += len(literal) {
			i := bytes.Index(text[at:], literal)
			if at += i; i < 0 {
				break
			}
			spans = append(spans, span{at, at, at + len(literal)})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].from, merged[last].end = min(merged[last].from, s.from), max(merged[last].end, s.end)
		} else if s.start < s.end {
			merged = append(merged, s)
		}
	}
	return merged
}

func mask(text []byte, spans []span) []byte {
	if len(spans) == 0 {
		return text
	}
	var out []byte
	done := 0
	for _, s := range spans {
		out, done = append(append(out, text[done:s.start]...), Mask...), s.end
	}
	return append(out, text[done:]...)
}

// String returns s with its secrets masked, and how many there were.
func (r *Redactor) String(s string) (string, int) {
	if r == nil {
		return s, 0
	}
	text := []byte(s)
	spans := r.find(text)
	return string(mask(text, spans)), len(spans)
}

// window is the longest secret that is sure to be found in a stream. A match
// that can end anywhere, as with \S+, may be of any length.
const window = 64 << 10

// Stream masks what is written to it, however that is cut into writes. It
// holds back a line until it ends or, if a pattern can span lines, the last
// 64 KiB. One goroutine uses it at a time.
type Stream struct {
	// Masked counts the secrets so far.
	Masked int

	redactor *Redactor
	w        io.Writer
	held     []byte
}

// Stream returns a writer that masks secrets on their way to w.
func (r *Redactor) Stream(w io.Writer) *Stream { return &Stream{redactor: r, w: w} }

func (s *Stream) Write(b []byte) (int, error) {
	for chunk := range slices.Chunk(b, window) {
		s.held = append(s.held, chunk...)
		var err error
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 && !s.redactor.multiline {
			end := len(s.held) - len(chunk) + i + 1
			err = s.release(end, s.redactor.find(s.held[:end]))
		} else if len(s.held) >= 3*window {
			err = s.releaseOldest()
		}
		if err != nil {
			return 0, err
		}
	}
	return len(b), nil
}

// releaseOldest lets go of all but the last window, without cutting a secret.
func (s *Stream) releaseOldest() error {
	end, spans := len(s.held)-window, s.redactor.find(s.held)
	if i := bytes.LastIndexByte(s.held[end-window:end], '\n'); i >= 0 { // keep ^ true
		end += i + 1 - window
	}
	for i, secret := range spans {
		if secret.end <= end {
			continue
		}
		if secret.end-secret.start > window { // its middle will be masked whatever follows
			s.held = slices.Delete(s.held, secret.start+window/2, secret.end-window/2)
		}
		return s.release(min(end, secret.from), spans[:i])
	}
	return s.release(end, spans)
}

func (s *Stream) release(end int, spans []span) (err error) {
	if len(spans) > 0 {
		end = max(end, spans[len(spans)-1].end)
	}
	if s.Masked += len(spans); end > 0 {
		_, err = s.w.Write(mask(s.held[:end], spans))
	}
	s.held = s.held[:copy(s.held, s.held[end:])]
	return err
}

// Flush ends the stream, and writes what was held back.
func (s *Stream) Flush() error { return s.release(len(s.held), s.redactor.find(s.held)) }
