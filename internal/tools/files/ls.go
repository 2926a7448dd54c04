package files

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/version"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// lister is one run of ls.
type lister struct {
	lsOptions
	c       *tool.Call
	started bool     // something has been printed
	inside  []fileID // the directories that -R is in
	columns lsWidths
	scratch []byte
}

// lsFile is a name to list.
type lsFile struct {
	name  string
	shown string // the name, quoted
	kind  fs.FileMode
	info  *vfs.Info // nil if it was not needed or not to be had
	link  *lsFile   // the target of a link, if it was needed
}

// About the memory that listing one file takes, and knowing its status.
const (
	lsFileCost = int(unsafe.Sizeof(lsFile{}) + 16)
	statusCost = int(unsafe.Sizeof(vfs.Info{}))
)

func (f *lsFile) mode() fs.FileMode {
	if f.info != nil {
		return f.info.Mode
	}
	return f.kind
}

func (f *lsFile) status() *vfs.Info {
	if f.info == nil {
		return &noStatus
	}
	return f.info
}

var noStatus vfs.Info

func (f *lsFile) leadsToDirectory() bool {
	return f.kind.IsDir() || f.link != nil && f.link.mode().IsDir()
}

func ls(c *tool.Call) error {
	l := &lister{c: c}
	if err := l.readFlags(c); err != nil {
		return err
	}
	defer c.Sweep()()
	operands := operandsOrDot(c)
	c.Must(len(operands) * (lsFileCost + statusCost))
	all := make([]lsFile, 0, len(operands))
	for _, name := range operands {
		if f, ok := l.describeOperand(name); ok {
			all = append(all, f)
		}
	}
	l.arrange(all)
	var dirs []string
	files := slices.DeleteFunc(all, func(f lsFile) bool {
		if f.kind.IsDir() && !l.directoriesAsFiles {
			dirs = append(dirs, f.name)
		}
		return f.kind.IsDir() && !l.directoriesAsFiles
	})
	l.print(files)
	l.started = len(files) > 0
	for _, dir := range dirs {
		l.listDirectory(dir, l.recursive || len(operands) > 1, 2)
	}
	return nil
}

func (l *lister) fileCost() int {
	if l.needsStatus {
		return lsFileCost + statusCost
	}
	return lsFileCost
}

// fail reports a problem; the status is 2 for an operand and otherwise 1.
func (l *lister) fail(status int, action, name string, err error) {
	l.c.Check()
	l.c.Warnf("%s %s: %v", action, tool.Quote(name), err)
	l.c.Status = max(l.c.Status, status)
}

func (l *lister) describeOperand(name string) (lsFile, bool) {
	c := l.c
	c.Check()
	info, err := statFile(c, name, l.follow != walk.Never)
	if err == nil && isLink(info.Mode) && l.followDirectoryOperands {
		if target, targetErr := c.Stat(name); targetErr == nil && target.IsDir() {
			info = target
		} else if !isMissing(targetErr) && !errors.Is(targetErr, vfs.ELOOP) {
			err = targetErr
		}
	}
	if err != nil {
		l.fail(2, "cannot access", name, err)
		return lsFile{}, false
	}
	f := lsFile{name: name, kind: info.Mode.Type(), info: &info}
	l.describeLink(&f, name)
	return f, true
}

func (l *lister) describeEntry(dir string, entry vfs.Entry) lsFile {
	f := lsFile{name: entry.Name, kind: entry.Type}
	if !l.needsStatus && !(isLink(f.kind) && l.needsKind) {
		return f
	}
	path := entry.Name
	if dir != "." {
		path = join(dir, path)
	}
	info, err := statFile(l.c, path, l.follow == walk.Always)
	if err != nil {
		l.fail(1, "cannot access", path, err)
		return f
	}
	f.kind, f.info = info.Mode.Type(), &info
	l.describeLink(&f, path)
	return f
}

func (l *lister) describeLink(f *lsFile, path string) {
	if isLink(f.kind) && l.needsKind {
		f.link = readLinkTarget(l.c, path)
		f.link.shown = l.quoting.Quote(f.link.name)
		l.c.Must(linkCost(f))
	}
}

func linkCost(f *lsFile) int {
	if f.link == nil {
		return 0
	}
	return lsFileCost + statusCost + len(f.link.shown)
}

func readLinkTarget(c *tool.Call, link string) *lsFile {
	target := &lsFile{}
	target.name, _ = c.Readlink(link) // it was a link a moment ago
	if info, err := c.Stat(link); err == nil {
		target.info = &info
	}
	return target
}

