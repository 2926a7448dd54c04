package tool

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxArgument is the longest argument on Linux. Messages show no more of a
// value, since escaping a huge one would be slow and uncharged.
const maxArgument = 128 << 10

// Quote quotes a file name for a message, as in "cannot open 'x'".
// It is gnulib's shell-escape-always style.
func Quote(name string) string {
	name = name[:min(len(name), maxArgument)]
	printable := utf8.ValidString(name) && strings.IndexFunc(name, isUnprintable) < 0
	if printable && strings.Contains(name, "'") && !strings.ContainsAny(name, "\"$`\\!&()*;<=>?[^|") {
		return `"` + name + `"`
	}
	var out strings.Builder
	out.WriteByte('\'')
	escaping := false
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case r == '\'':
			out.WriteString(`'\''`)
			escaping = false
		case isUnprintable(r) || r == utf8.RuneError && size == 1:
			if !escaping {
				out.WriteString(`'$'`)
			}
			escaping = true
			writeEscapes(&out, name[:size])
		default:
			if escaping {
				out.WriteString(`''`)
			}
			escaping = false
			out.WriteString(name[:size])
		}
		name = name[size:]
	}
	return out.String() + "'"
}

// QuoteIfNeeded quotes a file name only if a shell would need it, as in
// "x: No such file or directory".
func QuoteIfNeeded(name string) string {
	name = name[:min(len(name), maxArgument)]
	if name == "" || name[0] == '#' || name[0] == '~' || name == "{" || name == "}" ||
		strings.ContainsAny(name, " !\"$&'()*:;<=>?[\\^`|") ||
		!utf8.ValidString(name) || strings.IndexFunc(name, isUnprintable) >= 0 {
		return Quote(name)
	}
	return name
}

// QuoteValue quotes what is not a file name, as in "invalid number: ‘x’".
// The marks depend on the locale.
func (c *Call) QuoteValue(value string) string {
	value = value[:min(len(value), maxArgument)]
	var out strings.Builder
	for value != "" {
		r, size := utf8.DecodeRuneInString(value)
		if r == '\\' || isUnprintable(r) || r == utf8.RuneError && size == 1 {
			writeEscapes(&out, value[:size])
		} else {
			out.WriteString(value[:size])
		}
		value = value[size:]
	}
	if c.UTF8() {
		return "‘" + out.String() + "’"
	}
	return "'" + strings.ReplaceAll(out.String(), "'", `\'`) + "'"
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) }

func writeEscapes(out *strings.Builder, raw string) {
	for _, b := range []byte(raw) {
		if i := strings.IndexByte("\a\b\t\n\v\f\r\\", b); i >= 0 {
			out.Write([]byte{'\\', `abtnvfr\`[i]})
		} else {
			fmt.Fprintf(out, `\%03o`, b)
		}
	}
}
