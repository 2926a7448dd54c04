// Package inplace replaces a file with what a tool writes, as sed -i does.
//
// The new contents go to a draft beside the file, which is renamed over it at
// the end, so the file is whole whatever happens to the tool.
package inplace

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// Draft is the new contents of a file.
type Draft struct {
	*tool.Writer
	call         *tool.Call
	name, target string
}

// Begin starts a draft of the named file, with the given mode.
func Begin(c *tool.Call, target string, mode fs.FileMode) (*Draft, error) {
	directory, _ := path.Split(target)
	if directory == "" {
		directory = "./"
	}
	for attempt := c.PID; ; attempt++ {
		name := directory + c.Spec.Name + strconv.Itoa(attempt)
		w, err := c.OpenWriter(name, vfs.Create|vfs.Exclusive, 0o600)
		if err == nil {
			_ = c.Chmod(name, mode) // like GNU, go on where modes cannot be set
			return &Draft{w, c, name, target}, nil
		}
		if !errors.Is(err, vfs.EEXIST) {
			return nil, fmt.Errorf("couldn't open temporary file %s: %w", name, err)
		}
	}
}

// Commit puts the draft in the file's place, after moving the file to backup
// unless that is empty.
func (d *Draft) Commit(backup string) error {
	if err := errors.Join(d.Close(), d.call.Err()); err != nil {
		return fmt.Errorf("couldn't close %s: %w", d.name, err)
	}
	if backup != "" {
		if err := d.call.Rename(d.target, backup); err != nil {
			return fmt.Errorf("cannot rename %s: %w", d.target, err)
		}
	}
	if err := d.call.Rename(d.name, d.target); err != nil {
		return fmt.Errorf("cannot rename %s: %w", d.name, err)
	}
	return nil
}

// Abandon removes a draft that was not committed. It does nothing on nil.
func (d *Draft) Abandon() {
	if d != nil {
		_ = d.call.Unlink(d.name) // the failure that led here is the one to report
	}
}
