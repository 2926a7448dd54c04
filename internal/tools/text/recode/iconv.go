package recode

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
	"golang.org/x/text/unicode/norm"
)

// Iconv is iconv.
var Iconv = tool.Spec{
	Name: "iconv", Usage: "[OPTION]... [FILE]...", Summary: "Convert text from one encoding to another.", Run: iconv, Version: "GNU libc 2.36",
	Differs: "Knows only the encodings that -l lists. The East Asian ones are their supersets from the WHATWG standard. " +
		"//TRANSLIT covers Latin letters, punctuation and common signs, and writes ? for the rest.",
	Flags: `-f, --from-code=NAME  the encoding of the input (the locale's)
-t, --to-code=NAME  that of the output; NAME//TRANSLIT approximates what it lacks, and NAME//IGNORE drops it
-c  drop what is invalid or cannot be converted
-o, --output=FILE  write to FILE, which may be an input
-l, --list  list the encodings
-s, --silent  has no effect
--verbose  name each file
-V, --version  name this tool's version`,
}

// conversion turns text in one charset into another.
type conversion struct {
	from, to              charset
	transliterates, drops bool
	inUTF8                bool // whether the locale has letters to approximate
	dropped               bool
	position              int64
}

func iconv(c *tool.Call) (err error) {
	if c.Has("list") {
		for name := range strings.FieldsSeq(charsetNames) {
			c.Stdout.WriteString(name + "//\n")
		}
		return nil
	}
	local := "ASCII"
	if c.UTF8() {
		local = "UTF-8"
	}
	from, _, _ := strings.Cut(c.Value("from-code", ""), "/")
	to, modes, _ := strings.Cut(c.Value("to-code", ""), "/")
	from, to, modes = cmp.Or(from, local), cmp.Or(to, local), strings.ToUpper(modes)
	v := conversion{to: findCharset(to), transliterates: strings.Contains(modes, "TRANSLIT"), drops: c.Has("c") || strings.Contains(modes, "IGNORE"), inUTF8: c.UTF8()}
	if findCharset(from) == nil {
		return c.Unsupported("conversion from `" + from + "'")
	} else if v.to == nil {
		return c.Unsupported("conversion to `" + to + "'")
	}
	// A file is written last, so that converting it in place cannot lose it.
	target := c.Value("output", "-")
	var held []byte
	emit := c.Stdout.Put
	if target != "-" {
		emit = func(b []byte) { held = budget.Append(&c.Account, held, b...) }
	}
	inPlace := false
	for _, name := range c.Files() {
		if c.Has("verbose") && name != "-" {
			c.Stderrf("%s:\n", name)
		}
		in, openErr := c.Open(name)
		if openErr != nil {
			c.Failf("cannot open input file `%s': %v", name, openErr)
			continue
		}
		source, _ := in.File().Stat() // it is open
		if info, err := c.Stat(target); err == nil && info.SameFile(source) {
			inPlace = true
		}
		v.from, v.position = findCharset(from), 0
		if err = v.convert(c, in, emit); err == nil && v.dropped && !c.Has("c") {
			err = v.illegalInput()
		}
		if in.Close(); err != nil {
			break
		}
	}
	if target == "-" || (err != nil || c.Failed()) && (inPlace || len(held) == 0) {
		return err
	}
	out, createErr := c.Create(target)
	if createErr != nil {
		return fmt.Errorf("cannot open output file: %w", createErr)
	}
	out.Put(held)
	return cmp.Or(out.Close(), err)
}

func (v *conversion) illegalInput() error {
	return fmt.Errorf("illegal input sequence at position %d", v.position)
}

func (v *conversion) convert(c *tool.Call, in *tool.Input, emit func([]byte)) error {
	var converted []byte
	for more := true; more && c.Stdout.Err() == nil; more = in.Fill() {
		var size int
		var ok bool
		converted, size, ok = v.append(converted[:0], in.Buffered())
		emit(converted)
		if v.position += int64(len(in.Take(size))); !ok {
			return v.illegalInput()
		}
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("error while reading the input: %w", err)
	}
	if len(in.Buffered()) > 0 {
		return errors.New("incomplete character or shift sequence at end of buffer")
	}
	return nil
}

// append converts the whole characters in src, and returns their size. It
// reports false if it stopped at one that it could not convert.
func (v *conversion) append(dst, src []byte) (_ []byte, size int, ok bool) {
	_, fromUTF8 := v.from.(utf8Charset)
	toWide, _ := v.to.(*wide)
	fromASCII, toASCII := keepsASCII(v.from), keepsASCII(v.to)
	for size < len(src) {
		if fromASCII && src[size] < utf8.RuneSelf && (toASCII || toWide != nil && !toWide.marked) {
			run := src[size:][:scan.ASCIIPrefix(src[size:])]
			if size += len(run); toASCII {
				dst = append(dst, run...)
			} else {
				dst = toWide.appendASCII(dst, run)
			}
			continue
		}
		r, n := utf8.RuneError, 0
		if fromUTF8 { // the usual source, which is worth sparing a call
			r, n = utf8.DecodeRune(src[size:])
		}
		if r == utf8.RuneError {
			if r, n = v.from.decode(src[size:]); n == 0 {
				break
			}
		}
		if ok = r == noCharacter; r >= 0 {
			if dst, ok = v.to.encode(dst, r); !ok && v.transliterates {
				dst, ok = v.appendLookalike(dst, r), true
			}
		}
		if !ok {
			if v.dropped = v.drops; !v.drops {
				return dst, size, false
			}
		}
		size += n
	}
	return dst, size, true
}

// lookalikes is characters and what stands in for them, where Unicode's
// decompositions do not say.
const lookalikes = "\n‘’‛′ʼ'\n‚,\n“”‟\"\n„,,\n‐‑‒–−\u00AD-\n—―--\n•◦o\n·.\n«<<\n»>>\n‹<\n›>\n©(C)\n®(R)\n™(TM)\n€EUR\n£GBP\n¥JPY\n¢c\n₹INR\n₽RUB\n" +
	"×x\n÷∕⁄/\n±+/-\n≤<=\n≥>=\n≠!=\n→->\n←<-\n↔<->\n⇒=>\n⇐<=\nµu\n¡!\n†+\n¼ 1/4 \n½ 1/2 \n¾ 3/4 \n─-\n│¦|\n┌┐└┘├┤┬┴┼+\n" +
	"ßss\nẞSS\næae\nÆAE\nœoe\nŒOE\nøo\nØO\nðđd\nÐĐD\nþth\nÞTH\nłl\nŁL\nıi\nħh\nĦH\nŋn\nŊN\nŧt\nŦT\nƒf\n´'\n¸,\nˆ^\n˜~\n\u200B\u2060\uFEFF\n"

func (v *conversion) appendLookalike(dst []byte, r rune) []byte {
	var text string
	if _, after, found := strings.Cut(lookalikes, string(r)); found {
		text, _, _ = strings.Cut(strings.TrimLeftFunc(after, func(r rune) bool { return r >= utf8.RuneSelf }), "\n")
	} else if text = norm.NFKD.String(string(r)); v.inUTF8 {
		text = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, text)
	}
	encoded := dst
	for _, r := range text {
		var ok bool
		if encoded, ok = v.to.encode(encoded, r); !ok {
			encoded, _ = v.to.encode(dst, '?')
			break
		}
	}
	return encoded
}
