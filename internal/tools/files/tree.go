package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/globset"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/version"
	"github.com/whelk-sh/whelk/internal/walk"
)

var treeSpec = tool.Spec{
	Name: "tree", Usage: "[OPTION]... [DIRECTORY]...", Run: tree, Version: "tree 2.1.0",
	Summary: "Draw what directories hold.",
	Flags: `-a                also names that start with a dot
-d                only directories
-L LEVELS         go no deeper than this
-P PATTERN        only files that match; | separates alternatives
-I PATTERN        no files that match
--gitignore       no files that a .gitignore in the tree names
--fromfile        draw the paths that the operands list; . is standard input
--ignore-case     match in either case
--matchdirs       everything in a directory that matches -P
--prune           no directories with nothing to show
--filelimit=N     stay out of directories with more entries
-l                follow links to directories
-x                stay out of other filesystems
-f                whole paths
-F                mark the type as ls -F does
-Q                names in double quotes
-q                ? for what cannot be printed
-N                names as they are
-p                the mode
-u                the owner
-g                the group
-s                the size
-h                the size, like 1.5K
--si              the same, in powers of 1000
--du              the size, with that of all inside
-D                the time
--timefmt=FORMAT  the time, as strftime writes it
--inodes          the inode number
--device          the device number
--metafirst       put those facts before the lines
-v                sort by version number
-t                sort by the time of modification
-c                sort by, and show, the time of the last change of status
-U                do not sort
--sort=WORD       name, version, size, mtime or ctime
-r                sort backwards
--dirsfirst       directories first
--filesfirst      directories last
-i                draw no lines
--charset=NAME    draw them in utf-8 or ascii
-C                colour by $LS_COLORS
-n                no colour, the default
-J                write JSON
--noreport        no counts at the end
-o FILE           write to this file`,
	Differs: "There is no XML or HTML output, or --info. --fromfile draws names only. --gitignore follows git, where tree 2.1.0 applies `name/` only beside the .gitignore. -C uses the colours of ls. The sum under --du is that of the operands.",
}

// treeNode is a file that tree shows.
type treeNode struct {
	lsFile
	path     string
	size     int64
	problem  string
	children []*treeNode
	ignores  globset.Set // its .gitignore, while it is being read

	isDir   bool // or a link to one
	matched bool // it, or a directory above it, matches -P under --matchdirs
}

// treeReader gathers the files to show.
type treeReader struct {
	c                       *tool.Call
	all, dirsOnly           bool
	prunes, sums, matchDirs bool
	obeysGit                bool
	needsStatus             bool
	levels, limit           int
	include, exclude        []treePattern
	order                   func(a, b *treeNode) int
	entered                 map[fileID]bool // nil unless links are followed
	stack                   []*treeNode
}

type treePattern struct {
	*pattern.Pattern
	dirsOnly bool
}

func tree(c *tool.Call) error {
	printer, err := newTreePrinter(c)
	if err != nil {
		return err
	}
	r := &treeReader{
		c: c, all: c.Has("a"), dirsOnly: c.Has("d"), prunes: c.Has("prune") && !c.Has("d"), sums: c.Has("du"),
		matchDirs: c.Has("matchdirs"), include: treePatterns(c, "P"), exclude: treePatterns(c, "I"),
		needsStatus: printer.needsStatus() || c.Last("t", "c", "sort") != "", levels: unlimited, obeysGit: c.Has("gitignore"),
	}
	if text, given := c.Lookup("L"); given {
		if r.levels, _ = strconv.Atoi(text); r.levels < 1 {
			return errors.New("Invalid level, must be greater than 0.")
		}
	}
	r.limit, _ = strconv.Atoi(c.Value("filelimit", "")) // as in tree, what is no number is no limit
	if r.order, err = treeOrder(c); err != nil {
		return err
	}
	read := r.read
	if c.Has("fromfile") {
		if read = r.readList; printer.facts != nil || c.Last("t", "c", "sort", "gitignore", "filelimit", "C") != "" {
			return c.Unsupported("--fromfile with a flag that needs real files")
		}
	}
	for i, root := range operandsOrDot(c) {
		if printer.fullPaths {
			root = trimSlashes(root)
		}
		printer.printRoot(read(root), i == 0)
	}
	return printer.finish()
}

