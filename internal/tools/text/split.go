package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var splitSpec = tool.Spec{
	Name: "split", Usage: "[OPTION]... [FILE [PREFIX]]", Summary: "Cut a file into pieces named xaa, xab and so on.", Run: split,
	Differs: "-n also works on a pipe.",
	Rewrite: func(args []string) []string { return rewriteNumbers(args, "--lines", "abClnt") },
	Flags: `-l, --lines=N  put N lines in each piece (1000)
-b, --bytes=SIZE  put SIZE bytes in each
-C, --line-bytes=SIZE  put whole lines in each, up to SIZE bytes
-n, --number=CHUNKS  make N pieces; l/N keeps lines whole, r/N deals them out; K/N writes out only piece K
-t, --separator=CHAR  lines end with CHAR; \0 is NUL
-a, --suffix-length=N  give suffixes N places (2, and more when needed)
-d  count with digits
--numeric-suffixes[=FROM]  the same, from FROM
-x  count in hexadecimal
--hex-suffixes[=FROM]  the same, from FROM
--additional-suffix=TEXT  end each name with TEXT
-e, --elide-empty-files  make no empty pieces
--filter=COMMAND  pipe each piece to a shell command, with its name in $FILE
-u, --unbuffered  under -n r/N, write each line at once
--verbose  name each piece before it is made`,
}

// splitPlan is how split cuts.
type splitPlan struct {
	way       string // the flag, or for -n also "l" or "r"
	size      int64  // of a piece; for -n, how many there are
	only      int64  // the one piece to write to standard output, counted from 1
	delimiter byte
}

func parseSplitPlan(c *tool.Call) (p splitPlan, err error) {
	p = splitPlan{size: 1000, delimiter: '\n'}
	for _, option := range c.Options {
		switch value := option.Value; option.Name {
		case "lines", "bytes", "line-bytes", "number":
			if p.way != "" {
				return p, c.Usagef("cannot split in more than one way")
			}
			p.way = option.Name
			err = p.parseSize(c, value)
		case "separator":
			switch {
			case value == "":
				err = errors.New("empty record separator")
			case value != c.Value("separator", ""):
				err = errors.New("multiple separator characters specified")
			case value == `\0`:
				p.delimiter = 0
			case len(value) > 1:
				err = fmt.Errorf("multi-character separator %s", c.QuoteValue(value))
			default:
				p.delimiter = value[0]
			}
		}
		if err != nil {
			return p, err
		}
	}
	if p.only > 0 && c.Has("filter") {
		return p, c.Usagef("--filter does not process a chunk extracted to stdout")
	}
	return p, atMostOperands(c, 2)
}

func (plan *splitPlan) parseSize(c *tool.Call, text string) (err error) {
	switch plan.way {
	case "lines":
		plan.size, err = parseBounded(c, text, 1, math.MaxInt64, "invalid number of lines")
	case "number":
		if strings.HasPrefix(text, "l/") || strings.HasPrefix(text, "r/") {
			plan.way, text = text[:1], text[2:]
		}
		only, count, picks := strings.Cut(text, "/")
		if !picks {
			count = only
		}
		if plan.size, err = parseBounded(c, count, 1, math.MaxInt64, "invalid number of chunks"); err == nil && picks && only != "" {
			plan.only, err = parseBounded(c, only, 1, plan.size, "invalid chunk number")
		}
	default:
		if plan.size, err = parseAmount(c, text, "invalid number of bytes"); err == nil && plan.size == 0 {
			_, err = parseBounded(c, "0", 1, math.MaxInt64, "invalid number of bytes")
		}
	}
	return err
}