func (l *lister) listDirectory(dir string, heading bool, trouble int) {
	c := l.c
	entries, err := c.ReadDir(dir)
	if err == nil && len(l.inside) > walk.MaxDepth {
		err = vfs.ENAMETOOLONG
	}
	if err != nil {
		l.fail(trouble, "cannot open directory", dir, err)
		return
	}
	if l.recursive {
		info, _ := c.Stat(dir) // it was just read
		if slices.Contains(l.inside, idOf(&info)) {
			c.Failf("%s: not listing already-listed directory", tool.QuoteIfNeeded(dir))
			c.Status = 2
			return
		}
		l.inside = append(l.inside, idOf(&info))
		defer func() { l.inside = l.inside[:len(l.inside)-1] }()
	}
	if heading {
		if l.started {
			c.Stdout.PutByte('\n')
		}
		l.started = true
		putLine(c, l.quoting.QuoteHeading(dir)+":", '\n')
	}
	cost := (len(entries) + 2) * l.fileCost()
	c.Must(cost)
	files := l.describeEntries(dir, entries)
	for i := range files {
		cost += linkCost(&files[i])
	}
	defer c.Release(cost)
	l.arrange(files)
	l.printTotal(files)
	l.print(files)
	for i := 0; l.recursive && i < len(files); i++ {
		if f := &files[i]; f.kind.IsDir() && !isDotOrDotDot(f.name) {
			l.listDirectory(join(dir, f.name), true, 1)
		}
	}
}

func (l *lister) describeEntries(dir string, entries []vfs.Entry) []lsFile {
	files := make([]lsFile, 0, len(entries)+2)
	for _, group := range [...][]vfs.Entry{{{Name: ".", Type: fs.ModeDir}, {Name: "..", Type: fs.ModeDir}}, entries} {
		for _, entry := range group {
			if l.c.Check(); !l.isHidden(entry.Name) {
				files = append(files, l.describeEntry(dir, entry))
			}
		}
	}
	return files
}

func (l *lister) isHidden(name string) bool {
	return name[0] == '.' && (l.dots == "" || l.dots == "almost-all" && isDotOrDotDot(name)) ||
		l.dots == "" && matchesAny(l.c, l.hide, name) || matchesAny(l.c, l.ignore, name)
}

func matchesAny(c *tool.Call, patterns []*pattern.Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(p *pattern.Pattern) bool { return p.Match(&c.Account, name) })
}

func compilePattern(c *tool.Call, text string, flags pattern.Flags) *pattern.Pattern {
	if !c.UTF8() {
		flags |= pattern.Bytes
	}
	return pattern.Compile(text, flags)
}

// arrange quotes, measures and sorts the files.
func (l *lister) arrange(files []lsFile) {
	l.measure(files)
	if l.sortBy == "none" {
		return
	}
	key := l.sortKey()
	slices.SortFunc(files, func(a, b lsFile) int {
		l.c.Check()
		if l.directoriesFirst && a.leadsToDirectory() != b.leadsToDirectory() {
			return falseFirst(b.leadsToDirectory())
		}
		if l.reverse {
			a, b = b, a
		}
		if order := key(a, b); order != 0 {
			return order
		}
		return strings.Compare(a.name, b.name)
	})
}

// falseFirst orders two things of which only the first has, or lacks, a quality.
func falseFirst(first bool) int {
	if first {
		return 1
	}
	return -1
}

func (l *lister) sortKey() func(a, b lsFile) int {
	switch l.sortBy {
	case "time":
		return func(a, b lsFile) int { return l.time.of(b.status()).Compare(l.time.of(a.status())) }
	case "size":
		return func(a, b lsFile) int { return cmp.Compare(b.status().Size, a.status().Size) }
	case "extension":
		return func(a, b lsFile) int { return strings.Compare(extension(a.name), extension(b.name)) }
	case "version":
		return func(a, b lsFile) int { return version.Compare(a.name, b.name) }
	case "width":
		return func(a, b lsFile) int { return l.nameWidth(&a) - l.nameWidth(&b) }
	}
	return func(a, b lsFile) int { return 0 }
}

func extension(name string) string {
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		return name[i:]
	}
	return ""
}

func (l *lister) printTotal(files []lsFile) {
	if l.format != "long" && !l.showBlocks {
		return
	}
	total := int64(0)
	for i := range files {
		total += files[i].status().Allocated
	}
	putLine(l.c, "total "+l.blockScale.Format(total), l.end)
}
