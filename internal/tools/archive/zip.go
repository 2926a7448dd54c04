package archive

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

var zipSpec = tool.Spec{
	Name:    "zip",
	Usage:   "[OPTION]... ARCHIVE [FILE]... [-x PATTERN...]",
	Summary: "Add files to a zip archive, or remove them from it.",
	Version: "Info-ZIP 3.0",
	Trouble: 16,
	Rewrite: zipArgs,
	Run:     runZip,
	Differs: "Adds files in the order of their names. The compressed bytes, and so the percentages, are not Info-ZIP's. No encryption, comments or split archives.",
	Flags: `-r, --recurse-paths  add what directories hold
-j, --junk-paths  store the last part of each name alone
-D, --no-dir-entries  store no directories
-y, --symlinks  store symbolic links as links
-x, --exclude=PATTERN  leave out what matches; takes every argument up to the next flag
-i, --include=PATTERN  take only what matches; likewise
-@, --names-stdin  read names from standard input
-u, --update  add new files and replace older entries
-f, --freshen  replace older entries only
--filesync  make the archive hold just these files; also -FS
-d, --delete  remove the entries that match
-m, --move  remove the files once they are stored
-g, --grow  no effect
-T, --test  check the archive
--show-files  list the entries; also -sf
--level=N  how hard to compress, from -0 (store) to -9
-X, --strip-extra  store no exact times
-q, --quiet  print only errors
`,
}

func zipArgs(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg {
		case "-sf":
			args[i] = "--show-files"
		case "-FS":
			args[i] = "--filesync"
		case "-FSr", "-rFS":
			return zipArgs(slices.Replace(args, i, i+1, "-r", "-FS"))
		}
	}
	return levelFlags(listFlags(args, "xi"))
}

// zipRun is one run of zip.
type zipRun struct {
	*tool.Call
	archive          string
	old              *zipFile // empty if the archive is new
	include, exclude *zipPatterns
	files            []zipSource
	byName           map[string]int // in files
	zone             *time.Location
}

// zipSource is a file that is to be stored.
type zipSource struct {
	name, path string
	mode       fs.FileMode
	size       int64
	mtime      time.Time
	placed     bool // an entry of its name exists
	stored     bool
}

// zipStep is one entry of the new archive, or one that goes.
type zipStep struct {
	verb   string // empty for an entry that stays
	old    *zip.File
	source *zipSource
}

func runZip(c *tool.Call) error {
	z := &zipRun{Call: c, archive: c.Files()[0], old: &zipFile{Reader: &zip.Reader{}}, byName: map[string]int{}, zone: zone(c)}
	names := c.Args[min(1, len(c.Args)):]
	if len(c.Args) == 0 {
		names = []string{"-"}
	}
	for in := c.Stdin(); c.Has("names-stdin") && in.Scan(); {
		if name := strings.TrimSuffix(string(in.Text()), "\r"); name != "" {
			c.Must(len(name) + 32)
			names = append(names, name)
		}
	}
	z.include, z.exclude = z.patterns("include"), z.patterns("exclude")
	if err := z.openOld(); err != nil {
		return err
	}
	if c.Has("show-files") && len(names) == 0 {
		z.showFiles()
		return nil
	}
	steps, err := z.plan(names)
	switch {
	case err != nil:
		return err
	case c.Has("show-files"):
		return c.Unsupported("-sf with files")
	case slices.ContainsFunc(steps, func(s zipStep) bool { return s.verb != "" }):
		err = z.write(steps)
	case c.Has("filesync") && len(steps) > 0:
		z.say("Archive is current\n")
	case len(names) == 0 && c.Has("test") && len(steps) > 0:
	case c.Has("update") || c.Has("freshen"):
		return tool.Exit(12)
	case c.Has("recurse-paths") && len(names) > 0 && len(z.include.texts) == 0:
		return z.fail(12, "Nothing to do! (try: zip -r %s . -i %s)", c.Args[0], strings.Join(names, " "))
	default:
		return z.fail(12, "Nothing to do! (%s)", z.archive)
	}
	if err == nil && c.Has("test") {
		err = z.test()
	}
	if err == nil && c.Has("move") {
		z.removeSources()
	}
	return err
}