func treePatterns(c *tool.Call, flag string) (patterns []treePattern) {
	var flags pattern.Flags
	if c.Has("ignore-case") {
		flags = pattern.FoldCase
	}
	for _, list := range c.Values(flag) {
		c.Must(256 * len(list))
		for text := range strings.SplitSeq(list, "|") {
			text, dirsOnly := strings.CutSuffix(strings.TrimPrefix(text, "**/"), "/")
			patterns = append(patterns, treePattern{compilePattern(c, text, flags), dirsOnly})
		}
	}
	return patterns
}

func treeOrder(c *tool.Call) (func(a, b *treeNode) int, error) {
	by := c.Last("v", "t", "c", "U", "sort")
	if by == "sort" {
		if by = c.Value("sort", ""); !slices.Contains([]string{"name", "version", "size", "mtime", "ctime"}, by) {
			return nil, fmt.Errorf("Sort type '%s' not valid, should be one of: name,version,size,mtime,ctime", by)
		}
	}
	first, reverse := c.Last("dirsfirst", "filesfirst"), c.Has("r")
	return func(a, b *treeNode) (order int) {
		if c.Check(); first != "" && by != "U" && a.isDir != b.isDir {
			return falseFirst(a.isDir == (first == "filesfirst"))
		}
		if reverse && by != "U" {
			a, b = b, a
		}
		switch by {
		case "v", "version":
			order = version.Compare(a.name, b.name)
		case "size":
			order = cmp.Compare(b.size, a.size)
		case "t", "mtime":
			order = cmp.Compare(a.status().Mtime.Unix(), b.status().Mtime.Unix())
		case "c", "ctime":
			order = cmp.Compare(a.status().Ctime.Unix(), b.status().Ctime.Unix())
		}
		return cmp.Or(order, strings.Compare(a.name, b.name))
	}, nil
}

const cannotOpen = "error opening dir"

func (r *treeReader) read(root string) *treeNode {
	top := &treeNode{}
	r.stack = []*treeNode{top}
	w := walk.Walker{Process: r.c.Process, Follow: walk.Roots, OneFileSystem: r.c.Has("x"), Visit: r.visit, Leave: r.leave, Fail: r.unreachable}
	if r.c.Has("l") {
		w.Follow, r.entered = walk.Always, map[fileID]bool{}
	}
	_ = w.Walk(root) // the functions note their own problems
	if len(top.children) == 0 {
		r.c.Status = 2
		return &treeNode{lsFile: lsFile{name: root, kind: fs.ModeIrregular}, path: root, problem: cannotOpen}
	}
	return top.children[0]
}

func (r *treeReader) unreachable(n *walk.Node, err error) error {
	if n.IsDir() && !errors.Is(err, walk.ErrLoop) {
		if r.stack[n.Depth+1].problem = cannotOpen; !r.prunes {
			r.c.Status = 2
		}
	} else if n.Depth > 0 {
		_ = r.visit(n) // it is shown, and never entered
	}
	return nil
}

func (r *treeReader) matches(patterns []treePattern, name string, isDir bool) bool {
	return slices.ContainsFunc(patterns, func(p treePattern) bool { return (isDir || !p.dirsOnly) && p.Match(&r.c.Account, name) })
}

