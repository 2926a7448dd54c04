package files

import (
	"io/fs"
	"slices"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// readList builds the tree of --fromfile, from a file of paths. The name "." is standard input.
func (r *treeReader) readList(name string) *treeNode {
	c, source := r.c, name
	root := &treeNode{lsFile: lsFile{name: name}, path: name, isDir: true}
	if name == "." {
		source, root.kind = "-", fs.ModeDir
	}
	in, err := c.Open(source)
	if err != nil {
		c.Status, root.problem = 2, cannotOpen
		return root
	}
	defer in.Close()
	type entry struct {
		parent *treeNode
		name   string
	}
	known := map[entry]*treeNode{}
	for in.Scan() {
		parent, rest := root, strings.TrimSuffix(string(in.Text()), "\r")
		c.Must(len(rest))
		for depth := 1; strings.Trim(rest, "/") != ""; depth++ {
			c.Within(budget.NestingDepth, depth)
			part, after, isDir := strings.Cut(strings.TrimLeft(rest, "/"), "/")
			node := known[entry{parent, part}]
			if node == nil {
				c.Must(2*int(unsafe.Sizeof(treeNode{})) + len(parent.path) + len(part))
				node = &treeNode{lsFile: lsFile{name: part}, path: parent.path + "/" + part}
				known[entry{parent, part}], parent.children = node, append(parent.children, node)
			}
			if isDir {
				node.isDir, node.kind = true, fs.ModeDir
			}
			parent, rest = node, after
		}
	}
	if err := in.Err(); err != nil {
		c.Failf("%s: %v", name, err)
	}
	r.sift(root, 0)
	return root
}

// sift drops what the flags leave out from under a listed directory, and sorts the rest.
func (r *treeReader) sift(dir *treeNode, depth int) {
	listed := dir.children
	if dir.children = nil; depth >= r.levels {
		return
	}
	for _, node := range listed {
		if node.matched = dir.matched; r.hides(node.name) || !r.selects(node, node.isDir) {
			continue
		}
		if r.sift(node, depth+1); !r.isPruned(node) {
			dir.children = append(dir.children, node)
		}
	}
	slices.SortFunc(dir.children, r.order)
}
