package binary

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/width"
	"github.com/whelk-sh/whelk/vfs"
)

var fileSpec = tool.Spec{
	Name: "file", Usage: "[OPTION]... FILE...", Summary: "Say what kind of data files hold.",
	Flags: `-b, --brief  leave out the names
-i, --mime  give the media type and the character set
--mime-type  give the media type
--mime-encoding  give the character set
-L, --dereference  follow symbolic links
-h, --no-dereference  describe the links; the default
-f, --files-from=FILE  read names from FILE
-F, --separator=TEXT  put TEXT after the name, in place of a colon
-N, --no-pad  do not line up the answers
-0, --print0  put a NUL after the name
-s, --special-files  read devices and pipes too
-E  fail over a file that cannot be read
-n, --no-buffer  no effect`,
	Differs: "Knows the common text, script, source, archive, image and executable formats, some in less detail; " +
		"other binary files are `data`. No magic files, `-k` or `-z`.",
	Version: "file 5.44", Run: file,
}

// fileType is a description for people, and a media type.
type fileType struct{ description, mime string }

// sampleSize is how much of a file is looked at.
const sampleSize = 1 << 20

func file(c *tool.Call) error {
	var names []string
	for _, list := range c.Values("files-from") {
		text, err := c.ReadFile(list)
		if err != nil {
			return fmt.Errorf("Cannot open `%s' (%w)", list, err)
		}
		for line := range strings.Lines(tool.String(text)) {
			names = budget.Append(&c.Account, names, strings.TrimSuffix(line, "\n"))
		}
	}
	if names = budget.Append(&c.Account, names, c.Args...); len(names) == 0 && !c.Has("files-from") {
		return c.Usagef("missing operand")
	}
	widest := 0
	for _, name := range names {
		widest = max(widest, width.String(name))
	}
	brief, pad, separator := c.Has("brief"), !c.Has("no-pad"), c.Value("separator", ":")
	if c.Has("print0") {
		separator = "\x00" + separator
	}
	for _, name := range names {
		if c.Check(); !brief {
			if name == "-" {
				c.Stdout.WriteString("/dev/stdin")
			} else {
				c.Stdout.WriteString(name)
			}
			c.Stdout.WriteString(separator + " ")
			for n := width.String(name); pad && n < widest; n++ {
				c.Stdout.PutByte(' ')
			}
		}
		c.Stdout.WriteString(answerFor(c, name) + "\n")
	}
	return nil
}

func answerFor(c *tool.Call, name string) string {
	kind, charset, err := examine(c, name)
	wantType, wantCharset := c.Has("mime") || c.Has("mime-type"), c.Has("mime") || c.Has("mime-encoding")
	switch {
	case err != nil && c.Has("E"):
		c.Status = 1
		return fmt.Sprintf("ERROR: cannot stat `%s' (%v)", name, err)
	case err != nil:
		return fmt.Sprintf("cannot open `%s' (%v)", name, err)
	case wantType && wantCharset:
		return kind.mime + "; charset=" + cmp.Or(charset, "binary")
	case wantType:
		return kind.mime
	case wantCharset:
		return cmp.Or(charset, "binary")
	}
	return kind.description
}

func examine(c *tool.Call, name string) (kind fileType, charset string, err error) {
	if name != "-" {
		if kind, err = examineNode(c, name); err != nil || kind.mime != "" {
			return kind, "", err
		}
	}
	in, err := c.Open(name)
	if err != nil {
		return kind, "", err
	}
	defer in.Close()
	data := in.Peek(sampleSize)
	switch data = data[:min(len(data), sampleSize)]; len(data) {
	case 0:
		return fileType{"empty", "application/x-empty"}, "", in.Err()
	case 1:
		return fileType{"very short file (no magic)", "application/octet-stream"}, "", nil
	}
	text := examineText(data)
	if kind = (sample{tool.String(data), in.File()}).identify(); kind.mime == "" {
		kind = text.identify(c, data)
	}
	return kind, text.charset, nil
}

// examineNode describes what need not, or must not, be read. For the rest it gives nothing.
func examineNode(c *tool.Call, name string) (fileType, error) {
	stat := c.Lstat
	if c.Last("dereference", "no-dereference") == "dereference" {
		stat = c.Stat
	}
	info, err := stat(name)
	switch {
	case err != nil:
	case info.IsDir():
		return fileType{"directory", "inode/directory"}, nil
	case info.Mode&fs.ModeSymlink != 0:
		target, err := c.Readlink(name)
		if _, missing := c.Stat(name); missing != nil {
			return fileType{"broken symbolic link to " + target, "inode/symlink"}, err
		}
		return fileType{"symbolic link to " + target, "inode/symlink"}, err
	case c.Has("special-files") && !info.Mode.IsRegular():
	case info.Mode&fs.ModeNamedPipe != 0:
		return fileType{"fifo (named pipe)", "inode/fifo"}, nil
	case info.Mode&fs.ModeSocket != 0:
		return fileType{"socket", "inode/socket"}, nil
	case info.Mode&fs.ModeDevice != 0:
		return fileType{fmt.Sprintf("character special (%d/%d)", info.Major, info.Minor), "inode/chardevice"}, nil
	case info.Size == 0:
		return fileType{"empty", "inode/x-empty"}, nil
	case c.Access(name, vfs.Read) != nil:
		const description = "regular file, no read permission"
		return fileType{description, description}, nil
	}
	return fileType{}, err
}
