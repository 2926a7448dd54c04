package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/compress"
)

// This file prints the tables of xz -l and zstd -l.

// listStyle is how one of them writes its table.
type listStyle struct {
	heading, rule string
	row           func(o outcome, check, name string) string
}

// list runs the filter as a test, and prints a row for each file and one for the totals.
func (f *filter) list(style listStyle) error {
	switch {
	case slices.Contains(f.Files(), "-"):
		return f.Fatalf(1, "--list does not support reading from standard input")
	case f.verbose:
		return f.Unsupported("--list with --verbose")
	}
	var total outcome
	var checks []string
	files := 0
	f.report = func(o outcome) {
		if files++; files == 1 {
			f.Stdout.WriteString(style.heading)
		}
		f.Stdout.WriteString(style.row(o, o.layout.Check, o.from))
		total.plain, total.packed = total.plain+o.plain, total.packed+o.packed
		total.layout = compress.Layout{
			Streams: total.layout.Streams + o.layout.Streams, Blocks: total.layout.Blocks + o.layout.Blocks,
			Skipped: total.layout.Skipped + o.layout.Skipped, Unsized: total.layout.Unsized || o.layout.Unsized,
		}
		if !slices.Contains(checks, o.layout.Check) {
			checks = append(checks, o.layout.Check)
		}
	}
	err := f.run()
	if files > 1 {
		f.Stdout.WriteString(style.rule + style.row(total, strings.Join(checks, ","), fmt.Sprint(files, " files")))
	}
	return err
}

var xzList = listStyle{
	heading: "Strms  Blocks   Compressed Uncompressed  Ratio  Check   Filename\n",
	rule:    "-------------------------------------------------------------------------------\n",
	row:     xzRow,
}

func xzRow(o outcome, check, name string) string {
	ratio := "---"
	if o.packed < 10*o.plain {
		ratio = fmt.Sprintf("%.3f", float64(o.packed)/float64(o.plain))
	}
	size := func(n int64) string {
		if value, unit := scaled(n, 10000); unit != "B" {
			return fmt.Sprintf("%.1f %s", value, unit)
		}
		return fmt.Sprint(n, " B")
	}
	return fmt.Sprintf("%5d %7d  %11s  %11s  %5s  %-7s %s\n", o.layout.Streams, o.layout.Blocks, size(o.packed), size(o.plain), ratio, check, name)
}

var zstdList = listStyle{
	heading: "Frames  Skips  Compressed  Uncompressed  Ratio  Check  Filename\n",
	rule:    "----------------------------------------------------------------- \n",
	row:     zstdRow,
}

func zstdRow(o outcome, check, name string) string {
	size := func(n int64) string {
		value, unit := scaled(n, 1024)
		decimals := 2
		if value >= 100 || unit == "B" {
			decimals = 0
		} else if value >= 10 {
			decimals = 1
		}
		return fmt.Sprintf("%.*f%4s", decimals, value, unit)
	}
	plain, ratio := size(o.plain), fmt.Sprintf("%.3f", float64(o.plain)/float64(o.packed))
	if o.layout.Unsized {
		plain, ratio = "", ""
	}
	return fmt.Sprintf("%6d  %5d  %10s  %12s  %5s  %5s  %s\n", o.layout.Streams+o.layout.Skipped, o.layout.Skipped, size(o.packed), plain, ratio, check, name)
}

// scaled returns a size in the first binary unit that brings it under limit.
func scaled(size int64, limit float64) (value float64, unit string) {
	value = float64(size)
	for _, unit = range [...]string{"B", "KiB", "MiB", "GiB"} {
		if value < limit {
			return value, unit
		}
		value /= 1024
	}
	return value, "TiB"
}
