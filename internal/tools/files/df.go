package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
)

var dfSpec = tool.Spec{
	Name: "df", Usage: "[OPTION]... [FILE]...", Run: df,
	Summary: "Print how much space is used and free.",
	Flags: `-h, --human-readable     sizes like 1.5K
-H, --si                 the same, in powers of 1000
-k                       sizes in KiB, the default
-m, --megabytes          sizes in MiB
-B, --block-size=SIZE    sizes in this unit
-i, --inodes             count inodes
-T, --print-type         add the type
-P, --portability        use POSIX's headings
--output[=FIELDS]        any of source,fstype,itotal,iused,iavail,ipcent,size,used,avail,pcent,file,target
--total                  add a line of sums
-t, --type=TYPE          only filesystems of this type
-x, --exclude-type=TYPE  none of this type
-a, --all                accepted, with no effect
-l, --local              accepted, with no effect
--sync, --no-sync        accepted, with no effect
-v                       accepted, with no effect`,
	Differs: "The size is the sandbox's memory limit, on every mount, and inodes are not counted.",
}

// volumeSpace returns the room that files have, which is the memory limit.
func volumeSpace(c *tool.Call) (size, used int64) {
	const withoutLimit = 1 << 40
	b := c.Budget()
	size = cmp.Or(b.Limits[budget.Memory], withoutLimit)
	return size, min(units.Ceil(b.Used(), units.DiskBlock)*units.DiskBlock, size)
}

// mountPoint returns the highest directory above a file that is on its device.
func mountPoint(c *tool.Call, name string) string {
	path, err := resolve(c, name, anyMayBeMissing, true)
	if err != nil {
		return "/"
	}
	for info, _ := c.Stat(path); path != "/"; path = dirOf(path) {
		if parent, err := c.Stat(dirOf(path)); err == nil && parent.Dev != info.Dev && info.Dev != 0 {
			break
		}
	}
	return path
}

// dfRow is a line of df.
type dfRow struct {
	source, kind, file, target string
	size, used                 int64
}

// dfColumn is a field of --output.
type dfColumn struct {
	name, heading string
	least         int // width; negative to align left
}

var dfColumns = [...]dfColumn{
	{"source", "Filesystem", -14}, {"fstype", "Type", -4},
	{"itotal", "Inodes", 5}, {"iused", "IUsed", 5}, {"iavail", "IFree", 5}, {"ipcent", "IUse%", 4},
	{"size", "Size", 5}, {"used", "Used", 5}, {"avail", "Avail", 5}, {"pcent", "Use%", 4},
	{"file", "File", -1}, {"target", "Mounted on", -1},
}

func df(c *tool.Call) error {
	scale, err := readScale(c, "DF_BLOCK_SIZE")
	if err != nil {
		return err
	}
	scale = orBlocks(c, scale)
	columns, err := readColumns(c, scale)
	if err != nil {
		return err
	}
	rows := dfRows(c)
	if only := c.Values("type"); only != nil && !slices.Contains(only, units.VolumeType) || slices.Contains(c.Values("exclude-type"), units.VolumeType) {
		return errors.New("no file systems processed")
	}
	if len(rows) == 0 {
		return nil
	}
	widths := make([]int, len(columns))
	for i, column := range columns {
		widths[i] = max(column.least, -column.least, len(column.heading))
		for _, row := range rows {
			widths[i] = max(widths[i], len(row.cell(column.name, scale)))
		}
	}
	printLine := func(cell func(dfColumn) string) {
		for i, column := range columns {
			if i > 0 {
				c.Stdout.PutByte(' ')
			}
			if column.least > 0 {
				c.Stdout.Printf("%*s", widths[i], cell(column))
			} else {
				c.Stdout.Printf("%-*s", widths[i]*min(len(columns)-1-i, 1), cell(column))
			}
		}
		c.Stdout.PutByte('\n')
	}
	printLine(func(column dfColumn) string { return column.heading })
	for _, row := range rows {
		printLine(func(column dfColumn) string { return row.cell(column.name, scale) })
	}
	return nil
}

func dfRows(c *tool.Call) (rows []dfRow) {
	size, used := volumeSpace(c)
	if len(c.Args) == 0 {
		rows = []dfRow{{units.VolumeType, units.VolumeType, "-", "/", size, used}}
	}
	for _, name := range c.Args {
		if _, err := c.Stat(name); err != nil {
			c.Failf("%s: %v", tool.QuoteIfNeeded(name), err)
		} else {
			c.Must(mapEntryCost)
			rows = append(rows, dfRow{units.VolumeType, units.VolumeType, name, mountPoint(c, name), size, used})
		}
	}
	if n := int64(len(rows)); n > 0 && c.Has("total") {
		rows = append(rows, dfRow{"total", "-", "-", "-", n * size, n * used})
	}
	return rows
}

func (r dfRow) cell(field string, scale units.Scale) string {
	switch field {
	case "source":
		return r.source
	case "fstype":
		return r.kind
	case "file":
		return r.file
	case "target":
		return r.target
	case "size":
		return scale.Format(r.size)
	case "used":
		return scale.Format(r.used)
	case "avail":
		return scale.Format(r.size - r.used)
	case "pcent":
		return strconv.FormatInt(units.Ceil(100*r.used, r.size), 10) + "%"
	case "ipcent":
		return "-"
	}
	return "0"
}

func readColumns(c *tool.Call, scale units.Scale) (columns []dfColumn, err error) {
	fields := "source,size,used,avail,pcent,target"
	if c.Has("inodes") {
		fields = "source,itotal,iused,iavail,ipcent,target"
	}
	if c.Has("print-type") {
		fields = strings.Replace(fields, ",", ",fstype,", 1)
	}
	if c.Has("output") {
		if fields = strings.Join(c.Values("output"), ","); fields == "" {
			fields = "source,fstype,itotal,iused,iavail,ipcent,size,used,avail,pcent,file,target"
		}
	}
	for field := range strings.SplitSeq(fields, ",") {
		named := func(column dfColumn) bool { return column.name == field }
		i := slices.IndexFunc(dfColumns[:], named)
		if i < 0 {
			return nil, c.Usagef("option --output: field %s unknown", c.QuoteValue(field))
		} else if slices.ContainsFunc(columns, named) {
			return nil, c.Usagef("option --output: field %s used more than once", c.QuoteValue(field))
		}
		column := dfColumns[i]
		switch posix := c.Has("portability"); {
		case scale.Base != 0:
		case field == "size" && posix:
			column.heading = fmt.Sprint(scale.Unit, "-blocks")
		case field == "size":
			column.heading = unitName(scale.Unit) + "-blocks"
		case field == "avail" && !c.Has("output"):
			column.heading = "Available"
		case field == "pcent" && posix:
			column.heading = "Capacity"
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func unitName(unit int64) string {
	if unit%1024 == 0 {
		return strings.Replace(units.Human(unit, 1024), ".0", "", 1)
	}
	return strings.Replace(units.Human(unit, 1000), ".0", "", 1) + "B"
}
