package files

import (
	"errors"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// copyContents copies the bytes of a file.
func (cp *copier) copyContents(j *job) bool {
	source, err := cp.c.OpenFile(j.from, vfs.ReadOnly, 0)
	if err != nil {
		cp.failf("cannot open %s for reading: %v", tool.Quote(j.from), err)
		return false
	}
	in := cp.c.NewInput(source)
	defer in.Close()
	out := cp.openDest(j)
	defer out.Close()
	if out == nil || cp.attributesOnly {
		return out != nil
	}
	for chunk := in.Chunk(); len(chunk) > 0; chunk = in.Chunk() {
		if _, err := out.Write(cp.c.Process, chunk); cp.failOn(err, "error writing", j.to) {
			return false
		}
	}
	return !cp.failOn(in.Err(), "error reading", j.from)
}

// openDest returns the file to write, or nil after reporting why there is none.
func (cp *copier) openDest(j *job) *proc.File {
	c := cp.c
	if j.exists {
		flag := vfs.WriteOnly | vfs.Truncate
		if cp.attributesOnly {
			flag = vfs.WriteOnly
		}
		f, err := c.OpenFile(j.to, flag, 0)
		if err == nil || !cp.removeIfBad {
			cp.failOn(err, "cannot create regular file", j.to)
			return f
		}
		if !cp.removeDest(j) {
			return nil
		}
	}
	f, err := c.OpenFile(j.to, vfs.WriteOnly|vfs.Create|vfs.Exclusive, cp.newMode(j.info))
	if errors.Is(err, vfs.EEXIST) {
		if old, _ := c.Lstat(j.to); isLink(old.Mode) {
			cp.failf("not writing through dangling symlink %s", tool.Quote(j.to))
			return nil
		}
	}
	if errors.Is(err, vfs.EISDIR) && strings.HasSuffix(j.to, "/") {
		err = vfs.ENOTDIR
	}
	cp.failOn(err, "cannot create regular file", j.to)
	return f
}
