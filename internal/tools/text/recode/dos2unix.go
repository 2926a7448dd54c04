package recode

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

const lineEndFlags = `-o, --oldfile  convert the files that follow in place (the default)
-n, --newfile  the files that follow are pairs of input and output
-k, --keepdate  keep the time of the last change
-f, --force  convert binary files too
-s, --safe  skip binary files (the default)
-b, --keep-bom  keep a byte-order mark (the default of unix2dos)
-r, --remove-bom  drop it (the default of dos2unix)
-m, --add-bom  write one
-u, --keep-utf16  leave UTF-16 as it is, not as UTF-8
--assume-utf16le  input without a mark is UTF-16LE; also written -ul
--assume-utf16be  input without a mark is UTF-16BE; also written -ub
-c, --convmode=MODE  ascii (the default); 7bit, which blanks high bytes; or mac, for lone returns
-7  the same as -c 7bit
-l, --newline  double each line break that is converted
-i, --info[=FLAGS]  only describe the files: d, u, m (breaks), b (mark), t (text), c (if they would change), h (header), p (no path)
-F, --follow-symlink  convert what a link leads to
-R, --replace-symlink  replace a link with a converted copy
-S, --skip-symlink  skip links (the default)
--allow-chown  has no effect
--no-allow-chown  has no effect
-q, --quiet  say nothing, and succeed
-v, --verbose  count the line breaks
-h, --help  describe this tool
-V, --version  name its version`

const (
	lineEndUsage   = "[OPTION]... [FILE]... [-n INPUT OUTPUT]..."
	lineEndVersion = "dos2unix 7.4.3"
	lineEndDiffers = "There is no -iso, nor its code pages."
)

// DOSToUnix and UnixToDOS are dos2unix and unix2dos.
var (
	DOSToUnix = tool.Spec{
		Name: "dos2unix", Usage: lineEndUsage, Summary: "Turn CRLF line breaks into LF.", Flags: lineEndFlags,
		Version: lineEndVersion, Differs: lineEndDiffers, Rewrite: rewriteLineEndFlags, Run: convertLineEnds,
	}
	UnixToDOS = tool.Spec{
		Name: "unix2dos", Usage: lineEndUsage, Summary: "Turn LF line breaks into CRLF.", Flags: lineEndFlags,
		Version: lineEndVersion, Differs: lineEndDiffers, Rewrite: rewriteLineEndFlags, Run: convertLineEnds,
	}
)

// rewriteLineEndFlags respells the long flags that have one dash.
func rewriteLineEndFlags(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch args[i] {
		case "-ul", "-ub":
			args[i] = "--assume-utf16" + args[i][2:] + "e"
		case "-ascii", "-iso":
			args[i] = "--convmode=" + args[i][1:]
		case "-1252", "-437", "-850", "-860", "-863", "-865":
			args[i] = "--convmode=iso"
		}
	}
	return args
}

// converter is the flags that came before a file.
type converter struct {
	c *tool.Call
	breaks
	keepsMark, addsMark, keepsUTF16 bool
	assumed                         string
	keepsDate, pairs                bool
	links                           string
	quiet, verbose                  bool
	info                            string
}

func (v *converter) accept(option tool.Option) error {
	switch name := option.Name; name {
	case "oldfile", "newfile":
		v.pairs, v.info = name == "newfile", ""
	case "keepdate":
		v.keepsDate = true
	case "force", "safe":
		v.forced = name == "force"
	case "keep-bom":
		v.keepsMark = true
	case "remove-bom":
		v.keepsMark, v.addsMark = false, false
	case "add-bom":
		v.addsMark = true
	case "keep-utf16":
		v.keepsUTF16 = true
	case "assume-utf16le", "assume-utf16be":
		v.assumed = "UTF-16" + strings.ToUpper(name[len(name)-2:])
	case "7", "convmode":
		mode := strings.ToLower(cmp.Or(option.Value, "7bit"))
		if v.mac, v.sevenBit = mode == "mac", mode == "7bit"; mode == "iso" {
			return v.c.Unsupported("-iso")
		} else if !v.mac && !v.sevenBit && mode != "ascii" {
			return fmt.Errorf("invalid %s conversion mode specified", option.Value)
		}
	case "newline":
		v.doubles = true
	case "info":
		if bad := strings.Trim(option.Value, "dumbtchp"); bad != "" {
			return fmt.Errorf("wrong flag '%c' for option -i or --info", bad[0])
		}
		v.info = "i" + option.Value
		v.writeInfoHeader()
	case "follow-symlink", "replace-symlink", "skip-symlink":
		v.links = name
	case "quiet", "verbose":
		v.quiet, v.verbose = name == "quiet", name == "verbose"
	}
	return nil
}