func (z *zipRun) patterns(flag string) *zipPatterns {
	texts := z.Values(flag)
	for i, text := range texts {
		texts[i] = entryName(text)
	}
	return newZipPatterns(z.Call, texts, 0)
}

// entryName drops a leading / or ./
func entryName(name string) string {
	for name = strings.TrimLeft(name, "/"); strings.HasPrefix(name, "./"); {
		name = strings.TrimLeft(name[2:], "/")
	}
	return name
}

func (z *zipRun) print(format string, args ...any) {
	if z.archive == "-" {
		z.Stderrf(format, args...)
	} else {
		z.Stdout.Printf(format, args...)
	}
}

func (z *zipRun) say(format string, args ...any) {
	if !z.Has("quiet") {
		z.print(format, args...)
	}
}

func (z *zipRun) fail(status int, format string, args ...any) error {
	z.Check()
	z.print("\nzip error: %s\n", fmt.Sprintf(format, args...))
	return tool.Exit(status)
}

func (z *zipRun) openOld() error {
	if z.archive == "-" {
		if z.FD(1).IsTerminal() {
			return z.fail(16, "Invalid command arguments (cannot write zip file to terminal)")
		}
		return nil
	}
	if !strings.Contains(path.Base(z.archive), ".") {
		z.archive += ".zip"
	}
	switch old, err := openZip(z.Call, z.archive); {
	case err == nil:
		z.old = old
	case errors.Is(err, errNotZip):
		return z.fail(3, "Zip file structure invalid (%s)", z.archive)
	case !errors.Is(err, vfs.ENOENT):
		return z.cannotCreate(err)
	case z.Has("update") || z.Has("freshen") || z.Has("delete"):
		z.say("\tzip warning: %s not found or empty\n", z.archive)
	}
	return nil
}

func (z *zipRun) cannotCreate(err error) error {
	z.print("zip I/O error: %v", err)
	return z.fail(15, "Could not create output file (%s)", z.archive)
}

func (z *zipRun) showFiles() {
	var size uint64
	z.say("Archive contains:\n")
	for _, f := range z.old.File {
		z.say("  %s\n", shownName(f.Name))
		size += f.UncompressedSize64
	}
	z.print("Total %d entries (%d bytes)\n", len(z.old.File), size)
}

func (z *zipRun) wanted(name string) bool { return z.include.allows(name) && !z.exclude.match(name) }

