package archive

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var unzipSpec = tool.Spec{
	Name:    "unzip",
	Usage:   "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
	Summary: "List, test and unpack zip archives.",
	Version: "Info-ZIP 6.0",
	Trouble: 10,
	Syntax:  tool.Raw,
	Run:     runUnzip,
	Differs: "Takes one archive, not a pattern of them. No encryption or text conversion.",
	Flags: `-l  list the entries
-v  list them with details
-Z  as the first flag, act as zipinfo
-t  check the entries
-p  write the content to standard output
-c  likewise, with the names
-z  print the archive's comment
-d DIR  unpack into DIR
-x PATTERN  leave out what matches; takes every argument up to the next flag
-o  overwrite files without asking
-n  never overwrite files
-u  unpack new files and newer ones
-f  unpack newer ones only
-j  make no directories
-C  patterns match either case
-D  restore no times of directories; twice, no times at all
-q  print less; twice, less still
`,
}

// unzipRun is one run of unzip.
type unzipRun struct {
	*tool.Call
	archive   string
	entries   []*zip.File // those asked for
	quiet     int
	testing   bool
	zone      *time.Location
	files     extractor
	dir       string // empty, or with a final slash
	overwrite string // "o", "n", or "" to ask
}

func runUnzip(c *tool.Call) error {
	if len(c.Args) > 0 && strings.HasPrefix(c.Args[0], "-Z") {
		return asZipinfo(c)
	}
	if err := c.Parse(listFlags(c.Args, "x")); err != nil {
		return err
	}
	if len(c.Args) == 0 {
		return c.Usagef("missing archive")
	}
	if c.Has("Z") {
		return c.Usagef("-Z must be the first flag")
	}
	u := &unzipRun{Call: c, quiet: count(c, "q"), zone: zone(c), files: extractor{c: c}, overwrite: c.Last("o", "n"), testing: c.Has("t")}
	if c.Has("p") {
		u.quiet = 2
	}
	archive, err := u.open(c.Args[0])
	if err != nil {
		return err
	}
	if archive.Comment != "" && (u.quiet == 0 || c.Has("z")) {
		for line := range strings.Lines(archive.Comment) {
			c.Stdout.Printf("%s\n", shownName(strings.TrimRight(line, "\r\n")))
		}
	}
	if c.Has("z") {
		return nil
	}
	if len(archive.File) == 0 {
		c.Stderrf("warning [%s]:  zipfile is empty\n", u.archive)
		return tool.Exit(1)
	}
	include, exclude := u.choose(archive)
	if c.Has("l") || c.Has("v") && !c.Has("t") {
		u.list(c.Has("v"))
		return nil
	}
	if err := u.process(); err != nil {
		return err
	}
	u.reportUnmatched(include, exclude)
	if c.Has("t") {
		u.summarizeTest(len(include.texts)+len(exclude.texts) > 0)
	}
	return nil
}

// choose keeps the entries that the command line asks for.
func (u *unzipRun) choose(archive *zipFile) (include, exclude *zipPatterns) {
	c := u.Call
	flags := flagIf(c.Has("C"), pattern.FoldCase)
	include, exclude = newZipPatterns(c, c.Args[1:], flags), newZipPatterns(c, c.Values("x"), flags)
	u.entries = slices.DeleteFunc(archive.File, func(f *zip.File) bool { return !include.allows(f.Name) || exclude.match(f.Name) })
	if len(u.entries) == 0 {
		c.Status = 11
	}
	return include, exclude
}

func (u *unzipRun) reportUnmatched(include, exclude *zipPatterns) {
	for _, text := range include.unmatched() {
		u.problem(11, "caution: filename not matched:  %s\n", text)
	}
	for _, text := range exclude.unmatched() {
		u.problem(0, "caution: excluded filename not matched:  %s\n", text)
	}
}

