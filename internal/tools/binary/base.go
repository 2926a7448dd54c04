package binary

import (
	"encoding/base32"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"

	"github.com/whelk-sh/whelk/internal/tool"
)

const baseFlags = `-d, --decode  turn the text back into bytes
-i, --ignore-garbage  when decoding, pass over characters of no meaning
-w, --wrap=COLUMNS  break lines there, not at 76; 0 for one line`

var base32Spec = tool.Spec{
	Name: "base32", Usage: "[OPTION]... [FILE]", Summary: "Encode bytes in base 32, or decode them.",
	Flags: baseFlags, Run: baseN,
	Differs: "Of faulty input, -d may write the first bytes of the last group before it fails, where GNU's may write none of them.",
}

var base64Spec = tool.Spec{
	Name: "base64", Usage: "[OPTION]... [FILE]", Summary: "Encode bytes in base 64, or decode them.",
	Flags: baseFlags, Run: baseN,
}

var basencSpec = tool.Spec{
	Name: "basenc", Usage: "ENCODING [OPTION]... [FILE]", Summary: "Encode bytes as RFC 4648 does, or decode them.",
	Flags: `--base64  as base64 does
--base64url  with - and _, for URLs
--base32  as base32 does
--base32hex  with 0 to 9 and A to V
--base16  hexadecimal
` + baseFlags,
	Differs: "No `--base2msbf`, `--base2lsbf` or `--z85`.",
	Run:     baseN,
}

// codec turns groups of bytes into groups of characters, and back.
type codec struct {
	alphabet    string
	bytes, text int // in a group
	encoding    interface {
		AppendEncode(dst, src []byte) []byte
		AppendDecode(dst, src []byte) ([]byte, error)
	}
}

type base16 struct{}

func (base16) AppendEncode(dst, src []byte) []byte {
	for _, b := range src {
		dst = appendHex(dst, b, upperHex)
	}
	return dst
}

func (base16) AppendDecode(dst, src []byte) ([]byte, error) {
	for ; len(src) > 1; src = src[2:] {
		dst = append(dst, byte(hexValue(src[0])<<4|hexValue(src[1])))
	}
	return dst, nil
}

func codecNamed(name string) codec {
	const capitals, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const alphanumeric = capitals + "abcdefghijklmnopqrstuvwxyz" + digits
	switch name {
	case "base64":
		return codec{alphanumeric + "+/", 3, 4, base64.RawStdEncoding}
	case "base64url":
		return codec{alphanumeric + "-_", 3, 4, base64.RawURLEncoding}
	case "base32":
		return codec{capitals + digits[2:8], 5, 8, base32.StdEncoding.WithPadding(base32.NoPadding)}
	case "base32hex":
		return codec{digits + capitals[:22], 5, 8, base32.HexEncoding.WithPadding(base32.NoPadding)}
	}
	return codec{upperHex, 1, 2, base16{}}
}

var errInvalidInput = errors.New("invalid input")

func baseN(c *tool.Call) error {
	name := c.Spec.Name
	if name == "basenc" {
		if name = c.Last("base64", "base64url", "base32", "base32hex", "base16"); name == "" {
			return c.Usagef("missing encoding type")
		}
	}
	wrap, err := strconv.Atoi(c.Value("wrap", "76"))
	if err != nil || wrap < 0 {
		return fmt.Errorf("invalid wrap size: %s", c.QuoteValue(c.Value("wrap", "")))
	}
	if len(c.Args) > 1 {
		return c.Usagef("extra operand %s", c.QuoteValue(c.Args[1]))
	}
	in, err := c.Open(c.Files()[0])
	if err != nil {
		return fmt.Errorf("%s: %w", tool.QuoteIfNeeded(c.Args[0]), err)
	}
	c.Must(3 * tool.BlockSize)
	if c.Has("decode") {
		err = codecNamed(name).decode(c.Stdout, in, c.Has("ignore-garbage"))
	} else {
		codecNamed(name).encode(c.Stdout, in, wrap)
	}
	if in.Err() != nil {
		return fmt.Errorf("read error: %w", in.Err())
	}
	return err
}

func (k codec) encode(out *tool.Writer, in *tool.Input, wrap int) {
	var text []byte
	column := 0
	for out.Err() == nil && len(in.Peek(k.bytes)) > 0 {
		n := len(in.Buffered())
		if n > k.bytes {
			n -= n % k.bytes
		}
		for text = k.encoding.AppendEncode(text[:0], in.Take(n)); len(text)%k.text != 0; {
			text = append(text, '=')
		}
		rest := text
		for ; wrap > 0 && len(rest) >= wrap-column; rest, column = rest[wrap-column:], 0 {
			out.Put(rest[:wrap-column])
			out.PutByte('\n')
		}
		out.Put(rest)
		column += len(rest)
	}
	if wrap > 0 && column > 0 {
		out.PutByte('\n')
	}
}

// decode lets another encoded text follow a padded group, and on an error
// still writes what came before it.
func (k codec) decode(out *tool.Writer, in *tool.Input, lenient bool) error {
	var valid [256]bool
	for _, b := range []byte(k.alphabet) {
		valid[b] = true
	}
	var text, data []byte
	emit := func(n int) {
		data, _ = k.encoding.AppendDecode(data[:0], text[:n]) // only a last, lone character can be wrong
		out.Put(data)
		text = append(text[:0], text[n:]...)
	}
	padding := 0 // the = signs still to come
	for chunk := in.Chunk(); len(chunk) > 0 && out.Err() == nil; chunk = in.Chunk() {
		for len(chunk) > 0 {
			n := 0
			for padding == 0 && n < len(chunk) && valid[chunk[n]] {
				n++
			}
			if text = append(text, chunk[:n]...); n == len(chunk) {
				break
			}
			b, partial := chunk[n], len(text)%k.text
			switch chunk = chunk[n+1:]; {
			case b == '\n' || lenient && b != '=' && !valid[b]:
			case b == '=' && padding > 0:
				padding--
			case b == '=' && partial*k.bytes/k.text > (partial-1)*k.bytes/k.text:
				padding = k.text - partial - 1
				emit(len(text))
			default:
				emit(len(text))
				return errInvalidInput
			}
		}
		emit(len(text) - len(text)%k.text)
	}
	if len(text) == 0 && padding == 0 {
		return nil
	}
	if k.text == 4 {
		emit(len(text))
	}
	return errInvalidInput
}
