package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/tool"
)

var tarSpec = tool.Spec{
	Name:    "tar",
	Usage:   "[OPTION]... [FILE]...",
	Summary: "Make, list and unpack tar archives.",
	Version: "GNU tar 1.34",
	Trouble: 2,
	Advice:  "Try 'tar --help' or 'tar --usage' for more information.",
	Rewrite: unbundle,
	Run:     runTar,
	Differs: "Always adds files in the order of their names, and stores holes as zeros. No incremental or multi-volume archives, ACLs or extended attributes.",
	Flags: `What to do:
-c, --create  make an archive
-t, --list  list the members
-x, --extract, --get  unpack the members
-r, --append  add files at the end
-u, --update  add the files that are newer than their members
-A, --catenate, --concatenate  add the members of other archives
-d, --diff, --compare  compare the members with the files
--delete  remove members

The archive:
-f, --file=ARCHIVE  use ARCHIVE, not standard input or output
-z, --gzip, --gunzip, --ungzip  through gzip
-j, --bzip2  through bzip2
-J, --xz  through xz
--zstd  through zstd
-a, --auto-compress  choose the compression by the suffix
--no-auto-compress  undo -a
-I, --use-compress-program=COMMAND  through COMMAND, with -d to read
-H, --format=FORMAT  gnu, oldgnu, ustar, pax or posix
--posix  the same as --format=posix
--pax-option=LIST  only delete=atime, delete=ctime and exthdr.name
-b, --blocking-factor=N  pad to records of N blocks
-i, --ignore-zeros  read on after the end of an archive

Which files (these hold for the names after them):
-C, --directory=DIR  work in DIR
-T, --files-from=FILE  take names from FILE
--null  names in such a FILE end with NUL
--no-null  undo --null
--verbatim-files-from  no line in such a FILE is a flag
--add-file=FILE  a name, even if it starts with a dash
--exclude=PATTERN  leave out what matches
-X, --exclude-from=FILE  take such patterns from FILE
--exclude-vcs  leave out the files of version control
--exclude-backups  leave out editors' backup and lock files
--wildcards  names of members are patterns
--no-wildcards  patterns are plain names
--anchored  patterns match from the start of a name
--no-anchored  patterns also match after any slash
--ignore-case  patterns match either case
--no-ignore-case  undo --ignore-case
--wildcards-match-slash  a wildcard matches a slash
--no-wildcards-match-slash  undo --wildcards-match-slash
--recursion  take what directories hold
--no-recursion  take directories alone

Names:
-P, --absolute-names  keep a leading / and allow ..
--strip-components=N  drop N leading parts on unpacking
--transform=EXPRESSION, --xform=EXPRESSION  rename with sed's s command
--show-transformed-names, --show-stored-names  list the names after renaming
--one-top-level[=DIR]  unpack into DIR, or one named after the archive

Adding:
-h, --dereference  store what symbolic links lead to
--hard-dereference  store hard links as separate files
--one-file-system  stay on one mount
--exclude-caches  leave out what lies beside a CACHEDIR.TAG
--exclude-caches-under  the tag as well
--exclude-caches-all  its directory as well
--exclude-tag=FILE  leave out what lies beside a FILE
--exclude-tag-under=FILE  the FILE as well
--exclude-tag-all=FILE  its directory as well
--exclude-ignore=FILE, --exclude-ignore-recursive=FILE  leave out of a tree what a FILE at its top names
--exclude-vcs-ignores  the same for .gitignore
--xattrs, --acls, --selinux  choose the posix format; files have no such attributes
--newer-mtime=DATE  only files modified since DATE
-N, --newer=DATE, --after-date=DATE  only files changed since DATE
--owner=USER  store this owner
--group=GROUP  store this group
--mode=MODE  change the stored modes, as chmod would
--mtime=DATE  store this time, or that of a file if DATE starts with / or .
--clamp-mtime  use --mtime only for files that are newer
--numeric-owner  use numbers for owners
--sort=ORDER  name or none; both give the order of the names
--remove-files  remove the files once they are stored
--ignore-failed-read  an unreadable file is only a warning
-S, --sparse  no effect

Unpacking:
-O, --to-stdout  write the content to standard output
--to-command=COMMAND  pipe each file to COMMAND, with $TAR_FILENAME and $TAR_SIZE
--ignore-command-error  let it fail
-k, --keep-old-files  an existing file is an error
--skip-old-files  leave existing files alone
--keep-newer-files  leave existing files that are not older
--overwrite  write into existing files
-U, --unlink-first  remove existing files first, as by default
--no-overwrite-dir  leave the attributes of existing directories
--keep-directory-symlink  keep a link to a directory where a directory belongs
-m, --touch  do not restore times
-p, --preserve-permissions, --same-permissions  ignore the umask
--no-same-permissions  apply the umask
--same-owner  restore owners
-o, --no-same-owner  do not restore owners
--no-xattrs, --no-acls, --no-selinux, --force-local, --delay-directory-restore  no effect
-B, --read-full-records, --overwrite-dir  as by default

Reporting:
-v, --verbose  name each member; twice, with details
--full-time  print seconds
--utc  print details, with times in UTC
--totals  print the size of the archive
--warning=KEYWORD  none, or no-file-changed and the like
--help, --usage  print this text
`,
}

