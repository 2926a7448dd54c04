package text

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

var numfmtSpec = tool.Spec{
	Name: "numfmt", Usage: "[OPTION]... [NUMBER]...", Summary: "Convert numbers to or from forms such as 1.5K.", Run: numfmt,
	Flags: `--from=UNIT  read suffixes as none, auto, si, iec or iec-i
--from-unit=N  multiply each number by N
--to=UNIT  write suffixes as none, si, iec or iec-i
--to-unit=N  divide each number by N
--round=METHOD  up, down, from-zero (the default), towards-zero or nearest
--format=FORMAT  write through a %f conversion of printf
--padding=N  fill N columns; a negative N aligns left
--suffix=TEXT  write TEXT after each number, and accept it there
--grouping  has no effect in the C locales
--field=LIST  convert these fields (1), listed as for cut
-d, --delimiter=CHAR  fields end with CHAR, not with blanks
--header[=N]  leave the first N lines (1) as they are
--invalid=MODE  for a bad number: abort (the default), fail, warn or ignore
--debug  warn about doubtful input
-z, --zero-terminated  lines end with NUL`,
}

const badNumberStatus = 2

type numberFormatter struct {
	scaling
	c                 *tool.Call
	fields            []span
	delimiter         int // a byte, or -1 for blanks
	padding           int
	before, after     string // the text of --format
	suffix, onInvalid string
	invalid           bool
	number            []byte
}

func newNumberFormatter(c *tool.Call) (f *numberFormatter, err error) {
	f = &numberFormatter{c: c, delimiter: -1, onInvalid: "abort", fields: []span{{0, 1}}}
	f.scaling = scaling{from: "none", to: "none", round: "from-zero", fromUnit: 1, toUnit: 1, spec: printf.Spec{Verb: 'f', Precision: -1}}
	unit := func(text string) (int64, error) {
		size, binary := strings.CutSuffix(text, "i")
		if last := strings.TrimLeft(size, digitBytes); last != "" && !binary {
			size += "B"
		}
		if n, err := tool.ParseSize(size); err == nil && n > 0 && !(binary && strings.Trim(size, digitBytes) == "") {
			return n, nil
		}
		return 0, fmt.Errorf("invalid unit size: %s", c.QuoteValue(text))
	}
	for _, option := range c.Options {
		switch value := option.Value; option.Name {
		case "from":
			f.from, err = c.Choose("from", value, "none", "auto", "si", "iec", "iec-i")
		case "to":
			f.to, err = c.Choose("to", value, "none", "si", "iec", "iec-i")
		case "round":
			f.round, err = c.Choose("round", value, "up", "down", "from-zero", "towards-zero", "nearest")
		case "invalid":
			f.onInvalid, err = c.Choose("invalid", value, "abort", "fail", "warn", "ignore")
		case "from-unit":
			f.fromUnit, err = unit(value)
		case "to-unit":
			f.toUnit, err = unit(value)
		case "padding":
			if f.padding, err = strconv.Atoi(value); err != nil || f.padding == 0 {
				err = fmt.Errorf("invalid padding value %s", c.QuoteValue(value))
			}
		case "suffix":
			f.suffix = value
		case "field":
			if len(c.Values("field")) > 1 {
				err = errors.New("multiple field specifications")
			} else if f.fields, err = parseRanges(c, value, &fieldWords, true); err != nil {
				err = c.Usagef("%v", err)
			}
		case "delimiter":
			if f.delimiter = int(cmp.Or(value, "\x00")[0]); len(value) > 1 {
				err = errors.New("the delimiter must be a single character")
			}
		}
		if err != nil {
			return nil, err
		}
	}
	grouping := c.Has("grouping")
	if format, given := c.Lookup("format"); given && grouping {
		return nil, errors.New("--grouping cannot be combined with --format")
	} else if given {
		if grouping, err = f.parseFormat(format); err != nil {
			return nil, err
		}
	}
	if grouping && f.to != "none" {
		return nil, errors.New("grouping cannot be combined with --to")
	}
	if c.Has("debug") && f.from == "none" && f.to == "none" && c.Last("grouping", "padding", "format") == "" {
		c.Warnf("no conversion option specified")
	}
	if c.Has("debug") && grouping {
		c.Warnf("grouping has no effect in this locale")
	}
	return f, nil
}

