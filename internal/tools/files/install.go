package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

var installSpec = tool.Spec{
	Name: "install", Usage: targetUsage + " | -d DIRECTORY...", Run: install,
	Summary: "Copy files, or make directories, with a given mode.",
	Flags: `-m, --mode=MODE            the mode, as for chmod; 755 by default
-o, --owner=USER           the owner
-g, --group=GROUP          the group
-d, --directory            make the operands as directories, with their parents
-D                         make the directories that lead to DEST
-C, --compare              leave a DEST that would not change
-p, --preserve-timestamps  keep SOURCE's times
-s, --strip                not supported
-c                         accepted, with no effect
-v, --verbose              name each file` + targetFlags + backupFlags,
	Differs: "There is no strip program for -s.",
}

type installer struct {
	copier
	maker    directoryMaker
	mode     filemode.Change
	uid, gid int
}

func install(c *tool.Call) error {
	in, err := newInstaller(c)
	if err != nil {
		return err
	}
	if c.Has("directory") {
		return in.makeDirectories()
	}
	dir, hasDir := c.Lookup("target-directory")
	if hasDir && c.Has("D") && len(c.Args) > 0 && !in.maker.makeParents(dir+"/.") {
		return nil
	}
	t, err := readTargets(c, true, "failed to access")
	if err != nil {
		return err
	}
	if len(t.sources) > 1 {
		in.made = map[string]fileID{}
	}
	for _, source := range t.sources {
		in.install(source, t.destOf(source))
	}
	return nil
}

func newInstaller(c *tool.Call) (in *installer, err error) {
	if c.Has("strip") {
		return nil, c.Unsupported("--strip")
	}
	in = &installer{
		copier: copier{c: c, follow: walk.Always, installing: true, readSpecial: true, removeFirst: true, verbose: c.Has("verbose")},
		maker:  directoryMaker{c: c, existingOK: true, parentMode: 0o755},
		uid:    -1, gid: -1,
	}
	if in.verbose {
		in.maker.announce = "install: creating directory %s\n"
	}
	if c.Has("preserve-timestamps") {
		if in.keep = keepTimes; c.Has("compare") {
			return nil, c.Usagef("options --compare (-C) and --preserve-timestamps are mutually exclusive")
		}
	}
	var ok bool
	if in.mode, ok = filemode.Parse(c.Value("mode", "755")); !ok {
		return nil, fmt.Errorf("invalid mode %s", c.QuoteValue(c.Value("mode", "")))
	}
	if name, given := c.Lookup("owner"); given {
		if in.uid, ok = owner.Users(c.Sys).Parse(name); !ok {
			return nil, fmt.Errorf("invalid user %s", tool.Quote(name))
		}
	}
	if name, given := c.Lookup("group"); given {
		if in.gid, ok = owner.Groups(c.Sys).Parse(name); !ok {
			return nil, fmt.Errorf("invalid group %s", tool.Quote(name))
		}
	}
	in.backups, err = readBackupFlags(c)
	return in, err
}

func (in *installer) makeDirectories() error {
	c := in.c
	switch {
	case c.Has("target-directory"):
		return errors.New("target directory not allowed when installing a directory")
	case len(c.Args) == 0:
		return c.Usagef("missing file operand")
	}
	return eachOperand(c, func(name string) {
		if in.maker.makeParents(name) && in.maker.make(name, 0o700) {
			in.setAttributes(name, fs.ModeDir)
		}
	})
}

func (in *installer) install(source, dest string) {
	c := in.c
	if c.Has("compare") && in.isCurrent(source, dest) {
		return
	}
	if c.Has("D") {
		if _, err := c.Stat(source); failOn(c, err, "cannot stat", source) || !in.maker.makeParents(dest) {
			return
		}
	}
	if in.copy(source, dest) {
		in.setAttributes(dest, 0)
	}
}

func (in *installer) setAttributes(name string, kind fs.FileMode) {
	c := in.c
	if (in.uid >= 0 || in.gid >= 0) && failOn(c, c.Chown(name, in.uid, in.gid, true), "cannot change ownership of", name) {
		return
	}
	failOn(c, c.Chmod(name, in.mode.Apply(kind, 0)&filemode.All), "cannot change permissions of", name)
}

// isCurrent reports whether dest already is what installing source would make it.
func (in *installer) isCurrent(source, dest string) bool {
	c := in.c
	from, fromErr := c.Lstat(source)
	to, toErr := c.Lstat(dest)
	if fromErr != nil || toErr != nil || !from.Mode.IsRegular() || to.Mode != in.mode.Apply(0, 0) || from.Size != to.Size ||
		to.UID != idOr(in.uid, c.Sys.UID) || to.GID != idOr(in.gid, c.Sys.GID) {
		return false
	}
	var inputs [2]*tool.Input
	for i, name := range [...]string{source, dest} {
		var err error
		if inputs[i], err = c.Open(c.Abs(name)); err != nil {
			return false
		}
		defer inputs[i].Close()
	}
	for chunk := inputs[0].Chunk(); len(chunk) > 0; chunk = inputs[0].Chunk() {
		if !bytes.Equal(chunk, inputs[1].Peek(len(chunk))) {
			return false
		}
		inputs[1].Take(len(chunk))
	}
	return inputs[0].Err() == nil
}