// unbundle turns the old style, as in "tar czf a.tgz", into flags.
func unbundle(args []string) (out []string) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	rest := args[1:]
	for _, letter := range args[0] {
		if out = append(out, "-"+string(letter)); strings.ContainsRune("bfCHINTX", letter) && len(rest) > 0 {
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return append(out, rest...)
}

const tarBlock = 512

// tarRun is one run of tar.
type tarRun struct {
	*tool.Call
	operation string
	archive   string
	selection
	renamer
	lister
	absolute   bool
	recordSize int64
	stripped   []string // the prefixes that were warned about
}

func runTar(c *tool.Call) (err error) {
	t := &tarRun{Call: c, archive: c.Value("file", cmp.Or(c.Getenv("TAPE"), "-")), absolute: c.Has("absolute-names")}
	for _, option := range c.Options {
		switch option.Name {
		case "create", "list", "extract", "append", "update", "catenate", "diff", "delete":
			if t.operation != "" && t.operation != option.Name {
				return t.Usagef("You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option")
			}
			t.operation = option.Name
		}
	}
	if t.operation == "" {
		return t.Usagef("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options")
	}
	if count(c, "file") > 1 {
		return t.Usagef("Multiple archive files require '-M' option")
	}
	if count(c, "newer")+count(c, "newer-mtime") > 1 {
		return c.Usagef("More than one threshold date")
	}
	blocks, err := strconv.Atoi(c.Value("blocking-factor", "20"))
	if t.recordSize = int64(blocks) * tarBlock; err != nil || blocks < 1 || blocks > 1<<16 {
		return t.Usagef("%s: Invalid blocking factor", c.Value("blocking-factor", ""))
	}
	t.setUpLister()
	for _, step := range []func() error{t.setUpRenamer, t.selectNames, t.operate} {
		if err := step(); err != nil {
			return err
		}
	}
	if c.Failed() {
		return c.Fatalf(2, "Exiting with failure status due to previous errors")
	}
	return nil
}

func (t *tarRun) operate() error {
	switch t.operation {
	case "create":
		return t.create()
	case "list":
		return t.eachSelected(func(m *member) error { return nil })
	case "extract":
		return t.extract()
	case "diff":
		return t.eachSelected(t.compare)
	}
	return t.modify()
}

// fatalf reports an error that ends the run at once.
func (t *tarRun) fatalf(format string, args ...any) error {
	t.Check()
	t.Warnf(format, args...)
	return t.Fatalf(2, "Error is not recoverable: exiting now")
}

// cannot reports a failed call on a file, if there was one.
func (t *tarRun) cannot(verb, name string, err error) {
	if err != nil {
		t.Check()
		t.Failf("%s: Cannot %s: %v", t.quote(name), verb, err)
	}
}

// warn gives a warning that --warning can turn off.
func (t *tarRun) warn(keyword, name, text string) {
	settings := t.Values("warning")
	if !slices.Contains(settings, "none") && !slices.Contains(settings, "no-"+keyword) {
		t.Warnf("%s: %s", t.quote(name), text)
	}
}

// relative drops what would take a name out of the directory, unless -P keeps it.
func (t *tarRun) relative(name, what string) string {
	if t.absolute {
		return name
	}
	cut := 0
	if i := strings.LastIndex("/"+name+"/", "/../"); i >= 0 {
		cut = i + len("..")
	}
	rest := strings.TrimLeft(name[cut:], "/")
	const maxWarnings = 100
	if prefix := name[:len(name)-len(rest)]; prefix != "" && len(t.stripped) < maxWarnings {
		if message := fmt.Sprintf("Removing leading `%.4096s' from %s", prefix, what); !slices.Contains(t.stripped, message) {
			t.stripped = append(t.stripped, message)
			t.Warnf("%s", message)
		}
	}
	return cmp.Or(rest, ".")
}

func (t *tarRun) reportTotal(verb string, size int64, start time.Time) {
	if t.Has("totals") {
		seconds := max(t.Sys.Now().Sub(start).Seconds(), 1e-6)
		t.Stderrf("Total bytes %s: %d (%s, %s/s)\n", verb, size, binarySize(size), binarySize(int64(float64(size)/seconds)))
	}
}
