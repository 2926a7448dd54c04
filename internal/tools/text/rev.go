package text

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var revSpec = tool.Spec{
	Name: "rev", Usage: "[FILE]...", Summary: "Write the characters of each line backwards.", Run: rev, Version: "util-linux 2.38.1",
	Flags: "-h, --help  describe this tool\n-V, --version  name its version",
}

const invalidMultibyte = "Invalid or incomplete multibyte or wide character"

func rev(c *tool.Call) error {
	var reversed []byte
	inUTF8 := c.UTF8()
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err != nil {
			c.Failf("cannot open %s: %v", name, err)
			continue
		}
		if len(c.Args) == 0 {
			name = "stdin"
		}
		number := 0
		for ; c.Stdout.Err() == nil && in.Scan(); number++ {
			text := in.Text()
			reversed = budget.Append(&c.Account, reversed[:0], in.Line()...)
			if !reverseBytes(reversed[:len(text)], text) {
				if !inUTF8 || !utf8.Valid(text) {
					c.Failf("%s: %d: %s", name, number, invalidMultibyte)
					break
				}
				for i, r := range tool.String(text) {
					utf8.EncodeRune(reversed[len(text)-i-utf8.RuneLen(r):], r)
				}
			}
			c.Stdout.Put(reversed)
		}
		if err := in.Err(); err != nil {
			c.Failf("%s: %d: %v", name, number, err)
		}
		in.Close()
	}
	return nil
}

// reverseBytes fills into with text backwards, and reports whether it is all ASCII.
func reverseBytes(into, text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		binary.BigEndian.PutUint64(into[len(text)-8:], word)
		seen |= word
	}
	for i, b := range text {
		into[len(text)-1-i] = b
		seen |= uint64(b)
	}
	return seen&scan.HighBits == 0
}
