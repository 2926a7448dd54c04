package files

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

const overwriteFlags = `
-i, --interactive         ask before overwriting
-n, --no-clobber          never overwrite
-u, --update              overwrite only files older than their source
--strip-trailing-slashes  drop them from each SOURCE
-v, --verbose             name each file` + targetFlags + backupFlags

var cpSpec = tool.Spec{
	Name: "cp", Usage: targetUsage, Run: cp,
	Summary: "Copy files and directories.",
	Flags: `-r, -R, --recursive       copy directories with all that they hold
-a, --archive             the same as -dR --preserve=all
-p                        keep mode, ownership and timestamps
--preserve[=LIST]         keep those, or any of mode,ownership,timestamps,links,all
--no-preserve=LIST        do not keep these
-L, --dereference         follow every link in SOURCE
-H                        follow only links that are operands
-P, --no-dereference      copy links as links
-d                        the same as -P --preserve=links
-l, --link                make hard links in place of copies
-s, --symbolic-link       make symbolic links in place of copies
-f, --force               remove a destination that does not open
--remove-destination      always remove it first
--parents                 add all of SOURCE's path to DIRECTORY
--attributes-only         copy no data
--copy-contents           read FIFOs and devices, also under -r
-x, --one-file-system     stay out of other filesystems
--reflink[=WHEN]          share the data: always (which fails), auto or never
--sparse=WHEN             accepted: always, auto or never` + overwriteFlags,
}

var mvSpec = tool.Spec{
	Name: "mv", Usage: targetUsage, Run: mv,
	Summary: "Move or rename files.",
	Flags:   `-f, --force               overwrite without asking` + overwriteFlags,
}

// newCopier reads what cp and mv have in common.
func newCopier(c *tool.Call, clobber string) (cp *copier, t targets, err error) {
	cp = &copier{c: c, clobber: clobber, onlyNewer: c.Has("update"), verbose: c.Has("verbose")}
	if cp.backups, err = readBackupFlags(c); err != nil {
		return nil, t, err
	}
	if cp.backups.enabled() && clobber == "no-clobber" {
		return nil, t, c.Usagef("options --backup and --no-clobber are mutually exclusive")
	}
	if t, err = readTargets(c, true, "target directory"); len(t.sources) > 1 {
		cp.made = map[string]fileID{}
	}
	return cp, t, err
}

func sourceOperand(c *tool.Call, name string) string {
	if c.Has("strip-trailing-slashes") {
		return trimSlashes(name)
	}
	return name
}

func mv(c *tool.Call) error {
	mover, t, err := newCopier(c, c.Last("force", "interactive", "no-clobber"))
	if err != nil {
		return err
	}
	mover.moving, mover.recursive, mover.keep = true, true, keepAll
	for _, source := range t.sources {
		if source = sourceOperand(c, source); mover.copy(source, t.destOf(source)) {
			(&remover{c: c, recursive: true, keepRoot: true, verbose: mover.verbose}).remove(source)
		}
	}
	return nil
}

func cp(c *tool.Call) error {
	copier, t, err := newCopier(c, c.Last("interactive", "no-clobber"))
	if err == nil {
		err = copier.readCopyFlags()
	}
	if err != nil {
		return err
	}
	parents := c.Has("parents")
	if parents && !t.inside {
		return c.Usagef("with --parents, the destination must be a directory")
	}
	for _, source := range t.sources {
		source = sourceOperand(c, source)
		switch dest := t.destOf(source); {
		case parents:
			copier.copyWithParents(source, t.dest)
		case source == dest && copier.removeIfBad && copier.backups.enabled():
			// This is GNU's way to make a backup of a file.
			dest, copier.backups = copier.backups.nameFor(c, dest), backups{}
			copier.copy(source, dest)
		default:
			copier.copy(source, dest)
		}
	}
	return nil
}

func (cp *copier) readCopyFlags() error {
	c := cp.c
	if c.Has("link") && c.Has("symbolic-link") {
		return c.Usagef("cannot make both hard and symbolic links")
	}
	cp.linkKind = c.Last("link", "symbolic-link")
	cp.recursive = c.Has("recursive") || c.Has("archive")
	cp.readSpecial = !cp.recursive || c.Has("copy-contents")
	cp.oneFileSystem, cp.attributesOnly = c.Has("one-file-system"), c.Has("attributes-only")
	cp.removeFirst, cp.removeIfBad = c.Has("remove-destination"), c.Has("force")
	switch flag := c.Last("dereference", "H", "no-dereference", "d", "archive"); {
	case flag == "H":
		cp.follow = walk.Roots
	case flag == "dereference", flag == "" && (!cp.recursive || cp.linkKind == "link"):
		cp.follow = walk.Always
	}
	for _, option := range c.Options {
		if err := cp.readCopyFlag(option); err != nil {
			return err
		}
	}
	return nil
}

func (cp *copier) readCopyFlag(option tool.Option) (err error) {
	var set attributes
	switch option.Name {
	case "archive":
		cp.keep = keepAll
	case "d":
		cp.keep |= keepLinks
	case "p", "preserve":
		if set = keepAll &^ keepLinks; option.HasValue {
			set, err = parseAttributes(cp.c, option)
		}
		cp.keep |= set
	case "no-preserve":
		set, err = parseAttributes(cp.c, option)
		cp.keep &^= set
		cp.defaultModes = cp.defaultModes || set&keepMode != 0
	case "sparse", "reflink":
		when := "always"
		if option.HasValue {
			when, err = cp.c.Choose(option.Name, option.Value, "auto", "always", "never")
		}
		if option.Name == "sparse" {
			cp.sparse = when
		} else if when == "always" {
			return cp.c.Unsupported("--reflink=always")
		}
	}
	return err
}

func parseAttributes(c *tool.Call, option tool.Option) (set attributes, err error) {
	for word := range strings.SplitSeq(option.Value, ",") {
		word, err = c.Choose(option.Name, word, "mode", "timestamps", "ownership", "links", "context", "xattr", "all")
		switch word {
		case "":
			return 0, err
		case "mode":
			set |= keepMode
		case "timestamps":
			set |= keepTimes
		case "ownership":
			set |= keepOwner
		case "links":
			set |= keepLinks
		case "all":
			set |= keepAll
		}
	}
	return set, nil
}

// copyWithParents copies a/b/c to dir/a/b/c, making a and b like the originals.
func (cp *copier) copyWithParents(source, dir string) {
	c := cp.c
	source = trimSlashes(source)
	for i := 1; i < len(source); i++ {
		if source[i] != '/' || source[i-1] == '/' {
			continue
		}
		c.Check()
		from, to := source[:i], join(dir, source[:i])
		info, err := c.Stat(from)
		if cp.failOn(err, "failed to get attributes of", from) {
			return
		}
		switch err := checkDirectory(c, to, true); {
		case isMissing(err) && info.IsDir():
			if cp.failOn(c.Mkdir(to, cp.newMode(&info)|0o700), "cannot make directory", to) {
				return
			}
			if cp.verbose {
				c.Stdout.Printf("%s -> %s\n", from, to)
			}
		case isMissing(err):
			cp.failOn(vfs.ENOTDIR, "failed to get attributes of", from)
			return
		case err != nil:
			cp.failf("%s exists but is not a directory", tool.Quote(to))
			return
		}
		defer cp.keepAttributes(to, &info)
	}
	cp.copy(source, join(dir, source))
}
