package diff

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/inplace"
	"github.com/whelk-sh/whelk/vfs"
)

// content is a file as it was read. A link's data is its target.
type content struct {
	vfs.Info
	data   []byte
	exists bool
}

func (j *job) read(name string) (*content, error) {
	info, err := j.stat(name)
	if errors.Is(err, vfs.ENOENT) {
		return &content{}, nil
	}
	c := &content{Info: info, exists: true}
	switch {
	case err != nil:
	case info.Mode.IsRegular():
		c.data, err = j.ReadFile(j.Abs(name))
	case info.Mode.Type() == fs.ModeSymlink:
		var target string
		target, err = j.Readlink(name)
		c.data = budget.Append(&j.Account, nil, []byte(target)...)
	}
	if err != nil {
		return nil, j.failure("open file", name, err)
	}
	return c, nil
}

// load reads the source, and skips the patch if that is no file to patch.
func (j *job) load() (*content, error) {
	if kept := j.originals[j.source]; kept != nil && j.source != j.target {
		return &content{kept.Info, budget.Append(&j.Account, nil, kept.data...), kept.exists}, nil
	}
	c, err := j.read(j.source)
	if err != nil || !c.exists {
		return c, err
	}
	switch action := j.Value("read-only", "warn"); {
	case j.isLink() && c.Mode.Type() != fs.ModeSymlink:
		j.say("File %s is not a symbolic link -- refusing to patch\n", j.quote(j.source))
		j.skip = true
	case !j.isLink() && !c.Mode.IsRegular():
		j.say("File %s is not a regular file -- refusing to patch\n", j.quote(j.source))
		j.skip = true
	case j.isLink() || action == "ignore" || j.Has("output") || !errors.Is(j.Access(j.source, vfs.Write), vfs.EACCES):
	case action == "warn":
		j.say("File %s is read-only; trying to patch anyway\n", j.quote(j.source))
	default:
		j.say("File %s is read-only; refusing to patch\n", j.quote(j.source))
		j.skip = true
	}
	return c, nil
}

// store puts the patched data in place of the target, or deletes that.
func (j *job) store(input *content, data []byte) error {
	deletes := j.after().presence == isAbsent
	if deletes && len(data) > 0 {
		j.remark("Not deleting file %s as content differs from patch\n", j.quote(j.target))
		j.Status = 1
	}
	deletes = len(data) == 0 && (deletes || j.Has("remove-empty-files"))
	if deletes && j.verbose {
		j.say("Removing file %s\n", j.quote(j.target))
	}
	if j.dryRun {
		return nil
	}
	sourceReplaced := j.originals[j.source] != nil
	if err := j.preserve(j.target); err != nil {
		return err
	}
	switch {
	case deletes:
		return j.remove(j.target)
	case j.rejects.count > 0 && j.rejects.count == len(j.hunks) && j.source == j.target:
		return nil
	}
	result := content{Info: input.Info, data: data}
	if mode := j.after().mode; mode != 0 && (mode != j.before().mode || !input.exists) {
		result.Mode = mode
	}
	if err := j.replace(j.target, &result); err != nil {
		return err
	}
	if j.renames && j.source != j.target && !sourceReplaced {
		if err := j.preserve(j.source); err != nil {
			return err
		}
		return j.remove(j.source)
	}
	return j.setTime(input)
}

func (j *job) setTime(input *content) error {
	mtime, expected := j.after().mtime, j.before().mtime
	switch {
	case mtime.IsZero() || !j.Has("set-utc") && !j.Has("set-time"):
	case !j.force && input.exists && !expected.IsZero() && !expected.Equal(input.Mtime):
		j.say("Not setting time of file %s (time mismatch)\n", j.quote(j.target))
	case !j.force && j.inexact:
		j.say("Not setting time of file %s (contents mismatch)\n", j.quote(j.target))
	default:
		if err := j.Chtimes(j.target, mtime, mtime, false); err != nil {
			return j.failure("set the time of", j.target, err)
		}
	}
	return nil
}

// preserve makes the backup of a file that is about to change, and keeps it for later copies and renames.
func (j *job) preserve(name string) error {
	mismatchCounts := j.Last("backup-if-mismatch", "no-backup-if-mismatch") != "no-backup-if-mismatch"
	backUp := !j.touched[name] && (j.Has("backup") || j.inexact && mismatchCounts)
	j.touched[name] = true
	kept, wanted := j.originals[name]
	keep := wanted && kept == nil
	if !backUp && !keep {
		return nil
	}
	c, err := j.read(name)
	if err != nil {
		return err
	}
	if keep {
		j.originals[name] = c
	} else {
		defer j.Release(cap(c.data))
	}
	if !backUp {
		return nil
	}
	backup := j.backupName(name)
	if err := j.replace(backup, c); err != nil || !c.exists {
		return err
	}
	return j.Chtimes(backup, c.Atime, c.Mtime, false)
}

func (j *job) backupName(name string) string {
	dir, base := path.Split(name)
	if j.Has("prefix") || j.Has("basename-prefix") || j.Has("suffix") {
		return j.Value("prefix", "") + dir + j.Value("basename-prefix", "") + base + j.Value("suffix", "")
	}
	simple := name + cmp.Or(j.Getenv("SIMPLE_BACKUP_SUFFIX"), ".orig")
	control := j.Value("version-control", cmp.Or(j.Getenv("PATCH_VERSION_CONTROL"), j.Getenv("VERSION_CONTROL")))
	if control == "simple" || control == "never" {
		return simple
	}
	highest := 0
	entries, _ := j.ReadDir(dir + ".") // a directory that is not there has no backups
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name, base+".~"); ok {
			n, _ := strconv.Atoi(strings.TrimSuffix(number, "~"))
			highest = max(highest, n)
		}
	}
	if highest == 0 && control != "numbered" && control != "t" {
		return simple
	}
	return fmt.Sprintf("%s.~%d~", name, highest+1)
}

// replace puts c in place of name. A failure loses nothing, and no link is written through.
func (j *job) replace(name string, c *content) error {
	dir, _ := path.Split(name)
	if err := j.MkdirAll(dir+".", 0o777); err != nil {
		return j.failure("create directory", dir, err)
	}
	if c.Mode.Type() == fs.ModeSymlink {
		_ = j.Unlink(name) // Symlink reports one that stays
		if err := j.Symlink(string(c.data), name); err != nil {
			return j.failure("create symbolic link", name, err)
		}
		return nil
	}
	draft, err := inplace.Begin(j.Call, name, cmp.Or(c.Mode, 0o666&^j.Umask))
	if err != nil {
		return err
	}
	draft.Put(c.data)
	if err = draft.Commit(""); err != nil {
		draft.Abandon()
	}
	return err
}

// remove deletes a file, and the directories that this leaves empty.
func (j *job) remove(name string) error {
	if err := j.Unlink(name); err != nil && !errors.Is(err, vfs.ENOENT) {
		return j.failure("remove file", name, err)
	}
	for dir := path.Dir(name); dir != "." && j.Rmdir(dir) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}
