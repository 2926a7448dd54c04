package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/internal/walk"
)

var duSpec = tool.Spec{
	Name: "du", Usage: "[OPTION]... [FILE]...", Run: du,
	Summary: "Print the space that files and directories take.",
	Flags: `-a, --all                a line for each file, not only for directories
-s, --summarize          a line for each operand only
-d, --max-depth=N        lines only down to N levels below the operands
-t, --threshold=SIZE     lines only for at least this size or, if negative, at most
-c, --total              a last line with the sum
-S, --separate-dirs      leave subdirectories out of a directory's size
--apparent-size          count the bytes in files, not their blocks
-b, --bytes              the same, with sizes in bytes
--inodes                 count files
-l, --count-links        count a file once for each of its names
-h, --human-readable     sizes like 1.5K
--si                     the same, in powers of 1000
-k                       sizes in KiB, the default
-m, --megabytes          sizes in MiB
-B, --block-size=SIZE    sizes in this unit
--time[=WORD]            add the latest time of modification, or atime or ctime
--time-style=STYLE       full-iso, long-iso, iso or +FORMAT
-L, --dereference        follow links
-D, -H, --dereference-args  follow links that are operands
-P, --no-dereference     follow none, the default
-x, --one-file-system    stay out of other filesystems
--exclude=PATTERN        leave out files that match
-X, --exclude-from=FILE  read such patterns from a file
--files0-from=FILE       read the operands, ended by NULs, from a file
-0, --null               end each line with NUL`,
	Differs: "Files in memory take blocks as on ext4.",
}

// usage is what a set of files takes.
type usage struct {
	size   int64
	latest time.Time
}

func (u *usage) add(other usage) {
	if u.size += other.size; other.latest.After(u.latest) {
		u.latest = other.latest
	}
}

type diskUsage struct {
	c                *tool.Call
	walker           walk.Walker
	all, separate    bool
	apparent, inodes bool
	maxDepth         int
	threshold        int64
	scale            units.Scale
	showTime         bool
	time             timeField
	timeStyle        timeStyle
	end              byte
	excludes         []*pattern.Pattern
	seen             map[fileID]struct{} // nil if files may count twice
	anyMayRecur      bool                // not only files with several names
	dirs             []usage             // of the directories that the walk is in
	total            usage
}

func du(c *tool.Call) error {
	d := &diskUsage{
		c: c, all: c.Has("all"), separate: c.Has("separate-dirs"), end: terminator(c, "null"),
		apparent: c.Has("apparent-size") || c.Has("bytes"), inodes: c.Has("inodes"),
	}
	d.walker = walk.Walker{Process: c.Process, OneFileSystem: c.Has("one-file-system"), Visit: d.visit, Leave: d.leave, Fail: d.unreachable}
	if err := d.readFlags(); err != nil {
		return err
	}
	list, hasList := c.Lookup("files0-from")
	d.anyMayRecur = hasList || len(c.Args) > 1 || d.walker.Follow == walk.Always
	if !c.Has("count-links") {
		d.seen = map[fileID]struct{}{}
	}
	switch {
	case !hasList:
		for _, name := range operandsOrDot(c) {
			d.measure(name)
		}
	case len(c.Args) > 0:
		return c.Usagef("extra operand %s\nfile operands cannot be combined with --files0-from", c.QuoteValue(c.Args[0]))
	default:
		if err := eachRecord(c, list, 0, d.measure); err != nil {
			return fmt.Errorf("cannot open %s for reading: %w", tool.Quote(list), err)
		}
	}
	if c.Has("total") {
		d.print(d.total, "total")
	}
	return nil
}

func eachRecord(c *tool.Call, name string, delimiter byte, use func(string)) error {
	in, err := c.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	for in.Delimiter = delimiter; in.Scan(); {
		use(string(in.Text()))
	}
	return in.Err()
}

func (d *diskUsage) readFlags() (err error) {
	c := d.c
	switch c.Last("dereference", "dereference-args", "no-dereference") {
	case "dereference":
		d.walker.Follow = walk.Always
	case "dereference-args":
		d.walker.Follow = walk.Roots
	}
	if d.scale, err = readScale(c, "DU_BLOCK_SIZE"); err != nil {
		return err
	}
	if d.scale = orBlocks(c, d.scale); d.inodes {
		d.scale = units.Scale{Base: d.scale.Base, Unit: 1}
	}
	if text, given := c.Lookup("threshold"); given {
		magnitude, negative := strings.CutPrefix(text, "-")
		if d.threshold, err = tool.ParseSize(magnitude); err != nil {
			return badSize(c, "--threshold", text, err)
		} else if negative {
			d.threshold = -d.threshold
		}
	}
	var word string
	if word, d.showTime = c.Lookup("time"); word != "" {
		d.time, err = parseTimeField(c, word)
	}
	if d.showTime && err == nil {
		d.timeStyle, err = parseTimeStyle(c, c.Value("time-style", cmp.Or(c.Getenv("TIME_STYLE"), "long-iso")))
	}
	if err != nil {
		return err
	}
	return cmp.Or(d.readDepth(), d.readExcludes())
}

