package grep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/globset"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// tree chooses the files that rg searches.
type tree struct {
	r                 *ripgrep
	globs, types      globset.Set
	ignorer           *ignorer
	hidden            bool
	maxDepth, maxSize int64
	outputFile        *vfs.Info
	found             bool

	sortKey    string // "" for the order of the walk
	descending bool
	unsorted   []sortedTarget
}

// sortedTarget has a key for each name in its path, since rg sorts each
// directory by itself.
type sortedTarget struct {
	target
	keys []sortKey
}

type sortKey struct {
	time int64
	name string
}

func newTree(r *ripgrep, types *typeTable) (*tree, error) {
	c := r.c
	t := &tree{
		r: r, hidden: r.on("hidden") || r.unrestricted() >= 2,
		maxDepth: r.number("max-depth", math.MaxInt64), maxSize: r.size("max-filesize"),
	}
	for _, flag := range []string{"glob", "iglob"} {
		for _, glob := range c.Values(flag) {
			if err := t.globs.Add(c, glob, flag == "iglob" || r.on("glob-case-insensitive")); err != nil {
				return nil, err
			}
		}
	}
	if flag := c.Last("sort", "sortr", "sort-files", "no-sort-files"); flag == "sort" || flag == "sortr" {
		key := r.choice(flag, "", "accessed", "created", "modified", "none", "path")
		if key == "created" {
			return nil, c.Unsupported("--" + flag + " created")
		}
		if t.descending = flag == "sortr"; key != "none" && (key != "path" || t.descending) {
			t.sortKey = key
		}
	}
	if info, err := c.FD(1).Stat(); err == nil && info.Mode.IsRegular() && r.re != nil {
		t.outputFile = &info
	}
	return t, types.selectInto(c, &t.types)
}

func (t *tree) addPaths() error {
	r := t.r
	w := walk.Walker{Process: r.c.Process, Follow: walk.Roots, OneFileSystem: r.on("one-file-system"), Visit: t.visit, Fail: t.fail}
	w.Leave = func(n *walk.Node) error {
		t.ignorer.leave(n)
		return nil
	}
	if r.on("follow") {
		w.Follow = walk.Always
	}
	for _, root := range r.paths {
		var err error
		if root == "-" {
			err = r.queue.add(target{path: root, name: "<stdin>", operand: true})
		} else if err = w.Walk(root); err == nil {
			err = t.addSorted()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) nameOf(n *walk.Node) string {
	if t.r.implied {
		return strings.TrimPrefix(n.Path, "./")
	}
	return n.Path
}

func (t *tree) fail(n *walk.Node, err error) error {
	message := n.Path + ": " + osError(err)
	if errors.Is(err, walk.ErrLoop) {
		message = fmt.Sprintf("File system loop found: %s points to an ancestor %s", n.Path, n.Loop().Path)
	}
	return t.r.queue.report(t.r.complaint(message))
}

func (t *tree) visit(n *walk.Node) error {
	switch {
	case n.Type == fs.ModeSymlink && (n.Depth == 0 || t.r.on("follow")):
		return t.fail(n, vfs.ENOENT)
	case n.Depth > 0 && !t.wanted(n), n.IsDir() && int64(n.Depth) >= t.maxDepth:
		return fs.SkipDir
	case n.IsDir():
		if t.ignorer == nil {
			t.ignorer = newIgnorer(t.r)
		}
		t.ignorer.enter(n)
		return nil
	}
	t.found = true
	file := target{path: n.Abs, name: t.nameOf(n), operand: n.Depth == 0}
	if t.sortKey == "" {
		return t.r.queue.add(file)
	}
	t.r.c.Must(2*len(n.Abs) + 24*n.Depth)
	t.unsorted = budget.Append(&t.r.c.Account, t.unsorted, sortedTarget{file, t.keys(n)})
	return nil
}

// wanted applies the filters, of which -g outranks the rest.
func (t *tree) wanted(n *walk.Node) bool {
	if !n.IsDir() && !n.Type.IsRegular() {
		return false
	}
	c := t.r.c
	relative := strings.TrimPrefix(n.Path, "./")
	if rest, ok := strings.CutPrefix(relative, c.Dir); ok && strings.HasPrefix(rest, "/") {
		relative = rest[1:]
	}
	v := t.globs.Override(c, relative, n.Name, n.IsDir())
	if v == globset.Undecided {
		if v = t.ignorer.decide(n, relative); v != globset.Excludes && !n.IsDir() {
			v = cmp.Or(t.types.Override(c, n.Name, n.Name, false), v)
		}
	}
	if v == globset.Excludes || v == globset.Undecided && !t.hidden && n.Name[0] == '.' {
		return false
	}
	if n.IsDir() || t.maxSize == math.MaxInt64 && t.outputFile == nil {
		return true
	}
	info, err := n.Stat()
	return err != nil || info.Size <= t.maxSize && (t.outputFile == nil || !info.SameFile(*t.outputFile))
}

func (t *tree) keys(n *walk.Node) []sortKey {
	keys := make([]sortKey, n.Depth)
	for ; n.Depth > 0; n = n.Parent {
		key := &keys[n.Depth-1]
		if key.name = n.Name; t.sortKey == "path" {
			continue
		}
		if info, err := n.Stat(); err == nil && t.sortKey == "modified" {
			key.time = info.Mtime.UnixNano()
		} else if err == nil {
			key.time = info.Atime.UnixNano()
		}
	}
	return keys
}

func (t *tree) addSorted() error {
	slices.SortFunc(t.unsorted, func(a, b sortedTarget) int {
		if t.r.c.Check(); t.descending {
			a, b = b, a
		}
		return slices.CompareFunc(a.keys, b.keys, func(x, y sortKey) int {
			return cmp.Or(cmp.Compare(x.time, y.time), strings.Compare(x.name, y.name))
		})
	})
	for _, file := range t.unsorted {
		if err := t.r.queue.add(file.target); err != nil {
			return err
		}
	}
	t.unsorted = t.unsorted[:0]
	return nil
}