func (u *unzipRun) open(name string) (*zipFile, error) {
	found := ""
	for _, u.archive = range [...]string{name, name + ".zip", name + ".ZIP"} {
		archive, err := openZip(u.Call, u.archive)
		if err == nil {
			u.say(0, "Archive:  %s\n", u.archive)
			return archive, nil
		}
		if errors.Is(err, errNotZip) {
			found = cmp.Or(found, u.archive)
		} else if !errors.Is(err, vfs.ENOENT) && !errors.Is(err, vfs.EISDIR) {
			u.Stderrf("error:  cannot open zipfile [ %s ]\n        %v\n", u.archive, err)
		}
	}
	if found == "" {
		u.Stderrf("%s:  cannot find or open %s, %[2]s.zip or %[2]s.ZIP.\n", u.Spec.Name, name)
	} else {
		u.say(0, "Archive:  %s\n", found)
		u.Stderrf("  End-of-central-directory signature not found.\nunzip:  %s is not a zip file, or is cut short.\n", found)
	}
	return nil, tool.Exit(9)
}

// say prints unless -q was given more often than that.
func (u *unzipRun) say(quiet int, format string, args ...any) {
	if u.quiet <= quiet {
		u.Stdout.Printf(format, args...)
	}
}

// problem reports something and raises the status. A test's findings are its output.
func (u *unzipRun) problem(status int, format string, args ...any) {
	u.Check()
	if u.Status = max(u.Status, status); u.testing {
		u.Stdout.Printf(format, args...)
	} else {
		u.Stderrf(format, args...)
	}
}

func (u *unzipRun) process() error {
	do := u.unpack
	switch {
	case u.Has("t"):
		do = u.test
	case u.Has("p") || u.Has("c"):
		do = u.print
	case u.Has("d"):
		dir := u.Value("d", "")
		if info, err := u.Stat(dir); err != nil || !info.IsDir() {
			if err := u.Mkdir(dir, 0o777); err != nil {
				u.Stderrf("checkdir:  cannot create extraction directory: %s\n           %v\n", dir, err)
				return tool.Exit(2)
			}
		}
		u.dir = withSlash(dir, true)
	}
	var err error
	for i := 0; i < len(u.entries) && err == nil; i++ {
		u.Check()
		err = do(u.entries[i])
	}
	u.finish()
	return err
}

func (u *unzipRun) test(f *zip.File) error {
	u.say(0, "    testing: %-22s  ", shownName(f.Name))
	ok, err := u.read(io.Discard, f, f.Name)
	if ok {
		u.say(0, " OK\n")
	}
	return err
}

func (u *unzipRun) summarizeTest(some bool) {
	switch n := len(u.entries); {
	case u.Status != 0:
		u.say(1, "At least one error was detected in %s.\n", u.archive)
	case some:
		u.say(1, "No errors detected in %s for the %d file%s tested.\n", u.archive, n, plural(n))
	default:
		u.say(1, "No errors detected in compressed data of %s.\n", u.archive)
	}
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

// read writes out an entry, and reports whether it was sound.
func (u *unzipRun) read(w io.Writer, f *zip.File, name string) (bool, error) {
	readErr, writeErr := readEntry(u.Call, w, f)
	if readErr != nil && u.quiet > 0 {
		u.problem(2, "%-22s ", shownName(name))
	}
	if crc, ok := errors.AsType[badCRC](readErr); ok {
		u.problem(2, " %v\n", crc)
	} else if readErr != nil {
		u.problem(2, "\n  error:  invalid compressed data to inflate\n")
	}
	return readErr == nil && writeErr == nil, writeErr
}

func verb(f *zip.File) string {
	if f.Method == zip.Store {
		return " extracting"
	}
	return "  inflating"
}

func (u *unzipRun) print(f *zip.File) error {
	u.say(0, "%s: %-22s  \n", verb(f), shownName(f.Name))
	_, err := u.read(u.Stdout, f, f.Name)
	u.say(0, "\n")
	return err
}
