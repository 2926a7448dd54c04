// Package walk visits a directory tree, in the order of the names.
//
// Fill in a [Walker] and call [Walker.Walk]. It asks for a file's status only
// when its type is not enough, unwinds when the process is stopped, and never
// follows a loop.
package walk

import (
	"errors"
	"io/fs"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/vfs"
)

// Follow says which symbolic links a walk goes through. One that leads nowhere
// is visited as a link.
type Follow uint8

// The policies, which tools spell -P, -H and -L.
const (
	Never Follow = iota
	Roots
	Always
)

// At reports whether a link at that depth is followed.
func (f Follow) At(depth int) bool { return f == Always || f == Roots && depth == 0 }

// Walker holds the choices for a walk. An error from one of its functions ends
// the walk and is returned, except that [fs.SkipDir] from Visit keeps the walk
// out of that directory and means nothing for another file.
type Walker struct {
	Process *proc.Process
	Follow  Follow
	// OneFileSystem keeps the walk out of directories on another device than the
	// root's. They are still visited and left.
	OneFileSystem bool
	// Visit is called for every file, and for a directory before its entries.
	Visit func(n *Node) error
	// Leave, if set, is called for a directory after its entries, also if they
	// could not be listed, but not if Visit skipped it.
	Leave func(n *Node) error
	// Fail is called for a file that could not be reached, in place of Visit, and
	// for a directory that could not be listed, after Visit: then n.Type is a
	// directory's. A directory that is its own ancestor fails with [ErrLoop].
	Fail func(n *Node, err error) error
}

// ErrLoop is the error for a directory that the walk is already inside.
var ErrLoop = errors.New("recursive directory loop")

// MaxDepth bounds the recursion. No path that Linux accepts is deeper.
const MaxDepth = 2048

// Node is a file in a walk. It is reused after the last call about it, but its
// strings stay valid.
type Node struct {
	// Path is the root as it was given, and the names below it.
	Path string
	// Abs is Path from the root of the filesystem, which is quicker to use.
	Abs string
	// Name is the last of the names below the root, or else the root.
	Name string
	// Type is the type bits of the file, or of its target if a link was followed.
	Type   fs.FileMode
	Depth  int
	Parent *Node // nil for the root

	process *proc.Process
	info    vfs.Info
	known   bool
}

// IsDir reports whether the file is a directory, or a followed link to one.
func (n *Node) IsDir() bool { return n.Type.IsDir() }

// Stat describes the file, or its target if a link was followed. The first
// answer is kept.
func (n *Node) Stat() (*vfs.Info, error) {
	if !n.known {
		var err error
		if n.info, err = n.process.Lstat(n.Abs); err != nil {
			return nil, err
		}
		n.known = true
	}
	return &n.info, nil
}

// Loop returns the ancestor that is the same directory as n, or nil.
func (n *Node) Loop() *Node {
	info, err := n.Stat()
	for ancestor := n.Parent; ancestor != nil && err == nil; ancestor = ancestor.Parent {
		if other, err := ancestor.Stat(); err == nil && other.SameFile(*info) {
			return ancestor
		}
	}
	return nil
}

// Walk visits root and everything under it.
func (w *Walker) Walk(root string) error {
	n := &Node{Path: root, Abs: w.Process.Abs(root), Name: root, process: w.Process}
	info, err := n.Stat()
	if err != nil {
		return w.Fail(n, err)
	}
	if n.Type = info.Mode.Type(); n.IsDir() {
		defer w.Process.Sweep()()
	}
	return w.walk(n)
}

func (w *Walker) walk(n *Node) error {
	w.Process.Check()
	if n.Type == fs.ModeSymlink && w.Follow.At(n.Depth) {
		if target, err := w.Process.Stat(n.Abs); err == nil {
			n.info, n.known, n.Type = target, true, target.Mode.Type()
		} else if !errors.Is(err, vfs.ENOENT) && !errors.Is(err, vfs.ENOTDIR) {
			return w.Fail(n, err)
		}
	}
	if n.IsDir() && w.Follow == Always && n.Loop() != nil {
		return w.Fail(n, ErrLoop)
	}
	if err := w.Visit(n); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil || !n.IsDir() {
		return err
	}
	if !w.OneFileSystem || !n.OnOtherDevice() {
		if err := w.descend(n); err != nil {
			return err
		}
	}
	if w.Leave == nil {
		return nil
	}
	return w.Leave(n)
}

// OnOtherDevice reports whether the file is on another device than its parent.
func (n *Node) OnOtherDevice() bool {
	if n.Parent == nil {
		return false
	}
	info, err := n.Stat()
	parent, parentErr := n.Parent.Stat()
	return err == nil && parentErr == nil && info.Dev != parent.Dev
}

func (w *Walker) descend(dir *Node) error {
	if dir.Depth >= MaxDepth {
		return w.Fail(dir, vfs.ENAMETOOLONG)
	}
	entries, err := w.Process.ReadDir(dir.Abs)
	if err != nil {
		w.Process.Check()
		return w.Fail(dir, err)
	}
	held := len(dir.Abs) + len(entries)*int(unsafe.Sizeof(vfs.Entry{}))
	w.Process.Must(held)
	defer w.Process.Release(held)
	prefix, start := strings.TrimSuffix(dir.Abs, "/"), len(dir.Abs)-len(dir.Path)
	n := &Node{Depth: dir.Depth + 1, Parent: dir, process: w.Process}
	for _, entry := range entries {
		n.Abs = prefix + "/" + entry.Name
		n.Path, n.Name, n.Type, n.known = n.Abs[start:], entry.Name, entry.Type, false
		if err := w.walk(n); err != nil {
			return err
		}
	}
	return nil
}