func convertLineEnds(c *tool.Call) error {
	toDOS := c.Spec.Name == "unix2dos"
	v := converter{c: c, breaks: breaks{toDOS: toDOS}, keepsMark: toDOS, links: "skip-symlink"}
	options := c.Options
	for i := 0; ; i++ {
		for ; len(options) > 0 && options[0].Position <= i; options = options[1:] {
			if err := v.accept(options[0]); err != nil {
				return err
			}
		}
		switch {
		case len(c.Args) == 0:
			return v.filter()
		case i == len(c.Args):
			return nil
		case !v.pairs || v.info != "":
			v.convertFile(c.Args[i], c.Args[i])
		case i+1 == len(c.Args):
			return fmt.Errorf("target of file %s not specified in new-file mode", c.Args[i])
		default:
			v.convertFile(c.Args[i], c.Args[i+1])
			i++
		}
	}
}

func (v *converter) say(format string, args ...any) {
	if !v.quiet {
		v.c.Warnf(format, args...)
	}
}

// fail reports an error, whose number becomes the exit status.
func (v *converter) fail(name string, err error) {
	v.c.Check()
	if v.say("%s: %v", name, err); !v.quiet {
		errno, _ := errors.AsType[vfs.Errno](err)
		v.c.Status = max(int(errno), 1)
	}
}

func (v *converter) filter() error {
	if v.info != "" {
		return v.describe(v.c.Stdin(), "")
	}
	_, err := v.convert(v.c.Stdin(), "stdin", v.c.Stdout.Put)
	if errors.Is(err, errBinary) {
		return tool.Exit(1)
	}
	return err
}

func (v *converter) convertFile(source, target string) {
	c := v.c
	link, err := c.Lstat(target)
	isLink := err == nil && link.Mode&fs.ModeSymlink != 0 && v.info == ""
	info, err := c.Stat(source)
	switch {
	case isLink && v.links == "skip-symlink" && v.pairs:
		v.say("Skipping %s, output file %s is a symbolic link.", source, target)
		return
	case isLink && v.links == "skip-symlink":
		v.say("Skipping symbolic link %s.", source)
		return
	case err != nil:
		v.fail(source, err)
		fallthrough
	case !info.Mode.IsRegular():
		v.say("Skipping %s, not a regular file.", source)
		return
	}
	file, err := c.OpenFile(source, vfs.ReadOnly, 0)
	if err != nil {
		v.fail(source, err)
		return
	}
	in := c.NewInput(file)
	defer in.Close()
	if v.info != "" {
		if err := v.describe(in, source); err != nil {
			v.fail(source, err)
		}
		return
	}
	destination := target
	if isLink && v.links == "follow-symlink" {
		destination, _ = c.Realpath(target) // an empty name fails below
	}
	encoding, err := v.replace(in, source, destination, info)
	if err != nil {
		if !errors.Is(err, errBinary) {
			v.fail(source, err)
		}
		return
	}
	format, from, to := "Unix", "", ""
	if v.toDOS && v.mac {
		format = "Mac"
	} else if v.toDOS {
		format = "DOS"
	}
	if strings.HasPrefix(encoding, "UTF-16") {
		if from, to = encoding+" ", "UTF-8 "; v.keepsUTF16 {
			to = from
		}
	}
	if v.pairs {
		v.say("converting %sfile %s to %sfile %s in %s format...", from, source, to, target, format)
	} else {
		v.say("converting %sfile %s to %s%s format...", from, source, to, format)
	}
}

// replace converts into a file beside the target and then renames that, so
// that a failure loses nothing.
func (v *converter) replace(in *tool.Input, source, target string, info vfs.Info) (encoding string, err error) {
	c := v.c
	dir, _ := path.Split(target)
	temporary := dir + "d2utmp" + rand.Text()[:8]
	out, err := c.OpenWriter(temporary, vfs.Create|vfs.Exclusive, 0o600)
	if err != nil {
		return "", err
	}
	defer func() { _ = c.Unlink(temporary) }() // it is gone if all went well
	encoding, err = v.convert(in, source, out.Put)
	mode := info.Mode.Perm()
	if v.pairs {
		mode &^= c.Umask
	}
	if err = cmp.Or(err, out.Close(), c.Chmod(temporary, mode)); err == nil && v.keepsDate {
		err = c.Chtimes(temporary, info.Atime, info.Mtime, true)
	}
	if err != nil {
		return "", err
	}
	return encoding, c.Rename(temporary, target)
}
