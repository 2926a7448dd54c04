package files

import (
	"cmp"
	"strconv"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/quoting"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/internal/walk"
)

var lsSpec = tool.Spec{
	Name: "ls", Usage: "[OPTION]... [FILE]...", Run: ls, Trouble: 2,
	Summary: "List files, and what directories hold.",
	Flags: `Which files:
-a, --all                 also names that start with a dot
-A, --almost-all          those too, but not . and ..
-B, --ignore-backups      no names that end in ~
-I, --ignore=PATTERN      no names that match
--hide=PATTERN            the same, unless -a or -A is given
-d, --directory           directories themselves, not what they hold
-R, --recursive           subdirectories too
-L, --dereference         what links lead to
-H, --dereference-command-line  the same, for operands only
--dereference-command-line-symlink-to-dir  the same, for those that lead to directories
Which facts:
-l                        mode, links, owner, group, size and time
-g                        -l without the owner
-o                        -l without the group
-n, --numeric-uid-gid     -l with numbers for owner and group
--full-time               -l with full times
-G, --no-group            no group
--author                  the owner once more
-i, --inode               the inode number
-s, --size                the space taken
-Z, --context             a ? for the security context
-h, --human-readable      sizes like 1.5K
--si                      the same, in powers of 1000
-k, --kibibytes           space in KiB, the default
--block-size=SIZE         sizes in this unit
-c                        the time of the last change of status
-u                        the time of the last access
--time=WORD               the same, as ctime or atime
--time-style=STYLE        full-iso, long-iso, iso, locale or +FORMAT
Order:
-t                        newest first
-S                        largest first
-X                        by extension
-v                        by version number
-U                        unsorted
-f                        unsorted, with -a
--sort=WORD               none, time, size, extension, version or width
-r, --reverse             backwards
--group-directories-first  directories before the rest
Layout:
-1                        a name to a line
-C                        columns, filled downwards
-x                        columns, filled across
-m                        with commas between
--format=WORD             long, single-column, vertical, across or commas
--zero                    end each line with NUL
-w, --width=COLUMNS       the width of a line; 0 for no limit
-T, --tabsize=COLUMNS     the width of a tab
-D, --dired               not supported
Names:
-F                        mark the type with one of */=@|
--classify[=WHEN]         the same: always, auto or never
--file-type               the same, without *
-p                        mark directories with /
--indicator-style=WORD    none, slash, file-type or classify
--color[=WHEN]            colour by $LS_COLORS: always, auto or never
--hyperlink[=WHEN]        not supported
-N, --literal             as they are
-b, --escape              with backslash escapes
-Q, --quote-name          in double quotes
--quoting-style=WORD      literal, shell, shell-always, shell-escape,
                          shell-escape-always, c, c-maybe, escape, locale or clocale
-q, --hide-control-chars  ? for what cannot be printed
--show-control-chars      undo -q`,
	Differs: "Unsorted order is by name. There is no --dired, --hyperlink or birth time.",
}

type lsOptions struct {
	// These hold the words of the long flags that they come from.
	dots, format, sortBy, indicators string

	hide, ignore                  []*pattern.Pattern
	recursive, directoriesAsFiles bool
	follow                        walk.Follow
	followDirectoryOperands       bool
	reverse, directoriesFirst     bool

	showInode, showBlocks, showContext bool
	noOwner, noGroup, author, numeric  bool
	time                               timeField
	timeStyle                          timeStyle
	sizeScale, blockScale              units.Scale

	lineWidth, tabWidth int
	end                 byte
	quoting             quoting.Style
	colored             bool
	palette             *palette

	needsStatus bool // of every file
	needsKind   bool // of what links lead to
}

func (o *lsOptions) readFlags(c *tool.Call) (err error) {
	o.format, o.lineWidth, o.tabWidth, o.end = "single-column", 80, 8, '\n'
	o.quoting = quoting.Style{Name: "literal", UTF8: c.UTF8()}
	if c.FD(1).IsTerminal() {
		o.format, o.quoting.Name, o.quoting.HideControls = "vertical", "shell-escape", true
	}
	if columns, err := strconv.Atoi(c.Getenv("COLUMNS")); err == nil && columns >= 0 {
		o.lineWidth = columns
	}
	if style := c.Getenv("QUOTING_STYLE"); style != "" {
		if err := o.readFlag(c, tool.Option{Name: "quoting-style", Value: style}); err != nil {
			return err
		}
	}
	for _, option := range c.Options {
		if err := o.readFlag(c, option); err != nil {
			return err
		}
	}
	long := o.format == "long"
	if o.sortBy == "" && o.time != modified && !long {
		o.sortBy = "time"
	}
	if c.Last("dereference", "dereference-command-line", "dereference-command-line-symlink-to-dir") == "" {
		o.followDirectoryOperands = !long && !o.directoriesAsFiles && o.indicators != "classify"
	}
	if o.colored && mayShowColors(c) {
		if o.palette = readPalette(c); o.palette != nil {
			o.tabWidth = 0
		}
	}
	o.needsStatus = long || o.showBlocks || o.showInode || o.sortBy == "time" || o.sortBy == "size" ||
		o.indicators == "classify" || o.palette != nil
	o.needsKind = o.needsStatus || o.recursive || o.directoriesFirst || o.indicators != ""
	if o.sizeScale, err = readScale(c, "LS_BLOCK_SIZE"); err != nil {
		return err
	}
	o.blockScale, o.sizeScale = orBlocks(c, o.sizeScale), cmp.Or(o.sizeScale, units.Scale{Unit: 1})
	if long {
		style := c.Value("time-style", cmp.Or(c.Getenv("TIME_STYLE"), "locale"))
		if c.Last("time-style", "full-time") == "full-time" {
			style = "full-iso"
		}
		o.timeStyle, err = parseTimeStyle(c, style)
	}
	return err
}

