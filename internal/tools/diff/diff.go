package diff

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

func diff(c *tool.Call) error {
	d := &differ{Call: c, open: c.Open}
	if err := d.readOptions(); err != nil {
		return err
	}
	return d.run()
}

func (d *differ) run() error {
	c := d.Call
	from, hasFrom := c.Lookup("from-file")
	to, hasTo := c.Lookup("to-file")
	operands := c.Args
	switch {
	case hasFrom && hasTo:
		return errors.New("--from-file and --to-file both specified")
	case !hasFrom && !hasTo:
		if err := checkOperands(c, 2, 2); err != nil {
			return err
		}
		from, operands = operands[0], operands[1:]
	}
	for _, operand := range operands {
		names := [2]string{from, operand}
		if hasTo {
			names = [2]string{operand, to}
		}
		if err := d.compareOperands(names); err != nil {
			return err
		}
	}
	if c.Failed() {
		c.Status = 2
	}
	return nil
}

// entry is one of two things being compared.
type entry struct {
	name string
	vfs.Info
	absent bool // and standing in as empty
	err    error
}

// pair is two entries, and the directories in which they were found.
type pair struct {
	entries [2]entry
	parent  *pair
	depth   int
}

func (d *differ) stat(name string) entry {
	e := entry{name: name}
	switch {
	case name == "-":
		e.Info, e.err = d.FD(0).Stat()
		e.Mtime = d.Sys.Now()
	case d.Has("no-dereference"):
		e.Info, e.err = d.Lstat(name)
	default:
		e.Info, e.err = d.Stat(name)
	}
	return e
}

func (d *differ) mayBeAbsent(side int) bool {
	return d.Has("new-file") || side == 0 && d.Has("unidirectional-new-file")
}

func absentLike(name string, other entry) entry {
	return entry{name: name, absent: true, Info: vfs.Info{Mode: other.Mode, Mtime: time.Unix(0, 0)}}
}

func joinPath(dir, name string) string { return strings.TrimRight(dir, "/") + "/" + name }

func (d *differ) compareOperands(names [2]string) error {
	p := &pair{entries: [2]entry{d.stat(names[0]), d.stat(names[1])}}
	for i := range p.entries {
		switch e, other := &p.entries[i], p.entries[1-i]; {
		case other.err != nil:
		case (errors.Is(e.err, vfs.ENOENT) || errors.Is(e.err, vfs.ENOTDIR)) && d.mayBeAbsent(i):
			*e = absentLike(e.name, other)
		case e.IsDir() && other.name == "-":
			return errors.New("cannot compare '-' to a directory")
		case e.IsDir() && !other.IsDir():
			*e = d.stat(joinPath(e.name, path.Base(other.name)))
			return d.compare(p)
		}
	}
	return d.compare(p)
}

// label names an entry in a message.
func (d *differ) label(p *pair, side int) string {
	if side < len(d.labels) {
		return d.labels[side]
	}
	return p.entries[side].name
}

func (d *differ) differs(format string, args ...any) {
	d.Stdout.Printf(format, args...)
	d.Status = 1
}

func (d *differ) compare(p *pair) error {
	x, y := &p.entries[0], &p.entries[1]
	if x.err != nil || y.err != nil {
		for _, e := range p.entries {
			if e.err != nil {
				d.Failf("%s: %v", e.name, e.err)
			}
		}
		return d.Stdout.Err()
	}
	links := x.Mode.Type() == fs.ModeSymlink && y.Mode.Type() == fs.ModeSymlink
	anyLink := (x.Mode|y.Mode)&fs.ModeSymlink != 0
	switch {
	case x.name == y.name && !d.printsEqualFiles():
		if !x.IsDir() {
			d.reportSame(p)
		}
	case x.IsDir() && y.IsDir() && d.style == mergedStyle:
		return errors.New("-D option not supported with directories")
	case x.IsDir() && y.IsDir() && p.parent != nil && !d.Has("recursive"):
		d.Stdout.Printf("Common subdirectories: %s and %s\n", x.name, y.name)
	case x.IsDir() && y.IsDir():
		return d.compareDirectories(p)
	case links && !x.absent && !y.absent:
		d.compareLinks(p)
	case x.IsDir() || y.IsDir() || anyLink || p.parent != nil && !(x.Mode.IsRegular() && y.Mode.IsRegular()):
		d.reportKinds(p)
	default:
		d.compareFiles(p)
	}
	return d.Stdout.Err()
}

