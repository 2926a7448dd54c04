package files

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// worthSharing is the size from which it is quicker to share bytes than to copy them.
const worthSharing = 4 << 10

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
	regular, sparse := j.info.Mode.IsRegular() && out.Stored() != nil, cmp.Or(cp.sparse, "auto")
	hasHoles := j.info.Allocated < j.info.Size
	if regular && j.info.Size >= worthSharing && source.Stored() != nil && (sparse == "auto" || sparse == "never" && !hasHoles) {
		if shared, err := out.Stored().Share(source.Stored()); shared || err != nil {
			return !cp.failOn(errors.Unwrap(err), "error writing", j.to)
		}
	}
	// Holes stay holes, or a copy of a sparse file could take all the memory.
	skips, size := regular && (sparse == "always" || sparse == "auto" && hasHoles), int64(0)
	for chunk := in.Chunk(); len(chunk) > 0; chunk = in.Chunk() {
		if skips && isZeros(chunk) {
			size, err = out.Seek(int64(len(chunk)), io.SeekCurrent)
		} else {
			size = 0
			_, err = out.Write(cp.c.Process, chunk)
		}
		if cp.failOn(err, "error writing", j.to) {
			return false
		}
	}
	return !cp.failOn(in.Err(), "error reading", j.from) && (size == 0 || !cp.failOn(setSize(out, size), "failed to extend", j.to))
}

func isZeros(b []byte) bool { return b[0] == 0 && bytes.Equal(b[1:], b[:len(b)-1]) }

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