func split(c *tool.Call) error {
	plan, err := parseSplitPlan(c)
	if err != nil {
		return err
	}
	pieces, err := newPieceMaker(c, plan)
	if err != nil {
		return err
	}
	name := c.Files()[0]
	in, err := c.Open(name)
	if err != nil {
		return fmt.Errorf("cannot open %s for reading: %w", tool.Quote(name), err)
	}
	in.Delimiter = plan.delimiter
	pieces.source, _ = in.File().Stat() // only to tell it from the pieces
	defer pieces.abandon()
	switch plan.way {
	case "number", "l":
		err = plan.splitEvenly(c, in, pieces)
	case "r":
		err = plan.deal(c, in, pieces)
	default:
		for err == nil && len(in.Peek(1)) > 0 {
			p := pieces.add()
			if plan.way == "line-bytes" {
				err = plan.packLines(in, p)
			} else {
				err = extent{count: plan.size, inBytes: plan.way == "bytes", delimiter: plan.delimiter}.takeFirst(in, p.write)
			}
			err = cmp.Or(err, p.finish())
		}
	}
	return cmp.Or(err, fileError(name, in.Err()))
}

// packLines fills a piece with whole lines, or with the start of one that is too long.
func (plan *splitPlan) packLines(in *tool.Input, p *piece) error {
	for room, hasLine := plan.size, false; room > 0; {
		data := in.Buffered()
		fits := data[:min(int64(len(data)), room)]
		size := scan.LastIndex(fits, plan.delimiter) + 1
		switch {
		case size > 0:
			hasLine = true
		case !hasLine && len(fits) > 0:
			size = len(fits)
		case int64(len(fits)) == room:
			return nil
		default:
			if len(in.Peek(int(min(2*int64(len(data))+1, room)))) == len(data) {
				return p.write(in.Take(len(data)))
			}
		}
		if err := p.write(in.Take(size)); err != nil {
			return err
		}
		room -= int64(size)
	}
	return nil
}

func (plan *splitPlan) splitEvenly(c *tool.Call, in *tool.Input, pieces *pieceMaker) error {
	offset, total, stored := storedRange(in)
	if total -= offset; !stored {
		for in.Fill() {
			c.Check()
		}
		total = int64(len(in.Buffered()))
	}
	share, done := max(total/plan.size, 1), int64(0)
	for i := int64(1); i <= plan.size && (done < total || plan.only == 0 && !pieces.elide); i++ {
		c.Check()
		var p *piece
		use := discard
		if plan.only == 0 {
			p = pieces.add()
			use = p.write
		} else if i == plan.only {
			use = writeTo(c.Stdout)
		}
		write := func(b []byte) error {
			done += int64(len(b))
			return use(b)
		}
		end := i * share
		if i == plan.size {
			end = total
		}
		var err error
		if plan.way == "number" {
			err = extent{count: end - done, inBytes: true}.takeFirst(in, write)
		} else if done < end { // the piece runs to the end of the line that holds its last byte
			err = cmp.Or(extent{count: end - done - 1, inBytes: true}.takeFirst(in, write), extent{count: 1, delimiter: plan.delimiter}.takeFirst(in, write))
		}
		if p != nil {
			err = cmp.Or(err, p.finish())
		}
		if err != nil || i == plan.only {
			return err
		}
	}
	return nil
}

// deal hands the lines out in turn.
func (plan *splitPlan) deal(c *tool.Call, in *tool.Input, pieces *pieceMaker) (err error) {
	var hands []*piece
	unbuffered := c.Has("unbuffered")
	for i := int64(0); err == nil && in.Scan(); i = (i + 1) % plan.size {
		if plan.only > 0 {
			if i+1 == plan.only {
				err = writeTo(c.Stdout)(in.Line())
			}
			continue
		}
		if i == int64(len(hands)) {
			hands = append(hands, pieces.add())
			c.Within(budget.Descriptors, len(hands))
		}
		if err = hands[i].write(in.Line()); err == nil && unbuffered {
			_ = hands[i].out.Flush() // finish reports a failure
		}
	}
	for _, p := range hands {
		err = cmp.Or(err, p.finish())
	}
	for i := int64(len(hands)); i < plan.size && err == nil && plan.only == 0 && !pieces.elide; i++ {
		err = pieces.add().finish()
	}
	return err
}