func (d *differ) reportKinds(p *pair) {
	for i, e := range p.entries {
		if p.entries[1-i].absent && p.parent != nil {
			d.differs("Only in %s: %s\n", p.parent.entries[i].name, path.Base(e.name))
			return
		}
	}
	d.differs("File %s is a %s while file %s is a %s\n", d.label(p, 0), kindOf(p.entries[0].Info), d.label(p, 1), kindOf(p.entries[1].Info))
}

func kindOf(info vfs.Info) string {
	switch mode := info.Mode; {
	case mode.IsRegular() && info.Size == 0:
		return "regular empty file"
	case mode.IsRegular():
		return "regular file"
	case mode.IsDir():
		return "directory"
	case mode&fs.ModeSymlink != 0:
		return "symbolic link"
	case mode&fs.ModeNamedPipe != 0:
		return "fifo"
	case mode&fs.ModeSocket != 0:
		return "socket"
	case mode&fs.ModeCharDevice != 0:
		return "character special file"
	}
	return "block special file"
}

func (d *differ) compareLinks(p *pair) {
	var targets [2]string
	for i, e := range p.entries {
		var err error
		if targets[i], err = d.Readlink(e.name); err != nil {
			d.Failf("%s: %v", e.name, err)
			return
		}
	}
	if targets[0] != targets[1] {
		d.differs("Symbolic links %s and %s differ\n", p.entries[0].name, p.entries[1].name)
	} else {
		d.reportSame(p)
	}
}

func (d *differ) reportSame(p *pair) {
	if d.Has("report-identical-files") {
		d.Stdout.Printf("Files %s and %s are identical\n", d.label(p, 0), d.label(p, 1))
	}
}

// loops reports whether a directory is one of its own ancestors, or absent.
func (p *pair) loops(side int) bool {
	e := &p.entries[side]
	for above := p.parent; above != nil && !e.absent; above = above.parent {
		if above.entries[side].SameFile(e.Info) {
			return true
		}
	}
	return e.absent
}

func (d *differ) compareDirectories(p *pair) error {
	d.Within(budget.NestingDepth, p.depth)
	if p.loops(0) && p.loops(1) {
		e := p.entries[0]
		if e.absent {
			e = p.entries[1]
		}
		d.Failf("%s: recursive directory loop", e.name)
		return nil
	}
	order := strings.Compare
	if d.foldsNames() {
		order = func(x, y string) int { return strings.Compare(strings.ToLower(x), strings.ToLower(y)) }
	}
	var lists [2][]vfs.Entry
	for i, e := range p.entries {
		var err error
		if e.absent {
			continue
		} else if lists[i], err = d.ReadDir(e.name); err != nil {
			d.Failf("%s: %v", e.name, err)
			return nil
		}
		lists[i] = slices.DeleteFunc(lists[i], func(child vfs.Entry) bool {
			return p.parent == nil && order(child.Name, d.Value("starting-file", "")) < 0 ||
				slices.ContainsFunc(d.excludes, func(glob *pattern.Pattern) bool { return glob.Match(&d.Account, child.Name) })
		})
		slices.SortStableFunc(lists[i], func(x, y vfs.Entry) int { return order(x.Name, y.Name) })
	}
	for len(lists[0])+len(lists[1]) > 0 {
		var names [2]string
		for i := range lists {
			if len(lists[i]) > 0 && (len(lists[1-i]) == 0 || order(lists[i][0].Name, lists[1-i][0].Name) <= 0) {
				names[i] = lists[i][0].Name
			}
		}
		for i, name := range names {
			if name != "" {
				lists[i] = lists[i][1:]
			}
		}
		if err := d.compareChildren(p, names); err != nil {
			return err
		}
	}
	return nil
}

