package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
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
	Rewrite: func(args []string) []string { return listFlags(args, "x") },
	Run:     runUnzip,
	Differs: "Takes one archive, not a pattern of them. No encryption or text conversion; -Z only as -Z1.",
	Flags: `-l  list the entries
-v  list them with details
-Z  with -1, list the names alone
-1  see -Z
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
	zone      *time.Location
	files     extractor
	dir       string // empty, or with a final slash
	overwrite string // "o", "n", or "" to ask
}

func runUnzip(c *tool.Call) error {
	if len(c.Args) == 0 {
		return c.Usagef("missing archive")
	}
	if c.Has("Z") != c.Has("1") {
		return c.Unsupported("-Z other than -Z1")
	}
	u := &unzipRun{Call: c, quiet: count(c, "q"), zone: zone(c), files: extractor{c: c}, overwrite: c.Last("o", "n")}
	if c.Has("p") || c.Has("Z") {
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
	flags := flagIf(c.Has("C"), pattern.FoldCase)
	include, exclude := newZipPatterns(c, c.Args[1:], flags), newZipPatterns(c, c.Values("x"), flags)
	u.entries = slices.DeleteFunc(archive.File, func(f *zip.File) bool { return !include.allows(f.Name) || exclude.match(f.Name) })
	if len(u.entries) == 0 {
		c.Status = 11
	}
	if c.Has("l") || c.Has("v") && !c.Has("t") {
		u.list(c.Has("v"))
		return nil
	}
	if err := u.process(); err != nil {
		return err
	}
	for _, text := range include.unmatched() {
		u.problem(11, "caution: filename not matched:  %s\n", text)
	}
	for _, text := range exclude.unmatched() {
		u.problem(0, "caution: excluded filename not matched:  %s\n", text)
	}
	if c.Has("t") {
		u.summarizeTest(len(include.texts)+len(exclude.texts) > 0)
	}
	return nil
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
		u.Stderrf("unzip:  cannot find or open %s, %[1]s.zip or %[1]s.ZIP.\n", name)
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
	if u.Status = max(u.Status, status); u.Has("t") {
		u.Stdout.Printf(format, args...)
	} else {
		u.Stderrf(format, args...)
	}
}

func (u *unzipRun) process() error {
	do := u.unpack
	switch {
	case u.Has("Z"):
		do = func(f *zip.File) error {
			u.Stdout.Printf("%s\n", shownName(f.Name))
			return nil
		}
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

// safeName returns an entry's name without anything that leads out of the directory.
func (u *unzipRun) safeName(f *zip.File) string {
	name := f.Name
	if madeOnDOS(f) && !strings.Contains(name, "/") && strings.Contains(name, `\`) {
		u.problem(1, "warning:  %s appears to use backslashes as path separators\n", u.archive)
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if strings.HasPrefix(name, "/") {
		u.problem(1, "warning:  stripped absolute path spec from %s\n", shownName(name))
	}
	isDir := strings.HasSuffix(name, "/")
	if u.Has("j") {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	name = string(slices.DeleteFunc([]byte(name), func(b byte) bool { return b < ' ' || b == 0x7f }))
	if hasDotDot(name) {
		u.say(0, "warning:  skipped \"../\" path component(s) in %s\n", shownName(f.Name))
		u.Status = max(u.Status, 1)
	}
	parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." || part == ".." })
	return withSlash(strings.Join(parts, "/"), isDir && len(parts) > 0)
}

func madeOnDOS(f *zip.File) bool { return f.CreatorVersion>>8 == 0 }

// permissions are the entry's own, if it was made where there are such.
func (u *unzipRun) permissions(f *zip.File, usual fs.FileMode) fs.FileMode {
	const unix, macOS = 3, 19
	if system := f.CreatorVersion >> 8; (system == unix || system == macOS) && f.ExternalAttrs>>16 != 0 {
		return f.Mode().Perm()
	}
	return usual &^ u.Umask
}

func (u *unzipRun) mtime(f *zip.File, skipAt int) time.Time {
	if count(u.Call, "D") >= skipAt {
		return time.Time{}
	}
	return zipTime(&f.FileHeader, u.zone)
}

func (u *unzipRun) unpack(f *zip.File) error {
	name := u.safeName(f)
	if name == "" {
		return nil
	}
	if name = u.dir + name; strings.HasSuffix(name, "/") {
		u.directory(f, name)
		return nil
	}
	if name = u.vacate(f, name); name == "" {
		return nil
	}
	if f.Mode()&fs.ModeSymlink != 0 && f.UncompressedSize64 < 4096 {
		return u.symlink(f, name)
	}
	var out *tool.Writer
	if !u.created(name, u.files.withParents(name, func() (err error) {
		out, err = u.OpenWriter(name, vfs.Create|vfs.Exclusive, 0o600)
		return err
	})) {
		return nil
	}
	u.say(0, "%s: %-22s  ", verb(f), shownName(name))
	ok, err := u.read(out, f, name)
	if ok {
		u.say(0, "\n")
	}
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = u.Unlink(name) // a worse error is on its way
		return err
	}
	u.created(name, cmp.Or(u.Chmod(name, u.permissions(f, 0o666)), u.Chtimes(name, time.Time{}, u.mtime(f, 2), false)))
	return nil
}

func (u *unzipRun) created(name string, err error) bool {
	if errors.Is(err, vfs.ENOTDIR) {
		u.problem(2, "checkdir error:  %s exists but is not directory\n                 unable to process %s.\n", shownName(path.Dir(name)), shownName(name))
	} else if err != nil {
		u.problem(50, "error:  cannot create %s\n        %v\n", shownName(name), err)
	}
	return err == nil
}

func (u *unzipRun) directory(f *zip.File, name string) {
	bare := strings.TrimSuffix(name, "/")
	if _, err := u.Stat(name); err != nil && !u.Has("f") && u.created(name, u.MkdirAll(bare, 0o777)) {
		u.say(0, "   creating: %s\n", shownName(name))
		u.created(name, u.files.remember(&u.files.dirs, deferred{path: bare, mode: u.permissions(f, 0o777), mtime: u.mtime(f, 1)}))
	}
}

func (u *unzipRun) symlink(f *zip.File, name string) error {
	var target bytes.Buffer
	if ok, err := u.read(&target, f, name); !ok {
		return err
	}
	if u.created(name, u.files.withParents(name, func() error { return u.files.holdPlace(deferred{path: name, target: target.String()}) })) {
		u.say(0, "    linking: %-22s  -> %s \n", shownName(name), shownName(target.String()))
	}
	return nil
}

// vacate returns a free name for an entry, or "" if it is to be skipped.
func (u *unzipRun) vacate(f *zip.File, name string) string {
	for {
		info, err := u.Lstat(name)
		switch {
		case err != nil && u.Has("f"):
			return ""
		case err != nil:
			return name
		case u.overwrite == "n", (u.Has("u") || u.Has("f")) && zipTime(&f.FileHeader, u.zone).Unix() <= info.Mtime.Unix():
			return ""
		}
		answer := byte('y')
		if u.overwrite == "" {
			answer = u.ask(name)
		}
		switch answer {
		case 'A':
			u.overwrite = "o"
		case 'N':
			u.overwrite = "n"
		case 'n':
			return ""
		case 'r', 'R':
			if u.Stderrf("new name: "); u.Stdin().Scan() && len(u.Stdin().Text()) > 0 {
				name = u.dir + string(u.Stdin().Text())
			}
		case 'y', 'Y':
			if err := u.Unlink(name); err != nil {
				u.problem(50, "error:  cannot delete old %s\n        %v\n", shownName(name), err)
				return ""
			}
			return name
		default:
			u.Stderrf("error:  invalid response [%s]\n", shownName(string(u.Stdin().Text())))
		}
	}
}

func (u *unzipRun) ask(name string) byte {
	u.Stderrf("replace %s? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", shownName(name))
	if in := u.Stdin(); in.Scan() {
		return in.Line()[0]
	}
	u.problem(1, " NULL\n(EOF or read error, treating as \"[N]one\" ...)\n")
	return 'N'
}

func (u *unzipRun) finish() {
	if len(u.files.links) > 0 {
		u.say(0, "finishing deferred symbolic links:\n")
	}
	u.files.finish(func(link deferred, err error) {
		if u.created(link.path, err) {
			u.say(0, "  %-22s -> %s\n", shownName(link.path), shownName(link.target))
		}
	}, func(dir deferred, err error) { u.created(dir.path, err) })
}
