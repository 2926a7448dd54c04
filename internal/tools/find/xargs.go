package find

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var xargsSpec = tool.Spec{
	Name: "xargs", Usage: "[OPTION]... [COMMAND [ARG]...]", Run: xargs, Syntax: tool.InOrder, Version: findutils,
	Summary: "Run a command, echo by default, with arguments read from the input.",
	Flags: `-0, --null               items end with NUL, and quotes mean nothing
-d, --delimiter=CHAR     the same for this character
-a, --arg-file=FILE      read this file, and leave standard input to the command
-E END                   stop reading at this item
-e, --eof[=END]          the same
-I MARKER                run once for each line, which replaces MARKER
-i, --replace[=MARKER]   the same, with {} by default
-n, --max-args=N         at most N items for each command
-L N                     the items of at most N lines
-l, --max-lines[=N]      the same, with 1 by default
-s, --max-chars=N        at most N bytes in each command
-x, --exit               fail if -n items do not fit in that
-P, --max-procs=N        run up to N commands at once; 0 for many
--process-slot-var=NAME  number them in this variable
-r, --no-run-if-empty    run nothing if there are no items
-t, --verbose            show each command on standard error
--show-limits            show the limits on a command
-p, --interactive        not supported
-o, --open-tty           not supported`,
	Differs: "There is no terminal for -p or -o. -P stays under an eighth of the limit on processes.",
}

// maxCommandSize is the most that -s allows, about Linux's ARG_MAX.
const maxCommandSize = 2<<20 - 2048

// batcher gathers items into command lines.
type batcher struct {
	c       *tool.Call
	jobs    *jobs
	words   []string
	marker  string
	maxSize int
	// grouping is the flag in force among -I, -n and -L, as GNU's warning names it.
	grouping string
	perGroup int
	mustFit  bool

	argv        []string
	size, count int
}

const (
	byMarker = "--replace"
	byItems  = "--max-args"
	byLines  = "--max-lines"
)

func xargs(c *tool.Call) error {
	b := &batcher{c: c, words: slices.Clip(c.Args), maxSize: commandSize, jobs: newJobs(c)}
	if len(b.words) == 0 {
		b.words = []string{"echo"}
	}
	items := &itemReader{c: c}
	for _, option := range c.Options {
		if err := b.readFlag(option, items); err != nil {
			return err
		}
	}
	if c.Has("show-limits") {
		c.Stderrf("Maximum length of command we could actually use: %d\nSize of command buffer we are actually using: %d\n", maxCommandSize, b.maxSize)
	}
	if items.delimited && items.last != "" {
		c.Warnf("warning: the -E option has no effect if -0 or -d is used.\n")
	}
	name := c.Value("arg-file", "-")
	var err error
	if items.in, err = c.Open(name); err != nil {
		return fmt.Errorf("Cannot open input file %s: %w", c.QuoteValue(name), err)
	}
	b.jobs.closesInput = name == "-"
	items.wholeLines, items.room = b.grouping == byMarker, b.maxSize
	if b.reset(); b.grouping != byMarker {
		if items.room -= b.size; items.room < 0 {
			return errors.New("cannot fit single argument within argument list size limit")
		}
	}
	c.Must(b.maxSize)
	return b.jobs.finish(b.consume(items))
}

func (b *batcher) readFlag(option tool.Option, items *itemReader) (err error) {
	c, value := b.c, option.Value
	switch option.Name {
	case "null":
		items.delimited, items.delimiter = true, 0
	case "delimiter":
		items.delimited = true
		items.delimiter, err = parseDelimiter(value)
	case "E", "eof":
		items.last = value
	case "I", "replace":
		if b.marker = value; !option.HasValue {
			b.marker = "{}"
		}
		b.group(byMarker, "--replace/-I/-i", 1)
	case "max-args":
		var n int
		if n, err = parseCount(c, "n", value, 1); err == nil && (n > 1 || b.grouping != byMarker) {
			b.group(byItems, "--max-args/-n", n)
		}
	case "L", "max-lines":
		n := 1
		if option.HasValue {
			n, err = parseCount(c, "L", value, 1)
		}
		b.group(byLines, "-L", n)
	case "max-chars":
		b.maxSize, err = parseCount(c, "s", value, 1)
		b.maxSize = min(b.maxSize, maxCommandSize)
	case "exit":
		b.mustFit = true
	case "max-procs":
		b.jobs.width, err = parseCount(c, "P", value, 0)
	case "interactive", "open-tty":
		err = c.Unsupported("--" + option.Name)
	}
	return err
}

func (b *batcher) group(grouping, spelling string, n int) {
	if b.grouping != "" && b.grouping != grouping {
		b.c.Warnf("warning: options %s and %s are mutually exclusive, ignoring previous %[1]s value", b.grouping, spelling)
	}
	b.grouping, b.perGroup = grouping, n
}

func parseCount(c *tool.Call, letter, text string, least int) (int, error) {
	n, err := strconv.Atoi(strings.TrimLeft(text, " \t"))
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, c.Usagef("invalid number \"%s\" for -%s option", text, letter)
	}
	if n < least {
		return 0, c.Usagef("value %s for -%s option should be >= %d", text, letter, least)
	}
	return min(n, math.MaxInt32), nil
}

func (b *batcher) reset() {
	b.argv, b.size, b.count = b.words, substitutedSize(b.words, "", ""), 0
}

func (b *batcher) consume(items *itemReader) error {
	for {
		item, endsLine, err := items.next()
		switch {
		case errors.Is(err, io.EOF) && b.grouping != byMarker && b.jobs.started == 0 && !b.c.Has("no-run-if-empty"):
			return b.jobs.start(b.argv)
		case errors.Is(err, io.EOF):
			return b.flush()
		case err != nil:
			b.c.Check()
			if b.c.Warnf("%v", err); b.mustFit || b.grouping == byLines {
				return tool.Exit(1)
			}
			return cmp.Or(b.flush(), error(tool.Exit(1)))
		case b.grouping == byMarker:
			err = b.substitute(item)
		default:
			err = b.add(item, endsLine)
		}
		if err != nil {
			return err
		}
	}
}

var errListTooLong = errors.New("argument list too long")

func (b *batcher) substitute(line string) error {
	if b.marker == "" || len(b.words[0])+1+substitutedSize(b.words[1:], b.marker, line) > b.maxSize {
		return errListTooLong
	}
	return b.jobs.start(substitute(b.words[:1:1], b.words[1:], b.marker, line))
}

func (b *batcher) add(item string, endsLine bool) error {
	if b.size+len(item)+1 > b.maxSize {
		if b.grouping == byLines || b.grouping == byItems && b.mustFit {
			return errListTooLong
		}
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.c.Must(argumentCost)
	b.argv, b.size = append(b.argv, item), b.size+len(item)+1
	if b.grouping == byItems || b.grouping == byLines && endsLine {
		if b.count++; b.count == b.perGroup {
			return b.flush()
		}
	}
	return nil
}

func (b *batcher) flush() error {
	if len(b.argv) == len(b.words) {
		return nil
	}
	defer b.reset()
	b.c.Release((len(b.argv) - len(b.words)) * argumentCost) // the job takes them over
	return b.jobs.start(b.argv)
}