// compareChildren compares two entries of the directories. One name may be empty.
func (d *differ) compareChildren(p *pair, names [2]string) error {
	child := &pair{parent: p, depth: p.depth + 1}
	for i, name := range names {
		if name == "" {
			continue
		}
		if names[1-i] == "" && !d.mayBeAbsent(1-i) {
			d.differs("Only in %s: %s\n", p.entries[i].name, name)
			return d.Stdout.Err()
		}
		if child.entries[i] = d.stat(joinPath(p.entries[i].name, name)); names[1-i] == "" {
			child.entries[1-i] = absentLike(joinPath(p.entries[1-i].name, name), child.entries[i])
		}
	}
	return d.compare(child)
}

// printsEqualFiles reports whether the format shows lines that did not change.
func (d *differ) printsEqualFiles() bool {
	return !d.brief && (d.style == mergedStyle || d.style == columnStyle && !d.Has("suppress-common-lines"))
}

func (d *differ) compareFiles(p *pair) {
	var in [2]*tool.Input
	binary := false
	for i, e := range p.entries {
		var err error
		if e.absent {
			in[i] = d.WrapInput(strings.NewReader(""))
		} else if in[i], err = d.open(e.name); err != nil {
			d.Failf("%s: %v", e.name, err)
			return
		}
		defer in[i].Close()
		binary = binary || !d.Has("text") && isBinary(in[i].Peek(binaryPeek))
	}
	var same bool
	if exact := !d.altersLines() && !d.blankLines && d.ignoreLines == nil && !d.Has("strip-trailing-cr"); binary || d.brief && exact {
		skipEqual(in, math.MaxInt64, nil)
		same = in[0] == in[1] || len(in[0].Peek(1)) == 0 && len(in[1].Peek(1)) == 0
	} else {
		same = d.compareLines(p, in)
	}
	for i := range in {
		if err := in[i].Err(); err != nil {
			d.Failf("%s: %v", p.entries[i].name, err)
			return
		}
	}
	switch {
	case same:
		d.reportSame(p)
	case d.brief:
		d.differs("Files %s and %s differ\n", d.label(p, 0), d.label(p, 1))
	case binary:
		d.differs("Binary files %s and %s differ\n", d.label(p, 0), d.label(p, 1))
	default:
		d.Status = 1
	}
}

// compareLines prints the changes, and reports whether none counted. It leaves a read error in its input.
func (d *differ) compareLines(p *pair, in [2]*tool.Input) (same bool) {
	var data [2][]byte
	for i := range in {
		var err error
		if i == 1 && in[0] == in[1] {
			data[1] = budget.Append(&d.Account, nil, data[0]...)
		} else if data[i], err = in[i].ReadAll(); err != nil {
			d.Check()
			return false
		}
		if d.Has("strip-trailing-cr") {
			data[i] = stripCRs(data[i])
		}
		if (d.style == edStyle || d.style == forwardEdStyle) && len(data[i]) > 0 && !isComplete(data[i]) {
			data[i] = budget.Append(&d.Account, data[i], '\n')
			defer d.Failf("%s: No newline at end of file\n", d.label(p, i))
		}
		defer d.Release(cap(data[i]))
	}
	if !d.printsEqualFiles() && bytes.Equal(data[0], data[1]) {
		return true
	}
	r := report{differ: d, pair: p, out: d.Stdout, functionFound: -1}
	for i := range data {
		r.texts[i] = linediff.Split(&d.Account, data[i])
		defer r.texts[i].Release(&d.Account)
	}
	options := linediff.Options{Horizon: d.horizon, Minimal: d.Has("minimal")}
	if d.altersLines() {
		options.Key = d.key
	}
	changes := linediff.Compare(&d.Account, r.texts[0], r.texts[1], options)
	defer linediff.Release(&d.Account, changes)
	same = !slices.ContainsFunc(changes, func(change linediff.Change) bool { return !r.ignorable(change) })
	if !d.brief && !same || d.printsEqualFiles() {
		r.print(changes)
	}
	return same
}
