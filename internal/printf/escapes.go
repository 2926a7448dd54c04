package printf

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
)

// appendDecoded is %b.
func (j *job) appendDecoded(spec Spec, text string) {
	j.reserve(max(spec.Width, len(text)))
	// A message must not flush a field that is yet to be cut and padded.
	start, flush := len(j.out), j.Flush
	j.Flush = nil
	for !j.done {
		j.Process.Check()
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			j.out = append(j.out, text...)
			break
		}
		j.out = append(j.out, text[:i]...)
		text = j.escape(text[i:], escape.PrintfB)
	}
	if j.Flush = flush; uint(spec.Precision) < uint(len(j.out)-start) {
		j.out = j.out[:start+spec.Precision]
	}
	j.out = spec.justify(j.out, start, start, false)
}

// escape decodes the escape that s starts with, and returns the rest.
func (j *job) escape(s string, dialect escape.Dialect) string {
	if j.Coreutils && len(s) > 1 {
		if size := j.coreutilsEscape(s); size > 0 {
			return s[size:]
		}
	}
	var size int
	j.out, size, j.done = escape.DecodeOne(j.out, s, dialect, j.UTF8)
	if size == 1 && len(s) > 1 {
		switch s[1] {
		case 'x':
			j.warn(`missing hex digit for \x`)
		case 'u', 'U':
			j.warn("missing unicode digit for " + s[:2])
		}
	}
	return s[size:]
}

// coreutilsEscape handles an escape that differs from bash's and returns its
// size, or else returns 0.
func (j *job) coreutilsEscape(s string) int {
	switch letter := s[1]; letter {
	case 'c':
		j.done = true
	case '"':
		j.out = append(j.out, '"')
	case 'E', '\'', '?', '%':
		j.out = append(j.out, s[:2]...)
	case 'x', 'u', 'U':
		digits := [...]int{1, 4, 8}[strings.IndexByte("xuU", letter)]
		code, err := strconv.ParseUint(s[2:min(len(s), 2+digits)], 16, 32)
		switch {
		case err != nil || len(s) < 2+digits:
			j.abort("missing hexadecimal number in escape")
		case letter != 'x' && (code < 0xa0 && code != '$' && code != '@' && code != '`' || code >= 0xd800 && code <= 0xdfff):
			j.abort(fmt.Sprintf(`invalid universal character name \%c%0*x`, letter, digits, code))
		default:
			return 0
		}
	default:
		return 0
	}
	return 2
}