func (f *numberFormatter) parseFormat(format string) (grouping bool, err error) {
	quoted := f.c.QuoteValue(format)
	before, rest, found := cutConversion(format)
	spec, n := printf.ParseLayout(rest)
	switch {
	case !found:
		return false, fmt.Errorf("format %s has no %% directive", quoted)
	case n == len(rest):
		return false, fmt.Errorf("format %s ends in %%", quoted)
	case rest[n] != 'f' || spec.StarWidth || spec.StarPrecision || spec.Flags&printf.Alternate != 0:
		return false, fmt.Errorf("invalid format %s, directive must be %%[0]['][-][N][.][N]f", quoted)
	}
	if _, _, found = cutConversion(rest[n+1:]); found {
		return false, fmt.Errorf("format %s has too many %% directives", quoted)
	}
	f.before, f.after, f.spec.Precision = before, rest[n+1:], spec.Precision
	switch {
	case spec.Width == 0:
	case spec.Flags&printf.Left != 0:
		f.padding = -spec.Width
	case spec.Flags&printf.Zero != 0:
		f.spec.Flags, f.spec.Width = printf.Zero, spec.Width
	default:
		f.padding = spec.Width
	}
	f.c.Must(f.spec.Room())
	return spec.Flags&printf.Group != 0, nil
}

func numfmt(c *tool.Call) error {
	f, err := newNumberFormatter(c)
	if err != nil {
		return err
	}
	headers := 0
	if text, given := c.Lookup("header"); given {
		var ok bool
		if headers, ok = parseCount(cmp.Or(text, "1")); !ok || headers == 0 {
			return fmt.Errorf("invalid header value %s", c.QuoteValue(text))
		}
	}
	out, end := c.Stdout, lineEnd(c)
	for _, arg := range c.Args {
		f.convertLine(arg)
		out.PutByte(end)
	}
	in := c.Stdin()
	for in.Delimiter = end; len(c.Args) == 0 && out.Err() == nil && in.Scan(); headers-- {
		if headers > 0 {
			out.Put(in.Line())
			continue
		}
		f.convertLine(tool.String(in.Text()))
		out.Put(in.Line()[len(in.Text()):])
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("error reading input: %w", err)
	}
	if f.invalid && c.Has("debug") {
		c.Warnf("failed to convert some of the input numbers")
	}
	if f.invalid && f.onInvalid == "fail" {
		return tool.Exit(badNumberStatus)
	}
	return nil
}

func (f *numberFormatter) convertLine(line string) {
	out, chosen := f.c.Stdout, f.fields
	for field := 0; ; field++ {
		f.c.Check()
		end, separator := 0, byte(' ')
		if f.delimiter >= 0 {
			separator = byte(f.delimiter)
			text, _ := cutLine(tool.Bytes(line), separator)
			end = len(text)
		} else {
			end = skipField(tool.Bytes(line), 0)
		}
		if len(chosen) > 0 && field >= chosen[0].end {
			chosen = chosen[1:]
		}
		if len(chosen) > 0 && field >= chosen[0].first {
			f.convertField(line[:end], field)
		} else {
			out.WriteString(line[:end])
		}
		if end == len(line) {
			return
		}
		out.PutByte(separator)
		line = line[end+1:]
	}
}

func (f *numberFormatter) convertField(text string, field int) {
	if len(text) > len(f.suffix) {
		text = strings.TrimSuffix(text, f.suffix)
	}
	out, number, padding := f.c.Stdout, strings.TrimLeft(text, " \t"), f.padding
	if padding == 0 && f.delimiter < 0 && (field > 0 || len(number) < len(text)) {
		padding = len(text) // keeps a table aligned
	}
	var err error
	if f.number, err = f.convert(f.c, f.number[:0], number); err != nil {
		if f.invalid = true; f.onInvalid != "ignore" {
			f.c.Warnf("%v", err)
		}
		if f.onInvalid == "abort" {
			budget.Unwind(tool.Exit(badNumberStatus))
		}
		out.WriteString(text)
		return
	}
	size := len(f.number) + len(f.suffix)
	out.WriteString(f.before)
	repeat(out, ' ', padding-size)
	out.Put(f.number)
	out.WriteString(f.suffix)
	repeat(out, ' ', -padding-size)
	out.WriteString(f.after)
}
