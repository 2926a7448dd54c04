package binary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var stringsSpec = tool.Spec{
	Name: "strings", Usage: "[OPTION]... [FILE]...", Summary: "List the runs of printable characters in files.",
	Flags: `-n, --bytes=COUNT  the shortest run, 4 unless given; also -COUNT
-t, --radix=RADIX  print each offset in o, d or x
-o  the same as -t o
-f, --print-file-name  print the file's name too
-e, --encoding=LETTER  s or S for 7 or 8 bits; b or l for 16; B or L for 32
-w, --include-all-whitespace  let runs hold newlines and the like
-s, --output-separator=TEXT  end each run with TEXT
-a, --all  look at the whole file; the default`,
	Differs: "No `--data`, `--target` or `--unicode`.",
	Version: "GNU Binutils 2.40", Rewrite: rewriteCount, Run: listStrings,
}

func rewriteCount(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "0123456789") == "" {
			args[i] = "-n" + arg[1:]
		}
	}
	return args
}

// runFinder finds runs of printable characters.
type runFinder struct {
	*tool.Call
	printable   [256]bool
	least       int
	width, low  int // the bytes in a character, and which of them is not zero
	radix       byte
	label, end  string
	pending     []byte // the start of a run that is not yet long enough
	length      int
	startOffset int64
}

func listStrings(c *tool.Call) error {
	f := runFinder{Call: c, end: c.Value("output-separator", "\n")}
	if err := f.configure(); err != nil {
		return err
	}
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err == nil {
			if name == "-" {
				name = "{standard input}"
			}
			if c.Has("print-file-name") {
				f.label = name + ": "
			}
			f.scan(in)
			err = in.Err()
			in.Close()
		}
		switch {
		case errors.Is(err, vfs.ENOENT):
			c.Failf("'%s': No such file", name)
		case errors.Is(err, vfs.EISDIR):
			c.Failf("Warning: '%s' is a directory", name)
		case err != nil:
			c.Failf("%s: %v", name, err)
		}
	}
	return nil
}

func (f *runFinder) configure() error {
	least, err := parseOffset(f.Value("bytes", "4"))
	if f.least = int(least); err != nil || least < 1 {
		return fmt.Errorf("invalid minimum string length %s", f.Value("bytes", ""))
	}
	radix, encoding := f.Value("radix", "o"), f.Value("encoding", "s")
	i := strings.Index("sSlbLB", encoding)
	if len(radix) != 1 || !strings.Contains("odx", radix) || len(encoding) != 1 || i < 0 {
		return f.Usagef("invalid radix or encoding")
	}
	if f.Has("radix") || f.Has("o") {
		f.radix = radix[0]
	}
	f.width = 1 << (i / 2)
	f.low = i % 2 * (f.width - 1)
	spaces := f.Has("include-all-whitespace")
	for b := range f.printable {
		f.printable[b] = isPrintable(byte(b)) || b == '\t' || spaces && isSpace(byte(b)) || encoding == "S" && b > 0x7f
	}
	return nil
}

func (f *runFinder) scan(in *tool.Input) {
	for offset := int64(0); f.Stdout.Err() == nil && len(in.Peek(f.width)) == f.width; {
		data, at := in.Buffered(), 0
		for at+f.width <= len(data) {
			end := f.runEnd(data, at)
			broken := end+f.width <= len(data)
			if end > at && (!broken || f.length > 0 || end-at >= f.least) {
				f.extend(data[at:end], offset+int64(at))
			}
			if at = end; broken {
				if at++; f.length > 0 {
					f.finish()
				}
			}
		}
		offset += int64(len(in.Take(at)))
	}
	f.finish()
}

func (f *runFinder) runEnd(data []byte, at int) int {
	for ; at+f.width <= len(data) && f.printable[data[at+f.low]]; at += f.width {
		if f.width > 1 && littleEndian(data[at:at+f.width])&^(0xff<<(8*f.low)) != 0 {
			break
		}
	}
	return at
}

func (f *runFinder) extend(characters []byte, offset int64) {
	if f.length == 0 {
		f.startOffset = offset
	}
	f.pending = budget.Grow(&f.Account, f.pending, len(characters))
	for i := f.low; i < len(characters); i += f.width {
		f.pending = append(f.pending, characters[i])
	}
	announced := f.length >= f.least
	if f.length += len(characters) / f.width; f.length < f.least {
		return
	}
	if !announced {
		f.Stdout.WriteString(f.label)
	}
	if !announced && f.radix != 0 {
		f.Stdout.Put(append(printf.Spec{Verb: f.radix, Width: 7, Precision: -1}.AppendInt(f.Stdout.Spare(), f.startOffset), ' '))
	}
	f.Stdout.Put(f.pending)
	f.pending = f.pending[:0]
}

func (f *runFinder) finish() {
	if f.length >= f.least {
		f.Stdout.WriteString(f.end)
	}
	f.pending, f.length = f.pending[:0], 0
}
