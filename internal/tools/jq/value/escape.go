package value

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
)

// plainLength returns how many bytes at the start of s are printable ASCII
// other than a quote or a backslash. It looks at eight at a time.
func plainLength(s string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	b, i := tool.Bytes(s), 0
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		// A byte's high bit is set if it is special. A carry only disturbs later bytes.
		if found := (w | (w + ones) | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(b) && b[i]-' ' < 0x7F-' ' && b[i] != '"' && b[i] != '\\' {
		i++
	}
	return i
}

// unescape returns the string that stands between a pair of quotes, or what is wrong with it.
func (h *Heap) unescape(s string) (_ Value, fault string) {
	b := h.Builder(len(s))
	for {
		n := plainLength(s)
		for n < len(s) && s[n] >= 0x7F {
			n += 1 + plainLength(s[n+1:])
		}
		b.Add(s[:n])
		switch s = s[n:]; {
		case s == "" && utf8.ValidString(b.Text()):
			return b.Value(), ""
		case s == "":
			return h.String(b.Text()), ""
		case s[0] != '\\':
			return Value{}, "Invalid string: control characters from U+0000 through U+001F must be escaped"
		case s[1] == 'u':
			var r rune
			if r, s, fault = unescapeCodePoint(s); fault != "" {
				return Value{}, fault
			}
			b.Add(string(r))
		default:
			i := strings.IndexByte(`"\/bfnrt`, s[1])
			if i < 0 {
				return Value{}, "Invalid escape"
			}
			b.AddByte("\"\\/\b\f\n\r\t"[i])
			s = s[2:]
		}
	}
}

func unescapeCodePoint(s string) (r rune, rest, fault string) {
	if len(s) < 6 {
		return 0, "", `Invalid \uXXXX escape`
	}
	high, err := strconv.ParseUint(s[2:6], 16, 16)
	if err != nil {
		return 0, "", `Invalid characters in \uXXXX escape`
	}
	if high < 0xD800 || high > 0xDBFF {
		return rune(high), s[6:], ""
	}
	if len(s) >= 12 && s[6:8] == `\u` {
		low, _ := strconv.ParseUint(s[8:12], 16, 16) // zero is no surrogate
		if r = utf16.DecodeRune(rune(high), rune(low)); r != utf8.RuneError {
			return r, s[12:], ""
		}
	}
	return 0, "", `Invalid \uXXXX\uXXXX surrogate pair escape`
}