func (d *diskUsage) readDepth() (err error) {
	c := d.c
	text, given := c.Lookup("max-depth")
	if d.maxDepth = unlimited; given {
		if d.maxDepth, err = strconv.Atoi(text); err != nil {
			return c.Usagef("invalid maximum depth %s", c.QuoteValue(text))
		}
	}
	switch {
	case !c.Has("summarize"):
		return nil
	case d.all:
		return c.Usagef("cannot both summarize and show all entries")
	case given && d.maxDepth != 0:
		return c.Usagef("warning: summarizing conflicts with --max-depth=%d", d.maxDepth)
	case given:
		c.Warnf("warning: summarizing is the same as using --max-depth=0")
	}
	d.maxDepth = 0
	return nil
}

func (d *diskUsage) readExcludes() error {
	c := d.c
	exclude := func(text string) {
		c.Must(64 * (len(text) + 4))
		d.excludes = append(d.excludes, compilePattern(c, text, 0))
	}
	for _, text := range c.Values("exclude") {
		exclude(text)
	}
	for _, name := range c.Values("exclude-from") {
		if err := eachRecord(c, name, '\n', func(line string) { exclude(strings.TrimRight(line, " \t\r")) }); err != nil {
			return c.Usagef("%s: %v", tool.QuoteIfNeeded(name), err)
		}
	}
	return nil
}

// isExcluded tries the path, and what follows each of its slashes.
func (d *diskUsage) isExcluded(path string) bool {
	for more := d.excludes != nil; more; _, path, more = strings.Cut(path, "/") {
		if matchesAny(d.c, d.excludes, path) {
			return true
		}
	}
	return false
}

func (d *diskUsage) measure(name string) {
	if name == "" {
		d.c.Failf("invalid zero-length file name")
		return
	}
	_ = d.walker.Walk(squeezeSlashes(name)) // the functions report for themselves
}

func (d *diskUsage) unreachable(n *walk.Node, err error) error {
	switch {
	case errors.Is(err, walk.ErrLoop), d.isExcluded(n.Path):
	case n.IsDir():
		failOn(d.c, err, "cannot read directory", n.Path)
	default:
		failOn(d.c, err, "cannot access", n.Path)
	}
	return nil
}

func (d *diskUsage) visit(n *walk.Node) error {
	if d.isExcluded(n.Path) || d.walker.OneFileSystem && n.OnOtherDevice() {
		return fs.SkipDir
	}
	info, err := statNode(n, d.walker.Follow)
	if failOn(d.c, err, "cannot access", n.Path) {
		return fs.SkipDir
	}
	if d.seen != nil && (d.anyMayRecur || info.Links > 1 && !n.IsDir()) {
		if _, counted := d.seen[idOf(info)]; counted {
			return fs.SkipDir
		}
		d.c.Must(mapEntryCost)
		d.seen[idOf(info)] = struct{}{}
	}
	own := usage{info.Allocated, d.time.of(info)}
	if d.inodes {
		own.size = 1
	} else if d.apparent {
		own.size = info.Size
	}
	if d.total.add(own); n.IsDir() {
		d.dirs = append(d.dirs, own)
		return nil
	}
	if n.Depth > 0 {
		d.dirs[n.Depth-1].add(own)
	}
	if d.all || n.Depth == 0 {
		d.report(n, own)
	}
	return nil
}

func (d *diskUsage) leave(n *walk.Node) error {
	dir := d.dirs[n.Depth]
	if d.dirs = d.dirs[:n.Depth]; n.Depth > 0 && !d.separate {
		d.dirs[n.Depth-1].add(dir)
	}
	d.report(n, dir)
	return nil
}

func (d *diskUsage) report(n *walk.Node, u usage) {
	if (n.Depth <= d.maxDepth || n.Depth == 0) && u.size >= d.threshold && (d.threshold >= 0 || u.size <= -d.threshold) {
		d.print(u, n.Path)
	}
}

func (d *diskUsage) print(u usage, name string) {
	b := append(d.scale.Append(d.c.Stdout.Spare(), u.size), '\t')
	if d.showTime {
		b = append(d.timeStyle.append(d.c, b, u.latest), '\t')
	}
	d.c.Stdout.Put(append(append(b, name...), d.end))
}
