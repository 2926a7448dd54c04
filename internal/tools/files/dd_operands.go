package files

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var ddSpec = tool.Spec{
	Name: "dd", Usage: "[OPERAND]...", Run: dd,
	Summary: "Copy and convert blocks of a file.",
	Flags: `if=FILE, of=FILE     read or write this file, not the standard streams
bs=N, ibs=N, obs=N   the size of blocks: both, those read, those written (512)
cbs=N                the size of a record for block and unblock
count=N              copy this many blocks, or bytes if N ends in B
skip=N, seek=N       start this far into the input, or the output
status=LEVEL         none, noxfer or progress
conv=LIST            lcase ucase swab sync block unblock notrunc nocreat excl
iflag=LIST           fullblock count_bytes skip_bytes nofollow directory
oflag=LIST           append seek_bytes nofollow
A number may have a suffix such as K or MB, or be a product such as 2x80.`,
	Differs: "There is no EBCDIC. Flags that only tune the disk have no effect, and progress is not shown.",
}

// extent is a count of blocks, or of bytes.
type extent struct {
	n     int64
	bytes bool
}

// inBytes returns the extent for blocks of that size, at most [math.MaxInt64].
func (e extent) inBytes(block int64) int64 {
	if e.bytes {
		return e.n
	}
	return product(e.n, block)
}

func product(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

type ddOperands struct {
	input, output      *string
	bs, ibs, obs, cbs  int64
	count, skip, seek  extent
	conv, iflag, oflag []string
	status             string
}

const (
	ddConversions = "lcase ucase swab sync block unblock notrunc nocreat excl noerror sparse fsync fdatasync"
	ddFlags       = "append fullblock count_bytes skip_bytes seek_bytes nofollow directory " +
		"direct dsync sync nonblock noatime nocache noctty binary text"
)

func readOperands(c *tool.Call) (o ddOperands, err error) {
	o = ddOperands{ibs: 512, obs: 512, count: extent{n: math.MaxInt64}}
	for _, operand := range c.Args {
		if err := o.read(c, operand); err != nil {
			return o, err
		}
	}
	if o.bs > 0 {
		o.ibs, o.obs = o.bs, o.bs
	}
	o.count.bytes = o.count.bytes || slices.Contains(o.iflag, "count_bytes")
	o.skip.bytes = o.skip.bytes || slices.Contains(o.iflag, "skip_bytes")
	o.seek.bytes = o.seek.bytes || slices.Contains(o.oflag, "seek_bytes")
	for _, pair := range [...][2]string{{"block", "unblock"}, {"lcase", "ucase"}, {"excl", "nocreat"}} {
		if o.converts(pair[0]) && o.converts(pair[1]) {
			return o, fmt.Errorf("cannot combine %s and %s", pair[0], pair[1])
		}
	}
	return o, nil
}

func (o *ddOperands) converts(how string) bool { return slices.Contains(o.conv, how) }

func (o *ddOperands) read(c *tool.Call, operand string) (err error) {
	key, value, ok := strings.Cut(operand, "=")
	if !ok {
		key = ""
	}
	switch key {
	case "if":
		o.input = &value
	case "of":
		o.output = &value
	case "bs":
		o.bs, err = parseBlockSize(c, value)
	case "ibs":
		o.ibs, err = parseBlockSize(c, value)
	case "obs":
		o.obs, err = parseBlockSize(c, value)
	case "cbs":
		o.cbs, err = parseBlockSize(c, value)
	case "count":
		o.count, err = parseExtent(c, value)
	case "skip", "iseek":
		o.skip, err = parseExtent(c, value)
	case "seek", "oseek":
		o.seek, err = parseExtent(c, value)
	case "conv":
		o.conv, err = appendWords(c, o.conv, value, ddConversions, "conversion")
	case "iflag":
		o.iflag, err = appendWords(c, o.iflag, value, ddFlags, "input flag")
	case "oflag":
		o.oflag, err = appendWords(c, o.oflag, value, ddFlags, "output flag")
	case "status":
		_, err = appendWords(c, nil, value, "none noxfer progress", "status level")
		o.status = value[strings.LastIndexByte(value, ',')+1:]
	default:
		return c.Usagef("unrecognized operand %s", c.QuoteValue(operand))
	}
	return err
}

func appendWords(c *tool.Call, words []string, list, valid, kind string) ([]string, error) {
	for word := range strings.SplitSeq(list, ",") {
		switch c.Check(); {
		case word == "ascii", word == "ebcdic", word == "ibm":
			return nil, c.Unsupported("conv=" + word)
		case !slices.Contains(strings.Fields(valid), word):
			return nil, c.Usagef("invalid %s: %s", kind, c.QuoteValue(word))
		case !slices.Contains(words, word):
			words = append(words, word)
		}
	}
	return words, nil
}

func parseBlockSize(c *tool.Call, text string) (int64, error) {
	e, err := parseExtent(c, text)
	if err == nil && e.n == 0 {
		err = fmt.Errorf("invalid number: %s", c.QuoteValue(text))
	}
	return e.n, err
}

func parseExtent(c *tool.Call, text string) (extent, error) {
	e := extent{1, strings.Contains(text, "B")}
	for factor := range strings.SplitSeq(text, "x") {
		if digits := strings.TrimRight(factor, "cwB"); len(digits) == len(factor)-1 && strings.Trim(digits, "0123456789") == "" {
			if strings.HasSuffix(factor, "w") {
				e.n = product(e.n, 2)
			}
			factor = digits
		}
		n, err := tool.ParseSize(factor)
		if err != nil && !errors.Is(err, tool.ErrOverflow) {
			return e, fmt.Errorf("invalid number: %s", c.QuoteValue(text))
		}
		e.n = product(e.n, n)
	}
	if e.n == math.MaxInt64 {
		return e, fmt.Errorf("invalid number: %s: %w", c.QuoteValue(text), tool.ErrOverflow)
	}
	return e, nil
}
