package vfs

import (
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/snapshot"
)

// This file is the record of a file, as docs/sessions.md specifies it.

// The format fixes these, whatever a block is in memory.
const (
	extentAlignment = 4 << 10
	extentWindow    = 16 << 10
)

// The two line up today, and this stops compiling if they part.
var _ = [1]struct{}{}[(blockSize^extentWindow)|(pageSize^extentAlignment)]

// The roles of a file.
const (
	ordinary = iota
	ofImage
	overlayRoot // of a copy-on-write mount
	otherRoot
)

// What a name leads to.
const (
	toFile = iota
	toWhiteout
	toNothing // though the image has the name
)

// fileRecord is a node without its entries and content. Its number is its id
// when it is written, but only a label when it is read.
type fileRecord struct {
	node
	mountRoot uint64 // the number of the root of its mount
	role      uint64
	path      string // in the image, or of the mount
	hostDir   string
	aliased   bool
}

func posixMode(mode fs.FileMode) uint64 {
	return uint64(filemode.KindOf(mode).Bits | filemode.Bits(mode))
}

func (r *fileRecord) encode() (e snapshot.Encoder) {
	e = make(snapshot.Encoder, 0, 96)
	e.Uint(posixMode(r.mode), uint64(r.uid), uint64(r.gid), uint64(max(r.links, 0)), uint64(r.content.size), uint64(uint32(r.major)), uint64(uint32(r.minor)))
	e.Time(r.atime, r.mtime, r.ctime)
	e.String(r.target, r.origin)
	e.Uint(r.mountRoot, r.ino)
	e.Bool(r.ownTimes)
	e.Bool(r.aliased)
	e.Bool(r.descriptors)
	e.Uint(r.role)
	e.String(r.path, r.hostDir)
	return e
}

func decodeFile(data []byte) (*fileRecord, error) {
	d, r := snapshot.Decode(data), &fileRecord{}
	mode := d.Upto(math.MaxUint16)
	for _, kind := range [...]fs.FileMode{0, fs.ModeDir, fs.ModeSymlink, fs.ModeNamedPipe, charDevice, fs.ModeDevice, fs.ModeSocket} {
		if r.mode = kind | filemode.FromBits(uint32(mode&0o7777)); posixMode(r.mode) == mode {
			break
		}
	}
	r.uid, r.gid, r.links = uint32(d.Upto(math.MaxUint32)), uint32(d.Upto(math.MaxUint32)), int32(d.Count())
	r.content.size, r.major, r.minor = int64(d.Upto(maxFileSize)), int32(d.Upto(math.MaxUint32)), int32(d.Upto(math.MaxUint32))
	r.atime, r.mtime, r.ctime = d.Time(), d.Time(), d.Time()
	r.target, r.origin = d.Text(), d.Text()
	r.mountRoot, r.ino = d.Uint(), d.Uint()
	r.ownTimes, r.aliased, r.descriptors = d.Bool(), d.Bool(), d.Bool()
	r.role, r.path, r.hostDir = d.Upto(otherRoot), d.Text(), d.Text()

	d.Require(posixMode(r.mode) == mode && (r.mode.IsRegular() && r.origin == "" || r.content.size == 0))
	d.Require(r.isSymlink() == (r.target != "") && len(r.target) <= maxPath && (!r.isSymlink() || r.origin == ""))
	d.Require(r.mountRoot != 0 || r.origin == "" && !r.aliased)
	d.Require(!r.aliased || !r.isDir())
	d.Require(!r.descriptors || r.isDir() && r.origin == "")
	d.Require(r.role != ofImage || r.mountRoot == 0)
	if r.isMountRoot() {
		d.Require(r.isDir() && r.origin == ".")
	} else if r.origin != "" {
		d.Require(!slices.ContainsFunc(strings.Split(r.origin, "/"), isDots) && validHostPath(r.origin))
	}
	return r, d.End()
}

func (r *fileRecord) isMountRoot() bool { return r.role >= overlayRoot }

// extents yields the runs of pages that were written to, in the block that starts at start.
func (b *block) extents(start, size int64, yield func(offset int64, data []byte)) {
	for page := 0; b != nil && b.pages>>page != 0; page++ {
		first := page
		for b.pages>>page&1 != 0 {
			page++
		}
		if end := min(int64(page*pageSize), int64(len(b.data)), size-start); end > int64(first*pageSize) {
			yield(start+int64(first*pageSize), b.data[first*pageSize:end])
		}
	}
}

// diffContents visits the blocks that differ.
func diffContents(a, b *content, visit func(start int64, a, b *block)) {
	if x, y := a.first.data, b.first.data; len(x) != len(y) || len(x) > 0 && &x[0] != &y[0] || a.first.pages != b.first.pages {
		visit(0, &a.first, &b.first)
	}
	diffTries(a.rest, b.rest, func(index uint64, a, b *block) { visit(int64(index)*blockSize, a, b) })
}