// describe returns the node for a file, or nil if it is not to be shown.
func (r *treeReader) describe(n *walk.Node) *treeNode {
	c := r.c
	if n.Depth > 0 && (r.hides(n.Name) || r.obeysGit && r.isIgnored(n)) {
		return nil
	}
	node := &treeNode{lsFile: lsFile{name: n.Name, kind: n.Type}, path: n.Path, isDir: n.IsDir(), matched: r.stack[n.Depth].matched}
	if r.needsStatus || r.entered != nil || n.Depth == 0 {
		if info, err := c.Lstat(n.Abs); err == nil {
			node.info, node.kind, node.size = &info, info.Mode.Type(), info.Size
		}
	}
	if n.Depth == 0 {
		return node
	}
	if isLink(node.kind) {
		node.link = readLinkTarget(c, n.Abs)
		node.isDir = node.leadsToDirectory()
	}
	if !r.selects(node, n.IsDir()) {
		return nil
	}
	return node
}

func (r *treeReader) hides(name string) bool { return !r.all && name[0] == '.' }

// selects applies -P, -I and -d.
func (r *treeReader) selects(node *treeNode, mayEnter bool) bool {
	included := r.include == nil || node.matched || r.matches(r.include, node.name, node.isDir)
	node.matched = included && r.matchDirs && r.include != nil
	return (included || mayEnter) && (node.isDir || !r.dirsOnly) && !r.matches(r.exclude, node.name, node.isDir)
}

// isIgnored asks the .gitignore of each directory above a file, from the nearest outwards.
func (r *treeReader) isIgnored(n *walk.Node) bool {
	for _, dir := range slices.Backward(r.stack[1 : n.Depth+1]) {
		within := strings.TrimLeft(n.Path[len(dir.path):], "/")
		if v := dir.ignores.Ignore(r.c, within, n.Name, n.IsDir()); v != globset.Undecided {
			return v == globset.Excludes
		}
	}
	return false
}

func (r *treeReader) isPruned(node *treeNode) bool {
	return r.prunes && node.isDir && len(node.children) == 0 && !node.matched
}

func (r *treeReader) visit(n *walk.Node) error {
	node := r.describe(n)
	if node == nil {
		return fs.SkipDir
	}
	r.c.Must(int(unsafe.Sizeof(treeNode{})) + statusCost + len(n.Abs) + len(node.target()))
	switch {
	case !n.IsDir() && n.Depth == 0:
		node.problem = cannotOpen
	case !n.IsDir():
	case r.wasEntered(n) && isLink(node.kind):
		node.problem = "recursive, not followed"
	case n.Depth < r.levels && (r.entered == nil || n.Loop() == nil):
		if r.stack = append(r.stack, node); r.obeysGit {
			text, _ := r.c.ReadFile(n.Abs + "/.gitignore")                            // there need be none
			node.ignores.AddLines(r.c, tool.String(text), false, func(int, error) {}) // a faulty glob matches nothing
		}
		return nil
	}
	r.attach(node, n.Depth)
	return fs.SkipDir
}

func (r *treeReader) wasEntered(n *walk.Node) bool {
	if r.entered == nil {
		return false
	}
	info, err := n.Stat()
	if err != nil || r.entered[idOf(info)] {
		return true
	}
	r.entered[idOf(info)] = true
	return false
}

func (r *treeReader) leave(n *walk.Node) error {
	node := r.stack[n.Depth+1]
	r.stack = r.stack[:n.Depth+1]
	node.ignores.Release(r.c)
	node.ignores = globset.Set{}
	if count := len(node.children); r.limit > 0 && count > r.limit {
		node.children, node.problem = nil, fmt.Sprint(count, " entries exceeds filelimit, not opening dir")
	}
	slices.SortFunc(node.children, r.order)
	r.attach(node, n.Depth)
	return nil
}

func (r *treeReader) attach(node *treeNode, depth int) {
	if depth > 0 && r.isPruned(node) {
		return
	}
	parent := r.stack[depth]
	if parent.children = append(parent.children, node); r.sums {
		parent.size += node.size
	}
}

func (n *treeNode) target() string {
	if n.link == nil {
		return ""
	}
	return n.link.name
}