func (o *lsOptions) readFlag(c *tool.Call, option tool.Option) (err error) {
	switch name := option.Name; name {
	case "all", "almost-all":
		o.dots = name
	case "ignore-backups":
		o.ignore = append(o.ignore, compilePattern(c, "*~", 0))
	case "ignore":
		o.ignore = append(o.ignore, compilePattern(c, option.Value, pattern.Period))
	case "hide":
		o.hide = append(o.hide, compilePattern(c, option.Value, pattern.Period))
	case "directory":
		o.directoriesAsFiles = true
	case "recursive":
		o.recursive = true
	case "dereference":
		o.follow = walk.Always
	case "dereference-command-line":
		o.follow = walk.Roots
	case "dereference-command-line-symlink-to-dir":
		o.follow, o.followDirectoryOperands = walk.Never, true
	case "l", "full-time", "g", "o", "numeric-uid-gid":
		o.format = "long"
		o.noOwner, o.noGroup, o.numeric = o.noOwner || name == "g", o.noGroup || name == "o", o.numeric || name[0] == 'n'
	case "no-group":
		o.noGroup = true
	case "author":
		o.author = true
	case "inode":
		o.showInode = true
	case "size":
		o.showBlocks = true
	case "context":
		o.showContext = true
	case "c":
		o.time = statusChanged
	case "u":
		o.time = accessed
	case "time":
		o.time, err = parseTimeField(c, option.Value)
	default:
		return o.readOrderFlag(c, option)
	}
	return err
}

func (o *lsOptions) readOrderFlag(c *tool.Call, option tool.Option) (err error) {
	switch option.Name {
	case "t":
		o.sortBy = "time"
	case "S":
		o.sortBy = "size"
	case "X":
		o.sortBy = "extension"
	case "v":
		o.sortBy = "version"
	case "U":
		o.sortBy = "none"
	case "f":
		o.sortBy, o.dots, o.showBlocks, o.colored = "none", "all", false, false
		if o.format == "long" {
			o.format = "single-column"
		}
	case "sort":
		o.sortBy, err = c.Choose("sort", option.Value, "none", "time", "size", "extension", "version", "width")
	case "reverse":
		o.reverse = true
	case "group-directories-first":
		o.directoriesFirst = true
	default:
		return o.readLayoutFlag(c, option)
	}
	return err
}

func (o *lsOptions) readLayoutFlag(c *tool.Call, option tool.Option) (err error) {
	switch option.Name {
	case "zero":
		o.end, o.colored, o.quoting.Name, o.quoting.HideControls = 0, false, "literal", false
		fallthrough
	case "1":
		if o.format != "long" {
			o.format = "single-column"
		}
	case "C":
		o.format = "vertical"
	case "x":
		o.format = "across"
	case "m":
		o.format = "commas"
	case "format":
		o.format, err = c.Choose("format", option.Value, "verbose", "long", "commas", "horizontal", "across", "vertical", "single-column")
		switch o.format {
		case "verbose":
			o.format = "long"
		case "horizontal":
			o.format = "across"
		}
	case "width":
		if o.lineWidth, err = strconv.Atoi(option.Value); err != nil || o.lineWidth < 0 {
			return c.Fatalf(2, "invalid line width: %s", c.QuoteValue(option.Value))
		}
	case "tabsize":
		if o.tabWidth, err = strconv.Atoi(option.Value); err != nil || o.tabWidth < 0 {
			return c.Fatalf(2, "invalid tab size: %s", c.QuoteValue(option.Value))
		}
	case "dired":
		return c.Unsupported("--dired")
	default:
		err = o.readNameFlag(c, option)
	}
	return err
}

func (o *lsOptions) readNameFlag(c *tool.Call, option tool.Option) (err error) {
	var on bool
	switch option.Name {
	case "F", "classify":
		if on, err = readWhen(c, option); on {
			o.indicators = "classify"
		}
	case "file-type":
		o.indicators = "file-type"
	case "p":
		o.indicators = "slash"
	case "indicator-style":
		if o.indicators, err = c.Choose(option.Name, option.Value, "none", "slash", "file-type", "classify"); o.indicators == "none" {
			o.indicators = ""
		}
	case "color":
		o.colored, err = readWhen(c, option)
	case "hyperlink":
		if on, err = readWhen(c, option); on {
			return c.Unsupported("--hyperlink")
		}
	case "literal", "escape":
		o.quoting.Name = option.Name
	case "quote-name":
		o.quoting.Name = "c"
	case "quoting-style":
		o.quoting.Name, err = c.Choose(option.Name, option.Value,
			"literal", "shell", "shell-always", "shell-escape", "shell-escape-always", "c", "c-maybe", "escape", "locale", "clocale")
	case "hide-control-chars", "show-control-chars":
		o.quoting.HideControls = option.Name == "hide-control-chars"
	}
	return err
}

func readWhen(c *tool.Call, option tool.Option) (bool, error) {
	if !option.HasValue {
		return true, nil
	}
	switch when, err := c.Choose(option.Name, option.Value, "always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty"); when {
	case "always", "yes", "force":
		return true, nil
	case "auto", "tty", "if-tty":
		return c.FD(1).IsTerminal(), nil
	default:
		return false, err
	}
}
