package archive

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	gzipVersion = "gzip 1.12"
	gzipDiffers = "The compressed bytes, and so their size, are not GNU's. Reads no .Z or zip files."
	gzipFlags   = filterFlags + `--fast  compress as quickly as possible
-l, --list  print the sizes of compressed files
-n, --no-name  store no name and time
-N, --name  restore the stored name and time
-r, --recursive  do the files in directories
-S, --suffix=SUFFIX  use SUFFIX in place of .gz
--synchronous, --rsyncable  no effect
`
)

var gzipDialect = dialect{
	format:   compress.Gzip,
	stdin:    "stdin",
	suffixes: [][2]string{{".gz", ""}, {".z", ""}, {"-gz", ""}, {"-z", ""}, {"_z", ""}, {".tgz", ".tar"}, {".taz", ".tar"}},
	says: [numFaults]complaint{
		cannotOpen:    {1, false, "gzip: {file}: {why}"},
		cannotUse:     {1, false, "gzip: {file}: {why}"},
		isDirectory:   {2, true, "gzip: {file} is a directory -- ignored"},
		isSymlink:     {1, false, "gzip: {file}: Too many levels of symbolic links"},
		notRegular:    {2, true, "gzip: {file} is not a directory or a regular file - ignored"},
		hasLinks:      {2, true, "gzip: {file} has {why} -- file ignored"},
		hasSuffix:     {0, true, "gzip: {file} already has {why} suffix -- unchanged"},
		unknownSuffix: {2, true, "gzip: {file}: unknown suffix -- ignored"},
		outputExists:  {2, true, "gzip: {file} already exists;\tnot overwritten"},
		toTerminal:    {1, false, "gzip: compressed data not written to a terminal. Use -f to force compression."},
		notCompressed: {1, false, "\ngzip: {file}: not in gzip format"},
		truncated:     {1, false, "\ngzip: {file}: unexpected end of file"},
		corrupt:       {1, false, "\ngzip: {file}: invalid compressed data--format violated"},
		badChecksum:   {1, false, "\ngzip: {file}: invalid compressed data--crc error"},
		trailingData:  {2, true, "\ngzip: {file}: decompression OK, trailing garbage ignored"},
	},
}

func gzip(c *tool.Call) error {
	f := newFilter(c, &gzipDialect)
	naming := c.Last("name", "no-name")
	f.storeName, f.restoreName = naming != "no-name", naming == "name"
	if f.report = f.reportGzip; !c.Has("list") {
		return f.run()
	}
	list := gzipList{filter: f}
	f.report = list.add
	err := f.run()
	if list.files > 1 && !f.quiet {
		list.row(fmt.Sprintf("%28s", ""), list.total, list.lastFraming, "(totals)")
	}
	return err
}

// gzipFraming is the bytes that gzip leaves out of its ratio.
func gzipFraming(o outcome) int64 { return int64(18 + len(o.header.Name) + min(len(o.header.Name), 1)) }

func gzipRatio(o outcome, framing int64) string {
	ratio := 0.0
	if o.plain > 0 {
		ratio = 100 * float64(o.plain-o.packed+framing) / float64(o.plain)
	}
	return fmt.Sprintf("%5.1f%%", ratio)
}

func (f *filter) reportGzip(o outcome) {
	ratio, verb := gzipRatio(o, gzipFraming(o)), "replaced with"
	if f.keep {
		verb = "created"
	}
	switch {
	case !f.verbose:
	case o.from == f.stdin && f.test:
		f.Stderrf(" OK\n")
	case o.from == f.stdin && f.decompress:
	case o.from == f.stdin:
		f.Stderrf("%s\n", ratio)
	case f.test:
		f.Stderrf("%s:\t OK\n", o.from)
	default:
		f.Stderrf("%s:\t%s -- %s %s\n", o.from, ratio, verb, cmp.Or(o.to, "stdout"))
	}
}

// gzipList prints the table of gzip -l.
type gzipList struct {
	*filter
	files       int
	total       outcome
	lastFraming int64
}

func (l *gzipList) add(o outcome) {
	if l.files++; l.files == 1 && !l.quiet {
		if l.verbose {
			l.Stdout.WriteString("method  crc     date  time  ")
		}
		l.Stdout.Printf("%19s %19s  ratio uncompressed_name\n", "compressed", "uncompressed")
	}
	_, name := l.cutSuffix(o.from)
	if o.from == l.stdin {
		name = "stdout"
	}
	if l.restoreName {
		name = cmp.Or(o.header.Name, name)
	}
	l.total.plain, l.total.packed, l.lastFraming = l.total.plain+o.plain, l.total.packed+o.packed, gzipFraming(o)
	l.row(fmt.Sprintf("defla %08x %s ", o.crc, o.info.Mtime.In(zone(l.Call)).Format("Jan _2 15:04")), o, l.lastFraming, name)
}

func (l *gzipList) row(details string, o outcome, framing int64, name string) {
	if l.verbose {
		l.Stdout.WriteString(details)
	}
	l.Stdout.Printf("%19d %19d %s %s\n", o.packed, o.plain, gzipRatio(o, framing), name)
}

func zone(c *tool.Call) *time.Location { return datetime.Zone(c.Getenv("TZ")) }

// checksum is the CRC-32 of what is written to it.
type checksum uint32

func (c *checksum) Write(p []byte) (int, error) {
	*c = checksum(crc32.Update(uint32(*c), crc32.IEEETable, p))
	return len(p), nil
}
