package text

import (
	"math"

	"github.com/whelk-sh/whelk/internal/tool"
)

var foldSpec = tool.Spec{
	Name: "fold", Usage: "[OPTION]... [FILE]...", Summary: "Break long lines.", Run: fold,
	Rewrite: func(args []string) []string { return rewriteNumbers(args, "--width", "w") },
	Flags: `-w, --width=WIDTH  break after WIDTH columns (80); each byte fills one
-b, --bytes  count tabs, backspaces and returns as one column too
-s, --spaces  break after a blank where there is one`,
}

type folder struct {
	limit               int
	countsBytes, spaces bool
}

func fold(c *tool.Call) error {
	limit, err := parseBounded(c, c.Value("width", "80"), 1, math.MaxInt64, "invalid number of columns")
	if err != nil {
		return err
	}
	f := folder{int(min(limit, math.MaxInt/2)), c.Has("bytes"), c.Has("spaces")}
	return c.EachInput(func(_ string, in *tool.Input) error {
		for more := true; more && c.Stdout.Err() == nil; {
			// An unfinished row is measured again, so wait until it may have doubled.
			held := len(in.Buffered())
			for more = in.Fill(); more && held > tool.BlockSize && len(in.Buffered()) < 2*held; {
				more = in.Fill()
			}
			for size := f.rowSize(in.Buffered()); size > 0; size = f.rowSize(in.Buffered()) {
				row := in.Take(size)
				if c.Stdout.Put(row); row[size-1] != '\n' {
					c.Stdout.PutByte('\n')
				}
			}
		}
		c.Stdout.Put(in.Take(len(in.Buffered())))
		return nil
	})
}

// rowSize returns how much of data makes the next row, or 0 if it all fits.
func (f *folder) rowSize(data []byte) int {
	column := 0
	for i, b := range data {
		switch {
		case b > '\r':
			column++
		case b == '\n':
			return i + 1
		case f.countsBytes:
			column++
		case b == '\b':
			column = max(column-1, 0)
		case b == '\r':
			column = 0
		case b == '\t':
			column += 8 - column%8
		default:
			column++
		}
		if column > f.limit && i > 0 {
			for end := i; f.spaces && end > 0; end-- {
				if isBlank(data[end-1]) {
					return end
				}
			}
			return i
		}
	}
	return 0
}
