package files

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/vfs"
)

var truncateSpec = tool.Spec{
	Name: "truncate", Usage: "OPTION... FILE...", Run: truncate,
	Summary: "Cut or extend files to a size.",
	Flags: `-s, --size=SIZE       the size; it may start with + or - to add or subtract,
                      < or > for at most or at least, / or % to round down or up
-r, --reference=FILE  start from this file's size
-o, --io-blocks       count in blocks of 4096 bytes
-c, --no-create       make no file`,
}

var syncSpec = tool.Spec{
	Name: "sync", Usage: "[OPTION] [FILE]...", Run: syncFiles,
	Summary: "Check that files exist; no write is ever pending.",
	Flags: `-d, --data         accepted, with no effect
-f, --file-system  accepted, with no effect`,
	Differs: "It does not ask the host to flush its disks.",
}

func syncFiles(c *tool.Call) error {
	if c.Has("data") && len(c.Args) == 0 {
		return errors.New("--data needs at least one argument")
	}
	for _, name := range c.Args {
		_, err := c.Stat(name)
		failOn(c, err, "error opening", name)
	}
	return nil
}

// resizing is a value of --size.
type resizing struct {
	operator byte // 0 for an exact size
	amount   int64
}

func parseResizing(c *tool.Call, text string) (r resizing, err error) {
	number := strings.TrimLeft(text, " \t")
	if number != "" && strings.IndexByte("+-<>/%", number[0]) >= 0 {
		r.operator, number = number[0], number[1:]
	}
	r.amount, err = tool.ParseSize(number)
	if err == nil && c.Has("io-blocks") {
		if r.amount > math.MaxInt64/units.DiskBlock {
			err = tool.ErrOverflow
		}
		r.amount *= units.DiskBlock
	}
	switch {
	case errors.Is(err, tool.ErrOverflow):
		return r, fmt.Errorf("Invalid number: %s: %w", c.QuoteValue(text), err)
	case err != nil:
		return r, fmt.Errorf("Invalid number: %s", c.QuoteValue(text))
	case r.amount == 0 && (r.operator == '/' || r.operator == '%'):
		return r, errors.New("division by zero")
	}
	return r, nil
}

// apply returns the new size, which is negative if it overflows.
func (r resizing) apply(size int64) int64 {
	switch r.operator {
	case '+':
		return size + r.amount
	case '-':
		return max(size-r.amount, 0)
	case '<':
		return min(size, r.amount)
	case '>':
		return max(size, r.amount)
	case '/':
		return size / r.amount * r.amount
	case '%':
		return units.Ceil(size, r.amount) * r.amount
	}
	return r.amount
}

func truncate(c *tool.Call) error {
	reference, hasReference := c.Lookup("reference")
	r, err := parseResizing(c, c.Value("size", "+0"))
	switch {
	case err != nil:
		return err
	case !hasReference && !c.Has("size"):
		return c.Usagef("you must specify either %s or %s", c.QuoteValue("--size"), c.QuoteValue("--reference"))
	case hasReference && r.operator == 0:
		return c.Usagef("you must specify a relative %s with %s", c.QuoteValue("--size"), c.QuoteValue("--reference"))
	case len(c.Args) == 0:
		return c.Usagef("missing file operand")
	case hasReference:
		info, err := c.Stat(reference)
		if failOn(c, err, "cannot stat", reference) {
			return nil
		}
		r = resizing{amount: r.apply(info.Size)}
	}
	return eachOperand(c, func(name string) { r.resize(c, name) })
}

func (r resizing) resize(c *tool.Call, name string) {
	flag := vfs.WriteOnly | vfs.Create
	if c.Has("no-create") {
		flag = vfs.WriteOnly
	}
	f, err := c.OpenFile(name, flag, 0o666)
	if err != nil {
		if flag&vfs.Create != 0 || !isMissing(err) {
			c.Failf("cannot open %s for writing: %v", tool.Quote(name), err)
		}
		return
	}
	defer f.Close()
	info, _ := f.Stat() // an open file has a status
	if size := r.apply(info.Size); size < 0 {
		c.Failf("overflow extending size of file %s", tool.Quote(name))
	} else if err := setSize(f, size); err != nil {
		c.Check()
		c.Failf("failed to truncate %s at %d bytes: %v", tool.Quote(name), size, err)
	}
}

// setSize cuts or extends an open file.
func setSize(f *proc.File, size int64) error {
	if f.Stored() == nil {
		return vfs.EINVAL
	}
	return errors.Unwrap(f.Stored().Truncate(size)) // without its path
}