func (z *zipRun) plan(names []string) (steps []zipStep, err error) {
	if z.Has("delete") {
		return z.planDeletion(names), nil
	}
	onlyNewer, sync := z.Has("update") || z.Has("freshen"), z.Has("filesync")
	if onlyNewer && len(names) == 0 {
		for _, f := range z.old.File {
			if info, err := z.Stat(f.Name); err == nil {
				if err := z.add(f.Name, &info); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, name := range names {
		if err := z.find(name); err != nil {
			return nil, err
		}
	}
	for _, f := range z.old.File {
		step := zipStep{old: f}
		if i, ok := z.byName[f.Name]; ok && !z.files[i].placed {
			source := &z.files[i]
			source.placed = true
			age := source.mtime.Unix() - zipTime(&f.FileHeader, z.zone).Unix()
			current := onlyNewer && age <= 0 || sync && age == 0 && (source.mode.IsDir() || uint64(source.size) == f.UncompressedSize64)
			if !current {
				step.source, step.verb = source, "updating"
			}
			if !current && z.Has("freshen") {
				step.verb = "freshening"
			}
		} else if sync && len(z.files) > 0 {
			step.verb = "deleting"
		}
		steps = budget.Append(&z.Account, steps, step)
	}
	for i := range z.files {
		if !z.files[i].placed && !z.Has("freshen") {
			steps = budget.Append(&z.Account, steps, zipStep{verb: "  adding", source: &z.files[i]})
		}
	}
	return steps, nil
}

func (z *zipRun) planDeletion(names []string) (steps []zipStep) {
	patterns := newZipPatterns(z.Call, names, 0)
	for _, f := range z.old.File {
		step := zipStep{old: f}
		if patterns.match(f.Name) && z.wanted(f.Name) {
			step.verb = "deleting"
		}
		steps = budget.Append(&z.Account, steps, step)
	}
	for _, name := range patterns.unmatched() {
		z.say("\tzip warning: name not matched: %s\n", name)
	}
	return steps
}

// find adds the files that an operand stands for.
func (z *zipRun) find(name string) error {
	if name == "-" {
		return z.add(name, &vfs.Info{Mode: 0o600, Size: -1, Mtime: z.Sys.Now()})
	}
	recurse := z.Has("recurse-paths")
	w := walk.Walker{Process: z.Process, Follow: walk.Always}
	if z.Has("symlinks") {
		w.Follow = walk.Never
	}
	w.Fail = func(n *walk.Node, _ error) error {
		z.say("\tzip warning: name not matched: %s\n", n.Path)
		return nil
	}
	w.Visit = func(n *walk.Node) error {
		info, err := n.Stat()
		switch {
		case err != nil || n.Type == fs.ModeSymlink && w.Follow == walk.Always:
			return w.Fail(n, err)
		case n.Type&^(fs.ModeDir|fs.ModeSymlink) != 0:
			z.say("\tzip warning: ignoring special file: %s\n", n.Path)
			return nil
		}
		if err := z.add(n.Path, info); err != nil || recurse {
			return err
		}
		return fs.SkipDir
	}
	return w.Walk(name)
}

func (z *zipRun) add(file string, info *vfs.Info) error {
	name, junk := entryName(withSlash(file, info.IsDir())), z.Has("junk-paths")
	if name == "" || info.IsDir() && (junk || z.Has("no-dir-entries")) || len(z.old.File) > 0 && info.SameFile(z.old.info) || !z.wanted(name) {
		return nil
	}
	if junk {
		name = path.Base(name)
	}
	if i, ok := z.byName[name]; ok {
		if entryName(z.files[i].path) == entryName(file) || !junk {
			return nil
		}
		const indent = "                     "
		z.say("\tzip warning:   first full name: %s\n%s second full name: %s\n%[2]sname in zip file repeated: %[4]s\n%[2]sthis may be a result of using -j\n",
			z.files[i].path, indent, file, name)
		return z.fail(16, "Invalid command arguments (cannot repeat names in zip file)")
	}
	const entryCost = 400 // with the library's record of it
	z.Must(entryCost + 2*len(file))
	z.byName[name] = len(z.files)
	z.files = budget.Append(&z.Account, z.files, zipSource{name: name, path: file, mode: info.Mode, size: info.Size, mtime: info.Mtime})
	return nil
}

// write makes the new archive beside the old one, which a failure leaves as it was.
func (z *zipRun) write(steps []zipStep) error {
	if z.archive == "-" {
		return z.writeEntries(z.Stdout, steps)
	}
	target := z.archive
	if resolved, err := z.Realpath(target); err == nil {
		target = resolved
	}
	temporary := fmt.Sprintf("%szi%d", target[:strings.LastIndexByte(target, '/')+1], z.PID)
	out, err := z.OpenWriter(temporary, vfs.Create|vfs.Exclusive, cmp.Or(z.old.info.Mode.Perm(), 0o666))
	if err != nil {
		return z.cannotCreate(err)
	}
	renamed := false
	defer func() {
		if !renamed {
			_ = z.Unlink(temporary) // a worse error is on its way
		}
	}()
	if err = cmp.Or(z.writeEntries(out, steps), out.Close()); err == nil {
		err = z.Rename(temporary, target)
	}
	if renamed = err == nil; !renamed {
		return z.cannotCreate(err)
	}
	return nil
}

func (z *zipRun) test() error {
	archive, err := openZip(z.Call, z.archive)
	for i := 0; err == nil && i < len(archive.File); i++ {
		err = cmp.Or(readEntry(z.Call, io.Discard, archive.File[i]))
	}
	if err != nil {
		z.print("test of %s FAILED\n", z.archive)
		return z.fail(8, "Zip file invalid (%v)", err)
	}
	z.say("test of %s OK\n", z.archive)
	return nil
}

func (z *zipRun) removeSources() {
	for _, source := range slices.Backward(z.files) {
		switch {
		case !source.stored || source.path == "-":
		case source.mode.IsDir():
			_ = z.Rmdir(source.path) // it stays if files were left out
		case z.Unlink(source.path) != nil:
			z.say("\tzip warning: error deleting %s\n", source.path)
		}
	}
}
