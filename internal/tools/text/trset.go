package text

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// set is an operand of tr.
type set []part

// part is some bytes, or one byte many times.
type part struct {
	kind  partKind
	bytes string
	times int64
}

type partKind uint8

const (
	plainPart partKind = iota
	classPart
	equivalencePart
	fillPart
)

const (
	upperCase   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerCase   = "abcdefghijklmnopqrstuvwxyz"
	digitBytes  = "0123456789"
	longestPart = math.MaxInt64 >> 24 // sums of lengths cannot overflow, and no input could tell
)

func (p part) isCase() bool {
	return p.kind == classPart && (p.bytes == upperCase || p.bytes == lowerCase)
}

func (p part) length() int64 { return int64(len(p.bytes)) * p.times }

func byteRange(first, last byte) string {
	members := make([]byte, int(last-first)+1)
	for i := range members {
		members[i] = first + byte(i)
	}
	return tool.String(members)
}

func classBytes(name string) string {
	switch name {
	case "alnum":
		return digitBytes + upperCase + lowerCase
	case "alpha":
		return upperCase + lowerCase
	case "blank":
		return "\t "
	case "cntrl":
		return byteRange(0, 0x1F) + "\x7F"
	case "digit":
		return digitBytes
	case "graph":
		return byteRange('!', '~')
	case "lower":
		return lowerCase
	case "print":
		return byteRange(' ', '~')
	case "punct":
		return "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	case "space":
		return "\t\n\v\f\r "
	case "upper":
		return upperCase
	case "xdigit":
		return digitBytes + "ABCDEFabcdef"
	}
	return ""
}

// unescapeSet returns the bytes of an operand, and the same with each escaped
// one blanked, in which to look for syntax.
func unescapeSet(c *tool.Call, text string) (values, syntax string) {
	if !strings.Contains(text, `\`) {
		return text, text
	}
	var plain, blanked []byte
	for i := 0; i < len(text); i++ {
		b, shown := text[i], text[i]
		if b == '\\' && i+1 == len(text) {
			c.Warnf("warning: an unescaped backslash at end of string is not portable")
		} else if b == '\\' {
			i++
			b, shown = text[i], ' '
			if named := strings.IndexByte("abfnrtv", b); named >= 0 {
				b = "\a\b\f\n\r\t\v"[named]
			} else if b-'0' < 8 {
				b -= '0'
				for digits := 1; digits < 3 && i+1 < len(text) && text[i+1]-'0' < 8; digits++ {
					if b >= 0x20 {
						c.Warnf("warning: the ambiguous octal escape \\%s is being\n\tinterpreted as the 2-byte sequence \\0%s, %c", text[i-1:i+2], text[i-1:i+1], text[i+1])
						break
					}
					i++
					b = b<<3 | (text[i] - '0')
				}
			}
		}
		plain, blanked = append(plain, b), append(blanked, shown)
	}
	return tool.String(plain), tool.String(blanked)
}

func parseSet(c *tool.Call, text string) (set, error) {
	values, syntax := unescapeSet(c, text)
	var s set
	for values != "" {
		c.Check()
		p, size, err := parseBracket(c, values, syntax)
		switch {
		case err != nil:
			return nil, err
		case size > 0:
		case len(syntax) < 3 || syntax[1] != '-':
			p, size = part{bytes: values[:1], times: 1}, 1
		case values[2] < values[0]:
			return nil, fmt.Errorf("range-endpoints of '%s-%s' are in reverse collating sequence order", showByte(values[0]), showByte(values[2]))
		default:
			p, size = part{bytes: byteRange(values[0], values[2]), times: 1}, 3
		}
		c.Must(len(p.bytes))
		s, values, syntax = budget.Append(&c.Account, s, p), values[size:], syntax[size:]
	}
	return s, nil
}

func showByte(b byte) string {
	if isPrint(b) {
		return string(rune(b))
	}
	return fmt.Sprintf(`\%03o`, b)
}

// parseBracket reads [:class:], [=c=] or [c*n] and returns its size, or 0 if there is none.
func parseBracket(c *tool.Call, values, syntax string) (p part, size int, err error) {
	if len(syntax) < 3 || syntax[0] != '[' {
		return p, 0, nil
	}
	if mark := syntax[1:2]; mark == ":" || mark == "=" {
		_, afterCount := leadingDigits(syntax[3:])
		looksRepeated := syntax[2] == '*' && strings.HasPrefix(afterCount, "]")
		if length := strings.Index(syntax[2:], mark+"]"); length >= 0 {
			switch name := values[2 : 2+length]; {
			case name == "" && mark == ":":
				return p, 0, errors.New("missing character class name '[::]'")
			case name == "":
				return p, 0, errors.New("missing equivalence class character '[==]'")
			case mark == ":" && classBytes(name) != "":
				return part{classPart, classBytes(name), 1}, length + 4, nil
			case mark == "=" && length == 1:
				return part{equivalencePart, name, 1}, length + 4, nil
			case looksRepeated:
			case mark == ":":
				return p, 0, fmt.Errorf("invalid character class %s", c.QuoteValue(name))
			default:
				return p, 0, fmt.Errorf("%s: equivalence class operand must be a single character", name)
			}
		}
	}
	if syntax[2] != '*' {
		return p, 0, nil
	}
	length := strings.IndexByte(syntax[3:], ']')
	if length < 0 || syntax[3:3+length] != values[3:3+length] {
		return p, 0, nil
	}
	count, base := syntax[3:3+length], 10
	if strings.HasPrefix(count, "0") {
		base = 8
	}
	times, err := strconv.ParseUint(count, base, 64)
	if err != nil && count != "" {
		return p, 0, fmt.Errorf("invalid repeat count %s in [c*n] construct", c.QuoteValue(count))
	}
	if p = (part{bytes: values[1:2], times: int64(min(times, longestPart))}); times == 0 {
		p.kind = fillPart
	}
	return p, length + 4, nil
}

func (s set) count(kind partKind) (n int) {
	for _, p := range s {
		if p.kind == kind {
			n++
		}
	}
	return n
}

func (s set) length() (n int64) {
	for _, p := range s {
		n += p.length()
	}
	return n
}

func (s set) members() (members byteSet) {
	for _, p := range s {
		for i := 0; i < len(p.bytes) && p.times > 0; i++ {
			members[p.bytes[i]] = 1
		}
	}
	return members
}

func (s set) complement() set {
	others := make([]byte, 0, 256)
	for b, member := range s.members() {
		if member == 0 {
			others = append(others, byte(b))
		}
	}
	return set{{bytes: tool.String(others), times: 1}}
}

// cursor walks the bytes of a set.
type cursor struct {
	set    set
	offset int64 // in the first part
}

func (k *cursor) more() bool {
	for len(k.set) > 0 && k.offset >= k.set[0].length() {
		k.set, k.offset = k.set[1:], 0
	}
	return len(k.set) > 0
}

func (k *cursor) current() byte {
	if p := &k.set[0]; p.times == 1 {
		return p.bytes[k.offset]
	}
	return k.set[0].bytes[0]
}

// run returns how often the current byte is known to come in a row.
func (k *cursor) run() int64 {
	if times := k.set[0].times; times > 1 {
		return times - k.offset
	}
	return 1
}

func (k *cursor) startsCase() bool { return k.offset == 0 && k.set[0].isCase() }
